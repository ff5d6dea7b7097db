//! Hands out traced integers, and keeps what a rule learns of them.

use gmir_combine::oracle::{Oracle, Question};
use gmir_ir::Int;
use gmir_ir::domain::Primitive;
use gmir_ir::trace::Log;
use gmir_ir::trace::Traced;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

pub(super) struct Tracer {
    this: Weak<Self>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The value of each unknown. The constants come first, and then the answers to `questions`.
    values: Vec<Int>,
    questions: Vec<Question>,
    findings: Findings,
}

/// What one run of a rule has learnt.
#[derive(Default)]
pub(super) struct Findings {
    /// Traced bits, each of which had the value that it shows.
    pub(super) conditions: Vec<Int>,
    pub(super) answers: Vec<(Question, Int)>,
}

impl Tracer {
    pub(super) fn new() -> Arc<Self> {
        Arc::new_cyclic(|this| Self { this: this.clone(), state: Mutex::default() })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Forgets every unknown, and gives traced constants that have these values.
    pub(super) fn start(&self, constants: Vec<Int>) -> Vec<Int> {
        *self.state() = State { values: constants, ..State::default() };
        self.restart(&[])
    }

    /// Gives the first unknowns these values, and returns the constants.
    pub(super) fn restart(&self, values: &[Int]) -> Vec<Int> {
        let state = &mut *self.state();
        state.values[..values.len()].clone_from_slice(values);
        state.findings = Findings::default();
        (0..state.values.len() - state.questions.len()).map(|number| self.unknown(state, number)).collect()
    }

    /// The value of each unknown that there has been since the start.
    pub(super) fn values(&self) -> Vec<Int> {
        self.state().values.clone()
    }

    pub(super) fn take_findings(&self) -> Findings {
        std::mem::take(&mut self.state().findings)
    }

    fn unknown(&self, state: &State, number: usize) -> Int {
        Int::unknown(number, state.values[number].clone(), self.this.clone())
    }
}

impl Log for Tracer {
    fn note(&self, condition: Int) {
        self.state().findings.conditions.push(condition);
    }
}

impl Oracle for Tracer {
    fn answer(&self, question: Question, width: u32) -> Int {
        let (state, is_count) = (&mut *self.state(), matches!(question, Question::SignBits(_)));
        let position = state.questions.iter().position(|&asked| asked == question).unwrap_or_else(|| {
            state.values.push(Int::zero(if is_count { u32::BITS } else { width }));
            state.questions.push(question);
            state.questions.len() - 1
        });
        let mut answer = self.unknown(state, state.values.len() - state.questions.len() + position);
        if is_count {
            // Whatever the unknown is, the count is from one to the width.
            let fits = Int::apply(Primitive::ULess, 1, &[&answer, &Int::new(u32::BITS, width.into())]);
            answer = Int::apply(Primitive::Select, u32::BITS, &[&fits, &answer, &Int::zero(u32::BITS)]) + 1;
        }
        state.findings.answers.push((question, answer.clone()));
        answer
    }
}
