//! The standard rules on values, working together. The rule checker tests each of them alone.

mod families;
mod floats;
mod generated;
mod integers;
mod targets;
mod together;
mod vectors;
mod wide;

use gmir::check::snapshot;
use gmir::folds::standard_rules;

/// What the standard rules make of `text`, whose lines may also be parted by `; `.
#[track_caller]
fn folded(text: &str) -> String {
    snapshot::combined(standard_rules(), &text.replace("; ", "\n"))
}

#[track_caller]
fn assert_stays(text: &str) {
    snapshot::assert_unchanged(standard_rules(), &text.replace("; ", "\n"));
}
