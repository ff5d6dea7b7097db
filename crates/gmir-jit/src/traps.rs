//! Traps as errors.

#![expect(unsafe_code)]

use crate::host::{self, Checkpoint};
use crate::segment::{self, Contents};
use crate::stack::Blocks;
use crate::stubs::HOST_STACK_BYTES;
use gmir_ir::Location;
use std::cell::Cell;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::ptr::null;

/// Why compiled code stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrapCause {
    /// A guard, a checked operation or an access has trapped with this code.
    Code(u32),
    /// It came to a `G_TRAP`.
    Plain,
    /// The thread's stack is full.
    StackOverflow,
    /// It called a function that is declared, and has no code yet.
    NotDefined,
    /// It did something undefined that happened to be noticed, such as dividing by zero.
    UndefinedBehaviour,
}

/// Why and where compiled code stopped.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trap {
    /// Why.
    pub cause: TrapCause,
    /// The function's name. It is unknown if the stack overflowed on the way into the host.
    pub function: Option<String>,
    /// The location that the builder had for the instruction.
    pub location: Location,
}

gmir_ir::debug_as_display!(Trap);

impl Trap {
    /// The code that it was given, if it has one.
    pub fn code(&self) -> Option<u32> {
        if let TrapCause::Code(code) = self.cause { Some(code) } else { None }
    }
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.function {
            Some(name) => write!(f, "`{name}` "),
            None => f.write_str("the code "),
        }?;
        match self.cause {
            TrapCause::Code(code) => write!(f, "trapped with code {code}"),
            TrapCause::Plain => f.write_str("trapped"),
            TrapCause::StackOverflow => f.write_str("ran out of stack"),
            TrapCause::NotDefined => f.write_str("was called before it had code"),
            TrapCause::UndefinedBehaviour => {
                f.write_str("divided by zero, or did something else that is undefined")
            }
        }?;
        if let Location::Number(number) = self.location { write!(f, " at location {number}") } else { Ok(()) }
    }
}

impl std::error::Error for Trap {}

/// An instruction that may trap.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub(crate) cause: TrapCause,
    pub(crate) location: Location,
}

/// What the system says of a signal.
#[derive(Clone, Copy)]
pub(crate) struct SignalInfo {
    pub(crate) pc: usize,
    pub(crate) stack_pointer: usize,
    /// What was accessed, if that is the fault.
    pub(crate) address: Option<usize>,
}

/// One call of [`catch_traps`] that is under way.
#[derive(Default)]
struct Catch {
    checkpoint: Checkpoint,
    caught: Cell<Option<(usize, Site)>>,
    blocks: Blocks,
}

thread_local! {
    static INNERMOST: Cell<*const Catch> = const { Cell::new(null()) };
}

/// Runs `call`. If compiled code traps meanwhile on this thread, it gives the trap instead, and the process goes on.
///
/// Memory is as the trap found it. Calls may nest, and a trap ends the innermost. The first one installs handlers for
/// `SIGSEGV`, `SIGBUS`, `SIGILL` and `SIGFPE`, which hand every other fault to those that were there.
///
/// # Safety
///
/// A trap abandons the frames between here and itself. So when `call`, or a function of the host that compiled code has
/// called, calls compiled code without a catch of its own, it must hold nothing that has a destructor.
pub unsafe fn catch_traps<R>(call: impl FnOnce() -> R) -> Result<R, Trap> {
    let (catch, mut call, mut outcome) = (Catch::default(), Some(call), None);
    let mut run = || outcome = call.take().map(|call| panic::catch_unwind(AssertUnwindSafe(call)));
    let outer = INNERMOST.replace(&catch);
    // SAFETY: the caller has promised it.
    unsafe { host::enter(&catch.checkpoint, &mut run) };
    INNERMOST.set(outer);
    let Some((pc, Site { cause, location })) = catch.caught.get() else {
        return Ok(outcome
            .expect("a call that does not trap ends")
            .unwrap_or_else(|payload| panic::resume_unwind(payload)));
    };
    // SAFETY: the frames that had the blocks have gone.
    unsafe { catch.blocks.free() };
    let name = |contents: &Contents| {
        contents.function_at(pc).map(|found| found.name()).or(contents.missing_at(pc)).map(String::from)
    };
    Err(Trap { cause, function: segment::with_contents_at(pc, name), location })
}

/// If `fault` is a trap that something is waiting for, notes it and says where to go on. A signal handler calls this.
pub(crate) fn claim(fault: SignalInfo) -> Option<*const Checkpoint> {
    // SAFETY: a catch takes itself out before its frame ends.
    let catch = unsafe { INNERMOST.get().as_ref() }?;
    catch
        .caught
        .set(Some((fault.pc, segment::with_contents_at(fault.pc, |contents| site_of(contents, fault))?)));
    Some(&catch.checkpoint)
}

fn site_of(contents: &Contents, SignalInfo { pc, stack_pointer, address }: SignalInfo) -> Option<Site> {
    let (function, unplaced) =
        (contents.function_at(pc), |cause| Site { cause, location: Location::Unknown });
    let reach = 2 * HOST_STACK_BYTES + function.map_or(0, |function| function.frame_bytes as usize);
    let is_on_stack = address.is_some_and(|address| address.abs_diff(stack_pointer) <= reach);
    (function.and_then(|function| function.site_at(pc)))
        .or(contents.missing_at(pc).map(|_| unplaced(TrapCause::NotDefined)))
        .or(is_on_stack.then_some(unplaced(TrapCause::StackOverflow)))
}

/// Shows `visit` the dynamic allocations that a trap would now leave behind, if one can be caught.
pub(crate) fn with_blocks(visit: impl FnOnce(&Blocks)) {
    // SAFETY: a catch takes itself out before its frame ends.
    unsafe { INNERMOST.get().as_ref() }.inspect(|catch| visit(&catch.blocks));
}
