//! Output that appears whole or not at all.

use anyhow::{Context, Result};
use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// The second may be a file that the shell is appending to, which must not be replaced.
const STANDARD_OUTPUT: [&str; 2] = ["-", "/dev/stdout"];
const BUFFER_SIZE: usize = 1 << 18;

/// Where a command's text goes. Dropping it without [`commit`](Self::commit) leaves the destination as it was.
pub(crate) struct Output {
    name: String,
    sink: Sink,
}

enum Sink {
    /// A file is written beside its destination, and then renamed over it.
    File { draft: BufWriter<NamedTempFile>, destination: PathBuf },
    /// A stream cannot take text back, so it gets nothing until the end.
    Stream { held: Vec<u8>, stream: Box<dyn Write + Send> },
}

impl Output {
    /// Prepares to write to `path`, or to standard output if there is none or it is `-`.
    pub(crate) fn open(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|&path| !STANDARD_OUTPUT.map(Path::new).contains(&path)) else {
            return Ok(Self { name: "standard output".into(), sink: Sink::stream(io::stdout()) });
        };
        let name = path.display().to_string();
        let sink = Sink::open(path).with_context(|| format!("cannot write {name}"))?;
        Ok(Self { name, sink })
    }

    pub(crate) fn write(&mut self, text: &str) -> Result<()> {
        let written = match &mut self.sink {
            Sink::File { draft, .. } => draft.write_all(text.as_bytes()),
            Sink::Stream { held, .. } => held.write_all(text.as_bytes()),
        };
        written.with_context(|| format!("cannot write {}", self.name))
    }

    pub(crate) fn commit(self) -> Result<()> {
        self.sink.commit().with_context(|| format!("cannot write {}", self.name))
    }
}

impl Sink {
    fn stream(stream: impl Write + Send + 'static) -> Self {
        Self::Stream { held: Vec::new(), stream: Box::new(stream) }
    }

    fn open(path: &Path) -> io::Result<Self> {
        // Opening for writing changes nothing, and refuses a read-only file that a rename would replace.
        let existing = match File::options().write(true).open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Self::draft(path.to_owned(), None);
            }
            existing => existing?,
        };
        let metadata = existing.metadata()?;
        if metadata.is_file() {
            // A symbolic link stays, and its target is replaced.
            Self::draft(fs::canonicalize(path)?, Some(metadata.permissions()))
        } else {
            Ok(Self::stream(existing))
        }
    }

    fn draft(destination: PathBuf, permissions: Option<Permissions>) -> io::Result<Self> {
        let directory = destination.parent().unwrap_or(Path::new("."));
        // Created as any new file is, so that it gets the usual permissions and not a temporary file's.
        let draft =
            tempfile::Builder::new().prefix(".gmir-").make_in(directory, |path| File::create_new(path))?;
        if let Some(permissions) = permissions {
            draft.as_file().set_permissions(permissions)?;
        }
        Ok(Self::File { draft: BufWriter::with_capacity(BUFFER_SIZE, draft), destination })
    }

    fn commit(self) -> io::Result<()> {
        match self {
            Self::File { draft, destination } => {
                draft.into_inner()?.persist(destination)?;
                Ok(())
            }
            Self::Stream { held, mut stream } => stream.write_all(&held).and_then(|()| stream.flush()),
        }
    }
}
