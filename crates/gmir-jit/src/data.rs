//! The globals of a module.

use crate::Error;
use std::alloc::{self, Layout};
use std::ptr::with_exposed_provenance_mut;

/// A writable global that a module defines. It lives as long as the module's code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Data {
    pub(crate) name: String,
    pub(crate) contents: Vec<u8>,
    pub(crate) align: u64,
    pub(crate) pointers: Vec<(u32, String, i64)>,
}

impl Data {
    /// A global that holds `contents` at first. `align` is rounded up to a power of two.
    pub fn new(name: &str, contents: Vec<u8>, align: u64) -> Self {
        Self { name: name.into(), contents, align, pointers: Vec::new() }
    }

    /// Puts the address of `symbol`, plus `addend`, in the eight bytes at `offset` when the module is next linked.
    pub fn with_pointer(mut self, offset: u32, symbol: &str, addend: i64) -> Self {
        self.pointers.push((offset, symbol.into(), addend));
        self
    }
}

/// Bytes at an address that never changes, and that compiled code may use as it likes.
pub(crate) struct Allocation {
    pub(crate) address: usize,
    layout: Layout,
}

#[expect(unsafe_code)]
impl Allocation {
    pub(crate) fn new(name: &str, contents: &[u8], align: u64) -> Result<Self, Error> {
        let refusal = || Error::Resources(format!("there is no memory for `{name}` at its alignment"));
        let align =
            usize::try_from(align).ok().and_then(usize::checked_next_power_of_two).ok_or_else(refusal)?;
        let layout = Layout::from_size_align(contents.len().max(1), align).map_err(|_| refusal())?;
        // SAFETY: the layout is not empty, and has room for the contents.
        let start = unsafe { std::ptr::NonNull::new(alloc::alloc(layout)) }.ok_or_else(refusal)?.as_ptr();
        // SAFETY: as above.
        unsafe { start.copy_from_nonoverlapping(contents.as_ptr(), contents.len()) };
        Ok(Self { address: start.expose_provenance(), layout })
    }
}

impl Drop for Allocation {
    #[expect(unsafe_code)]
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout, and the code that used it is being freed.
        unsafe { alloc::dealloc(with_exposed_provenance_mut(self.address), self.layout) }
    }
}
