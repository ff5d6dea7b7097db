//! Small idioms that many expansions share.

use super::Expander;
use gmir_builder::Operand;
use gmir_ir::llt::S1;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, BooleanContent, Int, IntPredicate, Llt, Opcode, Reg};

/// How an opcode reads its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    fn pick<T>(self, signed: T, unsigned: T) -> T {
        if self == Self::Signed { signed } else { unsigned }
    }

    pub(crate) fn extension(self) -> Opcode {
        self.pick(G_SEXT, G_ZEXT)
    }

    pub(crate) fn less(self) -> IntPredicate {
        self.pick(IntPredicate::Slt, IntPredicate::Ult)
    }

    pub(crate) fn high_product(self) -> Opcode {
        self.pick(G_SMULH, G_UMULH)
    }

    pub(crate) fn division(self) -> Opcode {
        self.pick(G_SDIV, G_UDIV)
    }

    pub(crate) fn paired_division(self) -> Opcode {
        self.pick(G_SDIVREM, G_UDIVREM)
    }

    pub(crate) fn greatest(self, width: u32) -> Int {
        self.pick(Int::signed_max(width), Int::all_ones(width))
    }
}

impl Expander<'_> {
    /// `if_true` where `condition` holds and else `if_false`, at the type of `if_false`.
    pub fn choose(&mut self, condition: Reg, if_true: impl Into<Operand>, if_false: Reg) -> Reg {
        let ty = self.ty(if_false);
        self.select(ty, condition, if_true, if_false)
    }

    /// The extension that keeps a boolean of type `ty` true.
    pub fn boolean_extension(&self, ty: Llt) -> Opcode {
        match self.function().data_model().booleans(ty) {
            BooleanContent::ZeroOrOne => G_ZEXT,
            BooleanContent::ZeroOrAllOnes => G_SEXT,
        }
    }

    /// A boolean as one of type `ty`.
    pub fn resize_boolean(&mut self, ty: Llt, boolean: Reg) -> Reg {
        let extension = self.boolean_extension(ty);
        self.resize(extension, ty, boolean)
    }

    /// A boolean of any width, as one bit a lane.
    pub fn to_bit(&mut self, boolean: Reg) -> Reg {
        let ty = self.ty(boolean).with_element(S1);
        self.anyext_or_trunc(ty, boolean)
    }

    /// Whether the top bit of `value` is set.
    pub fn is_negative(&mut self, value: Reg) -> Reg {
        self.icmp(IntPredicate::Slt, value, 0)
    }

    /// The top bit of `value`, in every bit.
    pub fn sign_mask(&mut self, value: Reg) -> Reg {
        let top = self.ty(value).element_bits() - 1;
        self.ashr(value, top)
    }

    pub(crate) fn shift_right(&mut self, sign: Sign, value: Reg, amount: impl Into<Operand>) -> Reg {
        self.op(sign.pick(G_ASHR, G_LSHR), Llt::INVALID, &[value.into(), amount.into()], Attr::None, &[])[0]
    }

    /// Brings the lanes of `value` to `bits` bits, by `extension` if they must grow.
    pub(crate) fn extend_to(&mut self, extension: Opcode, bits: u32, value: Reg) -> Reg {
        let ty = self.ty(value).with_element_bits(bits);
        self.resize(extension, ty, value)
    }

    /// Brings `value` to the width of `ty`, with ones in any new bits.
    pub(crate) fn extend_with_ones(&mut self, ty: Llt, value: Reg) -> Reg {
        let (bits, resized) = (self.ty(value).element_bits(), self.anyext_or_trunc(ty, value));
        self.or(resized, !Int::low_bits(ty.element_bits(), bits.min(ty.element_bits())))
    }

    /// The address `offset` bytes after `base`.
    pub fn offset_address(&mut self, base: Reg, offset: u32) -> Reg {
        if offset == 0 { base } else { self.ptr_add(base, offset) }
    }
}
