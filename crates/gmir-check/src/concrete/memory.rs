//! Sparse memory of actual bytes, with a record of how each was used.

use super::Tracked;
use crate::Reason;
use crate::engine::{AddressMap, GRANULE, MemoryRequest};
use fastrand::Rng;
use gmir_ir::{Int, MemFlags};
use hashbrown::HashMap;
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::ops::Range;

/// A run may write this many granules, which is 32 MiB.
const MAX_GRANULES: usize = 1 << 21;

/// Of a larger block, only this many bytes are recorded as used. The step limit ends such a run anyway.
const MAX_RECORDED: u64 = 1 << 20;

#[derive(Clone, Copy, Default)]
struct Cell {
    value: u8,
    open: u8,
}

/// A byte that a run has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Byte {
    pub(crate) address: u64,
    pub(crate) value: u8,
    pub(crate) open: u8,
    /// What it held before, unless it is on the stack, where that is arbitrary.
    pub(crate) initial: Option<u8>,
}

/// What accesses have done to a byte, and promised of it.
#[derive(Clone, Copy, Default)]
struct History {
    is_stored: bool,
    is_invariant: bool,
    partitions: gmir_ir::Partitions,
}

pub(crate) struct Memory {
    map: AddressMap,
    written: HashMap<u64, [Option<Cell>; GRANULE as usize]>,
    /// Decides what memory outside the stack holds at first. Without one, that is zero.
    pub(crate) seed: Option<u64>,
    /// Bytes that hold something else at first.
    pub(crate) initial: BTreeMap<u64, u8>,
    /// How many unknown functions have been called. Each may have changed everything.
    epoch: u64,
    history: HashMap<u64, History>,
    /// The granules outside the stack that were used, and whether one use was not promised to be safe.
    pub(crate) footprint: BTreeMap<u64, bool>,
    /// How many volatile accesses each byte has had.
    pub(crate) volatile: BTreeMap<u64, u32>,
}

impl Memory {
    pub(crate) fn new(map: AddressMap) -> Self {
        Self {
            map,
            written: HashMap::new(),
            seed: None,
            initial: BTreeMap::new(),
            epoch: 0,
            history: HashMap::new(),
            footprint: BTreeMap::new(),
            volatile: BTreeMap::new(),
        }
    }

    /// Goes back to the initial contents.
    pub(crate) fn reset(&mut self) {
        self.written.clear();
        self.history.clear();
        self.footprint.clear();
        self.volatile.clear();
        self.epoch = 0;
    }

    /// Takes it that the bytes which `other` was promised are invariant do not change.
    pub(crate) fn assume_invariants_of(&mut self, other: &Self) {
        let invariant = other.history.iter().filter(|(_, byte)| byte.is_invariant);
        self.history.extend(
            invariant.map(|(&address, _)| (address, History { is_invariant: true, ..History::default() })),
        );
    }

    /// Eight arbitrary bytes. Many are small numbers or aligned addresses, so that programs get further.
    fn arbitrary_word(&self, epoch: u64, key: u64) -> u64 {
        let mix = |state: u64, more: u64| Rng::with_seed(state ^ more).u64(..);
        let Some(seed) = self.seed else { return 0 };
        let mut rng = Rng::with_seed([seed, epoch, key].into_iter().fold(0, mix));
        let word = match rng.u8(..8) {
            0 => rng.u64(..3),
            1 | 2 => rng.u64(..) & !(GRANULE - 1) & (self.map.private().start - 1),
            _ => rng.u64(..),
        };
        // In some worlds every word is aligned, so that a long chain of pointers can be followed.
        if seed % 3 == 2 { word & !(GRANULE - 1) } else { word }
    }

    pub(super) fn arbitrary_result(&self, index: usize, width: u32) -> Int {
        let words = (0..u64::from(width.div_ceil(64)))
            .map(|word| self.arbitrary_word(!self.epoch, word << 32 | index as u64));
        Int::from_le_bytes(width, &words.flat_map(u64::to_le_bytes).collect::<Vec<_>>())
    }

    pub(super) fn unwritten(&self, address: u64) -> u8 {
        let is_fixed = self.epoch == 0 || self.history.get(&address).is_some_and(|byte| byte.is_invariant);
        let listed = self.initial.get(&address).copied().filter(|_| is_fixed);
        let epoch = if is_fixed { 0 } else { self.epoch };
        listed.unwrap_or_else(|| self.arbitrary_word(epoch, address / 8).to_le_bytes()[address as usize % 8])
    }

    fn cell(&mut self, address: u64) -> &mut Option<Cell> {
        &mut self.written.entry(address / GRANULE).or_default()[(address % GRANULE) as usize]
    }

    /// Reads bytes. One on the stack that was never written is given a value by `choose`, and keeps it.
    pub(crate) fn read(&mut self, start: u64, size: u32, choose: impl Fn() -> Tracked) -> Tracked {
        let (mut value, mut open) = (SmallVec::<[u8; 16]>::new(), SmallVec::<[u8; 16]>::new());
        for address in (0..size).map(|offset| start.wrapping_add(offset.into())) {
            let cell = match self
                .written
                .get(&(address / GRANULE))
                .and_then(|cells| cells[(address % GRANULE) as usize])
            {
                Some(cell) => cell,
                None if self.map.private().contains(&address) => {
                    *self.cell(address).insert(Cell::of(&choose(), 0))
                }
                None => Cell { value: self.unwritten(address), open: 0 },
            };
            value.push(cell.value);
            open.push(cell.open);
        }
        let open = open.iter().any(|&byte| byte != 0).then(|| Int::from_le_bytes(size * 8, &open));
        Tracked { value: Int::from_le_bytes(size * 8, &value), open }
    }

    pub(crate) fn write(&mut self, start: u64, bytes: &Tracked) -> Result<(), Reason> {
        for index in 0..bytes.value.width() / 8 {
            *self.cell(start.wrapping_add(index.into())) = Some(Cell::of(bytes, index));
        }
        let fits = self.written.len() <= MAX_GRANULES;
        if fits { Ok(()) } else { Err(Reason::Limit("wrote to more than 32 MiB of memory".into())) }
    }

    /// The granules within `range` that hold anything, found in whichever way is quicker.
    fn granules_in(&self, range: &Range<u64>) -> Vec<u64> {
        let granules = range.start / GRANULE..range.end.div_ceil(GRANULE);
        if granules.end.saturating_sub(granules.start) < self.written.capacity() as u64 {
            granules.filter(|granule| self.written.contains_key(granule)).collect()
        } else {
            self.written.keys().copied().filter(|granule| granules.contains(granule)).collect()
        }
    }

    pub(crate) fn forget(&mut self, range: Range<u64>) {
        for granule in self.granules_in(&range) {
            addresses(granule)
                .filter(|address| range.contains(address))
                .for_each(|address| *self.cell(address) = None);
        }
    }

    /// Records an access, and says whether it breaks a promise.
    pub(super) fn touch(&mut self, start: u64, access: &MemoryRequest) -> bool {
        let has = |flag| access.flags.contains(flag);
        let mut conflicts = false;
        for address in (0..access.size.min(MAX_RECORDED)).map(|offset| start.wrapping_add(offset)) {
            if self.map.private().contains(&address) {
                break;
            }
            if address == start || address.is_multiple_of(GRANULE) {
                *self.footprint.entry(address / GRANULE).or_default() |= !has(MemFlags::DEREFERENCEABLE);
            }
            if has(MemFlags::VOLATILE) {
                *self.volatile.entry(address).or_default() += 1;
            }
            let history = self.history.entry(address).or_default();
            history.is_stored |= has(MemFlags::STORE);
            history.is_invariant |= has(MemFlags::INVARIANT);
            history.partitions = history.partitions.or(access.partitions);
            conflicts |= history.is_stored && history.is_invariant;
            conflicts |= access.partitions.excludes(history.partitions);
        }
        conflicts
    }

    /// The bytes that were changed, outside the stack or in its `shared` parts, in order of address.
    pub(crate) fn changes(&self, shared: &[Range<u64>]) -> Vec<Byte> {
        let mut bytes = Vec::new();
        for (&granule, cells) in &self.written {
            for (address, cell) in addresses(granule).zip(cells) {
                let is_private = self.map.private().contains(&address);
                let is_visible = !is_private || shared.iter().any(|range| range.contains(&address));
                if let (true, &Some(Cell { value, open })) = (is_visible, cell) {
                    bytes.push(Byte {
                        address,
                        value,
                        open,
                        initial: (!is_private).then(|| self.unwritten(address)),
                    });
                }
            }
        }
        bytes.sort_unstable_by_key(|byte| byte.address);
        bytes
    }

    /// Changes all that an unknown function could have.
    pub(super) fn scramble(&mut self, shared: &[Range<u64>]) {
        self.epoch += 1;
        let private = self.map.private();
        self.written.retain(|granule, _| private.contains(&(granule * GRANULE)));
        for range in shared {
            self.forget(range.clone());
            for address in range.clone().take(256) {
                *self.cell(address) = Some(Cell { value: self.unwritten(address), open: 0 });
            }
        }
    }
}

impl Cell {
    fn of(bytes: &Tracked, index: u32) -> Self {
        Self { value: bytes.value.byte(index), open: bytes.open.as_ref().map_or(0, |open| open.byte(index)) }
    }
}

fn addresses(granule: u64) -> impl Iterator<Item = u64> {
    (0..GRANULE).map(move |offset| granule * GRANULE + offset)
}
