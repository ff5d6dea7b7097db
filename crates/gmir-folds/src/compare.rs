//! Comparisons of integers.

pub(crate) mod constant;
pub(crate) mod logic;
pub(crate) mod related;
pub(crate) mod three_way;

use crate::operands::{has, log2, sign_test};
use core::cmp::Ordering;
use gmir_combine::{CombinerHelper, rules};
use gmir_ir::IntPredicate::{self, Eq, Ne, Sge, Slt};
use gmir_ir::opcodes::*;
use gmir_ir::{Inst, Int, Llt, Reg};

rules! {
    pub(crate) Compare;

    /// Comparing a boolean with a constant is a function of one bit.
    compare_boolean:      icmp(p, b: s1, #c): s1 => call test_boolean(p, b, Int::one(1), c);
    compare_zext_boolean: icmp(p, zext(b: s1), #c): s1 => call test_boolean(p, b, Int::one(c.width()), c);
    compare_sext_boolean: icmp(p, sext(b: s1), #c): s1
        => call test_boolean(p, b, Int::all_ones(c.width()), c);
    #[wide_booleans]
    retest_comparison: icmp(ne, b @ icmp(_, _, _), #0) => b;
    #[wide_booleans]
    refute_comparison: icmp(eq, one_use icmp(p, x, y), #0) => icmp(p.inverse(), x, y);

    /// A wide boolean that tests a lone low bit is that bit.
    #[wide_booleans]
    retest_low_bit: icmp(ne, x: T, #0): T if only_bit(h, x) == Some(0) && h.function().data_model().true_value(T).is_one() => x;

    compare_known: icmp(p, x, y) if is_first_input(h, root, x) && let Some(holds) = known_outcome(h, p, x, y)
        => #holds;

    /// Machines test for zero and for the sign without a comparison.
    compare_above_zero: icmp(p: ugt | ule, x, #0)
        => icmp(if p.holds_for(Ordering::Equal) { Eq } else { Ne }, x, #0);
    compare_below_one: icmp(p: ult | uge, x, #1)
        => icmp(if p.holds_for(Ordering::Less) { Eq } else { Ne }, x, #0);
    compare_only_bit: icmp(p: eq | ne, x @ (and | lshr)(_, _), #c)
        if c.is_power_of_two() && h.known_bits(x).unsigned_max() == *c => icmp(p.inverse(), x, #0);
    compare_shifted_sign: icmp(p: eq | ne, (lshr | ashr)(x: T, #n), #0) if n + 1 == T.element_bits()
        => icmp(if p == Eq { Sge } else { Slt }, x, #0);
    compare_masked_sign: icmp(p: eq | ne, one_use and(x, #m), #0) if m.is_signed_min()
        => icmp(if p == Eq { Sge } else { Slt }, x, #0);

    /// An operation that can be undone moves to the other side of an equation.
    equal_difference:   icmp(p: eq | ne, one_use (sub | xor)(x, y), #0) => icmp(p, x, y);
    equal_offset:       icmp(p: eq | ne, one_use add(x, #a), #b) => icmp(p, x, #(b - a));
    equal_flipped:      icmp(p: eq | ne, one_use xor(x, #a), #b) => icmp(p, x, #(b ^ a));
    equal_subtracted:   icmp(p: eq | ne, one_use sub(#a, x), #b) => icmp(p, x, #(a - b));
    equal_to_operand:   icmp(p: eq | ne, (add | sub | xor)(x, y), x) => icmp(p, y, #0);
    equal_common_first: icmp(p: eq | ne, one_use (op: add | sub | xor)(x, y), one_use op(x, z))
        => icmp(p, y, z);
    equal_common_last:  icmp(p: eq | ne, one_use sub(x, z), one_use sub(y, z)) => icmp(p, x, y);
    compare_nots:       icmp(p, not(x), not(y)) => icmp(p, y, x);

    /// These keep zero, and only zero, at zero.
    zero_test_of_permuted: icmp(p: eq | ne, one_use (bswap | bitreverse | ctpop | abs)(x: T): T, #0)
        => icmp(p, x, #0);
    zero_test_of_shr: icmp(p: eq | ne, one_use (lshr | ashr)(x, #n), #0)
        if h.known_bits(x).trailing_zeros() >= n => icmp(p, x, #0);
    zero_test_of_exact: icmp(p: eq | ne, one_use (lshr | ashr)[exact](x, _), #0) => icmp(p, x, #0);
    zero_test_of_shl: icmp(p: eq | ne, one_use shl(x, #n), #0) if h.known_bits(x).leading_zeros() >= n
        => icmp(p, x, #0);
    /// (x >> n) & m = 0 just when x & (m << n) = 0
    zero_test_of_field: icmp(p: eq | ne, one_use and(one_use lshr(x, #n), #m), #0)
        if h.profitability().is_cheap_immediate(G_AND, &m.shl(n)) => icmp(p, and(x, #m.shl(n)), #0);

    /// Extending keeps the order of values. Zero-extended ones are never negative.
    compare_zexts: icmp(p, zext(x: T), zext(y: T)) if has(h, G_ICMP, T) => icmp(p.unsigned(), x, y);
    compare_sexts: icmp(p, sext(x: T), sext(y: T)) if has(h, G_ICMP, T) => icmp(p, x, y);
    compare_zext:  icmp(p, zext(x: T), #c) if has(h, G_ICMP, T) && c.active_bits() <= T.element_bits()
        => icmp(p.unsigned(), x, #c.zext_or_trunc(T.element_bits()));
    compare_sext:  icmp(p, sext(x: T), #c) if has(h, G_ICMP, T) && fits_signed(c, T)
        => icmp(p, x, #c.sext_or_trunc(T.element_bits()));
    compare_sext_out_of_range: icmp(p, sext(_: T), #c)
        if !fits_signed(c, T) && (p.is_signed() || p.is_equality()) => #p.holds(&Int::zero(c.width()), c);

    /// A comparison that yields a bit of its operand needs only to move it.
    zext_of_sign_test: zext(one_use icmp(p, x: T, #c)): T if sign_test(p, c) == Some(true)
        => lshr(x, #(width - 1));
    sext_of_sign_test: sext(one_use icmp(p, x: T, #c)): T if sign_test(p, c) == Some(true)
        => ashr(x, #(width - 1));
    zext_of_bit_set: zext(one_use icmp(ne, x: int, #0)) if let Some(n) = only_bit(h, x)
        => zext_or_trunc(lshr(x, #n));
    zext_of_bit_clear: zext(one_use icmp(eq, x: int, #0)) if only_bit(h, x) == Some(0)
        => zext_or_trunc(xor(x, #1));
    /// Only zero has as many leading or trailing zeros as it has bits.
    zero_test_by_count: lshr(one_use (ctlz | cttz)(x: T), #n) if T.element_bits().is_power_of_two()
        && n == T.element_bits().ilog2() && n > 0 => zext(icmp(eq, x, #0));
}

/// The predicate that holds, or not, as `outcomes` say for less, equal and greater.
fn predicate_with(outcomes: [bool; 3], is_signed: bool) -> Option<IntPredicate> {
    IntPredicate::ALL.iter().copied().find(|p| {
        (p.is_equality() || p.is_signed() == is_signed)
            && [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|order| p.holds_for(order))
                == outcomes
    })
}

fn compare_by_outcomes(
    h: &mut CombinerHelper<'_>,
    outcomes: [bool; 3],
    is_signed: bool,
    x: Reg,
    y: Reg,
) -> Reg {
    let ty = h.ty(x).with_element_bits(1);
    match predicate_with(outcomes, is_signed) {
        Some(p) => h.icmp(p, x, y),
        None => h.constant(ty, outcomes[0]),
    }
}

/// A rule whose outcome does not depend on the order of the inputs need try only one.
#[inline]
fn is_first_input(h: &CombinerHelper<'_>, root: Inst, x: Reg) -> bool {
    h.function().inputs(root)[0] == x
}

/// The outcome of a comparison, if it is always the same.
#[inline]
fn known_outcome(h: &CombinerHelper<'_>, p: IntPredicate, x: Reg, y: Reg) -> Option<bool> {
    if x == y { Some(p.holds_for(Ordering::Equal)) } else { h.compare_bits(p, x, y) }
}

/// Compares with `c` a value that is `if_set` where the one-bit `boolean` is set, and otherwise zero.
fn test_boolean(h: &mut CombinerHelper<'_>, p: IntPredicate, boolean: Reg, if_set: Int, c: &Int) -> Reg {
    match (p.holds(&if_set, c), p.holds(&Int::zero(c.width()), c)) {
        (true, false) => boolean,
        (false, true) => h.not(boolean),
        (always, _) => {
            let ty = h.ty(boolean);
            h.constant(ty, always)
        }
    }
}

fn fits_signed(c: &Int, ty: Llt) -> bool {
    c.sext_or_trunc(ty.element_bits()).sext_or_trunc(c.width()) == *c
}

/// The place of the one bit of `x` that may be set.
fn only_bit(h: &CombinerHelper<'_>, x: Reg) -> Option<u32> {
    h.may_know_bits(x).then(|| log2(&h.known_bits(x).unsigned_max()))?
}
