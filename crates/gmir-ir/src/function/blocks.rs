//! Making, moving and removing blocks.

use crate::body::blocks::BlockData;
use crate::{Block, BlockLabel, Function, InsertPoint, Inst};

impl Function {
    /// Makes an empty block that is not laid out yet. See [`place_block`](Self::place_block).
    pub fn new_block(&mut self) -> Block {
        let block = self.body.blocks.data.push(BlockData::default());
        self.set_label(block, BlockLabel { number: self.body.blocks.next_number, ..BlockLabel::default() });
        self.journal.record_block(block);
        block
    }

    /// Makes an empty block at the end of the function.
    pub fn append_block(&mut self) -> Block {
        let block = self.new_block();
        self.place_block(block, self.last_block());
        block
    }

    /// Makes an empty block that follows `previous`.
    pub fn insert_block_after(&mut self, previous: Block) -> Block {
        let block = self.new_block();
        self.place_block(block, Some(previous));
        block
    }

    /// Lays `block` out after `previous`, or first of all.
    pub fn place_block(&mut self, block: Block, previous: Option<Block>) {
        if previous == Some(block) {
            return;
        }
        self.unplace_block(block);
        let next = previous.map_or(self.entry(), |previous| self.next_block(previous));
        self.body.blocks.join(previous, Some(block));
        self.body.blocks.join(Some(block), next);
        self.body.blocks.data[block].is_placed = true;
    }

    fn unplace_block(&mut self, block: Block) {
        if core::mem::take(&mut self.body.blocks.data[block].is_placed) {
            self.body.blocks.join(self.previous_block(block), self.next_block(block));
        }
    }

    /// Erases `block` with its instructions and outgoing edges. Its predecessors must go or branch elsewhere.
    pub fn remove_block(&mut self, block: Block) {
        // They would be shared out again as each edge goes.
        self.set_probabilities(block, &[]);
        while let Some(&successor) = self.successors(block).last() {
            self.remove_edge(block, successor);
        }
        while let Some(inst) = self.last_inst(block) {
            self.erase(inst);
        }
        self.unplace_block(block);
    }

    /// Moves `first`, what follows it and the outgoing edges to a new block, laid out next.
    ///
    /// The old block is left without a terminator.
    pub fn split_block(&mut self, first: Inst) -> Block {
        let head = self.block_of(first);
        let tail = self.insert_block_after(head);
        self.body.blocks.data[tail].label.is_cold = self.label(head).is_cold;
        self.move_tail(head, Some(first), tail);
        tail
    }

    /// Appends `tail` to its only predecessor `head`, which must have lost its terminators, and removes it.
    ///
    /// `tail` must have no phis, and be the only successor of `head`.
    pub fn join_blocks(&mut self, head: Block, tail: Block) {
        self.body.blocks.data[head].label.is_cold |= self.label(tail).is_cold;
        self.remove_edge(head, tail);
        self.move_tail(tail, self.first_inst(tail), head);
        self.unplace_block(tail);
    }

    fn move_tail(&mut self, from: Block, first: Option<Inst>, to: Block) {
        let mut next = first;
        while let Some(inst) = next {
            next = self.next_inst(inst);
            self.move_inst(inst, InsertPoint::End(to));
        }
        self.transfer_successors(from, to);
    }

    /// Changes how the text form introduces `block`.
    pub fn set_label(&mut self, block: Block, label: BlockLabel) {
        self.body.blocks.next_number = self.body.blocks.next_number.max(label.number.saturating_add(1));
        self.body.blocks.data[block].label = label;
    }
}
