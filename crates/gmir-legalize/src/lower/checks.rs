//! Guards as branches, and checked operations as guards before plain ones.

use crate::expander::Sign;
use crate::memory::Site;
use crate::{Expander, Expansion, Operation, Refusal, Replacement};
use gmir_ir::domain::FloatOp;
use gmir_ir::llt::S8;
use gmir_ir::opcodes::*;
use gmir_ir::{FloatPredicate, InsertPoint, Int, IntPredicate, MemFlags, MemOperand};

/// Memory comes and goes in aligned pieces of at least this many bytes.
const GRANULE: usize = 16;
/// The chances that a guard fires and that it does not, as shares of 2³¹.
const CHANCES: [u32; 2] = [1, (1 << 31) - 1];

/// The code survives where it fits in the byte of a `G_UBSANTRAP`, and the machine has that.
pub(super) fn guard(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    x.leave_call_sequence(op)?;
    let ((head, tail), failure) = (x.split_before(op.inst), x.append_block());
    x.switch_to(head);
    x.branch(op.inputs[0], failure, tail);
    x.function_mut().set_probabilities(head, &CHANCES);
    x.switch_to(failure);
    _ = if op.attr.imm() <= u8::MAX.into() { x.ubsantrap(op.attr.imm()) } else { x.trap() };
    if x.function().signature().is_some() {
        x.unreachable();
    }
    x.set_insert_point(InsertPoint::Before(op.inst));
    Ok(Replacement::nothing())
}

pub(super) fn division(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let ([dividend, divisor], code) = (op.inputs(), op.attr.imm());
    let is_zero = x.icmp(IntPredicate::Eq, divisor, 0);
    x.trap_if(is_zero, code);
    let result = match op.opcode {
        G_CHECKED_UDIV => x.udiv(dividend, divisor),
        G_CHECKED_UREM => x.urem(dividend, divisor),
        G_CHECKED_SREM if op.width() == 1 => x.constant(op.ty(), 0),
        G_CHECKED_SREM => {
            let negates = x.icmp(IntPredicate::Eq, divisor, -1);
            let divisor = x.choose(negates, 1, divisor);
            x.srem(dividend, divisor)
        }
        _ => {
            // With any other divisor, poison may be divided.
            let (negates, frozen) = (x.icmp(IntPredicate::Eq, divisor, -1), x.freeze(dividend));
            let is_least = x.icmp(IntPredicate::Eq, frozen, Int::signed_min(op.width()));
            let overflows = x.and(negates, is_least);
            x.trap_if(overflows, code.wrapping_add(1));
            x.sdiv(dividend, divisor)
        }
    };
    Ok(result.into())
}

pub(super) fn conversion(x: &mut Expander<'_>, op: &Operation, sign: Sign) -> Expansion {
    let (value, float, code) = (op.inputs[0], op.types[1], op.attr.imm());
    let as_float =
        |integer: Int| FloatOp::FromUnsigned.evaluate(float.bits(), &|_| &integer).ok_or(Refusal::X87);
    let end = Int::one_bit(op.width() + 1, op.width() - u32::from(sign == Sign::Signed));
    let least = if sign == Sign::Signed { end.clone() } else { Int::zero(end.width()) };
    let (above, below) = (as_float(end)?, as_float(&least + &Int::one(least.width()))?);
    // If the integer below the least is no float, then none lies between the two.
    let (is_below, lower) = match as_float(least)? {
        least if least.is_exact && !below.is_exact => (FloatPredicate::Olt, least),
        _ => (FloatPredicate::Ole, below),
    };
    let is_nan = x.fcmp(FloatPredicate::Uno, value, value);
    x.trap_if(is_nan, code);
    for (predicate, bound) in
        [(is_below, lower.bits | Int::signed_min(float.bits())), (FloatPredicate::Oge, above.bits)]
    {
        let bound = x.fconstant_bits(float, &bound);
        let is_outside = x.fcmp(predicate, value, bound);
        x.trap_if(is_outside, code.wrapping_add(1));
    }
    Ok(if sign == Sign::Signed { x.fptosi(op.ty(), value) } else { x.fptoui(op.ty(), value) }.into())
}

/// Has a store that may trap do so before it is split, since it must write all its bytes or none.
pub(crate) fn probe_store(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let mut whole = Site { address: op.inputs[1], access: x.access(op) };
    let last = whole.access.ty.bytes() - 1;
    for offset in (0..last).step_by(GRANULE).chain([last]) {
        let byte = whole.at_byte(x, offset, S8);
        let mut load: MemOperand = byte.access.with(MemFlags::LOAD);
        load.flags -= MemFlags::STORE;
        let old = x.load(S8, byte.address, load);
        byte.store(x, old);
    }
    whole.access.trap = None;
    x.function_mut().set_memory_operands(op.inst, &[whole.access]);
    Ok(x.changed_in_place())
}
