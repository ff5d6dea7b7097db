//! Runs gmir functions, and checks that one refines another.
//!
//! - An [`Interpreter`] runs the functions of a [`Program`], in gmir's own form or in LLVM's.
//! - A [`Checker`] compares a function with its rewritten self, by testing and, given a [`Solver`], by proof.
//! - A [`RuleChecker`] finds instances of a rule and checks what it makes of them.
//! - A [`Generator`] makes random functions to check passes on, and [`reduce()`] shrinks one that shows a fault.
//! - The [`snapshot`] helpers check a test's own instance.
//!
//! They take each opcode's [`meaning`](gmir_ir::meaning) from the opcode table, and add control flow, memory
//! and calls. This crate holds no rules, and knows nothing of targets.

mod check;
mod code;
mod concrete;
mod convention;
mod engine;
mod generator;
mod hazards;
mod interface;
mod interpreter;
mod machine;
mod object;
mod program;
mod reduce;
mod rules;
mod simplicity;
pub mod snapshot;
mod solver;
mod stop;
mod symbolic;
mod value;

pub use check::{Checker, Counterexample, Effort, Testing, Verdict, find_fault};
pub use generator::Generator;
pub use interpreter::{Interpreter, World};
pub use machine::WITHOUT_MEANING;
pub use program::{Global, Program};
pub use reduce::reduce;
pub use rules::{Coverage, Fault, RuleChecker, assert_rules_hold, assert_rules_proved};
pub use solver::{Solver, SolverError};
pub use stop::{Reason, Stop};
pub use value::Value;
