//! Partly known integers, and arithmetic on them.

use super::FixedInt;
use gmir_ir::{Int, IntPredicate};

/// Which bits of a value are known to be zero, and which to be one.
pub type KnownBits = Known<Int>;

/// [`KnownBits`], in a [`Word`](super::Word) or in an `Int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known<I> {
    zeros: I,
    ones: I,
}

/// Making and reading.
impl<I: FixedInt> Known<I> {
    pub(crate) fn new(zeros: I, ones: I) -> Self {
        Self { zeros, ones }
    }

    /// Nothing is known.
    #[inline]
    pub fn unknown(width: u32) -> Self {
        Self::from_zeros(I::zero(width))
    }

    /// Every bit is known.
    #[inline]
    pub fn constant(value: &I) -> Self {
        Self { zeros: value.not(), ones: value.clone() }
    }

    /// The bits in `zeros` are zero.
    #[inline]
    pub fn from_zeros(zeros: I) -> Self {
        Self { ones: I::zero(zeros.width()), zeros }
    }

    /// The value is at most `limit`, read as unsigned.
    #[inline]
    pub fn at_most(limit: &I) -> Self {
        Self::from_zeros(I::high_bits(limit.width(), limit.leading_zeros()))
    }

    #[inline]
    fn where_known(value: &I, settled: &I) -> Self {
        Self { zeros: value.not().and(settled), ones: value.and(settled) }
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.zeros.width()
    }

    /// The bits known to be zero.
    #[inline]
    pub fn zeros(&self) -> &I {
        &self.zeros
    }

    /// The bits known to be one.
    #[inline]
    pub fn ones(&self) -> &I {
        &self.ones
    }

    /// The bits known to be either.
    #[inline]
    pub fn settled(&self) -> I {
        self.zeros.or(&self.ones)
    }

    /// The value, if every bit is known.
    #[inline]
    pub fn as_constant(&self) -> Option<&I> {
        self.settled().is_all_ones().then_some(&self.ones)
    }

    /// Whether no bit is known.
    #[inline]
    pub fn is_unknown(&self) -> bool {
        self.zeros.is_zero() && self.ones.is_zero()
    }

    /// Whether the sign bit is known to be zero.
    #[inline]
    pub fn is_non_negative(&self) -> bool {
        self.zeros.is_negative()
    }

    /// Whether the sign bit is known to be one.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.ones.is_negative()
    }

    /// Whether some bit is known to be one.
    #[inline]
    pub fn is_non_zero(&self) -> bool {
        !self.ones.is_zero()
    }

    /// Whether no bit can be set in both values.
    #[inline]
    pub fn is_disjoint(&self, other: &Self) -> bool {
        self.zeros.or(&other.zeros).is_all_ones()
    }

    /// How many of the top bits are known to be zero.
    #[inline]
    pub fn leading_zeros(&self) -> u32 {
        self.zeros.leading_ones()
    }

    /// How many of the bottom bits are known to be zero.
    #[inline]
    pub fn trailing_zeros(&self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// How many of the top bits are known to be equal. It is at least one.
    #[inline]
    pub fn sign_bits(&self) -> u32 {
        if self.is_negative() { &self.ones } else { &self.zeros }.leading_ones().max(1)
    }

    /// The least that the value can be, read as unsigned.
    #[inline]
    pub fn unsigned_min(&self) -> I {
        self.ones.clone()
    }

    /// The most that the value can be, read as unsigned.
    #[inline]
    pub fn unsigned_max(&self) -> I {
        self.zeros.not()
    }

    /// The least that the value can be, read as signed.
    pub fn signed_min(&self) -> I {
        self.ones.or(&I::signed_min(self.width()).and(&self.unsigned_max()))
    }

    /// The most that the value can be, read as signed.
    pub fn signed_max(&self) -> I {
        self.not().signed_min().not()
    }

    /// The outcome of comparing the two values, if it is the same for all that they can be.
    #[inline]
    pub fn compare(&self, predicate: IntPredicate, other: &Self) -> Option<bool> {
        if predicate.is_equality() {
            let differ = !self.zeros.and(&other.ones).or(&self.ones.and(&other.zeros)).is_zero();
            let is_decided = differ || self.as_constant().is_some() && other.as_constant().is_some();
            return is_decided.then_some(differ == (predicate == IntPredicate::Ne));
        }
        // Flipping the sign bit gives signed values the unsigned order.
        let flip = I::high_bits(self.width(), predicate.is_signed().into());
        let range = |known: &Self| {
            let settled = known.settled();
            let least = known.ones.xor(&flip).and(&settled);
            (least.clone(), least.or(&settled.not()))
        };
        let ((least, most), (other_least, other_most)) = (range(self), range(other));
        let at_one_extreme = predicate.holds_for(least.unsigned_cmp(&other_most));
        (at_one_extreme == predicate.holds_for(most.unsigned_cmp(&other_least))).then_some(at_one_extreme)
    }
}

/// Arithmetic. Each method gives what is known of an operation's result.
impl<I: FixedInt> Known<I> {
    /// Applies an operation that only moves or copies bits.
    #[inline]
    pub fn rearrange<J>(&self, operation: impl Fn(&I) -> J) -> Known<J> {
        Known { zeros: operation(&self.zeros), ones: operation(&self.ones) }
    }

    /// A value that is either this one or `other`.
    #[inline]
    pub fn either(&self, other: &Self) -> Self {
        Self { zeros: self.zeros.and(&other.zeros), ones: self.ones.and(&other.ones) }
    }

    /// The same value, with the bits in `mask` cleared.
    #[inline]
    pub fn cleared(&self, mask: &I) -> Self {
        Self { zeros: self.zeros.or(mask), ones: self.ones.and(&mask.not()) }
    }

    /// Every bit flipped.
    #[inline]
    pub fn not(&self) -> Self {
        Self { zeros: self.ones.clone(), ones: self.zeros.clone() }
    }

    /// Bitwise and.
    #[inline]
    pub fn and(&self, other: &Self) -> Self {
        Self { zeros: self.zeros.or(&other.zeros), ones: self.ones.and(&other.ones) }
    }

    /// Bitwise or.
    #[inline]
    pub fn or(&self, other: &Self) -> Self {
        Self { zeros: self.zeros.and(&other.zeros), ones: self.ones.or(&other.ones) }
    }

    /// Bitwise exclusive or.
    #[inline]
    pub fn xor(&self, other: &Self) -> Self {
        Self::where_known(&self.ones.xor(&other.ones), &self.settled().and(&other.settled()))
    }

    /// The wrapping sum.
    #[inline]
    pub fn add(&self, other: &Self) -> Self {
        if self.is_unknown() || other.is_unknown() {
            return Self::unknown(self.width());
        }
        // A carry only grows with the inputs, so one that is the same in the least and greatest sums is known.
        let (least, most) = (self.ones.add(&other.ones), self.unsigned_max().add(&other.unsigned_max()));
        Self::where_known(&least, &self.settled().and(&other.settled()).and(&least.xor(&most).not()))
    }

    /// The wrapping difference.
    pub fn sub(&self, other: &Self) -> Self {
        self.not().add(other).not()
    }

    /// The wrapping product.
    pub fn mul(&self, other: &Self) -> Self {
        let width = self.width();
        let high = (self.leading_zeros() + other.leading_zeros()).saturating_sub(width);
        let low = (self.trailing_zeros() + other.trailing_zeros()).min(width);
        let exact = self.settled().and(&other.settled()).trailing_ones();
        Self::where_known(&self.ones.mul(&other.ones), &I::low_bits(width, exact.max(low)))
            .cleared(&I::high_bits(width, high))
    }

    /// A shift left by less than the width.
    #[inline]
    pub fn shl(&self, amount: u32) -> Self {
        Self { zeros: self.unsigned_max().shl(amount).not(), ones: self.ones.shl(amount) }
    }

    /// A logical shift right by less than the width.
    #[inline]
    pub fn lshr(&self, amount: u32) -> Self {
        Self { zeros: self.unsigned_max().lshr(amount).not(), ones: self.ones.lshr(amount) }
    }

    /// This value with `high` above it.
    pub fn concat(&self, high: &Self) -> Self {
        let width = self.width() + high.width();
        self.zext_or_trunc(width).or(&high.zext_or_trunc(width).shl(self.width()))
    }

    /// The value at another width, with zeros in any new bits.
    #[inline]
    pub fn zext_or_trunc(&self, width: u32) -> Self {
        Self { zeros: self.unsigned_max().zext_or_trunc(width).not(), ones: self.ones.zext_or_trunc(width) }
    }
}
