//! Every opcode of the opcode table, at every type, is compiled, called and compared with the interpreter.
//!
//! By default each type, predicate, immediate, access and constant is tried at least once with each opcode, and so
//! is every instruction that is legal as it stands. With `GMIR_THOROUGH` set, every combination is tried on more
//! inputs; if it names opcodes, only those are.

use fastrand::Rng;
use gmir_check::{Interpreter, Program, Reason, Value, World};
use gmir_ir::opcodes::*;
use gmir_ir::{Function, Int, Llt, Opcode, Properties, TypeClass};
use gmir_jit::{Backend, Cranelift, Features, RegisterAllocator};
use gmir_legalize::table::groups::MATHS;
use gmir_legalize::table::{Query, Step};
use gmir_targets::Target;
use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// These stop the process, change its state, or give what the interpreter cannot know. Other tests call them.
const ONLY_COMPILED: &[Opcode] = &[
    G_TRAP,
    G_DEBUGTRAP,
    G_UBSANTRAP,
    G_FRAME_INDEX,
    G_GLOBAL_VALUE,
    G_CONSTANT_POOL,
    G_BLOCK_ADDR,
    G_JUMP_TABLE,
    G_DYN_STACKALLOC,
    G_STACKSAVE,
    G_GET_FPENV,
    G_SET_FPENV,
    G_GET_FPMODE,
    G_SET_FPMODE,
    G_GET_ROUNDING,
    G_SET_ROUNDING,
];

/// The memory that a sample's pointers reach. Each pointer starts in the middle of a half of its own.
#[derive(Clone, Copy)]
#[repr(align(256))]
struct Memory([u8; 1024]);

/// Enough of `queries` for each value of each of their fields to occur.
fn covering(mut queries: Vec<Query>, rng: &mut Rng, keeps: impl Fn(&Query) -> bool) -> Vec<Query> {
    rng.shuffle(&mut queries);
    let mut seen = HashSet::new();
    queries.retain(|query| {
        let Query { types, access, constants, immediate, int_predicate, float_predicate, .. } = query;
        let mut values: Vec<_> = types.iter().map(|ty| ty.to_string()).collect();
        let shape = access.map(|access| (access.is_atomic, access.align == 1, access.ty == query.ty(0)));
        values.push(format!(
            "{int_predicate:?} {float_predicate:?} {shape:?} {:?}",
            constants.map(|c| c.is_some())
        ));
        values.push(format!("{:?}", immediate.map(|immediate| immediate.min(40))));
        values.into_iter().enumerate().filter(|value| seen.insert(value.clone())).count() > 0 || keeps(query)
    });
    queries
}

/// Bits that are often an edge case, as an integer or as a float.
fn lane(width: u32, rng: &mut Rng) -> Int {
    let random = Int::from_le_bytes(width, &(0..width.div_ceil(8)).map(|_| rng.u8(..)).collect::<Vec<_>>());
    let float = [0.5, -2.5, 3.0, 1e9, -3e9, 1e19, f64::INFINITY, f64::NAN][rng.usize(..8)];
    match (rng.u8(..9), width) {
        (0, _) => Int::zero(width),
        (1, _) => Int::all_ones(width),
        (2, _) => Int::signed_min(width),
        (3, _) => Int::from_u128(width, rng.u128(..2)),
        (4, _) => Int::from_u128(width, rng.u128(..u128::from(width))),
        (5 | 6, 32) => Int::from_u128(width, (float as f32).to_bits().into()),
        (5 | 6, 64) => Int::from_u128(width, float.to_bits().into()),
        _ => random,
    }
}

fn arguments(function: &Function, query: &Query, memory: u64, rng: &mut Rng) -> Vec<Value> {
    let info = query.opcode.info().unwrap();
    let accesses = info.has(Properties::LOADS) || info.has(Properties::STORES);
    let mut halves = (memory + 256..).step_by(512);
    let argument = |(position, &param)| {
        let (ty, index): (Llt, _) = (function.ty(param), info.input_type_index(position));
        let class = index.and_then(|index| info.classes.get(index).copied());
        let mut draw = || match class {
            Some(TypeClass::Pointer) if accesses => Int::from_u128(64, halves.next().unwrap().into()),
            // A size or an offset.
            Some(TypeClass::Scalar) if accesses && index == Some(info.classes.len() - 1) => {
                Int::from_u128(ty.bits(), 32 * rng.u128(..4))
            }
            Some(TypeClass::Bool) if rng.bool() => function.data_model().true_value(ty),
            Some(TypeClass::Bool) => Int::zero(ty.element_bits()),
            _ => lane(ty.element_bits(), rng),
        };
        (0..ty.lanes()).map(|_| Some(draw())).collect()
    };
    function.params().iter().enumerate().map(argument).collect()
}

fn packed(value: &Value) -> Int {
    value.lanes().iter().flatten().cloned().reduce(|low, high| low.concat(&high)).unwrap()
}

/// Each lane of each result and then each byte of memory, as the interpreter has them.
fn interpret(
    function: &Function,
    arguments: &[Value],
    world: &World,
    choices: &[Int],
) -> Result<Vec<Option<Int>>, Reason> {
    let program = Program::new([function]);
    let mut interpreter = Interpreter::new(&program).in_world(world).with_choices(choices);
    let results = interpreter.run(function.name(), arguments).map_err(|stop| stop.reason)?;
    let start = world.memory.keys().next().copied().unwrap_or(0);
    let bytes = interpreter
        .read(start, world.memory.len() as u32)
        .into_iter()
        .map(|byte| Some(Int::from_u128(8, byte.into())));
    Ok(results.iter().flat_map(Value::lanes).cloned().chain(bytes).collect())
}

/// Maths libraries differ in their last bits, and in which NaN they give.
fn is_close(wanted: &Int, found: &Int) -> bool {
    let infinity = match wanted.width() {
        16 => 0x7c00,
        32 => 0x7f80_0000,
        _ => 0x7ff0 << 48,
    };
    let is_nan = |float: &Int| (float & &Int::signed_max(float.width())).to_u128().unwrap() > infinity;
    wanted.to_u128().unwrap().abs_diff(found.to_u128().unwrap()) <= 4 || is_nan(wanted) && is_nan(found)
}

/// Compiles `function`, and gives the number of calls that agreed with the interpreter.
fn compare(
    backend: &mut Backend,
    function: &Function,
    query: &Query,
    calls: u32,
    rng: &mut Rng,
) -> Result<u32, String> {
    let code = backend.compile(&mut [function.clone()], &[]).map_err(|error| error.to_string())?;
    let is_inexact = MATHS.contains(&query.opcode) && query.opcode != G_FREM
        || matches!(query.opcode, G_FSINCOS | G_FPOWI);
    // The interpreter's maths functions are only as precise as a double.
    if ONLY_COMPILED.contains(&query.opcode) || is_inexact && query.ty(0).element_bits() == 128 {
        return Ok(1);
    }
    let callable = backend.dynamic_callable(&code, function.name()).map_err(|error| error.to_string())?;
    let size = if query.access.is_some() || query.opcode == G_VAARG { size_of::<Memory>() } else { 0 };
    let mut agreed = 0;
    for _ in 0..calls {
        let mut memory = Memory([0; _]);
        rng.fill(&mut memory.0);
        let start = memory.0.as_mut_ptr().expose_provenance() as u64;
        if query.opcode == G_VAARG {
            memory.0[256..264].copy_from_slice(&(start + 512).to_le_bytes());
        }
        let world = World::new(0, (start..).zip(memory.0).take(size));
        let arguments = arguments(function, query, start, rng);
        let Ok(wanted) = interpret(function, &arguments, &world, &[]) else { continue };

        let results = unsafe { callable.call(&arguments.iter().map(packed).collect::<Vec<_>>()) }.unwrap();
        let lanes = results.iter().zip(callable.signature().results()).flat_map(|(bits, result)| {
            let width = result.ty.element_bits();
            (0..result.ty.lanes()).map(move |lane| bits.extract(lane * width, width))
        });
        let bytes = std::hint::black_box(&mut memory).0.map(|byte| Int::from_u128(8, byte.into()));
        let found: Vec<Int> = lanes.chain(bytes).collect();

        // A bit is open if some choice changes it.
        let wrong_bits = |(wanted, found): (&Option<Int>, &Int)| match wanted {
            Some(wanted) if !(is_inexact && is_close(wanted, found)) => wanted ^ found,
            _ => Int::zero(found.width()),
        };
        let mut wrong: Vec<Int> = wanted.iter().zip(&found).map(wrong_bits).collect();
        for _ in 0..100 {
            if wrong.iter().all(Int::is_zero) {
                break;
            }
            let choices: Vec<Int> = (0..200).map(|_| lane(512, rng)).collect();
            let other =
                interpret(function, &arguments, &world, &choices).map_err(|reason| reason.to_string())?;
            wrong
                .iter_mut()
                .zip(other.iter().zip(&found))
                .for_each(|(wrong, pair)| *wrong = &*wrong & &wrong_bits(pair));
        }
        if let Some(at) = wrong.iter().position(|bits| !bits.is_zero()) {
            let arguments: Vec<_> = arguments.iter().map(Value::to_string).collect();
            return Err(format!(
                "on {arguments:?}, lane {at} is {:#x} and not {:#x}",
                found[at],
                wanted[at].as_ref().unwrap()
            ));
        }
        agreed += 1;
    }
    Ok(agreed)
}

/// Tries the instructions that are legal on the host, and unless `is_only_legal`, the others too.
fn check(target: Cranelift, is_only_legal: bool) {
    let (host, features, thorough) =
        (Cranelift::host().unwrap(), target.features(), std::env::var("GMIR_THOROUGH").ok());
    let (validator, mut backend) = (target.validator(), Backend::new(target.clone().into()));
    backend.symbols_mut().bind_address("global", &raw const host);
    let chosen: Vec<_> =
        thorough.iter().flat_map(|list| list.split(',')).filter_map(Opcode::from_name).collect();
    // What is legal with every feature must have another way without them.
    let is_legal = |query: &Query| host.legality().step(query) == Step::Legal;

    let (mut faults, mut rng) = (Vec::new(), Rng::with_seed(features.bits()));
    for opcode in
        validator.opcodes().iter().copied().filter(|opcode| chosen.is_empty() || chosen.contains(opcode))
    {
        let mut queries = validator.queries(opcode);
        queries.retain(|query| !is_only_legal || is_legal(query));
        let queries = if thorough.is_some() { queries } else { covering(queries, &mut rng, is_legal) };
        let (mut agreed, mut faults_here) = (0, Vec::new());
        for query in &queries {
            let function =
                validator.sample(query).unwrap_or_else(|| panic!("there is no sample of {query:#}"));
            let calls = if thorough.is_some() || is_legal(query) { 24 } else { 4 };
            // Cranelift panics on some of what it cannot select.
            let outcome =
                catch_unwind(AssertUnwindSafe(|| compare(&mut backend, &function, query, calls, &mut rng)));
            match outcome.unwrap_or_else(|_| Err("it panics".into())) {
                Ok(count) => agreed += count,
                Err(why) => faults_here.push(format!("{query:#}: {why}")),
            }
        }
        if agreed == 0 && !(is_only_legal && queries.is_empty()) {
            faults_here.push(format!("{opcode}: nothing was compared"));
        }
        faults.extend(faults_here.into_iter().take(3));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn with_the_features_of_the_host() {
    check(Cranelift::new(Features::all()).unwrap(), false);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn with_no_features() {
    check(Cranelift::new(Features::empty()).unwrap(), true);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn with_sse4_and_no_avx() {
    check(
        Cranelift::new(
            Features::SSSE3 | Features::SSE4_1 | Features::SSE4_2 | Features::POPCNT | Features::FMA,
        )
        .unwrap(),
        true,
    );
}

#[test]
#[cfg(target_arch = "x86_64")]
fn with_avx2_and_no_avx512() {
    check(Cranelift::new(Features::all() - Features::AVX512).unwrap(), true);
}

#[test]
fn with_the_single_pass_allocator() {
    check(Cranelift::host().unwrap().with_register_allocator(RegisterAllocator::SinglePass).unwrap(), true);
}

#[test]
fn the_table_has_no_faults() {
    for features in [Features::all(), Features::empty()] {
        let report = Cranelift::new(features).unwrap().validator().run();
        assert!(report.faults.is_empty(), "{report}");
    }
}
