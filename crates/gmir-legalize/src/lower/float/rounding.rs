//! Rounding to an integral value.

use super::fields::{Float, format_of, power_of_two, with_sign_of};
use crate::{Expander, Expansion, Operation};
use gmir_ir::IntPredicate::{Eq, Ne, Sge, Slt, Uge, Ugt, Ult};
use gmir_ir::domain::Rounding::{self, Down, NearestAway, NearestEven, TowardZero, Up};
use gmir_ir::opcodes::*;
use gmir_ir::{Int, Opcode, Reg};

/// What to add to `magnitude` so that dropping the bits of the low `mask` rounds it. The sign is `signed`'s.
pub(super) fn increment(
    x: &mut Expander<'_>,
    rounding: Rounding,
    magnitude: Reg,
    mask: Reg,
    signed: Reg,
) -> Reg {
    let ty = x.ty(magnitude);
    match rounding {
        TowardZero => x.constant(ty, 0),
        Up | Down => {
            let grows = grows(x, rounding, signed);
            x.select(ty, grows, mask, 0)
        }
        NearestAway => {
            let unit = x.add(mask, 1);
            x.lshr(unit, 1)
        }
        NearestEven => {
            let unit = x.add(mask, 1);
            let last_kept = x.and(magnitude, unit);
            let is_odd = x.icmp(Ne, last_kept, 0);
            let is_odd = x.zext(ty, is_odd);
            let twice = x.add(mask, is_odd);
            x.lshr(twice, 1)
        }
    }
}

/// Whether rounding up or down makes a magnitude grow, given the sign of `signed`.
pub(super) fn grows(x: &mut Expander<'_>, rounding: Rounding, signed: Reg) -> Reg {
    x.icmp(if rounding == Up { Sge } else { Slt }, signed, 0)
}

pub(super) fn to_integral(x: &mut Expander<'_>, op: &Operation, rounding: Rounding) -> Expansion {
    let (value, ty, format) = (op.inputs[0], op.ty(), format_of(op.ty())?);
    let (one, half) = (power_of_two(format, 0), power_of_two(format, -1));
    if rounding == NearestAway && x.is_legal(G_INTRINSIC_TRUNC, [ty]) {
        // Adding a whole half would carry the number just below a half up to one.
        let almost_half = x.fconstant_bits(ty, &(half - Int::one(op.width())));
        let nudge = x.fcopysign(almost_half, value);
        let nudged = x.fadd(value, nudge);
        return Ok(x.ftrunc(nudged).into());
    }

    // From one up, the fraction's low bits lie after the point. A carry out of them is right too.
    let float = Float::read(x, value)?;
    let exponent = float.exponent(x);
    let exponent = x.sub(exponent, format.bias());
    let whole_bits = x.umin(exponent, format.fraction_bits);
    let fraction_mask = x.constant(ty, Int::low_bits(op.width(), format.fraction_bits));
    let mask = x.lshr(fraction_mask, whole_bits);
    let increment = increment(x, rounding, value, mask, value);
    let (raised, kept) = (x.add(value, increment), x.not(mask));
    let if_large = x.and(raised, kept);

    let becomes_one = match rounding {
        TowardZero => None,
        NearestAway => Some(x.icmp(Uge, float.magnitude, half)),
        NearestEven => Some(x.icmp(Ugt, float.magnitude, half)),
        Up | Down => {
            let (grows, is_inexact) = (grows(x, rounding, value), x.icmp(Ne, float.magnitude, 0));
            Some(x.and(grows, is_inexact))
        }
    };
    let small = match becomes_one {
        Some(becomes_one) => x.select(ty, becomes_one, &one, 0),
        None => x.constant(ty, 0),
    };
    let (is_small, if_small) = (x.icmp(Ult, float.magnitude, one), with_sign_of(x, small, float.bits));
    Ok(x.choose(is_small, if_small, if_large).into())
}

/// Adding a number whose last bit is worth one leaves the rounding to the machine.
pub(super) fn in_current_mode(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let float = Float::read(x, op.inputs[0])?;
    let limit = power_of_two(float.format, float.format.fraction_bits.into());
    let limit = x.constant(float.ty, limit);
    let addend = with_sign_of(x, limit, float.bits);
    let sum = x.fadd(float.bits, addend);
    let rounded = x.fsub(sum, addend);
    let (has_fraction, rounded) = (x.icmp(Ult, float.magnitude, limit), x.fcopysign(rounded, float.bits));
    Ok(x.choose(has_fraction, rounded, float.bits).into())
}

/// A result out of range is arbitrary, but not poison.
pub(super) fn to_long(x: &mut Expander<'_>, op: &Operation, round: Opcode) -> Expansion {
    let rounded = x.apply(round, op.types[1], &op.inputs);
    let converted = x.fptosi(op.ty(), rounded);
    Ok(x.freeze(converted).into())
}

/// C's `modf`.
pub(super) fn split(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let float = Float::read(x, op.inputs[0])?;
    let whole = x.ftrunc(float.bits);
    let (is_infinite, rest) =
        (x.icmp(Eq, float.magnitude, float.format.infinity()), x.fsub(float.bits, whole));
    let rest = x.choose(is_infinite, 0, rest);
    Ok((x.fcopysign(rest, float.bits), whole).into())
}
