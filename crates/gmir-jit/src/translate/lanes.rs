//! Instructions that take vectors apart, or move values between their lanes.

use super::Translator;
use super::values::as_float;
use crate::Error;
use crate::vectors::{self, Native};
use cranelift_codegen::ir::{InstBuilder, Opcode, Type, Value, types};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Inst};

impl Translator<'_> {
    /// The constant that the table demands as input `position` of `inst`.
    fn small_constant(&self, inst: Inst, position: usize) -> Result<u8, Error> {
        let constant = self.function.constant(self.function.inputs(inst)[position]);
        constant.map_or_else(|| self.refuse(inst), |constant| Ok(constant.byte(0)))
    }

    pub(super) fn shift_lanes(&mut self, inst: Inst, native: Opcode, ty: Type) -> Result<(), Error> {
        let (lanes, amount) = (self.integer(inst, 0)?, self.small_constant(inst, 1)?);
        let amount = self.constant(types::I32, amount.into());
        let (built, graph) = self.ins().Binary(native, ty, lanes, amount);
        let shifted = graph.first_result(built);
        self.define(self.function.results(inst)[0], shifted);
        Ok(())
    }

    pub(super) fn unmerge(&mut self, inst: Inst) -> Result<(), Error> {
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

    pub(super) fn move_lanes(&mut self, inst: Inst, ty: Type) -> Result<Value, Error> {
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
            (G_SWIZZLE, _) => {
                let (lanes, indices) = (self.integer(inst, 0)?, self.integer(inst, 1)?);
                self.ins().swizzle(lanes, indices)
            }
            _ if let Some(native) = vectors::native(self.function, inst) => {
                self.apply_native(inst, native, ty)?
            }
            _ => return self.refuse(inst),
        })
    }

    fn apply_native(&mut self, inst: Inst, native: Native, ty: Type) -> Result<Value, Error> {
        use Native::*;
        let reads_floats =
            matches!(native, SinglesToDoubles | DoublesToSingles | DoublesToSigned | DoublesToUnsigned);
        let x = if reads_floats { self.float(inst, 0) } else { self.integer(inst, 0) }?;
        let y = match (native, self.function.inputs(inst)) {
            (ShiftLeft | ShiftRight | ShiftRightSigned, &[_, amount]) => {
                let amount = self.unmasked(amount, ty.lane_bits());
                self.value(amount, self.integer_type(inst, amount)?)
            }
            (NarrowToSigned | NarrowToUnsigned, _) => self.integer(inst, 1)?,
            (DoublesToSigned | DoublesToUnsigned, _) => self.constant(types::I64X2, 0),
            _ => x,
        };
        let x = match native {
            SignedToDoubles => self.ins().swiden_low(x),
            UnsignedToDoubles => self.ins().uwiden_low(x),
            DoublesToSigned => self.ins().fcvt_to_sint_sat(types::I64X2, x),
            DoublesToUnsigned => self.ins().fcvt_to_uint_sat(types::I64X2, x),
            _ => x,
        };
        let b = self.ins();
        Ok(match native {
            SignedLow => b.swiden_low(x),
            SignedHigh => b.swiden_high(x),
            UnsignedLow => b.uwiden_low(x),
            UnsignedHigh => b.uwiden_high(x),
            NarrowToSigned | DoublesToSigned => b.snarrow(x, y),
            NarrowToUnsigned => b.unarrow(x, y),
            DoublesToUnsigned => b.uunarrow(x, y),
            SinglesToDoubles => b.fvpromote_low(x),
            SignedToDoubles => b.fcvt_from_sint(types::F64X2, x),
            UnsignedToDoubles => b.fcvt_from_uint(types::F64X2, x),
            DoublesToSingles => b.fvdemote(x),
            ShiftLeft => b.ishl(x, y),
            ShiftRight => b.ushr(x, y),
            ShiftRightSigned => b.sshr(x, y),
            SignBits => b.vhigh_bits(ty, x),
            AllSet => b.vall_true(x),
            AnySet => b.vany_true(x),
            FromScalar => b.scalar_to_vector(types::I64X2, x),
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
