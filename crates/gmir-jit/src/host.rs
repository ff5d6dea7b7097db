//! What stands in for `host/linux.rs` on a machine that has no JIT. There can be no target, so none of it has work to do.

#![expect(unsafe_code)]

use crate::pages::Protection;
use std::fs::File;
use std::io::{self, ErrorKind::Unsupported};
use std::ops::Range;

pub(crate) const IS_SUPPORTED: bool = false;

#[derive(Default)]
pub(crate) struct Checkpoint;

pub(crate) fn page_bytes() -> usize {
    1
}

pub(crate) fn map(_: usize, _: usize, _: Protection) -> io::Result<usize> {
    Err(Unsupported.into())
}

pub(crate) unsafe fn protect(_: Range<usize>, _: Protection) -> io::Result<()> {
    Err(Unsupported.into())
}

pub(crate) unsafe fn unmap(_: Range<usize>) {}

pub(crate) unsafe fn register_frames(_: &[u8]) {}

pub(crate) unsafe fn deregister_frames(_: &[u8]) {}

pub(crate) fn create_perf_map() -> io::Result<File> {
    Err(Unsupported.into())
}

pub(crate) struct DebuggerEntry;

impl DebuggerEntry {
    pub(crate) fn new(_: Vec<u8>) -> Self {
        Self
    }
}

pub(crate) unsafe fn enter(_: &Checkpoint, call: &mut dyn FnMut()) {
    call();
}

/// Does nothing on this machine, which has no JIT.
pub fn exit_on_fault() {}
