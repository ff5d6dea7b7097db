//! Tiny16's table has no faults, and what it legalizes means what it did.

use gmir::check::{Checker, Interpreter, Program, Verdict};
use gmir::ir::AbiParam;
use gmir::llt::{S32, S64};
use gmir::{FloatPredicate, Function, Int, MachineIRBuilder, MemOperand, Pipeline, Reg, Signature, Target};
use gmir_example_tiny16::{P0, Tiny16};

/// The function whose result `build` computes, before and after the pipeline.
fn compile(signature: Signature, build: impl FnOnce(&mut MachineIRBuilder<'_>) -> Reg) -> [Function; 2] {
    let target = Tiny16::default();
    let mut original = Function::new("f", signature);
    original.set_data_model(target.data_model());
    let mut b = MachineIRBuilder::at_entry(&mut original);
    let result = build(&mut b);
    b.ret([result]);

    let mut legalized = original.clone();
    Pipeline::for_target(Tiny16::default()).run(&mut legalized).unwrap();
    assert!(legalized.all_insts().all(|inst| target.legality().is_legal(&legalized, inst)), "{legalized}");

    let verdict = Checker::new().check(&original, &legalized).unwrap();
    assert!(matches!(&verdict, Verdict::Tested(testing) if testing.agreed > 50), "{verdict}");
    [original, legalized]
}

fn run(function: &Function, arguments: &[u64]) -> u64 {
    let arguments: Vec<_> = arguments.iter().map(|&bits| Int::new(64, bits.into()).into()).collect();
    let results = Interpreter::new(&Program::new([function])).run("f", &arguments).unwrap();
    results[0].scalar().and_then(Int::to_u64).unwrap()
}

#[test]
fn the_table_has_no_faults() {
    let report = Tiny16::default().validator().run();
    assert!(report.faults.is_empty(), "{report}");
}

#[test]
fn arithmetic_of_64_bits() {
    let functions = compile(Signature::new([S64, S64], [S64]), |b| {
        let (x, y) = (b.param(0), b.param(1));
        let (product, divisor) = (b.mul(x, 0x9e37_79b9_7f4a_7c15_u64), b.or(y, 1));
        let (rotated, quotient) = (b.rotl(product, y), b.udiv(x, divisor));
        let (sum, ones) = (b.uaddsat(rotated, quotient), b.ctpop(S64, x));
        b.sub(sum, ones)
    });
    let (x, y) = (0x0123_4567_89ab_cdef_u64, 1234);
    let sum = x.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(y as u32).saturating_add(x / (y | 1));
    assert_eq!(functions.map(|function| run(&function, &[x, y])), [sum - u64::from(x.count_ones()); 2]);
}

#[test]
fn floats() {
    let double = AbiParam::float(S64);
    let functions = compile(Signature::new([double, double], [double]), |b| {
        let (x, y) = (b.param(0), b.param(1));
        let (square, magnitude) = (b.fmul(x, x), b.fabs(y));
        let (sum, is_less) = (b.fadd(square, magnitude), b.fcmp(FloatPredicate::Olt, x, y));
        let (whole, single) = (b.ffloor(sum), b.fptrunc(S32, sum));
        let rounded = b.fpext(S64, single);
        b.select(S64, is_less, whole, rounded)
    });
    for (x, y, wanted) in [(1.5, 7.25, 9.0), (0.1, -2.0, f64::from((0.1 * 0.1 + 2.0) as f32))] {
        let bits = [x, y].map(f64::to_bits);
        assert_eq!(functions.each_ref().map(|function| f64::from_bits(run(function, &bits))), [wanted; 2]);
    }
}

#[test]
fn unaligned_memory_and_small_products() {
    let [_, legalized] = compile(Signature::new([P0], [S32]), |b| {
        let address = b.param(0);
        let value = b.load(S32, address, MemOperand::load(S32).aligned(1));
        let low = b.trunc(gmir::llt::S16, value);
        let square = b.mul(low, low);
        b.store(square, address, MemOperand::store(gmir::llt::S16).aligned(1));
        b.bswap(value)
    });
    assert!(!legalized.to_string().contains("G_CALL"), "{legalized}");
}
