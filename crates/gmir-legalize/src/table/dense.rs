//! A table's chains, worked out in advance for every opcode at the machine's common types.

use super::{Access, Condition, Measure, Query, Rule, Step, is_legal_by_default};
use alloc::vec::Vec;
use gmir_ir::llt::{S1, S8, S16, S32, S64};
use gmir_ir::{Arity, Llt, Opcode, OpcodeInfo};
use gmir_ir::{Function, Inst};

/// The length of each axis: one place for each common type, after a first for all other types.
const AXIS: usize = 16;
/// The index in `steps` that sends a question to the chain.
const UNDECIDED: u8 = 0;
const LEGAL: u8 = 1;
const LAST_OPERAND: u8 = u8::MAX;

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

/// Where an opcode's cells are. They have an axis for each type index, and a last for the type in memory.
#[derive(Clone, Copy, Debug)]
struct Grid {
    start: u32,
    type_indices: u8,
    /// For each type index, the position among the results and inputs of one that has it.
    operands: [u8; OpcodeInfo::MAX_TYPE_INDICES],
    has_access: bool,
    /// Whether the cells hold only for a naturally aligned access.
    needs_alignment: bool,
}

impl Grid {
    /// A grid of one cell.
    const fn single(start: u8) -> Self {
        Self {
            start: start as u32,
            type_indices: 0,
            operands: [0; OpcodeInfo::MAX_TYPE_INDICES],
            has_access: false,
            needs_alignment: false,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct DenseTable {
    numbers: TypeNumbers,
    grids: Vec<Grid>,
    /// Indices in `steps`.
    cells: Vec<u8>,
    steps: Vec<Option<Step>>,
}

impl DenseTable {
    pub(super) fn new(chains: &[Vec<Rule>]) -> Self {
        let types = common_types(chains);
        let mut table = Self {
            numbers: TypeNumbers::new(&types),
            grids: Vec::new(),
            cells: [UNDECIDED, LEGAL].into(),
            steps: [None, Some(Step::Legal)].into(),
        };
        for info in Opcode::built_in() {
            let grid = match chains.get(info.opcode.index()).filter(|chain| !chain.is_empty()) {
                Some(chain) => table.add_grid(info, chain, &types),
                None => Grid::single(if is_legal_by_default(info.opcode) { LEGAL } else { UNDECIDED }),
            };
            table.grids.push(grid);
        }
        table
    }

    fn add_grid(&mut self, info: &OpcodeInfo, chain: &[Rule], types: &[Llt]) -> Grid {
        let has_access = info.memory_operands != 0;
        let axes = info.classes.len() + usize::from(has_access);
        if axes > OpcodeInfo::MAX_TYPE_INDICES {
            return Grid::single(UNDECIDED);
        }
        let start = self.cells.len() as u32;
        for cell in 0..AXIS.pow(axes as u32) {
            let at = |axis: usize| {
                let number = cell / AXIS.pow((axes - 1 - axis) as u32) % AXIS;
                types.get(number.checked_sub(1)?).copied()
            };
            let query = || {
                let mut query = Query::new(info.opcode, []);
                for (index, class) in info.classes.iter().enumerate() {
                    query.types.0[index] = at(index).filter(|&ty| class.admits(ty))?;
                }
                Some(if has_access { query.with_access(Access::plain(at(axes - 1)?)) } else { query })
            };
            let step = self.intern(query().and_then(|query| decide(chain, &query)));
            self.cells.push(step);
        }
        let operands = core::array::from_fn(|index| {
            let position =
                info.results.iter().chain(info.inputs).position(|&found| usize::from(found) == index);
            let follows_many = info.arity == Arity::ManyResults && position >= Some(info.results.len());
            if follows_many { LAST_OPERAND } else { position.unwrap_or(0) as u8 }
        });
        Grid {
            start,
            type_indices: info.classes.len() as u8,
            operands,
            has_access,
            needs_alignment: depends_on_alignment(chain),
        }
    }

    fn intern(&mut self, step: Option<Step>) -> u8 {
        let index = self.steps.iter().position(|known| *known == step).unwrap_or_else(|| {
            self.steps.push(step);
            self.steps.len() - 1
        });
        index.try_into().unwrap_or(UNDECIDED)
    }

    /// The step for `inst`, if it was worked out in advance.
    #[inline(always)]
    pub(super) fn step(&self, function: &Function, inst: Inst) -> Option<Step> {
        let grid = self.grids.get(function.opcode(inst).index())?;
        let mut cell = 0;
        if grid.type_indices != 0 {
            let operands = function.operands(inst);
            let number = |index: usize| {
                let position = grid.operands[index];
                let reg = if position == LAST_OPERAND {
                    operands.last()
                } else {
                    operands.get(usize::from(position))
                };
                reg.map_or(0, |&reg| self.numbers.of(function.ty(reg)))
            };
            cell = number(0);
            if grid.type_indices > 1 {
                cell = cell * AXIS + number(1);
                if grid.type_indices > 2 {
                    cell = cell * AXIS + number(2);
                }
            }
        }
        if grid.has_access {
            let access = function.memory_operands(inst).first()?;
            if access.ordering.is_some() || grid.needs_alignment && access.align() < access.ty.bytes().into()
            {
                return None;
            }
            cell = cell * AXIS + self.numbers.of(access.ty);
        }
        self.step_in(grid, cell)
    }

    /// The step for `query`, if it was worked out in advance.
    #[inline]
    pub(super) fn step_for_query(&self, query: &Query) -> Option<Step> {
        let grid = self.grids.get(query.opcode.index())?;
        let types = query.types.0.iter().take(grid.type_indices.into());
        let mut cell = types.fold(0, |cell, &ty| cell * AXIS + self.numbers.of(ty));
        if grid.has_access {
            let access = query.access?;
            if access.is_atomic || grid.needs_alignment && access.align < access.ty.bytes() {
                return None;
            }
            cell = cell * AXIS + self.numbers.of(access.ty);
        }
        self.step_in(grid, cell)
    }

    #[inline(always)]
    fn step_in(&self, grid: &Grid, cell: usize) -> Option<Step> {
        match self.cells[grid.start as usize + cell] {
            LEGAL => Some(Step::Legal),
            other => self.steps[usize::from(other)],
        }
    }
}

/// C's integer types, then those that the rules list most often.
fn common_types(chains: &[Vec<Rule>]) -> Vec<Llt> {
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

fn depends_on_alignment(chain: &[Rule]) -> bool {
    fn reads(measure: &Measure) -> bool {
        match measure {
            Measure::NextPowerOfTwo(number) => reads(number),
            Measure::Quotient(terms) => terms.iter().any(reads),
            _ => *measure == Measure::MemoryAlign,
        }
    }
    let mut depends = false;
    for rule in chain {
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

/// The step of `chain` for `query`, if its types and access settle it.
fn decide(chain: &[Rule], query: &Query) -> Option<Step> {
    for rule in chain {
        if rule.condition.holds_by_types(query)? {
            return Some(rule.action.step(query));
        }
    }
    Some(Step::Unsupported)
}
