//! The allowance for walks along the code, and room for them.

use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use gmir_ir::{Block, EntitySet, Function};

/// Rules may take this many steps for each instruction that the function has, and for the function besides.
const STEPS_PER_INST: usize = 64;
const STEPS_PER_FUNCTION: usize = 1 << 12;

#[derive(Default)]
pub(crate) struct Walks {
    pub(crate) steps_left: Cell<usize>,
    /// The blocks that the last walk has come to, in order and as a set.
    pub(crate) reached: RefCell<(Vec<Block>, EntitySet<Block>)>,
}

impl Walks {
    pub(crate) fn reset(&mut self, function: &Function) {
        self.steps_left.set(STEPS_PER_FUNCTION + STEPS_PER_INST * function.inst_capacity());
    }
}
