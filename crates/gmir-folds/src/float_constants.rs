//! Arithmetic on the bits of float constants.

use gmir_ir::Int;
use gmir_ir::domain::{FloatFormat, FloatOp, Rounded, Rounding};

/// `value` in the float format of `width` bits.
pub(crate) fn float(width: u32, value: f64) -> Option<Int> {
    let double = Int::from_u128(64, value.to_bits().into());
    Some(FloatOp::Convert(Rounding::NearestEven).evaluate(width, &|_| &double)?.bits)
}

pub(crate) fn negated(c: &Int) -> Int {
    c ^ Int::signed_min(c.width())
}

/// Whether `c` is a zero of either sign.
pub(crate) fn is_zero(c: &Int) -> bool {
    c.is_zero() || c.is_signed_min()
}

/// Whether `c` is a number with full precision: not zero, subnormal, infinite or a NaN.
fn is_normal(c: &Int) -> bool {
    FloatFormat::of_width(c.width()).is_some_and(|format| {
        let exponent = c & format.infinity();
        !exponent.is_zero() && exponent != format.infinity()
    })
}

/// `a op b`, unless that leaves the range of normal numbers, or is rounded although it may not be.
fn compute(op: FloatOp, a: &Int, b: &Int, may_round: bool) -> Option<Int> {
    let Rounded { bits, is_exact } = op.evaluate(a.width(), &|position| [a, b][position])?;
    (is_normal(&bits) && (is_exact || may_round) || is_zero(&bits) && is_exact).then_some(bits)
}

pub(crate) fn sum(a: &Int, b: &Int) -> Option<Int> {
    compute(FloatOp::Add, a, b, true)
}

pub(crate) fn exact_sum(a: &Int, b: &Int) -> Option<Int> {
    compute(FloatOp::Add, a, b, false)
}

pub(crate) fn product(a: &Int, b: &Int) -> Option<Int> {
    compute(FloatOp::Mul, a, b, true)
}

pub(crate) fn exact_product(a: &Int, b: &Int) -> Option<Int> {
    compute(FloatOp::Mul, a, b, false)
}

/// One over `c`, if that is a normal number, and is exact or `may_round`.
pub(crate) fn reciprocal(c: &Int, may_round: bool) -> Option<Int> {
    compute(FloatOp::Div, &float(c.width(), 1.0)?, c, may_round).filter(is_normal)
}

/// `c` in the narrower format of `width` bits, if that holds it exactly.
pub(crate) fn narrowed(c: &Int, width: u32) -> Option<Int> {
    let rounded = FloatOp::Convert(Rounding::NearestEven).evaluate(width, &|_| c)?;
    rounded.is_exact.then_some(rounded.bits)
}
