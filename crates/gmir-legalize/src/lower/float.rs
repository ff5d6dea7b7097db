//! Float operations, in terms of a float's bits or of other float operations.
//!
//! What is done on bits is exact on any machine. It rounds to nearest whatever the float environment says, and
//! raises no exception.

mod classes;
mod compare;
mod conversion;
mod extremes;
mod fields;
mod number;
mod rounding;

use crate::expander::Sign::{Signed, Unsigned};
use crate::{Expander, Expansion, Operation};
use extremes::End::{Greatest, Least};
use gmir_ir::domain::Rounding;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Int, Llt};

pub(super) fn lower(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    match op.opcode {
        G_FCONSTANT => constant(x, op),
        G_FNEG | G_FABS | G_FCOPYSIGN => sign(x, op),
        G_FMAD => multiply_add(x, op),
        G_FSINCOS => Ok((x.fsin(op.inputs[0]), x.fcos(op.inputs[0])).into()),
        G_IS_FPCLASS => classes::is_class(x, op),
        G_FCANONICALIZE => classes::canonicalize(x, op),
        G_FCMP => compare::compare(x, op),

        G_FMINNUM => extremes::as_in_c(x, op, Least),
        G_FMAXNUM => extremes::as_in_c(x, op, Greatest),
        G_FMINNUM_IEEE => extremes::unless_signalling(x, op, Least),
        G_FMAXNUM_IEEE => extremes::unless_signalling(x, op, Greatest),
        G_FMINIMUM => extremes::unless_nan(x, op, Least),
        G_FMAXIMUM => extremes::unless_nan(x, op, Greatest),
        G_FMINIMUMNUM => extremes::of_numbers(x, op, Least),
        G_FMAXIMUMNUM => extremes::of_numbers(x, op, Greatest),

        G_FCEIL => rounding::to_integral(x, op, Rounding::Up),
        G_FFLOOR => rounding::to_integral(x, op, Rounding::Down),
        G_INTRINSIC_TRUNC => rounding::to_integral(x, op, Rounding::TowardZero),
        G_INTRINSIC_ROUND => rounding::to_integral(x, op, Rounding::NearestAway),
        G_INTRINSIC_ROUNDEVEN => rounding::to_integral(x, op, Rounding::NearestEven),
        G_FRINT | G_FNEARBYINT => rounding::in_current_mode(x, op),
        G_LROUND | G_LLROUND => rounding::to_long(x, op, G_INTRINSIC_ROUND),
        G_INTRINSIC_LRINT | G_INTRINSIC_LLRINT => rounding::to_long(x, op, G_FRINT),
        G_FMODF => rounding::split(x, op),

        G_FLDEXP => number::scale(x, op),
        G_FFREXP => number::fraction_and_exponent(x, op),
        G_FPEXT => conversion::extend(x, op),
        G_FPTRUNC => conversion::truncate(x, op, Rounding::NearestEven),
        G_INTRINSIC_FPTRUNC_ROUND => conversion::truncate_in_mode(x, op),
        G_SITOFP => conversion::from_integer(x, op, Signed),
        G_UITOFP => conversion::from_unsigned(x, op),
        G_FPTOSI => conversion::to_integer(x, op, Signed),
        G_FPTOUI => conversion::to_unsigned(x, op),
        G_FPTOSI_SAT => conversion::saturate(x, op, Signed),
        G_FPTOUI_SAT => conversion::saturate(x, op, Unsigned),
        _ => x.inapplicable(),
    }
}

/// Whether the machine computes with floats like the lanes of `ty`, so that float operations cost no call.
fn has_unit(x: &Expander<'_>, ty: Llt) -> bool {
    x.is_legal(G_FADD, [ty.element()])
}

fn constant(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let Attr::Float(bits) = op.attr else { return x.inapplicable() };
    let bits = x.function()[bits].clone();
    Ok(x.constant(op.ty(), bits).into())
}

/// Flips, clears or copies the sign bit.
fn sign(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (value, width) = (op.inputs[0], op.width());
    if op.opcode == G_FNEG {
        return Ok(x.xor(value, Int::signed_min(width)).into());
    }
    let magnitude = x.and(value, Int::signed_max(width));
    if op.opcode == G_FABS {
        return Ok(magnitude.into());
    }
    Ok(fields::with_sign_of(x, magnitude, op.inputs[1]).into())
}

fn multiply_add(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let [lhs, rhs, addend] = op.inputs();
    let product = x.fmul(lhs, rhs);
    Ok(x.fadd(product, addend).into())
}
