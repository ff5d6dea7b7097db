//! For each value, the bits that have been demanded of it, and the simplest value that was found to have them.
//!
//! A demand only narrows as the sweep meets more users of users, so a value with one use has 64 new ones at most.

use super::{FixedInt, Word};
use alloc::vec::Vec;
use gmir_ir::{EntityRef, Reg};

#[derive(Default)]
pub(crate) struct Demands {
    /// For each register, bits that may be ignored without anything simpler turning up.
    ignored: Vec<u64>,
    /// For each register, another that differs from it in these bits at most.
    stand_ins: Vec<Option<(Reg, u64)>>,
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
        if ignored & !self.ignored.get(reg.index()).unwrap_or(&0) == 0 {
            return Some(reg);
        }
        let (other, differing) = (*self.stand_ins.get(reg.index())?)?;
        (differing & !ignored == 0).then_some(other)
    }

    #[inline]
    pub(crate) fn set(&mut self, reg: Reg, demanded: Word, stand_in: Reg) {
        self.noted.push(reg);
        match stand_in == reg {
            true => *entry(&mut self.ignored, reg) = demanded.not().bits(),
            false => *entry(&mut self.stand_ins, reg) = Some((stand_in, demanded.not().bits())),
        }
    }

    /// Forgets `reg`, and says whether a search below it had been in vain.
    #[inline]
    pub(super) fn remove(&mut self, reg: Reg) -> bool {
        self.stand_ins.get_mut(reg.index()).map(Option::take);
        self.ignored.get_mut(reg.index()).is_some_and(|ignored| core::mem::take(ignored) != 0)
    }
}

#[inline]
fn entry<T: Clone + Default>(table: &mut Vec<T>, reg: Reg) -> &mut T {
    if table.len() <= reg.index() {
        table.resize(reg.index() + 1, T::default());
    }
    &mut table[reg.index()]
}
