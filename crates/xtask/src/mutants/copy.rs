//! The copy of `gmir-folds` that holds the mutants.

use super::{patterns, routines, tokens};
use anyhow::{Context, Result, ensure};
use regex::Regex;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(super) struct Mutant {
    pub(super) description: String,
    file: usize,
    /// Its line in that file, if it is a rule of its own.
    rule: Option<String>,
}

pub(super) struct Copy {
    root: PathBuf,
    /// Each file's path among the sources, and its text.
    files: Vec<(PathBuf, String)>,
    pub(super) mutants: BTreeMap<usize, Mutant>,
}

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn rust_files(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(directory)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { rust_files(&path)? } else { vec![path] });
    }
    files.sort_unstable();
    Ok(files)
}

impl Copy {
    pub(super) fn new(is_wanted: impl Fn(&Mutant) -> bool) -> Result<Self> {
        let (sources, mut files, mut mutants) =
            (workspace().join("crates/gmir-folds/src"), Vec::new(), Vec::new());
        for path in rust_files(&sources)? {
            let (source, name, file) =
                (fs::read_to_string(&path)?, path.strip_prefix(&sources)?, files.len());
            let (tokens, mut edits) = (tokens::read(&source)?, Vec::new());
            for patterns::Broken { description, attributes, text } in patterns::mutants(&source, &tokens) {
                mutants.push(Mutant {
                    description,
                    file,
                    rule: Some(format!("{attributes} m{}: {text};", mutants.len())),
                });
            }
            for (place, text) in
                routines::conditions(&source, &tokens).into_iter().filter(|_| name != "routine.rs")
            {
                edits.push(routines::droppable(&source, place, mutants.len()));
                mutants.push(Mutant {
                    description: format!("{} without {text}", name.display()),
                    file,
                    rule: None,
                });
            }
            let text = tokens::edited(&source, 0..source.len(), &edits);
            files.push((
                name.into(),
                text.replace("\nmod ", "\npub(crate) mod ").replace("#![no_std]", "#![allow(warnings)]"),
            ));
        }
        let mutants = mutants.into_iter().enumerate().filter(|(_, mutant)| is_wanted(mutant)).collect();
        Ok(Self { root: workspace().join("target/mutants"), files, mutants })
    }

    /// Builds it without the mutants that do not compile, and gives the program.
    pub(super) fn build(&mut self) -> Result<PathBuf> {
        let error = Regex::new(r"(?m)^(src/\S+\.rs):(\d+):\d+: error")?;
        let name = Regex::new(r" m(\d+): ")?;
        loop {
            self.write()?;
            let mut cargo = Command::new(env!("CARGO"));
            cargo
                .args(["build", "--quiet", "--message-format", "short", "--target-dir", "target"])
                .current_dir(&self.root);
            let output = cargo.output().context("cannot run cargo")?;
            let (log, count) = (String::from_utf8_lossy(&output.stderr), self.mutants.len());
            if output.status.success() {
                return Ok(self
                    .root
                    .join("target/debug/mutants")
                    .with_extension(std::env::consts::EXE_EXTENSION));
            }
            for found in error.captures_iter(&log) {
                let text = fs::read_to_string(self.root.join(&found[1]))?;
                let line = text.lines().nth(found[2].parse::<usize>()? - 1).unwrap_or_default();
                name.captures(line).and_then(|name| self.mutants.remove(&name[1].parse().ok()?));
            }
            ensure!(self.mutants.len() < count, "the copy does not compile:\n{log}");
        }
    }

    fn write(&self) -> Result<()> {
        let mut sets = String::new();
        for (file, (path, source)) in self.files.iter().enumerate().filter(|(_, (path, _))| path != "lib.rs")
        {
            let rules = self
                .mutants
                .values()
                .filter(|mutant| mutant.file == file)
                .filter_map(|mutant| mutant.rule.as_deref());
            let rules = Vec::from_iter(rules).join("\n");
            self.save(
                Path::new("src").join(path),
                &format!("{source}gmir_combine::rules! {{ pub(crate) Mutants;\n{rules}\n}}\n"),
            )?;
            write!(
                sets,
                ".with({}::Mutants)",
                path.with_extension("").display().to_string().replace(['/', '\\'], "::")
            )?;
        }
        let (_, library) =
            self.files.iter().find(|(path, _)| path == "lib.rs").context("there is no lib.rs")?;
        let main =
            format!("mod runner;\nfn main() {{ runner::run(&RuleSet::new(){sets}, &standard_rules()) }}\n");
        self.save("src/main.rs", &(library.clone() + &main))?;
        self.save("src/runner.rs", include_str!("runner.rs"))?;
        self.save("Cargo.toml", include_str!("manifest.toml"))?;
        self.save("Cargo.lock", &fs::read_to_string(workspace().join("Cargo.lock"))?)
    }

    fn save(&self, path: impl AsRef<Path>, text: &str) -> Result<()> {
        let path = self.root.join(path);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))
    }
}
