//! Every opcode of the opcode table, at every type, is legalized for each target and compared with the original.
//!
//! By default each type, predicate, immediate, access and constant is tried at least once with each opcode. With
//! `GMIR_THOROUGH` set, every combination of them is tried on more inputs; if it names opcodes, only those are.
//! Without it, other features than the default are tried only on the opcodes whose rules they change.

use super::{compare, legalize, target};
use gmir::check::Effort;
use gmir::legalize::table::Query;
use gmir_check::WITHOUT_MEANING;
use gmir_ir::{Attr, Flags, Function, InsertPoint, Opcode, opcodes::*};
use std::collections::HashSet;

/// Enough of `queries` for each value of each of their fields to occur.
fn covering(mut queries: Vec<Query>, seed: u64) -> Vec<Query> {
    fastrand::Rng::with_seed(seed).shuffle(&mut queries);
    // A sample in LLVM's form reads random memory, and so meets fewer edge cases than one with parameters.
    queries.sort_by_key(|query| query.is_llvm_form);
    let mut seen = HashSet::new();
    queries.retain(|query| {
        let Query { types, access, constants, immediate, int_predicate, float_predicate, .. } = query;
        let shape = access.map(|access| (access.is_atomic, access.align == 1, access.ty == query.ty(0)));
        let mut values: Vec<_> = types.iter().map(|ty| ty.to_string()).collect();
        values.push(format!("{int_predicate:?} {float_predicate:?} {shape:?}"));
        values.push(format!("{immediate:?} {constants:?} {:?}", access.map(|access| access.ty)));
        if query.is_llvm_form {
            values = vec![format!("{:?}", types.iter().map(|ty| ty.bits() > 64).max())];
        }
        values.into_iter().enumerate().filter(|value| seen.insert(value.clone())).count() > 0
    });
    queries
}

/// Ends a sample in LLVM's form, so that it can be run.
fn add_returns(function: &mut Function, target: &str) {
    let text = match target {
        "aarch64" => "RET_ReallyLR",
        "x86_64" => "RET 0",
        _ => "PseudoRET",
    };
    let attr = Attr::Verbatim(function.intern_text(text));
    for block in function.blocks().filter(|&block| function.successors(block).is_empty()).collect::<Vec<_>>()
    {
        function.insert(InsertPoint::End(block), TARGET, Flags::empty(), attr, &[], &[]);
    }
}

fn check(name: &str, features: &str) {
    let (target, thorough) = (target(name, features), std::env::var("GMIR_THOROUGH").ok());
    let effort = if thorough.is_some() { Effort::new(100, 300) } else { Effort::new(16, 30) };
    let validator = target.validator();
    let chosen: Vec<_> =
        thorough.iter().flat_map(|list| list.split(',')).filter_map(Opcode::from_name).collect();
    let default = super::target(name, "");
    let is_wanted = |opcode: &Opcode| match thorough {
        Some(_) => chosen.is_empty() || chosen.contains(opcode),
        None => features.is_empty() || default.legality().rules(*opcode) != target.legality().rules(*opcode),
    };
    // Each target takes other combinations, so that together they cover more.
    let seed = name.bytes().chain(features.bytes()).map(u64::from).sum();

    let mut faults = Vec::new();
    for opcode in validator.opcodes().iter().copied().filter(is_wanted) {
        let mut queries = validator.queries(opcode);
        // `legalize::errors` has the refusal of this one.
        queries.retain(|query| !(opcode == G_VAARG && query.is_llvm_form && name == "x86_64"));
        // The interpreter has no x87 floats.
        queries.retain(|query| query.types.iter().all(|ty| ty.element_bits() != 80));
        let queries = if thorough.is_some() { queries } else { covering(queries, seed) };
        let (mut confirmed, mut faults_here) = (0, Vec::new());
        for query in queries {
            let mut before =
                validator.sample(&query).unwrap_or_else(|| panic!("there is no sample of {query:#}"));
            if query.is_llvm_form {
                add_returns(&mut before, name);
            }
            let outcome = legalize(&*target, &before).and_then(|after| {
                let count = |opcodes: &[Opcode]| {
                    after.all_insts().filter(|&inst| opcodes.contains(&after.opcode(inst))).count() as u32
                };
                match opcode {
                    // Each C library numbers the modes in its own way, so the libcall tests bring their own.
                    G_GET_ROUNDING | G_SET_ROUNDING => Ok(count(&[G_CALL])),
                    _ if WITHOUT_MEANING.contains(&opcode) => Ok(count(&[opcode])),
                    _ => compare(&before, &after, effort).map(|testing| testing.agreed),
                }
            });
            match outcome {
                Ok(count) => confirmed += count,
                Err(why) => faults_here.push(format!("{query:#}: {why}")),
            }
        }
        if confirmed == 0 {
            faults_here.push(format!("{opcode}: nothing was compared"));
        }
        faults.extend(faults_here.into_iter().take(3));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn on_aarch64() {
    check("aarch64", "");
}

#[test]
fn on_rv64() {
    check("riscv64", "");
}

#[test]
fn on_rv32() {
    check("riscv32", "");
}

#[test]
fn on_x86_64() {
    check("x86_64", "");
}

#[test]
fn on_aarch64_with_its_features_reversed() {
    check("aarch64", "-lse,+fullfp16");
}

#[test]
fn on_rv64_with_its_features_reversed() {
    check("riscv64", "-m,-a,-f,-d,+zbb");
}

#[test]
fn on_x86_64_with_every_feature() {
    check("x86_64", "+popcnt,+lzcnt,+bmi,+sse4.1,+fma");
}
