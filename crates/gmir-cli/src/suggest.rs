//! `gmir suggest`

use crate::input::{Input, Loader};
use crate::json::Format;
use crate::passes::{PassList, Plan, TargetOption};
use crate::timers::Timers;
use anyhow::Result;
use gmir::check::Solver;
use gmir::suggest::{Report, Suggester, Suggestion};
use gmir::{Pass, Pipeline};
use indicatif::ProgressBar;
use serde_json::json;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Find, prove and print rules for what combining leaves of some files
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gmir suggest scale.mir
  gmir suggest scale.mir --without mul_by_pow2 --time-limit 60 --json")]
pub(crate) struct Args {
    /// The .mir files, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    target: TargetOption,
    /// Rules to switch off first, separated by commas
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    without: Vec<String>,
    /// How long to search for
    #[arg(long, value_name = "SECONDS", default_value_t = Suggester::DEFAULT_TIME_LIMIT.as_secs())]
    time_limit: u64,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let mut suggester = Suggester::new().with_time_limit(Duration::from_secs(self.time_limit));
        self.files.iter().try_for_each(|path| self.collect(path, &mut suggester))?;
        match Solver::start() {
            Ok(solver) => {
                suggester = suggester.with_solver(solver.with_resource_limit(Suggester::RESOURCE_LIMIT))
            }
            Err(error) => writeln!(io::stderr(), "these rules are only tested: {error}")?,
        }

        let bar = ProgressBar::no_length();
        let Report { suggestions, expressions, searched, .. } = suggester.suggest(|done, all| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
        });
        bar.finish_and_clear();
        for suggestion in &suggestions {
            writeln!(
                io::stdout(),
                "{}",
                self.format.pick(|| suggestion.to_string(), || to_json(suggestion))
            )?;
        }
        Ok(writeln!(
            io::stderr(),
            "{} rules from {searched} of {expressions} expressions",
            suggestions.len()
        )?)
    }

    fn collect(&self, path: &Path, suggester: &mut Suggester) -> Result<()> {
        let (input, timers) = (Input::load(path)?, Timers::new(false));
        let file = input.split()?;
        let pipeline =
            Plan::new(&PassList(vec![Pass::Combine]), &self.target, file.triple())?.into_pipeline();
        let pipeline: Pipeline =
            self.without.iter().try_fold(pipeline, |pipeline, name| pipeline.without_rule(name))?;
        let (mut runner, mut loader) = (
            Plan::from(pipeline).runner(),
            Loader::new(&input, self.target.data_model(file.triple()), &timers),
        );
        for document in file.documents() {
            if let Some(origin) = loader.load(document)? {
                runner.run(&mut loader.function, &origin, &timers).map_err(|error| input.report(&error))?;
                suggester.collect(&loader.function);
            }
        }
        Ok(())
    }
}

fn to_json(
    Suggestion { name, rule, count, weight, proved_widths, example, .. }: &Suggestion,
) -> serde_json::Value {
    json!({
        "name": name,
        "rule": rule,
        "count": count,
        "weight": weight,
        "verdict": if proved_widths.is_empty() { "tested" } else { "proved" },
        "proved_widths": proved_widths,
        "before": gmir::text::function_to_string(&example[0]),
        "after": gmir::text::function_to_string(&example[1]),
    })
}
