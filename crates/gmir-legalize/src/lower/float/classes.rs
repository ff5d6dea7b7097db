//! Class tests. Each class is a range of magnitudes, and neighbouring classes share one test.

use super::fields::{Float, power_of_two};
use crate::{Expander, Expansion, Operation};
use gmir_ir::IntPredicate::{Eq, Ult};
use gmir_ir::domain::FloatFormat;
use gmir_ir::llt::S1;
use gmir_ir::{Int, Reg, Subnormals};

/// The bit of signalling NaNs in a mask of classes.
pub(super) const SIGNALLING: u32 = 1;

/// The bits that zeros, subnormals, normals, infinities, signalling and quiet NaNs have in a mask.
const POSITIVE: [u32; 6] = [6, 7, 8, 9, 0, 1];
const NEGATIVE: [u32; 6] = [5, 4, 3, 2, 0, 1];

/// The least magnitude of each class, and the end of the last.
fn boundaries(format: FloatFormat) -> [Int; 7] {
    let (width, infinity) = (format.width(), format.infinity());
    let (least_normal, least_nan) = (Int::one_bit(width, format.fraction_bits), &infinity + Int::one(width));
    let end = Int::signed_min(width);
    [Int::zero(width), Int::one(width), least_normal, infinity, least_nan, format.default_nan(), end]
}

pub(super) fn is_class(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (float, mask) = (Float::read(x, op.inputs[0])?, op.attr.imm());
    let (boundaries, width) = (boundaries(float.format), float.format.width());
    let asked = |bits: [u32; 6]| (0..6).map(|class| (mask >> bits[class] & 1) << class).sum::<u32>();
    let (positive, negative) = (asked(POSITIVE), asked(NEGATIVE));
    let either = positive & negative;

    let mut holds = None;
    for (mut classes, value, sign) in [
        (either, float.magnitude, Int::zero(width)),
        (positive & !either, float.bits, Int::zero(width)),
        (negative & !either, float.bits, Int::signed_min(width)),
    ] {
        while classes != 0 {
            let first = classes.trailing_zeros() as usize;
            let end = first + (classes >> first).trailing_ones() as usize;
            let (start, length) = (&boundaries[first] | &sign, &boundaries[end] - &boundaries[first]);
            let is_within = is_in_range(x, value, start, length);
            holds = Some(holds.map_or(is_within, |earlier| x.or(earlier, is_within)));
            classes = classes >> end << end;
        }
    }
    let holds = holds.unwrap_or_else(|| x.constant(float.ty.with_element(S1), 0));
    Ok(x.resize_boolean(op.ty(), holds).into())
}

fn is_in_range(x: &mut Expander<'_>, value: Reg, start: Int, length: Int) -> Reg {
    if length.is_one() {
        return x.icmp(Eq, value, start);
    }
    let offset = x.sub(value, start);
    x.icmp(Ult, offset, length)
}

pub(super) fn canonicalize(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let float = Float::read(x, op.inputs[0])?;
    let zero = match x.function().settings().subnormals(float.ty) {
        Subnormals::Kept => None,
        Subnormals::FlushedKeepingSign => Some(x.xor(float.bits, float.magnitude)),
        Subnormals::FlushedToPlusZero => Some(x.constant(float.ty, 0)),
        _ => {
            // Only the machine knows, and llc would take a product with a plain one away.
            let one = x.constant(float.ty, power_of_two(float.format, 0));
            let one = x.constant_fold_barrier(one);
            return Ok(x.fmul(float.bits, one).into());
        }
    };
    let number = zero.map_or(float.bits, |zero| {
        let subnormals = Int::low_bits(float.format.width(), float.format.fraction_bits);
        let is_subnormal = is_in_range(x, float.magnitude, Int::one(subnormals.width()), subnormals);
        x.choose(is_subnormal, zero, float.bits)
    });
    let (is_nan, quieted) = (float.is_nan(x), x.or(float.bits, float.format.quiet_bit()));
    Ok(x.choose(is_nan, quieted, number).into())
}
