//! LLVM's intrinsics, and variadic functions.

use gmir_ir::llt::*;
use gmir_ir::opcodes::*;
use gmir_legalize::table::TableBuilder;

pub(super) fn add_rules(table: &mut TableBuilder) {
    table.rules([G_VASTART]).legal_for([P0]);
    table.expand_va_copy(3);
}
