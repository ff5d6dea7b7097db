//! The guards that the sweep has passed. What follows one may take its condition to be false.

use super::{Conditions, STEPS_PER_BLOCK};
use alloc::vec::Vec;
use core::ops::Range;
use gmir_ir::opcodes::G_TRAP_IF;
use gmir_ir::{EntityRef, Function, Inst};

/// A guard whose fact is in the table.
#[derive(Clone, Copy)]
struct Passed {
    guard: Inst,
    /// Its place among the guards of its block.
    position: u32,
    fact: u32,
}

#[derive(Default)]
pub(super) struct Guards {
    /// In the order of the sweep. Some may have gone or moved since.
    all: Vec<Inst>,
    of_block: Vec<Range<u32>>,
    passed: Vec<Passed>,
}

impl Guards {
    #[inline]
    pub(super) fn undo(&mut self, fact: u32) {
        self.passed.pop_if(|last| last.fact == fact);
    }
}

impl Conditions {
    /// A sweep is about to pass every guard anew.
    pub(in crate::analysis) fn forget_guards(&mut self) {
        if !self.guards.all.is_empty() {
            self.forget_path();
            self.guards.all.clear();
            self.guards.of_block.clear();
        }
    }

    /// The sweep passes `guard`.
    pub(in crate::analysis) fn note_guard(&mut self, function: &Function, guard: Inst) {
        self.note_test(function, function.inputs(guard)[0]);
        self.steps_left += STEPS_PER_BLOCK;
        let (Guards { all, of_block, .. }, block) = (&mut self.guards, function.block_of(guard));
        if of_block.len() <= block.index() {
            of_block.resize(function.block_capacity(), 0..0);
        }
        let (own, count) = (&mut of_block[block.index()], all.len() as u32);
        *own = if own.end == count { own.start } else { count }..count + 1;
        all.push(guard);
    }

    /// Drops what rests on `inst`, or on the code that follows it.
    #[inline]
    pub(in crate::analysis) fn forget_from(&mut self, function: &Function, inst: Inst) {
        if self.is_on_path(function.block_of(inst)) {
            self.forget_beyond(function.block_of(inst));
            self.go_back_to(function, inst);
        }
    }

    /// Undoes the guards of the path's last block that do not come before `inst`.
    fn go_back_to(&mut self, function: &Function, inst: Inst) {
        while let (Some(&Passed { guard, position, fact }), Some(stage)) =
            (self.guards.passed.last(), self.path.last_mut())
            && fact >= stage.first_fact
            && !(function.is_live(guard)
                && function.block_of(guard) == stage.block
                && function.precedes(guard, inst))
        {
            stage.passed_guards = position;
            self.undo_to(fact);
        }
    }

    /// Makes the table hold the facts of just those guards of the path's last block that come before `end`, or of all.
    #[inline]
    pub(super) fn pass_guards(&mut self, function: &Function, end: Option<Inst>) {
        if !self.guards.all.is_empty() {
            end.inspect(|&end| self.go_back_to(function, end));
            while self.pass_guard(function, end).is_some() {}
        }
    }

    fn pass_guard(&mut self, function: &Function, end: Option<Inst>) -> Option<()> {
        let stage = self.path.last_mut()?;
        let position = stage.passed_guards;
        let guard = self.guards.all
            [self.guards.of_block.get(stage.block.index())?.clone().nth(position as usize)? as usize];
        let is_in_place = function.opcode(guard) == G_TRAP_IF && function.block_of(guard) == stage.block;
        if is_in_place && end.is_some_and(|end| !function.precedes(guard, end)) {
            return None;
        }
        stage.passed_guards += 1;
        self.steps_left = self.steps_left.saturating_sub(1);
        // Undoing takes the guards to be in order, which a rule that moves one would change.
        let last = self
            .guards
            .passed
            .last()
            .filter(|last| last.fact >= stage.first_fact && function.is_live(last.guard));
        let (is_in_order, fact) =
            (last.is_none_or(|last| function.precedes(last.guard, guard)), self.facts.len());
        if is_in_place
            && is_in_order
            && self.add_outcome(function, function.inputs(guard)[0], false).is_some()
        {
            self.guards.passed.push(Passed { guard, position, fact });
        }
        Some(())
    }
}
