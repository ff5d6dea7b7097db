//! Watching the combiner, one change at a time.

use alloc::string::String;
use core::ops::ControlFlow;
use gmir_ir::Function;

/// One change that the combiner has made.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Observation<'a> {
    /// The function after the change, without the code that this left dead. It is valid if the rule is right.
    pub function: &'a Function,
    /// The rule that fired. It is `None` where the driver removed dead code, copies or duplicates.
    pub rule: Option<&'a str>,
}

/// Sees each [`Observation`], and ends the run by breaking.
///
/// A run begins with a step that has no rule. Such a step may have changed nothing, and the move of a constant to
/// the entry block shows only with the step after it.
pub type Observer<'a> = dyn FnMut(Observation<'_>) -> ControlFlow<()> + 'a;

/// A change that is at fault, as validating or bisecting a pipeline has found it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{title} is wrong: {reason}\n{}", diff.trim_end())]
#[non_exhaustive]
pub struct Culprit {
    /// The rule, if one made the change.
    pub rule: Option<String>,
    /// How many rewrites the pipeline had made, this one included.
    pub rewrites: u64,
    /// What made the change, and where.
    pub title: String,
    /// The instructions that went and those that came, marked `-` and `+`.
    pub diff: String,
    /// What is wrong with it.
    pub reason: String,
}

/// The culprit with these fields.
pub fn culprit(rule: Option<String>, rewrites: u64, title: String, diff: String, reason: String) -> Culprit {
    Culprit { rule, rewrites, title, diff, reason }
}
