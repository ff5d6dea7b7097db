//! The vocabulary of gmir: low-level types, integer values, instruction flags, and the generic opcodes with
//! their meanings.
//!
//! This crate knows nothing of functions or registers, so the `rules!` macro can link it.

#![no_std]

extern crate alloc;

mod data_model;
pub mod domain;
mod flags;
mod int;
pub mod llt;
pub mod meaning;
mod opaque;
mod opcode;
pub mod opcodes;
mod predicate;
mod table;
pub mod type_rules;

pub use data_model::{BooleanContent, ByteOrder, DataModel};
pub use flags::Flags;
pub use int::{Int, trace};
pub use llt::Llt;
pub use opcode::{Arity, AttrKind, Opcode, OpcodeInfo, Properties, TypeClass};
pub use predicate::{FloatPredicate, IntPredicate};
pub use type_rules::{OperandTypes, TypeError};
