//! Computing in a wider type: extend the inputs as the opcode needs, and truncate the results.
//!
//! A truncation is marked `nuw` or `nsw` when the wide result is already zero- or sign-extended, so that a user
//! which needs that extension gets it for nothing.

mod float;

use crate::expander::Sign;
use crate::table::groups::{ATOMIC_UPDATES, COUNTS};
use crate::{Expander, Expansion, Operation, Replacement, lower};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Flags, Function, Int, Llt, Opcode, Reg, TypeClass};

pub(crate) fn widen(x: &mut Expander<'_>, op: &Operation, index: usize, wide: Llt) -> Expansion {
    let extension = match (op.opcode, index) {
        _ if op.class(index) == TypeClass::Bool => x.boolean_extension(wide),
        _ if op.class(index) == TypeClass::Float => return float::widen(x, op, index, wide),

        (G_ADD | G_SUB | G_MUL | G_SHL | G_SEXT_INREG | G_SBFX | G_UBFX | G_PTRTOINT, 0) => G_ANYEXT,
        (G_IMPLICIT_DEF | G_FREEZE | G_CONSTANT_FOLD_BARRIER | G_ANYEXT, 0) | (G_TRUNC | G_MEMSET, 1) => {
            G_ANYEXT
        }
        (G_UDIV | G_UREM | G_UDIVREM | G_UMIN | G_UMAX | G_LSHR | G_USUBSAT | G_ZEXT, 0) => G_ZEXT,
        (G_ABDU | G_UAVGFLOOR | G_UAVGCEIL | G_FPTOUI, 0) => G_ZEXT,
        (G_SDIV | G_SREM | G_SDIVREM | G_SMIN | G_SMAX | G_ASHR | G_SAVGFLOOR | G_SAVGCEIL, 0) => G_SEXT,
        (G_SEXT | G_SCMP | G_UCMP | G_FPTOSI, 0) => G_SEXT,
        (G_ABS | G_ABDS, 0) => return extend_operands(x, op, 0, wide, G_SEXT, Flags::NUW),
        (G_AND | G_OR | G_XOR | G_SELECT, 0) => free_extension(x.function(), op),
        (G_PHI, 0) if op.width() == 1 => x.boolean_extension(wide),
        (G_PHI, 0) => G_ANYEXT,
        (G_CONSTANT, 0) => return constant(x, op, wide),
        (G_PTRMASK, 1) => {
            let mask = x.extend_with_ones(wide, op.inputs[1]);
            return Ok(x.ptrmask(op.inputs[0], mask).into());
        }
        (G_READCYCLECOUNTER | G_READSTEADYCOUNTER, 0) => G_ANYEXT,

        (G_LOAD, 0) if op.ty().is_scalar() => G_ANYEXT,
        (G_ZEXTLOAD, 0) => G_ZEXT,
        (G_SEXTLOAD, 0) => G_SEXT,
        (G_STORE, 0) if op.ty().is_scalar() && x.access(op).ty.bits() <= op.width() => G_ANYEXT,
        (G_STORE, 0) if op.ty().is_scalar() => return padded_store(x, op, wide),

        // Only the register grows. Some machines compare it with what they load, extended with the sign.
        (G_ATOMIC_CMPXCHG, 0) => return extend_operands(x, op, 0, wide, G_SEXT, Flags::empty()),
        (opcode, 0) if ATOMIC_UPDATES.contains(&opcode) => G_ANYEXT,

        (G_ICMP, 1) if matches!(op.attr, Attr::IntPredicate(predicate) if predicate.is_signed()) => G_SEXT,
        (G_SCMP | G_SITOFP | G_FLDEXP | G_STRICT_FLDEXP | G_FPOWI, 1) => G_SEXT,
        (G_ICMP | G_UCMP | G_UITOFP, 1) => G_ZEXT,
        (G_LROUND | G_LLROUND | G_INTRINSIC_LRINT | G_INTRINSIC_LLRINT, 0) | (G_FFREXP, 1) => G_ANYEXT,
        _ if let Some(extension) = number_extension(op.opcode, index) => extension,

        (opcode, 0) if COUNTS.contains(&opcode) => G_ANYEXT,
        (opcode, 1) if COUNTS.contains(&opcode) => return count(x, op, wide),
        (G_BSWAP | G_BITREVERSE, 0) => return reversal(x, op, wide),
        (G_UADDSAT | G_USHLSAT, 0) => return saturating(x, op, wide, Sign::Unsigned),
        (G_SADDSAT | G_SSUBSAT | G_SSHLSAT, 0) => return saturating(x, op, wide, Sign::Signed),
        // What is made of simpler operations is widened by widening those.
        _ => return lower::lower(x, op),
    };
    let promise = match extension {
        G_ZEXT => Flags::NUW,
        G_SEXT => Flags::NSW,
        _ => Flags::empty(),
    };
    extend_operands(x, op, index, wide, extension, promise)
}

/// How to extend an amount, offset, index or size: an input whose own width does not matter.
pub(crate) fn number_extension(opcode: Opcode, index: usize) -> Option<Opcode> {
    match (opcode, index) {
        (G_PTR_ADD, 1) => Some(G_SEXT),
        (G_SHL | G_LSHR | G_ASHR | G_USHLSAT | G_SSHLSAT | G_SBFX | G_UBFX, 1)
        | (G_ROTL | G_ROTR | G_FSHL | G_FSHR, 1)
        | (G_INTTOPTR | G_PTRMASK | G_BRJT | G_DYN_STACKALLOC | G_BZERO, 1)
        | (
            G_EXTRACT_VECTOR_ELT | G_INSERT_VECTOR_ELT | G_MEMCPY | G_MEMCPY_INLINE | G_MEMMOVE | G_MEMSET,
            2,
        ) => Some(G_ZEXT),
        _ => None,
    }
}

/// Widens `op` in place. `promise` is what then holds of truncating a result.
fn extend_operands(
    x: &mut Expander<'_>,
    op: &Operation,
    index: usize,
    wide: Llt,
    extension: Opcode,
    promise: Flags,
) -> Expansion {
    let replacement = x.retype(
        op,
        |found| (found == index).then_some(wide),
        |x, wide, input, _| x.convert(extension, Flags::empty(), wide, input),
        |x, narrow, result| x.convert(G_TRUNC, promise, narrow, result),
    )?;
    // Promises about arbitrary high bits cannot be kept, nor those about a float that is now part of a scalar.
    if extension == G_ANYEXT || matches!(op.opcode, G_SELECT | G_PHI) && index == 0 {
        x.function_mut().set_flags(op.inst, op.flags - Flags::POISONING - Flags::NSZ);
    }
    Ok(replacement)
}

/// The extension that the values of a bitwise operation or a select all have already.
fn free_extension(function: &Function, op: &Operation) -> Opcode {
    let has = |promise, value: Reg| {
        function.def_if(value, G_TRUNC).is_some_and(|trunc| function[trunc].flags().contains(promise))
            || function.constant(value).is_some()
    };
    let values = &op.inputs[op.inputs.len() - 2..];
    let all_have = |promise| values.iter().all(|&value| has(promise, value));
    [(Flags::NUW, G_ZEXT), (Flags::NSW, G_SEXT)]
        .into_iter()
        .find(|pair| all_have(pair.0))
        .map_or(G_ANYEXT, |pair| pair.1)
}

fn constant(x: &mut Expander<'_>, op: &Operation, wide: Llt) -> Expansion {
    let Attr::Int(value) = op.attr else { return x.inapplicable() };
    let value = x.function()[value].sext_or_trunc(wide.bits());
    let value = x.constant(wide, value);
    Ok(x.flags(Flags::NSW).trunc(op.ty(), value).into())
}

/// A store whose access is wider than its value pads with zeros, even if the value is poison.
fn padded_store(x: &mut Expander<'_>, op: &Operation, wide: Llt) -> Expansion {
    let ([value, address], access) = (op.inputs(), x.access(op));
    let frozen = x.freeze(value);
    let padded = x.zext(wide, frozen);
    x.store(padded, address, access);
    Ok(Replacement::nothing())
}

fn count(x: &mut Expander<'_>, op: &Operation, wide: Llt) -> Expansion {
    let ([value], width) = (op.inputs(), op.types[1].element_bits());
    let spare = wide.element_bits() - width;
    let is_zero_extended = matches!(op.opcode, G_CTLZ | G_CTPOP);
    let value = x.resize(if is_zero_extended { G_ZEXT } else { G_ANYEXT }, wide, value);
    let count = match op.opcode {
        G_CTLZ => {
            let count = x.ctlz(wide, value);
            x.sub(count, spare)
        }
        G_CTLZ_ZERO_UNDEF => {
            let at_top = x.shl(value, spare);
            x.ctlz_zero_undef(wide, at_top)
        }
        G_CTTZ => {
            let stopped = x.or(value, Int::one_bit(wide.element_bits(), width));
            x.cttz_zero_undef(wide, stopped)
        }
        opcode => x.apply(opcode, wide, &[value]),
    };
    Ok(x.zext_or_trunc(op.ty(), count).into())
}

fn reversal(x: &mut Expander<'_>, op: &Operation, wide: Llt) -> Expansion {
    let value = x.anyext(wide, op.inputs[0]);
    let reversed = x.apply(op.opcode, wide, &[value]);
    let at_bottom = x.lshr(reversed, wide.element_bits() - op.width());
    Ok(x.flags(Flags::NUW).trunc(op.ty(), at_bottom).into())
}

/// At the top of the wide type, a value overflows exactly when it would in its own.
fn saturating(x: &mut Expander<'_>, op: &Operation, wide: Llt, sign: Sign) -> Expansion {
    let spare = wide.element_bits() - op.width();
    let inputs = x.convert_inputs(op, |x, input, position| match op.info.input_type_index(position) {
        Some(0) => {
            let extended = x.anyext(wide, input);
            x.shl(extended, spare)
        }
        _ => input,
    });
    let at_top = x.apply(op.opcode, wide, &inputs);
    let at_bottom = x.shift_right(sign, at_top, spare);
    Ok(x.trunc(op.ty(), at_bottom).into())
}
