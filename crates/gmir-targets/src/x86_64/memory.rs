//! Loads, stores and the stack.

use super::{Isa, VECTORS, beyond_selector};
use gmir_ir::{llt::*, opcodes::*};
use gmir_legalize::Refusal;
use gmir_legalize::table::condition::*;
use gmir_legalize::table::{Custom, TableBuilder};

/// The most bytes that are copied or filled in line rather than by a call.
const INLINE_BYTES: u64 = 32;
pub(super) fn add_rules(table: &mut TableBuilder, isa: Isa) {
    let is_whole = || memory_bits().is(bits(0)) & type_in(1, [P0]);
    let is_general = || type_in(0, [S8, S16, S32, S64, P0]) & is_whole();
    let extends = || {
        type_in(1, [P0])
            & memory_bits().is_power_of_two()
            & memory_bits().above(7)
            & memory_bits().below(bits(0))
    };

    table.rules([G_LOAD, G_STORE]).legal_if(is_general()).legal_if(
        type_in(0, VECTORS.into_iter().chain((!isa.avoids_float_registers).then_some(S128)))
            & is_whole()
            & !is_atomic(),
    );
    table.rules([G_ZEXTLOAD, G_SEXTLOAD]).legal_if(type_in(0, [S16, S32, S64]) & extends() & !is_atomic());
    table.rules([G_MEMCPY, G_MEMMOVE, G_MEMSET]).lower_if(constant_up_to(2, INLINE_BYTES));

    table.rules([G_DYN_STACKALLOC]).legal_if(beyond_selector([(P0, S64)]));
    table.rules([G_STACKSAVE, G_STACKRESTORE]).legal_if(beyond_selector([P0]));
    table.rules([G_VAARG]).custom_if(in_llvm_form(), &FROM_REGISTER_AREAS);
}

/// LLVM means a System V `va_list` here. That keeps integers and floats apart, and a type does not say which it is.
const FROM_REGISTER_AREAS: Custom = Custom::new("out of scope", |_, _| {
    Err(Refusal::OutOfScope("reads of a System V `va_list` that the front end has not expanded"))
});
