//! Branches, blocks and phis. A rule about a whole block has one of the block's branches as its root.

mod blocks;
mod conditions;
mod diamonds;
mod instances;
mod loops;
mod phis;
mod threading;

use crate::routine::require;
use gmir_combine::{CombinerHelper, RuleSet};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Block, Function, Inst, Reg};

pub(crate) fn rules() -> RuleSet {
    RuleSet::new()
        .with(phis::rules())
        .with(conditions::rules())
        .with(threading::rules())
        .with(diamonds::rules())
        .with(loops::HOIST_INVARIANTS)
        .with(blocks::rules())
}

/// The `G_BRCOND` and `G_BR` that end a block.
#[derive(Clone, Copy)]
struct Fork {
    block: Block,
    test: Inst,
    jump: Inst,
    condition: Reg,
    if_true: Block,
    if_false: Block,
}

impl Fork {
    #[inline]
    fn ending(function: &Function, block: Block) -> Option<Self> {
        let mut branches = function.terminators_reversed(block);
        let (jump, test) = (branches.next()?, branches.next()?);
        require(
            (function.opcode(test), function.opcode(jump)) == (G_BRCOND, G_BR) && branches.next().is_none(),
        )?;
        let (if_true, if_false) = (plain_target(function, test)?, plain_target(function, jump)?);
        Some(Self { block, test, jump, condition: function.inputs(test)[0], if_true, if_false })
    }

    #[inline]
    fn at(function: &Function, test: Inst) -> Option<Self> {
        Self::ending(function, function.block_of(test))
    }

    fn target(&self, outcome: bool) -> Block {
        if outcome { self.if_true } else { self.if_false }
    }

    /// Makes control always go the way of `outcome`.
    fn decide(&self, helper: &mut CombinerHelper<'_>, outcome: bool) -> Option<()> {
        helper.erase(self.test);
        helper.set_attr(self.jump, Attr::Block(self.target(outcome)));
        require(helper.remove_untaken_edges(self.block))
    }
}

/// Where `branch` goes, unless a target instruction, such as `asm goto`, may share the edge.
#[inline]
fn plain_target(function: &Function, branch: Inst) -> Option<Block> {
    let Attr::Block(target) = function[branch].attr() else { return None };
    (!function.label(target).is_pinned).then_some(target)
}

/// Where `block` goes, if it ends in a lone `G_BR` and has no other edge.
#[inline]
fn sole_successor(function: &Function, block: Block) -> Option<Block> {
    require(function.successors(block).len() == 1)?;
    let mut branches = function.terminators_reversed(block);
    let jump = branches.next().filter(|&jump| function.opcode(jump) == G_BR && branches.next().is_none())?;
    plain_target(function, jump)
}

/// Whether control comes to `block` only from `predecessor`.
#[inline]
fn is_only_entered_from(function: &Function, block: Block, predecessor: Block) -> bool {
    function.predecessors(block) == [predecessor] && function.entry() != Some(block)
}

/// Whether nothing but branches leads to `block`, and it expects nothing in physical registers.
fn is_ordinary(function: &Function, block: Block) -> bool {
    let label = function.label(block);
    !label.is_pinned && label.live_ins.is_none() && function.entry() != Some(block)
}

/// The instructions of `block` that can change what the function does.
#[inline]
fn code(function: &Function, block: Block) -> impl Iterator<Item = Inst> {
    function.insts(block).filter(|&inst| function.opcode(inst) != DEBUG)
}

/// Beyond this many edges at a block, rules leave them alone, since each edit takes time in their number.
const MAX_EDGES: usize = 64;

/// Whether the edge from `from` to `old` can lead to its successor `new` instead.
fn can_bypass(function: &Function, from: Block, old: Block, new: Block) -> bool {
    let is_generic = |branch| matches!(function.opcode(branch), G_BR | G_BRCOND | G_BRJT);
    let translate = |value| function.value_on_edge(value, from, old);
    let agrees = |phi| function.incoming_value(phi, from) == function.incoming_value(phi, old).map(translate);
    let has_phis = function.phis(new).next().is_some();
    function.successors(from).len() <= 4 * MAX_EDGES
        && (!has_phis || function.predecessors(new).len() <= MAX_EDGES)
        && function.terminators_reversed(from).map(is_generic).reduce(|all, next| all && next) == Some(true)
        && (!function.has_edge(from, new) || function.phis(new).all(agrees))
}
