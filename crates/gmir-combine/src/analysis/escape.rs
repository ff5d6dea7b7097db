//! Which stack objects are reached only by the function's own plain accesses, at addresses that name them.

use super::alias::Access;
use alloc::vec::Vec;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, EntityRef, Flags, Function, Inst, Reg, StackSlot, StackSlotKind};
use gmir_llvm::instruction::reaches_stack_objects;

/// How many additions may stand between an object and an address that names it.
const MAX_ADDITIONS: usize = 6;

/// How many users of an object are looked at before the whole function is.
const FIRST_USERS: usize = 32;

/// A local stack object, and perhaps a register that holds its address.
#[derive(Clone, Copy)]
pub(super) struct StackObject {
    pub(super) slot: StackSlot,
    address: Option<Reg>,
}

impl From<StackSlot> for StackObject {
    fn from(slot: StackSlot) -> Self {
        Self { slot, address: None }
    }
}

/// What is done with an object, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    Written,
    Read,
    Escaped,
}

/// The usage of each stack object. It is empty until the first question, and then only grows.
#[derive(Default)]
pub(super) struct Escapes {
    usages: Vec<Usage>,
}

impl Escapes {
    pub(super) fn clear(&mut self) {
        self.usages.clear();
    }

    pub(super) fn has_escaped(&mut self, function: &Function, object: StackObject) -> bool {
        self.usage(function, object) == Usage::Escaped
    }

    pub(super) fn is_read(&mut self, function: &Function, object: StackObject) -> bool {
        self.usage(function, object) != Usage::Written
    }

    fn usage(&mut self, function: &Function, StackObject { slot, address }: StackObject) -> Usage {
        // Most objects are in memory just so that a callee can be given them, and that spares the search.
        let is_passed = |user| matches!(function.opcode(user), COPY_TO_PHYSICAL | G_CALL);
        if self.usages.is_empty()
            && address.is_some_and(|address| function.users(address).take(FIRST_USERS).any(is_passed))
        {
            return Usage::Escaped;
        }
        if self.usages.len() < function.stack_slots().len() {
            self.usages.resize(function.stack_slots().len(), Usage::Written);
            (0..function.inst_capacity()).for_each(|index| self.notice(function, Inst::new(index)));
        }
        self.usages[slot.index()]
    }

    /// Takes account of `inst`, which is new or has changed.
    #[inline]
    pub(super) fn notice(&mut self, function: &Function, inst: Inst) {
        if self.usages.is_empty() {
            return;
        }
        if function.opcode(inst) == DEBUG {
            return;
        }
        if reaches_stack_objects(function, inst) {
            self.usages.fill(Usage::Escaped);
        }
        for (position, &input) in function.inputs(inst).iter().enumerate() {
            if let Some(StackObject { slot, .. }) = stack_object(function, input)
                && let Some(usage) = self.usages.get_mut(slot.index())
            {
                *usage = usage_by(function, inst, position).max(*usage);
            }
        }
    }
}

/// What `inst` does with the object that its input at `position` points into.
fn usage_by(function: &Function, inst: Inst, position: usize) -> Usage {
    match (function.opcode(inst), position) {
        (G_PTR_ADD, _) if stack_object(function, function.results(inst)[0]).is_some() => Usage::Written,
        (G_STORE, 0) => Usage::Escaped,
        (G_STORE, _) | (_, 0) if Access::written_by(function, inst).is_some() => Usage::Written,
        _ if Access::read_by(function, inst).is_some() => Usage::Read,
        _ => Usage::Escaped,
    }
}

/// The local object that `pointer` certainly points into.
#[inline]
pub(super) fn stack_object(function: &Function, mut pointer: Reg) -> Option<StackObject> {
    for _ in 0..=MAX_ADDITIONS {
        let def = function.def(pointer)?;
        match (function.opcode(def), function[def].attr()) {
            (G_FRAME_INDEX, Attr::StackSlot(slot)) => {
                return (function[slot].kind == StackSlotKind::Local)
                    .then_some(StackObject { slot, address: Some(pointer) });
            }
            (G_PTR_ADD, _) => {
                // A computed offset may be the distance to another object, unless the addition promises not.
                let inputs = function.inputs(def);
                let stays = function[def].flags().contains(Flags::IN_BOUNDS)
                    || function.def_opcode(inputs[1]) == G_CONSTANT;
                pointer = stays.then_some(inputs[0])?;
            }
            _ => return None,
        }
    }
    None
}
