//! Conversions, and the operations that take values apart and put them together.

use crate::artifacts::{
    extend_in_register, from_integer, join_lanes, regroup_bits, shift_together, split_lanes, to_integer,
};
use crate::pieces::{Cut, piecewise};
use crate::{Expander, Expansion, Operation, Refusal};
use gmir_builder::Regs;
use gmir_ir::opcodes::*;
use gmir_ir::{ByteOrder, Int, Llt, Reg};

/// A vector's lanes double in width at each step. Otherwise the new bits are fixed after an extension by any.
pub(super) fn extension(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let ([value], bits) = (op.inputs(), op.types[1].element_bits());
    if op.ty().is_vector() && op.width() > 2 * bits {
        let doubled = x.extend_to(op.opcode, 2 * bits, value);
        Ok(x.apply(op.opcode, op.ty(), &[doubled]).into())
    } else if op.opcode == G_ANYEXT {
        x.inapplicable()
    } else {
        let extended = x.anyext(op.ty(), value);
        Ok(extend_in_register(x, op.opcode, extended, bits).into())
    }
}

/// Halves the width of the lanes in each half of a vector, so that the halves fit in fewer registers.
pub(super) fn truncation(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (source, halved) = (op.types[1], op.types[1].element_bits() / 2);
    if !source.is_vector() {
        return x.inapplicable();
    }
    if !source.lanes().is_multiple_of(2) || halved < op.width() {
        return piecewise(x, op, Cut::Lanes(1));
    }
    let halves = split_lanes(x, op.inputs[0], source.lanes() / 2);
    let halves: Regs = halves.into_iter().map(|half| x.extend_to(G_ANYEXT, halved, half)).collect();
    let joined = join_lanes(x, source.with_element_bits(halved), &halves);
    Ok(x.anyext_or_trunc(op.ty(), joined).into())
}

/// A bitcast, merge or unmerge. Only a bitcast sees the byte order.
pub(super) fn regroup(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (ty, source) = (op.ty(), op.types[1]);
    let is_reversed = op.opcode == G_BITCAST && x.function().data_model().byte_order == ByteOrder::Big;
    let mut lanes: Regs = op.inputs.iter().flat_map(|&input| split_lanes(x, input, 1)).collect();
    if is_reversed {
        lanes.reverse();
    }
    // Regrouping would give a merge or an unmerge of scalars straight back.
    let mut pieces: Regs = if op.opcode == G_BITCAST || source.is_vector() {
        regroup_bits(x, &lanes, ty.element())
    } else {
        let parts: Regs = lanes.iter().map(|&part| to_integer(x, part)).collect();
        let offsets = (0..source.bits() * parts.len() as u32).step_by(ty.bits() as usize);
        let piece = |offset| {
            let bits = shift_together(x, &parts, offset, ty.as_integer());
            from_integer(x, ty, bits)
        };
        offsets.map(piece).collect()
    };
    if is_reversed {
        pieces.reverse();
    }
    Ok(pieces.chunks(ty.lanes() as usize).map(|lanes| join_lanes(x, ty, lanes)).collect::<Regs>().into())
}

fn integer_lanes(x: &mut Expander<'_>, value: Reg) -> Regs {
    split_lanes(x, value, 1).into_iter().map(|lane| to_integer(x, lane)).collect()
}

/// The `ty` whose lanes have the bits that `lane` gives for each offset.
fn from_lanes(
    x: &mut Expander<'_>,
    ty: Llt,
    mut lane: impl FnMut(&mut Expander<'_>, u32) -> Reg,
) -> Expansion {
    let typed_lane = |offset| {
        let bits = lane(x, offset);
        from_integer(x, ty.element(), bits)
    };
    let lanes: Regs = (0..ty.bits()).step_by(ty.element_bits() as usize).map(typed_lane).collect();
    Ok(join_lanes(x, ty, &lanes).into())
}

pub(super) fn extract(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let whole = integer_lanes(x, op.inputs[0]);
    from_lanes(x, op.ty(), |x, offset| {
        shift_together(x, &whole, op.attr.imm() + offset, Llt::scalar(op.width()))
    })
}

/// A lane that is replaced entirely must not be read, since it may be poison.
pub(super) fn insert(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let [whole, part] = op.inputs().map(|input| integer_lanes(x, input));
    let (start, end, width) = (op.attr.imm(), op.attr.imm() + op.types[1].bits(), op.width());
    from_lanes(x, op.ty(), |x, offset| {
        let (old, from, to) = (whole[(offset / width) as usize], start.max(offset), end.min(offset + width));
        if from >= to {
            return old;
        }
        let new = shift_together(x, &part, from - start, Llt::scalar(to - from));
        if to - from == width {
            return new;
        }
        let new = x.zext(Llt::scalar(width), new);
        let (placed, kept) =
            (x.shl(new, from - offset), x.and(old, !Int::low_bits(width, to - from).shl(from - offset)));
        x.or(kept, placed)
    })
}

/// A mask that is narrower than the pointer leaves the bits above it alone.
pub(super) fn pointer_mask(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let bits = to_integer(x, op.inputs[0]);
    let mask = x.extend_with_ones(op.ty().as_integer(), op.inputs[1]);
    let masked = x.and(bits, mask);
    Ok(from_integer(x, op.ty(), masked).into())
}

/// Only between the address spaces that the target calls flat is a cast known to keep the address.
pub(super) fn pointer_cast(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let flat = x.table().flat_address_spaces.max(1);
    if op.types[..2].iter().any(|ty| ty.address_space().is_some_and(|space| space >= flat)) {
        return Err(Refusal::Unsupported);
    }
    let mut bits = to_integer(x, op.inputs[0]);
    if op.types[1].is_signed_pointer() {
        bits = x.sext_or_trunc(op.ty().as_integer(), bits);
    }
    Ok(x.inttoptr(op.ty(), bits).into())
}
