//! The legalizer, which rewrites a function into what a machine can do, and the localizer.
//!
//! A [`LegalityTable`] says which instructions are legal, and names one [`Step`](table::Step) for each
//! other. The [`Legalizer`] takes such steps until nothing illegal is left. Each is general over widths and
//! lane counts, and may leave illegal instructions of its own for later steps, so tables stay short.
//!
//! This crate knows no particular target.

#![no_std]

extern crate alloc;

mod artifacts;
mod bitcast;
mod block_ends;
mod constant_pool;
mod driver;
mod elements;
mod error;
mod expander;
mod libcall;
mod localize;
mod lower;
mod memory;
mod narrow;
mod pieces;
mod shortcut;
mod survey;
pub mod table;
pub mod validate;
mod widen;

pub use constant_pool::FROM_CONSTANT_POOL;
pub use driver::Legalizer;
pub use error::{LegalizeError, Refusal};
pub use expander::{
    CallingConvention, Expander, Expansion, Operation, PhysicalRegister, Place, RegistersTaken, Replacement,
};
pub use localize::{Localizer, rematerialization_cost};
pub use table::LegalityTable;
