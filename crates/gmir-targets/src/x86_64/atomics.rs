//! Atomics.

use super::{INTEGERS, Isa};
use crate::machine_code::access_memory;
use alloc::format;
use gmir_ir::{AtomicOrdering, MemFlags, llt::*, opcodes::*};
use gmir_legalize::table::condition::*;
use gmir_legalize::table::groups::ATOMIC_UPDATES;
use gmir_legalize::table::{Custom, TableBuilder, needs_atomic_library};
use gmir_legalize::{Expander, Expansion, Operation, Refusal, Replacement};

/// The widest access that one instruction makes atomic.
const LOCK_FREE_BITS: u32 = 64;

pub(super) fn add_rules(table: &mut TableBuilder, isa: Isa) {
    let transfers = [G_LOAD, G_ZEXTLOAD, G_SEXTLOAD, G_STORE];
    if isa.swaps_pairs {
        let is_pair = is_atomic() & memory_bits().is(128) & memory_align().is(128) & in_llvm_form();
        table
            .rules(transfers.into_iter().chain(ATOMIC_UPDATES).chain([G_ATOMIC_CMPXCHG]))
            .custom_if(is_pair, &PAIR);
    }
    let is_whole = || memory_bits().is(bits(0)) & type_in(1, [P0]);
    table.rules(transfers).libcall_if(is_atomic() & needs_atomic_library(LOCK_FREE_BITS));
    table.rules([G_STORE]).custom_if(
        type_in(0, [S8, S16, S32, S64, P0]) & is_whole() & is_atomic() & in_llvm_form(),
        &EXCHANGE,
    );

    let is_native = || type_in(0, INTEGERS) & is_whole() & !needs_atomic_library(LOCK_FREE_BITS);
    table.rules([G_FENCE]).custom_if(in_llvm_form(), &FULL_FENCE).legal();
    table.rules([G_ATOMICRMW_XCHG, G_ATOMICRMW_ADD]).legal_if(is_native());
    table
        .rules([G_ATOMIC_CMPXCHG])
        .custom_if(is_native() & in_llvm_form(), &COMPARE_AND_SWAP)
        .legal_if(is_native());
    table.expand_atomics(LOCK_FREE_BITS);
}

/// LLVM makes these lock-free, but not in its selector.
const PAIR: Custom =
    Custom::new("out of scope", |_, _| Err(Refusal::OutOfScope("lock-free atomics of 128 bits")));

/// LLVM's selector knows no compare-and-swap.
const COMPARE_AND_SWAP: Custom = Custom::new("LCMPXCHG", compare_and_swap);

fn compare_and_swap(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    x.leave_call_sequence(op)?;
    let ([address, expected, new], bits) = (op.inputs(), op.width());
    let (accumulator, source) = match bits {
        8 => ("$al", "$sil"),
        16 => ("$ax", "$si"),
        32 => ("$eax", "$esi"),
        _ => ("$rax", "$rsi"),
    };
    let text = format!(
        "LCMPXCHG{bits} $rdi, 1, $noreg, 0, $noreg, {source}, \
         implicit-def {accumulator}, implicit-def $eflags, implicit {accumulator}"
    );
    access_memory(x, op, &[(address, "$rdi"), (new, source), (expected, accumulator)], &text);
    Ok(x.copy_from_physical(op.ty(), accumulator).into())
}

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
    x.target_instruction(TARGET, "MFENCE");
    Ok(Replacement::nothing())
}
