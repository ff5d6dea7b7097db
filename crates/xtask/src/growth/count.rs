//! How many machine instructions each stage runs. Valgrind counts them, so a busy machine changes nothing.

use super::measure::{Compiler, STAGES};
use crate::tools::run;
use anyhow::{Context, Result};
use std::fs::read_to_string;
use std::path::PathBuf;
use std::process::Command;

pub(super) type Counts = [f64; STAGES.len()];

/// The counts for each of `files`. The first is also compiled beforehand, to fill the tables that are made lazily.
pub(super) fn counts(files: &[PathBuf], target: &str) -> Result<Vec<Counts>> {
    let scratch = tempfile::tempdir()?;
    let profile = scratch.path().join("profile");
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--tool=callgrind", "--dump-after=xtask::growth::count::end_part"]);
    valgrind.arg(format!("--callgrind-out-file={}", profile.display())).arg(std::env::current_exe()?);
    run(valgrind.args(["growth", "--target", target, "--count"]).args(&files[..1]).args(files))?;

    let total = |part: usize| -> Result<f64> {
        let text =
            read_to_string(profile.with_extension(part.to_string())).context("valgrind missed a stage")?;
        Ok(text.lines().find_map(|line| line.strip_prefix("totals: ")).context("it has no total")?.parse()?)
    };
    // Parts are numbered from 1, and each file has one before its first stage.
    let of_file = |file: usize| -> Result<Counts> {
        let mut counts = Counts::default();
        for (stage, count) in counts.iter_mut().enumerate() {
            *count = total(file * (STAGES.len() + 1) + stage + 2)?;
        }
        Ok(counts)
    };
    (1..=files.len()).map(of_file).collect()
}

/// The other side of [`counts`].
pub(super) fn compile_all(files: &[PathBuf], target: &str) -> Result<()> {
    let mut compiler = Compiler::new(target)?;
    files.iter().try_for_each(|file| compiler.compile(&read_to_string(file)?, &mut |_| end_part()).map(drop))
}

/// Valgrind knows this by its name.
#[inline(never)]
fn end_part() {
    std::hint::black_box("a call with no effect would be removed");
}
