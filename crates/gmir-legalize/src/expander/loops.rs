//! Expansions that need a loop.

use super::{Expander, Operation};
use crate::Refusal;
use core::iter::successors;
use gmir_ir::{Block, EntityRef, Function, InsertPoint, Inst, Reg};

/// A loop of one block, between the halves of the block that it has split.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Loop {
    head: Block,
    looping: Block,
}

impl Loop {
    /// Removes the last loop before `inst`, whose branches and users must have gone, and joins the halves again.
    pub(crate) fn undo(self, function: &mut Function, inst: Inst) {
        // Undoing a later loop may have left `inst` in another block than this one's split did.
        let tail = function.block_of(inst);
        function.remove_edge(self.head, self.looping);
        function.remove_block(self.looping);
        function.add_edge(self.head, tail);
        function.join_blocks(self.head, tail);
    }
}

impl Expander<'_> {
    /// Splits the block before `op`, and builds a loop of one block between the halves.
    ///
    /// `body` is given the loop's phis, which start from `initial`. It returns their next values and whether to
    /// go round again. It must not split blocks itself. The last values are returned.
    pub fn build_loop<const N: usize>(
        &mut self,
        op: &Operation,
        initial: impl FnOnce(&mut Self) -> [Reg; N],
        body: impl FnOnce(&mut Self, [Reg; N]) -> ([Reg; N], Reg),
    ) -> Result<[Reg; N], Refusal> {
        self.leave_call_sequence(op)?;
        let initial = initial(self);
        self.check()?;
        let (head, tail) = self.split_before(op.inst);
        let looping = self.function_mut().insert_block_after(head);
        self.scratch.loops.push(Loop { head, looping });
        self.switch_to(head);
        self.br(looping);

        self.switch_to(looping);
        let phis = initial.map(|value| {
            let ty = self.ty(value);
            self.phi(ty)
        });
        let (next, goes_round) = body(self, phis);
        self.branch(goes_round, looping, tail);
        for (position, phi) in phis.into_iter().enumerate() {
            self.add_incoming(phi, initial[position], head);
            self.add_incoming(phi, next[position], looping);
        }
        self.set_insert_point(InsertPoint::Before(op.inst));
        Ok(next)
    }

    /// The halves of the block of `inst`, which starts the second.
    ///
    /// A block that an earlier split made has no phis and one predecessor, so either half can move. Moving the
    /// shorter keeps many loops in one block from being quadratic.
    pub(crate) fn split_before(&mut self, inst: Inst) -> (Block, Block) {
        let block = self.function().block_of(inst);
        let is_own = block.index() >= self.scratch.first_own_block;
        let function = self.function_mut();
        match (function.predecessors(block), function.previous_block(block)) {
            (&[from], Some(previous)) if is_own && is_in_first_half(function, inst) => {
                let head = function.insert_block_after(previous);
                while let Some(first) = function.first_inst(block).filter(|&first| first != inst) {
                    function.move_inst(first, InsertPoint::End(head));
                }
                function.redirect_edge(from, block, head);
                (head, block)
            }
            _ => (block, function.split_block(inst)),
        }
    }
}

/// It takes as long as the shorter half.
fn is_in_first_half(function: &Function, inst: Inst) -> bool {
    let earlier = successors(Some(inst), |&inst| function.previous_inst(inst));
    let later = successors(Some(inst), |&inst| function.next_inst(inst));
    earlier.zip(later).last().is_some_and(|(_, last)| function.next_inst(last).is_some())
}
