//! Bit counts from each other, and from shifts and sums.

use super::bits::stripes;
use crate::{Expander, Expansion, Operation};
use gmir_ir::opcodes::*;
use gmir_ir::{Int, IntPredicate, Opcode, Reg};

/// Whether the machine has `opcode` at the type of the input of `op`.
fn has(x: &Expander<'_>, op: &Operation, opcode: Opcode) -> bool {
    x.is_legal(opcode, [op.types[1]; 2])
}

/// The count by whichever of the forms with and without a result for zero the machine has.
fn by_twin(x: &mut Expander<'_>, op: &Operation, total: Opcode, of_nonzero: Opcode) -> Option<Reg> {
    let ([value], ty) = (op.inputs(), op.types[1]);
    if has(x, op, total) {
        return Some(x.apply(total, ty, &[value]));
    }
    has(x, op, of_nonzero).then(|| {
        let count = x.apply(of_nonzero, ty, &[value]);
        if op.opcode == of_nonzero {
            return count;
        }
        let is_zero = x.icmp(IntPredicate::Eq, value, 0);
        x.choose(is_zero, ty.element_bits(), count)
    })
}

fn finish(x: &mut Expander<'_>, op: &Operation, count: Reg) -> Expansion {
    Ok(x.zext_or_trunc(op.ty(), count).into())
}

pub(super) fn leading_zeros(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let count = by_twin(x, op, G_CTLZ, G_CTLZ_ZERO_UNDEF).unwrap_or_else(|| {
        // Smearing the highest one downward leaves only the leading zeros clear.
        let mut smeared = op.inputs[0];
        for power in 0..op.types[1].element_bits().next_power_of_two().ilog2() {
            let shifted = x.lshr(smeared, 1u32 << power);
            smeared = x.or(smeared, shifted);
        }
        let leading = x.not(smeared);
        x.ctpop(op.types[1], leading)
    });
    finish(x, op, count)
}

pub(super) fn trailing_zeros(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let ([value], ty) = (op.inputs(), op.types[1]);
    let count = by_twin(x, op, G_CTTZ, G_CTTZ_ZERO_UNDEF).unwrap_or_else(|| {
        if has(x, op, G_CTLZ) && has(x, op, G_BITREVERSE) {
            let reversed = x.bitreverse(value);
            return x.ctlz(ty, reversed);
        }
        // Subtracting one turns exactly the trailing zeros into ones.
        let (lowered, inverted) = (x.add(value, -1), x.not(value));
        let trailing = x.and(lowered, inverted);
        if has(x, op, G_CTPOP) || !has(x, op, G_CTLZ) {
            return x.ctpop(ty, trailing);
        }
        let above = x.ctlz(ty, trailing);
        x.sub(ty.element_bits(), above)
    });
    finish(x, op, count)
}

/// Adds neighbouring fields into ever wider ones. From bytes on, one product can do the rest.
pub(super) fn ones(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (ty, width) = (op.types[1], op.types[1].element_bits());
    let can_multiply = width.is_multiple_of(8) && width < 256 && x.is_legal(G_MUL, [ty]);
    let mut counts = op.inputs[0];
    for run in (0..width.next_power_of_two().ilog2()).map(|power| 1 << power) {
        if run == 8 && can_multiply {
            let gathered = x.mul(counts, Int::from_le_bytes(width, &[1; 32][..width as usize / 8]));
            counts = x.lshr(gathered, width - 8);
            break;
        }
        let (mask, upper) = (x.constant(ty, stripes(width, run)), x.lshr(counts, run));
        counts = match run {
            // A pair of bits less its upper bit is its count.
            1 => {
                let upper = x.and(upper, mask);
                x.sub(counts, upper)
            }
            2 => {
                let (lower, upper) = (x.and(counts, mask), x.and(upper, mask));
                x.add(lower, upper)
            }
            // From here a sum fits in its own field, so one mask is enough.
            _ => {
                let sums = x.add(counts, upper);
                x.and(sums, mask)
            }
        };
    }
    finish(x, op, counts)
}
