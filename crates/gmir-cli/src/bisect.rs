//! `gmir bisect`.

use crate::debugging::RuleOptions;
use crate::input::{Input, Loader};
use crate::passes::{PassList, Plan, TargetOption};
use crate::probe::Probe;
use crate::timers::Timers;
use anyhow::Result;
use gmir::Pipeline;
use std::io::{self, Write};
use std::path::PathBuf;

/// Find the rewrite after which a command fails on the output of `gmir opt`
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gmir bisect scale.mir -- grep G_SELECT")]
pub(crate) struct Args {
    /// The .mir file, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    target: TargetOption,
    /// The passes to run, separated by commas
    #[arg(long, value_name = "LIST", default_value = "combine")]
    passes: PassList,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    probe: Probe,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let (input, timers) = (Input::load(&self.file)?, Timers::default());
        let file = input.split()?;
        let plan = Plan::new(&self.passes, &self.target, file.triple())?;
        let mut loader = Loader::new(&input, self.target.data_model(file.triple()), &timers);
        let mut passes = |pipeline: &mut Pipeline| -> Result<bool> {
            let mut text = String::new();
            file.write_module(&mut text);
            for document in file.documents() {
                let Some(origin) = loader.load(document)? else {
                    document.write_unchanged(&mut text);
                    continue;
                };
                // A rewrite may well be guilty of making a later pass fail.
                if let Err(error) = pipeline.run(&mut loader.function) {
                    log::info!("{error}");
                    return Ok(false);
                }
                origin.write(&mut text, &loader.function);
            }
            Ok(self.probe.failure_on(&text)?.is_none())
        };

        let mut outcome = Ok(());
        let pipeline = self.rules.apply(plan.into_pipeline())?;
        let culprit = pipeline.bisect(|pipeline| {
            outcome.is_err() || passes(pipeline).map_err(|error| outcome = Err(error)) != Ok(false)
        });
        outcome?;
        Ok(writeln!(io::stdout(), "{}", culprit?)?)
    }
}
