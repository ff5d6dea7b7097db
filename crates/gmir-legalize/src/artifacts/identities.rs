//! Operations on zero and on all ones, which narrowing and general formulas give in plenty.

use gmir_builder::{MachineIRBuilder, Regs, Request};
use gmir_ir::Int;
use gmir_ir::opcodes::*;
use smallvec::smallvec;

pub(super) fn simplify(b: &mut MachineIRBuilder<'_>, request: &Request<'_>) -> Option<Regs> {
    let &[lhs, rhs] = request.inputs else { return None };
    let (function, opcode) = (b.function(), request.opcode);
    let is_zero = |value| function.constant(value).is_some_and(Int::is_zero);
    let is_all_ones = |value| function.constant(value).is_some_and(Int::is_all_ones);
    let value = match opcode {
        G_ADD | G_OR | G_XOR | G_UADDO if is_zero(lhs) => rhs,
        G_ADD | G_OR | G_XOR | G_UADDO | G_SUB | G_SHL | G_LSHR | G_ASHR if is_zero(rhs) => lhs,
        G_AND | G_MUL | G_UMULH | G_SHL | G_LSHR | G_ASHR if is_zero(lhs) => lhs,
        G_AND | G_MUL | G_UMULH if is_zero(rhs) => rhs,
        G_AND if is_all_ones(rhs) => lhs,
        _ => return None,
    };
    Some(if opcode == G_UADDO {
        smallvec![value, b.constant(request.results[1], 0)]
    } else {
        smallvec![value]
    })
}
