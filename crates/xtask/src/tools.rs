//! Running other programs, and keeping what they make.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub(crate) fn run(command: &mut Command) -> Result<Output> {
    let output = command.output().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(output)
}

/// Builds the `gmir` command beside this program, and gives its path.
pub(crate) fn build_gmir() -> Result<PathBuf> {
    run(Command::new(env!("CARGO")).args(["build", "--release", "--package", "gmir-cli"]))?;
    Ok(std::env::current_exe()?.with_file_name("gmir"))
}

/// `file`, which `make` writes unless it is there. A failure leaves no such file.
pub(crate) fn cached(file: PathBuf, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    if !file.exists() {
        let partial = file.with_added_extension("partial");
        file.parent().map_or(Ok(()), fs::create_dir_all)?;
        make(&partial)?;
        fs::rename(partial, &file)?;
    }
    Ok(file)
}
