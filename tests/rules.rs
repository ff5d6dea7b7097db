//! The `rules!` macro, the rule checker and the snapshot helpers.

mod checker;
mod command;
mod language;
mod legalizer;
mod narrowly_wrong;
#[cfg(feature = "prove")]
mod proofs;
mod snapshots;
mod wrong;
