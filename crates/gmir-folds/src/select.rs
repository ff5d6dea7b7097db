//! Selects in general.

pub(crate) mod arms;
pub(crate) mod constants;

use crate::operands::{log2, sign_test};
use gmir_combine::rules;

rules! {
    /// These come before the rules for particular arms.
    pub(crate) Select;

    select_same_arms: select(_, x, x) => x;
    select_on_true:   select(#true, t, _) => t;
    select_on_false:  select(#false, _, f) => f;
    #[wide_booleans]
    select_on_not:    select(xor(c, #true), t, f) => select(c, f, t);

    /// Within an arm, the condition is known.
    select_in_true_arm:  select(c, select(c, t, _), f) => select(c, t, f);
    select_in_false_arm: select(c, t, select(c, _, f)) => select(c, t, f);
    select_if_equal:     select(icmp(eq, t, f), t, f) => f;
    select_if_unequal:   select(icmp(ne, t, f), t, f) => t;

    /// An operation on one of two constants gives one of two constants.
    binary_of_select: (op: add | mul | and | or | xor)(one_use select(c, t @ #_, f @ #_), k @ #_)
        => select(c, op(t, k), op(f, k));
    shift_of_select: (op: shl | lshr | ashr)(one_use select(c, t @ #_, f @ #_), k @ #_)
        => select(c, op(t, k), op(f, k));
    cast_of_select:  (op: zext | sext | trunc)(one_use select(c, t @ #_, f @ #_)) => select(c, op(t), op(f));
    compare_select:  icmp(p, select(c: T, #t, #f), #k): T => select(c, #p.holds(t, k), #p.holds(f, k));
}

rules! {
    /// A condition that is one bit of a value, spread over the width, masks the arm that is not zero.
    pub(crate) SelectToMask;

    select_if_negative: select(one_use icmp(p, x: T, #c), y: T, #0)
        if sign_test(p, c) == Some(true) && h.profitability().prefers_mask_to_select(ty)
        => and(ashr(x, #(width - 1)), freeze(y));
    select_unless_non_negative: select(one_use icmp(p, x: T, #c), #0, y: T)
        if sign_test(p, c) == Some(false) && h.profitability().prefers_mask_to_select(ty)
        => and(ashr(x, #(width - 1)), freeze(y));
    select_if_bit_set: select(one_use icmp(ne, one_use and(x: T, #m), #0), y: T, #0)
        if let Some(n) = log2(m) && h.profitability().prefers_mask_to_select(ty)
        => and(ashr(shl(x, #(width - 1 - n)), #(width - 1)), freeze(y));
    select_unless_bit_clear: select(one_use icmp(eq, one_use and(x: T, #m), #0), #0, y: T)
        if let Some(n) = log2(m) && h.profitability().prefers_mask_to_select(ty)
        => and(ashr(shl(x, #(width - 1 - n)), #(width - 1)), freeze(y));
}
