//! The routines that are called, their names and their order.

use super::{body, checked, count, legalize, machine, parse, single};
use gmir::legalize::table::groups::{FLOAT_ARITHMETIC, FUSED, LONG_ROUNDINGS, MATHS, ROUNDINGS};
use gmir::legalize::table::{Custom, Runtime};
use gmir::legalize::{Expander, Expansion, LegalityTable, Operation};
use gmir_builder::MachineIRBuilder;
use gmir_check::{Interpreter, Program, Value};
use gmir_ir::opcodes::*;
use gmir_ir::{
    Attr, FloatPredicate, Function, Int, Llt, Opcode, OpcodeInfo, Signature, TypeClass, llt::S32, meaning,
};

fn callees(function: &Function) -> String {
    let name = |inst: gmir_ir::Inst| match function[inst].attr() {
        Attr::Call(call) => Some(&function[function[function[call].callee?].name]),
        _ => None,
    };
    function.all_insts().filter_map(name).collect::<Vec<_>>().join(" ")
}

fn soft_float() -> LegalityTable {
    machine(|table| table.expand_floats(Runtime::default()))
}

#[test]
fn each_routine_does_what_its_opcode_does() {
    let extremes = [G_FMINNUM, G_FMAXNUM, G_FMINIMUM, G_FMAXIMUM, G_FMINIMUMNUM, G_FMAXIMUMNUM];
    let others = [G_STRICT_FREM, G_FMODF, G_FSINCOS, G_FFREXP, G_FLDEXP, G_STRICT_FLDEXP, G_FPOWI];
    for opcode in
        [&FLOAT_ARITHMETIC[..], &FUSED, &ROUNDINGS, &LONG_ROUNDINGS, &MATHS, &extremes, &others].concat()
    {
        let (table, info) = (machine(|table| _ = table.rules([opcode]).libcall()), opcode.info().unwrap());
        let integer = if LONG_ROUNDINGS.contains(&opcode) { "s64" } else { "s32" };
        for float in ["s32", "s64", "s128"] {
            let ty = |&index: &u8| {
                if info.classes[usize::from(index)] == TypeClass::Float { float } else { integer }
            };
            let [results, params] =
                [info.results, info.inputs].map(|list| list.iter().map(ty).collect::<Vec<_>>());
            assert_eq!(
                count(&checked(&table, &single(&results, &format!("{opcode} {{}}"), &params)), G_CALL),
                1
            );
        }
    }
}

#[test]
fn soft_float_compares_by_every_predicate() {
    let table = soft_float();
    for predicate in FloatPredicate::ALL {
        for ty in ["s16", "s32", "s128"] {
            let before = single(&["s32"], &format!("G_FCMP floatpred({predicate}), {{}}"), &[ty, ty]);
            assert_eq!(count(&checked(&table, &before), G_FCMP), 0);
        }
    }
}

/// libgcc has no routine for what its machine can do, for halves on most, or for 128-bit integers on small ones.
#[test]
fn conversions_call_only_what_libgcc_has() {
    let mut report = String::new();
    for (name, features) in
        [("aarch64", ""), ("x86_64", ""), ("riscv64", ""), ("riscv32", ""), ("riscv32", "-f,-d")]
    {
        let target = gmir::targets::lookup(name, features).unwrap();
        let (floats, mut names) = ([16, 32, 64, 128], Vec::new());
        for (to, from) in [8, 16, 32, 64, 128, 256]
            .into_iter()
            .flat_map(|to| [8, 16, 32, 64, 128, 256].map(|from| (to, from)))
        {
            let (gives_float, takes_float) = (floats.contains(&to), floats.contains(&from));
            let applicable = [
                (G_FPEXT, gives_float && takes_float && to > from),
                (G_FPTRUNC, gives_float && takes_float && to < from),
                (G_SITOFP, gives_float),
                (G_UITOFP, gives_float),
                (G_FPTOSI, takes_float),
                (G_FPTOUI, takes_float),
            ];
            for (opcode, _) in applicable.into_iter().filter(|conversion| conversion.1) {
                let mut before =
                    single(&[&format!("s{to}")], &format!("{opcode} {{}}"), &[&format!("s{from}")]);
                before.set_data_model(target.data_model());
                names.extend(
                    callees(&legalize(target.legality(), &before)).split_whitespace().map(String::from),
                );
            }
        }
        names.sort();
        names.dedup();
        let lines: Vec<_> = names.chunks(7).map(|names| format!("  {}\n", names.join(" "))).collect();
        report += &format!("{name}{features}:\n{}", lines.concat());
    }
    insta::assert_snapshot!(report, @"
    aarch64:
      __extenddftf2 __extendhftf2 __extendsftf2 __fixdfti __fixsfti __fixtfdi __fixtfsi
      __fixtfti __fixunsdfti __fixunssfti __fixunstfdi __fixunstfsi __fixunstfti __floatditf
      __floatsitf __floattidf __floattisf __floattitf __floatunditf __floatunsitf __floatuntidf
      __floatuntisf __floatuntitf __trunctfdf2 __trunctfhf2 __trunctfsf2
    x86_64:
      __extenddftf2 __extendsftf2 __fixdfti __fixsfti __fixtfdi __fixtfsi __fixtfti
      __fixunsdfti __fixunssfti __fixunstfdi __fixunstfsi __fixunstfti __floatditf __floatsitf
      __floattidf __floattisf __floattitf __floatunditf __floatunsitf __floatuntidf __floatuntisf
      __floatuntitf __trunctfdf2 __trunctfsf2
    riscv64:
      __extenddftf2 __extendsftf2 __fixdfti __fixsfti __fixtfdi __fixtfsi __fixtfti
      __fixunsdfti __fixunssfti __fixunstfdi __fixunstfsi __fixunstfti __floatditf __floatsitf
      __floattidf __floattisf __floattitf __floatunditf __floatunsitf __floatuntidf __floatuntisf
      __floatuntitf __trunctfdf2 __trunctfsf2
    riscv32:
      __extenddftf2 __extendsftf2 __fixdfdi __fixsfdi __fixtfdi __fixtfsi __fixunsdfdi
      __fixunssfdi __fixunstfdi __fixunstfsi __floatdidf __floatdisf __floatditf __floatsitf
      __floatundidf __floatundisf __floatunditf __floatunsitf __trunctfdf2 __trunctfsf2
    riscv32-f,-d:
      __extenddftf2 __extendsfdf2 __extendsftf2 __fixdfdi __fixdfsi __fixsfdi __fixsfsi
      __fixtfdi __fixtfsi __fixunsdfdi __fixunsdfsi __fixunssfdi __fixunssfsi __fixunstfdi
      __fixunstfsi __floatdidf __floatdisf __floatditf __floatsidf __floatsisf __floatsitf
      __floatundidf __floatundisf __floatunditf __floatunsidf __floatunsisf __floatunsitf __truncdfsf2
      __trunctfdf2 __trunctfsf2
    ");
}

#[test]
fn the_embedder_renames_routines() {
    let mut table = soft_float();
    table.rename_libcall("__addsf3", "host_add");
    table.rename_libcall("sinf", "host_sine");
    let before = parse(
        "%x:_(s32) = G_PARAMS
         %sum:_(s32) = G_FADD %x, %x
         %sine:_(s32) = G_FSIN %sum
         %product:_(s32) = G_FMUL %sine, %x
         G_RETURN %product",
    );
    assert_eq!(callees(&legalize(&table, &before)), "host_add host_sine __mulsf3");
}

#[test]
fn strict_operations_keep_their_order_even_if_unused() {
    let before = parse(
        "%x:_(<2 x s32>), %y:_(s64), %state:_(s64) = G_PARAMS
         %unused:_(<2 x s32>) = G_STRICT_FDIV %x, %x
         %saved:_(s64) = G_GET_FPENV
         G_SET_FPMODE %state
         %root:_(s64) = G_STRICT_FSQRT %y
         G_RESET_FPMODE
         %sum:_(s64) = G_STRICT_FADD %y, %y
         G_SET_FPENV %saved
         G_RETURN %root",
    );
    assert_eq!(
        callees(&legalize(&soft_float(), &before)),
        "__divsf3 __divsf3 fegetenv fesetmode sqrt fesetmode __adddf3 fesetenv"
    );
}

#[test]
fn the_environment_passes_through_memory() {
    for part in ["FPENV", "FPMODE"] {
        for ty in ["s32", "s256"] {
            let before = parse(&format!(
                "%new:_({ty}) = G_PARAMS
                 %old:_({ty}) = G_GET_{part}
                 G_RESET_{part}
                 %default:_({ty}) = G_GET_{part}
                 G_SET_{part} %new
                 G_RETURN %old, %default"
            ));
            assert_eq!(count(&checked(&soft_float(), &before), G_CALL), 4);
        }
    }
}

#[test]
fn rounding_modes_are_translated_to_the_numbers_of_the_library() {
    const MODES: [u32; 4] = [0xc00, 0, 0x800, 0x400];
    let mut table = machine(|table| table.expand_floats(Runtime::new(128, MODES)));
    table.rename_libcall("fesetround", "set");
    table.rename_libcall("fegetround", "get");
    let named = |name, text: &str| {
        let mut function = parse(text);
        function.set_name(name);
        function
    };
    let address = "%p:_(p0) = G_GLOBAL_VALUE @mode";
    let set =
        named("set", &format!("%m:_(s32) = G_PARAMS\n{address}\nG_STORE %m, %p :: (store (s32))\nG_RETURN"));
    let get = named("get", &format!("{address}\n%m:_(s32) = G_LOAD %p :: (load (s32))\nG_RETURN %m"));
    let both =
        named("both", "%m:_(s32) = G_PARAMS\nG_SET_ROUNDING %m\n%r:_(s32) = G_GET_ROUNDING\nG_RETURN %r");
    let both = legalize(&table, &both);

    let mut program = Program::new([&set, &get, &both]);
    let global = program.add_global("mode", &[0; 4], 4).unwrap();
    let mut interpreter = Interpreter::new(&program);
    for (mode, native) in (0..).zip(MODES) {
        let mode = [Value::from(Int::new(32, mode))];
        assert_eq!(interpreter.run("both", &mode).unwrap(), mode);
        assert_eq!(interpreter.read(global, 4), native.to_le_bytes());
    }
}

#[test]
fn an_opcode_of_the_embedder_calls_the_maths_library() {
    const CBRT: Opcode = Opcode::custom(0);
    static INFO: OpcodeInfo =
        OpcodeInfo::new(CBRT, "G_CBRT", "cbrt").typed(&[0], &[0], &[TypeClass::Float]).meaning(meaning::cbrt);
    fn call(x: &mut Expander<'_>, op: &Operation) -> Expansion {
        x.call_maths(op, "cbrt")
    }
    const CALL: Custom = Custom::new("call cbrt", call);

    let mut before = Function::new("root", Signature::new([S32], [S32]));
    before.declare_opcode(&INFO);
    let mut b = MachineIRBuilder::at_entry(&mut before);
    let root = b.op(CBRT, Llt::INVALID, &[b.param(0).into()], Attr::None, &[]);
    b.ret(root);
    let after = checked(&machine(|table| _ = table.rules([CBRT]).custom(&CALL)), &before);
    assert_eq!(callees(&after), "cbrtf", "{}", body(&after));
}
