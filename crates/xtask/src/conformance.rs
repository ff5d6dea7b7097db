//! `cargo xtask conformance`: C and C++ programs go through clang, gmir and llc, and are run.

mod build;
mod case;
mod header;
mod landing_pads;
mod shell;
mod tally;
mod target;
mod variadic;

use crate::sources::{Flavour, Program};
use crate::tools::build_gmir;
use anyhow::{Context, Result, ensure};
use build::{Build, Stage, Verdict};
use case::Case;
use clap::ValueEnum;
use rayon::iter::{ParallelBridge, ParallelIterator};
use std::fs;
use std::path::{Path, PathBuf};
use tally::Tally;
use target::Target;

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance");

/// Compile C and C++ programs with clang, gmir and llc, run them, and compare them with a build without gmir
///
/// It needs LLVM 22, csmith, and g++ and QEMU for each target. docs/conformance.md has the details.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// `own`, `real` or `csmith`, the name of one program, or the path of a source file [default: all]
    programs: Vec<String>,
    /// Only this architecture
    #[arg(long)]
    target: Option<Target>,
    /// Only this flavour
    #[arg(long)]
    flavour: Option<Flavour>,
    /// Only this list of passes
    #[arg(long)]
    stage: Option<Stage>,
    /// How many csmith programs to compare
    #[arg(long, value_name = "N", default_value_t = 200)]
    count: usize,
    /// The seed of the first
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// More flags for clang, such as `-Os -g`
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, value_delimiter = ' ')]
    clang_flags: Vec<String>,
    /// The command to test [default: a release build of this checkout]
    #[arg(long, value_name = "PATH")]
    gmir: Option<PathBuf>,
    /// How many programs to work on at once [default: the number of processors]
    #[arg(short, long, value_name = "N")]
    jobs: Option<usize>,
    /// Where csmith's headers are
    #[arg(long, value_name = "DIRECTORY", default_value = "/usr/include/csmith")]
    csmith_headers: PathBuf,
    /// Where sources, references and the files of failures are kept
    #[arg(long, value_name = "DIRECTORY", default_value = "target/conformance")]
    cache: PathBuf,
}

/// What all builds share.
struct Setup {
    gmir: PathBuf,
    cache: PathBuf,
    clang_flags: Vec<String>,
    /// What LLVM's tools print for `--version`. Nothing that other versions made is used again.
    versions: String,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let mut cases = self.listed_cases()?;
        cases.retain(|case| self.wants(case));
        let count = if self.names("csmith") { self.count } else { 0 };
        ensure!(count > 0 || !cases.is_empty(), "no build matches these options");
        let setup = self.setup(&cases, count > 0)?;
        let tally = Tally::new(cases.len() + count * self.targets().count());
        rayon::ThreadPoolBuilder::new().num_threads(self.jobs.unwrap_or(0)).build()?.install(|| {
            cases.iter().par_bridge().for_each(|case| _ = self.check(case, &setup, &tally));
            self.check_csmith(count, &setup, &tally)
        })?;
        tally.finish()
    }

    fn names(&self, name: &str) -> bool {
        self.programs.is_empty() || self.programs.iter().any(|program| program == name)
    }

    fn targets(&self) -> impl Iterator<Item = Target> {
        Target::ALL.into_iter().filter(|&target| self.target.is_none_or(|wanted| wanted == target))
    }

    fn wants(&self, case: &Case) -> bool {
        self.targets().any(|target| target == case.target)
            && self.flavour.is_none_or(|wanted| wanted == case.flavour)
    }

    /// All but csmith's, the slowest first.
    fn listed_cases(&self) -> Result<Vec<Case>> {
        let mut known = Vec::from(["own", "real", "csmith"].map(String::from));
        let mut cases = Vec::new();
        for &program in Program::value_variants().iter().rev() {
            let name = format!("{program:?}").to_lowercase();
            if self.names("real") || self.names(&name) {
                cases.extend(Case::real(program, &name, self.flavour, &self.cache)?);
            }
            known.push(name);
        }
        let mut files = fs::read_dir(PROGRAMS)?
            .map(|entry| entry?.path().canonicalize())
            .collect::<Result<Vec<_>, _>>()?;
        files.sort();
        for file in files.iter().filter(|file| case::is_source(file)) {
            let name = case::stem(file);
            if self.names("own") || self.names(&name) {
                cases.extend(Case::own(file, name.clone())?);
            }
            known.push(name);
        }
        for name in self.programs.iter().filter(|name| !known.contains(name)) {
            let file = Path::new(name);
            ensure!(case::is_source(file), "there is no program `{name}`. There are: {}", known.join(", "));
            cases.extend(Case::own(file, name.clone())?);
        }
        Ok(cases)
    }

    fn setup(&self, cases: &[Case], uses_csmith: bool) -> Result<Setup> {
        fs::create_dir_all(&self.cache)?;
        let cache = self.cache.canonicalize()?;
        let version = |tool: &str| shell::version(tool, &cache);
        let llvm = ["clang-22", "llvm-link-22", "opt-22", "llc-22"];
        let versions = llvm.into_iter().map(version).collect::<Result<String>>()?;
        let mut tools = vec!["timeout".into(), "prlimit".into()];
        let runs = |target| uses_csmith || cases.iter().any(|case| case.target == target && case.is_run());
        tools.extend(self.targets().filter(|&target| runs(target)).flat_map(Target::tools));
        if uses_csmith {
            tools.push("csmith".into());
            let header = self.csmith_headers.join("csmith.h");
            ensure!(header.is_file(), "{} is missing. See `--csmith-headers`", header.display());
        }
        tools.iter().try_for_each(|tool| version(tool).map(drop))?;
        let gmir = self.gmir.clone().map_or_else(build_gmir, Ok)?;
        let gmir = gmir.canonicalize().with_context(|| format!("cannot find {}", gmir.display()))?;
        Ok(Setup { gmir, cache, clang_flags: self.clang_flags.clone(), versions })
    }

    /// Whether every build of the case was judged, as right or as wrong.
    fn check(&self, case: &Case, setup: &Setup, tally: &Tally) -> bool {
        let stages = Stage::value_variants().iter().filter(|&&stage| self.stage.is_none_or(|s| s == stage));
        let build = Build::new(case, setup);
        let mut judged = true;
        for &stage in stages {
            let verdict = build.check(stage);
            judged &= !matches!(verdict, Verdict::LlvmIsWrong(_));
            tally.record(case, stage, verdict);
        }
        tally.advance();
        judged
    }

    /// Takes seeds until `count` programs have been judged on every target.
    fn check_csmith(&self, count: usize, setup: &Setup, tally: &Tally) -> Result<()> {
        let (mut seeds, mut missing, mut tried) = (self.seed..=u64::MAX, count, 0);
        while missing > 0 {
            ensure!(
                tried < 4 * count + 20,
                "only {} of {tried} csmith programs can be judged",
                count - missing
            );
            tried += missing;
            let check = |seed| self.check_seed(seed, setup, tally).map(usize::from);
            missing -= seeds.by_ref().take(missing).par_bridge().map(check).sum::<Result<usize>>()?;
        }
        tally.count_seeds(count, tried - count);
        Ok(())
    }

    fn check_seed(&self, seed: u64, setup: &Setup, tally: &Tally) -> Result<bool> {
        let source = case::generate(seed, &setup.cache)?;
        let flavour = self.flavour.unwrap_or([Flavour::O2, Flavour::Naive][(seed % 2) as usize]);
        let cases: Vec<_> = self
            .targets()
            .map(|target| Case::csmith(seed, &source, &self.csmith_headers, target, flavour))
            .collect();
        if cases.iter().any(|case| Build::new(case, setup).is_endless()) {
            return Ok(false);
        }
        Ok(cases.iter().filter(|case| self.check(case, setup, tally)).count() == cases.len())
    }
}
