//! `cargo xtask mutants`: how many small faults in the standard rules the checker finds.
//!
//! A copy of `gmir-folds` is given every mutant, and built with `mutants/runner.rs`, which checks each.

mod copy;
mod patterns;
mod routines;
mod tokens;

use anyhow::{Context, Result, ensure};
use copy::{Copy, Mutant};
use indicatif::ProgressIterator;
use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

/// The survivors that are not proved to be harmless, each under the reason why it is.
const HARMLESS: &str = include_str!("mutants/harmless.txt");

/// The least shares of the harmful mutants to catch, in percent: with the solver, and without.
const REQUIRED: [usize; 2] = [99, 95];

/// Break the standard rules in small ways, and count the faults that the checker finds. It needs z3
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only the mutants whose descriptions contain one of these
    #[arg(value_name = "TEXT")]
    filters: Vec<String>,
    /// Print what became of each mutant
    #[arg(long)]
    list: bool,
}

/// What became of a mutant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Tested,
    Solved,
    Missed,
    Unexplained,
    Proved,
    NeverFires,
    Explained,
}

impl Fate {
    fn of(verdict: &str, mutant: &Mutant, explained: &HashSet<&str>) -> Result<Self> {
        Ok(match verdict {
            "tested" => Self::Tested,
            "solved" => Self::Solved,
            "missed" => Self::Missed,
            "proved" => Self::Proved,
            "never fires" => Self::NeverFires,
            "survived" if explained.contains(&*mutant.description) => Self::Explained,
            "survived" => Self::Unexplained,
            _ => anyhow::bail!("the runner said `{verdict}`"),
        })
    }

    fn description(self) -> &'static str {
        match self {
            Self::Tested => "harmful, and caught with no solver",
            Self::Solved => "harmful, and caught only with the solver",
            Self::Missed => "harmful, and caught only by a deeper test",
            Self::Unexplained => "taken to be harmful: not caught, proved or explained",
            Self::Proved => "harmless: proved",
            Self::NeverFires => "harmless: reported as never firing",
            Self::Explained => "harmless: explained in harmless.txt",
        }
    }
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let is_wanted = |mutant: &Mutant| {
            self.filters.is_empty() || self.filters.iter().any(|text| mutant.description.contains(text))
        };
        let mut copy = Copy::new(is_wanted)?;
        let (verdicts, explained) =
            (verdicts(&copy.build()?, &copy.mutants)?, HARMLESS.lines().map(str::trim).collect());
        let mut fates = BTreeMap::<Fate, Vec<&str>>::new();
        for (number, mutant) in &copy.mutants {
            let verdict = verdicts.get(number).context("the runner has left a mutant out")?;
            fates.entry(Fate::of(verdict, mutant, &explained)?).or_default().push(&mutant.description);
        }

        for (&fate, mutants) in &mut fates {
            println!("{:5} {}", mutants.len(), fate.description());
            if self.list || matches!(fate, Fate::Solved | Fate::Missed | Fate::Unexplained) {
                mutants.sort_unstable();
                mutants.iter().for_each(|mutant| println!("        {mutant}"));
            }
        }
        let count = |last: Fate| fates.range(..=last).map(|(_, mutants)| mutants.len()).sum::<usize>();
        let (harmful, caught) = (count(Fate::Unexplained), [count(Fate::Solved), count(Fate::Tested)]);
        let [with, without] =
            caught.map(|caught| format!("{caught} ({:.1}%)", 100.0 * caught as f64 / harmful.max(1) as f64));
        println!("of {harmful} harmful mutants, {with} are caught with the solver and {without} without");
        ensure!((0..2).all(|index| 100 * caught[index] >= REQUIRED[index] * harmful), "too few are caught");
        Ok(())
    }
}

/// What `runner` says of each mutant. What this very program has said before is not asked again.
fn verdicts(runner: &Path, mutants: &BTreeMap<usize, Mutant>) -> Result<BTreeMap<usize, String>> {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(fs::read(runner)?);
    let path = runner.with_file_name(format!("verdicts-{hash:016x}"));
    let mut record = File::options().create(true).append(true).open(&path)?;
    let read = || -> Result<BTreeMap<usize, String>> {
        let entry = |line: &str| {
            line.split_once(' ').and_then(|(number, verdict)| Some((number.parse().ok()?, verdict.into())))
        };
        Ok(fs::read_to_string(&path)?.lines().filter_map(entry).collect())
    };
    let known = read()?;
    let missing: Vec<_> =
        mutants.keys().filter(|number| !known.contains_key(number)).map(usize::to_string).collect();
    let mut child = Command::new(runner)
        .args(&missing)
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot start the runner")?;
    let lines = BufReader::new(child.stdout.take().context("the runner has no output")?).lines();
    lines.progress_count(missing.len() as u64).try_for_each(|line| writeln!(record, "{}", line?))?;
    ensure!(child.wait()?.success(), "the runner failed");
    read()
}
