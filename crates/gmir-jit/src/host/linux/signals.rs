//! The signals by which traps arrive.

use super::machine::{self, Checkpoint};
use crate::traps::{self, SignalInfo};
use libc::{SA_ONSTACK, SA_SIGINFO, SIG_DFL, SIG_IGN, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
use libc::{c_int, c_void, sigaction, siginfo_t, stack_t};
use std::mem::{MaybeUninit, transmute, zeroed};
use std::ptr::{null, null_mut};
use std::sync::{Once, OnceLock};

type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

const SIGNALS: [c_int; 4] = [SIGSEGV, SIGBUS, SIGILL, SIGFPE];
/// Rust's own stack for signals has little room for a handler that calls another.
const STACK_BYTES: usize = 128 << 10;

/// What each of [`SIGNALS`] did before.
static PREVIOUS: [OnceLock<sigaction>; SIGNALS.len()] = [const { OnceLock::new() }; _];

thread_local! {
    static STACK: Option<SignalStack> = SignalStack::install();
}

/// Where a handler runs, since the thread's own stack may be full.
struct SignalStack(Box<[MaybeUninit<u8>]>);

impl SignalStack {
    fn current() -> stack_t {
        // SAFETY: zeros are a valid `stack_t`, which the call only writes.
        unsafe {
            let mut current = zeroed();
            libc::sigaltstack(null(), &mut current);
            current
        }
    }

    fn install() -> Option<Self> {
        let mut stack =
            (Self::current().ss_size < STACK_BYTES).then(|| Self(Box::new_uninit_slice(STACK_BYTES)))?;
        let description = stack_t { ss_sp: stack.0.as_mut_ptr().cast(), ss_flags: 0, ss_size: STACK_BYTES };
        // SAFETY: the memory is not freed while the system knows of it.
        unsafe { libc::sigaltstack(&description, null_mut()) };
        Some(stack)
    }
}

impl Drop for SignalStack {
    fn drop(&mut self) {
        if Self::current().ss_sp == self.0.as_mut_ptr().cast() {
            // SAFETY: having no such stack is always allowed.
            unsafe {
                libc::sigaltstack(
                    &stack_t { ss_sp: null_mut(), ss_flags: libc::SS_DISABLE, ss_size: 0 },
                    null_mut(),
                )
            };
        }
    }
}

/// # Safety
///
/// `handler` may be called for `signal` at any time.
unsafe fn install(signal: c_int, handler: Handler) {
    // SAFETY: zeros are a valid `sigaction`, and the handler has the type that its flags imply.
    unsafe {
        let action =
            sigaction { sa_sigaction: handler as usize, sa_flags: SA_SIGINFO | SA_ONSTACK, ..zeroed() };
        libc::sigaction(signal, &action, null_mut());
    }
}

/// Calls `call`, which must not unwind, so that a trap that [is claimed](traps::claim) for `checkpoint` ends it.
///
/// # Safety
///
/// Wherever it traps, its frames may be abandoned.
pub(crate) unsafe fn enter(checkpoint: &Checkpoint, mut call: &mut dyn FnMut()) {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        for (signal, previous) in SIGNALS.into_iter().zip(&PREVIOUS) {
            // SAFETY: the old action is noted before the new one can need it.
            unsafe {
                let mut action = zeroed();
                libc::sigaction(signal, null(), &mut action);
                previous.get_or_init(|| action);
                install(signal, handle);
            }
        }
    });
    // A thread that is ending has lost it, and then only its stack must not overflow.
    _ = STACK.try_with(|_| {});

    unsafe extern "C" fn start(call: *mut ()) {
        // SAFETY: it is the reference below, which outlives this call.
        unsafe { (*call.cast::<&mut dyn FnMut()>())() }
    }
    // SAFETY: the argument has the type that `start` takes it for.
    unsafe { checkpoint.call(start, (&raw mut call).cast()) }
}

unsafe extern "C" fn handle(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes these to a handler with `SA_SIGINFO`. A checkpoint that is claimed is still on the stack.
    unsafe {
        let (was_sent, [pc, stack_pointer]) = ((*info).si_code <= 0, machine::position(&*context.cast()));
        let address = matches!(signal, SIGSEGV | SIGBUS).then(|| (*info).si_addr().addr());
        if !was_sent && let Some(checkpoint) = traps::claim(SignalInfo { pc, stack_pointer, address }) {
            return (*checkpoint).resume(&mut *context.cast());
        }
        let Some(previous) =
            SIGNALS.iter().position(|&ours| ours == signal).and_then(|index| PREVIOUS[index].get())
        else {
            return;
        };
        match previous.sa_sigaction {
            SIG_IGN if was_sent => {}
            // The fault comes again when this returns, and a signal that was sent must be sent again.
            SIG_DFL | SIG_IGN => {
                libc::sigaction(signal, previous, null_mut());
                if was_sent {
                    libc::raise(signal);
                }
            }
            handler if previous.sa_flags & SA_SIGINFO != 0 => {
                transmute::<usize, Handler>(handler)(signal, info, context)
            }
            handler => transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
        }
    }
}

/// From now on, a fault that does not come back as a [`Trap`](crate::Trap) prints an error and exits with status 1.
///
/// This is for tools that run code which they were given, and which may be undefined. Call it before any code.
pub fn exit_on_fault() {
    unsafe extern "C" fn report(signal: c_int, _: *mut siginfo_t, _: *mut c_void) {
        let message = match signal {
            SIGFPE => "error: the code divided by zero, or a quotient overflowed\n",
            SIGBUS | SIGSEGV => {
                "error: the code accessed memory that it does not have, or ran out of stack\n"
            }
            SIGABRT => "error: the code aborted\n",
            _ => "error: the code trapped\n",
        };
        // SAFETY: both calls may be made in a signal handler, and the message is valid for its length.
        unsafe {
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(1);
        }
    }
    // SAFETY: the handler does nothing that a signal could interrupt.
    SIGNALS.into_iter().chain([SIGABRT, SIGTRAP]).for_each(|signal| unsafe { install(signal, report) });
}
