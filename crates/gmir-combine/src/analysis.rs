//! What the driver knows of a function: facts about registers, about the way to a block, and about memory.
//!
//! A fact about a register is computed when it is first needed, and kept until something that it rests on changes.
//! No analysis has a depth limit or follows a loop's back edge. So a fact depends only on the code, never on what was
//! asked before.

mod alias;
mod bits;
mod cache;
mod conditions;
mod demands;
mod effects;
mod escape;
mod known_bits;
mod memory;
mod poison;
mod range;
mod stack_map;
#[cfg(test)]
mod tests;
mod walks;
mod word;

pub use alias::{Access, Address};
pub(crate) use conditions::{Asker, Comparison, Position};
pub use effects::{Effects, Reach, is_lifetime_marker};
pub use known_bits::{Known, KnownBits};
pub(crate) use memory::Memory;
pub use memory::Source;
pub(crate) use range::Bounds;
pub use range::Range;
pub use word::{FixedInt, Word};

use crate::Hints;
use crate::oracle::Oracle;
use alloc::sync::Arc;
use alloc::vec::Vec;
use bits::BitFacts;
use cache::{Cache, Context, Fact};
use conditions::Conditions;
use core::cell::{RefCell, RefMut};
use demands::Demands;
use escape::Escapes;
use gmir_ir::opcodes::{G_ADD, G_BRCOND, G_CONSTANT, G_ICMP, G_IMPLICIT_DEF, G_TRAP_IF};
use gmir_ir::{Block, Dominators, Function, Inst, Int, Loops, Reg};
use poison::NotPoison;
use walks::Walks;

#[derive(Default)]
pub(crate) struct Analyses {
    bits: RefCell<Cache<BitFacts<Word>>>,
    wide_bits: RefCell<Cache<BitFacts<Int>>>,
    poison: RefCell<Cache<NotPoison>>,
    escapes: RefCell<Escapes>,
    pub(crate) demands: RefCell<Demands>,
    pub(crate) conditions: RefCell<Conditions>,
    pub(crate) memory: RefCell<Memory>,
    stale: Vec<Inst>,
    pub(crate) oracle: Option<Arc<dyn Oracle>>,
    pub(crate) walks: Walks,
}

/// Questions.
impl Analyses {
    #[inline(always)]
    pub(crate) fn bits<I: FixedInt>(
        &self,
        function: &Function,
        dominators: &Dominators,
        reg: Reg,
    ) -> BitFacts<I> {
        if function.ty(reg).element_bits() <= Word::MAX_BITS {
            self.narrow_bits(function, dominators, reg).convert(|&word| I::from_word(word))
        } else {
            self.wide_bits(Context { function, dominators, analyses: self }, reg).convert(I::from_int)
        }
    }

    #[inline(always)]
    fn narrow_bits(&self, function: &Function, dominators: &Dominators, reg: Reg) -> BitFacts<Word> {
        match BitFacts::evident(function, reg) {
            Some(facts) => facts,
            None => self.bits.borrow_mut().get(Context { function, dominators, analyses: self }, reg),
        }
    }

    #[cold]
    fn wide_bits(&self, context: Context<'_>, reg: Reg) -> BitFacts<Int> {
        self.wide_bits.borrow_mut().get(context, reg)
    }

    #[inline]
    pub(crate) fn is_frozen(&self, function: &Function, dominators: &Dominators, reg: Reg) -> bool {
        function.def_opcode(reg) != G_IMPLICIT_DEF
            && self.poison.borrow_mut().get(Context { function, dominators, analyses: self }, reg).0
    }

    #[inline]
    pub(crate) fn escapes(&self) -> RefMut<'_, Escapes> {
        self.escapes.borrow_mut()
    }
}

/// Following the sweep.
impl Analyses {
    pub(crate) fn reset(&mut self, function: &Function) {
        self.bits.get_mut().clear();
        self.wide_bits.get_mut().clear();
        self.poison.get_mut().clear();
        self.demands.get_mut().clear();
        self.conditions.get_mut().reset(function);
        self.walks.reset(function);
        self.forget_escapes();
    }

    pub(crate) fn start_sweep(&mut self, function: &Function) {
        self.conditions.get_mut().forget_guards();
        self.memory.get_mut().restart(function, self.escapes.get_mut());
    }

    #[inline]
    pub(crate) fn enter(
        &mut self,
        function: &Function,
        dominators: &Dominators,
        loops: &Loops,
        block: Block,
    ) {
        self.memory.get_mut().enter(function, dominators, loops, self.escapes.get_mut(), block);
    }

    pub(crate) fn end_sweep(&mut self) {
        self.memory.get_mut().leave();
    }

    /// The sweep passes `inst`, which has effects but is no access.
    #[inline(always)]
    pub(crate) fn pass(&mut self, function: &Function, inst: Inst) {
        self.memory.get_mut().pass(function, self.escapes.get_mut(), inst);
    }

    /// The sweep passes `guard`.
    pub(crate) fn pass_guard(&mut self, function: &Function, guard: Inst) {
        self.memory.get_mut().pass_trap();
        self.conditions.get_mut().note_guard(function, guard);
    }

    /// The sweep stands at the access `inst`. Says what rules may find there.
    #[inline]
    pub(crate) fn examine(&mut self, function: &Function, inst: Inst) -> Hints {
        self.memory.get_mut().examine(function, self.escapes.get_mut(), inst)
    }

    /// The sweep passes the access that it has just examined.
    #[inline(always)]
    pub(crate) fn pass_examined(&mut self, function: &Function, inst: Inst) {
        self.memory.get_mut().pass_examined(function, self.escapes.get_mut(), inst);
    }

    /// What rules may find at the access `inst`, which the sweep has left behind.
    pub(crate) fn recall(&mut self, function: &Function, inst: Inst) -> Hints {
        self.memory.get_mut().recall(function, self.escapes.get_mut(), inst)
    }

    /// Notes that a branch tests `condition`, and says whether earlier tests may have settled that.
    #[inline]
    pub(crate) fn note_test(&mut self, function: &Function, condition: Reg) -> bool {
        self.conditions.get_mut().note_test(function, condition)
    }

    /// Whether another sweep may find more in memory.
    pub(crate) fn is_memory_stale(&mut self, function: &Function) -> bool {
        self.memory.get_mut().is_stale(function, self.escapes.get_mut())
    }
}

/// Following changes.
impl Analyses {
    /// The dominators are about to be computed anew, since edges have gone.
    pub(crate) fn forget_dominators(&mut self) {
        self.conditions.get_mut().forget_path();
        self.memory.get_mut().make_stale();
    }

    /// The ways into `block`, or out of it, may have changed.
    #[inline]
    pub(crate) fn forget_ways_through(&mut self, block: Block) {
        self.conditions.get_mut().forget(block);
    }

    /// An address that has once escaped is taken to go on doing so, until this is called.
    pub(crate) fn forget_escapes(&mut self) {
        self.escapes.get_mut().clear();
    }

    /// Takes account of `inst`, which has been put where the sweep will not pass it in its turn.
    #[inline]
    pub(crate) fn notice_out_of_turn(&mut self, function: &Function, inst: Inst) {
        if Effects::are_possible(function, inst) {
            self.memory.get_mut().notice_out_of_turn(function, inst);
            if function.opcode(inst) == G_TRAP_IF {
                self.conditions.get_mut().forget_path();
            }
        }
    }

    /// Takes account of `inst`, which is new or has changed.
    #[inline]
    pub(crate) fn notice(&mut self, function: &Function, inst: Inst) {
        if self.escapes.get_mut().notice(function, inst) {
            self.memory.get_mut().forget();
        }
    }

    /// Whether any fact about `reg` is kept.
    #[inline]
    pub(crate) fn knows(&mut self, reg: Reg) -> bool {
        self.bits.get_mut().has(reg) || self.poison.get_mut().has(reg) || self.wide_bits.get_mut().has(reg)
    }

    /// Takes account of a change to `changed`, and says whether there may be facts to [`forget`](Self::forget).
    #[inline]
    pub(crate) fn notice_change(&mut self, function: &Function, changed: Inst) -> bool {
        self.notice(function, changed);
        match function.opcode(changed) {
            G_ICMP | G_BRCOND | G_TRAP_IF => self.conditions.get_mut().forget_from(function, changed),
            G_ADD => self.conditions.get_mut().notice_sum(function, changed),
            _ => {}
        }
        match *function.results(changed) {
            [] => false,
            [only] => self.knows(only) || function.opcode(changed) == G_CONSTANT,
            _ => true,
        }
    }

    /// More can now be done below `user`. Drops the demands on it and above it, and gives the user that they came from.
    #[inline]
    pub(crate) fn forget_demands(&mut self, function: &Function, mut user: Inst) -> Inst {
        while let [result] = *function.results(user)
            && self.demands.get_mut().remove(result)
            && let Some(next) = function.users(result).next()
        {
            user = next;
        }
        user
    }

    /// Drops the facts about `changed` and all that rest on them, and reports each instruction that had any.
    #[inline(never)]
    pub(crate) fn forget(&mut self, function: &Function, changed: Inst, mut report: impl FnMut(Inst)) {
        let mut next = Some(changed);
        while let Some(inst) = next {
            for &result in function.results(inst) {
                let had_facts = self.bits.get_mut().remove(result)
                    | self.wide_bits.get_mut().remove(result)
                    | self.poison.get_mut().remove(result)
                    | self.demands.get_mut().remove(result);
                // The facts about a constant are never kept, but others may rest on them.
                if had_facts || function.opcode(inst) == G_CONSTANT {
                    self.stale.extend(function.users(result));
                    report(inst);
                }
            }
            next = self.stale.pop();
        }
    }
}
