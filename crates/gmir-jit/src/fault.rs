//! Ending a tool cleanly when the code that it runs traps.

/// From now on, a trap or a bad access anywhere in the process prints an error and exits with status 1.
///
/// This is for tools that run code which they were given. An embedder that resumes after a trap installs handlers
/// of its own, and finds the place with [`Code::location_at`](crate::Code::location_at).
pub fn exit_on_fault() {
    #[cfg(unix)]
    unix::install();
}

#[cfg(unix)]
#[expect(unsafe_code)]
mod unix {
    use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, c_int};

    pub(super) fn install() {
        for signal in [SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP] {
            // SAFETY: zeros are a valid `sigaction`, and the handler has the type that its flags imply.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                action.sa_sigaction = report as extern "C" fn(c_int) as usize;
                // Rust gives each thread a second stack, on which even an overflow can be reported.
                action.sa_flags = libc::SA_ONSTACK;
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
        }
    }

    extern "C" fn report(signal: c_int) {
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
}
