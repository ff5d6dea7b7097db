//! Building a machine instruction that LLVM's selector has no pattern for.

use gmir_ir::opcodes::TARGET;
use gmir_ir::{Attr, Reg};
use gmir_legalize::{Expander, Operation};

/// Copies each of `inputs` to its physical register, and builds `text` with the memory access of `op`.
///
/// The expansion must have left any call sequence.
pub(crate) fn access_memory(x: &mut Expander<'_>, op: &Operation, inputs: &[(Reg, &str)], text: &str) {
    for &(value, register) in inputs {
        x.copy_to_physical(value, register);
    }
    let (access, text) = (x.access(op), x.function_mut().intern_text(text));
    x.op_inst(TARGET, &[], Attr::Verbatim(text), &[access]);
}
