//! What the [machine](crate::machine) runs on: a domain of values that also has a memory.

use crate::Reason;
use gmir_ir::domain::{Domain, Lane, Term};
use gmir_ir::{Int, MemFlags};
use smallvec::SmallVec;
use std::ops::Range;

/// The lanes of one value.
pub(crate) type Lanes = SmallVec<[Lane; 2]>;

/// Memory is mapped in aligned pieces of at least this many bytes, so an access within one cannot fault if
/// another did not.
pub(crate) const GRANULE: u64 = 16;

/// An access to memory that the caller can see.
#[derive(Clone, Copy)]
pub(crate) struct MemoryRequest {
    pub(crate) address: Term,
    pub(crate) size: u64,
    pub(crate) flags: MemFlags,
    pub(crate) partitions: gmir_ir::Partitions,
}

/// A call to a function of which nothing is known.
pub(crate) struct ExternalCall<'a> {
    pub(crate) callee: &'a str,
    pub(crate) arguments: &'a [Lanes],
    /// The parts of the stack that the callee was handed.
    pub(crate) shared: &'a [Range<u64>],
    /// The width of each lane that it returns.
    pub(crate) results: &'a [u32],
}

/// Values and memory: concrete ones to interpret and test with, and formulas to prove with.
pub(crate) trait Engine: Domain {
    /// Says under what condition the following operations happen.
    fn set_guard(&self, _guard: Term) {}

    /// The value of a term on which the course of the run depends, if there is just one.
    fn concrete_value(&self, term: Term) -> Option<Int>;

    /// Notes that the behaviour is undefined where `condition` holds, and says whether the run must stop.
    fn forbid(&self, condition: Term) -> bool;

    /// Records an access, and gives the condition under which it breaks a promise made by an earlier one.
    fn touch(&self, access: MemoryRequest) -> Term;

    /// `size` bytes, with the first lowest. Those on the stack that were never written are open.
    fn read(&self, address: Term, size: u32, may_be_on_stack: bool) -> Term;

    /// The byte that `address` has if nothing of the run's own has written it.
    fn initial(&self, address: Term) -> Term;

    /// Writes whole bytes, the lowest first.
    fn write(&self, address: Term, bytes: Term) -> Result<(), Reason>;

    /// Makes the bytes from `start` up to `end` unwritten again.
    fn forget(&self, start: Term, end: Term);

    /// Gives the lanes that an unknown function returns.
    fn call(&self, call: &ExternalCall) -> Result<Vec<Term>, Reason>;

    /// Whether it holds so many terms that [`keep_only`](Self::keep_only) would pay.
    fn is_crowded(&self) -> bool {
        false
    }

    /// Drops all terms but `roots`, which it renumbers.
    fn keep_only(&self, _roots: &mut dyn Iterator<Item = &mut Term>) {}
}

/// How the address space is divided.
///
/// The quarter from 1/4 to 1/2 is private: the stack, which no caller sees. Symbols lie below it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AddressMap {
    pub(crate) pointer_bits: u32,
}

impl AddressMap {
    fn sixteenths(self, range: Range<u64>) -> Range<u64> {
        let shift = self.pointer_bits.clamp(4, 64) - 4;
        range.start << shift..range.end << shift
    }

    /// The addresses of blocks, and after them the float environment.
    pub(crate) fn code(self) -> Range<u64> {
        self.sixteenths(1..2)
    }

    pub(crate) fn symbols(self) -> Range<u64> {
        self.sixteenths(2..4)
    }

    pub(crate) fn private(self) -> Range<u64> {
        self.sixteenths(4..8)
    }

    /// Stack objects, which are laid out upward.
    pub(crate) fn frames(self) -> Range<u64> {
        self.sixteenths(4..6)
    }

    /// Where the stack pointer moves, down from the end. Arguments from outside lie above it.
    pub(crate) fn stack(self) -> Range<u64> {
        self.sixteenths(6..7)
    }

    pub(crate) fn pointer(self, address: u64) -> Int {
        Int::from_u128(self.pointer_bits, address.into())
    }
}
