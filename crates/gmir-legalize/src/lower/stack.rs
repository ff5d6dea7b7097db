//! Dynamic stack operations, as reads and writes of the stack pointer. The stack grows downward.

use crate::{Expander, Expansion, Operation, Replacement};
use gmir_ir::{Int, IntPredicate, MemFlags, MemOperand, Reg};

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
    let ends = |x: &mut Expander<'_>| {
        let top = x.copy_from_physical(op.ty(), convention.stack_pointer());
        let (top, size) = (x.ptrtoint(word, top), x.zext_or_trunc(word, op.inputs[0]));
        let bottom = x.sub(top, size);
        [top, x.and(bottom, Int::new(word.bits(), -i128::from(align)))]
    };
    let move_to = |x: &mut Expander<'_>, number: Reg| {
        let address = x.inttoptr(op.ty(), number);
        x.copy_to_physical(address, convention.stack_pointer());
        address
    };
    let Some(interval) = x.function().settings().stack_probe_interval else {
        let [_, bottom] = ends(x);
        return Ok(move_to(x, bottom).into());
    };

    // The stack pointer stays aligned, and never passes a page that has not been touched.
    let stride = (interval - interval % convention.stack_align()).max(convention.stack_align());
    let [reached, _] = x.build_loop(op, ends, |x, [top, bottom]| {
        let left = x.sub(top, bottom);
        let step = x.umin(left, stride);
        let reached = x.sub(top, step);
        let address = move_to(x, reached);
        // A store would destroy what lies at the top if nothing is allocated.
        x.load(word, address, MemOperand::load(word).with(MemFlags::VOLATILE));
        ([reached, bottom], x.icmp(IntPredicate::Ne, reached, bottom))
    })?;
    Ok(x.inttoptr(op.ty(), reached).into())
}
