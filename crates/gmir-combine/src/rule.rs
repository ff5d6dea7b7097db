//! What a rule is.

use crate::{CombinerHelper, Instances};
use alloc::vec::Vec;
use gmir_ir::{Inst, Opcode};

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

/// An opcode, and a quick test of what defines each of its first inputs.
///
/// The tests let through more than they say, so a rule still checks its inputs itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub(crate) root: Opcode,
    pub(crate) inputs: [Filter; Self::INPUTS],
}

impl Shape {
    /// How many inputs a shape can test.
    pub const INPUTS: usize = 3;

    /// Every instruction with this opcode.
    pub const fn new(root: Opcode) -> Self {
        Self { root, inputs: [Filter::Any; Self::INPUTS] }
    }

    /// Only those whose input at `position` passes `filter`.
    pub const fn input(mut self, position: usize, filter: Filter) -> Self {
        if position < Self::INPUTS {
            self.inputs[position] = filter;
        }
        self
    }

    /// The opcode.
    pub const fn root(&self) -> Opcode {
        self.root
    }

    /// The test of each input.
    pub const fn filters(&self) -> [Filter; Self::INPUTS] {
        self.inputs
    }
}

/// A test of what defines an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// Anything.
    Any,
    /// An instruction with this opcode.
    Def(Opcode),
    /// An instruction with one of these opcodes.
    OneOf(&'static [Opcode]),
    /// An integer constant, or a vector of them.
    Constant,
    /// This integer, or a splat of it.
    Literal(i128),
    /// A float constant, or a vector of them.
    FloatConstant,
}
