//! Rounding goes wrong on few inputs, which random ones rarely are. These are the ties, and their neighbours.

use super::{body, legalize, machine, single};
use gmir::legalize::table::groups::ROUNDINGS;
use gmir_check::{Interpreter, Program, Value};
use gmir_ir::domain::FloatFormat;
use gmir_ir::opcodes::*;
use gmir_ir::{Function, Int};

/// Numbers of `bits` bits that lie on, and next to, a tie at each position, under an even and an odd bit.
fn ties(bits: u32) -> Vec<Int> {
    let around = |position: u32| {
        let tie = Int::one_bit(bits, position);
        [&tie - 1, &tie + 1, &tie | tie.shl(1), Int::all_ones(bits).shl(position), tie]
    };
    (0..bits).flat_map(around).collect()
}

/// Floats of `width` bits and either sign, with a tie in the fraction and one of the unbiased `exponents`.
fn floats(width: u32, exponents: &[i32]) -> Vec<Int> {
    let format = FloatFormat::of_width(width).unwrap();
    let bias = format.bias() as i32;
    let fields = exponents.iter().map(|exponent| exponent + bias).chain([0, 1, 2 * bias, 2 * bias + 1]);
    let mut floats = Vec::new();
    for field in fields {
        for fraction in ties(format.fraction_bits) {
            let magnitude = fraction.concat(&Int::new(format.exponent_bits, field.into()));
            floats.extend([0, 1].map(|sign| magnitude.concat(&Int::new(1, sign))));
        }
    }
    floats
}

/// Lowers every float operation of `before`, and compares the results wherever they are not poison or NaNs.
fn sweep(before: &Function, inputs: impl IntoIterator<Item = Vec<Int>>) {
    let lowered = [G_FPEXT, G_FPTRUNC, G_INTRINSIC_FPTRUNC_ROUND, G_SITOFP, G_UITOFP, G_FPTOSI, G_FPTOUI];
    let others = [G_FPTOSI_SAT, G_FPTOUI_SAT, G_FLDEXP, G_FFREXP, G_IS_FPCLASS];
    let table = machine(|table| _ = table.rules(lowered.into_iter().chain(others).chain(ROUNDINGS)).lower());
    let after = legalize(&table, before);
    assert_ne!(body(before), body(&after));

    let programs = [before, &after].map(|function| Program::new([function]));
    let mut interpreters = programs.each_ref().map(Interpreter::new);
    let gives_float =
        before.all_insts().any(|inst| before.info(inst).classes.first() == Some(&gmir_ir::TypeClass::Float));
    let is_nan = |bits: &Int| gives_float && FloatFormat::of_width(bits.width()).unwrap().is_nan(bits);
    for input in inputs {
        let arguments: Vec<Value> = input.into_iter().map(Value::from).collect();
        let [wanted, found] = interpreters.each_mut().map(|it| it.run(before.name(), &arguments).unwrap());
        let agrees = match wanted[0].scalar() {
            Some(bits) if is_nan(bits) => found[0].scalar().is_some_and(is_nan),
            Some(_) => wanted[0] == found[0],
            None => true,
        };
        assert!(agrees, "{arguments:?} gave {found:?} and not {wanted:?} in\n{}", body(before));
    }
}

fn sweep_one(result: &str, operation: &str, inputs: &[Int]) {
    let before = single(&[result], operation, &[&format!("s{}", inputs[0].width())]);
    sweep(&before, inputs.iter().map(|input| vec![input.clone()]));
}

fn halves() -> Vec<Int> {
    floats(16, &Vec::from_iter(-13..15))
}

#[test]
fn narrowing_rounds_once_in_each_mode() {
    let singles = floats(32, &[-27, -26, -25, -24, -20, -15, -14, 0, 15, 16]);
    for mode in 0..5 {
        sweep_one("s16", &format!("G_INTRINSIC_FPTRUNC_ROUND {{}}, {mode}"), &singles);
    }
    sweep_one("s16", "G_FPTRUNC {}", &floats(64, &[-26, -25, -15, 0, 15]));
    sweep_one("s32", "G_FPTRUNC {}", &floats(64, &[-151, -150, -127, 0, 127]));
    sweep_one("s64", "G_FPTRUNC {}", &floats(128, &[-1075, -1023, 1023]));
}

#[test]
fn halves_are_taken_apart_exactly() {
    for (result, operation) in
        [("s32", "G_FPEXT {}"), ("s8", "G_FPTOSI_SAT {}"), ("s12", "G_FPTOUI_SAT {}"), ("s70", "G_FPTOSI {}")]
    {
        sweep_one(result, operation, &halves());
    }
    sweep(&single(&["s16", "s32"], "G_FFREXP {}", &["s16"]), halves().into_iter().map(|half| vec![half]));
}

#[test]
fn ties_round_to_the_right_integral_value() {
    for opcode in ROUNDINGS {
        sweep_one("s16", &format!("{opcode} {{}}"), &halves());
    }
}

#[test]
fn wide_integers_round_once() {
    for (float, bits) in [("s16", 40), ("s32", 64), ("s32", 129), ("s64", 200), ("s128", 130)] {
        let under_top =
            |distance| ties(bits).into_iter().map(move |tie| tie | Int::one_bit(bits, bits - distance));
        let inputs: Vec<_> = ties(bits).into_iter().chain(under_top(1)).chain(under_top(2)).collect();
        sweep_one(float, "G_SITOFP {}", &inputs);
        sweep_one(float, "G_UITOFP {}", &inputs);
    }
}

#[test]
fn scaling_rounds_into_the_subnormals_and_out_of_range() {
    let steps = [i32::MIN, -41, -26, -25, -20, -15, -1, 1, 15, 16, 39, 40, i32::MAX];
    let inputs = floats(16, &[0])
        .into_iter()
        .flat_map(|half| steps.map(|step| vec![half.clone(), Int::new(32, step.into())]));
    sweep(&single(&["s16"], "G_FLDEXP {}", &["s16", "s32"]), inputs);
}

#[test]
fn every_mask_tells_the_ends_of_every_class_apart() {
    let ends = [0, 1, 0x3ff, 0x400, 0x7bff, 0x7c00, 0x7c01, 0x7dff, 0x7e00, 0x7fff];
    let inputs: Vec<_> =
        ends.into_iter().flat_map(|end| [end, end | 0x8000]).map(|bits| Int::new(16, bits)).collect();
    for mask in 0..1 << 10 {
        sweep_one("s1", &format!("G_IS_FPCLASS {{}}, {mask}"), &inputs);
    }
}
