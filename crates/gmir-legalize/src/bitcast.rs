//! Computing in another type of the same size.

use crate::artifacts::{from_integer, to_integer};
use crate::{Expander, Expansion, Operation};
use gmir_ir::opcodes::*;
use gmir_ir::{Flags, Llt, Reg};

pub(crate) fn bitcast(x: &mut Expander<'_>, op: &Operation, index: usize, new: Llt) -> Expansion {
    let old = op.types[index];
    let keeps_lanes = old.lanes() == new.lanes();
    let is_blind_to_types = match (op.opcode, index) {
        (G_AND | G_OR | G_XOR, 0) => new.element().is_scalar(),
        (G_PHI | G_FREEZE | G_CONSTANT_FOLD_BARRIER | G_IMPLICIT_DEF, 0) => true,
        (G_SELECT, 0) => keeps_lanes || !op.types[1].is_vector(),
        (G_ICMP, 1) => keeps_lanes,
        (G_LOAD | G_STORE | G_ATOMIC_CMPXCHG | G_ATOMICRMW_XCHG, 0) => {
            x.access(op).ty.bits() == old.bits() && op.class(0).admits(new)
        }
        _ => false,
    };
    if !is_blind_to_types {
        return x.inapplicable();
    }
    // Poison in one lane would spread to every lane that shares a new one with it.
    let joins_lanes = !old.element_bits().is_multiple_of(new.element_bits());
    let replacement = x.retype(
        op,
        |found| (found == index).then_some(new),
        |x, new, input, _| {
            let input = if joins_lanes { x.freeze(input) } else { input };
            reinterpret(x, new, input)
        },
        reinterpret,
    )?;
    x.function_mut().set_flags(op.inst, Flags::empty());
    if op.info.memory_operands != 0 {
        let access = x.access(op).part(0, new);
        x.function_mut().set_memory_operands(op.inst, &[access]);
    }
    Ok(replacement)
}

/// The bits of `value` as a `ty`. A `G_BITCAST` does not take a single pointer.
fn reinterpret(x: &mut Expander<'_>, ty: Llt, value: Reg) -> Reg {
    let bits = if x.ty(value).is_pointer() { to_integer(x, value) } else { value };
    let cast_type = if ty.is_pointer() { ty.as_integer() } else { ty };
    let cast = if x.ty(bits) == cast_type { bits } else { x.bitcast(cast_type, bits) };
    if ty.is_pointer() { from_integer(x, ty, cast) } else { cast }
}
