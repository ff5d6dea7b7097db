//! The constants of an instance. Guards ask for masks, powers of two and constants that fit each other, which
//! chance alone would seldom give.

use crate::concrete::random;
use fastrand::Rng;
use gmir_combine::pattern::Literal;
use gmir_ir::domain::FloatFormat;
use gmir_ir::{DataModel, Int, Llt, TypeClass};

/// What an instance holds so far, for later constants to be related to.
#[derive(Default)]
pub(super) struct Numbers {
    ints: Vec<Int>,
    floats: Vec<Int>,
    /// Widths, shift amounts and immediates.
    counts: Vec<u32>,
    has_floats: bool,
}

impl Numbers {
    pub(super) fn note_type(&mut self, ty: Llt, class: TypeClass) {
        self.has_floats |= class == TypeClass::Float;
        self.note_count(ty.element_bits());
    }

    pub(super) fn note_count(&mut self, count: u32) {
        if !self.counts.contains(&count) {
            self.counts.push(count);
        }
    }

    pub(super) fn note_int(&mut self, value: &Int) {
        self.ints.push(value.clone());
    }

    pub(super) fn has_floats(&self) -> bool {
        self.has_floats
    }

    /// A number of bits, of at most `width`.
    pub(super) fn count(&self, width: u32, rng: &mut Rng) -> u32 {
        let mut earlier = || rng.choice(&self.counts).copied().unwrap_or(width);
        let (first, second) = (earlier(), earlier());
        let count = match rng.u8(..12) {
            0 => [0, 1, width - 1, width / 2, width.ilog2()][rng.usize(..5)],
            1 => width - 1,
            2 => 8 * rng.u32(..=width / 8),
            3 | 4 => first,
            5 | 6 => width.abs_diff(first),
            7 => [first.abs_diff(second), first + second][rng.usize(..2)],
            8 => {
                [first, width.abs_diff(first)][rng.usize(..2)].saturating_add_signed([-1, 1][rng.usize(..2)])
            }
            _ => u32::MAX,
        };
        if count <= width { count } else { rng.u32(..=width) }
    }

    /// The distance of a shift of `width` bits.
    pub(super) fn amount(&mut self, width: u32, rng: &mut Rng) -> u32 {
        let amount =
            Some(self.count(width, rng)).filter(|&amount| amount < width).unwrap_or_else(|| rng.u32(..width));
        self.note_count(amount);
        amount
    }

    pub(super) fn int(&mut self, width: u32, rng: &mut Rng) -> Int {
        let earlier = rng.choice(&self.ints).filter(|_| rng.u8(..5) < 2);
        let value = match earlier {
            Some(earlier) if rng.bool() => self.relative(earlier.sext_or_trunc(width), rng),
            Some(earlier) => self.relative(earlier.zext_or_trunc(width), rng),
            None => self.unrelated(width, rng),
        };
        self.note_int(&value);
        value
    }

    fn unrelated(&self, width: u32, rng: &mut Rng) -> Int {
        let (count, other) = (self.count(width, rng), self.count(width, rng));
        match rng.u8(..if width <= 4 { 28 } else { 20 }) {
            0 => Int::zero(width),
            1 => Int::one(width),
            2 => Int::all_ones(width),
            3 => Int::signed_min(width) + rng.i128(-2..2),
            4 | 5 => Int::new(width, rng.i128(-4..16)),
            6 => Int::new(width, count.into()),
            7 | 8 => Int::one_bit(width, count % width),
            9 => Int::one_bit(width, count % width) + [-1, 1][rng.usize(..2)],
            10 | 11 => Int::low_bits(width, count),
            12 => !Int::low_bits(width, count),
            13 => Int::low_bits(width, [8, other][rng.usize(..2)]).shl(count),
            14 => !Int::low_bits(width, other).shl(count),
            15 => random(rng, width).lshr(count),
            16 => random(rng, width).shl(count),
            17 => random(rng, width).ashr(count),
            _ => random(rng, width),
        }
    }

    fn relative(&self, earlier: Int, rng: &mut Rng) -> Int {
        let width = earlier.width();
        let (count, as_count) = (self.count(width, rng), earlier.saturating_u32().min(width));
        let other = match rng.choice(&self.ints).filter(|_| rng.bool()) {
            Some(other) => other.sext_or_trunc(width),
            None => self.unrelated(width, rng),
        };
        match rng.u8(..20) {
            0 | 1 => earlier,
            2 => earlier + 1,
            3 => earlier - 1,
            4 => -earlier,
            5 | 6 => !earlier,
            7 => earlier.shl(count),
            8 => earlier.lshr(count),
            9 => earlier & other,
            10 => earlier | other,
            11 => !earlier & other,
            12 => !earlier | other,
            13 => earlier ^ Int::one_bit(width, count % width),
            14 => earlier + other,
            15 => earlier - other,
            16 => earlier * rng.i128(2..6),
            17 => Int::new(width, count.into()) - earlier,
            18 => Int::low_bits(width, as_count) + rng.i128(0..2),
            _ => earlier ^ Int::signed_min(width),
        }
    }

    pub(super) fn float(&mut self, width: u32, rng: &mut Rng) -> Int {
        let Some(format) = FloatFormat::of_width(width) else { return self.int(width, rng) };
        let exact = |value| Literal::Float(value).bits(Llt::scalar(width), &DataModel::default());
        let power = |exponent: u32| Int::new(width, exponent.into()).shl(format.fraction_bits);
        let fraction = random(rng, width) & Int::low_bits(width, format.fraction_bits);
        let magnitude = match rng.u8(..16) {
            0 | 1 => exact(0.0),
            2 | 3 => exact(1.0),
            4..=7 => exact([0.25, 0.5, 1.5, 2.0, 3.0, 4.0, 5.0, 7.0][rng.usize(..8)]),
            8 => Some(format.infinity()),
            9 => Some(if rng.bool() { format.default_nan() } else { format.infinity() | &fraction }),
            10 => rng.choice([Int::one(width), power(1), power(2 * format.bias()), format.infinity() - 1]),
            11 => Some(power(rng.u32(1..=2 * format.bias()))),
            12 | 13 => rng.choice(&self.floats).filter(|earlier| earlier.width() == width).cloned(),
            _ => None,
        };
        let magnitude = magnitude.unwrap_or_else(|| power(format.bias() - 4 + rng.u32(..10)) | fraction);
        let value = if rng.u8(..3) == 0 { magnitude ^ Int::signed_min(width) } else { magnitude };
        self.floats.push(value.clone());
        value
    }
}
