//! The order of instructions within blocks.

use crate::opcodes::{DEBUG, EH_LABEL, G_PARAMS, G_PHI};
use crate::{Block, Body, Inst, Properties};
use core::iter::successors;
use cranelift_entity::packed_option::PackedOption;

/// A place between instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertPoint {
    /// Just before an instruction, or where it stood if it has been erased.
    Before(Inst),
    /// At the end of a block.
    End(Block),
}

/// An erased instruction keeps its node, so that a walk can step past it.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub(crate) previous: PackedOption<Inst>,
    pub(crate) next: PackedOption<Inst>,
    pub(crate) block: Block,
    /// Those of the opcode, kept here because searches ask for them at every step.
    pub(crate) properties: Properties,
    /// How many memory operands it has. This is where there is room for that.
    pub(crate) access_count: u16,
    /// Grows along the block, so that order is one comparison.
    pub(crate) rank: u64,
}

impl Placement {
    /// A node that is yet to be linked into `block`.
    #[inline]
    pub(crate) fn new(block: Block, properties: Properties) -> Self {
        Self { previous: None.into(), next: None.into(), block, properties, access_count: 0, rank: 0 }
    }
}

impl Body {
    /// The block that holds `inst`.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.insts.records[inst].node.block
    }

    /// The block that holds `at`.
    #[inline]
    pub fn block_at(&self, at: InsertPoint) -> Block {
        match at {
            InsertPoint::Before(inst) => self.block_of(inst),
            InsertPoint::End(block) => block,
        }
    }

    /// The first instruction of `block`.
    #[inline]
    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.blocks.data[block].first.expand()
    }

    /// The last instruction of `block`.
    #[inline]
    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self.blocks.data[block].last.expand()
    }

    /// The next instruction in the block. For an erased `inst`, the first survivor of those that followed it.
    #[inline]
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        let mut next = self.insts.records[inst].node.next.expand()?;
        while !self.is_live(inst) && !self.is_live(next) {
            next = self.insts.records[next].node.next.expand()?;
        }
        Some(next)
    }

    /// The instruction before `inst` in its block. `inst` must be live.
    #[inline]
    pub fn previous_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts.records[inst].node.previous.expand()
    }

    /// As [`previous_inst`](Self::previous_inst), passing over debug instructions.
    #[inline]
    pub fn previous_code(&self, inst: Inst) -> Option<Inst> {
        self.code_back_from(self.previous_inst(inst)?)
    }

    /// As [`last_inst`](Self::last_inst), passing over debug instructions.
    #[inline]
    pub fn last_code(&self, block: Block) -> Option<Inst> {
        self.code_back_from(self.last_inst(block)?)
    }

    #[inline]
    fn code_back_from(&self, mut inst: Inst) -> Option<Inst> {
        while self.opcode(inst) == DEBUG {
            inst = self.previous_inst(inst)?;
        }
        Some(inst)
    }

    /// The instructions of `block`, in order.
    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> {
        successors(self.first_inst(block), |&inst| self.insts.records[inst].node.next.expand())
    }

    /// The instructions of `block`, last first.
    #[inline]
    pub fn insts_reversed(&self, block: Block) -> impl Iterator<Item = Inst> {
        successors(self.last_inst(block), |&inst| self.previous_inst(inst))
    }

    /// Every instruction, in layout order.
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> {
        self.blocks().flat_map(|block| self.insts(block))
    }

    /// Whether `first` comes before `second`, which must be in the same block.
    #[inline]
    pub fn precedes(&self, first: Inst, second: Inst) -> bool {
        self.insts.records[first].node.rank < self.insts.records[second].node.rank
    }

    /// The first place after `inst` where an ordinary instruction may stand.
    #[inline]
    pub fn after(&self, inst: Inst) -> InsertPoint {
        self.skip_header(self.block_of(inst), self.next_inst(inst))
    }

    /// The first place in `block` where an ordinary instruction may stand: past its phis, its parameters or the label
    /// at which unwinding enters it.
    pub fn after_phis(&self, block: Block) -> InsertPoint {
        self.skip_header(block, self.first_inst(block))
    }

    /// Whether `inst` is one of those that nothing ordinary may come before.
    #[inline]
    pub fn is_header(&self, inst: Inst) -> bool {
        match self.opcode(inst) {
            G_PHI | G_PARAMS => true,
            EH_LABEL => self.previous_inst(inst).is_none_or(|previous| self.opcode(previous) == G_PHI),
            _ => false,
        }
    }

    #[inline]
    fn skip_header(&self, block: Block, from: Option<Inst>) -> InsertPoint {
        successors(from, |&inst| self.next_inst(inst))
            .find(|&inst| !self.is_header(inst))
            .map_or(InsertPoint::End(block), InsertPoint::Before)
    }

    /// The last place in `block` where an ordinary instruction may stand.
    pub fn before_terminators(&self, block: Block) -> InsertPoint {
        self.terminators_reversed(block).last().map_or(InsertPoint::End(block), InsertPoint::Before)
    }

    /// The run of branches that ends `block`, last first.
    #[inline]
    pub fn terminators_reversed(&self, block: Block) -> impl Iterator<Item = Inst> {
        let mut next = self.last_code(block);
        core::iter::from_fn(move || {
            let branch = next.filter(|&inst| self.has(inst, Properties::TERMINATOR))?;
            next = self.previous_code(branch);
            Some(branch)
        })
    }

    /// The block of `at`, and the live instruction that follows it.
    #[inline]
    pub fn resolve(&self, at: InsertPoint) -> (Block, Option<Inst>) {
        let next = match at {
            InsertPoint::Before(inst) if self.is_live(inst) => Some(inst),
            InsertPoint::Before(erased) => self.next_inst(erased),
            InsertPoint::End(_) => None,
        };
        (next.map_or_else(|| self.block_at(at), |next| self.block_of(next)), next)
    }
}
