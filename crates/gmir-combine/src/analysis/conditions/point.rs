//! What rules can ask of the table.

use super::implied::Prover;
use super::{Comparison, Conditions, Place};
use crate::CombinerHelper;
use crate::analysis::range::{Bounds, Range};
use crate::oracle::Question;
use core::cmp::Ordering::Equal;
use gmir_ir::{Block, EntityRef, IntPredicate, Reg};

/// A place in the function, of which one can ask what the branches and guards on every way there have settled.
///
/// An answer holds wherever the values are not poison. If there is none, the root is tried again should an edge go.
#[derive(Clone, Copy, Debug)]
pub struct Point<'a, 'h> {
    helper: &'a CombinerHelper<'h>,
    place: Place,
}

impl Point<'_, '_> {
    fn ask<T>(self, is_worth_it: bool, question: impl FnOnce(&mut Conditions) -> Option<T>) -> Option<T> {
        let mut conditions = self.helper.analyses.conditions.borrow_mut();
        self.helper.retry_if_edges_change();
        if !is_worth_it || conditions.steps_left == 0 {
            return None;
        }
        let count = conditions.go_to(self.helper.function(), self.helper.dominators, self.place);
        let answer = question(&mut conditions);
        if self.place.leaving_for.is_some() {
            conditions.undo_to(count);
        }
        answer
    }

    fn is_tested(self, reg: Reg) -> bool {
        self.helper.analyses.conditions.borrow().tested.get(reg.index()) == Some(&true)
    }

    /// Only the outcomes that are `wanted` are worth a proof.
    fn decide(self, comparison: Option<Comparison>, wanted: &[bool]) -> Option<bool> {
        let (function, comparison) = (self.helper.function(), comparison?);
        let (is_tested, may_be_implied) =
            (self.is_tested(comparison.lhs), Conditions::may_imply(function, comparison));
        self.ask(is_tested || may_be_implied, |conditions| {
            let stated = is_tested.then(|| conditions.outcome_of(function, comparison)).flatten();
            stated.or_else(|| {
                may_be_implied.then(|| {
                    Prover::new(self.helper, conditions, self.place).outcome_of(comparison, wanted)
                })?
            })
        })
    }

    /// The value that the scalar boolean `condition` has here, if that is settled.
    pub fn outcome_of(self, condition: Reg) -> Option<bool> {
        self.test(condition, &[false, true])
    }

    /// Whether the scalar boolean `condition` is known to be false here. It costs half of asking for its outcome.
    pub fn is_false(self, condition: Reg) -> bool {
        self.test(condition, &[false]) == Some(false)
    }

    fn test(self, condition: Reg, wanted: &[bool]) -> Option<bool> {
        if let Some(oracle) = self.helper.oracle() {
            return oracle.outcome(|value| Question::Is(condition, value));
        }
        let function = self.helper.function();
        let by_branches = || self.decide(Comparison::of_condition(function, condition), wanted);
        function.constant(condition).map(|value| !value.is_zero()).or_else(by_branches)
    }

    /// The outcome that comparing `lhs` with `rhs` has here, if that is settled.
    pub fn compare(self, predicate: IntPredicate, lhs: Reg, rhs: Reg) -> Option<bool> {
        if let Some(oracle) = self.helper.oracle() {
            return oracle.compare(predicate, lhs, rhs);
        }
        let function = self.helper.function();
        match (function.constant(lhs), function.constant(rhs)) {
            (Some(lhs), Some(rhs)) => Some(predicate.holds(lhs, rhs)),
            _ if lhs == rhs => {
                Comparison::new(function, predicate, lhs, rhs).map(|_| predicate.holds_for(Equal))
            }
            _ => self.decide(Comparison::new(function, predicate, lhs, rhs), &[false, true]),
        }
    }

    /// The values that each lane of `reg` may have here, by its known bits too.
    pub fn range(self, reg: Reg) -> Range {
        if let Some(oracle) = self.helper.oracle() {
            let width = self.helper.ty(reg).element_bits();
            return Range::new(|relation| oracle.answer(Question::Bound(reg, relation), width));
        }
        let by_bits = Bounds::of_bits(&self.helper.known_bits(reg));
        self.ask(self.is_tested(reg), |conditions| conditions.range(self.helper.function(), reg))
            .map_or(by_bits, |tested| by_bits.meet(&tested))
            .to_range()
    }
}

/// Questions about the way to a place.
impl<'h> CombinerHelper<'h> {
    /// The place where the helper builds, which at first is just before the root.
    #[inline]
    pub fn here(&self) -> Point<'_, 'h> {
        let (block, before) = self.builder.peek().resolve(self.builder.insert_point());
        Point { helper: self, place: Place { block, before, leaving_for: None } }
    }

    /// The edge from `from` to its successor `to`.
    #[inline]
    pub fn on_edge(&self, from: Block, to: Block) -> Point<'_, 'h> {
        Point { helper: self, place: Place { block: from, before: None, leaving_for: Some(to) } }
    }

    /// How many loops hold the place where the helper builds.
    #[inline]
    pub fn loop_depth(&self) -> u32 {
        self.loops.depth(self.block())
    }
}
