//! Quotients and remainders from each other, and from nothing but shifts and subtractions.

use super::arithmetic::negate_under;
use crate::expander::Sign;
use crate::{Expander, Expansion, Operation};
use gmir_builder::{Regs, Request};
use gmir_ir::IntPredicate;
use gmir_ir::llt::S32;
use gmir_ir::opcodes::{G_SREM, G_UREM};

/// The quotient and remainder, if the machine gives both at once.
fn paired(x: &mut Expander<'_>, op: &Operation, sign: Sign) -> Option<Regs> {
    let opcode = sign.paired_division();
    x.is_legal(opcode, [op.ty()]).then(|| x.build(Request::new(opcode, &[op.ty(); 2], &op.inputs)))
}

/// A remainder, with its quotient if `op` has both.
pub(super) fn remainder(x: &mut Expander<'_>, op: &Operation, sign: Sign) -> Expansion {
    let is_single = matches!(op.opcode, G_SREM | G_UREM);
    if is_single && let Some(both) = paired(x, op, sign) {
        return Ok(both[1].into());
    }
    let [dividend, divisor] = op.inputs();
    let quotient = x.apply(sign.division(), op.ty(), &op.inputs);
    let multiple = x.mul(quotient, divisor);
    let remainder = x.sub(dividend, multiple);
    Ok(if is_single { remainder.into() } else { (quotient, remainder).into() })
}

pub(super) fn signed_quotient(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    if let Some(both) = paired(x, op, Sign::Signed) {
        return Ok(both[0].into());
    }
    let [(dividend_sign, dividend), (divisor_sign, divisor)] = op.inputs().map(|input| {
        let sign = x.sign_mask(input);
        (sign, negate_under(x, sign, input))
    });
    let (magnitude, sign) = (x.udiv(dividend, divisor), x.xor(dividend_sign, divisor_sign));
    Ok(negate_under(x, sign, magnitude).into())
}

/// Long division, a bit each time round a loop. The quotient fills the dividend's register as that is shifted out.
///
/// Before the last round the remainder comes from fewer bits than the width, so doubling it cannot overflow.
pub(super) fn unsigned_quotient(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    if let Some(both) = paired(x, op, Sign::Unsigned) {
        return Ok(both[0].into());
    }
    let ([dividend, divisor], ty, width) = (op.inputs(), op.ty(), op.width());
    if width == 1 {
        return Ok(dividend.into());
    }
    let [quotient, ..] = x.build_loop(
        op,
        |x| [dividend, x.constant(ty, 0), x.constant(S32, width)],
        |x, [bits, remainder, rounds]| {
            let (doubled, next_bit) = (x.shl(remainder, 1), x.lshr(bits, width - 1));
            let remainder = x.or(doubled, next_bit);
            let (fits, reduced) = (x.icmp(IntPredicate::Uge, remainder, divisor), x.sub(remainder, divisor));
            let (shifted, digit) = (x.shl(bits, 1), x.zext(ty, fits));
            let next = [x.or(shifted, digit), x.choose(fits, reduced, remainder), x.sub(rounds, 1)];
            (next, x.icmp(IntPredicate::Ne, next[2], 0))
        },
    )?;
    Ok(quotient.into())
}
