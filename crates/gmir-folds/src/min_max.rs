//! Minimum, maximum and magnitude, and the selects that spell them.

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
    select_to_clamp: select(one_use icmp(p, x, #c), x, #k)
        if let Some(op) = extreme(p) && is_same_bound(p, c, k) && has(h, op, ty) => {op}(x, #k);
    select_to_clamp_inverted: select(one_use icmp(p, x, #c), #k, x)
        if let Some(op) = extreme(p.inverse()) && is_same_bound(p, c, k) && has(h, op, ty)
        => {op}(x, #k);

    min_max_self:    (smin | smax | umin | umax)(x, x) => x;
    min_max_repeats: (op: smin | smax | umin | umax)(inner @ op(x, _), x) => inner;
    min_max_absorbs: (op: smin | smax | umin | umax)((other: smin | smax | umin | umax)(x, _), x)
        if picks_first(other) == picks_first(op).swapped() => x;
    min_max_constants: (op: smin | smax | umin | umax)(op(x, #a), #b)
        => op(x, #(if picks_first(op).holds(a, b) { a } else { b }));
    min_max_known: (op: smin | smax | umin | umax)(x, y)
        if h.compare_bits(picks_first(op), x, y) == Some(true) => x;
    min_max_at_limit: (op: smin | smax | umin | umax)(x, k @ #_)
        if h.compare_bits(picks_first(op).swapped(), x, k) == Some(true) => k;
}

rules! {
    pub(crate) Magnitude;

    /// The condition may test either arm, and may go either way for zero, where the arms are equal.
    select_to_abs: select(icmp(p, v, #c), x, n @ neg(x))
        if (v == x || v == n) && holds_if_positive(p, c) == Some(v == x) && has(h, G_ABS, ty)
        => abs(x);
    select_to_abs_inverted: select(icmp(p, v, #c), n @ neg(x), x)
        if (v == x || v == n) && holds_if_positive(p, c) == Some(v == n) && has(h, G_ABS, ty)
        => abs(x);
    select_to_negated_abs: select(one_use icmp(p, v, #c), x, n @ neg(x))
        if (v == x || v == n) && holds_if_positive(p, c) == Some(v == n) && has(h, G_ABS, ty)
        => neg(abs(x));
    select_to_negated_abs_inverted: select(one_use icmp(p, v, #c), n @ neg(x), x)
        if (v == x || v == n) && holds_if_positive(p, c) == Some(v == x) && has(h, G_ABS, ty)
        => neg(abs(x));
    max_to_abs: smax(x, neg(x)) if has(h, G_ABS, ty) => abs(x);
    /// With the sign s spread over the width, (x + s) ^ s and (x ^ s) - s negate just the negative values.
    xor_to_abs: xor(add(x, s @ ashr(x, #(width - 1))), s) if has(h, G_ABS, ty) => abs(x);
    sub_to_abs: sub(xor(x, s @ ashr(x, #(width - 1))), s) if has(h, G_ABS, ty) => abs(x);

    abs_of_abs:          abs(inner @ abs(_)) => inner;
    abs_of_neg:          abs(neg(x)) => abs(x);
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
fn picks_first(opcode: Opcode) -> IntPredicate {
    match opcode {
        G_SMIN => IntPredicate::Sle,
        G_SMAX => IntPredicate::Sge,
        G_UMIN => IntPredicate::Ule,
        _ => IntPredicate::Uge,
    }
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
