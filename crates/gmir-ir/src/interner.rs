//! Tables that give equal values equal handles, and keep their memory when cleared.

use alloc::string::String;
use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};
use core::ops::{Index, Range};
use cranelift_entity::EntityRef;
use hashbrown::{DefaultHashBuilder, HashTable};

/// A table with this much room for each entry is quicker to empty one entry at a time.
const SPARSE: usize = 256;

/// Append-only storage for an [`Interner`].
pub(crate) trait Store: Default {
    type Item: ?Sized + Hash + Eq;
    fn push(&mut self, item: &Self::Item);
    fn get(&self, index: usize) -> &Self::Item;
    fn clear(&mut self);
}

impl<T: Clone + Hash + Eq> Store for Vec<T> {
    type Item = T;

    fn push(&mut self, item: &T) {
        Vec::push(self, item.clone());
    }

    #[inline]
    fn get(&self, index: usize) -> &T {
        &self[index]
    }

    fn clear(&mut self) {
        Vec::clear(self);
    }
}

/// Runs of varying length, back to back in one buffer.
#[derive(Clone, Default)]
pub(crate) struct Runs<Buffer> {
    buffer: Buffer,
    spans: Vec<Range<usize>>,
}

macro_rules! store_runs {
    ($buffer:ty, $item:ty, $append:ident) => {
        impl Store for Runs<$buffer> {
            type Item = $item;

            fn push(&mut self, item: &$item) {
                self.spans.push(self.buffer.len()..self.buffer.len() + item.len());
                self.buffer.$append(item);
            }

            #[inline]
            fn get(&self, index: usize) -> &$item {
                &self.buffer[self.spans[index].clone()]
            }

            fn clear(&mut self) {
                self.buffer.clear();
                self.spans.clear();
            }
        }
    };
}

store_runs!(String, str, push_str);
store_runs!(Vec<i32>, [i32], extend_from_slice);

#[derive(Clone)]
pub(crate) struct Interner<Handle, S> {
    store: S,
    /// Each with part of its hash, so that growing the table need not visit the items.
    handles: HashTable<(u32, Handle)>,
    hasher: DefaultHashBuilder,
}

/// Spreads a stored hash over both ends of the word, since the table reads both.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl<Handle, S: Store> Default for Interner<Handle, S> {
    fn default() -> Self {
        Self { store: S::default(), handles: HashTable::new(), hasher: DefaultHashBuilder::default() }
    }
}

impl<Handle: EntityRef, S: Store> Interner<Handle, S> {
    pub(crate) fn intern(&mut self, item: &S::Item) -> Handle {
        let Self { store, handles, hasher } = self;
        let hash = hasher.hash_one(item) as u32;
        let is_equal = |known: &(u32, Handle)| known.0 == hash && store.get(known.1.index()) == item;
        if let Some(&(_, known)) = handles.find(widen(hash), is_equal) {
            return known;
        }
        self.add(item, hash)
    }

    /// A new handle, for an item that must not be compared with the others.
    #[cold]
    pub(crate) fn add_unique(&mut self, item: &S::Item) -> Handle {
        self.add(item, 0)
    }

    #[inline]
    fn add(&mut self, item: &S::Item, hash: u32) -> Handle {
        let handle = Handle::new(self.handles.len());
        self.store.push(item);
        self.handles.insert_unique(widen(hash), (hash, handle), |known| widen(known.0));
        handle
    }

    pub(crate) fn len(&self) -> usize {
        self.handles.len()
    }

    pub(crate) fn clear(&mut self) {
        // Clearing a table costs its capacity, which every small function would pay after one large one.
        if self.len() < self.handles.capacity() / SPARSE {
            for handle in (0..self.len()).map(Handle::new) {
                let hash = widen(self.hasher.hash_one(self.store.get(handle.index())) as u32);
                _ = self.handles.find_entry(hash, |known| known.1 == handle).map(|entry| entry.remove());
            }
        }
        if !self.handles.is_empty() {
            self.handles.clear();
        }
        self.store.clear();
    }
}

impl<Handle: EntityRef, S: Store> Index<Handle> for Interner<Handle, S> {
    type Output = S::Item;

    #[inline]
    fn index(&self, handle: Handle) -> &S::Item {
        self.store.get(handle.index())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Constant;

    #[test]
    fn a_table_that_is_nearly_empty_is_cleared_too() {
        let mut interner = Interner::<Constant, Vec<usize>>::default();
        for count in [10 * SPARSE, 2, 2] {
            let handles = (0..count).rev().map(|value| interner.intern(&value).index());
            assert!(handles.eq(0..count));
            interner.clear();
            assert_eq!(interner.len(), 0);
        }
    }
}
