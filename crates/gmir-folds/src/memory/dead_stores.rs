//! Stores that nothing can read.

use super::search::{
    Blocks, MAX_INSTRUCTIONS, MAX_USERS, add_blocks, earlier, has_earlier_access, nearest_store_size,
};
use super::{Transfer, instances};
use crate::routine::{Routine, require, wait_for};
use core::iter::successors;
use gmir_combine::{Access, CombinerHelper, Effects, Filter, Hints, RuleSet, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Inst, Properties};

pub(super) fn rules() -> RuleSet {
    RuleSet::new()
        .with(STORE_OF_UNDEF)
        .with(OVERWRITTEN_STORE)
        .with(STORE_OVERWRITTEN_LATER)
        .with(UNREAD_STORE)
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
            function.has(user, Properties::STORES) && function.block_of(user) == function.block_of(root)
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
    for inst in related.filter(|&inst| {
        Effects::are_possible(function, inst) && !access.is_in_other_region_than(function, inst)
    }) {
        let written = Access::written_by(function, inst);
        if let Some(covered) = written.filter(|written| written.position_in(&access).is_some()) {
            // The load that is in the way may die.
            if wait_for(helper, !is_read).is_none() {
                break;
            }
            dead.push(inst);
            // That write has had its own turn at what lies beyond.
            if covered.size == access.size {
                break;
            }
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

const STORE_OVERWRITTEN_LATER: Routine = Routine {
    name: "store_overwritten_later",
    shapes: &[Shape::new(G_STORE).when(Hints::SHARED_SECOND)],
    combine: store_overwritten_later,
    instance: instances::accesses,
};

/// Removes a store to the root's address from a block above it, if every path from there overwrites it unread.
fn store_overwritten_later(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let (block, pointer) = (function.block_of(root), function.inputs(root)[1]);
    require((2..=MAX_USERS).contains(&function.use_count(pointer)))?;
    let is_other_store = |&user: &Inst| function.opcode(user) == G_STORE && function.block_of(user) != block;
    let dead = function.users(pointer).filter(is_other_store).find(|&store| {
        helper.retry_if_edges_change();
        helper.dominators().dominates(function.block_of(store), block)
            && is_always_overwritten(helper, store).is_some()
    })?;
    require(helper.erase(dead))
}

fn is_always_overwritten(helper: &CombinerHelper<'_>, store: Inst) -> Option<()> {
    let function = helper.function();
    let access = Access::written_by(function, store)?;
    // Past its definition, the base is another address.
    let limit = access.address.base_register().and_then(|base| function.def(base));
    let (mut blocks, mut scanned, mut budget) = (Blocks::new(), 0, MAX_INSTRUCTIONS);
    let (mut block, mut first) = (function.block_of(store), function.next_inst(store));
    loop {
        require(function.successors(block).iter().all(|&successor| !function.label(successor).is_pinned))?;
        let mut is_covered = false;
        for inst in
            successors(first, |&inst| function.next_inst(inst)).filter(|&inst| function.opcode(inst) != DEBUG)
        {
            budget -= 1;
            wait_for(helper, budget > 0)?;
            require(Some(inst) != limit)?;
            if !Effects::are_possible(function, inst) {
                continue;
            }
            if helper.may_read(inst, &access) {
                helper.retry_if_changed(inst);
                return None;
            }
            is_covered =
                Access::written_by(function, inst).is_some_and(|later| access.position_in(&later).is_some());
            if is_covered {
                break;
            }
        }
        if !is_covered {
            require(!function.successors(block).is_empty())?;
            add_blocks(helper, &mut blocks, function.successors(block))?;
        }
        let Some(&next) = blocks.get(scanned) else { return Some(()) };
        (block, first, scanned) = (next, function.first_inst(next), scanned + 1);
    }
}

const UNREAD_STORE: Routine =
    Routine { name: "unread_store", shapes: WRITES, combine: unread_store, instance: instances::accesses };

/// A write to a private stack object goes once the object's last load has.
fn unread_store(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    require(function.stack_slots().len() > 0)?;
    let pointer = function.inputs(root)[usize::from(function.opcode(root) == G_STORE)];
    require(matches!(function.def_opcode(pointer), G_FRAME_INDEX | G_PTR_ADD))?;
    let access = Access::written_by(function, root)?;
    require(access.address.is_on_stack(function))?;
    wait_for(helper, helper.is_sweep_over() && helper.is_never_read(&access))?;
    require(helper.erase(root))
}
