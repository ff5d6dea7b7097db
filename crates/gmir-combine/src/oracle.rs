//! What stands in for the analyses while a rule is proved.
//!
//! A proof must hold whatever they know. So each answer is a [traced](gmir_ir::trace) unknown, of which the prover
//! assumes only that it is true of the values.

use gmir_ir::{Int, IntPredicate, Reg};

/// What a rule has asked about some values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// The bits that are known to be zero.
    Zeros(Reg),
    /// The bits that are known to be one.
    Ones(Reg),
    /// How many of the top bits are known to be equal, as 32 bits.
    SignBits(Reg),
    /// A bound, to which the value stands in this relation.
    Bound(Reg, IntPredicate),
    /// Whether this comparison is known to hold.
    Holds(IntPredicate, Reg, Reg),
    /// Whether the boolean is known to have this value.
    Is(Reg, bool),
    /// Whether the value is known not to be poison.
    IsFrozen(Reg),
    /// Whether the value has one use.
    HasOneUse(Reg),
    /// Whether it is worth asking for the bits of the value.
    MayKnowBits(Reg),
}

/// Answers a rule's questions about values.
pub trait Oracle: Send + Sync {
    /// The answer. `width` is that of the lanes of the first value that it is about.
    fn answer(&self, question: Question, width: u32) -> Int;
}

impl dyn Oracle {
    #[cold]
    pub(crate) fn claims(&self, question: Question) -> bool {
        self.answer(question, 1).is_one()
    }

    /// Whether something is known to be true or known to be false, given how to ask each.
    #[cold]
    pub(crate) fn outcome(&self, question: impl Fn(bool) -> Question) -> Option<bool> {
        [true, false].into_iter().find(|&outcome| self.claims(question(outcome)))
    }

    #[cold]
    pub(crate) fn compare(&self, predicate: IntPredicate, lhs: Reg, rhs: Reg) -> Option<bool> {
        self.outcome(|holds| Question::Holds(if holds { predicate } else { predicate.inverse() }, lhs, rhs))
    }
}
