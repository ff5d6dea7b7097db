//! The real programs: where their sources come from, and the flavours in which clang compiles them.

use crate::tools::run;
use anyhow::Result;
use clap::ValueEnum;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum Program {
    Zlib,
    Lua,
    Sqlite,
}

#[derive(Clone, Copy, Debug, Hash, PartialEq, ValueEnum)]
pub(crate) enum Flavour {
    /// The front end's output in SSA form, much as a JIT would emit it
    Naive,
    /// What `clang -O2` makes of that
    O2,
}

impl Flavour {
    pub(crate) fn clang_flags(self) -> &'static [&'static str] {
        match self {
            Self::Naive => &["-O2", "-Xclang", "-disable-llvm-passes"],
            Self::O2 => &["-O2"],
        }
    }

    /// What `opt` runs on clang's output.
    pub(crate) fn passes(self) -> &'static str {
        match self {
            Self::Naive => "always-inline,function(sroa)",
            Self::O2 => "verify",
        }
    }
}

/// A published crate that carries a program's C sources.
pub(crate) struct Source {
    package: &'static str,
    version: &'static str,
    directory: &'static str,
    /// Whether a file of the directory, given by its name without `.c`, belongs to the program.
    includes: fn(&str) -> bool,
    pub(crate) flags: &'static [&'static str],
}

impl Program {
    pub(crate) fn source(self) -> Source {
        match self {
            Self::Zlib => Source {
                package: "libz-sys",
                version: "1.1.33",
                directory: "src/zlib",
                includes: |name| !name.starts_with("gz") && name != "infback",
                flags: &["-DSTDC"],
            },
            Self::Lua => Source {
                package: "lua-src",
                version: "551.1.1",
                directory: "lua-5.4.9",
                includes: |_| true,
                flags: &[],
            },
            Self::Sqlite => Source {
                package: "libsqlite3-sys",
                version: "0.41.0",
                directory: "sqlite3",
                includes: |name| name == "sqlite3",
                flags: &[
                    "-DSQLITE_THREADSAFE=0",
                    "-DSQLITE_OMIT_LOAD_EXTENSION",
                    "-DSQLITE_ENABLE_MATH_FUNCTIONS",
                ],
            },
        }
    }
}

impl Source {
    /// Has Cargo download the crate, and lists the program's files.
    pub(crate) fn fetch(&self, cache: &Path) -> Result<Vec<PathBuf>> {
        let Self { package, version, .. } = self;
        let home = cache.join(format!("{package}-{version}"));
        let directory = home.join("vendor").join(package).join(self.directory);
        if !directory.is_dir() {
            fs::create_dir_all(home.join("src"))?;
            fs::write(home.join("src/lib.rs"), "")?;
            let head = "[package]\nname = \"sources\"\nedition = \"2024\"\n[workspace]\n[dependencies]";
            fs::write(home.join("Cargo.toml"), format!("{head}\n{package} = \"={version}\"\n"))?;
            run(Command::new(env!("CARGO")).args(["vendor", "--respect-source-config"]).current_dir(&home))?;
        }
        let mut files =
            fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        files.retain(|file| {
            file.file_name().and_then(|name| name.to_str()?.strip_suffix(".c")).is_some_and(self.includes)
        });
        files.sort();
        Ok(files)
    }
}
