//! Which event last showed each byte at a base.

use super::place::{CELL_BYTES, Place, Span};
use super::{Key, Memory, Time};
use gmir_ir::Inst;

const NO_CELL: u32 = u32::MAX;

/// Eight bytes at one base, as they stand at the end of one scope.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub(super) owners: [Time; CELL_BYTES],
    pub(super) scope: u32,
    /// The cell of the same bytes in a scope above.
    above: u32,
    /// The one instruction that has accessed these bytes in any scope, if there has been no other.
    pub(super) only_accessor: Option<Inst>,
}

/// The latest owner of some bytes, and whether any has another.
#[derive(Clone, Copy, Default)]
pub(super) struct Owners {
    pub(super) last: Time,
    pub(super) are_several: bool,
}

impl Cell {
    #[inline(always)]
    fn owners_of(&self, span: &Span) -> Owners {
        let (bytes, first) = (&self.owners[span.bytes()], self.owners[span.start % CELL_BYTES]);
        if bytes.iter().all(|&owner| owner == first) {
            Owners { last: first, are_several: false }
        } else {
            Owners::several(bytes)
        }
    }

    #[inline(always)]
    pub(super) fn give(&mut self, span: &Span, owner: Time) {
        match &mut self.owners[span.bytes()] {
            all @ [_, _, _, _, _, _, _, _] => all.fill(owner),
            half @ [_, _, _, _] => half.fill(owner),
            [byte] => *byte = owner,
            bytes => bytes.fill(owner),
        }
    }
}

impl Owners {
    #[cold]
    fn several(owners: &[Time]) -> Self {
        Self { last: owners.iter().copied().fold(0, Time::max), are_several: true }
    }

    #[inline]
    fn and(self, other: Self) -> Self {
        Self {
            last: self.last.max(other.last),
            are_several: self.are_several || other.are_several || self.last != other.last,
        }
    }

    /// Those of `place`, given a way to find its cells.
    pub(super) fn of<'c>(place: &Place, cell: impl Fn(Key) -> Option<&'c Cell>) -> Self {
        let each =
            place.spans().map(|span| cell(span.key).map_or_else(Self::default, |cell| cell.owners_of(&span)));
        each.reduce(Self::and).unwrap_or_default()
    }
}

impl Memory {
    /// Gives `place` cells in this scope. Says who owns its bytes, and whether anything else has ever accessed them.
    #[inline(always)]
    pub(super) fn open_cells(&mut self, inst: Inst, place: &Place) -> (Owners, bool) {
        let Some(first) = place.first_span() else { return (Owners::default(), false) };
        let number = self.open_cell(inst, first.key);
        self.examined.1 = number;
        match &self.cells[number] {
            _ if first.next().is_some() => self.open_many_cells(inst, place),
            Cell { only_accessor: Some(_), .. } => (Owners::default(), false),
            cell => (cell.owners_of(&first), true),
        }
    }

    #[cold]
    fn open_many_cells(&mut self, inst: Inst, place: &Place) -> (Owners, bool) {
        place.spans().for_each(|span| _ = self.open_cell(inst, span.key));
        (Owners::of(place, |key| Some(&self.cells[self.cells.find(key)?])), true)
    }

    #[inline]
    pub(super) fn open_cell(&mut self, inst: Inst, key: Key) -> u32 {
        let scope = self.scopes.number();
        let mut cell = Cell { owners: [0; _], scope, above: NO_CELL, only_accessor: Some(inst) };
        if let Some(latest) = self.cells.find(key) {
            cell.only_accessor = self.cells[latest].only_accessor.filter(|&only| only == inst);
            if self.cells[latest].scope == scope {
                self.cells[latest].only_accessor = cell.only_accessor;
                return latest;
            }
            if let Some(above) = self.visible(latest) {
                (cell.above, cell.owners) = (above, self.cells[above].owners);
            }
        }
        self.cells.push(key, cell)
    }

    /// `cell`, or the nearest above it, whose scope is on the way here.
    #[inline]
    pub(super) fn visible(&self, mut cell: u32) -> Option<u32> {
        while cell != NO_CELL && !self.scopes.is_open(self.cells[cell].scope) {
            cell = self.cells[cell].above;
        }
        (cell != NO_CELL).then_some(cell)
    }
}
