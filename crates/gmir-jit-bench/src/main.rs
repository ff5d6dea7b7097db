//! Times the two example JITs against the same front ends on Cranelift alone, and prints a table.
//!
//! Each front end's source is compiled a second time here, with a [builder] that makes Cranelift's IR. The
//! compilers take turns, and each figure is the best of all rounds. An argument gives the number of rounds.

#![expect(unsafe_code, reason = "it calls the code that it compiles")]

mod builder;
mod compilers;
mod emulator;
mod query;

use compilers::{Compiler, FrontEnd};
use gmir::combine::Rules;
use gmir::jit::Jit;
use std::process::ExitCode;
use std::time::{Duration, Instant};

trait Workload: FrontEnd {
    /// Times a run of the functions at `addresses`, and checks its results.
    fn run(&self, addresses: &[usize]) -> Duration;
}

/// The seconds that each compiler takes to compile, and then those that its code takes to run.
type Times = [[f64; 4]; 2];

/// The first compiler is the baseline.
const HEADER: &str = "\
| Workload | Compile: `speed` | gmir | gmir, no own rule | `none` | Run: `speed` | gmir | gmir, no own rule | `none` |
|---|--:|--:|--:|--:|--:|--:|--:|--:|";

fn measure(workload: &impl Workload, compilers: &mut [Compiler; 4], rounds: u32) -> Times {
    let mut best = [[f64::INFINITY; 4]; 2];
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

fn print_row(name: &str, times: Times, emphasis: &str) {
    print!("| {emphasis}{name}{emphasis} |");
    for [baseline, gmir, plain, none] in times {
        let [gmir, plain, none] = [gmir, plain, none].map(|time| time / baseline);
        print!(" {:.0} µs | {emphasis}{gmir:.2}{emphasis} | {plain:.2} | {none:.2} |", baseline * 1e6);
    }
    println!();
}

fn report(example: &str, workloads: &[(String, impl Workload)], rules: impl Rules, rounds: u32) {
    let jit = Jit::new().unwrap();
    let (own, plain) = (Compiler::gmir(jit.clone().with_rules(rules)), Compiler::gmir(jit));
    let mut compilers = [Compiler::cranelift("speed"), own, plain, Compiler::cranelift("none")];
    let mut mean: Times = [[1.0; 4]; 2];
    for (name, workload) in workloads {
        let times = measure(workload, &mut compilers, rounds);
        print_row(name, times, "");
        for (mean, time) in mean.as_flattened_mut().iter_mut().zip(times.as_flattened()) {
            *mean *= time.powf(1.0 / workloads.len() as f64);
        }
    }
    print_row(&format!("{example}, geometric mean"), mean, "**");
}

fn main() -> ExitCode {
    let Ok(rounds @ 1..=1000) = std::env::args().nth(1).map_or(Ok(200), |rounds| rounds.parse()) else {
        eprintln!("usage: gmir-jit-bench [ROUNDS], with 1 to 1000 rounds");
        return ExitCode::from(2);
    };
    println!("{HEADER}");
    report("Emulator", &emulator::workloads(), gmir_example_emulator::RiscVRules, rounds);
    report("Query", &query::workloads(), gmir_example_query::SqlRules, rounds);
    ExitCode::SUCCESS
}
