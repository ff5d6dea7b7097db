//! `gmir completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use std::io::{self, Write};

/// Print a script that completes gmir's arguments in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gmir completions bash > gmir.bash")]
pub(crate) struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        // The generator panics if it cannot write.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Command::command(), "gmir", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
