//! The `gmir` command. Each subcommand is a module with an `Args` and its `run`.
//!
//! It uses only the public API of `gmir`. This library is there for the tests, and is no API itself.

mod bisect;
mod check;
mod completions;
mod debugging;
mod graph;
mod input;
mod jobs;
mod json;
mod legality;
mod opt;
mod output;
mod passes;
mod probe;
mod reduce;
mod rules;
mod run;
mod suggest;
mod timers;
mod verify;

use clap::Parser;
use clap::builder::styling::{AnsiColor, Style};
use std::io::{self, Write};
use std::process::ExitCode;

const ERROR_STYLE: Style = AnsiColor::BrightRed.on_default().bold();

/// Combines, legalizes and checks generic machine IR in LLVM's .mir format.
#[derive(Parser)]
#[command(name = "gmir", version, after_help = "`gmir help COMMAND` gives its options and examples.")]
enum Command {
    Opt(opt::Args),
    Run(run::Args),
    Rules(rules::Args),
    Suggest(suggest::Args),
    Verify(verify::Args),
    Legality(legality::Args),
    Check(check::Args),
    Bisect(bisect::Args),
    Reduce(reduce::Args),
    Graph(graph::Args),
    Completions(completions::Args),
}

/// Runs the command that the process was started with, and gives its exit status.
pub fn main() -> ExitCode {
    env_logger::init_from_env(env_logger::Env::new().default_filter_or("warn"));
    let outcome = match Command::parse() {
        Command::Opt(args) => args.run(),
        Command::Run(args) => args.run(),
        Command::Rules(args) => args.run(),
        Command::Suggest(args) => args.run(),
        Command::Verify(args) => args.run(),
        Command::Legality(args) => args.run(),
        Command::Check(args) => args.run(),
        Command::Bisect(args) => args.run(),
        Command::Reduce(args) => args.run(),
        Command::Graph(args) => args.run(),
        Command::Completions(args) => args.run(),
    };
    outcome.map_or_else(|error| report(&error), |()| ExitCode::SUCCESS)
}

fn report(error: &anyhow::Error) -> ExitCode {
    // Whoever closed the pipe has read all that they want.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let has_colour = anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never;
    let text = match error.downcast_ref::<input::Located>() {
        Some(located) if has_colour && error.chain().len() == 1 => located.error.render_styled(&located.path),
        Some(_) => format!("{error:#}"),
        None if has_colour => format!("{ERROR_STYLE}error{ERROR_STYLE:#}: {error:#}"),
        None => format!("error: {error:#}"),
    };
    // If standard error is closed too, the exit status is all that is left to say.
    let _ = writeln!(io::stderr(), "{text}");
    ExitCode::FAILURE
}
