//! A hash table of instructions that uses only as much of its memory as the function at hand needs.
//!
//! A general table keeps the capacity of the largest function that it has seen. Every small one after that would
//! pay to clear it, and miss the cache on each look-up.

use alloc::vec::Vec;
use gmir_ir::Inst;

const LEAST_SLOTS: usize = 32;

#[derive(Clone, Copy)]
struct Slot {
    /// Zero marks an empty slot.
    hash: u32,
    inst: Inst,
}

/// Open addressing with linear probing. It is at most half full, and nothing is ever removed. Hashes must be odd.
#[derive(Clone, Default)]
pub(super) struct Table {
    slots: Vec<Slot>,
    /// How many more entries it takes before it grows.
    room: usize,
}

impl Table {
    /// Empties the table, and makes room for `expected` entries.
    pub(super) fn reset(&mut self, expected: usize) {
        self.slots.clear();
        self.add_empty_slots((2 * expected).next_power_of_two().max(LEAST_SLOTS));
        self.room = self.slots.len() / 2;
    }

    fn add_empty_slots(&mut self, count: usize) {
        self.slots.resize(self.slots.len() + count, Slot { hash: 0, inst: Inst::from_u32(u32::MAX - 1) });
    }

    #[inline]
    pub(super) fn find(&self, hash: u32, is_equal: impl Fn(Inst) -> bool) -> Option<Inst> {
        let slot = self.slots.get(probe(&self.slots, hash, is_equal))?;
        (slot.hash != 0).then_some(slot.inst)
    }

    /// Adds an entry and says so, unless there is one with this hash or the table must grow.
    #[inline(always)]
    pub(super) fn insert_if_new(&mut self, hash: u32, inst: Inst) -> bool {
        let mut index = home(&self.slots, hash);
        while let Some(slot) = self.slots.get_mut(index).filter(|slot| slot.hash != hash && self.room > 0) {
            if slot.hash == 0 {
                (*slot, self.room) = (Slot { hash, inst }, self.room - 1);
                return true;
            }
            index += 1;
        }
        false
    }

    /// The entry that `is_equal` accepts, or else a new one that holds `inst`.
    #[inline]
    pub(super) fn entry(&mut self, hash: u32, inst: Inst, is_equal: impl Fn(Inst) -> bool) -> &mut Inst {
        if self.room == 0 {
            self.grow();
        }
        let index = probe(&self.slots, hash, is_equal);
        let slot = &mut self.slots[index];
        if slot.hash == 0 {
            *slot = Slot { hash, inst };
            self.room -= 1;
        }
        &mut slot.inst
    }

    #[cold]
    fn grow(&mut self) {
        let old_count = self.slots.len();
        self.add_empty_slots((2 * old_count).max(LEAST_SLOTS));
        let (old, new) = self.slots.split_at_mut(old_count);
        for slot in old.iter().filter(|slot| slot.hash != 0) {
            new[probe(new, slot.hash, |_| false)] = *slot;
        }
        self.slots.drain(..old_count);
        self.room = (self.slots.len() - old_count) / 2;
    }
}

/// Where the search for `hash` starts. Its top bits are the best mixed.
#[inline(always)]
fn home(slots: &[Slot], hash: u32) -> usize {
    ((u64::from(hash) * slots.len() as u64) >> 32) as usize
}

/// The index of the slot that `is_equal` accepts, or else of the empty one that ends the search.
#[inline]
fn probe(slots: &[Slot], hash: u32, is_equal: impl Fn(Inst) -> bool) -> usize {
    let mask = slots.len().wrapping_sub(1);
    let mut index = home(slots, hash);
    while slots.get(index).is_some_and(|slot| slot.hash != 0 && !(slot.hash == hash && is_equal(slot.inst))) {
        index = (index + 1) & mask;
    }
    index
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_survive_growth_and_collisions() {
        let (mut table, hash) = (Table::default(), |inst: Inst| inst.as_u32() % 7 * 1000 + 1);
        let insts = || (0..500).map(Inst::from_u32);
        assert_eq!(table.find(1, |_| true), None);
        insts().for_each(|inst| assert_eq!(*table.entry(hash(inst), inst, |other| other == inst), inst));
        insts().for_each(|inst| assert_eq!(table.find(hash(inst), |other| other == inst), Some(inst)));
        table.reset(1);
        assert_eq!(table.find(1, |_| true), None);
    }
}
