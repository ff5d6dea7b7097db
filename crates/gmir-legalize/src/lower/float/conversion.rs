//! Conversions between floats, and to and from integers of any width. None rounds twice.

use super::fields::{Float, align_top, format_of, power_of_two, with_sign_of};
use super::has_unit;
use super::number::{Number, WORKING_BITS};
use crate::expander::Sign;
use crate::{Expander, Expansion, Operation, Refusal};
use gmir_ir::IntPredicate::{Eq, Slt, Uge, Ult};
use gmir_ir::domain::Rounding::{self, Down, NearestAway, NearestEven, TowardZero, Up};
use gmir_ir::opcodes::*;
use gmir_ir::{FloatPredicate, Int, Llt, Opcode, Reg};

/// The magnitude of an infinity or a NaN as a `ty`. A NaN keeps the top of its payload, and becomes quiet.
fn special_as(x: &mut Expander<'_>, float: Float, ty: Llt) -> Result<Reg, Refusal> {
    let format = format_of(ty)?;
    let payload = x.shl(float.bits, float.format.exponent_bits + 1);
    let payload = align_top(x, payload, format.width());
    let payload = x.lshr(payload, format.exponent_bits + 1);
    let (is_nan, nan) = (float.is_nan(x), x.or(payload, format.default_nan()));
    Ok(x.select(ty, is_nan, nan, format.infinity()))
}

/// The conversion of `float`, given the magnitude that it has if it is finite.
fn finish(x: &mut Expander<'_>, float: Float, if_finite: Reg) -> Expansion {
    let (is_special, special) = (float.is_special(x), special_as(x, float, x.ty(if_finite))?);
    let magnitude = x.choose(is_special, special, if_finite);
    Ok(with_sign_of(x, magnitude, float.bits).into())
}

pub(super) fn extend(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (ty, float) = (op.ty(), Float::read(x, op.inputs[0])?);
    let (from, to) = (float.format, format_of(ty)?);
    let magnitude = x.zext(ty, float.magnitude);
    let raised = x.shl(magnitude, to.fraction_bits - from.fraction_bits);
    let if_normal =
        x.add(raised, Int::new(to.width(), (to.bias() - from.bias()).into()).shl(to.fraction_bits));

    // A subnormal is its magnitude, as an integer, times this power of two. In the wider format it is normal.
    let scale = 1 - i64::from(from.bias() + from.fraction_bits);
    let if_tiny = if has_unit(x, ty) {
        let count = x.sitofp(ty, magnitude);
        x.fmul(count, power_of_two(to, scale))
    } else {
        let number = Number::of_integer(x, magnitude);
        let (digits, field) =
            (x.lshr(number.significand, to.exponent_bits), x.zext_or_trunc(ty, number.exponent));
        let field = x.shl(field, to.fraction_bits);
        let count = x.add(digits, field);
        let (is_zero, scaled) = (x.icmp(Eq, magnitude, 0), x.add(count, power_of_two(to, scale - 1)));
        x.choose(is_zero, 0, scaled)
    };
    let is_normal = float.has_leading_one(x);
    let if_finite = x.choose(is_normal, if_normal, if_tiny);
    finish(x, float, if_finite)
}

pub(super) fn truncate(x: &mut Expander<'_>, op: &Operation, rounding: Rounding) -> Expansion {
    let float = Float::read(x, op.inputs[0])?;
    let if_finite = Number::of_normal(x, float).round(x, op.ty(), rounding, float.bits)?;
    finish(x, float, if_finite)
}

/// The modes have the numbers of C's `FLT_ROUNDS`.
pub(super) fn truncate_in_mode(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let rounding = [TowardZero, NearestEven, Up, Down, NearestAway].get(op.attr.imm() as usize).copied();
    truncate(x, op, rounding.ok_or(Refusal::Because("its rounding mode is unknown"))?)
}

pub(super) fn from_integer(x: &mut Expander<'_>, op: &Operation, sign: Sign) -> Expansion {
    let value = x.extend_to(sign.extension(), op.types[1].element_bits().max(WORKING_BITS), op.inputs[0]);
    let magnitude = if sign == Sign::Signed { x.abs(value) } else { value };
    let rounded = Number::of_integer(x, magnitude).round(x, op.ty(), NearestEven, value)?;
    let is_zero = x.icmp(Eq, value, 0);
    let rounded = x.choose(is_zero, 0, rounded);
    Ok(if sign == Sign::Signed { with_sign_of(x, rounded, value) } else { rounded }.into())
}

/// The narrowest integer type with lanes of at least `bits` bits at which the conversion `opcode` is legal.
fn native_integer(x: &Expander<'_>, opcode: Opcode, float: Llt, bits: u32) -> Option<Llt> {
    let widths = [8, 16, 32, 64, 128].into_iter().filter(|&width| width >= bits);
    widths.map(|width| float.with_element_bits(width)).find(|&integer| {
        x.is_legal(opcode, if opcode == G_SITOFP { [float, integer] } else { [integer, float] })
    })
}

pub(super) fn from_unsigned(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (ty, [value], bits) = (op.ty(), op.inputs(), op.types[1].element_bits());
    if let Some(wider) = native_integer(x, G_SITOFP, ty, bits + 1) {
        let extended = x.zext(wider, value);
        return Ok(x.sitofp(ty, extended).into());
    }
    let format = format_of(ty)?;
    let (is_exact, can_halve) = (bits <= format.fraction_bits + 1, bits > format.fraction_bits + 3);
    if !x.is_legal(G_SITOFP, op.types) || !(is_exact || can_halve) {
        return from_integer(x, op, Sign::Unsigned);
    }
    let (is_large, as_signed) = (x.is_negative(value), x.sitofp(ty, value));
    let if_large = if is_exact {
        x.fadd(as_signed, power_of_two(format, bits.into()))
    } else {
        // The lowest bit is kept, so that the half rounds as the whole would.
        let (half, lowest) = (x.lshr(value, 1), x.and(value, 1));
        let half = x.or(half, lowest);
        let half = x.sitofp(ty, half);
        x.fadd(half, half)
    };
    Ok(x.choose(is_large, if_large, as_signed).into())
}

pub(super) fn to_integer(x: &mut Expander<'_>, op: &Operation, sign: Sign) -> Expansion {
    let float = Float::read(x, op.inputs[0])?;
    let (format, width) = (float.format, op.width().max(float.format.width()));
    let significand = float.normal_significand(x);
    let (significand, exponent) = (align_top(x, significand, width), float.exponent(x));
    let exponent = x.extend_to(G_ZEXT, width, exponent);
    // The distance is oversized only for a float that is out of range, or below one.
    let distance = x.sub(format.bias() + width - 1, exponent);
    let (is_small, shifted) = (x.icmp(Ult, exponent, format.bias()), x.lshr(significand, distance));
    let magnitude = x.choose(is_small, 0, shifted);
    let magnitude = x.zext_or_trunc(op.ty(), magnitude);
    if sign == Sign::Unsigned {
        return Ok(magnitude.into());
    }
    let sign = x.sign_mask(float.bits);
    let sign = x.sext_or_trunc(op.ty(), sign);
    let flipped = x.xor(magnitude, sign);
    Ok(x.sub(flipped, sign).into())
}

pub(super) fn to_unsigned(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let ([ty, float, _], [value]) = (op.types, op.inputs());
    if let Some(wider) = native_integer(x, G_FPTOSI, float, op.width() + 1) {
        let converted = x.fptosi(wider, value);
        return Ok(x.trunc(ty, converted).into());
    }
    if !x.is_legal(G_FPTOSI, op.types) {
        return to_integer(x, op, Sign::Unsigned);
    }
    let top_bit = x.fconstant_bits(float, &power_of_two(format_of(float)?, (op.width() - 1).into()));
    let (is_small, rest) = (x.fcmp(FloatPredicate::Olt, value, top_bit), x.fsub(value, top_bit));
    let (if_small, rest) = (x.fptosi(ty, value), x.fptosi(ty, rest));
    let if_large = x.xor(rest, Int::signed_min(op.width()));
    Ok(x.choose(is_small, if_small, if_large).into())
}

pub(super) fn saturate(x: &mut Expander<'_>, op: &Operation, sign: Sign) -> Expansion {
    let (ty, width, is_signed) = (op.ty(), op.width(), sign == Sign::Signed);
    if let Some(wider) = native_integer(x, op.opcode, op.types[1], width + 1) {
        let converted = x.apply(op.opcode, wider, &op.inputs);
        return Ok(x.apply(if is_signed { G_TRUNC_SSAT_S } else { G_TRUNC_USAT_U }, ty, &[converted]).into());
    }
    let float = Float::read(x, op.inputs[0])?;
    let converted = x.apply(if is_signed { G_FPTOSI } else { G_FPTOUI }, ty, &op.inputs);
    let bound = power_of_two(float.format, (width - u32::from(is_signed)).into());
    let (is_beyond, is_negative) = (x.icmp(Uge, float.magnitude, bound), x.icmp(Slt, float.bits, 0));
    let mut gives_zero = float.is_nan(x);
    let limit = if is_signed {
        x.select(ty, is_negative, Int::signed_min(width), Int::signed_max(width))
    } else {
        gives_zero = x.or(gives_zero, is_negative);
        x.constant(ty, Int::all_ones(width))
    };
    let clamped = x.choose(is_beyond, limit, converted);
    Ok(x.choose(gives_zero, 0, clamped).into())
}
