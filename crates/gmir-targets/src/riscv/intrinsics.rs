//! LLVM's intrinsics, and variadic functions.

use super::Isa;
use gmir_ir::opcodes::*;
use gmir_legalize::table::TableBuilder;

pub(super) fn add_rules(table: &mut TableBuilder, isa: Isa) {
    table.rules([G_VASTART]).legal_for([isa.pointer()]);
    table.expand_va_copy(1);
}
