//! The objects in memory: where they lie, and which accesses they admit.

use super::{Machine, Result};
use crate::Reason;
use crate::code::Statement;
use crate::engine::GRANULE;
use crate::object::Object;
use gmir_ir::domain::DomainBits;
use gmir_ir::domain::{Bits, Term};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Block, EntityRef, FileDetails, StackSlot, StackSlotKind};

/// The stack pointer is always a multiple of this.
pub(super) const STACK_ALIGN: u64 = 16;

/// The bytes that an access covers.
#[derive(Clone, Copy)]
pub(super) struct Reach<'a> {
    pub(super) address: Bits<'a>,
    pub(super) size: u64,
    pub(super) writes: bool,
    /// Whether it need only overlap its object, as a load that is no larger than its alignment.
    pub(super) may_overhang: bool,
    pub(super) origin: Option<StackSlot>,
    pub(super) predates_frame: bool,
}

impl Object {
    fn admits<'a>(&self, reach: Reach<'a>) -> Bits<'a> {
        let Reach { address, size, .. } = reach;
        let offset = address - address.number(self.start);
        match self.size.checked_sub(size) {
            _ if self.is_read_only && reach.writes => address.truth(false),
            _ if reach.may_overhang => {
                (offset + address.number(size - 1)).ult(address.number(self.size + size - 1))
            }
            Some(last) => !address.number(last).ult(offset),
            None => address.truth(false),
        }
    }
}

impl<'a> Machine<'a> {
    /// Adds an object to the running frame.
    pub(super) fn allocate(&mut self, size: u64, align: u64) -> Result<Object> {
        let frames = self.map.frames();
        let object =
            Object::after(self.objects.last().map_or(frames.start, Object::end), size, align, frames.end);
        let object = object.ok_or_else(|| Reason::Limit("the stack is full".into()))?;
        self.objects.push(object);
        Ok(object)
    }

    /// Lays out the frame: an object for each stack slot, then for each jump table and each pooled constant.
    pub(super) fn allocate_frame(&mut self) -> Result {
        let (code, function) = (self.frame.code, self.frame.code.function);
        for slot in function.stack_slots() {
            let mut size = function[slot].size;
            if let StackSlotKind::Fixed(offset) = function[slot].kind {
                if self.callers.is_empty() {
                    self.receive_on_stack(offset.max(0) as u64, size);
                }
                size = 0;
            }
            self.allocate(size, function[slot].align)?;
            let object = &mut self.objects[self.frame.objects + slot.index()];
            object.has_escaped = code.escapes[slot];
            object.is_dead = Term::from_bool(code.is_started[slot]);
        }
        let (entry_size, is_relative) =
            (self.jump_entry_size(), FileDetails::jump_table_kind(function).starts_with("label-difference"));
        for targets in function.jump_tables().map(|table| function.jump_targets(table)) {
            let table = self.allocate(targets.len() as u64 * entry_size, entry_size.next_power_of_two())?;
            for (index, &target) in (0..).zip(targets) {
                let entry = self.address(self.block_address(target).wrapping_sub(if is_relative {
                    table.start
                } else {
                    0
                }));
                self.write(
                    self.address(table.start + index * entry_size),
                    entry.sext_or_trunc(8 * entry_size as u32),
                )?;
            }
        }
        for &(_, value) in function.constant_pool() {
            let size = value.map_or(0, |value| function[value].width().div_ceil(8));
            let entry = self.allocate(size.into(), size.next_power_of_two().into())?;
            if let Some(value) = value {
                self.write(
                    self.address(entry.start),
                    self.constant(function[value].zext_or_trunc(size * 8)),
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn jump_entry_size(&self) -> u64 {
        if FileDetails::jump_table_kind(self.frame.code.function).ends_with("32") {
            4
        } else {
            self.model.pointer().bytes().into()
        }
    }

    /// Starts or ends a life of a stack object. Either way, what it held is gone.
    pub(super) fn mark_lifetime(&mut self, slot: StackSlot, is_start: bool) {
        let index = self.frame.objects + slot.index();
        let (object, guard) = (self.objects[index], self.bits(self.guard));
        let was_dead = self.bits(object.is_dead);
        self.objects[index].is_dead = if is_start { was_dead & !guard } else { was_dead | guard }.term();
        self.engine.forget(self.address(object.start).term(), self.address(object.end()).term());
    }

    /// Makes room for an argument from outside, above the first stack pointer.
    pub(super) fn receive_on_stack(&mut self, offset: u64, size: u64) {
        let end = self.map.stack().end.saturating_add(offset).saturating_add(size);
        self.stack_top = self.stack_top.max(end).min(self.map.private().end);
    }

    /// Frees the running frame's objects, and whatever it took from the stack.
    pub(super) fn free_frame(&mut self) {
        if let [first, .., last] | [first @ last] = self.objects[self.frame.objects..] {
            self.engine.forget(self.address(first.start - GRANULE).term(), self.address(last.end()).term());
        }
        self.objects.truncate(self.frame.objects);
        self.move_stack_pointer(self.bits(self.frame.stack_pointer));
    }

    pub(super) fn move_stack_pointer(&mut self, to: Bits<'a>) {
        if to.term() != self.stack_pointer {
            self.engine.forget(self.stack_pointer, to.term());
            self.stack_pointer = self.bits(self.guard).select(to, self.bits(self.stack_pointer)).term();
        }
    }

    /// Moves the stack pointer to where the program says.
    pub(super) fn set_stack_pointer(&mut self, to: Bits<'a>) -> Result {
        let (to, stack) = (to.zext_or_trunc(self.map.pointer_bits), self.map.stack());
        let is_outside = to.ult(self.address(stack.start)) | self.address(stack.end).ult(to);
        self.forbid(is_outside, "the stack pointer leaves the stack")?;
        self.move_stack_pointer(to);
        Ok(())
    }

    pub(super) fn use_stack(&mut self, step: &Statement) -> Result {
        if let Some(&input) = step.inputs.first() {
            let value = self.defined(self.get(input)[0], "moves the stack pointer by poison")?;
            let value = value.zext_or_trunc(self.map.pointer_bits);
            if step.info.opcode == G_STACKRESTORE {
                return self.set_stack_pointer(value);
            }
            let align = STACK_ALIGN.max(step.attr.imm().into());
            self.forbid(self.bits(self.stack_pointer).ult(value), "the stack pointer leaves the stack")?;
            self.set_stack_pointer((self.bits(self.stack_pointer) - value) & -i128::from(align))?;
        }
        self.define(step.results[0], self.bits(self.stack_pointer))
    }

    pub(super) fn block_address(&self, block: Block) -> u64 {
        self.map.code().start + 4 * u64::from(self.frame.code.function.label(block).number)
    }

    pub(super) fn take_address(&mut self, step: &Statement) -> Result {
        let function = self.frame.code.function;
        let own = |index: usize| self.address(self.objects[self.frame.objects + index].start);
        let address = match step.attr {
            Attr::StackSlot(slot) => match function[slot].kind {
                StackSlotKind::Fixed(offset) => self.bits(self.frame.stack_pointer) + i128::from(offset),
                _ => own(slot.index()),
            },
            Attr::JumpTable(table) => own(function.stack_slots().len() + table.index()),
            Attr::Symbol(symbol) => {
                let name = &function[function[symbol].name];
                self.address(self.symbol_address(name)) + i128::from(function[symbol].offset)
            }
            Attr::Operand(text) => {
                let name = function[text].trim_end_matches(')').rsplit(' ').next();
                let is_named = |&block: &Block| {
                    let suffix = function.label(block).suffix.map_or("", |suffix| &function[suffix]);
                    suffix.split([' ', ',', '(', ')']).any(|word| Some(word) == name)
                };
                let block = function.blocks().find(is_named);
                self.address(
                    self.block_address(block.ok_or_else(|| Reason::unsupported("the block is elsewhere"))?),
                )
            }
            _ => return Err(Reason::unsupported("it names no object")),
        };
        self.define(step.results[0], address)
    }

    pub(super) fn take_pool_address(&mut self, step: &Statement, name: &str) -> Result {
        let function = self.frame.code.function;
        let number = name.strip_prefix("%const.").and_then(|number| number.parse().ok());
        let index =
            function.constant_pool().iter().position(|entry| Some(entry.0) == number && entry.1.is_some());
        let index = index.ok_or_else(|| Reason::unsupported("the entry is not a plain integer or float"))?;
        let first = self.frame.objects + function.stack_slots().len() + function.jump_tables().len();
        self.define(step.results[0], self.address(self.objects[first + index].start))
    }

    fn symbol_address(&self, name: &str) -> u64 {
        let known = self.surroundings.program.address_of(name).filter(|_| !self.surroundings.is_open);
        known.unwrap_or_else(|| crate::program::arbitrary_address(self.map, name))
    }

    /// Whether an access stays within an object.
    pub(super) fn is_in_bounds(&self, reach: Reach<'a>) -> Bits<'a> {
        let Reach { address, size, .. } = reach;
        let function = self.frame.code.function;
        if let Some(slot) = reach.origin.filter(|&slot| function[slot].kind == StackSlotKind::Local) {
            return self.objects[self.frame.objects + slot.index()].admits(reach);
        }
        let (private, last) = (self.map.private(), address + address.number(size - 1));
        let within = |start: Bits<'a>, end: u64| !address.ult(start) & last.ult(self.address(end));
        let mut is_valid = within(self.bits(self.stack_pointer), self.stack_top);
        if self.surroundings.is_open {
            is_valid =
                is_valid | within(self.address(0), private.start) | !address.ult(self.address(private.end));
        }
        let known = self.engine.concrete_value(last.term()).and_then(|last| last.to_u64());
        let on_stack = if reach.predates_frame { &self.objects[..self.frame.objects] } else { &self.objects };
        for objects in [on_stack, self.surroundings.mapped, self.surroundings.program.objects()] {
            let candidates = known.map_or(objects, |last| Object::nearest(objects, last));
            for object in candidates.iter().filter(|object| object.has_escaped) {
                is_valid = is_valid | object.admits(reach);
            }
        }
        // No object reaches the highest granule. So neighbouring bytes never wrap round, and may be accessed as
        // one, and so may the word around a byte.
        is_valid & !last.ult(address) & last.ult(address.number(-i128::from(GRANULE)))
    }

    /// Whether an access is to a stack object that is outside its lifetime.
    pub(super) fn is_to_dead_object(&self, reach: Reach<'a>) -> Bits<'a> {
        let last = reach.address + reach.address.number(reach.size - 1);
        let candidates =
            match (reach.origin, self.engine.concrete_value(last.term()).and_then(|last| last.to_u64())) {
                (Some(slot), _) => &self.objects[self.frame.objects + slot.index()..][..1],
                (None, Some(last)) => Object::nearest(&self.objects, last),
                (None, None) => &self.objects,
            };
        let mortal = candidates.iter().filter(|object| object.is_dead != Term::FALSE);
        mortal.fold(last.truth(false), |any, object| any | self.bits(object.is_dead) & object.admits(reach))
    }

    /// Whether a pointer of unknown origin might validly point into the stack.
    pub(super) fn stack_is_reachable(&self) -> bool {
        const WORTH_SEARCHING: usize = 64;
        self.bits(self.stack_pointer).ult(self.address(self.stack_top)).is_possible()
            || self.objects.len() > WORTH_SEARCHING
            || self.objects.iter().any(|object| object.has_escaped)
    }

    /// The stack object that `pointer` points into, if that is certain.
    pub(super) fn object_at(&self, pointer: Term) -> Option<(u64, Object)> {
        let address = self.engine.concrete_value(pointer)?.to_u64()?;
        Object::nearest(&self.objects, address)
            .first()
            .filter(|object| address < object.end())
            .map(|&o| (address, o))
    }
}
