//! Instructions that only compute.
//!
//! Where gmir gives poison, Cranelift may give anything but a trap. So a shift may mask its amount, a select may
//! take any condition that is not zero as true, and a conversion to an integer must be the saturating one.

use super::Translator;
use super::values::as_float;
use crate::Error;
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Opcode as Native, Type, Value};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, FloatPredicate, Inst, IntPredicate, Opcode, Reg, llt::S1};

/// The kind of register that an instruction reads.
#[derive(Clone, Copy)]
enum Reads {
    Integers,
    Floats,
}

/// Cranelift's instruction with the same inputs and results, and the meaning of `opcode` wherever that has one.
fn counterpart(opcode: Opcode) -> Option<(Native, Reads)> {
    use Reads::{Floats, Integers};
    Some(match opcode {
        G_ADD | G_PTR_ADD => (Native::Iadd, Integers),
        G_SUB => (Native::Isub, Integers),
        G_MUL => (Native::Imul, Integers),
        G_UMULH => (Native::Umulhi, Integers),
        G_SMULH => (Native::Smulhi, Integers),
        G_UDIV | G_CHECKED_UDIV => (Native::Udiv, Integers),
        G_SDIV | G_CHECKED_SDIV => (Native::Sdiv, Integers),
        G_UREM | G_CHECKED_UREM => (Native::Urem, Integers),
        G_SREM | G_CHECKED_SREM => (Native::Srem, Integers),
        G_ABS => (Native::Iabs, Integers),
        G_SMIN => (Native::Smin, Integers),
        G_SMAX => (Native::Smax, Integers),
        G_UMIN => (Native::Umin, Integers),
        G_UMAX => (Native::Umax, Integers),
        G_UADDO => (Native::UaddOverflow, Integers),
        G_SADDO => (Native::SaddOverflow, Integers),
        G_USUBO => (Native::UsubOverflow, Integers),
        G_SSUBO => (Native::SsubOverflow, Integers),
        G_UMULO => (Native::UmulOverflow, Integers),
        G_SMULO => (Native::SmulOverflow, Integers),
        G_UADDSAT => (Native::UaddSat, Integers),
        G_SADDSAT => (Native::SaddSat, Integers),
        G_USUBSAT => (Native::UsubSat, Integers),
        G_SSUBSAT => (Native::SsubSat, Integers),
        G_UAVGCEIL => (Native::AvgRound, Integers),
        G_AND => (Native::Band, Integers),
        G_OR => (Native::Bor, Integers),
        G_XOR => (Native::Bxor, Integers),
        G_SHL => (Native::Ishl, Integers),
        G_LSHR => (Native::Ushr, Integers),
        G_ASHR => (Native::Sshr, Integers),
        G_ROTL => (Native::Rotl, Integers),
        G_ROTR => (Native::Rotr, Integers),
        G_CTLZ | G_CTLZ_ZERO_UNDEF => (Native::Clz, Integers),
        G_CTTZ | G_CTTZ_ZERO_UNDEF => (Native::Ctz, Integers),
        G_CTPOP => (Native::Popcnt, Integers),
        G_BSWAP => (Native::Bswap, Integers),
        G_BITREVERSE => (Native::Bitrev, Integers),
        G_ZEXT | G_ANYEXT => (Native::Uextend, Integers),
        G_SEXT => (Native::Sextend, Integers),
        G_TRUNC => (Native::Ireduce, Integers),

        G_FADD | G_STRICT_FADD => (Native::Fadd, Floats),
        G_FSUB | G_STRICT_FSUB => (Native::Fsub, Floats),
        G_FMUL | G_STRICT_FMUL => (Native::Fmul, Floats),
        G_FDIV | G_STRICT_FDIV => (Native::Fdiv, Floats),
        G_FSQRT | G_STRICT_FSQRT => (Native::Sqrt, Floats),
        G_FMA | G_STRICT_FMA => (Native::Fma, Floats),
        G_FNEG => (Native::Fneg, Floats),
        G_FABS => (Native::Fabs, Floats),
        G_FCOPYSIGN => (Native::Fcopysign, Floats),
        G_FMINIMUM => (Native::Fmin, Floats),
        G_FMAXIMUM => (Native::Fmax, Floats),
        G_FCEIL => (Native::Ceil, Floats),
        G_FFLOOR => (Native::Floor, Floats),
        G_INTRINSIC_TRUNC => (Native::Trunc, Floats),
        G_INTRINSIC_ROUNDEVEN => (Native::Nearest, Floats),
        G_FPEXT => (Native::Fpromote, Floats),
        G_FPTRUNC => (Native::Fdemote, Floats),
        _ => return None,
    })
}

pub(super) fn integer_condition(predicate: IntPredicate) -> IntCC {
    match predicate {
        IntPredicate::Eq => IntCC::Equal,
        IntPredicate::Ne => IntCC::NotEqual,
        IntPredicate::Ugt => IntCC::UnsignedGreaterThan,
        IntPredicate::Uge => IntCC::UnsignedGreaterThanOrEqual,
        IntPredicate::Ult => IntCC::UnsignedLessThan,
        IntPredicate::Ule => IntCC::UnsignedLessThanOrEqual,
        IntPredicate::Sgt => IntCC::SignedGreaterThan,
        IntPredicate::Sge => IntCC::SignedGreaterThanOrEqual,
        IntPredicate::Slt => IntCC::SignedLessThan,
        IntPredicate::Sle => IntCC::SignedLessThanOrEqual,
    }
}

fn float_condition(predicate: FloatPredicate) -> Option<FloatCC> {
    Some(match predicate {
        FloatPredicate::Oeq => FloatCC::Equal,
        FloatPredicate::Ogt => FloatCC::GreaterThan,
        FloatPredicate::Oge => FloatCC::GreaterThanOrEqual,
        FloatPredicate::Olt => FloatCC::LessThan,
        FloatPredicate::Ole => FloatCC::LessThanOrEqual,
        FloatPredicate::One => FloatCC::OrderedNotEqual,
        FloatPredicate::Ord => FloatCC::Ordered,
        FloatPredicate::Uno => FloatCC::Unordered,
        FloatPredicate::Ueq => FloatCC::UnorderedOrEqual,
        FloatPredicate::Ugt => FloatCC::UnorderedOrGreaterThan,
        FloatPredicate::Uge => FloatCC::UnorderedOrGreaterThanOrEqual,
        FloatPredicate::Ult => FloatCC::UnorderedOrLessThan,
        FloatPredicate::Ule => FloatCC::UnorderedOrLessThanOrEqual,
        FloatPredicate::Une => FloatCC::NotEqual,
        FloatPredicate::False | FloatPredicate::True => return None,
    })
}

impl Translator<'_> {
    pub(super) fn compute(&mut self, inst: Inst) -> Result<(), Error> {
        let (opcode, results) = (self.function.opcode(inst), self.function.results(inst));
        let Some(&result) = results.first() else { return self.refuse(inst) };
        let ty = self.integer_type(inst, result)?;
        match counterpart(opcode) {
            Some((native @ (Native::Ishl | Native::Ushr | Native::Sshr), _)) if ty.is_vector() => {
                self.shift_lanes(inst, native, ty)
            }
            _ if matches!(opcode, G_ZEXT | G_ANYEXT | G_SEXT | G_TRUNC)
                && self.function.types(inst).contains(&S1) =>
            {
                self.convert_boolean(inst, ty).map(|value| self.define(result, value))
            }
            Some((native, reads)) => self.apply(inst, native, reads, ty),
            None if opcode == G_UNMERGE_VALUES => self.unmerge(inst),
            None => self.compute_otherwise(inst, ty).map(|value| self.define(result, value)),
        }
    }

    #[inline]
    fn apply(&mut self, inst: Inst, native: Native, reads: Reads, ty: Type) -> Result<(), Error> {
        let ty = if matches!(reads, Reads::Floats) { as_float(ty) } else { ty };
        let input = |this: &mut Self, position| match reads {
            Reads::Integers => this.bare_input(inst, position),
            Reads::Floats => this.float(inst, position),
        };
        let first = input(self, 0)?;
        let built = match self.function.inputs(inst).len() {
            1 => self.ins().Unary(native, ty, first).0,
            2 => {
                let second = input(self, 1)?;
                self.ins().Binary(native, ty, first, second).0
            }
            _ => {
                let (second, third) = (input(self, 1)?, input(self, 2)?);
                self.ins().Ternary(native, ty, first, second, third).0
            }
        };
        for (position, &result) in self.function.results(inst).iter().enumerate() {
            self.define(result, self.cursor.func.dfg.inst_results(built)[position]);
        }
        Ok(())
    }

    fn compute_otherwise(&mut self, inst: Inst, ty: Type) -> Result<Value, Error> {
        Ok(match (self.function.opcode(inst), self.function[inst].attr()) {
            (COPY | G_FREEZE | G_CONSTANT_FOLD_BARRIER | G_PTRTOINT | G_INTTOPTR, _)
            | (G_ASSERT_ZEXT | G_ASSERT_SEXT | G_ASSERT_ALIGN, _) => self.either(inst, 0)?,
            (G_BITCAST, _) => self.value(self.function.inputs(inst)[0], ty),
            (G_ICMP, Attr::IntPredicate(predicate)) => {
                let (lhs, rhs) = (self.integer(inst, 0)?, self.integer(inst, 1)?);
                self.ins().icmp(integer_condition(predicate), lhs, rhs)
            }
            (G_FCMP, Attr::FloatPredicate(predicate)) if let Some(condition) = float_condition(predicate) => {
                let (lhs, rhs) = (self.float(inst, 0)?, self.float(inst, 1)?);
                // On AArch64, Cranelift takes these for comparisons of integers.
                let is_unordered = matches!(
                    predicate,
                    FloatPredicate::Ugt | FloatPredicate::Uge | FloatPredicate::Ult | FloatPredicate::Ule
                );
                if cfg!(target_arch = "aarch64") && is_unordered && self.type_of(lhs).is_vector() {
                    let opposite = self.ins().fcmp(condition.complement(), lhs, rhs);
                    self.ins().bnot(opposite)
                } else {
                    self.ins().fcmp(condition, lhs, rhs)
                }
            }
            (G_SELECT, _) => self.select(inst)?,
            (G_SEXT_INREG, Attr::Imm(bits)) if let Some(narrow) = Type::int(bits as u16) => {
                let value = self.integer(inst, 0)?;
                let low = self.ins().ireduce(narrow, value);
                self.ins().sextend(ty, low)
            }
            (G_MERGE_VALUES, _) => {
                let (low, high) = (self.integer(inst, 0)?, self.integer(inst, 1)?);
                self.ins().iconcat(low, high)
            }
            (opcode @ (G_FPTOSI | G_FPTOSI_SAT | G_FPTOUI | G_FPTOUI_SAT), _) => {
                let is_signed = matches!(opcode, G_FPTOSI | G_FPTOSI_SAT);
                let value = self.float(inst, 0)?;
                if is_signed {
                    self.ins().fcvt_to_sint_sat(ty, value)
                } else {
                    self.ins().fcvt_to_uint_sat(ty, value)
                }
            }
            (opcode @ (G_CHECKED_FPTOSI | G_CHECKED_FPTOUI), _) => {
                let value = self.float(inst, 0)?;
                if opcode == G_CHECKED_FPTOSI {
                    self.ins().fcvt_to_sint(ty, value)
                } else {
                    self.ins().fcvt_to_uint(ty, value)
                }
            }
            (opcode @ (G_SITOFP | G_UITOFP), _) => {
                let (value, ty) = (self.integer(inst, 0)?, as_float(ty));
                if opcode == G_SITOFP {
                    self.ins().fcvt_from_sint(ty, value)
                } else {
                    self.ins().fcvt_from_uint(ty, value)
                }
            }
            _ => self.move_lanes(inst, ty)?,
        })
    }

    /// An extension from an `s1`, or a truncation to one.
    fn convert_boolean(&mut self, inst: Inst, ty: Type) -> Result<Value, Error> {
        let (value, opcode) = (self.integer(inst, 0)?, self.function.opcode(inst));
        let resized = match opcode {
            _ if self.type_of(value) == ty => value,
            G_TRUNC => self.ins().ireduce(ty, value),
            _ => self.ins().uextend(ty, value),
        };
        Ok(match opcode {
            G_TRUNC => self.ins().band_imm_u(resized, 1),
            G_SEXT => self.ins().ineg(resized),
            _ => resized,
        })
    }

    fn select(&mut self, inst: Inst) -> Result<Value, Error> {
        let (ty, condition) =
            (self.preferred_type(inst, self.function.results(inst)[0])?, self.integer(inst, 0)?);
        let [if_true, if_false] = [1, 2].map(|position| self.value(self.function.inputs(inst)[position], ty));
        Ok(match self.type_of(condition).is_vector() {
            true => self.ins().bitselect(condition, if_true, if_false),
            false => self.ins().select(condition, if_true, if_false),
        })
    }

    /// Input `position` of `inst`, without what Cranelift's instruction does to it anyway.
    fn bare_input(&mut self, inst: Inst, position: usize) -> Result<Value, Error> {
        let (function, reg) = (self.function, self.function.inputs(inst)[position]);
        let bare = match (function.opcode(inst), position) {
            (G_SHL | G_LSHR | G_ASHR | G_ROTL | G_ROTR, 1) => {
                self.unmasked(reg, function.ty(function.inputs(inst)[0]).bits())
            }
            (G_SREM, 1) => self.even_if_minus_one(reg).unwrap_or(reg),
            _ => reg,
        };
        Ok(self.value(bare, self.integer_type(inst, bare)?))
    }

    /// A value that is the same as `amount`, modulo `width`.
    pub(super) fn unmasked(&self, mut amount: Reg, width: u32) -> Reg {
        let function = self.function;
        while let Some(def) = function.def(amount) {
            amount = match (function.opcode(def), function.inputs(def)) {
                (G_AND, &[value, mask])
                    if function.constant(mask).is_some_and(|mask| mask.trailing_ones() >= width.ilog2()) =>
                {
                    value
                }
                (G_ZEXT | G_TRUNC, &[value])
                    if [value, amount].iter().all(|&reg| (8..=64).contains(&function.ty(reg).bits())) =>
                {
                    value
                }
                _ => break,
            };
        }
        amount
    }

    /// The `y` of a divisor that is `y == -1 ? 1 : y`. Either leaves no remainder.
    fn even_if_minus_one(&self, divisor: Reg) -> Option<Reg> {
        let function = self.function;
        let &[negates, one, value] = function.inputs(function.def_if(divisor, G_SELECT)?) else {
            return None;
        };
        let test = function
            .def_if(negates, G_ICMP)
            .filter(|&test| function[test].attr() == Attr::IntPredicate(IntPredicate::Eq))?;
        let &[tested, minus_one] = function.inputs(test) else { return None };
        (tested == value && function.constant(one)?.is_one() && function.constant(minus_one)?.is_all_ones())
            .then_some(value)
    }
}
