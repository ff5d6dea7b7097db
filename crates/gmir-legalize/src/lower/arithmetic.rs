//! Magnitudes, extremes, means, three-way comparisons and high products.

use crate::expander::Sign;
use crate::table::{Query, Step};
use crate::{Expander, Expansion, Operation};
use gmir_ir::opcodes::*;
use gmir_ir::{Int, IntPredicate, Reg};

/// `value` negated where `mask` is all ones, and unchanged where it is zero.
pub(super) fn negate_under(x: &mut Expander<'_>, mask: Reg, value: Reg) -> Reg {
    let flipped = x.xor(value, mask);
    x.sub(flipped, mask)
}

pub(super) fn abs(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let [value] = op.inputs();
    let sign = x.sign_mask(value);
    Ok(negate_under(x, sign, value).into())
}

pub(super) fn distance(x: &mut Expander<'_>, op: &Operation, sign: Sign) -> Expansion {
    let [lhs, rhs] = op.inputs();
    let (is_less, up, down) = (x.icmp(sign.less(), lhs, rhs), x.sub(rhs, lhs), x.sub(lhs, rhs));
    Ok(x.choose(is_less, up, down).into())
}

/// A sum is `2 * (a & b) + (a ^ b)`, and also `2 * (a | b) - (a ^ b)`. Half of either cannot overflow.
pub(super) fn average(x: &mut Expander<'_>, op: &Operation, sign: Sign) -> Expansion {
    let [lhs, rhs] = op.inputs();
    let different = x.xor(lhs, rhs);
    let half = match (op.width(), sign) {
        (1, Sign::Signed) => different,
        (1, Sign::Unsigned) => x.constant(op.ty(), 0),
        _ => x.shift_right(sign, different, 1),
    };
    let (gather, adjust) =
        if matches!(op.opcode, G_SAVGCEIL | G_UAVGCEIL) { (G_OR, G_SUB) } else { (G_AND, G_ADD) };
    let gathered = x.apply(gather, op.ty(), &[lhs, rhs]);
    Ok(x.apply(adjust, op.ty(), &[gathered, half]).into())
}

pub(super) fn extreme(x: &mut Expander<'_>, op: &Operation, prefers: IntPredicate) -> Expansion {
    let [lhs, rhs] = op.inputs();
    let is_lhs = x.icmp(prefers, lhs, rhs);
    Ok(x.choose(is_lhs, lhs, rhs).into())
}

pub(super) fn three_way(x: &mut Expander<'_>, op: &Operation, sign: Sign) -> Expansion {
    let [lhs, rhs] = op.inputs();
    let [greater, less] = [sign.less().swapped(), sign.less()].map(|predicate| {
        let holds = x.icmp(predicate, lhs, rhs);
        x.zext(op.ty(), holds)
    });
    Ok(x.sub(greater, less).into())
}

pub(super) fn high_product(x: &mut Expander<'_>, op: &Operation, sign: Sign) -> Expansion {
    let ([lhs, rhs], width) = (op.inputs(), op.width());
    // A double product that is narrowed back to this type would need this very operation.
    let double = x.table().step(&Query::new(G_MUL, [op.ty().with_element_bits(2 * width)]));
    if double != Step::NarrowScalar(0, op.ty()) {
        let [lhs, rhs] = [lhs, rhs].map(|input| x.extend_to(sign.extension(), 2 * width, input));
        let product = x.mul(lhs, rhs);
        let high = x.lshr(product, width);
        return Ok(x.trunc(op.ty(), high).into());
    }
    if sign == Sign::Unsigned {
        return if width.is_multiple_of(2) {
            Ok(high_product_by_halves(x, lhs, rhs).into())
        } else {
            x.inapplicable()
        };
    }
    // Reading a negative input as unsigned adds the other input to the high half.
    let mut high = x.umulh(lhs, rhs);
    for (one, other) in [(lhs, rhs), (rhs, lhs)] {
        let sign = x.sign_mask(one);
        let excess = x.and(sign, other);
        high = x.sub(high, excess);
    }
    Ok(high.into())
}

/// Long multiplication of two digits by two, in which no partial sum overflows.
fn high_product_by_halves(x: &mut Expander<'_>, lhs: Reg, rhs: Reg) -> Reg {
    let width = x.ty(lhs).element_bits();
    let mask = Int::low_bits(width, width / 2);
    let halves = |x: &mut Expander<'_>, value: Reg| (x.and(value, &mask), x.lshr(value, width / 2));
    let multiply_add = |x: &mut Expander<'_>, lhs: Reg, rhs: Reg, addend: Reg| {
        let product = x.mul(lhs, rhs);
        x.add(product, addend)
    };
    let ((lhs_low, lhs_high), (rhs_low, rhs_high)) = (halves(x, lhs), halves(x, rhs));
    let lowest = x.mul(lhs_low, rhs_low);
    let carry = x.lshr(lowest, width / 2);
    let first = multiply_add(x, lhs_high, rhs_low, carry);
    let (middle, first_carry) = halves(x, first);
    let second = multiply_add(x, lhs_low, rhs_high, middle);
    let second_carry = x.lshr(second, width / 2);
    let high = multiply_add(x, lhs_high, rhs_high, first_carry);
    x.add(high, second_carry)
}
