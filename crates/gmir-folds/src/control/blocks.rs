//! Blocks that need not be blocks.

use super::{MAX_EDGES, can_bypass, code, instances, is_ordinary, sole_successor};
use crate::routine::{Routine, require, wait_for};
use gmir_combine::{CombinerHelper, Hints, RuleSet, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Block, Inst};
use smallvec::SmallVec;

pub(super) fn rules() -> RuleSet {
    RuleSet::new().with(JOIN_BLOCKS).with(SKIP_EMPTY_BLOCK)
}

const JOIN_BLOCKS: Routine = Routine {
    name: "join_blocks",
    shapes: &[Shape::new(G_BR).when(Hints::ONLY_WAY_IN)],
    combine: join_blocks,
    instance: instances::graph,
};

/// A block takes in its only successor, if it is that one's only predecessor.
fn join_blocks(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let head = function.block_of(root);
    let &[tail] = function.successors(head) else { return None };
    require(function.predecessors(tail) == [head] && is_ordinary(function, tail))?;
    sole_successor(function, head)?;
    require(helper.join_with_successor(head))
}

const SKIP_EMPTY_BLOCK: Routine = Routine {
    name: "skip_empty_block",
    shapes: &[Shape::new(G_BR).when(Hints::EMPTY_BLOCK)],
    combine: skip_empty_block,
    instance: instances::graph,
};

/// Branches to a block that only jumps on go straight there. All do or none, since they may share a jump table.
fn skip_empty_block(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let block = function.block_of(root);
    require(code(function, block).next() == Some(root) && is_ordinary(function, block))?;
    let target = sole_successor(function, block).filter(|&target| target != block)?;
    require(!function.label(block).is_cold || function.label(target).is_cold)?;
    // It is the place for what can leave the loop.
    let leads_into_loop =
        helper.loops().header(target) == Some(target) && !helper.loops().contains(target, block);
    wait_for(helper, !leads_into_loop || function.signature().is_none() || helper.is_sweep_over())?;
    let predecessors = function.predecessors(block);
    let can_skip = |&from| can_bypass(function, from, block, target);
    wait_for(helper, predecessors.len() <= MAX_EDGES && predecessors.iter().all(can_skip))?;

    let predecessors = SmallVec::<[Block; 4]>::from_slice(predecessors);
    require(predecessors.into_iter().rev().all(|from| helper.bypass(from, block, target)))
}
