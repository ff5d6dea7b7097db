//! Watching the combiner, one change at a time.

use core::ops::ControlFlow;
use gmir_ir::Function;

/// One change that the combiner has made.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Step<'a> {
    /// The function after the change, without the code that this left dead. It is valid if the rule is right.
    pub function: &'a Function,
    /// The rule that fired. It is `None` where the driver removed dead code, copies or duplicates.
    pub rule: Option<&'a str>,
}

/// Sees each [`Step`], and ends the run by breaking.
///
/// A run begins with a step that has no rule. Such a step may have changed nothing, and the move of a constant to
/// the entry block shows only with the step after it.
pub type Observer<'a> = dyn FnMut(Step<'_>) -> ControlFlow<()> + 'a;
