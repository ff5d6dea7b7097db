//! The control-flow graph. Two blocks have at most one edge between them, in each direction.

use crate::{Block, Body};
use cranelift_entity::entity_impl;

/// A share of 2³¹. It is an entity only so that it can live in a pooled list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Probability(pub(crate) u32);
entity_impl!(Probability);

impl Body {
    /// A number that changes whenever a block or an edge does.
    #[inline]
    pub fn cfg_version(&self) -> u64 {
        self.blocks.version
    }

    /// The blocks that `block` can branch to.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.blocks.data[block].successors.as_slice(&self.blocks.lists)
    }

    /// The blocks that can branch to `block`.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.blocks.data[block].predecessors.as_slice(&self.blocks.lists)
    }

    /// The chance of taking each successor of `block`, as a share of 2³¹. It is empty if they are unknown.
    pub fn probabilities(&self, block: Block) -> impl ExactSizeIterator<Item = u32> {
        let list = self.blocks.data[block].probabilities.as_slice(&self.blocks.probabilities);
        list.iter().map(|probability| probability.0)
    }

    /// Whether `from` can branch to `to`.
    pub fn has_edge(&self, from: Block, to: Block) -> bool {
        let (successors, predecessors) = (self.successors(from), self.predecessors(to));
        if successors.len() < predecessors.len() {
            successors.contains(&to)
        } else {
            predecessors.contains(&from)
        }
    }
}
