//! Calling a library routine in the place of an operation.
//!
//! The default names are those of libgcc, libatomic and glibc. [`LegalityTable::rename_libcall`] changes them.
//!
//! [`LegalityTable::rename_libcall`]: crate::LegalityTable::rename_libcall

mod atomic;
mod environment;
mod float;

use crate::expander::Temporary;
use crate::{Expander, Expansion, Operation, Replacement, lower};
use core::fmt::Arguments;
use gmir_ir::AbiClass::{self, Float, Plain, SignExtended, ZeroExtended};
use gmir_ir::llt::S32;
use gmir_ir::opcodes::*;
use gmir_ir::{AbiParam, FileDetails, Llt, Reg};
use gmir_llvm::x87::is_x87;
use smallvec::SmallVec;

/// C's `int`.
const INT: AbiParam = AbiParam::new(S32, SignExtended);

/// The most bytes that are copied or filled in line to do without the C library. llc inlines no more.
const MAX_FREESTANDING_BYTES: u32 = 512;

pub(crate) fn libcall(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    if matches!(op.opcode, G_MEMCPY | G_MEMMOVE | G_MEMSET)
        && x.function().settings().avoids_builtins
        && x.function()
            .constant(op.inputs[2])
            .is_some_and(|size| size.saturating_u32() <= MAX_FREESTANDING_BYTES)
    {
        return lower::lower(x, op);
    }
    if let Err(refusal) = x.leave_call_sequence(op) {
        // The copy of an argument that is passed on the stack cannot leave its call.
        return if op.opcode == G_MEMCPY { lower::lower(x, op) } else { Err(refusal) };
    }
    match op.opcode {
        G_MEMCPY => memory(x, op, "memcpy"),
        G_MEMMOVE => memory(x, op, "memmove"),
        G_MEMSET => memory(x, op, "memset"),

        G_MUL => integer(x, op, "mul", SignExtended),
        G_SDIV => integer(x, op, "div", SignExtended),
        G_SREM => integer(x, op, "mod", SignExtended),
        G_UDIV => integer(x, op, "udiv", ZeroExtended),
        G_UREM => integer(x, op, "umod", ZeroExtended),
        G_CTLZ_ZERO_UNDEF => count(x, op, "clz"),
        G_CTTZ_ZERO_UNDEF => count(x, op, "ctz"),
        G_CTPOP => count(x, op, "popcount"),

        G_LOAD | G_ZEXTLOAD | G_SEXTLOAD | G_STORE | G_FENCE => atomic::libcall(x, op),
        opcode if lower::is_atomic(opcode) => atomic::libcall(x, op),
        _ => float::libcall(x, op),
    }
}

/// How libgcc's names spell a type.
fn mode(x: &Expander<'_>, ty: Llt, class: AbiClass) -> Result<&'static str, crate::Refusal> {
    if class == Float && FileDetails::of(x.function()).has_x87_floats && is_x87(ty) {
        return Ok("xf");
    }
    let names = if class == Float { ["hf", "sf", "df", "tf"] } else { ["hi", "si", "di", "ti"] };
    let position = [16, 32, 64, 128].iter().position(|&bits| ty == Llt::scalar(bits));
    position.map_or_else(|| x.inapplicable(), |position| Ok(names[position]))
}

/// Calls a routine that takes the inputs of `op` and gives its result. Those of type 0 are of `class`, and any
/// other is an `int`.
fn call_like(x: &mut Expander<'_>, op: &Operation, name: Arguments<'_>, class: AbiClass) -> Expansion {
    let class_at = |position| if op.info.input_type_index(position) == Some(0) { class } else { INT.class };
    if op.types[1].is_valid() && op.types[1] != INT.ty {
        return x.inapplicable();
    }
    let arguments = op.inputs.iter().enumerate().map(|(position, &input)| (input, class_at(position)));
    let arguments: SmallVec<[(Reg, AbiClass); 3]> = arguments.collect();
    Ok(x.call_routine(name, &arguments, &[AbiParam::new(op.ty(), class)])?.into())
}

fn integer(x: &mut Expander<'_>, op: &Operation, verb: &str, class: AbiClass) -> Expansion {
    let mode = mode(x, op.ty(), class)?;
    call_like(x, op, format_args!("__{verb}{mode}3"), class)
}

fn count(x: &mut Expander<'_>, op: &Operation, verb: &str) -> Expansion {
    let mode = mode(x, op.types[1], ZeroExtended)?;
    let count = x.call_routine(format_args!("__{verb}{mode}2"), &[(op.inputs[0], ZeroExtended)], &[INT])?[0];
    Ok(x.zext_or_trunc(op.ty(), count).into())
}

fn memory(x: &mut Expander<'_>, op: &Operation, name: &str) -> Expansion {
    let [to, source, size] = op.inputs();
    let source = match op.opcode {
        // The bits that a short value lacks are zero, even under poison.
        G_MEMSET if x.ty(source).bits() < 8 => {
            let frozen = x.freeze(source);
            (x.zext(INT.ty, frozen), INT.class)
        }
        G_MEMSET => (x.anyext_or_trunc(INT.ty, source), INT.class),
        _ => (source, Plain),
    };
    let size = x.zext_or_trunc(op.ty().as_integer(), size);
    x.call_routine(format_args!("{name}"), &[(to, Plain), source, (size, ZeroExtended)], &[])?;
    Ok(Replacement::nothing())
}
