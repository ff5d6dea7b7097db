//! Arithmetic on the bits of float constants.

use gmir_ir::Int;
use gmir_ir::domain::{FloatFormat, Rounded};

/// `value` in the float format of `width` bits.
pub(crate) fn float(width: u32, value: f64) -> Option<Int> {
    Some(Rounded::from_f64(width, value)?.bits)
}

pub(crate) fn negated(c: &Int) -> Int {
    c ^ Int::signed_min(c.width())
}

/// Whether `c` is a zero of either sign.
pub(crate) fn is_zero(c: &Int) -> bool {
    c.is_zero() || c.is_signed_min()
}

/// `c` made quiet, if it is a NaN.
pub(crate) fn quieted_nan(c: &Int) -> Option<Int> {
    let format = FloatFormat::of_width(c.width())?;
    (c & Int::signed_max(c.width())).unsigned_cmp(&format.infinity()).is_gt().then(|| c | format.quiet_bit())
}

/// Whether `c` is a number with full precision: not zero, subnormal, infinite or a NaN.
fn is_normal(c: &Int) -> bool {
    FloatFormat::of_width(c.width()).is_some_and(|format| {
        let exponent = c & format.infinity();
        !exponent.is_zero() && exponent != format.infinity()
    })
}

/// `a op b`, unless that leaves the range of normal numbers, or is rounded although it may not be.
fn bits_of(result: Option<Rounded>, may_round: bool) -> Option<Int> {
    let Rounded { bits, is_exact, .. } = result?;
    (is_normal(&bits) && (is_exact || may_round) || is_zero(&bits) && is_exact).then_some(bits)
}

pub(crate) fn sum(a: &Int, b: &Int) -> Option<Int> {
    bits_of(Rounded::sum(a, b), true)
}

pub(crate) fn exact_sum(a: &Int, b: &Int) -> Option<Int> {
    bits_of(Rounded::sum(a, b), false)
}

pub(crate) fn product(a: &Int, b: &Int) -> Option<Int> {
    bits_of(Rounded::product(a, b), true)
}

pub(crate) fn exact_product(a: &Int, b: &Int) -> Option<Int> {
    bits_of(Rounded::product(a, b), false)
}

/// One over `c`, if that is a normal number, and is exact or `may_round`.
pub(crate) fn reciprocal(c: &Int, may_round: bool) -> Option<Int> {
    bits_of(Rounded::quotient(&float(c.width(), 1.0)?, c), may_round).filter(is_normal)
}

/// `c` in the narrower format of `width` bits, if that holds it exactly.
pub(crate) fn narrowed(c: &Int, width: u32) -> Option<Int> {
    let rounded = Rounded::converted(width, c)?;
    rounded.is_exact.then_some(rounded.bits)
}
