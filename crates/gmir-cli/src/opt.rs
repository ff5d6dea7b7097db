//! `gmir opt`.

use crate::debugging::Debugging;
use crate::input::{Input, Loader};
use crate::jobs::Jobs;
use crate::json::Format;
use crate::output::Output;
use crate::passes::{PassList, Plan, Runner, TargetOption};
use crate::timers::Timers;
use anyhow::Result;
use gmir::text::{Document, MirFile};
use serde_json::{Map, Value, json};
use std::io::{self, Write};
use std::path::PathBuf;

/// Run passes over every function of a file, and write the result
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gmir opt scale.mir
  gmir opt scale.mir --target aarch64 --passes combine,legalize -o legal.mir
  gmir opt scale.mir --time-passes --count-rules --json")]
pub(crate) struct Args {
    /// The .mir file, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    target: TargetOption,
    /// The passes to run, separated by commas, or `none`
    #[arg(long, value_name = "LIST", default_value = "combine")]
    passes: PassList,
    /// The file to write, which is replaced only if all goes well [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    jobs: Jobs,
    /// Print the seconds spent in each pass to standard error
    #[arg(long)]
    time_passes: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    debugging: Debugging,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let timers = Timers::new(self.time_passes);
        let input = timers.time("read", || Input::load_with(&self.file, self.jobs.threads()))?;
        let file = timers.time("read", || input.split())?;
        let data_model = self.target.data_model(file.triple());
        let plan = Plan::new(&self.passes, &self.target, file.triple())?;
        let plan = Plan::from(self.debugging.apply(plan.into_pipeline())?);

        let mut output = Output::open(self.output.as_deref())?;
        let parts: Vec<_> =
            [Part::Module(&file)].into_iter().chain(file.documents().map(Part::Function)).collect();
        let new_worker = || Worker {
            input: &input,
            timers: &timers,
            loader: Loader::new(&input, data_model, &timers),
            runner: plan.runner(),
        };
        let mut deliver = |text: String| timers.time("write", || output.write(&text));
        if self.debugging.needs_one_job() {
            let mut worker = new_worker();
            let outcome = parts.into_iter().try_for_each(|part| deliver(worker.rewrite(part)?));
            if let Some(counts) = self.debugging.rule_counts(worker.runner.pipeline()) {
                self.report("rule_counts", &counts, |rule, count| format!("{count:>8} {rule}"))?;
            }
            outcome?;
        } else {
            self.jobs.for_each_of(parts.into_iter(), new_worker, Worker::rewrite, deliver)?;
        }
        timers.time("write", || output.commit())?;
        let Some(mut seconds) = timers.seconds() else { return Ok(()) };
        // The module is written before any pass has run.
        seconds.sort_by_key(|&(stage, _)| stage == "write");
        self.report("seconds", &seconds, |stage, time| format!("{stage} {time:.6} s"))
    }

    /// Prints one kind of statistics to standard error.
    fn report<T: Copy + Into<Value>>(
        &self,
        kind: &str,
        rows: &[(&str, T)],
        line: fn(&str, T) -> String,
    ) -> Result<()> {
        if self.format.json {
            let rows: Map<_, _> = rows.iter().map(|&(name, figure)| (name.into(), figure.into())).collect();
            return Ok(writeln!(io::stderr(), "{}", json!({ kind: rows }))?);
        }
        Ok(rows.iter().try_for_each(|&(name, figure)| writeln!(io::stderr(), "{}", line(name, figure)))?)
    }
}

/// One task. Copying a large module takes as long as many functions, so it does not hold them up.
enum Part<'a> {
    Module(&'a MirFile<'a>),
    Function(Document<'a>),
}

/// What one thread keeps from function to function.
struct Worker<'a> {
    input: &'a Input,
    timers: &'a Timers,
    loader: Loader<'a>,
    runner: Runner,
}

impl Worker<'_> {
    fn rewrite(&mut self, part: Part<'_>) -> Result<String> {
        match part {
            Part::Module(file) => {
                let mut text = String::new();
                self.timers.time("write", || file.write_module(&mut text));
                Ok(text)
            }
            Part::Function(document) => self.rewrite_function(document),
        }
    }

    fn rewrite_function(&mut self, document: Document<'_>) -> Result<String> {
        let mut text = String::with_capacity(document.size());
        let Some(origin) = self.loader.load(document)? else {
            match self.runner.pipeline().passes().contains(&gmir::Pass::Legalize) {
                true => document.write_for_selector(&mut text),
                false => document.write_unchanged(&mut text),
            }
            return Ok(text);
        };
        let function = &mut self.loader.function;
        self.runner.run(function, &origin, self.timers).map_err(|error| self.input.report(&error))?;
        if let Some(reason) = function.left_to_llvm() {
            writeln!(
                io::stderr(),
                "warning: `{}` is left to llc: {reason} are out of scope",
                function.name()
            )?;
        }
        self.timers.time("write", || origin.write(&mut text, function));
        Ok(text)
    }
}
