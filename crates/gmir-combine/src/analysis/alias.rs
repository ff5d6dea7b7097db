//! Which accesses may touch the same bytes.
//!
//! Two do not if they lie at different offsets from one base, in different regions or classes of types, or in
//! different objects of which one is on the stack. Two globals may be one object under two names.

use super::escape::stack_object;
use gmir_ir::opcodes::*;
use gmir_ir::{
    Attr, Function, Inst, MemFlags, MemOperand, Opcode, Partitions, Reg, StackSlot, StackSlotKind,
    SymbolKind, Text,
};

/// How many additions are looked through. The standard rules leave at most two that are constant.
const MAX_ADDITIONS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Base {
    Reg(Reg),
    Stack(StackSlot),
    Global(Text, SymbolKind),
    /// Address zero of an address space.
    Null(Option<u32>),
}

/// A pointer, as a base and a constant offset.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub(super) base: Base,
    offset: i64,
    /// Offsets wrap at the width of the pointer, which is this much less than 64 bits.
    pub(super) spare_bits: u32,
}

impl Address {
    /// Takes `pointer` apart.
    #[inline(always)]
    pub fn of(function: &Function, pointer: Reg) -> Self {
        let (ty, mut origin, mut offset) = (function.ty(pointer), pointer, 0i64);
        for _ in 0..MAX_ADDITIONS {
            let Some(&[base, step]) = function.def_if(origin, G_PTR_ADD).map(|sum| function.inputs(sum))
            else {
                break;
            };
            let Some(step) = function.constant(step).and_then(|step| step.to_i64()) else { break };
            (origin, offset) = (base, offset.wrapping_add(step));
        }
        let is_named = matches!(function.def_opcode(origin), G_FRAME_INDEX | G_GLOBAL_VALUE | G_CONSTANT);
        let (base, start) = match function.def(origin).filter(|_| is_named).map(|def| function[def].attr()) {
            Some(Attr::StackSlot(slot)) => (Base::Stack(slot), 0),
            Some(Attr::Symbol(symbol)) if function[symbol].target_flags.is_none() => {
                (Base::Global(function[symbol].name, function[symbol].kind), function[symbol].offset)
            }
            Some(Attr::Int(value)) if let Some(value) = function[value].to_i64() => {
                (Base::Null(ty.address_space()), value)
            }
            _ => (Base::Reg(origin), 0),
        };
        Self { base, offset: offset.wrapping_add(start), spare_bits: 64u32.saturating_sub(ty.element_bits()) }
    }

    /// The register that the offset is added to, unless the base is a stack object, a global or null.
    #[inline]
    pub fn base_register(&self) -> Option<Reg> {
        if let Base::Reg(base) = self.base { Some(base) } else { None }
    }

    /// How many bytes this lies beyond its base.
    #[inline]
    pub fn offset(&self) -> i64 {
        self.offset
    }

    /// How many bytes this lies beyond `start`, if they have one base.
    #[inline]
    pub fn distance_from(&self, start: &Self) -> Option<i64> {
        let distance = self.offset.wrapping_sub(start.offset);
        (self.base == start.base)
            .then(|| distance.wrapping_shl(self.spare_bits).wrapping_shr(self.spare_bits))
    }

    /// Whether this certainly points into a local stack object.
    #[inline]
    pub fn is_on_stack(&self, function: &Function) -> bool {
        self.stack_object(function).is_some()
    }

    #[inline(always)]
    pub(crate) fn stack_object(&self, function: &Function) -> Option<StackSlot> {
        match self.base {
            Base::Stack(slot) => (function[slot].kind == StackSlotKind::Local).then_some(slot),
            Base::Reg(base) if function.def_opcode(base) == G_PTR_ADD && function.stack_slots().len() > 0 => {
                stack_object(function, base)
            }
            _ => None,
        }
    }

    /// Whether this, which names no local stack object, cannot point into one either.
    #[inline]
    pub(crate) fn is_outside_frame(&self, function: &Function) -> bool {
        match self.base {
            Base::Stack(_) | Base::Global(..) => true,
            // The objects did not exist when the caller computed its arguments.
            Base::Reg(reg) => function.def_opcode(reg) == G_PARAMS,
            Base::Null(_) => false,
        }
    }
}

/// Some bytes that an instruction reads or writes, neither as volatile nor atomically, and with no trap.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Access {
    /// The first byte.
    pub address: Address,
    /// How many bytes, or [`UNKNOWN_SIZE`](Self::UNKNOWN_SIZE).
    pub size: u32,
    pub(crate) partitions: Partitions,
    pub(crate) is_invariant: bool,
}

impl Access {
    /// The size of an access that may reach any distance beyond its address.
    pub const UNKNOWN_SIZE: u32 = u32::MAX;

    #[inline(always)]
    fn new(function: &Function, pointer: Reg, size: u32, operand: &MemOperand) -> Option<Self> {
        if operand.is_simple() { Some(Self::at(function, pointer, size, operand)) } else { None }
    }

    /// The bytes of `inst`, if it is a load or a store that would be plain but that it may trap.
    pub(super) fn trapping(function: &Function, inst: Inst) -> Option<Self> {
        let (&[.., pointer], [operand]) = (function.inputs(inst), function.memory_operands(inst)) else {
            return None;
        };
        (operand.trap.is_some() && operand.is_unshared())
            .then(|| Self::at(function, pointer, operand.ty.bytes(), operand))
    }

    #[inline(always)]
    pub(super) fn at(function: &Function, pointer: Reg, size: u32, operand: &MemOperand) -> Self {
        Self {
            address: Address::of(function, pointer),
            size,
            partitions: function.partitions(operand),
            is_invariant: operand.flags.contains(MemFlags::INVARIANT),
        }
    }

    /// Whether instructions of this opcode are plain accesses, unless they are volatile or atomic.
    #[inline]
    pub(crate) fn is_opcode(opcode: Opcode) -> bool {
        matches!(
            opcode,
            G_LOAD
                | G_ZEXTLOAD
                | G_SEXTLOAD
                | G_STORE
                | G_MEMCPY
                | G_MEMCPY_INLINE
                | G_MEMMOVE
                | G_MEMSET
                | G_BZERO
        )
    }

    /// What `inst` reads, if it is a plain load or copy.
    pub fn read_by(function: &Function, inst: Inst) -> Option<Self> {
        match (function.opcode(inst), function.inputs(inst), function.memory_operands(inst)) {
            (G_LOAD | G_ZEXTLOAD | G_SEXTLOAD, &[from], [load]) => {
                Self::new(function, from, load.ty.bytes(), load)
            }
            (G_MEMCPY | G_MEMCPY_INLINE | G_MEMMOVE, &[_, from, size], [store, load])
                if store.is_simple() =>
            {
                Self::new(function, from, block_size(function, size), load)
            }
            _ => None,
        }
    }

    /// What `inst` writes, if it is a plain store, copy or fill.
    pub fn written_by(function: &Function, inst: Inst) -> Option<Self> {
        match (function.opcode(inst), function.inputs(inst), function.memory_operands(inst)) {
            (G_STORE, &[_, to], [store]) => Self::new(function, to, store.ty.bytes(), store),
            (
                G_MEMCPY | G_MEMCPY_INLINE | G_MEMMOVE | G_MEMSET | G_BZERO,
                &[to, .., size],
                [store, rest @ ..],
            ) if rest.iter().all(MemOperand::is_simple) => {
                Self::new(function, to, block_size(function, size), store)
            }
            _ => None,
        }
    }

    /// Whether `inst` is a plain load or store in another region. It is the quickest way to tell two apart.
    #[inline]
    pub fn is_in_other_region_than(&self, function: &Function, inst: Inst) -> bool {
        self.partitions.region().is_some_and(|own| {
            matches!(function.opcode(inst), G_LOAD | G_ZEXTLOAD | G_SEXTLOAD | G_STORE)
                && matches!(function.memory_operands(inst), [other] if other.is_simple() && other.region.is_some_and(|region| region != own))
        })
    }

    /// How far into `whole` this starts, if it certainly lies within it.
    #[inline]
    pub fn position_in(&self, whole: &Self) -> Option<u32> {
        let position = u32::try_from(self.address.distance_from(&whole.address)?).ok()?;
        (whole.size != Self::UNKNOWN_SIZE && position.checked_add(self.size)? <= whole.size)
            .then_some(position)
    }

    /// Whether the byte that lies `distance` beyond the address may be part of this.
    #[inline]
    pub(crate) fn reaches(&self, distance: i64) -> bool {
        self.size == Self::UNKNOWN_SIZE || (0..self.size.into()).contains(&distance)
    }
}

fn block_size(function: &Function, size: Reg) -> u32 {
    function.constant(size).map_or(Access::UNKNOWN_SIZE, |size| size.saturating_u32())
}
