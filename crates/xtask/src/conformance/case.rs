//! What is compiled, for which target, and with which flags.

use super::PROGRAMS;
use super::header::{Header, words};
use super::target::Target;
use crate::sources::{Flavour, Program};
use crate::tools::{cached, run};
use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

#[derive(Clone, Hash)]
pub(super) struct Case {
    pub(super) origin: Origin,
    pub(super) sources: Vec<PathBuf>,
    pub(super) target: Target,
    pub(super) triple: String,
    pub(super) flavour: Flavour,
    /// The flags that set this case apart from others of its program. They are also in `clang_flags`.
    variant: String,
    /// llc's own legalizer gets this case wrong, so `combine` cannot be judged alone.
    pub(super) needs_legalize: bool,
    pub(super) clang_flags: Vec<String>,
    pub(super) llc_flags: Vec<String>,
    pub(super) gmir_flags: Vec<String>,
    pub(super) link_flags: Vec<String>,
    pub(super) demands: Demands,
}

#[derive(Clone, Hash)]
pub(super) enum Origin {
    Csmith { seed: u64 },
    Named(String),
}

/// What must hold besides the program's output.
#[derive(Clone, Default, Hash)]
pub(super) struct Demands {
    pub(super) assembly_has: Vec<String>,
    pub(super) assembly_lacks: Vec<String>,
    pub(super) mir_lacks: Vec<String>,
    /// gmir may stop with an error that has one of these words.
    pub(super) refusals: Vec<String>,
    is_only_compiled: bool,
}

impl Case {
    fn new(origin: Origin, sources: Vec<PathBuf>, target: Target, flavour: Flavour) -> Self {
        Self {
            origin,
            sources,
            target,
            triple: target.linux(),
            flavour,
            variant: String::new(),
            needs_legalize: false,
            clang_flags: Vec::new(),
            llc_flags: target.llc_flags().iter().map(|&flag| flag.into()).collect(),
            gmir_flags: Vec::new(),
            link_flags: Vec::new(),
            demands: Demands::default(),
        }
    }

    pub(super) fn csmith(seed: u64, source: &Path, headers: &Path, target: Target, flavour: Flavour) -> Self {
        let clang_flags = vec![format!("-I{}", headers.display())];
        Self { clang_flags, ..Self::new(Origin::Csmith { seed }, vec![source.into()], target, flavour) }
    }

    pub(super) fn real(
        program: Program,
        name: &str,
        flavour: Option<Flavour>,
        cache: &Path,
    ) -> Result<Vec<Self>> {
        let source = program.source();
        let mut sources = source.fetch(&std::path::absolute(cache)?)?;
        let directory = sources.first().and_then(|file| file.parent()).context("the crate has no sources")?;
        // Whether a multiplication and an addition are fused is up to the back end, and changes what is printed.
        let mut clang_flags = vec![format!("-I{}", directory.display()), "-ffp-contract=off".into()];
        clang_flags.extend(source.flags.iter().map(|&flag| flag.into()));
        sources.push(Path::new(PROGRAMS).join(format!("drivers/{name}.c")).canonicalize()?);
        let case = |target, flavour| Self {
            clang_flags: clang_flags.clone(),
            ..Self::new(Origin::Named(name.into()), sources.clone(), target, flavour)
        };
        let flavours = |target| match (flavour, program, target) {
            (Some(flavour), ..) => vec![flavour],
            // Both flavours of SQLite would take as long as all the other programs together.
            (None, Program::Sqlite, Target::Aarch64) => vec![Flavour::O2],
            (None, Program::Sqlite, _) => vec![Flavour::Naive],
            (None, ..) => Flavour::value_variants().to_vec(),
        };
        let cases =
            |target| flavours(target).into_iter().map(|flavour| case(target, flavour)).collect::<Vec<_>>();
        Ok(Target::ALL.into_iter().flat_map(cases).collect())
    }

    /// The cases that the file's header asks for.
    pub(super) fn own(file: &Path, name: String) -> Result<Vec<Self>> {
        let read = || {
            let (header, source) = (Header::parse(&fs::read_to_string(file)?)?, file.canonicalize()?);
            let mut cases = Vec::new();
            for word in header.words_or("targets", "", &Target::ALL.map(Target::name)) {
                let base = Self::described(&header, &word, &name, &source)?;
                let flavours: &[_] = if is_ir(file) { &["o2"] } else { &["o2", "naive"] };
                for flavour in header.words_or("flavours", &word, flavours) {
                    let flavour = Flavour::from_str(&flavour, false).map_err(|error| anyhow!(error))?;
                    cases.push(Self { flavour, ..base.clone() });
                }
                for (key, needs_legalize) in [("also", false), ("also-legalize", true)] {
                    for variant in header.values(key, &word) {
                        let clang_flags = [base.clang_flags.clone(), words(&variant)].concat();
                        cases.push(Self { variant, needs_legalize, clang_flags, ..base.clone() });
                    }
                }
            }
            anyhow::Ok(cases)
        };
        read().with_context(|| format!("cannot read {}", file.display()))
    }

    /// `word` is an architecture, which stands for Linux, or a triple.
    fn described(header: &Header, word: &str, name: &str, source: &Path) -> Result<Self> {
        let target = Target::of_triple(word).with_context(|| format!("`{word}` is not a target"))?;
        let run = header.words("run", word);
        ensure!(run.iter().all(|answer| answer == "no"), "`run` can only be `no`");
        Ok(Self {
            triple: if word == target.name() { target.linux() } else { word.into() },
            clang_flags: header.words("flags", word),
            llc_flags: header.words_or("llc-flags", word, target.llc_flags()),
            gmir_flags: header.words("gmir-flags", word),
            link_flags: header.words("link", word),
            demands: Demands {
                assembly_has: header.values("has", word),
                assembly_lacks: header.values("lacks", word),
                mir_lacks: header.values("mir-lacks", word),
                refusals: header.words("may-refuse", word),
                is_only_compiled: !run.is_empty(),
            },
            ..Self::new(Origin::Named(name.into()), vec![source.into()], target, Flavour::O2)
        })
    }

    pub(super) fn is_run(&self) -> bool {
        !self.demands.is_only_compiled && self.triple == self.target.linux()
    }

    pub(super) fn is_cpp(&self) -> bool {
        self.sources.iter().any(|file| file.extension().is_some_and(|extension| extension == "cpp"))
    }

    pub(super) fn name(&self) -> String {
        match &self.origin {
            Origin::Csmith { seed } => format!("csmith-{seed}"),
            Origin::Named(name) => stem(Path::new(name)),
        }
    }

    /// The arguments of `cargo xtask conformance` that select this case.
    pub(super) fn arguments(&self) -> String {
        let program = match &self.origin {
            Origin::Csmith { seed } => format!("csmith --seed {seed} --count 1"),
            Origin::Named(name) => name.clone(),
        };
        format!("{program} --target {} --flavour {}", self.target.name(), self.flavour_name())
    }

    fn flavour_name(&self) -> String {
        format!("{:?}", self.flavour).to_lowercase()
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flags = if self.variant.is_empty() { &self.flavour_name() } else { &self.variant };
        write!(f, "{} for {}, {flags}", self.name(), self.triple.trim_end_matches("-linux-gnu"))
    }
}

pub(super) fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().display().to_string()
}

pub(super) fn is_ir(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "ll")
}

pub(super) fn is_source(file: &Path) -> bool {
    is_ir(file) || file.extension().is_some_and(|extension| extension == "c" || extension == "cpp")
}

/// Has csmith write the program of this seed.
pub(super) fn generate(seed: u64, cache: &Path) -> Result<PathBuf> {
    cached(cache.join(format!("csmith/{seed}.c")), |file| {
        // csmith writes and reads a file in its working directory.
        let scratch = tempfile::tempdir()?;
        let output = run(Command::new("csmith")
            .args(["--max-funcs", "6", "--seed", &seed.to_string()])
            .current_dir(&scratch))?;
        Ok(fs::write(file, output.stdout)?)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_program_has_a_header_that_can_be_read() {
        let files = fs::read_dir(PROGRAMS).unwrap().map(|entry| entry.unwrap().path());
        let programs: Vec<_> = files.filter(|file| is_source(file)).collect();
        assert!(!programs.is_empty());
        for case in programs.iter().flat_map(|file| Case::own(file, stem(file)).unwrap()) {
            let Demands { assembly_has, assembly_lacks, mir_lacks, .. } = &case.demands;
            for pattern in assembly_has.iter().chain(assembly_lacks).chain(mir_lacks) {
                assert!(regex::Regex::new(pattern).is_ok(), "{case}: {pattern}");
            }
        }
    }
}
