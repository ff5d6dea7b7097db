//! Loading a file, and reading and verifying its functions.

use crate::timers::Timers;
use anyhow::{Context, Result, bail};
use gmir::ir::{DataModel, Function, Verifier};
use gmir::text::{Document, MirFile, Origin, Reader};
use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::{fmt, io, thread};

/// The fewest bytes that are worth a thread of their own.
const BYTES_PER_THREAD: usize = 1 << 22;

/// An error that is shown with its file, line and caret.
#[derive(Debug)]
pub(crate) struct Located {
    pub(crate) path: String,
    pub(crate) error: gmir::text::Error,
}

impl fmt::Display for Located {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.error.render(&self.path))
    }
}

impl std::error::Error for Located {}

/// The text of a file, with the name that errors give it.
pub(crate) struct Input {
    name: String,
    text: String,
}

impl Input {
    /// Reads the file at `path`, or standard input for `-`.
    pub(crate) fn load(path: &Path) -> Result<Self> {
        Self::load_with(path, 1)
    }

    /// As [`load`](Self::load), on up to so many threads.
    pub(crate) fn load_with(path: &Path, threads: usize) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
        let mut bytes = Vec::new();
        let read = match is_stdin {
            true => io::stdin().read_to_end(&mut bytes).map(|_| bytes),
            false => read(path, threads),
        };
        let bytes = read.with_context(|| format!("cannot read {name}"))?;
        if bytes.starts_with(b"BC\xC0\xDE") {
            bail!("{name} is LLVM bitcode, and gmir reads machine IR: {}", gmir_llvm::HOW_TO_CONVERT);
        }
        match String::from_utf8(bytes) {
            Ok(text) => Ok(Self { name, text }),
            Err(error) => Self::decode(name, error.as_bytes()),
        }
    }

    /// Text that is not UTF-8 must have a byte-order mark that says what it is.
    fn decode(name: String, bytes: &[u8]) -> Result<Self> {
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let input = Self { name, text: Cow::into_owned(text) };
        match input.text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_malformed) {
            Some(at) => {
                let message = format!("this is not {} text", encoding.name());
                Err(input.report(&gmir::text::Error::new(&input.text, at..at, message)))
            }
            None => Ok(input),
        }
    }

    pub(crate) fn split(&self) -> Result<MirFile<'_>> {
        MirFile::new(&self.text).map_err(|error| self.report(&error))
    }

    pub(crate) fn report(&self, error: &gmir::text::Error) -> anyhow::Error {
        Located { path: self.name.clone(), error: error.clone() }.into()
    }
}

/// Filling fresh memory with a large file is most of the work that the functions' threads could not share.
fn read(path: &Path, threads: usize) -> io::Result<Vec<u8>> {
    let size = usize::try_from(fs::metadata(path)?.len()).unwrap_or(0);
    let threads = threads.min(size / BYTES_PER_THREAD);
    // Reserving the memory first turns a lack of it into an error, where `vec!` would abort.
    if threads <= 1 || Vec::<u8>::new().try_reserve_exact(size).is_err() {
        return fs::read(path);
    }
    let (mut bytes, share) = (vec![0; size], size.div_ceil(threads));
    let fill = |index: usize, part: &mut [u8]| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * share) as u64))?;
        file.read_exact(part)
    };
    thread::scope(|scope| {
        let start = |(index, part)| thread::Builder::new().spawn_scoped(scope, move || fill(index, part));
        let readers = bytes.chunks_mut(share).enumerate().map(start).collect::<io::Result<Vec<_>>>()?;
        readers
            .into_iter()
            .try_for_each(|reader| reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })?;
    Ok(bytes)
}

/// Reads and verifies one function after another, into the same storage.
pub(crate) struct Loader<'a> {
    input: &'a Input,
    timers: &'a Timers,
    reader: Reader,
    verifier: Verifier,
    /// The function that was loaded last.
    pub(crate) function: Function,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(input: &'a Input, data_model: DataModel, timers: &'a Timers) -> Self {
        let reader = Reader::new().with_data_model(data_model);
        Self { input, timers, reader, verifier: Verifier::default(), function: Function::default() }
    }

    /// Gives `None` for a function that is not generic machine IR.
    pub(crate) fn load<'d>(&mut self, document: Document<'d>) -> Result<Option<Origin<'d>>> {
        let origin = self.timers.time("read", || self.reader.read(document, &mut self.function));
        let Some(origin) = origin.map_err(|error| self.input.report(&error))? else {
            log::info!("`{}` is not generic machine IR, and is left as it is", document.name());
            return Ok(None);
        };
        let verdict = self.timers.time("verify", || self.verifier.verify(&self.function));
        verdict.map_err(|error| self.input.report(&origin.locate(&error)))?;
        Ok(Some(origin))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_a_large_file_are_read_in_order() {
        let bytes: Vec<u8> = (0..=250).collect::<Vec<u8>>().repeat(3 * BYTES_PER_THREAD / 250);
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, &bytes).unwrap();
        assert!([1, 2, 7].iter().all(|&threads| read(file.path(), threads).unwrap() == bytes));
    }
}
