//! The constants that turn a division into a multiplication.

use gmir_ir::Int;

/// The fraction `multiplier / 2^(width + shift)`, which is a little more than one over a divisor.
///
/// The excess grows with the dividend. While it stays below `1 / divisor`, it cannot carry a product over to
/// the next integer, and so rounding the product down gives the quotient.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Reciprocal {
    pub(super) multiplier: Int,
    pub(super) shift: u32,
}

impl Reciprocal {
    /// One that serves every dividend up to `largest`, if there is one. The divisor is not a power of two.
    ///
    /// It has no shift if it can, and otherwise a multiplier with its top bit clear if it can.
    pub(super) fn find(divisor: &Int, largest: &Int) -> Option<Self> {
        let (width, longest_shift) = (divisor.width(), divisor.active_bits() - 1);
        let (divisor, largest) = (widen(divisor), widen(largest));
        // The dividend nearest to tipping over is the greatest with the greatest remainder.
        let multiples = (&largest + 1).udiv(&divisor)?;
        let riskiest = if multiples.is_zero() { largest } else { multiples * &divisor - 1 };
        [0, longest_shift - 1, longest_shift].into_iter().find_map(|shift| {
            let (scale, multiplier) =
                (Int::one_bit(divisor.width(), width + shift), round_up(&divisor, width + shift));
            let excess = &multiplier * &divisor - &scale;
            let spare = multiplier.trailing_zeros().min(shift);
            let reduced =
                Self { multiplier: multiplier.lshr(spare).zext_or_trunc(width), shift: shift - spare };
            (excess * &riskiest).unsigned_cmp(&scale).is_lt().then_some(reduced)
        })
    }

    /// One that serves every dividend, but whose multiplier is short of `2^width`, which did not fit.
    pub(super) fn without_top_bit(divisor: &Int) -> Self {
        let (width, shift) = (divisor.width(), divisor.active_bits());
        Self { multiplier: round_up(&widen(divisor), width + shift).zext_or_trunc(width), shift }
    }
}

fn widen(value: &Int) -> Int {
    value.zext_or_trunc(2 * value.width())
}

/// The quotient of `2^exponent` by `divisor`, which does not divide it, rounded up.
fn round_up(divisor: &Int, exponent: u32) -> Int {
    let just_below = Int::low_bits(divisor.width(), exponent);
    just_below.udiv(divisor).unwrap_or(just_below) + 1
}

/// The number whose wrapping product with `odd` is one.
pub(crate) fn modular_inverse(odd: &Int) -> Int {
    // An odd number is its own inverse in the low three bits, and each step of Newton's method doubles that.
    (0..odd.width().ilog2()).fold(odd.clone(), |inverse, _| &inverse * (-(odd * &inverse) + 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_reciprocal_of_a_byte_divides_all_that_it_claims_to() {
        for divisor in (3..=255u64).filter(|divisor| !divisor.is_power_of_two()) {
            let int = |value: u64| Int::new(8, value.into());
            let divides = |multiplier: u64, shift: u32, largest: u64| {
                (0..=largest).all(|x| (x * multiplier) >> (8 + shift) == x / divisor)
            };
            for largest in 0..=255 {
                match Reciprocal::find(&int(divisor), &int(largest)) {
                    Some(found) => assert!(divides(found.multiplier.to_u64().unwrap(), found.shift, largest)),
                    None => assert!(largest > 127, "no reciprocal of {divisor} up to {largest}"),
                }
            }
            let long = Reciprocal::without_top_bit(&int(divisor));
            assert!(divides(256 + long.multiplier.to_u64().unwrap(), long.shift, 255));
        }
    }

    #[test]
    fn an_odd_number_times_its_inverse_is_one() {
        for width in [1, 2, 3, 4, 7, 8, 13, 64, 127, 200] {
            for odd in (-99..99).step_by(2).map(|value| Int::new(width, value)) {
                assert!((modular_inverse(&odd) * &odd).is_one(), "{odd:?}");
            }
        }
    }
}
