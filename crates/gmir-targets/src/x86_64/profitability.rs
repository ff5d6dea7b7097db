//! What pays on x86-64.

use super::{Features, Isa};
use gmir_combine::Profitability;
use gmir_ir::llt::{S1, S16, S32};
use gmir_ir::opcodes::*;
use gmir_ir::{Function, Inst, Int, Llt, Opcode};

impl Profitability for Isa {
    fn has_operation(&self, opcode: Opcode, ty: Llt) -> bool {
        match opcode {
            G_ROTL | G_ROTR => super::INTEGERS.contains(&ty),
            G_FSHL | G_FSHR | G_UBFX | G_SBFX => false,
            // The machine has none of these, and LLVM's legalizer does not lower them.
            G_ABS | G_FMINNUM | G_FMAXNUM | G_FMINIMUM | G_FMAXIMUM => false,
            G_UMULH => ty.is_scalar() && matches!(ty.bits(), 32 | 64),
            // LLVM's legalizer calls it legal, and its selector then drops the result.
            G_SMULH => false,
            G_CTPOP => self.features.contains(Features::POPCNT),
            G_FMA => self.features.contains(Features::FMA) && matches!(ty.element_bits(), 32 | 64),
            _ => true,
        }
    }

    /// A 16-bit instruction needs a prefix that can stall the decoder, and it merges into its old register.
    fn promotion(&self, opcode: Opcode, ty: Llt) -> Option<Llt> {
        let is_slow =
            matches!(opcode, G_ADD | G_SUB | G_MUL | G_AND | G_OR | G_XOR | G_SHL | G_LSHR | G_ASHR);
        (is_slow && ty == S16).then_some(S32)
    }

    fn is_cheap_immediate(&self, opcode: Opcode, value: &Int) -> bool {
        let takes_one = !matches!(opcode, G_SDIV | G_UDIV | G_SREM | G_UREM | G_UMULH | G_SMULH | G_SELECT);
        takes_one && value.to_i64().is_some_and(|value| i32::try_from(value).is_ok())
    }

    fn is_cheap_offset(&self, _: Llt, offset: i64) -> bool {
        i32::try_from(offset).is_ok()
    }

    fn can_mix_sign_types(&self, _: Llt, _: Llt) -> bool {
        false
    }

    fn is_beyond_llc(&self, function: &Function, inst: Inst) -> bool {
        match function.opcode(inst) {
            G_ROTL | G_ROTR => true,
            G_SEXT => function.ty(function.inputs(inst)[0]) == S1,
            _ => false,
        }
    }

    fn is_free_conversion(&self, opcode: Opcode, from: Llt, to: Llt) -> bool {
        // Writing a 32-bit register clears the top half.
        let clears_top = opcode == G_ZEXT && (from.bits(), to.bits()) == (32, 64);
        from.is_scalar() && (matches!(opcode, G_TRUNC | G_ANYEXT) || clears_top)
    }
}
