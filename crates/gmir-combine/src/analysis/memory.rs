//! What memory holds at the point that the sweep has reached.
//!
//! Each access is an [`Event`], numbered in the order of the sweep. Accesses at one base are told apart by the byte:
//! a [`Cell`] names the event that last showed each of eight bytes. All others are told apart by their class, for
//! which only the [latest](Latest) write is kept. What an event has shown still holds if it is later than every write
//! that may meet it. So a question takes constant time, however long ago its answer was given.
//!
//! The tables by class leave out the writes at the base that is asked about. So each of those must be in a cell, unless
//! nothing has shown its bytes before.

mod cells;
mod changes;
mod examine;
mod lookup;
mod place;
mod questions;
mod scopes;

pub use questions::Source;

use super::escape::Escapes;
use super::stack_map::{Key, StackMap};
use super::{Effects, Reach};
use crate::Hints;
use alloc::vec::Vec;
use cells::Cell;
use gmir_ir::{EntityRef, Function, Inst, StackSlot, StackSlotKind};
use place::{ANY_BASE, Classes, Place, Span};
use scopes::Scopes;

/// The number of an event. Zero is none, and comes before all the others.
type Time = u32;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Load,
    /// A store or a fill, whose inputs show what it has written.
    Store,
    Copy,
    /// The reading half of a copy.
    CopySource,
    /// A write that may have happened, or that leaves nothing known.
    Clobber,
}

#[derive(Clone, Copy)]
struct Event {
    inst: Inst,
    kind: Kind,
    place: Place,
    scope: u32,
    /// The last write on every way here that had its first byte, unless a load has had it since.
    before: Time,
    /// What last showed all its bytes.
    source: Time,
    /// The last read of a byte that it was the last to write.
    reader: Time,
    hints: Hints,
    /// Whether it was a store of the value of the event before.
    has_repeated: bool,
    may_trap: bool,
}

/// The latest of some events, and the latest whose base differs from that one's.
#[derive(Clone, Copy, Default)]
struct Latest {
    base: u64,
    any: Time,
    at_other_base: Time,
}

impl Latest {
    #[inline]
    fn note(&mut self, time: Time, base: u64) {
        *self = Self { base, any: time, at_other_base: self.apart_from(base) };
    }

    #[inline]
    fn apart_from(&self, base: u64) -> Time {
        if base == self.base && base != ANY_BASE { self.at_other_base } else { self.any }
    }
}

/// The accesses to one stack object, in whichever scope they were.
#[derive(Clone, Copy, Default)]
struct Object {
    writes: Latest,
    reads: Latest,
}

/// The reads, in whichever scope they were.
#[derive(Default)]
struct Reads {
    by_class: Vec<Latest>,
    /// The events before these may have been read by something that reads what is exposed, or everything.
    exposed: Time,
    everything: Time,
}

#[derive(Default)]
pub(crate) struct Memory {
    events: Vec<Event>,
    /// For each instruction its event, unless that turns out to be another's.
    times: Vec<Time>,
    cells: StackMap<Cell>,
    classes: Classes,
    scopes: Scopes,
    objects: Vec<Object>,
    reads: Reads,
    /// The events before this say nothing, since the code has changed in a way that the table cannot follow.
    floor: Time,
    has_diffuse_stores: bool,
    /// The first event and the first cell of the access that was last examined.
    examined: (Time, u32),
    /// The writes that it would leave unread.
    overwritten: Vec<Inst>,
    /// The events that have stood in the way of a rewrite.
    obstacles: Vec<Time>,
    /// Whether another sweep may find more.
    is_stale: bool,
    /// How many stack objects were private when the sweep began.
    private_count: usize,
}

impl Memory {
    pub(super) fn restart(&mut self, function: &Function, escapes: &mut Escapes) {
        self.events.clear();
        self.cells.clear();
        self.classes.clear();
        self.scopes.restart(function);
        self.objects.clear();
        self.objects.resize(function.stack_slots().len(), Object::default());
        self.reads.by_class.clear();
        (self.reads.exposed, self.reads.everything) = (0, 0);
        self.obstacles.clear();
        (self.floor, self.has_diffuse_stores, self.is_stale) = (1, false, false);
        self.private_count = escapes.private_count(function);
        self.add_event(Inst::new(0), Kind::Clobber, Place::default());
    }

    #[inline]
    fn now(&self) -> Time {
        self.events.len() as Time
    }

    #[inline]
    fn event(&self, time: Time) -> &Event {
        &self.events[time as usize]
    }

    #[inline(always)]
    fn add_event(&mut self, inst: Inst, kind: Kind, place: Place) -> Time {
        let (time, scope) = (self.now(), self.scopes.number());
        self.events.push(Event {
            inst,
            kind,
            place,
            scope,
            before: 0,
            source: 0,
            reader: 0,
            hints: Hints::empty(),
            has_repeated: false,
            may_trap: false,
        });
        time
    }

    /// Takes account of `inst`, which has effects and has not been examined.
    #[inline(always)]
    pub(crate) fn pass(&mut self, function: &Function, escapes: &mut Escapes, inst: Inst) {
        let Effects { reads, writes, .. } = Effects::of(function, inst);
        match reads {
            Reach::Nothing => {}
            Reach::Exposed => self.reads.exposed = self.now(),
            _ => self.reads.everything = self.now(),
        }
        match writes {
            Reach::Nothing => {}
            Reach::Exposed => self.scopes.hide_exposed(self.now()),
            Reach::Object(slot) => self.renew(function, escapes, inst, slot),
            _ => self.scopes.hide_everything(self.now()),
        }
    }

    /// Takes account of something that may trap, and so shows all that is exposed.
    #[inline]
    pub(super) fn pass_trap(&mut self) {
        self.reads.exposed = self.now();
    }

    fn renew(&mut self, function: &Function, escapes: &mut Escapes, inst: Inst, slot: StackSlot) {
        if function[slot].kind != StackSlotKind::Local {
            return self.scopes.hide_exposed(self.now());
        }
        let place = self.classes.object(function, escapes, slot);
        let time = self.add_event(inst, Kind::Clobber, place);
        self.note_write(time, &place);
    }

    /// Takes account of the access that was last examined, which the rules have left as it is.
    #[inline(always)]
    pub(super) fn pass_examined(&mut self, function: &Function, escapes: &mut Escapes, inst: Inst) {
        let (mut time, cell) = self.examined;
        let Some(event) = self.events.get(time as usize) else {
            return self.pass_other(function, escapes, inst);
        };
        if event.kind == Kind::CopySource {
            self.pass_copy_source(time);
            time += 1;
        }
        let Event { kind, place, may_trap, .. } = *self.event(time);
        if may_trap {
            self.pass_trap();
        }
        if kind == Kind::Load {
            self.note_read(time, &place);
        } else {
            self.has_diffuse_stores |= place.is_diffuse && kind == Kind::Store;
            self.note_write(time, &place);
        }
        let Some(first) = place.first_span() else { return };
        self.take_over(cell, &first, time, kind);
        if let Some(second) = first.next() {
            self.take_over_rest(second, time);
        }
    }

    #[cold]
    fn pass_other(&mut self, function: &Function, escapes: &mut Escapes, inst: Inst) {
        self.pass(function, escapes, inst);
    }

    #[cold]
    fn pass_copy_source(&mut self, time: Time) {
        let Event { inst, place, .. } = *self.event(time);
        self.note_read(time, &place);
        for span in place.spans() {
            let cell = self.open_cell(inst, span.key);
            self.mark_read(cell, &span, time);
        }
    }

    #[inline(always)]
    fn take_over(&mut self, cell: u32, span: &Span, time: Time, kind: Kind) {
        if kind == Kind::Load && self.cells[cell].only_accessor.is_none() {
            self.mark_read(cell, span, time);
        }
        self.cells[cell].give(span, time);
    }

    #[cold]
    fn take_over_rest(&mut self, second: Span, time: Time) {
        let Event { inst, kind, .. } = *self.event(time);
        for span in core::iter::successors(Some(second), Span::next) {
            let cell = self.open_cell(inst, span.key);
            self.take_over(cell, &span, time, kind);
        }
    }

    #[inline(always)]
    fn note_read(&mut self, time: Time, place: &Place) {
        if self.reads.by_class.len() <= place.class.index() {
            self.reads.by_class.resize(place.class.index() + 1, Latest::default());
        }
        self.reads.by_class[place.class.index()].note(time, place.exact_base());
        if let Some(object) = place.object.and_then(|slot| self.objects.get_mut(slot.index())) {
            object.reads.note(time, place.exact_base());
        }
    }

    #[inline]
    fn mark_read(&mut self, cell: u32, span: &Span, time: Time) {
        let mut last = 0;
        for &owner in &self.cells[cell].owners[span.bytes()] {
            if core::mem::replace(&mut last, owner) != owner {
                self.events[owner as usize].reader = time;
            }
        }
    }

    #[inline(always)]
    fn note_write(&mut self, time: Time, place: &Place) {
        self.scopes.note_write(time, place);
        if let Some(object) = place.object.and_then(|slot| self.objects.get_mut(slot.index())) {
            object.writes.note(time, place.exact_base());
        }
    }

    /// Notes that the write at `time` may have happened on the way into this scope.
    fn repeat(&mut self, time: Time) {
        let Event { inst, place, .. } = *self.event(time);
        let clobber = self.add_event(inst, Kind::Clobber, place);
        self.note_write(clobber, &place);
        for span in place.spans() {
            // With no cell, only a diffuse store can have shown these bytes.
            if self.has_diffuse_stores || self.cells.find(span.key).is_some() {
                let cell = self.open_cell(inst, span.key);
                let owner = self.cells[cell].owners[span.start];
                let Event { kind, before, .. } = *self.event(owner);
                self.events[clobber as usize].before = if kind == Kind::Clobber { before } else { owner };
                self.cells[cell].give(&span, clobber);
            }
        }
    }
}
