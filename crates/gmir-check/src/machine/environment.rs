//! The float environment, which is opaque state that a caller can see.
//!
//! It is kept in memory that no object covers, so it is compared, and changed by calls, as memory is.

use super::{Machine, Result};
use crate::Reason;
use crate::code::Statement;
use crate::engine::MemoryRequest;
use gmir_ir::domain::DomainBits;
use gmir_ir::domain::frozen;
use gmir_ir::domain::{Bits, Lane, Term};
use gmir_ir::opcodes::*;
use gmir_ir::{Int, Llt, MemFlags, MemOperand};

/// Each part of the environment has this many bytes, which are zero by default.
const PART_SIZE: u32 = 64;

/// The number that `FLT_ROUNDS` gives rounding to nearest.
const TO_NEAREST: i128 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Whole = 1,
    Modes,
    Rounding,
}

impl<'a> Machine<'a> {
    pub(super) fn use_environment(&mut self, step: &Statement) -> Result {
        let part = match step.info.opcode {
            G_GET_FPENV | G_SET_FPENV | G_RESET_FPENV => Part::Whole,
            G_GET_FPMODE | G_SET_FPMODE | G_RESET_FPMODE => Part::Modes,
            _ => Part::Rounding,
        };
        let default = if part == Part::Rounding { TO_NEAREST } else { 0 };
        if let [result] = *step.results {
            return self.define(result, self.environment(part) ^ default);
        }
        let state = step.inputs.first().map(|&input| frozen(self.get(input)[0], self.engine) ^ default);
        if let (Part::Rounding, Some(state)) = (part, state) {
            self.rounds_to_nearest = state.is(0).known() == Some(true) && self.guard == Term::TRUE;
        }
        self.set_environment(part, state)
    }

    /// `fegetenv` and its kin. The type's size differs between machines, so that of its stack object is taken.
    pub(super) fn transfer_environment(&mut self, part: Part, pointer: Lane, is_get: bool) -> Result {
        if !is_get && self.bits(pointer.bits).is(-1).known() == Some(true) {
            return self.set_environment(part, None);
        }
        let found = self.object_at(pointer.bits);
        let (address, object) =
            found.ok_or_else(|| Reason::unsupported("the environment is not on the stack"))?;
        let ty = Llt::scalar((object.end() - address).min(PART_SIZE.into()) as u32 * 8);
        if is_get {
            let state = Lane::defined(self.environment(part).term());
            return self.store(&[state], pointer.into(), &MemOperand::store(ty).aligned(1));
        }
        let state = self.load(pointer.into(), &MemOperand::load(ty).aligned(1))?;
        self.set_environment(part, Some(self.bits(state[0].bits)))
    }

    fn address_of_part(&self, part: Part) -> Bits<'a> {
        let address = self.address(self.map.code().end.wrapping_sub(u64::from(PART_SIZE) * part as u64));
        let flags = MemFlags::DEREFERENCEABLE;
        self.engine.touch(MemoryRequest {
            address: address.term(),
            size: PART_SIZE.into(),
            flags,
            partitions: Default::default(),
        });
        address
    }

    fn environment(&self, part: Part) -> Bits<'a> {
        self.read(self.address_of_part(part), None, PART_SIZE)
    }

    fn set_environment(&self, part: Part, state: Option<Bits<'a>>) -> Result {
        let state = state.unwrap_or_else(|| self.constant(Int::zero(1)));
        self.write(self.address_of_part(part), state.zext_or_trunc(PART_SIZE * 8))
    }
}
