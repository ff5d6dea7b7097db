//! The machines that gmir knows, and the [`Target`] trait for those that it does not.
//!
//! ```
//! let target = gmir::targets::lookup("aarch64-unknown-linux-gnu", "+fullfp16")?;
//! assert_eq!(target.name(), "aarch64");
//! # Ok::<(), gmir::targets::TargetError>(())
//! ```

// All of it, so that a new target is added in one place.
pub use gmir_targets::*;
