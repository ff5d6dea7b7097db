//! The value domain over which each opcode's [meaning](crate::meaning) is written.
//!
//! A meaning never sees a number. It combines [`Bits`] through a few [`Primitive`]s, and the [`Domain`]
//! decides what those are: constants to the folder, tracked values to the interpreter, formulas to the prover.

mod bits;
mod float;
mod primitive;

pub use bits::{Bits, DomainBits};
pub use float::{FloatFormat, FloatOp, MathFunction, Rounded, Rounding};
pub use primitive::Primitive;

use crate::Int;

/// A domain's handle to a string of bits. A condition is a term of one bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    index: u32,
    width: u32,
}

/// A [`Term`] as its [`Domain`] sees it.
pub trait TermIndex: Sized {
    /// The handle of a domain's entry `index`, which has `width` bits.
    fn new(index: usize, width: u32) -> Self;

    /// The domain's number for the term.
    fn index(self) -> usize;
}

impl TermIndex for Term {
    #[inline]
    fn new(index: usize, width: u32) -> Self {
        Self { index: index as u32, width }
    }

    #[inline]
    fn index(self) -> usize {
        self.index as usize
    }
}

impl Term {
    /// The condition that never holds. Every domain keeps index 0 for it.
    pub const FALSE: Self = Self { index: 0, width: 1 };
    /// The condition that always holds. Every domain keeps index 1 for it.
    pub const TRUE: Self = Self { index: 1, width: 1 };

    /// [`TRUE`](Self::TRUE) or [`FALSE`](Self::FALSE).
    #[inline]
    pub const fn from_bool(holds: bool) -> Self {
        Self { index: holds as u32, width: 1 }
    }

    /// The number of bits.
    #[inline]
    pub const fn width(self) -> u32 {
        self.width
    }
}

/// What terms stand for.
///
/// A domain answers with [`Term::TRUE`] or [`Term::FALSE`] whenever it knows a condition, so that meanings
/// can skip the cases that do not apply.
pub trait Domain {
    /// The term for a constant.
    fn constant(&self, value: Int) -> Term;

    /// The term of `width` bits that `primitive` makes of `operands`.
    fn apply(&self, primitive: Primitive, width: u32, operands: &[Term]) -> Term;

    /// Open bits: a new choice, for which every value is right. It matters only where `needed` holds.
    ///
    /// Meanings are written so that choosing zero gives what a machine most often does.
    fn choose(&self, needed: Term, width: u32) -> Term;
}

/// One lane of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lane {
    /// Its bits, which say nothing when it is poison.
    pub bits: Term,
    /// Whether it is poison.
    pub poison: Term,
}

impl Lane {
    /// A lane that is not poison.
    #[inline]
    pub const fn defined(bits: Term) -> Self {
        Self { bits, poison: Term::FALSE }
    }
}

/// The bits of `lane`, or an open choice if it is poison.
pub fn frozen(lane: Lane, domain: &dyn Domain) -> Bits<'_> {
    Bits::new(domain, lane.bits).open_if(Bits::new(domain, lane.poison))
}
