//! A term with its domain, so that meanings can use operators.

use super::{Domain, Primitive, Term, TermIndex};
use crate::Int;
use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

/// A string of bits in some [`Domain`]. A condition has one bit.
///
/// Arithmetic wraps, and a plain number on the right of an operator takes the width of the left.
#[derive(Clone, Copy)]
pub struct Bits<'d> {
    domain: &'d dyn Domain,
    term: Term,
}

crate::opaque_debug!(Bits<'_>);

/// Defines methods that each apply one primitive to operands of one width.
macro_rules! primitives {
    ($($(#[$doc:meta])* $name:ident($($other:ident)?) = $primitive:ident $(-> $width:literal)?;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(self $(, $other: Self)?) -> Self {
            let width = [$($width,)? self.width()][0];
            self.apply(Primitive::$primitive, width, [self $(, $other)?])
        }
    )*};
}

/// What a [`Domain`] needs of [`Bits`]. Meanings have no use for it.
pub trait DomainBits<'d>: Sized {
    /// The bits that `term` stands for.
    fn new(domain: &'d dyn Domain, term: Term) -> Self;

    /// The domain's handle.
    fn term(self) -> Term;

    /// Applies any primitive in the same domain.
    fn apply<const N: usize>(self, primitive: Primitive, width: u32, operands: [Self; N]) -> Self;
}

impl<'d> DomainBits<'d> for Bits<'d> {
    #[inline]
    fn new(domain: &'d dyn Domain, term: Term) -> Self {
        Self { domain, term }
    }

    #[inline]
    fn term(self) -> Term {
        self.term
    }

    #[inline]
    fn apply<const N: usize>(self, primitive: Primitive, width: u32, operands: [Self; N]) -> Self {
        Self { term: self.domain.apply(primitive, width, &operands.map(Self::term)), ..self }
    }
}

impl<'d> Bits<'d> {
    /// The number of bits.
    #[inline]
    pub fn width(self) -> u32 {
        self.term.width()
    }

    /// The truth of a condition, if the domain knows it.
    #[inline]
    pub fn known(self) -> Option<bool> {
        (self.term.index() < 2).then_some(self.term == Term::TRUE)
    }

    /// Whether a condition is not known to be false.
    #[inline]
    pub fn is_possible(self) -> bool {
        self.term != Term::FALSE
    }

    /// A constant in the same domain.
    #[inline]
    pub fn constant(self, value: Int) -> Self {
        Self { term: self.domain.constant(value), ..self }
    }

    /// A constant of the same width.
    #[inline]
    pub fn number(self, value: impl Into<i128>) -> Self {
        self.constant(Int::new(self.width(), value.into()))
    }

    /// A constant condition in the same domain.
    #[inline]
    pub fn truth(self, holds: bool) -> Self {
        Self { term: Term::from_bool(holds), ..self }
    }

    /// Open bits, which matter only where this condition holds.
    pub fn choose(self, width: u32) -> Self {
        Self { term: self.domain.choose(self.term, width), ..self }
    }

    /// These bits, or open ones where `condition` holds.
    #[inline]
    pub fn open_if(self, condition: Self) -> Self {
        if condition.is_possible() { condition.select(condition.choose(self.width()), self) } else { self }
    }

    /// `if_true` where this condition holds, and else `if_false`.
    #[inline]
    pub fn select(self, if_true: Self, if_false: Self) -> Self {
        match self.known() {
            Some(true) => if_true,
            Some(false) => if_false,
            None if if_true.term == if_false.term => if_true,
            None => self.apply(Primitive::Select, if_true.width(), [self, if_true, if_false]),
        }
    }

    primitives! {
        /// The high half of the unsigned product.
        umul_high(other) = UMulHigh;
        /// The high half of the signed product.
        smul_high(other) = SMulHigh;
        /// The unsigned quotient.
        udiv(divisor) = UDiv;
        /// The unsigned remainder.
        urem(divisor) = URem;
        /// The signed quotient, rounded toward zero.
        sdiv(divisor) = SDiv;
        /// The signed remainder.
        srem(divisor) = SRem;
        /// Shifts left. An amount of the width or more shifts every bit out.
        shift_left(amount) = Shl;
        /// Shifts right, filling with zeros.
        lshr(amount) = LShr;
        /// Shifts right, filling with the sign.
        ashr(amount) = AShr;
        /// Whether the bits are the same.
        equals(other) = Equal -> 1;
        /// Whether this is less, read as unsigned.
        ult(other) = ULess -> 1;
        /// Whether this is less, read as signed.
        slt(other) = SLess -> 1;
        /// The number of set bits.
        count_ones() = CountOnes;
        /// The number of clear bits at the top.
        leading_zeros() = LeadingZeros;
        /// The number of clear bits at the bottom.
        trailing_zeros() = TrailingZeros;
    }

    /// Whether any bit differs.
    #[inline]
    pub fn differs(self, other: Self) -> Self {
        !self.equals(other)
    }

    /// Whether this is `value`, sign-extended or truncated to the width.
    #[inline]
    pub fn is(self, value: impl Into<i128>) -> Self {
        self.equals(self.number(value))
    }

    /// Whether the unsigned value is below `limit`, which need not fit in the width.
    #[inline]
    pub fn is_below(self, limit: u32) -> Self {
        if limit.unbounded_shr(self.width()) == 0 { self.ult(self.number(limit)) } else { self.truth(true) }
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(self) -> Self {
        self.extract(self.width() - 1, 1)
    }

    /// The magnitude of the signed value, to be read as unsigned.
    pub fn abs(self) -> Self {
        self.is_negative().select(-self, self)
    }

    /// The `width` bits that start at bit `offset`.
    #[inline]
    pub fn extract(self, offset: u32, width: u32) -> Self {
        if width == self.width() { self } else { self.apply(Primitive::Extract(offset), width, [self]) }
    }

    /// These bits, with those of `high` above them.
    #[inline]
    pub fn concat(self, high: Self) -> Self {
        self.apply(Primitive::Concat, self.width() + high.width(), [self, high])
    }

    /// Zero-extends or truncates.
    #[inline]
    pub fn zext_or_trunc(self, width: u32) -> Self {
        self.resize(Primitive::ZeroExtend, width)
    }

    /// Sign-extends or truncates.
    #[inline]
    pub fn sext_or_trunc(self, width: u32) -> Self {
        self.resize(Primitive::SignExtend, width)
    }

    /// Extends with open bits, or truncates.
    pub fn anyext_or_trunc(self, width: u32) -> Self {
        match width.checked_sub(self.width()) {
            Some(added @ 1..) => self.concat(self.truth(true).choose(added)),
            _ => self.extract(0, width),
        }
    }

    /// Reverses the order of the groups of `group` bits.
    pub fn reverse(self, group: u32) -> Self {
        if group == self.width() { self } else { self.apply(Primitive::Reverse(group), self.width(), [self]) }
    }

    #[inline]
    fn resize(self, extension: Primitive, width: u32) -> Self {
        if width > self.width() { self.apply(extension, width, [self]) } else { self.extract(0, width) }
    }
}

impl Not for Bits<'_> {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        match self.known() {
            Some(holds) => self.truth(!holds),
            None => self.apply(Primitive::Not, self.width(), [self]),
        }
    }
}

impl Neg for Bits<'_> {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self.number(0) - self
    }
}

/// Implements an operator. Most conditions are known, so `and` and `or` settle those without the domain.
macro_rules! operator {
    ($trait:ident $method:ident $primitive:ident $(, decided by $absorbing:literal)?) => {
        impl $trait for Bits<'_> {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                $(match (self.known(), other.known()) {
                    (Some($absorbing), _) | (_, Some($absorbing)) => return self.truth($absorbing),
                    (Some(_), _) => return other,
                    (_, Some(_)) => return self,
                    _ => {}
                })?
                self.apply(Primitive::$primitive, self.width(), [self, other])
            }
        }

        impl $trait<i128> for Bits<'_> {
            type Output = Self;

            #[inline]
            fn $method(self, value: i128) -> Self {
                self.$method(self.number(value))
            }
        }
    };
}

operator!(Add add Add);
operator!(Sub sub Sub);
operator!(Mul mul Mul);
operator!(BitXor bitxor Xor);
operator!(BitAnd bitand And, decided by false);
operator!(BitOr bitor Or, decided by true);
