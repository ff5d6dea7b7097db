//! The tests of the JIT, on an emulated AArch64 host.

use crate::tools::run;
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;
use std::process::Command;

const TARGET: &str = "aarch64-unknown-linux-gnu";

/// Run the tests of the JIT and of the WebAssembly engine for AArch64, under QEMU
///
/// It needs `aarch64-linux-gnu-gcc` and `qemu-aarch64`. If Rust has no library for that target, one is built from the
/// sources that `micromamba` fetches.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to keep those sources
    #[arg(long, value_name = "DIR", default_value = "target/rust-src")]
    cache: PathBuf,
    /// Arguments for `cargo test`
    #[arg(last = true, default_values = ["--release", "--package=gmir-jit", "--package=gmir-wasm", "--tests"])]
    cargo: Vec<String>,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let mut test = Command::new(env!("CARGO"));
        test.args(["test", "--target", TARGET])
            // With GLib's own allocator, QEMU can deadlock in a child that one test forks while another runs.
            .env("G_SLICE", "always-malloc")
            .env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc")
            .env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER", "qemu-aarch64 -L /usr/aarch64-linux-gnu");
        if !PathBuf::from(rustc(&["--print=target-libdir", "--target", TARGET])?).exists() {
            let library = self.library().with_context(|| format!("try `rustup target add {TARGET}`"))?;
            test.arg("-Zbuild-std").env("RUSTC_BOOTSTRAP", "1").env("__CARGO_TESTS_ONLY_SRC_ROOT", library);
        }
        ensure!(test.args(&self.cargo).status()?.success(), "the tests have failed");
        Ok(())
    }

    /// The sources of this compiler's standard library.
    fn library(&self) -> Result<PathBuf> {
        let version = rustc(&["--version"])?;
        let version = version.split(' ').nth(1).context("rustc has given no version")?;
        let home = std::path::absolute(self.cache.join(version))?;
        let library = home.join("lib/rustlib/src/rust/library");
        if !library.exists() {
            let options =
                ["create", "--yes", "--no-deps", "--channel=conda-forge", &format!("rust-src={version}")];
            run(Command::new("micromamba").args(options).arg("--prefix").arg(&home))?;
        }
        Ok(library)
    }
}

fn rustc(arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8(run(Command::new("rustc").args(arguments))?.stdout)?.trim().into())
}
