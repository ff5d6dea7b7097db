//! Registers as Cranelift's values.
//!
//! A register is held as an integer or as a float, as its definition gives it, and is reinterpreted for a use that
//! needs the other. An `s1` is a byte that holds zero or one, even if it is poison.
//!
//! Constants are made in each block that uses them, so they occupy no register between blocks.

use super::Translator;
use crate::{Error, abi};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{Endianness, InstBuilder, MemFlagsData, Type, Value, types};
use gmir_ir::{Attr, Block, EntityRef, Inst, Reg, llt::S1};

/// The value that holds a register.
#[derive(Clone, Copy)]
pub(super) enum Held {
    Everywhere(Value),
    /// A constant, and the last block that made it.
    Constant(Option<(Value, Block)>),
}

impl Held {
    /// Every other register is defined before it is used.
    pub(super) const NOTHING: Self = Self::Constant(None);
}

/// The float type with the lanes of `ty`, or `ty` itself if there is none.
pub(super) fn as_float(ty: Type) -> Type {
    match ty {
        types::I16 => types::F16,
        types::I32 => types::F32,
        types::I64 => types::F64,
        types::I128 => types::F128,
        types::I32X4 => types::F32X4,
        types::I64X2 => types::F64X2,
        _ => ty,
    }
}

impl Translator<'_> {
    /// The integer type of `reg`, which is an operand of `inst`.
    #[inline]
    pub(super) fn integer_type(&self, inst: Inst, reg: Reg) -> Result<Type, Error> {
        match self.function.ty(reg) {
            S1 => Ok(types::I8),
            ty => abi::register_type(ty).map_or_else(|| self.refuse(inst), Ok),
        }
    }

    /// The type in which to hold `reg`, for an instruction that can give either kind.
    pub(super) fn preferred_type(&self, inst: Inst, reg: Reg) -> Result<Type, Error> {
        let ty = self.integer_type(inst, reg)?;
        Ok(if matches!(ty, types::I32 | types::I64) && self.survey.is_float(reg) { as_float(ty) } else { ty })
    }

    #[inline]
    pub(super) fn define(&mut self, reg: Reg, value: Value) {
        self.values[reg.index()] = Held::Everywhere(value);
    }

    /// Input `position` of `inst`, as an integer.
    #[inline]
    pub(super) fn integer(&mut self, inst: Inst, position: usize) -> Result<Value, Error> {
        let reg = self.function.inputs(inst)[position];
        Ok(self.value(reg, self.integer_type(inst, reg)?))
    }

    /// Input `position` of `inst`, as a float.
    pub(super) fn float(&mut self, inst: Inst, position: usize) -> Result<Value, Error> {
        let reg = self.function.inputs(inst)[position];
        Ok(self.value(reg, as_float(self.integer_type(inst, reg)?)))
    }

    /// Input `position` of `inst`, in whichever kind of register holds it.
    pub(super) fn either(&mut self, inst: Inst, position: usize) -> Result<Value, Error> {
        match self.values[self.function.inputs(inst)[position].index()] {
            Held::Everywhere(value) => Ok(value),
            Held::Constant(_) => self.integer(inst, position),
        }
    }

    /// The bits of `reg` as a `ty`, which has its size.
    #[inline]
    pub(super) fn value(&mut self, reg: Reg, ty: Type) -> Value {
        match self.values[reg.index()] {
            Held::Everywhere(value) => self.reinterpret(value, ty),
            Held::Constant(Some((value, block))) if block == self.block && self.type_of(value) == ty => value,
            Held::Constant(_) => {
                let value = self.constant(ty, self.constant_bits(reg).unwrap_or(0));
                self.values[reg.index()] = Held::Constant(Some((value, self.block)));
                value
            }
        }
    }

    #[inline]
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.cursor.func.dfg.value_type(value)
    }

    #[inline]
    pub(super) fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty {
            return value;
        }
        self.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), value)
    }

    /// The bits of a scalar integer or float constant, or of an address that is known.
    pub(super) fn constant_bits(&self, reg: Reg) -> Option<u128> {
        match self.function[self.function.def(reg)?].attr() {
            Attr::Int(bits) | Attr::Float(bits) => self.function[bits].to_u128(),
            Attr::Symbol(symbol) => self.addresses[symbol].map(u128::from),
            _ => None,
        }
    }

    /// A constant whose `bits` fit in `ty`.
    pub(super) fn constant(&mut self, ty: Type, bits: u128) -> Value {
        match ty {
            types::I8 | types::I16 | types::I32 | types::I64 => self.ins().iconst(ty, bits as i64),
            types::F32 => self.ins().f32const(Ieee32::with_bits(bits as u32)),
            types::F64 => self.ins().f64const(Ieee64::with_bits(bits as u64)),
            types::I128 => {
                let [low, high] = [bits, bits >> 64].map(|half| self.ins().iconst(types::I64, half as i64));
                self.ins().iconcat(low, high)
            }
            types::F16 | types::F128 => {
                let integer = self.constant(ty.as_int(), bits);
                self.reinterpret(integer, ty)
            }
            _ => {
                let handle = self.cursor.func.dfg.constants.insert(bits.to_le_bytes()[..].into());
                self.ins().vconst(ty, handle)
            }
        }
    }
}
