//! Branches round a few cheap instructions become selects.

use super::{Fork, MAX_EDGES, code, instances, is_only_entered_from, is_ordinary, sole_successor};
use crate::routine::{Routine, require, wait_for};
use gmir_combine::{CombinerHelper, Hints, RuleSet, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Block, InsertPoint, Inst, Reg};
use smallvec::SmallVec;

pub(super) fn rules() -> RuleSet {
    RuleSet::new().with(DIAMOND_TO_SELECTS)
}

/// A side with more instructions than this is not looked at, however little they cost.
const MAX_SIDE: usize = 8;

const DIAMOND_TO_SELECTS: Routine = Routine {
    name: "diamond_to_selects",
    shapes: &[Shape::new(G_BR).when(Hints::PASSAGE)],
    combine: diamond_to_selects,
    instance: instances::diamond,
};

/// The root ends one side, so that the sweep has simplified both by the time that it sees the second. The other
/// side may be just an edge.
fn diamond_to_selects(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let side = function.block_of(root);
    let (&[head], &[join]) = (function.predecessors(side), function.successors(side)) else { return None };
    let mut hoisted = SmallVec::<[Inst; 2 * MAX_SIDE]>::new();
    let mut cost = speculate(helper, side, head, join, &mut hoisted)?;
    let fork = Fork::ending(function, head).filter(|fork| fork.if_true != fork.if_false)?;
    let outcome = fork.if_true == side;
    let mut other = fork.target(!outcome);
    if other == join {
        other = head;
    } else {
        cost += speculate(helper, other, head, join, &mut hoisted)?;
    }
    require(function.predecessors(join).len() <= MAX_EDGES)?;

    let (target, mut choices) = (helper.profitability(), SmallVec::<[(Inst, Reg, Reg); 4]>::new());
    for phi in function.phis(join) {
        let (own, others) = (function.incoming_value(phi, side)?, function.incoming_value(phi, other)?);
        if own != others {
            let ty = function.ty(own);
            cost += 1;
            wait_for(
                helper,
                cost <= target.branch_cost() && !ty.is_vector() && target.has_operation(G_SELECT, ty),
            )?;
            choices.push(if outcome { (phi, own, others) } else { (phi, others, own) });
        }
    }
    require(cost <= target.branch_cost())?;

    helper.set_insert_point(InsertPoint::Before(fork.test));
    for (_, if_true, if_false) in &mut choices {
        let ty = helper.ty(*if_true);
        // Each phi picked for itself, so the selects need not share a frozen undef.
        let arms = [*if_true, *if_false].map(|arm| {
            if helper.function().def_opcode(arm) == G_IMPLICIT_DEF {
                helper.reborrow().undef(ty)
            } else {
                arm
            }
        });
        *if_true = helper.reborrow().select(ty, fork.condition, arms[0], arms[1]);
    }
    let first_select = choices.first().and_then(|choice| helper.function().def(choice.1));
    for inst in hoisted {
        helper.move_before(inst, first_select.unwrap_or(fork.test));
    }
    for (phi, selected, _) in choices {
        for position in 0..helper.function().inputs(phi).len() {
            if helper.function().incoming_blocks(phi)[position] == side {
                helper.set_input(phi, position, selected);
            }
        }
    }
    fork.decide(helper, outcome)
}

/// If `side` leads from `head` to `join` and may run regardless, lists its instructions and gives their cost.
fn speculate(
    helper: &CombinerHelper<'_>,
    side: Block,
    head: Block,
    join: Block,
    hoisted: &mut impl Extend<Inst>,
) -> Option<u32> {
    let function = helper.function();
    let mut cost = 0;
    for (position, inst) in code(function, side).take_while(|&inst| function.opcode(inst) != G_BR).enumerate()
    {
        cost += match function.opcode(inst) {
            G_CONSTANT | G_IMPLICIT_DEF | G_TRUNC | G_ANYEXT | G_FREEZE | G_INTTOPTR | G_PTRTOINT => 0,
            G_ADD | G_SUB | G_PTR_ADD | G_AND | G_OR | G_XOR | G_SHL | G_LSHR | G_ASHR => 1,
            G_ZEXT | G_SEXT | G_SEXT_INREG | G_ICMP | G_SELECT => 1,
            _ => return None,
        };
        require(position < MAX_SIDE)?;
        hoisted.extend([inst]);
    }
    let is_side = is_only_entered_from(function, side, head)
        && is_ordinary(function, side)
        && !function.label(side).is_cold;
    (is_side && sole_successor(function, side) == Some(join)).then_some(cost)
}
