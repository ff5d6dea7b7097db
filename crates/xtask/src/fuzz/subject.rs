//! One target's pipeline, and the ways in which it can fail.

use super::tally::Tally;
use anyhow::Result;
use gmir::check::{Checker, Effort, Verdict};
use gmir::combine::CombineError;
use gmir::ir::DataModel;
use gmir::legalize::Legalizer;
use gmir::{Error, Function, Inst, Pass, Pipeline, RuleSet, targets};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Changes to the default features, which the targets are tried with as well.
const VARIANTS: &[(&str, &str)] = &[
    ("aarch64", "+fullfp16,-lse"),
    ("riscv64", "+zbb"),
    ("riscv32", "-m,-a,-d,-f"),
    ("x86_64", "+popcnt,+lzcnt,+bmi,+sse4.1,+fma"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Mismatch,
    Panic,
    OutOfFuel,
    /// A second run of the combiner finds more.
    Unfinished,
    /// A pass refused its input, or left something invalid or illegal.
    Error,
}

pub(super) struct Failure {
    pub(super) kind: Kind,
    /// It is `None` for native code.
    pub(super) pass: Option<Pass>,
    /// What the pass was given.
    pub(super) input: Box<Function>,
    message: String,
}

/// Compiles a function and calls it on the inputs of a seed. It gives how many calls were right.
type NativeCheck = dyn FnMut(&Function, u64) -> Result<u32, (Kind, String)>;

pub(super) struct Subject {
    /// What chooses the target on the command line.
    options: String,
    pub(super) pipeline: Pipeline,
    pub(super) combines_twice: bool,
    /// It stands in for the pipeline's own, to record its steps.
    legalizer: Legalizer,
    native: Option<Box<NativeCheck>>,
}

impl Subject {
    pub(super) fn new(options: String, pipeline: Pipeline) -> Self {
        let mut legalizer = Legalizer::new();
        legalizer.record_steps(true);
        Self { options, pipeline, combines_twice: false, legalizer, native: None }
    }

    pub(super) fn with_native(self, check: Box<NativeCheck>) -> Self {
        Self { native: Some(check), ..self }
    }

    /// Each target, and no target.
    pub(super) fn all() -> Result<Vec<Self>> {
        let mut subjects = vec![Self::new(String::new(), Pipeline::new())];
        for (name, features) in targets::names().map(|name| (name, "")).chain(VARIANTS.iter().copied()) {
            let pipeline = Pipeline::for_shared_target(targets::lookup(name, features)?.into());
            subjects.push(Self::new(format!(" --target {name} --features '{features}'"), pipeline));
        }
        Ok(subjects)
    }

    pub(super) fn rules(&self) -> &RuleSet {
        self.pipeline.rules()
    }

    pub(super) fn data_model(&self) -> DataModel {
        self.pipeline.target().map_or_else(DataModel::default, |target| target.data_model())
    }

    /// Runs `passes`, and checks each against its own input.
    pub(super) fn test(
        &mut self,
        function: &Function,
        passes: &[Pass],
        seed: u64,
        tally: &mut Tally,
    ) -> Result<(), Failure> {
        let has_target = self.pipeline.target().is_some();
        let (mut before, mut is_first) = (function.clone(), true);
        tally.count_function(function);
        for &pass in passes.iter().filter(|&&pass| has_target || pass != Pass::Legalize) {
            let mut after = before.clone();
            let outcome = guarded(|| {
                self.run(pass, &mut after, tally)?;
                match Checker::for_generated(seed).check(&before, &after) {
                    Ok(Verdict::Refuted(counterexample)) => Err((Kind::Mismatch, counterexample.to_string())),
                    Ok(verdict) => self.check_is_finished(pass, &after).map(|()| verdict),
                    Err(stop) => Err((Kind::Error, stop.to_string())),
                }
            });
            match outcome {
                Ok(Verdict::Tested(testing) | Verdict::NotChecked(testing)) if is_first => {
                    tally.count_runs(&testing)
                }
                Ok(_) => {}
                Err((kind, message)) => {
                    return Err(Failure { kind, pass: Some(pass), input: before.into(), message });
                }
            }
            (before, is_first) = (after, false);
        }
        if let Some(check) = &mut self.native {
            let failure =
                |(kind, message)| Failure { kind, pass: None, input: function.clone().into(), message };
            tally.native_calls += u64::from(guarded(|| check(function, seed)).map_err(failure)?);
        }
        Ok(())
    }

    fn run(&mut self, pass: Pass, function: &mut Function, tally: &mut Tally) -> Result<(), (Kind, String)> {
        let outcome = match self.pipeline.target().filter(|_| pass == Pass::Legalize) {
            Some(target) => {
                let outcome = self.legalizer.run(function, target.legality(), None);
                self.legalizer.steps().for_each(|(query, step)| tally.count_step(query.opcode, step));
                outcome.map_err(Error::from)
            }
            None => self.pipeline.run_pass(pass, function),
        };
        outcome.map_err(|error| match error {
            Error::Combine(CombineError::OutOfFuel { .. }) => (Kind::OutOfFuel, error.to_string()),
            _ => (Kind::Error, error.to_string()),
        })?;
        self.illegal_inst(function).map_or(Ok(()), |inst| {
            let (opcode, text) = (function.opcode(inst), function.inst_to_string(inst));
            Err((Kind::Error, format!("it leaves an illegal {opcode}\n  {text}")))
        })
    }

    fn check_is_finished(&mut self, pass: Pass, function: &Function) -> Result<(), (Kind, String)> {
        if pass != Pass::Combine || !self.combines_twice {
            return Ok(());
        }
        let mut again = function.clone();
        self.pipeline.run_pass(pass, &mut again).map_err(|error| (Kind::Error, error.to_string()))?;
        let (once, twice) = (function.to_string(), again.to_string());
        let changed = once.lines().zip(twice.lines()).find(|(once, twice)| once != twice);
        changed.map_or(Ok(()), |(line, _)| {
            let opcode = line.split_whitespace().find(|word| word.starts_with("G_")).unwrap_or("a block");
            Err((Kind::Unfinished, format!("a second run changes {opcode}\n{line}")))
        })
    }

    /// What is not legal in a function that says it has been legalized.
    pub(super) fn illegal_inst(&self, function: &Function) -> Option<Inst> {
        let table = self.pipeline.target().filter(|_| function.is_legalized())?.legality();
        function.all_insts().find(|&inst| !table.is_legal(function, inst))
    }

    /// A line that is the same for most failures that have one cause.
    pub(super) fn cause(&self, failure: &Failure, seed: u64) -> String {
        let detail = match (failure.kind, failure.pass) {
            (Kind::Mismatch, Some(Pass::Combine)) => self.guilty_rule(&failure.input, seed),
            (Kind::Mismatch, _) => format!("at seed {seed}"),
            _ => failure.message.lines().next().unwrap_or_default().replace(failure.input.name(), "…"),
        };
        format!("{:?} in `{}`: {detail}", failure.kind, failure.pass.map_or("native code", Pass::name))
    }

    fn guilty_rule(&self, input: &Function, seed: u64) -> String {
        let mut pipeline = self.pipeline.clone().with_validation(move |change| {
            let fault = |mut checker: Checker| {
                Some(checker.check(change.before, change.after).ok()?.counterexample()?.to_string())
            };
            let harder = Effort::new(100, 0);
            fault(Checker::for_generated(seed))
                .or_else(|| fault(Checker::for_generated(seed).with_effort(harder)))
        });
        match pipeline.run_pass(Pass::Combine, &mut input.clone()) {
            Err(Error::Wrong(culprit)) => culprit.rule.unwrap_or_else(|| "the driver".into()),
            _ => format!("no single rewrite, at seed {seed}"),
        }
    }

    pub(super) fn describe(&self, failure: &Failure) -> String {
        format!(
            "# --passes {}{}\n# {}",
            failure.pass.map_or("combine", Pass::name),
            self.options,
            failure.message.replace('\n', "\n# ")
        )
    }
}

/// Makes a failure of a panic.
fn guarded<T>(work: impl FnOnce() -> Result<T, (Kind, String)>) -> Result<T, (Kind, String)> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err((Kind::Panic, message.unwrap_or("it panicked").into()))
    })
}
