//! Float arithmetic, comparison, rounding and conversion.

use super::ieee::{compute, compute_as, maybe, promise_ordinary};
use super::integer::{SIGNED, Signedness};
use super::saturating::{clamp, limit};
use super::{Attribute, Operation};
use crate::Flags;
use crate::domain::{Bits, FloatOp, Rounding};
use core::cmp::Ordering;

/// Which end of the order an opcode looks for.
pub(crate) type End = bool;
pub(crate) const LEAST: End = false;
pub(crate) const GREATEST: End = true;

pub(super) fn arithmetic<'a, const N: usize>(
    op: &Operation<'a>,
    what: FloatOp,
    inputs: [Bits<'a>; N],
) -> Bits<'a> {
    compute(what, inputs).result_of(op, &inputs)
}

pub(crate) fn add(op: &Operation) {
    op.map(|[x, y]| arithmetic(op, FloatOp::Add, [x, y]));
}

pub(crate) fn sub(op: &Operation) {
    op.map(|[x, y]| compute(FloatOp::Add, [x, y.negated()]).result_of(op, &[x, y]));
}

pub(crate) fn mul(op: &Operation) {
    op.map(|[x, y]| arithmetic(op, FloatOp::Mul, [x, y]));
}

pub(crate) fn div(op: &Operation) {
    op.map(|[x, y]| arithmetic(op, FloatOp::Div, [x, y]));
}

pub(crate) fn rem(op: &Operation) {
    op.map(|[x, y]| arithmetic(op, FloatOp::Rem, [x, y]));
}

pub(crate) fn fused_mul_add(op: &Operation) {
    op.map(|[x, y, z]| arithmetic(op, FloatOp::MulAdd, [x, y, z]));
}

pub(crate) fn mul_add(op: &Operation) {
    op.map(|[x, y, z]| arithmetic(op, FloatOp::Add, [arithmetic(op, FloatOp::Mul, [x, y]), z]));
}

pub(crate) fn sqrt(op: &Operation) {
    op.map(|[x]| arithmetic(op, FloatOp::Sqrt, [x]));
}

pub(crate) fn neg(op: &Operation) {
    op.map(|[x]| x.negated().with_float_flags(op, &[]));
}

pub(crate) fn abs(op: &Operation) {
    op.map(|[x]| x.magnitude().with_float_flags(op, &[]));
}

pub(crate) fn copy_sign(op: &Operation) {
    op.map(|[x, sign]| x.with_sign(sign.is_negative()).with_float_flags(op, &[sign]));
}

fn quieted(x: Bits<'_>) -> Bits<'_> {
    x.is_nan().select(x | x.constant(x.format().quiet_bit()), x)
}

pub(crate) fn canonicalize(op: &Operation) {
    op.map(|[x]| quieted(x.result_of(op, &[x])));
}

pub(crate) fn compare(op: &Operation) {
    let Attribute::FloatPredicate(predicate) = op.attribute() else { return };
    op.map(|[x, y]| {
        promise_ordinary(op, &[x, y]);
        let when = |ordering| x.truth(predicate.holds_for(ordering));
        let if_unequal = x.precedes(y).select(when(Ordering::Less), when(Ordering::Greater));
        let if_ordered = (x.equals(y) | (x | y).is_zero()).select(when(Ordering::Equal), if_unequal);
        op.boolean(0, (x.is_nan() | y.is_nan()).select(x.truth(predicate.holds_when_unordered()), if_ordered))
    });
}

/// The mask's bits are signalling NaN, quiet NaN, and then the classes from minus infinity to infinity.
pub(crate) fn is_class(op: &Operation) {
    op.map(|[x]| {
        let asks = |bit: u32| x.truth(op.imm() >> bit & 1 == 1);
        let by_sign = |distance: u32| x.is_negative().select(asks(5 - distance), asks(6 + distance));
        let if_tiny = x.is_zero().select(by_sign(0), by_sign(1));
        let if_finite = x.exponent().is(0).select(if_tiny, by_sign(2));
        let if_special = x.is_nan().select(x.is_signalling().select(asks(0), asks(1)), by_sign(3));
        op.boolean(0, x.is_finite().select(if_finite, if_special))
    });
}

/// The least or greatest of two floats, passing over a NaN unless `keeps_nan` holds.
fn extreme<'a>(op: &Operation<'a>, end: End, [x, y]: [Bits<'a>; 2], keeps_nan: Bits<'a>) -> Bits<'a> {
    let takes_x = y.is_nan() | !x.is_nan() & if end == LEAST { x.precedes(y) } else { y.precedes(x) };
    let nan = op.constant(x.format().default_nan());
    keeps_nan.select(nan, takes_x.select(x, y)).result_of(op, &[x, y])
}

/// As C's `fmin`: a signalling NaN may be passed over or not, and of two zeros either may be taken.
pub(super) fn extreme_as_c<'a>(op: &Operation<'a>, end: End, x: Bits<'a>, y: Bits<'a>) -> Bits<'a> {
    let result = extreme(op, end, [x, y], maybe(x.is_signalling() | y.is_signalling()));
    result.with_sign(result.is_negative() ^ maybe((x | y).is_zero() & x.differs(y)))
}

pub(super) fn extreme_or_nan<'a>(op: &Operation<'a>, end: End, x: Bits<'a>, y: Bits<'a>) -> Bits<'a> {
    extreme(op, end, [x, y], x.is_nan() | y.is_nan())
}

pub(crate) fn num<const E: End>(op: &Operation) {
    op.map(|[x, y]| extreme_as_c(op, E, x, y));
}

pub(crate) fn num_ieee<const E: End>(op: &Operation) {
    op.map(|[x, y]| extreme(op, E, [x, y], x.is_signalling() | y.is_signalling()));
}

pub(crate) fn extremum<const E: End>(op: &Operation) {
    op.map(|[x, y]| extreme_or_nan(op, E, x, y));
}

pub(crate) fn extremum_num<const E: End>(op: &Operation) {
    op.map(|[x, y]| extreme(op, E, [x, y], x.truth(false)));
}

fn to_integral(op: &Operation, rounding: Rounding) {
    op.map(|[x]| arithmetic(op, FloatOp::ToIntegral(rounding), [x]));
}

pub(crate) fn ceil(op: &Operation) {
    to_integral(op, Rounding::Up);
}

pub(crate) fn floor(op: &Operation) {
    to_integral(op, Rounding::Down);
}

pub(crate) fn trunc(op: &Operation) {
    to_integral(op, Rounding::TowardZero);
}

pub(crate) fn round(op: &Operation) {
    to_integral(op, Rounding::NearestAway);
}

pub(crate) fn round_even(op: &Operation) {
    to_integral(op, Rounding::NearestEven);
}

pub(crate) fn modf(op: &Operation) {
    op.map(|[x]| {
        let whole = compute(FloatOp::ToIntegral(Rounding::TowardZero), [x]);
        let fraction = x.is_infinite().select(x.number(0), compute(FloatOp::Add, [x, whole.negated()]));
        (fraction.with_sign(x.is_negative()).result_of(op, &[x]), whole.result_of(op, &[x]))
    });
}

/// The width at which exponents are computed.
const EXPONENT_WIDTH: u32 = 32;

/// A signed exponent of any width. Clamping it changes no result.
pub(super) fn small_exponent(exponent: Bits<'_>) -> Bits<'_> {
    clamp(SIGNED, exponent.sext_or_trunc(exponent.width().max(EXPONENT_WIDTH)), EXPONENT_WIDTH)
}

pub(crate) fn ldexp(op: &Operation) {
    op.map(|[x, exponent]| compute(FloatOp::Scale, [x, small_exponent(exponent)]).result_of(op, &[x]));
}

/// A finite float's magnitude as `significand * 2^exponent`.
fn unpack(x: Bits<'_>) -> (Bits<'_>, Bits<'_>) {
    let is_normal = !x.exponent().is(0);
    let biased = x.exponent().zext_or_trunc(EXPONENT_WIDTH) + (!is_normal).zext_or_trunc(EXPONENT_WIDTH);
    (x.fraction().concat(is_normal), biased - biased.number(x.format().bias() + x.format().fraction_bits))
}

/// The exponent of an infinity or a NaN is open.
pub(crate) fn frexp(op: &Operation) {
    op.map(|[x]| {
        let (format, (significand, exponent)) = (x.format(), unpack(x));
        let zeros = significand.leading_zeros();
        let exponent = exponent + exponent.number(significand.width()) - zeros.zext_or_trunc(EXPONENT_WIDTH);
        let of_one_half = x.exponent().number(format.bias() - 1);
        let fraction = significand.shift_left(zeros).extract(0, format.fraction_bits);
        let fraction = fraction.concat(of_one_half).concat(x.is_negative());
        let exponent = x.is_zero().select(exponent.number(0), exponent);
        (
            (x.is_zero() | !x.is_finite()).select(x, fraction).result_of(op, &[x]),
            exponent.sext_or_trunc(op.result_type(1).element_bits()).open_if(!x.is_finite()),
        )
    });
}

fn convert_rounding(op: &Operation, rounding: Rounding) {
    op.map(|[x]| compute_as(FloatOp::Convert(rounding), op.width(), [x]).result_of(op, &[x]));
}

pub(crate) fn convert(op: &Operation) {
    convert_rounding(op, Rounding::NearestEven);
}

/// The modes have the numbers of C's `FLT_ROUNDS`.
pub(crate) fn convert_in_mode(op: &Operation) {
    use Rounding::*;
    if let Some(&rounding) = [TowardZero, NearestEven, Up, Down, NearestAway].get(op.imm() as usize) {
        convert_rounding(op, rounding);
    }
}

pub(crate) fn from_int<const S: Signedness>(op: &Operation) {
    op.map(|[x]| {
        op.promise(Flags::NNEG, || x.is_negative());
        let magnitude = compute_as(FloatOp::FromUnsigned, op.width(), [if S { x.abs() } else { x }]);
        if S { magnitude.with_sign(x.is_negative()) } else { magnitude }
    });
}

/// `x` rounded toward zero as an integer of `width` bits, and whether it is in range.
pub(super) fn truncate(signed: Signedness, x: Bits<'_>, width: u32) -> (Bits<'_>, Bits<'_>) {
    let (significand, exponent) = unpack(x);
    let below_limit = exponent.slt(exponent.number(i64::from(width) - i64::from(x.format().fraction_bits)));
    let wide = width.max(x.width()).max(EXPONENT_WIDTH);
    let (significand, exponent) = (significand.zext_or_trunc(wide), exponent.sext_or_trunc(wide));
    let magnitude =
        exponent.is_negative().select(significand.lshr(-exponent), significand.shift_left(exponent));
    let magnitude = magnitude.extract(0, width);
    let value = x.is_negative().select(-magnitude, magnitude);
    let reads_negative = if signed { value.is_negative() } else { x.truth(false) };
    let keeps_sign = magnitude.is(0) | reads_negative.equals(x.is_negative());
    (value, x.is_finite() & below_limit & keeps_sign)
}

pub(crate) fn to_int<const S: Signedness>(op: &Operation) {
    op.map(|[x]| {
        let (value, in_range) = truncate(S, x, op.width());
        op.poison_if(!in_range);
        value
    });
}

pub(crate) fn to_int_sat<const S: Signedness>(op: &Operation) {
    op.map(|[x]| {
        let (value, in_range) = truncate(S, x, op.width());
        in_range.select(value, x.is_nan().select(value.number(0), limit(S, x.is_negative(), op.width())))
    });
}

/// As in C, a result out of range is open, and not poison.
fn to_long(op: &Operation, rounding: Rounding) {
    op.map(|[x]| {
        let (value, in_range) = truncate(SIGNED, compute(FloatOp::ToIntegral(rounding), [x]), op.width());
        value.open_if(!in_range)
    });
}

pub(crate) fn lround(op: &Operation) {
    to_long(op, Rounding::NearestAway);
}

pub(crate) fn lrint(op: &Operation) {
    to_long(op, Rounding::NearestEven);
}
