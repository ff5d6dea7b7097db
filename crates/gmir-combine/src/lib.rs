//! The combiner: a driver that applies [`Rule`]s until none fires, and the [`CombinerHelper`] that they use.
//!
//! The driver itself removes dead and unreachable code, propagates copies and merges equal instructions. This
//! crate holds no rules, and knows a target only as a [`CombineTarget`].

#![no_std]

extern crate alloc;

mod analysis;
mod driver;
mod edit;
mod helper;
mod index;
mod instances;
#[doc(hidden)]
pub mod macro_support;
mod observer;
pub mod oracle;
pub mod pattern;
mod rule;
mod rule_set;
mod shape;
mod target;

pub use analysis::{
    Access, Address, Effects, FixedInt, Known, KnownBits, Range, Reach, Source, Word, is_lifetime_marker,
};
pub use driver::{CombineError, Combiner, with_oracle};
pub use helper::{CombinerHelper, Point};
pub use instances::{Instances, Sampler, Sealed};
pub use observer::{Culprit, Observation, Observer, culprit};
pub use rule::Rule;
pub use rule_set::{RuleSet, Rules, UnknownRule};
pub use shape::{Filter, Hints, Shape};
pub use target::{CombineTarget, NoTarget, Profitability};
