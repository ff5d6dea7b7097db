//! Modules from `wasm-smith`. After each call, the results or the trap and the whole memory must be wasmtime's.

use super::{BOUNDS, Peer};
use crate::tools::run;
use anyhow::{Result, bail};
use gmir_wasm::{Bounds, Error, Options, Reason, Store, Value};
use rayon::prelude::*;
use std::fs;
use std::ops::Range;
use std::path::Path;
use wasm_smith::{Config, MemoryOffsetChoices};
use wasmparser::{ExternalKind, Parser, Payload, ValType, Validator};

/// How many modules one process of wasmtime is given.
const BATCH: usize = 100;
const SEED_BYTES: usize = 12_000;
/// How many calls and turns of loops a module has, which is too few to exhaust either engine's stack.
const FUEL: u32 = 200;
const CALLS: usize = 8;

/// An export and its arguments.
type Call = (String, Vec<i64>);

fn generate(seed: u64) -> Result<(Vec<u8>, Vec<Call>)> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let config = Config {
        // Engines may differ in their NaNs, and in how large a memory or a table can grow.
        canonicalize_nans: true,
        memory_max_size_required: true,
        table_max_size_required: true,
        max_memory32_bytes: 3 << 16,
        max_table_elements: 100,
        // Some must get far, and most must trap.
        disallow_traps: seed.is_multiple_of(4),
        allow_start_export: seed.is_multiple_of(8),
        memory_offset_choices: MemoryOffsetChoices(96, 2, 2),
        export_everything: true,
        simd_enabled: rng.bool(),
        min_memories: 1,
        min_types: 4,
        max_types: 8,
        min_funcs: 6,
        max_funcs: 12,
        max_imports: 0,
        max_globals: 6,
        max_tables: 2,
        max_data_segments: 2,
        max_element_segments: 2,
        max_instructions: 400,
        compact_imports_enabled: false,
        exceptions_enabled: false,
        extended_const_enabled: false,
        gc_enabled: false,
        memory64_enabled: false,
        relaxed_simd_enabled: false,
        tail_call_enabled: false,
        threads_enabled: false,
        wide_arithmetic_enabled: false,
        ..Config::default()
    };
    // Small numbers make addresses that are in bounds.
    let entropy = Vec::from_iter((0..SEED_BYTES).map(|_| if rng.u8(..4) == 0 { 0 } else { rng.u8(..) }));
    let mut module = wasm_smith::Module::new(config, &mut arbitrary::Unstructured::new(&entropy))?;
    module.ensure_termination(FUEL)?;
    let bytes = module.to_bytes();
    calls(&bytes, &mut rng).map(|calls| (bytes, calls))
}

/// Calls of some exports. Python cannot pass a vector.
fn calls(bytes: &[u8], rng: &mut fastrand::Rng) -> Result<Vec<Call>> {
    let (types, mut calls) = (Validator::new().validate_all(bytes)?, Vec::new());
    for payload in Parser::new(0).parse_all(bytes) {
        let Payload::ExportSection(exports) = payload? else { continue };
        for export in exports.into_iter().flatten().filter(|export| export.kind == ExternalKind::Func) {
            let ty = types[types.as_ref().core_function_at(export.index)].unwrap_func();
            if !ty.params().iter().chain(ty.results()).any(|&ty| ty == ValType::V128) {
                let argument =
                    |_| i64::from([rng.i32(0..64), rng.i32(65_520..65_540), rng.i32(..)][rng.usize(..3)]);
                calls.push((export.name.to_owned(), ty.params().iter().map(argument).collect()));
            }
        }
    }
    rng.shuffle(&mut calls);
    calls.truncate(CALLS);
    Ok(calls)
}

fn reason(error: Error) -> Result<String> {
    match error {
        // wasmtime has one code for both.
        Error::Trap { reason: Reason::UndefinedElement, .. } => Ok(Reason::TableBounds.to_string()),
        Error::Trap { reason, .. } => Ok(reason.to_string()),
        error => Err(error.into()),
    }
}

fn observe(bytes: &[u8], calls: &[Call], bounds: Bounds) -> Result<Vec<String>> {
    let mut store = Store::new(Options { bounds, ..Options::default() })?;
    let instance = match store.instantiate(bytes) {
        Ok(instance) => instance,
        Err(error) => return Ok(vec![reason(error)?]),
    };
    let call = |(name, numbers): &Call| {
        let typed = instance.function_type(name)?.params().iter().zip(numbers);
        let arguments = Vec::from_iter(typed.map(|(&ty, &number)| argument(ty, number)));
        let outcome = store.invoke(&instance, name, &arguments);
        let outcome = outcome.map_or_else(reason, |results| {
            Ok(format!("{:?}", Vec::from_iter(results.into_iter().map(describe))))
        })?;
        Ok(format!("{outcome} {:08x}", crc32fast::hash(&instance.memory())))
    };
    calls.iter().map(call).collect()
}

fn argument(ty: ValType, number: i64) -> Value {
    match ty {
        ValType::F32 => Value::new(ty, (number as f32).to_bits().into()),
        ValType::F64 => Value::new(ty, (number as f64).to_bits().into()),
        ValType::Ref(_) => Value::new(ty, 0),
        _ => Value::new(ty, number as u128),
    }
}

/// A float as the bits of a double, a NaN as minus one, and a reference as whether it is not null.
fn describe(Value { ty, bits }: Value) -> i64 {
    let float = |value: f64| if value.is_nan() { -1 } else { value.to_bits() as i64 };
    match ty {
        ValType::I32 => (bits as i32).into(),
        ValType::F32 => float(f32::from_bits(bits as u32).into()),
        ValType::F64 => float(f64::from_bits(bits as u64)),
        ValType::Ref(_) => (bits != 0).into(),
        _ => bits as i64,
    }
}

/// What wasmtime has done with each module, after checking that the engine does the same.
fn compare_batch(peer: &Peer, cache: &Path, seeds: &[u64]) -> Result<Vec<Vec<String>>> {
    let (scratch, mut plans) = (tempfile::tempdir_in(cache)?, Vec::new());
    let modules = seeds.iter().map(|&seed| generate(seed)).collect::<Result<Vec<_>>>()?;
    for (seed, (bytes, calls)) in seeds.iter().zip(&modules) {
        fs::write(&plans.push_mut((scratch.path().join(format!("{seed}.wasm")), calls)).0, bytes)?;
    }
    let plan = scratch.path().join("plan.json");
    fs::write(&plan, serde_json::to_vec(&plans)?)?;
    let expected: Vec<Vec<String>> =
        serde_json::from_slice(&run(peer.command().arg("observe").arg(plan))?.stdout)?;
    for ((seed, (bytes, calls)), expected) in seeds.iter().zip(&modules).zip(&expected) {
        for (bounds, name) in BOUNDS {
            let found = observe(bytes, calls, bounds);
            if found.as_ref().ok() != Some(expected) {
                let kept = cache.join(format!("{seed}.wasm"));
                fs::write(&kept, bytes)?;
                bail!(
                    "{} with {name}, on {calls:?}:\nwasmtime: {expected:?}\ngmir: {found:?}",
                    kept.display()
                );
            }
        }
    }
    Ok(expected)
}

pub(super) fn compare(peer: &Peer, cache: &Path, seeds: Range<u64>) -> Result<()> {
    let seeds = Vec::from_iter(seeds);
    let batches =
        seeds.par_chunks(BATCH).map(|seeds| compare_batch(peer, cache, seeds)).collect::<Result<Vec<_>>>()?;
    let outcomes = || batches.iter().flatten().flatten();
    let count = |start: &str| outcomes().filter(|outcome| outcome.starts_with(start)).count();
    let (returns, total) = (count("["), outcomes().count());
    println!(
        "{} modules agree in both modes: {returns} returns and {} traps, {} of them beyond the memory",
        seeds.len(),
        total - returns,
        count(&Reason::MemoryBounds.to_string())
    );
    Ok(())
}
