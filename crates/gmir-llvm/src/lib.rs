//! What LLVM's form of machine IR means: the module, the triple, function attributes, physical registers, call
//! sequences and intrinsics.
//!
//! Other crates get typed facts from here, and never look into the text that LLVM wrote. This crate knows nothing
//! of files, passes or legality.

#![no_std]

extern crate alloc;

mod attributes;
pub mod call_sequence;
pub mod instruction;
pub mod intrinsic;
mod lexer;
pub mod module;
pub mod names;
mod processor;
pub mod quirks;
mod register;
mod triple;
pub mod x87;

pub use lexer::unescape;
pub use module::Module;
pub use processor::Processor;
pub use register::Register;
pub use triple::{Architecture, System, Triple};

/// Advice for someone who has LLVM IR or bitcode, and needs a `.mir` file.
pub const HOW_TO_CONVERT: &str =
    "convert it with `llc -global-isel -stop-after=irtranslator input.ll -o input.mir`";
