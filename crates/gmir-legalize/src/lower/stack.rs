//! Dynamic stack operations, as reads and writes of the stack pointer. The stack grows downward.

use crate::{Expander, Expansion, Operation, Replacement};
use gmir_ir::Int;

pub(super) fn save(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let stack_pointer = x.convention()?.stack_pointer();
    Ok(x.copy_from_physical(op.ty(), stack_pointer).into())
}

pub(super) fn restore(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let stack_pointer = x.convention()?.stack_pointer();
    x.copy_to_physical(op.inputs[0], stack_pointer);
    Ok(Replacement::nothing())
}

pub(super) fn allocate(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (convention, word) = (x.convention()?, op.ty().as_integer());
    let align = op.attr.imm().max(convention.stack_align());
    let top = x.copy_from_physical(op.ty(), convention.stack_pointer());
    let (top, size) = (x.ptrtoint(word, top), x.zext_or_trunc(word, op.inputs[0]));
    let bottom = x.sub(top, size);
    let aligned = x.and(bottom, Int::new(word.bits(), -i128::from(align)));
    let address = x.inttoptr(op.ty(), aligned);
    x.copy_to_physical(address, convention.stack_pointer());
    Ok(address.into())
}
