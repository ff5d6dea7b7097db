//! `cargo xtask growth`: how work, time and memory grow with a function's size.

mod control;
mod count;
mod measure;
mod shapes;

use anyhow::{Context, Result, ensure};
use count::Counts;
use gmir::text::function_to_string;
use measure::{COMBINE, Cost, STAGES};
use shapes::Shape;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How much larger each function is than the last, and how much more it may cost.
const SCALE: usize = 10;
const ALLOWED: f64 = 15.0;
/// The sizes at which machine instructions are always counted.
const COUNTED_SIZES: [usize; 3] = [100, 1_000, 10_000];
/// The least of so many timings counts.
const REPEATS: usize = 3;

/// Check that ten times the instructions take at most 15 times the work and memory, whatever their shape
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only the shapes whose names contain one of these
    shapes: Vec<String>,
    /// The instructions in the smaller of the two functions that are timed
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
    /// Compile these files, under valgrind
    #[arg(long, hide = true, num_args = 1..)]
    count: Vec<PathBuf>,
}

/// The most that a shape's costs grew from one size to the next.
#[derive(Clone, Copy, Default)]
struct Ratios {
    work: f64,
    time: f64,
    memory: f64,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        if let Some(file) = &self.measure {
            return measure::print_cost(file, &self.target);
        }
        if !self.count.is_empty() {
            return count::compile_all(&self.count, &self.target);
        }
        let is_wanted = |shape: &Shape| {
            self.shapes.is_empty() || self.shapes.iter().any(|part| shape.name.contains(part))
        };
        let shapes: Vec<_> = shapes::all().filter(is_wanted).collect();
        ensure!(!shapes.is_empty(), "no shape has such a name");
        let [a, b, c] = COUNTED_SIZES;
        println!("{:<24}{:>21}{:>23}{:>23}", "", "combining, for each", "all stages", "ratios");
        println!(
            "{:<24}{a:>7}{b:>7}{c:>7}{:>8}{:>8}{:>7}{:>8}{:>7}{:>8}  work grew most in",
            "shape", "ms", "ms", "MiB", "work", "time", "memory"
        );
        let (mut failed, mut worst) = (0, Ratios::default());
        for shape in &shapes {
            let ratios = self.compare(shape).inspect_err(|error| println!("{:<24}{error:#}", shape.name));
            failed +=
                usize::from(!ratios.as_ref().is_ok_and(|ratios| ratios.work.max(ratios.memory) <= ALLOWED));
            let Ratios { work, time, memory } = ratios.unwrap_or_default();
            worst = Ratios {
                work: worst.work.max(work),
                time: worst.time.max(time),
                memory: worst.memory.max(memory),
            };
        }
        let Ratios { work, time, memory } = worst;
        println!(
            "{} shapes, from {a} to {} instructions: ten times as many take at most {work:.1} times the machine \
             instructions, {time:.1} times the time and {memory:.1} times the memory",
            shapes.len(),
            self.size * SCALE
        );
        ensure!(failed == 0, "{failed} shape(s) failed, or grew more than {ALLOWED} times");
        Ok(())
    }

    /// Prints a shape's row.
    fn compare(&self, shape: &Shape) -> Result<Ratios> {
        let scratch = tempfile::tempdir()?;
        let directory = self.keep.as_deref().unwrap_or(scratch.path());
        let timed = write(shape, &[self.size, self.size * SCALE], directory)?;
        let [small, large] = self.time(&timed[0], &timed[1])?;
        let (time, memory) = (large.total() / small.total(), large.mebibytes / small.mebibytes);

        let counts = count::counts(&write(shape, &COUNTED_SIZES, directory)?, &self.target)?;
        let mut steps: Vec<_> = counts.windows(2).map(growth_of_work).collect();
        // Counting is slow, so large functions get it only where the clock has raised a doubt.
        if time > ALLOWED {
            steps.push(growth_of_work(&count::counts(&timed, &self.target)?));
        }
        let (work, stage) = steps.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        let [a, b, c] = [0, 1, 2].map(|index| counts[index][COMBINE] / COUNTED_SIZES[index] as f64);
        println!(
            "{:<24}{a:>7.0}{b:>7.0}{c:>7.0}{:>8.1}{:>8.1}{:>7.1}{work:>8.1}{time:>7.1}{memory:>8.1}  {stage}",
            shape.name,
            1e3 * small.total(),
            1e3 * large.total(),
            large.mebibytes,
        );
        Ok(Ratios { work, time, memory })
    }

    /// The sizes take turns, so that a busy spell of the machine falls on both.
    fn time(&self, smaller: &Path, larger: &Path) -> Result<[Cost; 2]> {
        let (mut small, mut large) = (Cost::UNKNOWN, Cost::UNKNOWN);
        for _ in 0..REPEATS {
            small = small.min(measure::cost(smaller, &self.target, Duration::from_secs(20))?);
            let patience = Duration::from_secs_f64(4.0 * ALLOWED * small.total() + 10.0);
            let cost =
                measure::cost(larger, &self.target, patience).with_context(|| format!("after {small}"))?;
            large = large.min(cost);
        }
        Ok([small, large])
    }
}

fn write(shape: &Shape, sizes: &[usize], directory: &Path) -> Result<Vec<PathBuf>> {
    let write_one = |&size: &usize| {
        let file = directory.join(format!("{}.{size}.mir", shape.name));
        let written = std::fs::write(&file, function_to_string(&shape.build(size)));
        written.with_context(|| format!("cannot write {}", file.display())).map(|()| file)
    };
    sizes.iter().map(write_one).collect()
}

/// The ratio between a pair of counts, and the stage that added most to it.
///
/// Reading and writing would hide much of the passes' growth, so the passes are also compared by themselves.
fn growth_of_work(pair: &[Counts]) -> (f64, &'static str) {
    let ratio = |stages: Range<usize>| {
        pair[1][stages.clone()].iter().sum::<f64>() / pair[0][stages].iter().sum::<f64>()
    };
    let excess = |&stage: &usize| pair[1][stage] - SCALE as f64 * pair[0][stage];
    let stage = (0..STAGES.len()).max_by(|a, b| excess(a).total_cmp(&excess(b))).unwrap_or_default();
    (ratio(0..STAGES.len()).max(ratio(COMBINE..STAGES.len() - 1)), STAGES[stage])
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
            let output = measure::on_stack(STACK_SIZE, || {
                measure::Compiler::new("aarch64")?.compile(&text, &mut |_| {})
            });
            let output = output.unwrap_or_else(|error| panic!("{}: {error}", shape.name));
            assert!(output.contains("legalized:       true"), "{}", shape.name);
        }
    }
}
