//! Where llc does not mean what it writes, or cannot read what it wrote.

use alloc::vec::Vec;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Function, Inst, StackSlot, StackSlotKind};

/// Makes `assertion` true, if it is about a narrow argument on the stack.
///
/// On x86, llc loads such an argument with open high bits, and then asserts that they extend it.
pub fn extend_stack_argument(function: &mut Function, assertion: Inst) -> Option<()> {
    let extending = if function.opcode(assertion) == G_ASSERT_SEXT { G_SEXTLOAD } else { G_ZEXTLOAD };
    let value = *function.inputs(assertion).first()?;
    let load = function.def_if(value, G_LOAD)?;
    let address = function.def_if(*function.inputs(load).first()?, G_FRAME_INDEX)?;
    let is_argument = matches!(function[address].attr(), Attr::StackSlot(slot) if function[slot].kind != StackSlotKind::Local);
    let is_narrow = function.memory_operands(load).first()?.ty.bits() < function.ty(value).bits();
    (is_argument && is_narrow && function.ty(value).is_scalar()).then(|| function.set_opcode(load, extending))
}

/// The lifetime markers that would crash llc's stack colouring, in a function that is ready for its selector.
///
/// llc finds the `alloca` behind a stack object by its name. Those that clang and llc's own passes make have none.
pub fn markers_of_unnamed_objects(function: &Function) -> Vec<Inst> {
    let is_unnamed = |slot: StackSlot| function[slot].name.is_none();
    let has_module = function.signature().is_none() && function.settings().subtarget.is_some();
    if !function.is_legalized() || !has_module || !function.stack_slots().any(is_unnamed) {
        return Vec::new();
    }
    let is_marker = |&inst: &Inst| matches!(function.opcode(inst), LIFETIME_START | LIFETIME_END);
    let marks_unnamed =
        |&inst: &Inst| matches!(function[inst].attr(), Attr::StackSlot(slot) if is_unnamed(slot));
    function.all_insts().filter(is_marker).filter(marks_unnamed).collect()
}
