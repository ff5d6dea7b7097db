//! Editing the incoming values of phis.

use crate::body::positions::List;
use crate::opcodes::G_PHI;
use crate::{Block, Change, Function, Inst, Reg};

/// A phi with no more inputs than this keeps their order when it loses one.
const FEW: usize = 6;

impl Function {
    /// Says which block each input of `phi` comes from.
    pub fn set_incoming_blocks(&mut self, phi: Inst, blocks: &[Block]) {
        let list = &mut self.body.insts.incoming[phi];
        list.clear(&mut self.body.blocks.lists);
        list.extend(blocks.iter().copied(), &mut self.body.blocks.lists);
        self.journal.record(Change::Modified(phi));
    }

    /// Makes `phi` take `value` when control comes from `block`.
    pub fn add_incoming(&mut self, phi: Inst, value: Reg, block: Block) {
        self.push_input(phi, value);
        let position = self.body.insts.incoming[phi].push(block, &mut self.body.blocks.lists);
        self.note_incoming(phi, position);
    }

    /// Keeps only the inputs of `phi` whose blocks `keep` accepts.
    pub fn retain_incoming(&mut self, phi: Inst, mut keep: impl FnMut(Block) -> bool) {
        let mut kept = 0;
        for position in 0..self.incoming_blocks(phi).len() {
            let block = self.incoming_blocks(phi)[position];
            if keep(block) {
                self.set_input(phi, kept, self.inputs(phi)[position]);
                self.body.insts.incoming[phi].as_mut_slice(&mut self.body.blocks.lists)[kept] = block;
                kept += 1;
            }
        }
        self.truncate_inputs(phi, kept);
        self.body.insts.incoming[phi].truncate(kept, &mut self.body.blocks.lists);
    }

    /// Removes what comes from a predecessor. The last input of a wide phi takes its place.
    pub(super) fn remove_incoming(&mut self, phi: Inst, block: Block) {
        let Some(position) = self.find_among_many(phi, block) else {
            return self.retain_incoming(phi, |from| from != block);
        };
        let last = self.inputs(phi).len() - 1;
        self.set_input(phi, position, self.inputs(phi)[last]);
        self.truncate_inputs(phi, last);
        self.body.insts.incoming[phi].swap_remove(position, &mut self.body.blocks.lists);
        self.note_incoming(phi, position);
    }

    /// The position of `block`, if `phi` is wide and names each predecessor just once.
    fn find_among_many(&mut self, phi: Inst, block: Block) -> Option<usize> {
        let count = self.inputs(phi).len();
        if count <= FEW || count != self.predecessors(self.block_of(phi)).len() {
            return None;
        }
        let blocks = self.body.insts.incoming[phi].as_slice(&self.body.blocks.lists);
        self.body.blocks.positions.find(List::Incoming(phi), blocks, block)
    }

    fn note_incoming(&mut self, phi: Inst, position: usize) {
        let blocks = self.body.insts.incoming[phi].as_slice(&self.body.blocks.lists);
        self.body.blocks.positions.note(List::Incoming(phi), blocks, position);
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
            let position = function.find_among_many(phi, old);
            let blocks = function.body.insts.incoming[phi].as_mut_slice(&mut function.body.blocks.lists);
            if let Some(position) = position {
                blocks[position] = new;
                function.note_incoming(phi, position);
            } else {
                blocks.iter_mut().filter(|from| **from == old).for_each(|from| *from = new);
            }
            function.journal.record(Change::Modified(phi));
        });
    }
}
