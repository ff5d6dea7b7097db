//! The command `gmir-wasm`.

use anyhow::{Context, ensure};
use clap::Parser;
use gmir::jit::Tools;
use gmir_wasm::{Bounds, Options, Store, Tally, Value, run_script};
use std::io::{Write, stdout};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

/// Compiles and runs WebAssembly 2.0 with gmir.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Calls a function that a module exports, and prints its results.
    Run(Run),
    /// Runs test scripts.
    Wast {
        #[arg(required = true, value_name = "FILE.wast")]
        files: Vec<PathBuf>,
        /// How an access is kept within its memory.
        #[arg(long, value_enum, default_value_t)]
        bounds: Bounds,
    },
}

#[derive(clap::Args)]
struct Run {
    #[arg(value_name = "FILE.wasm")]
    file: PathBuf,
    /// The function to call.
    #[arg(long, value_name = "NAME")]
    invoke: String,
    /// Its arguments, as decimal numbers.
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    args: Vec<String>,
    /// How an access is kept within its memory.
    #[arg(long, value_enum, default_value_t)]
    bounds: Bounds,
    /// How many threads compile. By default, one for each core.
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Prints how long instantiating and running have taken.
    #[arg(long)]
    time: bool,
    /// Names the functions to perf and gdb.
    #[arg(long)]
    tools: bool,
}

fn run(Run { file, invoke, args, bounds, jobs, time, tools }: Run) -> anyhow::Result<bool> {
    let bytes = std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let jobs = jobs.map_or_else(std::thread::available_parallelism, Ok)?;
    let tools = if tools { Tools::all() } else { Tools::default() };

    let start = Instant::now();
    let mut store = Store::new(Options { bounds, jobs, stubs_unknown_imports: true, tools })?;
    let instance = store.instantiate(&bytes)?;
    let compiling = start.elapsed();

    let params = instance.function_type(&invoke)?.params();
    ensure!(params.len() == args.len(), "`{invoke}` takes {} arguments, not {}", params.len(), args.len());
    let parse =
        |(&ty, text): (_, &String)| Value::parse(ty, text).with_context(|| format!("`{text}` is no {ty}"));
    let arguments = params.iter().zip(&args).map(parse).collect::<Result<Vec<_>, _>>()?;
    let start = Instant::now();
    let results = store.invoke(&instance, &invoke, &arguments);
    if time {
        eprintln!("compile {:.4} s\nrun {:.4} s", compiling.as_secs_f64(), start.elapsed().as_secs_f64());
    }
    results?.iter().try_for_each(|result| writeln!(stdout(), "{result}"))?;
    Ok(true)
}

fn wast(files: &[PathBuf], bounds: Bounds) -> anyhow::Result<bool> {
    let mut tally = Tally::default();
    for file in files {
        let text =
            std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
        run_script(&file.to_string_lossy(), &text, Options { bounds, ..Options::default() }, &mut tally)?;
    }
    writeln!(stdout(), "{tally}")?;
    Ok(tally.failures.is_empty())
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Run(options) => run(options),
        Command::Wast { files, bounds } => wast(&files, bounds),
    };
    match outcome.inspect_err(|error| eprintln!("error: {error:#}")) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) | Err(_) => ExitCode::FAILURE,
    }
}
