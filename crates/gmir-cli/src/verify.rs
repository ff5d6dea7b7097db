//! `gmir verify`.

use crate::input::{Input, Loader, Located};
use crate::jobs::Jobs;
use crate::json::Format;
use crate::passes::TargetOption;
use crate::timers::Timers;
use anyhow::Result;
use serde_json::json;
use std::io::{self, Write};
use std::path::PathBuf;

/// Check that every function of a file is well formed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gmir verify scale.mir")]
pub(crate) struct Args {
    /// The .mir file, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    target: TargetOption,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let outcome = self.verify();
        let report = match outcome.as_ref().map_err(anyhow::Error::downcast_ref) {
            Ok(()) => json!({ "valid": true }),
            Err(Some(Located { error, .. })) => {
                json!({ "valid": false, "line": error.line(), "column": error.column(), "message": error.message() })
            }
            Err(None) => return outcome,
        };
        let written = if self.format.json { writeln!(io::stdout(), "{report}") } else { Ok(()) };
        outcome.and(written.map_err(Into::into))
    }

    fn verify(&self) -> Result<()> {
        let (input, timers) = (Input::load_with(&self.file, self.jobs.threads())?, Timers::default());
        let file = input.split()?;
        let data_model = self.target.data_model(file.triple());
        self.jobs.for_each(
            &file,
            || Loader::new(&input, data_model, &timers),
            |loader, document| loader.load(document).map(drop),
            Ok,
        )
    }
}
