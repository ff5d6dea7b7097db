//! A GlobalISel-style combiner and legalizer for generic machine IR.
//!
//! Build a [`Function`] with a [`MachineIRBuilder`], and hand it to a [`Pipeline`]:
//!
//! ```
//! use gmir::{Function, IntPredicate, MachineIRBuilder, Pipeline, Signature, llt::S32, targets::AArch64};
//!
//! gmir::rules! { MyRules;
//!     select_of_bits: select(c, #1, #0) => zext(c);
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
//!
//! | Feature | Adds | Default |
//! |---|---|---|
//! | `text` | The module `text`, which reads and writes `.mir` | On |
//! | `check` | The module `check`: the interpreter, the rule checker and the snapshot helpers | Off |
//! | `suggest` | The module `suggest`, which searches for new rules, and `check` | Off |
//! | `jit` | The module `jit`, which makes native code with Cranelift | Off |
//!
//! With none of them, the crate is `no_std` with `alloc`.
//!
//! The API is what these pages show. The `gmir-*` crates behind this one may change in any release.

#![no_std]

extern crate alloc;

pub mod builder;
#[cfg(feature = "check")]
pub mod check;
pub mod combine;
pub mod folds;
pub mod ir;
#[cfg(feature = "jit")]
pub mod jit;
pub mod legalize;
mod pipeline;
#[cfg(feature = "suggest")]
pub mod suggest;
pub mod targets;
#[cfg(feature = "text")]
pub mod text;

pub use builder::{MachineIRBuilder, Variable};
pub use combine::{CombinerHelper, Rule, RuleSet};
pub use gmir_combine::{Culprit, rules};
pub use ir::{
    Block, Flags, FloatPredicate, Function, Inst, Int, IntPredicate, Llt, MemOperand, Opcode, Reg, Signature,
    llt, opcodes,
};
pub use pipeline::{Blameless, Change, Error, Pass, Pipeline};
pub use targets::Target;
