//! Integers in a machine word, and what they share with those of any width.

use core::cmp::Ordering;
use core::fmt::Debug;
use gmir_ir::Int;

/// A fixed number of bits: a [`Word`] or an [`Int`]. Code that is generic over it is quick for most values, and
/// right for all. The methods mean what those of `Int` do.
#[expect(missing_docs, reason = "`Int` documents each")]
pub trait FixedInt: Clone + Debug + Eq {
    /// The most bits that it can have.
    const MAX_BITS: u32;

    /// The same bits, if they fit.
    fn from_int(value: &Int) -> Self;
    /// The same bits.
    fn from_word(value: Word) -> Self;
    /// The same bits.
    fn to_int(&self) -> Int;
    /// The same bits, if they fit.
    fn to_word(&self) -> Option<Word>;

    fn low_bits(width: u32, count: u32) -> Self;
    fn width(&self) -> u32;
    fn is_zero(&self) -> bool;
    fn leading_zeros(&self) -> u32;
    fn trailing_zeros(&self) -> u32;
    fn saturating_u32(&self) -> u32;
    fn unsigned_cmp(&self, other: &Self) -> Ordering;
    fn not(&self) -> Self;
    fn and(&self, other: &Self) -> Self;
    fn or(&self, other: &Self) -> Self;
    fn xor(&self, other: &Self) -> Self;
    fn add(&self, other: &Self) -> Self;
    fn mul(&self, other: &Self) -> Self;
    fn shl(&self, amount: u32) -> Self;
    fn lshr(&self, amount: u32) -> Self;
    fn zext_or_trunc(&self, width: u32) -> Self;
    fn sext_or_trunc(&self, width: u32) -> Self;

    #[inline]
    fn zero(width: u32) -> Self {
        Self::low_bits(width, 0)
    }

    #[inline]
    fn all_ones(width: u32) -> Self {
        Self::low_bits(width, width)
    }

    #[inline]
    fn high_bits(width: u32, count: u32) -> Self {
        Self::low_bits(width, width.saturating_sub(count)).not()
    }

    #[inline]
    fn signed_min(width: u32) -> Self {
        Self::high_bits(width, 1)
    }

    #[inline]
    fn is_all_ones(&self) -> bool {
        self.not().is_zero()
    }

    #[inline]
    fn is_negative(&self) -> bool {
        !self.lshr(self.width().wrapping_sub(1)).is_zero()
    }

    #[inline]
    fn is_subset_of(&self, other: &Self) -> bool {
        self.and(other) == *self
    }

    #[inline]
    fn active_bits(&self) -> u32 {
        self.width() - self.leading_zeros()
    }

    #[inline]
    fn leading_ones(&self) -> u32 {
        self.not().leading_zeros()
    }

    #[inline]
    fn trailing_ones(&self) -> u32 {
        self.not().trailing_zeros()
    }

    #[inline]
    fn ashr(&self, amount: u32) -> Self {
        if self.is_negative() { self.not().lshr(amount).not() } else { self.lshr(amount) }
    }

    fn reverse(&self, group: u32) -> Self {
        Self::from_int(&self.to_int().reverse(group))
    }
}

/// An integer of 1 to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    bits: u64,
    width: u32,
}

impl Word {
    #[inline]
    pub(crate) fn bits(self) -> u64 {
        self.bits
    }

    #[inline]
    fn wrapping(width: u32, bits: u64) -> Self {
        Self { bits: bits & u64::MAX.wrapping_shr(width.wrapping_neg()), width }
    }
}

/// Implements methods of [`FixedInt`], each from one expression.
macro_rules! methods {
    ($($name:ident($($parameter:tt)*) -> $result:ty = $body:expr;)*) => {$(
        #[inline]
        fn $name($($parameter)*) -> $result {
            $body
        }
    )*};
}

impl FixedInt for Word {
    const MAX_BITS: u32 = u64::BITS;

    methods! {
        from_int(value: &Int) -> Self = Self { bits: value.to_u128().unwrap_or(0) as u64, width: value.width() };
        from_word(value: Word) -> Self = value;
        to_int(&self) -> Int = Int::from_u128(self.width, self.bits.into());
        to_word(&self) -> Option<Word> = Some(*self);
        low_bits(width: u32, count: u32) -> Self = Self { bits: !u64::MAX.unbounded_shl(count.min(width)), width };
        width(&self) -> u32 = self.width;
        is_zero(&self) -> bool = self.bits == 0;
        leading_zeros(&self) -> u32 = self.width - (u64::BITS - self.bits.leading_zeros());
        trailing_zeros(&self) -> u32 = self.bits.trailing_zeros().min(self.width);
        saturating_u32(&self) -> u32 = self.bits.try_into().unwrap_or(u32::MAX);
        unsigned_cmp(&self, other: &Self) -> Ordering = self.bits.cmp(&other.bits);
        not(&self) -> Self = Self::wrapping(self.width, !self.bits);
        and(&self, other: &Self) -> Self = Self { bits: self.bits & other.bits, ..*self };
        or(&self, other: &Self) -> Self = Self { bits: self.bits | other.bits, ..*self };
        xor(&self, other: &Self) -> Self = Self { bits: self.bits ^ other.bits, ..*self };
        add(&self, other: &Self) -> Self = Self::wrapping(self.width, self.bits.wrapping_add(other.bits));
        mul(&self, other: &Self) -> Self = Self::wrapping(self.width, self.bits.wrapping_mul(other.bits));
        shl(&self, amount: u32) -> Self = Self::wrapping(self.width, self.bits.unbounded_shl(amount));
        lshr(&self, amount: u32) -> Self = Self { bits: self.bits.unbounded_shr(amount), ..*self };
        zext_or_trunc(&self, width: u32) -> Self = Self::wrapping(width, self.bits);
        sext_or_trunc(&self, width: u32) -> Self = {
            let spare = self.width.wrapping_neg();
            Self::wrapping(width, (self.bits.wrapping_shl(spare) as i64).wrapping_shr(spare) as u64)
        };
    }
}

impl FixedInt for Int {
    const MAX_BITS: u32 = u32::MAX;

    methods! {
        from_int(value: &Int) -> Self = value.clone();
        from_word(value: Word) -> Self = value.to_int();
        to_int(&self) -> Int = self.clone();
        to_word(&self) -> Option<Word> = (self.width() <= Word::MAX_BITS).then(|| Word::from_int(self));
        low_bits(width: u32, count: u32) -> Self = Int::low_bits(width, count);
        width(&self) -> u32 = Int::width(self);
        is_zero(&self) -> bool = Int::is_zero(self);
        leading_zeros(&self) -> u32 = Int::leading_zeros(self);
        trailing_zeros(&self) -> u32 = Int::trailing_zeros(self);
        saturating_u32(&self) -> u32 = Int::saturating_u32(self);
        unsigned_cmp(&self, other: &Self) -> Ordering = Int::unsigned_cmp(self, other);
        not(&self) -> Self = !self;
        and(&self, other: &Self) -> Self = self & other;
        or(&self, other: &Self) -> Self = self | other;
        xor(&self, other: &Self) -> Self = self ^ other;
        add(&self, other: &Self) -> Self = self + other;
        mul(&self, other: &Self) -> Self = self * other;
        shl(&self, amount: u32) -> Self = Int::shl(self, amount);
        lshr(&self, amount: u32) -> Self = Int::lshr(self, amount);
        zext_or_trunc(&self, width: u32) -> Self = Int::zext_or_trunc(self, width);
        sext_or_trunc(&self, width: u32) -> Self = Int::sext_or_trunc(self, width);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::vec::Vec;

    fn outcomes<I: FixedInt>(x: &Int, y: &Int, count: u32) -> alloc::string::String {
        let (x, y, width) = (I::from_int(x), I::from_int(y), x.width());
        let other_width = count.clamp(1, 64);
        let values = [
            I::low_bits(width, count),
            I::high_bits(width, count),
            x.not(),
            x.and(&y).xor(&x.or(&y)),
            x.add(&y),
            x.mul(&y),
            x.shl(count),
            x.lshr(count),
            x.ashr(count),
            x.zext_or_trunc(other_width),
            x.sext_or_trunc(other_width),
        ];
        let counts =
            [x.leading_zeros(), x.trailing_zeros(), x.leading_ones(), x.trailing_ones(), x.saturating_u32()];
        alloc::format!(
            "{:?}",
            (values.map(|value| value.to_int()), counts, x.unsigned_cmp(&y), x.is_negative())
        )
    }

    #[test]
    fn a_word_agrees_with_an_int() {
        for width in [1, 2, 8, 31, 32, 33, 63, 64] {
            let mut values: Vec<_> =
                [0, 1, -1, -2, 0x1234_5678_9abc_def0].map(|value| Int::new(width, value)).into();
            values.extend([Int::signed_min(width), Int::signed_max(width)]);
            for (x, y) in values.iter().flat_map(|x| values.iter().map(move |y| (x, y))) {
                for count in [0, 1, width - 1, width, 64, 65] {
                    assert_eq!(outcomes::<Word>(x, y, count), outcomes::<Int>(x, y, count));
                }
            }
        }
    }
}
