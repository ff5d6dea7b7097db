//! Stores that nothing can read.

use super::{Transfer, instances};
use crate::routine::{Routine, require, wait_for};
use core::iter::successors;
use gmir_combine::{Access, CombinerHelper, Effects, Filter, Hints, RuleSet, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Block, Inst};

pub(super) fn rules() -> RuleSet {
    RuleSet::new()
        .with(STORE_OF_UNDEF)
        .with(OVERWRITTEN_STORE)
        .with(STORE_OVERWRITTEN_LATER)
        .with(UNREAD_STORE)
}

const fn writes_when(hints: Hints) -> [Shape; 6] {
    [
        Shape::new(G_STORE).when(hints),
        Shape::new(G_MEMSET).when(hints),
        Shape::new(G_BZERO).when(hints),
        Shape::new(G_MEMCPY).when(hints),
        Shape::new(G_MEMCPY_INLINE).when(hints),
        Shape::new(G_MEMMOVE).when(hints),
    ]
}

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
    shapes: &writes_when(Hints::OVERWRITES),
    combine: overwritten_store,
    instance: instances::accesses,
};

fn overwritten_store(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    helper.overwritten_by(root).map(|write| _ = helper.erase(write)).last()
}

const STORE_OVERWRITTEN_LATER: Routine = Routine {
    name: "store_overwritten_later",
    shapes: &[Shape::new(G_STORE).when(Hints::REWRITES)],
    combine: store_overwritten_later,
    instance: instances::stores_along_paths,
};

/// Removes a store to the root's address from a block above it, if every path from there overwrites it unread.
fn store_overwritten_later(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let dead = helper.previous_write(root)?;
    helper.retry_if_edges_change();
    is_always_overwritten(helper, dead)?;
    require(helper.erase(dead))
}

fn is_always_overwritten(helper: &CombinerHelper<'_>, store: Inst) -> Option<()> {
    let function = helper.function();
    let access = Access::written_by(function, store)?;
    // Past its definition, the base is another address.
    let limit = access.address.base_register().and_then(|base| function.def(base));
    // Whether the bytes are overwritten from `first` to the end of `block`, unless they may be read before that.
    let overwrites = |block: Block, first: Option<Inst>| {
        require(function.successors(block).iter().all(|&successor| !function.label(successor).is_pinned))?;
        for inst in
            successors(first, |&inst| function.next_inst(inst)).filter(|&inst| function.opcode(inst) != DEBUG)
        {
            require(helper.take_step() && Some(inst) != limit)?;
            if !Effects::are_possible(function, inst) {
                continue;
            }
            if helper.may_read(inst, &access) {
                helper.retry_if_changed(inst);
                return None;
            }
            if Access::written_by(function, inst).is_some_and(|later| access.position_in(&later).is_some()) {
                return Some(true);
            }
        }
        Some(false)
    };

    // The table has seen no read in the store's own block, so an obstacle is far likelier beyond it.
    let home = function.block_of(store);
    require(helper.always_reaches(home, |block| overwrites(block, function.first_inst(block))))?;
    overwrites(home, function.next_inst(store)).map(drop)
}

const UNREAD_STORE: Routine = Routine {
    name: "unread_store",
    shapes: &writes_when(Hints::PRIVATE),
    combine: unread_store,
    instance: instances::accesses,
};

/// A write to a private stack object goes once the object's last load has.
fn unread_store(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    wait_for(helper, helper.is_sweep_over())?;
    wait_for(helper, helper.is_never_read(&Access::written_by(helper.function(), root)?))?;
    require(helper.erase(root))
}
