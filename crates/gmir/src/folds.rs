//! The standard rules, and fold routines that your own rules can call.

pub use gmir_folds::{
    sdiv_by_constant, simplify_demanded_bits, standard_rules, try_fold_bool_select_to_logic,
    try_fold_select_of_constants, udiv_by_constant,
};
