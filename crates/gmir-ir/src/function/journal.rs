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
    /// The block has lost a predecessor.
    LostPredecessor(Block),
    /// An edge that led to the block now leads elsewhere.
    Bypassed(Block),
    /// The block is new, or an edge to it is.
    Opened(Block),
}

/// The changes to a function while it is on, and the first mistake made in building it.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    is_on: bool,
    changes: Vec<Change>,
    pub(super) misuse: Option<(String, &'static Location<'static>)>,
}

impl Journal {
    /// The journal of `function`.
    #[inline]
    pub fn of(function: &mut Function) -> &mut Self {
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
        self.changes.clear();
    }

    #[inline]
    pub(super) fn record(&mut self, change: Change) {
        if self.is_on {
            self.changes.push(change);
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
