//! Families of opcodes that tables and expansions treat alike.

use core::iter::Copied;
use core::ops::Deref;
use core::slice::Iter;
use gmir_ir::Opcode;
use gmir_ir::opcodes::*;

/// A list of opcodes, which a later release may lengthen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group(&'static [Opcode]);

impl Deref for Group {
    type Target = [Opcode];

    #[inline]
    fn deref(&self) -> &[Opcode] {
        self.0
    }
}

impl IntoIterator for Group {
    type Item = Opcode;
    type IntoIter = Copied<Iter<'static, Opcode>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter().copied()
    }
}

/// The integer extensions.
pub const EXTENSIONS: Group = Group(&[G_ANYEXT, G_ZEXT, G_SEXT]);

/// The plain shifts.
pub const SHIFTS: Group = Group(&[G_SHL, G_LSHR, G_ASHR]);

/// The integer minima and maxima.
pub const MIN_MAX: Group = Group(&[G_SMIN, G_SMAX, G_UMIN, G_UMAX]);

/// The bit counts.
pub const COUNTS: Group = Group(&[G_CTLZ, G_CTLZ_ZERO_UNDEF, G_CTTZ, G_CTTZ_ZERO_UNDEF, G_CTPOP]);

/// The sums and differences that report a carry or an overflow.
pub const CARRIES: Group = Group(&[G_UADDO, G_SADDO, G_USUBO, G_SSUBO, G_UADDE, G_SADDE, G_USUBE, G_SSUBE]);

/// The sums and differences that clamp.
pub const SATURATING_SUMS: Group = Group(&[G_UADDSAT, G_SADDSAT, G_USUBSAT, G_SSUBSAT]);

/// The fixed-point products and quotients.
pub const FIXED_POINT: Group = Group(&[
    G_SMULFIX,
    G_UMULFIX,
    G_SMULFIXSAT,
    G_UMULFIXSAT,
    G_SDIVFIX,
    G_UDIVFIX,
    G_SDIVFIXSAT,
    G_UDIVFIXSAT,
]);

/// The integer means.
pub const AVERAGES: Group = Group(&[G_UAVGFLOOR, G_UAVGCEIL, G_SAVGFLOOR, G_SAVGCEIL]);

/// The truncations that clamp.
pub const SATURATING_TRUNCATIONS: Group = Group(&[G_TRUNC_SSAT_S, G_TRUNC_SSAT_U, G_TRUNC_USAT_U]);

/// The basic float arithmetic, plain and strict.
pub const FLOAT_ARITHMETIC: Group = Group(&[
    G_FADD,
    G_FSUB,
    G_FMUL,
    G_FDIV,
    G_FSQRT,
    G_STRICT_FADD,
    G_STRICT_FSUB,
    G_STRICT_FMUL,
    G_STRICT_FDIV,
    G_STRICT_FSQRT,
]);

/// The fused multiply-add, plain and strict.
pub const FUSED: Group = Group(&[G_FMA, G_STRICT_FMA]);

/// The float minima and maxima.
pub const FLOAT_MIN_MAX: Group = Group(&[
    G_FMINNUM,
    G_FMAXNUM,
    G_FMINNUM_IEEE,
    G_FMAXNUM_IEEE,
    G_FMINIMUM,
    G_FMAXIMUM,
    G_FMINIMUMNUM,
    G_FMAXIMUMNUM,
]);

/// The ways to round a float to a C `long` or `long long`.
pub const LONG_ROUNDINGS: Group = Group(&[G_LROUND, G_LLROUND, G_INTRINSIC_LRINT, G_INTRINSIC_LLRINT]);

/// The ways to round a float to an integral float.
pub const ROUNDINGS: Group = Group(&[
    G_FCEIL,
    G_FFLOOR,
    G_FRINT,
    G_FNEARBYINT,
    G_INTRINSIC_TRUNC,
    G_INTRINSIC_ROUND,
    G_INTRINSIC_ROUNDEVEN,
]);

/// What only the maths library computes.
pub const MATHS: Group = Group(&[
    G_FREM, G_FPOW, G_FATAN2, G_FEXP, G_FEXP2, G_FEXP10, G_FLOG, G_FLOG2, G_FLOG10, G_FSIN, G_FCOS, G_FTAN,
    G_FASIN, G_FACOS, G_FATAN, G_FSINH, G_FCOSH, G_FTANH,
]);

/// The atomic read-modify-write operations.
pub const ATOMIC_UPDATES: Group = Group(&[
    G_ATOMICRMW_XCHG,
    G_ATOMICRMW_ADD,
    G_ATOMICRMW_SUB,
    G_ATOMICRMW_AND,
    G_ATOMICRMW_NAND,
    G_ATOMICRMW_OR,
    G_ATOMICRMW_XOR,
    G_ATOMICRMW_MAX,
    G_ATOMICRMW_MIN,
    G_ATOMICRMW_UMAX,
    G_ATOMICRMW_UMIN,
    G_ATOMICRMW_UINC_WRAP,
    G_ATOMICRMW_UDEC_WRAP,
    G_ATOMICRMW_USUB_COND,
    G_ATOMICRMW_USUB_SAT,
    G_ATOMICRMW_FADD,
    G_ATOMICRMW_FSUB,
    G_ATOMICRMW_FMAX,
    G_ATOMICRMW_FMIN,
    G_ATOMICRMW_FMAXIMUM,
    G_ATOMICRMW_FMINIMUM,
]);

/// The operations over all the lanes of a vector.
pub const REDUCTIONS: Group = Group(&[
    G_VECREDUCE_ADD,
    G_VECREDUCE_MUL,
    G_VECREDUCE_AND,
    G_VECREDUCE_OR,
    G_VECREDUCE_XOR,
    G_VECREDUCE_SMAX,
    G_VECREDUCE_SMIN,
    G_VECREDUCE_UMAX,
    G_VECREDUCE_UMIN,
    G_VECREDUCE_FADD,
    G_VECREDUCE_FMUL,
    G_VECREDUCE_FMAX,
    G_VECREDUCE_FMIN,
    G_VECREDUCE_FMAXIMUM,
    G_VECREDUCE_FMINIMUM,
    G_VECREDUCE_SEQ_FADD,
    G_VECREDUCE_SEQ_FMUL,
]);

/// The quotients and remainders that trap on a divisor of zero.
pub const CHECKED_DIVISIONS: [Opcode; 4] = [G_CHECKED_SDIV, G_CHECKED_UDIV, G_CHECKED_SREM, G_CHECKED_UREM];
