//! Instruction records, and the questions that can be asked of them.

use super::layout::Placement;
use crate::opcodes::{DEBUG, ERASED};
use crate::{Attr, Block, Body, Flags, Inst, Llt, Location, MemOperand, Opcode, OpcodeInfo, Properties, Reg};
use alloc::vec::Vec;
use core::ops::{Index, Range};
use cranelift_entity::{EntityList, PrimaryMap, SecondaryMap};

/// The part of an instruction that every pass reads.
#[derive(Clone, Copy, Debug)]
pub struct InstData {
    pub(crate) opcode: Opcode,
    pub(crate) result_count: u16,
    pub(crate) flags: Flags,
    /// Where the inputs start in the operand array. The results lie just before.
    pub(crate) first_input: u32,
    pub(crate) input_count: u32,
    pub(crate) attr: Attr,
}

impl InstData {
    /// The operation.
    #[inline]
    pub fn opcode(&self) -> Opcode {
        self.opcode
    }

    /// The flags.
    #[inline]
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The operand that is not a register.
    #[inline]
    pub fn attr(&self) -> Attr {
        self.attr
    }

    #[inline]
    pub(crate) fn result_slots(&self) -> Range<usize> {
        self.first_input as usize - usize::from(self.result_count)..self.first_input as usize
    }

    #[inline]
    pub(crate) fn input_slots(&self) -> Range<usize> {
        self.first_input as usize..self.first_input as usize + self.input_count as usize
    }

    /// Debug instructions follow a register through rewrites, but never keep it alive.
    #[inline]
    pub(crate) fn counts_as_use(&self) -> bool {
        self.opcode != DEBUG
    }
}

/// An instruction and its place. A walk reads both, so they share a look-up.
#[derive(Clone, Copy)]
pub(crate) struct Record {
    pub(crate) data: InstData,
    pub(crate) node: Placement,
    /// Copies of the first operands. Most instructions have no more, and reading those needs no second look-up.
    pub(crate) result: [Reg; 1],
    pub(crate) inputs: [Reg; 2],
    /// Where its memory operands start.
    pub(crate) first_access: u32,
}

/// What few instructions have is in side tables, which cost the others nothing.
#[derive(Clone, Default)]
pub(crate) struct Insts {
    pub(crate) records: PrimaryMap<Inst, Record>,
    pub(crate) operands: Vec<Reg>,
    pub(crate) incoming: SecondaryMap<Inst, EntityList<Block>>,
    pub(crate) memory_operands: Vec<MemOperand>,
    pub(crate) locations: SecondaryMap<Inst, Location>,
}

impl Insts {
    /// Puts `reg` in the `slot` of the operand array that is an input of `inst`.
    #[inline]
    pub(crate) fn write_input(&mut self, inst: Inst, slot: usize, reg: Reg) {
        self.operands[slot] = reg;
        let record = &mut self.records[inst];
        if let Some(copy) = record.inputs.get_mut(slot - record.data.first_input as usize) {
            *copy = reg;
        }
    }

    #[cold]
    #[inline(never)]
    fn many(&self, slots: Range<usize>) -> &[Reg] {
        &self.operands[slots]
    }

    pub(crate) fn clear(&mut self) {
        self.records.clear();
        self.operands.clear();
        self.incoming.clear();
        self.memory_operands.clear();
        self.locations.clear();
    }
}

impl Index<Inst> for Body {
    type Output = InstData;

    #[inline]
    fn index(&self, inst: Inst) -> &InstData {
        &self.insts.records[inst].data
    }
}

impl Body {
    /// How many instructions were ever created. Every [`Inst`]'s index is below this.
    #[inline]
    pub fn inst_capacity(&self) -> usize {
        self.insts.records.len()
    }

    /// The operation of `inst`.
    #[inline]
    pub fn opcode(&self, inst: Inst) -> Opcode {
        self[inst].opcode
    }

    /// The opcode table's row for `inst`.
    #[inline]
    pub fn info(&self, inst: Inst) -> &'static OpcodeInfo {
        self.opcode_info(self[inst].opcode)
    }

    /// Whether the opcode of `inst` has any of `properties`. It is quicker than asking its [`info`](Self::info).
    #[inline]
    pub fn has(&self, inst: Inst, properties: Properties) -> bool {
        self.insts.records[inst].node.properties.intersects(properties)
    }

    /// Whether `inst` is still in the function.
    #[inline]
    pub fn is_live(&self, inst: Inst) -> bool {
        self[inst].opcode != ERASED
    }

    /// The registers that `inst` defines.
    #[inline]
    pub fn results(&self, inst: Inst) -> &[Reg] {
        let Record { data, result, .. } = &self.insts.records[inst];
        result.get(..data.result_count.into()).unwrap_or_else(|| self.insts.many(data.result_slots()))
    }

    /// The registers that `inst` reads.
    #[inline]
    pub fn inputs(&self, inst: Inst) -> &[Reg] {
        let Record { data, inputs, .. } = &self.insts.records[inst];
        inputs.get(..data.input_count as usize).unwrap_or_else(|| self.insts.many(data.input_slots()))
    }

    /// The results of `inst`, and then its inputs.
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Reg] {
        &self.insts.operands[self[inst].result_slots().start..self[inst].input_slots().end]
    }

    /// The type at each type index of `inst`, or [`Llt::INVALID`] where its opcode has none.
    #[inline]
    pub fn types(&self, inst: Inst) -> [Llt; OpcodeInfo::MAX_TYPE_INDICES] {
        let info = self.info(inst);
        let mut types = [Llt::INVALID; OpcodeInfo::MAX_TYPE_INDICES];
        for (indices, regs) in [(info.results, self.results(inst)), (info.inputs, self.inputs(inst))] {
            for (&index, &reg) in indices.iter().zip(regs) {
                if let Some(ty) = types.get_mut(usize::from(index)) {
                    *ty = self.ty(reg);
                }
            }
        }
        types
    }

    /// The memory accesses of `inst`.
    #[inline]
    pub fn memory_operands(&self, inst: Inst) -> &[MemOperand] {
        let Record { node, first_access, .. } = self.insts.records[inst];
        &self.insts.memory_operands
            [first_access as usize..first_access as usize + usize::from(node.access_count)]
    }

    /// Where `inst` came from.
    #[inline]
    pub fn location(&self, inst: Inst) -> Location {
        self.insts.locations[inst]
    }

    /// Whether `inst` must stay even when nothing uses its results.
    #[inline]
    pub fn has_effects(&self, inst: Inst) -> bool {
        self.has(inst, Properties::ANY_EFFECT)
            || self.has(inst, Properties::LOADS)
                && !self.memory_operands(inst).iter().all(MemOperand::is_simple)
            || self.opcode(inst) == DEBUG
    }

    /// Whether erasing `inst` would change nothing.
    #[inline]
    pub fn is_dead(&self, inst: Inst) -> bool {
        self.results(inst).iter().all(|&result| self.use_count(result) == 0) && !self.has_effects(inst)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_instruction_fills_a_cache_line() {
        assert_eq!(size_of::<super::Record>(), 64);
    }
}
