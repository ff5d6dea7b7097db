//! What rules can ask of the table.

use super::implied::Prover;
use super::{Bounds, Comparison, Conditions, Position};
use crate::analysis::{Known, Word};
use gmir_ir::{Dominators, EntityRef, Function, Reg};

/// The rule that asks a question.
pub(crate) trait Asker {
    /// The known bits of `reg`, if any may be.
    fn bits(&self, reg: Reg) -> Option<Known<Word>>;

    /// Has the question asked again, if the sweep has yet to see all the code.
    fn wait_for_sweep(&self);
}

impl Conditions {
    fn is_tested(&self, reg: Reg) -> bool {
        self.tested.get(reg.index()) == Some(&true)
    }

    fn ask<T>(
        &mut self,
        function: &Function,
        dominators: &Dominators,
        place: Position,
        question: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let count = (self.steps_left != 0).then(|| self.go_to(function, dominators, place))?;
        let answer = question(self);
        if place.leaving_for.is_some() {
            self.undo_to(count);
        }
        answer
    }

    /// The outcome of `comparison` at `place`. Only those that are `wanted` are worth a proof.
    pub(crate) fn decide(
        &mut self,
        function: &Function,
        dominators: &Dominators,
        place: Position,
        comparison: Comparison,
        wanted: &[bool],
        asker: &dyn Asker,
    ) -> Option<bool> {
        let (is_tested, may_be_implied) =
            (self.is_tested(comparison.lhs), Self::may_imply(function, comparison));
        if !is_tested && !may_be_implied {
            return None;
        }
        self.ask(function, dominators, place, |table| {
            let stated = is_tested.then(|| table.outcome_of(function, comparison)).flatten();
            if stated.is_some() || !may_be_implied {
                return stated;
            }
            Prover::new(function, dominators, asker, table, place).outcome_of(comparison, wanted)
        })
    }

    /// What the tests on the way to `place` leave of the range of `reg`.
    pub(crate) fn range_at(
        &mut self,
        function: &Function,
        dominators: &Dominators,
        place: Position,
        reg: Reg,
    ) -> Option<Bounds> {
        self.is_tested(reg)
            .then(|| self.ask(function, dominators, place, |table| table.range(function, reg)))?
    }
}
