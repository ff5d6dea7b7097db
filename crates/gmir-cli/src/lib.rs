//! The `gmir` command. Each subcommand is a module with an `Args` and its `run`.

mod bisect;
mod check;
mod debugging;
mod graph;
mod input;
mod jobs;
mod legality;
mod opt;
mod output;
mod passes;
mod probe;
mod reduce;
mod rules;
mod run;
mod timers;
mod verify;

use clap::Parser;
use std::io::{self, Write};
use std::process::ExitCode;

/// Combines, legalizes and checks generic machine IR in LLVM's .mir format.
#[derive(Parser)]
#[command(name = "gmir", version)]
enum Command {
    Opt(opt::Args),
    Run(run::Args),
    Rules(rules::Args),
    Verify(verify::Args),
    Legality(legality::Args),
    Check(check::Args),
    Bisect(bisect::Args),
    Reduce(reduce::Args),
    Graph(graph::Args),
}

/// Runs the command that the process was started with, and gives its exit status.
pub fn main() -> ExitCode {
    env_logger::init_from_env(env_logger::Env::new().default_filter_or("warn"));
    let outcome = match Command::parse() {
        Command::Opt(args) => args.run(),
        Command::Run(args) => args.run(),
        Command::Rules(args) => args.run(),
        Command::Verify(args) => args.run(),
        Command::Legality(args) => args.run(),
        Command::Check(args) => args.run(),
        Command::Bisect(args) => args.run(),
        Command::Reduce(args) => args.run(),
        Command::Graph(args) => args.run(),
    };
    outcome.map_or_else(|error| report(&error), |()| ExitCode::SUCCESS)
}

fn report(error: &anyhow::Error) -> ExitCode {
    // Whoever closed the pipe has read all that they want.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let label = if error.is::<input::Located>() { "" } else { "error: " };
    // If standard error is closed too, the exit status is all that is left to say.
    let _ = writeln!(io::stderr(), "{label}{error:#}");
    ExitCode::FAILURE
}
