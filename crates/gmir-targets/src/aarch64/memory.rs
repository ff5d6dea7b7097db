//! Loads, stores, atomics and the stack.

use super::{Features, VECTORS, pointer_lanes_as_scalars, to_word};
use gmir_ir::{Llt, llt::*, opcodes::*};
use gmir_legalize::table::condition::*;
use gmir_legalize::table::{NewType, TableBuilder, needs_atomic_library};

/// The most bytes that are copied or filled in line rather than by a call.
const INLINE_BYTES: u64 = 32;
/// The widest access that one instruction makes atomic.
const LOCK_FREE_BITS: u32 = 64;

/// Holds for an access of `width` bits to or from a register of one of `types`.
fn accesses(width: u32, types: impl IntoIterator<Item = Llt>) -> Condition {
    types_in(types.into_iter().map(|ty| (ty, P0))) & memory_bits().is(width)
}

pub(super) fn add_rules(table: &mut TableBuilder, features: Features) {
    add_accesses(table);
    add_atomics(table, features);

    table.rules([G_MEMCPY, G_MEMMOVE, G_MEMSET]).lower_if(constant_up_to(2, INLINE_BYTES)).libcall();
    table.rules([G_MEMCPY_INLINE, G_BZERO, G_PREFETCH]).lower();
    table.rules([G_INDEXED_LOAD, G_INDEXED_SEXTLOAD, G_INDEXED_ZEXTLOAD, G_INDEXED_STORE]).lower();

    table.rules([G_DYN_STACKALLOC]).clamp_scalar(1, S64, S64);
    table.rules([G_DYN_STACKALLOC, G_STACKSAVE, G_STACKRESTORE]).lower_if(in_llvm_form()).legal_for([P0]);
    table.rules([G_VAARG]).lower();
}

fn add_accesses(table: &mut TableBuilder) {
    let is_whole = || memory_bits().is(bits(0)) & type_in(1, [P0]);
    table
        .rules([G_LOAD, G_ZEXTLOAD, G_SEXTLOAD, G_STORE])
        .libcall_if(is_atomic() & needs_atomic_library(LOCK_FREE_BITS));
    // A half would stay in its float register, which no atomic store takes.
    table.rules([G_STORE]).widen_scalar_if(is_atomic() & type_in(0, [S16]), 0, S32);
    table.rules([G_STORE]).legal_if(accesses(8, [S64]) | accesses(16, [S64]) | accesses(32, [S64]));
    table
        .rules([G_LOAD, G_STORE])
        .legal_if(type_in(0, [S8, S16, S32, S64, P0]) & is_whole())
        .legal_if(type_in(0, VECTORS.into_iter().chain([S128])) & is_whole() & !is_atomic())
        .legal_if(accesses(8, [S32]) | accesses(16, [S32]))
        .lower_if(is_vector(0) & !is_whole())
        .clamp_max_num_elements(0, V2P0)
        .then(pointer_lanes_as_scalars(0))
        .scalarize_if(vector_of(0, [S128]), 0)
        .then(|rules| {
            for vector in [V16S8, V8S16, V4S32, V2S64] {
                rules.clamp_max_num_elements(0, vector);
            }
        })
        .bitcast_if(is_vector(0), 0, NewType::Scalar(bits(0)))
        .then(to_word(0))
        .lower();
    table
        .rules([G_ZEXTLOAD, G_SEXTLOAD])
        .lower_if(is_atomic() | is_vector(0))
        .legal_if(accesses(8, [S32, S64]) | accesses(16, [S32, S64]) | accesses(32, [S64]))
        .then(to_word(0))
        .lower();
}

fn add_atomics(table: &mut TableBuilder, features: Features) {
    table.rules([G_FENCE]).legal();
    let updates = [
        G_ATOMICRMW_XCHG,
        G_ATOMICRMW_ADD,
        G_ATOMICRMW_SUB,
        G_ATOMICRMW_AND,
        G_ATOMICRMW_OR,
        G_ATOMICRMW_XOR,
    ];
    let extremes = [G_ATOMICRMW_MIN, G_ATOMICRMW_MAX, G_ATOMICRMW_UMIN, G_ATOMICRMW_UMAX];
    let of_lse = updates.into_iter().chain(extremes).filter(|_| features.contains(Features::LSE));
    let is_native = accesses(8, [S32]) | accesses(16, [S32]) | accesses(32, [S32]) | accesses(64, [S64]);
    table
        .rules(of_lse.chain([G_ATOMIC_CMPXCHG]))
        .legal_if(is_native & !needs_atomic_library(LOCK_FREE_BITS))
        .min_scalar(0, S32);
    table.expand_atomics(LOCK_FREE_BITS);
}
