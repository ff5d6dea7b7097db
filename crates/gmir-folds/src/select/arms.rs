//! Selects whose arms are alike, or agree wherever the condition tells them apart.

use crate::extend::narrows_for_free;
use crate::interval::Interval;
use crate::operands::{has, is_constant, sign_test};
use core::cmp::Ordering::{Equal, Greater, Less};
use gmir_combine::{CombinerHelper, rules};
use gmir_ir::opcodes::*;
use gmir_ir::{Int, IntPredicate, Opcode, Reg};

rules! {
    pub(crate) SelectArms;

    /// The special case is what the general one gives anyway.
    #[either_arm]
    select_of_identity:
        select(icmp(eq, y, #c), x, f @ (op: add | sub | and | or | xor | smin | smax | umin | umax)(x, y))
        if *c == identity(op, width) => f;
    #[either_arm]
    select_of_no_shift: select(icmp(eq, n, #0), x, f @ (shl | lshr | ashr | rotl | rotr)(x, n)) => f;
    #[either_arm]
    select_of_no_funnel: select(icmp(eq, n, #0), x, one_use or(shl(x, n), lshr(y, sub(#width, n))))
        if has(h, G_FSHL, ty) => fshl(x, freeze(y), n);
    #[either_arm]
    select_of_no_bits: select(icmp(eq, x, #0), #0, one_use and(x, y)) => and(x, freeze(y));
    select_of_no_factor: select(icmp(eq, x, #0), #0, one_use mul(x, y)) => mul(x, freeze(y));
    #[either_arm]
    select_of_one_case: select(icmp(eq, x, #c), #t, (op: add | and | or | xor)(x, #k))
        if *t == evaluate(op, c, k) => op(x, #k);
    #[either_arm]
    select_of_shifted_zero: select(icmp(eq, x, #0), #0, f @ (shl | lshr | ashr)(x, #_)) => f;
    #[either_arm]
    select_of_permuted_zero: select(icmp(eq, x, #0), #0, f @ (abs | bswap | bitreverse | ctpop | zext | sext)(x)) => f;
    #[either_arm]
    select_of_negated_zero: select(icmp(eq, x, #0), #0, f @ neg(x)) => f;
    #[either_arm]
    select_of_count: select(icmp(eq, x: T, #0), #t, (op: ctlz | ctlz_zero_undef | cttz | cttz_zero_undef)(x))
        if t.is(T.element_bits().into())
        => {if op == G_CTLZ || op == G_CTLZ_ZERO_UNDEF { G_CTLZ } else { G_CTTZ }}(x);
    #[either_arm]
    select_of_no_difference: select(icmp(eq, x, y), #0, f @ (sub | xor)(x, y)) => f;
    #[either_arm]
    select_of_equal_operands: select(icmp(eq, x, y), x, f @ (and | smin | smax | umin | umax)(x, y)) => f;

    /// A bit is set or cleared only if it is not so already.
    #[either_arm]
    select_sets_bit: select(icmp(eq, and(x, #m), #0), (or | xor | add)(x, #m), x) if m.is_power_of_two() => or(x, #m);
    #[either_arm]
    select_clears_bit: select(icmp(eq, and(x, #m), #0), x, xor(x, #m)) if m.is_power_of_two() => and(x, #(!m));
    #[either_arm]
    select_clears_bits: select(icmp(eq, and(x, #m), #0), x, f @ and(x, #k)) if (!k).is_subset_of(m) => f;
    #[either_arm]
    select_keeps_set_bit: select(icmp(eq, and(x, #m), #0), x, or(x, #m)) if m.is_power_of_two() => x;
    #[either_arm]
    select_keeps_clear_bits: select(icmp(eq, and(x, #m), #0), and(x, #k), x) if (!k).is_subset_of(m) => x;
    #[either_arm]
    select_copies_bit: select(one_use icmp(eq, bit @ and(_: T, #m), #0), y: T, one_use (op: or | xor | add)(y, #k))
        if m.is_power_of_two() && k.is_power_of_two() && let from = m.trailing_zeros() && let to = k.trailing_zeros()
        => op(y, shl(lshr[exact](bit, #from), #to));

    /// Rounding up changes nothing that is aligned already.
    #[either_arm]
    select_rounds_up: select(icmp(eq, and(x, #low), #0), x, one_use and(add(x, #k), #m))
        if *m == !low && (low + 1).is_power_of_two() && (*k == low + 1 || k == low) => and(add(x, #low), #m);
    #[either_arm]
    select_rounds_down_and_up: select(icmp(eq, and(x, #low), #0), x, one_use add(and(x, #m), #k))
        if *m == !low && k.is_power_of_two() && *k == low + 1 => and(add(x, #low), #m);
    #[either_arm]
    select_moves_bit: select(one_use icmp(eq, bit @ and(_: T, #m), #0), #0, #k): T
        if m.is_power_of_two() && k.is_power_of_two() && let from = m.trailing_zeros() && let to = k.trailing_zeros()
        => shl(lshr[exact](bit, #from), #to);
    #[either_arm]
    select_inverts_negative: select(one_use icmp(p, x, #c), one_use not(x), x) if sign_test(p, c) == Some(true)
        => xor(x, ashr(x, #(width - 1)));
    #[either_arm]
    select_clears_sign: select(icmp(p, x, #c), t @ and(x, #m), x) if sign_test(p, c) == Some(true) && m.is_signed_max() => t;
    select_of_decrement: select(c: s1, one_use add(y, #-1), y) if !h.profitability().prefers_select_to_sext(ty) => add(y, sext(c));
    select_of_increment: select(c: s1, one_use add(y, #1), y) => add(y, zext(c));

    /// Within an arm, the condition settles another.
    select_within_bound: select(c @ icmp(p, x, #a), select(icmp(q, x, #b), t, f), y)
        if let Some(holds) = Interval::satisfying(p, a).and_then(|inside| inside.outcome(q, b))
        && let arm = if holds { t } else { f } => select(c, arm, y);
    select_beyond_bound: select(c @ icmp(p, x, #a), y, select(icmp(q, x, #b), t, f))
        if let Some(holds) = Interval::satisfying(p.inverse(), a).and_then(|outside| outside.outcome(q, b))
        && let arm = if holds { t } else { f } => select(c, y, arm);
    select_within_order: select(c @ icmp(p, x, z), select(icmp(q, x, z), t, f), y)
        if let Some(holds) = implied_outcome(p, q) && let arm = if holds { t } else { f } => select(c, arm, y);
    select_beyond_order: select(c @ icmp(p, x, z), y, select(icmp(q, x, z), t, f))
        if let Some(holds) = implied_outcome(p.inverse(), q) && let arm = if holds { t } else { f } => select(c, y, arm);
    /// Two selects that share an arm are one. Comparisons would have to leave the flags for that.
    select_if_both: select(c: s1, one_use select(d: s1, t, f), f) if !are_comparisons(h, c, d)
        => select(and(c, freeze(d)), t, f);
    select_if_either: select(c: s1, t, one_use select(d: s1, t, f)) if !are_comparisons(h, c, d)
        => select(or(c, freeze(d)), t, f);

    /// What is done to either arm can be done after the choice.
    select_of_casts: select(c, one_use (op: zext | sext)(x: T), one_use op(y: T)) if has(h, G_SELECT, T)
        => op(select(c, x, y));
    select_of_truncs: select(c, one_use trunc(x: T), one_use trunc(y: T)) if T.element_bits() <= h.function().data_model().pointer_bits
        && !narrows_for_free(h, x, ty, 0) && !narrows_for_free(h, y, ty, 0) => trunc(select(c, x, y));
    select_of_comparisons: select(c: s1, one_use icmp(p, x, z), one_use icmp(p, y, z)): s1 if !is_constant(h, x) && !is_constant(h, y)
        => icmp(p, select(c, x, y), z);
    select_of_selects: select(c, one_use select(d, x, y), one_use select(d, x, z)) => select(d, x, select(c, y, z));
    both_arms: (op: add | and | or | xor)(select(c, x, y), select(c, y, x)) => op(x, y);
    select_of_unaries: select(c, one_use (op: abs | bswap | bitreverse)(x), one_use op(y)) => op(select(c, x, y));
    select_of_binaries: select(c, one_use (op: add | sub | mul | and | or | xor | smin | smax | umin | umax)(x, z), one_use op(y, z))
        => op(select(c, x, y), z);
    select_of_subtrahends: select(c, one_use sub(z, x), one_use sub(z, y)) => sub(z, select(c, x, y));
    select_of_shifts: select(c, one_use (op: shl | lshr | ashr)(x, n), one_use op(y, n)) => op(select(c, x, y), n);
    select_of_amounts: select(c: s1, one_use (op: shl | lshr | ashr)(z, x: T), one_use op(z, y: T))
        if !is_constant(h, x) || !is_constant(h, y) => op(z, select(c, x, y));
}

/// The second operand with which `opcode` gives its first.
fn identity(opcode: Opcode, width: u32) -> Int {
    match opcode {
        G_AND | G_UMIN => Int::all_ones(width),
        G_SMIN => Int::signed_max(width),
        G_SMAX => Int::signed_min(width),
        _ => Int::zero(width),
    }
}

fn evaluate(opcode: Opcode, lhs: &Int, rhs: &Int) -> Int {
    match opcode {
        G_ADD => lhs + rhs,
        G_AND => lhs & rhs,
        G_OR => lhs | rhs,
        _ => lhs ^ rhs,
    }
}

/// The outcome of `q` on two values of which `p` holds.
fn implied_outcome(p: IntPredicate, q: IntPredicate) -> Option<bool> {
    let are_alike = p.is_equality() || q.is_equality() || p.is_signed() == q.is_signed();
    let mut outcomes = [Less, Equal, Greater]
        .into_iter()
        .filter(|&order| p.holds_for(order))
        .map(|order| q.holds_for(order));
    outcomes.next().filter(|&first| are_alike && outcomes.all(|other| other == first))
}

fn are_comparisons(h: &CombinerHelper<'_>, first: Reg, second: Reg) -> bool {
    [first, second].iter().any(|&condition| matches!(h.function().def_opcode(condition), G_ICMP | G_FCMP))
}
