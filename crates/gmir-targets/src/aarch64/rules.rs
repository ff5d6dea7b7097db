//! Rewrites that pay only on AArch64.

use gmir_combine::rules;
use gmir_ir::IntPredicate::{Eq, Ne, Sle, Slt};
use gmir_ir::{Int, Llt};

rules! {
    pub(super) AArch64Rules;

    /// `tbz` tests the sign of a byte or a halfword where it stands, with no extension.
    aarch64_test_negative: icmp(p: slt | sge, x: T, #0) if is_subword(T)
        => icmp(if p == Slt { Ne } else { Eq }, and(anyext(x): s32, #sign_bit(T)), #0);
    aarch64_test_non_negative: icmp(p: sgt | sle, x: T, #-1) if is_subword(T)
        => icmp(if p == Sle { Ne } else { Eq }, and(anyext(x): s32, #sign_bit(T)), #0);
    /// `csetm` is a select.
    aarch64_compare_to_mask: sext(c @ icmp(_, _, _): s1) if h.profitability().prefers_select_to_sext(ty)
        => select(c, #-1, #0);
}

fn is_subword(ty: Llt) -> bool {
    ty.is_scalar() && (2..32).contains(&ty.bits())
}

fn sign_bit(ty: Llt) -> Int {
    Int::one_bit(32, ty.bits() - 1)
}
