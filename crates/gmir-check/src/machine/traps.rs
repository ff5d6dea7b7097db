//! Traps, and the memory that is not there for an access which may trap.

use super::{Machine, Result};
use crate::Reason;
use crate::engine::GRANULE;
use gmir_ir::Int;
use gmir_ir::domain::DomainBits;
use gmir_ir::domain::{Bits, Term};

/// An address at which no [generated](crate::Generator) function has memory, and nor does a real machine.
pub(crate) const ALWAYS_MISSING: u64 = GRANULE;

/// The traps of a run on formulas.
#[derive(Clone, Copy)]
pub(crate) struct Traps {
    /// The condition under which there is one.
    pub(crate) any: Term,
    /// The condition under which it has a code, and that code.
    pub(crate) code: Option<(Term, Term)>,
}

impl Traps {
    pub(crate) const NONE: Self = Self { any: Term::FALSE, code: None };
}

impl<'a> Machine<'a> {
    /// Ends the run where `condition` holds, and lets it go on elsewhere.
    pub(super) fn trap_if(&mut self, condition: Bits<'a>, code: Option<u32>) -> Result {
        let condition =
            self.engine.concrete_value(condition.term()).map_or(condition, |value| condition.constant(value));
        let (guard, earlier) = (self.bits(self.guard), self.traps);
        let taken = guard & condition;
        if taken.term() == Term::TRUE {
            self.trap_code = code;
            return Err(Reason::Trap);
        }
        if let Some(code) = code.filter(|_| taken.is_possible()) {
            let code = self.constant(Int::from_u128(u32::BITS, code.into()));
            let (has_code, other) = earlier.code.unwrap_or((Term::FALSE, code.term()));
            self.traps.code =
                Some(((self.bits(has_code) | taken).term(), taken.select(code, self.bits(other)).term()));
        }
        self.traps.any = (self.bits(earlier.any) | taken).term();
        self.set_guard((guard & !condition).term());
        Ok(())
    }

    /// Whether an open world lacks any of `size` bytes, or forbids them to be written.
    ///
    /// What it allows in each granule is as arbitrary as memory, and changes with it. So it is read from a byte that no
    /// program can see: what the stack would hold if it started as other memory does.
    pub(super) fn is_missing(&self, address: Bits<'a>, size: u64, writes: bool) -> Bits<'a> {
        if self.surroundings.has_all_memory {
            return address.is(ALWAYS_MISSING);
        }
        let private = self.map.private();
        let is_forbidden = |offset: u64| {
            let at = address + address.number(offset);
            let shadow = at.lshr(at.number(GRANULE.ilog2())) + at.number(private.start);
            let protection = self.bits(self.engine.initial(shadow.term())).extract(0, 4);
            let is_on_stack = (at - at.number(private.start)).ult(at.number(private.end - private.start));
            (protection.is(-1) | protection.is(-2) & at.truth(writes)) & !is_on_stack
        };
        let offsets = (0..size).step_by(GRANULE as usize);
        offsets.fold(is_forbidden(size - 1), |any, offset| any | is_forbidden(offset))
    }
}
