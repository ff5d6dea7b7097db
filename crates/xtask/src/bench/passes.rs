//! Timing gmir's passes, and the floor that they are measured against.

use anyhow::Result;
use gmir::targets::AArch64;
use gmir::text::{MirFile, Reader};
use gmir::{Function, Pass, Pipeline};
use std::hint::black_box;
use std::time::Instant;

/// The seconds that each pass has taken over so many instructions.
#[derive(Clone, Copy, Default)]
pub(crate) struct Times {
    pub(crate) floor: f64,
    pub(crate) combine: f64,
    pub(crate) localize: f64,
    pub(crate) legalize: f64,
    pub(crate) insts: usize,
}

impl Times {
    pub(crate) const UNKNOWN: Self = Self {
        floor: f64::INFINITY,
        combine: f64::INFINITY,
        localize: f64::INFINITY,
        legalize: f64::INFINITY,
        insts: 0,
    };

    pub(crate) fn min(self, other: Self) -> Self {
        Self {
            floor: self.floor.min(other.floor),
            combine: self.combine.min(other.combine),
            localize: self.localize.min(other.localize),
            legalize: self.legalize.min(other.legalize),
            insts: self.insts.max(other.insts),
        }
    }

    /// Runs the passes on `function`, and adds what they take.
    pub(crate) fn add(&mut self, pipeline: &mut Pipeline, function: &mut Function) -> Result<()> {
        self.insts += timed(&mut self.floor, || read_everything(function));
        let passes = [
            (Pass::Combine, &mut self.combine),
            (Pass::Localize, &mut self.localize),
            (Pass::Legalize, &mut self.legalize),
        ];
        Ok(passes
            .into_iter()
            .try_for_each(|(pass, total)| timed(total, || pipeline.run_pass(pass, function)))?)
    }
}

pub(crate) fn timed<T>(total: &mut f64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *total += start.elapsed().as_secs_f64();
    result
}

/// The floor: a pass that only reads each instruction and its inputs' definitions. It gives their number.
fn read_everything(function: &Function) -> usize {
    let (mut count, mut sum) = (0, 0);
    for inst in function.all_insts() {
        let defs = function.inputs(inst).iter().filter_map(|&input| function.def(input));
        sum += defs.chain([inst]).map(|read| function.opcode(read).index()).sum::<usize>();
        count += 1;
    }
    black_box(sum);
    count
}

/// Each function is read, compiled and written in turn, so that the caches are as cold as in `gmir opt`.
pub(super) fn time_file(text: &str) -> Result<Times> {
    let (mut reader, mut function, mut output) = (Reader::new(), Function::default(), String::new());
    let (mut pipeline, mut times) = (Pipeline::for_target(AArch64::default()), Times::default());
    let file = MirFile::new(text)?;
    for document in file.documents() {
        let Some(origin) = reader.read(document, &mut function)? else { continue };
        function.verify()?;
        times.add(&mut pipeline, &mut function)?;
        output.clear();
        origin.write(&mut output, &function);
    }
    Ok(times)
}
