//! One case, from its sources to a verdict.

use super::case::{Case, Origin, is_ir};
use super::shell::{Shell, ending, ran_out_of_time};
use super::{PROGRAMS, Setup, landing_pads, variadic};
use crate::tools::cached;
use anyhow::{Result, anyhow, bail, ensure};
use clap::ValueEnum;
use regex::Regex;
use std::collections::BTreeSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A csmith program whose reference needs more processor time than this is taken never to end.
const CSMITH_SECONDS: u32 = 1;
const PROGRAM_SECONDS: u32 = 30;
/// Stands for the output of such a program.
const ENDLESS: &str = "no end";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Stage {
    /// `combine`, in the place of llc's combiner
    Combine,
    /// `combine,localize,legalize,combine`, in the place of its legalizer too
    Legalize,
}

impl Stage {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Combine => "combine",
            Self::Legalize => "legalize",
        }
    }

    fn passes(self) -> &'static str {
        match self {
            Self::Combine => "combine",
            Self::Legalize => "combine,localize,legalize,combine",
        }
    }
}

pub(super) enum Verdict {
    /// llc compiled `fallbacks` of the functions from their IR, as it does without gmir.
    Right {
        functions: usize,
        fallbacks: usize,
    },
    /// gmir gave an error that the program allows.
    Refused,
    /// A fault of LLVM's own leaves nothing to compare.
    LlvmIsWrong(String),
    Wrong {
        reason: String,
        files: PathBuf,
    },
}

/// The files that do not depend on gmir are kept in a directory that is named after all they depend on.
pub(super) struct Build<'a> {
    case: &'a Case,
    setup: &'a Setup,
    shell: Shell,
}

/// A build that llc finished.
struct Compiled {
    shell: Shell,
    /// What llc printed, with its reason for each fallback.
    log: String,
}

impl<'a> Build<'a> {
    pub(super) fn new(case: &'a Case, setup: &'a Setup) -> Self {
        let key = digest((case, texts(case), &setup.clang_flags, &setup.versions));
        let directory = setup.cache.join(format!("builds/{}.{}.{key}", case.name(), case.target.name()));
        Self { case, setup, shell: Shell { directory } }
    }

    pub(super) fn is_endless(&self) -> bool {
        self.expected().is_ok_and(|output| output == ENDLESS)
    }

    pub(super) fn check(&self, stage: Stage) -> Verdict {
        let files = self.shell.file(stage.name());
        match self.judge(stage) {
            Ok(verdict) => {
                _ = fs::remove_dir_all(files);
                verdict
            }
            Err(error) => {
                let files = if files.exists() { files } else { self.shell.directory.clone() };
                Verdict::Wrong { reason: format!("{error:#}"), files }
            }
        }
    }

    fn judge(&self, stage: Stage) -> Result<Verdict> {
        if self.case.needs_legalize && stage == Stage::Combine {
            return Ok(Verdict::LlvmIsWrong("its header says that llc's own legalizer gets it wrong".into()));
        }
        let input = self.mir()?;
        let shell = self.fresh(stage.name())?;
        let output = shell.file("output.mir");
        let mut gmir = Command::new(&self.setup.gmir);
        gmir.arg("opt").arg(&input).args(["--jobs", "1", "--passes", stage.passes()]);
        if let Err(error) = shell.tool(gmir.args(&self.case.gmir_flags).arg("-o").arg(&output)) {
            return if self.may_refuse(&error.to_string()) { Ok(Verdict::Refused) } else { Err(error) };
        }
        let text = fs::read_to_string(&output)?;
        demand(&self.case.demands.mir_lacks, false, "gmir's output", &text)?;
        let functions = text.matches("\nname:").count();

        // The rest depends on gmir only through this text, so a text that was right is not tried again.
        let text = restore(&shell, &text)?;
        let record = self.shell.file(&format!("{}.{}.right", stage.name(), digest(&text)));
        if let Some(fallbacks) = fs::read_to_string(&record).ok().and_then(|count| count.parse().ok()) {
            return Ok(Verdict::Right { functions, fallbacks });
        }
        let after = if stage == Stage::Combine { self.case.target.combiner() } else { "legalizer" };
        let compiled = self.compile(shell.clone(), &text, after, true).or_else(|error| {
            let log = error.to_string();
            let is_shared =
                |ours| self.llvm_alone().is_err_and(|own| complaint(&own.to_string()) == Some(ours));
            let is_llvms_own = stage == Stage::Combine && log.contains(WIDENED_BOOLEAN)
                || complaint(&log).is_some_and(is_shared);
            if is_llvms_own { self.compile(shell, &text, after, false) } else { Err(error) }
        });
        let compiled = compiled.map_err(|error| self.with_llvm_alone(error))?;
        let selected = self.check_fallbacks(&compiled.log);
        if let Err(error) = self.check_behaviour(&compiled) {
            return selected.and_then(|_| self.blame(error));
        }
        let fallbacks = selected?;
        fs::write(record, fallbacks.to_string())?;
        Ok(Verdict::Right { functions, fallbacks })
    }

    fn may_refuse(&self, error: &str) -> bool {
        let Some((status, message)) = error.split_once('\n') else { return false };
        // A path may have the word too, so only the line of the message counts.
        let message = message.lines().next().unwrap_or_default().to_lowercase();
        let message = message.replace(&self.shell.directory.display().to_string().to_lowercase(), "");
        status.ends_with("exits with 1:") && self.case.demands.refusals.iter().any(|it| message.contains(it))
    }

    /// A csmith program prints a checksum of its state, so the same wrong one without gmir clears gmir.
    /// Nothing else does: two crashes may have two causes.
    fn blame(&self, error: anyhow::Error) -> Result<Verdict> {
        let reason = error.to_string();
        let is_checksum = matches!(self.case.origin, Origin::Csmith { .. })
            && reason.starts_with("the program exits with 0")
            && reason.contains("prints `checksum");
        if is_checksum && self.llvm_alone().is_err_and(|own| own.to_string() == reason) {
            return Ok(Verdict::LlvmIsWrong(format!("with gmir and without, {reason}")));
        }
        Err(self.with_llvm_alone(error))
    }

    fn with_llvm_alone(&self, error: anyhow::Error) -> anyhow::Error {
        match self.llvm_alone() {
            Ok(()) => error,
            Err(own) => anyhow!("{error:#}\nLLVM alone is wrong too: {own:#}"),
        }
    }

    /// The same trip through a `.mir` file, with LLVM's passes and none of gmir's.
    fn llvm_alone(&self) -> Result<()> {
        let verdict = cached(self.shell.file("llvm-alone.txt"), |file| {
            let shell = self.fresh("llvm-alone")?;
            let text = restore(&shell, &fs::read_to_string(self.mir()?)?)?;
            let outcome =
                self.compile(shell, &text, "irtranslator", true).and_then(|it| self.check_behaviour(&it));
            Ok(fs::write(file, outcome.err().map(|error| error.to_string()).unwrap_or_default())?)
        })?;
        let fault = fs::read_to_string(verdict)?;
        ensure!(fault.is_empty(), "{fault}");
        Ok(())
    }

    /// llc compiles a function that it cannot select from its IR, which hides whatever gmir did to it.
    fn check_fallbacks(&self, log: &str) -> Result<usize> {
        let ours = fallbacks(log);
        if ours.is_empty() {
            return Ok(0);
        }
        let theirs = fs::read_to_string(cached(self.shell.file("fallbacks.txt"), |file| {
            let mut llc = self.global_isel();
            llc.args(["-stop-after=finalize-isel", "-o", "/dev/null"]);
            Ok(fs::write(file, self.shell.tool(llc.arg(self.ir()?))?)?)
        })?)?;
        let theirs = fallbacks(&theirs);
        let explain = |function: &&str| {
            let suffix = format!("(in function: {function})");
            let remark = log.lines().find_map(|line| line.strip_suffix(&suffix)?.splitn(3, ": ").last());
            format!("\n{function}: {}", remark.unwrap_or("llc gives no reason"))
        };
        let needless: Vec<_> = ours.difference(&theirs).map(explain).collect();
        let shown = needless[..needless.len().min(8)].concat();
        ensure!(needless.is_empty(), "llc falls back for {} more than without gmir:{shown}", needless.len());
        Ok(ours.len())
    }

    fn check_behaviour(&self, Compiled { shell, .. }: &Compiled) -> Result<()> {
        if self.reads_assembly() {
            let assembly = read_assembly(shell)?;
            demand(&self.case.demands.assembly_has, true, "the assembly", &assembly)?;
            demand(&self.case.demands.assembly_lacks, false, "the assembly", &assembly)?;
        }
        if !self.case.is_run() {
            return Ok(());
        }
        let (expected, output) = (self.expected()?, self.link_and_run(shell, PROGRAM_SECONDS)?);
        let printed = String::from_utf8_lossy(&output.stdout);
        fs::write(shell.file("printed.txt"), &*printed)?;
        match difference(&printed, &expected) {
            Some(difference) => bail!("the program {}, and {difference}", ending(&output)),
            None if !output.status.success() => bail!("the program {}", ending(&output)),
            None => Ok(()),
        }
    }

    fn reads_assembly(&self) -> bool {
        !(self.case.demands.assembly_has.is_empty() && self.case.demands.assembly_lacks.is_empty())
    }

    fn compile(&self, shell: Shell, mir: &str, after: &str, verifies: bool) -> Result<Compiled> {
        let llc = |kind: &str, output: &str| {
            let mut llc = self.global_isel();
            llc.args([&format!("-start-after={after}"), "-pass-remarks-missed=gisel"]);
            llc.args(verifies.then_some("-verify-machineinstrs"));
            shell.tool(llc.arg(kind).arg(shell.file("restored.mir")).arg("-o").arg(shell.file(output)))
        };
        let unwinds = self.case.is_run() && landing_pads::are_in(mir);
        let mut log = String::new();
        if self.reads_assembly() || unwinds || !self.case.is_run() {
            log = llc("-filetype=asm", "program.s")?;
        }
        if unwinds {
            let (assembly, tables) = (read_assembly(&shell)?, shell.file("tables.s"));
            shell.note("# tables.s is program.s with the tables of landing pads.")?;
            fs::write(&tables, landing_pads::add_tables(&assembly, mir)?)?;
            shell.tool(self.clang().arg("-c").arg(tables).arg("-o").arg(shell.file("program.o")))?;
        } else if self.case.is_run() {
            log = llc("-filetype=obj", "program.o")?;
        }
        Ok(Compiled { shell, log })
    }

    fn link_and_run(&self, shell: &Shell, seconds: u32) -> Result<Output> {
        let (target, program) = (self.case.target, shell.file("program"));
        let mut link = Command::new(target.linker(self.case.is_cpp()));
        link.arg("-no-pie").arg(shell.file("program.o")).arg("-lm").args(&self.case.link_flags);
        shell.tool(link.arg("-o").arg(&program))?;
        let mut words = target.emulator().into_iter().map(PathBuf::from).chain([program]);
        shell.output(Command::new(words.next().unwrap_or_default()).args(words), seconds)
    }

    /// What the same IR prints when neither gmir nor GlobalISel compiles it.
    fn expected(&self) -> Result<String> {
        let file = cached(self.shell.file("expected.txt"), |file| {
            let (ir, shell) = (self.ir()?, self.fresh("reference")?);
            let mut llc = self.llc();
            // -O0 is much quicker, but it loses wide values on the way to a landing pad.
            llc.args([if self.case.is_cpp() { "-O1" } else { "-O0" }, "-global-isel=0", "-filetype=obj"]);
            shell.tool(llc.arg(ir).arg("-o").arg(shell.file("program.o")))?;
            let may_not_end = matches!(self.case.origin, Origin::Csmith { .. });
            let output =
                self.link_and_run(&shell, if may_not_end { CSMITH_SECONDS } else { PROGRAM_SECONDS })?;
            let printed = String::from_utf8_lossy(&output.stdout);
            let is_endless = may_not_end && ran_out_of_time(&output);
            ensure!(is_endless || output.status.success(), "the reference {}:\n{printed}", ending(&output));
            fs::write(file, if is_endless { ENDLESS } else { &printed })?;
            Ok(fs::remove_dir_all(shell.directory)?)
        })?;
        Ok(fs::read_to_string(file)?)
    }

    fn mir(&self) -> Result<PathBuf> {
        cached(self.shell.file("input.mir"), |file| {
            let mut llc = self.global_isel();
            self.shell.tool(llc.arg("-stop-after=irtranslator").arg(self.ir()?).arg("-o").arg(file)).map(drop)
        })
    }

    /// The whole program as one module.
    fn ir(&self) -> Result<PathBuf> {
        cached(self.shell.file("program.bc"), |file| {
            let mut units = Vec::new();
            for (index, source) in self.case.sources.iter().enumerate() {
                if is_ir(source) {
                    units.push(source.clone());
                    continue;
                }
                units.push(self.shell.file(&format!("unit{index}.bc")));
                let mut clang = self.clang();
                clang.args(self.case.flavour.clang_flags()).args(&self.case.clang_flags);
                clang.args(&self.setup.clang_flags).arg("-I").arg(PROGRAMS).args(["-w", "-c", "-emit-llvm"]);
                self.shell.tool(clang.arg(source).arg("-o").arg(&units[index]))?;
            }
            if units.len() > 1 {
                let linked = self.shell.file("linked.bc");
                self.shell.tool(Command::new("llvm-link-22").args(&units).arg("-o").arg(&linked))?;
                units = vec![linked];
            }
            // llc's stack colouring crashes on a `.mir` file in which a stack object has no name.
            let mut opt = Command::new("opt-22");
            opt.arg(format!("-mtriple={}", self.case.triple));
            opt.arg(format!("-passes={},function(instnamer)", self.case.flavour.passes()));
            self.shell.tool(opt.args(units).arg("-o").arg(file)).map(drop)
        })
    }

    fn fresh(&self, name: &str) -> Result<Shell> {
        let directory = self.shell.file(name);
        if directory.exists() {
            fs::remove_dir_all(&directory)?;
        }
        fs::create_dir_all(&directory)?;
        Ok(Shell { directory })
    }

    fn clang(&self) -> Command {
        let mut clang = Command::new("clang-22");
        clang.arg(format!("--target={}", self.case.triple));
        clang
    }

    fn llc(&self) -> Command {
        let mut llc = Command::new("llc-22");
        llc.arg("--disable-symbolication").args(&self.case.llc_flags);
        llc
    }

    fn global_isel(&self) -> Command {
        let mut llc = self.llc();
        llc.args(["-global-isel", "-global-isel-abort=2"]);
        llc
    }
}

/// Puts back what llc leaves out of a `.mir` file. It comes after gmir, which so reads just what llc wrote.
fn restore(shell: &Shell, mir: &str) -> Result<String> {
    let restored = landing_pads::name_labels(&variadic::restore(mir)?)?;
    shell.note(
        "# restored.mir also has the state of variadic functions, and names for the labels of invokes.",
    )?;
    fs::write(shell.file("restored.mir"), &restored)?;
    Ok(restored)
}

/// llc's comments on debug information hold raw bytes.
fn read_assembly(shell: &Shell) -> Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(shell.file("program.s"))?).into_owned())
}

/// The case's sources, and the files of ours that they include. One that cannot be read is reported by clang.
fn texts(case: &Case) -> Vec<String> {
    let read = |file: &Path| String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
    let mut texts: Vec<_> = case.sources.iter().map(|file| read(file)).collect();
    let includes =
        texts.iter().flat_map(|text| text.lines()).filter_map(|line| line.strip_prefix("#include "));
    let included: Vec<_> =
        includes.map(|name| read(&Path::new(PROGRAMS).join(name.trim_matches('"')))).collect();
    texts.extend(included);
    texts
}

fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// What llc's verifier says of the code that its own legalizer and selector make of an `s1` extended to 64 bits on x86.
const WIDENED_BOOLEAN: &str = "GR64 does not fully support subreg index sub_8bit";

/// What llc's verifier first objected to, without the place.
fn complaint(log: &str) -> Option<&str> {
    log.lines().find(|line| line.starts_with("*** Bad machine code"))
}

fn fallbacks(log: &str) -> BTreeSet<&str> {
    log.lines().filter_map(|line| Some(line.split_once("used fallback path for ")?.1)).collect()
}

fn demand(patterns: &[String], is_wanted: bool, what: &str, text: &str) -> Result<()> {
    for pattern in patterns {
        let verb = if is_wanted { "lacks" } else { "has" };
        ensure!(Regex::new(pattern)?.is_match(text) == is_wanted, "{what} {verb} {pattern}");
    }
    Ok(())
}

fn difference(printed: &str, expected: &str) -> Option<String> {
    let (mut printed, mut expected) = (printed.split('\n'), expected.split('\n'));
    loop {
        match (printed.next(), expected.next()) {
            (None, None) => return None,
            (ours, theirs) if ours == theirs => {}
            (ours, theirs) => {
                return Some(format!("prints `{}` for `{}`", ours.unwrap_or(""), theirs.unwrap_or("")));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::difference;

    #[test]
    fn the_first_line_that_differs_is_shown() {
        assert_eq!(difference("a\nb\n", "a\nb\n"), None);
        assert_eq!(difference("a\nb\nc\n", "a\nx\ny\n").unwrap(), "prints `b` for `x`");
        assert_eq!(difference("a\n", "a\nb\n").unwrap(), "prints `` for `b`");
    }
}
