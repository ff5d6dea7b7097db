//! Minimum, maximum and magnitude, and the selects that spell them.

use crate::interval::Interval;
use crate::operands::has;
use core::cmp::Ordering::{Equal, Less};
use gmir_combine::rules;
use gmir_ir::opcodes::*;
use gmir_ir::{Int, IntPredicate, Opcode};

rules! {
    pub(crate) MinMax;

    select_to_min_max: select(one_use icmp(p, x, y), x, y)
        if let Some(op) = extreme(p) && has(h, op, ty) => {op}(x, y);
    /// x < 5 ? x : 4 is a minimum too, since x < 5 is x <= 4.
    #[either_arm]
    select_to_clamp: select(one_use icmp(p, x, #c), x, #k)
        if let Some(op) = extreme(p) && is_same_bound(p, c, k) && has(h, op, ty) => {op}(x, #k);
    /// The other end has been clamped already, which changes nothing at this one.
    #[either_arm]
    select_to_second_clamp: select(one_use icmp(p, x, #c), inner @ (other: smin | smax | umin | umax)(x, #a), #k)
        if extreme(p) == Some(opposite(other)) && is_same_bound(p, c, k) && selects_first(other).holds(k, a)
        && has(h, other, ty) => {opposite(other)}(inner, #k);
    #[either_arm]
    select_at_least_one: select(one_use icmp(eq, x, #0), #1, x) if has(h, G_UMAX, ty) => umax(x, #1);
    /// The constant is what the other arm would make of the limit.
    #[either_arm]
    select_to_clamped_sum: select(one_use icmp(p, x, #c), one_use add(x, #a), #k)
        if let Some(op) = extreme(p) && is_same_bound(p, c, &(k - a)) && has(h, op, ty) => add({op}(x, #(k - a)), #a);
    #[either_arm]
    select_to_clamped_cast: select(one_use icmp(p, x: T, #c), one_use (cast: zext | sext | trunc)(x), #k)
        if let Some(op) = extreme(p) && let Some(limit) = cast_limit(cast, p, c, k) && has(h, op, T) => cast({op}(x, #limit));
    /// A mask of the comparison chooses between the two.
    xor_to_min_max: xor(y, one_use and(one_use xor(x, y), one_use sext(icmp(p, x, y))))
        if let Some(op) = extreme(p) && has(h, op, ty) => {op}(x, y);
    add_to_min_max: add(y, one_use and(one_use sub(x, y), one_use sext(icmp(p, x, y))))
        if let Some(op) = extreme(p) && has(h, op, ty) => {op}(x, y);

    min_max_self:    (smin | smax | umin | umax)(x, x) => x;
    min_max_repeats: (op: smin | smax | umin | umax)(inner @ op(x, _), x) => inner;
    min_max_absorbs: (op: smin | smax | umin | umax)((other: smin | smax | umin | umax)(x, _), x)
        if selects_first(other) == selects_first(op).swapped() => x;
    min_max_constants: (op: smin | smax | umin | umax)(op(x, #a), #b)
        => op(x, #(if selects_first(op).holds(a, b) { a } else { b }));
    min_max_known: (op: smin | smax | umin | umax)(x, y)
        if h.compare_bits(selects_first(op), x, y) == Some(true) => x;
    min_max_at_limit: (op: smin | smax | umin | umax)(x, k @ #_)
        if h.compare_bits(selects_first(op).swapped(), x, k) == Some(true) => k;
    min_max_past_clamp: (op: smin | smax | umin | umax)((other: smin | smax | umin | umax)(_, #a), #b)
        if other == opposite(op) && selects_first(op).holds(b, a) => #b;
    min_max_of_pair: (op: smin | smax | umin | umax)(same @ op(x, y), (other: smin | smax | umin | umax)(x, y)) => same;
    min_max_shares: (op: smin | smax | umin | umax)(first @ op(x, _), one_use op(x, z)) => op(first, z);
    min_max_of_part: (op: umin | umax)(x, part @ (and | lshr)(x, _)) if let kept = if op == G_UMIN { part } else { x } => kept;
    min_max_of_whole: (op: umin | umax)(x, whole @ or(x, _)) if let kept = if op == G_UMIN { x } else { whole } => kept;
    min_max_of_step: (op: smin | smax)(x, moved @ add[nsw](x, #c))
        if let kept = if (op == G_SMAX) == c.is_negative() { x } else { moved } => kept;
    min_max_distributes: (op: smin | smax | umin | umax)(one_use (other: smin | smax | umin | umax)(x, y), one_use other(x, z))
        if other == opposite(op) => other(x, op(y, z));
    clamp_of_clamp: (op: smin | smax | umin | umax)(one_use (other: smin | smax | umin | umax)(one_use op(x, #a), #b), #c)
        if other == opposite(op) && selects_first(op).holds(c, a) && selects_first(op).holds(b, c) => other(op(x, #c), #b);
    other_extreme: sub(add(x, y), one_use (op: smin | smax | umin | umax)(x, y)) => {opposite(op)}(x, y);
    /// Between them the two hold both values.
    both_extremes: (op: add | and | or | xor)((low: smin | umin)(x, y), (high: smax | umax)(x, y))
        if high == opposite(low) => op(x, y);

    /// Inverting reverses the order, and extending or adding without a wrap keeps it.
    min_max_of_nots: (op: smin | smax | umin | umax)(one_use not(x), one_use not(y)) => not({opposite(op)}(x, y));
    not_of_clamped_not: not(one_use (op: smin | smax | umin | umax)(not(x), #c)) => {opposite(op)}(x, #(!c));
    min_max_of_extensions: (op: smin | smax | umin | umax)(one_use (extend: zext | sext)(x: T), one_use extend(y: T))
        if (extend == G_SEXT || !selects_first(op).is_signed()) && has(h, G_ICMP, T) => extend(op(x, y));
    signed_extreme_of_sums: (op: smin | smax)(one_use add[nsw](x, z), one_use add[nsw](y, z)) => add[nsw](op(x, y), z);
    unsigned_extreme_of_sums: (op: umin | umax)(one_use add[nuw](x, z), one_use add[nuw](y, z)) => add[nuw](op(x, y), z);
}

rules! {
    pub(crate) Magnitude;

    /// The condition may test either arm, and may go either way for zero, where the arms are equal.
    #[either_arm]
    select_to_abs: select(icmp(p, v, #c), x, n @ neg(x))
        if (v == x || v == n) && holds_if_positive(p, c) == Some(v == x) && has(h, G_ABS, ty)
        => abs(x);
    #[either_arm]
    select_to_negated_abs: select(one_use icmp(p, v, #c), x, n @ neg(x))
        if (v == x || v == n) && holds_if_positive(p, c) == Some(v == n) && has(h, G_ABS, ty)
        => neg(abs(x));
    select_to_abs_of_difference: select(icmp(sgt | sge, x, y), one_use sub[nsw](x, y), one_use sub[nsw](y, x))
        if has(h, G_ABS, ty) => abs(sub(x, y));
    mul_to_abs: mul(x, or(ashr(x, #(width - 1)), #1)) if has(h, G_ABS, ty) => abs(x);
    max_to_abs: smax(x, neg(x)) if has(h, G_ABS, ty) => abs(x);
    /// With the sign s spread over the width, (x + s) ^ s and (x ^ s) - s negate just the negative values.
    xor_to_abs: xor(add(x, s @ ashr(x, #(width - 1))), s) if has(h, G_ABS, ty) => abs(x);
    sub_to_abs: sub(xor(x, s @ ashr(x, #(width - 1))), s) if has(h, G_ABS, ty) => abs(x);
    add_to_abs: add(xor(x, ashr(x, #(width - 1))), lshr(x, #(width - 1))) if has(h, G_ABS, ty) => abs(x);
    sub_to_negated_abs: sub(s @ ashr(x, #(width - 1)), one_use xor(x, s)) if has(h, G_ABS, ty) => neg(abs(x));

    abs_of_either_sign:  abs(select(_, x, neg(x))) => abs(x);
    abs_of_abs:          abs(inner @ abs(_)) => inner;
    abs_of_neg:          abs(neg(x)) => abs(x);
    square_of_magnitude: mul(a @ abs(x), a) => mul(x, x);
    abs_of_non_negative: abs(x) if h.is_non_negative(x) => x;
}

/// The minimum or maximum that picks its first operand where `p` holds.
fn extreme(p: IntPredicate) -> Option<Opcode> {
    (!p.is_equality()).then_some(match (p.is_signed(), p.holds_for(Less)) {
        (true, true) => G_SMIN,
        (true, false) => G_SMAX,
        (false, true) => G_UMIN,
        (false, false) => G_UMAX,
    })
}

/// The comparison under which a minimum or maximum equals its first operand.
pub(crate) fn selects_first(opcode: Opcode) -> IntPredicate {
    match opcode {
        G_SMIN => IntPredicate::Sle,
        G_SMAX => IntPredicate::Sge,
        G_UMIN => IntPredicate::Ule,
        _ => IntPredicate::Uge,
    }
}

fn opposite(opcode: Opcode) -> Opcode {
    extreme(selects_first(opcode).swapped()).unwrap_or(opcode)
}

/// The results of clamping at `limit`, and the inputs that give the limit, unless that is every value.
pub(crate) fn clamped_values(opcode: Opcode, limit: &Int) -> (Option<Interval>, Option<Interval>) {
    let keeps = selects_first(opcode);
    (Interval::satisfying(keeps, limit), Interval::satisfying(keeps.swapped(), limit))
}

/// The limit next to `c` that `cast` takes to `k`.
fn cast_limit(cast: Opcode, p: IntPredicate, c: &Int, k: &Int) -> Option<Int> {
    let converted = |limit: &Int| {
        if cast == G_SEXT { limit.sext_or_trunc(k.width()) } else { limit.zext_or_trunc(k.width()) }
    };
    [c.clone(), c + 1, c - 1].into_iter().find(|limit| converted(limit) == *k && is_same_bound(p, c, limit))
}

/// Whether `k` is next to the place where the outcome of comparing with `c` changes.
fn is_same_bound(p: IntPredicate, c: &Int, k: &Int) -> bool {
    let changes_above = p.holds_for(Less) == p.holds_for(Equal);
    *k == c + if changes_above { 1 } else { -1 } && p.holds(k, c) != p.holds(c, c) || k == c
}

/// Whether a comparison with `c` holds for positive values, if it does the opposite for negative ones.
fn holds_if_positive(p: IntPredicate, c: &Int) -> Option<bool> {
    let holds = |value| p.holds(&Int::new(c.width(), value), c);
    (p.is_signed() && holds(1) != holds(-1)).then(|| holds(1))
}
