//! Phis that choose nothing, repeat another, or feed only themselves.

use super::instances;
use crate::routine::{Routine, require, wait_for};
use alloc::collections::BTreeSet;
use gmir_combine::{CombinerHelper, Filter, Hints, RuleSet, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Body, Function, InsertPoint, Inst, Reg};
use smallvec::SmallVec;

pub(super) fn rules() -> RuleSet {
    RuleSet::new().with(TRIVIAL_PHI).with(DUPLICATE_PHI).with(DEAD_PHI_CYCLE)
}

/// How many instructions a web of phis may have.
const MAX_WEB: usize = 16;
/// How many phis on either side are compared with one.
const MAX_NEIGHBOURS: usize = 32;

const TRIVIAL_PHI: Routine = Routine {
    name: "trivial_phi",
    // Most phis show two different values at once.
    shapes: &[
        Shape::new(G_PHI).when(Hints::SAME_INPUTS),
        Shape::new(G_PHI).input(0, Filter::OneOf(&[G_PHI, G_IMPLICIT_DEF])),
        Shape::new(G_PHI).input(1, Filter::OneOf(&[G_PHI, G_IMPLICIT_DEF, ERASED])),
    ],
    combine: trivial_phi,
    instance: instances::looping_phis,
};

/// A phi is the one value that enters it, directly or through other phis. An undef may pick that value too.
fn trivial_phi(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let has_phi_input = || function.inputs(root).iter().any(|&input| function.def_opcode(input) == G_PHI);
    let entering = match Entering::into(function, root, false) {
        None if has_phi_input() => Entering::into(function, root, true),
        direct => direct,
    }?;
    let value = match entering {
        Entering { value: Some(value), undef: None } => {
            return replace_with_those_it_frees(helper, root, value);
        }
        Entering { value: Some(value), .. } => {
            let def = function.def(value)?;
            let is_available = helper.is_available(value, InsertPoint::Before(root))
                && function.block_of(def) != function.block_of(root);
            wait_for(helper, is_available && helper.is_frozen(value))?;
            value
        }
        Entering { undef, .. } => {
            let ty = function.ty(undef?);
            let result = function.results(root)[0];
            // A frozen undef takes a register, as the phi did not.
            wait_for(helper, function.has_one_use(result) || function.inputs(root).len() == 1)?;
            helper.undef(ty)
        }
    };
    require(helper.replace_result(root, value))
}

/// Replaces `root` with `value`. If that is a phi which only `root` kept from being trivial, it goes too, and so on.
///
/// One at a time, the phis of nested loops would hand all their uses on again and again.
fn replace_with_those_it_frees(helper: &mut CombinerHelper<'_>, root: Inst, mut value: Reg) -> Option<()> {
    let function = helper.function();
    let (result, mut freed) = (function.results(root)[0], BTreeSet::new());
    while let Some(phi) = function.def_if(value, G_PHI).filter(|_| function.reg_class(value).is_none()) {
        let mut others = function
            .inputs(phi)
            .iter()
            .filter(|&&input| ![result, value].contains(&input) && !freed.contains(&input));
        let Some(&next) = others.next().filter(|&next| others.all(|other| other == next)) else { break };
        if function.def_opcode(next) == G_IMPLICIT_DEF {
            break;
        }
        freed.insert(core::mem::replace(&mut value, next));
    }
    require([result].into_iter().chain(freed).all(|old| helper.replace(old, value)))
}

/// What enters a phi from outside, if that is at most one value besides undef.
#[derive(Default)]
struct Entering {
    value: Option<Reg>,
    undef: Option<Reg>,
}

impl Entering {
    #[inline]
    fn into(function: &Function, root: Inst, follows_phis: bool) -> Option<Self> {
        let mut web = SmallVec::<[Inst; MAX_WEB]>::from_slice(&[root]);
        let (mut entering, mut position) = (Self::default(), 0);
        while let Some(&phi) = web.get(position) {
            position += 1;
            for &input in function.inputs(phi) {
                let def = function.def(input)?;
                match function.opcode(def) {
                    G_IMPLICIT_DEF => entering.undef = Some(input),
                    G_PHI if web.contains(&def) => {}
                    G_PHI if follows_phis && web.len() < MAX_WEB && function.inputs(def).len() <= MAX_WEB => {
                        web.push(def)
                    }
                    _ => require(entering.value.replace(input).is_none_or(|earlier| earlier == input))?,
                }
            }
        }
        // Round a loop, an inner phi could hold what the value was the time before.
        (!follows_phis || entering.undef.is_none()).then_some(entering)
    }
}

const DUPLICATE_PHI: Routine = Routine {
    name: "duplicate_phi",
    shapes: &[Shape::new(G_PHI).when(Hints::SHARED_FIRST.union(Hints::SHARED_SECOND))],
    combine: duplicate_phi,
    instance: instances::looping_phis,
};

fn duplicate_phi(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let (result, first) = (function.results(root)[0], function.inputs(root)[0]);
    require(function.inputs(root).iter().all(|&input| !function.has_one_use(input)))?;
    let is_phi = |&inst: &Inst| function.opcode(inst) == G_PHI;
    let neighbours = |step: fn(&Body, Inst) -> Option<Inst>| {
        core::iter::successors(step(function, root), move |&inst| step(function, inst))
            .take_while(is_phi)
            .take(MAX_NEIGHBOURS)
    };
    let is_equal = |&other: &Inst| {
        let agrees = |(value, from)| function.incoming_value(other, from) == Some(value);
        function.inputs(other).contains(&first)
            && function[root].flags().contains(function[other].flags())
            && if function.incoming_blocks(root) == function.incoming_blocks(other) {
                function.inputs(root) == function.inputs(other)
            } else {
                function.inputs(root).len() <= super::MAX_EDGES && function.incoming(root).all(agrees)
            }
    };
    if let Some(earlier) = neighbours(Body::previous_inst).find(is_equal) {
        return require(helper.replace(result, function.results(earlier)[0]));
    }
    let later = neighbours(Body::next_inst)
        .find(is_equal)
        .filter(|&later| function[later].flags() == function[root].flags())?;
    require(helper.replace_result(later, result))
}

const DEAD_PHI_CYCLE: Routine = Routine {
    name: "dead_phi_cycle",
    shapes: &[Shape::new(G_PHI).when(Hints::IN_LOOP)],
    combine: dead_phi_cycle,
    instance: instances::looping_phis,
};

/// A loop's phi goes, and all that is computed from it, if none of that has an effect.
fn dead_phi_cycle(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let place = |block| helper.dominators().preorder_index(block);
    let own = place(function.block_of(root));
    require(function.incoming_blocks(root).iter().any(|&from| place(from) >= own))?;
    // Rewrites in the loop may yet make it dead, and it is seldom dead before.
    wait_for(helper, helper.is_sweep_over())?;
    require(computed_from(helper, root)?.into_iter().all(|inst| helper.erase(inst)))
}

/// `root` and all that is computed from it, unless any of that has an effect. The nearest come first, as an effect is seldom far.
fn computed_from(helper: &CombinerHelper<'_>, root: Inst) -> Option<SmallVec<[Inst; 2 * MAX_WEB]>> {
    let (function, mut web) = (helper.function(), SmallVec::from_slice(&[root]));
    let (mut position, mut distance, mut level_end) = (0, 0, 0);
    while let Some(&inst) = web.get(position) {
        if position == level_end {
            (distance, level_end) = (distance + 1, web.len());
        }
        position += 1;
        for &result in function.results(inst) {
            for user in function.users(result) {
                if function.has_effects(user) {
                    match distance <= CombinerHelper::NOTICED_DISTANCE {
                        true => helper.retry_if_changed(user),
                        false => helper.retry_later(),
                    }
                    return None;
                }
                if !web.contains(&user) {
                    wait_for(helper, web.len() < 2 * MAX_WEB)?;
                    web.push(user);
                }
            }
        }
    }
    Some(web)
}
