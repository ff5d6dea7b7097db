//! Loads, stores, atomics and block copies.

use super::objects::Reach;
use super::{Machine, Result};
use crate::Reason;
use crate::code::Statement;
use crate::engine::{GRANULE, Lanes, MemoryRequest};
use gmir_ir::domain::DomainBits;
use gmir_ir::domain::frozen;
use gmir_ir::domain::{Bits, Lane, Term};
use gmir_ir::meaning::{Attribute, regroup};
use gmir_ir::opcodes::*;
use gmir_ir::{AtomicOrdering, ByteOrder, Llt, MemFlags, MemOperand, OpcodeInfo, Reg, StackSlot};

/// An address, with the stack object that it is known to come from, and whether it predates the frame.
#[derive(Clone, Copy)]
pub(super) struct Pointer(pub(super) Lane, pub(super) Option<StackSlot>, bool);

impl From<Lane> for Pointer {
    fn from(lane: Lane) -> Self {
        Self(lane, None, false)
    }
}

/// What a block operation puts in each byte.
pub(super) enum Source {
    Byte(Lane),
    Copy { from: Pointer, load: MemOperand, may_overlap: bool },
}

impl<'a> Machine<'a> {
    pub(super) fn use_memory(&mut self, step: &Statement) -> Result {
        let function = self.frame.code.function;
        let accesses = step.inst.map_or(&[][..], |inst| function.memory_operands(inst));
        if let ([access], [.., address]) = (accesses, step.inputs)
            && access.trap.is_some()
        {
            self.trap_if(self.faults(self.pointer(*address), access)?, access.trap)?;
        }
        let input = |position: usize| self.get(step.inputs[position]);
        let pointer = |position: usize| self.pointer(step.inputs[position]);
        match (step.info.opcode, accesses) {
            (G_LOAD | G_SEXTLOAD | G_ZEXTLOAD, [access]) => self.load_result(step, pointer(0), access),
            (G_STORE, [access]) => self.store(&input(0), pointer(1), access),
            (G_INDEXED_LOAD | G_INDEXED_SEXTLOAD | G_INDEXED_ZEXTLOAD, [access]) => {
                let pointer = self.index(step, 0)?;
                self.load_result(step, pointer, access)
            }
            (G_INDEXED_STORE, [access]) => {
                let (value, pointer) = (input(0), self.index(step, 1)?);
                self.store(&value, pointer, access)
            }
            (opcode @ (G_MEMCPY | G_MEMCPY_INLINE | G_MEMMOVE), [store, load]) => {
                let source = Source::Copy { from: pointer(1), load: *load, may_overlap: opcode == G_MEMMOVE };
                self.fill(pointer(0), store, source, input(2)[0])
            }
            (G_MEMSET, [store]) => self.fill(pointer(0), store, Source::Byte(input(1)[0]), input(2)[0]),
            (G_BZERO, [store]) => {
                self.fill(pointer(0), store, Source::Byte(Lane::defined(Term::FALSE)), input(1)[0])
            }
            (G_ATOMIC_CMPXCHG | G_ATOMIC_CMPXCHG_WITH_SUCCESS, [access]) => {
                let (old, stored) = self.compare_and_swap(pointer(0), input(1)[0], input(2)[0], access)?;
                if let [_, flag] = *step.results {
                    let value = self.constant(self.model.true_value(step.result_types[1]));
                    self.define(flag, stored.select(value, value.number(0)))?;
                }
                self.widen_result(step, &[old])
            }
            (G_VAARG, _) => self.next_argument(step),
            (_, [access]) if step.info.meaning.is_some() && step.info.opcode.info().is_some() => {
                let old = self.update(step.info, pointer(0), &input(1), access)?;
                self.widen_result(step, &old)
            }
            _ => Err(Reason::unsupported("the opcode has no meaning")),
        }
    }

    pub(super) fn pointer(&self, reg: Reg) -> Pointer {
        let known = &self.frame.code.regs[reg];
        Pointer(self.get(reg)[0], known.origin, known.predates_frame)
    }

    /// The bytes that an access covers.
    fn extent(
        &self,
        Pointer(pointer, origin, predates_frame): Pointer,
        size: u64,
        access: &MemOperand,
    ) -> Result<Reach<'a>> {
        let address =
            self.defined(pointer, "accesses memory through poison")?.zext_or_trunc(self.map.pointer_bits);
        if !(16..=64).contains(&self.map.pointer_bits) {
            return Err(Reason::unsupported("memory needs pointers of 16 to 64 bits"));
        }
        let may_overhang = size <= access.align().clamp(1, GRANULE) && access.flags.contains(MemFlags::LOAD);
        Ok(Reach {
            address,
            size,
            writes: access.flags.contains(MemFlags::STORE),
            may_overhang,
            origin,
            predates_frame,
        })
    }

    /// Whether an access that may trap does. To leave a stack object is undefined even so.
    fn faults(&self, pointer: Pointer, access: &MemOperand) -> Result<Bits<'a>> {
        let reach = self.extent(pointer, access.ty.bytes().into(), access)?;
        Ok(match reach.origin {
            Some(_) => reach.address.truth(false),
            None if self.surroundings.is_open => self.is_missing(reach.address, reach.size, reach.writes),
            None => !self.is_in_bounds(reach),
        })
    }

    /// Checks an access, records it, and gives its address.
    fn reach(&self, pointer: Pointer, size: u64, access: &MemOperand) -> Result<Bits<'a>> {
        let reach @ Reach { address, writes, origin, .. } = self.extent(pointer, size, access)?;
        let (align, is_open) = (access.align().max(1), self.surroundings.is_open && origin.is_none());
        let cannot_fault = !writes && access.flags.contains(MemFlags::DEREFERENCEABLE);
        let in_bounds = if is_open && cannot_fault { address.truth(true) } else { self.is_in_bounds(reach) };
        let is_too_large = address.truth(size.unbounded_shr(address.width()) != 0);
        self.forbid(!in_bounds | is_too_large, "accesses memory out of bounds, or writes a constant")?;
        // LLVM moves a load that cannot fault to where its object may be dead.
        if !cannot_fault {
            self.forbid(self.is_to_dead_object(reach), "accesses a stack object outside its lifetime")?;
        }
        self.forbid(!(address & i128::from(align - 1)).is(0), "the address is not aligned as promised")?;
        if is_open {
            if self.frame.code.has_trapping_accesses && !cannot_fault {
                self.forbid(self.is_missing(address, size, writes), "accesses memory that is not there")?;
            }
            // A loop or a call may stand in for an atomic instruction, so its accesses are not counted.
            let flags =
                if access.ordering.is_some() { access.flags - MemFlags::VOLATILE } else { access.flags };
            let access = MemoryRequest {
                address: address.term(),
                size,
                flags,
                partitions: self.frame.code.function.partitions(access),
            };
            self.forbid(
                self.bits(self.engine.touch(access)),
                "writes invariant memory, or mixes two regions or classes of types",
            )?;
        }
        Ok(address)
    }

    /// Whole bytes in the machine's order, with no check.
    pub(super) fn read(&self, address: Bits, origin: Option<StackSlot>, size: u32) -> Bits<'a> {
        // Few functions let an address on the stack escape, and saying so spares the prover a choice a byte.
        let may_be_on_stack = origin.is_some() || self.stack_is_reachable();
        self.in_memory_order(self.bits(self.engine.read(address.term(), size, may_be_on_stack)))
    }

    pub(super) fn write(&self, address: Bits, bits: Bits<'a>) -> Result {
        let bytes = bits.zext_or_trunc(bits.width().next_multiple_of(8));
        self.engine.write(address.term(), self.in_memory_order(bytes).term())
    }

    fn in_memory_order(&self, bytes: Bits<'a>) -> Bits<'a> {
        if self.model.byte_order == ByteOrder::Big { bytes.reverse(8) } else { bytes }
    }

    /// The same bits in lanes of another width.
    pub(super) fn regroup(&self, lanes: &[Lane], width: u32) -> Lanes {
        regroup(self.engine, lanes, self.model.byte_order, width).collect()
    }

    /// All the lanes as one.
    pub(super) fn joined(&self, lanes: &[Lane]) -> Lane {
        self.regroup(lanes, lanes.len() as u32 * lanes[0].bits.width())[0]
    }

    /// Loads the type in memory. Bits that pad it to whole bytes must be zero, as a store leaves them.
    pub(super) fn load(&self, pointer: Pointer, access: &MemOperand) -> Result<Lanes> {
        let (ty, access) = (access.ty, &access.with(MemFlags::LOAD));
        let bytes = self.read(self.reach(pointer, ty.bytes().into(), access)?, pointer.1, ty.bytes());
        let bits = bytes.extract(0, ty.bits());
        let is_padded = bits.width() < bytes.width();
        let poison =
            if is_padded { bits.zext_or_trunc(bytes.width()).differs(bytes).term() } else { Term::FALSE };
        Ok(self.regroup(&[Lane { bits: bits.term(), poison }], ty.element_bits()))
    }

    fn load_result(&mut self, step: &Statement, pointer: Pointer, access: &MemOperand) -> Result {
        let mut access = *access;
        access.ty = if access.ty.is_valid() { access.ty } else { step.result_types[0] };
        let loaded = self.load(pointer, &access)?;
        self.widen_result(step, &loaded)
    }

    /// Gives an instruction its first result, from what it found in memory.
    fn widen_result(&mut self, step: &Statement, loaded: &[Lane]) -> Result {
        let value = self.resized(loaded, step.result_types[0], |bits, width| match step.info.opcode {
            G_SEXTLOAD | G_INDEXED_SEXTLOAD => bits.sext_or_trunc(width),
            G_ZEXTLOAD | G_INDEXED_ZEXTLOAD => bits.zext_or_trunc(width),
            _ => bits.anyext_or_trunc(width),
        });
        self.set(step.results[0], &value);
        Ok(())
    }

    /// A value as a `ty`: lane by lane if they have as many, and else as a whole.
    pub(super) fn resized(
        &self,
        lanes: &[Lane],
        ty: Llt,
        resize: impl Fn(Bits<'a>, u32) -> Bits<'a>,
    ) -> Lanes {
        let resize = |lane: Lane, width| Lane { bits: resize(self.bits(lane.bits), width).term(), ..lane };
        if lanes.len() == ty.lanes() as usize {
            lanes.iter().map(|&lane| resize(lane, ty.element_bits())).collect()
        } else if lanes.len() as u32 * lanes[0].bits.width() == ty.bits() {
            self.regroup(lanes, ty.element_bits())
        } else {
            self.regroup(&[resize(self.joined(lanes), ty.bits())], ty.element_bits())
        }
    }

    /// The bits that storing `value` as a `ty` leaves in memory, which holds no poison.
    fn stored_bits(&self, value: &[Lane], ty: Llt) -> Bits<'a> {
        let frozen: Lanes =
            value.iter().map(|lane| Lane::defined(frozen(*lane, self.engine).term())).collect();
        let narrowed = if ty.is_valid() { self.resized(&frozen, ty, Bits::anyext_or_trunc) } else { frozen };
        self.bits(self.joined(&narrowed).bits)
    }

    pub(super) fn store(&self, value: &[Lane], pointer: Pointer, access: &MemOperand) -> Result {
        let bits = self.stored_bits(value, access.ty);
        self.write(self.reach(pointer, bits.width().div_ceil(8).into(), &access.with(MemFlags::STORE))?, bits)
    }

    /// Gives an indexed access its last result, and returns the address to use.
    fn index(&mut self, step: &Statement, first: usize) -> Result<Pointer> {
        let [base, offset] = [first, first + 1].map(|position| self.get(step.inputs[position]));
        let (ptr_add, last) = (self.frame.code.function.opcode_info(G_PTR_ADD), step.results.len() - 1);
        let sum = self.apply(ptr_add, Attribute::None, &step.result_types[last..], &[&base, &offset])?;
        self.set(step.results[last], &sum);
        Ok(if step.attr.imm() == 0 { base[0] } else { sum[0] }.into())
    }

    /// The access of an atomic instruction whose operand is like `value`, and that operand at its width.
    fn atomic_operand(&self, value: &[Lane], access: &MemOperand) -> (MemOperand, Lanes) {
        let mut access = access.with(MemFlags::LOAD | MemFlags::STORE);
        let own = Llt::vector(value.len() as u32, Llt::scalar(value[0].bits.width()));
        access.ty = if access.ty.is_valid() && access.ty.bits() < own.bits() { access.ty } else { own };
        access.ordering.get_or_insert(AtomicOrdering::Monotonic);
        (access, self.resized(value, access.ty, Bits::anyext_or_trunc))
    }

    /// Replaces what memory holds with what `operation` makes of it and `value`, and gives the old value.
    pub(super) fn update(
        &mut self,
        operation: &OpcodeInfo,
        pointer: Pointer,
        value: &[Lane],
        access: &MemOperand,
    ) -> Result<Lanes> {
        let (access, value) = self.atomic_operand(value, access);
        let old = self.load(pointer, &access)?;
        let new = self.apply(operation, Attribute::None, &[access.ty], &[&old, &value])?;
        self.store(&new, pointer, &access).map(|()| old)
    }

    /// Gives the old value, and whether it was `expected`. Poison operands are frozen.
    pub(super) fn compare_and_swap(
        &self,
        pointer: Pointer,
        expected: Lane,
        new: Lane,
        access: &MemOperand,
    ) -> Result<(Lane, Bits<'a>)> {
        let (access, expected) = self.atomic_operand(&[expected], access);
        let old = self.load(pointer, &access)?[0];
        let matches = self.stored_bits(&expected, access.ty).equals(self.bits(old.bits));
        // A swap that fails leaves even the bits that pad the last byte.
        let bytes = access.part(0, Llt::scalar(access.ty.bytes() * 8));
        let new = self.stored_bits(&[new], access.ty).zext_or_trunc(bytes.ty.bits());
        let left = matches.select(new, self.bits(self.load(pointer, &bytes)?[0].bits));
        self.store(&[Lane::defined(left.term())], pointer, &bytes).map(|()| (old, matches))
    }

    /// Copies or sets `size` bytes.
    pub(super) fn fill(&mut self, to: Pointer, store: &MemOperand, source: Source, size: Lane) -> Result {
        let size = self.fixed(self.defined(size, "the size is poison")?, "the size of a block of memory")?;
        if size == 0 {
            return Ok(());
        }
        // An open world keeps a record of each byte, so there the steps are counted before the access is.
        self.charge(if self.surroundings.is_open { size / 2 } else { 0 })?;
        let to = self.reach(to, size, store)?;
        self.charge(size / 4)?;
        let chunks =
            (0..size).step_by(GRANULE as usize).map(|at| (i128::from(at), GRANULE.min(size - at) as u32));
        let contents: Vec<Bits> = match source {
            Source::Byte(byte) => {
                let byte = frozen(byte, self.engine).zext_or_trunc(8);
                let repeated = (0..GRANULE.ilog2()).fold(byte, |bytes, _| bytes.concat(bytes));
                chunks.clone().map(|(_, count)| repeated.extract(0, count * 8)).collect()
            }
            Source::Copy { from, load, may_overlap } => {
                let (origin, from) = (from.1, self.reach(from, size, &load)?);
                let overlaps = (to - from).abs().ult(to.number(size)) & to.differs(from);
                self.forbid(overlaps & to.truth(!may_overlap), "copies between ranges that overlap")?;
                chunks.clone().map(|(at, count)| self.read(from + at, origin, count)).collect()
            }
        };
        chunks.zip(contents).try_for_each(|((at, _), bytes)| self.write(to + at, bytes))
    }

    /// Takes an argument from a `va_list` that is one pointer. Each argument fills whole words.
    fn next_argument(&mut self, step: &Statement) -> Result {
        let (list, word, ty) = (self.pointer(step.inputs[0]), self.model.pointer(), step.result_types[0]);
        let align = i128::from(step.attr.imm().max(1));
        let next = self.bits(self.load(list, &MemOperand::load(word))?[0].bits);
        let next = (next + (align - 1)) & -align;
        let size = ty.bytes().next_power_of_two().max(word.bytes());
        self.store(&[Lane::defined((next + i128::from(size)).term())], list, &MemOperand::store(word))?;
        self.load_result(step, Lane::defined(next.term()).into(), &MemOperand::load(ty).aligned(1))
    }
}
