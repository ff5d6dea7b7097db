//! Computing a wide scalar in parts.
//!
//! A width that the part does not divide is first widened to one that it does. The leftover bits then sit in a
//! whole part, extended as the opcode needs.

mod arithmetic;
mod bits;

use crate::artifacts::extend_in_register;
use crate::pieces::merge_extended;
use crate::pieces::{Cut, piecewise};
use crate::table::groups::{CARRIES, COUNTS};
use crate::widen::{number_extension, widen};
use crate::{Expander, Expansion, Operation, lower, memory};
use gmir_builder::Regs;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Llt, Opcode, Reg, TypeClass};

type Narrowing = fn(&mut Expander<'_>, &Operation, Llt) -> Expansion;

pub(crate) fn narrow(x: &mut Expander<'_>, op: &Operation, index: usize, part: Llt) -> Expansion {
    if let Some(extension) = keeps_only_low_part(x, op, index, part) {
        return low_part(x, op, index, part, extension);
    }
    let in_parts: Narrowing = match (op.opcode, index) {
        (
            G_AND | G_OR | G_XOR | G_SELECT | G_PHI | G_FREEZE | G_CONSTANT_FOLD_BARRIER | G_IMPLICIT_DEF,
            0,
        ) => |x, op, part| piecewise(x, op, Cut::Parts(part)),
        (G_CONSTANT, 0) => constant,
        (G_ANYEXT | G_ZEXT | G_SEXT, 0) => extension,
        (G_SEXT_INREG, 0) => sext_inreg,
        (G_TRUNC, 1) => truncation,
        (G_LOAD | G_ZEXTLOAD | G_SEXTLOAD, 0) => memory::narrow_load,
        (G_STORE, 0) => memory::narrow_store,
        (G_ADD | G_SUB, 0) => arithmetic::carry_chain,
        (opcode, 0) if CARRIES.contains(&opcode) => arithmetic::carry_chain,
        (G_MUL, 0) => arithmetic::product,
        (G_ICMP, 1) => arithmetic::comparison,
        (G_SHL | G_LSHR | G_ASHR, 0) => bits::shift,
        (G_BSWAP | G_BITREVERSE, 0) => bits::reversal,
        (opcode, 1) if COUNTS.contains(&opcode) => bits::count,
        (G_FLDEXP | G_STRICT_FLDEXP | G_FPOWI, 1) if part.bits() >= 32 => return exponent(x, op, part),
        _ if op.class(index) == TypeClass::Float => return x.inapplicable(),
        // What is made of simpler operations is narrowed by narrowing those.
        _ => return lower::lower(x, op),
    };
    match op.types[index].bits().next_multiple_of(part.bits()) {
        whole if whole == op.types[index].bits() => in_parts(x, op, part),
        whole if whole <= Llt::MAX_SCALAR_BITS => widen(x, op, index, Llt::scalar(whole)),
        _ => x.inapplicable(),
    }
}

/// If one `part` holds every value of type `index` that matters, the extension that restores a result.
fn keeps_only_low_part(x: &Expander<'_>, op: &Operation, index: usize, part: Llt) -> Option<Opcode> {
    let holds = |number: u32| number.checked_shr(part.bits()).is_none_or(|rest| rest == 0);
    let is_enough = match (op.opcode, index) {
        _ if op.class(index) == TypeClass::Bool => return Some(x.boolean_extension(part)),
        (G_SCMP | G_UCMP, 0) => return (part.bits() > 1).then_some(G_SEXT),
        (G_ROTL | G_ROTR | G_FSHL | G_FSHR, 1) => op.width().is_power_of_two() && holds(op.width() - 1),
        (G_SHL | G_LSHR | G_ASHR | G_USHLSAT | G_SSHLSAT, 1) => holds(op.width() - 1),
        (G_SBFX | G_UBFX, 1) => holds(op.width()),
        (G_EXTRACT_VECTOR_ELT | G_INSERT_VECTOR_ELT, 2) => {
            holds(op.types[0].lanes().max(op.types[1].lanes()) - 1)
        }
        (G_READCYCLECOUNTER | G_READSTEADYCOUNTER, 0) => true,
        (G_PTRTOINT, 0) => part.bits() >= op.types[1].bits(),
        (opcode, 0) if COUNTS.contains(&opcode) => holds(op.types[1].bits()),
        (opcode, _) => {
            number_extension(opcode, index).is_some() && part.bits() >= x.function().data_model().pointer_bits
        }
    };
    is_enough.then_some(G_ZEXT)
}

fn low_part(x: &mut Expander<'_>, op: &Operation, index: usize, part: Llt, extension: Opcode) -> Expansion {
    x.retype(
        op,
        |found| (found == index).then_some(part),
        |x, part, input, _| x.trunc(part, input),
        |x, whole, result| x.apply(extension, whole, &[result]),
    )
}

/// An exponent beyond the range of a C `int` does no more than the end of that range.
fn exponent(x: &mut Expander<'_>, op: &Operation, part: Llt) -> Expansion {
    x.retype(
        op,
        |found| (found == 1).then_some(part),
        |x, part, input, _| x.apply(G_TRUNC_SSAT_S, part, &[input]),
        |_, _, result| result,
    )
}

fn constant(x: &mut Expander<'_>, op: &Operation, part: Llt) -> Expansion {
    let Attr::Int(value) = op.attr else { return x.inapplicable() };
    let value = x.function()[value].clone();
    let offsets = (0..op.width()).step_by(part.bits() as usize);
    let parts: Regs = offsets.map(|offset| x.constant(part, value.extract(offset, part.bits()))).collect();
    Ok(x.merge_values(op.ty(), parts).into())
}

/// The parts that hold the low `bits` bits of `value`, with the last extended from there.
fn low_parts(x: &mut Expander<'_>, extension: Opcode, value: Reg, bits: u32, part: Llt) -> Regs {
    let mut parts = x.unmerge_values(part, value);
    parts.truncate(bits.div_ceil(part.bits()) as usize);
    if let (Some(top), leftover @ 1..) = (parts.last_mut(), bits % part.bits()) {
        *top = extend_in_register(x, extension, *top, leftover);
    }
    parts
}

fn extension(x: &mut Expander<'_>, op: &Operation, part: Llt) -> Expansion {
    let ([value], bits) = (op.inputs(), op.types[1].bits());
    let low = if bits <= part.bits() {
        Regs::from_slice(&[x.resize(op.opcode, part, value)])
    } else if bits.is_multiple_of(part.bits()) {
        x.unmerge_values(part, value)
    } else if op.opcode != G_ANYEXT {
        let whole = x.anyext(op.ty(), value);
        low_parts(x, op.opcode, whole, bits, part)
    } else {
        // Any packing would have folded, so the table has a register that it cannot take apart.
        return x.inapplicable();
    };
    Ok(merge_extended(x, op.opcode, op.ty(), low).into())
}

fn sext_inreg(x: &mut Expander<'_>, op: &Operation, part: Llt) -> Expansion {
    let low = low_parts(x, G_SEXT, op.inputs[0], op.attr.imm(), part);
    Ok(merge_extended(x, G_SEXT, op.ty(), low).into())
}

fn truncation(x: &mut Expander<'_>, op: &Operation, part: Llt) -> Expansion {
    let low = low_parts(x, G_ANYEXT, op.inputs[0], op.width(), part);
    let value = match *low {
        [only] => only,
        _ => x.merge_values(Llt::scalar(part.bits() * low.len() as u32), low),
    };
    Ok(x.anyext_or_trunc(op.ty(), value).into())
}
