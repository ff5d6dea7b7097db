//! The memory, the tables and the globals.

use super::Translator;
use super::layout::Extent;
use crate::entities::{Func, PAGE_BYTES};
use crate::value::llt;
use crate::{Bounds, Reason};
use gmir::IntPredicate::{self, Eq, Ne, Uge, Ugt};
use gmir::builder::Operand;
use gmir::ir::MemFlags;
use gmir::llt::{P0, S8, S16, S32, S64, V2S64};
use gmir::{Llt, MemOperand, Reg, Signature};
use std::mem::offset_of;
use wasmparser::{MemArg, Operator};

// Accesses in different regions never overlap, so a store to the memory leaves all else known.
const IN_MEMORY: u16 = 0;
const IN_TABLE: u16 = 1;
const IN_LENGTH: u16 = 2;
const IN_GLOBAL: u16 = 3;

impl Translator<'_> {
    /// The value of `operator`, if it reads or grows something.
    pub(super) fn read(&mut self, operator: &Operator<'_>) -> Option<Reg> {
        use Operator::*;
        Some(match *operator {
            I32Load { memarg } | F32Load { memarg } => self.load(S32, memarg),
            I64Load { memarg } | F64Load { memarg } => self.load(S64, memarg),
            I32Load8U { memarg } => self.load_unsigned(S32, S8, memarg),
            I32Load16U { memarg } => self.load_unsigned(S32, S16, memarg),
            I64Load8U { memarg } => self.load_unsigned(S64, S8, memarg),
            I64Load16U { memarg } => self.load_unsigned(S64, S16, memarg),
            I64Load32U { memarg } => self.load_unsigned(S64, S32, memarg),
            I32Load8S { memarg } => self.load_signed(S32, S8, memarg),
            I32Load16S { memarg } => self.load_signed(S32, S16, memarg),
            I64Load8S { memarg } => self.load_signed(S64, S8, memarg),
            I64Load16S { memarg } => self.load_signed(S64, S16, memarg),
            I64Load32S { memarg } => self.load_signed(S64, S32, memarg),
            MemorySize { .. } => {
                let bytes = self.length(self.memory());
                let pages = self.b.lshr(bytes, PAGE_BYTES.ilog2());
                self.b.trunc(S32, pages)
            }
            MemoryGrow { .. } => {
                let (count, null) = (self.pop(), self.b.constant(P0, 0));
                self.grow(self.memory(), count, null)
            }
            TableSize { table } => {
                let length = self.length(self.table(table));
                self.b.trunc(S32, length)
            }
            TableGrow { table } => {
                let [reference, count] = self.pop_many();
                self.grow(self.table(table), count, reference)
            }
            TableGet { table } => self.pop_element(table, Reason::TableBounds),
            RefNull { .. } => self.b.constant(P0, 0),
            RefFunc { function_index } => {
                self.pointer(self.layout.callees[function_index as usize].reference)
            }
            GlobalGet { global_index } => {
                let global = &self.layout.globals[global_index as usize];
                match (global.address, llt(global.value.ty)) {
                    (Some(address), ty) => self.load_own(ty, address, IN_GLOBAL),
                    (None, V2S64) => self.vector_constant(global.value.bits),
                    (None, ty) => self.b.constant(ty, global.value.to_int()),
                }
            }
            _ => return None,
        })
    }

    /// Translates `operator` if it writes something, and says whether it does.
    pub(super) fn write(&mut self, operator: &Operator<'_>) -> bool {
        use Operator::*;
        match *operator {
            I32Store8 { memarg } | I64Store8 { memarg } => self.pop_and_store(S8, memarg),
            I32Store16 { memarg } | I64Store16 { memarg } => self.pop_and_store(S16, memarg),
            I32Store { memarg } | F32Store { memarg } | I64Store32 { memarg } => {
                self.pop_and_store(S32, memarg)
            }
            I64Store { memarg } | F64Store { memarg } => self.pop_and_store(S64, memarg),
            V128Store { memarg } => self.pop_and_store(V2S64, memarg),
            V128Store8Lane { memarg, lane } => self.store_lane(S8, lane, memarg),
            V128Store16Lane { memarg, lane } => self.store_lane(S16, lane, memarg),
            V128Store32Lane { memarg, lane } => self.store_lane(S32, lane, memarg),
            V128Store64Lane { memarg, lane } => self.store_lane(S64, lane, memarg),
            GlobalSet { global_index } => {
                let (value, global) = (self.pop(), &self.layout.globals[global_index as usize]);
                self.store_own(value, global.address, IN_GLOBAL);
            }
            TableSet { table } => {
                let (reference, address) = (self.pop(), self.pop_element_address(table, Reason::TableBounds));
                self.b.store(reference, address, MemOperand::store(P0).in_region(IN_TABLE));
            }
            MemoryFill { .. } => {
                let [start, byte, count] = self.pop_many();
                let (byte, count) = (self.b.trunc(S8, byte), self.b.zext(S64, count));
                let start = self.range(self.memory(), start, count);
                self.b.memset(start, byte, count, 0, MemOperand::store(S8).in_region(IN_MEMORY));
            }
            TableFill { table } => {
                let [start, reference, count] = self.pop_many();
                let wide_count = self.b.zext(S64, count);
                let start = self.range(self.table(table), start, wide_count);
                let arguments = [start, self.b.ptrtoint(S64, reference), count];
                self.b.call("fill", &Signature::without_results([P0, S64, S32]), arguments);
            }
            MemoryCopy { .. } => self.copy(self.memory(), self.memory()),
            MemoryInit { data_index, .. } => self.copy(self.memory(), self.layout.data[data_index as usize]),
            TableCopy { dst_table, src_table } => self.copy(self.table(dst_table), self.table(src_table)),
            TableInit { elem_index, table } => {
                self.copy(self.table(table), self.layout.elements[elem_index as usize])
            }
            DataDrop { data_index } => self.drop_segment(self.layout.data[data_index as usize]),
            ElemDrop { elem_index } => self.drop_segment(self.layout.elements[elem_index as usize]),
            _ => return false,
        }
        true
    }

    fn memory(&self) -> Extent {
        self.layout.memory.expect("the code is valid")
    }

    fn table(&self, index: u32) -> Extent {
        self.layout.tables[index as usize]
    }

    fn pointer(&mut self, address: usize) -> Reg {
        self.b.constant(P0, address as u64)
    }

    /// Loads a field of the engine's, which is always there.
    fn load_own(&mut self, ty: Llt, address: usize, region: u16) -> Reg {
        let address = self.pointer(address);
        self.b.load(ty, address, MemOperand::load(ty).with(MemFlags::DEREFERENCEABLE).in_region(region))
    }

    fn store_own(&mut self, value: Reg, address: Option<usize>, region: u16) {
        let address = self.pointer(address.expect("it may change"));
        self.b.store(value, address, MemOperand::store(self.b.ty(value)).in_region(region));
    }

    fn length(&mut self, extent: Extent) -> Reg {
        match extent.length_address {
            Some(address) => self.load_own(S64, address, IN_LENGTH),
            None => self.b.constant(S64, extent.least_length),
        }
    }

    fn trap_if(&mut self, predicate: IntPredicate, lhs: Reg, rhs: impl Into<Operand>, reason: Reason) {
        let fails = self.b.icmp(predicate, lhs, rhs);
        self.located().b.trap_if(fails, reason as u32);
    }

    /// The address that the index on the stack and `offset` give, and the access to it.
    fn pop_access(&mut self, access: MemOperand, offset: u64) -> (Reg, MemOperand) {
        let (narrow, memory) = (self.pop(), self.memory());
        let (index, reach) = (self.b.zext(S64, narrow), offset + u64::from(access.ty.bytes()));
        let known_index = self.b.function().constant(narrow).and_then(|index| index.to_u64());
        let mut access = access.aligned(1).in_region(IN_MEMORY);
        match self.layout.bounds {
            // A memory never shrinks.
            _ if known_index.is_some_and(|index| index + reach <= memory.least_length) => {}
            Bounds::Guard => {
                self.located();
                access = access.trapping(Reason::MemoryBounds as u32);
            }
            Bounds::Checks => {
                let (end, length) =
                    (self.b.add(index, reach), self.memory_length.unwrap_or_else(|| self.length(memory)));
                self.memory_length = Some(length);
                self.trap_if(Ugt, end, length, Reason::MemoryBounds);
            }
        }
        let address = self.b.ptr_add(self.memory_base.expect("the code is valid"), index);
        (if offset == 0 { address } else { self.b.ptr_add(address, offset) }, access)
    }

    pub(super) fn load(&mut self, ty: Llt, memarg: MemArg) -> Reg {
        let (address, access) = self.pop_access(MemOperand::load(ty), memarg.offset);
        self.b.load(ty, address, access)
    }

    fn load_unsigned(&mut self, ty: Llt, stored: Llt, memarg: MemArg) -> Reg {
        let (address, access) = self.pop_access(MemOperand::load(stored), memarg.offset);
        self.b.zextload(ty, address, access)
    }

    fn load_signed(&mut self, ty: Llt, stored: Llt, memarg: MemArg) -> Reg {
        let (address, access) = self.pop_access(MemOperand::load(stored), memarg.offset);
        self.b.sextload(ty, address, access)
    }

    fn store(&mut self, value: Reg, stored: Llt, memarg: MemArg) {
        let (address, access) = self.pop_access(MemOperand::store(stored), memarg.offset);
        self.b.store(value, address, access);
    }

    fn pop_and_store(&mut self, stored: Llt, memarg: MemArg) {
        let value = self.pop();
        self.store(value, stored, memarg);
    }

    fn store_lane(&mut self, element: Llt, lane: u8, memarg: MemArg) {
        let value = self.pop_lane(element, lane);
        self.store(value, element, memarg);
    }

    fn element_address(&mut self, extent: Extent, index: Reg) -> Reg {
        let is_memory = self.layout.memory.is_some_and(|memory| memory.array == extent.array);
        let base = self.memory_base.filter(|_| is_memory).unwrap_or_else(|| self.pointer(extent.base));
        let offset = self.b.mul(index, extent.element_bytes);
        self.b.ptr_add(base, offset)
    }

    /// The address of `count` elements from `start` on, which are checked to be there.
    fn range(&mut self, extent: Extent, start: Reg, count: Reg) -> Reg {
        let start = self.b.zext(S64, start);
        let (end, length) = (self.b.add(start, count), self.length(extent));
        self.trap_if(Ugt, end, length, extent.reason());
        self.element_address(extent, start)
    }

    fn pop_element_address(&mut self, table: u32, reason: Reason) -> Reg {
        let (index, table) = (self.pop(), self.table(table));
        let (index, length) = (self.b.zext(S64, index), self.length(table));
        self.trap_if(Uge, index, length, reason);
        self.element_address(table, index)
    }

    fn pop_element(&mut self, table: u32, reason: Reason) -> Reg {
        let address = self.pop_element_address(table, reason);
        self.b.load(P0, address, MemOperand::load(P0).in_region(IN_TABLE))
    }

    /// The address of the function that a `call_indirect` names.
    pub(super) fn look_up_callee(&mut self, table: u32, type_number: u32) -> Reg {
        let func = self.pop_element(table, Reason::UndefinedElement);
        self.trap_if(Eq, func, 0, Reason::NullElement);
        let found = self.load_field(S32, func, offset_of!(Func, type_number));
        self.trap_if(Ne, found, type_number, Reason::WrongSignature);
        self.load_field(P0, func, offset_of!(Func, address))
    }

    fn load_field(&mut self, ty: Llt, func: Reg, offset: usize) -> Reg {
        let address = self.b.ptr_add(func, offset as u64);
        self.b.load(ty, address, MemOperand::load(ty).with(MemFlags::INVARIANT))
    }

    fn grow(&mut self, extent: Extent, count: Reg, reference: Reg) -> Reg {
        let arguments = [self.pointer(extent.array), count, self.b.ptrtoint(S64, reference)];
        self.memory_length = None;
        self.b.call("grow", &Signature::new([P0, S32, S64], [S32]), arguments)[0]
    }

    fn copy(&mut self, to: Extent, from: Extent) {
        let [to_index, from_index, count] = self.pop_many();
        let count = self.b.zext(S64, count);
        let (target, source) = (self.range(to, to_index, count), self.range(from, from_index, count));
        let bytes = self.b.mul(count, to.element_bytes);
        self.b.memmove(target, source, bytes, 0, MemOperand::store(S8), MemOperand::load(S8));
    }

    fn drop_segment(&mut self, segment: Extent) {
        let zero = self.b.constant(S64, 0);
        self.store_own(zero, segment.length_address, IN_LENGTH);
    }
}
