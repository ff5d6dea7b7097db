//! What the combiner asks of a target.

use gmir_ir::{Function, Inst};

/// A target, as the combiner sees it.
pub trait CombineTarget {
    /// Whether `inst` may stand in a legalized function.
    fn is_legal(&self, function: &Function, inst: Inst) -> bool;
}

/// The target-independent defaults. Nothing is known to be legal, so a legalized function gains no instruction.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoTarget;

impl CombineTarget for NoTarget {
    fn is_legal(&self, _: &Function, _: Inst) -> bool {
        false
    }
}
