//! Vectors, and values that are split or joined. Lane-wise arithmetic needs no rules of its own.

mod elements;
mod instances;
mod lanes;
mod parts;
mod shuffle;

use gmir_combine::RuleSet;

pub(crate) fn rules() -> RuleSet {
    RuleSet::new().with(elements::rules()).with(shuffle::rules()).with(parts::rules())
}
