//! Floats.

mod x87;

use super::{Features, beyond_selector, in_sse_registers};
use gmir_ir::FloatPredicate::{False, True};
use gmir_ir::{llt::*, opcodes::*};
use gmir_legalize::FROM_CONSTANT_POOL;
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::{FLOAT_ARITHMETIC, FUSED, ROUNDINGS};
use gmir_legalize::table::{Runtime, TableBuilder};

/// The rounding modes are those of the x87 control word, in place.
const RUNTIME: Runtime = Runtime::new(128, [3 << 10, 0, 2 << 10, 1 << 10]);

pub(super) fn add_rules(table: &mut TableBuilder, features: Features) {
    let are_words = || type_in(0, [S32, S64]) & type_in(1, [S32, S64]);

    table.rules(FLOAT_ARITHMETIC).legal_for([S32, S64]).then(in_sse_registers([V4S32, V2S64]));
    table.rules([G_FCONSTANT]).legal_for([S32, S64]).custom_if(type_in(0, [S128]), &FROM_CONSTANT_POOL);
    table.rules([G_FCMP]).legal_if(types_in([(S8, S32), (S8, S64)]) & !float_predicate_in([False, True]));
    table.rules([G_FPEXT, G_FPTRUNC, G_FPTOSI, G_SITOFP]).legal_if(are_words());
    if features.contains(Features::FMA) {
        table.rules(FUSED).legal_if(beyond_selector([S32, S64])).then(in_sse_registers([V4S32, V2S64]));
    }
    if features.contains(Features::SSE4_1) {
        table
            .rules(ROUNDINGS.into_iter().filter(|&opcode| opcode != G_INTRINSIC_ROUND))
            .legal_if(beyond_selector([S32, S64, V4S32, V2S64]));
    }

    x87::add_rules(table);
    table.rules([G_FCMP]).clamp_scalar(0, S8, S8);
    table.expand_floats(RUNTIME);
}
