//! Constants, addresses, control flow, and moving values between types and lanes.

use super::{SMALL_LANE_VECTORS, VECTORS, pointer_lanes_as_scalars, to_neon, to_neon_length, to_word};
use gmir_ir::{Llt, llt::*, opcodes::*};
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::{EXTENSIONS, REDUCTIONS};
use gmir_legalize::table::{LegalizeRuleSet, TableBuilder};

/// Each half-register vector, after the full one whose lanes are twice as wide.
const LONG_AND_SHORT: [(Llt, Llt); 3] = [(V8S16, V8S8), (V4S32, V4S16), (V2S64, V2S32)];
/// Each half-register vector, after the full one with twice as many lanes.
const WHOLE_AND_HALF: [(Llt, Llt); 3] = [(V16S8, V8S8), (V8S16, V4S16), (V4S32, V2S32)];

fn swapped((first, second): (Llt, Llt)) -> (Llt, Llt) {
    (second, first)
}

fn is_neon(index: usize) -> Condition {
    type_in(index, VECTORS.into_iter().chain([V2P0]))
}

pub(super) fn add_rules(table: &mut TableBuilder) {
    add_definitions(table);
    add_control_flow(table);
    add_conversions(table);
    add_lanes(table);
}

fn add_definitions(table: &mut TableBuilder) {
    table.rules([G_IMPLICIT_DEF]).legal_for([S8, S128]);
    table
        .rules([G_IMPLICIT_DEF, G_FREEZE, G_CONSTANT_FOLD_BARRIER, G_PHI])
        .legal_for([S16, S32, S64, P0])
        .legal_if(is_neon(0))
        .then(to_word(0))
        .then(to_neon(0));
    table.rules([G_CONSTANT]).legal_for([S8, S16, S32, S64, P0]).then(to_word(0));
    table.rules([G_FRAME_INDEX, G_GLOBAL_VALUE, G_CONSTANT_POOL, G_BLOCK_ADDR, G_JUMP_TABLE]).legal_for([P0]);
}

fn add_control_flow(table: &mut TableBuilder) {
    table.rules([G_BRCOND]).legal_for([S32]).clamp_scalar(0, S32, S32);
    table.rules([G_BRINDIRECT]).legal_for([P0]);
    table.rules([G_BRJT]).legal_for([(P0, S64)]).clamp_scalar(1, S64, S64);
    table.rules([G_TRAP, G_DEBUGTRAP, G_UBSANTRAP]).legal();
    table.rules([G_READCYCLECOUNTER, G_READSTEADYCOUNTER]).legal_for([S64]);
    table
        .rules([G_SELECT])
        .legal_for([(S32, S32), (S64, S32), (P0, S32)])
        .then(pointer_lanes_as_scalars(0))
        .then(to_neon(0))
        .lower_if(is_vector(0))
        .then(to_word(0))
        .clamp_scalar(1, S32, S32);
}

/// Brings a vector extension or truncation to Neon's, which double or halve the lanes of one register.
fn to_one_step(long: usize, short: usize) -> impl Fn(&mut LegalizeRuleSet<'_>) {
    move |rules| {
        let elements = [S8, S16, S32, S64];
        rules
            .scalarize_if(!vector_of(long, elements) | !vector_of(short, elements), 0)
            .more_elements_to_next_pow2(0)
            .lower_if(is_vector(0) & element_bits(long).over(2).above(element_bits(short)))
            .max_vector_bits(long, 128)
            .min_vector_bits(short, 64);
    }
}

fn add_conversions(table: &mut TableBuilder) {
    let wide_and_narrow = [(S16, S8), (S32, S8), (S32, S16), (S64, S8), (S64, S16), (S64, S32)];
    table
        .rules(EXTENSIONS)
        .legal_for(wide_and_narrow)
        .legal_for(LONG_AND_SHORT)
        .then(to_word(0))
        .then(to_one_step(0, 1));
    table
        .rules([G_TRUNC])
        .legal_for(wide_and_narrow.map(swapped))
        .legal_for(LONG_AND_SHORT.map(swapped))
        .then(to_word(1))
        .then(to_one_step(1, 0));
    table
        .rules([G_BITCAST])
        .legal_if((is_neon(0) | type_in(0, [S64, S128])) & (is_neon(1) | type_in(1, [S64, S128])))
        .lower();
    table.rules([G_MERGE_VALUES]).legal_for([(S128, S64)]).lower();
    table
        .rules([G_UNMERGE_VALUES])
        .legal_for([(S64, S128), (P0, V2P0)])
        .legal_for(VECTORS.map(|vector| (vector.element(), vector)))
        .legal_for(WHOLE_AND_HALF.map(swapped))
        .lower();
    table.rules([G_EXTRACT, G_INSERT]).lower();

    table
        .rules([G_PTR_ADD, G_PTRMASK, G_INTTOPTR])
        .legal_for([(P0, S64)])
        .clamp_scalar(1, S64, S64)
        .scalarize(0);
    table.rules([G_PTRTOINT]).legal_for([(S64, P0)]).clamp_scalar(0, S64, S64).scalarize(0);
}

fn add_lanes(table: &mut TableBuilder) {
    table.rules([G_BUILD_VECTOR]).legal_if(is_neon(0));
    table.rules([G_CONCAT_VECTORS]).legal_for(WHOLE_AND_HALF).lower();
    for (opcode, vector) in [(G_INSERT_VECTOR_ELT, 0), (G_EXTRACT_VECTOR_ELT, 1)] {
        let rules = &mut table.rules([opcode]);
        rules.clamp_scalar(2, S64, S64);
        for ty in VECTORS {
            rules.legal_if(type_in(vector, [ty]) & constant_up_to(2, (ty.lanes() - 1).into()));
        }
        rules.lower();
    }
    table.rules([G_SHUFFLE_VECTOR]).legal_for(VECTORS.map(|vector| (vector, vector))).lower();
    table.rules([G_SPLAT_VECTOR, G_BUILD_VECTOR_TRUNC, G_EXTRACT_SUBVECTOR, G_INSERT_SUBVECTOR]).lower();

    table
        .rules([G_VECREDUCE_ADD])
        .lower_if(bits(0).above(element_bits(1)))
        .legal_if(type_in(1, VECTORS))
        .lower_if(bits(1).below(128) | !lanes(1).is_power_of_two())
        .then(to_neon_length(1));
    table
        .rules([G_VECREDUCE_SMIN, G_VECREDUCE_SMAX, G_VECREDUCE_UMIN, G_VECREDUCE_UMAX])
        .legal_for(SMALL_LANE_VECTORS.map(|vector| (vector.element(), vector)));
    table.rules(REDUCTIONS).lower();
}
