//! Identities of single bits, signs and counts.

use crate::operands::{has, is_constant, log2};
use gmir_combine::rules;
use gmir_ir::Int;
use gmir_ir::opcodes::*;

rules! {
    pub(crate) BitTricks;

    /// Every value but zero is negative, or its negation is.
    sign_of_either_sign: (op: lshr | ashr)(one_use or(x, one_use neg(x)), #(width - 1))
        => {if op == G_LSHR { G_ZEXT } else { G_SEXT }}(icmp(ne, x, #0));
    neg_of_sign: neg(one_use (op: lshr | ashr)(x, #n)) if n + 1 == width
        => {if op == G_LSHR { G_ASHR } else { G_LSHR }}(x, #n);
    neg_of_low_bit: neg(one_use and(x, #1)) if has(h, G_SEXT_INREG, ty) => sext_inreg(x; 1);
    /// Flipping a field's sign and taking its weight away extends it.
    flip_to_sext_inreg: add(one_use xor(x, #sign), #k) if *k == -sign && let Some(n) = log2(sign)
        && h.known_bits(x).leading_zeros() >= width - 1 - n && has(h, G_SEXT_INREG, ty) => sext_inreg(x; n + 1);
    /// Adding the sign bit flips it.
    flip_sign_of_sum: xor(one_use add(x, #a), #b) if b.is_signed_min() => add(x, #(a + b));
    add_to_flipped_sign: add(one_use xor(x, #a), #b) if a.is_signed_min() => add(x, #(a + b));
    /// A sum without a carry has changed only bits that the mask drops.
    mask_drops_offset: and(add(x, #a), #m) if (a & m).is_zero() && h.may_know_bits(x)
        && a.is_subset_of(h.known_bits(x).zeros()) => and(x, #m);
    /// Taking some of a mask's bits away flips them.
    sub_from_mask: sub(#m, x) if (m + 1).is_power_of_two() && !m.is_zero() && h.may_know_bits(x)
        && (!m).is_subset_of(h.known_bits(x).zeros()) => xor(x, #m);
    clear_lowest_bit: (sub | xor)(x, one_use and(x, one_use neg(x))) => and(x, add(x, #-1));
    low_bit_of_magnitude: and(one_use abs(x), #1) => and(x, #1);
    low_bit_of_neg:       and(neg(x), #1) => and(x, #1);
    low_bit_of_square:    and(mul(x, x), #1) => and(x, #1);
    round_up_by_neg: add(x, one_use and(one_use neg(x), #m)) if (m + 1).is_power_of_two() => and(add(x, #m), #(!m));
    /// Only zero borrows from beyond its sign.
    sign_of_borrow: lshr(one_use and(one_use not(x), one_use add(x, #-1)), #(width - 1)) => zext(icmp(eq, x, #0));
    sign_of_not_flipped: xor(one_use lshr(not(x), #n), #1) if n + 1 == width => lshr(x, #n);

    extensions_cancel: add(zext(b: s1), sext(b)) => #0;
    mul_by_boolean: mul(x, one_use zext(b: s1)) if !is_constant(h, x) => and(x, sext(b));

    /// One end of a value is the other end of its reversal.
    top_of_reversal: lshr(one_use (op: bswap | bitreverse)(x), #n)
        if n + if op == G_BSWAP { 8 } else { 1 } == width => and(x, #Int::low_bits(width, width - n));
    low_byte_of_swap: and(one_use bswap(x), #0xff) => lshr(x, #(width - 8));
    logic_between_swaps: bswap(one_use (op: and | or | xor)(one_use bswap(x), #c)) => op(x, #c.reverse(8));
    count_of_reversal: (op: ctlz | cttz)(one_use bitreverse(x)) => {if op == G_CTLZ { G_CTTZ } else { G_CTLZ }}(x);
    ones_of_reversal: ctpop((bswap | bitreverse)(x)) => ctpop(x);
    /// These keep the lowest set bit.
    trailing_zeros_of_neg: cttz(neg(x)) => cttz(x);
    trailing_zeros_of_abs: cttz(abs(x)) => cttz(x);
    trailing_zeros_of_lowest_bit: cttz(and(x, neg(x))) => cttz(x);
    ones_below_lowest_bit: ctpop(one_use and(not(x), add(x, #-1))) => cttz(x);
}
