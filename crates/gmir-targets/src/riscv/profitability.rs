//! What pays on RISC-V.

use super::{Features, Isa};
use gmir_combine::Profitability;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Function, Inst, Int, Llt, Opcode};

fn fits_in_twelve_bits(value: i64) -> bool {
    (-2048..2048).contains(&value)
}

impl Profitability for Isa {
    fn has_operation(&self, opcode: Opcode, ty: Llt) -> bool {
        match opcode {
            G_ROTL | G_ROTR => self.has(Features::ZBB) && ty == self.word,
            G_SMIN | G_SMAX | G_UMIN | G_UMAX | G_BSWAP | G_CTLZ | G_CTTZ | G_CTPOP => {
                self.has(Features::ZBB)
            }
            G_FSHL | G_FSHR | G_UBFX | G_SBFX => false,
            G_UMULH | G_SMULH => self.has_operation(G_MUL, ty) && ty == self.word,
            G_MUL => self.has(Features::M) || self.has_only_products,
            G_UDIV | G_SDIV | G_UREM | G_SREM => self.has(Features::M),
            G_FMA => self.floats().any(|float| float == ty),
            _ => true,
        }
    }

    fn is_cheap_immediate(&self, opcode: Opcode, value: &Int) -> bool {
        match opcode {
            G_ADD | G_PTR_ADD | G_AND | G_OR | G_XOR => value.to_i64().is_some_and(fits_in_twelve_bits),
            G_SUB => value.to_i64().is_some_and(|value| fits_in_twelve_bits(value.wrapping_neg())),
            G_SHL | G_LSHR | G_ASHR | G_ROTL | G_ROTR => true,
            // A branch compares two registers, of which one may be the zero register.
            _ => value.is_zero(),
        }
    }

    fn is_cheap_offset(&self, _: Llt, offset: i64) -> bool {
        fits_in_twelve_bits(offset)
    }

    fn is_fast_access(&self, ty: Llt, align: u64) -> bool {
        ty.bits() <= self.word.bits() && align >= ty.bytes().into()
    }

    fn widest_access(&self) -> Llt {
        self.word
    }

    /// A select is itself a branch.
    fn branch_cost(&self) -> u32 {
        0
    }

    fn is_free_conversion(&self, opcode: Opcode, from: Llt, to: Llt) -> bool {
        // The 32-bit instructions of RV64 extend their results.
        let is_implicit = self.is_64_bit() && opcode == G_SEXT && (from.bits(), to.bits()) == (32, 64);
        from.is_scalar() && (matches!(opcode, G_TRUNC | G_ANYEXT) || is_implicit)
    }
}

/// A constant takes one instruction for its low twelve bits and one for the twenty above. A longer one takes more.
pub(super) fn rematerialization_cost(function: &Function, inst: Inst) -> u32 {
    let cost = |value: &Int| match value.to_i64().map(i32::try_from) {
        Some(Ok(value)) if fits_in_twelve_bits(value.into()) || value.trailing_zeros() >= 12 => 1,
        Some(Ok(_)) => 2,
        _ => 4,
    };
    match function[inst].attr() {
        Attr::Int(value) => cost(&function[value]),
        Attr::Float(bits) => cost(&function[bits]) + 1,
        Attr::Symbol(_) => 2,
        _ => 1,
    }
}
