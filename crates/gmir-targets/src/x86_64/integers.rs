//! Integer arithmetic and comparisons.

use super::{Features, INTEGERS, VECTORS, beyond_selector, in_sse_registers};
use gmir_ir::{llt::*, opcodes::*};
use gmir_legalize::table::TableBuilder;
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::{CARRIES, COUNTS, MIN_MAX, SATURATING_SUMS, SHIFTS};

pub(super) fn add_rules(table: &mut TableBuilder, features: Features) {
    add_arithmetic(table, features);
    add_bits(table, features);
}

fn add_arithmetic(table: &mut TableBuilder, features: Features) {
    table.rules([G_ADD, G_SUB, G_AND, G_OR, G_XOR]).legal_for(INTEGERS).then(in_sse_registers(VECTORS));
    table.rules([G_MUL, G_SDIV, G_UDIV, G_SREM, G_UREM]).legal_for([S32, S64]).min_scalar(0, S32);
    table.rules([G_UMULH]).legal_for([S32, S64]);
    table.rules([G_SMULH]).legal_if(beyond_selector([S32, S64]));
    table.rules(CARRIES).legal_if(beyond_selector(INTEGERS.map(|ty| (ty, S8)))).widen_scalar_if(
        beyond_selector(INTEGERS.map(|ty| (ty, S1))),
        1,
        S8,
    );
    table.rules([G_ICMP]).legal_for([S8, S16, S32, S64, P0].map(|ty| (S8, ty))).clamp_scalar(0, S8, S8);

    table.rules(SATURATING_SUMS).then(in_sse_registers([V16S8, V8S16]));
    if features.contains(Features::SSE4_1) {
        table.rules([G_MUL]).then(in_sse_registers([V8S16, V4S32]));
        table.rules(MIN_MAX).then(in_sse_registers([V16S8, V8S16, V4S32]));
    } else {
        table.rules([G_MUL, G_SMIN, G_SMAX]).then(in_sse_registers([V8S16]));
        table.rules([G_UMIN, G_UMAX]).then(in_sse_registers([V16S8]));
    }
}

fn add_bits(table: &mut TableBuilder, features: Features) {
    let has_amount = |comparison| type_in(0, INTEGERS) & is_scalar(1) & comparison;
    table
        .rules(SHIFTS.into_iter().chain([G_ROTL, G_ROTR]))
        .legal_for(INTEGERS.map(|ty| (ty, S8)))
        .narrow_scalar_if(has_amount(bits(1).above(8)), 1, S8);
    table.rules([G_SEXT_INREG]).legal_if(type_in(0, [S32]) & immediate_in([8, 16]));
    table.rules([G_SEXT_INREG]).legal_if(beyond_selector([S64]) & immediate_in([8, 16, 32]));
    table.rules([G_BSWAP]).legal_for([S32, S64]).min_scalar(0, S32);

    let words = [(S32, S32), (S64, S64)];
    table.rules([G_CTTZ_ZERO_UNDEF]).legal_for(words);
    for (opcode, feature) in [(G_CTPOP, Features::POPCNT), (G_CTLZ, Features::LZCNT), (G_CTTZ, Features::BMI)]
    {
        table.rules([opcode]).when(features.contains(feature), |rules| rules.legal_for(words));
    }
    table.rules([G_CTLZ_ZERO_UNDEF]).legal_if(beyond_selector(words));
    table.rules(COUNTS).min_scalar(1, S32);
}
