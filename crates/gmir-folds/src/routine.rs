//! Rules that are one function, for rewrites that have no tree shape.

use alloc::vec::Vec;
use gmir_combine::{CombinerHelper, Instances, Rule, Sampler, Shape};
use gmir_ir::Inst;

/// A rule written by hand. Its function gives `None` where the rule does not apply, so it can use `?`.
pub(crate) struct Routine {
    pub(crate) name: &'static str,
    pub(crate) shapes: &'static [Shape],
    pub(crate) combine: fn(&mut CombinerHelper<'_>, Inst) -> Option<()>,
    /// Draws a function on which the rule may fire, for the checker.
    pub(crate) instance: fn(&mut dyn Sampler<'_>),
}

impl Rule for Routine {
    fn name(&self) -> &str {
        self.name
    }

    fn shapes(&self) -> Vec<Shape> {
        self.shapes.into()
    }

    fn combine(&self, helper: &mut CombinerHelper<'_>, root: Inst) -> bool {
        (self.combine)(helper, root).is_some()
    }

    fn instances(&self) -> Instances<'_> {
        Instances::Drawn(self.instance)
    }
}

/// Lets `?` give up unless `condition` holds.
#[inline]
pub(crate) fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// As [`require`], for a condition that a change elsewhere may make true.
#[inline]
pub(crate) fn wait_for(helper: &CombinerHelper<'_>, condition: bool) -> Option<()> {
    if !condition {
        helper.retry_later();
    }
    require(condition)
}
