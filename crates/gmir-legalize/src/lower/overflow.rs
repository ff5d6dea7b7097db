//! Arithmetic that reports an overflow, clamps, or has a fixed point.

use crate::expander::Sign;
use crate::{Expander, Expansion, Operation};
use gmir_ir::IntPredicate::{Eq, Ne, Ult};
use gmir_ir::opcodes::*;
use gmir_ir::{Int, Llt, Reg};

pub(super) fn sum(x: &mut Expander<'_>, op: &Operation, sign: Sign) -> Expansion {
    let ([lhs, rhs], ty) = (op.inputs(), op.ty());
    let adds = matches!(op.opcode, G_SADDO | G_SADDE | G_UADDO | G_UADDE);
    let step = if adds { G_ADD } else { G_SUB };
    let carry_in = op.inputs.get(2).map(|&carry| x.to_bit(carry));
    let mut result = x.apply(step, ty, &[lhs, rhs]);
    if let Some(carry) = carry_in {
        let carry = x.zext_or_trunc(ty, carry);
        result = x.apply(step, ty, &[result, carry]);
    }

    // A difference wraps exactly when adding the subtrahend back does.
    let (addend, total) = if adds { (lhs, result) } else { (result, lhs) };
    let wraps = match (sign, carry_in) {
        (Sign::Signed, _) => {
            let (first, second) = (x.xor(total, addend), x.xor(total, rhs));
            let both = x.and(first, second);
            x.is_negative(both)
        }
        (Sign::Unsigned, None) => x.icmp(Ult, total, rhs),
        (Sign::Unsigned, Some(carry)) => {
            let (is_tie, is_less) = (x.icmp(Eq, total, rhs), x.icmp(Ult, total, rhs));
            let wraps_fully = x.and(is_tie, carry);
            x.or(is_less, wraps_fully)
        }
    };
    Ok((result, x.resize_boolean(op.types[1], wraps)).into())
}

pub(super) fn product(x: &mut Expander<'_>, op: &Operation, sign: Sign) -> Expansion {
    let [lhs, rhs] = op.inputs();
    let (low, high) = (x.mul(lhs, rhs), x.apply(sign.high_product(), op.ty(), &op.inputs));
    let expected = if sign == Sign::Signed { x.sign_mask(low) } else { x.constant(op.ty(), 0) };
    let wraps = x.icmp(Ne, high, expected);
    Ok((low, x.resize_boolean(op.types[1], wraps)).into())
}

/// The end of the range on the side of zero where `value` lies.
fn limit_beyond(x: &mut Expander<'_>, sign: Sign, value: Reg) -> Reg {
    let ty = x.ty(value);
    let greatest = x.constant(ty, sign.greatest(ty.element_bits()));
    if sign == Sign::Unsigned {
        return greatest;
    }
    let side = x.sign_mask(value);
    x.xor(side, greatest)
}

/// A signed sum or difference can only overflow on the side of its left input.
pub(super) fn signed_saturating_sum(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let [lhs, rhs] = op.inputs();
    let (result, wraps) = if op.opcode == G_SADDSAT { x.saddo(lhs, rhs) } else { x.ssubo(lhs, rhs) };
    let limit = limit_beyond(x, Sign::Signed, lhs);
    Ok(x.choose(wraps, limit, result).into())
}

pub(super) fn unsigned_saturating_sum(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let [lhs, rhs] = op.inputs();
    let ((result, wraps), limit) =
        if op.opcode == G_UADDSAT { (x.uaddo(lhs, rhs), -1) } else { (x.usubo(lhs, rhs), 0) };
    Ok(x.choose(wraps, limit, result).into())
}

pub(super) fn saturating_shift(x: &mut Expander<'_>, op: &Operation, sign: Sign) -> Expansion {
    let [value, amount] = op.inputs();
    let shifted = x.shl(value, amount);
    let restored = x.shift_right(sign, shifted, amount);
    let (wraps, limit) = (x.icmp(Ne, restored, value), limit_beyond(x, sign, value));
    Ok(x.choose(wraps, limit, shifted).into())
}

/// The `ty`, read as `to`, that is nearest to `value`, read as `from`.
fn clamp(x: &mut Expander<'_>, from: Sign, to: Sign, ty: Llt, value: Reg) -> Reg {
    let greatest = to.greatest(ty.element_bits()).zext_or_trunc(x.ty(value).element_bits());
    let clamped = if from == Sign::Signed {
        let least = if to == Sign::Signed { !&greatest } else { Int::zero(greatest.width()) };
        let capped = x.smin(value, greatest);
        x.smax(capped, least)
    } else {
        x.umin(value, greatest)
    };
    x.anyext_or_trunc(ty, clamped)
}

pub(super) fn saturating_truncation(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (from, to) = match op.opcode {
        G_TRUNC_SSAT_S => (Sign::Signed, Sign::Signed),
        G_TRUNC_SSAT_U => (Sign::Signed, Sign::Unsigned),
        _ => (Sign::Unsigned, Sign::Unsigned),
    };
    Ok(clamp(x, from, to, op.ty(), op.inputs[0]).into())
}

/// Brings the exact result of a fixed-point operation to its type.
fn fit(x: &mut Expander<'_>, op: &Operation, sign: Sign, exact: Reg) -> Expansion {
    let saturates = matches!(op.opcode, G_SMULFIXSAT | G_UMULFIXSAT | G_SDIVFIXSAT | G_UDIVFIXSAT);
    Ok(if saturates { clamp(x, sign, sign, op.ty(), exact) } else { x.anyext_or_trunc(op.ty(), exact) }
        .into())
}

pub(super) fn fixed_product(x: &mut Expander<'_>, op: &Operation, sign: Sign) -> Expansion {
    let [lhs, rhs] = op.inputs().map(|input| x.extend_to(sign.extension(), 2 * op.width(), input));
    let product = x.mul(lhs, rhs);
    let scaled = x.shift_right(sign, product, op.attr.imm());
    fit(x, op, sign, scaled)
}

/// A signed quotient gets a spare bit, so that the least value over minus one fits, and rounds down.
pub(super) fn fixed_quotient(x: &mut Expander<'_>, op: &Operation, sign: Sign) -> Expansion {
    let bits = op.width() + op.attr.imm() + u32::from(sign == Sign::Signed);
    let [dividend, divisor] = op.inputs().map(|input| x.extend_to(sign.extension(), bits, input));
    let dividend = x.shl(dividend, op.attr.imm());
    if sign == Sign::Unsigned {
        let quotient = x.udiv(dividend, divisor);
        return fit(x, op, sign, quotient);
    }
    // A poison dividend might be the least value, which is undefined over minus one. Extending rules that out.
    let frozen = x.freeze(dividend);
    let dividend = x.sext_inreg(frozen, bits - 1);
    let (quotient, remainder) = x.sdivrem(dividend, divisor);
    let (signs, is_inexact) = (x.xor(dividend, divisor), x.icmp(Ne, remainder, 0));
    let (side, ty) = (x.sign_mask(signs), x.ty(signs));
    let adjustment = x.select(ty, is_inexact, side, 0);
    let floor = x.add(quotient, adjustment);
    fit(x, op, sign, floor)
}
