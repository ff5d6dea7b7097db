//! Pages for machine code, taken from the system many at a time.
//!
//! Mapping a page and faulting it in costs as much as compiling a few instructions, and is cheaper in bulk. No page
//! is ever writable and executable at once, and each goes back to the system with its module.

#![expect(unsafe_code)]

use cranelift_jit::{BranchProtection, JITMemoryKind, JITMemoryProvider, SystemMemoryProvider};
use cranelift_module::{ModuleError, ModuleResult};
use std::io;
use std::ops::Range;
use std::ptr::{null_mut, with_exposed_provenance_mut};
use std::sync::{Arc, Mutex, PoisonError};

const PAGE_BYTES: usize = 4096;
const BATCH_BYTES: usize = 32 * PAGE_BYTES;

/// Whole pages that nothing else owns. They are writable at first, and unmapped when this is dropped.
#[derive(Default)]
struct Pages(Range<usize>);

impl Pages {
    fn map(bytes: usize) -> io::Result<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_POPULATE;
        // SAFETY: the system picks the address, so no other mapping is replaced.
        match unsafe { libc::mmap(null_mut(), bytes, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(Self(start.expose_provenance()..start.addr() + bytes)),
        }
    }

    fn make_executable(&self) -> io::Result<()> {
        let start = with_exposed_provenance_mut(self.0.start);
        // SAFETY: the pages are ours. An x86 keeps its instruction caches in step without being told.
        let status = unsafe { libc::mprotect(start, self.0.len(), libc::PROT_READ | libc::PROT_EXEC) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            // SAFETY: the pages are ours, and the module that used them is being freed.
            unsafe { libc::munmap(with_exposed_provenance_mut(self.0.start), self.0.len()) };
        }
    }
}

/// The pages that one back end has not yet given to a module.
#[derive(Clone, Default)]
pub(crate) struct Reserve(Arc<Mutex<Pages>>);

impl Reserve {
    fn take(&self, bytes: usize) -> io::Result<Pages> {
        let (mut spare, bytes) =
            (self.0.lock().unwrap_or_else(PoisonError::into_inner), bytes.next_multiple_of(PAGE_BYTES));
        if spare.0.len() < bytes {
            *spare = Pages::map(bytes.max(BATCH_BYTES))?;
        }
        spare.0.start += bytes;
        Ok(Pages(spare.0.start - bytes..spare.0.start))
    }

    /// The memory of a new module.
    pub(crate) fn provider(&self) -> Box<dyn JITMemoryProvider + Send> {
        Box::new(Provider {
            reserve: self.clone(),
            code: Vec::new(),
            free: 0..0,
            data: SystemMemoryProvider::new(),
        })
    }
}

struct Provider {
    reserve: Reserve,
    code: Vec<Pages>,
    /// What is left of the last pages of code.
    free: Range<usize>,
    data: SystemMemoryProvider,
}

impl JITMemoryProvider for Provider {
    fn allocate(&mut self, size: usize, align: u64, kind: JITMemoryKind) -> io::Result<*mut u8> {
        if !matches!(kind, JITMemoryKind::Executable) {
            return self.data.allocate(size, align, kind);
        }
        let mut start = self.free.start.next_multiple_of(align as usize);
        if start + size > self.free.end {
            self.free = self.code.push_mut(self.reserve.take(size)?).0.clone();
            start = self.free.start;
        }
        self.free.start = start + size;
        Ok(with_exposed_provenance_mut(start))
    }

    fn finalize(&mut self, branch_protection: BranchProtection) -> ModuleResult<()> {
        self.free = 0..0;
        self.code
            .iter()
            .try_for_each(Pages::make_executable)
            .map_err(|err| ModuleError::Allocation { err })?;
        self.data.finalize(branch_protection)
    }

    unsafe fn free_memory(&mut self) {
        self.code.clear();
        // SAFETY: the caller promises for the data what it does for the code.
        unsafe { self.data.free_memory() }
    }
}
