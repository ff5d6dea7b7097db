//! The intrinsics of AArch64 that LLVM's instruction selector does not take as they stand.

use super::Operand::{Immediate, Register};
use super::{Call, Intrinsic};
use Sign::{Signed, Unsigned};
use gmir_ir::Opcode;
use gmir_ir::opcodes::*;

/// How an operation reads its integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// In two's complement.
    Signed,
    /// As natural numbers.
    Unsigned,
}

/// Which way a shift goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Toward the high bits.
    Left,
    /// Toward the low bits.
    Right,
}

/// An operation of AArch64 that no generic opcode has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AArch64 {
    /// Products in lanes of twice the width.
    LongProduct(Sign),
    /// Products without carries, in lanes of twice the width.
    PolynomialProduct,
    /// Adds four products of bytes to each lane of the first input. The signs are those of the other two.
    DotProduct(Sign, Sign),
    /// The sums of neighbouring lanes, at twice the width.
    PairSums(Sign),
    /// The sum of all lanes, at 32 or 64 bits.
    LongSum(Sign),
    /// The sum, least or greatest of all lanes, extended to a result that is wider than a lane.
    ExtendedReduction(Sign),
    /// A shift to the right, and then a saturating truncation.
    NarrowingShift {
        /// How the input is read.
        sign: Sign,
        /// Whether the shift rounds to nearest, rather than down.
        rounds: bool,
        /// The bits shifted out.
        amount: u32,
        /// The opcode of the truncation.
        truncation: Opcode,
    },
    /// Shifts signed lanes left by a constant, saturating to unsigned ones.
    ShiftToUnsigned(u32),
    /// Shifts the second input by a constant, and fills the vacated bits from the first.
    ShiftAndInsert(Direction, u32),
    /// A hint that the address will be used.
    Prefetch {
        /// Whether it will be written.
        is_write: bool,
        /// The cache to fill, from 0 for the nearest to 3.
        level: u32,
        /// Whether it will be used only once.
        is_streaming: bool,
        /// Whether it holds data, rather than instructions.
        is_data: bool,
    },
    /// A hint that the addresses which the second input describes will be used.
    RangePrefetch {
        /// Whether they will be written.
        is_write: bool,
        /// Whether they will be used only once.
        is_streaming: bool,
    },
    /// Fills memory and its tags with the low byte of the second input, which is narrower than a register.
    FillAndTag,
}

pub(super) fn meaning(call: &Call<'_>) -> Option<Intrinsic> {
    match call.name.strip_prefix("aarch64.neon.") {
        Some(name) => {
            let stem = name.split('.').next()?;
            generic(call, stem).map(Intrinsic::Operation).or_else(|| neon(call, stem).map(Intrinsic::AArch64))
        }
        None => memory(call).map(Intrinsic::AArch64),
    }
}

fn generic(call: &Call<'_>, stem: &str) -> Option<Opcode> {
    let result = call.result?;
    let opcode = match stem {
        "abs" => G_ABS,
        "smax" => G_SMAX,
        "smin" => G_SMIN,
        "umax" => G_UMAX,
        "umin" => G_UMIN,
        "sabd" => G_ABDS,
        "uabd" => G_ABDU,
        "shadd" => G_SAVGFLOOR,
        "uhadd" => G_UAVGFLOOR,
        "srhadd" => G_SAVGCEIL,
        "urhadd" => G_UAVGCEIL,
        "fmax" => G_FMAXIMUM,
        "fmin" => G_FMINIMUM,
        // `G_FMAXNUM` would leave open what a signalling NaN and two zeros give.
        "fmaxnm" => G_FMAXNUM_IEEE,
        "fminnm" => G_FMINNUM_IEEE,
        // On scalars these opcodes would be computed in general registers, and not set the saturation flag.
        _ if !result.is_vector() => return None,
        "sqadd" => G_SADDSAT,
        "uqadd" => G_UADDSAT,
        "sqsub" => G_SSUBSAT,
        "uqsub" => G_USUBSAT,
        "sqxtn" => G_TRUNC_SSAT_S,
        "sqxtun" => G_TRUNC_SSAT_U,
        "uqxtn" => G_TRUNC_USAT_U,
        _ => return None,
    };
    let info = opcode.info()?;
    let is_well_typed =
        |inputs: &[_]| info.check_types([result].into_iter(), inputs.iter().copied(), 0).is_ok();
    let fits = call.registers::<1>().is_some_and(|inputs| is_well_typed(&inputs))
        || call.registers::<2>().is_some_and(|inputs| is_well_typed(&inputs));
    fits.then_some(opcode)
}

fn neon(call: &Call<'_>, stem: &str) -> Option<AArch64> {
    let (result, function) = (call.result?, call.function);
    let sign = if stem.starts_with('s') { Signed } else { Unsigned };
    Some(match (stem, &call.operands[..]) {
        ("smull" | "umull", [Register(_), Register(_)]) => AArch64::LongProduct(sign),
        ("pmull" | "pmull64", [Register(_), Register(_)]) => AArch64::PolynomialProduct,
        ("sdot" | "udot", [Register(_), Register(_), Register(_)]) => AArch64::DotProduct(sign, sign),
        ("usdot", [Register(_), Register(_), Register(_)]) => AArch64::DotProduct(Unsigned, Signed),
        ("saddlp" | "uaddlp", [Register(_)]) => AArch64::PairSums(sign),
        ("saddlv" | "uaddlv", [Register(_)]) if result.is_scalar() && matches!(result.bits(), 32 | 64) => {
            AArch64::LongSum(sign)
        }
        ("saddv" | "uaddv" | "smaxv" | "umaxv" | "sminv" | "uminv", &[Register(lanes)])
            if result.is_scalar() && result.bits() > function.ty(lanes).element_bits() =>
        {
            AArch64::ExtendedReduction(sign)
        }
        (
            "sqshrn" | "sqrshrn" | "sqshrun" | "sqrshrun" | "uqshrn" | "uqrshrn",
            &[Register(_), Immediate(amount)],
        ) if result.is_vector() => {
            let truncation = match sign {
                Signed if stem.ends_with("un") => G_TRUNC_SSAT_U,
                Signed => G_TRUNC_SSAT_S,
                Unsigned => G_TRUNC_USAT_U,
            };
            AArch64::NarrowingShift { sign, rounds: stem.contains("qr"), amount, truncation }
        }
        ("sqshlu", &[Register(_), Register(amount)]) => {
            let amount = function.constant(amount)?.to_u64()?.try_into().ok();
            AArch64::ShiftToUnsigned(amount.filter(|&amount| amount < result.element_bits())?)
        }
        ("vsli" | "vsri", &[Register(_), Register(_), Immediate(amount)]) => {
            AArch64::ShiftAndInsert(if stem == "vsli" { Direction::Left } else { Direction::Right }, amount)
        }
        _ => return None,
    })
}

fn memory(call: &Call<'_>) -> Option<AArch64> {
    Some(match (call.result, &call.operands[..]) {
        (
            None,
            &[Register(_), Immediate(write), Immediate(level @ ..=3), Immediate(stream), Immediate(data)],
        ) if call.is("aarch64.prefetch") => {
            AArch64::Prefetch { is_write: write != 0, level, is_streaming: stream != 0, is_data: data != 0 }
        }
        (None, &[Register(_), Immediate(write), Immediate(stream), Register(_)])
            if call.is("aarch64.range.prefetch") =>
        {
            AArch64::RangePrefetch { is_write: write != 0, is_streaming: stream != 0 }
        }
        (Some(_), &[Register(_), Register(value), Register(_)])
            if call.is("aarch64.mops.memset.tag") && call.function.ty(value).bits() < 64 =>
        {
            AArch64::FillAndTag
        }
        _ => return None,
    })
}
