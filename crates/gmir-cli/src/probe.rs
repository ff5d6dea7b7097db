//! The user's command that tells a good file from a bad one.

use anyhow::{Context, Result};
use std::ffi::OsString;
use std::fs;
use std::io::{Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(2);

#[derive(clap::Args)]
pub(crate) struct Probe {
    /// Count a failure only if the command prints this, to either stream
    #[arg(long, value_name = "TEXT")]
    matching: Option<String>,
    /// How long the command may run before it is stopped, which counts as a failure
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u64,
    /// The command and its arguments. `{}` stands for the file to test, which otherwise is the last argument
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// How the command failed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Failure {
    Status(ExitStatus),
    Timeout,
}

impl Probe {
    /// Runs the command on a file that holds `text`.
    pub(crate) fn failure_on(&self, text: &str) -> Result<Option<Failure>> {
        let directory = tempfile::tempdir().context("cannot make a temporary directory")?;
        let path = directory.path().join("input.mir");
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        let mut words: Vec<_> =
            self.command.iter().map(|word| fill_in(word, &path.to_string_lossy())).collect();
        if words == self.command {
            words.push(path.into());
        }

        // Unlike a pipe, a file never makes the command wait.
        let mut log = tempfile::tempfile_in(directory.path())?;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        let failure =
            self.wait_for(command).with_context(|| format!("cannot run `{}`", words[0].display()))?;
        let Some(wanted) = &self.matching else { return Ok(failure) };
        let mut printed = Vec::new();
        log.rewind().and_then(|()| log.read_to_end(&mut printed))?;
        Ok(failure.filter(|_| String::from_utf8_lossy(&printed).contains(wanted)))
    }

    fn wait_for(&self, mut command: Command) -> std::io::Result<Option<Failure>> {
        let (mut child, start) = (command.spawn()?, Instant::now());
        while start.elapsed() < Duration::from_secs(self.timeout) {
            if let Some(status) = child.try_wait()? {
                return Ok((!status.success()).then_some(Failure::Status(status)));
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        child.kill().and_then(|()| child.wait()).map(|_| Some(Failure::Timeout))
    }
}

fn fill_in(word: &OsString, path: &str) -> OsString {
    word.to_str().map_or_else(|| word.clone(), |word| word.replace("{}", path).into())
}
