//! Machine integers that a proof can follow.
//!
//! A traced [`Int`] records what is done to it, but a `u64` that is read from one cannot, so the proof would have to go
//! through its values one by one. `rules!` therefore writes a guard's arithmetic a second time, on [`Lifted`] integers.
//! Each method does what its namesake on the machine integer, or on `Int`, does.

#![expect(missing_docs, reason = "the namesakes document each method")]

use super::constant::{Computed, Constant};
use crate::{CombinerHelper, KnownBits};
use core::marker::PhantomData;
use core::ops::{Add, BitAnd, BitOr, BitXor, Mul, Sub};
use gmir_ir::domain::Primitive;
use gmir_ir::trace::Traced;
use gmir_ir::{Int, Reg};

/// A machine integer type.
pub trait Native: Copy {
    const BITS: u32;
    const IS_SIGNED: bool;
    fn to_bits(self) -> u128;
    fn from_bits(bits: u128) -> Self;
}

/// What Rust's operators take as a `T`.
pub trait Plain<T> {
    fn value(self) -> T;
}

macro_rules! natives {
    ($($ty:ty),*) => {$(
        impl Native for $ty {
            const BITS: u32 = Self::BITS;
            const IS_SIGNED: bool = Self::MIN != 0;

            fn to_bits(self) -> u128 {
                self as u128
            }

            fn from_bits(bits: u128) -> Self {
                bits as Self
            }
        }
    )*};
}

natives!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

impl<T: Native> Plain<T> for T {
    fn value(self) -> T {
        self
    }
}

impl<T: Native> Plain<T> for &T {
    fn value(self) -> T {
        *self
    }
}

/// A `T` that may be traced.
#[derive(Clone, Debug)]
pub struct Lifted<T>(Int, PhantomData<T>);

/// Rust's arithmetic panics in one build where it wraps in another, so a rule that overflows is at fault.
fn exact<T>(result: Option<T>) -> T {
    result.expect("the rule's arithmetic overflows, or divides by zero")
}

/// The signed `number` in `width` bits, if those hold it as signed or as unsigned.
pub(super) fn fitting(width: u32, number: &Int) -> Option<Int> {
    let cut = number.sext_or_trunc(width);
    let fits = width >= number.width()
        || cut.zext_or_trunc(number.width()) == *number
        || cut.sext_or_trunc(number.width()) == *number;
    fits.then_some(cut)
}

/// Moving between the plain and the lifted.
impl<T: Native> Lifted<T> {
    fn new(bits: Int) -> Self {
        Self(bits, PhantomData)
    }

    pub fn of(value: T) -> Self {
        Self::new(Int::from_u128(T::BITS, value.to_bits()))
    }

    pub fn operand(value: impl Plain<T>) -> Self {
        Self::of(value.value())
    }

    /// The value in this run. Code that uses it must [`fix`](Self::fix) it first.
    pub fn peek(&self) -> T {
        T::from_bits(self.0.untraced().to_u128().unwrap_or(0))
    }

    /// Has the run stand for this value alone.
    pub fn fix(&self) {
        self.0.fixed();
    }

    fn resize(bits: &Int, width: u32) -> Int {
        if T::IS_SIGNED { bits.sext_or_trunc(width) } else { bits.zext_or_trunc(width) }
    }

    /// `bits`, read as a `T` is, if a `T` holds them.
    fn narrowed(bits: &Int) -> Option<Self> {
        let cut = Self::resize(bits, T::BITS);
        (bits.width() <= T::BITS || Self::resize(&cut, bits.width()) == *bits).then(|| Self::new(cut))
    }

    pub fn cast<U: Native>(&self) -> Lifted<U> {
        Lifted::new(self.to_int(U::BITS))
    }

    /// As `Int::new`, or for an unsigned type `Int::from_u128`.
    pub fn to_int(&self, width: u32) -> Int {
        Self::resize(&self.0, width)
    }

    /// As a shift's amount of `width` bits, which is `width` if it would be more.
    fn to_amount(&self, width: u32) -> Int {
        let (wide, limit) =
            (self.0.zext_or_trunc(width.max(T::BITS)), Int::from_u128(width.max(T::BITS), width.into()));
        let is_short = Int::apply(Primitive::ULess, 1, &[&wide, &limit]);
        Int::apply(Primitive::Select, wide.width(), &[&is_short, &wide, &limit]).zext_or_trunc(width)
    }
}

/// The operators and methods of a machine integer.
impl<T: Native> Lifted<T> {
    fn apply(&self, unsigned: Primitive, signed: Primitive, other: &Int) -> Self {
        Self::new(Int::apply(if T::IS_SIGNED { signed } else { unsigned }, T::BITS, &[&self.0, other]))
    }

    fn checked(&self, other: &Self, width: u32, operation: fn(Int, Int) -> Int) -> Option<Self> {
        Self::narrowed(&operation(self.to_int(width), other.to_int(width)))
    }

    pub fn equals(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    pub fn lt(&self, other: &Self) -> bool {
        self.0.is_related(if T::IS_SIGNED { Primitive::SLess } else { Primitive::ULess }, &other.0)
    }

    pub fn min(&self, other: &Self) -> Self {
        if other.lt(self) { other } else { self }.clone()
    }

    pub fn max(&self, other: &Self) -> Self {
        if other.lt(self) { self } else { other }.clone()
    }

    pub fn checked_add(&self, other: &Self) -> Option<Self> {
        self.checked(other, T::BITS + 1, Int::add)
    }

    pub fn checked_sub(&self, other: &Self) -> Option<Self> {
        self.checked(other, T::BITS + 1, Int::sub)
    }

    pub fn checked_mul(&self, other: &Self) -> Option<Self> {
        self.checked(other, 2 * T::BITS, Int::mul)
    }

    pub fn wrapping_add(&self, other: &Self) -> Self {
        Self::new(&self.0 + &other.0)
    }

    pub fn wrapping_sub(&self, other: &Self) -> Self {
        Self::new(&self.0 - &other.0)
    }

    pub fn wrapping_mul(&self, other: &Self) -> Self {
        Self::new(&self.0 * &other.0)
    }

    /// The greatest value if `is_high`, and else the least.
    fn limit(is_high: bool) -> Self {
        let least = Int::high_bits(T::BITS, T::IS_SIGNED.into());
        Self::new(if is_high { !least } else { least })
    }

    fn is_negative(&self) -> bool {
        T::IS_SIGNED && self.0.is_negative()
    }

    pub fn saturating_add(&self, other: &Self) -> Self {
        self.checked_add(other).unwrap_or_else(|| Self::limit(!other.is_negative()))
    }

    pub fn saturating_sub(&self, other: &Self) -> Self {
        self.checked_sub(other).unwrap_or_else(|| Self::limit(other.is_negative()))
    }

    pub fn add(&self, other: &Self) -> Self {
        exact(self.checked_add(other))
    }

    pub fn sub(&self, other: &Self) -> Self {
        exact(self.checked_sub(other))
    }

    pub fn mul(&self, other: &Self) -> Self {
        exact(self.checked_mul(other))
    }

    fn as_divisor_of(&self, dividend: &Self) -> &Int {
        let overflows = T::IS_SIGNED && self.0.is_all_ones() && dividend.0.is_signed_min();
        exact((!overflows && !self.0.is_zero()).then_some(&self.0))
    }

    pub fn div(&self, other: &Self) -> Self {
        self.apply(Primitive::UDiv, Primitive::SDiv, other.as_divisor_of(self))
    }

    pub fn rem(&self, other: &Self) -> Self {
        self.apply(Primitive::URem, Primitive::SRem, other.as_divisor_of(self))
    }

    pub fn bitand(&self, other: &Self) -> Self {
        Self::new(&self.0 & &other.0)
    }

    pub fn bitor(&self, other: &Self) -> Self {
        Self::new(&self.0 | &other.0)
    }

    pub fn bitxor(&self, other: &Self) -> Self {
        Self::new(&self.0 ^ &other.0)
    }

    fn as_amount_for<U: Native>(&self) -> Int {
        let amount = self.cast::<u128>();
        exact(amount.lt(&Lifted::of(u128::from(U::BITS))).then(|| amount.to_int(U::BITS)))
    }

    pub fn shl<U: Native>(&self, amount: &Lifted<U>) -> Self {
        self.apply(Primitive::Shl, Primitive::Shl, &amount.as_amount_for::<T>())
    }

    pub fn shr<U: Native>(&self, amount: &Lifted<U>) -> Self {
        self.apply(Primitive::LShr, Primitive::AShr, &amount.as_amount_for::<T>())
    }

    pub fn not(&self) -> Self {
        Self::new(!&self.0)
    }

    pub fn neg(&self) -> Self {
        Self::new(Int::zero(T::BITS)).sub(self)
    }

    pub fn abs(&self) -> Self {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    pub fn is_multiple_of(&self, other: &Self) -> bool {
        // A remainder by zero is the dividend.
        self.apply(Primitive::URem, Primitive::SRem, &other.0).0.is_zero()
    }

    /// Its bits, for the methods that it shares with `Int`.
    pub fn bits(&self) -> &Int {
        &self.0
    }
}

/// The methods of `Int`, and of what the helper gives, that take or give a machine integer.
impl Lifted<u32> {
    fn count(primitive: Primitive, of: &Int) -> Self {
        Self::new(Int::apply(primitive, of.width(), &[of]).zext_or_trunc(u32::BITS))
    }

    pub fn saturating_u32(of: &Int) -> Self {
        Self::narrowed(of).unwrap_or_else(|| Self::of(u32::MAX))
    }

    pub fn count_ones(of: &Int) -> Self {
        Self::count(Primitive::CountOnes, of)
    }

    pub fn leading_zeros(of: &Int) -> Self {
        Self::count(Primitive::LeadingZeros, of)
    }

    pub fn trailing_zeros(of: &Int) -> Self {
        Self::count(Primitive::TrailingZeros, of)
    }

    pub fn leading_ones(of: &Int) -> Self {
        Self::leading_zeros(&!of)
    }

    pub fn trailing_ones(of: &Int) -> Self {
        Self::trailing_zeros(&!of)
    }

    pub fn active_bits(of: &Int) -> Self {
        Self::of(of.width()).wrapping_sub(&Self::leading_zeros(of))
    }

    pub fn sign_bits(of: &Int) -> Self {
        Self::leading_zeros(&(of ^ of.ashr(of.width())))
    }

    pub fn known_leading_zeros(of: &KnownBits) -> Self {
        Self::leading_ones(of.zeros())
    }

    pub fn known_trailing_zeros(of: &KnownBits) -> Self {
        Self::trailing_ones(of.zeros())
    }

    pub fn known_sign_bits(helper: &CombinerHelper<'_>, reg: Reg) -> Self {
        helper.assumed_sign_bits(reg).map_or_else(|| Self::of(helper.sign_bits(reg)), Self::new)
    }

    fn shift(&self, primitive: Primitive, value: &Int) -> Int {
        Int::apply(primitive, value.width(), &[value, &self.to_amount(value.width())])
    }

    pub fn int_shl(&self, value: &Int) -> Int {
        self.shift(Primitive::Shl, value)
    }

    pub fn int_lshr(&self, value: &Int) -> Int {
        self.shift(Primitive::LShr, value)
    }

    pub fn int_ashr(&self, value: &Int) -> Int {
        self.shift(Primitive::AShr, value)
    }

    pub fn int_bit(&self, value: &Int) -> bool {
        self.int_lshr(value).bit(0)
    }

    pub fn one_bit(&self, width: u32) -> Int {
        self.int_shl(&Int::one(width))
    }

    pub fn low_bits(&self, width: u32) -> Int {
        !self.int_shl(&Int::all_ones(width))
    }

    pub fn high_bits(&self, width: u32) -> Int {
        !self.int_lshr(&Int::all_ones(width))
    }
}

macro_rules! conversions {
    ($($method:ident $ty:ty),*) => {$(
        impl Lifted<$ty> {
            pub fn $method(of: &Int) -> Option<Self> {
                Self::narrowed(of)
            }
        }
    )*};
}

conversions!(to_u64 u64, to_i64 i64, to_u128 u128, to_i128 i128);

macro_rules! int_operators {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait<Lifted<i128>> for &Int {
            type Output = Int;

            fn $method(self, number: Lifted<i128>) -> Int {
                self.$method(number.to_int(self.width()))
            }
        }
    )*};
}

int_operators!(Add add, Sub sub, Mul mul, BitAnd bitand, BitOr bitor, BitXor bitxor);

#[diagnostic::do_not_recommend]
impl<T: Native> Constant for Lifted<T> {
    fn computed(self) -> Option<Computed> {
        Some(Computed::Lifted(self.to_int(T::BITS + 1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    macro_rules! agrees {
        ($ty:ty) => {
            for (x, y) in (<$ty>::MIN..=<$ty>::MAX)
                .flat_map(|x| (<$ty>::MIN..=<$ty>::MAX).step_by(3).map(move |y| (x, y)))
            {
                let (a, b) = (Lifted::<$ty>::of(x), Lifted::of(y));
                let checked = [a.checked_add(&b), a.checked_sub(&b), a.checked_mul(&b)];
                assert_eq!(
                    checked.map(|all| all.map(|one| one.peek())),
                    [x.checked_add(y), x.checked_sub(y), x.checked_mul(y)]
                );
                let total = [a.saturating_add(&b), a.saturating_sub(&b), a.min(&b), a.max(&b), a.not()];
                assert_eq!(
                    total.map(|one| one.peek()),
                    [x.saturating_add(y), x.saturating_sub(y), x.min(y), x.max(y), !x]
                );
                if x.checked_div(y).is_some() {
                    assert_eq!([a.div(&b).peek(), a.rem(&b).peek()], [x / y, x % y]);
                }
                if (0..8).contains(&y) {
                    assert_eq!([a.shl(&b).peek(), a.shr(&b).peek()], [x << y, x >> y]);
                }
                assert_eq!((a.lt(&b), a.cast::<u32>().peek()), (x < y, x as u32));
                let width = u32::from(y.to_le_bytes()[0] % 12 + 1);
                assert_eq!(fitting(width, &a.to_int(9)), Int::fitting(width, x.into()));
            }
        };
    }

    #[test]
    fn lifted_arithmetic_is_that_of_the_machine() {
        agrees!(u8);
        agrees!(i8);
    }

    #[test]
    fn lifted_methods_are_those_of_int() {
        for width in [1, 2, 5, 33, 64, 70, 130] {
            let masks = (0..=width).map(|count| Int::low_bits(width, count));
            for value in masks.flat_map(|mask| [!&mask, &mask + 1, &mask * 5, mask]) {
                let counts = [
                    Lifted::count_ones,
                    Lifted::leading_ones,
                    Lifted::trailing_ones,
                    Lifted::active_bits,
                    Lifted::sign_bits,
                    Lifted::saturating_u32,
                ];
                let plain = [
                    Int::count_ones,
                    Int::leading_ones,
                    Int::trailing_ones,
                    Int::active_bits,
                    Int::sign_bits,
                    Int::saturating_u32,
                ];
                assert_eq!(counts.map(|count| count(&value).peek()), plain.map(|count| count(&value)));
                assert_eq!(Lifted::to_u64(&value).map(|number| number.peek()), value.to_u64());
                assert_eq!(Lifted::to_i64(&value).map(|number| number.peek()), value.to_i64());
                for n in [0, 1, width - 1, width, width + 1, u32::MAX] {
                    let lifted = Lifted::of(n);
                    assert_eq!(
                        [
                            lifted.int_shl(&value),
                            lifted.int_lshr(&value),
                            lifted.int_ashr(&value),
                            lifted.low_bits(width),
                            lifted.high_bits(width)
                        ],
                        [
                            value.shl(n),
                            value.lshr(n),
                            value.ashr(n),
                            Int::low_bits(width, n),
                            Int::high_bits(width, n)
                        ],
                    );
                    assert_eq!(lifted.int_bit(&value), value.bit(n));
                }
            }
        }
    }
}
