//! Questions about the branches and guards on the way to a place.

use super::{CombinerHelper, When};
use crate::analysis::{Asker, Bounds, Comparison, Known, Position, Range, Word};
use crate::oracle::Question;
use core::cmp::Ordering::Equal;
use gmir_builder::Driven;
use gmir_ir::{Block, IntPredicate, Reg};

/// A place in the function, of which one can ask what the branches and guards on every way there have settled.
///
/// An answer holds wherever the values are not poison. If there is none, the root is tried again should a way there go.
#[derive(Clone, Copy, Debug)]
pub struct Point<'a, 'h> {
    helper: &'a CombinerHelper<'h>,
    place: Position,
}

impl Point<'_, '_> {
    /// Only the outcomes that are `wanted` are worth a proof.
    fn decide(self, comparison: Option<Comparison>, wanted: &[bool]) -> Option<bool> {
        let (Self { helper, place }, comparison) = (self, comparison?);
        let mut conditions = helper.analyses.conditions.borrow_mut();
        helper.retry_when(When::WAYS_IN);
        conditions.decide(helper.function(), helper.dominators, place, comparison, wanted, helper)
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
        self.helper.retry_when(When::WAYS_IN);
        let mut conditions = self.helper.analyses.conditions.borrow_mut();
        let tested = conditions.range_at(self.helper.function(), self.helper.dominators, self.place, reg);
        tested.map_or(by_bits, |tested| by_bits.meet(&tested)).to_range()
    }
}

impl Asker for CombinerHelper<'_> {
    fn bits(&self, reg: Reg) -> Option<Known<Word>> {
        self.may_know_bits(reg).then(|| self.known(reg))
    }

    fn wait_for_sweep(&self) {
        if !self.is_sweep_over() {
            self.retry_later();
        }
    }
}

/// Questions about the way to a place.
impl<'h> CombinerHelper<'h> {
    /// The place where the helper builds, which at first is just before the root.
    #[inline]
    pub fn here(&self) -> Point<'_, 'h> {
        let (block, before) = self.builder.peek().resolve(self.builder.insert_point());
        Point { helper: self, place: Position { block, before, leaving_for: None } }
    }

    /// The edge from `from` to its successor `to`.
    #[inline]
    pub fn on_edge(&self, from: Block, to: Block) -> Point<'_, 'h> {
        Point { helper: self, place: Position { block: from, before: None, leaving_for: Some(to) } }
    }

    /// How many loops hold the place where the helper builds.
    #[inline]
    pub fn loop_depth(&self) -> u32 {
        self.loops.depth(self.block())
    }
}
