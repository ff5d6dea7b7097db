//! Float formats, and IEEE 754 arithmetic that does not depend on the host.

use crate::Int;
use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

/// A binary interchange format of IEEE 754.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FloatFormat {
    /// The width of the exponent field.
    pub exponent_bits: u32,
    /// The width of the fraction field, which leaves out the leading bit.
    pub fraction_bits: u32,
}

impl FloatFormat {
    /// Half, single, double or quadruple precision, by its width.
    #[inline]
    pub const fn of_width(width: u32) -> Option<Self> {
        let exponent_bits = match width {
            16 => 5,
            32 => 8,
            64 => 11,
            128 => 15,
            _ => return None,
        };
        Some(Self { exponent_bits, fraction_bits: width - 1 - exponent_bits })
    }

    /// The width of a whole float.
    pub const fn width(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    /// The exponent field of 1.0.
    pub const fn bias(self) -> u32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    /// Positive infinity.
    pub fn infinity(self) -> Int {
        Int::low_bits(self.width(), self.exponent_bits).shl(self.fraction_bits)
    }

    /// The bit that makes a NaN quiet.
    pub fn quiet_bit(self) -> Int {
        Int::one_bit(self.width(), self.fraction_bits - 1)
    }

    /// The positive quiet NaN with no payload.
    pub fn default_nan(self) -> Int {
        self.infinity() | self.quiet_bit()
    }

    /// Whether `bits` are a NaN.
    pub fn is_nan(self, bits: &Int) -> bool {
        (bits & Int::signed_max(self.width())).unsigned_cmp(&self.infinity()).is_gt()
    }
}

/// Which neighbour an inexact result becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// The nearer, and the even one on a tie.
    NearestEven,
    /// The nearer, and the one further from zero on a tie.
    NearestAway,
    /// The one toward zero.
    TowardZero,
    /// The greater.
    Up,
    /// The lesser.
    Down,
}

impl Rounding {
    fn for_apfloat(self) -> Round {
        match self {
            Self::NearestEven => Round::NearestTiesToEven,
            Self::NearestAway => Round::NearestTiesToAway,
            Self::TowardZero => Round::TowardZero,
            Self::Up => Round::TowardPositive,
            Self::Down => Round::TowardNegative,
        }
    }
}

/// A function of C's maths library, or `powi`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is named as in C")]
pub enum MathFunction {
    Acos,
    Asin,
    Atan,
    Atan2,
    Cbrt,
    Cos,
    Cosh,
    Exp,
    Exp2,
    Exp10,
    Log,
    Log2,
    Log10,
    Pow,
    Powi,
    Sin,
    Sinh,
    Tan,
    Tanh,
}

/// A primitive on floats. It rounds to nearest unless told otherwise, and its only NaN is the default one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    /// The sum.
    Add,
    /// The product.
    Mul,
    /// The quotient.
    Div,
    /// The remainder of the quotient rounded toward zero.
    Rem,
    /// A product and a sum, rounded once.
    MulAdd,
    /// The square root.
    Sqrt,
    /// A float times two to the power of a signed integer of 32 bits.
    Scale,
    /// Rounds to an integer.
    ToIntegral(Rounding),
    /// Converts to the format of the result's width.
    Convert(Rounding),
    /// Converts an unsigned integer of any width.
    FromUnsigned,
    /// A function that the platform provides.
    Math(MathFunction),
}

/// The result of a [`FloatOp`] on constants.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rounded {
    /// The float.
    pub bits: Int,
    /// Whether it is finite and needed no rounding.
    pub is_exact: bool,
}

/// Each rounds to the nearest float, and gives `None` for a width that is no format's.
impl Rounded {
    /// The sum of two floats of one width.
    pub fn sum(lhs: &Int, rhs: &Int) -> Option<Self> {
        Self::binary(FloatOp::Add, lhs, rhs)
    }

    /// The product of two floats of one width.
    pub fn product(lhs: &Int, rhs: &Int) -> Option<Self> {
        Self::binary(FloatOp::Mul, lhs, rhs)
    }

    /// The quotient of two floats of one width.
    pub fn quotient(lhs: &Int, rhs: &Int) -> Option<Self> {
        Self::binary(FloatOp::Div, lhs, rhs)
    }

    fn binary(op: FloatOp, lhs: &Int, rhs: &Int) -> Option<Self> {
        (lhs.width() == rhs.width()).then(|| op.evaluate(lhs.width(), &|position| [lhs, rhs][position]))?
    }

    /// The float with these `bits`, in the format of `width` bits.
    pub fn converted(width: u32, bits: &Int) -> Option<Self> {
        FloatOp::Convert(Rounding::NearestEven).evaluate(width, &|_| bits)
    }

    /// `value`, in the format of `width` bits.
    pub fn from_f64(width: u32, value: f64) -> Option<Self> {
        let double = Int::from_u128(64, value.to_bits().into());
        match width {
            64 => Some(Self { bits: double, is_exact: true }),
            32 if !value.is_nan() => {
                let single = value as f32;
                Some(Self {
                    bits: Int::from_u128(32, single.to_bits().into()),
                    is_exact: f64::from(single) == value,
                })
            }
            _ => Self::converted(width, &double),
        }
    }
}

type Operands<'f, 'a> = &'f dyn Fn(usize) -> &'a Int;

impl FloatOp {
    /// The result, of `width` bits, for the constants that `operand` gives by position.
    ///
    /// There is none for [`Math`](Self::Math), or for a width that is no [`FloatFormat`]'s.
    pub fn evaluate(self, width: u32, operand: Operands) -> Option<Rounded> {
        match width {
            16 => self.evaluate_in::<Half>(operand),
            32 => self.evaluate_in::<Single>(operand),
            64 => self.evaluate_in::<Double>(operand),
            128 => self.evaluate_in::<Quad>(operand),
            _ => None,
        }
    }

    fn evaluate_in<F: Float>(self, operand: Operands) -> Option<Rounded>
    where
        Quad: FloatConvert<F>,
    {
        let float = |position| decode::<F>(operand(position));
        let StatusAnd { status, value } = match self {
            Self::Add => float(0) + float(1),
            Self::Mul => float(0) * float(1),
            Self::Div => float(0) / float(1),
            Self::Rem => float(0).c_fmod(float(1)),
            Self::MulAdd => float(0).mul_add(float(1), float(2)),
            Self::Sqrt => square_root(float(0)),
            Self::Scale => scale(float(0), operand(1).to_i64()?),
            Self::ToIntegral(rounding) => {
                Status::OK.and(float(0).round_to_integral(rounding.for_apfloat()).value)
            }
            Self::Convert(rounding) => widest(operand(0))?.convert_r(rounding.for_apfloat(), &mut false),
            Self::FromUnsigned => from_unsigned(operand(0)),
            Self::Math(_) => return None,
        };
        let bits = if value.is_nan() { F::NAN } else { value }.to_bits();
        Some(Rounded {
            bits: Int::from_u128(F::BITS as u32, bits),
            is_exact: value.is_finite() && !status.contains(Status::INEXACT),
        })
    }
}

fn decode<F: Float>(bits: &Int) -> F {
    F::from_bits(bits.to_u128().unwrap_or_default())
}

/// The same number in quadruple precision, which holds every other format exactly.
fn widest(bits: &Int) -> Option<Quad> {
    Some(match bits.width() {
        16 => decode::<Half>(bits).convert(&mut false).value,
        32 => decode::<Single>(bits).convert(&mut false).value,
        64 => decode::<Double>(bits).convert(&mut false).value,
        128 => decode(bits),
        _ => return None,
    })
}

fn scale<F: Float>(value: F, exponent: i64) -> StatusAnd<F> {
    // Any larger exponent gives the same zero or infinity.
    let exponent = exponent.clamp(-1 << 20, 1 << 20) as i32;
    let scaled = value.scalbn(exponent);
    if scaled.scalbn(-exponent) == value { Status::OK } else { Status::INEXACT }.and(scaled)
}

fn from_unsigned<F: Float>(value: &Int) -> StatusAnd<F> {
    // Below the top 128 bits, all that matters to rounding is whether any bit is set.
    let dropped = value.active_bits().saturating_sub(u128::BITS);
    let sticky = u128::from(value.trailing_zeros() < dropped);
    let top = value.lshr(dropped).to_u128().unwrap_or_default();
    F::from_u128(top | sticky).map(|rounded| rounded.scalbn(dropped as i32))
}

/// Finds the root one bit at a time, as by hand.
fn square_root<F: Float>(value: F) -> StatusAnd<F> {
    if !value.is_finite_non_zero() || value.is_negative() {
        return Status::OK.and(if value < F::ZERO { F::NAN } else { value });
    }
    // `value` is `radicand * 2^-126 * 4^half_exponent`, and the radicand's top two bits are not both clear.
    let half_exponent = value.ilogb().div_euclid(2);
    let fraction_bits = F::PRECISION as i32 - 1;
    let significand = value.scalbn(fraction_bits - value.ilogb()).to_u128(128).value;
    let mut radicand = significand << (126 - fraction_bits + value.ilogb().rem_euclid(2));

    // Two more bits than the format keeps: one to round by, and one to record a remainder in.
    let (mut root, mut remainder) = (0u128, 0u128);
    for _ in 0..F::PRECISION + 2 {
        remainder = remainder << 2 | radicand >> 126;
        radicand <<= 2;
        let step = root << 2 | 1;
        root <<= 1;
        if remainder >= step {
            remainder -= step;
            root |= 1;
        }
    }
    F::from_u128(root | u128::from(remainder != 0)).map(|root| root.scalbn(half_exponent - fraction_bits - 2))
}
