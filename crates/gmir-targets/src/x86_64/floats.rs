//! Floats.

use super::{Features, beyond_selector, in_sse_registers};
use gmir_ir::FloatPredicate::{False, True};
use gmir_ir::{llt::*, opcodes::*};
use gmir_legalize::table::TableBuilder;
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::{MATHS, ROUNDINGS};

pub(super) fn add_rules(table: &mut TableBuilder, features: Features) {
    let arithmetic = [G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FSQRT];
    let are_words = || type_in(0, [S32, S64]) & type_in(1, [S32, S64]);

    table.rules(arithmetic).legal_for([S32, S64]).then(in_sse_registers([V4S32, V2S64]));
    table.rules([G_FCONSTANT]).legal_for([S32, S64]);
    table.rules([G_FCMP]).legal_if(types_in([(S8, S32), (S8, S64)]) & !float_predicate_in([False, True]));
    table.rules([G_FPEXT, G_FPTRUNC, G_FPTOSI, G_SITOFP]).legal_if(are_words());
    if features.contains(Features::FMA) {
        table.rules([G_FMA]).legal_if(beyond_selector([S32, S64])).then(in_sse_registers([V4S32, V2S64]));
    }
    if features.contains(Features::SSE4_1) {
        table
            .rules(ROUNDINGS.into_iter().filter(|&opcode| opcode != G_INTRINSIC_ROUND))
            .legal_if(beyond_selector([S32, S64, V4S32, V2S64]));
    }

    table.rules([G_FCONSTANT, G_FNEG, G_FABS, G_FCOPYSIGN, G_FMAD, G_IS_FPCLASS]).scalarize(0).lower();
    table.rules([G_FCMP]).scalarize(0).clamp_scalar(0, S8, S8).libcall();
    table.rules([G_FPTOSI, G_FPTOUI]).scalarize(0).min_scalar(0, S32).widen_scalar_to_next_pow2(0).libcall();
    table.rules([G_SITOFP, G_UITOFP]).scalarize(0).min_scalar(1, S32).widen_scalar_to_next_pow2(1).libcall();
    table
        .rules(
            arithmetic
                .into_iter()
                .chain(ROUNDINGS)
                .chain(MATHS)
                .chain([G_FMA, G_FPEXT, G_FPTRUNC, G_FLDEXP, G_FPOWI]),
        )
        .scalarize(0)
        .libcall();
}
