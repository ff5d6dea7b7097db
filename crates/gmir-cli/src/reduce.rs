//! `gmir reduce`.

use crate::input::{Input, Loader};
use crate::output::Output;
use crate::passes::TargetOption;
use crate::probe::{Failure, Probe};
use crate::timers::Timers;
use anyhow::{Context, Result};
use gmir::ir::Function;
use std::path::PathBuf;

/// Shrink a file for as long as a command still fails on it in the same way
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gmir reduce scale.mir -o small.mir -- sh -c '! grep G_MUL {}'")]
pub(crate) struct Args {
    /// The .mir file, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    target: TargetOption,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    probe: Probe,
}

/// The smallest file that is known to fail.
struct Reduction<'a> {
    probe: &'a Probe,
    failure: Failure,
    module: String,
    /// The text of each function, which is empty once it has been dropped.
    functions: Vec<String>,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let (input, timers) = (Input::load(&self.file)?, Timers::default());
        let (file, mut output) = (input.split()?, Output::open(self.output.as_deref())?);
        let module = written(|text| file.write_module(text));
        let functions: Vec<_> =
            file.documents().map(|document| written(|text| document.write_unchanged(text))).collect();
        let failure = self.probe.failure_on(&(module.clone() + &functions.concat()))?;
        let failure =
            failure.context("the command does not fail on this file, so there is nothing to reduce")?;

        let mut reduction = Reduction { probe: &self.probe, failure, module, functions };
        reduction.drop_functions()?;
        let mut loader = Loader::new(&input, self.target.data_model(file.triple()), &timers);
        for (index, document) in file.documents().enumerate() {
            if !reduction.functions[index].is_empty()
                && let Some(origin) = loader.load(document)?
            {
                reduction.shrink(index, &loader.function, |function| {
                    written(|text| origin.write(text, function))
                })?;
            }
        }
        output.write(&reduction.text())?;
        output.commit()
    }
}

fn written(write: impl FnOnce(&mut String)) -> String {
    let mut text = String::new();
    write(&mut text);
    text
}

impl Reduction<'_> {
    fn text(&self) -> String {
        self.module.clone() + &self.functions.concat()
    }

    /// Gives the functions at `indices` this text, and keeps that if the command still fails.
    fn try_replacing(&mut self, indices: &[usize], text: &str) -> Result<bool> {
        let old: Vec<_> =
            indices.iter().map(|&index| std::mem::replace(&mut self.functions[index], text.into())).collect();
        let is_empty = self.functions.iter().all(String::is_empty);
        let still_fails = !is_empty && self.probe.failure_on(&self.text())? == Some(self.failure);
        if !still_fails {
            indices.iter().zip(old).for_each(|(&index, old)| self.functions[index] = old);
        }
        Ok(still_fails)
    }

    /// Tries without each half of the functions, then without each quarter, and so on.
    fn drop_functions(&mut self) -> Result<()> {
        let mut run = self.functions.len() / 2;
        while run > 0 {
            let left: Vec<_> =
                (0..self.functions.len()).filter(|&index| !self.functions[index].is_empty()).collect();
            for some in left.chunks(run) {
                self.try_replacing(some, "")?;
            }
            run /= 2;
        }
        Ok(())
    }

    fn shrink(
        &mut self,
        index: usize,
        function: &Function,
        write: impl Fn(&Function) -> String,
    ) -> Result<()> {
        let mut outcome = Ok(());
        gmir::check::reduce(function, |candidate| {
            log::info!("`{}`: trying {} instructions", candidate.name(), candidate.all_insts().count());
            outcome.is_ok()
                && self.try_replacing(&[index], &write(candidate)).map_err(|error| outcome = Err(error))
                    == Ok(true)
        });
        outcome
    }
}
