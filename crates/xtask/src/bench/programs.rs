//! The programs that are measured, from their sources to generic machine IR.

use super::llvm::{self, run};
use anyhow::Result;
use clap::ValueEnum;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum Program {
    Zlib,
    Lua,
    Sqlite,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(super) enum Flavour {
    /// The front end's output in SSA form, much as a JIT would emit it
    Naive,
    /// What `clang -O2` makes of that
    O2,
}

/// A published crate that carries a program's C sources.
struct Source {
    package: &'static str,
    version: &'static str,
    directory: &'static str,
    /// Whether a file of the directory, given by its name without `.c`, belongs to the program.
    includes: fn(&str) -> bool,
    flags: &'static [&'static str],
}

impl Program {
    fn source(self) -> Source {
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
    fn fetch(&self, cache: &Path) -> Result<Vec<PathBuf>> {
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

pub(super) struct Build {
    pub(super) program: Program,
    pub(super) flavour: Flavour,
    pub(super) cache: PathBuf,
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{:?}.{:?}", self.program, self.flavour).to_lowercase())
    }
}

impl Build {
    pub(super) fn file(&self, extension: &str) -> PathBuf {
        self.cache.join(format!("{self}.{extension}"))
    }

    /// The file with this extension, which `make` writes unless it is there. A failure leaves no such file.
    pub(super) fn cached(&self, extension: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let (file, partial) = (self.file(extension), self.file(&format!("{extension}.partial")));
        if !file.exists() {
            fs::create_dir_all(&self.cache)?;
            make(&partial)?;
            fs::rename(partial, &file)?;
        }
        Ok(file)
    }

    /// The whole program as one LLVM module.
    pub(super) fn bitcode(&self) -> Result<PathBuf> {
        self.cached("bc", |output| {
            let (source, scratch) = (self.program.source(), tempfile::tempdir()?);
            let (front_end, passes): (&[&str], _) = match self.flavour {
                Flavour::Naive => {
                    (&["-Xclang", "-disable-llvm-passes"], "-passes=always-inline,function(sroa)")
                }
                Flavour::O2 => (&[], "-passes=verify"),
            };
            let mut link = Command::new("llvm-link-22");
            for (index, file) in source.fetch(&self.cache)?.iter().enumerate() {
                let (mut clang, unit) =
                    (Command::new("clang-22"), scratch.path().join(format!("{index}.bc")));
                clang.arg(format!("--target={}", llvm::TRIPLE)).args(source.flags).args(front_end);
                clang.args(["-O2", "-w", "-fno-pic", "-ffp-contract=off", "-c", "-emit-llvm", "-o"]);
                run(clang.arg(&unit).arg(file))?;
                link.arg(unit);
            }
            let linked = scratch.path().join("all.bc");
            run(link.arg("-o").arg(&linked))?;
            run(Command::new("opt-22").arg(passes).arg(linked).arg("-o").arg(output)).map(drop)
        })
    }

    /// What LLVM's translator makes of the module.
    pub(super) fn mir(&self) -> Result<PathBuf> {
        self.cached("mir", |output| {
            run(llvm::llc().arg("-stop-after=irtranslator").arg(self.bitcode()?).arg("-o").arg(output))?;
            // A `.mir` file loses the register save area, so variadic functions are left to SelectionDAG.
            let leave_out = |function: &str| match function.contains("G_VASTART") {
                true => function.replacen("failedISel:      false", "failedISel:      true", 1),
                false => function.to_owned(),
            };
            let functions: Vec<_> = fs::read_to_string(output)?.split("\n---\n").map(leave_out).collect();
            Ok(fs::write(output, functions.join("\n---\n"))?)
        })
    }
}
