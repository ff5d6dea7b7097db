//! What pays on AArch64.

use super::Isa;
use gmir_combine::Profitability;
use gmir_ir::llt::V2S64;
use gmir_ir::opcodes::*;
use gmir_ir::{Int, Llt, Opcode};

impl Profitability for Isa {
    fn has_operation(&self, opcode: Opcode, ty: Llt) -> bool {
        match opcode {
            G_ROTL | G_ROTR | G_FSHL | G_FSHR | G_UBFX | G_SBFX => is_word(ty),
            G_ICMP => !ty.is_scalar() || ty.bits() >= 32,
            G_UMULH | G_SMULH => ty.is_scalar() && ty.bits() == 64,
            G_FMA => matches!(ty.element_bits(), 32 | 64),
            _ => true,
        }
    }

    fn has_instruction(&self, opcode: Opcode, ty: Llt) -> bool {
        let fills_register = ty.is_vector() && matches!(ty.bits(), 64 | 128) && ty.element_bits() >= 8;
        match opcode {
            G_UADDO | G_SADDO | G_UMULO => is_word(ty),
            G_UADDSAT | G_SADDSAT | G_USUBSAT | G_SSUBSAT => fills_register,
            G_ABDS | G_ABDU | G_UAVGFLOOR | G_UAVGCEIL => fills_register && ty.element_bits() < 64,
            _ => false,
        }
    }

    fn is_cheap_immediate(&self, opcode: Opcode, value: &Int) -> bool {
        match opcode {
            G_ADD | G_SUB | G_PTR_ADD | G_ICMP => value.abs().to_u64().is_some_and(is_arithmetic_immediate),
            G_AND | G_OR | G_XOR => is_bitmask_immediate(value),
            G_SHL | G_LSHR | G_ASHR | G_ROTL | G_ROTR => true,
            _ => value.is_zero(),
        }
    }

    fn is_cheap_offset(&self, ty: Llt, offset: i64) -> bool {
        let size = i64::from(ty.bytes().max(1));
        (-256..256).contains(&offset) || offset % size == 0 && (0..4096).contains(&(offset / size))
    }

    fn has_symbol_offsets(&self) -> bool {
        true
    }

    fn is_fast_access(&self, ty: Llt, align: u64) -> bool {
        ty.bytes() <= self.widest_access().bytes()
            && (!self.is_strictly_aligned || align >= ty.bytes().into())
    }

    fn widest_access(&self) -> Llt {
        V2S64
    }

    /// Neighbouring accesses pair up.
    fn max_inline_accesses(&self) -> usize {
        8
    }

    fn prefers_mask_to_select(&self, ty: Llt) -> bool {
        !ty.is_scalar() || is_word(ty)
    }

    fn prefers_select_to_sext(&self, ty: Llt) -> bool {
        ty.is_scalar() && (2..=64).contains(&ty.bits())
    }

    fn can_mix_sign_types(&self, _: Llt, _: Llt) -> bool {
        false
    }

    fn is_free_conversion(&self, opcode: Opcode, from: Llt, to: Llt) -> bool {
        // Writing a 32-bit register clears the top half.
        let clears_top = opcode == G_ZEXT && (from.bits(), to.bits()) == (32, 64);
        from.is_scalar() && (matches!(opcode, G_TRUNC | G_ANYEXT) || clears_top)
    }
}

fn is_word(ty: Llt) -> bool {
    ty.is_scalar() && matches!(ty.bits(), 32 | 64)
}

/// Twelve bits, shifted left by twelve or not at all.
fn is_arithmetic_immediate(value: u64) -> bool {
    value & !0xfff == 0 || value & !0xff_f000 == 0
}

/// One rotated run of ones, repeated to fill a register.
fn is_bitmask_immediate(value: &Int) -> bool {
    let width = value.width().max(32).next_power_of_two();
    let fits = |extended: Int| {
        let Some(bits) = extended.to_u64().filter(|_| width <= 64) else { return false };
        let bits = if width == 32 { bits << 32 | bits } else { bits };
        let period =
            [2, 4, 8, 16, 32].into_iter().find(|&period| bits.rotate_left(period) == bits).unwrap_or(64);
        (bits ^ bits.rotate_left(1)).count_ones() == 2 * 64 / period
    };
    fits(value.zext_or_trunc(width)) || fits(value.sext_or_trunc(width))
}
