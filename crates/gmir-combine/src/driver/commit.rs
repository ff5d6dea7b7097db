//! Accepts a rule's rewrite whole, or undoes it.

use super::{loop_edge, nans, undef};
use crate::CombineTarget;
use crate::edit::{self, Edit};
use crate::helper::built_since;
use alloc::string::String;
use alloc::vec::Vec;
use gmir_ir::opcodes::{COPY, G_FCONSTANT, G_PHI};
use gmir_ir::{
    Attr, Change, EntityRef, Flags, Function, InsertPoint, Inst, Journal, Loops, Properties, Reg, TypeClass,
};

pub(super) enum Refusal {
    /// The rule gave up, or its rewrite is not allowed here.
    Declined,
    /// The rewrite would move something into a loop.
    EntersLoop,
    /// The rule has a fault.
    Invalid(String),
}

/// How the function stood before a rule ran. Its journal was empty.
#[derive(Clone, Copy)]
pub(super) struct Transaction {
    pub(super) root: Inst,
    pub(super) first_built: usize,
    /// Whether there may be an undef below the root.
    pub(super) has_undef: bool,
}

impl Transaction {
    pub(super) fn has_built(&self, inst: Inst) -> bool {
        inst.index() >= self.first_built
    }

    /// Whether `test` holds for a register that the rewrite brings into use.
    #[inline(always)]
    pub(super) fn uses_any(&self, function: &Function, edits: &[Edit], test: impl Fn(Reg) -> bool) -> bool {
        for inst in (self.first_built..function.inst_capacity()).map(Inst::new) {
            if function.inputs(inst).iter().any(|&input| test(input)) {
                return true;
            }
        }
        edits.iter().any(|edit| edit.source().is_some_and(&test))
    }

    pub(super) fn finish(
        &self,
        function: &mut Function,
        target: &dyn CombineTarget,
        loops: &Loops,
        edits: &mut Vec<Edit>,
        has_matched: bool,
    ) -> Result<(), Refusal> {
        let is_final = self.has_direct_edits(function);
        let verdict = match self.examine(function, target, loops, edits, has_matched) {
            Err(Refusal::Declined | Refusal::EntersLoop) if is_final => Ok(()),
            verdict => verdict,
        };
        match verdict {
            Ok(()) => {
                self.relocate_built(function);
                edits.iter().for_each(|&edit| self.apply(function, edit));
            }
            Err(_) if !is_final => self.undo(function),
            Err(_) => {}
        }
        edits.clear();
        verdict
    }

    fn has_direct_edits(&self, function: &Function) -> bool {
        let is_building = |change: &Change| matches!(*change, Change::Created(inst) | Change::Modified(inst) | Change::Moved(inst) if self.has_built(inst));
        !Journal::changes(function).iter().all(is_building)
    }

    fn examine(
        &self,
        function: &mut Function,
        target: &dyn CombineTarget,
        loops: &Loops,
        edits: &mut Vec<Edit>,
        has_matched: bool,
    ) -> Result<(), Refusal> {
        if let Some(misuse) = Journal::of_mut(function).take_misuse() {
            return Err(Refusal::Invalid(misuse));
        }
        let is_idle = |edit: &Edit| matches!(edit, Edit::Replace { old, new, .. } if old == new);
        if edits.iter().any(is_idle) {
            edits.retain(|edit| !is_idle(edit));
        }
        if !has_matched || edits.is_empty() && !Journal::has_grown(function) {
            // They go even if direct edits must stay.
            edits.clear();
            return Err(Refusal::Declined);
        }
        if Journal::has_grown(function) && has_unfed_phi(function) {
            return Err(Refusal::Invalid("a phi has no input for a new edge".into()));
        }
        let (mut extends_load, mut moves_values) = (false, function.inst_capacity() > self.first_built);
        for edit in edits.iter() {
            edit.check(function).map_err(Refusal::Invalid)?;
            extends_load |= matches!(edit, Edit::ExtendLoad { .. });
            moves_values |= !edit.leaves_values_alone();
        }
        if extends_load && function.is_legalized() {
            return Err(Refusal::Declined);
        }
        if !moves_values {
            return Ok(());
        }
        self.erase_leftovers(function, edits);
        if !function.settings().has_default_floats() && self.assumes_default_floats(function, edits) {
            return Err(Refusal::Declined);
        }
        if function.settings().quiets_nans && nans::may_stay_signalling(function, self, edits) {
            return Err(Refusal::Declined);
        }
        if loop_edge::moves_into_loop(function, loops, target.profitability(), self, edits) {
            return Err(Refusal::EntersLoop);
        }
        let uses_undef_twice = self.has_undef && undef::is_used_twice_below(function, self.root);
        let is_sound = !uses_undef_twice && undef::freeze_where_needed(function, self, edits);
        if is_sound && self.suits(function, target) { Ok(()) } else { Err(Refusal::Declined) }
    }

    /// Whether what comes next can take all that was built. In LLVM's form that may be llc's own legalizer.
    #[inline]
    fn suits(&self, function: &Function, target: &dyn CombineTarget) -> bool {
        let mut built = built_since(function, self.first_built);
        if function.is_legalized() {
            return built
                .all(|inst| target.is_legal(function, inst) || self.was_as_illegal(function, target, inst));
        }
        let is_beyond_llc = |inst| target.profitability().is_beyond_llc(function, inst);
        function.signature().is_some() || !built.any(is_beyond_llc) || is_beyond_llc(self.root)
    }

    /// Whether the root or an input is just as illegal as `built`, in a function that only claims to be legalized.
    #[cold]
    fn was_as_illegal(&self, function: &Function, target: &dyn CombineTarget, built: Inst) -> bool {
        let kind = |inst| (function.opcode(inst), function.types(inst));
        let inputs = function.inputs(self.root).iter().filter_map(|&input| function.def(input));
        inputs.chain([self.root]).any(|old| kind(old) == kind(built) && !target.is_legal(function, old))
    }

    /// Rules are checked with floats that round to nearest and keep subnormals, so they say nothing of others.
    #[cold]
    fn assumes_default_floats(&self, function: &Function, edits: &[Edit]) -> bool {
        let has_floats = |inst| {
            function.opcode(inst) != G_FCONSTANT && function.info(inst).classes.contains(&TypeClass::Float)
        };
        // The constant folder asks the settings itself.
        let is_folded = edits.iter().all(|edit| matches!(edit, Edit::Replace { was_poison: true, .. }));
        let may_differ =
            function[self.root].flags().contains(Flags::REASSOC) && !function.settings().has_strict_floats;
        !is_folded
            && !may_differ
            && built_since(function, self.first_built).chain([self.root]).any(has_floats)
    }

    /// What the rule built and did not use must not count against it.
    fn erase_leftovers(&self, function: &mut Function, edits: &[Edit]) {
        for inst in (self.first_built..function.inst_capacity()).rev().map(Inst::new) {
            let is_wanted = |edit: &Edit| matches!(*edit, Edit::Replace { new, .. } | Edit::SetInput { new, .. } if function.def(new) == Some(inst));
            let is_used =
                function.results(inst).first().is_some_and(|&result| function.use_count(result) > 0);
            if !is_used && !edits.iter().any(is_wanted) && function.is_dead(inst) {
                function.erase(inst);
            }
        }
    }

    fn undo(&self, function: &mut Function) {
        (self.first_built..function.inst_capacity()).rev().for_each(|index| function.erase(Inst::new(index)));
        Journal::undo_growth(function);
        Journal::of_mut(function).clear();
    }

    /// Rules build just before their root, which is no place for ordinary instructions if it is a phi or a branch.
    fn relocate_built(&self, function: &mut Function) {
        let is_special =
            function.opcode(self.root) == G_PHI || function.has(self.root, Properties::TERMINATOR);
        if is_special && function.is_live(self.root) && function.inst_capacity() > self.first_built {
            self.move_aside(function);
        }
    }

    fn move_aside(&self, function: &mut Function) {
        let (block, is_phi) = (function.block_of(self.root), function.opcode(self.root) == G_PHI);
        let is_branch = |function: &Function, inst| function.has(inst, Properties::TERMINATOR);
        let at = if is_phi {
            function.after(self.root)
        } else {
            let earlier = core::iter::successors(Some(self.root), |&inst| function.previous_inst(inst));
            let branches =
                earlier.filter(|&inst| !self.has_built(inst)).take_while(|&inst| is_branch(function, inst));
            InsertPoint::Before(branches.last().unwrap_or(self.root))
        };
        for inst in (self.first_built..function.inst_capacity()).map(Inst::new) {
            let is_ordinary =
                function.is_live(inst) && function.opcode(inst) != G_PHI && !is_branch(function, inst);
            let is_on_wrong_side = |next| function.precedes(inst, next) == is_phi;
            if is_ordinary
                && function.block_of(inst) == block
                && function.resolve(at).1.is_none_or(is_on_wrong_side)
            {
                function.move_inst(inst, at);
            }
        }
    }

    fn apply(&self, function: &mut Function, edit: Edit) {
        if let Edit::Erase(inst) | Edit::Move { inst, .. } = edit
            && let block = function.block_of(inst)
            && block != function.block_of(self.root)
        {
            Journal::of_mut(function).record(Change::LostInst(block));
        }
        match edit {
            Edit::Replace { old, new, .. } => self.replace(function, old, new),
            Edit::SetInput { inst, position, new } => function.set_input(inst, position, new),
            Edit::SetFlags(inst, flags) => function.set_flags(inst, flags),
            Edit::SetAttr(inst, attr) => function.set_attr(inst, attr),
            Edit::Erase(inst) => function.erase(inst),
            Edit::ExtendLoad { load, opcode, result } => edit::extend_load(function, load, opcode, result),
            Edit::Move { inst, next } => function.move_inst(inst, InsertPoint::Before(next)),
            Edit::RemoveUntakenEdges(from) => edit::remove_untaken_edges(function, from),
            Edit::Bypass { from, skipped, target } => edit::bypass(function, from, skipped, target),
            Edit::Join(head) => edit::join(function, head),
        }
    }

    fn replace(&self, function: &mut Function, old: Reg, new: Reg) {
        if !function.can_replace(old, new)
            && let Some(def) = function.def(old)
        {
            // A target instruction needs the register class of `old`, so a copy has to stay.
            let (ty, class) = (function.ty(old), function.reg_class(old));
            let copied = function.new_reg(ty);
            function.set_reg_class(copied, class);
            let is_later =
                |other| function.block_of(other) == function.block_of(def) && function.precedes(def, other);
            let last = function.def(new).filter(|&other| is_later(other)).unwrap_or(def);
            function.insert(function.after(last), COPY, Flags::empty(), Attr::None, &[copied], &[new]);
            return function.replace_uses(old, copied);
        }
        if let Some(name) = function.reg_name(old)
            && function.reg_name(new).is_none()
            && function.def(new).is_some_and(|def| self.has_built(def))
        {
            function.set_reg_name(old, None);
            function.set_reg_name(new, Some(name));
        }
        function.replace_uses(old, new);
    }
}

#[cold]
fn has_unfed_phi(function: &Function) -> bool {
    let mut edges = Journal::new_edges(function).filter(|&(from, to)| function.has_edge(from, to));
    edges.any(|(from, to)| function.phis(to).any(|phi| function.incoming_value(phi, from).is_none()))
}
