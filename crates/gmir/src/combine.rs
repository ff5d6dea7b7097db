//! The combiner: [`Rule`]s, the [`CombinerHelper`] that they work with, and the driver that applies them.
//!
//! Most rules are a line of [`rules!`](crate::rules), and are run by a [`Pipeline`](crate::Pipeline). The driver
//! itself removes dead and unreachable code, propagates copies and merges equal instructions.

pub use gmir_combine::pattern::PatternRule;
pub use gmir_combine::{
    Access, Address, CombineError, CombineTarget, Combiner, CombinerHelper, Effects, Filter, FixedInt, Hints,
    Instances, Known, KnownBits, NoTarget, Observation, Observer, Point, Profitability, Range, Reach, Rule,
    RuleSet, Rules, Sampler, Shape, Source, UnknownRule, Word, is_lifetime_marker,
};
