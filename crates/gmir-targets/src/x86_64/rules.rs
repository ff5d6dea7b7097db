//! Rewrites that pay only on x86-64.

use gmir_combine::rules;

rules! {
    pub(super) X86Rules;

    /// LLVM's selector gives this one extension a register class that its conditional move does not take.
    /// Any other use of it must go on seeing the same open bits.
    x86_extend_true_arm:  select(c, one_use anyext(x: s16), f): s32 => select(c, zext(x), f);
    x86_extend_false_arm: select(c, t, one_use anyext(x: s16)): s32 => select(c, t, zext(x));
}
