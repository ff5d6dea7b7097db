//! Physical registers, and values passed in them or on the stack.

use super::memory::Pointer;
use super::objects::STACK_ALIGN;
use super::{Machine, Result};
use crate::Reason;
use crate::convention::{Convention, Location, Place, Register};
use crate::engine::Lanes;
use gmir_ir::domain::DomainBits;
use gmir_ir::domain::{Bits, Lane, Term};
use gmir_ir::{AbiClass, AbiParam, Int, Llt, MemOperand};
use smallvec::smallvec;

impl<'a> Machine<'a> {
    /// What `register` holds, in the lanes that it was written in.
    pub(super) fn physical(&self, register: Register) -> Result<Option<Lanes>> {
        let only = |bits| Ok(Some(smallvec![Lane::defined(bits)]));
        match (register, self.physical.iter().find(|(held, ..)| *held == register)) {
            (Register::StackPointer, _) => only(self.stack_pointer),
            (Register::Zero, _) => only(self.engine.constant(Int::zero(64))),
            (_, Some((_, guard, value))) if [Term::TRUE, self.guard].contains(guard) => {
                Ok(Some(value.clone()))
            }
            (_, Some(_)) => Err(Reason::unsupported("a physical register is live across a branch")),
            (_, None) => Ok(None),
        }
    }

    pub(super) fn held_in(&self, register: Register) -> Result<Lanes> {
        let value = self.physical(register)?;
        self.forbid(
            self.bits(Term::from_bool(value.is_none())),
            "reads a physical register that holds no value",
        )?;
        Ok(value.unwrap_or_else(|| smallvec![Lane::defined(Term::FALSE)]))
    }

    /// A register as a `ty`. Any bits beyond those that were written are open.
    pub(super) fn read_physical(&self, register: Register, ty: Llt) -> Result<Lanes> {
        let value = self.held_in(register)?;
        let is_same_size = value.len() as u32 * value[0].bits.width() == ty.bits();
        let value = if is_same_size { value } else { smallvec![self.joined(&value)] };
        if ty.is_valid() { Ok(self.resized(&value, ty, Bits::anyext_or_trunc)) } else { Err(untyped()) }
    }

    pub(super) fn write_physical(&mut self, register: Register, value: Lanes) -> Result {
        if register == Register::StackPointer {
            return self
                .set_stack_pointer(self.defined(self.joined(&value), "sets the stack pointer to poison")?);
        }
        self.physical.retain(|(held, ..)| *held != register);
        self.physical.push((register, self.guard, value));
        Ok(())
    }

    pub(super) fn open_call(&mut self, size: u32) -> Result {
        self.outgoing = size;
        self.set_stack_pointer(self.bits(self.stack_pointer) - reserved(size))
    }

    pub(super) fn close_call(&mut self, size: u32) -> Result {
        self.outgoing = 0;
        self.set_stack_pointer(self.bits(self.stack_pointer) + reserved(size))
    }

    fn on_stack(&self, offset: u64) -> Pointer {
        Lane::defined((self.bits(self.stack_pointer) + i128::from(offset)).term()).into()
    }

    /// Whether the convention has the holder of `param` fill its register with the sign.
    fn is_sign_extended(&self, param: AbiParam) -> bool {
        let is_int = param.ty.bits() == 32 && param.class != AbiClass::Float;
        param.class == AbiClass::SignExtended
            || is_int && self.frame.code.convention == Some(Convention::RiscV(64))
    }

    /// Puts a value where the convention wants it. For an indirect one, that is at the address already there.
    pub(super) fn pass(&mut self, value: Lanes, param: AbiParam, place: &Place) -> Result {
        if place.is_indirect {
            let address = self.fetch_part(place.parts[0], self.model.pointer())?[0];
            return self.store(&value, address.into(), &MemOperand::store(param.ty).aligned(1));
        }
        let whole = Llt::scalar(place.part_bits * place.parts.len() as u32);
        let parts: Vec<Lanes> = if place.parts.len() == 1 && place.part_bits == param.ty.bits() {
            vec![value]
        } else {
            let extended = self.resized(&value, whole, |bits, width| match param.class {
                _ if self.is_sign_extended(param) => bits.sext_or_trunc(width),
                AbiClass::ZeroExtended => bits.zext_or_trunc(width),
                _ => bits.anyext_or_trunc(width),
            });
            self.regroup(&extended, place.part_bits).into_iter().map(|part| smallvec![part]).collect()
        };
        place.parts.iter().zip(parts).try_for_each(|(&at, part)| self.pass_part(at, part))
    }

    pub(super) fn pass_part(&mut self, at: Location, part: Lanes) -> Result {
        match at {
            Location::Register(register) => self.write_physical(register, part),
            Location::Stack(offset) => {
                self.receive_on_stack(
                    offset,
                    (part.len() as u64 * u64::from(part[0].bits.width())).div_ceil(8),
                );
                self.store(&part, self.on_stack(offset), &MemOperand::store(Llt::INVALID).aligned(1))
            }
        }
    }

    fn fetch_part(&self, at: Location, ty: Llt) -> Result<Lanes> {
        match at {
            Location::Register(register) => self.read_physical(register, ty),
            Location::Stack(offset) => self.load(self.on_stack(offset), &MemOperand::load(ty).aligned(1)),
        }
    }

    /// Takes a `ty` from where the convention puts it.
    pub(super) fn fetch(&self, ty: Llt, place: &Place) -> Result<Lanes> {
        match place.parts[..] {
            [at] if place.is_indirect => self
                .load(self.fetch_part(at, self.model.pointer())?[0].into(), &MemOperand::load(ty).aligned(1)),
            [at] => self.fetch_part(at, ty),
            _ => {
                let parts =
                    place.parts.iter().map(|&at| Ok(self.fetch_part(at, Llt::scalar(place.part_bits))?[0]));
                Ok(self.resized(&parts.collect::<Result<Lanes>>()?, ty, Bits::anyext_or_trunc))
            }
        }
    }

    /// As [`fetch`](Self::fetch), for a library routine, which relies on RV64's extension of 32-bit values.
    pub(super) fn fetch_argument(&self, param: AbiParam, place: &Place) -> Result<Lane> {
        let mut value = self.fetch(param.ty, place)?[0];
        if self.frame.code.convention == Some(Convention::RiscV(64)) && self.is_sign_extended(param) {
            let word = self.bits(self.fetch(Llt::scalar(64), place)?[0].bits);
            let is_extended = self.bits(value.bits).sext_or_trunc(64).equals(word);
            value.poison = (self.bits(value.poison) | !is_extended).term();
        }
        Ok(value)
    }
}

fn reserved(size: u32) -> i128 {
    u64::from(size).next_multiple_of(STACK_ALIGN).into()
}

fn untyped() -> Reason {
    Reason::unsupported("the register has a class but no type")
}
