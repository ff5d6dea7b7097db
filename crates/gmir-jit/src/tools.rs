//! Telling unwinders, profilers and debuggers about compiled code.

mod elf;

use crate::link::Object;
use crate::{Error, host};
use cranelift_codegen::gimli::LittleEndian;
use cranelift_codegen::gimli::write::{Address, EhFrame, EndianVec, FrameTable};
use cranelift_codegen::isa::TargetIsa;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

bitflags::bitflags! {
    /// Who is told of the code that is linked. The default is the unwinder alone.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Tools: u8 {
        /// The process's own unwinder, so that a backtrace crosses compiled frames.
        const UNWINDER = 1 << 0;
        /// `perf`, which reads the functions' names from `/tmp/perf-PID.map`.
        const PERF = 1 << 1;
        /// gdb and other debuggers that have its JIT interface, for names and frames.
        const GDB = 1 << 2;
    }
}

impl Default for Tools {
    fn default() -> Self {
        Self::UNWINDER
    }
}

/// What the tools know of a segment. They forget it when this is dropped.
pub(crate) struct Registration {
    frames: Option<Vec<u8>>,
    _debugger: Option<host::DebuggerEntry>,
}

impl Registration {
    /// The objects must have been given their addresses, which lie in `pages`.
    #[expect(unsafe_code)]
    pub(crate) fn new(
        tools: Tools,
        isa: &dyn TargetIsa,
        pages: Range<usize>,
        objects: &[Object],
    ) -> Result<Self, Error> {
        if tools.contains(Tools::PERF) {
            add_to_perf_map(objects)
                .map_err(|error| Error::resources(format_args!("the map for perf: {error}")))?;
        }
        let frames = frame_table(isa, objects)?;
        let file = tools
            .contains(Tools::GDB)
            .then(|| elf::describe(pages, objects, frames.as_deref().unwrap_or_default()));
        let debugger = file.transpose().map_err(Error::resources)?.map(host::DebuggerEntry::new);
        let frames = frames.filter(|_| tools.contains(Tools::UNWINDER));
        // SAFETY: the table is whole, and is deregistered before it is freed.
        frames.iter().for_each(|frames| unsafe { host::register_frames(frames) });
        Ok(Self { frames, _debugger: debugger })
    }
}

impl Drop for Registration {
    #[expect(unsafe_code)]
    fn drop(&mut self) {
        // SAFETY: it was registered.
        self.frames.iter().for_each(|frames| unsafe { host::deregister_frames(frames) });
    }
}

/// An `.eh_frame` for those of `objects` that say how to unwind them, unless none does.
fn frame_table(isa: &dyn TargetIsa, objects: &[Object]) -> Result<Option<Vec<u8>>, Error> {
    let described = objects
        .iter()
        .filter_map(|object| Some((object.unwind_info.as_ref()?, object.function.addresses.start)));
    let Some(common) = described.clone().next().and_then(|_| isa.create_systemv_cie()) else {
        return Ok(None);
    };
    let (mut table, mut section) = (FrameTable::default(), EhFrame(EndianVec::new(LittleEndian)));
    let common = table.add_cie(common);
    described.for_each(|(info, start)| table.add_fde(common, info.to_fde(Address::Constant(start as u64))));
    table.write_eh_frame(&mut section).map_err(Error::resources)?;
    let mut bytes = section.0.into_vec();
    // An entry of no length ends it.
    bytes.extend([0; 4]);
    Ok(Some(bytes))
}

fn add_to_perf_map(objects: &[Object]) -> io::Result<()> {
    static MAP: Mutex<Option<File>> = Mutex::new(None);
    let line = |Object { function, .. }: &Object| {
        format!(
            "{:x} {:x} {}\n",
            function.addresses.start,
            function.addresses.len(),
            function.name.escape_debug()
        )
    };
    let mut map = MAP.lock().unwrap_or_else(PoisonError::into_inner);
    let file = map.take().map_or_else(host::create_perf_map, Ok)?;
    map.insert(file).write_all(objects.iter().map(line).collect::<String>().as_bytes())
}
