//! Shifts, bit counts and reversals, a part at a time.

use crate::expander::Sign;
use crate::{Expander, Expansion, Operation};
use gmir_builder::Regs;
use gmir_ir::llt::S32;
use gmir_ir::opcodes::*;
use gmir_ir::{Int, IntPredicate, Llt, Opcode, Reg};

/// A type for numbers up to `limit`: the part itself if it is wide enough.
fn counter_type(part: Llt, limit: u32) -> Llt {
    if limit.ilog2() < part.bits() { part } else { S32 }
}

/// The parts of a shifted value, ordered so that bits move from each part toward the one before it.
struct Row {
    parts: Regs,
    /// What comes in at the far end.
    fill: Reg,
    /// The shift of a part's own bits, and the opposite one, of those that it receives.
    toward: Opcode,
    away: Opcode,
}

impl Row {
    fn at(&self, position: usize) -> Reg {
        self.parts.get(position).copied().unwrap_or(self.fill)
    }
}

/// Moves whole parts by the high bits of the amount, and then bits between neighbours by the low ones.
pub(super) fn shift(x: &mut Expander<'_>, op: &Operation, part: Llt) -> Expansion {
    let [value, amount] = op.inputs();
    let mut parts = x.unmerge_values(part, value);
    let fill = if op.opcode == G_ASHR { x.sign_mask(parts[parts.len() - 1]) } else { x.constant(part, 0) };
    let (toward, away) = if op.opcode == G_SHL { (G_SHL, G_LSHR) } else { (G_LSHR, G_SHL) };
    if op.opcode == G_SHL {
        parts.reverse();
    }
    let row = Row { parts, fill, toward, away };
    let mut shifted = match x.function().constant(amount).map(Int::saturating_u32) {
        Some(amount) => shift_by_constant(x, &row, part, amount),
        None if part.bits().is_power_of_two() && part.bits() > 1 => shift_by_variable(x, row, part, amount),
        None => return x.inapplicable(),
    };
    if op.opcode == G_SHL {
        shifted.reverse();
    }
    Ok(x.merge_values(op.ty(), shifted).into())
}

fn shift_by_constant(x: &mut Expander<'_>, row: &Row, part: Llt, amount: u32) -> Regs {
    let (whole_parts, bits) = ((amount / part.bits()) as usize, amount % part.bits());
    let shifted = |position: usize| {
        let (own, next) = (row.at(position), row.at(position + 1));
        if bits == 0 || position >= row.parts.len() {
            return own;
        }
        if position + 1 == row.parts.len() && x.function().constant(row.fill).is_none() {
            return x.shift_right(Sign::Signed, own, bits);
        }
        let (amount, complement) = (x.constant(part, bits), x.constant(part, part.bits() - bits));
        let (kept, received) =
            (x.apply(row.toward, part, &[own, amount]), x.apply(row.away, part, &[next, complement]));
        x.or(kept, received)
    };
    (whole_parts..whole_parts + row.parts.len()).map(shifted).collect()
}

fn shift_by_variable(x: &mut Expander<'_>, mut row: Row, part: Llt, amount: Reg) -> Regs {
    let count = row.parts.len();
    let amount = x.zext_or_trunc(counter_type(part, part.bits() * count as u32), amount);
    for distance in (0..).map(|power| 1 << power).take_while(|&distance| distance < count) {
        let bit = x.and(amount, distance as u32 * part.bits());
        let moves = x.icmp(IntPredicate::Ne, bit, 0);
        for position in 0..count {
            row.parts[position] = x.choose(moves, row.at(position + distance), row.at(position));
        }
    }
    // Receiving in two shifts keeps each amount in range when nothing is to be received.
    let low_amount = x.zext_or_trunc(part, amount);
    let bits = x.and(low_amount, part.bits() - 1);
    let (one, complement) = (x.constant(part, 1), x.xor(bits, part.bits() - 1));
    let shifted = |position: usize| {
        let kept = x.apply(row.toward, part, &[row.at(position), bits]);
        let next = x.apply(row.away, part, &[row.at(position + 1), one]);
        let received = x.apply(row.away, part, &[next, complement]);
        x.or(kept, received)
    };
    (0..count).map(shifted).collect()
}

pub(super) fn count(x: &mut Expander<'_>, op: &Operation, part: Llt) -> Expansion {
    let counter = counter_type(part, op.types[1].bits());
    let mut parts = x.unmerge_values(part, op.inputs[0]);
    let of_nonzero = match op.opcode {
        G_CTLZ | G_CTLZ_ZERO_UNDEF => G_CTLZ_ZERO_UNDEF,
        G_CTTZ | G_CTTZ_ZERO_UNDEF => G_CTTZ_ZERO_UNDEF,
        _ => G_CTPOP,
    };
    if of_nonzero == G_CTTZ_ZERO_UNDEF {
        parts.reverse();
    }
    // From the far end inward: the nearest part that is not zero decides.
    let mut total = x.apply(op.opcode, counter, &[parts[0]]);
    for &nearer in &parts[1..] {
        let own = x.apply(of_nonzero, counter, &[nearer]);
        total = if op.opcode == G_CTPOP {
            x.add(total, own)
        } else {
            let (beyond, is_zero) = (x.add(total, part.bits()), x.icmp(IntPredicate::Eq, nearer, 0));
            x.choose(is_zero, beyond, own)
        };
    }
    Ok(x.zext_or_trunc(op.ty(), total).into())
}

pub(super) fn reversal(x: &mut Expander<'_>, op: &Operation, part: Llt) -> Expansion {
    let parts = x.unmerge_values(part, op.inputs[0]);
    let is_one_byte = op.opcode == G_BSWAP && part.bits() == 8;
    let reverse = |value| if is_one_byte { value } else { x.apply(op.opcode, part, &[value]) };
    let reversed: Regs = parts.into_iter().rev().map(reverse).collect();
    Ok(x.merge_values(op.ty(), reversed).into())
}
