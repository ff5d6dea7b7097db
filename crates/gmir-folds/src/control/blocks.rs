//! Blocks that need not be blocks.

use super::{MAX_EDGES, bypass, can_bypass, code, instances, is_ordinary, sole_successor};
use crate::routine::{Routine, require, wait_for};
use gmir_combine::{CombinerHelper, Hints, RuleSet, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Inst};

pub(super) fn rules() -> RuleSet {
    RuleSet::new().with(JOIN_BLOCKS).with(SKIP_EMPTY_BLOCK)
}

const JOIN_BLOCKS: Routine = Routine {
    name: "join_blocks",
    shapes: &[Shape::new(G_BR).when(Hints::ONE_SUCCESSOR)],
    combine: join_blocks,
    instance: instances::graph,
};

/// A block takes in its only successor, if it is that one's only predecessor.
fn join_blocks(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function_mut();
    let head = function.block_of(root);
    let &[tail] = function.successors(head) else { return None };
    require(function.predecessors(tail) == [head] && is_ordinary(function, tail))?;
    sole_successor(function, head)?;
    function.edit_phis(tail, |function, phi| {
        let value = function.inputs(phi)[0];
        function.set_inputs(phi, &[value]);
        function.set_opcode(phi, COPY);
        function.set_attr(phi, Attr::None);
    });
    function.erase(root);
    function.join_blocks(head, tail);
    Some(())
}

const SKIP_EMPTY_BLOCK: Routine = Routine {
    name: "skip_empty_block",
    shapes: &[Shape::new(G_BR).when(Hints::ONE_SUCCESSOR)],
    combine: skip_empty_block,
    instance: instances::graph,
};

/// Branches to a block that only jumps on go straight there. All do or none, since they may share a jump table.
fn skip_empty_block(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let block = function.block_of(root);
    require(code(function, block).next() == Some(root) && is_ordinary(function, block))?;
    let target = sole_successor(function, block).filter(|&target| target != block)?;
    let predecessors = function.predecessors(block);
    let can_skip = |&from| can_bypass(function, from, block, target);
    wait_for(helper, predecessors.len() <= MAX_EDGES && predecessors.iter().all(can_skip))?;

    let function = helper.function_mut();
    while let Some(&from) = function.predecessors(block).last() {
        bypass(function, from, block, target);
    }
    Some(())
}
