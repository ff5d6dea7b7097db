//! z3, as a child process.

use gmir_ir::Int;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

/// z3 does not count all of its work, so a query that outlasts this is given up whatever its limit.
const PATIENCE: Duration = Duration::from_secs(120);

/// What reading a query costs, which z3 does not count.
const WORK_PER_BYTE: u64 = 2;

/// Most queries are small, and z3's usual preparation takes longer than it saves. This has a share of the limit first.
const LIGHT_TACTIC: &str =
    "(then simplify propagate-values solve-eqs elim-uncnstr simplify max-bv-sharing bit-blast sat)";
const LIGHT_SHARE: u32 = 4;

const MEMORY_LIMIT_IN_MIB: u32 = 2048;

/// Why the solver could not be used.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum SolverError {
    /// The program could not be started.
    #[error("cannot start the solver `{program}` ({cause}); install z3, for example with `apt install z3`")]
    Missing {
        /// What was run.
        program: String,
        /// What went wrong.
        cause: io::Error,
    },
    /// It ended, hung, or said something unexpected.
    #[error("the solver failed: {0}")]
    Failed(String),
}

gmir_ir::debug_as_display!(SolverError);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Satisfiable,
    Unsatisfiable,
    Unknown,
}

/// One z3 process, which answers query after query. It is started again if it fails, and ended on drop.
#[derive(Debug)]
pub struct Solver {
    program: OsString,
    resource_limit: u32,
    process: Option<Process>,
    /// Whether all that the process has been told is in one scope, which can be dropped.
    is_scoped: bool,
    /// The work of the queries since the last `forget`, and the process's own count when it last said.
    work: u64,
    counted: u64,
}

#[derive(Debug)]
struct Process {
    child: Child,
    input: ChildStdin,
    lines: Receiver<String>,
}

impl Solver {
    /// The work that one query may take unless told otherwise, which is a few seconds' worth.
    pub const DEFAULT_RESOURCE_LIMIT: u32 = 10_000_000;

    /// Starts the program that `GMIR_Z3` names, or else `z3`.
    pub fn start() -> Result<Self, SolverError> {
        Self::start_program(std::env::var_os("GMIR_Z3").unwrap_or_else(|| "z3".into()))
    }

    /// Starts the z3 at `program`.
    pub fn start_program(program: impl Into<OsString>) -> Result<Self, SolverError> {
        let mut solver = Self {
            program: program.into(),
            resource_limit: Self::DEFAULT_RESOURCE_LIMIT,
            process: None,
            is_scoped: false,
            work: 0,
            counted: 0,
        };
        solver.ask("").map(|_| solver)
    }

    /// Sets the work that one query may take, in z3's own count, which does not depend on the machine's speed.
    pub fn with_resource_limit(self, resource_limit: u32) -> Self {
        Self { resource_limit, ..self }
    }

    pub(crate) fn resource_limit(&mut self) -> &mut u32 {
        &mut self.resource_limit
    }

    /// Whether the assertions of `query` can all hold. Earlier queries have no effect on the answer.
    pub(crate) fn ask(&mut self, query: &str) -> Result<Answer, SolverError> {
        self.is_scoped = false;
        self.check("(reset)", query, self.resource_limit, "(check-sat)")
    }

    /// The same for a query of bit vectors alone. It is far quicker if the query is small, but the work that it takes may
    /// depend on the queries since the last [`forget`](Self::forget).
    pub(crate) fn ask_of_bits(&mut self, query: &str) -> Result<Answer, SolverError> {
        let limit = self.resource_limit;
        let mut ask = |limit, tactic| {
            let start = if std::mem::take(&mut self.is_scoped) { "(pop)(push)" } else { "(reset)(push)" };
            let answer = self.check(start, query, limit, &format!("(check-sat-using {tactic})"))?;
            self.is_scoped = answer != Answer::Unknown;
            Ok(answer)
        };
        match ask(limit.div_ceil(LIGHT_SHARE), LIGHT_TACTIC)? {
            Answer::Unknown => ask(limit, "qfbv"),
            answer => Ok(answer),
        }
    }

    pub(crate) fn forget(&mut self) {
        (self.is_scoped, self.work) = (false, 0);
    }

    /// The work of the queries since the last [`forget`](Self::forget), as a multiple of what one may take.
    pub(crate) fn spent(&self) -> f64 {
        self.work as f64 / f64::from(self.resource_limit)
    }

    fn check(&mut self, start: &str, query: &str, limit: u32, command: &str) -> Result<Answer, SolverError> {
        log::trace!("asking the solver:\n{query}");
        let reply = self.exchange(&format!(
            "{start}\n{query}(set-option :rlimit {limit})\n{command}\n(set-option :rlimit 0)(get-info :rlimit)\n"
        ))?;
        let (reply, counted) = reply.rsplit_once("(:rlimit ").unwrap_or((&reply, ""));
        let counted: u64 = counted.trim_end_matches(')').parse().unwrap_or(0);
        let earlier = if start.starts_with("(reset)") { 0 } else { self.counted };
        (self.work, self.counted) =
            (self.work + WORK_PER_BYTE * query.len() as u64 + counted.saturating_sub(earlier), counted);
        match reply.trim() {
            "sat" => Ok(Answer::Satisfiable),
            "unsat" => Ok(Answer::Unsatisfiable),
            "unknown" => Ok(Answer::Unknown),
            reply if reply.contains("resource limit") || reply.contains("canceled") => Ok(Answer::Unknown),
            reply => Err(SolverError::Failed(reply.into())),
        }
    }

    /// The bits of `expression` in the last satisfiable query's solution.
    pub(crate) fn value(&mut self, expression: &str, width: u32) -> Result<Int, SolverError> {
        let reply = self.exchange(&format!("(get-value ({expression}))\n"))?;
        let literal = reply.rsplit_once('#').map(|(_, literal)| literal.trim_end_matches([')', ' ']));
        let value = match literal.and_then(|literal| literal.split_at_checked(1)) {
            Some(("x", digits)) => Int::parse(width, &format!("0x{digits}")),
            Some(("b", digits)) => Some(
                digits.bytes().fold(Int::zero(width), |high, digit| high.shl(1) | i128::from(digit == b'1')),
            ),
            _ => None,
        };
        value.ok_or(SolverError::Failed(reply))
    }

    /// Sends commands, and gives all that they print.
    fn exchange(&mut self, commands: &str) -> Result<String, SolverError> {
        const END: &str = "end-of-reply";
        let mut process = self.process.take().map_or_else(|| Process::start(&self.program), Ok)?;
        let sent = process.input.write_all(format!("{commands}(echo \"{END}\")\n").as_bytes());
        sent.map_err(|error| SolverError::Failed(error.to_string()))?;
        let mut reply = String::new();
        loop {
            match process.lines.recv_timeout(PATIENCE) {
                Ok(line) if line.trim().trim_matches('"') == END => break,
                Ok(line) => reply += &line,
                Err(RecvTimeoutError::Timeout) => {
                    return Err(SolverError::Failed("it did not answer".into()));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(SolverError::Failed(format!("it ended {reply}").trim().into()));
                }
            }
        }
        self.process = Some(process);
        Ok(reply)
    }
}

impl Process {
    fn start(program: &OsString) -> Result<Self, SolverError> {
        let mut command = Command::new(program);
        command.args(["-in", "-smt2", &format!("-memory:{MEMORY_LIMIT_IN_MIB}")]);
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut child = spawned
            .map_err(|cause| SolverError::Missing { program: program.display().to_string(), cause })?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or_else(|| SolverError::Failed("it has no pipes".into()))?;
        // Reading on a thread lets a wait time out, and keeps a full pipe from blocking both processes.
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { child, input, lines })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already, and there is no one to tell.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
