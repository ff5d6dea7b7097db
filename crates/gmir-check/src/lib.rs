//! Runs gmir functions, and checks that one refines another.
//!
//! - An [`Interpreter`] runs the functions of a [`Program`], in gmir's own form or in LLVM's.
//! - A [`Checker`] compares a function with its rewritten self, by testing and, given a [`Solver`], by proof.
//!
//! Both take each opcode's [`meaning`](gmir_ir::meaning) from the opcode table, and add control flow, memory
//! and calls. This crate knows nothing of rules, targets or files.

mod check;
mod code;
mod concrete;
mod convention;
mod engine;
mod interface;
mod interpreter;
mod machine;
mod program;
mod solver;
mod stop;
mod symbolic;
mod value;

pub use check::{Checker, Counterexample, Effort, Testing, Verdict};
pub use interpreter::{Interpreter, World};
pub use machine::WITHOUT_MEANING;
pub use program::Program;
pub use solver::{Solver, SolverError};
pub use stop::{Reason, Stop};
pub use value::Value;
