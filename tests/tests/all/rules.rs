//! The `rules!` macro, the rule checker and the snapshot helpers.

mod checker;
mod language;
mod snapshots;
mod wrong;
