//! Target instructions, which the IR carries as text.

use gmir_ir::Opcode;
use gmir_ir::opcodes::{CALL_FRAME_DESTROY, CALL_FRAME_SETUP, DEBUG};

/// The opcode that stands for the target instruction `name`, if passes must tell it from others.
pub fn opcode_for(name: &str) -> Option<Opcode> {
    let by_prefix =
        [("DBG_", DEBUG), ("ADJCALLSTACKDOWN", CALL_FRAME_SETUP), ("ADJCALLSTACKUP", CALL_FRAME_DESTROY)];
    by_prefix.into_iter().find(|(prefix, _)| name.starts_with(prefix)).map(|(_, opcode)| opcode)
}
