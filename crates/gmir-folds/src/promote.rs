//! Operations at a width that is slow on the target move to a wider one. Other rules then cancel the conversions
//! between neighbouring operations.

use crate::routine::{Routine, require, wait_for};
use gmir_builder::Request;
use gmir_combine::{CombinerHelper, Hints, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Inst, Opcode, TypeClass};

const OPCODES: [Opcode; 9] = [G_ADD, G_SUB, G_MUL, G_AND, G_OR, G_XOR, G_SHL, G_LSHR, G_ASHR];

pub(crate) const PROMOTE: Routine = Routine {
    name: "promote",
    shapes: &{
        let (mut shapes, mut index) = ([Shape::new(G_ADD); OPCODES.len()], 0);
        while index < OPCODES.len() {
            shapes[index] = Shape::new(OPCODES[index]).when(Hints::NARROW_INPUT);
            index += 1;
        }
        shapes
    },
    combine: promote,
    instance: |s| {
        let (ty, opcode) = (s.any_type(TypeClass::Scalar), s.pick(&OPCODES));
        let (inputs, flags) = ([s.any_value(ty), s.any_value(ty)], s.any_flags(opcode));
        s.build(Request::new(opcode, &[ty], &inputs).flags(flags));
    },
};

fn promote(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let (opcode, &[lhs, rhs]) = (helper.function().opcode(root), helper.function().inputs(root)) else {
        return None;
    };
    let narrow = Some(helper.ty(lhs)).filter(|ty| ty.is_scalar())?;
    let wide = helper.profitability().promotion(opcode, narrow)?;
    // Promotion hides an operation from the rules of its users.
    wait_for(helper, helper.is_sweep_over())?;

    let inputs = match opcode {
        G_SHL => [helper.anyext(wide, lhs), rhs],
        G_LSHR => [helper.zext(wide, lhs), rhs],
        G_ASHR => [helper.sext(wide, lhs), rhs],
        _ => [helper.anyext(wide, lhs), helper.anyext(wide, rhs)],
    };
    let result = helper.build(Request::new(opcode, &[wide], &inputs))[0];
    let result = helper.trunc(narrow, result);
    require(helper.replace_result(root, result))
}
