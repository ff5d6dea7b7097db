//! Integers that remember how they were computed.
//!
//! Code that is given a traced [`Int`] runs as it would on the plain value. What it computes from it is traced too,
//! and whatever it learns of it goes to a [`Log`] as a condition. So any other value that meets the conditions
//! takes the code the same way, and one run stands for them all.

use super::{Int, Rare, Repr};
use crate::domain::Primitive;
use alloc::boxed::Box;
use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;
use core::cmp::Ordering;

/// A longer computation is cut short by [fixing](Int::fixed) it, so that recursion over a trace is safe.
const MAX_DEPTH: u32 = 200;

/// Receives what code has learnt of traced integers.
pub trait Log: Send + Sync {
    /// The code has relied on `condition`, a traced bit, having the value that it has.
    fn note(&self, condition: Int);
}

/// How a traced integer came about.
#[derive(Clone, Debug)]
pub enum Origin {
    /// It stands for any value, and has this number.
    Unknown(usize),
    /// It was computed from these, of which at least one is traced.
    Apply(Primitive, Vec<Int>),
}

/// What a traced integer holds.
#[derive(Debug)]
pub struct Trace {
    /// Its value in this run.
    pub value: Int,
    /// How it came about.
    pub origin: Origin,
    depth: u32,
    /// The log holds traces, so it must not be kept alive by them.
    log: Weak<dyn Log>,
}

/// Tracing, with which a rule is proved for every constant. Rules have no use for it.
pub trait Traced: Sized {
    /// The unknown with this `number`, which has the plain `value` in this run.
    fn unknown(number: usize, value: Self, log: Weak<dyn Log>) -> Self;

    /// Its trace, if it has one.
    fn trace(&self) -> Option<&Trace>;

    /// Its value in this run. The log is not told.
    fn untraced(&self) -> &Self;

    /// The result, of `width` bits, that a `primitive` on integers makes of `operands`. It is traced if any is.
    fn apply(primitive: Primitive, width: u32, operands: &[&Self]) -> Self;

    /// Whether the comparison `relation` holds between this and `other`. The log learns no more than that.
    fn is_related(&self, relation: Primitive, other: &Self) -> bool;

    /// Its plain value. The log learns that the run stands for no other.
    fn fixed(&self) -> &Self;
}

impl Traced for Int {
    fn unknown(number: usize, value: Self, log: Weak<dyn Log>) -> Self {
        Self::from_trace(Trace { value, origin: Origin::Unknown(number), depth: 0, log })
    }

    #[inline]
    fn trace(&self) -> Option<&Trace> {
        match self.rare()? {
            Rare::Traced(trace) => Some(trace),
            Rare::Wide(_) => None,
        }
    }

    fn untraced(&self) -> &Self {
        self.trace().map_or(self, |trace| &trace.value)
    }

    fn apply(primitive: Primitive, width: u32, operands: &[&Self]) -> Self {
        let value = primitive.evaluate(width, |position| operands[position].untraced());
        let value = value.unwrap_or_else(|| Self::zero(width));
        match operands.iter().filter_map(|operand| operand.trace()).max_by_key(|trace| trace.depth) {
            None => value,
            Some(deepest) => {
                let origin = Origin::Apply(primitive, operands.iter().copied().cloned().collect());
                let (depth, log) = (deepest.depth + 1, deepest.log.clone());
                let traced = Self::from_trace(Trace { value, origin, depth, log });
                if depth > MAX_DEPTH { traced.fixed().clone() } else { traced }
            }
        }
    }

    fn is_related(&self, relation: Primitive, other: &Self) -> bool {
        let holds = relation.evaluate(1, |position| [self, other][position].untraced());
        let value = holds.unwrap_or_else(|| Self::zero(1));
        let holds = value.is_one();
        if let Some(trace) = self.trace().or(other.trace())
            && let Some(log) = trace.log.upgrade()
        {
            let origin = Origin::Apply(relation, [self.clone(), other.clone()].into());
            log.note(Self::from_trace(Trace { value, origin, depth: 0, log: trace.log.clone() }));
        }
        holds
    }

    fn fixed(&self) -> &Self {
        self.is_related(Primitive::Equal, self.untraced());
        self.untraced()
    }
}

impl Int {
    fn from_trace(trace: Trace) -> Self {
        Self(Repr::Boxed { width: trace.value.width(), rare: Box::new(Rare::Traced(Arc::new(trace))) })
    }

    pub(super) fn are_traced(operands: [&Self; 2]) -> bool {
        operands.iter().any(|operand| operand.trace().is_some())
    }

    /// Fixes just the bits in `mask`.
    pub(super) fn fix_bits(&self, mask: Self) {
        (self & mask).fixed();
    }

    pub(super) fn traced_order(&self, less: Primitive, other: &Self) -> Ordering {
        let [lhs, rhs] = [self, other].map(|side| side.zext_or_trunc(self.width().max(other.width())));
        if lhs.is_related(less, &rhs) {
            Ordering::Less
        } else if rhs.is_related(less, &lhs) {
            Ordering::Greater
        } else {
            Ordering::Equal
        }
    }

    pub(super) fn traced_shift(&self, shift: Primitive, amount: u32) -> Self {
        let width = self.width();
        Self::apply(shift, width, &[self, &Self::from_u128(width, amount.min(width).into())])
    }

    pub(super) fn traced_resize(&self, extension: Primitive, width: u32) -> Self {
        match width.cmp(&self.width()) {
            Ordering::Less => Self::apply(Primitive::Extract(0), width, &[self]),
            Ordering::Equal => self.clone(),
            Ordering::Greater => Self::apply(extension, width, &[self]),
        }
    }
}
