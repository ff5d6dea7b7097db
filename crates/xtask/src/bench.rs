//! `cargo xtask bench`: gmir beside LLVM's GlobalISel, on real programs.

mod chart;
mod command;
mod llvm;
pub(crate) mod passes;
mod programs;

use crate::sources::{Flavour, Program};
use anyhow::{Context, Result};
use clap::ValueEnum;
use programs::Build;
use std::path::PathBuf;

/// The least of so many measurements counts.
const REPEATS: usize = 3;

/// Fetch and compile zlib, Lua and SQLite, and compare gmir with LLVM 22 on them
///
/// It needs clang-22, llvm-link-22, opt-22, llc-22, llvm-size-22 and the C headers for AArch64 Linux.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The programs [default: all]
    programs: Vec<Program>,
    /// Only this flavour
    #[arg(long)]
    flavour: Option<Flavour>,
    /// What to compare
    #[arg(long, value_enum, default_value_t = Measure::Passes)]
    measure: Measure,
    /// Draw the passes' ratios in this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Where sources and compiled programs are kept
    #[arg(long, value_name = "DIRECTORY", default_value = "target/bench")]
    cache: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Measure {
    /// LLVM's time for each pass over ours, and ours over the floor
    Passes,
    /// The size of the machine code over LLVM's
    Size,
    /// The time and peak memory of `llc` over those of `gmir opt`
    Command,
}

type Measurement = fn(&Build) -> Result<Vec<f64>>;

/// The figures of one build.
struct Row {
    build: String,
    figures: Vec<f64>,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let (columns, measure): (&[&str], Measurement) = match self.measure {
            Measure::Passes => (
                &["combine", "legalize", "floor ns", "combine/floor", "localize/floor", "legalize/floor"],
                pass_ratios,
            ),
            Measure::Size => (&["combiner", "both"], llvm::size_ratios),
            Measure::Command => (&["time", "memory", "two jobs"], command::ratios),
        };
        println!("{:<16}{}", "build", columns.iter().map(|name| format!("{name:>16}")).collect::<String>());
        let mut rows = Vec::new();
        for build in self.builds() {
            let figures = measure(&build).with_context(|| format!("cannot measure {build}"))?;
            rows.push(Row { build: build.to_string(), figures }.printed());
        }
        let mean = |column: usize| {
            (rows.iter().map(|row| row.figures[column].ln()).sum::<f64>() / rows.len() as f64).exp()
        };
        let figures = (0..columns.len()).map(mean).collect();
        rows.push(Row { build: "geometric mean".into(), figures }.printed());
        match (&self.chart, self.measure) {
            (Some(file), Measure::Passes) => Ok(std::fs::write(file, chart::draw(&rows))?),
            (Some(_), _) => anyhow::bail!("only `--measure passes` has a chart"),
            _ => Ok(()),
        }
    }

    fn builds(&self) -> impl Iterator<Item = Build> {
        let programs = if self.programs.is_empty() { Program::value_variants() } else { &self.programs };
        let is_wanted = |flavour: &&Flavour| self.flavour.is_none_or(|wanted| wanted == **flavour);
        programs.iter().flat_map(move |&program| {
            let flavours = Flavour::value_variants().iter().filter(is_wanted);
            flavours.map(move |&flavour| Build { program, flavour, cache: self.cache.clone() })
        })
    }
}

impl Row {
    fn printed(self) -> Self {
        let figures: String = self.figures.iter().map(|figure| format!("{figure:>16.3}")).collect();
        println!("{:<16}{figures}", self.build);
        self
    }
}

/// The two compilers take turns, so that a busy spell of the machine falls on both.
fn pass_ratios(build: &Build) -> Result<Vec<f64>> {
    let text = std::fs::read_to_string(build.mir()?)?;
    let (mut ours, mut theirs) = (passes::Times::UNKNOWN, [f64::INFINITY; 2]);
    for _ in 0..REPEATS {
        ours = ours.min(passes::time_file(&text)?);
        let times = llvm::pass_times(build)?;
        theirs = [0, 1].map(|pass| theirs[pass].min(times[pass]));
    }
    let passes::Times { floor, combine, localize, legalize, insts } = ours;
    let mut figures = vec![theirs[0] / combine, theirs[1] / legalize, 1e9 * floor / insts as f64];
    figures.extend([combine, localize, legalize].map(|time| time / floor));
    Ok(figures)
}
