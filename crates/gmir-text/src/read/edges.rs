//! The edges between blocks: those that are listed, those that branches imply, and falling through.

use super::Parser;
use super::verbatim::never_falls_through;
use crate::error::Result;
use gmir_ir::opcodes::{DEBUG, G_BR, TARGET_BRANCH};
use gmir_ir::{Attr, Block, EntityRef, Flags, InsertPoint, Inst, Properties};

impl Parser<'_, '_> {
    /// Reads `%bb.1` or `%bb.1(0x40000000)`. A block that is listed twice gets one edge, with the sum.
    pub(super) fn successor(&mut self, block: Block) -> Result<()> {
        let successor = self.block_reference()?;
        let position = &mut self.scratch.blocks.edge_positions[successor.index()];
        if self.function.successors(block).get(*position) != Some(&successor) {
            *position = self.function.successors(block).len();
            self.function.add_edge(block, successor);
        }
        if self.cursor.eat("(") {
            let share: u32 = self.cursor.integer()?;
            self.cursor.expect(")")?;
            match self.scratch.probabilities.get_mut(*position) {
                Some(sum) => *sum = sum.saturating_add(share),
                None => self.scratch.probabilities.push(share),
            }
        }
        Ok(())
    }

    /// Adds the edges that the text leaves out, and makes falling through to `next` a branch.
    pub(super) fn close_block(
        &mut self,
        block: Block,
        next: Option<Block>,
        lists_successors: bool,
    ) -> Result<()> {
        if lists_successors {
            self.check_target_branches(block)?
        } else {
            self.add_branch_edges(block)
        }
        if let Some(next) = next
            && (!lists_successors || self.function.has_edge(block, next))
            && self.can_fall_through(block)
        {
            self.function.add_edge(block, next);
            self.function.insert(
                InsertPoint::End(block),
                G_BR,
                Flags::FALL_THROUGH,
                Attr::Block(next),
                &[],
                &[],
            );
            self.origin.inst_starts.push(self.origin.block_starts[block.index()]);
        }
        Ok(())
    }

    /// The verifier compares generic branches with the edges, but cannot see into a target's.
    fn check_target_branches(&self, block: Block) -> Result<()> {
        let function = &*self.function;
        for branch in
            function.terminators_reversed(block).filter(|&inst| function.opcode(inst) == TARGET_BRANCH)
        {
            if let Some(target) =
                self.targets(branch).into_iter().find(|&target| !function.has_edge(block, target))
            {
                let message =
                    format!("bb.{} is not among the block's successors", function.label(target).number);
                return Err(self.origin.error_at(Some(branch), message));
            }
        }
        Ok(())
    }

    fn add_branch_edges(&mut self, block: Block) {
        let mut next = self.function.first_inst(block);
        while let Some(inst) = next {
            for target in self.targets(inst) {
                self.function.add_edge(block, target);
            }
            next = self.function.next_inst(inst);
        }
    }

    fn targets(&self, inst: Inst) -> Vec<Block> {
        match self.function[inst].attr() {
            _ if !self.function.info(inst).has(Properties::TERMINATOR) => Vec::new(),
            Attr::Block(target) => vec![target],
            Attr::JumpTable(table) => self.function.jump_targets(table).to_vec(),
            Attr::Verbatim(text) => self.blocks_named_in(&self.function[text]).collect(),
            _ => Vec::new(),
        }
    }

    fn can_fall_through(&self, block: Block) -> bool {
        let function = &*self.function;
        let last = function.insts_reversed(block).find(|&inst| function.opcode(inst) != DEBUG);
        last.is_none_or(|last| match function[last].attr() {
            _ if function.info(last).has(Properties::BARRIER) => false,
            Attr::Verbatim(text) => !never_falls_through(&function[text]),
            _ => true,
        })
    }
}
