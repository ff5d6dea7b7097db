//! The last places in each block where an instruction may be put.

use gmir_ir::{Block, Function, InsertPoint, Inst, Properties, SecondaryMap};
use gmir_llvm::call_sequence::invoke_region_start;

/// Remembers [`Body::before_terminators`], which walks over all of a block's branches and debug instructions.
#[derive(Clone, Debug, Default)]
pub(crate) struct BlockEnds {
    branches: SecondaryMap<Block, Option<Inst>>,
    /// For each block that has been searched, where its invoke region starts.
    invokes: SecondaryMap<Block, Option<Option<Inst>>>,
}

impl BlockEnds {
    pub(crate) fn clear(&mut self) {
        self.branches.clear();
        self.invokes.clear();
    }

    /// The last place in `block` where an ordinary instruction may stand.
    #[inline]
    pub(crate) fn of(&mut self, function: &Function, block: Block) -> InsertPoint {
        let is_still_first = |&first: &Inst| {
            function.is_live(first)
                && function.block_of(first) == block
                && !function.previous_inst(first).is_some_and(|inst| is_terminator(function, inst))
        };
        let first = self.branches.get(block).copied().flatten().filter(is_still_first);
        first.map_or_else(|| self.find(function, block), InsertPoint::Before)
    }

    /// `at`, or the start of the invoke region that holds it if `needed` comes before that.
    ///
    /// What is put there has run on both ways out of the block.
    #[inline]
    pub(crate) fn outside_invoke(
        &mut self,
        function: &Function,
        at: InsertPoint,
        needed: Option<Inst>,
    ) -> InsertPoint {
        let (block, next) = function.resolve(at);
        if function.successors(block).len() < 2 || function.signature().is_some() {
            return at;
        }
        let is_current = |start: &Option<Inst>| start.is_none_or(|start| function.block_of(start) == block);
        let known = self.invokes[block].filter(is_current);
        let start =
            *self.invokes[block].insert(known.unwrap_or_else(|| invoke_region_start(function, block)));
        let is_after = |start, inst| function.block_of(inst) == block && function.precedes(start, inst);
        let fits = |&start: &Inst| {
            next.is_none_or(|next| is_after(start, next))
                && !needed.is_some_and(|needed| is_after(start, needed))
        };
        start.filter(fits).map_or(at, InsertPoint::Before)
    }

    fn find(&mut self, function: &Function, block: Block) -> InsertPoint {
        self.branches[block] = function.terminators_reversed(block).last();
        self.branches[block].map_or(InsertPoint::End(block), InsertPoint::Before)
    }
}

#[inline]
pub(crate) fn is_terminator(function: &Function, inst: Inst) -> bool {
    function.info(inst).has(Properties::TERMINATOR)
}
