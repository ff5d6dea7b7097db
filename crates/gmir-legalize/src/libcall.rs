//! Calling a library routine in the place of an operation.
//!
//! The default names are those of libgcc and glibc. [`LegalityTable::rename_libcall`] changes them.
//!
//! [`LegalityTable::rename_libcall`]: crate::LegalityTable::rename_libcall

mod convention;
mod sequence;

pub use convention::{CallingConvention, PhysicalRegister, Place, RegistersTaken};

use crate::{Expander, Expansion, Operation, Replacement, lower};
use core::fmt::Arguments;
use gmir_ir::AbiClass::{self, Float, Plain, SignExtended, ZeroExtended};
use gmir_ir::llt::S32;
use gmir_ir::opcodes::*;
use gmir_ir::{AbiParam, Attr, FloatPredicate, IntPredicate, Llt, Opcode, Reg};
use smallvec::SmallVec;

/// C's `int`.
const INT: AbiParam = AbiParam::new(S32, SignExtended);

pub(crate) fn libcall(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    if let Err(refusal) = x.leave_call_sequence(op) {
        // The copy of an argument that is passed on the stack cannot leave its call.
        return if op.opcode == G_MEMCPY { lower::lower(x, op) } else { Err(refusal) };
    }
    let [to, from, _] = op.types;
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

        G_FADD | G_STRICT_FADD => soft_float(x, op, "add", 3),
        G_FSUB | G_STRICT_FSUB => soft_float(x, op, "sub", 3),
        G_FMUL | G_STRICT_FMUL => soft_float(x, op, "mul", 3),
        G_FDIV | G_STRICT_FDIV => soft_float(x, op, "div", 3),
        G_FPOWI => soft_float(x, op, "powi", 2),
        G_FCMP => comparison(x, op),

        G_FPEXT => conversion(x, op, "extend", (from, Float), (to, Float), "2"),
        G_FPTRUNC => conversion(x, op, "trunc", (from, Float), (to, Float), "2"),
        G_FPTOSI => conversion(x, op, "fix", (from, Float), (to, SignExtended), ""),
        G_FPTOUI => conversion(x, op, "fixuns", (from, Float), (to, ZeroExtended), ""),
        G_SITOFP => conversion(x, op, "float", (from, SignExtended), (to, Float), ""),
        G_UITOFP => conversion(x, op, "floatun", (from, ZeroExtended), (to, Float), ""),

        opcode if let Some(name) = maths_name(opcode) => maths(x, op, name),
        _ => x.inapplicable(),
    }
}

/// The name of the maths library's routine for doubles.
fn maths_name(opcode: Opcode) -> Option<&'static str> {
    Some(match opcode {
        G_FREM | G_STRICT_FREM => "fmod",
        G_FMA | G_STRICT_FMA => "fma",
        G_FSQRT | G_STRICT_FSQRT => "sqrt",
        G_FLDEXP | G_STRICT_FLDEXP => "ldexp",
        G_FMINNUM => "fmin",
        G_FMAXNUM => "fmax",
        G_FMINIMUM => "fminimum",
        G_FMAXIMUM => "fmaximum",
        G_FCEIL => "ceil",
        G_FFLOOR => "floor",
        G_FRINT => "rint",
        G_FNEARBYINT => "nearbyint",
        G_INTRINSIC_TRUNC => "trunc",
        G_INTRINSIC_ROUND => "round",
        G_INTRINSIC_ROUNDEVEN => "roundeven",
        G_FPOW => "pow",
        G_FATAN2 => "atan2",
        G_FEXP => "exp",
        G_FEXP2 => "exp2",
        G_FEXP10 => "exp10",
        G_FLOG => "log",
        G_FLOG2 => "log2",
        G_FLOG10 => "log10",
        G_FSIN => "sin",
        G_FCOS => "cos",
        G_FTAN => "tan",
        G_FASIN => "asin",
        G_FACOS => "acos",
        G_FATAN => "atan",
        G_FSINH => "sinh",
        G_FCOSH => "cosh",
        G_FTANH => "tanh",
        _ => return None,
    })
}

/// How libgcc's names spell a type.
fn mode(x: &Expander<'_>, ty: Llt, class: AbiClass) -> Result<&'static str, crate::Refusal> {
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

fn soft_float(x: &mut Expander<'_>, op: &Operation, verb: &str, suffix: u8) -> Expansion {
    let mode = mode(x, op.ty(), Float)?;
    call_like(x, op, format_args!("__{verb}{mode}{suffix}"), Float)
}

fn maths(x: &mut Expander<'_>, op: &Operation, name: &str) -> Expansion {
    let suffix = match mode(x, op.ty(), Float)? {
        "sf" => "f",
        "df" => "",
        "tf" => "f128",
        _ => return x.inapplicable(),
    };
    call_like(x, op, format_args!("{name}{suffix}"), Float)
}

fn count(x: &mut Expander<'_>, op: &Operation, verb: &str) -> Expansion {
    let mode = mode(x, op.types[1], ZeroExtended)?;
    let count = x.call_routine(format_args!("__{verb}{mode}2"), &[(op.inputs[0], ZeroExtended)], &[INT])?[0];
    Ok(x.zext_or_trunc(op.ty(), count).into())
}

fn conversion(
    x: &mut Expander<'_>,
    op: &Operation,
    verb: &str,
    (from, from_class): (Llt, AbiClass),
    (to, to_class): (Llt, AbiClass),
    suffix: &str,
) -> Expansion {
    let (from_mode, to_mode) = (mode(x, from, from_class)?, mode(x, to, to_class)?);
    let name = format_args!("__{verb}{from_mode}{to_mode}{suffix}");
    Ok(x.call_routine(name, &[(op.inputs[0], from_class)], &[AbiParam::new(to, to_class)])?.into())
}

fn memory(x: &mut Expander<'_>, op: &Operation, name: &str) -> Expansion {
    let [to, source, size] = op.inputs();
    let source = match op.opcode {
        G_MEMSET => (x.anyext_or_trunc(INT.ty, source), INT.class),
        _ => (source, Plain),
    };
    let size = x.zext_or_trunc(op.ty().as_integer(), size);
    x.call_routine(format_args!("{name}"), &[(to, Plain), source, (size, ZeroExtended)], &[])?;
    Ok(Replacement::nothing())
}

/// Each routine returns a number that compares with zero as its name says, if the inputs are ordered and do.
fn comparison(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    use {FloatPredicate::*, IntPredicate::*};
    let Attr::FloatPredicate(predicate) = op.attr else { return x.inapplicable() };
    let mode = mode(x, op.types[1], Float)?;
    let is_inverted = matches!(predicate, One | Ord | True | Une | FloatPredicate::Ugt | FloatPredicate::Uge)
        || matches!(predicate, FloatPredicate::Ult | FloatPredicate::Ule);
    let tests: &[(&str, IntPredicate)] = match if is_inverted { predicate.inverse() } else { predicate } {
        Oeq => &[("eq", Eq)],
        Ogt => &[("gt", Sgt)],
        Oge => &[("ge", Sge)],
        Olt => &[("lt", Slt)],
        Ole => &[("le", Sle)],
        Uno => &[("unord", Ne)],
        Ueq => &[("unord", Ne), ("eq", Eq)],
        _ => &[],
    };
    let mut holds = x.constant(gmir_ir::llt::S1, 0);
    for &(verb, test) in tests {
        let arguments = op.inputs::<2>().map(|input| (input, Float));
        let order = x.call_routine(format_args!("__{verb}{mode}2"), &arguments, &[INT])?[0];
        let passes = x.icmp(test, order, 0);
        holds = x.or(holds, passes);
    }
    let holds = if is_inverted { x.not(holds) } else { holds };
    Ok(x.resize_boolean(op.ty(), holds).into())
}
