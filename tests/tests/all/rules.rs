//! The `rules!` macro, the rule checker and the snapshot helpers.

mod checker;
mod command;
mod language;
mod legalizer;
#[cfg(feature = "prove")]
mod proofs;
mod snapshots;
mod wrong;
