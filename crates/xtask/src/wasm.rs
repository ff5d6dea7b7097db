//! The WebAssembly engine beside wasmtime.

mod generated;
mod speed;

use crate::tools::{cached, run};
use anyhow::Result;
use clap::ValueEnum;
use gmir_wasm::Bounds;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Compare the WebAssembly engine with wasmtime: what generated modules do, and the speed on real programs
///
/// It needs Python with pip, which fetches wasmtime 51. The programs need `clang-22` and wasi-libc.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Make only this comparison
    #[arg(value_enum)]
    only: Option<Comparison>,
    /// How many modules to generate
    #[arg(long, default_value_t = 10_000)]
    count: u64,
    /// The seed of the first
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Where to keep wasmtime and the modules
    #[arg(long, value_name = "DIR", default_value = "target/wasm")]
    cache: PathBuf,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Comparison {
    Generated,
    Speed,
}

const BOUNDS: [(Bounds, &str); 2] = [(Bounds::Checks, "checks"), (Bounds::Guard, "guard")];

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let cache = std::path::absolute(&self.cache)?;
        let peer = Peer::install(&cache)?;
        if self.only != Some(Comparison::Speed) {
            generated::compare(&peer, &cache, self.seed..self.seed + self.count)?;
        }
        if self.only != Some(Comparison::Generated) {
            speed::compare(&peer, &cache)?;
        }
        Ok(())
    }
}

/// wasmtime, by way of `peer.py`.
struct Peer(PathBuf);

impl Peer {
    fn install(cache: &Path) -> Result<Self> {
        let install = ["-m", "pip", "install", "wasmtime==51.*", "--target"];
        cached(cache.join("wasmtime"), |home| run(Command::new("python3").args(install).arg(home)).map(drop))
            .map(Self)
    }

    fn command(&self) -> Command {
        let mut command = Command::new("python3");
        command.args(["-c", include_str!("wasm/peer.py")]).env("PYTHONPATH", &self.0);
        command
    }
}
