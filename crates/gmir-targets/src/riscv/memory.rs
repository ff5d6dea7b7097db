//! Loads, stores, atomics and the stack.

use super::{Features, Isa};
use gmir_ir::{Llt, llt::*, opcodes::*};
use gmir_legalize::table::condition::*;
use gmir_legalize::table::{Custom, TableBuilder, needs_atomic_library};
use gmir_legalize::{Expander, Expansion, Operation, Replacement};

pub(super) fn add_rules(table: &mut TableBuilder, isa: Isa) {
    let (word, pointer) = (isa.word, isa.pointer());
    let is_aligned = || type_in(1, [pointer]) & memory_align().is(memory_bits());
    let lock_free_bits = if isa.has(Features::A) { word.bits() } else { 0 };

    table
        .rules([G_LOAD, G_ZEXTLOAD, G_SEXTLOAD, G_STORE])
        .libcall_if(is_atomic() & needs_atomic_library(lock_free_bits));
    if isa.floats().any(|ty| ty == word) {
        add_truncating_stores(table, word, is_aligned());
    }
    table
        .rules([G_LOAD, G_STORE])
        .legal_if(type_in(0, [word, pointer]) & memory_bits().is(bits(0)) & is_aligned())
        .when(isa.odd_float().is_some(), |rules| {
            rules.legal_if(
                type_in(0, isa.odd_float()) & memory_bits().is(bits(0)) & is_aligned() & !is_atomic(),
            )
        });
    table
        .rules([G_LOAD, G_ZEXTLOAD, G_SEXTLOAD, G_STORE])
        .legal_if(type_in(0, [word]) & memory_bits().below(bits(0)) & is_aligned());

    table.rules([G_MEMCPY, G_MEMMOVE, G_MEMSET]).lower_if(constant_up_to(2, word.bytes().into()));

    table.rules([G_FENCE]).legal();
    if isa.has(Features::A) {
        table
            .rules([
                G_ATOMIC_CMPXCHG,
                G_ATOMICRMW_XCHG,
                G_ATOMICRMW_ADD,
                G_ATOMICRMW_AND,
                G_ATOMICRMW_OR,
                G_ATOMICRMW_XOR,
            ])
            .legal_if(type_in(0, [word]) & memory_bits().above(16) & is_aligned())
            .when(isa.is_64_bit(), |rules| rules.widen_scalar_if(type_in(0, [S32]), 0, S64));
    }
    table.expand_atomics(lock_free_bits);

    table.rules([G_DYN_STACKALLOC]).legal_if(types_in([(pointer, word)]) & !in_llvm_form());
    table.rules([G_STACKSAVE, G_STACKRESTORE]).legal_if(type_in(0, [pointer]) & !in_llvm_form());
}

/// LLVM's selector stores a float's result from its float register, and then cannot truncate it. So in LLVM's form
/// the truncation is an instruction of its own.
fn add_truncating_stores(table: &mut TableBuilder, word: Llt, is_aligned: Condition) {
    let is_short = || in_llvm_form() & is_aligned.clone() & !is_atomic() & memory_bits().below(word.bits());
    table
        .rules([G_STORE])
        .legal_if(type_in(0, [S16]) & is_short())
        .widen_scalar_if(type_in(0, [S8]) & is_short(), 0, S16)
        .custom_if(type_in(0, [word]) & is_short(), &TRUNCATE_FIRST);
    table.rules([G_TRUNC]).legal_if(type_in(0, [S16]) & type_in(1, [S32, word]) & in_llvm_form());
}

const TRUNCATE_FIRST: Custom = Custom::new("truncate first", truncate_first);

fn truncate_first(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let ([value, address], access) = (op.inputs(), x.access(op));
    let short = x.trunc(Llt::scalar(access.ty.bits().max(16)), value);
    x.store(short, address, access);
    Ok(Replacement::nothing())
}
