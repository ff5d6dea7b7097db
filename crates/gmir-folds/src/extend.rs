//! Extensions and truncations.

use crate::operands::{has, is_constant};
use gmir_combine::{CombinerHelper, rules};
use gmir_ir::opcodes::*;
use gmir_ir::{Int, Llt, Reg};

rules! {
    pub(crate) Extend;

    /// Two conversions are one. Other users of an anyext must go on seeing the same arbitrary bits.
    extend_zext:     (zext | sext | anyext)(zext(x)) => zext(x);
    extend_sext:     (sext | anyext)(sext(x)) => sext(x);
    extend_anyext:   (op: zext | sext | anyext)(one_use anyext(x)) => op(x);
    trunc_twice:     trunc(trunc(x)) => trunc(x);
    trunc_of_zext:   trunc(zext(x)) => zext_or_trunc(x);
    trunc_of_sext:   trunc(sext(x)) => sext_or_trunc(x);
    trunc_of_anyext: trunc(wide @ anyext(x: T)) if width <= T.element_bits() || h.has_one_use(wide)
        => anyext_or_trunc(x);
    anyext_of_trunc: anyext(trunc(x)) => anyext_or_trunc(x);

    /// An assertion that nothing else uses is not worth keeping two conversions apart.
    extend_past_assertion:
        (op: zext | sext | anyext)(one_use (assert_zext | assert_sext)(inner @ (zext | sext | anyext)(_); _)) => op(inner);
    anyext_past_assertion: anyext(one_use (assert_zext | assert_sext)(trunc(x); _)) => anyext_or_trunc(x);

    /// The extension puts back what the truncation has dropped.
    zext_undoes_trunc: zext(trunc(x: W): N)
        if h.may_know_bits(x) && h.known_bits(x).leading_zeros() >= dropped(W, N) => zext_or_trunc(x);
    sext_undoes_trunc: sext(trunc(x: W): N) if h.may_know_bits(x) && h.sign_bits(x) > dropped(W, N)
        => sext_or_trunc(x);
    zext_undoes_nuw: zext(trunc[nuw](x)) => zext_or_trunc(x);
    sext_undoes_nsw: sext(trunc[nsw](x)) => sext_or_trunc(x);
    /// Otherwise the value can stay in its own type.
    zext_to_mask: zext(trunc(x: W): N): W if !h.profitability().is_free_conversion(G_ZEXT, N, W)
        => and(x, #Int::low_bits(width, N.element_bits()));
    sext_to_inreg: sext(trunc(x: W): N): W if has(h, G_SEXT_INREG, W) => sext_inreg(x; N.element_bits());
    sext_of_non_negative: sext(x) if h.is_non_negative(x) => zext(x);

    /// The extension is done after all.
    mask_to_zext:  and(anyext(x: T), #m) if *m == Int::low_bits(width, T.element_bits()) => zext(x);
    inreg_to_sext: sext_inreg((anyext | zext)(x: T); n) if n == T.element_bits() => sext(x);
    /// The bit to extend is a copy of the sign of x.
    inreg_to_ashr: sext_inreg(lshr(x, #a); n) if a + n <= width && h.sign_bits(x) > width - a - n
        => ashr(x, #a);
    /// A boolean extended one way is the negation of one extended the other.
    neg_of_zext: neg(one_use zext(b: s1)) => sext(b);
    neg_of_sext: neg(one_use sext(b: s1)) => zext(b);

    /// The low bits of these operations depend only on the low bits of their operands.
    narrow_binary: trunc(one_use (op: add | sub | mul | and | or | xor)(x, y))
        if pays_to_narrow(h, x, y, ty) && has(h, op, ty) => op(trunc(x), trunc(y));
    narrow_shl: trunc(one_use shl(x, #n))
        if n < width && narrows_for_free(h, x, ty, DEPTH) && has(h, G_SHL, ty)
        => shl(trunc(x), #n);
    narrow_select: trunc(one_use select(c, t, f))
        if narrows_for_free(h, t, ty, 0) && narrows_for_free(h, f, ty, 0) => select(c, trunc(t), trunc(f));
    /// A shift of an extended value brings in the bits that the narrow shift would.
    narrow_lshr: trunc(one_use lshr(zext(x: T), #n)): T if n < width && has(h, G_LSHR, T) => lshr(x, #n);
    narrow_ashr: trunc(one_use (lshr | ashr)(sext(x: T): W, #n)): T
        if n < width && n <= dropped(W, T) && has(h, G_ASHR, T) => ashr(x, #n);
    narrow_magnitude: trunc(one_use abs(sext(x: T))): T if has(h, G_ICMP, T) => abs(x);
    /// Narrow divisions are faster.
    narrow_division: (op: udiv | urem)(one_use zext(x: T), one_use zext(y: T)) if has(h, op, T)
        => zext(op(x, y));
}

/// How many operations may lie between a truncation and the extensions that it cancels.
const DEPTH: u32 = 2;

fn dropped(wide: Llt, narrow: Llt) -> u32 {
    wide.element_bits() - narrow.element_bits()
}

/// Whether truncating both operands to `ty` leaves fewer conversions than truncating their result.
pub(crate) fn pays_to_narrow(h: &CombinerHelper<'_>, x: Reg, y: Reg, ty: Llt) -> bool {
    let cancels = |reg| h.has_one_use(reg) && extended(h, reg).is_some_and(|narrow| h.ty(narrow) == ty);
    narrows_for_free(h, x, ty, DEPTH) && narrows_for_free(h, y, ty, DEPTH) || cancels(x) || cancels(y)
}

/// Whether other rules make `trunc(reg)` without one more instruction.
pub(crate) fn narrows_for_free(h: &CombinerHelper<'_>, reg: Reg, ty: Llt, depth: u32) -> bool {
    let function = h.function();
    match function.def(reg).map(|def| (function.opcode(def), function.inputs(def))) {
        Some((G_ZEXT | G_SEXT | G_ANYEXT, &[x])) => h.ty(x) == ty || h.has_one_use(reg),
        Some((opcode @ (G_ADD | G_SUB | G_MUL | G_AND | G_OR | G_XOR), inputs)) if depth > 0 => {
            h.has_one_use(reg)
                && inputs.iter().all(|&input| narrows_for_free(h, input, ty, depth - 1))
                && has(h, opcode, ty)
        }
        _ => is_constant(h, reg),
    }
}

/// The value that `reg` extends.
fn extended(h: &CombinerHelper<'_>, reg: Reg) -> Option<Reg> {
    let function = h.function();
    let is_extension = |&def: &_| matches!(function.opcode(def), G_ZEXT | G_SEXT | G_ANYEXT);
    function.def(reg).filter(is_extension).map(|def| function.inputs(def)[0])
}
