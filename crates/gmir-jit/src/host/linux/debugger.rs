//! gdb's JIT interface: a list of object files in memory, and a function on which the debugger sets a breakpoint.

use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

// They are weak, since another JIT in the same program may define them too.
std::arch::global_asm!(
    ".pushsection .text.__jit_debug_register_code, \"ax\"",
    ".weak __jit_debug_register_code",
    ".type __jit_debug_register_code, STT_FUNC",
    ".balign 4",
    "__jit_debug_register_code: ret",
    ".popsection",
    ".pushsection .data.__jit_debug_descriptor, \"aw\"",
    ".weak __jit_debug_descriptor",
    ".type __jit_debug_descriptor, STT_OBJECT",
    ".balign 8",
    "__jit_debug_descriptor: .4byte 1, 0",
    ".8byte 0, 0",
    ".popsection",
);

unsafe extern "C" {
    fn __jit_debug_register_code();
    static mut __jit_debug_descriptor: Descriptor;
}

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

static LOCK: Mutex<()> = Mutex::new(());

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    relevant: *mut Node,
    first: *mut Node,
}

#[repr(C)]
struct Node {
    next: *mut Node,
    previous: *mut Node,
    file: *const u8,
    size: u64,
}

/// An object file that the debugger knows of, until this is dropped.
pub(crate) struct DebuggerEntry {
    node: *mut Node,
    _file: Vec<u8>,
}

// SAFETY: the node is only touched under the lock.
unsafe impl Send for DebuggerEntry {}
// SAFETY: a reference gives access to nothing.
unsafe impl Sync for DebuggerEntry {}

impl DebuggerEntry {
    pub(crate) fn new(file: Vec<u8>) -> Self {
        let (_lock, list) =
            (LOCK.lock().unwrap_or_else(PoisonError::into_inner), &raw mut __jit_debug_descriptor);
        // SAFETY: the lock is held, and each node of the list is alive.
        unsafe {
            let next = (*list).first;
            let node = Box::into_raw(Box::new(Node {
                next,
                previous: null_mut(),
                file: file.as_ptr(),
                size: file.len() as u64,
            }));
            if let Some(next) = next.as_mut() {
                next.previous = node;
            }
            ((*list).first, (*list).relevant, (*list).action) = (node, node, REGISTER);
            __jit_debug_register_code();
            Self { node, _file: file }
        }
    }
}

impl Drop for DebuggerEntry {
    fn drop(&mut self) {
        let (_lock, list) =
            (LOCK.lock().unwrap_or_else(PoisonError::into_inner), &raw mut __jit_debug_descriptor);
        // SAFETY: the lock is held, and the node is freed only once it has left the list.
        unsafe {
            let Node { next, previous, .. } = *self.node;
            *previous.as_mut().map_or(&raw mut (*list).first, |previous| &raw mut previous.next) = next;
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
            ((*list).relevant, (*list).action) = (self.node, UNREGISTER);
            __jit_debug_register_code();
            drop(Box::from_raw(self.node));
        }
    }
}
