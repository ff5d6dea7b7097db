//! Runs library routines, each through the meaning of the opcode that it stands in for.

use super::libcall::{CType, Libcall, Routine};
use super::memory::Source;
use super::{Machine, Result};
use crate::Reason;
use crate::engine::Lanes;
use gmir_ir::domain::DomainBits;
use gmir_ir::domain::{Bits, Lane, Term};
use gmir_ir::meaning::Attribute;
use gmir_ir::opcodes::*;
use gmir_ir::{FloatPredicate, Llt, MemOperand, Opcode, OpcodeInfo, llt::S1};
use smallvec::{SmallVec, smallvec};

impl<'a> Machine<'a> {
    /// Calls a routine in gmir's own form, where a value may come extended, or in several parts.
    pub(super) fn call_library_with_values(
        &mut self,
        libcall: &Libcall,
        values: &[Lanes],
        results: &[Llt],
    ) -> Result<Vec<Lanes>> {
        let mismatch = || Reason::Undefined("the library routine has another signature".into());
        let mut values = values.iter().map(|value| self.joined(value));
        let mut arguments = Vec::new();
        for &param in &libcall.params {
            let mut parts: Lanes = smallvec![values.next().ok_or_else(mismatch)?];
            if let CType::Bits(bits) | CType::Float(bits) = param {
                while (parts.len() as u32) * parts[0].bits.width() < bits {
                    let part = values.next().filter(|part| part.bits.width() == parts[0].bits.width());
                    parts.push(part.ok_or_else(mismatch)?);
                }
                parts = self.resized(&parts, Llt::scalar(bits), Bits::zext_or_trunc);
            }
            arguments.push(parts[0]);
        }
        let result = libcall.result.map(|result| match (result, results) {
            (CType::Int | CType::Word, [only]) if only.bits() > 1 => Llt::scalar(only.bits()),
            _ => result.on(self.model).ty,
        });
        let value = self.call_library(libcall, &arguments, result)?;
        let Some(&part) = results.first() else { return Ok(Vec::new()) };
        let value = value.filter(|_| results.iter().all(|&ty| ty == part)).ok_or_else(mismatch)?;
        let whole = Llt::scalar(part.bits().saturating_mul(results.len() as u32));
        if !whole.is_valid() {
            return Err(mismatch());
        }
        let lanes = self.regroup(&self.resized(&[value], whole, Bits::anyext_or_trunc), part.element_bits());
        Ok(lanes.chunks(part.lanes() as usize).map(Lanes::from_slice).collect())
    }

    /// Runs a routine, and gives what it returns as a `result`.
    pub(super) fn call_library(
        &mut self,
        libcall: &Libcall,
        args: &[Lane],
        result: Option<Llt>,
    ) -> Result<Option<Lane>> {
        let ty = result.unwrap_or(S1);
        let like = |lane: Lane| MemOperand::load(Llt::scalar(lane.bits.width()));
        let value = match libcall.routine {
            Routine::Compute(info, stored) => self.compute_and_store(info, args, result, stored)?,
            Routine::Parity => {
                let count = self.apply(self.row(G_CTPOP), Attribute::None, &[ty], &[args])?[0];
                Lane { bits: (self.bits(count.bits) & 1).term(), ..count }
            }
            Routine::Compare(if_unordered) => {
                use FloatPredicate::{Ogt, Olt, Uno};
                let [less, greater, unordered] =
                    [Olt, Ogt, Uno].map(|predicate| self.compare(predicate, args, ty));
                let (less, greater, unordered) = (less?, greater?, unordered?);
                let order = self.bits(greater.bits) - self.bits(less.bits);
                Lane { bits: (order + self.bits(unordered.bits) * i128::from(if_unordered)).term(), ..less }
            }
            Routine::Unordered => self.compare(FloatPredicate::Uno, args, ty)?,
            Routine::Copy { may_overlap } => {
                self.fill(
                    args[0].into(),
                    &WRITE_BYTES,
                    Source::Copy {
                        from: args[1].into(),
                        load: MemOperand::load(Llt::scalar(8)),
                        may_overlap,
                    },
                    args[2],
                )?;
                args[0]
            }
            Routine::Set => {
                self.fill(args[0].into(), &WRITE_BYTES, Source::Byte(args[1]), args[2]).map(|()| args[0])?
            }
            Routine::Clear => {
                self.fill(args[0].into(), &WRITE_BYTES, Source::Byte(ZERO), args[1]).map(|()| ZERO)?
            }
            Routine::AtomicLoad => self.load(args[0].into(), &MemOperand::load(ty))?[0],
            Routine::AtomicStore => self.store(&args[1..], args[0].into(), &like(args[1])).map(|()| ZERO)?,
            Routine::AtomicUpdate(info) => self.update(info, args[0].into(), &args[1..], &like(args[1]))?[0],
            Routine::CompareAndSwap => {
                self.compare_and_swap(args[0].into(), args[1], args[2], &like(args[1]))?.0
            }
            Routine::OutlinedSwap => {
                self.compare_and_swap(args[2].into(), args[0], args[1], &like(args[0]))?.0
            }
            Routine::OutlinedUpdate { operation, complements } => {
                let bits = if complements { (!self.bits(args[0].bits)).term() } else { args[0].bits };
                self.update(operation, args[1].into(), &[Lane { bits, ..args[0] }], &like(args[0]))?[0]
            }
            Routine::CompareExchange => self.compare_exchange([args[0], args[1], args[2]], &like(args[2]))?,
            Routine::Unsized(opcode) => self.unsized_atomic(opcode, args)?,
            Routine::GetEnvironment(part) => self.transfer_environment(part, args[0], true).map(|()| ZERO)?,
            Routine::SetEnvironment(part) => {
                self.transfer_environment(part, args[0], false).map(|()| ZERO)?
            }
            Routine::Abort => self.trap_if(self.bits(Term::TRUE), None).map(|()| ZERO)?,
            Routine::Nothing => ZERO,
        };
        Ok(result.map(|ty| self.resized(&[value], ty, Bits::zext_or_trunc)[0]))
    }

    fn row(&self, opcode: Opcode) -> &'static OpcodeInfo {
        self.frame.code.function.opcode_info(opcode)
    }

    fn compute_and_store(
        &mut self,
        info: &OpcodeInfo,
        args: &[Lane],
        result: Option<Llt>,
        stored: [Option<CType>; 2],
    ) -> Result<Lane> {
        let (inputs, pointers) = args.split_at(info.inputs.len());
        let stored = stored.into_iter().flatten().map(|ty| ty.on(self.model).ty);
        let types: SmallVec<[Llt; 2]> = result.into_iter().chain(stored).collect();
        let lanes = self.apply(info, Attribute::None, &types, &inputs.chunks(1).collect::<Vec<_>>())?;
        for (&pointer, &value) in pointers.iter().rev().zip(lanes.iter().rev()) {
            self.store(&[value], pointer.into(), &MemOperand::store(Llt::INVALID).aligned(1))?;
        }
        Ok(lanes[0])
    }

    /// One or zero, as a `ty`.
    fn compare(&mut self, predicate: FloatPredicate, args: &[Lane], ty: Llt) -> Result<Lane> {
        let holds = self.apply(
            self.row(G_FCMP),
            Attribute::FloatPredicate(predicate),
            &[S1],
            &[&args[..1], &args[1..]],
        )?;
        Ok(self.resized(&holds, ty, Bits::zext_or_trunc)[0])
    }

    fn compare_exchange(
        &mut self,
        [address, expected_at, new]: [Lane; 3],
        access: &MemOperand,
    ) -> Result<Lane> {
        let expected = self.load(expected_at.into(), &access.aligned(1))?[0];
        let (old, stored) = self.compare_and_swap(address.into(), expected, new, access)?;
        self.store(&[old], expected_at.into(), &access.aligned(1)).map(|()| Lane::defined(stored.term()))
    }

    fn unsized_atomic(&mut self, opcode: Opcode, args: &[Lane]) -> Result<Lane> {
        let size =
            self.fixed(self.defined(args[0], "the size is poison")?, "the size of an atomic access")?;
        let ty = Llt::scalar(u32::try_from(size.saturating_mul(8)).unwrap_or(0));
        let access = ty.is_valid().then(|| MemOperand::load(ty).aligned(1));
        let access = access.ok_or_else(|| Reason::unsupported("no type has this size"))?;
        let load = |position: usize| self.load(args[position].into(), &access);
        let store = |value: &Lanes, position: usize| self.store(value, args[position].into(), &access);
        match opcode {
            G_LOAD => store(&load(1)?, 2)?,
            G_STORE => store(&load(2)?, 1)?,
            G_ATOMICRMW_XCHG => {
                let old = load(1)?;
                store(&load(2)?, 1).and_then(|()| store(&old, 3))?;
            }
            _ => return self.compare_exchange([args[1], args[2], load(3)?[0]], &access),
        }
        Ok(ZERO)
    }
}

const WRITE_BYTES: MemOperand = MemOperand::store(Llt::scalar(8));
const ZERO: Lane = Lane::defined(Term::FALSE);
