//! Loading a file, and reading and verifying its functions.

use crate::timers::Timers;
use anyhow::{Context, Result, bail};
use gmir_ir::{DataModel, Function, Verifier};
use gmir_text::{Document, MirFile, Origin, Reader};
use std::borrow::Cow;
use std::path::Path;
use std::{fmt, fs, io};

/// An error that has been rendered with its file, line and caret.
#[derive(Debug)]
pub(crate) struct Located(String);

impl fmt::Display for Located {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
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
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
        let mut bytes = Vec::new();
        let read = match is_stdin {
            true => io::Read::read_to_end(&mut io::stdin(), &mut bytes).map(|_| bytes),
            false => fs::read(path),
        };
        let bytes = read.with_context(|| format!("cannot read {name}"))?;
        if bytes.starts_with(b"BC\xC0\xDE") {
            bail!("{name} is LLVM bitcode, and gmir reads machine IR: {}", gmir_text::HOW_TO_CONVERT);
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
                Err(input.report(&gmir_text::Error::new(&input.text, at..at, message)))
            }
            None => Ok(input),
        }
    }

    pub(crate) fn split(&self) -> Result<MirFile<'_>> {
        MirFile::new(&self.text).map_err(|error| self.report(&error))
    }

    pub(crate) fn report(&self, error: &gmir_text::Error) -> anyhow::Error {
        Located(error.render(&self.name)).into()
    }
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
