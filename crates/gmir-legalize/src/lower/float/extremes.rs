//! The four kinds of minimum and maximum, each through another that the machine has or else by comparing.

use super::classes::SIGNALLING;
use super::compare::compare_bits;
use super::fields::{Float, format_of};
use super::has_unit;
use crate::{Expander, Expansion, Operation, Refusal};
use gmir_ir::FloatPredicate::{self, Oeq, Olt, Uno};
use gmir_ir::opcodes::*;
use gmir_ir::{Flags, IntPredicate, Opcode, Reg};

/// The end of the order that is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Least,
    Greatest,
}

impl End {
    fn pick<T>(self, least: T, greatest: T) -> T {
        if self == Self::Least { least } else { greatest }
    }

    /// This end's opcode of the first of `kinds` that is legal.
    fn native(self, x: &Expander<'_>, op: &Operation, kinds: &[[Opcode; 2]]) -> Option<Opcode> {
        kinds.iter().map(|&[min, max]| self.pick(min, max)).find(|&opcode| x.is_legal(opcode, [op.ty()]))
    }
}

const UNLESS_SIGNALLING: [Opcode; 2] = [G_FMINNUM_IEEE, G_FMAXNUM_IEEE];
const UNLESS_NAN: [Opcode; 2] = [G_FMINIMUM, G_FMAXIMUM];
const OF_NUMBERS: [Opcode; 2] = [G_FMINIMUMNUM, G_FMAXIMUMNUM];

/// Compares without a call.
fn test(x: &mut Expander<'_>, predicate: FloatPredicate, [lhs, rhs]: [Reg; 2]) -> Result<Reg, Refusal> {
    match (has_unit(x, x.ty(lhs)), lhs == rhs) {
        (true, _) => Ok(x.fcmp(predicate, lhs, rhs)),
        (false, true) if predicate == Uno => Ok(Float::read(x, lhs)?.is_nan(x)),
        (false, _) => compare_bits(x, predicate, [lhs, rhs]),
    }
}

/// The extreme of two numbers, with minus zero below zero unless that does not matter. With a NaN it is open.
fn ordered(x: &mut Expander<'_>, op: &Operation, end: End, [lhs, rhs]: [Reg; 2]) -> Reg {
    if let Some(opcode) = end.native(x, op, &[OF_NUMBERS, UNLESS_SIGNALLING, UNLESS_NAN]) {
        return x.apply(opcode, op.ty(), &[lhs, rhs]);
    }
    let (low, high) = end.pick((lhs, rhs), (rhs, lhs));
    if !has_unit(x, op.ty()) {
        // Integers have the order of their floats, or its reverse if both are negative.
        let (is_less, both) = (x.icmp(IntPredicate::Slt, low, high), x.and(lhs, rhs));
        let is_reversed = x.is_negative(both);
        let takes_lhs = x.xor(is_less, is_reversed);
        return x.choose(takes_lhs, lhs, rhs);
    }
    let takes_lhs = x.fcmp(Olt, low, high);
    let extreme = x.choose(takes_lhs, lhs, rhs);
    if op.flags.contains(Flags::NSZ) {
        return extreme;
    }
    // Equal floats differ at most in the sign.
    let (are_equal, joined) = (x.fcmp(Oeq, lhs, rhs), x.apply(end.pick(G_OR, G_AND), op.ty(), &[lhs, rhs]));
    x.choose(are_equal, joined, extreme)
}

/// C's `fmin` and `fmax`, which may take either of two zeros.
pub(super) fn as_in_c(x: &mut Expander<'_>, op: &Operation, end: End) -> Expansion {
    let [lhs, rhs] = op.inputs();
    if let Some(opcode) = end.native(x, op, &[OF_NUMBERS, UNLESS_SIGNALLING]) {
        return Ok(x.apply(opcode, op.ty(), &[lhs, rhs]).into());
    }
    let mut takes_lhs = test(x, Olt, end.pick([lhs, rhs], [rhs, lhs]))?;
    if !op.flags.contains(Flags::NNAN) {
        let rhs_is_nan = test(x, Uno, [rhs; 2])?;
        takes_lhs = x.or(takes_lhs, rhs_is_nan);
    }
    Ok(x.choose(takes_lhs, lhs, rhs).into())
}

pub(super) fn of_numbers(x: &mut Expander<'_>, op: &Operation, end: End) -> Expansion {
    let [mut lhs, mut rhs] = op.inputs();
    if !op.flags.contains(Flags::NNAN) {
        let [lhs_is_nan, rhs_is_nan] = [test(x, Uno, [lhs; 2])?, test(x, Uno, [rhs; 2])?];
        lhs = x.choose(lhs_is_nan, rhs, lhs);
        rhs = x.choose(rhs_is_nan, lhs, rhs);
    }
    Ok(ordered(x, op, end, [lhs, rhs]).into())
}

pub(super) fn unless_nan(x: &mut Expander<'_>, op: &Operation, end: End) -> Expansion {
    let extreme = ordered(x, op, end, op.inputs());
    if op.flags.contains(Flags::NNAN) {
        return Ok(extreme.into());
    }
    let has_nan = test(x, Uno, op.inputs())?;
    nan_if(x, has_nan, extreme)
}

pub(super) fn unless_signalling(x: &mut Expander<'_>, op: &Operation, end: End) -> Expansion {
    let [min, max] = OF_NUMBERS;
    let extreme = x.apply(end.pick(min, max), op.ty(), &op.inputs);

    let [lhs_signals, rhs_signals] = op.inputs().map(|input| x.is_fpclass(input, SIGNALLING));
    let signals = x.or(lhs_signals, rhs_signals);
    nan_if(x, signals, extreme)
}

fn nan_if(x: &mut Expander<'_>, condition: Reg, otherwise: Reg) -> Expansion {
    let ty = x.ty(otherwise);
    let nan = x.fconstant_bits(ty, &format_of(ty)?.default_nan());
    Ok(x.choose(condition, nan, otherwise).into())
}
