//! WebAssembly's values and types, and gmir's for them.

use gmir::ir::AbiParam;
use gmir::llt::{P0, S32, S64, V2S64};
use gmir::{Int, Llt, Signature};
use std::fmt;
use wasmparser::{FuncType, ValType};

/// An argument or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    /// Its type.
    pub ty: ValType,
    /// Its bits. Those of a null reference are zero.
    pub bits: u128,
}

impl Value {
    /// A value with as many of `bits` as its type has.
    pub fn new(ty: ValType, bits: u128) -> Self {
        Self { ty, bits: bits & (u128::MAX >> (u128::BITS - llt(ty).bits())) }
    }

    /// Reads a decimal number.
    pub fn parse(ty: ValType, text: &str) -> Option<Self> {
        let bits = match ty {
            ValType::F32 => text.parse::<f32>().ok()?.to_bits().into(),
            ValType::F64 => text.parse::<f64>().ok()?.to_bits().into(),
            ValType::Ref(_) => (text == "null").then_some(0)?,
            ValType::V128 => text.parse().ok()?,
            ValType::I32 | ValType::I64 => Int::fitting(llt(ty).bits(), text.parse().ok()?)?.to_u128()?,
        };
        Some(Self { ty, bits })
    }

    pub(crate) fn to_int(self) -> Int {
        Int::from_u128(llt(self.ty).bits(), self.bits)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty {
            ValType::I32 => (self.bits as i32).fmt(f),
            ValType::I64 => (self.bits as i64).fmt(f),
            ValType::F32 => f32::from_bits(self.bits as u32).fmt(f),
            ValType::F64 => f64::from_bits(self.bits as u64).fmt(f),
            ValType::V128 => self.bits.fmt(f),
            ValType::Ref(_) if self.bits == 0 => f.write_str("null"),
            ValType::Ref(_) => self.ty.fmt(f),
        }
    }
}

pub(crate) fn llt(ty: ValType) -> Llt {
    match ty {
        ValType::I32 | ValType::F32 => S32,
        ValType::I64 | ValType::F64 => S64,
        ValType::V128 => V2S64,
        ValType::Ref(_) => P0,
    }
}

pub(crate) fn signature(ty: &FuncType) -> Signature {
    let passed = |&ty: &ValType| match ty {
        ValType::F32 | ValType::F64 => AbiParam::float(llt(ty)),
        _ => llt(ty).into(),
    };
    Signature::new(ty.params().iter().map(passed), ty.results().iter().map(passed))
}
