//! RISC-V's atomic updates of part of a word, as the loops that llc makes of them.

use super::{Machine, Result};
use crate::Reason;
use crate::code::Statement;
use gmir_ir::domain::DomainBits;
use gmir_ir::domain::Lane;
use gmir_ir::domain::frozen;
use gmir_ir::llt::S32;
use gmir_ir::meaning::Attribute;
use gmir_ir::opcodes::*;
use gmir_ir::{AtomicOrdering, MemFlags, MemOperand, Opcode};

impl Machine<'_> {
    /// Does `opcode` to the bits in the mask, and gives all of the old word. Poison operands are frozen.
    pub(super) fn update_masked(&mut self, step: &Statement, opcode: Opcode) -> Result {
        let misfit = || Reason::unsupported("the intrinsic has other operands than it takes");
        let (&[result], [address, operands @ ..]) = (step.results, step.inputs) else { return Err(misfit()) };
        let (pointer, ty) = (self.pointer(*address), step.result_types[0]);
        if !ty.is_scalar() || ty.bits() < 32 || operands.iter().any(|&reg| self.frame.code.regs[reg].ty != ty)
        {
            return Err(misfit());
        }
        let mut access = MemOperand::load(S32).with(MemFlags::STORE);
        access.ordering = Some(AtomicOrdering::Monotonic);
        let old = self.bits(self.load(pointer, &access)?[0].bits).sext_or_trunc(ty.bits());
        let operands: Vec<_> = operands.iter().map(|&reg| frozen(self.get(reg)[0], self.engine)).collect();
        let (new, mask) = match (opcode, &operands[..]) {
            (G_ATOMIC_CMPXCHG, &[expected, new, mask]) => {
                ((old & mask).equals(expected).select(new, old), mask)
            }
            (G_ATOMICRMW_MIN | G_ATOMICRMW_MAX, &[value, mask, spare_bits]) => {
                let field = (old & mask).shift_left(spare_bits).ashr(spare_bits);
                (
                    if opcode == G_ATOMICRMW_MAX { field.slt(value) } else { value.slt(field) }
                        .select(value, old),
                    mask,
                )
            }
            (G_ATOMICRMW_UMAX, &[value, mask]) => ((old & mask).ult(value).select(value, old), mask),
            (G_ATOMICRMW_UMIN, &[value, mask]) => (value.ult(old & mask).select(value, old), mask),
            (G_ATOMICRMW_XCHG | G_ATOMICRMW_ADD | G_ATOMICRMW_SUB | G_ATOMICRMW_NAND, &[value, mask]) => {
                let (info, [old, value]) = (
                    self.frame.code.function.opcode_info(opcode),
                    [old, value].map(|bits| [Lane::defined(bits.term())]),
                );
                let new = self.apply(info, Attribute::None, &[ty], &[&old, &value])?[0];
                (self.bits(new.bits), mask)
            }
            _ => return Err(misfit()),
        };
        self.store(&[Lane::defined((old & !mask | new & mask).extract(0, 32).term())], pointer, &access)?;
        self.define(result, old)
    }
}
