//! Floats.

use super::{Features, to_neon_length};
use gmir_ir::{llt::*, opcodes::*};
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::{FLOAT_ARITHMETIC, FUSED, ROUNDINGS};
use gmir_legalize::table::{NewType, RuleSet, Runtime, TableBuilder};

/// The rounding modes are those of `FPCR`, in place.
const RUNTIME: Runtime = Runtime::new(128, [3 << 22, 0, 1 << 22, 2 << 22]);

/// Computes vectors of halves at type `index` in vectors of floats.
fn promote_half_lanes(index: usize) -> impl Fn(&mut RuleSet<'_>) {
    move |rules| {
        rules.widen_scalar_if(vector_of(index, [S16]), index, NewType::ElementBits(32.into()));
    }
}

pub(super) fn add_rules(table: &mut TableBuilder, features: Features) {
    let has_halves = features.contains(Features::FULLFP16);
    let extremes = [G_FMINNUM, G_FMAXNUM, G_FMINIMUM, G_FMAXIMUM];
    let arithmetic = || FLOAT_ARITHMETIC.into_iter().chain(ROUNDINGS).chain(extremes);

    table
        .rules(arithmetic().chain(FUSED).chain([G_FNEG, G_FABS, G_FMINNUM_IEEE, G_FMAXNUM_IEEE]))
        .legal_for([S32, S64, V2S32, V4S32, V2S64])
        .when(has_halves, |rules| rules.legal_for([S16, V4S16, V8S16]))
        .then(to_neon_length(0));
    table.rules(arithmetic()).when(!has_halves, |rules| rules.then(promote_half_lanes(0)));
    table.rules([G_FNEG, G_FABS]).when(!has_halves, |rules| rules.lower_if(is_vector(0)));
    table
        .rules([G_FCOPYSIGN, G_FCANONICALIZE, G_FMAD, G_FMINIMUMNUM, G_FMAXIMUMNUM])
        .lower_if(vector_of(0, [S16, S32, S64]));
    table.rules([G_IS_FPCLASS]).lower_if(vector_of(1, [S16, S32, S64]));
    table.rules([G_FCONSTANT]).legal_for([S32, S64]);

    table
        .rules([G_FCMP])
        .legal_for([(S32, S32), (S32, S64), (V2S32, V2S32), (V4S32, V4S32), (V2S64, V2S64)])
        .when(has_halves, |rules| rules.legal_for([(S32, S16), (V4S16, V4S16), (V8S16, V8S16)]))
        .then(to_neon_length(1))
        .clamp_scalar(0, S32, S32)
        .when(!has_halves, |rules| rules.then(promote_half_lanes(1)))
        .widen_scalar_if(
            is_vector(0) & element_bits(0).below(element_bits(1)),
            0,
            NewType::ElementBits(element_bits(1)),
        );

    add_conversions(table, has_halves);
    table.expand_floats(RUNTIME);
}

fn add_conversions(table: &mut TableBuilder, has_halves: bool) {
    let long_and_short = [(S32, S16), (S64, S16), (S64, S32), (V4S32, V4S16), (V2S64, V2S32)];
    table.rules([G_FPEXT]).legal_for(long_and_short).libcall_for([(S128, S16)]);
    table
        .rules([G_FPTRUNC])
        .legal_for(long_and_short.map(|(long, short)| (short, long)))
        .libcall_for([(S16, S128)]);

    let saturating = [G_FPTOSI_SAT, G_FPTOUI_SAT];
    table
        .rules([G_FPTOSI, G_FPTOUI, G_SITOFP, G_UITOFP].into_iter().chain(saturating))
        .legal_if(type_in(0, [S32, S64]) & type_in(1, [S32, S64]))
        .legal_for([(V2S32, V2S32), (V4S32, V4S32), (V2S64, V2S64)])
        .when(has_halves, |rules| rules.legal_for([(V4S16, V4S16), (V8S16, V8S16)]));
    table.rules(saturating).widen_scalar_if(type_in(1, [S16]), 1, S32);
}
