//! What is done at one instruction. Each visit says whether there is a change, or an error, to follow.

use super::commit::{Refusal, Transaction};
use super::worklist::{Cursor, Occasion, State};
use super::{CombineError, Driver, Halt, Run, branches, sharing};
use crate::index::{Candidates, Role, Root};
use crate::{CombinerHelper, Hints};
use alloc::string::String;
use core::cell::Cell;
use gmir_builder::Driven;
use gmir_builder::{Expressions, MachineIRBuilder};
use gmir_ir::opcodes::{G_IMPLICIT_DEF, G_PHI};
use gmir_ir::{Block, Function, InsertPoint, Inst, Journal, Properties};
use gmir_llvm::call_sequence::ArgumentHoister;

impl Driver {
    #[inline(always)]
    pub(super) fn sweep_block(
        &mut self,
        function: &mut Function,
        run: &mut Run<'_, '_>,
        block: Block,
    ) -> Result<(), Halt> {
        let (index, mut hoister, mut next) =
            (run.index, ArgumentHoister::default(), function.first_inst(block));
        while let Some(inst) = next {
            next = function.next_inst(inst);
            let root = index.root(function.opcode(inst));
            let role = root.role_of(function, inst);
            let state = self.worklist.pass(inst);
            if state != State::NEW
                && !(state.is_ahead()
                    && (state.is_due() || matches!(role, Role::Access | Role::Effect | Role::Guard)))
            {
                continue;
            }
            let has_changed = match role {
                Role::Idle | Role::Unknown => false,
                Role::Pure => self.visit_pure(function, run, root, inst, Occasion::Sweep),
                Role::Constant => self.visit_constant(function, run, root, inst),
                Role::Access => {
                    let facts = self.analyses.examine(function, inst);
                    let is_due = state.is_due() || !facts.is_empty();
                    let has_changed =
                        is_due && self.try_rules(function, run, root, inst, facts, Occasion::Sweep);
                    if !has_changed {
                        self.analyses.pass_examined(function, inst);
                    }
                    has_changed
                }
                Role::Effect => {
                    if hoister.meet(function, inst) {
                        Journal::of_mut(function).clear();
                        next = self.worklist.go_back(function, block, inst);
                        continue;
                    }
                    let has_changed = root.has_rules()
                        && state.is_due()
                        && self.visit(function, run, inst, Occasion::Sweep);
                    if !has_changed {
                        self.analyses.pass(function, inst);
                    }
                    has_changed
                }
                Role::Guard => {
                    let has_changed = state.is_due() && self.visit(function, run, inst, Occasion::Sweep);
                    if !has_changed {
                        self.analyses.pass_guard(function, inst);
                    }
                    has_changed
                }
                Role::Branch => {
                    let facts = branches::hints(function, &mut self.analyses, &self.loops, inst);
                    self.try_rules(function, run, root, inst, facts, Occasion::Sweep)
                }
                Role::Other => {
                    self.try_rules(function, run, root, inst, self.phi_hints(function, inst), Occasion::Sweep)
                }
                Role::Copy => self.visit(function, run, inst, Occasion::Sweep),
            };
            if has_changed && !self.dismiss(function, run, inst) {
                next = self.follow(function, run, Some(inst), Cursor { block: Some(block), next })?;
            }
        }
        Ok(())
    }

    /// Whether the change at `root`, where the sweep stands, needs no following.
    #[inline]
    fn dismiss(&mut self, function: &mut Function, run: &Run<'_, '_>, root: Inst) -> bool {
        // Only the first sweep has still to come to the branches of the block, which may now be empty.
        let is_plain =
            self.fired.is_none() && self.halt.is_none() && !self.is_sweep_over && run.observer.is_none();
        let is_dismissed = is_plain
            && !function.is_live(root)
            && self.worklist.dismiss_changes(function, &mut self.analyses);
        self.changes += usize::from(is_dismissed);
        is_dismissed
    }

    /// Visits an instruction that the sweep has left behind.
    #[inline]
    pub(super) fn revisit(
        &mut self,
        function: &mut Function,
        run: &mut Run<'_, '_>,
        inst: Inst,
        occasion: Occasion,
    ) -> bool {
        function.is_live(inst) && self.visit(function, run, inst, occasion)
    }

    #[inline(never)]
    fn visit(
        &mut self,
        function: &mut Function,
        run: &mut Run<'_, '_>,
        inst: Inst,
        occasion: Occasion,
    ) -> bool {
        let root = run.index.root(function.opcode(inst));
        let role = root.role_of(function, inst);
        let facts = match role {
            Role::Pure if !matches!(occasion, Occasion::Retry(_)) => {
                return self.visit_pure(function, run, root, inst, occasion);
            }
            Role::Constant => return self.visit_constant(function, run, root, inst),
            Role::Copy if sharing::propagate_copy(function, inst) => {
                return !Journal::changes(function).is_empty();
            }
            Role::Access => self.analyses.recall(function, inst),
            Role::Branch | Role::Effect if function.has(inst, Properties::TERMINATOR) => {
                let mut hints = branches::hints(function, &mut self.analyses, &self.loops, inst);
                if occasion == Occasion::LostUse {
                    hints.remove(Hints::TESTED_BEFORE);
                }
                hints
            }
            _ => self.phi_hints(function, inst),
        };
        self.try_rules(function, run, root, inst, facts, occasion)
    }

    #[inline]
    fn phi_hints(&self, function: &Function, inst: Inst) -> Hints {
        let is_in_loop =
            function.opcode(inst) == G_PHI && self.loops.header(function.block_of(inst)).is_some();
        if is_in_loop { Hints::IN_LOOP } else { Hints::empty() }
    }

    #[inline(always)]
    fn visit_pure(
        &mut self,
        function: &mut Function,
        run: &mut Run<'_, '_>,
        root: &Root,
        inst: Inst,
        occasion: Occasion,
    ) -> bool {
        self.has_undef |= function.opcode(inst) == G_IMPLICIT_DEF;
        let is_merged = Expressions::can_share(function, inst)
            && sharing::merge_duplicate(
                function,
                &mut self.expressions,
                &mut self.duplicates,
                &self.dominators,
                inst,
            );
        is_merged || self.try_rules(function, run, root, inst, Hints::empty(), occasion)
    }

    #[inline(always)]
    fn visit_constant(
        &mut self,
        function: &mut Function,
        run: &mut Run<'_, '_>,
        root: &Root,
        inst: Inst,
    ) -> bool {
        let is_merged = Expressions::can_share(function, inst)
            && sharing::merge_constant(
                function,
                &mut self.expressions,
                &mut self.duplicates,
                &self.dominators,
                inst,
            );
        // It may have left the place where the sweep stands.
        is_merged
            || root.has_rules() && self.try_rules(function, run, root, inst, Hints::empty(), Occasion::Change)
    }

    #[inline(always)]
    fn try_rules(
        &mut self,
        function: &mut Function,
        run: &mut Run<'_, '_>,
        root: &Root,
        inst: Inst,
        facts: Hints,
        occasion: Occasion,
    ) -> bool {
        match root.candidates(function, inst, facts) {
            Some(candidates) => self.try_candidates(function, run, candidates, inst, occasion),
            None => false,
        }
    }

    #[inline(never)]
    fn try_candidates(
        &mut self,
        function: &mut Function,
        run: &mut Run<'_, '_>,
        mut candidates: Candidates<'_>,
        root: Inst,
        occasion: Occasion,
    ) -> bool {
        let Run { index, target, .. } = *run;
        let [building_folder, folder] = &mut self.folders;
        let mut reuse = sharing::RuleSimplifier::new(&self.expressions, &self.dominators, building_folder);
        let location = function.location(root);
        let mut helper = CombinerHelper {
            first_built: function.inst_capacity(),
            builder: MachineIRBuilder::new(function, InsertPoint::Before(root)).with_simplifier(&mut reuse),
            target,
            dominators: &self.dominators,
            loops: &self.loops,
            analyses: &self.analyses,
            folder,
            edits: &mut self.edits,
            is_sweep_over: self.is_sweep_over,
            is_at_sweep: occasion == Occasion::Sweep,
            retry: Cell::default(),
        };
        while let Some(number) = candidates.next() {
            if matches!(occasion, Occasion::Retry(rule) if rule != number) {
                continue;
            }
            let rule = index.rules.get(number as usize);
            helper.restart(InsertPoint::Before(root), location);
            let has_matched = rule.combine(&mut helper, root);
            if has_matched
                || !helper.edits.is_empty()
                || !Journal::changes(helper.builder.peek()).is_empty()
                || helper.builder.peek().cfg_version() != self.cfg_version
                || helper.builder.peek().misuse().is_some()
            {
                match commit(&mut helper, root, self.has_undef, has_matched) {
                    Ok(is_shortcut) => {
                        self.is_shortcut = is_shortcut;
                        self.halt = self.count_rewrite(function, &index.rules, number).err();
                        return self.halt.is_some() || !Journal::is_empty(function);
                    }
                    Err(Refusal::Declined) => {}
                    Err(Refusal::EntersLoop) => helper.retry_if_edges_change(),
                    Err(Refusal::Invalid(reason)) => {
                        self.halt = Some(bad_rewrite(function, root, rule.name(), reason));
                        return true;
                    }
                }
                helper.first_built = helper.builder.peek().inst_capacity();
            }
            if !helper.retry.get().when.is_empty() {
                self.worklist.postpone(root, number, helper.retry.take());
            }
        }
        false
    }
}

/// Finishes the rule's transaction, and says whether it has only taken an empty block out of an edge.
///
/// Inlined, it would have every instruction prepare for what few need.
#[inline(never)]
fn commit(
    helper: &mut CombinerHelper<'_>,
    root: Inst,
    has_undef: bool,
    has_matched: bool,
) -> Result<bool, Refusal> {
    let CombinerHelper { builder, target, loops, edits, first_built, .. } = helper;
    let function = builder.function_mut();
    let is_shortcut =
        matches!(edits[..], [edit] if edit.is_shortcut(function)) && Journal::is_empty(function);
    let transaction = Transaction { root, first_built: *first_built, has_undef };
    transaction.finish(function, *target, loops, edits, has_matched).map(|()| is_shortcut)
}

#[cold]
fn bad_rewrite(function: &Function, root: Inst, rule: &str, reason: String) -> Halt {
    let (function, inst) = (function.name().into(), function.inst_to_string(root));
    CombineError::BadRewrite { function, inst, rule: rule.into(), reason }.into()
}
