//! Partly known integers, and arithmetic on them.

use gmir_ir::{Int, IntPredicate};

/// Which bits of a value are known to be zero, and which to be one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KnownBits {
    zeros: Int,
    ones: Int,
}

/// Making and reading.
impl KnownBits {
    /// Nothing is known.
    #[inline]
    pub fn unknown(width: u32) -> Self {
        Self::from_zeros(Int::zero(width))
    }

    /// Every bit is known.
    #[inline]
    pub fn constant(value: &Int) -> Self {
        Self { zeros: !value, ones: value.clone() }
    }

    /// The bits in `zeros` are zero.
    #[inline]
    pub fn from_zeros(zeros: Int) -> Self {
        Self { ones: Int::zero(zeros.width()), zeros }
    }

    /// The value is at most `limit`, read as unsigned.
    #[inline]
    pub fn at_most(limit: &Int) -> Self {
        Self::from_zeros(Int::high_bits(limit.width(), limit.leading_zeros()))
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.zeros.width()
    }

    /// The bits known to be zero.
    #[inline]
    pub fn zeros(&self) -> &Int {
        &self.zeros
    }

    /// The bits known to be one.
    #[inline]
    pub fn ones(&self) -> &Int {
        &self.ones
    }

    /// The value, if every bit is known.
    #[inline]
    pub fn as_constant(&self) -> Option<&Int> {
        (&self.zeros | &self.ones).is_all_ones().then_some(&self.ones)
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
        (&self.zeros | &other.zeros).is_all_ones()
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
        self.zeros.leading_ones().max(self.ones.leading_ones()).max(1)
    }

    /// The least that the value can be, read as unsigned.
    #[inline]
    pub fn unsigned_min(&self) -> Int {
        self.ones.clone()
    }

    /// The most that the value can be, read as unsigned.
    #[inline]
    pub fn unsigned_max(&self) -> Int {
        !&self.zeros
    }

    /// The least that the value can be, read as signed.
    pub fn signed_min(&self) -> Int {
        &self.ones | (Int::signed_min(self.width()) & !&self.zeros)
    }

    /// The most that the value can be, read as signed.
    pub fn signed_max(&self) -> Int {
        !self.not().signed_min()
    }

    /// The outcome of comparing the two values, if it is the same for all that they can be.
    pub fn compare(&self, predicate: IntPredicate, other: &Self) -> Option<bool> {
        if predicate.is_equality() {
            let differ = !(&self.zeros & &other.ones).is_zero() || !(&self.ones & &other.zeros).is_zero();
            let is_decided = differ || self.as_constant().is_some() && other.as_constant().is_some();
            return is_decided.then_some(differ == (predicate == IntPredicate::Ne));
        }
        let range = |known: &Self| match predicate.is_signed() {
            true => (known.signed_min(), known.signed_max()),
            false => (known.unsigned_min(), known.unsigned_max()),
        };
        let ((least, most), (other_least, other_most)) = (range(self), range(other));
        let at_one_extreme = predicate.holds(&least, &other_most);
        (at_one_extreme == predicate.holds(&most, &other_least)).then_some(at_one_extreme)
    }
}

/// Arithmetic. Each method gives what is known of an operation's result.
impl KnownBits {
    /// Applies an operation that only moves or copies bits.
    #[inline]
    pub fn rearrange(&self, operation: impl Fn(&Int) -> Int) -> Self {
        Self { zeros: operation(&self.zeros), ones: operation(&self.ones) }
    }

    /// A value that is either this one or `other`.
    #[inline]
    pub fn either(&self, other: &Self) -> Self {
        Self { zeros: &self.zeros & &other.zeros, ones: &self.ones & &other.ones }
    }

    /// The same value, with the bits in `mask` cleared.
    #[inline]
    pub fn cleared(&self, mask: &Int) -> Self {
        Self { zeros: &self.zeros | mask, ones: &self.ones & !mask }
    }

    /// Every bit flipped.
    #[inline]
    pub fn not(&self) -> Self {
        Self { zeros: self.ones.clone(), ones: self.zeros.clone() }
    }

    /// Bitwise and.
    #[inline]
    pub fn and(&self, other: &Self) -> Self {
        Self { zeros: &self.zeros | &other.zeros, ones: &self.ones & &other.ones }
    }

    /// Bitwise or.
    #[inline]
    pub fn or(&self, other: &Self) -> Self {
        Self { zeros: &self.zeros & &other.zeros, ones: &self.ones | &other.ones }
    }

    /// Bitwise exclusive or.
    #[inline]
    pub fn xor(&self, other: &Self) -> Self {
        Self {
            zeros: (&self.zeros & &other.zeros) | (&self.ones & &other.ones),
            ones: (&self.zeros & &other.ones) | (&self.ones & &other.zeros),
        }
    }

    /// The wrapping sum.
    pub fn add(&self, other: &Self) -> Self {
        if self.is_unknown() || other.is_unknown() {
            return Self::unknown(self.width());
        }
        // A carry only grows with the inputs, so one that is the same in the least and greatest sums is known.
        let (least, most) = (&self.ones + &other.ones, self.unsigned_max() + other.unsigned_max());
        let known = (&self.zeros | &self.ones) & (&other.zeros | &other.ones) & !(&least ^ most);
        Self { zeros: !&least & &known, ones: least & known }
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
        let exact =
            (&self.zeros | &self.ones).trailing_ones().min((&other.zeros | &other.ones).trailing_ones());
        let (product, mask) = (&self.ones * &other.ones, Int::low_bits(width, exact.max(low)));
        Self { zeros: (!&product & &mask) | Int::high_bits(width, high), ones: product & mask }
    }

    /// A shift left by less than the width.
    #[inline]
    pub fn shl(&self, amount: u32) -> Self {
        Self {
            zeros: self.zeros.shl(amount) | Int::low_bits(self.width(), amount),
            ones: self.ones.shl(amount),
        }
    }

    /// A logical shift right by less than the width.
    #[inline]
    pub fn lshr(&self, amount: u32) -> Self {
        Self {
            zeros: self.zeros.lshr(amount) | Int::high_bits(self.width(), amount),
            ones: self.ones.lshr(amount),
        }
    }

    /// This value with `high` above it.
    pub fn concat(&self, high: &Self) -> Self {
        Self { zeros: self.zeros.concat(&high.zeros), ones: self.ones.concat(&high.ones) }
    }

    /// The value at another width, with zeros in any new bits.
    #[inline]
    pub fn zext_or_trunc(&self, width: u32) -> Self {
        Self { zeros: !self.unsigned_max().zext_or_trunc(width), ones: self.ones.zext_or_trunc(width) }
    }
}
