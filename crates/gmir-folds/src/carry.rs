//! Arithmetic with a carry or an overflow that is unused or known.

use gmir_combine::{CombinerHelper, rules};
use gmir_ir::opcodes::*;
use gmir_ir::{IntPredicate, Opcode, Reg};

rules! {
    pub(crate) Carry;

    addo_unused: (uaddo | saddo)(x, y) => (add(x, y), _);
    subo_unused: (usubo | ssubo)(x, y) => (sub(x, y), _);
    mulo_unused: (umulo | smulo)(x, y) => (mul(x, y), _);
    /// A subtraction borrows just when it takes away more than there is.
    borrow_only: usubo(x, y) => (_, icmp(ult, x, y));

    addo_zero: (uaddo | saddo | usubo | ssubo)(x, #0) => (x, #false);
    subo_self: (usubo | ssubo)(x, x) => (#0, #false);
    mulo_zero: (umulo | smulo)(_, #0) => (#0, #false);
    /// Read as signed, the constant is negative in a type that only just holds it.
    umulo_one: umulo(x, #1) => (x, #false);
    smulo_one: smulo(x, #1) if width > 1 => (x, #false);
    umulo_two: umulo(x, #2) => uaddo(x, x);
    smulo_two: smulo(x, #2) if width > 2 => saddo(x, x);

    no_carry_in: (op: uadde | sadde | usube | ssube)(x, y, #false) => {without_carry_in(op)}(x, y);

    /// The operands are too small to overflow.
    uaddo_fits: uaddo(x, y) if never_carries(h, x, y) => (add[nuw](x, y), #false);
    saddo_fits: saddo(x, y) if h.sign_bits(x) > 1 && h.sign_bits(y) > 1 => (add[nsw](x, y), #false);
    ssubo_fits: ssubo(x, y) if h.sign_bits(x) > 1 && h.sign_bits(y) > 1 => (sub[nsw](x, y), #false);
    smulo_fits: smulo(x, y) if h.sign_bits(x) + h.sign_bits(y) > width + 1 => (mul[nsw](x, y), #false);
    umulo_fits: umulo(x, y) if h.known_bits(x).leading_zeros() + h.known_bits(y).leading_zeros() >= width
        => (mul[nuw](x, y), #false);
    usubo_from_all_ones: usubo(#-1, x) => (not(x), #false);
    usubo_known: usubo(x, y) if let Some(borrows) = h.compare_bits(IntPredicate::Ult, x, y)
        => (sub(x, y), #borrows);

    /// It comes back to a value that fitted.
    saddo_undoes_sum: saddo(add[nsw](x, #a), #b) if *b == -a && !a.is_signed_min() => (x, #false);

    saturating_zero: (uaddsat | saddsat | usubsat | ssubsat | ushlsat | sshlsat)(x, #0) => x;
    saturating_self: (usubsat | ssubsat)(x, x) => #0;
    uaddsat_fits:    uaddsat(x, y) if never_carries(h, x, y) => add[nuw](x, y);
}

fn without_carry_in(opcode: Opcode) -> Opcode {
    match opcode {
        G_UADDE => G_UADDO,
        G_SADDE => G_SADDO,
        G_USUBE => G_USUBO,
        _ => G_SSUBO,
    }
}

fn never_carries(h: &CombinerHelper<'_>, x: Reg, y: Reg) -> bool {
    let headroom = !h.known_bits(x).unsigned_max();
    h.known_bits(y).unsigned_max().unsigned_cmp(&headroom).is_le()
}
