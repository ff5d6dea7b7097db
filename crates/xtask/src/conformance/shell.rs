//! Runs commands within limits, and writes them down so that a failure can be repeated.

use crate::tools::run;
use anyhow::{Context, Result, bail};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// Seconds of processor time for a compiler, which are enough for SQLite.
const TOOL_SECONDS: u32 = 900;
/// A pass that loops may allocate without end.
const MEMORY_BYTES: u64 = 4 << 30;
const LINES_SHOWN: usize = 6;

/// csmith leaves a file in its working directory, so that is given.
pub(super) fn version(tool: &str, directory: &Path) -> Result<String> {
    let output = run(Command::new(tool).arg("--version").current_dir(directory))
        .with_context(|| format!("{tool} is needed. docs/conformance.md lists the packages to install"))?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// A directory, with the commands that made its files in `commands.sh`.
#[derive(Clone)]
pub(super) struct Shell {
    pub(super) directory: PathBuf,
}

impl Shell {
    pub(super) fn file(&self, name: &str) -> PathBuf {
        self.directory.join(name)
    }

    pub(super) fn note(&self, line: &str) -> Result<()> {
        fs::create_dir_all(&self.directory)?;
        let mut script = File::options().create(true).append(true).open(self.file("commands.sh"))?;
        Ok(writeln!(script, "{line}")?)
    }

    /// The limit is on processor time, so that a busy machine changes no verdict. The clock only ends a deadlock.
    pub(super) fn output(&self, command: &Command, seconds: u32) -> Result<Output> {
        self.note(&format!("{command:?}"))?;
        let mut limited = Command::new("timeout");
        limited.args(["--foreground", &(20 * seconds).to_string(), "prlimit", "--core=0"]);
        limited.args([format!("--cpu={seconds}"), format!("--data={MEMORY_BYTES}")]);
        Ok(limited.arg(command.get_program()).args(command.get_args()).stdin(Stdio::null()).output()?)
    }

    /// Runs a tool that must succeed, and gives its standard error.
    pub(super) fn tool(&self, command: &Command) -> Result<String> {
        let output = self.output(command, TOOL_SECONDS)?;
        let errors = String::from_utf8_lossy(&output.stderr).into_owned();
        if !output.status.success() {
            fs::write(self.file("errors.txt"), &errors)?;
            let name = Path::new(command.get_program()).file_name().map(OsStr::display);
            bail!("{} {}:\n{}", name.context("no program")?, ending(&output), gist(&errors));
        }
        Ok(errors)
    }
}

pub(super) fn ending(output: &Output) -> String {
    match (output.status.code(), output.status.signal()) {
        (Some(code), _) => format!("exits with {code}"),
        (_, signal) => format!("gets signal {}", signal.unwrap_or_default()),
    }
}

/// Whether one of the limits on time ended the command.
pub(super) fn ran_out_of_time(output: &Output) -> bool {
    const SIGKILL: i32 = 9;
    const SIGXCPU: i32 = 24;
    matches!(output.status.signal(), Some(SIGKILL | SIGXCPU))
        || matches!(output.status.code(), Some(124 | 137))
}

/// llc's verifier prints the whole function before its complaint.
fn gist(errors: &str) -> String {
    let start = errors.find("*** Bad machine code").unwrap_or(0);
    let is_noise =
        |line: &str| line.is_empty() || ["warning: ", "remark: "].iter().any(|s| line.starts_with(s));
    errors[start..].lines().filter(|line| !is_noise(line)).take(LINES_SHOWN).collect::<Vec<_>>().join("\n")
}
