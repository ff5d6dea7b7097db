//! Computing in a wider float, where that gives the same result.

use crate::table::groups::{FLOAT_ARITHMETIC, FUSED, LONG_ROUNDINGS, MATHS, ROUNDINGS};
use crate::{Expander, Expansion, Operation, Refusal, lower};
use gmir_ir::Llt;
use gmir_ir::domain::FloatFormat;
use gmir_ir::opcodes::*;

/// Widens `op` in place. If that would change its result, lowers it.
pub(super) fn widen(x: &mut Expander<'_>, op: &Operation, index: usize, wide: Llt) -> Expansion {
    let widths = [op.types[index], wide].map(Llt::element_bits);
    if widths.contains(&80) {
        return Err(Refusal::X87);
    }
    if FloatFormat::of_width(wide.element_bits()).is_none() {
        return x.inapplicable();
    }
    if !gives_same_result(op, index, widths) {
        return lower::lower(x, op);
    }
    x.retype(
        op,
        |found| (found == index).then_some(wide),
        |x, wide, input, _| x.fpext(wide, input),
        |x, narrow, result| x.fptrunc(narrow, result),
    )
}

fn gives_same_result(op: &Operation, index: usize, [narrow, wide]: [u32; 2]) -> bool {
    match op.opcode {
        // Each format has over twice the precision of the one before, which makes rounding these twice harmless.
        opcode if FLOAT_ARITHMETIC.contains(&opcode) => true,
        // These give a result that the narrow format holds, unless it is beyond its range.
        G_FREM | G_STRICT_FREM | G_FMODF | G_FFREXP | G_FLDEXP | G_STRICT_FLDEXP => true,
        G_FMINNUM | G_FMAXNUM | G_FMINIMUM | G_FMAXIMUM | G_FMINIMUMNUM | G_FMAXIMUMNUM => true,
        G_FCMP | G_FPTOSI | G_FPTOUI | G_FPTOSI_SAT | G_FPTOUI_SAT => true,
        opcode if ROUNDINGS.contains(&opcode) || LONG_ROUNDINGS.contains(&opcode) => true,
        G_FPEXT => index == 1 && wide < op.width(),
        // A double holds every bit of a fused half result that can affect its rounding.
        opcode if FUSED.contains(&opcode) => narrow == 16 && wide >= 64,
        // An integer that a float must round is beyond the range of a half.
        G_SITOFP | G_UITOFP => narrow == 16,
        // The maths library is defined for halves through floats.
        opcode => {
            [narrow, wide] == [16, 32] && (MATHS.contains(&opcode) || matches!(opcode, G_FPOWI | G_FSINCOS))
        }
    }
}
