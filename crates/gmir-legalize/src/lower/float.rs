//! Float operations that need no more than a float's bits, or other float operations.

use crate::{Expander, Expansion, Operation};
use gmir_ir::opcodes::{G_ANYEXT, G_FABS, G_FNEG};
use gmir_ir::{Attr, Int};

pub(super) fn constant(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let Attr::Float(bits) = op.attr else { return x.inapplicable() };
    let bits = x.function()[bits].clone();
    Ok(x.constant(op.ty(), bits).into())
}

/// Flips, clears or copies the sign bit.
pub(super) fn sign(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (value, width) = (op.inputs[0], op.width());
    if op.opcode == G_FNEG {
        return Ok(x.xor(value, Int::signed_min(width)).into());
    }
    let magnitude = x.and(value, Int::signed_max(width));
    if op.opcode == G_FABS {
        return Ok(magnitude.into());
    }
    let source_width = op.types[1].element_bits();
    let lowered = x.lshr(op.inputs[1], source_width.saturating_sub(width));
    let resized = x.extend_to(G_ANYEXT, width, lowered);
    let aligned = x.shl(resized, width.saturating_sub(source_width));
    let sign = x.and(aligned, Int::signed_min(width));
    Ok(x.or(magnitude, sign).into())
}

pub(super) fn multiply_add(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let [lhs, rhs, addend] = op.inputs();
    let product = x.fmul(lhs, rhs);
    Ok(x.fadd(product, addend).into())
}
