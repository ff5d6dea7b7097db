//! Why an instruction could not be legalized.

use crate::table::{Query, Step};
use alloc::string::String;
use core::fmt;
use gmir_ir::Inst;

/// Why a step could not be taken.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// No rule matches, or one says that the instruction is unsupported.
    #[error("the target does not support it")]
    Unsupported,
    /// It belongs to a kind, named here, that is left out on purpose. A validator does not count it as a hole,
    /// and a function in LLVM's form is left to llc.
    #[error("{0} are out of scope")]
    OutOfScope(&'static str),
    /// The step is not implemented for this opcode and these types.
    #[error("the table asks for `{0}`, which cannot be done to it")]
    Inapplicable(Step),
    /// The step cannot be taken, for a reason of its own.
    #[error("{0}")]
    Because(&'static str),
    /// The step would build something ill-typed, such as a scalar beyond the widest.
    #[error("{0}")]
    IllTyped(String),
    /// The steps do not end.
    #[error("the table's rules go round in a cycle")]
    Cycle,
    /// The steps would give millions of instructions.
    #[error("its expansion is too large")]
    TooLarge,
}

impl Refusal {
    pub(crate) const X87: Self = Self::OutOfScope("x87's 80-bit floats");
}

/// An instruction that could not be legalized. Its function is still valid, and means what it did.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LegalizeError {
    /// The name of the function.
    pub function: String,
    /// The text of the instruction.
    pub instruction: String,
    /// Its opcode and types.
    pub query: Query,
    /// The opcode and types of the instruction whose expansion led to it, or its own.
    pub origin: Query,
    /// The handle that this origin had when the legalizer started. It may since have been erased.
    pub origin_inst: Inst,
    /// What stood in the way.
    pub refusal: Refusal,
}

gmir_ir::debug_as_display!(LegalizeError);

impl fmt::Display for LegalizeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { function, instruction, query, origin, refusal, .. } = self;
        write!(f, "in function `{function}`: cannot legalize {query}")?;
        if (origin.opcode, origin.types) != (query.opcode, query.types) {
            write!(f, ", needed for {origin}")?;
        }
        write!(f, ": {refusal}\n  {instruction}")
    }
}

impl core::error::Error for LegalizeError {}
