//! Which instructions a rule wants to see.

use gmir_ir::{Attr, IntPredicate, Opcode};

/// How far below its root a rule is taken to have matched.
pub(crate) const MATCH_DEPTH: u32 = 4;
/// How far above a change a rule's root may be, and still be tried again.
pub(crate) const PATTERN_DEPTH: u8 = 3;

/// An opcode, and a quick test of what defines each of its first inputs.
///
/// The tests let through more than they say, so a rule still checks its inputs itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub(crate) root: Opcode,
    pub(crate) inputs: [Filter; Self::INPUTS],
    pub(crate) required: Hints,
    pub(crate) forbidden: Hints,
}

impl Shape {
    /// How many inputs a shape can test.
    pub const INPUTS: usize = 3;

    /// Every instruction with this opcode.
    pub const fn new(root: Opcode) -> Self {
        Self {
            root,
            inputs: [Filter::Any; Self::INPUTS],
            required: Hints::empty(),
            forbidden: Hints::empty(),
        }
    }

    /// Only those whose input at `position` passes `filter`.
    pub const fn input(mut self, position: usize, filter: Filter) -> Self {
        if position < Self::INPUTS {
            self.inputs[position] = filter;
        }
        self
    }

    /// Only those of which all `hints` hold.
    pub const fn when(self, hints: Hints) -> Self {
        Self { required: self.required.union(hints), ..self }
    }

    /// Only those of which none of `hints` holds.
    pub const fn unless(self, hints: Hints) -> Self {
        Self { forbidden: self.forbidden.union(hints), ..self }
    }

    /// The opcode.
    pub const fn root(&self) -> Opcode {
        self.root
    }

    /// The test of each input.
    pub const fn filters(&self) -> &[Filter] {
        &self.inputs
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
    /// A `G_ICMP` that has one of these predicates as its attribute, with its inputs in either order.
    Compare(&'static [Attr]),
    /// An integer constant, or a vector of them.
    Constant,
    /// This integer, or a splat of it.
    Literal(i128),
    /// A float constant, or a vector of them.
    FloatConstant,
}

bitflags::bitflags! {
    /// Facts about an instruction that a [`Shape`] can test for nothing.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Hints: u32 {
        /// Its first input has other uses too.
        const SHARED_FIRST = 1 << 0;
        /// Its second input has other uses too.
        const SHARED_SECOND = 1 << 1;
        /// Its first two inputs are one register.
        const SAME_INPUTS = 1 << 2;
        /// The lanes of its first input have one bit.
        const ONE_BIT_INPUT = 1 << 3;
        /// The lanes of its first input have fewer than 32 bits.
        const NARROW_INPUT = 1 << 4;
        /// It tests integers for being equal or unequal.
        const EQUALITY = 1 << 5;
        /// It compares integers as signed.
        const SIGNED = 1 << 6;

        /// It is the last branch of a block that leads into a loop, in a function of gmir's own form.
        const ENTERS_LOOP = 1 << 7;
        /// It is a branch, and its block has one successor.
        const ONE_SUCCESSOR = 1 << 8;
        /// Besides, that successor has no other predecessor.
        const ONLY_WAY_IN = 1 << 9;
        /// Besides, its block has one predecessor, and it follows nothing or an instruction that is pure.
        const PASSAGE = 1 << 10;
        /// Besides, its block does nothing else.
        const EMPTY_BLOCK = 1 << 11;

        /// It is a `G_BRCOND` in a block with several predecessors, and follows nothing but phis and a comparison.
        const BARE_JOIN = 1 << 12;
        /// It is a `G_BRCOND`, and a successor is empty or unreachable.
        const DEAD_END = 1 << 13;
        /// It is a `G_BRCOND`, and earlier branches or guards may have settled it.
        const TESTED_BEFORE = 1 << 14;
        /// It is a phi, and a loop holds it.
        const IN_LOOP = 1 << 15;

        /// It is a load whose bytes [may be known](crate::CombinerHelper::source_of), or a store that may leave its bytes as they are.
        const KNOWN_BYTES = 1 << 16;
        /// It [overwrites](crate::CombinerHelper::overwritten_by) a write of its block that nothing can have read.
        const OVERWRITES = 1 << 17;
        /// Its [previous write](crate::CombinerHelper::previous_write) is in another block, and has not been read on the way.
        const REWRITES = 1 << 18;
        /// It writes fewer than eight bytes, next to some that its block has accessed.
        const ADJOINS = 1 << 19;
        /// It accesses a stack object whose address does not escape.
        const PRIVATE = 1 << 20;
    }
}

impl Hints {
    #[inline]
    pub(crate) fn of_predicate(predicate: IntPredicate) -> Self {
        match (predicate.is_equality(), predicate.is_signed()) {
            (true, _) => Self::EQUALITY,
            (_, true) => Self::SIGNED,
            _ => Self::empty(),
        }
    }
}
