//! Running LLVM's tools, and reading what they print.

use super::command::gmir_opt;
use super::programs::Build;
use crate::tools::{cached, run};
use anyhow::{Context, Result};
use std::path::Path;
use std::process::Command;

pub(super) const TRIPLE: &str = "aarch64-linux-gnu";
pub(super) const COMBINER: &str = "aarch64-prelegalizer-combiner";

/// `llc` with GlobalISel. Stack colouring is off, since it crashes on a stack object that has no name.
pub(super) fn llc() -> Command {
    let mut llc = Command::new("llc-22");
    llc.arg(format!("-mtriple={TRIPLE}"));
    llc.args(["-O2", "-mattr=+lse", "-no-stack-coloring", "-global-isel", "-global-isel-abort=2"]);
    llc
}

/// The seconds that LLVM's pre-legalizer combiner and its legalizer take.
pub(super) fn pass_times(build: &Build) -> Result<[f64; 2]> {
    let report =
        String::from_utf8(run(llc().args(["-time-passes", "-filetype=null"]).arg(build.bitcode()?))?.stderr)?;
    let time = |pass| wall_time(&report, pass).with_context(|| format!("llc gave no time for {pass}"));
    Ok([time("AArch64PreLegalizerCombiner")?, time("Legalizer")?])
}

/// A row of the report ends with the wall time, its share in brackets, and the pass's name.
fn wall_time(report: &str, pass: &str) -> Option<f64> {
    let figures = report.lines().find_map(|row| row.strip_suffix(pass)?.trim_end().strip_suffix("%)"))?;
    figures.rsplit_once('(')?.0.split_whitespace().last()?.parse().ok()
}

/// The size of the code over LLVM's own, with gmir as the combiner and as the legalizer too.
pub(super) fn size_ratios(build: &Build) -> Result<Vec<f64>> {
    let mir = build.mir()?;
    let theirs = text_size(&cached(build.file("llvm.o"), |object| finish(&mir, "irtranslator", object))?)?;
    let (rewritten, object) = (build.file("gmir.mir"), build.file("gmir.o"));
    let ratio = |(passes, after)| {
        run(gmir_opt(&mir, passes)?.arg("-o").arg(&rewritten))?;
        finish(&rewritten, after, &object)?;
        Ok(text_size(&object)? / theirs)
    };
    [("combine", COMBINER), ("combine,localize,legalize,combine", "legalizer")]
        .into_iter()
        .map(ratio)
        .collect()
}

fn finish(mir: &Path, after: &str, object: &Path) -> Result<()> {
    run(llc()
        .arg(format!("-start-after={after}"))
        .args(["-x", "mir", "-filetype=obj", "-o"])
        .arg(object)
        .arg(mir))?;
    Ok(())
}

fn text_size(object: &Path) -> Result<f64> {
    let sections = String::from_utf8(run(Command::new("llvm-size-22").arg("-A").arg(object))?.stdout)?;
    let sizes = sections.lines().filter(|row| row.starts_with(".text"));
    sizes.map(|row| Ok(row.split_whitespace().nth(1).context("a section has no size")?.parse::<f64>()?)).sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pass_is_found_by_its_whole_name() {
        let report =
            "   0.5 ( 1.0%)   0.6 (11.0%)  AArch64PostLegalizer\n   0.1 ( 2.0%)   0.25 (  3.5%)  Legalizer\n";
        assert_eq!(super::wall_time(report, "Legalizer"), Some(0.25));
        assert_eq!(super::wall_time(report, "Combiner"), None);
    }
}
