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
    handles: HashTable<Handle>,
    hasher: DefaultHashBuilder,
}

impl<Handle, S: Store> Default for Interner<Handle, S> {
    fn default() -> Self {
        Self { store: S::default(), handles: HashTable::new(), hasher: DefaultHashBuilder::default() }
    }
}

impl<Handle: EntityRef, S: Store> Interner<Handle, S> {
    pub(crate) fn intern(&mut self, item: &S::Item) -> Handle {
        let Self { store, handles, hasher } = self;
        let hash = hasher.hash_one(item);
        if let Some(&known) = handles.find(hash, |known| store.get(known.index()) == item) {
            return known;
        }
        let handle = Handle::new(handles.len());
        store.push(item);
        handles.insert_unique(hash, handle, |known| hasher.hash_one(store.get(known.index())));
        handle
    }

    pub(crate) fn len(&self) -> usize {
        self.handles.len()
    }

    pub(crate) fn clear(&mut self) {
        // Clearing a table costs its capacity, which every small function would pay after one large one.
        if self.len() < self.handles.capacity() / SPARSE {
            for handle in (0..self.len()).map(Handle::new) {
                let hash = self.hasher.hash_one(self.store.get(handle.index()));
                _ = self.handles.find_entry(hash, |&known| known == handle).map(|entry| entry.remove());
            }
        } else {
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
