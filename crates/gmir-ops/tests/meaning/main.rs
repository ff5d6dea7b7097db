//! Each meaning, through the constant folder, against values computed in another way.

use gmir_ops::llt::*;
use gmir_ops::meaning::{Attribute, Folded, Folder, Instruction};
use gmir_ops::opcodes::*;
use gmir_ops::{ByteOrder, DataModel, Flags, FloatPredicate, Int, IntPredicate, Llt, Opcode};

mod float;
mod integer;
mod vector;

/// The lanes of the results, with `None` for poison; or `None` if the behaviour is undefined.
type Outcome = Option<Vec<Option<Int>>>;

fn fold_with(opcode: Opcode, instruction: &Instruction, inputs: &[(Llt, &[Int])]) -> Outcome {
    match Folder::default().fold(opcode.info().unwrap(), instruction, inputs.iter().copied()) {
        Folded::Lanes(lanes) => Some(lanes.to_vec()),
        Folded::Undefined => None,
        Folded::NotFoldable => panic!("{opcode} did not fold"),
    }
}

fn fold_scalars(opcode: Opcode, instruction: &Instruction, inputs: &[Int]) -> Outcome {
    let typed = inputs.iter().map(|input| (Llt::scalar(input.width()), std::slice::from_ref(input)));
    fold_with(opcode, instruction, &typed.collect::<Vec<_>>())
}

/// The one scalar result, or `None` for poison.
fn fold(opcode: Opcode, result: Llt, inputs: &[Int]) -> Option<Int> {
    fold_scalars(opcode, &Instruction::new(&[result]), inputs).unwrap().remove(0)
}

fn with_attribute<'a>(results: &'a [Llt], attribute: Attribute<'a>) -> Instruction<'a> {
    Instruction { attribute, ..Instruction::new(results) }
}

#[test]
fn effects_barriers_and_the_maths_library_are_not_folded() {
    let one = Int::new(64, 1f64.to_bits().into());
    for opcode in [G_STRICT_FADD, G_CONSTANT_FOLD_BARRIER, G_FSIN, G_FPOW, G_ATOMICRMW_ADD, G_LOAD] {
        let info = opcode.info().unwrap();
        let inputs = info.inputs.iter().map(|_| (S64, [&one]));
        assert_eq!(Folder::default().fold(info, &Instruction::new(&[S64]), inputs), Folded::NotFoldable);
    }
}

#[test]
fn x87_floats_have_no_meaning() {
    let (ty, zero) = (Llt::scalar(80), Int::zero(80));
    let mut folder = Folder::default();
    assert_eq!(
        folder.fold(G_FNEG.info().unwrap(), &Instruction::new(&[ty]), [(ty, [&zero])]),
        Folded::NotFoldable
    );
    assert_eq!(fold(G_SITOFP, S32, &[zero]), Some(Int::zero(32)));
}
