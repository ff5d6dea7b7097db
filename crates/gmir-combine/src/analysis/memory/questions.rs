//! What rules can ask of the table.

use super::cells::Owners;
use super::lookup::Miss;
use super::place::{CELL_BYTES, Place};
use super::scopes::Scope;
use super::{Escapes, Event, Kind, Memory, Time};
use crate::{Access, Hints};
use gmir_ir::{Block, Dominators, Function, InsertPoint, Inst};
use smallvec::SmallVec;

/// How many predecessors may each show the bytes of a load in their own way.
const MAX_EDGES: usize = 4;
/// How many blocks that have accessed the same bytes since a predecessor are passed over, to find what that one knew.
const MAX_LATER_CELLS: usize = 64;

/// A load, a store or a fill that shows all the bytes of some access, and after which nothing can have changed them.
///
/// A store of poison leaves some fixed bits in memory, so its value stands for them only once it is frozen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Source {
    /// The instruction.
    pub inst: Inst,
    /// How far into its bytes the access starts.
    pub position: u32,
}

impl Memory {
    fn describe(&self, function: &Function, source: Time, place: &Place) -> Option<Source> {
        let event = self.event(source);
        (source >= self.floor && function.is_live(event.inst))
            .then_some(Source { inst: event.inst, position: place.position_in(&event.place)? })
    }

    /// The event that shows the bytes of `place` where the sweep stands.
    fn shows(&mut self, function: &Function, place: &Place) -> Option<Time> {
        let owners = Owners::of(place, |key| Some(&self.cells[self.visible(self.cells.find(key)?)?]));
        self.follow_up(self.source(function, self.scopes.current(), place, owners))
    }

    fn source_at_end(&self, function: &Function, scope: &Scope, place: &Place) -> Result<Time, Miss> {
        let cell = |key| {
            let mut cells = self.cells.all(key).take(MAX_LATER_CELLS).map(|cell| &self.cells[cell]);
            cells.find(|cell| self.scopes.leads_to(cell.scope, scope))
        };
        // A cell that has not been found may have been written since a fill.
        Some(Owners::of(place, cell))
            .filter(|owners| owners.last != 0 && !owners.are_several)
            .map_or(Err(Miss::Unseen), |owners| self.source(function, scope, place, owners))
    }

    /// Whether the load at `time` sees memory as it was at the top of its block, and every predecessor that the sweep has
    /// passed knows what it loads.
    pub(super) fn may_be_known_by_edge(&mut self, function: &Function, time: Time) -> bool {
        let (Event { inst, place, .. }, scope) = (*self.event(time), self.scopes.current());
        self.last_write(scope, &place) < scope.start
            && function.predecessors(function.block_of(inst)).iter().all(|&from| {
                let found = self.scopes.of(from).map(|scope| self.source_at_end(function, scope, &place));
                found.is_none_or(|found| self.follow_up(found).is_some())
            })
    }
}

#[inline]
pub(super) fn has_few_edges(function: &Function, block: Block) -> bool {
    (2..=MAX_EDGES).contains(&function.predecessors(block).len())
        && !function.label(block).is_pinned
        && function.entry() != Some(block)
}

/// The answers of the helper's methods of the same names.
impl Memory {
    pub(crate) fn last_access(
        &mut self,
        function: &Function,
        escapes: &mut Escapes,
        access: &Access,
    ) -> Option<Source> {
        let place = self.classes.place(function, escapes, access);
        self.shows(function, &place).and_then(|source| self.describe(function, source, &place))
    }

    /// Notes that a question has come when the table was not for its place.
    pub(crate) fn call_for_sweep(&mut self) {
        self.is_stale = true;
    }

    #[inline]
    pub(crate) fn source_of(&self, function: &Function, inst: Inst) -> Option<Source> {
        self.record(inst).and_then(|event| self.describe(function, event.source, &event.place))
    }

    /// It calls `wait` if the sweep has yet to pass a predecessor.
    pub(crate) fn sources_by_edge(
        &mut self,
        function: &Function,
        dominators: &Dominators,
        load: Inst,
        wait: impl FnOnce(),
    ) -> Option<SmallVec<[Source; MAX_EDGES]>> {
        let (event, block) = (*self.record(load)?, function.block_of(load));
        let is_at_top =
            event.hints.contains(Hints::KNOWN_BYTES) && event.source == 0 && event.kind == Kind::Load;
        (is_at_top && has_few_edges(function, block) && self.scopes.has(block, event.scope)).then_some(())?;
        let mut sources = SmallVec::new();
        for &from in function.predecessors(block) {
            let Some(scope) = self.scopes.of(from) else {
                wait();
                return None;
            };
            let time = self.follow_up(self.source_at_end(function, scope, &event.place))?;
            sources.push(self.describe(function, time, &event.place).filter(|source| {
                source.inst != load && dominators.is_available(function, source.inst, InsertPoint::End(from))
            })?);
        }
        Some(sources)
    }

    pub(crate) fn overwritten_by(&self, root: Inst) -> &[Inst] {
        let is_current = |event: &Event| event.inst == root && event.hints.contains(Hints::OVERWRITES);
        if self.events.last().is_some_and(is_current) { &self.overwritten } else { &[] }
    }

    pub(crate) fn stores_beside(&mut self, function: &Function, root: Inst) -> SmallVec<[(Inst, i64); 8]> {
        let (mut stores, mut last) = (SmallVec::new(), 0);
        let Some(own) = self.record(root).map(|event| event.place) else { return stores };
        let (size, reach) = (i64::from(own.size), CELL_BYTES as i64);
        for distance in (size - reach..0).chain(size..reach) {
            let (key, byte) = own.byte(distance);
            let time = self.cells.find(key).map_or(0, |cell| self.cells[cell].owners[byte]);
            if core::mem::replace(&mut last, time) != time
                && time >= self.scopes.current().start
                && let Event { inst, kind: Kind::Store, place, .. } = *self.event(time)
                && !self.may_meet(&place, &own)
                && self.shows(function, &place) == Some(time)
                && self.is_unread(time)
            {
                stores.push((inst, place.offset.wrapping_sub(own.offset)));
            }
        }
        stores
    }

    pub(crate) fn previous_write(&self, function: &Function, inst: Inst) -> Option<Inst> {
        let before = self.event(self.record(inst)?.before);
        (before.kind == Kind::Store && function.is_live(before.inst)).then_some(before.inst)
    }
}
