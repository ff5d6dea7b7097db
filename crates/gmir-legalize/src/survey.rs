//! Finding the few instructions that need the driver's attention.
//!
//! Nearly all are legal, so confirming that is most of a legalizer's work. In program order each look-up would take
//! other branches than the last. So the survey first sorts the instructions into groups that are looked up alike.

use crate::shortcut::Shortcut;
use crate::table::Shape;
use crate::table::batches::{Group, is_artifact};
use crate::{LegalityTable, artifacts};
use alloc::vec::Vec;
use gmir_ir::{Block, EntityRef, Function, Inst};

/// The instructions that may be illegal or may fold, and the blocks that hold them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Survey {
    members: [Vec<Inst>; Group::COUNT],
    marks: Marks,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Marks {
    insts: Vec<bool>,
    blocks: Vec<bool>,
    is_empty: bool,
}

impl Marks {
    fn reset(&mut self, function: &Function) {
        for (marks, count) in
            [(&mut self.insts, function.inst_capacity()), (&mut self.blocks, function.block_capacity())]
        {
            marks.clear();
            marks.resize(count, false);
        }
        self.is_empty = true;
    }

    #[inline(never)]
    fn add(&mut self, function: &Function, inst: Inst) {
        self.insts[inst.index()] = true;
        self.add_block(function.block_of(inst));
    }

    /// Has the driver walk `block`, if it is still to come.
    pub(crate) fn add_block(&mut self, block: Block) {
        self.is_empty = false;
        if let Some(mark) = self.blocks.get_mut(block.index()) {
            *mark = true;
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// Whatever was built after the survey counts as marked.
    #[inline]
    pub(crate) fn has(&self, inst: Inst) -> bool {
        self.insts.get(inst.index()).is_none_or(|&is_marked| is_marked)
    }

    #[inline]
    pub(crate) fn has_block(&self, block: Block) -> bool {
        self.blocks[block.index()]
    }
}

impl Survey {
    /// Marks what needs attention. If `widens_conditions`, it takes [that shortcut](Shortcut::Condition) itself.
    pub(crate) fn run(
        &mut self,
        function: &mut Function,
        table: &LegalityTable,
        widens_conditions: bool,
    ) -> &mut Marks {
        let Self { members, marks } = self;
        marks.reset(function);
        table.groups.sort(function, members);
        let members = |group: Group| &members[group as usize][..];

        // Comparisons come first, so that their branches and selects are legal by the time they are looked up.
        if widens_conditions {
            widen_conditions(function, table, members(Group::Comparison));
        }
        let function = &*function;
        for (group, shape) in [
            (Group::Comparison, Shape::TwoTypes),
            (Group::OneType, Shape::OneType),
            (Group::TwoTypes, Shape::TwoTypes),
            (Group::MemoryQuery, Shape::MemoryQuery),
            (Group::Conversion, Shape::TwoTypes),
            (Group::Other, Shape::Other),
        ] {
            table.doubt(shape, function, members(group), |inst| marks.add(function, inst));
        }
        for &inst in members(Group::Conversion) {
            let may_pack = |def| {
                marks.has(def) || artifacts::packs(function.opcode(def)) || is_artifact(function.opcode(def))
            };
            if function.def(function.inputs(inst)[0]).is_some_and(may_pack) {
                marks.add(function, inst);
            }
        }
        marks
    }
}

#[inline(never)]
fn widen_conditions(function: &mut Function, table: &LegalityTable, comparisons: &[Inst]) {
    for &inst in comparisons {
        let shortcut = Shortcut::find(table, function, inst, table.step_for(function, inst));
        if let Some(shortcut @ Shortcut::Condition(..)) = shortcut {
            shortcut.take(function, inst);
        }
    }
}

/// Orders blocks so that definitions come before their uses, without the cost of a dominator tree.
#[derive(Clone, Debug, Default)]
pub(crate) struct BlockOrder {
    blocks: Vec<Block>,
    is_listed: Vec<bool>,
    stack: Vec<Block>,
}

impl BlockOrder {
    /// Every block. A reachable one follows one of its predecessors, and so all its dominators.
    pub(crate) fn of(&mut self, function: &Function) -> &[Block] {
        self.blocks.clear();
        self.is_listed.clear();
        self.is_listed.resize(function.block_capacity(), false);
        for root in function.blocks() {
            if self.is_listed[root.index()] {
                continue;
            }
            self.stack.push(root);
            while let Some(block) = self.stack.pop() {
                if !core::mem::replace(&mut self.is_listed[block.index()], true) {
                    self.blocks.push(block);
                    function.successors(block).iter().rev().for_each(|&successor| self.stack.push(successor));
                }
            }
        }
        &self.blocks
    }
}
