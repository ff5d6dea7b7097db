//! What a rule is.

use crate::pattern::PatternRule;
use crate::{CombinerHelper, Instances, Shape};
use alloc::vec::Vec;
use gmir_ir::Inst;

/// A rewrite. `rules!` implements this for rules that have the shape of a tree.
pub trait Rule: Send + Sync {
    /// The name by which users list the rule and switch it off.
    fn name(&self) -> &str;

    /// The instructions that the rule wants to see. It costs the others nothing.
    fn shapes(&self) -> Vec<Shape>;

    /// Tries to rewrite `root`, which has one of the shapes, and says whether it did.
    ///
    /// A rule may give up at any point: returning `false` undoes what it has built and asked for.
    fn combine(&self, helper: &mut CombinerHelper<'_>, root: Inst) -> bool;

    /// What the checker tries the rule on. A rule that fires on none of them fails its check.
    fn instances(&self) -> Instances<'_> {
        Instances::Shapes
    }
}

impl Rule for PatternRule {
    fn name(&self) -> &str {
        self.name
    }

    fn shapes(&self) -> Vec<Shape> {
        self.root_shapes()
    }

    fn combine(&self, helper: &mut CombinerHelper<'_>, root: Inst) -> bool {
        self.try_at(helper, root)
    }

    fn instances(&self) -> Instances<'_> {
        Instances::Pattern(self)
    }
}
