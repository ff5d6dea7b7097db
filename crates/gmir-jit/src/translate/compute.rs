//! Instructions that only compute.
//!
//! Where gmir gives poison, Cranelift may give anything but a trap. So a shift may mask its amount, a select may
//! take any condition that is not zero as true, and a conversion to an integer must be the saturating one.

use super::Translator;
use super::values::as_float;
use crate::Error;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Opcode as Native, Type, Value, types};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, FloatPredicate, Inst, IntPredicate, Opcode, llt::S1};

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
        G_UDIV => (Native::Udiv, Integers),
        G_SDIV => (Native::Sdiv, Integers),
        G_UREM => (Native::Urem, Integers),
        G_SREM => (Native::Srem, Integers),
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

fn integer_condition(predicate: IntPredicate) -> IntCC {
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

impl Translator<'_, '_> {
    pub(super) fn compute(&mut self, inst: Inst) -> Result<(), Error> {
        let (opcode, results) = (self.function.opcode(inst), self.function.results(inst));
        let Some(&result) = results.first() else { return self.refuse(inst) };
        let ty = self.integer_type(inst, result)?;
        match counterpart(opcode) {
            _ if ty.is_vector() && matches!(opcode, G_SHL | G_LSHR | G_ASHR) => self.shift_lanes(inst, ty),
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
            Reads::Integers => this.integer(inst, position),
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
                self.ins().fcmp(condition, lhs, rhs)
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

    /// The constant that the table demands as input `position` of `inst`.
    fn small_constant(&self, inst: Inst, position: usize) -> Result<u8, Error> {
        let constant = self.function.constant(self.function.inputs(inst)[position]);
        constant.map_or_else(|| self.refuse(inst), |constant| Ok(constant.byte(0)))
    }

    fn shift_lanes(&mut self, inst: Inst, ty: Type) -> Result<(), Error> {
        let Some((native, _)) = counterpart(self.function.opcode(inst)) else { return self.refuse(inst) };
        let (lanes, amount) = (self.integer(inst, 0)?, self.small_constant(inst, 1)?);
        let amount = self.constant(types::I32, amount.into());
        let (built, graph) = self.ins().Binary(native, ty, lanes, amount);
        let shifted = graph.first_result(built);
        self.define(self.function.results(inst)[0], shifted);
        Ok(())
    }

    fn unmerge(&mut self, inst: Inst) -> Result<(), Error> {
        let (results, whole) = (self.function.results(inst), self.integer(inst, 0)?);
        if self.type_of(whole) == types::I128 {
            let (low, high) = self.ins().isplit(whole);
            self.define(results[0], low);
            self.define(results[1], high);
            return Ok(());
        }
        for (index, &result) in (0..).zip(results) {
            let lane = self.extract_lane(whole, index, self.preferred_type(inst, result)?);
            self.define(result, lane);
        }
        Ok(())
    }

    fn extract_lane(&mut self, vector: Value, index: u8, ty: Type) -> Value {
        let vector =
            if ty.is_float() { self.reinterpret(vector, as_float(self.type_of(vector))) } else { vector };
        self.ins().extractlane(vector, index)
    }

    fn insert_lane(&mut self, vector: Value, index: u8, lane: Value) -> Value {
        let ty = self.type_of(vector).as_int();
        let vector = self.reinterpret(vector, if self.type_of(lane).is_float() { as_float(ty) } else { ty });
        self.ins().insertlane(vector, lane, index)
    }

    fn move_lanes(&mut self, inst: Inst, ty: Type) -> Result<Value, Error> {
        Ok(match (self.function.opcode(inst), self.function[inst].attr()) {
            (G_BUILD_VECTOR, _) => self.build_vector(inst, ty)?,
            (G_EXTRACT_VECTOR_ELT, _) => {
                let (vector, index) = (self.integer(inst, 0)?, self.small_constant(inst, 1)?);
                self.extract_lane(vector, index, self.preferred_type(inst, self.function.results(inst)[0])?)
            }
            (G_INSERT_VECTOR_ELT, _) => {
                let (vector, lane) = (self.integer(inst, 0)?, self.either(inst, 1)?);
                self.insert_lane(vector, self.small_constant(inst, 2)?, lane)
            }
            (G_SHUFFLE_VECTOR, Attr::Mask(mask)) => {
                let size = ty.lane_type().bytes() as u8;
                let bytes_of = |&lane: &i32| (0..size).map(move |byte| lane.max(0) as u8 * size + byte);
                let mask = self
                    .cursor
                    .func
                    .dfg
                    .immediates
                    .push(self.function[mask].iter().flat_map(bytes_of).collect());
                let [first, second] =
                    [0, 1].map(|at| self.value(self.function.inputs(inst)[at], types::I8X16));
                let bytes = self.ins().shuffle(first, second, mask);
                self.reinterpret(bytes, ty)
            }
            _ => return self.refuse(inst),
        })
    }

    /// Starts from the constant lanes, and inserts the others.
    fn build_vector(&mut self, inst: Inst, ty: Type) -> Result<Value, Error> {
        let lanes = self.function.inputs(inst);
        if self.constant_bits(lanes[0]).is_none() && lanes.iter().all(|&lane| lane == lanes[0]) {
            let lane = self.either(inst, 0)?;
            let ty = if self.type_of(lane).is_float() { as_float(ty) } else { ty };
            return Ok(self.ins().splat(ty, lane));
        }
        let bits = lanes
            .iter()
            .rfold(0, |bits, &lane| bits << ty.lane_bits() | self.constant_bits(lane).unwrap_or(0));
        let mut vector = self.constant(ty, bits);
        for (index, &lane) in lanes.iter().enumerate() {
            if self.constant_bits(lane).is_none() {
                let lane = self.either(inst, index)?;
                vector = self.insert_lane(vector, index as u8, lane);
            }
        }
        Ok(vector)
    }
}
