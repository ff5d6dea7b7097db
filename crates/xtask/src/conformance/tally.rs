//! Progress, the report of each failure, and the summary.

use super::build::{Stage, Verdict};
use super::case::Case;
use anyhow::{Result, bail};
use indicatif::ProgressBar;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(super) struct Tally {
    bar: ProgressBar,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    right: usize,
    refused: usize,
    wrong: usize,
    not_judged: usize,
    /// For each target, the functions of the right builds and how many of them fell back.
    functions: std::collections::BTreeMap<&'static str, (usize, usize)>,
    csmith_programs: usize,
    seeds_replaced: usize,
}

impl Tally {
    pub(super) fn new(cases: usize) -> Self {
        Self { bar: ProgressBar::new(cases as u64), counts: Mutex::default() }
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn advance(&self) {
        self.bar.inc(1);
    }

    pub(super) fn record(&self, case: &Case, stage: Stage, verdict: Verdict) {
        let (mut counts, stage) = (self.counts(), stage.name());
        let print = |title: &str, text: &str| {
            self.bar.suspend(|| println!("{title}: {case}, {stage}\n    {}", text.replace('\n', "\n    ")));
        };
        match verdict {
            Verdict::Right { functions, fallbacks } => {
                counts.right += 1;
                let sums = counts.functions.entry(case.target.name()).or_default();
                *sums = (sums.0 + functions, sums.1 + fallbacks);
            }
            Verdict::Refused => counts.refused += 1,
            Verdict::LlvmIsWrong(reason) => {
                counts.not_judged += 1;
                print("not judged", &reason);
            }
            Verdict::Wrong { reason, files } => {
                counts.wrong += 1;
                let (script, arguments) = (files.join("commands.sh"), case.arguments());
                let again = format!("cargo xtask conformance {arguments} --stage {stage}");
                print("WRONG", &format!("{reason}\nsteps: {}\nagain: {again}", script.display()));
            }
        }
    }

    pub(super) fn count_seeds(&self, compared: usize, replaced: usize) {
        let mut counts = self.counts();
        (counts.csmith_programs, counts.seeds_replaced) = (compared, replaced);
    }

    pub(super) fn finish(self) -> Result<()> {
        self.bar.finish_and_clear();
        let Counts { right, refused, wrong, not_judged, functions, csmith_programs, seeds_replaced } =
            &*self.counts();
        for (target, (all, fallbacks)) in functions {
            println!(
                "{target}: {} of {all} functions selected; LLVM alone falls back for the rest",
                all - fallbacks
            );
        }
        let summary = format!(
            "{right} builds right, {wrong} wrong, {refused} refused as allowed, {not_judged} not judged; \
             {csmith_programs} csmith programs compared, {seeds_replaced} seeds replaced"
        );
        if *wrong > 0 {
            bail!(summary);
        }
        println!("{summary}");
        Ok(())
    }
}
