//! Shifts.

use crate::operands::{has, pays_to_skip, poison};
use gmir_combine::{CombinerHelper, rules};
use gmir_ir::opcodes::*;
use gmir_ir::{Int, Reg};

rules! {
    pub(crate) Shift;

    shift_zero: (shl | lshr | ashr | rotl | rotr)(x, #0) => x;
    shift_too_far: (shl | lshr | ashr)(_, n)
        if may_be_too_far(h, n, width) && h.known_bits(n).ones().saturating_u32() >= width => call poison(root);
    ashr_of_signs:        ashr(x, _) if h.may_know_bits(x) && h.sign_bits(x) == width => x;
    ashr_of_non_negative: ashr[exact?](x, n) if h.is_non_negative(x) => lshr[exact?](x, n);

    /// Shifts in one direction add up.
    shift_twice: (op: shl | lshr)(op(x, #a), #b) if a + b < width => op(x, #(a + b));
    ashr_twice:  ashr(ashr(x, #a), #b) => ashr(x, #((a + b).min(width - 1)));
    /// So they do through a truncation that drops only what the first has shifted in.
    lshr_across_trunc: lshr(one_use trunc(one_use lshr(x: T, #a)), #b)
        if a + width >= T.element_bits() && a + b < T.element_bits() => trunc(lshr(x, #(a + b)));
    ashr_across_trunc: ashr(one_use trunc(one_use (op: lshr | ashr)(x: T, #a)), #b)
        if a + width == T.element_bits() || op == G_ASHR && a + width > T.element_bits()
        => trunc(ashr(x, #((a + b).min(T.element_bits() - 1))));
    /// And through an extension whose new bits are all shifted out.
    shl_across_extension: shl(one_use (zext | sext | anyext)(one_use shl(x: T, #a)), #b)
        if b + T.element_bits() >= width && a + b < width => shl(anyext(x), #(a + b));

    /// A shift that loses nothing can be undone.
    shl_undoes_exact: shl((lshr | ashr)[exact](x, n), n) => x;
    lshr_undoes_nuw:  lshr(shl[nuw](x, n), n) => x;
    ashr_undoes_nsw:  ashr(shl[nsw](x, n), n) => x;
    shl_past_exact:   shl((lshr | ashr)[exact](x, #a), #b) if a < b => shl(x, #(b - a));
    shl_within_exact: shl((op: lshr | ashr)[exact](x, #a), #b) if a > b => op[exact](x, #(a - b));
    lshr_within_nuw:  lshr(shl[nuw](x, #a), #b) if a > b => shl[nuw](x, #(a - b));
    lshr_past_nuw:    lshr(shl[nuw](x, #a), #b) if a < b => lshr(x, #(b - a));
    ashr_within_nsw:  ashr(shl[nsw](x, #a), #b) if a > b => shl[nsw](x, #(a - b));
    ashr_past_nsw:    ashr(shl[nsw](x, #a), #b) if a < b => ashr(x, #(b - a));

    /// A constant can take the constant part of its shift at once.
    shift_of_shifted_constant: (op: shl | lshr | ashr)(one_use op(k @ #_, x), n @ #_) => op(op(k, n), x);
    sum_of_shls: (op: add | sub)(one_use shl(x, n), one_use shl(y, n)) => shl(op(x, y), n);
    /// The copies of the sign are inverted with it.
    not_of_shifted_not: not(one_use ashr(not(x), n)) => ashr(x, n);

    /// Otherwise, shifting there and back changes the bits at one end.
    clear_low_bits: shl(inner @ (lshr | ashr)(x, #n), #n)
        if let mask = Int::all_ones(width).shl(n) && pays_to_skip(h, inner, G_AND, &mask) => and(x, #mask);
    clear_high_bits: lshr(inner @ shl(x, #n), #n)
        if let mask = Int::all_ones(width).lshr(n) && pays_to_skip(h, inner, G_AND, &mask) => and(x, #mask);
    field_back_up: shl(one_use and(one_use lshr(x, #n), #m), #n) if h.profitability().is_cheap_immediate(G_AND, &m.shl(n))
        => and(x, #m.shl(n));
    field_back_down: lshr(one_use and(one_use shl(x, #n), #m), #n) => and(x, #m.lshr(n));
    shifted_one_back: lshr(shl(#1, n), n) => #1;
    shifts_to_sext_inreg: ashr(shl(x, #n), #n) if has(h, G_SEXT_INREG, ty) => sext_inreg(x; width - n);
}

/// Turns away the usual amounts, which are small constants or come from outside.
#[inline]
fn may_be_too_far(h: &CombinerHelper<'_>, amount: Reg, width: u32) -> bool {
    h.function()
        .constant(amount)
        .map_or_else(|| h.may_know_bits(amount), |value| value.saturating_u32() >= width)
}
