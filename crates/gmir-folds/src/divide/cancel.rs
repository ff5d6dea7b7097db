//! Factors and divisors that cancel or merge.

use crate::operands::log2;
use gmir_combine::rules;
use gmir_ir::IntPredicate::{Eq, Ne};
use gmir_ir::opcodes::*;
use gmir_ir::{Int, Opcode};

rules! {
    pub(crate) Cancel;

    udiv_of_mul: udiv(mul[nuw](x, y), y) => x;
    sdiv_of_mul: sdiv(mul[nsw](x, y), y) => x;
    mul_of_exact: mul((udiv | sdiv)[exact](x, y), y) => x;
    sdiv_of_opposite: sdiv(neg[nsw](x), x) => #-1;

    sdiv_of_aligned: sdiv(x, #c) if !c.is_negative() && let Some(n) = log2(c) && h.known_bits(x).trailing_zeros() >= n
        => ashr[exact](x, #n);

    /// (x / a) / b = x / (a * b)
    divide_twice: (op: udiv | sdiv)(one_use op(x, #a), #b) if let Some(both) = combined_divisor(op, a, b) => op(x, #both);
    rem_twice:   (op: urem | srem)(inner @ op(_, y), y) => inner;
    rem_of_rem:  (op: urem | srem)(one_use op(x, #a), #b)
        if !b.is_all_ones() && ratio(if op == G_UREM { G_UDIV } else { G_SDIV }, a, b).is_some() => op(x, #b);
    /// The remainder that is never negative.
    #[either_arm]
    select_to_modulus: select(icmp(slt, r @ srem(x, #k), #0), add(r, #k), r) if k.is_power_of_two() && !k.is_negative()
        => and(x, #(k - 1));
    /// x = x / y * y + x % y
    quotient_and_remainder: add((rest: urem | srem)(x, y), mul((op: udiv | sdiv)(x, y), y))
        if (rest == G_UREM) == (op == G_UDIV) => x;

    /// The divisor is not zero, so it is the other value that it may have.
    div_by_boolean: (udiv | sdiv)(x, zext(_: s1)) => x;
    rem_by_boolean: (urem | srem)(_, zext(_: s1)) => #0;
    divide_by_true_arm:  (op: udiv | sdiv | urem | srem)(x, select(_, y, #0)) => op(x, y);
    divide_by_false_arm: (op: udiv | sdiv | urem | srem)(x, select(_, #0, y)) => op(x, y);
    divide_one: (op: udiv | urem)(#1, y)
        => zext_or_trunc(icmp(if op == G_UDIV { Eq } else { Ne }, y, #1));
    udiv_by_either_pow2: udiv(x, one_use select(c, #a, #b)) if a.is_power_of_two() && b.is_power_of_two()
        => lshr(x, select(c, #a.trailing_zeros(), #b.trailing_zeros()): {ty});
    urem_by_either_pow2: urem(x, one_use select(c, #a, #b)) if a.is_power_of_two() && b.is_power_of_two()
        => and(x, select(c, #(a - 1), #(b - 1)));
    /// It goes into a value once at most.
    urem_by_huge: urem(x, #c) if c.is_negative() => umin(x, add(x, #(-c)));
}

/// The quotient, if it is exact.
pub(super) fn ratio(division: Opcode, dividend: &Int, divisor: &Int) -> Option<Int> {
    let quotient = if division == G_SDIV { dividend.sdiv(divisor) } else { dividend.udiv(divisor) };
    quotient.filter(|quotient| quotient * divisor == *dividend)
}

/// The product of two positive divisors, if it fits.
fn combined_divisor(division: Opcode, a: &Int, b: &Int) -> Option<Int> {
    let is_positive = |value: &Int| !value.is_zero() && (division == G_UDIV || !value.is_negative());
    Some(a * b).filter(|both| [a, b, both].into_iter().all(is_positive) && a.umul_high(b).is_zero())
}
