//! The values that an integer may have.

use super::KnownBits;
use core::cmp::Ordering::{self, Equal, Greater, Less};
use gmir_ir::{Int, IntPredicate};

/// The least and the greatest value that an integer may have, read as unsigned and as signed.
///
/// One of more than 128 bits has the full range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range {
    /// As unsigned, and then as signed.
    ends: [[Int; 2]; 2],
}

impl Range {
    /// `bound` gives the value to which all the others stand in a relation.
    pub(crate) fn new(bound: impl Fn(IntPredicate) -> Int) -> Self {
        use IntPredicate::*;
        Self { ends: [[Uge, Ule], [Sge, Sle]].map(|relations| relations.map(&bound)) }
    }

    /// The least value, read as unsigned.
    pub fn unsigned_min(&self) -> Int {
        self.ends[0][0].clone()
    }

    /// The greatest value, read as unsigned.
    pub fn unsigned_max(&self) -> Int {
        self.ends[0][1].clone()
    }

    /// The least value, read as signed.
    pub fn signed_min(&self) -> Int {
        self.ends[1][0].clone()
    }

    /// The greatest value, read as signed.
    pub fn signed_max(&self) -> Int {
        self.ends[1][1].clone()
    }

    /// The outcome of comparing each of these values with `bound`, if it is always the same.
    pub fn compare(&self, predicate: IntPredicate, bound: &Int) -> Option<bool> {
        let orders = [Int::unsigned_cmp, Int::signed_cmp];
        orders_for(predicate).find_map(|order| {
            outcome_between(predicate, self.ends[order].each_ref().map(|end| orders[order](end, bound)))
        })
    }
}

/// The orders that a predicate speaks of: zero for unsigned, and one for signed.
#[inline]
fn orders_for(predicate: IntPredicate) -> impl Iterator<Item = usize> {
    (0..2).filter(move |&order| predicate.is_equality() || predicate.is_signed() == (order == 1))
}

/// The outcome for all the values between two, given how those compare with a bound.
#[inline]
fn outcome_between(predicate: IntPredicate, [low, high]: [Ordering; 2]) -> Option<bool> {
    let (at_low, passes_bound) = (predicate.holds_for(low), low < Equal && high > Equal);
    (at_low == predicate.holds_for(high) && (!passes_bound || at_low == predicate.holds_for(Equal)))
        .then_some(at_low)
}

/// A [`Range`] in machine words.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    width: u32,
    /// As unsigned, and then with the sign bit flipped, which gives signed values the unsigned order.
    bounds: [[u128; 2]; 2],
}

impl Bounds {
    const MAX_BITS: u32 = u128::BITS;

    /// Every value of `width` bits.
    #[inline]
    pub(super) fn full(width: u32) -> Self {
        Self { width, bounds: [[0, u128::MAX >> Self::MAX_BITS.saturating_sub(width.max(1))]; 2] }
    }

    /// The values that agree with `known`.
    pub(crate) fn of_bits(known: &KnownBits) -> Self {
        let full = Self::full(known.width());
        let (Some(ones), Some(most), true) =
            (known.ones().to_u128(), known.unsigned_max().to_u128(), full.is_tracked())
        else {
            return full;
        };
        let (sign, open) = (full.flip(true), ones ^ most);
        let flipped = (ones ^ sign) & !open;
        Self { bounds: [[ones, most], [flipped, flipped | open]], ..full }
    }

    #[inline]
    fn is_tracked(&self) -> bool {
        self.width <= Self::MAX_BITS
    }

    /// What is flipped in a value to give it its place in the order.
    #[inline]
    fn flip(&self, is_signed: bool) -> u128 {
        u128::from(is_signed) << (self.width.clamp(1, Self::MAX_BITS) - 1)
    }

    pub(crate) fn to_range(self) -> Range {
        Range::new(|relation| {
            let (is_signed, is_upper) = (relation.is_signed(), relation.holds_for(Less));
            let widest = [[Int::zero, Int::all_ones], [Int::signed_min, Int::signed_max]];
            let (order, end) = (usize::from(is_signed), usize::from(is_upper));
            match self.is_tracked() {
                true => Int::from_u128(self.width, self.bounds[order][end] ^ self.flip(is_signed)),
                false => widest[order][end](self.width),
            }
        })
    }

    /// The values that are in both. If there are none, the code never runs, and either range will do.
    pub(crate) fn meet(mut self, other: &Self) -> Self {
        (0..2).for_each(|order| self.narrow(order, other.bounds[order]));
        self
    }

    /// Narrows the bounds in one order, and those in the other if the values then all have one sign.
    #[inline]
    fn narrow(&mut self, order: usize, [least, greatest]: [u128; 2]) {
        let within = |[low, high]: [u128; 2], least: u128, greatest: u128| {
            Some([low.max(least), high.min(greatest)])
                .filter(|[low, high]| low <= high)
                .unwrap_or([low, high])
        };
        let [low, high] = within(self.bounds[order], least, greatest);
        self.bounds[order] = [low, high];
        let sign = self.flip(true);
        if (low ^ high) & sign == 0 {
            self.bounds[1 - order] = within(self.bounds[1 - order], low ^ sign, high ^ sign);
        }
    }

    /// Those of the values that stand in this relation to `bound`, as far as bounds can say.
    pub(super) fn given(mut self, predicate: IntPredicate, bound: &Int) -> Self {
        let Some(bound) = bound.to_u128().filter(|_| self.is_tracked()) else { return self };
        let [less, equal, greater] = [Less, Equal, Greater].map(|ordering| predicate.holds_for(ordering));
        for order in orders_for(predicate) {
            let (bound, [low, high]) = (bound ^ self.flip(order == 1), self.bounds[order]);
            let least = if less && low < bound { low } else { bound.saturating_add((!equal).into()) };
            let greatest = if greater && high > bound { high } else { bound.saturating_sub((!equal).into()) };
            self.narrow(order, [least, greatest]);
        }
        self
    }

    /// The outcome of comparing each of these values with `bound`, if it is always the same.
    pub(super) fn compare(&self, predicate: IntPredicate, bound: &Int) -> Option<bool> {
        let bound = bound.to_u128().filter(|_| self.is_tracked())?;
        orders_for(predicate).find_map(|order| {
            outcome_between(
                predicate,
                self.bounds[order].map(|end| end.cmp(&(bound ^ self.flip(order == 1)))),
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use IntPredicate::*;

    const PREDICATES: [IntPredicate; 10] = [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle];

    fn values() -> impl Iterator<Item = Int> {
        (0..8).map(|value| Int::from_u128(3, value))
    }

    fn comparisons() -> impl Iterator<Item = (IntPredicate, Int)> {
        PREDICATES.into_iter().flat_map(|predicate| values().map(move |bound| (predicate, bound)))
    }

    #[test]
    fn no_value_that_passes_two_tests_is_left_out() {
        for ((p, a), (q, b)) in
            comparisons().flat_map(|first| comparisons().map(move |second| (first.clone(), second)))
        {
            let range = Bounds::full(3).given(p, &a).given(q, &b).to_range();
            for value in values().filter(|value| p.holds(value, &a) && q.holds(value, &b)) {
                assert!(Ule.holds(&range.unsigned_min(), &value) && Ule.holds(&value, &range.unsigned_max()));
                assert!(Sle.holds(&range.signed_min(), &value) && Sle.holds(&value, &range.signed_max()));
            }
        }
    }

    #[test]
    fn one_ordering_test_decides_just_what_it_implies() {
        for (p, a) in comparisons().filter(|(p, a)| *p != Ne && values().any(|value| p.holds(&value, a))) {
            for (q, b) in comparisons() {
                let all = |outcome| {
                    values().filter(|value| p.holds(value, &a)).all(|value| q.holds(&value, &b) == outcome)
                };
                let expected = [true, false].into_iter().find(|&outcome| all(outcome));
                let bounds = Bounds::full(3).given(p, &a);
                let outcomes = [bounds.compare(q, &b), bounds.to_range().compare(q, &b)];
                assert_eq!(outcomes, [expected; 2], "{p} {a}, then {q} {b}");
            }
        }
    }
}
