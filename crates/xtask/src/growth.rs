//! `cargo xtask growth`: how time and memory grow with a function's size.

mod control;
mod measure;
mod shapes;

use anyhow::{Context, Result, ensure};
use gmir::text::function_to_string;
use measure::{Cost, STAGES};
use shapes::Shape;
use std::path::PathBuf;
use std::time::Duration;

/// How much larger the second function is, and how much more it may cost.
const SCALE: usize = 10;
const ALLOWED: f64 = 15.0;
/// The least of so many measurements counts.
const REPEATS: usize = 9;

/// Check that ten times the instructions take at most 15 times the time and memory, whatever their shape
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only the shapes whose names contain one of these
    shapes: Vec<String>,
    /// The instructions in the smaller function
    #[arg(long, value_name = "N", default_value_t = 30_000)]
    size: usize,
    /// The target to legalize for
    #[arg(long, value_name = "T", default_value = "aarch64")]
    target: String,
    /// Leave the functions in this directory
    #[arg(long, value_name = "DIRECTORY")]
    keep: Option<PathBuf>,
    /// Compile this file and print the cost. Peak memory is known only for a whole process
    #[arg(long, hide = true)]
    measure: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        if let Some(file) = &self.measure {
            return measure::print_cost(file, &self.target);
        }
        let is_wanted = |shape: &Shape| {
            self.shapes.is_empty() || self.shapes.iter().any(|part| shape.name.contains(part))
        };
        let shapes: Vec<_> = shapes::all().filter(is_wanted).collect();
        ensure!(!shapes.is_empty(), "no shape has such a name");
        println!(
            "{:<24}{:>9}{:>9}{:>7}{:>8}{:>8}{:>7}  grew most",
            "shape", "ms", "ms", "ratio", "MiB", "MiB", "ratio"
        );
        let (mut failed, mut worst) = (0, [0.0f64; 2]);
        for shape in &shapes {
            let ratios = self.compare(shape).inspect_err(|error| println!("{:<24}{error:#}", shape.name));
            let ratios = ratios.unwrap_or([f64::INFINITY; 2]);
            failed += usize::from(ratios.iter().any(|&ratio| ratio > ALLOWED));
            worst = [0, 1].map(|index| worst[index].max(ratios[index]));
        }
        let ([time, memory], small, large) = (worst, self.size, self.size * SCALE);
        println!(
            "{} shapes, {large} against {small} instructions: at most {time:.1} times the time and {memory:.1} times the memory",
            shapes.len()
        );
        ensure!(failed == 0, "{failed} shape(s) grew more than {ALLOWED} times");
        Ok(())
    }

    /// Prints a shape's row, and gives its ratios of time and of memory.
    fn compare(&self, shape: &Shape) -> Result<[f64; 2]> {
        let scratch = tempfile::tempdir()?;
        let directory = self.keep.as_deref().unwrap_or(scratch.path());
        let files = [self.size, self.size * SCALE]
            .map(|size| (size, directory.join(format!("{}.{size}.mir", shape.name))));
        for (size, file) in &files {
            let text = function_to_string(&shape.build(*size));
            std::fs::write(file, text).with_context(|| format!("cannot write {}", file.display()))?;
        }
        // The sizes take turns, so that a busy spell of the machine falls on both.
        let (mut small, mut large) = (Cost::UNKNOWN, Cost::UNKNOWN);
        for _ in 0..REPEATS {
            small = small.min(measure::cost(&files[0].1, &self.target, Duration::from_secs(20))?);
            let patience = Duration::from_secs_f64(4.0 * ALLOWED * small.total() + 10.0);
            large = large.min(
                measure::cost(&files[1].1, &self.target, patience)
                    .with_context(|| format!("after {small}"))?,
            );
        }
        let excess = |&stage: &usize| large.seconds[stage] - SCALE as f64 * small.seconds[stage];
        let stage = (0..STAGES.len()).max_by(|a, b| excess(a).total_cmp(&excess(b))).unwrap_or_default();
        let [time, memory] = [large.total() / small.total(), large.mebibytes / small.mebibytes];
        println!(
            "{:<24}{:>9.1}{:>9.1}{time:>7.1}{:>8.1}{:>8.1}{memory:>7.1}  {} {:.1}",
            shape.name,
            1e3 * small.total(),
            1e3 * large.total(),
            small.mebibytes,
            large.mebibytes,
            STAGES[stage],
            large.seconds[stage] / small.seconds[stage],
        );
        Ok([time, memory])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_recurses_on_the_depth_of_any_shape() {
        // With a frame for each level, even one of 32 bytes, this would overflow.
        const STACK_SIZE: usize = 96 << 10;
        for shape in shapes::all() {
            let text = function_to_string(&shape.build(12_000));
            let output = measure::on_stack(STACK_SIZE, || measure::compile(&text, "aarch64", &mut |_| {}));
            let output = output.unwrap_or_else(|error| panic!("{}: {error}", shape.name));
            assert!(output.contains("legalized:       true"), "{}", shape.name);
        }
    }
}
