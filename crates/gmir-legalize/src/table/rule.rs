//! A rule, its action, and the step that the action gives for one instruction.

use super::{Condition, Measure, Query};
use crate::{Expander, Expansion, Operation};
use core::fmt;
use core::panic::Location;
use gmir_ir::Llt;

/// One link of an opcode's chain. Two are equal if their conditions and actions are.
#[derive(Clone, Debug, Eq)]
#[non_exhaustive]
pub struct LegalizeRule {
    /// When the rule applies.
    pub condition: Condition,
    /// What it then asks for.
    pub action: Action,
    /// The call that added it, unless it is one of the fallbacks that tables share.
    pub written_at: Option<&'static Location<'static>>,
}

impl PartialEq for LegalizeRule {
    fn eq(&self, other: &Self) -> bool {
        self.condition == other.condition && self.action == other.action
    }
}

impl fmt::Display for LegalizeRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.condition {
            Condition::Always => write!(f, "{}", self.action),
            condition => write!(f, "{} if {condition}", self.action),
        }
    }
}

/// How an action computes the type to change to, from the one that stands at its type index.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NewType {
    /// A fixed type.
    Exactly(Llt),
    /// As many lanes, each a scalar of this width.
    ElementBits(Measure),
    /// The same element in this many lanes.
    Lanes(Measure),
    /// One scalar of this width.
    Scalar(Measure),
}

impl From<Llt> for NewType {
    fn from(ty: Llt) -> Self {
        Self::Exactly(ty)
    }
}

impl NewType {
    fn of(&self, query: &Query, index: usize) -> Llt {
        match self {
            Self::Exactly(ty) => *ty,
            Self::ElementBits(bits) => query.ty(index).with_element_bits(bits.of(query)),
            Self::Lanes(lanes) => query.ty(index).with_lanes(lanes.of(query)),
            Self::Scalar(bits) => Llt::scalar(bits.of(query)),
        }
    }
}

impl fmt::Display for NewType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(ty) => write!(f, "{ty}"),
            Self::ElementBits(bits) => write!(f, "elements of {bits} bits"),
            Self::Lanes(Measure::Number(1)) => f.write_str("one lane"),
            Self::Lanes(lanes) => write!(f, "{lanes} lanes"),
            Self::Scalar(bits) => write!(f, "a scalar of {bits} bits"),
        }
    }
}

/// An expansion that a target supplies. Two are equal if their names are.
#[derive(Debug)]
#[non_exhaustive]
pub struct Custom {
    /// What it does, for printed tables.
    pub name: &'static str,
    /// Builds the replacement of an operation.
    pub expand: fn(&mut Expander<'_>, &Operation) -> Expansion,
}

impl Custom {
    /// An expansion, under the name that tables and explanations print.
    pub const fn new(name: &'static str, expand: fn(&mut Expander<'_>, &Operation) -> Expansion) -> Self {
        Self { name, expand }
    }
}

impl PartialEq for Custom {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Custom {}

/// What to do with an instruction. The `usize` fields are type indices, and `T` gives the type to change to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action<T = NewType> {
    /// Nothing: the machine has it.
    Legal,
    /// Compute in a wider scalar, or in wider lanes.
    WidenScalar(usize, T),
    /// Compute in several narrower scalars.
    NarrowScalar(usize, T),
    /// Compute in several shorter vectors, or lane by lane.
    FewerElements(usize, T),
    /// Compute in a longer vector.
    MoreElements(usize, T),
    /// Compute in another type of the same size.
    Bitcast(usize, T),
    /// Express it in simpler operations.
    Lower,
    /// Call a library routine.
    Libcall,
    /// Run the target's own expansion.
    Custom(&'static Custom),
    /// Give up.
    Unsupported,
}

/// An [`Action`] whose type has been worked out for one instruction.
pub type Step = Action<Llt>;

impl Action {
    /// The step for an instruction that fits `query`.
    pub fn step(&self, query: &Query) -> Step {
        match *self {
            Self::Legal => Step::Legal,
            Self::WidenScalar(index, ref ty) => Step::WidenScalar(index, ty.of(query, index)),
            Self::NarrowScalar(index, ref ty) => Step::NarrowScalar(index, ty.of(query, index)),
            Self::FewerElements(index, ref ty) => Step::FewerElements(index, ty.of(query, index)),
            Self::MoreElements(index, ref ty) => Step::MoreElements(index, ty.of(query, index)),
            Self::Bitcast(index, ref ty) => Step::Bitcast(index, ty.of(query, index)),
            Self::Lower => Step::Lower,
            Self::Libcall => Step::Libcall,
            Self::Custom(custom) => Step::Custom(custom),
            Self::Unsupported => Step::Unsupported,
        }
    }
}

impl Step {
    /// Whether the step changes its type in the way that its name says. One that does not cannot be taken.
    #[inline]
    pub fn fits(self, query: &Query) -> bool {
        let same_shape = |old: Llt, new: Llt| {
            old.lanes() == new.lanes() && old.element().is_scalar() && new.element().is_scalar()
        };
        let same_element = |old: Llt, new: Llt| new.is_valid() && old.element() == new.element();
        let old = |index| query.ty(index);
        match self {
            Self::WidenScalar(index, new) => same_shape(old(index), new) && new.bits() > old(index).bits(),
            Self::NarrowScalar(index, new) => {
                old(index).is_scalar() && new.is_scalar() && new.bits() < old(index).bits()
            }
            Self::FewerElements(index, new) => {
                same_element(old(index), new) && new.lanes() < old(index).lanes()
            }
            Self::MoreElements(index, new) => {
                same_element(old(index), new) && new.lanes() > old(index).lanes()
            }
            Self::Bitcast(index, new) => new != old(index) && new.bits() == old(index).bits(),
            _ => true,
        }
    }
}

impl<T: fmt::Display> fmt::Display for Action<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Legal => f.write_str("legal"),
            Self::WidenScalar(index, ty) => write!(f, "widen type {index} to {ty}"),
            Self::NarrowScalar(index, ty) => write!(f, "narrow type {index} to {ty}"),
            Self::FewerElements(index, ty) => write!(f, "split type {index} into {ty}"),
            Self::MoreElements(index, ty) => write!(f, "pad type {index} to {ty}"),
            Self::Bitcast(index, ty) => write!(f, "bitcast type {index} to {ty}"),
            Self::Lower => f.write_str("lower"),
            Self::Libcall => f.write_str("libcall"),
            Self::Custom(custom) => write!(f, "custom ({})", custom.name),
            Self::Unsupported => f.write_str("unsupported"),
        }
    }
}
