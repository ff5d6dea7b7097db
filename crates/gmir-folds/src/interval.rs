//! The sets of values that one comparison with a constant can accept.

use core::cmp::Ordering::{Equal, Greater, Less};
use gmir_combine::CombinerHelper;
use gmir_ir::{Int, IntPredicate, Reg};

/// The values met by counting up from `first` to `last`, wrapping round if need be. It never holds them all.
#[derive(Clone, Debug)]
pub(crate) struct Interval {
    first: Int,
    last: Int,
}

/// What two intervals have in common.
pub(crate) enum Overlap {
    Empty,
    One(Interval),
    /// Each holds both ends of the other.
    Two,
}

impl Interval {
    /// The values that compare with `c` as `p` asks, unless that is all or none of them.
    pub(crate) fn satisfying(p: IntPredicate, c: &Int) -> Option<Self> {
        let least = if p.is_signed() { Int::signed_min(c.width()) } else { Int::zero(c.width()) };
        let (greatest, step) = (&least - 1, i128::from(!p.holds_for(Equal)));
        let (first, last) = match (p.holds_for(Less), p.holds_for(Greater)) {
            (true, false) => (least, c - step),
            (false, true) => (c + step, greatest),
            _ => (c + step, c - step),
        };
        Self::between(first, last)
    }

    pub(crate) fn between(first: Int, last: Int) -> Option<Self> {
        (&last + 1 != first).then_some(Self { first, last })
    }

    pub(crate) fn complement(&self) -> Self {
        Self { first: &self.last + 1, last: &self.first - 1 }
    }

    /// What is left when each of its values is taken from `minuend`.
    pub(crate) fn taken_from(&self, minuend: &Int) -> Self {
        Self { first: minuend - &self.last, last: minuend - &self.first }
    }

    /// Whether it is all that lies above `limit` as unsigned, with or without that.
    pub(crate) fn is_above(&self, limit: &Int) -> bool {
        self.last.is_all_ones() && (self.first == *limit || self.first == limit + 1)
    }

    /// The outcome of comparing with `c`, if it is the same for all its values.
    pub(crate) fn outcome(&self, p: IntPredicate, c: &Int) -> Option<bool> {
        let Some(accepted) = Self::satisfying(p, c) else { return Some(p.holds_for(Equal)) };
        let misses = |other: &Self| matches!(self.overlap(other), Overlap::Empty);
        if misses(&accepted) { Some(false) } else { misses(&accepted.complement()).then_some(true) }
    }

    /// The one without a certain bit and that bit, if the two differ only by it.
    pub(crate) fn twin(&self, other: &Self) -> Option<(Self, Int)> {
        let bit = &self.first ^ &other.first;
        let is_steady = (&self.last - &self.first).unsigned_cmp(&bit).is_lt()
            && ((&self.first ^ &self.last) & &bit).is_zero();
        let lower = if (&self.first & &bit).is_zero() { self } else { other };
        (bit.is_power_of_two() && bit == &self.last ^ &other.last && is_steady).then(|| (lower.clone(), bit))
    }

    /// Builds whether `x` is inside, or else whether it is outside.
    pub(crate) fn test(&self, h: &mut CombinerHelper<'_>, x: Reg, is_inside: bool) -> Reg {
        let (offset, p, limit) = self.as_comparison();
        let moved = if offset.is_zero() { x } else { h.add(x, offset) };
        h.icmp(if is_inside { p } else { p.inverse() }, moved, limit)
    }

    /// How to compare a value with what, if that alone tells whether it is inside.
    pub(crate) fn as_plain_comparison(&self) -> Option<(IntPredicate, Int)> {
        let (offset, p, limit) = self.as_comparison();
        offset.is_zero().then_some((p, limit))
    }

    pub(crate) fn minus(&self, offset: &Int) -> Self {
        Self { first: &self.first - offset, last: &self.last - offset }
    }

    pub(crate) fn overlap(&self, other: &Self) -> Overlap {
        // Counting from the start of this interval, only the other can wrap.
        let (end, Self { first, last }) = (&self.last - &self.first, other.minus(&self.first));
        let is_inside = |value: &Int| value.unsigned_cmp(&end).is_le();
        let wraps = last.unsigned_cmp(&first).is_lt();
        let stop = if is_inside(&last) { &other.last } else { &self.last }.clone();
        match (wraps, is_inside(&first)) {
            (false, false) => Overlap::Empty,
            (false, true) => Overlap::One(Self { first: other.first.clone(), last: stop }),
            (true, false) => Overlap::One(Self { first: self.first.clone(), last: stop }),
            (true, true) => Overlap::Two,
        }
    }

    /// What to add to a value, and then how to compare it with what, to tell whether it is inside.
    fn as_comparison(&self) -> (Int, IntPredicate, Int) {
        let (before, after) = (&self.first - 1, &self.last + 1);
        let (p, limit) = match self {
            Self { first, last } if first == last => (IntPredicate::Eq, first.clone()),
            _ if before == after => (IntPredicate::Ne, after),
            Self { first, .. } if first.is_zero() => (IntPredicate::Ult, after),
            Self { first, .. } if first.is_signed_min() => (IntPredicate::Slt, after),
            _ if after.is_zero() => (IntPredicate::Ugt, before),
            _ if after.is_signed_min() => (IntPredicate::Sgt, before),
            Self { first, .. } => return (-first, IntPredicate::Ult, after - first),
        };
        (Int::zero(limit.width()), p, limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::vec::Vec;

    fn values() -> impl Iterator<Item = Int> + Clone {
        (0..8).map(|value| Int::new(3, value))
    }

    /// The members of an interval, as the bits of a byte.
    fn members(interval: &Interval) -> u8 {
        let (offset, p, limit) = interval.as_comparison();
        set(|x| p.holds(&(x + &offset), &limit))
    }

    fn set(has: impl Fn(Int) -> bool) -> u8 {
        values().enumerate().map(|(index, x)| u8::from(has(x)) << index).sum()
    }

    #[test]
    fn intervals_agree_with_the_comparisons_that_they_come_from() {
        let mut intervals = Vec::new();
        for (&p, c) in IntPredicate::ALL.iter().flat_map(|p| values().map(move |c| (p, c))) {
            for offset in values() {
                let expected = set(|x| p.holds(&(x + &offset), &c));
                match Interval::satisfying(p, &c) {
                    Some(interval) => intervals.push((interval.minus(&offset), expected)),
                    None => assert!(matches!(expected, 0 | 0xff)),
                }
            }
        }
        for (first, first_members) in &intervals {
            assert_eq!(members(first), *first_members);
            for (second, second_members) in &intervals {
                let both = first_members & second_members;
                match first.overlap(second) {
                    Overlap::Empty => assert_eq!(both, 0),
                    Overlap::One(interval) => assert_eq!(members(&interval), both),
                    Overlap::Two => assert_eq!((both ^ both.rotate_left(1)).count_ones(), 4),
                }
            }
        }
    }
}
