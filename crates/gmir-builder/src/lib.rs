//! [`MachineIRBuilder`]: a typed method for each opcode.
//!
//! This crate knows nothing of rules or targets.

#![no_std]

extern crate alloc;

mod builder;
mod expressions;
mod folding;
mod irregular;
mod methods;
mod operand;
mod reuse;
mod switch;
mod typing;
mod variables;

pub use builder::{Driven, MachineIRBuilder, Regs, Request, Simplifier, to_regs};
pub use expressions::Expressions;
pub use folding::ConstantFolder;
pub use methods::IntoSymbol;
pub use operand::Operand;
pub use reuse::{BuildOptimizer, Reuse};
pub use typing::default_type;
pub use variables::Variable;
