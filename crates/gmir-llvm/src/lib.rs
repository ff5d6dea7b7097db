//! What LLVM's form of machine IR means: the module, the triple, function attributes, physical registers, call
//! sequences and intrinsics.
//!
//! Other crates get typed facts from here, and never look into the text that LLVM wrote. This crate knows nothing
//! of files, passes or legality.

#![no_std]

extern crate alloc;

pub mod instruction;
pub mod intrinsic;
