//! Runs functions, and checks that one refines another.
//!
//! - [`assert_rules_hold`] and the [`snapshot`] helpers are all that most tests need.
//! - An [`Interpreter`] runs the functions of a [`Program`], in gmir's own form or in LLVM's.
//! - A [`Checker`] compares a function with its rewritten self, by testing and, given a [`Solver`], by proof.
//! - A [`RuleChecker`] finds instances of a rule and checks what it makes of them.
//! - A [`Generator`] makes random functions to check passes on, and [`reduce()`] shrinks one that shows a fault.

pub use gmir_check::{
    Checker, Counterexample, Coverage, Effort, Fault, Generator, Global, Interpreter, Program, Reason,
    RuleChecker, Solver, SolverError, Stop, Testing, Value, Verdict, World, assert_rules_hold,
    assert_rules_proved, find_fault, reduce, snapshot,
};
