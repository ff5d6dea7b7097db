//! Addresses, accesses and the stack.

use super::Translator;
use crate::data::Allocation;
use crate::dynamic::little_endian;
use crate::{Error, TrapCause, stack};
use cranelift_codegen::ir::{
    self, AtomicRmwOp, InstBuilder, MemFlagsData, StackSlotData, Value,
    types::{I64, I64X2, I128},
};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Inst, MemFlags, MemOperand, Reg, StackSlot, StackSlotKind, Use};

/// Cranelift aligns a frame to this many bytes, whatever its objects ask for.
const FRAME_ALIGN: u64 = 16;
/// Offsets within a frame must fit in 31 bits, with room for what Cranelift adds.
const MAX_FRAME_BYTES: u64 = 1 << 30;

impl Translator<'_> {
    fn flags(&mut self, access: &MemOperand) -> MemFlagsData {
        let mut flags = MemFlagsData::new();
        match access.trap {
            Some(code) => flags = flags.with_trap_code(Some(self.sites.add(TrapCause::Code(code)))),
            // Cranelift drops an unused load unless it may trap.
            None if access.flags.contains(MemFlags::VOLATILE) => {}
            None => flags.set_notrap(),
        }
        if access.align() >= access.ty.bytes().into() {
            flags.set_aligned();
        }
        flags
    }

    /// The base and the offset of a `G_PTR_ADD` whose offset an access can add.
    fn base_and_offset(&self, sum: Inst) -> Option<(Reg, i32)> {
        let &[base, offset] = self.function.inputs(sum) else { return None };
        // Cranelift adds to the offset to reach the upper half of 128 bits.
        let offset = i32::try_from(self.function.constant(offset)?.to_i64()?).ok();
        Some((base, offset.filter(|&offset| offset < i32::MAX - 16)?))
    }

    /// Whether each use of a `G_PTR_ADD` adds the offset for itself.
    pub(super) fn is_only_an_offset(&self, sum: Inst) -> bool {
        let function = self.function;
        let adds_offset = |Use { user, position }| {
            matches!((function.opcode(user), position), (G_LOAD | G_ZEXTLOAD | G_SEXTLOAD, 0) | (G_STORE, 1))
                && function.memory_operands(user)[0].ordering.is_none()
        };
        self.base_and_offset(sum).is_some() && function.uses(function.results(sum)[0]).all(adds_offset)
    }

    fn address(&mut self, pointer: Reg) -> (Value, i32) {
        let sum = self.function.def_if(pointer, G_PTR_ADD);
        let (base, offset) = sum.and_then(|sum| self.base_and_offset(sum)).unwrap_or((pointer, 0));
        (self.value(base, I64), offset)
    }

    pub(super) fn load(&mut self, inst: Inst) -> Result<(), Error> {
        let (function, access) = (self.function, &self.function.memory_operands(inst)[0]);
        let (result, pointer, flags) =
            (function.results(inst)[0], function.inputs(inst)[0], self.flags(access));
        let ty = self.integer_type(inst, result)?;
        let value = if access.ordering.is_some() {
            let address = self.value(pointer, I64);
            self.ins().atomic_load(ty, flags, address)
        } else {
            let ((base, offset), whole) = (self.address(pointer), self.preferred_type(inst, result)?);
            match (access.ty.bits(), function.opcode(inst)) {
                (bits, _) if bits == ty.bits() => self.ins().load(whole, flags, base, offset),
                (8, G_SEXTLOAD) => self.ins().sload8(ty, flags, base, offset),
                (8, _) => self.ins().uload8(ty, flags, base, offset),
                (16, G_SEXTLOAD) => self.ins().sload16(ty, flags, base, offset),
                (16, _) => self.ins().uload16(ty, flags, base, offset),
                (_, G_SEXTLOAD) => self.ins().sload32(flags, base, offset),
                _ => self.ins().uload32(flags, base, offset),
            }
        };
        self.define(result, value);
        Ok(())
    }

    pub(super) fn store(&mut self, inst: Inst) -> Result<(), Error> {
        let (function, access) = (self.function, &self.function.memory_operands(inst)[0]);
        let (inputs, flags) = (function.inputs(inst), self.flags(access));
        if access.ordering.is_some() {
            let (value, address) = (self.integer(inst, 0)?, self.integer(inst, 1)?);
            self.ins().atomic_store(flags, value, address);
            return Ok(());
        }
        let is_whole = access.ty.bits() == function.ty(inputs[0]).bits();
        let value = if is_whole { self.either(inst, 0)? } else { self.integer(inst, 0)? };
        // As two halves, it might write one and trap on the other.
        let is_split = access.trap.is_some() && self.type_of(value) == I128;
        let value = if is_split { self.reinterpret(value, I64X2) } else { value };
        let (base, offset) = self.address(inputs[1]);
        match access.ty.bits() {
            _ if is_whole => self.ins().store(flags, value, base, offset),
            8 => self.ins().istore8(flags, value, base, offset),
            16 => self.ins().istore16(flags, value, base, offset),
            _ => self.ins().istore32(flags, value, base, offset),
        };
        Ok(())
    }

    /// Cranelift's atomics are all sequentially consistent, which serves for any ordering.
    pub(super) fn atomic(&mut self, inst: Inst) -> Result<(), Error> {
        let opcode = self.function.opcode(inst);
        if opcode == G_FENCE {
            self.ins().fence();
            return Ok(());
        }
        let (address, value) = (self.integer(inst, 0)?, self.integer(inst, 1)?);
        let (ty, flags) = (self.type_of(value), self.flags(&self.function.memory_operands(inst)[0]));
        let old = match opcode {
            G_ATOMICRMW_XCHG => self.ins().atomic_rmw(ty, flags, AtomicRmwOp::Xchg, address, value),
            G_ATOMICRMW_ADD => self.ins().atomic_rmw(ty, flags, AtomicRmwOp::Add, address, value),
            G_ATOMICRMW_SUB => self.ins().atomic_rmw(ty, flags, AtomicRmwOp::Sub, address, value),
            _ => {
                let new = self.integer(inst, 2)?;
                self.ins().atomic_cas(flags, address, value, new)
            }
        };
        self.define(self.function.results(inst)[0], old);
        Ok(())
    }

    pub(super) fn take_address(&mut self, inst: Inst) -> Result<(), Error> {
        let function = self.function;
        let address = match function[inst].attr() {
            Attr::StackSlot(slot) if function[slot].kind == StackSlotKind::Local => {
                self.slot_address(slot)?
            }
            Attr::Symbol(symbol) => match self.symbol_address(symbol)? {
                Some(address) => address,
                None => return Ok(()),
            },
            Attr::Operand(entry) => {
                let number = function[entry].strip_prefix("%const.").and_then(|number| number.parse().ok());
                let found = function.constant_pool().iter().find(|entry| Some(entry.0) == number);
                let Some(&(_, Some(value))) = found else { return self.refuse(inst) };
                let contents: Vec<u8> = little_endian(&function[value]).collect();
                let address = self
                    .constants
                    .push_mut(Allocation::new("a constant", &contents, contents.len() as u64)?)
                    .address;
                self.constant(I64, address as u128)
            }
            _ => return self.refuse(inst),
        };
        self.define(function.results(inst)[0], address);
        Ok(())
    }

    fn new_slot(&mut self, size: u64) -> Result<ir::StackSlot, Error> {
        self.frame_bytes = self.frame_bytes.saturating_add(size).saturating_add(FRAME_ALIGN);
        if self.frame_bytes > MAX_FRAME_BYTES {
            return Err(Error::unsupported(
                self.function,
                format!("a frame of over {MAX_FRAME_BYTES} bytes"),
            ));
        }
        // Objects of no size still need addresses of their own.
        let slot = StackSlotData::new(
            ir::StackSlotKind::ExplicitSlot,
            size.max(1) as u32,
            FRAME_ALIGN.ilog2() as u8,
        );
        Ok(self.cursor.func.create_sized_stack_slot(slot))
    }

    fn slot_address(&mut self, slot: StackSlot) -> Result<Value, Error> {
        let object = &self.function[slot];
        let slack = object.align.saturating_sub(FRAME_ALIGN);
        let native = self.slots[slot].map_or_else(|| self.new_slot(object.size.saturating_add(slack)), Ok)?;
        self.slots[slot] = Some(native);
        let address = self.ins().stack_addr(I64, native, slack as i32);
        Ok(if slack == 0 { address } else { self.ins().band_imm_s(address, -(object.align as i64)) })
    }

    /// Starts the frame's chain of dynamic allocations, if it makes any.
    pub(super) fn open_chain(&mut self) -> Result<(), Error> {
        if self.survey.has_dynamic_stack {
            let (slot, null) = (self.new_slot(8)?, self.constant(I64, 0));
            self.ins().stack_store(I64, null, slot, 0);
            self.chain = Some(slot);
        }
        Ok(())
    }

    pub(super) fn close_chain(&mut self) {
        if let Some(slot) = self.chain {
            let null = self.constant(I64, 0);
            self.release(slot, null);
        }
    }

    fn release(&mut self, chain: ir::StackSlot, kept: Value) {
        let head = self.ins().stack_addr(I64, chain, 0);
        self.call_runtime(stack::release as *const () as usize, &[head, kept], 0);
    }

    pub(super) fn use_stack(&mut self, inst: Inst) -> Result<(), Error> {
        let Some(chain) = self.chain else { return self.refuse(inst) };
        let result = match self.function.opcode(inst) {
            G_STACKSAVE => Some(self.ins().stack_load(I64, I64, chain, 0)),
            G_STACKRESTORE => return self.integer(inst, 0).map(|kept| self.release(chain, kept)),
            _ => {
                let (head, size) = (self.ins().stack_addr(I64, chain, 0), self.integer(inst, 0)?);
                let align =
                    self.constant(I64, u128::from(self.function[inst].attr().imm()).next_power_of_two());
                let block = self.call_runtime(stack::allocate as *const () as usize, &[head, size, align], 1);
                let code = self.sites.add(TrapCause::StackOverflow);
                block.inspect(|&block| _ = self.ins().trapz(block, code))
            }
        };
        result.into_iter().for_each(|address| self.define(self.function.results(inst)[0], address));
        Ok(())
    }
}
