//! LLVM's intrinsics, and variadic functions.

use super::Isa;
use alloc::format;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, FileDetails, MemOperand, VERBATIM_RESULT};
use gmir_legalize::table::condition::{in_llvm_form, is_intrinsic, type_in};
use gmir_legalize::table::{Custom, TableBuilder};
use gmir_legalize::{Expander, Expansion, Operation, Refusal, Replacement};
use gmir_llvm::intrinsic::Family;

pub(super) fn add_rules(table: &mut TableBuilder, isa: Isa) {
    table
        .rules([G_VASTART])
        .custom_if(type_in(0, [isa.pointer()]) & in_llvm_form(), &POINT_AT_ARGUMENTS)
        .legal_for([isa.pointer()]);
    table.rules([G_VSCALE]).custom_if(in_llvm_form(), &READ_VECTOR_LENGTH);
    let is_foreign = || is_intrinsic(Family::Unknown) | is_intrinsic(Family::AArch64);
    table
        .rules([G_INTRINSIC, G_INTRINSIC_W_SIDE_EFFECTS])
        .lower_if(is_intrinsic(Family::Generic) | is_intrinsic(Family::ThreadLocal))
        .custom_if(is_foreign() & in_llvm_form(), &LEAVE_TO_LLVM);
    table.rules([G_INTRINSIC]).legal();
    table.expand_va_copy(1);
}

/// LLVM's legalizer refuses these too. The passes after it do not, but make invalid code of them.
const LEAVE_TO_LLVM: Custom =
    Custom::new("out of scope", |_, _| Err(Refusal::OutOfScope("intrinsics that RISC-V's selector lacks")));

/// The scale counts the units of 64 bits in a vector register, whose length in bytes is in `vlenb`.
const READ_VECTOR_LENGTH: Custom = Custom::new("read vlenb", |x, op| {
    let Attr::Int(factor) = op.attr else { return x.inapplicable() };
    let (factor, word) = (x.function()[factor].clone(), x.function().data_model().pointer().as_integer());
    let bytes = x.function_mut().new_reg(word);
    x.verbatim_instruction(&format!("{VERBATIM_RESULT} = G_READ_VLENB"), &[bytes], &[]);
    let scale = x.lshr(bytes, 3);
    let scale = x.zext_or_trunc(op.ty(), scale);
    Ok(x.mul(scale, factor.sext_or_trunc(op.width())).into())
});

const POINT_AT_ARGUMENTS: Custom = Custom::new("store the address of the arguments", point_at_arguments);

fn point_at_arguments(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let unknown = Refusal::OutOfScope("variadic functions with no `varArgsFrameIndex`");
    let slot = FileDetails::of(x.function()).first_variadic_argument.ok_or(unknown)?;
    let arguments = x.frame_index(op.ty(), slot);
    x.store(arguments, op.inputs[0], MemOperand::store(op.ty()));
    Ok(Replacement::nothing())
}
