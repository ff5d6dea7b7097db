//! The `rules!` macro.

mod language;
mod snippet;
