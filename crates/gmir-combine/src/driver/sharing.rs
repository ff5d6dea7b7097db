//! Copy propagation and common-subexpression elimination.

use super::undef::can_stand_in;
use alloc::vec::Vec;
use gmir_builder::{ConstantFolder, Expressions, MachineIRBuilder, Regs, Request, Simplifier, to_regs};
use gmir_ir::opcodes::{G_CONSTANT, G_CONSTANT_FOLD_BARRIER, G_FCONSTANT, G_FREEZE, G_IMPLICIT_DEF};
use gmir_ir::{Block, Dominators, Function, InsertPoint, Inst};

/// Replaces a copy with its input, and says whether rules have nothing more to do with it.
pub(super) fn propagate_copy(function: &mut Function, copy: Inst) -> bool {
    let (result, input) = (function.results(copy)[0], function.inputs(copy)[0]);
    if !function.can_replace(result, input) {
        // Whatever a rule made of a copy into a register class would need such a copy again.
        return function.reg_class(result).is_some();
    }
    if can_stand_in(function, result, input) {
        function.replace_uses(result, input);
        function.erase(copy);
    } else if !function.is_legalized() {
        function.set_opcode(copy, G_FREEZE);
    }
    true
}

/// Whether constants and addresses have been put near their uses, and must not be shared between blocks.
#[inline]
fn keeps_leaves_local(function: &Function) -> bool {
    function.is_localized() || function.is_legalized()
}

#[inline]
fn can_serve(function: &Function, dominators: &Dominators, inst: Inst, at: InsertPoint) -> bool {
    let is_local = || function.block_of(inst) == function.block_at(at);
    dominators.is_available(function, inst, at)
        && (!keeps_leaves_local(function) || !function.inputs(inst).is_empty() || is_local())
}

/// Merges `inst` with an equal instruction, if one dominates the other, and says whether `inst` has gone.
#[inline(always)]
pub(super) fn merge_duplicate(
    function: &mut Function,
    expressions: &mut Expressions,
    rivals: &mut Rivals,
    dominators: &Dominators,
    inst: Inst,
) -> bool {
    if function.opcode(inst) == G_CONSTANT && belongs_to_barrier(function, inst) {
        return false;
    }
    let record = expressions.record(function, inst);
    let equal = *record;
    let mut merge = |kept, duplicate| merge_if_served(function, dominators, kept, duplicate);
    if equal != inst {
        if merge(equal, inst) {
            return true;
        }
        // Of two unrelated instructions, only the later one can serve the rest of the sweep.
        let has_merged = merge(inst, equal);
        let place = |inst| dominators.preorder_index(function.block_of(inst));
        if has_merged || place(inst) >= place(equal) {
            *record = inst;
        }
        rivals.is_unsettled |= place(inst) <= place(equal);
        rivals.insts.extend([(0, equal), (0, inst)]);
    }
    if matches!(function.opcode(inst), G_CONSTANT | G_FCONSTANT) && !keeps_leaves_local(function) {
        hoist(function, inst, dominators.preorder()[0]);
    }
    false
}

/// Whether `constant` stands right before a barrier that is its only user. It is meant to be made there.
#[inline]
fn belongs_to_barrier(function: &Function, constant: Inst) -> bool {
    function.next_inst(constant).is_some_and(|next| {
        let value = function.results(constant)[0];
        function.opcode(next) == G_CONSTANT_FOLD_BARRIER
            && function.inputs(next) == [value]
            && function.has_one_use(value)
    })
}

/// Instructions that have an equal, but were kept because neither dominates the other.
#[derive(Default)]
pub(super) struct Rivals {
    /// Each with the place of its block in dominator order, as of the last merge.
    insts: Vec<(u32, Inst)>,
    /// Whether one was met out of order, and so was compared with just one of the others.
    pub(super) is_unsettled: bool,
}

impl Rivals {
    pub(super) fn clear(&mut self) {
        self.insts.clear();
        self.is_unsettled = false;
    }

    /// Merges those that have come to dominate one another.
    pub(super) fn merge(
        &mut self,
        function: &mut Function,
        expressions: &mut Expressions,
        dominators: &Dominators,
    ) {
        self.insts.retain_mut(|(place, inst)| {
            *place = dominators.preorder_index(function.block_of(*inst)).map_or(0, |index| index as u32);
            function.is_live(*inst) && Expressions::can_share(function, *inst)
        });
        self.insts.sort_unstable_by_key(|&(place, inst)| u64::from(place) << 32 | u64::from(inst.as_u32()));
        self.insts.dedup();
        self.is_unsettled = false;
        for &(_, inst) in &self.insts {
            if !function.is_live(inst) {
                continue;
            }
            let record = expressions.record(function, inst);
            let equal = core::mem::replace(record, inst);
            let mut merge = |kept, duplicate| merge_if_served(function, dominators, kept, duplicate);
            if equal != inst && !merge(inst, equal) && merge(equal, inst) {
                *record = equal;
            }
        }
    }
}

/// In the entry block a constant serves the whole function, so that equal constants are one register.
#[inline]
fn hoist(function: &mut Function, constant: Inst, entry: Block) {
    if function.block_of(constant) != entry {
        function.move_inst(constant, function.after_phis(entry));
        function.set_location(constant, Default::default());
        // No rule cares where a constant stands.
        function.pop_change();
    }
}

#[inline]
fn merge_if_served(function: &mut Function, dominators: &Dominators, kept: Inst, duplicate: Inst) -> bool {
    can_serve(function, dominators, kept, InsertPoint::Before(duplicate)) && merge(function, kept, duplicate)
}

fn merge(function: &mut Function, kept: Inst, duplicate: Inst) -> bool {
    let mut pairs = function.results(duplicate).iter().zip(function.results(kept));
    if !pairs.all(|(&old, &new)| function.can_replace(old, new)) {
        return false;
    }
    function.set_flags(kept, function[kept].flags() & function[duplicate].flags());
    for position in 0..function.results(kept).len() {
        function.replace_uses(function.results(duplicate)[position], function.results(kept)[position]);
    }
    function.erase(duplicate);
    true
}

/// Folds and shares what rules build.
pub(super) struct Reuse<'a> {
    expressions: &'a Expressions,
    dominators: &'a Dominators,
    folder: Option<&'a mut ConstantFolder>,
}

impl<'a> Reuse<'a> {
    #[inline]
    pub(super) fn new(
        expressions: &'a Expressions,
        dominators: &'a Dominators,
        folder: &'a mut ConstantFolder,
    ) -> Self {
        Self { expressions, dominators, folder: Some(folder) }
    }
}

impl Simplifier for Reuse<'_> {
    fn simplify(&mut self, builder: &mut MachineIRBuilder<'_>, request: &Request<'_>) -> Option<Regs> {
        let function = builder.function();
        // A rule's own undef must be new, to tell it from those that it has matched.
        if request.opcode != G_IMPLICIT_DEF
            && let Some(equal) = self.expressions.find(function, request)
            && request.flags.contains(function[equal].flags())
            && can_serve(function, self.dominators, equal, builder.insert_point())
            && function.results(equal).iter().all(|&result| function.reg_class(result).is_none())
        {
            return Some(to_regs(function.results(equal)));
        }
        let folder = self.folder.take_if(|_| ConstantFolder::has_constants(function, request))?;
        let folded = folder.fold(&mut builder.reborrow().with_simplifier(self), request);
        self.folder = Some(folder);
        folded
    }
}
