//! Two's-complement integers of any width.

mod arithmetic;
mod text;
pub mod trace;

use crate::domain::Primitive;
use crate::trace::Traced;
use alloc::boxed::Box;
use alloc::sync::Arc;
use core::cmp::Ordering;
use core::hash::{Hash, Hasher};
use num_bigint::{BigInt, BigUint, Sign};

/// A fixed number of bits, read as signed or unsigned by each operation. Arithmetic wraps.
///
/// Values of up to 128 bits never allocate. The operands of a binary operation must have one width.
///
/// ```
/// # mod gmir { pub use {gmir_ops::*}; }
/// use gmir::Int;
///
/// let sum = Int::new(7, 63) + Int::one(7);
/// assert_eq!(sum, Int::signed_min(7));
/// assert_eq!(sum.to_string(), "-64");
/// ```
pub struct Int(Repr);

impl Eq for Int {}

impl PartialEq for Int {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.width() == other.width()
            && match (self.inline(), other.inline()) {
                (Some(lhs), Some(rhs)) => lhs == rhs,
                _ => rarely(|| match (self.rare(), other.rare()) {
                    (Some(Rare::Wide(lhs)), Some(Rare::Wide(rhs))) => lhs == rhs,
                    _ => self.is_related(Primitive::Equal, other),
                }),
            }
    }
}

impl Hash for Int {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match &self.0 {
            &Repr::Inline { width, low, high } => {
                hasher.write_u128(u128::from(high ^ u64::from(width)) << 64 | u128::from(low))
            }
            Repr::Boxed { width, rare } => rarely(|| match &**rare {
                Rare::Wide(bits) => (width, bits).hash(hasher),
                Rare::Traced(_) => self.fixed().hash(hasher),
            }),
        }
    }
}

impl Clone for Int {
    #[inline]
    fn clone(&self) -> Self {
        match self.0 {
            Repr::Inline { width, low, high } => Self(Repr::Inline { width, low, high }),
            Repr::Boxed { .. } => rarely(|| Self(self.0.clone())),
        }
    }
}

// Bits above the width are zero. A plain value is inline just if it is narrow enough.
#[derive(Clone)]
enum Repr {
    // Two words rather than a `u128`, whose alignment would make the value a third larger.
    Inline { width: u32, low: u64, high: u64 },
    Boxed { width: u32, rare: Box<Rare> },
}

#[derive(Clone)]
enum Rare {
    Wide(BigUint),
    Traced(Arc<trace::Trace>),
}

const INLINE_BITS: u32 = u128::BITS;

/// The mask of each width. Loading one is quicker than a shift of two words.
static INLINE_MASKS: [u128; INLINE_BITS as usize + 1] = {
    let (mut masks, mut width) = ([0; _], 1);
    while width < masks.len() {
        masks[width] = masks[width - 1] << 1 | 1;
        width += 1;
    }
    masks
};

#[inline]
fn inline_mask(width: u32) -> u128 {
    INLINE_MASKS[width.min(INLINE_BITS) as usize]
}

/// Keeps the code for wide and traced values out of line, so that the rest is small enough to inline.
#[cold]
#[inline(never)]
fn rarely<R>(compute: impl FnOnce() -> R) -> R {
    compute()
}

fn wide_mask(width: u32) -> BigUint {
    (BigUint::from(1u8) << width) - 1u8
}

/// Construction.
impl Int {
    /// `value`, sign-extended or truncated to `width` bits.
    #[inline]
    pub fn new(width: u32, value: i128) -> Self {
        if width <= INLINE_BITS {
            Self::from_u128(width, value as u128)
        } else {
            rarely(move || Self::from_signed(width, value.into()))
        }
    }

    /// `value`, zero-extended or truncated to `width` bits.
    #[inline]
    pub fn from_u128(width: u32, value: u128) -> Self {
        if width > INLINE_BITS {
            return rarely(move || Self::from_unsigned(width, value.into()));
        }
        Self::from_inline(width, value & inline_mask(width))
    }

    /// `value` must have no bit set above `width`.
    #[inline]
    fn from_inline(width: u32, value: u128) -> Self {
        Self(Repr::Inline { width, low: value as u64, high: (value >> 64) as u64 })
    }

    /// `value`, if `width` bits hold it as signed or as unsigned.
    #[inline]
    pub fn fitting(width: u32, value: i128) -> Option<Self> {
        Self::fits(width, value).then(|| Self::new(width, value))
    }

    /// Whether `width` bits hold `value`, as signed or as unsigned.
    #[inline]
    pub fn fits(width: u32, value: i128) -> bool {
        let needed = if value < 0 {
            i128::BITS + 1 - value.leading_ones()
        } else {
            i128::BITS - value.leading_zeros()
        };
        needed <= width
    }

    /// The low `width` bits of a little-endian number.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        let mut inline = [0; 16];
        match inline.get_mut(..bytes.len()) {
            Some(low) => low.copy_from_slice(bytes),
            None => return Self::from_unsigned(width, BigUint::from_bytes_le(bytes)),
        }
        Self::from_u128(width, u128::from_le_bytes(inline))
    }

    /// No bit set.
    #[inline]
    pub fn zero(width: u32) -> Self {
        Self::from_u128(width, 0)
    }

    /// Only the lowest bit set.
    #[inline]
    pub fn one(width: u32) -> Self {
        Self::from_u128(width, 1)
    }

    /// Every bit set: minus one, and the unsigned maximum.
    #[inline]
    pub fn all_ones(width: u32) -> Self {
        Self::new(width, -1)
    }

    /// Only bit `index` set.
    #[inline]
    pub fn one_bit(width: u32, index: u32) -> Self {
        Self::one(width).shl(index)
    }

    /// The lowest `count` bits set.
    #[inline]
    pub fn low_bits(width: u32, count: u32) -> Self {
        if width <= INLINE_BITS {
            Self::from_inline(width, inline_mask(count.min(width)))
        } else {
            rarely(move || !Self::all_ones(width).shl(count))
        }
    }

    /// The highest `count` bits set.
    #[inline]
    pub fn high_bits(width: u32, count: u32) -> Self {
        !Self::low_bits(width, width.saturating_sub(count))
    }

    /// Only the sign bit set.
    #[inline]
    pub fn signed_min(width: u32) -> Self {
        Self::high_bits(width, 1)
    }

    /// Every bit but the sign bit set.
    #[inline]
    pub fn signed_max(width: u32) -> Self {
        Self::low_bits(width, width.saturating_sub(1))
    }

    #[cold]
    fn from_unsigned(width: u32, value: BigUint) -> Self {
        let bits = value & wide_mask(width);
        match u128::try_from(&bits) {
            Ok(inline) if width <= INLINE_BITS => Self::from_u128(width, inline),
            _ => Self(Repr::Boxed { width, rare: Box::new(Rare::Wide(bits)) }),
        }
    }

    #[cold]
    fn from_signed(width: u32, value: BigInt) -> Self {
        let (sign, magnitude) = value.into_parts();
        let magnitude = Self::from_unsigned(width, magnitude);
        if sign == Sign::Minus { -magnitude } else { magnitude }
    }
}

/// Reading the value.
impl Int {
    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        let (Repr::Inline { width, .. } | Repr::Boxed { width, .. }) = self.0;
        width
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u128(&self) -> Option<u128> {
        self.inline()
            .or_else(|| rarely(|| self.inspect(|bits| bits.try_into().ok(), |_| self.fixed().to_u128())))
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i128(&self) -> Option<i128> {
        self.inline_signed().or_else(|| rarely(|| i128::try_from(self.signed()).ok()))
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        self.to_u128()?.try_into().ok()
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Inline { width: width @ 1..=64, low, .. } => {
                Some((low << (64 - width)) as i64 >> (64 - width))
            }
            _ => rarely(|| self.to_i128()?.try_into().ok()),
        }
    }

    /// The unsigned value, or `u32::MAX` if it is larger. This suits shift amounts and lane indices.
    #[inline]
    pub fn saturating_u32(&self) -> u32 {
        self.to_u128().and_then(|value| value.try_into().ok()).unwrap_or(u32::MAX)
    }

    /// Byte `index`, counted from the least significant. Bytes past the width are zero.
    #[inline]
    pub fn byte(&self, index: u32) -> u8 {
        match self.inline() {
            Some(bits) => bits.unbounded_shr(index.saturating_mul(8)) as u8,
            None => rarely(|| {
                self.inspect(
                    |bits| {
                        (bits.iter_u32_digits().nth(index as usize / 4).unwrap_or(0) >> (index % 4 * 8)) as u8
                    },
                    |_| self.extract(index.saturating_mul(8), 8).fixed().byte(0),
                )
            }),
        }
    }

    /// Whether bit `index` is set.
    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        match self.inline() {
            Some(bits) => bits.unbounded_shr(index) & 1 == 1,
            None => rarely(|| {
                self.inspect(
                    |bits| bits.bit(index.into()),
                    |_| !(self & Self::one_bit(self.width(), index)).is_zero(),
                )
            }),
        }
    }

    /// Whether this is `value`, sign-extended or truncated to the width.
    #[inline]
    pub fn is(&self, value: i128) -> bool {
        match self.inline() {
            Some(bits) => bits == value as u128 & inline_mask(self.width()),
            None => rarely(|| *self == Self::new(self.width(), value)),
        }
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.is(0)
    }

    /// Whether only the lowest bit is set.
    #[inline]
    pub fn is_one(&self) -> bool {
        self.inline().map_or_else(|| self.is(1), |bits| bits == 1)
    }

    /// Whether every bit is set.
    #[inline]
    pub fn is_all_ones(&self) -> bool {
        self.is(-1)
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.bit(self.width().wrapping_sub(1))
    }

    /// Whether only the sign bit is set.
    #[inline]
    pub fn is_signed_min(&self) -> bool {
        *self == Self::signed_min(self.width())
    }

    /// Whether every bit but the sign bit is set.
    #[inline]
    pub fn is_signed_max(&self) -> bool {
        (!self).is_signed_min()
    }

    /// Whether exactly one bit is set. The signed minimum counts.
    #[inline]
    pub fn is_power_of_two(&self) -> bool {
        self.inline().map_or_else(
            || rarely(|| !self.is_zero() && (self & (self - 1)).is_zero()),
            u128::is_power_of_two,
        )
    }

    /// Whether every bit set here is set in `other`.
    #[inline]
    pub fn is_subset_of(&self, other: &Self) -> bool {
        match (self.inline(), other.inline()) {
            (Some(bits), Some(allowed)) => bits & !allowed == 0,
            _ => rarely(|| (self & !other).is_zero()),
        }
    }

    /// The number of set bits.
    #[inline]
    pub fn count_ones(&self) -> u32 {
        let traced = |_: &Self| Self::apply(Primitive::CountOnes, self.width(), &[self]).saturating_u32();
        self.inline().map_or_else(
            || rarely(|| self.inspect(|bits| bits.count_ones() as u32, traced)),
            u128::count_ones,
        )
    }

    /// The number of bits that the unsigned value needs.
    #[inline]
    pub fn active_bits(&self) -> u32 {
        let traced = |value: &Self| {
            self.fix_bits(!Self::low_bits(self.width(), value.active_bits().saturating_sub(1)));
            value.active_bits()
        };
        match self.inline() {
            Some(bits) => INLINE_BITS - bits.leading_zeros(),
            None => rarely(|| self.inspect(|bits| bits.bits() as u32, traced)),
        }
    }

    /// The number of clear bits at the top.
    #[inline]
    pub fn leading_zeros(&self) -> u32 {
        self.width() - self.active_bits()
    }

    /// The number of set bits at the top.
    #[inline]
    pub fn leading_ones(&self) -> u32 {
        match self.inline() {
            Some(bits) => self.width() - (INLINE_BITS - (bits ^ inline_mask(self.width())).leading_zeros()),
            None => rarely(|| (!self).leading_zeros()),
        }
    }

    /// The number of clear bits at the bottom.
    #[inline]
    pub fn trailing_zeros(&self) -> u32 {
        let wide = |bits: &BigUint| bits.trailing_zeros().map_or(self.width(), |count| count as u32);
        let traced = |value: &Self| {
            self.fix_bits(Self::low_bits(self.width(), value.trailing_zeros() + 1));
            value.trailing_zeros()
        };
        match self.inline() {
            Some(bits) => bits.trailing_zeros().min(self.width()),
            None => rarely(|| self.inspect(wide, traced)),
        }
    }

    /// The number of set bits at the bottom.
    #[inline]
    pub fn trailing_ones(&self) -> u32 {
        self.inline().map_or_else(|| rarely(|| (!self).trailing_zeros()), u128::trailing_ones)
    }

    /// The number of bits at the top that equal the sign bit, itself included.
    #[inline]
    pub fn sign_bits(&self) -> u32 {
        if self.is_negative() { self.leading_ones() } else { self.leading_zeros() }
    }

    /// Compares the unsigned values.
    #[inline]
    pub fn unsigned_cmp(&self, other: &Self) -> Ordering {
        match (self.inline(), other.inline()) {
            (Some(lhs), Some(rhs)) => lhs.cmp(&rhs),
            _ if Self::are_traced([self, other]) => self.traced_order(Primitive::ULess, other),
            _ => rarely(|| self.unsigned().cmp(&other.unsigned())),
        }
    }

    /// Compares the signed values.
    #[inline]
    pub fn signed_cmp(&self, other: &Self) -> Ordering {
        if Self::are_traced([self, other]) && self.width() == other.width() {
            return self.traced_order(Primitive::SLess, other);
        }
        other.is_negative().cmp(&self.is_negative()).then_with(|| self.unsigned_cmp(other))
    }

    #[inline]
    fn inline(&self) -> Option<u128> {
        match self.0 {
            Repr::Inline { low, high, .. } => Some(u128::from(high) << 64 | u128::from(low)),
            Repr::Boxed { .. } => None,
        }
    }

    #[inline]
    fn rare(&self) -> Option<&Rare> {
        match &self.0 {
            Repr::Inline { .. } => None,
            Repr::Boxed { rare, .. } => Some(rare),
        }
    }

    /// Reads a value that is not inline: its bits if it is wide, and else what it stands for in this run.
    fn inspect<R>(&self, wide: impl FnOnce(&BigUint) -> R, traced: impl FnOnce(&Self) -> R) -> R {
        match self.rare() {
            Some(Rare::Wide(bits)) => wide(bits),
            _ => traced(self.untraced()),
        }
    }

    #[inline]
    fn inline_signed(&self) -> Option<i128> {
        let bits = self.inline()?;
        let unused = INLINE_BITS - self.width();
        Some((bits.unbounded_shl(unused) as i128).unbounded_shr(unused))
    }

    #[cold]
    fn unsigned(&self) -> BigUint {
        self.inline().map_or_else(|| self.inspect(BigUint::clone, |_| self.fixed().unsigned()), BigUint::from)
    }

    #[cold]
    fn signed(&self) -> BigInt {
        if self.is_negative() { -BigInt::from((-self).unsigned()) } else { self.unsigned().into() }
    }
}
