//! The facts of the path as gaps between whole numbers, such as that `index + 8 <= length`.
//!
//! Few questions need them, so they are worked out from the comparisons only when one is asked.

use crate::analysis::stack_map::{Key, StackMap};
use alloc::vec::Vec;
use gmir_ir::{Flags, Function, Inst, Reg, SecondaryMap};

/// The number that a register holds, or else zero.
pub(super) type Number = Option<Reg>;

/// The claim that `low + gap <= high`, with no wrapping.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Gap {
    pub(super) low: Number,
    pub(super) gap: i128,
    pub(super) high: Number,
}

/// What an entry is filed as.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// The widest gap between two numbers.
    Between,
    /// A gap above a number, whatever lies beyond it.
    Above,
    /// That `low + gap` differs from `high`.
    Differs,
}

#[derive(Default)]
pub(super) struct Orderings {
    entries: StackMap<Gap>,
    /// For each fact that has been worked out, how many entries came before its own.
    starts: Vec<u32>,
    /// The flags that entries rest on. Sharing may drop them.
    promises: SecondaryMap<Inst, Flags>,
}

#[inline]
fn key(kind: Kind, is_signed: bool, low: Number, high: Number) -> Key {
    let number = |number: Number| number.map_or(0, |reg| u64::from(reg.as_u32()) + 1);
    [number(low) << 3 | (kind as u64) << 1 | u64::from(is_signed), number(high)]
}

impl Orderings {
    pub(super) fn reset(&mut self) {
        self.promises.clear();
    }

    /// How many facts have been worked out.
    #[inline]
    pub(super) fn fact_count(&self) -> u32 {
        self.starts.len() as u32
    }

    #[inline]
    pub(super) fn start_fact(&mut self) {
        self.starts.push(self.entries.len());
    }

    /// Drops what comes from the facts from `fact` on.
    #[inline]
    pub(super) fn undo(&mut self, fact: u32) {
        if let Some(&start) = self.starts.get(fact as usize) {
            self.starts.truncate(fact as usize);
            while self.entries.len() > start {
                self.entries.pop();
            }
        }
    }

    pub(super) fn rely_on(&mut self, inst: Inst, flag: Flags) {
        self.promises[inst] |= flag;
    }

    /// Takes account of a change to `inst`, and says how many facts must be worked out again.
    #[inline]
    pub(super) fn notice_change(&mut self, function: &Function, inst: Inst) -> u32 {
        if function[inst].flags().contains(self.promises[inst]) {
            return 0;
        }
        self.promises[inst] = Flags::empty();
        let count = self.fact_count();
        self.undo(0);
        count
    }

    #[inline]
    pub(super) fn widest(&self, is_signed: bool, low: Number, high: Number) -> Option<i128> {
        self.entries.find(key(Kind::Between, is_signed, low, high)).map(|entry| self.entries[entry].gap)
    }

    /// The gaps that are filed under these numbers, latest first.
    #[inline]
    pub(super) fn all(
        &self,
        kind: Kind,
        is_signed: bool,
        low: Number,
        high: Number,
    ) -> impl Iterator<Item = Gap> {
        self.entries.all(key(kind, is_signed, low, high)).map(|entry| self.entries[entry])
    }

    pub(super) fn add_difference(&mut self, is_signed: bool, gap: Gap) {
        self.entries.push(key(Kind::Differs, is_signed, gap.low, gap.high), gap);
    }

    pub(super) fn add(&mut self, is_signed: bool, claim: Gap) {
        let Gap { low, gap, high } = claim;
        if self.widest(is_signed, low, high).is_none_or(|known| known < gap) {
            self.entries.push(key(Kind::Between, is_signed, low, high), claim);
            if low.is_some() && high.is_some() {
                self.entries.push(key(Kind::Above, is_signed, low, None), claim);
            }
        }
    }
}
