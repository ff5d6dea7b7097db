//! What rules can ask of the table.

use super::cells::Owners;
use super::lookup::Miss;
use super::place::Place;
use super::scopes::Scope;
use super::{Event, Memory, Time};
use crate::helper::When;
use crate::{Access, CombinerHelper, Hints};
use gmir_ir::{Block, Function, InsertPoint, Inst};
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

/// Questions about what memory holds. With no answer, the root is tried again once there may be one.
impl CombinerHelper<'_> {
    /// What shows the bytes of `access`, just before the root.
    pub fn last_access(&self, access: &Access) -> Option<Source> {
        let (function, mut memory) = (self.function(), self.analyses.memory.borrow_mut());
        self.retry_when(When::NEXT_SWEEP);
        if !self.is_at_sweep {
            memory.is_stale = true;
            return None;
        }
        let place = memory.classes.place(function, &mut self.analyses.escapes(), access);
        let owners = Owners::of(&place, |key| Some(&memory.cells[memory.visible(memory.cells.find(key)?)?]));
        let found = memory.source(function, memory.scopes.current(), &place, owners);
        let source = memory.follow_up(found)?;
        memory.describe(function, source, &place)
    }

    /// What shows the bytes of `inst` just before it, if that is a load, or a store that leaves them as they are. It must
    /// be the root, or come before that.
    #[inline]
    pub fn source_of(&self, inst: Inst) -> Option<Source> {
        let memory = self.analyses.memory.borrow();
        memory.record(inst).and_then(|event| memory.describe(self.function(), event.source, &event.place))
    }

    /// If `load` has no one source: for each predecessor of its block, what shows its bytes when control comes from there.
    pub fn sources_by_edge(&self, load: Inst) -> Option<impl Iterator<Item = Source> + use<>> {
        let (function, mut memory) = (self.function(), self.analyses.memory.borrow_mut());
        let (event, block) = (*memory.record(load)?, function.block_of(load));
        let is_at_top =
            event.hints.contains(Hints::KNOWN_BYTES) && event.source == 0 && event.kind == super::Kind::Load;
        (is_at_top && has_few_edges(function, block) && memory.scopes.has(block, event.scope))
            .then_some(())?;
        let mut sources = SmallVec::<[Source; MAX_EDGES]>::new();
        for &from in function.predecessors(block) {
            let Some(scope) = memory.scopes.of(from) else {
                self.retry_later();
                return None;
            };
            let found = memory.source_at_end(function, scope, &event.place);
            let source =
                memory.follow_up(found).and_then(|source| memory.describe(function, source, &event.place))?;
            (source.inst != load
                && self.dominators.is_available(function, source.inst, InsertPoint::End(from)))
            .then_some(())?;
            sources.push(source);
        }
        Some(sources.into_iter())
    }

    /// The earlier writes of the block that lie within the write `root`, and that nothing can have read.
    pub fn overwritten_by(&self, root: Inst) -> impl Iterator<Item = Inst> + use<> {
        let memory = self.analyses.memory.borrow();
        let is_current = self.is_at_sweep
            && memory
                .events
                .last()
                .is_some_and(|event| event.inst == root && event.hints.contains(Hints::OVERWRITES));
        SmallVec::<[Inst; 4]>::from_slice(if is_current { &memory.overwritten } else { &[] }).into_iter()
    }

    /// The store or fill that last had the first byte of the write `inst`, of those that every way to it passes.
    pub fn previous_write(&self, inst: Inst) -> Option<Inst> {
        let memory = self.analyses.memory.borrow();
        let before = memory.event(memory.record(inst)?.before);
        (before.kind == super::Kind::Store && self.function().is_live(before.inst)).then_some(before.inst)
    }
}
