//! The executable memory of one link, and the list of all such memory in which a trap finds its place.

use crate::CompiledFunction;
use crate::pages::Pages;
use crate::tools::Registration;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Arc, PoisonError, RwLock};

/// The start and the contents of each segment, by its end.
type List = BTreeMap<usize, (usize, Arc<Contents>)>;

static SEGMENTS: RwLock<List> = RwLock::new(BTreeMap::new());

thread_local! {
    /// A signal that comes now must not wait for the list.
    static IS_EDITING: Cell<bool> = const { Cell::new(false) };
}

fn edit(change: impl FnOnce(&mut List)) {
    IS_EDITING.set(true);
    change(&mut SEGMENTS.write().unwrap_or_else(PoisonError::into_inner));
    IS_EDITING.set(false);
}

/// Looks at the segment that holds `address`, if any does. It allocates nothing, so a signal handler may call it.
pub(crate) fn with_contents_at<T>(address: usize, look: impl FnOnce(&Contents) -> Option<T>) -> Option<T> {
    let list = (!IS_EDITING.get()).then(|| SEGMENTS.read().unwrap_or_else(PoisonError::into_inner))?;
    let (_, (start, contents)) = list.range(address.checked_add(1)?..).next()?;
    (*start <= address).then(|| look(contents))?
}

/// What a segment holds.
pub(crate) struct Contents {
    /// In order of name.
    pub(crate) functions: Vec<CompiledFunction>,
    /// Their places in that list, in order of address.
    by_address: Vec<usize>,
    /// The trap in the stub of each function, for while it has no code.
    missing: BTreeMap<usize, String>,
}

impl Contents {
    pub(crate) fn new(mut functions: Vec<CompiledFunction>, missing: BTreeMap<usize, String>) -> Self {
        functions.sort_unstable_by(|first, second| first.name.cmp(&second.name));
        let mut by_address = Vec::from_iter(0..functions.len());
        by_address.sort_unstable_by_key(|&index| functions[index].addresses.start);
        Self { functions, by_address, missing }
    }

    pub(crate) fn function_at(&self, address: usize) -> Option<&CompiledFunction> {
        let next = self.by_address.partition_point(|&index| self.functions[index].addresses.end <= address);
        Some(&self.functions[*self.by_address.get(next)?])
            .filter(|function| function.addresses.contains(&address))
    }

    /// The name of the function whose stub traps at `address`.
    pub(crate) fn missing_at(&self, address: usize) -> Option<&str> {
        self.missing.get(&address).map(String::as_str)
    }
}

pub(crate) struct Segment {
    pub(crate) contents: Arc<Contents>,
    /// It is dropped before the pages that it describes.
    _registration: Registration,
    pages: Pages,
}

impl Segment {
    pub(crate) fn new(pages: Pages, contents: Contents, registration: Registration) -> Self {
        let (contents, addresses) = (Arc::new(contents), pages.addresses());
        edit(|list| _ = list.insert(addresses.end, (addresses.start, contents.clone())));
        Self { contents, _registration: registration, pages }
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        edit(|list| _ = list.remove(&self.pages.addresses().end));
    }
}
