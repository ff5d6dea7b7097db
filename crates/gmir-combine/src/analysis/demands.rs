//! For each value, the bits that were last demanded of it, and the simplest value that was found to have them.
//!
//! A demand only narrows as the sweep meets more users of users, so a value with one use has 64 new ones at most.

use super::{FixedInt, Word};
use alloc::vec::Vec;
use gmir_ir::{EntityRef, Reg};

#[derive(Clone, Copy, Default)]
struct Demand {
    /// The bits that are not demanded.
    ignored: u64,
    /// There is none if the value is its own simplest.
    stand_in: Option<Reg>,
}

#[derive(Default)]
pub(crate) struct Demands {
    by_reg: Vec<Demand>,
    /// The registers that have had an entry.
    noted: Vec<Reg>,
}

impl Demands {
    pub(super) fn clear(&mut self) {
        self.noted.drain(..).for_each(|reg| self.by_reg[reg.index()] = Demand::default());
    }

    #[inline]
    pub(crate) fn stand_in(&self, reg: Reg, demanded: Word) -> Option<Reg> {
        let (known, ignored) =
            (self.by_reg.get(reg.index()).copied().unwrap_or_default(), demanded.not().bits());
        match known.stand_in {
            None => (ignored & !known.ignored == 0).then_some(reg),
            Some(other) => (known.ignored & !ignored == 0).then_some(other),
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, reg: Reg, demanded: Word, stand_in: Reg) {
        if self.by_reg.len() <= reg.index() {
            self.by_reg.resize(2 * reg.index() + 1, Demand::default());
        }
        self.noted.push(reg);
        self.by_reg[reg.index()] =
            Demand { ignored: demanded.not().bits(), stand_in: (stand_in != reg).then_some(stand_in) };
    }

    /// Forgets `reg`, and says whether some of its bits were known not to be demanded.
    #[inline]
    pub(super) fn remove(&mut self, reg: Reg) -> bool {
        self.by_reg.get_mut(reg.index()).is_some_and(|demand| core::mem::take(demand).ignored != 0)
    }
}
