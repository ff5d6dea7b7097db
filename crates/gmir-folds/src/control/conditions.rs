//! Branches whose way is known, and conditions that can be tested more directly.

use super::{Fork, code, instances};
use crate::checks::bounds_checks;
use crate::routine::{Routine, require};
use gmir_combine::{CombinerHelper, Filter, Hints, RuleSet, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Block, Function, Inst, Int, IntPredicate, Reg};

pub(super) fn rules() -> RuleSet {
    RuleSet::new()
        .with(BRANCH_ON_CONSTANT)
        .with(SWITCH_ON_CONSTANT)
        .with(BRANCH_WITH_ONE_WAY)
        .with(BRANCH_ON_NOT)
        .with(BRANCH_ON_XOR)
        .with(BRANCH_ON_SHIFTED_BIT)
        .with(BRANCH_ALREADY_DECIDED)
}

const fn branch_on(condition: Filter) -> [Shape; 1] {
    [Shape::new(G_BRCOND).input(0, condition)]
}

const BRANCH_ON_CONSTANT: Routine = Routine {
    name: "branch_on_constant",
    shapes: &branch_on(Filter::OneOf(&[G_CONSTANT, G_IMPLICIT_DEF])),
    combine: branch_on_constant,
    instance: instances::graph,
};

fn branch_on_constant(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let fork = Fork::at(function, root)?;
    let is_undef = function.def_opcode(fork.condition) == G_IMPLICIT_DEF;
    let outcome = !is_undef && !function.constant(fork.condition)?.is_zero();
    fork.decide(helper, outcome)
}

const SWITCH_ON_CONSTANT: Routine = Routine {
    name: "switch_on_constant",
    shapes: &[Shape::new(G_BRJT).input(1, Filter::Constant)],
    combine: switch_on_constant,
    instance: instances::graph,
};

fn switch_on_constant(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let (block, Attr::JumpTable(table)) = (function.block_of(root), function[root].attr()) else {
        return None;
    };
    let index = function.constant(function.inputs(root)[1])?.saturating_u32();
    let target = *function.jump_targets(table).get(index as usize)?;
    let is_plain = |&successor: &Block| !function.label(successor).is_pinned;
    require(
        function.terminators_reversed(block).count() == 1 && function.successors(block).iter().all(is_plain),
    )?;

    helper.br(target);
    require(helper.erase(root) && helper.remove_untaken_edges(block))
}

const BRANCH_WITH_ONE_WAY: Routine = Routine {
    name: "branch_with_one_way",
    shapes: &[Shape::new(G_BRCOND).when(Hints::ONE_SUCCESSOR), Shape::new(G_BRCOND).when(Hints::DEAD_END)],
    combine: branch_with_one_way,
    instance: instances::graph,
};

/// Both ways lead to one block, or one of them is undefined.
fn branch_with_one_way(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let is_undefined =
        |block| code(function, block).next().is_none_or(|first| function.opcode(first) == G_UNREACHABLE);
    let successors = function.successors(function.block_of(root));
    require(successors.len() == 1 || successors.iter().any(|&successor| is_undefined(successor)))?;
    let fork = Fork::at(function, root)?;
    let outcome = is_undefined(fork.if_false);
    require(outcome || is_undefined(fork.if_true) || fork.if_true == fork.if_false)?;
    fork.decide(helper, outcome)
}

const BRANCH_ON_NOT: Routine = Routine {
    name: "branch_on_not",
    shapes: &branch_on(Filter::Def(G_XOR)),
    combine: branch_on_not,
    instance: instances::computed_condition,
};

/// The targets change places.
fn branch_on_not(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let fork = Fork::at(function, root)?;
    let &[inverse, mask] = function.inputs(function.def_if(fork.condition, G_XOR)?) else { return None };
    require(*function.constant(mask)? == function.data_model().true_value(function.ty(mask)))?;
    helper.set_attr(root, Attr::Block(fork.if_false));
    helper.set_attr(fork.jump, Attr::Block(fork.if_true));
    require(helper.set_input(root, 0, inverse))
}

const BRANCH_ON_XOR: Routine = Routine {
    name: "branch_on_xor",
    shapes: &branch_on(Filter::OneOf(&[G_XOR, G_TRUNC])),
    combine: branch_on_xor,
    instance: instances::computed_condition,
};

/// Two flags that are held as wider zeros and ones differ if the wider values do.
fn branch_on_xor(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let condition = function.inputs(root)[0];
    require(function.ty(condition).bits() == 1 && helper.has_one_use(condition))?;
    let xor = function.def_if(untruncated(function, condition), G_XOR)?;
    let [lhs, rhs] = [0, 1].map(|position| untruncated(function, function.inputs(xor)[position]));
    let ty = function.ty(lhs);
    let is_flag = |value| helper.known_bits(value).leading_zeros() + 1 >= ty.bits();
    require(ty.bits() > 1 && ty == function.ty(rhs) && is_flag(lhs) && is_flag(rhs))?;
    let differ = helper.icmp(IntPredicate::Ne, lhs, rhs);
    require(helper.set_input(root, 0, differ))
}

fn untruncated(function: &Function, value: Reg) -> Reg {
    function.def_if(value, G_TRUNC).map_or(value, |trunc| function.inputs(trunc)[0])
}

const BRANCH_ON_SHIFTED_BIT: Routine = Routine {
    name: "branch_on_shifted_bit",
    shapes: &branch_on(Filter::Def(G_TRUNC)),
    combine: branch_on_shifted_bit,
    instance: instances::computed_condition,
};

/// A bit that is shifted down to be tested is tested where it stands, which is one instruction on most machines.
fn branch_on_shifted_bit(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let condition = function.inputs(root)[0];
    let shifted = untruncated(function, condition);
    require(
        function.ty(condition).bits() == 1 && helper.has_one_use(condition) && helper.has_one_use(shifted),
    )?;
    let shift = function.def_if(shifted, G_LSHR).or_else(|| function.def_if(shifted, G_ASHR))?;
    let &[value, amount] = function.inputs(shift) else { return None };
    let (width, amount) = (function.ty(value).bits(), function.constant(amount)?.saturating_u32());
    require((1..width).contains(&amount))?;
    let bit = helper.and(value, Int::one_bit(width, amount));
    let is_set = helper.icmp(IntPredicate::Ne, bit, 0);
    require(helper.set_input(root, 0, is_set))
}

const BRANCH_ALREADY_DECIDED: Routine = Routine {
    name: "branch_already_decided",
    shapes: &[Shape::new(G_BRCOND).when(Hints::TESTED_BEFORE)],
    combine: branch_already_decided,
    instance: |s| if s.below(2) == 0 { bounds_checks(s) } else { instances::related_branches(s) },
};

/// The way here has passed branches or guards that settle this one.
fn branch_already_decided(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let outcome = helper.here().outcome_of(function.inputs(root)[0])?;
    Fork::at(function, root)?.decide(helper, outcome)
}
