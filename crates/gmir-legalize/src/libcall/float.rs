//! Soft float, and the maths library.

use super::{INT, Temporary, call_like, environment, mode};
use crate::table::Quadruples;
use crate::{Expander, Expansion, Operation, Refusal};
use gmir_ir::AbiClass::{self, Float, SignExtended, ZeroExtended};
use gmir_ir::llt::{S1, S64};
use gmir_ir::opcodes::*;
use gmir_ir::{AbiParam, Attr, FloatPredicate, IntPredicate, Llt, Opcode};

pub(super) fn libcall(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let [to, from, _] = op.types;
    match op.opcode {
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

        G_LROUND | G_LLROUND => to_long(x, op, "round"),
        G_INTRINSIC_LRINT | G_INTRINSIC_LLRINT => to_long(x, op, "rint"),
        G_FFREXP if from == INT.ty => second_through_memory(x, op, "frexp", from),
        G_FMODF => second_through_memory(x, op, "modf", to),
        G_FSINCOS => sine_and_cosine(x, op),
        opcode if let Some(name) = maths_name(opcode) => maths(x, op, name),
        _ => environment::libcall(x, op),
    }
}

impl Expander<'_> {
    /// Replaces `op` with the maths library's `name`, or with its form for other floats than doubles.
    ///
    /// This is for a function that has no opcode but the embedder's own, such as `cbrt`.
    pub fn call_maths(&mut self, op: &Operation, name: &str) -> Expansion {
        self.leave_call_sequence(op)?;
        maths(self, op, name)
    }
}

fn maths(x: &mut Expander<'_>, op: &Operation, name: &str) -> Expansion {
    let suffix = maths_suffix(x, op.ty())?;
    call_like(x, op, format_args!("{name}{suffix}"), Float)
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
        G_FMINIMUMNUM => "fminimum_num",
        G_FMAXIMUMNUM => "fmaximum_num",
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

/// How the maths library's names spell a type.
fn maths_suffix(x: &Expander<'_>, ty: Llt) -> Result<&'static str, Refusal> {
    match mode(x, ty, Float)? {
        "sf" => Ok("f"),
        "df" => Ok(""),
        "xf" => Ok("l"),
        "tf" => match x.table().quadruples {
            Quadruples::Float128 => Ok("f128"),
            Quadruples::LongDouble => Ok("l"),
            Quadruples::Absent => {
                Err(Refusal::Because("the system's maths library has no floats of 128 bits"))
            }
        },
        _ => x.inapplicable(),
    }
}

/// The width of the result decides between `long` and `long long`.
fn to_long(x: &mut Expander<'_>, op: &Operation, name: &str) -> Expansion {
    let suffix = maths_suffix(x, op.types[1])?;
    let prefix = match op.ty() {
        ty if ty == Llt::scalar(x.function().data_model().pointer_bits.max(32)) => "l",
        S64 => "ll",
        _ => return x.inapplicable(),
    };
    let result = AbiParam::new(op.ty(), SignExtended);
    Ok(x.call_routine(format_args!("{prefix}{name}{suffix}"), &[(op.inputs[0], Float)], &[result])?.into())
}

/// Calls a routine that returns its first result, and stores its second, of type `ty`.
fn second_through_memory(x: &mut Expander<'_>, op: &Operation, name: &str, ty: Llt) -> Expansion {
    let (suffix, second) = (maths_suffix(x, op.ty())?, Temporary::new(x, ty));
    let arguments = [(op.inputs[0], Float), second.argument()];
    let first = x.call_routine(format_args!("{name}{suffix}"), &arguments, &[AbiParam::float(op.ty())])?[0];
    Ok((first, second.load(x)).into())
}

fn sine_and_cosine(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let suffix = maths_suffix(x, op.ty())?;
    let [sine, cosine] = [(); 2].map(|()| Temporary::new(x, op.ty()));
    let arguments = [(op.inputs[0], Float), sine.argument(), cosine.argument()];
    x.call_routine(format_args!("sincos{suffix}"), &arguments, &[])?;
    Ok((sine.load(x), cosine.load(x)).into())
}

fn soft_float(x: &mut Expander<'_>, op: &Operation, verb: &str, suffix: u8) -> Expansion {
    let mode = mode(x, op.ty(), Float)?;
    call_like(x, op, format_args!("__{verb}{mode}{suffix}"), Float)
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
    let mut holds = x.constant(S1, 0);
    for &(verb, test) in tests {
        let arguments = op.inputs::<2>().map(|input| (input, Float));
        let order = x.call_routine(format_args!("__{verb}{mode}2"), &arguments, &[INT])?[0];
        let passes = x.icmp(test, order, 0);
        holds = x.or(holds, passes);
    }
    let holds = if is_inverted { x.not(holds) } else { holds };
    Ok(x.resize_boolean(op.ty(), holds).into())
}
