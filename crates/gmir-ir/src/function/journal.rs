//! What has been done to a function, for the passes that follow it.

use crate::{Block, Function, Inst, Reg};
use alloc::string::String;
use alloc::vec::Vec;
use core::panic::Location;

/// An entry in the [`Journal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// The instruction is new.
    Created(Inst),
    /// The instruction has changed.
    Modified(Inst),
    /// The instruction stands elsewhere.
    Moved(Inst),
    /// The register has fewer uses than before.
    LostUse(Reg),
    /// A rewrite whose root is elsewhere has taken an instruction from the block.
    LostInst(Block),
    /// The block has lost a predecessor.
    LostPredecessor(Block),
    /// An edge that led to the block now leads elsewhere.
    Bypassed(Block),
}

/// The changes to a function while it is on, and the first mistake made in building it.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    is_on: bool,
    changes: Vec<Change>,
    new_blocks: Vec<Block>,
    /// For each new edge, its ends and the probabilities that it has made unknown.
    new_edges: Vec<(Block, Block, Vec<u32>)>,
    pub(super) misuse: Option<(String, &'static Location<'static>)>,
}

impl Journal {
    /// The journal of `function`, for changing it.
    #[inline]
    pub fn of_mut(function: &mut Function) -> &mut Self {
        &mut function.journal
    }

    /// The changes to `function`, oldest first.
    #[inline]
    pub fn changes(function: &Function) -> &[Change] {
        &function.journal.changes
    }

    /// Empties it, and turns it on or off.
    pub fn restart(&mut self, is_on: bool) {
        self.is_on = is_on;
        self.new_blocks.clear();
        self.new_edges.clear();
        self.changes.clear();
    }

    /// Adds `change`, if it is on.
    #[inline]
    pub fn record(&mut self, change: Change) {
        if self.is_on {
            self.changes.push(change);
        }
    }

    /// Whether a block or an edge has been added since the journal was started.
    #[inline]
    pub fn has_grown(function: &Function) -> bool {
        !function.journal.new_blocks.is_empty() || !function.journal.new_edges.is_empty()
    }

    /// Whether it holds no change, and nothing has been added to the graph.
    #[inline]
    pub fn is_empty(function: &Function) -> bool {
        function.journal.changes.is_empty() && !Self::has_grown(function)
    }

    pub(super) fn record_block(&mut self, block: Block) {
        self.new_blocks.extend(self.is_on.then_some(block));
    }

    /// Each edge that has been added since the journal was started.
    pub fn new_edges(function: &Function) -> impl Iterator<Item = (Block, Block)> {
        function.journal.new_edges.iter().map(|&(from, to, _)| (from, to))
    }

    /// Notes that an edge is about to be added.
    pub(super) fn record_edge(function: &mut Function, from: Block, to: Block) {
        if function.journal.is_on {
            let probabilities = function.probabilities(from).collect();
            function.journal.new_edges.push((from, to, probabilities));
        }
    }

    /// Removes the new edges and blocks.
    pub fn undo_growth(function: &mut Function) {
        while let Some((from, to, probabilities)) = function.journal.new_edges.pop() {
            function.remove_edge(from, to);
            function.set_probabilities(from, &probabilities);
        }
        while let Some(block) = function.journal.new_blocks.pop() {
            function.remove_block(block);
        }
    }

    /// Removes the newest change.
    #[inline]
    pub fn pop(&mut self) -> Option<Change> {
        self.changes.pop()
    }

    /// Removes every change.
    #[inline]
    pub fn clear(&mut self) {
        self.changes.clear();
    }

    /// Forgets the mistake, for a caller that has undone it.
    #[inline]
    pub fn take_misuse(&mut self) -> Option<String> {
        self.misuse.take().map(|(message, _)| message)
    }
}
