//! A GlobalISel-style combiner and legalizer for generic machine IR.
//!
//! Build a [`Function`] with a [`MachineIRBuilder`], and hand it to a [`Pipeline`]:
//!
//! ```
//! use gmir::{Function, IntPredicate, MachineIRBuilder, Pipeline, Signature, llt::S32, targets::AArch64};
//!
//! gmir::rules! { MyRules;
//!     sub_of_add: sub(add(x, y), y) => x;
//! }
//!
//! let mut function = Function::new("is_small", Signature::new([S32], [S32]));
//! let mut b = MachineIRBuilder::at_entry(&mut function);
//! let small = b.icmp(IntPredicate::Ult, b.param(0), 10);
//! let result = b.select(S32, small, 1, 0);
//! b.ret([result]);
//!
//! Pipeline::for_target(AArch64::default()).with_rules(MyRules).run(&mut function)?;
//! assert!(function.is_legalized());
//! assert!(!function.to_string().contains("G_SELECT"));
//! # Ok::<(), gmir::Error>(())
//! ```

#![no_std]

extern crate alloc;

#[cfg(feature = "jit")]
pub mod jit;
mod pipeline;

pub use gmir_builder as builder;
#[cfg(feature = "check")]
pub use gmir_check as check;
pub use gmir_combine as combine;
pub use gmir_folds as folds;
pub use gmir_ir as ir;
pub use gmir_legalize as legalize;
pub use gmir_targets as targets;
#[cfg(feature = "text")]
pub use gmir_text as text;

pub use gmir_builder::MachineIRBuilder;
pub use gmir_combine::{CombinerHelper, Rule, RuleSet, rules};
pub use gmir_ir::{
    Block, Flags, FloatPredicate, Function, Inst, Int, IntPredicate, Llt, MemOperand, Opcode, Reg, Signature,
    llt, opcodes,
};
pub use gmir_targets::Target;
pub use pipeline::{Blameless, Change, Culprit, Error, Pass, Pipeline};
