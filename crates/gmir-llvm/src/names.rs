//! What the name of a target instruction tells.

use gmir_ir::split_verbatim;

/// How the names start of the generic opcodes that targets add before their legalizer has run.
const EARLY_TARGET_OPCODES: [&str; 13] = [
    "G_ADD_LOW",
    "G_AMDGPU_",
    "G_DUP",
    "G_READ_VLENB",
    "G_SADDL",
    "G_SDOT",
    "G_SI_",
    "G_SMULL",
    "G_UADDL",
    "G_UDOT",
    "G_UMULL",
    "G_USDOT",
    "G_VMCLR_VL",
];

/// The unconditional jumps of AArch64, RISC-V and x86, and PowerPC's return.
const JUMPS: [&str; 8] = ["B", "BR", "PseudoBR", "PseudoBRIND", "JMP_1", "JMP_4", "JMP64r", "BLR8"];

/// Whether `name` is a generic opcode that some target adds before its legalizer has run.
pub fn is_early_target_opcode(name: &str) -> bool {
    EARLY_TARGET_OPCODES.iter().any(|start| name.starts_with(start))
}

/// Whether the instruction kept as `text` is a return, a tail call or a jump, which only its name can tell.
pub fn never_falls_through(text: &str) -> bool {
    split_verbatim(text).is_some_and(|(name, _)| {
        JUMPS.contains(&name) || ["RET", "Ret", "TAIL", "ENDPGM"].iter().any(|part| name.contains(part))
    })
}
