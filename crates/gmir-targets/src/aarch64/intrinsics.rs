//! LLVM's intrinsics, and variadic functions.
//!
//! The selector takes most intrinsics as they stand. For the others it wants generic opcodes, or ones that only
//! AArch64 has, which are carried as text.

use alloc::format;
use alloc::string::String;
use core::fmt::Write;
use gmir_ir::llt::*;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Llt, Reg, VERBATIM_INPUT, VERBATIM_RESULT};
use gmir_legalize::table::condition::{in_llvm_form, is_intrinsic, type_in};
use gmir_legalize::table::{Custom, TableBuilder};
use gmir_legalize::{Expander, Expansion, Operation, Replacement};
use gmir_llvm::intrinsic::Sign::{Signed, Unsigned};
use gmir_llvm::intrinsic::{AArch64, Direction, Family, Intrinsic};

pub(super) fn add_rules(table: &mut TableBuilder, va_list_words: u32) {
    table.rules([G_VASTART]).legal_for([P0]);
    table.rules([G_PREFETCH]).custom_if(type_in(0, [P0]) & in_llvm_form(), &PREFETCH);
    table
        .rules([G_INTRINSIC, G_INTRINSIC_W_SIDE_EFFECTS])
        .lower_if(is_intrinsic(Family::Generic) | is_intrinsic(Family::ThreadLocal))
        .custom_if(is_intrinsic(Family::AArch64) & in_llvm_form(), &FOR_SELECTOR);
    table.rules([G_INTRINSIC]).legal();
    table.expand_va_copy(va_list_words);
}

const FOR_SELECTOR: Custom = Custom::new("use the selector's own opcodes", for_selector);

fn for_selector(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let Some(Intrinsic::AArch64(intrinsic)) = Intrinsic::of(x.function(), op.inst) else {
        return x.inapplicable();
    };
    let inputs = &op.inputs[..];
    let ty = x.function().results(op.inst).first().map_or(Llt::INVALID, |&result| x.ty(result));
    let result = match intrinsic {
        AArch64::LongProduct(Signed) => compute(x, "G_SMULL", ty, inputs, None),
        AArch64::LongProduct(Unsigned) => compute(x, "G_UMULL", ty, inputs, None),
        AArch64::PolynomialProduct => compute(x, "G_PMULL", ty, inputs, None),
        AArch64::DotProduct(Signed, Signed) => compute(x, "G_SDOT", ty, inputs, None),
        AArch64::DotProduct(Unsigned, Unsigned) => compute(x, "G_UDOT", ty, inputs, None),
        AArch64::DotProduct(Unsigned, Signed) => compute(x, "G_USDOT", ty, inputs, None),
        AArch64::DotProduct(Signed, Unsigned) => return x.inapplicable(),
        AArch64::PairSums(Signed) => compute(x, "G_SADDLP", ty, inputs, None),
        AArch64::PairSums(Unsigned) => compute(x, "G_UADDLP", ty, inputs, None),
        AArch64::LongSum(sign) => {
            let name = if sign == Signed { "G_SADDLV" } else { "G_UADDLV" };
            let register = compute(x, name, ty.with_lanes(128 / ty.bits()), inputs, None);
            let sum = x.extract_vector_elt(ty, register, 0);
            // The instruction sums bytes in 16 bits, and clears the rest of the register.
            if sign == Signed && x.ty(inputs[0]).element() == S8 { x.sext_inreg(sum, 16) } else { sum }
        }
        AArch64::ExtendedReduction(sign) => {
            let lane = x.ty(inputs[0]).element();
            let narrow = x.repeat(op, &[lane], inputs)[0];
            if sign == Signed { x.sext(ty, narrow) } else { x.zext(ty, narrow) }
        }
        AArch64::NarrowingShift { sign, rounds, amount, truncation } => {
            let name = match (sign, rounds) {
                (Signed, false) => "G_VASHR",
                (Unsigned, false) => "G_VLSHR",
                (Signed, true) => "G_SRSHR_I",
                (Unsigned, true) => "G_URSHR_I",
            };
            let shifted = compute(x, name, x.ty(inputs[0]), inputs, Some(amount));
            x.apply(truncation, ty, &[shifted])
        }
        AArch64::ShiftToUnsigned(amount) => compute(x, "G_SQSHLU_I", ty, &inputs[..1], Some(amount)),
        AArch64::ShiftAndInsert(Direction::Left, amount) => compute(x, "G_SLI", ty, inputs, Some(amount)),
        AArch64::ShiftAndInsert(Direction::Right, amount) => compute(x, "G_SRI", ty, inputs, Some(amount)),
        AArch64::Prefetch { is_write, level, is_streaming, is_data } => {
            return prefetch(x, inputs[0], [is_write, is_streaming, is_data], level);
        }
        AArch64::RangePrefetch { is_write, is_streaming } => {
            let kind = u32::from(is_streaming) << 2 | u32::from(is_write);
            return hint(x, "G_AARCH64_RANGE_PREFETCH", kind, inputs);
        }
        AArch64::FillAndTag => {
            let value = x.anyext(S64, inputs[1]);
            x.function_mut().set_input(op.inst, 1, value);
            return Ok(x.changed_in_place());
        }
    };
    Ok(result.into())
}

/// A locality of 3 asks for the nearest cache, and one of 0 says that the address is used once.
const PREFETCH: Custom = Custom::new("PRFM", |x, op| {
    let Attr::Imms(hints) = op.attr else { return x.inapplicable() };
    let [write, locality, data] = x.function()[hints][..] else { return x.inapplicable() };
    let level = if locality == 0 { 0 } else { 3 - locality.clamp(1, 3) };
    prefetch(x, op.inputs[0], [write != 0, locality == 0, data != 0], level as u32)
});

fn prefetch(
    x: &mut Expander<'_>,
    address: Reg,
    [is_write, is_streaming, is_data]: [bool; 3],
    level: u32,
) -> Expansion {
    // No instruction is fetched in order to be written.
    let access = if is_data { 2 * u32::from(is_write) } else { 1 };
    hint(x, "G_AARCH64_PREFETCH", access << 3 | level << 1 | u32::from(is_streaming), &[address])
}

/// Builds `name`, whose operands are `inputs` and then perhaps an immediate.
fn compute(x: &mut Expander<'_>, name: &str, ty: Llt, inputs: &[Reg], immediate: Option<u32>) -> Reg {
    let mut text = format!("{VERBATIM_RESULT} = {name} {VERBATIM_INPUT}");
    add_inputs(&mut text, inputs.len() - 1);
    immediate.iter().for_each(|immediate| _ = write!(text, ", {immediate}"));
    let result = x.function_mut().new_reg(ty);
    x.verbatim_instruction(&text, &[result], inputs);
    result
}

fn hint(x: &mut Expander<'_>, name: &str, kind: u32, inputs: &[Reg]) -> Expansion {
    let mut text = format!("{name} {kind}");
    add_inputs(&mut text, inputs.len());
    x.verbatim_instruction(&text, &[], inputs);
    Ok(Replacement::nothing())
}

fn add_inputs(text: &mut String, count: usize) {
    (0..count).for_each(|_| text.extend([',', ' ', VERBATIM_INPUT]));
}
