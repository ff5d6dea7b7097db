//! Generic machine IR in SSA form: functions, their one editor, dominators, the verifier and the printer.
//!
//! A [`Function`] owns everything, and hands out small handles such as [`Inst`], [`Reg`] and [`Block`]. Its
//! editing methods keep definitions, use lists and the journal of [`Change`]s, so no pass can forget to.
//!
//! This crate knows nothing of targets, rules or the files that functions come from.

#![no_std]

extern crate alloc;

mod attr;
mod def_kind;
mod dominators;
mod entities;
mod function;
mod graphviz;
mod interner;
mod loops;
mod memory;
pub mod print;
mod settings;
mod signature;
mod typings;
mod verify;

pub use attr::{
    Attr, CallData, Location, SymbolData, SymbolKind, VERBATIM_INPUT, VERBATIM_RESULT, split_verbatim,
};
pub use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
pub use def_kind::DefKind;
pub use dominators::Dominators;
pub use entities::{Block, Call, Constant, Inst, JumpTable, Numbers, Reg, StackSlot, Symbol, Text};
pub use function::{BlockLabel, Change, Function, InsertPoint, InstData, Use};
pub use gmir_ops::*;
pub use loops::Loops;
pub use memory::{AtomicOrdering, MemFlags, MemOperand, Partitions, StackSlotData, StackSlotKind};
pub use settings::{Goal, Settings, Subnormals, Subtarget};
pub use signature::{AbiClass, AbiParam, Signature};
pub use typings::{Typing, TypingKey, Typings};
pub use verify::{Verifier, VerifyError};
