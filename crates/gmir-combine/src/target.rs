//! What the combiner asks of a target.

use gmir_ir::{Function, Inst, Int, Llt, Opcode};

/// A target, as the combiner sees it.
pub trait CombineTarget {
    /// Whether `inst` may stand in a legalized function.
    fn is_legal(&self, function: &Function, inst: Inst) -> bool;

    /// What pays on the target.
    fn profitability(&self) -> &dyn Profitability {
        &NoTarget
    }
}

/// What pays on a machine. No answer can change what a function means. The defaults favour fewer generic instructions.
pub trait Profitability {
    /// Whether `opcode` at type `ty` is about as cheap as any other way to compute it, so that rules may form it.
    fn has_operation(&self, opcode: Opcode, ty: Llt) -> bool {
        _ = (opcode, ty);
        true
    }

    /// Whether one instruction does `opcode` at `ty`, or nearly so. Only then do rules form a saturating sum, a distance,
    /// a mean, or an operation that reports its overflow.
    fn has_instruction(&self, opcode: Opcode, ty: Llt) -> bool {
        _ = (opcode, ty);
        false
    }

    /// The wider type in which to do the arithmetic or logic `opcode`, if it is slow at the scalar type `ty`.
    ///
    /// Only types of fewer than 32 bits are promoted.
    fn promotion(&self, opcode: Opcode, ty: Llt) -> Option<Llt> {
        _ = (opcode, ty);
        None
    }

    /// Whether `value` costs nothing as the last input of `opcode`.
    fn is_cheap_immediate(&self, opcode: Opcode, value: &Int) -> bool {
        _ = (opcode, value);
        true
    }

    /// Whether a load or store of a `ty` can add `offset` to its address for nothing.
    fn is_cheap_offset(&self, ty: Llt, offset: i64) -> bool {
        _ = (ty, offset);
        true
    }

    /// Whether the target's selector in llc keeps the offset of a global that it addresses directly.
    fn has_symbol_offsets(&self) -> bool {
        false
    }

    /// Whether one access of a `ty` at an address aligned to `align` bytes is better than several narrower ones.
    fn is_fast_access(&self, ty: Llt, align: u64) -> bool {
        _ = align;
        ty.bytes() <= self.widest_access().bytes()
    }

    /// The type in which to copy many bytes. Its size is a power of two.
    fn widest_access(&self) -> Llt {
        Llt::scalar(64)
    }

    /// How many stores are better than a call to copy or fill memory.
    fn max_inline_accesses(&self) -> usize {
        4
    }

    /// How many simple instructions, selects included, are better than a conditional branch.
    fn branch_cost(&self) -> u32 {
        2
    }

    /// Whether masking a `ty` with one of its bits, spread over the width, beats testing the bit and selecting.
    fn prefers_mask_to_select(&self, ty: Llt) -> bool {
        _ = ty;
        true
    }

    /// Whether selecting between two constants of type `ty` beats computing them from the sign-extended condition.
    fn prefers_select_to_sext(&self, ty: Llt) -> bool {
        _ = ty;
        false
    }

    /// Whether a `G_FCOPYSIGN` of a `magnitude` can take its sign straight from a float of the other type `sign`.
    fn can_mix_sign_types(&self, magnitude: Llt, sign: Llt) -> bool {
        _ = (magnitude, sign);
        true
    }

    /// Whether llc gives up on a function that has `inst`, unless gmir has legalized it first.
    fn is_beyond_llc(&self, function: &Function, inst: Inst) -> bool {
        _ = (function, inst);
        false
    }

    /// Whether the extension or truncation `opcode` costs nothing.
    fn is_free_conversion(&self, opcode: Opcode, from: Llt, to: Llt) -> bool {
        _ = (from, to);
        matches!(opcode, gmir_ir::opcodes::G_TRUNC | gmir_ir::opcodes::G_ANYEXT)
    }
}

/// The target-independent defaults. Nothing is known to be legal, so a legalized function gains no instruction.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoTarget;

impl CombineTarget for NoTarget {
    fn is_legal(&self, _: &Function, _: Inst) -> bool {
        false
    }
}

impl Profitability for NoTarget {}
