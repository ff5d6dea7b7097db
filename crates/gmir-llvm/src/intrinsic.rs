//! Calls of LLVM's intrinsics, which the IR carries as text.

use gmir_ir::{Attr, Function, Inst};

/// Whether `inst` copies a `va_list`.
pub fn is_va_copy(function: &Function, inst: Inst) -> bool {
    matches!(function[inst].attr(), Attr::Verbatim(text) if function[text].contains("intrinsic(@llvm.va_copy"))
}
