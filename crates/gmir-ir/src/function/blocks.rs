//! Basic blocks and their order.

use super::block_list::BlockList;
use super::edges::Probability;
use super::positions::Positions;
use crate::{Block, Function, InsertPoint, Inst, Text};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityList, ListPool, PrimaryMap};

/// How the text form introduces a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockLabel {
    /// The `N` of `bb.N`. It does not change when other blocks come and go.
    pub number: u32,
    /// What stands between the number and the colon, such as `.loop (align 16)`.
    pub suffix: Option<Text>,
    /// What follows `liveins:`.
    pub live_ins: Option<Text>,
    /// Whether something that gmir cannot rewrite refers to the block, so that it must stay.
    pub is_pinned: bool,
    /// Whether the block seldom runs, so that its code is best kept out of the way.
    pub is_cold: bool,
}

#[derive(Clone, Default)]
pub(super) struct BlockData {
    pub(super) first: PackedOption<Inst>,
    pub(super) last: PackedOption<Inst>,
    pub(super) successors: BlockList,
    /// One for each successor, or none at all.
    pub(super) probabilities: EntityList<Probability>,
    pub(super) predecessors: BlockList,
    previous: PackedOption<Block>,
    next: PackedOption<Block>,
    is_placed: bool,
    label: BlockLabel,
}

#[derive(Clone, Default)]
pub(super) struct Blocks {
    pub(super) data: PrimaryMap<Block, BlockData>,
    pub(super) lists: ListPool<Block>,
    pub(super) probabilities: ListPool<Probability>,
    pub(super) positions: Positions,
    pub(super) version: u64,
    first: PackedOption<Block>,
    last: PackedOption<Block>,
    next_number: u32,
}

impl Blocks {
    pub(super) fn clear(&mut self) {
        self.data.clear();
        self.lists.clear();
        self.probabilities.clear();
        self.positions.clear();
        self.version += 1;
        (self.first, self.last, self.next_number) = Default::default();
    }

    /// Makes `next` follow `previous`, where `None` is either end of the function.
    fn join(&mut self, previous: Option<Block>, next: Option<Block>) {
        *previous.map_or(&mut self.first, |previous| &mut self.data[previous].next) = next.into();
        *next.map_or(&mut self.last, |next| &mut self.data[next].previous) = previous.into();
        self.version += 1;
    }
}

impl Function {
    /// How many blocks were ever created. Every [`Block`]'s index is below this.
    #[inline]
    pub fn block_capacity(&self) -> usize {
        self.blocks.data.len()
    }

    /// The block where execution starts.
    #[inline]
    pub fn entry(&self) -> Option<Block> {
        self.blocks.first.expand()
    }

    /// The blocks, in layout order.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        core::iter::successors(self.entry(), |&block| self.next_block(block))
    }

    /// The last block in layout order.
    pub fn last_block(&self) -> Option<Block> {
        self.blocks.last.expand()
    }

    /// The block laid out after `block`.
    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks.data[block].next.expand()
    }

    /// The block laid out before `block`.
    #[inline]
    pub fn previous_block(&self, block: Block) -> Option<Block> {
        self.blocks.data[block].previous.expand()
    }

    /// Whether `block` is in this function's layout.
    #[inline]
    pub fn has_block(&self, block: Block) -> bool {
        self.blocks.data.get(block).is_some_and(|data| data.is_placed)
    }

    /// Makes an empty block that is not laid out yet. See [`place_block`](Self::place_block).
    pub fn new_block(&mut self) -> Block {
        let block = self.blocks.data.push(BlockData::default());
        self.set_label(block, BlockLabel { number: self.blocks.next_number, ..BlockLabel::default() });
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
        self.blocks.join(previous, Some(block));
        self.blocks.join(Some(block), next);
        self.blocks.data[block].is_placed = true;
    }

    fn unplace_block(&mut self, block: Block) {
        if core::mem::take(&mut self.blocks.data[block].is_placed) {
            self.blocks.join(self.previous_block(block), self.next_block(block));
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
        self.blocks.data[tail].label.is_cold = self.label(head).is_cold;
        self.move_tail(head, Some(first), tail);
        tail
    }

    /// Appends `tail` to its only predecessor `head`, which must have lost its terminators, and removes it.
    ///
    /// `tail` must have no phis, and be the only successor of `head`.
    pub fn join_blocks(&mut self, head: Block, tail: Block) {
        self.blocks.data[head].label.is_cold |= self.label(tail).is_cold;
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

    /// How the text form introduces `block`.
    #[inline]
    pub fn label(&self, block: Block) -> &BlockLabel {
        &self.blocks.data[block].label
    }

    /// Changes how the text form introduces `block`.
    pub fn set_label(&mut self, block: Block, label: BlockLabel) {
        self.blocks.next_number = self.blocks.next_number.max(label.number.saturating_add(1));
        self.blocks.data[block].label = label;
    }
}
