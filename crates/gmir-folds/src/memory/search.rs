//! Bounded walks back from an access, to learn what memory holds there.

use crate::routine::{require, wait_for};
use core::iter::successors;
use gmir_combine::{Access, CombinerHelper, Effects};
use gmir_ir::opcodes::*;
use gmir_ir::{Block, Function, InsertPoint, Inst, Properties, Reg};
use smallvec::SmallVec;

/// How many instructions one search looks at.
pub(super) const MAX_INSTRUCTIONS: usize = 256;
/// How many blocks one search looks at, besides its own.
const MAX_BLOCKS: usize = 16;

/// How many predecessors may each have a source of their own.
const MAX_EDGES: usize = 4;
/// How many users of an address are looked at, to save a search.
pub(super) const MAX_USERS: u32 = 16;
/// How many instructions may part two accesses that overlap but have different addresses.
const NEARBY: usize = 12;

pub(super) type Blocks = SmallVec<[Block; MAX_BLOCKS]>;

/// What comes before `inst` in its block, nearest first. Debug instructions must not use up a search's budget.
#[inline]
pub(super) fn earlier(function: &Function, inst: Inst) -> impl Iterator<Item = Inst> {
    back_from(function, function.previous_inst(inst))
}

#[inline]
fn back_from(function: &Function, first: Option<Inst>) -> impl Iterator<Item = Inst> {
    successors(first, |&inst| function.previous_inst(inst)).filter(|&inst| function.opcode(inst) != DEBUG)
}

/// Whether nothing between `first` and the later `last` of the same block may change what `access` reads, or end
/// the life of its object.
pub(super) fn is_unchanged_between(
    helper: &CombinerHelper<'_>,
    first: Inst,
    last: Inst,
    access: &Access,
) -> bool {
    let mut between = earlier(helper.function(), last).take(MAX_INSTRUCTIONS);
    first == last || between.find(|&inst| inst == first || helper.may_write(inst, access)) == Some(first)
}

/// An earlier instruction that has read or written all the bytes of an access.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Source {
    pub(super) inst: Inst,
    /// How far into its bytes the access starts.
    pub(super) position: u32,
}

/// Whether an access that `accepts` takes may come before `root` and have the same address.
///
/// Equal addresses are one register by now, so this spares most accesses a search.
#[inline]
pub(super) fn has_earlier_access(
    helper: &CombinerHelper<'_>,
    root: Inst,
    pointer: Reg,
    accepts: impl Fn(Inst) -> bool,
) -> bool {
    let function = helper.function();
    let is_earlier = |user| {
        if user == root || !accepts(user) {
            return false;
        }
        let is_earlier = helper.dominators().is_available(function, user, InsertPoint::Before(root));
        if !is_earlier {
            helper.retry_if_edges_change();
        }
        is_earlier
    };
    match function.use_count(pointer) {
        1 => false,
        ..=MAX_USERS => function.users(pointer).any(is_earlier),
        _ => true,
    }
}

/// The size of the nearest store or fill before `root`, unless it is far off or some other write is nearer.
#[inline]
pub(super) fn nearest_store_size(function: &Function, root: Inst) -> Option<u32> {
    let store = earlier(function, root).take(NEARBY).find(|&inst| function.has(inst, Properties::STORES))?;
    match function.opcode(store) {
        G_STORE => Some(function.memory_operands(store)[0].ty.bytes()),
        G_MEMSET | G_BZERO => Some(Access::UNKNOWN_SIZE),
        _ => None,
    }
}

/// What last revealed the bytes of an access.
pub(super) enum Sources {
    /// The same instruction, on every path.
    One(Source),
    /// One instruction for each predecessor of the access's block.
    ByEdge(SmallVec<[Source; MAX_EDGES]>),
}

/// The loads, stores or fills that, on the paths to `root`, are the last to reveal the bytes of `access`.
pub(super) fn find_sources(helper: &CombinerHelper<'_>, root: Inst, access: &Access) -> Option<Sources> {
    let function = helper.function();
    let (block, pointer) = (function.block_of(root), *function.inputs(root).last()?);
    let limit = access.address.base_register().and_then(|base| function.def(base));
    let mut search =
        Search { helper, root, pointer, access, limit, budget: MAX_INSTRUCTIONS, is_ambiguous: false };
    match search.scan(function.previous_inst(root)) {
        Scan::Found(source) => return Some(Sources::One(source)),
        Scan::Passed => require(!function.has_one_use(pointer))?,
        _ => return None,
    }
    // Whatever stops the search from here on may go when control flow changes.
    helper.retry_if_edges_change();
    let predecessors = ways_into(function, block)?;
    if let Some(source) = search.scan_blocks(predecessors, true) {
        return Some(Sources::One(source));
    }
    require(search.is_ambiguous && (2..=MAX_EDGES).contains(&predecessors.len()))?;
    let by_edge = predecessors.iter().map(|&predecessor| search.scan_blocks(&[predecessor], false));
    by_edge.collect::<Option<_>>().map(Sources::ByEdge)
}

/// The blocks from whose ends control comes to `block`. An edge to a pinned block may leave from the middle of one.
fn ways_into(function: &Function, block: Block) -> Option<&[Block]> {
    (function.entry() != Some(block) && !function.label(block).is_pinned)
        .then(|| function.predecessors(block))
}

/// Adds those of `blocks` that `list` lacks, unless it would grow too long.
pub(super) fn add_blocks(helper: &CombinerHelper<'_>, list: &mut Blocks, blocks: &[Block]) -> Option<()> {
    for &block in blocks {
        if !list.contains(&block) {
            wait_for(helper, list.len() < MAX_BLOCKS)?;
            list.push(block);
        }
    }
    Some(())
}

struct Search<'a, 'h> {
    helper: &'a CombinerHelper<'h>,
    root: Inst,
    pointer: Reg,
    access: &'a Access,
    /// What defines the base. Nothing before it can be related to the access.
    limit: Option<Inst>,
    budget: usize,
    /// Whether different paths have led to different sources.
    is_ambiguous: bool,
}

enum Scan {
    Found(Source),
    /// The top of the block was reached.
    Passed,
    /// The root itself was reached, round a loop that leaves the bytes alone.
    Looped,
    Stopped,
}

impl Search<'_, '_> {
    #[inline]
    fn scan(&mut self, first: Option<Inst>) -> Scan {
        let function = self.helper.function();
        for inst in back_from(function, first) {
            if Some(inst) == self.limit || self.budget == 0 {
                if self.budget == 0 {
                    self.helper.retry_later();
                }
                return Scan::Stopped;
            }
            self.budget -= 1;
            if Effects::are_possible(function, inst)
                && let Some(end) = self.examine(inst)
            {
                return end;
            }
        }
        Scan::Passed
    }

    fn examine(&self, inst: Inst) -> Option<Scan> {
        let (helper, function) = (self.helper, self.helper.function());
        if inst == self.root {
            return Some(Scan::Looped);
        }
        require(!self.access.is_in_other_region_than(function, inst))?;
        let found = |revealed: &Access| {
            Some(Scan::Found(Source { inst, position: self.access.position_in(revealed)? }))
        };
        let is_in_the_way = match (function.opcode(inst), function.memory_operands(inst)) {
            (G_LOAD | G_ZEXTLOAD | G_SEXTLOAD, [load]) if load.is_simple() => {
                require(function.inputs(inst)[0] == self.pointer || load.ty.bytes() > self.access.size)?;
                return found(&Access::read_by(function, inst)?);
            }
            (G_STORE | G_MEMSET | G_BZERO, _) if let Some(written) = Access::written_by(function, inst) => {
                if let Some(found) = found(&written) {
                    return Some(found);
                }
                helper.may_overwrite(&written, self.access)
            }
            _ => helper.may_change(inst, self.access),
        };
        require(is_in_the_way)?;
        // A stack object may yet turn out to be private.
        if self.access.address.is_on_stack(function) {
            helper.retry_later()
        } else {
            helper.retry_if_changed(inst)
        }
        Some(Scan::Stopped)
    }

    /// The one source that all paths to the ends of `first` pass last.
    fn scan_blocks(&mut self, first: &[Block], may_loop: bool) -> Option<Source> {
        let (helper, function) = (self.helper, self.helper.function());
        let (mut blocks, mut scanned, mut found) = (Blocks::new(), 0, None);
        add_blocks(helper, &mut blocks, first)?;
        while let Some(&block) = blocks.get(scanned) {
            scanned += 1;
            match self.scan(function.last_inst(block)) {
                Scan::Found(source) if found.is_none() => found = Some(source),
                Scan::Found(_) => {
                    self.is_ambiguous = true;
                    return None;
                }
                Scan::Passed => add_blocks(helper, &mut blocks, ways_into(function, block)?)?,
                Scan::Looped if may_loop => {}
                _ => return None,
            }
        }
        found
    }
}
