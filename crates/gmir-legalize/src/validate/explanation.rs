//! The chain of steps for one instruction.

use crate::driver::TakenStep;
use crate::table::{Query, Step};
use crate::{CallingConvention, LegalityTable, LegalizeError, Legalizer};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use gmir_ir::Function;

/// What the legalizer does with one instruction. It prints as a tree of steps.
#[derive(Clone)]
pub struct Explanation {
    query: Query,
    steps: Vec<TakenStep>,
    outcome: Result<Function, Box<LegalizeError>>,
}

impl Explanation {
    pub(super) fn new(
        table: &LegalityTable,
        convention: Option<&dyn CallingConvention>,
        query: Query,
        mut function: Function,
    ) -> Self {
        let mut legalizer = Legalizer::new();
        legalizer.record_steps(true);
        let outcome = legalizer.run_to_the_end(&mut function, table, convention);
        // The steps that the sample's own loads, stores and branches need are no part of the answer.
        let is_root = |step: &TakenStep| step.query.opcode == query.opcode && step.query.types == query.types;
        let mut trees = legalizer.taken_steps().chunk_by(|_, next| next.depth > 0);
        let mut distinct: Vec<TakenStep> = Vec::new();
        for step in trees.find(|tree| is_root(&tree[0])).unwrap_or_default() {
            let key = |step: &TakenStep| (step.query.opcode, step.query.types, step.query.access, step.step);
            if distinct.iter().all(|earlier| key(earlier) != key(step)) {
                distinct.push(*step);
            }
        }
        if distinct.is_empty() {
            distinct.push(TakenStep { depth: 0, query, step: table.step(&query) });
        }
        Self { query, steps: distinct, outcome: outcome.map(|()| function) }
    }

    /// Each distinct step in the order taken, with the number of steps that led to it and what it was taken for.
    pub fn steps(&self) -> impl Iterator<Item = (u32, &Query, Step)> {
        self.steps.iter().map(|taken| (taken.depth, &taken.query, taken.step))
    }

    /// The legalized [sample](super::Validator::sample), or why there is none.
    pub fn outcome(&self) -> Result<&Function, &LegalizeError> {
        self.outcome.as_ref().map_err(|error| &**error)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps().try_for_each(|(depth, query, step)| match depth {
            0 => writeln!(f, "{:#}: {step}", self.query),
            _ => writeln!(f, "{:indent$}{query}: {step}", "", indent = 2 * depth as usize),
        })
    }
}

impl fmt::Debug for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
