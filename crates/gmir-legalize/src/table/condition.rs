//! The conditions of rules, and the numbers that they compare.
//!
//! Conditions combine with `&`, `|` and `!`, as in `is_vector(0) & bits(0).above(128)`.

use super::{Query, Types, write_list};
use alloc::sync::Arc;
use core::{fmt, ops};
use gmir_ir::{FloatPredicate, IntPredicate, Llt};
pub use gmir_llvm::intrinsic::Family;
use gmir_llvm::x87;

/// A number read from a [`Query`]. The `usize` fields are type indices.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// A fixed number.
    Number(u32),
    /// The width of a type.
    Bits(usize),
    /// The width of one lane of a type.
    ElementBits(usize),
    /// The number of lanes of a type.
    Lanes(usize),
    /// The width of the memory access.
    MemoryBits,
    /// The alignment of the memory access, in bits.
    MemoryAlign,
    /// The least power of two that is not below a number.
    NextPowerOfTwo(Arc<Measure>),
    /// One number divided by another, rounded down.
    Quotient(Arc<[Measure; 2]>),
}

/// The width of type `index`.
pub fn bits(index: usize) -> Measure {
    Measure::Bits(index)
}

/// The width of one lane of type `index`.
pub fn element_bits(index: usize) -> Measure {
    Measure::ElementBits(index)
}

/// The number of lanes of type `index`.
pub fn lanes(index: usize) -> Measure {
    Measure::Lanes(index)
}

/// The width of the memory access.
pub fn memory_bits() -> Measure {
    Measure::MemoryBits
}

/// The alignment of the memory access, in bits.
pub fn memory_align() -> Measure {
    Measure::MemoryAlign
}

impl From<u32> for Measure {
    fn from(number: u32) -> Self {
        Self::Number(number)
    }
}

impl Measure {
    /// Holds when this is less than `other`.
    pub fn below(self, other: impl Into<Self>) -> Condition {
        Condition::Below(self, other.into())
    }

    /// Holds when this is greater than `other`.
    pub fn above(self, other: impl Into<Self>) -> Condition {
        Condition::Above(self, other.into())
    }

    /// Holds when this equals `other`.
    pub fn is(self, other: impl Into<Self>) -> Condition {
        Condition::Equal(self, other.into())
    }

    /// Holds when this is a power of two.
    pub fn is_power_of_two(self) -> Condition {
        Condition::PowerOfTwo(self)
    }

    /// The least power of two that is not below this.
    pub fn next_power_of_two(self) -> Self {
        Self::NextPowerOfTwo(Arc::new(self))
    }

    /// This divided by `divisor`, rounded down.
    pub fn over(self, divisor: impl Into<Self>) -> Self {
        Self::Quotient(Arc::new([self, divisor.into()]))
    }

    /// The number for `query`, or zero if it measures something that the query lacks.
    pub fn of(&self, query: &Query) -> u32 {
        match self {
            Self::Number(number) => *number,
            Self::Bits(index) => query.ty(*index).bits(),
            Self::ElementBits(index) => query.ty(*index).element_bits(),
            Self::Lanes(index) => query.ty(*index).lanes(),
            Self::MemoryBits => query.access.map_or(0, |access| access.ty.bits()),
            Self::MemoryAlign => query.access.map_or(0, |access| access.align.saturating_mul(8)),
            Self::NextPowerOfTwo(number) => number.of(query).checked_next_power_of_two().unwrap_or(0),
            Self::Quotient(terms) => terms[0].of(query).checked_div(terms[1].of(query)).unwrap_or(0),
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Bits(index) => write!(f, "bits({index})"),
            Self::ElementBits(index) => write!(f, "element_bits({index})"),
            Self::Lanes(index) => write!(f, "lanes({index})"),
            Self::MemoryBits => f.write_str("memory_bits"),
            Self::MemoryAlign => f.write_str("memory_align"),
            Self::NextPowerOfTwo(number) => write!(f, "next_pow2({number})"),
            Self::Quotient(terms) => write!(f, "{} / {}", terms[0], terms[1]),
        }
    }
}

/// When a rule applies. The `usize` fields are type indices. A clone shares its parts, as many chains share a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Condition {
    /// Always.
    Always,
    /// The first types are one of the listed tuples.
    TypesIn(Arc<[Types]>),
    /// A type is one of those listed.
    TypeIn(usize, Arc<[Llt]>),
    /// A type is a vector of one of the listed elements.
    VectorOf(usize, Arc<[Llt]>),
    /// A type is a scalar.
    Scalar(usize),
    /// A type is a vector.
    Vector(usize),
    /// A type is a pointer or a vector of pointers.
    Pointers(usize),
    /// The first number is the smaller.
    Below(Measure, Measure),
    /// The first number is the greater.
    Above(Measure, Measure),
    /// The numbers are equal.
    Equal(Measure, Measure),
    /// The number is a power of two.
    PowerOfTwo(Measure),
    /// The memory access is atomic.
    Atomic,
    /// The function is in LLVM's form, and so names physical registers.
    LlvmForm,
    /// Every input of a type index is a constant that does not exceed a limit.
    ConstantUpTo(usize, u64),
    /// The instruction's immediate is one of those listed.
    ImmediateIn(Arc<[u32]>),
    /// The instruction is a `G_ICMP` with one of the listed predicates.
    IntPredicateIn(Arc<[IntPredicate]>),
    /// The instruction is a `G_FCMP` with one of the listed predicates.
    FloatPredicateIn(Arc<[FloatPredicate]>),
    /// The instruction is LLVM's intrinsic `va_copy`.
    VaCopy,
    /// The instruction calls one of a family of LLVM's intrinsics.
    Intrinsic(Family),
    /// A type is `s80`, in a function in LLVM's form that computes with x87's floats.
    X87(usize),
    /// The condition does not hold.
    Not(Arc<Condition>),
    /// Every condition holds.
    All(Arc<[Condition]>),
    /// Some condition holds.
    Any(Arc<[Condition]>),
}

/// Holds when the first types are one of `tuples`.
pub fn types_in(tuples: impl IntoIterator<Item = impl super::TypeTuple>) -> Condition {
    Condition::TypesIn(tuples.into_iter().map(super::TypeTuple::types).collect())
}

/// Holds when type `index` is one of `types`.
pub fn type_in(index: usize, types: impl IntoIterator<Item = Llt>) -> Condition {
    Condition::TypeIn(index, types.into_iter().collect())
}

/// Holds when type `index` is a vector of one of `elements`.
pub fn vector_of(index: usize, elements: impl IntoIterator<Item = Llt>) -> Condition {
    Condition::VectorOf(index, elements.into_iter().collect())
}

/// Holds when type `index` is a scalar.
pub fn is_scalar(index: usize) -> Condition {
    Condition::Scalar(index)
}

/// Holds when type `index` is a vector.
pub fn is_vector(index: usize) -> Condition {
    Condition::Vector(index)
}

/// Holds when type `index` is a pointer or a vector of pointers.
pub fn has_pointers(index: usize) -> Condition {
    Condition::Pointers(index)
}

/// Holds when the memory access is atomic.
pub fn is_atomic() -> Condition {
    Condition::Atomic
}

/// Holds in a function that is in LLVM's form, and so names physical registers.
pub fn in_llvm_form() -> Condition {
    Condition::LlvmForm
}

/// Holds when every input of type `index` is a constant of at most `limit`, read as unsigned.
pub fn constant_up_to(index: usize, limit: u64) -> Condition {
    Condition::ConstantUpTo(index, limit)
}

/// Holds when the instruction's immediate, such as the width of a `G_SEXT_INREG`, is one of `values`.
pub fn immediate_in(values: impl IntoIterator<Item = u32>) -> Condition {
    Condition::ImmediateIn(values.into_iter().collect())
}

/// Holds for a `G_ICMP` with one of `predicates`.
pub fn int_predicate_in(predicates: impl IntoIterator<Item = IntPredicate>) -> Condition {
    Condition::IntPredicateIn(predicates.into_iter().collect())
}

/// Holds for a `G_FCMP` with one of `predicates`.
pub fn float_predicate_in(predicates: impl IntoIterator<Item = FloatPredicate>) -> Condition {
    Condition::FloatPredicateIn(predicates.into_iter().collect())
}

/// Holds for LLVM's intrinsic `va_copy`.
pub fn is_va_copy() -> Condition {
    Condition::VaCopy
}

/// Holds for a call of one of a family of LLVM's intrinsics.
pub fn is_intrinsic(family: Family) -> Condition {
    Condition::Intrinsic(family)
}

/// Holds when type `index` is `s80`, in a function in LLVM's form that computes with x87's floats.
pub fn is_x87(index: usize) -> Condition {
    Condition::X87(index)
}

impl Condition {
    /// Whether the condition holds for `query`.
    pub fn holds(&self, query: &Query) -> bool {
        match self {
            Self::Always => true,
            Self::TypesIn(tuples) => tuples.iter().any(|tuple| tuple.begins(&query.types)),
            Self::TypeIn(index, types) => types.contains(&query.ty(*index)),
            Self::VectorOf(index, elements) => {
                query.ty(*index).is_vector() && elements.contains(&query.ty(*index).element())
            }
            Self::Scalar(index) => query.ty(*index).is_scalar(),
            Self::Vector(index) => query.ty(*index).is_vector(),
            Self::Pointers(index) => query.ty(*index).element().is_pointer(),
            Self::Below(lhs, rhs) => lhs.of(query) < rhs.of(query),
            Self::Above(lhs, rhs) => lhs.of(query) > rhs.of(query),
            Self::Equal(lhs, rhs) => lhs.of(query) == rhs.of(query),
            Self::PowerOfTwo(number) => number.of(query).is_power_of_two(),
            Self::Atomic => query.access.is_some_and(|access| access.is_atomic),
            Self::LlvmForm => query.is_llvm_form,
            Self::X87(index) => query.has_x87_floats && query.ty(*index) == x87::FLOAT,
            Self::VaCopy => query.is_va_copy,
            Self::Intrinsic(family) => query.intrinsic == Some(*family),
            Self::ConstantUpTo(index, limit) => {
                query.constants.get(*index).copied().flatten().is_some_and(|value| value <= *limit)
            }
            Self::ImmediateIn(listed) => query.immediate.is_some_and(|found| listed.contains(&found)),
            Self::IntPredicateIn(listed) => query.int_predicate.is_some_and(|found| listed.contains(&found)),
            Self::FloatPredicateIn(listed) => {
                query.float_predicate.is_some_and(|found| listed.contains(&found))
            }
            Self::Not(condition) => !condition.holds(query),
            Self::All(conditions) => conditions.iter().all(|condition| condition.holds(query)),
            Self::Any(conditions) => conditions.iter().any(|condition| condition.holds(query)),
        }
    }

    /// Whether the condition holds for `query`, unless that depends on more than its types and access.
    pub(super) fn holds_by_types(&self, query: &Query) -> Option<bool> {
        let combine = |conditions: &[Self], decisive: bool| {
            let mut outcome = Some(!decisive);
            for condition in conditions {
                match condition.holds_by_types(query) {
                    Some(holds) if holds == decisive => return Some(decisive),
                    Some(_) => {}
                    None => outcome = None,
                }
            }
            outcome
        };
        match self {
            Self::LlvmForm
            | Self::VaCopy
            | Self::Intrinsic(_)
            | Self::ConstantUpTo(..)
            | Self::ImmediateIn(_)
            | Self::IntPredicateIn(_)
            | Self::FloatPredicateIn(_) => None,
            Self::X87(index) => (query.ty(*index) != x87::FLOAT).then_some(false),
            Self::Not(condition) => condition.holds_by_types(query).map(|holds| !holds),
            Self::All(conditions) => combine(conditions, false),
            Self::Any(conditions) => combine(conditions, true),
            _ => Some(self.holds(query)),
        }
    }

    /// Calls `visit` with each type that the condition lists.
    pub(crate) fn for_each_listed_type(&self, visit: &mut impl FnMut(Llt)) {
        self.for_each_test(&mut |test| match test {
            Self::TypesIn(tuples) => tuples.iter().flat_map(Types::iter).for_each(&mut *visit),
            Self::TypeIn(_, types) => types.iter().copied().for_each(&mut *visit),
            _ => {}
        });
    }

    /// Calls `visit` with each test that the condition combines.
    pub fn for_each_test(&self, visit: &mut impl FnMut(&Self)) {
        match self {
            Self::Not(condition) => condition.for_each_test(visit),
            Self::All(conditions) | Self::Any(conditions) => {
                conditions.iter().for_each(|condition| condition.for_each_test(visit));
            }
            test => visit(test),
        }
    }
}

impl ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(Arc::new(self))
    }
}

macro_rules! connective {
    ($trait:ident $method:ident $variant:ident) => {
        impl ops::$trait for Condition {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                let terms = |condition| match condition {
                    Self::$variant(terms) => terms,
                    single => Arc::from([single]),
                };
                Self::$variant(terms(self).iter().chain(&*terms(other)).cloned().collect())
            }
        }
    };
}

connective!(BitAnd bitand All);
connective!(BitOr bitor Any);

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn one_of(
            f: &mut fmt::Formatter<'_>,
            what: fmt::Arguments,
            list: &[impl fmt::Display],
        ) -> fmt::Result {
            write!(f, "{what} [")?;
            write_list(f, list, ", ")?;
            f.write_str("]")
        }
        fn grouped(term: &Condition) -> impl fmt::Display {
            fmt::from_fn(move |f| match term {
                Condition::All(_) | Condition::Any(_) => write!(f, "({term})"),
                _ => write!(f, "{term}"),
            })
        }
        match self {
            Self::Always => f.write_str("always"),
            Self::TypesIn(tuples) => one_of(f, format_args!("types in"), tuples),
            Self::TypeIn(index, types) => one_of(f, format_args!("type {index} in"), types),
            Self::VectorOf(index, elements) => {
                one_of(f, format_args!("type {index} is a vector of"), elements)
            }
            Self::Scalar(index) => write!(f, "is_scalar({index})"),
            Self::Vector(index) => write!(f, "is_vector({index})"),
            Self::Pointers(index) => write!(f, "has_pointers({index})"),
            Self::Below(lhs, rhs) => write!(f, "{lhs} < {rhs}"),
            Self::Above(lhs, rhs) => write!(f, "{lhs} > {rhs}"),
            Self::Equal(lhs, rhs) => write!(f, "{lhs} = {rhs}"),
            Self::PowerOfTwo(number) => write!(f, "is_pow2({number})"),
            Self::Atomic => f.write_str("atomic"),
            Self::X87(index) => write!(f, "is_x87({index})"),
            Self::VaCopy => f.write_str("va_copy"),
            Self::Intrinsic(family) => write!(f, "intrinsic({family:?})"),
            Self::LlvmForm => f.write_str("in LLVM's form"),
            Self::ConstantUpTo(index, limit) => write!(f, "constant({index}) <= {limit}"),
            Self::ImmediateIn(listed) => one_of(f, format_args!("immediate in"), listed),
            Self::IntPredicateIn(listed) => one_of(f, format_args!("predicate in"), listed),
            Self::FloatPredicateIn(listed) => one_of(f, format_args!("predicate in"), listed),
            Self::Not(condition) => write!(f, "not {}", grouped(condition)),
            Self::All(conditions) => write_list(f, conditions.iter().map(grouped), " and "),
            Self::Any(conditions) => write_list(f, conditions.iter().map(grouped), " or "),
        }
    }
}
