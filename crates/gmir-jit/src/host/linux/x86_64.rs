//! The registers of x86-64, as traps need them.

use libc::{REG_RBP, REG_RBX, REG_RIP, REG_RSP, ucontext_t};
use std::arch::asm;
use std::cell::Cell;
use std::ops::Range;

/// The registers of a [`Checkpoint`]. The compiler keeps the others, which it is told do not survive.
const SAVED: [i32; 4] = [REG_RSP, REG_RBX, REG_RBP, REG_RIP];

/// A place to which a trap can return.
#[derive(Default)]
#[repr(transparent)]
pub(crate) struct Checkpoint(Cell<[i64; SAVED.len()]>);

impl Checkpoint {
    /// Calls `callee`, and returns when that does or is [abandoned](Self::resume).
    ///
    /// # Safety
    ///
    /// Calling `callee` with `argument` is sound.
    pub(super) unsafe fn call(&self, callee: unsafe extern "C" fn(*mut ()), argument: *mut ()) {
        // SAFETY: on either way to the label, the registers that are not named here are as they were.
        unsafe {
            asm!(
                "lea rax, [rip + 2f]",
                "mov [rsi], rsp",
                "mov [rsi + 8], rbx",
                "mov [rsi + 16], rbp",
                "mov [rsi + 24], rax",
                "call rdx",
                "2:",
                in("rdi") argument,
                in("rsi") self.0.as_ptr(),
                in("rdx") callee,
                out("r12") _, out("r13") _, out("r14") _, out("r15") _,
                clobber_abi("C"),
            );
        }
    }

    /// Makes a signal's handler return to here.
    pub(super) fn resume(&self, context: &mut ucontext_t) {
        for (register, value) in SAVED.into_iter().zip(self.0.get()) {
            context.uc_mcontext.gregs[register as usize] = value;
        }
    }
}

/// The program counter and the stack pointer.
pub(super) fn position(context: &ucontext_t) -> [usize; 2] {
    [REG_RIP, REG_RSP].map(|register| context.uc_mcontext.gregs[register as usize] as usize)
}

/// An x86 keeps its instruction caches in step without being told.
pub(super) unsafe fn publish_code(_: Range<usize>) {}
