//! Floats.

use super::{Features, to_neon_length};
use gmir_ir::{llt::*, opcodes::*};
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::{MATHS, ROUNDINGS};
use gmir_legalize::table::{NewType, RuleSet, TableBuilder};

/// Computes half floats at type `index` in floats of `bits` bits.
fn promote_halves(index: usize, bits: u32) -> impl Fn(&mut RuleSet<'_>) {
    move |rules| {
        rules.widen_scalar_if(element_bits(index).is(16), index, NewType::ElementBits(bits.into()));
    }
}

pub(super) fn add_rules(table: &mut TableBuilder, features: Features) {
    let has_halves = features.contains(Features::FULLFP16);
    let arithmetic = [G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FSQRT, G_FMINNUM, G_FMAXNUM, G_FMINIMUM, G_FMAXIMUM];
    let arithmetic = || arithmetic.into_iter().chain(ROUNDINGS);

    table
        .rules(arithmetic().chain([G_FMA, G_FNEG, G_FABS]))
        .legal_for([S32, S64, V2S32, V4S32, V2S64])
        .when(has_halves, |rules| rules.legal_for([S16, V4S16, V8S16]))
        .then(to_neon_length(0));
    table.rules(arithmetic()).then(promote_halves(0, 32)).libcall_for([S128]);
    table.rules([G_FMA]).then(promote_halves(0, 64)).libcall_for([S128]);
    table.rules([G_FNEG, G_FABS, G_FCOPYSIGN, G_FMAD, G_IS_FPCLASS]).lower();
    table.rules([G_FLDEXP, G_FPOWI]).scalarize(0).min_scalar(1, S32);
    table
        .rules(MATHS.into_iter().chain([G_FLDEXP, G_FPOWI]))
        .scalarize(0)
        .then(promote_halves(0, 32))
        .libcall_for([S32, S64, S128]);
    table.rules([G_FCONSTANT]).legal_for([S32, S64]).lower_for([S16, S128]);

    table
        .rules([G_FCMP])
        .legal_for([(S32, S32), (S32, S64), (V2S32, V2S32), (V4S32, V4S32), (V2S64, V2S64)])
        .when(has_halves, |rules| rules.legal_for([(S32, S16), (V4S16, V4S16), (V8S16, V8S16)]))
        .then(to_neon_length(1))
        .libcall_if(type_in(1, [S128]))
        .clamp_scalar(0, S32, S32)
        .when(!has_halves, |rules| rules.then(promote_halves(1, 32)))
        .scalarize_if(element_bits(0).above(element_bits(1)), 0)
        .min_scalar_same_as(0, 1);

    add_conversions(table);
}

fn add_conversions(table: &mut TableBuilder) {
    let long_and_short = [(S32, S16), (S64, S16), (S64, S32), (V4S32, V4S16), (V2S64, V2S32)];
    table.rules([G_FPEXT]).legal_for(long_and_short).scalarize(0).libcall_for([S128]);
    table
        .rules([G_FPTRUNC])
        .legal_for(long_and_short.map(|(long, short)| (short, long)))
        .scalarize(0)
        .libcall_if(type_in(1, [S128]));

    for (opcodes, integer, float) in [([G_FPTOSI, G_FPTOUI], 0, 1), ([G_SITOFP, G_UITOFP], 1, 0)] {
        table
            .rules(opcodes)
            .legal_if(type_in(0, [S32, S64]) & type_in(1, [S32, S64]))
            .legal_for([(V2S32, V2S32), (V4S32, V4S32), (V2S64, V2S64)])
            .scalarize(0)
            .then(promote_halves(float, 32))
            .min_scalar(integer, S32)
            .widen_scalar_to_next_pow2(integer)
            .libcall();
    }
}
