//! Bounded walks back from an access, to learn what memory holds there.

use crate::routine::{require, wait_for};
use core::iter::successors;
use gmir_combine::{Access, CombinerHelper, is_lifetime_marker};
use gmir_ir::opcodes::*;
use gmir_ir::{Block, Function, Inst, Properties};
use smallvec::SmallVec;

/// How many instructions one search looks at.
pub(super) const MAX_INSTRUCTIONS: usize = 256;
/// How many blocks one search looks at, besides its own.
const MAX_BLOCKS: usize = 16;

/// Whether memory can matter to `inst`, or `inst` to memory.
#[inline]
pub(super) fn touches_memory(function: &Function, inst: Inst) -> bool {
    function.info(inst).has(Properties::LOADS.union(Properties::STORES).union(Properties::EFFECTS))
}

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

/// The one load, store or fill that, on every path to `root`, is the last to reveal the bytes of `access`.
///
/// Equal addresses are one register by now, so the search leaves the block only for an address that is shared.
pub(super) fn find_source(helper: &CombinerHelper<'_>, root: Inst, access: &Access) -> Option<Source> {
    let function = helper.function();
    let is_shared = !function.has_one_use(*function.inputs(root).last()?);
    let base = access.address.base_register();
    require(is_shared || base.is_none_or(|base| !function.has_one_use(base)))?;

    let limit = base.and_then(|base| function.def(base));
    let mut search = Search { helper, root, access, limit, budget: MAX_INSTRUCTIONS };
    match search.scan(function.previous_inst(root)) {
        Scan::Found(source) => Some(source),
        Scan::Passed if is_shared => search.scan_predecessors(),
        Scan::Stopped { may_clear } => wait_for(helper, !(may_clear && is_shared)).and(None),
        _ => None,
    }
}

struct Search<'a, 'h> {
    helper: &'a CombinerHelper<'h>,
    root: Inst,
    access: &'a Access,
    /// What defines the base. Nothing before it can be related to the access.
    limit: Option<Inst>,
    budget: usize,
}

enum Scan {
    Found(Source),
    /// The top of the block was reached.
    Passed,
    /// The root itself was reached, round a loop that leaves the bytes alone.
    Looped,
    Stopped {
        may_clear: bool,
    },
}

impl Search<'_, '_> {
    #[inline]
    fn scan(&mut self, first: Option<Inst>) -> Scan {
        let function = self.helper.function();
        for inst in back_from(function, first) {
            if Some(inst) == self.limit || self.budget == 0 {
                return Scan::Stopped { may_clear: self.budget == 0 };
            }
            self.budget -= 1;
            if touches_memory(function, inst)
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
        let (revealed, writes) = match function.opcode(inst) {
            G_LOAD | G_ZEXTLOAD | G_SEXTLOAD => (Access::read_by(function, inst), false),
            G_STORE | G_MEMSET | G_BZERO => (Access::written_by(function, inst), true),
            _ => (None, true),
        };
        let Some(revealed) = revealed else {
            // A call stays, but a stack object may yet turn out to be private.
            let may_clear = function.opcode(inst) == G_MEMCPY || self.limit.is_none();
            let is_in_the_way = helper.may_write(inst, self.access) && !is_lifetime_marker(function, inst);
            return is_in_the_way.then_some(Scan::Stopped { may_clear });
        };
        match self.access.position_in(&revealed) {
            Some(position) => Some(Scan::Found(Source { inst, position })),
            None => (writes && helper.may_overwrite(&revealed, self.access))
                .then_some(Scan::Stopped { may_clear: true }),
        }
    }

    fn scan_predecessors(&mut self) -> Option<Source> {
        let (helper, function) = (self.helper, self.helper.function());
        // Whatever stops the search from here on may go when control flow changes.
        helper.retry_later();
        let mut blocks = SmallVec::<[Block; MAX_BLOCKS]>::new();
        let (mut passed, mut scanned) = (Some(function.block_of(self.root)), 0);
        let mut found = None;
        loop {
            if let Some(block) = passed.take() {
                require(function.entry() != Some(block))?;
                for &predecessor in function.predecessors(block) {
                    if !blocks.contains(&predecessor) {
                        // An edge to a pinned block may leave from the middle of its predecessor.
                        require(blocks.len() < MAX_BLOCKS && !function.label(block).is_pinned)?;
                        blocks.push(predecessor);
                    }
                }
            }
            let Some(&block) = blocks.get(scanned) else { return found };
            scanned += 1;
            match self.scan(function.last_inst(block)) {
                Scan::Found(source) => require(found.replace(source).is_none())?,
                Scan::Passed => passed = Some(block),
                Scan::Looped => {}
                Scan::Stopped { .. } => return None,
            }
        }
    }
}
