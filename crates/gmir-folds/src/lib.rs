//! The standard rules, a module for each topic, and fold routines that users' rules can call.
//!
//! This crate uses only the API that users have, and knows a target only as a `CombineTarget`.

#![no_std]

extern crate alloc;

mod add;
mod bit_tricks;
mod byte_swap;
mod carry;
mod checks;
mod compare;
mod constants;
mod control;
mod demanded_bits;
mod divide;
mod extend;
mod fast_math;
mod float;
mod float_constants;
mod freeze;
mod interval;
mod linear;
mod logic;
mod memory;
mod min_max;
mod multiply;
mod operands;
mod pointers;
mod promote;
mod rotate;
mod routine;
mod saturate;
mod select;
mod shift;
mod undef;
mod vector;

pub use demanded_bits::simplify_demanded_bits;
pub use divide::{sdiv_by_constant, udiv_by_constant};
pub use select::constants::{try_fold_bool_select_to_logic, try_fold_select_of_constants};

use gmir_combine::RuleSet;

/// Every standard rule, in the order that they are tried.
pub fn standard_rules() -> RuleSet {
    RuleSet::new()
        .with(constants::rules())
        .with(undef::Undef)
        .with(freeze::Freeze)
        .with(select::Select)
        .with(min_max::MinMax)
        .with(min_max::Magnitude)
        .with(saturate::Saturate)
        .with(select::arms::SelectArms)
        .with(select::constants::rules())
        .with(select::SelectToMask)
        .with(add::Add)
        .with(add::Sub)
        .with(carry::Carry)
        .with(multiply::Multiply)
        .with(divide::CANCEL_FACTOR)
        .with(divide::Cancel)
        .with(divide::Divide)
        .with(compare::Compare)
        .with(compare::constant::CompareConstant)
        .with(compare::related::CompareRelated)
        .with(compare::three_way::COMPARE_THREE_WAY)
        .with(compare::logic::CompareLogic)
        .with(logic::Logic)
        .with(shift::Shift)
        .with(rotate::Rotate)
        .with(byte_swap::ByteSwap)
        .with(byte_swap::OR_TO_BYTE_SWAP)
        .with(extend::Extend)
        .with(bit_tricks::BitTricks)
        .with(linear::SIMPLEST_LINEAR_FORM)
        .with(vector::rules())
        .with(demanded_bits::DEMANDED_BITS)
        .with(float::FloatArithmetic)
        .with(float::FloatSign)
        .with(float::FloatConversion)
        .with(fast_math::Reassociate)
        .with(fast_math::Contract)
        .with(pointers::rules())
        .with(memory::rules())
        .with(checks::rules())
        .with(control::rules())
        .with(promote::PROMOTE)
}
