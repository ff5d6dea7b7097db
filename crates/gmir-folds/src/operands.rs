//! Small routines that the rules of several topics share.

use gmir_combine::{CombinerHelper, FixedInt, Word};
use gmir_ir::opcodes::*;
use gmir_ir::{Inst, Int, IntPredicate, Llt, Opcode, Reg};

/// Whether the target has `opcode` at type `ty` and would not promote it, so that a rule may form it.
#[inline]
pub(crate) fn has(h: &CombinerHelper<'_>, opcode: Opcode, ty: Llt) -> bool {
    h.profitability().has_operation(opcode, ty) && h.profitability().promotion(opcode, ty).is_none()
}

/// Whether `reg` is an integer constant or a splat of one.
#[inline]
pub(crate) fn is_constant(h: &CombinerHelper<'_>, reg: Reg) -> bool {
    h.function().constant(reg).is_some()
}

/// Whether it is worth asking for the bits of `reg`. Most values come from memory or from outside.
#[inline]
pub(crate) fn may_know_bits(h: &CombinerHelper<'_>, reg: Reg) -> bool {
    let is_opaque = matches!(h.function().def_opcode(reg), G_LOAD | G_PARAMS | G_CALL | COPY_FROM_PHYSICAL);
    !is_opaque && !h.ty(reg).is_pointer()
}

/// Whether the lanes of `reg` fit a [`Word`].
#[inline]
pub(crate) fn fits_word(h: &CombinerHelper<'_>, reg: Reg) -> bool {
    h.ty(reg).element_bits() <= Word::MAX_BITS
}

/// Whether the sign bit of `reg` is known to be clear.
#[inline]
pub(crate) fn is_non_negative(h: &CombinerHelper<'_>, reg: Reg) -> bool {
    may_know_bits(h, reg)
        && if fits_word(h, reg) {
            h.known::<Word>(reg).is_non_negative()
        } else {
            h.known_bits(reg).is_non_negative()
        }
}

/// The outcome of comparing `lhs` with `rhs`, if their known bits settle it.
pub(crate) fn known_outcome(h: &CombinerHelper<'_>, p: IntPredicate, lhs: Reg, rhs: Reg) -> Option<bool> {
    let is_at_limit = |c: &Int| c.is_zero() || c.is_all_ones() || c.is_signed_min() || c.is_signed_max();
    // Nothing is known of most values, and then only a comparison with the end of a range can be settled.
    let may_be_settled = match (may_know_bits(h, lhs), h.function().constant(rhs)) {
        (true, _) => may_know_bits(h, rhs),
        (false, Some(constant)) => !p.is_equality() && is_at_limit(constant),
        (false, None) => false,
    };
    match may_be_settled {
        true if fits_word(h, lhs) => h.known::<Word>(lhs).compare(p, &h.known(rhs)),
        true => h.known_bits(lhs).compare(p, &h.known_bits(rhs)),
        false => None,
    }
}

/// Whether it pays to skip over `inner`, at the price of giving `opcode` the immediate `value`.
#[inline]
pub(crate) fn pays_to_skip(h: &CombinerHelper<'_>, inner: Reg, opcode: Opcode, value: &Int) -> bool {
    h.has_one_use(inner) || h.profitability().is_cheap_immediate(opcode, value)
}

/// Whether comparing with `c` tests the sign bit, and if so whether the comparison holds when it is set.
pub(crate) fn sign_test(p: IntPredicate, c: &Int) -> Option<bool> {
    let holds_if_negative = p.holds(&Int::all_ones(c.width()), c);
    (p.is_signed() && holds_if_negative != p.holds(&Int::zero(c.width()), c)).then_some(holds_if_negative)
}

/// The logarithm of a power of two.
#[inline]
pub(crate) fn log2(c: &Int) -> Option<u32> {
    c.is_power_of_two().then(|| c.trailing_zeros())
}

/// Replaces the result of `root`, which is always poison.
pub(crate) fn poison(h: &mut CombinerHelper<'_>, root: Inst) -> bool {
    h.replace_poison(h.function().results(root)[0])
}
