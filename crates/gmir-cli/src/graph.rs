//! `gmir graph`.

use crate::input::{Input, Loader};
use crate::output::Output;
use crate::passes::{PassList, Plan, TargetOption};
use crate::timers::Timers;
use anyhow::{Result, ensure};
use std::path::PathBuf;

/// Write control-flow graphs for Graphviz
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gmir graph scale.mir --passes combine -o scale.dot")]
pub(crate) struct Args {
    /// The .mir file, or `-` for standard input
    file: PathBuf,
    /// The function to draw [default: each one]
    #[arg(long = "fn", value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    target: TargetOption,
    /// The passes to run first, separated by commas, or `none`
    #[arg(long, value_name = "LIST", default_value = "none")]
    passes: PassList,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let (input, timers) = (Input::load(&self.file)?, Timers::default());
        let file = input.split()?;
        let mut runner = Plan::new(&self.passes, &self.target, file.triple())?.runner();
        let mut loader = Loader::new(&input, self.target.data_model(file.triple()), &timers);
        let (mut output, mut has_drawn) = (Output::open(self.output.as_deref())?, false);
        for document in file.documents() {
            let is_wanted = self.function.as_ref().is_none_or(|name| name == document.name());
            if is_wanted && let Some(origin) = loader.load(document)? {
                runner.run(&mut loader.function, &origin, &timers).map_err(|error| input.report(&error))?;
                output.write(&loader.function.to_graphviz())?;
                has_drawn = true;
            }
        }
        let name = self.function.map(|name| format!(" `{name}`")).unwrap_or_default();
        ensure!(has_drawn, "{} has no function{name} of generic machine IR", self.file.display());
        output.commit()
    }
}
