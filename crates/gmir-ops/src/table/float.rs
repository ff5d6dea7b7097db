//! The rows for floats.

#[doc(hidden)]
#[macro_export]
macro_rules! __float_rows { ($consumer:ident $($rows:tt)*) => { $crate::__vector_rows! { $consumer $($rows)*
    // Float arithmetic
    /// The sum.
    G_FADD fadd(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES} => float::add;
    /// The product.
    G_FMUL fmul(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES} => float::mul;
    /// The difference.
    G_FSUB fsub(lhs: 0, rhs: 0) -> (0) [Float] => float::sub;
    /// The quotient.
    G_FDIV fdiv(lhs: 0, rhs: 0) -> (0) [Float] => float::div;
    /// The remainder, as `fmod`.
    G_FREM frem(lhs: 0, rhs: 0) -> (0) [Float] => float::rem;
    /// A product and a sum, rounded once.
    G_FMA fma(lhs: 0, rhs: 0, addend: 0) -> (0) [Float] {COMMUTES} => float::fused_mul_add;
    /// A product and a sum, each rounded.
    G_FMAD fmad(lhs: 0, rhs: 0, addend: 0) -> (0) [Float] {COMMUTES} => float::mul_add;
    /// The square root.
    G_FSQRT fsqrt(value: 0) -> (0) [Float] => float::sqrt;
    /// Flips the sign bit.
    G_FNEG fneg(value: 0) -> (0) [Float] => float::neg;
    /// Clears the sign bit.
    G_FABS fabs(value: 0) -> (0) [Float] => float::abs;
    /// The same number, with a NaN made quiet.
    G_FCANONICALIZE fcanonicalize(value: 0) -> (0) [Float] => float::canonicalize;
    /// One value's magnitude with another's sign.
    G_FCOPYSIGN fcopysign(magnitude: 0, sign: 1) -> (0) [Float, Float] => float::copy_sign;
    /// Whether a float is in any of the classes of a mask.
    G_IS_FPCLASS is_fpclass(value: 1; classes: Imm) -> (0) [Bool, Float] if class_mask => float::is_class;
    /// The minimum, passing over a NaN.
    G_FMINNUM fminnum(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES} => least::float::num;
    /// The maximum, passing over a NaN.
    G_FMAXNUM fmaxnum(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES} => greatest::float::num;
    /// The minimum, passing over a quiet NaN only.
    G_FMINNUM_IEEE fminnum_ieee(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES} => least::float::num_ieee;
    /// The maximum, passing over a quiet NaN only.
    G_FMAXNUM_IEEE fmaxnum_ieee(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES} => greatest::float::num_ieee;
    /// The minimum, or a NaN if either is. Minus zero is below zero.
    G_FMINIMUM fminimum(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES} => least::float::extremum;
    /// The maximum, or a NaN if either is. Minus zero is below zero.
    G_FMAXIMUM fmaximum(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES} => greatest::float::extremum;
    /// The minimum, passing over a NaN. Minus zero is below zero.
    G_FMINIMUMNUM fminimumnum(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES} => least::float::extremum_num;
    /// The maximum, passing over a NaN. Minus zero is below zero.
    G_FMAXIMUMNUM fmaximumnum(lhs: 0, rhs: 0) -> (0) [Float] {COMMUTES} => greatest::float::extremum_num;
    /// Rounds up to an integer.
    G_FCEIL fceil(value: 0) -> (0) [Float] => float::ceil;
    /// Rounds down to an integer.
    G_FFLOOR ffloor(value: 0) -> (0) [Float] => float::floor;
    /// Rounds to an integer in the current mode.
    G_FRINT frint(value: 0) -> (0) [Float] => float::round_even;
    /// Rounds to an integer in the current mode, raising nothing.
    G_FNEARBYINT fnearbyint(value: 0) -> (0) [Float] => float::round_even;
    /// Rounds toward zero to an integer.
    G_INTRINSIC_TRUNC ftrunc(value: 0) -> (0) [Float] => float::trunc;
    /// Rounds to the nearest integer, ties away from zero.
    G_INTRINSIC_ROUND fround(value: 0) -> (0) [Float] => float::round;
    /// Rounds to the nearest integer, ties to even.
    G_INTRINSIC_ROUNDEVEN froundeven(value: 0) -> (0) [Float] => float::round_even;
    /// The fractional and the integral part.
    G_FMODF fmodf(value: 0) -> (0, 0) [Float] => float::modf;
    /// Multiplies by a power of two.
    G_FLDEXP fldexp(value: 0, exponent: 1) -> (0) [Float, Int] => float::ldexp;
    /// The fraction and the exponent.
    G_FFREXP ffrexp<ty>(value: 0) -> (0, 1) [Float, Int] => float::frexp;

    // The maths library
    /// A power.
    G_FPOW fpow(lhs: 0, rhs: 0) -> (0) [Float] => math::pow;
    /// The angle of a point.
    G_FATAN2 fatan2(lhs: 0, rhs: 0) -> (0) [Float] => math::atan2;
    /// An integer power.
    G_FPOWI fpowi(value: 0, exponent: 1) -> (0) [Float, Int] if per_lane_or_whole => math::powi;
    /// A power of e.
    G_FEXP fexp(value: 0) -> (0) [Float] => math::exp;
    /// A power of two.
    G_FEXP2 fexp2(value: 0) -> (0) [Float] => math::exp2;
    /// A power of ten.
    G_FEXP10 fexp10(value: 0) -> (0) [Float] => math::exp10;
    /// The natural logarithm.
    G_FLOG flog(value: 0) -> (0) [Float] => math::log;
    /// The binary logarithm.
    G_FLOG2 flog2(value: 0) -> (0) [Float] => math::log2;
    /// The decimal logarithm.
    G_FLOG10 flog10(value: 0) -> (0) [Float] => math::log10;
    /// The sine.
    G_FSIN fsin(value: 0) -> (0) [Float] => math::sin;
    /// The cosine.
    G_FCOS fcos(value: 0) -> (0) [Float] => math::cos;
    /// The tangent.
    G_FTAN ftan(value: 0) -> (0) [Float] => math::tan;
    /// The arc sine.
    G_FASIN fasin(value: 0) -> (0) [Float] => math::asin;
    /// The arc cosine.
    G_FACOS facos(value: 0) -> (0) [Float] => math::acos;
    /// The arc tangent.
    G_FATAN fatan(value: 0) -> (0) [Float] => math::atan;
    /// The hyperbolic sine.
    G_FSINH fsinh(value: 0) -> (0) [Float] => math::sinh;
    /// The hyperbolic cosine.
    G_FCOSH fcosh(value: 0) -> (0) [Float] => math::cosh;
    /// The hyperbolic tangent.
    G_FTANH ftanh(value: 0) -> (0) [Float] => math::tanh;
    /// The sine and the cosine.
    G_FSINCOS fsincos(value: 0) -> (0, 0) [Float] => math::sincos;

    // Float conversions
    /// Converts to a wider float.
    G_FPEXT fpext<ty>(value: 1) -> (0) [Float, Float] if widens => float::convert;
    /// Rounds to a narrower float.
    G_FPTRUNC fptrunc<ty>(value: 1) -> (0) [Float, Float] if narrows => float::convert;
    /// Rounds to a narrower float in a given mode.
    G_INTRINSIC_FPTRUNC_ROUND fptrunc_round<ty>(value: 1; mode: Imm) -> (0) [Float, Float] if narrows => float::convert_in_mode;
    /// Converts to a signed integer. Out of range gives poison.
    G_FPTOSI fptosi<ty>(value: 1) -> (0) [Int, Float] => signed::float::to_int;
    /// Converts to an unsigned integer. Out of range gives poison.
    G_FPTOUI fptoui<ty>(value: 1) -> (0) [Int, Float] => unsigned::float::to_int;
    /// Converts to a signed integer, clamped. A NaN gives zero.
    G_FPTOSI_SAT fptosi_sat<ty>(value: 1) -> (0) [Int, Float] => signed::float::to_int_sat;
    /// Converts to an unsigned integer, clamped. A NaN gives zero.
    G_FPTOUI_SAT fptoui_sat<ty>(value: 1) -> (0) [Int, Float] => unsigned::float::to_int_sat;
    /// The nearest `long`, ties away from zero.
    G_LROUND lround<ty>(value: 1) -> (0) [Int, Float] => float::lround;
    /// The nearest `long long`, ties away from zero.
    G_LLROUND llround<ty>(value: 1) -> (0) [Int, Float] => float::lround;
    /// Rounds to a `long` in the current mode.
    G_INTRINSIC_LRINT lrint<ty>(value: 1) -> (0) [Int, Float] => float::lrint;
    /// Rounds to a `long long` in the current mode.
    G_INTRINSIC_LLRINT llrint<ty>(value: 1) -> (0) [Int, Float] => float::lrint;
    /// Converts a signed integer.
    G_SITOFP sitofp<ty>(value: 1) -> (0) [Float, Int] => signed::float::from_int;
    /// Converts an unsigned integer.
    G_UITOFP uitofp<ty>(value: 1) -> (0) [Float, Int] => unsigned::float::from_int;

    // The float environment
    /// `G_FADD`, in order with the float environment.
    G_STRICT_FADD strict_fadd(lhs: 0, rhs: 0) -> (0) [Float] {EFFECTS} => float::add;
    /// `G_FSUB`, in order with the float environment.
    G_STRICT_FSUB strict_fsub(lhs: 0, rhs: 0) -> (0) [Float] {EFFECTS} => float::sub;
    /// `G_FMUL`, in order with the float environment.
    G_STRICT_FMUL strict_fmul(lhs: 0, rhs: 0) -> (0) [Float] {EFFECTS} => float::mul;
    /// `G_FDIV`, in order with the float environment.
    G_STRICT_FDIV strict_fdiv(lhs: 0, rhs: 0) -> (0) [Float] {EFFECTS} => float::div;
    /// `G_FREM`, in order with the float environment.
    G_STRICT_FREM strict_frem(lhs: 0, rhs: 0) -> (0) [Float] {EFFECTS} => float::rem;
    /// `G_FMA`, in order with the float environment.
    G_STRICT_FMA strict_fma(lhs: 0, rhs: 0, addend: 0) -> (0) [Float] {EFFECTS} => float::fused_mul_add;
    /// `G_FSQRT`, in order with the float environment.
    G_STRICT_FSQRT strict_fsqrt(value: 0) -> (0) [Float] {EFFECTS} => float::sqrt;
    /// `G_FLDEXP`, in order with the float environment.
    G_STRICT_FLDEXP strict_fldexp(value: 0, exponent: 1) -> (0) [Float, Int] {EFFECTS} => float::ldexp;
    /// Reads the float environment.
    G_GET_FPENV get_fpenv<ty>() -> (0) [Scalar] {EFFECTS};
    /// Sets the float environment.
    G_SET_FPENV set_fpenv(state: 0) -> () [Scalar] {EFFECTS};
    /// Resets the float environment.
    G_RESET_FPENV reset_fpenv() -> () [] {EFFECTS};
    /// Reads the float control modes.
    G_GET_FPMODE get_fpmode<ty>() -> (0) [Scalar] {EFFECTS};
    /// Sets the float control modes.
    G_SET_FPMODE set_fpmode(state: 0) -> () [Scalar] {EFFECTS};
    /// Resets the float control modes.
    G_RESET_FPMODE reset_fpmode() -> () [] {EFFECTS};
    /// Reads the rounding mode.
    G_GET_ROUNDING get_rounding<ty>() -> (0) [Scalar] {EFFECTS};
    /// Sets the rounding mode.
    G_SET_ROUNDING set_rounding(state: 0) -> () [Scalar] {EFFECTS};
}};}
