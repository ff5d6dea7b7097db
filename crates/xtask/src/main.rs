//! Long tests and benchmarks, run as `cargo xtask`. Each subcommand is a module with an `Args` and its `run`.

mod fuzz;
mod growth;

use clap::Parser;
use std::process::ExitCode;

/// Long tests and benchmarks of gmir.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    Fuzz(fuzz::Args),
    Growth(growth::Args),
}

fn main() -> ExitCode {
    env_logger::init();
    let outcome = match Command::parse() {
        Command::Fuzz(args) => args.run(),
        Command::Growth(args) => args.run(),
    };
    outcome
        .inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
