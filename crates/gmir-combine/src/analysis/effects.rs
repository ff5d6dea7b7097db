//! What an instruction may read, write or end. Every question about memory is answered from here.

use super::Access;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Function, Inst, Properties, StackSlot};

/// A part of memory.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Reach {
    /// None of it.
    Nothing,
    /// The bytes of one access.
    Bytes(Access),
    /// One stack object.
    Object(StackSlot),
    /// All but the stack objects whose addresses stay private.
    Exposed,
    /// All of it.
    Everything,
}

/// What an instruction may do to memory.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Effects {
    /// What it may notice the contents of.
    pub reads: Reach,
    /// What it may change the contents of.
    pub writes: Reach,
    /// What may no longer be accessed after it.
    pub ends: Reach,
}

impl Effects {
    const NONE: Self = Self { reads: Reach::Nothing, writes: Reach::Nothing, ends: Reach::Nothing };
    const OF_CALL: Self = Self { reads: Reach::Exposed, writes: Reach::Exposed, ends: Reach::Exposed };
    /// A handler sees memory as it stands. And what follows a check may be safe only there, so nothing moves past one.
    const OF_CHECK: Self = Self { reads: Reach::Exposed, writes: Reach::Nothing, ends: Reach::Everything };

    /// Whether `inst` can have any. It is the quickest way to pass over most instructions.
    #[inline]
    pub fn are_possible(function: &Function, inst: Inst) -> bool {
        function.has(inst, Properties::LOADS.union(Properties::STORES).union(Properties::EFFECTS))
    }

    /// The effects of `inst`. One that is not known to have fewer has them all.
    #[inline(always)]
    pub fn of(function: &Function, inst: Inst) -> Self {
        if !Self::are_possible(function, inst) {
            return Self::NONE;
        }
        match (function.opcode(inst), function[inst].attr()) {
            (G_PREFETCH, _) => Self::NONE,
            // Another object may have had the bytes since the last life.
            (LIFETIME_START, Attr::StackSlot(slot)) => Self { writes: Reach::Object(slot), ..Self::NONE },
            (LIFETIME_END, Attr::StackSlot(slot)) => Self { ends: Reach::Object(slot), ..Self::NONE },
            // The register may be the stack pointer.
            (COPY_TO_PHYSICAL, _) => Self { ends: Reach::Exposed, ..Self::NONE },
            // The landing pad sees memory as the call leaves it, and not as the block does.
            (G_INVOKE_REGION_START, _) => Self { reads: Reach::Everything, ..Self::NONE },
            (G_TRAP_IF | G_CHECKED_SDIV | G_CHECKED_UDIV | G_CHECKED_SREM | G_CHECKED_UREM, _)
            | (G_CHECKED_FPTOSI | G_CHECKED_FPTOUI, _) => Self::OF_CHECK,
            (opcode, _) if Access::is_opcode(opcode) => Self::of_access(function, inst),
            _ => Self::OF_CALL,
        }
    }

    fn of_access(function: &Function, inst: Inst) -> Self {
        let reach = |access: Option<Access>| access.map_or(Reach::Nothing, Reach::Bytes);
        let read = (function.opcode(inst) != G_STORE).then(|| Access::read_by(function, inst)).flatten();
        let written =
            function.has(inst, Properties::STORES).then(|| Access::written_by(function, inst)).flatten();
        match (read, written) {
            (None, None) if let Some(access) = Access::trapping(function, inst) => {
                Self { writes: reach((function.opcode(inst) == G_STORE).then_some(access)), ..Self::OF_CHECK }
            }
            // A volatile or atomic access may let another thread's through, so it is like a call.
            (None, None) => Self::OF_CALL,
            _ => Self { reads: reach(read), writes: reach(written), ends: Reach::Nothing },
        }
    }
}

/// Whether `inst` only marks where the life of a stack object starts or ends.
pub fn is_lifetime_marker(function: &Function, inst: Inst) -> bool {
    matches!(function.opcode(inst), LIFETIME_START | LIFETIME_END)
}
