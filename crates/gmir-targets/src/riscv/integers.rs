//! Integer arithmetic and comparisons.

use super::{Features, Isa};
use gmir_ir::{llt::*, opcodes::*};
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::{MIN_MAX, SHIFTS};
use gmir_legalize::table::{Custom, TableBuilder};
use gmir_legalize::{Expander, Expansion, Operation};

pub(super) fn add_rules(table: &mut TableBuilder, isa: Isa) {
    let word = isa.word;

    table.rules([G_ADD, G_SUB, G_AND, G_OR, G_XOR]).legal_for([word]);
    table.rules(SHIFTS).legal_for([(word, word)]);
    table.rules([G_ICMP]).legal_for([(word, word), (word, isa.pointer())]);
    if isa.is_64_bit() {
        table.rules([G_ICMP]).custom_if(type_in(1, [S32]), &COMPARE_SIGN_EXTENDED);
        table.rules([G_SEXT_INREG]).legal_if(type_in(0, [word]) & immediate_in([32]));
    }

    if isa.has(Features::M) {
        table.rules([G_MUL, G_UMULH, G_SMULH, G_SDIV, G_UDIV, G_SREM, G_UREM]).legal_for([word]);
    } else {
        table.rules([G_MUL]).libcall_for([word.with_element_bits(2 * word.bits())]);
    }

    if isa.has(Features::ZBB) {
        table.rules([G_CTLZ, G_CTTZ, G_CTPOP, G_ROTL, G_ROTR]).legal_for([(word, word)]);
        table.rules([G_ROTL, G_ROTR]).widen_scalar_if(type_in(0, [word]) & bits(1).below(bits(0)), 1, word);
        table.rules(MIN_MAX).legal_for([word]);
        table.rules([G_BSWAP]).legal_for([word]).min_scalar(0, word);
        table.rules([G_SEXT_INREG]).legal_if(type_in(0, [word]) & immediate_in([8, 16]));
    } else if isa.is_64_bit() {
        // Widening an unsigned one first would clear its high bits, which the comparison does not need.
        table.rules([G_UMIN, G_UMAX]).lower_for([S32]);
    }
}

/// Extending by the sign keeps the unsigned order too, and RV64's 32-bit instructions do it for nothing.
const COMPARE_SIGN_EXTENDED: Custom = Custom::new("compare sign-extended", compare_sign_extended);

fn compare_sign_extended(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    x.retype(
        op,
        |index| (index == 1).then_some(S64),
        |x, wide, input, _| x.sext(wide, input),
        |_, _, same| same,
    )
}
