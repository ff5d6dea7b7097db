//! Calls within a module, to the host and from it.

use super::{backend, call, compile, function};
use gmir_ir::Int;
use gmir_jit::{Data, Error};

/// Calls `other` on one less, or returns `at_zero`.
fn parity(other: &str, at_zero: bool) -> String {
    format!(
        "bb.0:
           %n:_(s32) = G_PARAMS
           %zero:_(s32) = G_CONSTANT i32 0
           %ends:_(s1) = G_ICMP intpred(eq), %n, %zero
           G_BRCOND %ends, %bb.2
           G_BR %bb.1
         bb.1:
           %one:_(s32) = G_CONSTANT i32 1
           %less:_(s32) = G_SUB %n, %one
           %answer:_(s1) = G_CALL @{other} (s32) -> (s1), %less
           G_RETURN %answer
         bb.2:
           %known:_(s1) = G_CONSTANT i1 {at_zero}
           G_RETURN %known"
    )
}

#[test]
fn functions_call_each_other_and_outlive_their_back_end() {
    let mut module =
        [function("is_even", &parity("is_odd", true)), function("is_odd", &parity("is_even", false))];
    let is_even =
        backend().compile(&mut module, &[]).unwrap().callable::<unsafe extern "C" fn(u32) -> bool>("is_even");
    let is_even = is_even.unwrap();
    assert_eq!([0, 1, 100, 101].map(|n| unsafe { is_even(n) }), [true, false, true, false]);
    assert_eq!(module[0].signature().unwrap().to_string(), "(s32) -> (s1)");
}

#[test]
fn the_host_is_called_as_c_would_call_it() {
    extern "C" fn host(a: i8, b: bool, x: f32, c: u64, d: u64, e: u64, wide: i128, y: f64, f: u16) -> i128 {
        wide + i128::from(a)
            + i128::from(b)
            + i128::from(c + d + e)
            + i128::from(f)
            + (f64::from(x) * y) as i128
    }
    type Host = unsafe extern "C" fn(i8, bool, f32, u64, u64, u64, i128, f64, u16) -> i128;
    let signature = "(s8, s1, float s32, s64, s64, s64, s128, float s64, s16) -> (s128)";
    let text = format!(
        "name: f\nsignature: {signature}\nbody: |
           %a:_(s8), %b:_(s1), %x:_(s32), %c:_(s64), %d:_(s64), %e:_(s64), %w:_(s128), %y:_(s64), %f:_(s16) = G_PARAMS
           %twice:_(s8) = G_ADD %a, %a
           %r:_(s128) = G_CALL @host {signature}, %twice, %b, %x, %c, %d, %e, %w, %y, %f
           G_RETURN %r"
    );
    let mut backend = backend();
    backend.symbols_mut().bind_function::<Host>("host", host);
    let f = backend.compile(&mut [function("f", &text)], &[]).unwrap().callable::<Host>("f").unwrap();
    assert_eq!(
        unsafe { f(100, true, 1.5, 1, 2, 3, 1 << 100, 4.0, 60_000) },
        (1 << 100) - 56 + 1 + 6 + 60_000 + 6
    );
}

#[test]
fn data_is_the_hosts_or_the_modules() {
    static STEP: [u64; 2] = [0, 5];
    let body = "G_PARAMS
        %links:_(p0) = G_GLOBAL_VALUE @links
        %second:_(p0) = G_GLOBAL_VALUE @links + 8
        %counter:_(p0) = G_LOAD %links :: (load (p0))
        %step:_(p0) = G_LOAD %second :: (load (p0))
        %x:_(s64) = G_LOAD %counter :: (load (s64))
        %y:_(s64) = G_LOAD %step :: (load (s64))
        %sum:_(s64) = G_ADD %x, %y
        G_STORE %sum, %counter :: (store (s64))
        G_RETURN %sum";
    let data = [
        Data::new("links", vec![0; 16], 8).with_pointer(0, "counters", 8).with_pointer(8, "step", 8),
        Data::new("counters", [0u64, 100].map(u64::to_le_bytes).concat(), 8),
    ];
    let mut backend = backend();
    backend.symbols_mut().bind_address("step", &raw const STEP);
    let code = backend.compile(&mut [function("f", body)], &data).unwrap();
    assert_eq!([call(&code, &[]), call(&code, &[])], [[105], [110]]);
}

#[test]
fn libcalls_need_no_binding() {
    let code = compile(
        "%half:_(s16) = G_PARAMS
         %quad:_(s128) = G_FPEXT %half
         %angle:_(s128) = G_FATAN %quad
         %back:_(s16) = G_FPTRUNC %angle
         G_RETURN %angle, %back",
    );
    // A quarter of pi.
    assert_eq!(call(&code.unwrap(), &[0x3c00]), [0x3ffe_921f_b544_42d1_8469_898c_c517_01b8, 0x3a48]);
}

#[test]
fn a_function_may_have_the_name_of_its_libcall() {
    let body = "%x:_(s64) = G_PARAMS\n%y:_(s64) = G_FEXP2 %x\nG_RETURN %y";
    let caller = "%x:_(s64) = G_PARAMS\n%y:_(s64) = G_CALL @exp2 (s64) -> (s64), %x\n%z:_(s64) = G_FEXP2 %y\nG_RETURN %z";
    let code = backend().compile(&mut [function("exp2", body), function("f", caller)], &[]).unwrap();
    assert_eq!(call(&code, &[3f64.to_bits().into()]), [256f64.to_bits().into()]);
}

#[test]
fn other_library_functions_must_be_asked_for() {
    let body = "%x:_(s32) = G_PARAMS\n%y:_(s32) = G_CALL @toupper (s32) -> (s32), %x\nG_RETURN %y";
    let mut backend = backend();
    let error = backend.compile(&mut [function("f", body)], &[]).unwrap_err();
    assert_eq!(error.to_string(), "`f` refers to the unknown symbol `toupper`");
    backend.symbols_mut().bind_system_libraries();
    assert_eq!(
        call(&backend.compile(&mut [function("f", body)], &[]).unwrap(), &[b'q'.into()]),
        [b'Q'.into()]
    );
}

#[test]
fn mistakes_are_errors() {
    let identity = "%x:_(s64) = G_PARAMS\nG_RETURN %x";
    let code = compile(identity).unwrap();
    assert_eq!(
        code.callable::<unsafe extern "C" fn(f64) -> u64>("f").unwrap_err().to_string(),
        "`f` has the signature (s64) -> (s64), not (float s64) -> (s64)"
    );
    assert_eq!(code.function("g").unwrap_err(), Error::NoSuchFunction("g".into()));
    let error = unsafe { backend().dynamic_callable(&code, "f").unwrap().call(&[Int::zero(8)]) }.unwrap_err();
    assert_eq!(error.to_string(), "`f` has the signature (s64) -> (s64), not (s8) -> (s64)");

    let error = compile("%x:_(s64) = G_PARAMS\nG_CALL @f () -> ()\nG_RETURN %x").unwrap_err();
    assert_eq!(error.to_string(), "`f` has the signature (s64) -> (s64), not () -> ()");
    let error = backend().compile(&mut [function("f", identity)], &[Data::new("f", vec![], 1)]).unwrap_err();
    assert_eq!(error, Error::Duplicate("f".into()));
    let error = backend().compile(&mut [], &[Data::new("short", vec![0; 8], 1).with_pointer(1, "short", 0)]);
    assert_eq!(
        error.unwrap_err().to_string(),
        "cannot make machine code: `short` is too short for one of its pointers"
    );
}

#[test]
fn threads_compile_at_once_and_share_the_code() {
    let backend = backend();
    let compile_adder = |n: u128| {
        let mut backend = backend.clone();
        let body = format!(
            "%x:_(s64) = G_PARAMS\n%n:_(s64) = G_CONSTANT i64 {n}\n%r:_(s64) = G_ADD %x, %n\nG_RETURN %r"
        );
        std::thread::spawn(move || {
            (0..20).map(|_| backend.compile(&mut [function("f", &body)], &[]).unwrap()).collect()
        })
    };
    let threads: Vec<_> = (0..4).map(compile_adder).collect();
    for (n, thread) in (0..).zip(threads) {
        let codes: Vec<_> = thread.join().unwrap();
        std::thread::scope(|scope| _ = scope.spawn(|| assert_eq!(call(&codes[0], &[10]), [10 + n])));
        assert_eq!(call(&codes[19], &[20]), [20 + n]);
    }
}

#[test]
fn freeing_code_leaves_its_neighbours_whole() {
    // Functions of up to two pages, in modules of up to four, outgrow the pages that are taken at once.
    let adder = |name: &str, count: usize| {
        let sums: String = (0..count).map(|n| format!("%{}:_(s128) = G_ADD %{n}, %0\n", n + 1)).collect();
        function(name, &format!("%0:_(s128) = G_PARAMS\n{sums}G_RETURN %{count}"))
    };
    let mut backend = backend();
    let mut compile =
        |count| (count, backend.compile(&mut [adder("g", 600), adder("f", count)], &[]).unwrap());
    let codes: Vec<_> = (0..700).step_by(35).map(&mut compile).collect();
    drop(backend);
    for (count, code) in codes.into_iter().step_by(2) {
        assert_eq!(call(&code, &[3]), [3 * (count as u128 + 1)]);
    }
}
