//! Long tests and benchmarks, run as `cargo xtask`. Each subcommand is a module with an `Args` and its `run`.

mod aarch64;
mod bench;
mod conformance;
mod fuzz;
mod growth;
mod jit;
mod latency;
mod mutants;
mod rediscover;
mod sources;
mod tools;
mod wasm;

use clap::Parser;
use std::process::ExitCode;

/// Long tests and benchmarks of gmir.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    Aarch64(aarch64::Args),
    Bench(bench::Args),
    Conformance(conformance::Args),
    Fuzz(fuzz::Args),
    Growth(growth::Args),
    Jit(jit::Args),
    Latency(latency::Args),
    Mutants(mutants::Args),
    Rediscover(rediscover::Args),
    Wasm(wasm::Args),
}

fn main() -> ExitCode {
    env_logger::init();
    let outcome = match Command::parse() {
        Command::Aarch64(args) => args.run(),
        Command::Bench(args) => args.run(),
        Command::Conformance(args) => args.run(),
        Command::Fuzz(args) => args.run(),
        Command::Growth(args) => args.run(),
        Command::Jit(args) => args.run(),
        Command::Latency(args) => args.run(),
        Command::Mutants(args) => args.run(),
        Command::Rediscover(args) => args.run(),
        Command::Wasm(args) => args.run(),
    };
    outcome
        .inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
