//! Integer arithmetic and comparisons.

use super::{SMALL_LANE_VECTORS, VECTORS, pointer_lanes_as_scalars, to_neon, to_word};
use gmir_ir::{IntPredicate, llt::*, opcodes::*};
use gmir_legalize::table::TableBuilder;
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::*;

pub(super) fn add_rules(table: &mut TableBuilder) {
    add_arithmetic(table);
    add_bits(table);

    table
        .rules([G_ICMP])
        .legal_for([(S32, S32), (S32, S64), (S32, P0)])
        .lower_if(types_in(VECTORS.map(|vector| (vector, vector))) & int_predicate_in([IntPredicate::Ne]))
        .legal_for(VECTORS.map(|vector| (vector, vector)))
        .then(to_word(1))
        .clamp_scalar(0, S32, S32)
        .then(pointer_lanes_as_scalars(1))
        .then(to_neon(1))
        .min_scalar_same_as(0, 1)
        .min_scalar_same_as(1, 0);
    table.rules([G_SCMP, G_UCMP]).lower();
}

fn add_arithmetic(table: &mut TableBuilder) {
    table
        .rules([G_ADD, G_SUB, G_AND, G_OR, G_XOR])
        .legal_for([S32, S64])
        .legal_for(VECTORS)
        .then(to_word(0))
        .then(to_neon(0));
    table
        .rules([G_MUL])
        .legal_for([S32, S64])
        .legal_for(SMALL_LANE_VECTORS)
        .then(to_word(0))
        .scalarize_if(element_bits(0).above(32), 0)
        .then(to_neon(0));
    table.rules([G_UMULH, G_SMULH]).legal_for([S64]).lower();

    table.rules([G_SDIV, G_UDIV]).legal_for([S32, S64]);
    table.rules([G_SREM, G_UREM]).lower_for([S32, S64]);
    table
        .rules([G_SDIV, G_UDIV, G_SREM, G_UREM])
        .scalarize(0)
        .libcall_for([S128])
        .lower_if(bits(0).above(128))
        .min_scalar(0, S32)
        .widen_scalar_to_next_pow2(0);

    table
        .rules(CARRIES)
        .legal_for([(S32, S32), (S64, S32)])
        .lower_if(is_vector(0))
        .then(to_word(0))
        .clamp_scalar(1, S32, S32);
    table.rules(SATURATING_SUMS).legal_for(VECTORS).then(to_neon(0)).lower();
    table.rules([G_ABS]).legal_for([V2S64]);
    table
        .rules(MIN_MAX.into_iter().chain([G_ABS]))
        .legal_for(SMALL_LANE_VECTORS)
        .min_scalar(0, S32)
        .then(to_neon(0))
        .lower();
    table.rules(AVERAGES.into_iter().chain([G_ABDS, G_ABDU])).legal_for(SMALL_LANE_VECTORS);
    table.rules(SATURATING_TRUNCATIONS).legal_for([(V8S8, V8S16), (V4S16, V4S32), (V2S32, V2S64)]);
    table.rules([G_SDIVREM, G_UDIVREM, G_UMULO, G_SMULO, G_USHLSAT, G_SSHLSAT, G_ABDS, G_ABDU]).lower();
    table.rules(FIXED_POINT.into_iter().chain(AVERAGES).chain(SATURATING_TRUNCATIONS)).lower();
}

fn add_bits(table: &mut TableBuilder) {
    // The selector makes an immediate only of a 64-bit amount.
    table
        .rules(SHIFTS)
        .widen_scalar_if(types_in([(S32, S32)]) & constant_up_to(1, 31), 1, S64)
        .legal_for([(S32, S32), (S32, S64), (S64, S64)])
        .legal_for(VECTORS.map(|vector| (vector, vector)))
        .then(to_word(0))
        .then(to_word(1))
        .min_scalar_same_as(1, 0)
        .min_scalar_same_as(0, 1)
        .then(to_neon(0));
    table.rules([G_ROTR]).legal_for([(S32, S64), (S64, S64)]);
    table.rules([G_ROTL, G_ROTR]).widen_scalar_if(type_in(0, [S32, S64]) & bits(1).below(64), 1, S64).lower();
    table.rules([G_FSHL, G_FSHR, G_SBFX, G_UBFX]).lower();
    table.rules([G_SEXT_INREG]).legal_for([S32, S64]).then(to_word(0)).lower();

    table
        .rules([G_CTLZ])
        .legal_for([(S32, S32), (S64, S64)])
        .legal_for(SMALL_LANE_VECTORS.map(|vector| (vector, vector)));
    table.rules([G_CTPOP]).legal_for([(V8S8, V8S8), (V16S8, V16S8)]);
    table.rules(COUNTS).then(to_word(1)).scalar_same_size_as(0, 1).then(to_neon(1)).lower();

    table.rules([G_BSWAP]).legal_for([S32, S64, V4S16, V8S16, V2S32, V4S32, V2S64]);
    table.rules([G_BITREVERSE]).legal_for([S32, S64, V8S8, V16S8]);
    table.rules([G_BSWAP, G_BITREVERSE]).then(to_word(0)).then(to_neon(0)).lower();
}
