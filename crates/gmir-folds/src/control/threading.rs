//! Jump threading: a predecessor that knows which way a block will branch goes there at once.

use super::{Fork, MAX_EDGES, can_bypass, code, instances, is_only_entered_from, is_ordinary};
use crate::routine::{Routine, require, wait_for};
use gmir_combine::{CombinerHelper, Hints, RuleSet, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Block, Function, Inst, Reg, Use};
use smallvec::SmallVec;

pub(super) fn rules() -> RuleSet {
    RuleSet::new().with(THREAD_JUMP)
}

/// How many uses of a block's phis are looked at.
const MAX_USES: usize = 32;

const THREAD_JUMP: Routine = Routine {
    name: "thread_jump",
    shapes: &[Shape::new(G_BRCOND).when(Hints::BARE_JOIN)],
    combine: thread_jump,
    instance: instances::known_ways,
};

/// Nothing is copied, so the block may hold only phis, its comparison and its branches.
fn thread_jump(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let (block, condition) = (function.block_of(root), function.inputs(root)[0]);
    let predecessors = function.predecessors(block);
    require((2..=MAX_EDGES).contains(&predecessors.len()))?;
    let is_own_test = |inst| function.opcode(inst) == G_ICMP && function.def(condition) == Some(inst);
    require(
        code(function, block).find(|&inst| function.opcode(inst) != G_PHI && !is_own_test(inst))
            == Some(root),
    )?;
    let fork = Fork::at(function, root).filter(|_| is_ordinary(function, block))?;

    let is_local =
        function.def(condition).is_some_and(|def| is_own_test(def) && function.block_of(def) == block);
    helper.retry_if_edges_change();
    // A way past the head of a loop would give the loop a second entry.
    let place = |block| helper.dominators().preorder_index(block);
    require(predecessors.iter().all(|&from| place(from) < place(block)))?;
    let (from, outcome, uses) = predecessors.iter().find_map(|&from| {
        let outcome = outcome_from(helper, &fork, from)?;
        helper.retry_later();
        // Another block may share a jump table.
        let is_switch = function.terminators_reversed(from).any(|branch| function.opcode(branch) == G_BRJT);
        require(!is_switch && can_bypass(function, from, block, fork.target(outcome)))?;
        Some((from, outcome, uses_beyond(helper, &fork, from, outcome)?))
    })?;
    wait_for(helper, !is_local || function.has_one_use(condition))?;

    let target = fork.target(outcome);
    helper.switch_to(target);
    for uses in uses.chunk_by(|first, second| first.0 == second.0) {
        let (value, ty) = (uses[0].0, helper.ty(uses[0].0));
        let merged = helper.phi(ty);
        helper.add_incoming(merged, value, block);
        uses.iter().for_each(|(_, found)| _ = helper.set_input(found.user, found.position, merged));
    }
    require(helper.bypass(from, block, target))
}

/// The way that `fork` goes when control comes from `from`.
fn outcome_from(helper: &CombinerHelper<'_>, fork: &Fork, from: Block) -> Option<bool> {
    let function = helper.function();
    let on_edge = |value| function.value_on_edge(value, from, fork.block);
    let (edge, condition) = (helper.on_edge(from, fork.block), on_edge(fork.condition));
    match function.def_if(condition, G_ICMP).map(|def| (function[def].attr(), function.inputs(def))) {
        Some((Attr::IntPredicate(predicate), &[lhs, rhs])) if condition == fork.condition => {
            edge.compare(predicate, on_edge(lhs), on_edge(rhs))
        }
        _ => edge.outcome_of(condition),
    }
}

/// The uses of the block's phis that will need a new phi in the target, unless some use cannot be served.
fn uses_beyond(
    helper: &CombinerHelper<'_>,
    fork: &Fork,
    from: Block,
    outcome: bool,
) -> Option<SmallVec<[(Reg, Use); 8]>> {
    let function = helper.function();
    let (mut beyond, mut seen) = (SmallVec::new(), 0);
    require(fork.if_true != fork.if_false)?;
    for phi in function.phis(fork.block) {
        let value = function.results(phi)[0];
        seen += function.use_count(value) as usize;
        // A phi makes one value of an undef. Its users must not each get the undef itself.
        let is_undef = function.def_opcode(function.incoming_value(phi, from)?) == G_IMPLICIT_DEF;
        require(seen <= MAX_USES && (!is_undef || function.has_one_use(value)))?;
        for found in function.uses(value) {
            let place = place_of(function, found);
            let is_under = |target| {
                is_only_entered_from(function, target, fork.block)
                    && helper.dominators().dominates(target, place)
            };
            if place != fork.block && !is_under(fork.target(!outcome)) {
                require(is_under(fork.target(outcome)) && function.reg_class(value).is_none())?;
                beyond.push((value, found));
            }
        }
    }
    Some(beyond)
}

/// The block in which a use reads its value.
fn place_of(function: &Function, found: Use) -> Block {
    match function.opcode(found.user) {
        G_PHI => function.incoming_blocks(found.user)[found.position],
        _ => function.block_of(found.user),
    }
}
