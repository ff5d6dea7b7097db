//! `gmir verify`.

use crate::input::{Input, Loader};
use crate::jobs::Jobs;
use crate::passes::TargetOption;
use crate::timers::Timers;
use anyhow::Result;
use std::path::PathBuf;

/// Check that every function of a file is well formed
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The .mir file, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    target: TargetOption,
    #[command(flatten)]
    jobs: Jobs,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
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
