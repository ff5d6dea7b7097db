//! The `gmir` command: its files, streams and exit statuses.

mod reports;

use crate::text::{LLVM_FORM, OWN_FORM, replaced};
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use tempfile::TempDir;

const GMIR: &str = env!("CARGO_BIN_EXE_gmir-under-test");

/// An empty directory to run the command in.
pub(crate) struct Sandbox(TempDir);

/// How a run ended.
#[derive(Debug, PartialEq)]
pub(crate) struct Outcome {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Outcome {
    pub(crate) fn printing(stdout: &str) -> Self {
        Self { status: 0, stdout: stdout.into(), stderr: String::new() }
    }

    /// Gives `child` its standard input, and waits for it.
    fn of(mut child: Child, stdin: &str) -> Self {
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }
}

impl Sandbox {
    /// A directory that holds only `input.mir`.
    pub(crate) fn with_input(contents: impl AsRef<[u8]>) -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        fs::write(sandbox.path("input.mir"), contents).unwrap();
        sandbox
    }

    /// Runs `gmir` with `arguments`, which are split at spaces.
    pub(crate) fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(self.start(arguments), "")
    }

    /// As [`run`](Self::run), with one more variable in the environment.
    pub(crate) fn run_with(&self, arguments: &str, (name, value): (&str, &str)) -> Outcome {
        Outcome::of(self.command(arguments).env(name, value).spawn().unwrap(), "")
    }

    /// Runs a line of shell, in which `gmir` is the command.
    pub(crate) fn run_shell(&self, line: &str) -> Outcome {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("gmir() {{ \"$0\" \"$@\"; }}; {line}"), GMIR]);
        Outcome::of(self.prepared(shell).spawn().unwrap(), "")
    }

    fn start(&self, arguments: &str) -> Child {
        self.command(arguments).spawn().unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(GMIR);
        command.args(arguments.split_whitespace());
        self.prepared(command)
    }

    fn prepared(&self, mut command: Command) -> Command {
        command
            .current_dir(self.0.path())
            .env_remove("RUST_LOG")
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn file_count(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }
}

fn many_functions() -> String {
    (0..300).map(|number| replaced(OWN_FORM, "'sum of \"squares\"'", &format!("f{number}"))).collect()
}

#[test]
fn opt_reads_a_file_or_standard_input_and_writes_a_file_or_standard_output() {
    let sandbox = Sandbox::with_input(LLVM_FORM);
    assert_eq!(sandbox.run("opt input.mir --passes none"), Outcome::printing(LLVM_FORM));
    assert_eq!(Outcome::of(sandbox.start("opt - --passes none -o -"), OWN_FORM), Outcome::printing(OWN_FORM));
    assert_eq!(sandbox.run("opt input.mir --passes none -o output.mir"), Outcome::printing(""));
    assert_eq!(sandbox.read("output.mir"), LLVM_FORM);
    assert_eq!(sandbox.file_count(), 2);
}

#[test]
fn verify_is_silent_on_a_good_file_and_locates_the_fault_in_a_bad_one() {
    assert_eq!(Sandbox::with_input(LLVM_FORM).run("verify input.mir"), Outcome::printing(""));
    let outcome = Sandbox::with_input(replaced(LLVM_FORM, "i32 2", "i8 2")).run("verify input.mir");
    assert_eq!((outcome.status, outcome.stdout.as_str()), (1, ""));
    insta::assert_snapshot!(outcome.stderr, @r"
    input.mir:47:5: error: in function `pick`, at `%2:_(s32) = G_CONSTANT i8 2`: the constant must be as wide as the result
       |
    47 |     %2:_(s32) = G_CONSTANT i8 2
       |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^
    ");
}

#[test]
fn a_failure_writes_nothing_and_loses_nothing() {
    let broken = replaced(LLVM_FORM, "G_FMUL", "G_FMULL");
    let sandbox = Sandbox::with_input(&broken);
    for output in ["", "-o input.mir", "-o new.mir"] {
        let outcome = sandbox.run(&format!("opt input.mir --passes none {output}"));
        assert_eq!((outcome.status, outcome.stdout.as_str()), (1, ""));
        assert_eq!((sandbox.read("input.mir"), sandbox.file_count()), (broken.clone(), 1));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_and_loses_nothing() {
    let text = many_functions();
    let sandbox = Sandbox::with_input(&text);
    let outcome = sandbox.run("opt input.mir --passes none -o /dev/full");
    assert_eq!(outcome.status, 1);
    assert!(outcome.stderr.starts_with("error: cannot write /dev/full: No space left"), "{outcome:?}");

    // A limit on the size of files makes a write fail halfway, as a full disk does.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" opt input.mir --passes none -o input.mir";
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_gmir-under-test")]).current_dir(sandbox.0.path());
    let output = shell.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(output.stderr.starts_with(b"error: cannot write input.mir: "), "{output:?}");
    assert_eq!((sandbox.read("input.mir"), sandbox.file_count()), (text, 1));
}

#[test]
fn the_output_may_be_the_input() {
    let sandbox = Sandbox::with_input(replaced(LLVM_FORM, "\n", "\r\n"));
    assert_eq!(sandbox.run("opt input.mir --passes none -o input.mir"), Outcome::printing(""));
    assert_eq!(sandbox.read("input.mir"), LLVM_FORM);
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions_and_its_symbolic_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::with_input(OWN_FORM);
    fs::write(sandbox.path("old.mir"), "old").unwrap();
    fs::set_permissions(sandbox.path("old.mir"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("old.mir", sandbox.path("link.mir")).unwrap();
    assert_eq!(sandbox.run("opt input.mir --passes none -o link.mir"), Outcome::printing(""));
    assert_eq!(sandbox.read("old.mir"), OWN_FORM);
    assert_eq!(fs::metadata(sandbox.path("old.mir")).unwrap().permissions().mode() & 0o777, 0o640);
    assert!(sandbox.path("link.mir").is_symlink());
}

#[test]
fn the_output_and_the_first_error_are_the_same_for_any_number_of_jobs() {
    let good = many_functions();
    let bad =
        format!("{good}{}", replaced(&good, "name:            f", "name: g").replace("G_SUB", "G_SUBB"));
    let line = good.lines().count() + OWN_FORM.lines().position(|line| line.contains("G_SUB")).unwrap() + 1;
    for jobs in [1, 2, 64] {
        let run = |text| Sandbox::with_input(text).run(&format!("opt input.mir --passes none --jobs {jobs}"));
        assert_eq!(run(&good), Outcome::printing(&good));
        assert!(run(&bad).stderr.starts_with(&format!("input.mir:{line}:")));
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = Sandbox::with_input("").start("opt - --passes none");
    drop(child.stdout.take());
    assert_eq!(Outcome::of(child, &many_functions()), Outcome::printing(""));
}

#[test]
fn time_passes_prints_one_line_a_stage() {
    let outcome = Sandbox::with_input(LLVM_FORM).run("opt input.mir --passes none --time-passes");
    let stage = |line: &str| {
        let (name, seconds) = line.strip_suffix(" s")?.split_once(' ')?;
        seconds.parse::<f64>().is_ok().then(|| name.to_owned())
    };
    assert_eq!(
        outcome.stderr.lines().map(|line| stage(line).unwrap()).collect::<Vec<_>>(),
        ["read", "verify", "write"]
    );
    assert_eq!(outcome.stdout, LLVM_FORM);
}

#[test]
fn utf_16_is_read_and_other_bytes_are_refused() {
    let run = |bytes: &[u8]| Sandbox::with_input(bytes).run("opt input.mir --passes none");
    let utf_16: Vec<u8> = format!("\u{feff}{OWN_FORM}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(run(&utf_16), Outcome::printing(OWN_FORM));
    assert!(run(b"---\nname: caf\xe9\n").stderr.starts_with("input.mir:2:10: error: this is not UTF-8 text"));
    assert!(run(b"BC\xc0\xde\x35\x14").stderr.contains("llc -global-isel -stop-after=irtranslator"));
}

#[test]
fn a_file_that_cannot_be_opened_is_named() {
    let sandbox = Sandbox::with_input(OWN_FORM);
    for (arguments, start) in [
        ("verify missing.mir", "error: cannot read missing.mir: "),
        ("opt input.mir -o missing/output.mir", "error: cannot write missing/output.mir: "),
        ("opt input.mir -o .", "error: cannot write .: "),
    ] {
        let outcome = sandbox.run(arguments);
        assert!(outcome.status == 1 && outcome.stderr.starts_with(start), "{outcome:?}");
    }
}

#[test]
fn bad_usage_has_status_2() {
    let sandbox = Sandbox::with_input(OWN_FORM);
    for arguments in ["", "optimize", "opt", "opt input.mir --jobs 0", "opt input.mir --passes fold"] {
        assert_eq!(sandbox.run(arguments).status, 2, "{arguments}");
    }
}
