//! `gmir check`.

use crate::input::{Input, Loader};
use crate::jobs::Jobs;
use crate::json::Format;
use crate::passes::TargetOption;
use crate::run::{quoted, replay_options};
use crate::timers::Timers;
use anyhow::{Context, Result, bail, ensure};
use gmir::check::{Checker, Counterexample, Effort, Solver, Verdict, World};
use gmir::text::Document;
use serde_json::json;
use std::collections::HashMap;
use std::io::{self, Write};
use std::path::PathBuf;

/// Check that each function of AFTER does only what its namesake in BEFORE allows
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gmir opt scale.mir -o combined.mir
  gmir check scale.mir combined.mir")]
pub(crate) struct Args {
    /// The original .mir file
    before: PathBuf,
    /// The rewritten .mir file
    after: PathBuf,
    /// Fail unless every function is proved, which needs z3
    #[arg(long)]
    prove: bool,
    /// Only test, even if z3 is installed
    #[arg(long, conflicts_with = "prove")]
    no_solver: bool,
    /// How many edge and random inputs to try on each function
    #[arg(long, value_name = "N", default_value_t = Effort::THOROUGH.samples, value_parser = clap::value_parser!(u32).range(1..))]
    samples: u32,
    /// The work that z3 may spend on one query, in its own units
    #[arg(long, value_name = "N", default_value_t = Solver::DEFAULT_RESOURCE_LIMIT, value_parser = clap::value_parser!(u32).range(1..))]
    solver_limit: u32,
    #[command(flatten)]
    target: TargetOption,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    format: Format,
}

/// What is printed for one function.
struct Report {
    text: String,
    has_passed: bool,
}

/// What one thread keeps from function to function.
struct Worker<'a> {
    args: &'a Args,
    before: Loader<'a>,
    after: Loader<'a>,
    rewritten: &'a HashMap<&'a str, Document<'a>>,
    checker: Checker,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let (before, after, timers) =
            (Input::load(&self.before)?, Input::load(&self.after)?, Timers::default());
        let (original, rewritten) = (before.split()?, after.split()?);
        let data_model = self.target.data_model(original.triple());
        let rewritten: HashMap<_, _> =
            rewritten.documents().map(|document| (document.name(), document)).collect();
        let missing = if self.no_solver { None } else { Solver::start().err() };
        let missing = match missing {
            Some(error) if self.prove => return Err(error.into()),
            missing => missing,
        };

        let checker = || {
            let checker =
                Checker::new().with_effort(Effort::new(self.samples, Effort::THOROUGH.exhaustive_up_to));
            match (!self.no_solver && missing.is_none()).then(Solver::start) {
                Some(Ok(solver)) => checker.with_solver(solver.with_resource_limit(self.solver_limit)),
                _ => checker,
            }
        };
        let (mut checked, mut failed) = (0, 0);
        self.jobs.for_each(
            &original,
            || Worker {
                args: &self,
                before: Loader::new(&before, data_model, &timers),
                after: Loader::new(&after, data_model, &timers),
                rewritten: &rewritten,
                checker: checker(),
            },
            Worker::check,
            |report| {
                let Some(Report { text, has_passed }) = report else { return Ok(()) };
                (checked, failed) = (checked + 1, failed + usize::from(!has_passed));
                // A closed pipe must not hide a failed check from the exit status.
                match writeln!(io::stdout(), "{text}") {
                    Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                    written => written.context("cannot write standard output"),
                }
            },
        )?;
        ensure!(checked > 0, "{} has no function of generic machine IR", self.before.display());
        ensure!(failed == 0, "{failed} of {checked} function(s) did not pass");
        let Some(error) = missing else { return Ok(()) };
        let note = self
            .format
            .pick(|| format!("only tested: {error}"), || json!({ "only_tested": error.to_string() }));
        Ok(writeln!(io::stdout(), "{note}")?)
    }
}

impl Worker<'_> {
    fn check(&mut self, document: Document<'_>) -> Result<Option<Report>> {
        if self.before.load(document)?.is_none() {
            return Ok(None);
        }
        let (name, path) = (document.name(), self.args.after.display().to_string());
        if self
            .rewritten
            .get(name)
            .map(|&namesake| self.after.load(namesake))
            .transpose()?
            .flatten()
            .is_none()
        {
            bail!("{path} has no function `{name}` of generic machine IR");
        }
        let (verdict, summary, replay) = match self.checker.check(&self.before.function, &self.after.function)
        {
            Ok(Verdict::Refuted(counterexample)) => {
                ("refuted", format!("refuted: {counterexample}"), Some(self.replay(&path, *counterexample)))
            }
            Ok(Verdict::Proved) => ("proved", Verdict::Proved.to_string(), None),
            Ok(nothing @ Verdict::NotChecked(_)) => ("not checked", nothing.to_string(), None),
            Ok(tested) => ("tested", tested.to_string(), None),
            Err(stop) => {
                let instruction = stop
                    .instruction
                    .map(|text| {
                        format!(
                            "
    {text}"
                        )
                    })
                    .unwrap_or_default();
                ("not checked", format!("not checked: {}{instruction}", stop.reason), None)
            }
        };
        let has_passed = verdict == "proved" || verdict == "tested" && !self.args.prove;
        let text = self.args.format.pick(
            || format!("{name}: {summary}{}", replay.as_ref().map(|line| format!("
    {line}")).unwrap_or_default()),
            || json!({ "function": name, "verdict": verdict, "passed": has_passed, "summary": summary, "replay": replay }),
        );
        Ok(Some(Report { text, has_passed }))
    }

    /// The command that shows `counterexample` on the rewritten function.
    fn replay(&self, path: &str, mut counterexample: Counterexample) -> String {
        // Outside a world, the module's signature would decide where the arguments go.
        if self.after.function.signature().is_none() {
            counterexample.world.get_or_insert_with(World::default);
        }
        let options = replay_options(&counterexample) + &self.args.target.as_typed();
        format!("gmir run {} --fn {}{options}", quoted(path), quoted(self.after.function.name()))
    }
}
