//! The standard rules, a module for each topic, and fold routines that users' rules can call.
//!
//! This crate uses only the API that users have, and knows a target only as a `CombineTarget`.

#![no_std]

extern crate alloc;

mod constants;
mod control;
mod memory;
mod pointers;
mod routine;
mod select_constants;

pub use select_constants::{try_fold_bool_select_to_logic, try_fold_select_of_constants};

use gmir_combine::RuleSet;

/// Every standard rule, in the order that they are tried.
pub fn standard_rules() -> RuleSet {
    RuleSet::new()
        .with(constants::rules())
        .with(select_constants::rules())
        .with(pointers::rules())
        .with(memory::rules())
        .with(control::rules())
}
