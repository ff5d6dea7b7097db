//! What the JIT needs of Linux, on x86-64 and AArch64.

#![expect(unsafe_code)]

#[path = "linux/debugger.rs"]
mod debugger;
#[cfg_attr(target_arch = "x86_64", path = "linux/x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "linux/aarch64.rs")]
mod machine;
#[path = "linux/signals.rs"]
mod signals;

pub(crate) use debugger::DebuggerEntry;
pub(crate) use machine::Checkpoint;
pub(crate) use signals::enter;
pub use signals::exit_on_fault;

use crate::pages::Protection;
use libc::{
    MAP_ANONYMOUS, MAP_NORESERVE, MAP_POPULATE, MAP_PRIVATE, PROT_EXEC, PROT_NONE, PROT_READ, PROT_WRITE,
};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::OpenOptionsExt;
use std::ptr::with_exposed_provenance_mut;

pub(crate) const IS_SUPPORTED: bool = true;

unsafe extern "C" {
    fn __register_frame(table: *const u8);
    fn __deregister_frame(table: *const u8);
}

pub(crate) fn page_bytes() -> usize {
    // SAFETY: it only reads a setting.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

fn bits(protection: Protection) -> i32 {
    match protection {
        Protection::Nothing => PROT_NONE,
        Protection::Write => PROT_READ | PROT_WRITE,
        Protection::Execute => PROT_READ | PROT_EXEC,
    }
}

/// The address of new pages of zeros. Those that can be written are faulted in at once, which is cheaper in bulk.
/// The pages start at `hint` if they are free there, and it is not zero.
pub(crate) fn map(hint: usize, bytes: usize, protection: Protection) -> io::Result<usize> {
    let backing = if protection == Protection::Nothing { MAP_NORESERVE } else { MAP_POPULATE };
    // SAFETY: the system picks the address, so no other mapping is replaced.
    match unsafe {
        libc::mmap(
            with_exposed_provenance_mut(hint),
            bytes,
            bits(protection),
            MAP_PRIVATE | MAP_ANONYMOUS | backing,
            -1,
            0,
        )
    } {
        libc::MAP_FAILED => Err(io::Error::last_os_error()),
        start => Ok(start.expose_provenance()),
    }
}

/// Once this has made them executable, any thread may run them.
///
/// # Safety
///
/// The pages are the caller's, and nothing needs what they have allowed so far.
pub(crate) unsafe fn protect(pages: Range<usize>, protection: Protection) -> io::Result<()> {
    // SAFETY: the caller has promised it.
    if unsafe { libc::mprotect(with_exposed_provenance_mut(pages.start), pages.len(), bits(protection)) } != 0
    {
        return Err(io::Error::last_os_error());
    }
    if protection == Protection::Execute {
        // SAFETY: the pages are mapped.
        unsafe { machine::publish_code(pages) };
    }
    Ok(())
}

/// # Safety
///
/// The pages are the caller's, and are not used again.
pub(crate) unsafe fn unmap(pages: Range<usize>) {
    // SAFETY: the caller has promised it.
    unsafe { libc::munmap(with_exposed_provenance_mut(pages.start), pages.len()) };
}

/// # Safety
///
/// `table` is a whole `.eh_frame`, and stays where it is until it is deregistered.
pub(crate) unsafe fn register_frames(table: &[u8]) {
    // SAFETY: the caller has promised it.
    unsafe { __register_frame(table.as_ptr()) }
}

/// # Safety
///
/// `table` is registered.
pub(crate) unsafe fn deregister_frames(table: &[u8]) {
    // SAFETY: the caller has promised it.
    unsafe { __deregister_frame(table.as_ptr()) }
}

/// perf looks in just this place. Anyone may write there, so a file that is already there is not written through.
pub(crate) fn create_perf_map() -> io::Result<File> {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    _ = std::fs::remove_file(&path);
    File::options().append(true).create_new(true).mode(0o600).open(path)
}
