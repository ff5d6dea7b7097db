//! Loads, stores, atomics and the stack.

use super::{INTEGERS, VECTORS, beyond_selector};
use gmir_ir::{AtomicOrdering, Attr, MemFlags, llt::*, opcodes::*};
use gmir_legalize::table::condition::*;
use gmir_legalize::table::{Custom, TableBuilder, needs_atomic_library};
use gmir_legalize::{Expander, Expansion, Operation, Refusal, Replacement};

/// The most bytes that are copied or filled in line rather than by a call.
const INLINE_BYTES: u64 = 32;
/// The widest access that one instruction makes atomic.
const LOCK_FREE_BITS: u32 = 64;

pub(super) fn add_rules(table: &mut TableBuilder) {
    let is_whole = || memory_bits().is(bits(0)) & type_in(1, [P0]);
    let is_general = || type_in(0, [S8, S16, S32, S64, P0]) & is_whole();
    let extends = || {
        type_in(1, [P0])
            & memory_bits().is_power_of_two()
            & memory_bits().above(7)
            & memory_bits().below(bits(0))
    };

    table
        .rules([G_LOAD, G_ZEXTLOAD, G_SEXTLOAD, G_STORE])
        .libcall_if(is_atomic() & needs_atomic_library(LOCK_FREE_BITS));
    table.rules([G_STORE]).custom_if(is_general() & is_atomic() & in_llvm_form(), &EXCHANGE);
    table
        .rules([G_LOAD, G_STORE])
        .legal_if(is_general())
        .legal_if(type_in(0, VECTORS.into_iter().chain([S128])) & is_whole() & !is_atomic());
    table.rules([G_ZEXTLOAD, G_SEXTLOAD]).legal_if(type_in(0, [S16, S32, S64]) & extends() & !is_atomic());
    table.rules([G_MEMCPY, G_MEMMOVE, G_MEMSET]).lower_if(constant_up_to(2, INLINE_BYTES));

    let is_native = || type_in(0, INTEGERS) & is_whole() & !needs_atomic_library(LOCK_FREE_BITS);
    table.rules([G_FENCE]).custom_if(in_llvm_form(), &FULL_FENCE).legal();
    table.rules([G_ATOMICRMW_XCHG, G_ATOMICRMW_ADD]).legal_if(is_native());
    // LLVM's selector knows no compare-and-swap. At these sizes libatomic takes no lock.
    table.rules([G_ATOMIC_CMPXCHG]).libcall_if(is_native() & in_llvm_form()).legal_if(is_native());
    table.expand_atomics(LOCK_FREE_BITS);

    table.rules([G_DYN_STACKALLOC]).legal_if(beyond_selector([(P0, S64)]));
    table.rules([G_STACKSAVE, G_STACKRESTORE]).legal_if(beyond_selector([P0]));
    table.rules([G_VAARG]).custom_if(in_llvm_form(), &FROM_REGISTER_AREAS);
}

/// LLVM means a System V `va_list` here. That keeps integers and floats apart, and a type does not say which it is.
const FROM_REGISTER_AREAS: Custom = Custom::new("out of scope", |_, _| {
    Err(Refusal::OutOfScope("reads of a System V `va_list` that the front end has not expanded"))
});

/// LLVM's selector makes a plain move of every atomic store, which is too weak for `seq_cst`.
const EXCHANGE: Custom = Custom::new("store by exchanging", exchange);

fn exchange(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let ([value, address], ty) = (op.inputs(), op.ty().as_integer());
    let value = if op.ty().is_pointer() { x.ptrtoint(ty, value) } else { value };
    let access = x.access(op).part(0, ty).with(MemFlags::LOAD).atomic(AtomicOrdering::SequentiallyConsistent);
    x.atomicrmw_xchg(address, value, access);
    Ok(Replacement::nothing())
}

/// LLVM's selector knows no fence.
const FULL_FENCE: Custom = Custom::new("MFENCE", full_fence);

fn full_fence(x: &mut Expander<'_>, _: &Operation) -> Expansion {
    let text = x.function_mut().intern_text("MFENCE");
    x.op_inst(TARGET, &[], Attr::Verbatim(text), &[]);
    Ok(Replacement::nothing())
}
