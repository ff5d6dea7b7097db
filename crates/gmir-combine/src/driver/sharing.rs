//! Copy propagation and common-subexpression elimination.

use super::undef::can_stand_in;
use alloc::vec::Vec;
use gmir_builder::{
    ConstantFolder, Expressions, MachineIRBuilder, Regs, Request, Reuse, Simplifier, to_regs,
};
use gmir_ir::opcodes::{G_CONSTANT, G_CONSTANT_FOLD_BARRIER, G_FREEZE, G_IMPLICIT_DEF};
use gmir_ir::{Block, Change, Dominators, Function, Inst, Journal};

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

#[inline(always)]
fn is_near_enough(function: &Function, inst: Inst, block: Block) -> bool {
    !keeps_leaves_local(function) || !function.inputs(inst).is_empty() || function.block_of(inst) == block
}

/// Merges `inst` with an equal instruction, if one dominates the other, and says whether it did.
#[inline(always)]
pub(super) fn merge_duplicate(
    function: &mut Function,
    expressions: &mut Expressions,
    duplicates: &mut Duplicates,
    dominators: &Dominators,
    inst: Inst,
) -> bool {
    expressions
        .record(function, inst)
        .is_some_and(|record| merge_with_record(function, record, duplicates, dominators, inst))
}

/// The same for a constant, which moves to the entry block if it stays.
#[inline(always)]
pub(super) fn merge_constant(
    function: &mut Function,
    expressions: &mut Expressions,
    duplicates: &mut Duplicates,
    dominators: &Dominators,
    inst: Inst,
) -> bool {
    if belongs_to_barrier(function, inst) {
        return false;
    }
    let is_merged = merge_duplicate(function, expressions, duplicates, dominators, inst);
    if !is_merged && !keeps_leaves_local(function) {
        hoist(function, inst, dominators.preorder()[0]);
    }
    is_merged
}

fn merge_with_record(
    function: &mut Function,
    record: &mut Inst,
    duplicates: &mut Duplicates,
    dominators: &Dominators,
    inst: Inst,
) -> bool {
    let equal = *record;
    if merge_if_served(function, dominators, equal, inst) {
        return true;
    }
    // Of two unrelated instructions, only the later one can serve the rest of the sweep.
    let has_merged = merge_distant(function, dominators, inst, equal);
    let place = |inst| dominators.preorder_index(function.block_of(inst));
    if has_merged || place(inst) >= place(equal) {
        *record = inst;
    }
    duplicates.needs_merging |= place(inst) <= place(equal);
    duplicates.insts.extend([(0, equal), (0, inst)]);
    has_merged
}

/// Whether `constant` stands right before a barrier that is its only user. It is meant to be made there.
#[inline(always)]
fn belongs_to_barrier(function: &Function, constant: Inst) -> bool {
    let Some(next) = function.next_inst(constant) else { return false };
    function.opcode(next) == G_CONSTANT_FOLD_BARRIER
        && function.opcode(constant) == G_CONSTANT
        && function.inputs(next) == function.results(constant)
        && function.has_one_use(function.inputs(next)[0])
}

/// Instructions that have an equal, but were kept because neither dominates the other.
#[derive(Default)]
pub(super) struct Duplicates {
    /// Each with the place of its block in dominator order, as of the last merge.
    insts: Vec<(u32, Inst)>,
    /// Whether one was met out of order, and so was compared with just one of the others.
    pub(super) needs_merging: bool,
}

impl Duplicates {
    pub(super) fn clear(&mut self) {
        self.insts.clear();
        self.needs_merging = false;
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
        self.needs_merging = false;
        for &(_, inst) in &self.insts {
            if !function.is_live(inst) {
                continue;
            }
            let Some(record) = expressions.record(function, inst) else { continue };
            let equal = core::mem::replace(record, inst);
            let mut merge = |kept, duplicate| merge_distant(function, dominators, kept, duplicate);
            if !merge(inst, equal) && merge(equal, inst) {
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
        Journal::of_mut(function).pop();
    }
}

#[inline(always)]
fn merge_if_served(function: &mut Function, dominators: &Dominators, kept: Inst, duplicate: Inst) -> bool {
    dominators.precedes(function, kept, duplicate)
        && is_near_enough(function, kept, function.block_of(duplicate))
        && merge(function, kept, duplicate)
}

/// The same for a duplicate that is not being visited, so that nothing else would tell its block.
#[inline(always)]
fn merge_distant(function: &mut Function, dominators: &Dominators, kept: Inst, duplicate: Inst) -> bool {
    let has_merged = merge_if_served(function, dominators, kept, duplicate);
    if has_merged {
        let block = function.block_of(duplicate);
        Journal::of_mut(function).record(Change::LostInst(block));
    }
    has_merged
}

fn merge(function: &mut Function, kept: Inst, duplicate: Inst) -> bool {
    if let (&[old], &[new]) = (function.results(duplicate), function.results(kept)) {
        if !function.can_replace(old, new) {
            return false;
        }
        function.replace_uses(old, new);
    } else {
        let (old, new) = (to_regs(function.results(duplicate)), to_regs(function.results(kept)));
        if !old.iter().zip(&new).all(|(&old, &new)| function.can_replace(old, new)) {
            return false;
        }
        old.into_iter().zip(new).for_each(|(old, new)| function.replace_uses(old, new));
    }
    function.set_flags(kept, function[kept].flags() & function[duplicate].flags());
    function.erase(duplicate);
    true
}

/// Folds and shares what rules build.
pub(super) struct RuleSimplifier<'a> {
    expressions: &'a Expressions,
    dominators: &'a Dominators,
    folder: Option<&'a mut ConstantFolder>,
}

impl<'a> RuleSimplifier<'a> {
    #[inline]
    pub(super) fn new(
        expressions: &'a Expressions,
        dominators: &'a Dominators,
        folder: &'a mut ConstantFolder,
    ) -> Self {
        Self { expressions, dominators, folder: Some(folder) }
    }
}

impl<'a> Reuse for RuleSimplifier<'a> {
    type Folder = &'a mut ConstantFolder;

    #[inline]
    fn expressions(&self) -> &Expressions {
        self.expressions
    }

    #[inline]
    fn can_use(&self, builder: &MachineIRBuilder<'_>, equal: Inst) -> bool {
        let function = builder.function();
        // A rule's own undef must be new, to tell it from those that it has matched.
        function.opcode(equal) != G_IMPLICIT_DEF
            && self.dominators.is_available(function, equal, builder.insert_point())
            && is_near_enough(function, equal, builder.block())
            && function.results(equal).iter().all(|&result| function.reg_class(result).is_none())
    }

    #[inline]
    fn folder(&mut self) -> &mut Option<Self::Folder> {
        &mut self.folder
    }
}

impl Simplifier for RuleSimplifier<'_> {
    fn simplify(&mut self, builder: &mut MachineIRBuilder<'_>, request: &Request<'_>) -> Option<Regs> {
        self.share_or_fold(builder, request)
    }
}
