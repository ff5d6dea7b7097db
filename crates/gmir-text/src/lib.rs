//! Reads and writes LLVM's `.mir` files, and gmir's own form of them.
//!
//! This crate knows nothing of targets or passes. The syntax of an instruction is printed by `gmir-ir`.

mod error;
mod file;
mod keys;
mod origin;
mod read;
mod span;
mod write;
mod yaml;

pub use error::Error;
pub use file::{Document, MirFile};
pub use origin::Origin;
pub use read::{FORMAT_VERSION, Reader, parse_function, parse_type};
pub use write::function_to_string;
