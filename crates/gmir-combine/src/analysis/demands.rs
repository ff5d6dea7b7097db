//! The fewest bits of each value that its user has been found to read.
//!
//! A demand only narrows as the sweep meets more users of users, so a value in a machine word has 64 new ones at most.

use super::{FixedInt, Word};
use alloc::vec::Vec;
use gmir_ir::{EntityRef, Reg};

#[derive(Default)]
pub(crate) struct Demands {
    /// For each register, the bits that are not demanded.
    ignored: Vec<u64>,
    /// The registers that have had an entry.
    noted: Vec<Reg>,
}

impl Demands {
    pub(super) fn clear(&mut self) {
        self.noted.drain(..).for_each(|reg| self.ignored[reg.index()] = 0);
    }

    /// Whether `demanded` leaves out a bit that has been demanded so far.
    #[inline]
    pub(crate) fn is_new(&self, reg: Reg, demanded: Word) -> bool {
        demanded.not().bits() & !self.ignored.get(reg.index()).unwrap_or(&0) != 0
    }

    #[inline]
    pub(crate) fn set(&mut self, reg: Reg, demanded: Word, reg_capacity: usize) {
        if self.ignored.len() < reg_capacity {
            self.ignored.resize(2 * reg_capacity, 0);
        }
        self.noted.push(reg);
        self.ignored[reg.index()] = demanded.not().bits();
    }

    /// Forgets `reg`, and says whether anything was known.
    #[inline]
    pub(super) fn remove(&mut self, reg: Reg) -> bool {
        self.ignored.get_mut(reg.index()).is_some_and(|ignored| core::mem::take(ignored) != 0)
    }
}
