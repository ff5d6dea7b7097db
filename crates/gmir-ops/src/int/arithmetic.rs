//! Operations that make one [`Int`] from others.

use super::{Int, inline_mask, rarely, wide_mask};
use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};
use num_bigint::BigUint;

impl Int {
    #[inline]
    fn zip(
        &self,
        other: &Self,
        inline: impl FnOnce(u128, u128) -> u128,
        wide: fn(BigUint, BigUint) -> BigUint,
    ) -> Self {
        debug_assert_eq!(self.width(), other.width(), "operands differ in width");
        match (self.inline(), other.inline()) {
            (Some(lhs), Some(rhs)) => Self::from_inline(self.width(), inline(lhs, rhs)),
            _ => self.zip_wide(other, wide),
        }
    }

    /// As `zip`, for an operation that may carry beyond the width.
    #[inline]
    fn zip_wrapping(
        &self,
        other: &Self,
        inline: impl FnOnce(u128, u128) -> u128,
        wide: fn(BigUint, BigUint) -> BigUint,
    ) -> Self {
        self.zip(other, |lhs, rhs| inline(lhs, rhs) & inline_mask(self.width()), wide)
    }

    #[cold]
    #[inline(never)]
    fn zip_wide(&self, other: &Self, wide: fn(BigUint, BigUint) -> BigUint) -> Self {
        Self::from_unsigned(self.width(), wide(self.unsigned(), other.unsigned()))
    }

    /// The unsigned quotient, unless `divisor` is zero.
    pub fn udiv(&self, divisor: &Self) -> Option<Self> {
        (!divisor.is_zero()).then(|| self.zip(divisor, |x, y| x / y, |x, y| x / y))
    }

    /// The unsigned remainder, unless `divisor` is zero.
    pub fn urem(&self, divisor: &Self) -> Option<Self> {
        (!divisor.is_zero()).then(|| self.zip(divisor, |x, y| x % y, |x, y| x % y))
    }

    /// The signed quotient, rounded toward zero, unless `divisor` is zero.
    pub fn sdiv(&self, divisor: &Self) -> Option<Self> {
        let magnitude = self.abs().udiv(&divisor.abs())?;
        Some(if self.is_negative() == divisor.is_negative() { magnitude } else { -magnitude })
    }

    /// The signed remainder, with the sign of the dividend, unless `divisor` is zero.
    pub fn srem(&self, divisor: &Self) -> Option<Self> {
        let magnitude = self.abs().urem(&divisor.abs())?;
        Some(if self.is_negative() { -magnitude } else { magnitude })
    }

    /// The high half of the unsigned product.
    pub fn umul_high(&self, other: &Self) -> Self {
        let width = self.width();
        match (self.inline(), other.inline()) {
            (Some(lhs), Some(rhs)) => {
                let (low, high) = lhs.carrying_mul(rhs, 0);
                Self::from_u128(width, low.unbounded_shr(width) | high.unbounded_shl(u128::BITS - width))
            }
            _ => Self::from_unsigned(width, (self.unsigned() * other.unsigned()) >> width),
        }
    }

    /// The high half of the signed product.
    pub fn smul_high(&self, other: &Self) -> Self {
        // Read as unsigned, a negative factor is too large by 2^width.
        let excess = |factor: &Self, by: &Self| factor.ashr(factor.width()) & by;
        self.umul_high(other) - excess(self, other) - excess(other, self)
    }

    /// The magnitude. That of the signed minimum is right only when read as unsigned.
    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// Shifts left. An amount of the width or more shifts every bit out.
    #[inline]
    pub fn shl(&self, amount: u32) -> Self {
        match self.inline() {
            Some(bits) => {
                Self::from_inline(self.width(), bits.unbounded_shl(amount) & inline_mask(self.width()))
            }
            None => rarely(|| Self::from_unsigned(self.width(), self.unsigned() << amount.min(self.width()))),
        }
    }

    /// Shifts right, filling with zeros.
    #[inline]
    pub fn lshr(&self, amount: u32) -> Self {
        match self.inline() {
            Some(bits) => Self::from_inline(self.width(), bits.unbounded_shr(amount)),
            None => rarely(|| Self::from_unsigned(self.width(), self.unsigned() >> amount)),
        }
    }

    /// Shifts right, filling with the sign.
    #[inline]
    pub fn ashr(&self, amount: u32) -> Self {
        if self.is_negative() { !(!self).lshr(amount) } else { self.lshr(amount) }
    }

    /// Zero-extends or truncates to `width` bits.
    #[inline]
    pub fn zext_or_trunc(&self, width: u32) -> Self {
        match self.inline() {
            Some(bits) => Self::from_u128(width, bits),
            None => rarely(|| Self::from_unsigned(width, self.unsigned())),
        }
    }

    /// Sign-extends or truncates to `width` bits.
    #[inline]
    pub fn sext_or_trunc(&self, width: u32) -> Self {
        match self.inline_signed() {
            Some(value) => Self::new(width, value),
            None => rarely(|| Self::from_signed(width, self.signed())),
        }
    }

    /// The `width` bits that start at bit `offset`.
    #[inline]
    pub fn extract(&self, offset: u32, width: u32) -> Self {
        self.lshr(offset).zext_or_trunc(width)
    }

    /// Reverses the order of the groups of `group` bits: 1 reverses the bits, and 8 the bytes.
    pub fn reverse(&self, group: u32) -> Self {
        let (width, groups) = (self.width(), self.width() / group);
        match (self.inline(), group) {
            _ if groups < 2 => self.clone(),
            (Some(bits), 1) => Self::from_u128(width, bits.reverse_bits() >> (u128::BITS - width)),
            _ => {
                let low = groups / 2 * group;
                self.extract(low, width - low).reverse(group).concat(&self.extract(0, low).reverse(group))
            }
        }
    }

    /// These bits, with those of `high` above them.
    pub fn concat(&self, high: &Self) -> Self {
        let width = self.width() + high.width();
        self.zext_or_trunc(width) | high.zext_or_trunc(width).shl(self.width())
    }
}

impl Not for &Int {
    type Output = Int;

    #[inline]
    fn not(self) -> Int {
        match self.inline() {
            Some(bits) => Int::from_inline(self.width(), bits ^ inline_mask(self.width())),
            None => rarely(|| Int::from_unsigned(self.width(), self.unsigned() ^ wide_mask(self.width()))),
        }
    }
}

impl Not for Int {
    type Output = Int;

    #[inline]
    fn not(self) -> Int {
        !&self
    }
}

impl Neg for &Int {
    type Output = Int;

    #[inline]
    fn neg(self) -> Int {
        !self + Int::one(self.width())
    }
}

impl Neg for Int {
    type Output = Int;

    #[inline]
    fn neg(self) -> Int {
        -&self
    }
}

/// Implements an operator for owned and borrowed operands, and for a plain number on the right.
macro_rules! operator {
    ($trait:ident $method:ident |$lhs:ident, $rhs:ident| $body:expr) => {
        operator!(@impl $trait $method &Int, &Int, |$lhs, $rhs| $body);
        operator!(@impl $trait $method &Int, Int, |lhs, rhs| lhs.$method(&rhs));
        operator!(@impl $trait $method Int, &Int, |lhs, rhs| (&lhs).$method(rhs));
        operator!(@impl $trait $method Int, Int, |lhs, rhs| (&lhs).$method(&rhs));
        operator!(@impl $trait $method &Int, i128, |lhs, rhs| lhs.$method(&Int::new(lhs.width(), rhs)));
        operator!(@impl $trait $method Int, i128, |lhs, rhs| (&lhs).$method(rhs));
    };
    (@impl $trait:ident $method:ident $left:ty, $right:ty, |$lhs:ident, $rhs:ident| $body:expr) => {
        impl $trait<$right> for $left {
            type Output = Int;

            #[inline]
            fn $method(self, $rhs: $right) -> Int {
                let $lhs = self;
                $body
            }
        }
    };
}

operator!(Add add |lhs, rhs| lhs.zip_wrapping(rhs, u128::wrapping_add, BigUint::add));
operator!(Mul mul |lhs, rhs| lhs.zip_wrapping(rhs, u128::wrapping_mul, BigUint::mul));
operator!(BitAnd bitand |lhs, rhs| lhs.zip(rhs, u128::bitand, BigUint::bitand));
operator!(BitOr bitor |lhs, rhs| lhs.zip(rhs, u128::bitor, BigUint::bitor));
operator!(BitXor bitxor |lhs, rhs| lhs.zip(rhs, u128::bitxor, BigUint::bitxor));
operator!(Sub sub |lhs, rhs| match lhs.inline() {
    Some(_) => lhs.zip_wrapping(rhs, u128::wrapping_sub, BigUint::sub),
    None => rarely(|| lhs.add(rhs.neg())),
});
