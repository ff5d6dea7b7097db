//! The registers of AArch64, as traps need them, and its instruction cache.

use libc::{MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE};
use libc::{SYS_membarrier, ucontext_t};
use std::arch::asm;
use std::cell::Cell;
use std::ops::Range;
use std::sync::Once;

unsafe extern "C" {
    fn __clear_cache(start: usize, end: usize);
}

/// A place to which a trap can return: `sp`, `pc`, `x19` and `x29`. The compiler keeps the other registers, which it is
/// told do not survive.
#[derive(Default)]
#[repr(transparent)]
pub(crate) struct Checkpoint(Cell<[u64; 4]>);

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
                "mov x3, sp",
                "adr x4, 2f",
                "stp x3, x4, [x1]",
                "stp x19, x29, [x1, 16]",
                "blr x2",
                "2:",
                in("x0") argument,
                in("x1") self.0.as_ptr(),
                in("x2") callee,
                out("x20") _, out("x21") _, out("x22") _, out("x23") _, out("x24") _,
                out("x25") _, out("x26") _, out("x27") _, out("x28") _,
                clobber_abi("C"),
            );
        }
    }

    /// Makes a signal's handler return to here.
    pub(super) fn resume(&self, context: &mut ucontext_t) {
        let machine = &mut context.uc_mcontext;
        [machine.sp, machine.pc, machine.regs[19], machine.regs[29]] = self.0.get();
    }
}

/// The program counter and the stack pointer.
pub(super) fn position(context: &ucontext_t) -> [usize; 2] {
    [context.uc_mcontext.pc as usize, context.uc_mcontext.sp as usize]
}

/// Empties the instruction caches of what `pages` held before, and has the other cores drop what they have fetched.
///
/// # Safety
///
/// The pages are mapped.
pub(super) unsafe fn publish_code(pages: Range<usize>) {
    static REGISTERED: Once = Once::new();
    // SAFETY: none of these changes memory. A kernel from before 2018 refuses the barrier, and has no other.
    unsafe {
        __clear_cache(pages.start, pages.end);
        REGISTERED.call_once(|| {
            _ = libc::syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0)
        });
        libc::syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0);
    }
}
