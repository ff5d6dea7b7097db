//! Where llc does not mean what it writes, or cannot read what it wrote.

use crate::{Architecture, System, Triple};
use alloc::{format, string::String, vec::Vec};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Function, Goal, Inst, StackSlot, StackSlotKind};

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

/// How a call names a library routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoutineName {
    /// As `&memcpy`, which is what gmir works with.
    External,
    /// As `<mcsymbol memcpy>`, which is what llc's outliner needs.
    Assembler,
}

/// The calls that llc may outline, each with the text in which it names its routine in the `wanted` way.
///
/// llc frees an external name with the function that it was read in, so an outlined call would name garbage.
pub fn renamed_calls(function: &Function, wanted: RoutineName) -> Vec<(Inst, String)> {
    let settings = function.settings();
    let subtarget = settings.subtarget.as_ref().filter(|_| settings.goal == Goal::Size);
    let triple = subtarget.and_then(|subtarget| Triple::parse(subtarget.triple.as_ref()?));
    let Some(triple) = triple.filter(|triple| triple.architecture != Architecture::X86_64) else {
        return Vec::new();
    };
    let symbol = if triple.system == Some(System::Apple) { " <mcsymbol _" } else { " <mcsymbol " };
    let [(opens, closes), (new_opens, new_closes)] = match wanted {
        RoutineName::Assembler => [(" &", ","), (symbol, ">,")],
        RoutineName::External => [(symbol, ">,"), (" &", ",")],
    };
    let renamed = |inst: Inst| {
        let Attr::Verbatim(text) = function[inst].attr() else { return None };
        let (head, rest) = function[text].split_once(opens)?;
        let (name, tail) = rest.split_once(closes)?;
        let is_call = matches!(head.split(' ').next()?, "BL" | "TCRETURNdi" | "PseudoCALL" | "PseudoTAIL");
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        (is_call && is_plain).then(|| (inst, format!("{head}{new_opens}{name}{new_closes}{tail}")))
    };
    function.all_insts().filter_map(renamed).collect()
}

/// Gives each of the [`renamed_calls`] its text.
pub fn rename_calls(function: &mut Function, calls: &[(Inst, String)]) {
    for (call, text) in calls {
        let text = function.intern_text(text);
        function.set_attr(*call, Attr::Verbatim(text));
    }
}
