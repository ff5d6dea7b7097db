//! Loads, stores and the stack.

use super::{Isa, VECTORS, pointer_lanes_as_scalars, to_word};
use gmir_ir::{Llt, llt::*, opcodes::*};
use gmir_legalize::table::condition::*;
use gmir_legalize::table::{NewType, TableBuilder};

/// The most bytes that are copied or filled in line rather than by a call.
const INLINE_BYTES: u64 = 32;
/// Holds for an access of `width` bits to or from a register of one of `types`.
pub(super) fn accesses(width: u32, types: impl IntoIterator<Item = Llt>) -> Condition {
    types_in(types.into_iter().map(|ty| (ty, P0))) & memory_bits().is(width)
}

pub(super) fn add_rules(table: &mut TableBuilder, isa: Isa) {
    add_accesses(table, isa);

    // With no alignment, each byte may take an access of its own.
    let inline_bytes = if isa.is_strictly_aligned { INLINE_BYTES / 4 } else { INLINE_BYTES };
    table.rules([G_MEMCPY, G_MEMMOVE, G_MEMSET]).lower_if(constant_up_to(2, inline_bytes)).libcall();
    table.rules([G_MEMCPY_INLINE, G_BZERO]).lower();
    table.rules([G_INDEXED_LOAD, G_INDEXED_SEXTLOAD, G_INDEXED_ZEXTLOAD, G_INDEXED_STORE]).lower();

    table.rules([G_DYN_STACKALLOC]).clamp_scalar(1, S64, S64);
    table.rules([G_DYN_STACKALLOC, G_STACKSAVE, G_STACKRESTORE]).lower_if(in_llvm_form()).legal_for([P0]);
    table.rules([G_VAARG]).lower();
}

fn add_accesses(table: &mut TableBuilder, isa: Isa) {
    let is_whole = || memory_bits().is(bits(0)) & type_in(1, [P0]);
    if isa.is_strictly_aligned {
        let is_misaligned = || memory_align().below(memory_bits());
        let has_plain_lanes = || vector_of(0, [S8, S16, S32, S64, P0]) & is_whole();
        table.rules([G_LOAD, G_STORE]).scalarize_if(is_misaligned() & has_plain_lanes(), 0);
        table
            .rules([G_LOAD, G_ZEXTLOAD, G_SEXTLOAD, G_STORE])
            .widen_scalar_if(is_misaligned() & type_in(0, [S16]), 0, S32)
            .lower_if(is_misaligned() & type_in(0, [S32, S64, P0]));
    }
    // Only a Neon register holds 128 bits.
    let is_quadruple = match (isa.avoids_float_registers, isa.is_strictly_aligned) {
        (true, _) => None,
        (_, true) => Some(type_in(0, [S128]) & memory_align().is(128)),
        _ => Some(type_in(0, [S128])),
    };
    let is_in_neon = is_quadruple.into_iter().fold(type_in(0, VECTORS), |either, or| either | or);
    // A half would stay in its float register, which no atomic store takes.
    table.rules([G_STORE]).widen_scalar_if(is_atomic() & type_in(0, [S16]), 0, S32);
    table.rules([G_STORE]).legal_if(accesses(8, [S64]) | accesses(16, [S64]) | accesses(32, [S64]));
    table
        .rules([G_LOAD, G_STORE])
        .legal_if(type_in(0, [S8, S16, S32, S64, P0]) & is_whole())
        .legal_if(is_in_neon & is_whole() & !is_atomic())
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
