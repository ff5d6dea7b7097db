//! What a document holds besides its function.

use crate::Error;
use crate::keys::{Key, Keys};
use crate::span::Span;
use crate::yaml::Node;
use gmir_ir::{EntityRef, Inst, VerifyError};
use std::fmt::Display;

/// Where a function came from: the other keys of its document, and the line of each instruction.
///
/// It stays valid while passes change the function.
#[derive(Default)]
pub struct Origin<'a> {
    pub(crate) source: &'a str,
    pub(crate) keys: Keys<'a>,
    /// Where the function, each instruction that was read, and each block's label start in the source.
    pub(crate) start: usize,
    pub(crate) inst_starts: Vec<usize>,
    pub(crate) block_starts: Vec<usize>,
    /// The entries of `registers:` that say more than the body does.
    pub(crate) registers: Vec<Node<'a>>,
    pub(crate) fixed_stack: Vec<Node<'a>>,
    pub(crate) stack: Vec<Node<'a>>,
    pub(crate) constants: Vec<Node<'a>>,
    pub(crate) sites: Vec<Site<'a>>,
}

gmir_ir::opaque_debug!(Origin<'_>);

/// An entry of `callSites:` or `calledGlobals:`, which name an instruction by its position.
pub(crate) struct Site<'a> {
    pub(crate) key: Key,
    pub(crate) inst: Inst,
    pub(crate) entry: Node<'a>,
}

impl Origin<'_> {
    /// An error at the line of `inst`. With none, or one that a pass made, it is at the function's first line.
    pub fn error_at(&self, inst: Option<Inst>, message: impl Display) -> Error {
        self.error_at_line(inst.and_then(|inst| self.inst_starts.get(inst.index())), message)
    }

    /// The verifier's error, at the line of its instruction or block.
    pub fn locate(&self, error: &VerifyError) -> Error {
        let start = match error.inst {
            Some(inst) => self.inst_starts.get(inst.index()),
            None => error.block.and_then(|block| self.block_starts.get(block.index())),
        };
        self.error_at_line(start, error)
    }

    fn error_at_line(&self, start: Option<&usize>, message: impl Display) -> Error {
        let rest = Span::new(self.source, *start.unwrap_or(&self.start)..self.source.len());
        rest.lines().next().map_or(rest, Span::trim).error(message)
    }
}
