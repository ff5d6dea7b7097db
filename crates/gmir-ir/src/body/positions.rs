//! Finds a block among very many predecessors, or among the inputs of a phi that has as many.
//!
//! Without this, a block that loses its edges one at a time would take quadratic time.

use crate::{Block, Inst};
use hashbrown::HashMap;

/// A list of up to this many blocks is just searched.
const SHORT: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum List {
    Predecessors(Block),
    Incoming(Inst),
}

/// Where each block was last seen in each long list. An entry is only a hint, so no edit has to keep it true.
#[derive(Clone, Default)]
pub(crate) struct Positions(HashMap<(List, Block), usize>);

impl Positions {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// The position of `wanted` in `blocks`, which are those of `list`.
    #[inline]
    pub(crate) fn find(&mut self, list: List, blocks: &[Block], wanted: Block) -> Option<usize> {
        if blocks.len() <= SHORT {
            return blocks.iter().rposition(|&block| block == wanted);
        }
        self.hint(list, blocks, wanted).or_else(|| {
            self.0.extend(blocks.iter().enumerate().map(|(position, &block)| ((list, block), position)));
            self.hint(list, blocks, wanted)
        })
    }

    fn hint(&self, list: List, blocks: &[Block], wanted: Block) -> Option<usize> {
        self.0.get(&(list, wanted)).copied().filter(|&position| blocks.get(position) == Some(&wanted))
    }

    /// Notes what has come to stand at `position`, which spares [`find`](Self::find) from reading the list again.
    #[inline]
    pub(crate) fn note(&mut self, list: List, blocks: &[Block], position: usize) {
        if !self.0.is_empty()
            && blocks.len() > SHORT
            && let Some(&block) = blocks.get(position)
        {
            self.0.insert((list, block), position);
        }
    }
}
