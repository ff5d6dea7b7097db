//! Reading and printing an [`Int`].

use super::Int;
use core::fmt;
use num_bigint::BigUint;

impl Int {
    /// Reads a decimal or `0x` number, with an optional minus sign.
    ///
    /// Returns `None` unless it fits in `width` bits, as either a signed or an unsigned value.
    pub fn parse(width: u32, text: &str) -> Option<Self> {
        let (negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
        let (radix, digits) = digits.strip_prefix("0x").map_or((10, digits), |digits| (16, digits));
        // Each digit adds over three bits, so the length check keeps a huge literal from being converted.
        let significant = digits.trim_start_matches('0').len();
        if significant > width as usize / 3 + 1 || !digits.chars().all(|digit| digit.is_digit(radix)) {
            return None;
        }
        let magnitude = match u128::from_str_radix(digits, radix) {
            Ok(value) => {
                (u128::BITS - value.leading_zeros() <= width).then(|| Self::from_u128(width, value))?
            }
            Err(_) => BigUint::parse_bytes(digits.as_bytes(), radix)
                .filter(|value| value.bits() <= width.into())
                .map(|value| Self::from_unsigned(width, value))?,
        };
        if !negative {
            return Some(magnitude);
        }
        let value = -magnitude;
        (value.is_negative() || value.is_zero()).then_some(value)
    }
}

/// Prints the signed value in decimal, as `.mir` does.
impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.inline_signed() {
            Some(value) => value.fmt(f),
            None => self.signed().fmt(f),
        }
    }
}

/// Prints the unsigned value.
impl fmt::LowerHex for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.inline() {
            Some(bits) => bits.fmt(f),
            None => self.unsigned().fmt(f),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "i{} {self}", self.width())
    }
}
