//! The incoming values of phis.

use crate::opcodes::G_PHI;
use crate::{Block, Change, Function, Inst, Reg};

impl Function {
    /// The phis at the top of `block`.
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.insts(block).take_while(|&inst| self.opcode(inst) == G_PHI)
    }

    /// The block that each input of `phi` comes from.
    #[inline]
    pub fn incoming_blocks(&self, phi: Inst) -> &[Block] {
        self.insts.incoming[phi].as_slice(&self.blocks.lists)
    }

    /// Each input of `phi`, with the block that it comes from.
    pub fn incoming(&self, phi: Inst) -> impl Iterator<Item = (Reg, Block)> {
        self.inputs(phi).iter().copied().zip(self.incoming_blocks(phi).iter().copied())
    }

    /// The value that `phi` takes when control comes from `block`.
    pub fn incoming_value(&self, phi: Inst, block: Block) -> Option<Reg> {
        self.incoming(phi).find(|&(_, from)| from == block).map(|(value, _)| value)
    }

    /// Says which block each input of `phi` comes from.
    pub fn set_incoming_blocks(&mut self, phi: Inst, blocks: &[Block]) {
        let list = &mut self.insts.incoming[phi];
        list.clear(&mut self.blocks.lists);
        list.extend(blocks.iter().copied(), &mut self.blocks.lists);
        self.journal.record(Change::Modified(phi));
    }

    /// Makes `phi` take `value` when control comes from `block`.
    pub fn add_incoming(&mut self, phi: Inst, value: Reg, block: Block) {
        self.push_input(phi, value);
        self.insts.incoming[phi].push(block, &mut self.blocks.lists);
    }

    /// Keeps only the inputs of `phi` whose blocks `keep` accepts.
    pub fn retain_incoming(&mut self, phi: Inst, mut keep: impl FnMut(Block) -> bool) {
        let mut kept = 0;
        for position in 0..self.incoming_blocks(phi).len() {
            let block = self.incoming_blocks(phi)[position];
            if keep(block) {
                self.set_input(phi, kept, self.inputs(phi)[position]);
                self.insts.incoming[phi].as_mut_slice(&mut self.blocks.lists)[kept] = block;
                kept += 1;
            }
        }
        self.truncate_inputs(phi, kept);
        self.insts.incoming[phi].truncate(kept, &mut self.blocks.lists);
    }

    /// Calls `edit` on each phi of `block`.
    pub fn edit_phis(&mut self, block: Block, mut edit: impl FnMut(&mut Self, Inst)) {
        let mut next = self.first_inst(block);
        while let Some(phi) = next.filter(|&inst| self.opcode(inst) == G_PHI) {
            edit(self, phi);
            next = self.next_inst(phi);
        }
    }

    pub(super) fn rename_incoming(&mut self, block: Block, old: Block, new: Block) {
        self.edit_phis(block, |function, phi| {
            let blocks = function.insts.incoming[phi].as_mut_slice(&mut function.blocks.lists);
            blocks.iter_mut().filter(|from| **from == old).for_each(|from| *from = new);
            function.journal.record(Change::Modified(phi));
        });
    }
}
