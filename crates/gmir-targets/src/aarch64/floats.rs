//! Floats.

use super::{Features, to_neon_length};
use gmir_ir::{llt::*, opcodes::*};
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::{FLOAT_ARITHMETIC, FUSED, ROUNDINGS};
use gmir_legalize::table::{Custom, LegalizeRuleSet, NewType, Runtime, TableBuilder};
use gmir_legalize::{Expander, Expansion, Operation};

/// The rounding modes are those of `FPCR`, in place.
const RUNTIME: Runtime = Runtime::new(128, [3 << 22, 0, 1 << 22, 2 << 22]);

/// Computes vectors of halves at type `index` in vectors of floats.
fn promote_half_lanes(index: usize) -> impl Fn(&mut LegalizeRuleSet<'_>) {
    move |rules| {
        rules.widen_scalar_if(vector_of(index, [S16]), index, NewType::ElementBits(32.into()));
    }
}

pub(super) fn add_rules(table: &mut TableBuilder, features: Features) {
    let has_halves = features.contains(Features::FULLFP16);
    let extremes = [G_FMINNUM, G_FMAXNUM, G_FMINIMUM, G_FMAXIMUM];
    let arithmetic = || FLOAT_ARITHMETIC.into_iter().chain(ROUNDINGS).chain(extremes);

    let strict = [G_STRICT_FADD, G_STRICT_FSUB, G_STRICT_FMUL, G_STRICT_FDIV, G_STRICT_FSQRT, G_STRICT_FMA];
    let scalars = [S32, S64].into_iter().chain(has_halves.then_some(S16));
    table.rules(strict).custom_if(type_in(0, scalars) & in_llvm_form(), &IN_EVERY_LANE);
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

/// LLVM's selector takes strict operations only on vectors. Equal lanes raise the exceptions that one would.
const IN_EVERY_LANE: Custom = Custom::new("compute in every lane of a vector", in_every_lane);

fn in_every_lane(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let vector = op.ty().with_lanes((64 / op.width()).max(2));
    let mut inputs = op.inputs.clone();
    inputs.iter_mut().for_each(|input| *input = x.splat(vector, *input));
    let lanes = x.apply(op.opcode, vector, &inputs);
    Ok(x.extract_vector_elt(op.ty(), lanes, 0).into())
}
