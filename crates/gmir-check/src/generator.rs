//! Random functions for differential testing.
//!
//! Chance alone seldom builds what a rule matches. So a function is spliced from *fragments*: instances on which
//! some rule fires, and single operations of every kind. They are mutated, fed with one another's results, and
//! set in branches and loops.

mod composer;
mod control;
mod fragments;
mod memory;
mod mutation;
mod operations;
mod safety;
mod splice;

use composer::Composer;
use fragments::Fragments;
use gmir_combine::{RuleSet, Rules};
use gmir_ir::{DataModel, Function};

/// Makes functions that have no undefined behaviour, and that lean toward what some rules match.
///
/// They have branches, loops, memory, lifetime markers, calls, guards, accesses that may trap, vectors, floats in both
/// modes, odd widths, flags, poison and undef, but no flag that lets a float round differently. Their pointer
/// parameters must point to buffers of [`BUFFER_SIZE`](Self::BUFFER_SIZE) bytes, aligned to 16, of which the first overlaps no other.
/// [`Checker::for_generated`](crate::Checker::for_generated) passes such arguments. They call
/// `mix(s64, s32) -> s64`, and whatever the rules' instances do.
///
/// ```
/// # mod gmir { pub use {gmir_check as check, gmir_combine as combine, gmir_combine::rules}; }
/// use gmir::check::{Checker, Generator};
/// use gmir::combine::{Combiner, NoTarget};
///
/// gmir::rules! { MyRules; sub_of_add: sub(add(x, y), y) => x; }
///
/// let (mut generator, mut combiner) = (Generator::new(MyRules), Combiner::new(MyRules));
/// for seed in 0..20 {
///     let before = generator.generate(seed, Default::default());
///     let mut after = before.clone();
///     combiner.run(&mut after, &NoTarget)?;
///     assert_eq!(Checker::for_generated(seed).check(&before, &after)?.counterexample(), None);
/// }
/// assert!(combiner.counts().all(|(_, count)| count > 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Generator {
    fragments: Fragments,
}

gmir_ir::opaque_debug!(Generator);

impl Generator {
    /// How many bytes a function may access through each pointer parameter.
    pub const BUFFER_SIZE: u32 = crate::check::BUFFER_SIZE;

    /// A generator that leans toward `rules`.
    pub fn new(rules: impl Rules) -> Self {
        Self { fragments: Fragments::new(RuleSet::new().with(rules)) }
    }

    /// A function that depends only on the rules and the arguments. Nearby seeds are quicker than scattered ones.
    pub fn generate(&mut self, seed: u64, data_model: DataModel) -> Function {
        let mut function = Function::default();
        function.set_name(&format!("generated_{seed}"));
        function.set_data_model(data_model);
        function.settings_mut().quiets_nans = seed % 4 == 3;
        self.fragments.prepare_for(seed);
        Composer::new(&mut function, seed).compose(&mut self.fragments);
        function
    }
}
