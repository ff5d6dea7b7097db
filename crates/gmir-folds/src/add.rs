//! Sums and differences. Constants gather at the outermost operation, where they are added.

use crate::operands::{is_constant, pays_to_skip};
use gmir_combine::rules;
use gmir_ir::Int;
use gmir_ir::opcodes::G_ADD;

rules! {
    pub(crate) Add;

    add_zero: add(x, #0) => x;
    /// (x + a) + b = x + (a + b)
    add_constants: add[nuw?, nsw?](inner @ add[nuw?, nsw?](x, #a), #b)
        if pays_to_skip(h, inner, G_ADD, &(a + b)) => add[nuw?, nsw? if !sum_overflows(a, b)](x, #(a + b));
    /// (a - x) + b = (a + b) - x
    add_constant_to_sub: add(one_use sub(#a, x), #b) => sub(#(a + b), x);
    /// !x = -1 - x
    add_constant_to_not: add(one_use not(x), #c) => sub(#(c - 1), x);
    add_to_complement:   add(x, not(x)) => #-1;
    /// ((x + a) + y) + b = (x + y) + (a + b)
    add_constants_across: add(one_use (op: add | sub)(one_use add(x, #a), y), #b) => add(op(x, y), #(a + b));
    /// (x + a) + (y + b) = (x + y) + (a + b)
    add_of_offsets: add(one_use add(x, #a), one_use add(y, #b)) => add(add(x, y), #(a + b));
    /// (a - x) + (b - y) = (a + b) - (x + y)
    add_of_subs: add(one_use sub(#a, x), one_use sub(#b, y)) => sub(#(a + b), add(x, y));
    /// (x + a) * k + b = x * k + (a * k + b)
    add_across_mul: add(one_use mul(one_use add(x, #a), #k), #b) => add(mul(x, #k), #(a * k + b));
    add_across_shl: add(one_use shl(one_use add(x, #a), #n), #b) => add(shl(x, #n), #(a.shl(n) + b));

    /// x + -y = x - y
    add_neg:         add(x, neg(y)) if !is_constant(h, x) => sub(x, y);
    add_shifted_neg: add(x, one_use shl(one_use neg(y), n)) => sub(x, shl(y, n));

    /// A term that is both added and subtracted cancels.
    add_cancels:             add(x, sub(y, x)) => y;
    add_cancels_in_addend:   add(x, sub(y, add(x, z))) => sub(y, z);
    add_cancels_in_sum:      add(x, add(sub(y, x), z)) => add(y, z);
    add_cancels_in_minuend:  add(x, sub(sub(y, x), z)) => sub(y, z);
    add_cancels_between:     add(sub(x, y), sub(y, z)) => sub(x, z);
    /// Each bit is counted once for each operand that has it.
    add_of_and_and_or:       add(and(x, y), or(x, y)) => add(x, y);

    /// Without a carry a sum is an or, in which rotations and merged loads are found. A constant stays a
    /// summand, to meet other constants and addressing modes.
    add_disjoint: add(x @ (and | shl | lshr)(_, _), y)
        if h.may_know_bits(y) && !is_constant(h, y) && h.known_bits(x).is_disjoint(&h.known_bits(y))
        => or[disjoint](x, y);
}

rules! {
    pub(crate) Sub;

    sub_zero: sub(x, #0) => x;
    sub_self: sub(x, x) => #0;
    /// x - c = x + -c. The signed minimum is its own negation, so the two overflow for opposite signs of x.
    sub_constant: sub[nsw?](x, #c) => add[nsw? if !c.is_signed_min()](x, #(-c));
    /// -1 - x = !x
    sub_from_all_ones: sub(#-1, x) => not(x);
    /// a - (x + b) = (a - b) - x
    sub_offset_from_constant: sub(#a, one_use add(x, #b)) => sub(#(a - b), x);
    /// a - (b - x) = x + (a - b)
    sub_sub_from_constant: sub(#a, sub(#b, x)) => add(x, #(a - b));
    sub_not_from_constant: sub(#a, not(x)) => add(x, #(a + 1));
    /// (x + a) - (y + b) = (x - y) + (a - b)
    sub_of_offsets: sub(one_use add(x, #a), one_use add(y, #b)) => add(sub(x, y), #(a - b));

    /// x - -y = x + y
    sub_neg:     sub(x, neg(y)) => add(x, y);
    neg_of_sub:  neg(one_use sub(x, y)) => sub(y, x);
    sub_of_nots: sub(not(x), not(y)) => sub(y, x);
    /// Taking some of a value's bits away leaves the others.
    sub_masked:  sub(x, one_use and(x, #m)) => and(x, #(!m));

    /// A term that is both added and subtracted cancels.
    sub_of_add:                sub(add(x, y), y) => x;
    sub_of_sub:                sub(x, sub(x, y)) => y;
    sub_sum_from_term:         sub(x, add(x, y)) => neg(y);
    sub_minuend:               sub(sub(x, y), x) => neg(y);
    sub_cancels_in_sum:        sub(add(x, add(y, z)), y) => add(x, z);
    sub_cancels_in_addend:     sub(add(x, sub(y, z)), y) => sub(x, z);
    sub_cancels_in_subtrahend: sub(sub(x, sub(y, z)), z) => sub(x, y);
    sub_common_addend:         sub(add(x, y), add(x, z)) => sub(y, z);
    sub_common_minuend:        sub(sub(x, y), sub(x, z)) => sub(z, y);
    sub_common_subtrahend:     sub(sub(x, z), sub(y, z)) => sub(x, y);
}

fn sum_overflows(a: &Int, b: &Int) -> bool {
    a.is_negative() == b.is_negative() && (a + b).is_negative() != a.is_negative()
}
