//! Following the changes that rules make behind the sweep.

use super::place::{ANY_BASE, CELL_BYTES, Class, Place, Span};
use super::{Escapes, Event, Kind, Memory};
use crate::{Access, Effects, Hints, Reach};
use gmir_ir::opcodes::{G_LOAD, G_SEXTLOAD, G_ZEXTLOAD};
use gmir_ir::{Function, Inst};

impl Memory {
    pub(super) fn place_of(
        &mut self,
        function: &Function,
        escapes: &mut Escapes,
        inst: Inst,
        reads: bool,
    ) -> Option<Place> {
        let access = if reads { Access::read_by(function, inst) } else { Access::written_by(function, inst) };
        let access = access.or_else(|| Access::trapping(function, inst))?;
        Some(self.classes.place(function, escapes, &access))
    }

    /// What rules may find at the access `inst`, which the sweep has left behind.
    pub(in crate::analysis) fn recall(
        &mut self,
        function: &Function,
        escapes: &mut Escapes,
        inst: Inst,
    ) -> Hints {
        let is_load = matches!(function.opcode(inst), G_LOAD | G_ZEXTLOAD | G_SEXTLOAD);
        let Some(place) = self.place_of(function, escapes, inst, is_load) else { return Hints::empty() };
        if let Some(event) = self.record(inst).filter(|event| event.place == place) {
            let hints = event.hints - Hints::OVERWRITES;
            self.is_stale |=
                !is_load && event.source == 0 && !event.has_repeated && self.repeats(function, event);
            return hints;
        }
        // At its new address it may have met another access.
        self.is_stale |=
            place.is_diffuse || self.has_diffuse_stores || !is_load && (place.size as usize) < CELL_BYTES;
        for Span { key, .. } in place.spans() {
            let is_other = |only| only != inst && function.is_live(only);
            self.is_stale |=
                self.cells.find(key).is_some_and(|cell| self.cells[cell].only_accessor.is_none_or(is_other));
            let cell = self.open_cell(inst, key);
            if !self.is_stale {
                self.cells[cell].only_accessor = Some(inst);
            }
        }
        if place.class == Class::PRIVATE { Hints::PRIVATE } else { Hints::empty() }
    }

    /// Takes account of `inst`, which has effects and has been put where the sweep will not pass it in its turn.
    pub(in crate::analysis) fn notice_out_of_turn(&mut self, function: &Function, inst: Inst) {
        self.reads.everything = self.now();
        if !matches!(Effects::of(function, inst).writes, Reach::Nothing) {
            self.forget();
        }
    }

    /// Drops all that is known.
    pub(in crate::analysis) fn forget(&mut self) {
        (self.floor, self.is_stale) = (self.now(), true);
        self.scopes.forget_loops();
    }

    /// Calls for another sweep.
    pub(in crate::analysis) fn make_stale(&mut self) {
        self.is_stale |= self.now() > 1;
    }

    /// Whether another sweep may find more.
    pub(in crate::analysis) fn is_stale(&mut self, function: &Function, escapes: &mut Escapes) -> bool {
        self.is_stale
            || escapes.private_count(function) != self.private_count
            || (0..self.obstacles.len()).any(|index| {
                let Event { inst, kind, place, .. } = *self.event(self.obstacles[index]);
                let reads = matches!(kind, Kind::Load | Kind::CopySource);
                !function.is_live(inst)
                    || place.base != ANY_BASE && self.place_of(function, escapes, inst, reads) != Some(place)
            })
    }
}
