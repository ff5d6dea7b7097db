//! LLVM's intrinsics, and variadic functions.

use gmir_ir::llt::*;
use gmir_ir::opcodes::*;
use gmir_legalize::Refusal;
use gmir_legalize::table::condition::{in_llvm_form, is_intrinsic};
use gmir_legalize::table::{Custom, TableBuilder};
use gmir_llvm::intrinsic::Family;

pub(super) fn add_rules(table: &mut TableBuilder) {
    table.rules([G_VASTART]).legal_for([P0]);
    table.rules([G_INTRINSIC, G_INTRINSIC_W_SIDE_EFFECTS]).lower_if(is_intrinsic(Family::Generic));
    table
        .rules([G_INTRINSIC])
        .custom_if(is_intrinsic(Family::ThreadLocal) & in_llvm_form(), &LEAVE_TO_LLVM)
        .legal();
    table.expand_va_copy(3);
}

/// Without the intrinsic to stop it, LLVM's selector would take a thread-local for an ordinary global.
const LEAVE_TO_LLVM: Custom =
    Custom::new("out of scope", |_, _| Err(Refusal::OutOfScope("x86's thread-locals")));
