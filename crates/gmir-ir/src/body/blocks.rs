//! Basic blocks and their order.

use super::block_list::BlockList;
use super::edges::Probability;
use super::positions::Positions;
use crate::{Block, Body, Inst, Text};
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
pub(crate) struct BlockData {
    pub(crate) first: PackedOption<Inst>,
    pub(crate) last: PackedOption<Inst>,
    pub(crate) successors: BlockList,
    /// One for each successor, or none at all.
    pub(crate) probabilities: EntityList<Probability>,
    pub(crate) predecessors: BlockList,
    previous: PackedOption<Block>,
    next: PackedOption<Block>,
    pub(crate) is_placed: bool,
    pub(crate) label: BlockLabel,
}

#[derive(Clone, Default)]
pub(crate) struct Blocks {
    pub(crate) data: PrimaryMap<Block, BlockData>,
    pub(crate) lists: ListPool<Block>,
    pub(crate) probabilities: ListPool<Probability>,
    pub(crate) positions: Positions,
    pub(crate) version: u64,
    first: PackedOption<Block>,
    last: PackedOption<Block>,
    pub(crate) next_number: u32,
}

impl Blocks {
    pub(crate) fn clear(&mut self) {
        self.data.clear();
        self.lists.clear();
        self.probabilities.clear();
        self.positions.clear();
        self.version += 1;
        (self.first, self.last, self.next_number) = Default::default();
    }

    /// Makes `next` follow `previous`, where `None` is either end of the function.
    pub(crate) fn join(&mut self, previous: Option<Block>, next: Option<Block>) {
        *previous.map_or(&mut self.first, |previous| &mut self.data[previous].next) = next.into();
        *next.map_or(&mut self.last, |next| &mut self.data[next].previous) = previous.into();
        self.version += 1;
    }
}

impl Body {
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

    /// How the text form introduces `block`.
    #[inline]
    pub fn label(&self, block: Block) -> &BlockLabel {
        &self.blocks.data[block].label
    }
}
