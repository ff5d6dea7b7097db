//! Memory in whole pages. None is ever writable and executable at once.

#![expect(unsafe_code)]

use crate::{Error, host};
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::ptr::with_exposed_provenance_mut;

/// Mapping a page and faulting it in costs as much as compiling a few instructions, so they are taken many at a time.
const BATCH_BYTES: usize = 128 << 10;

/// What pages allow. What allows anything allows reading.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Protection {
    Nothing,
    Write,
    Execute,
}

/// Pages that nothing else owns. They are unmapped when this is dropped.
#[derive(Debug, Default)]
pub(crate) struct Pages(Range<usize>);

impl Pages {
    fn map(hint: usize, bytes: usize, protection: Protection) -> Result<Self, Error> {
        let bytes = bytes.max(1).checked_next_multiple_of(host::page_bytes()).unwrap_or(usize::MAX);
        let start = host::map(hint, bytes, protection).map_err(Error::resources)?;
        Ok(Self(start..start + bytes))
    }

    pub(crate) fn addresses(&self) -> Range<usize> {
        self.0.clone()
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            // SAFETY: the pages are ours, and what used them is being freed.
            unsafe { host::unmap(self.addresses()) };
        }
    }
}

/// Pages that can be written, and that no code has yet been given.
#[derive(Default)]
pub(crate) struct WritablePages(Pages);

impl WritablePages {
    /// Splits off enough for `bytes`, which are all zero.
    pub(crate) fn take(&mut self, bytes: usize) -> Result<Self, Error> {
        let (Self(spare), bytes) = (self, bytes.max(1).next_multiple_of(host::page_bytes()));
        if spare.0.len() < bytes {
            *spare = Pages::map(0, bytes.max(BATCH_BYTES), Protection::Write)?;
        }
        spare.0.start += bytes;
        Ok(Self(Pages(spare.0.start - bytes..spare.0.start)))
    }

    /// It must have been [taken](Self::take).
    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the pages are ours, and mapped for writing.
        unsafe { std::slice::from_raw_parts_mut(with_exposed_provenance_mut(self.0.0.start), self.0.0.len()) }
    }

    pub(crate) fn into_executable(self) -> Result<Pages, Error> {
        // SAFETY: the pages are ours, and the one way to write them is given up.
        unsafe { host::protect(self.0.addresses(), Protection::Execute) }.map_err(Error::resources)?;
        Ok(self.0)
    }
}

/// Addresses for a guest's memory, which never moves as it grows.
///
/// An access that [may trap](gmir_ir::MemOperand::trapping) does so beyond the part that has been opened. So a guest whose
/// every address lies in the reservation needs no other bounds check.
#[derive(Debug)]
pub struct Reservation {
    pages: Pages,
    open_bytes: usize,
}

impl Reservation {
    /// Reserves at least `bytes`, of which none is open. That takes addresses, and no memory.
    pub fn new(bytes: usize) -> Result<Self, Error> {
        Ok(Self { pages: Pages::map(0, bytes, Protection::Nothing)?, open_bytes: 0 })
    }

    /// As [`new`](Self::new), and it starts below 2 GiB if there is room. On x86-64 such an address needs no register.
    ///
    /// There is room for only one of 4 GiB, and its place is less random than the system would make it.
    pub fn low(bytes: usize) -> Result<Self, Error> {
        let hint = (1 << 28) + (RandomState::new().hash_one(()) as usize & 0x3fff_0000);
        Ok(Self { pages: Pages::map(hint, bytes, Protection::Nothing)?, open_bytes: 0 })
    }

    /// The first byte.
    pub fn as_ptr(&self) -> *mut u8 {
        with_exposed_provenance_mut(self.pages.0.start)
    }

    /// Lets the first `bytes` be read and written, and the rest of their last page. Those that are new hold zeros.
    pub fn open(&mut self, bytes: usize) -> Result<(), Error> {
        if bytes > self.pages.0.len() {
            return Err(Error::Resources(format!("{bytes} bytes are more than were reserved")));
        }
        if bytes <= self.open_bytes {
            return Ok(());
        }
        let (start, bytes) = (self.pages.0.start, bytes.next_multiple_of(host::page_bytes()));
        // SAFETY: the pages are ours, and have allowed nothing so far.
        unsafe { host::protect(start + self.open_bytes..start + bytes, Protection::Write) }
            .map_err(Error::resources)?;
        self.open_bytes = bytes;
        Ok(())
    }
}
