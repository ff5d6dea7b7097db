//! The times to compile and to run zlib, Lua and SQLite, on one thread and in a new process each.

use super::{BOUNDS, Peer};
use crate::sources::Program;
use crate::tools::{cached, run};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use std::path::{Path, PathBuf};
use std::process::Command;

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance");
const ROUNDS: usize = 7;
const RUN_SECONDS: f64 = 0.3;

struct Timing {
    /// To compile, and to run.
    seconds: [f64; 2],
    result: String,
}

fn time(command: &mut Command) -> Result<Timing> {
    let output = run(command)?;
    let report = String::from_utf8(output.stderr)?;
    let seconds = |name: &str| {
        let found = report.lines().find_map(|line| line.strip_prefix(name)?.strip_suffix(" s")?.parse().ok());
        found.with_context(|| format!("there is no time in: {report}"))
    };
    Ok(Timing {
        seconds: [seconds("compile ")?, seconds("run ")?],
        result: String::from_utf8(output.stdout)?,
    })
}

fn build(program: Program, name: &str, cache: &Path) -> Result<PathBuf> {
    cached(cache.join(format!("{name}.wasm")), |module| {
        let (source, host) = (program.source(), Path::new(PROGRAMS).join("wasm"));
        let files = source.fetch(cache)?;
        let mut clang = Command::new("clang-22");
        clang.args([
            "--target=wasm32-wasi",
            "-O2",
            "-w",
            "-Wno-implicit-function-declaration",
            "-Wno-int-conversion",
        ]);
        clang
            .args(["-Dmain=program", "-D_WASI_EMULATED_SIGNAL", "-D_WASI_EMULATED_PROCESS_CLOCKS"])
            .args(source.flags);
        match program {
            Program::Zlib => &mut clang,
            Program::Lua => clang.arg("-DL_tmpnam=32"),
            Program::Sqlite => {
                clang.args(["-DSQLITE_OS_OTHER=1", "-DSQLITE_TEMP_STORE=3"]).arg(host.join("sqlite_os.c"))
            }
        };
        clang
            .arg("-I")
            .arg(&host)
            .arg("-I")
            .arg(files[0].with_file_name(""))
            .args(&files)
            .arg(host.join("host.c"));
        clang
            .arg(format!("{PROGRAMS}/drivers/{name}.c"))
            .args(["-nostartfiles", "-lwasi-emulated-process-clocks"]);
        run(clang
            .args(["-Wl,--no-entry,--allow-undefined,--strip-debug,-z,stack-size=1048576", "-o"])
            .arg(module))
        .map(drop)
    })
}

pub(super) fn compare(peer: &Peer, cache: &Path) -> Result<()> {
    run(Command::new(env!("CARGO")).args(["build", "--release", "--package", "gmir-wasm"]))?;
    let engine = std::env::current_exe()?.with_file_name("gmir-wasm");
    println!(
        "| Bounds | Program | Compile: wasmtime | gmir | Run: wasmtime | gmir |\n|---|---|--:|--:|--:|--:|"
    );
    for (_, bounds) in BOUNDS {
        let mut means = [1f64; 2];
        for &program in Program::value_variants() {
            let name = format!("{program:?}").to_lowercase();
            let module = build(program, &name, cache)?;
            let theirs = |count: &str| time(peer.command().arg("measure").arg(&module).args([bounds, count]));
            let count = (RUN_SECONDS / theirs("1")?.seconds[1]).round().max(1.0).to_string();
            let options = ["--invoke", "run", "--args", &count, "--bounds", bounds, "--jobs", "1", "--time"];
            let mut best = [[f64::INFINITY; 2]; 2];
            for _ in 0..ROUNDS {
                let pair =
                    [theirs(&count)?, time(Command::new(&engine).arg("run").arg(&module).args(options))?];
                ensure!(pair[0].result == pair[1].result, "the engines disagree on {name}");
                best =
                    [0, 1].map(|side| [0, 1].map(|phase| best[side][phase].min(pair[side].seconds[phase])));
            }
            let ([compile, run], ratios) = (best[0], [0, 1].map(|phase| best[1][phase] / best[0][phase]));
            println!(
                "| {bounds} | {program:?} | {compile:.3} s | {:.2} | {run:.3} s | {:.2} |",
                ratios[0], ratios[1]
            );
            means = [0, 1]
                .map(|phase| means[phase] * ratios[phase].powf(1.0 / Program::value_variants().len() as f64));
        }
        println!("| {bounds} | **Geometric mean** | | {:.2} | | {:.2} |", means[0], means[1]);
    }
    Ok(())
}
