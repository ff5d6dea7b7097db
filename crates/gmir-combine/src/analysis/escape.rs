//! Which stack objects are reached only by the function's own plain accesses, at addresses that name them.

use super::alias::Access;
use alloc::vec::Vec;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, EntityRef, Flags, Function, Inst, Reg, StackSlot, StackSlotKind, Use};
use gmir_llvm::instruction::reaches_stack_objects;

/// How many additions may stand between an object and an address that names it.
const MAX_ADDITIONS: usize = 6;

/// What is done with an object, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    Written,
    Read,
    Escaped,
}

/// The usage of each stack object. It is empty until the first question, and then only grows.
#[derive(Default)]
pub(crate) struct Escapes {
    usages: Vec<Usage>,
    /// How many have not escaped.
    private: usize,
}

impl Escapes {
    pub(super) fn clear(&mut self) {
        self.usages.clear();
        self.private = 0;
    }

    #[inline]
    pub(crate) fn has_escaped(&mut self, function: &Function, object: StackSlot) -> bool {
        self.prepare(function);
        self.usages[object.index()] == Usage::Escaped
    }

    pub(crate) fn is_read(&mut self, function: &Function, object: StackSlot) -> bool {
        self.prepare(function);
        self.usages[object.index()] != Usage::Written
    }

    /// How many objects have not escaped.
    #[inline]
    pub(super) fn private_count(&mut self, function: &Function) -> usize {
        self.prepare(function);
        self.private
    }

    #[inline]
    fn prepare(&mut self, function: &Function) {
        if self.usages.len() < function.stack_slots().len() {
            self.compute(function);
        }
    }

    fn compute(&mut self, function: &Function) {
        self.usages.clear();
        self.usages.resize(function.stack_slots().len(), Usage::Written);
        self.private = self.usages.len();
        function.regs_defined_by(G_FRAME_INDEX).for_each(|address| self.follow(function, address));
        if self.private > 0 && function.all_insts().any(|inst| reaches_stack_objects(function, inst)) {
            self.expose_all();
        }
    }

    /// Takes account of the uses of `address`, and of the addresses in the same object that are computed from it.
    fn follow(&mut self, function: &Function, address: Reg) {
        let Some(object) = stack_object(function, address) else { return };
        for Use { user, position } in function.uses(address) {
            self.raise(object, usage_by(function, user, position));
            if self.usages[object.index()] == Usage::Escaped {
                return;
            }
            if function.opcode(user) == G_PTR_ADD {
                self.follow(function, function.results(user)[0]);
            }
        }
    }

    fn raise(&mut self, object: StackSlot, usage: Usage) {
        if let Some(known) = self.usages.get_mut(object.index()).filter(|known| **known < usage) {
            *known = usage;
            self.private -= usize::from(usage == Usage::Escaped);
        }
    }

    fn expose_all(&mut self) {
        self.usages.fill(Usage::Escaped);
        self.private = 0;
    }

    /// Takes account of `inst`, which is new or has changed, and says whether an object has escaped through it.
    #[inline]
    pub(super) fn notice(&mut self, function: &Function, inst: Inst) -> bool {
        self.private > 0 && self.examine(function, inst)
    }

    fn examine(&mut self, function: &Function, inst: Inst) -> bool {
        let before = self.private;
        if reaches_stack_objects(function, inst) {
            self.expose_all();
        } else if function.opcode(inst) != DEBUG {
            for (position, &input) in function.inputs(inst).iter().enumerate() {
                if let Some(object) = stack_object(function, input) {
                    self.raise(object, usage_by(function, inst, position));
                }
            }
        }
        self.private < before
    }
}

/// What `inst` does with the object that its input at `position` points into.
fn usage_by(function: &Function, inst: Inst, position: usize) -> Usage {
    match (function.opcode(inst), position) {
        (G_PTR_ADD, _) if stack_object(function, function.results(inst)[0]).is_some() => Usage::Written,
        (G_STORE, 0) => Usage::Escaped,
        (opcode, _) if !Access::is_opcode(opcode) => Usage::Escaped,
        (G_STORE, _) | (_, 0) if Access::written_by(function, inst).is_some() => Usage::Written,
        _ if Access::read_by(function, inst).is_some() => Usage::Read,
        _ => Usage::Escaped,
    }
}

/// The local object that `pointer` certainly points into.
pub(super) fn stack_object(function: &Function, mut pointer: Reg) -> Option<StackSlot> {
    for _ in 0..=MAX_ADDITIONS {
        let def = function.def(pointer)?;
        match (function.opcode(def), function[def].attr()) {
            (G_FRAME_INDEX, Attr::StackSlot(slot)) => {
                return (function[slot].kind == StackSlotKind::Local).then_some(slot);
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
