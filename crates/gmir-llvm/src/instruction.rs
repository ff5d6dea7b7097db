//! Target instructions, which the IR carries as text.

use crate::Architecture::{self, *};
use crate::Register;
use crate::lexer::{Tokens, unquoted};
use alloc::borrow::Cow;
use alloc::vec::Vec;
use gmir_ir::opcodes::{CALL_FRAME_DESTROY, CALL_FRAME_SETUP, DEBUG, G_VASTART};
use gmir_ir::{Attr, Function, Inst, Opcode, SymbolKind, split_verbatim};

/// What a target instruction does.
#[derive(Clone, Debug)]
pub enum Action<'t> {
    /// It only marks a place.
    Nothing,
    /// It makes room for so many bytes of arguments on the stack.
    OpenCall(u32),
    /// It calls.
    Call(Call<'t>),
    /// It returns these registers.
    Return(Vec<Register>),
}

/// A call or a tail call.
#[derive(Clone, Debug)]
pub struct Call<'t> {
    /// The callee. Without one, the instruction's input is the address.
    pub callee: Option<(Cow<'t, str>, SymbolKind)>,
    /// The registers that it reads.
    pub arguments: Vec<Register>,
    /// The registers that it writes, unless it is a tail call.
    pub results: Option<Vec<Register>>,
}

/// The opcode that stands for the target instruction `name`, if passes must tell it from others.
pub fn opcode_for(name: &str) -> Option<Opcode> {
    let by_prefix =
        [("DBG_", DEBUG), ("ADJCALLSTACKDOWN", CALL_FRAME_SETUP), ("ADJCALLSTACKUP", CALL_FRAME_DESTROY)];
    by_prefix.into_iter().find(|(prefix, _)| name.starts_with(prefix)).map(|(_, opcode)| opcode)
}

/// Whether `inst` may reach stack objects whose addresses are in none of its registers.
///
/// A `va_list` is made to point at the objects in which a variadic function has saved its registers.
#[inline]
pub fn reaches_stack_objects(function: &Function, inst: Inst) -> bool {
    match function[inst].attr() {
        Attr::Verbatim(text) => function.opcode(inst) != DEBUG && function[text].contains("%stack."),
        _ => function.opcode(inst) == G_VASTART,
    }
}

/// Tells the machine from the calls and returns of `function`, or failing that from its registers.
pub fn architecture_of(function: &Function) -> Architecture {
    let texts = || {
        function.all_insts().filter_map(|inst| match function[inst].attr() {
            Attr::Verbatim(text) | Attr::Operand(text) => Some(&function[text]),
            _ => None,
        })
    };
    let by_opcode = texts().find_map(|text| match split_verbatim(text)? {
        ("RET", operands) if operands.contains("$lr") => Some(AArch64),
        ("RET" | "RET64" | "CALL64pcrel32" | "CALL64r" | "TCRETURNdi64" | "TCRETURNri64", _) => Some(X86_64),
        ("RET_ReallyLR" | "BL" | "BLR" | "TCRETURNdi" | "TCRETURNri", _) => Some(AArch64),
        (opcode, _) => opcode.starts_with("Pseudo").then_some(RiscV64),
    });
    let knows_all = |&architecture: &Architecture| {
        texts().filter(|text| text.starts_with('$')).all(|name| Register::named(architecture, name).is_some())
    };
    by_opcode.or_else(|| [RiscV64, X86_64].into_iter().find(knows_all)).unwrap_or(AArch64)
}

/// What the target instruction `text` does, if it is a marker or part of a call or a return.
pub fn action(architecture: Architecture, text: &str) -> Option<Action<'_>> {
    let (opcode, operands) = split_verbatim(text)?;
    let registers = |defines: bool| {
        let operands = operands.split(',').filter(|operand| operand.contains("implicit-def") == defines);
        let named = operands
            .filter(|operand| !operand.contains(['@', '&']))
            .filter_map(|text| Register::named(architecture, text));
        named.filter(|&register| register != Register::StackPointer).collect()
    };
    let call =
        |results| Action::Call(Call { callee: first_symbol(operands), arguments: registers(false), results });
    Some(match opcode {
        "CFI_INSTRUCTION" | "FAKE_USE" => Action::Nothing,
        "ADJCALLSTACKUP" | "ADJCALLSTACKUP64" => Action::Nothing,
        "ADJCALLSTACKDOWN" | "ADJCALLSTACKDOWN64" => {
            Action::OpenCall(operands.split(',').next()?.trim().parse::<u16>().ok()?.into())
        }
        "BL" | "BLR" | "PseudoCALL" | "PseudoCALLIndirect" | "CALL64pcrel32" | "CALL64r" => {
            call(Some(registers(true)))
        }
        "TCRETURNdi" | "TCRETURNri" | "PseudoTAIL" | "PseudoTAILIndirect" | "TCRETURNdi64"
        | "TCRETURNri64" => call(None),
        "RET_ReallyLR" | "PseudoRET" | "RET" | "RET64" => Action::Return(registers(false)),
        _ => return None,
    })
}

/// The first symbol that `text` names.
pub fn first_symbol(text: &str) -> Option<(Cow<'_, str>, SymbolKind)> {
    let (sigil, name) = Tokens::new(text).find(|word| word.starts_with(['@', '&']))?.split_at(1);
    Some((unquoted(name)?, if sigil == "@" { SymbolKind::Global } else { SymbolKind::External }))
}
