//! What earlier branches say of a condition. They are found through the uses of what it compares.

use super::{Fork, is_only_entered_from};
use crate::routine::require;
use core::cmp::Ordering;
use gmir_combine::CombinerHelper;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Block, Function, Inst, Int, IntPredicate, Reg};

/// A value with more uses than this is not searched.
const MAX_USES: u32 = 24;

const ORDERINGS: [Ordering; 3] = [Ordering::Less, Ordering::Equal, Ordering::Greater];

/// The end of a block, perhaps with the edge by which control leaves it.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub(super) block: Block,
    pub(super) leaving_for: Option<Block>,
}

impl Point {
    /// The value that `condition` has whenever control is here.
    #[inline]
    pub(super) fn decides(self, helper: &CombinerHelper<'_>, condition: Reg) -> Option<bool> {
        match Comparison::defining(helper.function(), condition) {
            Some(comparison) => comparison.decided_at(helper, self),
            None => self.way_taken(helper, condition),
        }
    }

    /// The way that a branch on `condition` has gone on every path to here.
    fn way_taken(self, helper: &CombinerHelper<'_>, condition: Reg) -> Option<bool> {
        let (function, dominators) = (helper.function(), helper.dominators());
        require(function.use_count(condition) <= MAX_USES)?;
        function.users(condition).filter(|&user| function.opcode(user) == G_BRCOND).find_map(|test| {
            let block = function.block_of(test);
            require(block != self.block || self.leaving_for.is_some())?;
            helper.retry_if_edges_change();
            require(dominators.dominates(block, self.block))?;
            let is_passed = |&target: &Block| match block == self.block {
                true => Some(target) == self.leaving_for,
                false => {
                    is_only_entered_from(function, target, block) && dominators.dominates(target, self.block)
                }
            };
            let target = function.successors(block).iter().copied().find(is_passed)?;
            let fork = Fork::at(function, test).filter(|fork| fork.if_true != fork.if_false)?;
            [true, false].into_iter().find(|&outcome| fork.target(outcome) == target)
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub(super) predicate: IntPredicate,
    pub(super) lhs: Reg,
    pub(super) rhs: Reg,
}

impl Comparison {
    #[inline]
    pub(super) fn defining(function: &Function, condition: Reg) -> Option<Self> {
        Self::of(function, function.def(condition)?)
    }

    #[inline]
    fn of(function: &Function, inst: Inst) -> Option<Self> {
        let (Attr::IntPredicate(predicate), &[lhs, rhs]) = (function[inst].attr(), function.inputs(inst))
        else {
            return None;
        };
        (function.opcode(inst) == G_ICMP).then_some(Self { predicate, lhs, rhs })
    }

    /// What the branches on comparisons of the same value say of this one.
    #[inline]
    pub(super) fn decided_at(&self, helper: &CombinerHelper<'_>, point: Point) -> Option<bool> {
        let function = helper.function();
        require(function.use_count(self.lhs) <= MAX_USES)?;
        function.users(self.lhs).find_map(|user| {
            let mut known = Self::of(function, user)?;
            if !point.way_taken(helper, function.results(user)[0])? {
                known.predicate = known.predicate.inverse();
            }
            if known.lhs != self.lhs {
                known = Self { predicate: known.predicate.swapped(), lhs: known.rhs, rhs: known.lhs };
            }
            let inverse = Self { predicate: self.predicate.inverse(), ..*self };
            [(self, true), (&inverse, false)]
                .into_iter()
                .find(|(claim, _)| known.implies(function, claim))
                .map(|found| found.1)
        })
    }

    /// Both must have the same left side.
    fn implies(&self, function: &Function, claim: &Self) -> bool {
        let (known, claimed) = (self.predicate, claim.predicate);
        if let (Some(bound), Some(claimed_bound)) =
            (function.constant(self.rhs), function.constant(claim.rhs))
        {
            return Span::of(known, bound)
                .zip(Span::of(claimed, claimed_bound))
                .is_some_and(|(a, b)| a.is_within(&b));
        }
        let is_one_order =
            known.is_signed() == claimed.is_signed() || known.is_equality() || claimed.is_equality();

        self.rhs == claim.rhs
            && is_one_order
            && ORDERINGS.into_iter().all(|ordering| !known.holds_for(ordering) || claimed.holds_for(ordering))
    }
}

/// The values from `first` up to `last`, which may wrap round.
///
/// They are scaled to fill 128 bits, so that machine arithmetic serves every width up to that.
struct Span {
    first: u128,
    last: u128,
}

impl Span {
    /// The values that stand in this relation to `bound`, unless there are none.
    fn of(predicate: IntPredicate, bound: &Int) -> Option<Self> {
        let scale = u128::BITS.checked_sub(bound.width())?;
        let (bound, one) = (bound.to_u128()? << scale, 1 << scale);
        let least = u128::from(predicate.is_signed()) << (u128::BITS - 1);
        let (greatest, below, above) =
            (least.wrapping_sub(one), bound.wrapping_sub(one), bound.wrapping_add(one));
        let (first, last) = match ORDERINGS.map(|ordering| predicate.holds_for(ordering)) {
            [true, false, true] => (above, below),
            [true, false, _] => (bound != least).then_some((least, below))?,
            [true, true, _] => (least, bound),
            [_, false, true] => (bound != greatest).then_some((above, greatest))?,
            [_, true, true] => (bound, greatest),
            _ => (bound, bound),
        };
        Some(Self { first, last })
    }

    fn is_within(&self, outer: &Self) -> bool {
        [self.first, self.last, outer.last].map(|value| value.wrapping_sub(outer.first)).is_sorted()
    }
}
