//! Keeps accesses within the buffers, and their promises true.

use super::Generator;
use super::composer::Composer;
use crate::machine::ALWAYS_MISSING;
use gmir_ir::llt::{S1, S8};
use gmir_ir::opcodes::*;
use gmir_ir::{Llt, MemFlags, MemOperand, Opcode, Reg};

const BUFFER_ALIGN: u64 = 16;

/// Memory that overlaps no other.
#[derive(Clone, Copy, PartialEq)]
enum Area {
    FirstBuffer,
    OtherBuffers,
    Stack,
}

/// What is known of a valid pointer.
#[derive(Clone, Copy)]
pub(super) struct Place {
    area: Area,
    /// How many bytes may be accessed from it.
    room: u64,
    align: u64,
}

impl Place {
    fn start_of(area: Area) -> Self {
        Self { area, room: Generator::BUFFER_SIZE.into(), align: BUFFER_ALIGN }
    }

    /// The place that lies at most `distance` further, by a multiple of `step`.
    fn advanced(self, distance: u64, step: u64) -> Option<Self> {
        let align = 1 << (self.align | step).trailing_zeros();
        Some(Self { room: self.room.checked_sub(distance)?, align, ..self })
    }
}

impl Composer<'_> {
    pub(super) fn declare_buffers(&mut self) {
        if self.places.is_empty() {
            for area in [Area::FirstBuffer, Area::OtherBuffers, Area::OtherBuffers] {
                let ty = self.pointer_type();
                let buffer = self.b.function_mut().new_reg(ty);
                self.params.push(buffer);
                self.places.push((buffer, Place::start_of(area)));
            }
        }
    }

    fn buffer(&mut self, index: usize) -> Reg {
        self.declare_buffers();
        self.places[index].0
    }

    /// A pointer with room for most of a buffer. It must not become a result, since it may be on the stack.
    pub(super) fn address(&mut self) -> Reg {
        let index = [0, 1, 1, 2][self.rng.usize(..4)];
        let buffer = self.buffer(index);
        match self.rng.u8(..10) {
            0 => self.stack_object(),
            1 => {
                let offset = self.frozen_value(self.pointer_type().as_integer());
                let offset = self.b.and(offset, 0x18);
                let address = self.b.ptr_add(buffer, offset);
                self.places.extend(self.places[index].1.advanced(0x18, 8).map(|place| (address, place)));
                address
            }
            2 | 3 => self.b.ptr_add(buffer, self.rng.u32(1..5) << self.rng.u32(..3)),
            _ => buffer,
        }
    }

    pub(super) fn stack_object(&mut self) -> Reg {
        let (source, object) = (self.buffer(1), self.b.alloca(Generator::BUFFER_SIZE.into(), BUFFER_ALIGN));
        self.places.push((object, Place::start_of(Area::Stack)));
        // Bytes that were never written are open. Most accesses are near the start.
        if !self.one_in(4) {
            let [store, load] =
                [MemOperand::store(S8), MemOperand::load(S8)].map(|access| access.aligned(BUFFER_ALIGN));
            self.b.memcpy(object, source, 32, 0, store, load);
        }
        object
    }

    fn place(&self, mut pointer: Reg) -> Option<Place> {
        let (function, mut offset) = (self.b.function(), 0u64);
        loop {
            if let Some(&(_, place)) = self.places.iter().find(|&&(known, _)| known == pointer) {
                return place.advanced(offset, offset);
            }
            let sum = function.def_if(pointer, G_PTR_ADD).filter(|&sum| function[sum].flags().is_empty())?;
            let step = function.constant(function.inputs(sum)[1]).filter(|step| !step.is_negative())?;
            (pointer, offset) = (function.inputs(sum)[0], offset.checked_add(step.to_u64()?)?);
        }
    }

    /// Makes `pointer` valid for `size` bytes, and `access` true of it.
    fn guard_pointer(&mut self, pointer: &mut Reg, size: u64, access: &mut MemOperand) -> Area {
        let least_align = if access.ordering.is_some() { size.min(BUFFER_ALIGN) } else { 1 };
        let fits = |place: &Place| place.room >= size && place.align >= least_align;
        let place = self.place(*pointer).filter(fits).unwrap_or_else(|| {
            *pointer = self.buffer(1);
            Place::start_of(Area::OtherBuffers)
        });
        (access.offset, access.base_align) = (0, if self.one_in(4) { least_align } else { place.align });
        access.region = (access.region.is_some() || self.one_in(4)).then_some(place.area as u16);
        access.flags -= MemFlags::INVARIANT;
        place.area
    }

    /// Changes the operands of an instruction that accesses memory so that it is defined, if that can be done.
    pub(super) fn guard_access(
        &mut self,
        opcode: Opcode,
        inputs: &mut [Reg],
        accesses: &mut [MemOperand],
    ) -> bool {
        let size_position = match opcode {
            G_MEMCPY | G_MEMCPY_INLINE | G_MEMMOVE | G_MEMSET => Some(2),
            G_BZERO => Some(1),
            G_INDEXED_LOAD | G_INDEXED_SEXTLOAD | G_INDEXED_ZEXTLOAD | G_INDEXED_STORE => return false,
            _ => None,
        };
        let size = match size_position {
            Some(position) => self.guard_size(&mut inputs[position], opcode != G_MEMCPY_INLINE),
            None => accesses[0].ty.bytes().into(),
        };
        if size > Generator::BUFFER_SIZE.into() {
            return false;
        }
        let area = self.guard_pointer(&mut inputs[usize::from(opcode == G_STORE)], size, &mut accesses[0]);
        if accesses[0].trap.is_some() && area != Area::Stack && self.one_in(3) {
            let (ty, pointer) = (self.pointer_type(), &mut inputs[usize::from(opcode == G_STORE)]);
            let (misses, nowhere) = (self.frozen_value(S1), self.b.constant(ty, ALWAYS_MISSING));
            *pointer = self.b.select(ty, misses, nowhere, *pointer);
        }
        if let [_, load] = accesses
            && self.guard_pointer(&mut inputs[1], size, load) == area
            && opcode != G_MEMMOVE
        {
            inputs[1] = self.buffer(usize::from(area == Area::FirstBuffer));
            self.guard_pointer(&mut inputs[1], size, load);
        }
        true
    }

    /// Gives the most that the size of a block can be.
    fn guard_size(&mut self, size: &mut Reg, may_vary: bool) -> u64 {
        const VARYING_SIZES: u32 = 16;
        let (ty, known): (Llt, _) =
            (self.b.ty(*size), self.b.function().constant(*size).map(|size| size.saturating_u32()));
        match known {
            Some(known) if !(may_vary && self.one_in(8)) => known.into(),
            _ => {
                *size = self.value_below(ty, VARYING_SIZES);
                VARYING_SIZES.into()
            }
        }
    }
}
