//! The programs that are measured, from their sources to generic machine IR.

use super::llvm;
use crate::sources::{Flavour, Program};
use crate::tools::{cached, run};
use anyhow::Result;
use std::path::PathBuf;
use std::process::Command;
use std::{fmt, fs};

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

    /// The whole program as one LLVM module.
    pub(super) fn bitcode(&self) -> Result<PathBuf> {
        cached(self.file("bc"), |output| {
            let (source, scratch) = (self.program.source(), tempfile::tempdir()?);
            let mut link = Command::new("llvm-link-22");
            for (index, file) in source.fetch(&self.cache)?.iter().enumerate() {
                let (mut clang, unit) =
                    (Command::new("clang-22"), scratch.path().join(format!("{index}.bc")));
                clang
                    .arg(format!("--target={}", llvm::TRIPLE))
                    .args(source.flags)
                    .args(self.flavour.clang_flags());
                clang.args(["-w", "-fno-pic", "-ffp-contract=off", "-c", "-emit-llvm", "-o"]);
                run(clang.arg(&unit).arg(file))?;
                link.arg(unit);
            }
            let linked = scratch.path().join("all.bc");
            run(link.arg("-o").arg(&linked))?;
            let passes = format!("-passes={}", self.flavour.passes());
            run(Command::new("opt-22").arg(passes).arg(linked).arg("-o").arg(output)).map(drop)
        })
    }

    /// What LLVM's translator makes of the module.
    pub(super) fn mir(&self) -> Result<PathBuf> {
        cached(self.file("mir"), |output| {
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
