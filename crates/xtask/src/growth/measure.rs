//! What it costs to read, compile and write one file.

use anyhow::{Context, Result, anyhow, bail, ensure};
use gmir::text::{MirFile, Reader};
use gmir::{Function, Pipeline, targets};
use rustix::time::{ClockId, clock_gettime};
use std::fmt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub(super) const STAGES: [&str; 7] =
    ["read", "verify", "combine", "localize", "legalize", "combine again", "write"];

/// The first of them that is a pass.
pub(super) const COMBINE: usize = 2;

/// Every measurement runs on so small a stack.
const STACK_SIZE: usize = 256 << 10;

#[derive(Clone, Copy)]
pub(super) struct Cost {
    /// The processor time of each stage.
    pub(super) seconds: [f64; STAGES.len()],
    /// The peak of resident memory, above what the process had at its start.
    pub(super) mebibytes: f64,
}

impl Cost {
    pub(super) const UNKNOWN: Self =
        Self { seconds: [f64::INFINITY; STAGES.len()], mebibytes: f64::INFINITY };

    pub(super) fn total(&self) -> f64 {
        self.seconds.iter().sum()
    }

    pub(super) fn min(self, other: Self) -> Self {
        let seconds = std::array::from_fn(|stage| self.seconds[stage].min(other.seconds[stage]));
        Self { seconds, mebibytes: self.mebibytes.min(other.mebibytes) }
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stages =
            STAGES.iter().zip(self.seconds).map(|(stage, seconds)| format!("{stage} {:.0}", 1e3 * seconds));
        write!(f, "{} ms", stages.collect::<Vec<_>>().join(", "))
    }
}

/// Compiles `file` in a process of its own.
pub(super) fn cost(file: &Path, target: &str, patience: Duration) -> Result<Cost> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["growth", "--target", target, "--measure"]).arg(file).stdout(Stdio::piped());
    let (mut child, start) = (command.spawn()?, Instant::now());
    while child.try_wait()?.is_none() {
        if start.elapsed() > patience {
            child.kill().and_then(|()| child.wait())?;
            bail!("stopped after {} s", patience.as_secs());
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "failed with {}", output.status);
    let numbers = String::from_utf8(output.stdout)?
        .split_whitespace()
        .map(str::parse)
        .collect::<Result<Vec<f64>, _>>()?;
    let (&mebibytes, seconds) = numbers.split_last().context("it printed nothing")?;
    Ok(Cost { seconds: seconds.try_into()?, mebibytes })
}

/// The other side of [`cost`].
pub(super) fn print_cost(file: &Path, target: &str) -> Result<()> {
    let (idle, mut last) = (peak_mebibytes()?, 0.0);
    let text = std::fs::read_to_string(file)?;
    let mut lap = |is_stage| {
        let now = clock_gettime(ClockId::ProcessCPUTime);
        let now = now.tv_sec as f64 + 1e-9 * now.tv_nsec as f64;
        if is_stage {
            print!("{} ", now - last);
        }
        last = now;
    };
    on_stack(STACK_SIZE, || Compiler::new(target)?.compile(&text, &mut lap))?;
    println!("{}", peak_mebibytes()? - idle);
    Ok(())
}

pub(super) fn on_stack<T: Send>(size: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(size).spawn_scoped(scope, work)?;
        thread.join().map_err(|_| anyhow!("it panicked"))?
    })
}

pub(super) struct Compiler {
    reader: Reader,
    function: Function,
    pipeline: Pipeline,
}

impl Compiler {
    pub(super) fn new(target: &str) -> Result<Self> {
        let target = targets::lookup(target, "")?;
        let reader = Reader::new().with_data_model(target.data_model());
        Ok(Self {
            reader,
            function: Function::default(),
            pipeline: Pipeline::for_shared_target(target.into()),
        })
    }

    /// Calls `lap` with `false` at the start, and with `true` after each of the [`STAGES`].
    pub(super) fn compile(&mut self, text: &str, lap: &mut dyn FnMut(bool)) -> Result<String> {
        let Self { reader, function, pipeline } = self;
        lap(false);
        let file = MirFile::new(text)?;
        let document = file.documents().next().context("there is no function")?;
        let origin = reader.read(document, function)?.context("it is not generic machine IR")?;
        lap(true);
        function.verify()?;
        lap(true);
        for pass in pipeline.passes().to_vec() {
            pipeline.run_pass(pass, function)?;
            lap(true);
        }
        let mut output = String::new();
        origin.write(&mut output, function);
        lap(true);
        Ok(output)
    }
}

fn peak_mebibytes() -> Result<f64> {
    let status =
        std::fs::read_to_string("/proc/self/status").context("peak memory is read from Linux's /proc")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    Ok(peak.context("the kernel does not report peak memory")?.parse::<f64>()? / 1024.0)
}
