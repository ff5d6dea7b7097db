//! Floats.

use super::Isa;
use gmir_ir::FloatPredicate::{False, True};
use gmir_ir::{llt::*, opcodes::*};
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::{FLOAT_ARITHMETIC, FUSED};
use gmir_legalize::table::{Runtime, TableBuilder};

/// The rounding modes are those of `frm`.
const ROUNDING_MODES: [u32; 4] = [1, 0, 3, 2];

pub(super) fn add_rules(table: &mut TableBuilder, isa: Isa) {
    let (word, floats) = (isa.word, || isa.floats());

    if floats().next().is_some() {
        table
            .rules(FLOAT_ARITHMETIC.into_iter().chain(FUSED).chain([G_FMINNUM, G_FMAXNUM]))
            .legal_for(floats());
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

    table.rules([G_FCMP]).clamp_scalar(0, word, word);
    table.expand_floats(Runtime::new(2 * word.bits(), ROUNDING_MODES));
}
