//! Generic machine IR in SSA form: functions, their one editor, dominators, the verifier and the printer.
//!
//! A [`Function`] owns everything, and hands out small handles such as [`Inst`], [`Reg`] and [`Block`]. Its
//! editing methods keep definitions, use lists and the [`Journal`], so no pass can forget to. What only passes and
//! readers need is on types of its own, which `gmir` does not export.
//!
//! This crate knows nothing of targets, rules or the files that functions come from.

#![no_std]

extern crate alloc;

mod attr;
mod body;
mod def_kind;
mod dominators;
mod entities;
mod function;
mod graphviz;
mod interner;
mod loops;
mod memory;
mod pools;
pub mod print;
mod settings;
mod signature;
mod typings;
mod verify;

pub use attr::{
    Attr, CallData, Location, SymbolData, SymbolKind, VERBATIM_INPUT, VERBATIM_RESULT, split_verbatim,
};
pub use body::{Body, blocks::BlockLabel, insts::InstData, layout::InsertPoint, regs::Use};
pub use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
pub use def_kind::DefKind;
pub use dominators::Dominators;
pub use entities::{Block, Call, Constant, Inst, JumpTable, Numbers, Reg, StackSlot, Symbol, Text};
pub use function::{Change, Function, Journal};
pub use gmir_ops::*;
pub use loops::Loops;
pub use memory::{
    ACCESS_KEYWORDS, AtomicOrdering, MemFlags, MemOperand, ORDERING_KEYWORDS, Partitions, StackSlotData,
    StackSlotKind,
};
pub use pools::{FileDetails, Pools};
pub use settings::{Goal, Settings, Subnormals, Subtarget};
pub use signature::{ABI_KEYWORDS, AbiClass, AbiParam, Signature};
pub use typings::{Typing, TypingKey, Typings};
pub use verify::{Verifier, VerifyError, check_attachments};
