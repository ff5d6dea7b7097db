//! Small routines that the rules of several topics share.

use gmir_combine::{CombinerHelper, FixedInt, Word};
use gmir_ir::opcodes::G_IMPLICIT_DEF;
use gmir_ir::{Inst, Int, IntPredicate, Llt, Opcode, Reg};

/// Whether the target has `opcode` at type `ty` and would not promote it, so that a rule may form it.
#[inline]
pub(crate) fn has(h: &CombinerHelper<'_>, opcode: Opcode, ty: Llt) -> bool {
    h.profitability().has_operation(opcode, ty) && h.profitability().promotion(opcode, ty).is_none()
}

/// Whether one instruction of the target does `opcode`, which is otherwise no better than its expansion.
#[inline]
pub(crate) fn has_instruction(h: &CombinerHelper<'_>, opcode: Opcode, ty: Llt) -> bool {
    h.profitability().has_instruction(opcode, ty)
}

/// Whether `reg` is an integer constant or a splat of one.
#[inline]
pub(crate) fn is_constant(h: &CombinerHelper<'_>, reg: Reg) -> bool {
    h.function().constant(reg).is_some()
}

/// Whether each use of `reg` picks a value of its own.
#[inline]
pub(crate) fn is_undef(h: &CombinerHelper<'_>, reg: Reg) -> bool {
    h.function().def_opcode(reg) == G_IMPLICIT_DEF
}

/// Whether the lanes of `reg` fit a [`Word`].
#[inline]
pub(crate) fn fits_word(h: &CombinerHelper<'_>, reg: Reg) -> bool {
    h.ty(reg).element_bits() <= Word::MAX_BITS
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
    h.replace_result_with_poison(root)
}
