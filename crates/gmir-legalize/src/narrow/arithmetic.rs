//! Sums, products and comparisons, a part at a time.

use crate::expander::MAX_GROWTH;
use crate::{Expander, Expansion, Operation, Refusal};
use gmir_builder::{Regs, Request};
use gmir_ir::llt::S1;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, IntPredicate, Llt, Reg};
use smallvec::smallvec;

fn split_both(x: &mut Expander<'_>, op: &Operation, part: Llt) -> [Regs; 2] {
    op.inputs().map(|input| x.unmerge_values(part, input))
}

/// Only the top part has a sign, so only its step can report a signed overflow.
pub(super) fn carry_chain(x: &mut Expander<'_>, op: &Operation, part: Llt) -> Expansion {
    let (first, middle, top) = match op.opcode {
        G_ADD | G_UADDO | G_UADDE => (G_UADDO, G_UADDE, G_UADDE),
        G_SADDO | G_SADDE => (G_UADDO, G_UADDE, G_SADDE),
        G_SSUBO | G_SSUBE => (G_USUBO, G_USUBE, G_SSUBE),
        _ => (G_USUBO, G_USUBE, G_USUBE),
    };
    let [lhs, rhs] = split_both(x, op, part);
    let mut carry = op.inputs.get(2).map(|&carry| x.to_bit(carry));
    let mut parts = Regs::new();
    for (position, (&left, &right)) in lhs.iter().zip(&rhs).enumerate() {
        let opcode = match carry {
            None => first,
            Some(_) if position + 1 < lhs.len() => middle,
            Some(_) => top,
        };
        let inputs: Regs = [left, right].into_iter().chain(carry).collect();
        let results = x.build(Request::new(opcode, &[part, S1], &inputs));
        parts.push(results[0]);
        carry = Some(results[1]);
    }
    let whole = x.merge_values(op.ty(), parts);
    Ok(match carry.filter(|_| op.info.results.len() == 2) {
        Some(carry) => (whole, x.resize_boolean(op.types[1], carry)).into(),
        None => whole.into(),
    })
}

/// Long multiplication, a row for each part of the left input. A digit product plus two digits fits in two.
pub(super) fn product(x: &mut Expander<'_>, op: &Operation, part: Llt) -> Expansion {
    // Half of the pairs of parts take six instructions each, which are all built in this one step.
    if (op.width() / part.bits()) as usize > (MAX_GROWTH / 3).isqrt() {
        return Err(Refusal::TooLarge);
    }
    let [lhs, rhs] = split_both(x, op, part);
    let zero = x.constant(part, 0);
    let mut total: Regs = smallvec![zero; lhs.len()];
    for (row, &left) in lhs.iter().enumerate() {
        let mut carry = zero;
        for (column, &right) in (row..lhs.len()).zip(&rhs) {
            let mut digit = x.mul(left, right);
            let mut high = (column + 1 < lhs.len()).then(|| x.umulh(left, right));
            for addend in [carry, total[column]] {
                digit = add_into(x, digit, addend, &mut high);
            }
            (total[column], carry) = (digit, high.unwrap_or(zero));
        }
    }
    Ok(x.merge_values(op.ty(), total).into())
}

/// `low + addend`, with the carry added to `high` if there is one.
fn add_into(x: &mut Expander<'_>, low: Reg, addend: Reg, high: &mut Option<Reg>) -> Reg {
    let Some(high) = high else { return x.add(low, addend) };
    let (sum, carry) = x.uaddo(low, addend);
    let part = x.ty(low);
    let carry = x.zext_or_trunc(part, carry);
    *high = x.add(*high, carry);
    sum
}

/// The highest pair of parts that differ decides an order.
pub(super) fn comparison(x: &mut Expander<'_>, op: &Operation, part: Llt) -> Expansion {
    let Attr::IntPredicate(predicate) = op.attr else { return x.inapplicable() };
    let [lhs, rhs] = split_both(x, op, part);
    let higher = lhs.iter().zip(&rhs).enumerate().skip(1);
    let holds = if predicate.is_equality() {
        let lowest = x.xor(lhs[0], rhs[0]);
        let differences = higher.fold(lowest, |so_far, (_, (left, right))| {
            let difference = x.xor(left, right);
            x.or(so_far, difference)
        });
        x.icmp(predicate, differences, 0)
    } else {
        let lowest = x.icmp(predicate.unsigned(), lhs[0], rhs[0]);
        higher.fold(lowest, |below, (position, (left, right))| {
            let is_top = position + 1 == lhs.len();
            let here = x.icmp(if is_top { predicate } else { predicate.unsigned() }, left, right);
            let is_tie = x.icmp(IntPredicate::Eq, left, right);
            x.choose(is_tie, below, here)
        })
    };
    Ok(x.resize_boolean(op.ty(), holds).into())
}
