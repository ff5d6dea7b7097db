//! Runs the passes in order.

mod change;
mod debugging;
mod variants;

pub use change::Change;
pub use debugging::Blameless;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use gmir_combine::{
    CombineError, CombineTarget, Combiner, Culprit, NoTarget, Observer, Profitability, RuleSet, Rules,
    UnknownRule,
};
use gmir_ir::{DataModel, Function, Inst, Signature, Verifier, VerifyError};
use gmir_legalize::{LegalizeError, Legalizer, Localizer, rematerialization_cost};
use gmir_targets::Target;

/// A transformation of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pass {
    /// Applies the rules until none fires. A legalized function stays legal.
    Combine,
    /// Copies constants and addresses to the blocks that use them.
    Localize,
    /// Rewrites every instruction into ones that the target has.
    Legalize,
}

impl Pass {
    /// Every pass.
    pub const ALL: &[Self] = &[Self::Combine, Self::Localize, Self::Legalize];

    /// Its name on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Combine => "combine",
            Self::Localize => "localize",
            Self::Legalize => "legalize",
        }
    }
}

/// Why a [`Pipeline`] stopped. A function that was valid still is, and means what it did.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The function was not valid.
    #[error(transparent)]
    Invalid(#[from] VerifyError),
    /// The rules are at fault.
    #[error(transparent)]
    Combine(#[from] CombineError),
    /// The target cannot do something in the function.
    #[error(transparent)]
    Legalize(#[from] Box<LegalizeError>),
    /// [Validation](Pipeline::with_validation) has found a wrong change.
    #[error(transparent)]
    Wrong(#[from] Box<Culprit>),
    /// The pipeline was to legalize, and has no target.
    #[error("legalizing needs a target")]
    NoTarget,
    /// The pipeline was to legalize for this triple or ABI, whose calls and libraries gmir does not know.
    #[error("cannot legalize for `{0}`, whose ABI gmir does not know")]
    UnknownAbi(String),
    /// The function was built for another machine, and would change its meaning on this one.
    #[error("`{0}` is for another byte order, pointer width or kind of boolean than the target's")]
    DataModel(String),
}

gmir_ir::debug_as_display!(Error);

/// A target, rules and a list of passes, with the memory that running them needs.
///
/// Keep one for each thread, and reuse it. A clone shares the rules and tables.
pub struct Pipeline {
    target: Option<Arc<dyn Target>>,
    variants: variants::Variants,
    passes: Vec<Pass>,
    verifier: Verifier,
    combiner: Combiner,
    localizer: Localizer,
    legalizer: Legalizer,
    watch: Option<Box<debugging::Watch>>,
}

impl Clone for Pipeline {
    fn clone(&self) -> Self {
        let watch = self.watch.as_ref().map(|watch| watch.restarted().into());
        Self { watch, ..Self::assemble(self.target.clone(), self.passes.clone(), self.combiner.clone()) }
    }
}

impl core::fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let target = self.target().map(Target::name);
        f.debug_struct("Pipeline")
            .field("target", &target)
            .field("passes", &self.passes)
            .finish_non_exhaustive()
    }
}

impl Default for Pipeline {
    fn default() -> Self {
        Self::new()
    }
}

impl Pipeline {
    /// A pipeline with no target, which only combines.
    pub fn new() -> Self {
        Self::assemble(None, [Pass::Combine].into(), Combiner::new(gmir_folds::standard_rules()))
    }

    /// A pipeline that combines, localizes, legalizes for `target`, and combines again.
    pub fn for_target(target: impl Target + 'static) -> Self {
        Self::for_shared_target(Arc::new(target))
    }

    /// As [`for_target`](Self::for_target), for a target that is chosen at run time.
    pub fn for_shared_target(target: Arc<dyn Target>) -> Self {
        let passes = [Pass::Combine, Pass::Localize, Pass::Legalize, Pass::Combine];
        let combiner = Combiner::new(target.rules().with(gmir_folds::standard_rules()));
        Self::assemble(Some(target), passes.into(), combiner)
    }

    fn assemble(target: Option<Arc<dyn Target>>, passes: Vec<Pass>, combiner: Combiner) -> Self {
        let (localizer, legalizer) = (Localizer::new(), Legalizer::new());
        let (variants, verifier) = Default::default();
        Self { target, variants, passes, verifier, combiner, localizer, legalizer, watch: None }
    }

    /// Runs these passes in place of the usual ones.
    pub fn with_passes(self, passes: impl IntoIterator<Item = Pass>) -> Self {
        Self { passes: passes.into_iter().collect(), ..self }
    }

    /// Tries `rules` before those that the pipeline has already.
    pub fn with_rules(self, rules: impl Rules) -> Self {
        let rules = RuleSet::new().with(rules).with(self.rules().clone());
        self.with_only_rules(rules)
    }

    /// Uses `rules` and no others.
    pub fn with_only_rules(self, rules: impl Rules) -> Self {
        Self { combiner: Combiner::new(rules), ..self }
    }

    /// Switches off the rule called `name`.
    pub fn without_rule(self, name: &str) -> Result<Self, UnknownRule> {
        let rules = self.rules().clone().without(name)?;
        Ok(self.with_only_rules(rules))
    }

    /// The target.
    pub fn target(&self) -> Option<&dyn Target> {
        self.target.as_deref()
    }

    /// The passes, in order.
    pub fn passes(&self) -> &[Pass] {
        &self.passes
    }

    /// The rules, in order.
    pub fn rules(&self) -> &RuleSet {
        self.combiner.rules()
    }

    /// Each rule's name, and how often this pipeline has applied it.
    pub fn rule_counts(&self) -> impl Iterator<Item = (&str, u64)> {
        self.combiner.counts()
    }

    /// An empty function with the target's data model, so that the builder makes pointers of the right width.
    pub fn new_function(&self, name: &str, signature: Signature) -> Function {
        let mut function = Function::new(name, signature);
        function.set_data_model(self.target().map(Target::data_model).unwrap_or_default());
        function
    }

    /// Verifies `function`, and runs every pass on it.
    pub fn run(&mut self, function: &mut Function) -> Result<(), Error> {
        self.verifier.verify(function)?;
        (0..self.passes.len()).try_for_each(|index| self.run_pass(self.passes[index], function))
    }

    /// Runs one pass on a function that is known to be valid.
    ///
    /// A function with the default data model takes the target's. Any other must be the target's already.
    pub fn run_pass(&mut self, pass: Pass, function: &mut Function) -> Result<(), Error> {
        if let Some(model) = self.target.as_ref().map(|target| target.data_model()) {
            if ![model, DataModel::default()].contains(function.data_model()) {
                return Err(Error::DataModel(function.name().into()));
            }
            function.set_data_model(model);
        }
        let Some(mut watch) = self.watch.take() else { return self.run_observed(pass, function, None) };
        let outcome = self.run_watched(&mut watch, pass, function);
        self.watch = Some(watch);
        outcome
    }

    fn run_observed(
        &mut self,
        pass: Pass,
        function: &mut Function,
        observer: Option<&mut Observer<'_>>,
    ) -> Result<(), Error> {
        let target = self.target.as_deref().map(|target| self.variants.of(target, function.settings()));
        match (pass, target) {
            (Pass::Combine, Some(target)) => {
                _ = self.combiner.run_observed(function, &ForCombiner(target), observer)?
            }
            (Pass::Combine, None) => _ = self.combiner.run_observed(function, &NoTarget, observer)?,
            (Pass::Localize, Some(target)) => {
                self.localizer.run(function, |function, inst| target.rematerialization_cost(function, inst));
            }
            (Pass::Localize, None) => self.localizer.run(function, rematerialization_cost),
            (Pass::Legalize, Some(target)) if let Some(abi) = target.unknown_abi() => {
                return Err(Error::UnknownAbi(abi.into()));
            }
            (Pass::Legalize, Some(target)) => {
                target.prepare(function);
                if function.left_to_llvm().is_none() {
                    self.legalizer.run(function, target.legality(), target.calling_convention())?;
                }
            }
            (Pass::Legalize, None) => return Err(Error::NoTarget),
        }
        Ok(())
    }
}

struct ForCombiner<'a>(&'a dyn Target);

impl CombineTarget for ForCombiner<'_> {
    fn is_legal(&self, function: &Function, inst: Inst) -> bool {
        self.0.legality().needs_no_step(function, inst)
    }

    fn profitability(&self) -> &dyn Profitability {
        self.0.profitability()
    }
}
