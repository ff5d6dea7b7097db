//! The interpreter's maths library. It gives the same bits on every host.

use gmir_ir::Int;
use gmir_ir::domain::{FloatFormat, FloatOp, MathFunction, Rounding};

fn apply(op: FloatOp, width: u32, operands: &[&Int]) -> Int {
    op.evaluate(width, &|position| operands[position]).map_or_else(|| Int::zero(width), |result| result.bits)
}

fn convert(bits: &Int, width: u32) -> Int {
    apply(FloatOp::Convert(Rounding::NearestEven), width, &[bits])
}

/// The nearest double to a float of any format.
pub(crate) fn to_f64(bits: &Int) -> f64 {
    f64::from_bits(convert(bits, 64).to_u64().unwrap_or_default())
}

/// Whether a float is zero, or so near one that a few operations on its like lose under half their bits.
pub(super) fn is_tame(bits: &Int) -> bool {
    FloatFormat::of_width(bits.width()).is_some_and(|format| {
        let field = bits.extract(format.fraction_bits, format.exponent_bits).saturating_u32();
        let (below, above) = (format.fraction_bits / 6, format.fraction_bits / 3);
        bits.shl(1).is_zero() || (format.bias() - below..format.bias() + above).contains(&field)
    })
}

/// Computes in double precision, so a result in quadruple precision is no more accurate than that.
pub(super) fn evaluate<'a>(function: MathFunction, width: u32, operand: &dyn Fn(usize) -> &'a Int) -> Int {
    let (x, y) = (to_f64(operand(0)), || to_f64(operand(1)));
    let result = match function {
        MathFunction::Acos => libm::acos(x),
        MathFunction::Asin => libm::asin(x),
        MathFunction::Atan => libm::atan(x),
        MathFunction::Atan2 => libm::atan2(x, y()),
        MathFunction::Cbrt => libm::cbrt(x),
        MathFunction::Cos => libm::cos(x),
        MathFunction::Cosh => libm::cosh(x),
        MathFunction::Exp => libm::exp(x),
        MathFunction::Exp2 => libm::exp2(x),
        MathFunction::Exp10 => libm::exp10(x),
        MathFunction::Log => libm::log(x),
        MathFunction::Log2 => libm::log2(x),
        MathFunction::Log10 => libm::log10(x),
        MathFunction::Pow => libm::pow(x, y()),
        MathFunction::Sin => libm::sin(x),
        MathFunction::Sinh => libm::sinh(x),
        MathFunction::Tan => libm::tan(x),
        MathFunction::Tanh => libm::tanh(x),
        MathFunction::Powi => return integer_power(operand(0), operand(1)),
    };
    convert(&Int::new(64, result.to_bits().into()), width)
}

/// By repeated squaring, each product rounded, as the runtime libraries do.
fn integer_power(base: &Int, exponent: &Int) -> Int {
    let (width, count) = (base.width(), exponent.abs());
    let one = apply(FloatOp::FromUnsigned, width, &[&Int::one(1)]);
    let (mut power, mut square) = (one.clone(), base.clone());
    for bit in 0..count.active_bits() {
        if count.bit(bit) {
            power = apply(FloatOp::Mul, width, &[&power, &square]);
        }
        square = apply(FloatOp::Mul, width, &[&square, &square]);
    }
    if exponent.is_negative() { apply(FloatOp::Div, width, &[&one, &power]) } else { power }
}
