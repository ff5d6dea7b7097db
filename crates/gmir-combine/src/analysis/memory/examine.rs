//! What the table says of the access at which the sweep stands, before rules are tried there.

use super::cells::Owners;
use super::place::{CELL_BYTES, Class, Place};
use super::{Escapes, Event, Kind, Memory, Time};
use crate::{Access, Hints};
use gmir_ir::opcodes::{G_FREEZE, G_LOAD, G_SEXTLOAD, G_STORE, G_ZEXTLOAD};
use gmir_ir::{EntityRef, Function, Inst};

impl Memory {
    /// Looks up the access `inst`, at which the sweep stands, and says what rules may find there.
    pub(in crate::analysis) fn examine(
        &mut self,
        function: &Function,
        escapes: &mut Escapes,
        inst: Inst,
    ) -> Hints {
        self.examined.0 = self.now();
        let (kind, pointer, operand) =
            match (function.opcode(inst), function.inputs(inst), function.memory_operands(inst)) {
                (G_STORE, &[_, pointer], [operand]) => (Kind::Store, pointer, operand),
                (G_LOAD | G_ZEXTLOAD | G_SEXTLOAD, &[pointer], [operand]) => (Kind::Load, pointer, operand),
                _ => return self.examine_block(function, escapes, inst).unwrap_or(Hints::empty()),
            };
        if !operand.is_unshared() {
            return Hints::empty();
        }
        let place = self.classes.place(
            function,
            escapes,
            &Access::at(function, pointer, operand.ty.bytes(), operand),
        );
        let may_trap = operand.trap.is_some();
        if may_trap {
            self.pass_trap();
        }
        let hints = self.examine_place(function, inst, kind, place);
        if may_trap {
            self.events[self.examined.0 as usize].may_trap = true;
        }
        hints
    }

    #[inline(always)]
    fn examine_place(&mut self, function: &Function, inst: Inst, kind: Kind, place: Place) -> Hints {
        let time = self.add_event(inst, kind, place);
        if self.times.len() <= inst.index() {
            self.times.resize(2 * function.inst_capacity(), 0);
        }
        self.times[inst.index()] = time;

        let (owners, is_shared) = self.open_cells(inst, &place);
        let mut hints = if place.class == Class::PRIVATE { Hints::PRIVATE } else { Hints::empty() };
        if kind != Kind::Load {
            hints |= self.examine_write(function, time, owners);
        } else if is_shared || self.has_diffuse_stores {
            hints |= self.examine_load(function, time, owners);
        }
        if !hints.is_empty() {
            self.events[time as usize].hints = hints;
        }
        hints
    }

    /// The same for a copy or a fill.
    #[cold]
    fn examine_block(&mut self, function: &Function, escapes: &mut Escapes, inst: Inst) -> Option<Hints> {
        let written = self.place_of(function, escapes, inst, false)?;
        let read = self
            .place_of(function, escapes, inst, true)
            .map(|read| self.add_event(inst, Kind::CopySource, read));
        Some(self.examine_place(
            function,
            inst,
            if read.is_some() { Kind::Copy } else { Kind::Store },
            written,
        ))
    }

    #[inline(never)]
    fn examine_load(&mut self, function: &Function, time: Time, owners: Owners) -> Hints {
        let scope = self.scopes.current();
        let is_at_top = scope.is_small_join && !self.scopes.is_past_call() && owners.last < scope.start;
        let is_known = self.find_source(function, time, owners)
            || is_at_top && self.may_be_known_by_edge(function, time);
        if is_known { Hints::KNOWN_BYTES } else { Hints::empty() }
    }

    #[inline(always)]
    fn find_source(&mut self, function: &Function, time: Time, owners: Owners) -> bool {
        let found = self.source(function, self.scopes.current(), &self.event(time).place, owners);
        self.follow_up(found).inspect(|&source| self.events[time as usize].source = source).is_some()
    }

    #[inline(never)]
    fn examine_write(&mut self, function: &Function, time: Time, owners: Owners) -> Hints {
        let (start, mut hints) = (self.scopes.current().start, Hints::empty());
        if owners.last != 0 {
            let owner = self.cells[self.examined.1].owners[self.event(time).place.byte(0).1];
            let Event { kind, inst, before, reader, .. } = *self.event(owner);
            // A store that has gone unread is as if it had never been.
            let is_passed_over =
                kind == Kind::Clobber || kind == Kind::Store && reader == 0 && !function.is_live(inst);
            let before = if is_passed_over { before } else { owner };
            self.events[time as usize].before = before;
            let repeats = self.repeats(function, self.event(time));
            self.events[time as usize].has_repeated = repeats;
            if repeats && self.find_source(function, time, owners) {
                hints |= Hints::KNOWN_BYTES;
            }
            if before < start && self.event(before).kind == Kind::Store && self.is_unread(before) {
                hints |= Hints::REWRITES;
            }
        }
        let Event { kind, ref place, .. } = *self.event(time);
        if self.scopes.last_write() < start {
            return hints;
        }
        let is_owned_here = |distance| {
            let (key, byte) = place.byte(distance);
            self.cells
                .find(key)
                .is_some_and(|cell| self.cells[cell].owners[byte] >= start.max(self.reads.exposed))
        };
        if (place.size as usize) < CELL_BYTES && (is_owned_here(-1) || is_owned_here(place.size.into())) {
            hints |= Hints::ADJOINS;
        }
        let may_cover = place.is_diffuse
            || owners.last >= start && (owners.are_several || self.event(owners.last).kind != Kind::Load);
        if may_cover && (kind != Kind::Copy || !self.may_meet(&self.event(time - 1).place, place)) {
            self.find_overwritten(function, &{ *place });
            hints.set(Hints::OVERWRITES, !self.overwritten.is_empty());
        }
        hints
    }

    /// Whether `store` has the value that the event before it has loaded or stored, frozen or not.
    #[inline]
    pub(super) fn repeats(&self, function: &Function, store: &Event) -> bool {
        let (Some(&value), before) = (function.inputs(store.inst).first(), self.event(store.before)) else {
            return false;
        };
        match (before.kind, function.inputs(before.inst)) {
            (Kind::Load, _) => function.def(value) == Some(before.inst),
            (Kind::Store, &[stored, _]) => {
                stored == value
                    || function
                        .def_if(stored, G_FREEZE)
                        .is_some_and(|freeze| function.inputs(freeze) == [value])
            }
            _ => false,
        }
    }

    /// Lists the writes of this block that lie within `place`, and that nothing can have read.
    fn find_overwritten(&mut self, function: &Function, place: &Place) {
        self.overwritten.clear();
        if place.is_diffuse {
            // The last write of its kind has had its own turn at what lies beyond.
            for position in (0..self.scopes.writes().len()).rev() {
                let time = self.scopes.writes()[position];
                self.consider_overwritten(function, time, place);
                if self.event(time).place.is_diffuse && self.event(time).kind != Kind::Clobber {
                    break;
                }
            }
        }
        let mut last = 0;
        for span in place.spans() {
            let Some(cell) = self.cells.find(span.key) else { continue };
            for byte in span.bytes() {
                let mut time = self.cells[cell].owners[byte];
                if core::mem::replace(&mut last, time) == time {
                    continue;
                }
                // Several narrower writes may have hidden one.
                while self.consider_overwritten(function, time, place)
                    && self.event(time).place.size < place.size
                {
                    time = self.event(time).before;
                }
            }
        }
    }

    fn consider_overwritten(&mut self, function: &Function, time: Time, place: &Place) -> bool {
        let write = self.event(time);
        let (inst, is_write) = (write.inst, matches!(write.kind, Kind::Store | Kind::Copy));
        let is_dead = is_write
            && time >= self.scopes.current().start
            && write.place.position_in(place).is_some()
            && function.is_live(inst)
            // A diffuse place meets each write once.
            && (place.is_diffuse || !self.overwritten.contains(&inst))
            && self.is_unread(time);
        self.overwritten.extend(is_dead.then_some(inst));
        is_dead
    }
}
