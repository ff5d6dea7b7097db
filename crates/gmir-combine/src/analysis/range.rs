//! The values that an integer may have.

use super::KnownBits;
use core::cmp::Ordering::{Equal, Greater, Less};
use gmir_ir::{Int, IntPredicate};

/// The least and the greatest value that an integer may have, read as unsigned and as signed.
///
/// Nothing is known of one that has more than 128 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    width: u32,
    /// As unsigned, and then with the sign bit flipped, which gives signed values the unsigned order.
    bounds: [[u128; 2]; 2],
}

impl Range {
    const MAX_BITS: u32 = u128::BITS;

    /// Every value of `width` bits.
    #[inline]
    pub fn full(width: u32) -> Self {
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

    fn end(&self, is_signed: bool, end: usize, widest: fn(u32) -> Int) -> Int {
        let bits = self.bounds[usize::from(is_signed)][end] ^ self.flip(is_signed);
        if self.is_tracked() { Int::from_u128(self.width, bits) } else { widest(self.width) }
    }

    /// The least value, read as unsigned.
    pub fn unsigned_min(&self) -> Int {
        self.end(false, 0, Int::zero)
    }

    /// The greatest value, read as unsigned.
    pub fn unsigned_max(&self) -> Int {
        self.end(false, 1, Int::all_ones)
    }

    /// The least value, read as signed.
    pub fn signed_min(&self) -> Int {
        self.end(true, 0, Int::signed_min)
    }

    /// The greatest value, read as signed.
    pub fn signed_max(&self) -> Int {
        self.end(true, 1, Int::signed_max)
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
    pub(crate) fn given(mut self, predicate: IntPredicate, bound: &Int) -> Self {
        let Some(bound) = bound.to_u128().filter(|_| self.is_tracked()) else { return self };
        let [less, equal, greater] = [Less, Equal, Greater].map(|ordering| predicate.holds_for(ordering));
        for order in (0..2).filter(|&order| predicate.is_equality() || predicate.is_signed() == (order == 1))
        {
            let (bound, [low, high]) = (bound ^ self.flip(order == 1), self.bounds[order]);
            let least = if less && low < bound { low } else { bound.saturating_add((!equal).into()) };
            let greatest = if greater && high > bound { high } else { bound.saturating_sub((!equal).into()) };
            self.narrow(order, [least, greatest]);
        }
        self
    }

    /// The outcome of comparing each of these values with `bound`, if it is always the same.
    pub fn compare(&self, predicate: IntPredicate, bound: &Int) -> Option<bool> {
        let bound = bound.to_u128().filter(|_| self.is_tracked())?;
        let mut orders =
            (0..2).filter(|&order| predicate.is_equality() || predicate.is_signed() == (order == 1));
        orders.find_map(|order| {
            let (bound, [low, high]) = (bound ^ self.flip(order == 1), self.bounds[order]);
            let possible =
                [(Less, low < bound), (Equal, (low..=high).contains(&bound)), (Greater, high > bound)];
            let mut outcomes =
                possible.into_iter().filter(|found| found.1).map(|found| predicate.holds_for(found.0));
            outcomes.next().filter(|&first| outcomes.all(|outcome| outcome == first))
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
            let range = Range::full(3).given(p, &a).given(q, &b);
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
                assert_eq!(Range::full(3).given(p, &a).compare(q, &b), expected, "{p} {a}, then {q} {b}");
            }
        }
    }
}
