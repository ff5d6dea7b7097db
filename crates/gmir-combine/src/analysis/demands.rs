//! For each value, the bits that have been demanded of it, and the simplest value that was found to have them.
//!
//! A demand only narrows as the sweep meets more users of users, so a value with one use has 64 new ones at most.

use super::{FixedInt, Word};
use alloc::vec::Vec;
use gmir_ir::{Reg, SecondaryMap};

#[derive(Default)]
pub(crate) struct Demands {
    /// For each register, bits that may be ignored without anything simpler turning up.
    ignored: SecondaryMap<Reg, u64>,
    /// For each register, another that differs from it in these bits at most.
    stand_ins: SecondaryMap<Reg, Option<(Reg, u64)>>,
    /// The registers that have had an entry.
    noted: Vec<Reg>,
}

impl Demands {
    pub(super) fn clear(&mut self) {
        while let Some(reg) = self.noted.pop() {
            self.remove(reg);
        }
    }

    #[inline]
    pub(crate) fn stand_in(&self, reg: Reg, demanded: Word) -> Option<Reg> {
        let ignored = demanded.not().bits();
        if ignored & !self.ignored[reg] == 0 {
            return Some(reg);
        }
        let (other, differing) = self.stand_ins[reg]?;
        (differing & !ignored == 0).then_some(other)
    }

    #[inline]
    pub(crate) fn set(&mut self, reg: Reg, demanded: Word, stand_in: Reg) {
        self.noted.push(reg);
        match stand_in == reg {
            true => self.ignored[reg] = demanded.not().bits(),
            false => self.stand_ins[reg] = Some((stand_in, demanded.not().bits())),
        }
    }

    /// Forgets `reg`, and says whether a search below it had been in vain.
    #[inline]
    pub(super) fn remove(&mut self, reg: Reg) -> bool {
        self.stand_ins.get_mut(reg).map(Option::take);
        self.ignored.get_mut(reg).is_some_and(|ignored| core::mem::take(ignored) != 0)
    }
}
