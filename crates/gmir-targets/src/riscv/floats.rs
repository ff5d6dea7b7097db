//! Floats.

use super::Isa;
use gmir_ir::FloatPredicate::{False, True};
use gmir_ir::{llt::*, opcodes::*};
use gmir_legalize::table::TableBuilder;
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::{MATHS, ROUNDINGS};

pub(super) fn add_rules(table: &mut TableBuilder, isa: Isa) {
    let (word, floats) = (isa.word, || isa.floats());
    let arithmetic = [G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FSQRT, G_FMA, G_FMINNUM, G_FMAXNUM];

    if floats().next().is_some() {
        table.rules(arithmetic).legal_for(floats());
        table
            .rules([G_FCONSTANT, G_FNEG, G_FABS, G_FCANONICALIZE, G_FMINIMUMNUM, G_FMAXIMUMNUM])
            .legal_for(floats());
        table.rules([G_FCOPYSIGN]).legal_for(floats().map(|ty| (ty, ty)));
        table
            .rules([G_FCMP])
            .legal_if(types_in(floats().map(|ty| (word, ty))) & !float_predicate_in([False, True]));
        table.rules([G_FPTOSI, G_FPTOUI]).legal_for(floats().map(|ty| (word, ty)));
        table.rules([G_SITOFP, G_UITOFP]).legal_for(floats().map(|ty| (ty, word)));
    }
    if floats().any(|ty| ty == S64) {
        table.rules([G_FPEXT]).legal_for([(S64, S32)]);
        table.rules([G_FPTRUNC]).legal_for([(S32, S64)]);
    }

    table.rules([G_FCONSTANT, G_FNEG, G_FABS, G_FCOPYSIGN, G_FMAD, G_IS_FPCLASS]).scalarize(0).lower();
    table.rules([G_FCMP]).scalarize(0).clamp_scalar(0, word, word).libcall();
    table.rules([G_FPTOSI, G_FPTOUI]).scalarize(0).min_scalar(0, word).widen_scalar_to_next_pow2(0).libcall();
    table.rules([G_SITOFP, G_UITOFP]).scalarize(0).min_scalar(1, word).widen_scalar_to_next_pow2(1).libcall();
    table
        .rules(
            arithmetic
                .into_iter()
                .chain(ROUNDINGS)
                .chain(MATHS)
                .chain([G_FPEXT, G_FPTRUNC, G_FLDEXP, G_FPOWI]),
        )
        .scalarize(0)
        .libcall();
}
