//! Reading a float as bits.

use crate::{Expander, Refusal};
use gmir_ir::IntPredicate::{Uge, Ugt};
use gmir_ir::domain::FloatFormat;
use gmir_ir::opcodes::G_ZEXT;
use gmir_ir::{Int, Llt, Reg};

/// The format of the lanes of `ty`.
pub(super) fn format_of(ty: Llt) -> Result<FloatFormat, Refusal> {
    FloatFormat::of_width(ty.element_bits()).ok_or(Refusal::X87)
}

/// The bits of two to the power of `exponent`, which must give a normal number or else too great a one.
pub(super) fn power_of_two(format: FloatFormat, exponent: i64) -> Int {
    let bias = i64::from(format.bias());
    Int::new(format.width(), (exponent.min(bias + 1) + bias).into()).shl(format.fraction_bits)
}

/// Brings `value` to `width` bits by dropping low bits or adding zeros below it.
pub(super) fn align_top(x: &mut Expander<'_>, value: Reg, width: u32) -> Reg {
    let own = x.ty(value).element_bits();
    let lowered = if own > width { x.lshr(value, own - width) } else { value };
    let resized = x.extend_to(G_ZEXT, width, lowered);
    if own < width { x.shl(resized, width - own) } else { resized }
}

/// Gives `magnitude` the top bit of `signed`, which may have another width.
pub(super) fn with_sign_of(x: &mut Expander<'_>, magnitude: Reg, signed: Reg) -> Reg {
    let width = x.ty(magnitude).element_bits();
    let aligned = align_top(x, signed, width);
    let sign = x.and(aligned, Int::signed_min(width));
    x.or(magnitude, sign)
}

/// A float, or a vector of them.
#[derive(Clone, Copy)]
pub(super) struct Float {
    pub(super) ty: Llt,
    pub(super) format: FloatFormat,
    pub(super) bits: Reg,
    /// The bits without the sign. As integers, magnitudes have the order of their floats, and NaNs come last.
    pub(super) magnitude: Reg,
}

impl Float {
    pub(super) fn read(x: &mut Expander<'_>, bits: Reg) -> Result<Self, Refusal> {
        let ty = x.ty(bits);
        let format = format_of(ty)?;
        Ok(Self { ty, format, bits, magnitude: x.and(bits, Int::signed_max(format.width())) })
    }

    pub(super) fn is_nan(self, x: &mut Expander<'_>) -> Reg {
        x.icmp(Ugt, self.magnitude, self.format.infinity())
    }

    /// Whether it is an infinity or a NaN.
    pub(super) fn is_special(self, x: &mut Expander<'_>) -> Reg {
        x.icmp(Uge, self.magnitude, self.format.infinity())
    }

    /// Whether it is neither zero nor subnormal.
    pub(super) fn has_leading_one(self, x: &mut Expander<'_>) -> Reg {
        x.icmp(Uge, self.magnitude, Int::one_bit(self.format.width(), self.format.fraction_bits))
    }

    /// The exponent field, which is biased.
    pub(super) fn exponent(self, x: &mut Expander<'_>) -> Reg {
        x.lshr(self.magnitude, self.format.fraction_bits)
    }

    /// The fraction at the top, under a leading one.
    pub(super) fn normal_significand(self, x: &mut Expander<'_>) -> Reg {
        let raised = x.shl(self.bits, self.format.exponent_bits);
        x.or(raised, Int::signed_min(self.format.width()))
    }
}
