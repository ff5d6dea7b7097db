//! A hash table whose entries are removed in the opposite order to that in which they came.
//!
//! An entry hides older ones with its key. Emptying the table costs only as much as it holds.

use alloc::vec::Vec;
use core::iter::successors;
use core::ops::{Index, IndexMut};

pub(super) type Key = [u64; 2];

const END: u32 = u32::MAX;
const LEAST_BUCKETS: usize = 256;

struct Entry<V> {
    key: Key,
    hash: u32,
    /// The next older entry of its bucket.
    next: u32,
    value: V,
}

pub(super) struct StackMap<V> {
    buckets: Vec<u32>,
    entries: Vec<Entry<V>>,
}

impl<V> Default for StackMap<V> {
    fn default() -> Self {
        Self { buckets: Vec::new(), entries: Vec::new() }
    }
}

#[inline]
fn hash([first, second]: Key) -> u32 {
    const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
    ((first.wrapping_mul(SPREAD).rotate_left(29) ^ second).wrapping_mul(SPREAD) >> 32) as u32
}

impl<V> StackMap<V> {
    #[inline]
    pub(super) fn len(&self) -> u32 {
        self.entries.len() as u32
    }

    #[inline]
    fn bucket(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.buckets.len() as u64) >> 32) as usize
    }

    /// The numbers of the entries with this key, newest first.
    #[inline]
    pub(super) fn all(&self, key: Key) -> impl Iterator<Item = u32> {
        let entry = |number: u32| Some((number, self.entries.get(number as usize)?));
        let first = self.buckets.get(self.bucket(hash(key))).and_then(|&first| entry(first));
        successors(first, move |(_, last)| entry(last.next))
            .filter(move |(_, entry)| entry.key == key)
            .map(|found| found.0)
    }

    /// The number of the newest entry with this key.
    #[inline]
    pub(super) fn find(&self, key: Key) -> Option<u32> {
        let mut number = *self.buckets.get(self.bucket(hash(key)))?;
        loop {
            let entry = self.entries.get(number as usize)?;
            if entry.key[0] == key[0] && entry.key[1] == key[1] {
                return Some(number);
            }
            number = entry.next;
        }
    }

    /// Adds an entry, and gives its number.
    #[inline]
    pub(super) fn push(&mut self, key: Key, value: V) -> u32 {
        if self.entries.len() >= self.buckets.len() / 2 {
            self.grow();
        }
        let (hash, number) = (hash(key), self.len());
        let bucket = self.bucket(hash);
        let next = core::mem::replace(&mut self.buckets[bucket], number);
        self.entries.push(Entry { key, hash, next, value });
        number
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<V> {
        let Entry { hash, next, value, .. } = self.entries.pop()?;
        let bucket = self.bucket(hash);
        self.buckets[bucket] = next;
        Some(value)
    }

    pub(super) fn clear(&mut self) {
        while self.pop().is_some() {}
    }

    #[cold]
    fn grow(&mut self) {
        let count = (4 * self.buckets.len()).max(LEAST_BUCKETS);
        self.buckets.clear();
        self.buckets.resize(count, END);
        for number in 0..self.entries.len() {
            let bucket = self.bucket(self.entries[number].hash);
            self.entries[number].next = core::mem::replace(&mut self.buckets[bucket], number as u32);
        }
    }
}

impl<V> Index<u32> for StackMap<V> {
    type Output = V;

    #[inline]
    fn index(&self, number: u32) -> &V {
        &self.entries[number as usize].value
    }
}

impl<V> IndexMut<u32> for StackMap<V> {
    #[inline]
    fn index_mut(&mut self, number: u32) -> &mut V {
        &mut self.entries[number as usize].value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removing_an_entry_shows_the_one_that_it_hid() {
        let mut map = StackMap::default();
        let key = |number: u32| [u64::from(number % 300), 7];
        (0..900).for_each(|number| assert_eq!(map.push(key(number), number), number));
        assert!(map.all(key(5)).eq([605, 305, 5]));
        for number in (0..900).rev() {
            assert_eq!(map.find(key(number)).map(|found| map[found]), Some(number));
            assert_eq!(map.pop(), Some(number));
        }
        assert_eq!(map.find(key(0)), None);
    }
}
