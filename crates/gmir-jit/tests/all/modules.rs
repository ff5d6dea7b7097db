//! Modules that grow and change while their code runs.

use super::{backend, function};
use gmir_ir::llt::S64;
use gmir_ir::{Function, Signature};
use gmir_jit::{Data, Error, Module, TrapCause};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

type Unary = unsafe extern "C" fn(u64) -> u64;

fn unary() -> Signature {
    Signature::new([S64], [S64])
}

fn adding(name: &str, addend: u64) -> Function {
    function(
        name,
        &format!(
            "%x:_(s64) = G_PARAMS; %k:_(s64) = G_CONSTANT i64 {addend}; %r:_(s64) = G_ADD %x, %k; G_RETURN %r"
        ),
    )
}

fn calling(name: &str, callee: &str) -> Function {
    function(
        name,
        &format!("%x:_(s64) = G_PARAMS; %r:_(s64) = G_CALL @{callee} (s64) -> (s64), %x; G_RETURN %r"),
    )
}

#[test]
fn threads_define_the_functions_of_one_module() {
    let (module, mut backend) = (Module::new(), backend());
    (0..=40).for_each(|link| module.declare(&format!("f{link}"), &unary()).unwrap());
    std::thread::scope(|scope| {
        for first in 0..4 {
            let (module, mut backend) = (&module, backend.clone());
            let links =
                (first..40).step_by(4).map(|link| calling(&format!("f{link}"), &format!("f{}", link + 1)));
            scope.spawn(move || links.for_each(|mut link| backend.define(module, &mut link).unwrap()));
        }
    });
    let first = backend.link(&module).unwrap().callable::<Unary>("f0").unwrap();
    let trap = unsafe { first.try_call((1,)) }.unwrap_err();
    assert_eq!((trap.cause, trap.function.as_deref()), (TrapCause::NotDefined, Some("f40")));

    backend.define(&module, &mut adding("f40", 5)).unwrap();
    backend.link(&module).unwrap();
    drop((module, backend));
    assert_eq!(unsafe { first.try_call((1,)) }, Ok(6));
}

#[test]
fn a_function_is_replaced_while_another_thread_calls_it() {
    let (module, mut backend, is_over) = (Module::new(), backend(), AtomicBool::new(false));
    module.declare_replaceable("tier", &unary()).unwrap();
    [adding("tier", 0), calling("f", "tier")]
        .iter_mut()
        .for_each(|function| backend.define(&module, function).unwrap());
    let (f, address) =
        (backend.link(&module).unwrap().callable::<Unary>("f").unwrap(), module.address("tier"));
    let results = std::thread::scope(|scope| {
        let caller = scope.spawn(|| {
            let mut results = vec![0];
            while !is_over.load(Ordering::Acquire) {
                results.extend(Some(unsafe { f(0) }).filter(|result| Some(result) != results.last()));
            }
            results
        });
        let replaced = (1..=30).map(|tier| {
            backend
                .define(&module, &mut adding("tier", tier))
                .and_then(|()| backend.link(&module))
                .map(|_| unsafe { f(0) })
        });
        let replaced: Result<Vec<_>, _> = replaced.collect();
        is_over.store(true, Ordering::Release);
        assert!(replaced.unwrap().into_iter().eq(1..=30));
        caller.join().unwrap()
    });
    assert!(results.is_sorted() && module.address("tier") == address);
}

#[test]
fn a_stub_has_its_function_compiled_on_the_first_call() {
    static MODULE: OnceLock<Module> = OnceLock::new();
    extern "C" fn compile() {
        let (module, mut backend) = (MODULE.get().unwrap(), backend());
        backend.define(module, &mut adding("lazy", 7)).unwrap();
        backend.link(module).unwrap();
    }
    let (module, mut backend) = (MODULE.get_or_init(Module::new), backend());
    backend.symbols_mut().bind_function::<unsafe extern "C" fn()>("compile", compile);
    module.declare_replaceable("lazy", &unary()).unwrap();
    let stub = "%x:_(s64) = G_PARAMS; G_CALL @compile () -> (); %r:_(s64) = G_CALL @lazy (s64) -> (s64), %x; G_RETURN %r";
    backend.define(module, &mut function("lazy", stub)).unwrap();
    let lazy = backend.link(module).unwrap().callable::<Unary>("lazy").unwrap();
    assert_eq!([1, 2].map(|x| unsafe { lazy(x) }), [8, 9]);
}

#[test]
fn the_last_definition_before_a_link_is_the_only_one() {
    let (module, mut backend) = (Module::new(), backend());
    module.declare_replaceable("f", &unary()).unwrap();
    (1..=3).for_each(|addend| backend.define(&module, &mut adding("f", addend)).unwrap());
    let code = backend.link(&module).unwrap();
    assert_eq!((code.functions().len(), unsafe { code.callable::<Unary>("f").unwrap()(0) }), (1, 3));
}

#[test]
fn a_name_has_one_definition_and_one_signature() {
    let (module, mut backend) = (Module::new(), backend());
    backend.define(&module, &mut adding("f", 1)).unwrap();
    assert!(matches!(backend.define(&module, &mut adding("f", 2)), Err(Error::Duplicate(_))));
    module.declare("g", &Signature::default()).unwrap();
    assert!(backend.define(&module, &mut adding("g", 2)).is_err());
    assert_eq!(unsafe { backend.link(&module).unwrap().callable::<Unary>("f").unwrap()(1) }, 2);
}

#[test]
fn data_has_an_address_and_no_memory_is_both_writable_and_executable() {
    let (module, mut backend) = (Module::new(), backend());
    let cell = module.define_data(&Data::new("cell", vec![0; 8], 8)).unwrap().cast::<u64>();
    let body =
        "%x:_(s64) = G_PARAMS; %p:_(p0) = G_GLOBAL_VALUE @cell; G_STORE %x, %p :: (store (s64)); G_RETURN %x";
    backend.define(&module, &mut function("f", body)).unwrap();
    unsafe { backend.link(&module).unwrap().callable::<Unary>("f").unwrap()(9) };
    assert_eq!((unsafe { *cell }, module.address("cell")), (9, Some(cell.cast())));
    assert!(!std::fs::read_to_string("/proc/self/maps").unwrap().contains(" rwx"));
}

#[test]
fn tail_calls_take_no_stack() {
    let count = |convention: &str, extra: usize| {
        let (types, rest) = (", s64".repeat(extra), ", %n".repeat(extra));
        let params: String = (0..extra).map(|index| format!(", %p{index}:_(s64)")).collect();
        let signature = format!("{convention}(s64, s64{types}) -> (s64)");
        let text = format!(
            "name: count\nsignature: {signature}\nbody: |
              bb.0:; %n:_(s64), %sum:_(s64){params} = G_PARAMS; %zero:_(s64) = G_CONSTANT i64 0
              %ends:_(s1) = G_ICMP intpred(eq), %n, %zero; G_BRCOND %ends, %bb.2; G_BR %bb.1
              bb.1:; %one:_(s64) = G_CONSTANT i64 1; %less:_(s64) = G_SUB %n, %one; %more:_(s64) = G_ADD %sum, %n
              G_TAIL_CALL @count {signature}, %less, %more{rest}
              bb.2:; G_RETURN %sum\n"
        );
        let (file, mut count) = (text.replace("; ", "\n              "), Function::default());
        let file = gmir_text::MirFile::new(&file).unwrap();
        gmir_text::Reader::new().read(file.documents().next().unwrap(), &mut count).unwrap();
        let start = format!(
            "%n:_(s64) = G_PARAMS; %zero:_(s64) = G_CONSTANT i64 0
            %r:_(s64) = G_CALL @count {signature}, %n, %zero{rest}; G_RETURN %r"
        );
        let code = backend().compile(&mut [count, function("f", &start)], &[])?;
        Ok::<_, Error>(unsafe { code.callable::<Unary>("f")?.try_call((1_000_000,)) })
    };
    for extra in [0, 12] {
        assert_eq!(count("tailcc ", extra).unwrap(), Ok(500_000_500_000));
    }
    assert!(count("", 0).unwrap_err().to_string().contains("for_tail_calls"));
}
