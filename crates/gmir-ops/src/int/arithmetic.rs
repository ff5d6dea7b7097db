//! Operations that make one [`Int`] from others.

use super::{Int, inline_mask, rarely, wide_mask};
use crate::domain::Primitive;
use crate::trace::Traced;
use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};
use num_bigint::BigUint;

impl Int {
    #[inline]
    fn zip(
        &self,
        other: &Self,
        primitive: Primitive,
        inline: impl FnOnce(u128, u128) -> u128,
        wide: fn(BigUint, BigUint) -> BigUint,
    ) -> Self {
        debug_assert_eq!(self.width(), other.width(), "operands differ in width");
        match (self.inline(), other.inline()) {
            (Some(lhs), Some(rhs)) => Self::from_inline(self.width(), inline(lhs, rhs)),
            _ => self.zip_rare(other, primitive, wide),
        }
    }

    /// As `zip`, for an operation that may carry beyond the width.
    #[inline]
    fn zip_wrapping(
        &self,
        other: &Self,
        primitive: Primitive,
        inline: impl FnOnce(u128, u128) -> u128,
        wide: fn(BigUint, BigUint) -> BigUint,
    ) -> Self {
        self.zip(other, primitive, |lhs, rhs| inline(lhs, rhs) & inline_mask(self.width()), wide)
    }

    #[cold]
    #[inline(never)]
    fn zip_rare(&self, other: &Self, primitive: Primitive, wide: fn(BigUint, BigUint) -> BigUint) -> Self {
        if Self::are_traced([self, other]) {
            return Self::apply(primitive, self.width(), &[self, other]);
        }
        Self::from_unsigned(self.width(), wide(self.unsigned(), other.unsigned()))
    }

    #[cold]
    #[inline(never)]
    fn map_rare(&self, wide: impl FnOnce(&BigUint) -> BigUint, traced: impl FnOnce() -> Self) -> Self {
        self.inspect(|bits| Self::from_unsigned(self.width(), wide(bits)), |_| traced())
    }

    /// The unsigned quotient, unless `divisor` is zero.
    pub fn udiv(&self, divisor: &Self) -> Option<Self> {
        (!divisor.is_zero()).then(|| self.zip(divisor, Primitive::UDiv, |x, y| x / y, |x, y| x / y))
    }

    /// The unsigned remainder, unless `divisor` is zero.
    pub fn urem(&self, divisor: &Self) -> Option<Self> {
        (!divisor.is_zero()).then(|| self.zip(divisor, Primitive::URem, |x, y| x % y, |x, y| x % y))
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
            _ if Self::are_traced([self, other]) => Self::apply(Primitive::UMulHigh, width, &[self, other]),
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
            None => self.map_rare(
                |bits| bits << amount.min(self.width()),
                || self.traced_shift(Primitive::Shl, amount),
            ),
        }
    }

    /// Shifts right, filling with zeros.
    #[inline]
    pub fn lshr(&self, amount: u32) -> Self {
        match self.inline() {
            Some(bits) => Self::from_inline(self.width(), bits.unbounded_shr(amount)),
            None => self.map_rare(|bits| bits >> amount, || self.traced_shift(Primitive::LShr, amount)),
        }
    }

    /// Shifts right, filling with the sign.
    #[inline]
    pub fn ashr(&self, amount: u32) -> Self {
        match self.trace() {
            Some(_) => self.traced_shift(Primitive::AShr, amount),
            None if self.is_negative() => !(!self).lshr(amount),
            None => self.lshr(amount),
        }
    }

    /// Zero-extends or truncates to `width` bits.
    #[inline]
    pub fn zext_or_trunc(&self, width: u32) -> Self {
        match self.inline() {
            Some(bits) => Self::from_u128(width, bits),
            None => rarely(|| {
                self.inspect(
                    |bits| Self::from_unsigned(width, bits.clone()),
                    |_| self.traced_resize(Primitive::ZeroExtend, width),
                )
            }),
        }
    }

    /// Sign-extends or truncates to `width` bits.
    #[inline]
    pub fn sext_or_trunc(&self, width: u32) -> Self {
        match self.inline_signed() {
            Some(value) => Self::new(width, value),
            None => rarely(|| {
                self.inspect(
                    |_| Self::from_signed(width, self.signed()),
                    |_| self.traced_resize(Primitive::SignExtend, width),
                )
            }),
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
            None => self.map_rare(
                |bits| bits ^ wide_mask(self.width()),
                || Int::apply(Primitive::Not, self.width(), &[self]),
            ),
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

operator!(Add add |lhs, rhs| lhs.zip_wrapping(rhs, Primitive::Add, u128::wrapping_add, BigUint::add));
operator!(Mul mul |lhs, rhs| lhs.zip_wrapping(rhs, Primitive::Mul, u128::wrapping_mul, BigUint::mul));
operator!(BitAnd bitand |lhs, rhs| lhs.zip(rhs, Primitive::And, u128::bitand, BigUint::bitand));
operator!(BitOr bitor |lhs, rhs| lhs.zip(rhs, Primitive::Or, u128::bitor, BigUint::bitor));
operator!(BitXor bitxor |lhs, rhs| lhs.zip(rhs, Primitive::Xor, u128::bitxor, BigUint::bitxor));
operator!(Sub sub |lhs, rhs| match lhs.inline() {
    Some(_) => lhs.zip_wrapping(rhs, Primitive::Sub, u128::wrapping_sub, BigUint::sub),
    None => rarely(|| lhs.add(rhs.neg())),
});
