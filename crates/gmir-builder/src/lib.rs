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
mod switch;
mod typing;
mod variables;

pub use builder::{MachineIRBuilder, Regs, Request, Simplifier, to_regs};
pub use expressions::Expressions;
pub use folding::{BuildOptimizer, ConstantFolder};
pub use methods::IntoSymbol;
pub use operand::Operand;
pub use variables::Variable;
