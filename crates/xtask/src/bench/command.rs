//! The whole `gmir` command beside the whole of `llc`, reading and writing included.

use super::llvm;
use super::programs::Build;
use crate::tools::build_gmir;
use anyhow::{Result, ensure};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

/// A run is short, and the system's part of it varies by half, so the median of many counts.
const ROUNDS: usize = 21;

/// `gmir opt`, which is built first.
pub(super) fn gmir_opt(mir: &Path, passes: &str) -> Result<Command> {
    let mut gmir = Command::new(build_gmir()?);
    gmir.arg("opt").arg(mir).args(["--passes", passes]);
    Ok(gmir)
}

/// llc's time and peak memory over ours with one job, and our time with one job over that with two.
pub(super) fn ratios(build: &Build) -> Result<Vec<f64>> {
    let (mir, output) = (build.mir()?, build.file("gmir.mir"));
    let ours = |jobs| cost(gmir_opt(&mir, "combine,legalize")?.args(["--jobs", jobs, "-o"]).arg(&output));
    let rounds = (0..ROUNDS).map(|_| Ok([ours("1")?, ours("2")?])).collect::<Result<Vec<_>>>()?;
    let passes = format!("-run-pass={},legalizer", llvm::COMBINER);
    let llc =
        cost(Command::new("llc-22").args(["-global-isel-abort=2", &passes, "-o"]).arg(&output).arg(&mir))?;
    Ok(vec![
        median(rounds.iter().map(|[one_job, _]| llc.seconds / one_job.seconds)),
        median(rounds.iter().map(|[one_job, _]| llc.peak_bytes / one_job.peak_bytes)),
        median(rounds.iter().map(|[one_job, two_jobs]| one_job.seconds / two_jobs.seconds)),
    ])
}

fn median(figures: impl Iterator<Item = f64>) -> f64 {
    let mut figures: Vec<_> = figures.collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

struct Cost {
    seconds: f64,
    peak_bytes: f64,
}

fn cost(command: &mut Command) -> Result<Cost> {
    let start = Instant::now();
    let usage = command.stderr(Stdio::null()).spawn()?.wait4()?;
    ensure!(usage.status.success(), "{command:?} failed");
    Ok(Cost { seconds: start.elapsed().as_secs_f64(), peak_bytes: usage.rusage.maxrss as f64 })
}
