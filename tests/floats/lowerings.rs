//! Every float lowering and widening refines its operation, poison, NaNs and flags included.

use super::{checked, count, machine, parse, single};
use gmir::legalize::table::NewType;
use gmir::legalize::table::condition::{element_bits, float_predicate_in};
use gmir::legalize::table::groups::{
    FLOAT_ARITHMETIC, FLOAT_MIN_MAX, FUSED, LONG_ROUNDINGS, MATHS, ROUNDINGS,
};
use gmir::legalize::{LegalityTable, Legalizer};
use gmir_ir::FloatPredicate::{self, Oeq, Ole, Olt, Uge, Uno};
use gmir_ir::llt::{S32, S64, S128};
use gmir_ir::opcodes::*;
use gmir_ir::{Function, Opcode};

const FLOATS: [&str; 5] = ["s16", "s32", "s64", "s128", "<2 x s32>"];
const INTEGER_BITS: [u32; 7] = [1, 8, 24, 32, 64, 65, 200];

/// The type that has the lanes of `ty`, each of `bits` bits.
fn like(ty: &str, bits: u32) -> String {
    if ty.starts_with('<') { format!("<2 x s{bits}>") } else { format!("s{bits}") }
}

/// A machine that lowers `opcodes`, and one that has no float unit either.
fn lacking(opcodes: &[Opcode]) -> [LegalityTable; 2] {
    [false, true].map(|is_soft| {
        machine(|table| {
            table.rules(opcodes.iter().copied()).lower();
            table.rules([G_FADD]).when(is_soft, |rules| rules.libcall_for([S32, S64, S128]));
        })
    })
}

fn assert_lowered(machines: &[LegalityTable], opcode: Opcode, before: &Function) {
    for table in machines {
        assert_eq!(count(&checked(table, before), opcode), 0);
    }
}

#[test]
fn operations_on_one_float() {
    let opcodes = ROUNDINGS.into_iter().chain([G_FNEG, G_FABS, G_FCANONICALIZE]);
    for opcode in opcodes {
        let machines = [machine(|table| _ = table.rules([opcode]).lower())];
        for ty in FLOATS {
            assert_lowered(&machines, opcode, &single(&[ty], &format!("{opcode} {{}}"), &[ty]));
        }
    }
}

#[test]
fn rounding_half_away_without_a_truncation() {
    let machines = [machine(|table| _ = table.rules(ROUNDINGS).lower())];
    for ty in FLOATS {
        assert_lowered(&machines, G_INTRINSIC_ROUND, &single(&[ty], "G_INTRINSIC_ROUND {}", &[ty]));
    }
}

#[test]
fn signs_are_copied_between_formats() {
    let machines = [machine(|table| _ = table.rules([G_FCOPYSIGN]).lower())];
    for magnitude in &FLOATS[..4] {
        for sign in &FLOATS[..4] {
            assert_lowered(
                &machines,
                G_FCOPYSIGN,
                &single(&[magnitude], "G_FCOPYSIGN {}", &[magnitude, sign]),
            );
        }
    }
}

#[test]
fn operations_with_two_results_or_an_exponent() {
    let machines = lacking(&[G_FMODF, G_FSINCOS, G_FFREXP, G_FLDEXP, G_FMAD]);
    for ty in FLOATS {
        assert_lowered(&machines, G_FMODF, &single(&[ty, ty], "G_FMODF {}", &[ty]));
        assert_lowered(&machines, G_FSINCOS, &single(&[ty, ty], "G_FSINCOS {}", &[ty]));
        assert_lowered(&machines, G_FMAD, &single(&[ty], "G_FMAD {}", &[ty; 3]));
        for exponent in [8, 32, 64].map(|bits| like(ty, bits)) {
            assert_lowered(&machines[..1], G_FFREXP, &single(&[ty, &exponent], "G_FFREXP {}", &[ty]));
            assert_lowered(&machines[..1], G_FLDEXP, &single(&[ty], "G_FLDEXP {}", &[ty, &exponent]));
        }
    }
}

#[test]
fn each_minimum_and_maximum_from_each_other_and_from_none() {
    for native in FLOAT_MIN_MAX.chunks(2).chain([&[][..]]) {
        let missing: Vec<_> = FLOAT_MIN_MAX.into_iter().filter(|opcode| !native.contains(opcode)).collect();
        let machines = lacking(&missing);
        for &opcode in &missing {
            let others = [("nnan", "s64"), ("nsz", "s32"), ("nnan nsz", "<2 x s16>")];
            for (flags, ty) in
                [("", "s32")].into_iter().chain(others.into_iter().filter(|_| native.is_empty()))
            {
                assert_lowered(
                    &machines,
                    opcode,
                    &single(&[ty], &format!("{flags} {opcode} {{}}"), &[ty, ty]),
                );
            }
        }
    }
}

#[test]
fn each_predicate_from_those_that_a_machine_has() {
    for native in [&[Oeq, Olt, Ole][..], &[Oeq, Olt], &[Uge, Uno], &[Ole], &[]] {
        let table =
            machine(|table| _ = table.rules([G_FCMP]).lower_if(!float_predicate_in(native.iter().copied())));
        for predicate in FloatPredicate::ALL {
            for (result, ty) in [("s1", "s32"), ("<2 x s16>", "<2 x s16>")] {
                let operation = format!("G_FCMP floatpred({predicate}), {{}}");
                let after = checked(&table, &single(&[result], &operation, &[ty, ty]));
                assert!(count(&after, G_FCMP) <= 2 && (native.len() < 3 || count(&after, G_ICMP) == 0));
            }
        }
    }
}

#[test]
fn conversions_between_formats() {
    let machines = lacking(&[G_FPEXT, G_FPTRUNC, G_INTRINSIC_FPTRUNC_ROUND]);
    let pairs = (0..4).flat_map(|wide| (0..wide).map(move |narrow| (FLOATS[narrow], FLOATS[wide])));
    for (narrow, wide) in pairs.chain([("<2 x s16>", "<2 x s64>")]) {
        assert_lowered(&machines, G_FPEXT, &single(&[wide], "G_FPEXT {}", &[narrow]));
        assert_lowered(&machines[..1], G_FPTRUNC, &single(&[narrow], "G_FPTRUNC {}", &[wide]));
        for mode in 0..5 {
            let before = single(&[narrow], &format!("G_INTRINSIC_FPTRUNC_ROUND {{}}, {mode}"), &[wide]);
            assert_lowered(&machines[..1], G_INTRINSIC_FPTRUNC_ROUND, &before);
        }
    }
}

/// A conversion between `float` and integers of `bits` bits.
fn conversion(opcode: Opcode, float: &str, bits: u32) -> Function {
    let (integer, operation) = (like(float, bits), format!("{opcode} {{}}"));
    match opcode {
        G_SITOFP | G_UITOFP => single(&[float], &operation, &[&integer]),
        _ => single(&[&integer], &operation, &[float]),
    }
}

#[test]
fn conversions_of_integers_without_any_instruction() {
    let opcodes =
        [G_SITOFP, G_UITOFP, G_FPTOSI, G_FPTOUI, G_FPTOSI_SAT, G_FPTOUI_SAT, G_LROUND, G_INTRINSIC_LRINT];
    let machines = [machine(|table| _ = table.rules(opcodes).lower())];
    for opcode in opcodes {
        for float in FLOATS {
            INTEGER_BITS
                .into_iter()
                .for_each(|bits| assert_lowered(&machines, opcode, &conversion(opcode, float, bits)));
        }
    }
}

#[test]
fn unsigned_and_narrow_conversions_through_those_of_one_width() {
    let from = [
        (G_UITOFP, G_SITOFP),
        (G_FPTOUI, G_FPTOSI),
        (G_FPTOSI_SAT, G_FPTOSI_SAT),
        (G_FPTOUI_SAT, G_FPTOUI_SAT),
    ];
    for (opcode, native) in from {
        for width in [32, 64] {
            let table = machine(|table| {
                table.rules([native]).legal_if(element_bits(usize::from(native == G_SITOFP)).is(width));
                table.rules([opcode, native]).lower();
            });
            for (float, bits) in FLOATS.into_iter().flat_map(|float| [(float, 9), (float, width)]) {
                assert_ne!(count(&checked(&table, &conversion(opcode, float, bits)), native), 0);
            }
        }
    }
}

fn widening(opcode: Opcode, index: usize, [narrow, wide]: [u32; 2]) -> LegalityTable {
    machine(|table| {
        table.rules([opcode]).widen_scalar_if(
            element_bits(index).is(narrow),
            index,
            NewType::ElementBits(wide.into()),
        );
    })
}

#[test]
fn halves_are_computed_in_wider_floats() {
    let opcodes =
        [&FLOAT_ARITHMETIC[..], &FUSED, &FLOAT_MIN_MAX, &ROUNDINGS, &MATHS, &[G_FCANONICALIZE, G_FNEG]];
    for opcode in opcodes.concat() {
        let params = vec!["s16"; opcode.info().unwrap().inputs.len()];
        let wide = if FUSED.contains(&opcode) { 64 } else { 32 };
        checked(&widening(opcode, 0, [16, wide]), &single(&["s16"], &format!("{opcode} {{}}"), &params));
    }
    for opcode in LONG_ROUNDINGS.into_iter().chain([G_FPTOSI, G_FPTOUI_SAT, G_SITOFP, G_UITOFP]) {
        let index = usize::from(!matches!(opcode, G_SITOFP | G_UITOFP));
        checked(&widening(opcode, index, [16, 32]), &conversion(opcode, "s16", 64));
    }
}

#[test]
fn a_widening_that_would_round_twice_is_not_made() {
    let after = checked(&widening(G_SITOFP, 0, [32, 64]), &conversion(G_SITOFP, "s32", 64));
    assert_eq!(count(&after, G_FPTRUNC), 0);

    let mut fused = single(&["s32"], "G_FMA {}", &["s32"; 3]);
    let error = Legalizer::new().run(&mut fused, &widening(G_FMA, 0, [32, 64]), None).unwrap_err();
    assert!(error.to_string().contains("`widen type 0 to s64`, which cannot be done"), "{error}");
}

#[test]
fn an_undef_input_has_one_value_in_all_of_an_expansion() {
    let table = machine(|table| _ = table.rules([G_FMAXIMUM, G_FPTOUI_SAT]).lower());
    let before = parse(
        "%x:_(s32) = G_PARAMS
         %u:_(s32) = G_IMPLICIT_DEF
         %m:_(s32) = G_FMAXIMUM %u, %x
         %i:_(s8) = G_FPTOUI_SAT %u
         G_RETURN %m, %i",
    );
    assert_lowered(&[table], G_FMAXIMUM, &before);
}

#[test]
fn x87_floats_are_refused_by_name() {
    for name in gmir::targets::names() {
        let target = gmir::targets::lookup(name, "").unwrap();
        for (result, operation, params) in [
            ("s80", "G_FADD {}", &["s80", "s80"][..]),
            ("s80", "G_FPEXT {}", &["s64"]),
            ("s32", "G_FPTOSI {}", &["s80"]),
        ] {
            let mut function = single(&[result], operation, params);
            let error = Legalizer::new().run(&mut function, target.legality(), None).unwrap_err();
            assert!(error.to_string().contains("x87's 80-bit floats are out of scope"), "{error}");
            assert_eq!(function.verify(), Ok(()));
        }
    }
}
