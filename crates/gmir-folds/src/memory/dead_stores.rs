//! Stores that nothing can read.

use super::search::{MAX_INSTRUCTIONS, earlier, has_earlier_access, nearest_store_size, touches_memory};
use super::{Transfer, instances};
use crate::routine::{Routine, require, wait_for};
use gmir_combine::{Access, CombinerHelper, Filter, RuleSet, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Inst, Properties};

pub(super) fn rules() -> RuleSet {
    RuleSet::new().with(STORE_OF_UNDEF).with(OVERWRITTEN_STORE).with(UNREAD_STORE)
}

const WRITES: &[Shape] = &[
    Shape::new(G_STORE),
    Shape::new(G_MEMSET),
    Shape::new(G_BZERO),
    Shape::new(G_MEMCPY),
    Shape::new(G_MEMCPY_INLINE),
    Shape::new(G_MEMMOVE),
];

const STORE_OF_UNDEF: Routine = Routine {
    name: "store_of_undef",
    shapes: &[Shape::new(G_STORE).input(0, Filter::Def(G_IMPLICIT_DEF))],
    combine: store_of_undef,
    instance: instances::accesses,
};

/// The undef may as well pick what memory holds already.
fn store_of_undef(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    function.def_if(function.inputs(root)[0], G_IMPLICIT_DEF)?;
    // A store of part of a byte also clears the rest of it.
    Transfer::of(function, root).filter(|store| store.bits().is_multiple_of(8))?;
    require(helper.erase(root))
}

const OVERWRITTEN_STORE: Routine = Routine {
    name: "overwritten_store",
    shapes: WRITES,
    combine: overwritten_store,
    instance: instances::accesses,
};

/// Removes the earlier writes of the block that the root covers, as far back as nothing may read them.
fn overwritten_store(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    if let (G_STORE, &[_, pointer]) = (function.opcode(root), function.inputs(root)) {
        let is_write = |user| {
            function.info(user).has(Properties::STORES) && function.block_of(user) == function.block_of(root)
        };
        let is_narrower = |size| size < function.memory_operands(root)[0].ty.bytes();
        require(
            has_earlier_access(helper, root, pointer, is_write)
                || nearest_store_size(function, root).is_some_and(is_narrower),
        )?;
    }
    let access = Access::written_by(function, root)?;
    require(function.opcode(root) == G_STORE || !helper.may_read(root, &access))?;
    let limit = access.address.base_register().and_then(|base| function.def(base));
    let (mut dead, mut is_read) = (smallvec::SmallVec::<[Inst; 8]>::new(), false);
    let related = earlier(function, root).take(MAX_INSTRUCTIONS).take_while(|&inst| Some(inst) != limit);
    for inst in related.filter(|&inst| touches_memory(function, inst)) {
        let written = Access::written_by(function, inst);
        if written.is_some_and(|written| written.position_in(&access).is_some()) {
            // The load that is in the way may die.
            if wait_for(helper, !is_read).is_none() {
                break;
            }
            dead.push(inst);
        } else if written.is_some() && function.opcode(inst) == G_STORE {
            continue;
        } else if !is_read || function.has_effects(inst) {
            let reads = helper.may_read(inst, &access);
            if reads && function.has_effects(inst) {
                break;
            }
            is_read |= reads;
        }
    }
    require(!dead.is_empty() && dead.into_iter().all(|inst| helper.erase(inst)))
}

const UNREAD_STORE: Routine =
    Routine { name: "unread_store", shapes: WRITES, combine: unread_store, instance: instances::accesses };

/// A write to a private stack object goes once the object's last load has.
fn unread_store(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    require(function.stack_slots().len() > 0)?;
    let access = Access::written_by(function, root)?;
    require(access.address.is_on_stack(function))?;
    wait_for(helper, helper.is_sweep_over() && helper.is_never_read(&access))?;
    require(helper.erase(root))
}
