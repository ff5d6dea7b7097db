//! Comparisons with a constant, moved through the operation that makes the other side.
//!
//! Each asks which inputs of that operation give a result for which the comparison holds.

use crate::divide::modular_inverse;
use crate::interval::Interval;
use crate::min_max::clamped_values;
use crate::operands::{has, log2, sign_test};
use core::cmp::Ordering::{Equal, Less};
use gmir_combine::{CombinerHelper, rules};
use gmir_ir::IntPredicate::{self, Eq, Sge, Slt, Uge, Ugt, Ule, Ult};
use gmir_ir::opcodes::*;
use gmir_ir::{Int, Opcode, Reg};

rules! {
    pub(crate) CompareConstant;

    /// The operation has too few results for the outcome to vary.
    compare_clamped: icmp(p, (op: smin | smax | umin | umax)(_, #k), #c)
        if let Some(holds) = clamped_values(op, k).0.and_then(|results| results.outcome(p, c)) => #holds;
    compare_remainder: icmp(p, (op: urem | srem)(_, #k), #c)
        if let Some(holds) = remainders(op, k).and_then(|results| results.outcome(p, c)) => #holds;
    compare_count: icmp(p, (ctlz | cttz | ctpop)(_: T): T, #c)
        if let Some(holds) = counts(c.width()).and_then(|results| results.outcome(p, c)) => #holds;
    /// What a clamp replaces compares as the limit does.
    compare_before_clamp: icmp(p, one_use (op: smin | smax | umin | umax)(x, #k), #c)
        if clamped_values(op, k).1.is_some_and(|inputs| inputs.outcome(p, c).is_some()) => icmp(p, x, #c);

    /// A sum moves the interval that is accepted, and a difference mirrors it.
    compare_offset: icmp(p, one_use add(x: int, #a), #c)
        if let Some((q, k)) = Interval::satisfying(p, c).and_then(|results| results.minus(a).as_plain_comparison())
        && is_cheap(h, &k, c) => icmp(q, x, #k);
    compare_subtracted: icmp(p, one_use sub(#a, x), #c)
        if let Some((q, k)) = Interval::satisfying(p, c).and_then(|results| results.taken_from(a).as_plain_comparison())
        => icmp(q, x, #k);
    compare_not: icmp(p, one_use not(x), #c) => icmp(p.swapped(), x, #(!c));
    compare_flipped_sign: icmp(p, one_use xor(x, #a), #c) if a.is_signed_min()
        && let Some((q, k)) = Interval::satisfying(p, c).and_then(|results| results.minus(a).as_plain_comparison())
        => icmp(q, x, #k);
    compare_unsigned_offset: icmp(p: ult | ule | ugt | uge, one_use add[nuw](x, #a), #c)
        if Ule.holds(a, c) && is_cheap(h, &(c - a), c) => icmp(p, x, #(c - a));
    compare_signed_offset: icmp(p: slt | sle | sgt | sge, one_use add[nsw](x, #a), #c)
        if Slt.holds(c, a) == (c - a).is_negative() && is_cheap(h, &(c - a), c) => icmp(p, x, #(c - a));
    compare_unsigned_subtracted: icmp(p: ult | ule | ugt | uge, one_use sub[nuw](#a, x), #c) if Ule.holds(c, a)
        => icmp(p.swapped(), x, #(a - c));
    compare_signed_subtracted: icmp(p: slt | sle | sgt | sge, one_use sub[nsw](#a, x), #c)
        if Slt.holds(a, c) == (a - c).is_negative() => icmp(p.swapped(), x, #(a - c));
    compare_signed_difference: icmp(p: slt | sle | sgt | sge, one_use sub[nsw](x, y), #c)
        if let Some(q) = against_zero(p, c) => icmp(q, x, y);

    /// x * k < c just when x < c / k, rounded up.
    compare_unsigned_product: icmp(p: eq | ne | ult | ule | ugt | uge, one_use mul[nuw](x, #k), #c)
        if let Some(whole) = c.udiv(k) && let (q, limit) = rounded(p, &whole, &whole * k == *c) => icmp(q, x, #limit);
    compare_signed_product: icmp(p: eq | ne | slt | sle | sgt | sge, one_use mul[nsw](x, #k), #c)
        if let Some((q, limit)) = signed_factors(p, k, c) => icmp(q, x, #limit);
    compare_unsigned_shl: icmp(p: eq | ne | ult | ule | ugt | uge, one_use shl[nuw](x, #n), #c)
        if let floor = c.lshr(n) && let back = floor.shl(n) && let (q, limit) = rounded(p, &floor, back == *c)
        => icmp(q, x, #limit);
    compare_signed_shl: icmp(p: eq | ne | slt | sle | sgt | sge, one_use shl[nsw](x, #n), #c)
        if let floor = c.ashr(n) && let back = floor.shl(n) && let (q, limit) = rounded(p, &floor, back == *c)
        => icmp(q, x, #limit);
    /// An odd factor can be undone, even if the product wraps.
    equal_odd_product: icmp(p: eq | ne, one_use mul(x, #k), #c) if k.bit(0) => icmp(p, x, #(c * modular_inverse(k)));

    equal_exact_quotient: icmp(p: eq | ne, one_use (op: udiv | sdiv)[exact](x, #k), #c)
        if let whole = c * k && if op == G_UDIV { whole.udiv(k) } else { whole.sdiv(k) }.is_some_and(|back| back == *c)
        && is_cheap(h, &whole, c) => icmp(p, x, #whole);
    /// A quotient, a shift to the right and a mask of high bits each give one result for a run of inputs.
    compare_quotient: icmp(p, one_use (op: udiv | sdiv)(x, #k), #c): s1 => call compare_quotient(op, p, x, k, c);
    compare_lshr: icmp(p, one_use lshr(x, #n), #c) if c.leading_zeros() >= n && (n > 0 || !p.is_signed())
        && let first = c.shl(n) && let mask = Int::all_ones(c.width()).shl(n)
        && let Some((q, k)) = compare_with_run(p.unsigned(), &first, &mask)
        && is_cheap(h, &k, c) => icmp(q, x, #k);
    compare_ashr: icmp(p, one_use ashr(x, #n), #c) if c.sign_bits() > n
        && let first = c.shl(n) && let mask = Int::all_ones(c.width()).shl(n)
        && let Some((q, k)) = compare_with_run(p, &first, &mask)
        && is_cheap(h, &k, c) => icmp(q, x, #k);
    compare_high_bits: icmp(p, one_use and(x, #m), #c) if (-m).is_power_of_two() && c.is_subset_of(m)
        && let Some((q, k)) = compare_with_run(p, c, m) && is_cheap(h, &k, m) => icmp(q, x, #k);
    equal_exact_lshr: icmp(p: eq | ne, one_use lshr[exact](x, #n), #c)
        if c.leading_zeros() >= n && is_cheap(h, &c.shl(n), c) => icmp(p, x, #c.shl(n));
    equal_exact_ashr: icmp(p: eq | ne, one_use ashr[exact](x, #n), #c)
        if c.sign_bits() > n && is_cheap(h, &c.shl(n), c) => icmp(p, x, #c.shl(n));
    zero_quotient: icmp(p: eq | ne, one_use udiv(x, y), #0) => icmp(if p == Eq { Ult } else { Uge }, x, y);

    /// The constant of an equation follows its mask through a shift, a flip or a sum.
    equal_field: icmp(p: eq | ne, one_use and(one_use lshr(x, #n), #m), #c) if m.leading_zeros() >= n && c.is_subset_of(m)
        && h.profitability().is_cheap_immediate(G_AND, &m.shl(n)) && h.profitability().is_cheap_immediate(G_ICMP, &c.shl(n))
        => icmp(p, and(x, #m.shl(n)), #c.shl(n));
    equal_raised_field: icmp(p: eq | ne, one_use and(one_use shl(x, #n), #m), #c) if c.trailing_zeros() >= n && c.is_subset_of(m)
        => icmp(p, and(x, #m.lshr(n)), #c.lshr(n));
    equal_flipped_field: icmp(p: eq | ne, one_use and(one_use xor(x, #a), #m), #c) => icmp(p, and(x, #m), #(c ^ (a & m)));
    equal_offset_field: icmp(p: eq | ne, one_use and(one_use add(x, #a), #m), #c) if (m + 1).is_power_of_two() && c.is_subset_of(m)
        => icmp(p, and(x, #m), #((c - a) & m));
    /// The bits that the operation changes lie below those that decide.
    compare_above_changes: icmp(p: ult | ule | ugt | uge | slt | sle | sgt | sge, one_use (op: and | or | xor)(x, #k), #c)
        if let changed = if op == G_AND { !k } else { k.clone() } && !changed.is_negative()
        && let edge = c + i128::from(!changes_below(p)) && changed.active_bits() <= edge.trailing_zeros() => icmp(p, x, #c);
    sign_of_shifted: icmp(p: slt | sle | sgt | sge, one_use ashr(x, _), #c) if sign_test(p, c).is_some() => icmp(p, x, #c);
    sign_of_high_part: icmp(p: slt | sle | sgt | sge, one_use trunc(one_use (lshr | ashr)(x: T, #n)), #c)
        if n + c.width() == T.element_bits() && let Some(is_set) = sign_test(p, c) => icmp(if is_set { Slt } else { Sge }, x, #0);
    zero_test_of_whole_shl: icmp(p: eq | ne, one_use shl[nuw](x, _), #0) => icmp(p, x, #0);
    zero_test_of_signed_shl: icmp(p: eq | ne | slt | sle | sgt | sge, one_use shl[nsw](x, _), #0) => icmp(p, x, #0);
    zero_test_of_shifted_odd: icmp(p: eq | ne, shl(#k, _), #0) if k.bit(0) => #(p != Eq);
    /// A range of narrow values is tested in their own type.
    compare_extended_range: icmp(ult, one_use add(one_use zext(x: T), #a), #c)
        if has(h, G_ICMP, T) && (-a).active_bits() <= T.element_bits() && c.active_bits() <= T.element_bits()
        && (c - a).active_bits() <= T.element_bits() && Ule.holds(c, &(c - a))
        => icmp(ult, add(x, #a.zext_or_trunc(T.element_bits())), #c.zext_or_trunc(T.element_bits()));

    /// The sign of a dividend does not change whether a power of two divides it.
    zero_remainder_by_pow2: icmp(p: eq | ne, one_use srem(x, #k), #0) if k.abs().is_power_of_two()
        => icmp(p, and(x, #(k.abs() - 1)), #0);
    /// Undoing a multiplication takes the multiples, and only those, to the quotients.
    zero_remainder: icmp(p: eq | ne, one_use (op: urem | srem)(x: T, #k), #0): s1
        if T.element_bits() <= h.function().data_model().pointer_bits && has(h, G_MUL, T)
        => call test_divisibility(op, p, x, k);

    equal_swapped:  icmp(p: eq | ne, one_use bswap(x), #c) => icmp(p, x, #c.reverse(8));
    equal_reversed: icmp(p: eq | ne, one_use bitreverse(x), #c) => icmp(p, x, #c.reverse(1));
    equal_rotated_fill: icmp(p: eq | ne, one_use (rotl | rotr)(x, _), #c) if c.is_zero() || c.is_all_ones()
        => icmp(p, x, #c);
    equal_rotated: icmp(p: eq | ne, one_use (op: rotl | rotr)(x, #n), #c) if n > 0
        && let left = if op == G_ROTR { n } else { c.width() - n }
        => icmp(p, x, #(c.shl(left) | c.lshr(c.width() - left)));
    /// A lone bit tells how far it has been shifted.
    equal_shifted_left: icmp(p: eq | ne, one_use shl(#k, n), #c)
        if !c.is_zero() && let Some(far) = c.trailing_zeros().checked_sub(k.trailing_zeros()) && k.shl(far) == *c
        => icmp(p, n, #far);
    compare_shifted_one: icmp(p: ult | ule | ugt | uge, one_use shl(#1, n), #c) if !c.is_zero()
        && let q = if c.is_power_of_two() { p } else if p.holds_for(Less) { Ule } else { Ugt }
        => icmp(q, n, #(c.active_bits() - 1));

    equal_full_count: icmp(p: eq | ne, one_use (op: ctlz | cttz | ctpop)(x: T): T, #c)
        if *c == Int::new(c.width(), c.width().into()) => icmp(p, x, #(if op == G_CTPOP { -1 } else { 0 }));
    no_leading_zeros: icmp(p: eq | ne, one_use ctlz(x: T): T, #0) => icmp(if p == Eq { Slt } else { Sge }, x, #0);
    no_trailing_zeros: icmp(p: eq | ne, one_use cttz(x: T): T, #0) => icmp(p.inverse(), and(x, #1), #0);
    compare_leading_zeros: icmp(p: ult | ule | ugt | uge, one_use ctlz(x: T): T, #c)
        if let count = c.saturating_u32().saturating_add(u32::from(!changes_below(p))) && count <= c.width()
        => icmp(if p.holds_for(Less) { Ugt } else { Ule }, x, #Int::low_bits(c.width(), c.width() - count));
}

/// Whether comparing with `new` takes no more than having `old` did.
fn is_cheap(h: &CombinerHelper<'_>, new: &Int, old: &Int) -> bool {
    let target = h.profitability();
    target.is_cheap_immediate(G_ICMP, new)
        || !target.is_cheap_immediate(G_ICMP, old) && !target.is_cheap_immediate(G_AND, old)
}

/// Whether the outcome of the ordering `p` changes just below its constant, and not just above.
fn changes_below(p: IntPredicate) -> bool {
    p.holds_for(Less) != p.holds_for(Equal)
}

fn remainders(opcode: Opcode, divisor: &Int) -> Option<Interval> {
    let greatest = if opcode == G_SREM { divisor.abs() - 1 } else { divisor - 1 };
    let least = if opcode == G_SREM { -&greatest } else { Int::zero(divisor.width()) };
    Interval::between(least, greatest).filter(|_| !divisor.is_zero())
}

fn counts(width: u32) -> Option<Interval> {
    Interval::between(Int::zero(width), Int::new(width, width.into()))
}

/// The comparison with zero that is the same as the signed one with `c`.
fn against_zero(p: IntPredicate, c: &Int) -> Option<IntPredicate> {
    let is_near = c.is_zero() || c.width() > 1 && if changes_below(p) { c.is_one() } else { c.is_all_ones() };
    let outcomes = [p.holds_for(Less), p.holds(&Int::zero(c.width()), c), !p.holds_for(Less)];
    super::predicate_with(outcomes, true).filter(|_| is_near)
}

/// The comparison of a whole number with one that is `floor`, or else lies between that and the next.
fn rounded(p: IntPredicate, floor: &Int, is_whole: bool) -> (IntPredicate, Int) {
    match p {
        _ if is_whole => (p, floor.clone()),
        _ if p.is_equality() => (if p == Eq { Ult } else { Uge }, Int::zero(floor.width())),
        _ => (p, floor + i128::from(changes_below(p))),
    }
}

fn signed_factors(p: IntPredicate, factor: &Int, product: &Int) -> Option<(IntPredicate, Int)> {
    let (quotient, rest) = (product.sdiv(factor)?, product.srem(factor)?);
    let was_rounded_up = !rest.is_zero() && rest.is_negative() != factor.is_negative();
    let p = if factor.is_negative() { p.swapped() } else { p };
    (!factor.is_all_ones()).then(|| rounded(p, &(quotient - i128::from(was_rounded_up)), rest.is_zero()))
}

/// Compares an input with the run of those whose bits under `mask` are `first`.
fn compare_with_run(p: IntPredicate, first: &Int, mask: &Int) -> Option<(IntPredicate, Int)> {
    let last = first | !mask;
    if !p.is_equality() {
        return Some((p, if changes_below(p) { first.clone() } else { last }));
    }
    let (q, limit) = Interval::between(first.clone(), last)?.as_plain_comparison()?;
    Some((if p == Eq { q } else { q.inverse() }, limit))
}

fn compare_quotient(
    h: &mut CombinerHelper<'_>,
    opcode: Opcode,
    p: IntPredicate,
    x: Reg,
    k: &Int,
    c: &Int,
) -> Option<Reg> {
    let (width, is_signed) = (c.width(), opcode == G_SDIV);
    if k.is_zero() || is_signed && k.is_negative() || !p.is_equality() && p.is_signed() != is_signed {
        return None;
    }
    // In this width nothing wraps, and all is signed.
    let exact = |value: &Int| {
        if is_signed { value.sext_or_trunc(2 * width + 2) } else { value.zext_or_trunc(2 * width + 2) }
    };
    let least = if is_signed { Int::signed_min(width) } else { Int::zero(width) };
    let (lowest, highest, product, slack) =
        (exact(&least), exact(&(&least - 1)), exact(c) * exact(k), exact(k) - 1);
    let first =
        if product.is_negative() || is_signed && c.is_zero() { &product - &slack } else { product.clone() };
    let last = if product.is_negative() { product } else { product + slack };
    if Slt.holds(&highest, &first) || Slt.holds(&last, &lowest) {
        let ty = h.ty(x).with_element_bits(1);
        return Some(h.constant(ty, p.holds(&Int::zero(width), c)));
    }
    let first = if Slt.holds(&first, &lowest) { lowest } else { first }.zext_or_trunc(width);
    let last = if Slt.holds(&highest, &last) { highest } else { last }.zext_or_trunc(width);
    if p.is_equality() {
        return Interval::between(first, last).map(|run| run.test(h, x, p == Eq));
    }
    Some(h.icmp(p, x, if changes_below(p) { first } else { last }))
}

fn test_divisibility(
    h: &mut CombinerHelper<'_>,
    opcode: Opcode,
    p: IntPredicate,
    x: Reg,
    k: &Int,
) -> Option<Reg> {
    let (width, divisor) = (k.width(), if opcode == G_SREM { k.abs() } else { k.clone() });
    let largest = if opcode == G_SREM { Int::signed_max(width) } else { Int::all_ones(width) };
    let (most, twos) =
        (largest.udiv(&divisor).filter(|_| log2(&divisor).is_none())?, divisor.trailing_zeros());
    let mut undone = h.mul(x, modular_inverse(&divisor.lshr(twos)));
    if opcode == G_SREM {
        undone = h.add(undone, most.shl(twos));
    }
    // What is no multiple of the power of two gets high bits.
    let quotient = if twos == 0 { undone } else { h.rotr(undone, twos) };
    Some(h.icmp(if p == Eq { Ule } else { Ugt }, quotient, if opcode == G_SREM { most.shl(1) } else { most }))
}
