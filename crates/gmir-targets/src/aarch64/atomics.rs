//! Atomics.
//!
//! LLVM has made those of 128 bits lock-free before it gives them to a legalizer, so in its form gmir must too. In
//! gmir's own they all go to the library.

use super::memory::accesses;
use super::{Features, Isa};
use crate::machine_code::access_memory;
use alloc::format;
use gmir_ir::AtomicOrdering::{Acquire, AcquireRelease, Monotonic, Release, SequentiallyConsistent};
use gmir_ir::{AbiClass, Attr, Llt, MemFlags, MemOperand, Reg, llt::*, opcodes::*};
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::ATOMIC_UPDATES;
use gmir_legalize::table::{Custom, NewType, TableBuilder, needs_atomic_library};
use gmir_legalize::{Expander, Expansion, Operation, Replacement};
use smallvec::SmallVec;

/// The widest access that one register makes atomic.
const WORD_BITS: u32 = 64;

pub(super) fn add_rules(table: &mut TableBuilder, isa: Isa) {
    add_pairs(table, isa);
    table.rules([G_FENCE]).legal();
    table
        .rules([G_LOAD, G_ZEXTLOAD, G_SEXTLOAD, G_STORE])
        .libcall_if(is_atomic() & needs_atomic_library(WORD_BITS));

    let is_native = || {
        let fits = accesses(8, [S32]) | accesses(16, [S32]) | accesses(32, [S32]) | accesses(64, [S64]);
        fits & !needs_atomic_library(WORD_BITS)
    };
    let outlined = [G_ATOMICRMW_XCHG, G_ATOMICRMW_ADD, G_ATOMICRMW_AND, G_ATOMICRMW_OR, G_ATOMICRMW_XOR];
    if isa.features.contains(Features::LSE) {
        let others = [G_ATOMICRMW_SUB, G_ATOMICRMW_MIN, G_ATOMICRMW_MAX, G_ATOMICRMW_UMIN, G_ATOMICRMW_UMAX];
        table.rules(outlined.into_iter().chain(others)).legal_if(is_native()).min_scalar(0, S32);
    } else if isa.outlines_atomics {
        table.rules(outlined.into_iter().chain([G_ATOMIC_CMPXCHG])).custom_if(is_native(), &OUTLINED);
        table.rules(outlined).min_scalar(0, S32);
    }
    table.rules([G_ATOMIC_CMPXCHG]).legal_if(is_native()).min_scalar(0, S32);
    table.expand_atomics(WORD_BITS);
}

fn add_pairs(table: &mut TableBuilder, isa: Isa) {
    let is_pair = || is_atomic() & memory_bits().is(128) & memory_align().is(128) & in_llvm_form();
    let swap = match isa.features.contains(Features::LSE) {
        true => &SWAP_PAIR,
        false if isa.outlines_atomics => &OUTLINED,
        false => &SWAP_PAIR_EXCLUSIVELY,
    };
    table.rules([G_ATOMIC_CMPXCHG]).custom_if(is_pair(), swap);
    table.rules(ATOMIC_UPDATES).lower_if(is_pair());

    let (load, store) =
        if isa.has_atomic_pairs { (&LOAD_PAIR, &STORE_PAIR) } else { (&LOAD_BY_SWAP, &STORE_BY_SWAP) };
    table.rules([G_LOAD, G_STORE]).bitcast_if(
        is_pair() & is_vector(0) & bits(0).is(128),
        0,
        NewType::Exactly(S128),
    );
    table.rules([G_LOAD, G_ZEXTLOAD, G_SEXTLOAD]).custom_if(is_pair() & is_scalar(0), load);
    table.rules([G_STORE]).custom_if(is_pair() & is_scalar(0), store);
}

/// The one of four spellings that suits the ordering of `access`: relaxed, acquire, release or both.
fn by_ordering(access: &MemOperand, spellings: [&'static str; 4]) -> &'static str {
    let has = |own| {
        [access.ordering, access.failure_ordering]
            .iter()
            .flatten()
            .any(|&found| found == own || matches!(found, AcquireRelease | SequentiallyConsistent))
    };
    spellings[usize::from(has(Acquire)) + 2 * usize::from(has(Release))]
}

const OUTLINED: Custom = Custom::new("call the routine that finds LSE at run time", outlined);

fn outlined(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    x.leave_call_sequence(op)?;
    let access = x.access(op);
    let ty = Llt::scalar(access.ty.bits().max(32));
    let mut arguments: SmallVec<[Reg; 3]> =
        op.inputs[1..].iter().map(|&value| x.anyext_or_trunc(ty, value)).collect();
    let verb = match op.opcode {
        G_ATOMIC_CMPXCHG => "cas",
        G_ATOMICRMW_XCHG => "swp",
        G_ATOMICRMW_ADD => "ldadd",
        G_ATOMICRMW_OR => "ldset",
        G_ATOMICRMW_XOR => "ldeor",
        _ => {
            arguments[0] = x.not(arguments[0]);
            "ldclr"
        }
    };
    arguments.push(op.inputs[0]);
    let arguments: SmallVec<[_; 3]> = arguments.iter().map(|&value| (value, AbiClass::Plain)).collect();
    let (size, ordering) = (access.ty.bytes(), by_ordering(&access, ["relax", "acq", "rel", "acq_rel"]));
    let old = x.call_routine(format_args!("__aarch64_{verb}{size}_{ordering}"), &arguments, &[ty.into()])?[0];
    Ok(x.anyext_or_trunc(op.ty(), old).into())
}

fn halves(x: &mut Expander<'_>, value: Reg) -> [Reg; 2] {
    let pair = x.anyext_or_trunc(S128, value);
    let halves = x.unmerge_values(S64, pair);
    [halves[0], halves[1]]
}

/// The result of `op`, which has read two registers' worth.
fn result_in(x: &mut Expander<'_>, op: &Operation, registers: [&str; 2]) -> Expansion {
    let halves = registers.map(|register| x.copy_from_physical(S64, register));
    let pair = x.merge_values(S128, halves);
    Ok(extended(x, op, pair).into())
}

fn extended(x: &mut Expander<'_>, op: &Operation, pair: Reg) -> Reg {
    x.resize(if op.opcode == G_SEXTLOAD { G_SEXT } else { G_ZEXT }, op.ty(), pair)
}

const SWAP_PAIR: Custom = Custom::new("CASP", |x, op| {
    let mnemonic = by_ordering(&x.access(op), ["casp", "caspa", "caspl", "caspal"]);
    // Given the instruction itself on physical registers, llc loses track of the halves of its pairs, and takes the
    // function to be past its two-address pass. The 25 says that the assembly has effects, and loads and stores.
    let text = format!(
        "INLINEASM &\"{mnemonic} x0, x1, x2, x3, [x4]\", 25, implicit-def $x0, implicit-def $x1, \
         implicit $x0, implicit $x1, implicit $x2, implicit $x3, implicit $x4"
    );
    swap_pair(x, op, &text, ["$x0", "$x1"])
});

const SWAP_PAIR_EXCLUSIVELY: Custom = Custom::new("CMP_SWAP_128", |x, op| {
    let ordering = by_ordering(&x.access(op), ["_MONOTONIC", "_ACQUIRE", "_RELEASE", ""]);
    let text = format!(
        "early-clobber $x5, early-clobber $x6, early-clobber $w7 = \
         CMP_SWAP_128{ordering} $x4, $x0, $x1, $x2, $x3, implicit-def $nzcv"
    );
    swap_pair(x, op, &text, ["$x5", "$x6"])
});

fn swap_pair(x: &mut Expander<'_>, op: &Operation, text: &str, old: [&str; 2]) -> Expansion {
    x.leave_call_sequence(op)?;
    let [address, expected, new] = op.inputs();
    let (expected, new) = (halves(x, expected), halves(x, new));
    let inputs =
        [(expected[0], "$x0"), (expected[1], "$x1"), (new[0], "$x2"), (new[1], "$x3"), (address, "$x4")];
    access_memory(x, op, &inputs, text);
    result_in(x, op, old)
}

const LOAD_PAIR: Custom = Custom::new("LDP", |x, op| {
    x.leave_call_sequence(op)?;
    fence_if(x, x.access(op).ordering == Some(SequentiallyConsistent));
    access_memory(x, op, &[(op.inputs[0], "$x4")], "$x0, $x1 = LDPXi $x4, 0");
    let result = result_in(x, op, ["$x0", "$x1"]);
    fence_if(x, matches!(x.access(op).ordering, Some(Acquire | SequentiallyConsistent)));
    result
});

const STORE_PAIR: Custom = Custom::new("STP", |x, op| {
    x.leave_call_sequence(op)?;
    let [low, high] = halves(x, op.inputs[0]);
    fence_if(x, matches!(x.access(op).ordering, Some(Release | SequentiallyConsistent)));
    access_memory(x, op, &[(low, "$x0"), (high, "$x1"), (op.inputs[1], "$x4")], "STPXi $x0, $x1, $x4, 0");
    fence_if(x, x.access(op).ordering == Some(SequentiallyConsistent));
    Ok(Replacement::nothing())
});

/// A load or store of a pair orders nothing by itself.
fn fence_if(x: &mut Expander<'_>, is_needed: bool) {
    /// LLVM's numbers for `seq_cst` and for the whole system.
    const FULL: [i32; 2] = [7, 1];
    if is_needed {
        let full = x.function_mut().intern_numbers(&FULL);
        x.op_inst(G_FENCE, &[], Attr::Imms(full), &[]);
    }
}

/// The access of `op`, as one that both reads and writes.
fn swapping(x: &Expander<'_>, op: &Operation) -> MemOperand {
    let mut access = x.access(op).part(0, S128).with(MemFlags::LOAD | MemFlags::STORE);
    access.flags -= MemFlags::INVARIANT;
    access.ordering = access
        .ordering
        .filter(|&ordering| ordering != gmir_ir::AtomicOrdering::Unordered)
        .or(Some(Monotonic));
    access
}

const LOAD_BY_SWAP: Custom = Custom::new("load by swapping zero for zero", |x, op| {
    let (zero, mut access) = (x.constant(S128, 0), swapping(x, op));
    access.failure_ordering = access.ordering;
    let old = x.atomic_cmpxchg(op.inputs[0], zero, zero, access);
    Ok(extended(x, op, old).into())
});

const STORE_BY_SWAP: Custom = Custom::new("store by exchanging", |x, op| {
    let (value, access) = (x.anyext_or_trunc(S128, op.inputs[0]), swapping(x, op));
    x.atomicrmw_xchg(op.inputs[1], value, access);
    Ok(Replacement::nothing())
});
