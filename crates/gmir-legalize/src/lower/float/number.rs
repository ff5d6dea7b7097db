//! A number apart from any format, and the one place where such a number is rounded to a float.

use super::fields::{Float, align_top, format_of, power_of_two, with_sign_of};
use super::rounding::{grows, increment};
use crate::{Expander, Expansion, Operation, Refusal};
use gmir_ir::IntPredicate::{Eq, Ne};
use gmir_ir::domain::Rounding;
use gmir_ir::opcodes::{G_SEXT, G_ZEXT};
use gmir_ir::{Int, Llt, Reg};

/// The width at which exponents are computed, and the least at which significands are rounded.
pub(super) const WORKING_BITS: u32 = 32;

/// A magnitude.
#[derive(Clone, Copy)]
pub(super) struct Number {
    /// The digits, of any width. The top one is set, unless the number is far too small for any format.
    pub(super) significand: Reg,
    /// The power of two that the top digit is worth.
    pub(super) exponent: Reg,
}

impl Number {
    /// An unsigned integer, which if it is zero gives something arbitrary.
    pub(super) fn of_integer(x: &mut Expander<'_>, value: Reg) -> Self {
        let ty = x.ty(value);
        // The low bit changes no count but that of zero.
        let stopped = x.or(value, 1);
        let zeros = x.ctlz_zero_undef(ty, stopped);
        let (significand, zeros) = (x.shl(value, zeros), x.extend_to(G_ZEXT, WORKING_BITS, zeros));
        Self { significand, exponent: x.sub(ty.element_bits() - 1, zeros) }
    }

    /// The magnitude of a normal float. Zero stays zero, and a subnormal stays too small for narrower formats.
    pub(super) fn of_normal(x: &mut Expander<'_>, float: Float) -> Self {
        let (has_leading_one, normal) = (float.has_leading_one(x), float.normal_significand(x));
        let biased = float.exponent(x);
        let biased = x.extend_to(G_ZEXT, WORKING_BITS, biased);
        let significand = x.choose(has_leading_one, normal, float.magnitude);
        Self { significand, exponent: x.sub(biased, float.format.bias()) }
    }

    /// The magnitude of any finite float but zero.
    pub(super) fn of_float(x: &mut Expander<'_>, float: Float) -> Self {
        let (normal, tiny) = (Self::of_normal(x, float), Self::of_integer(x, float.magnitude));
        let tiny_exponent = x.sub(tiny.exponent, float.format.bias() - 1 + float.format.fraction_bits);
        let is_normal = float.has_leading_one(x);
        let significand = x.choose(is_normal, normal.significand, tiny.significand);
        Self { significand, exponent: x.choose(is_normal, normal.exponent, tiny_exponent) }
    }

    /// The magnitude of the float of type `ty` that this rounds to, if its sign is that of `signed`.
    pub(super) fn round(
        self,
        x: &mut Expander<'_>,
        ty: Llt,
        rounding: Rounding,
        signed: Reg,
    ) -> Result<Reg, Refusal> {
        let format = format_of(ty)?;
        let width = format.width().max(WORKING_BITS);
        let (working, dropped) = (ty.with_element_bits(width), width - 1 - format.fraction_bits);
        let significand = shorten(x, self.significand, width);

        // One less than the exponent field, since the leading one will be added to it.
        let field = x.add(self.exponent, format.bias() - 1);
        let shortfall = x.neg(field);
        let [shortfall, field] =
            [(shortfall, format.fraction_bits + 2), (field, 2 * format.bias())].map(|(value, limit)| {
                let value = x.smax(value, 0);
                let value = x.smin(value, limit);
                x.zext_or_trunc(working, value)
            });
        let subnormal = x.lshr(significand, shortfall);
        let restored = x.shl(subnormal, shortfall);
        let has_lost_bits = x.icmp(Ne, restored, significand);
        let significand = stick(x, subnormal, has_lost_bits);

        let mask = x.constant(working, Int::low_bits(width, dropped));
        let (rest, increment) = (x.and(significand, mask), increment(x, rounding, significand, mask, signed));
        let rest = x.add(rest, increment);
        let (kept, carry) = (x.lshr(significand, dropped), x.lshr(rest, dropped));
        let (rounded, field) = (x.add(kept, carry), x.shl(field, format.fraction_bits));
        let magnitude = x.add(field, rounded);

        let infinity = format.infinity().zext_or_trunc(width);
        let greatest = &infinity - Int::one(width);
        let limit = match rounding {
            Rounding::NearestEven | Rounding::NearestAway => x.constant(working, infinity),
            Rounding::TowardZero => x.constant(working, greatest),
            Rounding::Up | Rounding::Down => {
                let grows = grows(x, rounding, signed);
                x.select(working, grows, infinity, greatest)
            }
        };
        let magnitude = x.umin(magnitude, limit);
        Ok(x.zext_or_trunc(ty, magnitude))
    }
}

/// The top `width` bits of `significand`, which round as the whole would.
fn shorten(x: &mut Expander<'_>, significand: Reg, width: u32) -> Reg {
    let (own, top) = (x.ty(significand).element_bits(), align_top(x, significand, width));
    if own <= width {
        return top;
    }
    let rest = x.and(significand, Int::low_bits(own, own - width));
    let has_lost_bits = x.icmp(Ne, rest, 0);
    stick(x, top, has_lost_bits)
}

/// Records in the lowest bit that set bits were lost below it, so that no false tie is seen.
fn stick(x: &mut Expander<'_>, significand: Reg, has_lost_bits: Reg) -> Reg {
    let sticky = x.extend_to(G_ZEXT, x.ty(significand).element_bits(), has_lost_bits);
    x.or(significand, sticky)
}

/// Whether `float` is a zero, an infinity or a NaN, which scaling leaves alone.
fn has_no_exponent(x: &mut Expander<'_>, float: Float) -> Reg {
    let (is_zero, is_special) = (x.icmp(Eq, float.magnitude, 0), float.is_special(x));
    x.or(is_zero, is_special)
}

/// C's `ldexp`.
pub(super) fn scale(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    // This is more than the range of any format, and leaves room to add an exponent.
    const STEP_BITS: u32 = 24;
    let float = Float::read(x, op.inputs[0])?;
    let step = x.extend_to(G_SEXT, op.types[1].element_bits().max(WORKING_BITS), op.inputs[1]);
    let step = x.smax(step, -(1 << STEP_BITS));
    let step = x.smin(step, 1 << STEP_BITS);
    let step = x.extend_to(G_SEXT, WORKING_BITS, step);

    let mut number = Number::of_float(x, float);
    number.exponent = x.add(number.exponent, step);
    let magnitude = number.round(x, float.ty, Rounding::NearestEven, float.bits)?;
    let (stays, scaled) = (has_no_exponent(x, float), with_sign_of(x, magnitude, float.bits));
    Ok(x.choose(stays, float.bits, scaled).into())
}

/// C's `frexp`.
pub(super) fn fraction_and_exponent(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let float = Float::read(x, op.inputs[0])?;
    let (number, stays) = (Number::of_float(x, float), has_no_exponent(x, float));
    // The leading one is added to the exponent field, and so turns a quarter into a half.
    let digits = x.lshr(number.significand, float.format.exponent_bits);
    let magnitude = x.add(digits, power_of_two(float.format, -2));
    let (fraction, exponent) = (with_sign_of(x, magnitude, float.bits), x.add(number.exponent, 1));
    let exponent = x.choose(stays, 0, exponent);
    Ok((x.choose(stays, float.bits, fraction), x.sext_or_trunc(op.types[1], exponent)).into())
}
