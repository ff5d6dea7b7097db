//! Reading the physical registers and the target instructions that make up LLVM's calls and returns.

use gmir_ir::{Attr, Function, SymbolKind, split_verbatim};

/// A machine with 64-bit registers whose calling convention is known.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Machine {
    AArch64,
    RiscV,
    X86_64,
}

/// A register that passes values, under its position in the convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Register {
    Integer(u8),
    Float(u8),
    StackPointer,
}

/// The x86 registers that pass values, each under all of its names. The last only returns them.
const X86_NAMES: [[&str; 4]; 7] = [
    ["rdi", "edi", "di", "dil"],
    ["rsi", "esi", "si", "sil"],
    ["rdx", "edx", "dx", "dl"],
    ["rcx", "ecx", "cx", "cl"],
    ["r8", "r8d", "r8w", "r8b"],
    ["r9", "r9d", "r9w", "r9b"],
    ["rax", "eax", "ax", "al"],
];

/// What a target instruction does.
pub(super) enum Action<'t> {
    Nothing,
    /// Makes room for so many bytes of arguments on the stack.
    OpenCall(u32),
    Call(Call<'t>),
    Return(Vec<Register>),
}

pub(super) struct Call<'t> {
    /// Without one, the instruction's input is the address.
    pub(super) callee: Option<(&'t str, SymbolKind)>,
    pub(super) arguments: Vec<Register>,
    /// A tail call lists none.
    pub(super) results: Option<Vec<Register>>,
}

impl Machine {
    /// Tells the machine from the calls and returns of `function`, or failing that from its registers.
    pub(super) fn of(function: &Function) -> Self {
        let texts = || {
            function.all_insts().filter_map(|inst| match function[inst].attr() {
                Attr::Verbatim(text) | Attr::Operand(text) => Some(&function[text]),
                _ => None,
            })
        };
        let by_opcode = texts().find_map(|text| match split_verbatim(text)? {
            ("RET", operands) if operands.contains("$lr") => Some(Self::AArch64),
            ("RET" | "RET64" | "CALL64pcrel32" | "CALL64r" | "TCRETURNdi64" | "TCRETURNri64", _) => {
                Some(Self::X86_64)
            }
            ("RET_ReallyLR" | "BL" | "BLR" | "TCRETURNdi" | "TCRETURNri", _) => Some(Self::AArch64),
            (opcode, _) => opcode.starts_with("Pseudo").then_some(Self::RiscV),
        });
        let knows_all = |machine: &Self| {
            texts().filter(|text| text.starts_with('$')).all(|name| machine.register(name).is_some())
        };
        by_opcode.or_else(|| [Self::RiscV, Self::X86_64].into_iter().find(knows_all)).unwrap_or(Self::AArch64)
    }

    /// How many integer registers are used before the stack is.
    pub(super) fn integer_arguments(self) -> u8 {
        if self == Self::X86_64 { 6 } else { 8 }
    }

    /// The register that `text` ends by naming.
    pub(super) fn register(self, text: &str) -> Option<Register> {
        let name = text.rsplit_once('$')?.1.split([':', ' ', '(']).next()?;
        let (prefix, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
        let number = rest.split('_').next()?.parse::<u8>().ok();
        Some(match (self, prefix, number) {
            (Self::AArch64, "sp", _) | (Self::RiscV, "x", Some(2)) | (Self::X86_64, "rsp", _) => {
                Register::StackPointer
            }
            // The ninth is the address for a large result.
            (Self::AArch64, "x" | "w", Some(number @ ..=8)) => Register::Integer(number),
            (Self::AArch64, "h" | "s" | "d" | "q", Some(number @ ..8)) => Register::Float(number),
            (Self::RiscV, "x", Some(number @ 10..18)) => Register::Integer(number - 10),
            (Self::RiscV, "f", Some(number @ 10..18)) => Register::Float(number - 10),
            (Self::X86_64, "xmm", Some(number @ ..8)) => Register::Float(number),
            (Self::X86_64, ..) => {
                Register::Integer(X86_NAMES.iter().position(|names| names.contains(&name))? as u8)
            }
            _ => return None,
        })
    }

    /// What the target instruction `text` does, if it is a marker or part of a call or a return.
    pub(super) fn action(self, text: &str) -> Option<Action<'_>> {
        let (opcode, operands) = split_verbatim(text)?;
        let registers = |defines: bool| {
            let operands = operands.split(',').filter(|operand| operand.contains("implicit-def") == defines);
            let named = operands
                .filter(|operand| !operand.contains(['@', '&']))
                .filter_map(|text| self.register(text));
            named.filter(|&register| register != Register::StackPointer).collect()
        };
        let call =
            |results| Action::Call(Call { callee: callee(operands), arguments: registers(false), results });
        Some(match opcode {
            "LIFETIME_START" | "LIFETIME_END" | "EH_LABEL" | "CFI_INSTRUCTION" | "FAKE_USE" => {
                Action::Nothing
            }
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
}

/// The first symbol among `operands`.
fn callee(operands: &str) -> Option<(&str, SymbolKind)> {
    let (sigil, name) = operands[operands.find(['@', '&'])?..].split_at(1);
    let name = name
        .strip_prefix('"')
        .map_or_else(|| name.split([',', ' ']).next(), |rest| rest.split('"').next())?;
    Some((name, if sigil == "@" { SymbolKind::Global } else { SymbolKind::External }))
}
