//! The verifier. Passes assume a function that it accepts, and leave one.

mod operands;
mod ssa;
mod structure;

pub use operands::check_attachments;

use crate::{Block, Dominators, Function, Inst, Typings};
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

/// What is wrong with a function, and where.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct VerifyError {
    /// The function's name.
    pub function: String,
    /// The block at fault.
    pub block: Option<Block>,
    /// The instruction at fault.
    pub inst: Option<Inst>,
    /// The text of that instruction, or else the label of that block.
    pub culprit: Option<String>,
    /// What is wrong.
    pub reason: String,
}

crate::debug_as_display!(VerifyError);

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in function `{}`", self.function)?;
        if let Some(culprit) = &self.culprit {
            write!(f, ", at `{culprit}`")?;
        }
        write!(f, ": {}", self.reason)
    }
}

impl core::error::Error for VerifyError {}

/// A [`VerifyError`] before its text is looked up.
enum Violation {
    Function(String),
    Block(Block, String),
    Inst(Inst, String),
}

/// Checks functions, and keeps its memory from one to the next.
#[derive(Clone, Default)]
pub struct Verifier {
    dominators: Dominators,
    typings: Typings,
    /// For each block, the phi that last named it and the value that it gave.
    last_incoming: Vec<Option<(Inst, crate::Reg)>>,
}

crate::opaque_debug!(Verifier);

impl Verifier {
    /// Checks operand counts, types, attributes, dominance, phis and terminators, and reports the first fault.
    pub fn verify(&mut self, function: &Function) -> Result<(), VerifyError> {
        self.find_fault(function).map_err(|fault| {
            let (block, inst, reason) = match fault {
                Violation::Function(reason) => (None, None, reason),
                Violation::Block(block, reason) => (Some(block), None, reason),
                Violation::Inst(inst, reason) => (Some(function.block_of(inst)), Some(inst), reason),
            };
            let culprit = match inst.filter(|&inst| function.owns(function[inst].attr())) {
                Some(inst) => Some(function.inst_to_string(inst)),
                None => block.map(|block| block_name(function, block)),
            };
            VerifyError { function: function.name().into(), block, inst, culprit, reason }
        })
    }

    fn find_fault(&mut self, function: &Function) -> Result<(), Violation> {
        if let Some(misuse) = function.placed_misuse() {
            return Err(Violation::Function(misuse));
        }
        for block in function.blocks() {
            for inst in function.insts(block) {
                self.check_inst(function, inst).map_err(|reason| Violation::Inst(inst, reason))?;
            }
            structure::check_block(function, block)?;
        }
        structure::check_entry(function)?;
        self.check_ssa(function)
    }
}

impl Function {
    /// Checks the function with a new [`Verifier`].
    pub fn verify(&self) -> Result<(), VerifyError> {
        Verifier::default().verify(self)
    }
}

fn block_name(function: &Function, block: Block) -> String {
    alloc::format!("bb.{}", function.label(block).number)
}

fn reg_name(function: &Function, reg: crate::Reg) -> String {
    let mut name = String::new();
    crate::print::write_reg(&mut name, function, reg);
    name
}
