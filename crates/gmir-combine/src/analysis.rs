//! Facts about registers, computed on demand and kept until something that they rest on changes.
//!
//! No analysis has a depth limit or follows a loop's back edge. So a fact depends only on the code, never on
//! what was asked before, and each is computed once.

mod alias;
mod bits;
mod cache;
mod effects;
mod escape;
mod known_bits;
mod poison;
#[cfg(test)]
mod tests;

pub use alias::{Access, Address};
pub use effects::{Effects, Reach, is_lifetime_marker};
pub use known_bits::KnownBits;

use alloc::vec::Vec;
use bits::BitFacts;
use cache::{Cache, Context};
use core::cell::RefCell;
use escape::Escapes;
use gmir_ir::{Dominators, Function, Inst, Reg};
use poison::NotPoison;

#[derive(Default)]
pub(crate) struct Analyses {
    bits: RefCell<Cache<BitFacts>>,
    poison: RefCell<Cache<NotPoison>>,
    escapes: RefCell<Escapes>,
    stale: Vec<Inst>,
}

impl Analyses {
    pub(crate) fn clear(&mut self) {
        self.bits.get_mut().clear();
        self.poison.get_mut().clear();
        self.forget_escapes();
    }

    /// An address that has once escaped is taken to go on doing so, until this is called.
    pub(crate) fn forget_escapes(&mut self) {
        self.escapes.get_mut().clear();
    }

    #[inline]
    pub(crate) fn bits(&self, function: &Function, dominators: &Dominators, reg: Reg) -> BitFacts {
        self.bits.borrow_mut().get(Context { function, dominators, analyses: self }, reg)
    }

    #[inline]
    pub(crate) fn is_frozen(&self, function: &Function, dominators: &Dominators, reg: Reg) -> bool {
        function.def_opcode(reg) != gmir_ir::opcodes::G_IMPLICIT_DEF
            && self.poison.borrow_mut().get(Context { function, dominators, analyses: self }, reg).0
    }

    /// Drops the facts about `changed` and all that rest on them, and reports each instruction that had any.
    #[inline]
    pub(crate) fn forget(&mut self, function: &Function, changed: Inst, mut report: impl FnMut(Inst)) {
        self.escapes.get_mut().notice(function, changed);
        let mut next = Some(changed);
        while let Some(inst) = next {
            for &result in function.results(inst) {
                if self.bits.get_mut().remove(result) | self.poison.get_mut().remove(result) {
                    self.stale.extend(function.users(result));
                    report(inst);
                }
            }
            next = self.stale.pop();
        }
    }
}
