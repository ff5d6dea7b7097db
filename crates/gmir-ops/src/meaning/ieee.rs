//! Reading bits as a float, and the rules on NaNs and flags that all float opcodes share.

use super::Operation;
use crate::domain::DomainBits;
use crate::domain::{Bits, FloatFormat, FloatOp, Primitive};
use crate::{Flags, Int};

/// Bits of the width of a [`FloatFormat`], read as a float.
impl<'a> Bits<'a> {
    pub(super) fn format(self) -> FloatFormat {
        let width = self.width();
        // The only other width of a float is x87's, which the evaluator turns away.
        FloatFormat::of_width(width).unwrap_or(FloatFormat { exponent_bits: 15, fraction_bits: width - 16 })
    }

    pub(super) fn magnitude(self) -> Bits<'a> {
        self & self.constant(Int::signed_max(self.width()))
    }

    pub(super) fn with_sign(self, is_negative: Bits<'a>) -> Bits<'a> {
        self.extract(0, self.width() - 1).concat(is_negative)
    }

    pub(super) fn negated(self) -> Bits<'a> {
        self.with_sign(!self.is_negative())
    }

    pub(super) fn fraction(self) -> Bits<'a> {
        self.extract(0, self.format().fraction_bits)
    }

    pub(super) fn exponent(self) -> Bits<'a> {
        self.extract(self.format().fraction_bits, self.format().exponent_bits)
    }

    pub(super) fn is_zero(self) -> Bits<'a> {
        self.magnitude().is(0)
    }

    pub(super) fn is_finite(self) -> Bits<'a> {
        !self.exponent().is(-1)
    }

    pub(super) fn is_infinite(self) -> Bits<'a> {
        !self.is_finite() & self.fraction().is(0)
    }

    pub(super) fn is_nan(self) -> Bits<'a> {
        let is_special = !self.is_finite();
        if is_special.is_possible() { is_special & !self.fraction().is(0) } else { is_special }
    }

    pub(super) fn is_signalling(self) -> Bits<'a> {
        self.is_nan() & !self.fraction().is_negative()
    }

    /// Whether this comes first in the order that puts minus zero before zero. Neither may be a NaN.
    pub(super) fn precedes(self, other: Bits<'a>) -> Bits<'a> {
        (self & other).is_negative().select(other.slt(self), self.slt(other))
    }

    /// This result of `inputs`, with the poison of `nnan` and `ninf` and the freedom of `nsz`.
    pub(super) fn with_float_flags(self, op: &Operation<'a>, inputs: &[Bits<'a>]) -> Bits<'a> {
        promise_ordinary(op, inputs);
        promise_ordinary(op, &[self]);
        if op.has(Flags::NSZ) { self.with_sign(self.is_negative() ^ maybe(self.is_zero())) } else { self }
    }

    /// This result of arithmetic on `inputs`, with its flags applied, and if it is a NaN, any that is allowed.
    ///
    /// That NaN has either sign. It has the default payload, or that of an input, made quiet or, if the
    /// function allows, left as it is. At 128 bits, but for a conversion, it may also have every bit set.
    pub(super) fn result_of(self, op: &Operation<'a>, inputs: &[Bits<'a>]) -> Bits<'a> {
        let is_nan = self.is_nan();
        if !is_nan.is_possible() {
            return self.with_float_flags(op, inputs);
        }
        let quiet_bit = self.constant(self.format().quiet_bit());
        let mut nan = self.constant(self.format().default_nan());
        if self.width() == 128 && inputs.iter().all(|input| input.width() == 128) {
            // Only libraries compute with these, and on AArch64 libgcc's new NaN has every bit of its payload set.
            nan = maybe(is_nan).select(self.constant(Int::signed_max(128)), nan);
        }
        for input in inputs.iter().rev() {
            let is_source = is_nan & input.is_nan();
            if is_source.is_possible() {
                let (payload, is_taken) = (input.nan_in(self.format()), is_source & !maybe(is_source));
                let stays = maybe(is_source & payload.is_signalling() & self.truth(!op.quiets_nans()));
                nan = is_taken.select(stays.select(payload, payload | quiet_bit), nan);
            }
        }
        let nan = nan.with_sign(nan.is_negative() ^ maybe(is_nan));
        is_nan.select(nan, self).with_float_flags(op, inputs)
    }

    /// This NaN's sign and the top of its payload, in another format.
    pub(super) fn nan_in(self, format: FloatFormat) -> Bits<'a> {
        let (fraction, width) = (self.fraction(), format.fraction_bits);
        let fraction = match fraction.width().checked_sub(width) {
            Some(dropped) => fraction.extract(dropped, width),
            None => fraction.constant(Int::zero(width - fraction.width())).concat(fraction),
        };
        fraction.concat(fraction.constant(Int::all_ones(format.exponent_bits))).concat(self.is_negative())
    }
}

/// A condition that is free to hold or not where `allowed` does, and is false elsewhere.
pub(super) fn maybe(allowed: Bits<'_>) -> Bits<'_> {
    allowed.truth(false).open_if(allowed)
}

/// Applies `nnan` and `ninf` to `values`.
pub(super) fn promise_ordinary<'a>(op: &Operation<'a>, values: &[Bits<'a>]) {
    for value in values {
        op.promise(Flags::NNAN, || value.is_nan());
        op.promise(Flags::NINF, || value.is_infinite());
    }
}

/// Applies a primitive whose result has the width of its first operand.
pub(super) fn compute<'a, const N: usize>(float_op: FloatOp, operands: [Bits<'a>; N]) -> Bits<'a> {
    compute_as(float_op, operands[0].width(), operands)
}

pub(super) fn compute_as<'a, const N: usize>(
    float_op: FloatOp,
    width: u32,
    operands: [Bits<'a>; N],
) -> Bits<'a> {
    operands[0].apply(Primitive::Float(float_op), width, operands)
}
