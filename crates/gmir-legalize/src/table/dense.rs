//! A table's chains, remembered for every opcode at the machine's common types.
//!
//! Most cells are worked out when first read, since a program uses a few hundred of some 200,000. Threads that
//! share a table may race to fill one, but always with the same value.

use super::{Action, Condition, LegalizeRule, Measure, MemoryQuery, Query, is_legal_by_default};
use alloc::vec::Vec;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};
use gmir_ir::llt::{S1, S8, S16, S32, S64};
use gmir_ir::opcodes::*;
use gmir_ir::{Arity, Llt, Opcode, OpcodeInfo};
use gmir_ir::{Function, Inst};

/// The length of each axis: one place for each common type, after a first for all other types.
const AXIS: usize = 16;

#[rustfmt::skip]
const COMMONEST: &[Opcode] = &[
    G_CONSTANT, G_IMPLICIT_DEF, G_FREEZE, G_PHI, G_BRCOND, G_SELECT, G_ICMP, G_ADD, G_SUB, G_MUL, G_AND, G_OR, G_XOR,
    G_SHL, G_LSHR, G_ASHR, G_SEXT_INREG, G_ANYEXT, G_ZEXT, G_SEXT, G_TRUNC, G_FRAME_INDEX, G_GLOBAL_VALUE, G_PTR_ADD,
    G_PTRTOINT, G_INTTOPTR, G_LOAD, G_ZEXTLOAD, G_SEXTLOAD, G_STORE,
];

/// What an instruction's types say of its chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Legal,
    /// The rule at this position is the first that holds.
    Rule(usize),
    /// No rule before this position holds.
    SearchFrom(usize),
}

impl Verdict {
    const UNKNOWN: Self = Self::SearchFrom(0);
    /// The cell that holds no verdict yet.
    const BLANK: u8 = 0;
    const LEGAL: u8 = 1;
    /// The last position that a cell has room for.
    const LAST: usize = 126;

    fn pack(self) -> u8 {
        match self {
            Self::Legal => Self::LEGAL,
            Self::Rule(position) if position <= Self::LAST => 2 + 2 * position as u8,
            Self::Rule(position) | Self::SearchFrom(position) => 3 + 2 * position.min(Self::LAST) as u8,
        }
    }

    #[inline(always)]
    fn unpack(cell: u8) -> Option<Self> {
        match cell {
            Self::LEGAL => Some(Self::Legal),
            Self::BLANK => None,
            _ if cell.is_multiple_of(2) => Some(Self::Rule(usize::from(cell / 2 - 1))),
            _ => Some(Self::SearchFrom(usize::from(cell / 2 - 1))),
        }
    }
}

/// Numbers the common types by a perfect hash.
#[derive(Clone, Debug)]
struct TypeNumbers {
    multiplier: u32,
    slots: [(Llt, u8); Self::SLOTS],
}

impl TypeNumbers {
    const SLOTS: usize = 64;

    /// Numbers `types` from one.
    fn new(types: &[Llt]) -> Self {
        let mut multiplier = 1u32;
        loop {
            multiplier = multiplier.wrapping_mul(0x9E37_79B9);
            let mut numbers = Self { multiplier, slots: [(Llt::INVALID, 0); Self::SLOTS] };
            let is_perfect = types.iter().zip(1..).all(|(&ty, number)| {
                let slot = numbers.slot(ty);
                core::mem::replace(&mut numbers.slots[slot], (ty, number)).1 == 0
            });
            if is_perfect {
                return numbers;
            }
        }
    }

    #[inline]
    fn slot(&self, ty: Llt) -> usize {
        (ty.packed().wrapping_mul(self.multiplier) >> (u32::BITS - Self::SLOTS.ilog2())) as usize
    }

    #[inline]
    fn of(&self, ty: Llt) -> usize {
        let (found, number) = self.slots[self.slot(ty)];
        if found == ty { number.into() } else { 0 }
    }
}

/// The axes of a grid. Each of the common ones has a look-up of its own, with no branch that depends on the opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    AlwaysLegal,
    OneType,
    TwoTypes,
    /// Two types, and the type in memory.
    MemoryQuery,
    Other,
}

/// Where an opcode's cells are. They have an axis for each type index, and a last for the type in memory.
#[derive(Clone, Copy, Debug)]
struct Grid {
    start: u32,
    shape: Shape,
    type_indices: u8,
    /// For each type index, the position among the results and inputs of one that has it.
    operands: [u8; OpcodeInfo::MAX_TYPE_INDICES],
    has_access: bool,
    /// Whether the cells hold only for a naturally aligned access.
    needs_alignment: bool,
}

impl Grid {
    /// The grid of every opcode that needs no rules.
    const LEGAL: Self = Self::single(0, Shape::AlwaysLegal);
    /// The grid of every opcode that has too many axes.
    const UNKNOWN: Self = Self::single(1, Shape::Other);

    const fn single(start: u32, shape: Shape) -> Self {
        let operands = [0; OpcodeInfo::MAX_TYPE_INDICES];
        Self { start, shape, type_indices: 0, operands, has_access: false, needs_alignment: false }
    }

    fn new(start: usize, info: &OpcodeInfo, chain: &[LegalizeRule]) -> Self {
        let operands = core::array::from_fn(|index| {
            let position =
                info.results.iter().chain(info.inputs).position(|&found| usize::from(found) == index);
            position.unwrap_or(0) as u8
        });
        let has_access = info.memory_operands != 0;
        let shape = match (info.classes.len(), has_access) {
            _ if info.arity == Arity::ManyResults => Shape::Other,
            (1, false) => Shape::OneType,
            (2, false) => Shape::TwoTypes,
            (2, true) => Shape::MemoryQuery,
            _ => Shape::Other,
        };
        Self {
            start: start as u32,
            shape,
            type_indices: info.classes.len() as u8,
            operands,
            has_access,
            needs_alignment: has_access && depends_on_alignment(chain),
        }
    }

    fn axes(&self) -> usize {
        usize::from(self.type_indices) + usize::from(self.has_access)
    }
}

#[derive(Debug)]
pub(super) struct DenseTable {
    types: Vec<Llt>,
    numbers: TypeNumbers,
    grids: Vec<Grid>,
    cells: Vec<AtomicU8>,
}

impl Clone for DenseTable {
    fn clone(&self) -> Self {
        let cells = self.cells.iter().map(|cell| cell.load(Relaxed).into()).collect();
        Self { types: self.types.clone(), numbers: self.numbers.clone(), grids: self.grids.clone(), cells }
    }
}

impl DenseTable {
    pub(super) fn new(chains: &[Vec<LegalizeRule>]) -> Self {
        let mut cells = Vec::from([Verdict::Legal, Verdict::UNKNOWN].map(|verdict| verdict.pack().into()));
        let mut end = cells.len();
        let grid = |info: &OpcodeInfo| {
            let chain = chains.get(info.opcode.index()).map_or(&[][..], Vec::as_slice);
            match Grid::new(end, info, chain) {
                _ if chain.is_empty() && is_legal_by_default(info.opcode) => Grid::LEGAL,
                grid if chain.is_empty() || grid.axes() > OpcodeInfo::MAX_TYPE_INDICES => Grid::UNKNOWN,
                grid => {
                    end += AXIS.pow(grid.axes() as u32);
                    grid
                }
            }
        };
        let (grids, types) = (Opcode::built_in().map(grid).collect(), common_types(chains));
        cells.resize_with(end, || Verdict::BLANK.into());
        let table = Self { numbers: TypeNumbers::new(&types), types, grids, cells };
        table.fill_commonest(chains);
        table
    }

    /// Fills the cells of integer arithmetic, addresses and accesses, which nearly every program reads. That is far
    /// quicker now than once the rules have left the processor's caches.
    fn fill_commonest(&self, chains: &[Vec<LegalizeRule>]) {
        for &opcode in COMMONEST {
            let (grid, Some(info)) = (&self.grids[opcode.index()], opcode.info()) else { continue };
            let numbers = |axis: usize| {
                let admits = move |ty: Llt| info.classes.get(axis).is_none_or(|class| class.admits(ty));
                let words = self.types.iter().zip(1..).filter(|(ty, _)| !ty.is_vector() && ty.bits() <= 64);
                words.filter(move |&(&ty, _)| admits(ty)).map(|(_, number)| number)
            };
            let mut cells = alloc::vec![0];
            for axis in 0..grid.axes() {
                cells = cells
                    .iter()
                    .flat_map(|cell| numbers(axis).map(move |number| cell * AXIS + number))
                    .collect();
            }
            cells.into_iter().for_each(|cell| _ = self.read(chains, opcode, grid.start as usize + cell));
        }
    }

    /// The shape of the grid of `opcode`.
    #[inline]
    pub(super) fn shape(&self, opcode: Opcode) -> Shape {
        self.grids.get(opcode.index()).map_or(Shape::Other, |grid| grid.shape)
    }

    /// The verdict of `chains` on `inst`.
    #[inline(always)]
    pub(super) fn verdict(&self, chains: &[Vec<LegalizeRule>], function: &Function, inst: Inst) -> Verdict {
        let opcode = function.opcode(inst);
        let cell = match self.shape(opcode) {
            Shape::AlwaysLegal => return Verdict::Legal,
            Shape::OneType => self.cell::<1, false>(function, inst),
            Shape::TwoTypes => self.cell::<2, false>(function, inst),
            Shape::MemoryQuery => self.cell::<2, true>(function, inst),
            Shape::Other => return self.verdict_on_other(chains, function, inst),
        };
        cell.map_or(Verdict::UNKNOWN, |cell| self.read(chains, opcode, cell))
    }

    #[inline(never)]
    fn verdict_on_other(&self, chains: &[Vec<LegalizeRule>], function: &Function, inst: Inst) -> Verdict {
        self.verdict_on_query(chains, &Query::of(function, inst))
    }

    /// Calls `doubt` on each of `insts`, whose grids are all of `shape`, unless it is known to be legal.
    pub(super) fn doubt(
        &self,
        shape: Shape,
        function: &Function,
        insts: &[Inst],
        mut doubt: impl FnMut(Inst),
    ) {
        match shape {
            Shape::AlwaysLegal => {}
            Shape::OneType => self.doubt_each::<1, false>(function, insts, doubt),
            Shape::TwoTypes => self.doubt_each::<2, false>(function, insts, doubt),
            Shape::MemoryQuery => self.doubt_each::<2, true>(function, insts, doubt),
            Shape::Other => insts.iter().for_each(|&inst| doubt(inst)),
        }
    }

    #[inline(never)]
    fn doubt_each<const TYPES: usize, const ACCESS: bool>(
        &self,
        function: &Function,
        insts: &[Inst],
        mut doubt: impl FnMut(Inst),
    ) {
        for &inst in insts {
            let cell = self.cell::<TYPES, ACCESS>(function, inst);
            if cell.is_none_or(|cell| self.cells[cell].load(Relaxed) != Verdict::LEGAL) {
                doubt(inst);
            }
        }
    }

    /// The cell of `inst`, whose grid has so many type indices and perhaps an access.
    #[inline(always)]
    fn cell<const TYPES: usize, const ACCESS: bool>(&self, function: &Function, inst: Inst) -> Option<usize> {
        let (grid, operands) = (&self.grids[function.opcode(inst).index()], function.operands(inst));
        let mut cell = 0;
        for &position in &grid.operands[..TYPES] {
            cell = cell * AXIS + self.numbers.of(function.ty(*operands.get(usize::from(position))?));
        }
        if ACCESS {
            let access = function.memory_operands(inst).first()?;
            if access.ordering.is_some() || grid.needs_alignment && access.align() < access.ty.bytes().into()
            {
                return None;
            }
            cell = cell * AXIS + self.numbers.of(access.ty);
        }
        Some(grid.start as usize + cell)
    }

    /// The verdict of `chains` on `query`.
    #[inline]
    pub(super) fn verdict_on_query(&self, chains: &[Vec<LegalizeRule>], query: &Query) -> Verdict {
        let Some(grid) = self.grids.get(query.opcode.index()) else { return Verdict::UNKNOWN };
        let types = query.types.0.iter().take(grid.type_indices.into());
        let mut cell = types.fold(0, |cell, &ty| cell * AXIS + self.numbers.of(ty));
        if grid.has_access {
            let Some(access) = query.access else { return Verdict::UNKNOWN };
            if access.is_atomic || grid.needs_alignment && access.align < access.ty.bytes() {
                return Verdict::UNKNOWN;
            }
            cell = cell * AXIS + self.numbers.of(access.ty);
        }
        self.read(chains, query.opcode, grid.start as usize + cell)
    }

    /// The verdict of `chains` on an opcode that has one type index and no access.
    #[inline]
    pub(super) fn verdict_on_type(&self, chains: &[Vec<LegalizeRule>], opcode: Opcode, ty: Llt) -> Verdict {
        match &self.grids[opcode.index()] {
            grid if grid.shape == Shape::OneType => {
                self.read(chains, opcode, grid.start as usize + self.numbers.of(ty))
            }
            _ => Verdict::UNKNOWN,
        }
    }

    #[inline(always)]
    fn read(&self, chains: &[Vec<LegalizeRule>], opcode: Opcode, cell: usize) -> Verdict {
        let packed = self.cells[cell].load(Relaxed);
        Verdict::unpack(packed).unwrap_or_else(|| self.fill(chains, opcode, cell))
    }

    #[cold]
    fn fill(&self, chains: &[Vec<LegalizeRule>], opcode: Opcode, cell: usize) -> Verdict {
        let grid = &self.grids[opcode.index()];
        let at = |axis: usize| {
            let number = (cell - grid.start as usize) / AXIS.pow((grid.axes() - 1 - axis) as u32) % AXIS;
            self.types.get(number.checked_sub(1)?).copied()
        };
        let query = || {
            let mut query = Query::new(opcode, []);
            for index in 0..grid.type_indices.into() {
                query.types.0[index] = at(index)?;
            }
            Some(if grid.has_access {
                query.with_access(MemoryQuery::plain(at(grid.axes() - 1)?))
            } else {
                query
            })
        };
        let verdict = query().map_or(Verdict::UNKNOWN, |query| decide(&chains[opcode.index()], &query));
        self.cells[cell].store(verdict.pack(), Relaxed);
        verdict
    }
}

/// C's integer types, then those that the rules list most often.
fn common_types(chains: &[Vec<LegalizeRule>]) -> Vec<Llt> {
    let mut counts: Vec<(Llt, usize)> = [S1, S8, S16, S32, S64].map(|ty| (ty, usize::MAX)).into();
    let mut count = |ty: Llt| match counts.iter_mut().find(|entry| entry.0 == ty) {
        Some((_, count)) => *count = count.saturating_add(1),
        None if ty.is_valid() => counts.push((ty, 1)),
        None => {}
    };
    chains.iter().flatten().for_each(|rule| rule.condition.for_each_listed_type(&mut count));
    counts.sort_by_key(|&(ty, count)| (ty.is_vector(), core::cmp::Reverse(count)));
    counts.into_iter().map(|(ty, _)| ty).take(AXIS - 1).collect()
}

fn depends_on_alignment(chain: &[LegalizeRule]) -> bool {
    fn reads(measure: &Measure) -> bool {
        match measure {
            Measure::NextPowerOfTwo(number) => reads(number),
            Measure::Quotient(terms) => terms.iter().any(reads),
            _ => *measure == Measure::MemoryAlign,
        }
    }
    let mut depends = false;
    // No cell is for an atomic access.
    let is_for_atomics = |rule: &LegalizeRule| matches!(&rule.condition, Condition::All(all) if all.contains(&Condition::Atomic));
    for rule in chain.iter().filter(|rule| !is_for_atomics(rule)) {
        rule.condition.for_each_test(&mut |test| match test {
            Condition::Below(lhs, rhs) | Condition::Above(lhs, rhs) | Condition::Equal(lhs, rhs) => {
                depends |= reads(lhs) || reads(rhs);
            }
            Condition::PowerOfTwo(number) => depends |= reads(number),
            _ => {}
        });
    }
    depends
}

/// What the types and access of `query` settle.
fn decide(chain: &[LegalizeRule], query: &Query) -> Verdict {
    for (position, rule) in chain.iter().enumerate() {
        match rule.condition.holds_by_types(query) {
            Some(false) => {}
            Some(true) if rule.action == Action::Legal => return Verdict::Legal,
            Some(true) => return Verdict::Rule(position),
            None => return Verdict::SearchFrom(position),
        }
    }
    Verdict::SearchFrom(chain.len())
}

#[cfg(test)]
mod tests {
    use super::Verdict::{self, *};

    #[test]
    fn a_position_that_no_cell_holds_is_searched_for() {
        let kept = |verdict: Verdict| Verdict::unpack(verdict.pack()).unwrap();
        let exact = [Legal, Rule(0), SearchFrom(0), Rule(126), SearchFrom(126)];
        assert_eq!(exact.map(kept), exact);
        assert_eq!([Rule(127), SearchFrom(500)].map(kept), [SearchFrom(126); 2]);
    }
}
