//! Where the branches of each block start.

use gmir_ir::{Block, Function, InsertPoint, Inst, Properties, SecondaryMap};

/// Remembers [`Function::before_terminators`], which walks over all of a block's branches and debug instructions.
#[derive(Clone, Debug, Default)]
pub(crate) struct BlockEnds(SecondaryMap<Block, Option<Inst>>);

impl BlockEnds {
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// The last place in `block` where an ordinary instruction may stand.
    #[inline]
    pub(crate) fn of(&mut self, function: &Function, block: Block) -> InsertPoint {
        let is_still_first = |&first: &Inst| {
            function.is_live(first)
                && function.block_of(first) == block
                && !function.previous_inst(first).is_some_and(|inst| is_terminator(function, inst))
        };
        let first = self.0.get(block).copied().flatten().filter(is_still_first);
        first.map_or_else(|| self.find(function, block), InsertPoint::Before)
    }

    fn find(&mut self, function: &Function, block: Block) -> InsertPoint {
        self.0[block] = function.terminators_reversed(block).last();
        self.0[block].map_or(InsertPoint::End(block), InsertPoint::Before)
    }
}

#[inline]
pub(crate) fn is_terminator(function: &Function, inst: Inst) -> bool {
    function.info(inst).has(Properties::TERMINATOR)
}
