//! The order of a block's instructions, and how its branches agree with its edges.

use super::{Violation, block_name};
use crate::opcodes::{DEBUG, G_BRINDIRECT, G_PARAMS, G_PHI, TARGET, TARGET_BRANCH};
use crate::{Attr, Block, Function, Inst, Properties};
use alloc::format;

pub(super) fn check_entry(function: &Function) -> Result<(), Violation> {
    let entry = function.entry().ok_or_else(|| Violation::Function("the function has no blocks".into()))?;
    let first = function.first_inst(entry).map(|inst| function.opcode(inst));
    let reason = match function.signature() {
        Some(_) if first != Some(G_PARAMS) => "a function with a signature must start with G_PARAMS",
        Some(_) if !function.predecessors(entry).is_empty() => "nothing may branch to the entry block",
        None if first == Some(G_PHI) => "the entry block must have no phis",
        _ => return Ok(()),
    };
    Err(Violation::Block(entry, reason.into()))
}

pub(super) fn check_block(function: &Function, block: Block) -> Result<(), Violation> {
    if let Some(&missing) = function.successors(block).iter().find(|&&found| !function.has_block(found)) {
        return Err(Violation::Block(
            block,
            format!("its successor {} is missing", block_name(function, missing)),
        ));
    }
    // Up to the first branch, only phis and parameters can be out of place.
    let (mut previous, mut is_past_branch) = (None, false);
    for inst in function.insts(block) {
        is_past_branch |= function.has(inst, Properties::TERMINATOR | Properties::BARRIER);
        match function.opcode(inst) {
            DEBUG => continue,
            G_PHI | G_PARAMS => check_place(function, inst, previous)?,
            _ if is_past_branch => check_place(function, inst, previous)?,
            _ => {}
        }
        previous = Some(inst);
    }

    // In LLVM's form, a block that control never leaves just ends.
    let is_closed = previous.is_some_and(|last| {
        function.has(last, Properties::BARRIER) || matches!(function.opcode(last), TARGET | TARGET_BRANCH)
    });
    if !is_closed && (function.signature().is_some() || !function.successors(block).is_empty()) {
        return Err(Violation::Block(
            block,
            "the block must end in an unconditional branch or a return".into(),
        ));
    }
    check_spare_edges(function, block)
}

fn check_place(function: &Function, inst: Inst, previous: Option<Inst>) -> Result<(), Violation> {
    check_position(function, inst, previous).map_err(|reason| Violation::Inst(inst, reason.into()))?;
    let check_edge = |target: Block| match function.has_edge(function.block_of(inst), target) {
        true => Ok(()),
        false => Err(Violation::Inst(
            inst,
            format!("{} is not among the block's successors", block_name(function, target)),
        )),
    };
    match function[inst].attr() {
        Attr::Block(target) => check_edge(target),
        _ => targets(function, inst).into_iter().try_for_each(check_edge),
    }
}

fn check_position(function: &Function, inst: Inst, previous: Option<Inst>) -> Result<(), &'static str> {
    let follows = |properties| previous.is_some_and(|previous| function.has(previous, properties));
    let follows_non_phi =
        || function.previous_inst(inst).is_some_and(|found| function.opcode(found) != G_PHI);
    match function.opcode(inst) {
        G_PHI if follows_non_phi() => Err("phis must come first in their block"),
        G_PARAMS if function.entry().and_then(|entry| function.first_inst(entry)) != Some(inst) => {
            Err("G_PARAMS must be the function's first instruction")
        }
        _ if follows(Properties::BARRIER) => Err("nothing may follow an unconditional branch or a return"),
        _ if follows(Properties::TERMINATOR) && !function.has(inst, Properties::TERMINATOR) => {
            Err("only a branch may follow a branch")
        }
        _ => Ok(()),
    }
}

/// The blocks that `inst` names as its destinations.
fn targets(function: &Function, inst: Inst) -> smallvec::SmallVec<[Block; 2]> {
    match function[inst].attr() {
        Attr::Block(target) => [target].into_iter().collect(),
        Attr::JumpTable(table) if function.has(inst, Properties::TERMINATOR) => {
            function.jump_targets(table).into()
        }
        _ => Default::default(),
    }
}

/// LLVM's form has edges that no generic branch accounts for, such as those to landing pads. Ours has none.
fn check_spare_edges(function: &Function, block: Block) -> Result<(), Violation> {
    let is_opaque = |inst| matches!(function.opcode(inst), G_BRINDIRECT | TARGET_BRANCH);
    if function.signature().is_none() || function.terminators_reversed(block).any(is_opaque) {
        return Ok(());
    }
    if let few @ ([] | [_] | [_, _]) = function.successors(block)
        && few.iter().all(|&successor| {
            function
                .terminators_reversed(block)
                .any(|branch| matches!(function[branch].attr(), Attr::Block(target) if target == successor))
        })
    {
        return Ok(());
    }
    let mut named: smallvec::SmallVec<[Block; 4]> =
        function.terminators_reversed(block).flat_map(|inst| targets(function, inst)).collect();
    named.sort_unstable();
    match function.successors(block).iter().find(|successor| named.binary_search(successor).is_err()) {
        Some(&spare) => Err(Violation::Block(
            block,
            format!("no branch goes to its successor {}", block_name(function, spare)),
        )),
        None => Ok(()),
    }
}
