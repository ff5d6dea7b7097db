//! `cargo xtask latency`: what a JIT pays for a small function, for a pipeline and for rules that do not fire.

mod idle_rules;
mod sample;

use crate::bench::passes::{Times, timed};
use anyhow::{Result, ensure};
use gmir::targets::AArch64;
use gmir::{Function, Pipeline};
use std::hint::black_box;

const SIZES: [usize; 3] = [10, 100, 1000];
/// About how many instructions one measurement compiles.
const WORK: usize = 50_000;
/// The least of so many measurements counts.
const REPEATS: usize = 15;

/// Time small functions, making a pipeline, and rules that do not fire
#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let mut pipeline = Pipeline::for_target(AArch64::default());
        println!(
            "{:>12}{:>12}{:>12}{:>12}{:>12}  µs a function",
            "size", "build", "combine", "localize", "legalize"
        );
        for size in SIZES {
            let (mut build, mut best) = (f64::INFINITY, Times::UNKNOWN);
            for _ in 0..REPEATS {
                let (building, times) = compile(&mut pipeline, size)?;
                (build, best) = (build.min(building), best.min(times));
            }
            let figures = [build, best.combine, best.localize, best.legalize];
            let figures = figures.map(|seconds| format!("{:>12.2}", 1e6 * seconds / (WORK / size) as f64));
            println!("{size:>12}{}", figures.concat());
        }
        println!("a new pipeline takes {:.1} µs", least(|| Pipeline::for_target(AArch64::default())));
        println!("a clone of one takes {:.1} µs", least(|| pipeline.clone()));
        compare_idle_rules(pipeline)
    }
}

/// Compiles many different functions of one size. Gives the time to build them, and that of the passes.
fn compile(pipeline: &mut Pipeline, size: usize) -> Result<(f64, Times)> {
    let (mut function, mut building, mut times) = (Function::default(), 0.0, Times::default());
    for seed in 0..WORK / size {
        timed(&mut building, || sample::build(&mut function, size, seed as u64));
        times.add(pipeline, &mut function)?;
    }
    Ok((building, times))
}

/// The fewest microseconds in which `make` has run.
fn least<T>(make: impl Fn() -> T) -> f64 {
    let once = |_| {
        let mut seconds = 0.0;
        black_box(timed(&mut seconds, &make));
        1e6 * seconds
    };
    (0..REPEATS).map(once).fold(f64::INFINITY, f64::min)
}

fn compare_idle_rules(standard: Pipeline) -> Result<()> {
    let extra = idle_rules::all();
    let count = extra.iter().len();
    let mut pipelines =
        [standard.clone(), standard.with_rules(extra)].map(|pipeline| (pipeline, f64::INFINITY));
    // A difference of a few per cent needs more measurements than a time does.
    for _ in 0..10 * REPEATS {
        for (pipeline, best) in &mut pipelines {
            *best = best.min(compile(pipeline, SIZES[1])?.1.combine);
        }
    }
    let [(_, without), (extended, with)] = pipelines;
    ensure!(
        extended.rule_counts().take(count).all(|(_, fired)| fired == 0),
        "one of the idle rules has fired"
    );
    println!("with {count} more rules that do not fire, combine takes {:.3} times as long", with / without);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warm_pipeline_allocates_nothing() {
        for name in gmir::targets::names() {
            let mut pipeline = Pipeline::for_shared_target(gmir::targets::lookup(name, "").unwrap().into());
            let mut function = pipeline.new_function("", gmir::Signature::without_results([gmir::llt::S64]));
            let mut allocations = |size, seed| {
                let compile = || {
                    sample::build(&mut function, size, seed);
                    pipeline.run(&mut function).unwrap();
                };
                allocation_counter::measure(compile).count_total
            };
            // Warm means that each kind of scratch storage has been needed once.
            assert_ne!((0..8).map(|seed| allocations(1000, seed)).sum::<u64>(), 0);
            assert_eq!(allocations(1000, 7), 0, "{name}: the last function again");
            for (seed, size) in (8..).zip([700, 500, 300, 100, 100, 10, 10]) {
                assert_eq!(allocations(size, seed), 0, "{name}: {size} instructions");
            }
        }
    }
}
