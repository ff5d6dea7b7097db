//! Times the two example JITs against the same front ends on Cranelift alone, and prints a table.
//!
//! Each front end's source is compiled a second time here, with a [builder] that makes Cranelift's IR. The
//! compilers take turns, and each figure is the best of all rounds.

#![expect(unsafe_code, reason = "it calls the code that it compiles")]

mod builder;
mod compilers;
mod emulator;
mod query;

use compilers::{Compiler, FrontEnd};
use gmir::combine::{RuleSet, Rules};
use gmir::jit::RegisterAllocator::{Backtracking, SinglePass};
use gmir::jit::{Cranelift, Jit};
use std::time::{Duration, Instant};

/// Time the two example JITs against the same front ends on Cranelift alone
#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many times to take each measurement
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=1000))]
    rounds: u32,
}

trait Workload: FrontEnd {
    /// Times a run of the functions at `addresses`, and checks its results.
    fn run(&self, addresses: &[usize]) -> Duration;
}

/// The compilers, of which the first is the baseline.
const COLUMNS: [&str; 5] = ["`speed`", "gmir", "No own rule", "Single pass", "`none`"];

/// The seconds that each compiler takes to compile, and then those that its code takes to run.
type Times = [[f64; COLUMNS.len()]; 2];

fn compilers(rules: impl Rules) -> [Compiler; COLUMNS.len()] {
    let rules = RuleSet::new().with(rules);
    // Neither side runs its verifier.
    let jit = |allocator| {
        Jit::for_target(Cranelift::host().unwrap().with_register_allocator(allocator).unwrap())
            .with_verification(false)
    };
    [
        Compiler::cranelift("speed"),
        Compiler::gmir(jit(Backtracking).with_rules(rules.clone())),
        Compiler::gmir(jit(Backtracking)),
        Compiler::gmir(jit(SinglePass).with_rules(rules)),
        Compiler::cranelift("none"),
    ]
}

fn measure(workload: &impl Workload, compilers: &mut [Compiler], rounds: u32) -> Times {
    let mut best: Times = [[f64::INFINITY; _]; _];
    for _ in 0..rounds {
        for (column, compiler) in compilers.iter_mut().enumerate() {
            // A JIT that compiles much is warm.
            compiler.compile(workload);
            let start = Instant::now();
            let addresses = compiler.compile(workload);
            for (best, time) in best.iter_mut().zip([start.elapsed(), workload.run(&addresses)]) {
                best[column] = best[column].min(time.as_secs_f64());
            }
        }
    }
    best
}

fn print_row(name: &str, times: Times) {
    print!("| {name} |");
    for [baseline, others @ ..] in times {
        print!(" {:.0} µs |", baseline * 1e6);
        others.iter().for_each(|time| print!(" {:.2} |", time / baseline));
    }
    println!();
}

fn report(example: &str, workloads: &[(String, impl Workload)], rules: impl Rules, rounds: u32) {
    let mut compilers = compilers(rules);
    let mut mean: Times = [[1.0; _]; _];
    for (name, workload) in workloads {
        let times = measure(workload, &mut compilers, rounds);
        print_row(name, times);
        for (mean, time) in mean.as_flattened_mut().iter_mut().zip(times.as_flattened()) {
            *mean *= time.powf(1.0 / workloads.len() as f64);
        }
    }
    print_row(&format!("**{example}, geometric mean**"), mean);
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let Self { rounds } = self;
        let columns = COLUMNS.join(" | ");
        println!(
            "| Workload | Compile: {columns} | Run: {columns} |\n|---|{}",
            "--:|".repeat(2 * COLUMNS.len())
        );
        report("Emulator", &emulator::workloads(), gmir_example_emulator::RiscVRules, rounds);
        report("Query", &query::workloads(), gmir_example_query::SqlRules, rounds);
        Ok(())
    }
}
