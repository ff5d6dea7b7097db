//! Physical registers.

use crate::Architecture::{self, *};

/// A register that passes values, under its position in the calling convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Register {
    /// One for integers and pointers.
    Integer(u8),
    /// One for floats and vectors.
    Float(u8),
    /// The stack pointer.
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

impl Register {
    /// The register that `text` ends by naming, if it passes values or is the stack pointer.
    pub fn named(architecture: Architecture, text: &str) -> Option<Self> {
        let name = text.rsplit_once('$')?.1.split([':', ' ', '(']).next()?;
        let (prefix, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
        let number = rest.split('_').next()?.parse::<u8>().ok();
        Some(match (architecture, prefix, number) {
            (AArch64, "sp", _) | (RiscV64 | RiscV32, "x", Some(2)) | (X86_64, "rsp", _) => Self::StackPointer,
            // The ninth is the address for a large result.
            (AArch64, "x" | "w", Some(number @ ..=8)) => Self::Integer(number),
            (AArch64, "h" | "s" | "d" | "q", Some(number @ ..8)) => Self::Float(number),
            (RiscV64 | RiscV32, "x", Some(number @ 10..18)) => Self::Integer(number - 10),
            (RiscV64 | RiscV32, "f", Some(number @ 10..18)) => Self::Float(number - 10),
            (X86_64, "xmm", Some(number @ ..8)) => Self::Float(number),
            (X86_64, ..) => Self::Integer(X86_NAMES.iter().position(|names| names.contains(&name))? as u8),
            _ => return None,
        })
    }

    /// Whether it is one for floats and vectors.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    /// How many integer registers pass arguments before the stack does.
    pub fn integer_arguments(architecture: Architecture) -> u8 {
        if architecture == X86_64 { 6 } else { 8 }
    }
}
