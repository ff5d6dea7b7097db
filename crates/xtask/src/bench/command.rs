//! The whole `gmir` command beside the whole of `llc`, reading and writing included.

use super::programs::Build;
use super::{REPEATS, llvm};
use anyhow::{Result, ensure};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use wait4::Wait4;

/// `gmir opt`, which is built first, beside this program.
pub(super) fn gmir_opt(mir: &Path, passes: &str) -> Result<Command> {
    llvm::run(Command::new(env!("CARGO")).args(["build", "--release", "--package", "gmir-cli"]))?;
    let mut gmir = Command::new(std::env::current_exe()?.with_file_name("gmir"));
    gmir.arg("opt").arg(mir).args(["--passes", passes]);
    Ok(gmir)
}

/// llc's time and peak memory over ours with one job, and our time with one job over that with two.
pub(super) fn ratios(build: &Build) -> Result<Vec<f64>> {
    let (mir, output) = (build.mir()?, build.file("gmir.mir"));
    let mut ours = [(f64::INFINITY, 0.0); 2];
    for _ in 0..REPEATS {
        for (best, jobs) in ours.iter_mut().zip(["1", "2"]) {
            let (seconds, bytes) =
                cost(gmir_opt(&mir, "combine,legalize")?.args(["--jobs", jobs, "-o"]).arg(&output))?;
            *best = (seconds.min(best.0), bytes.max(best.1));
        }
    }
    let passes = format!("-run-pass={},legalizer", llvm::COMBINER);
    let (seconds, bytes) =
        cost(Command::new("llc-22").args(["-global-isel-abort=2", &passes, "-o"]).arg(output).arg(mir))?;
    let [one_job, two_jobs] = ours;
    Ok(vec![seconds / one_job.0, bytes / one_job.1, one_job.0 / two_jobs.0])
}

/// The seconds and the peak bytes that `command` takes.
fn cost(command: &mut Command) -> Result<(f64, f64)> {
    let start = Instant::now();
    let usage = command.stderr(Stdio::null()).spawn()?.wait4()?;
    ensure!(usage.status.success(), "{command:?} failed");
    Ok((start.elapsed().as_secs_f64(), usage.rusage.maxrss as f64))
}
