//! What may be passed to the builder as an input.

use gmir_ir::{Int, Reg};

/// An input: a register, or a number that the builder turns into a constant or a splat.
///
/// A number takes its type from the other operands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Operand {
    /// A register.
    Reg(Reg),
    /// An integer that must fit the type, read as signed or as unsigned.
    Number(i128),
    /// The exact bits of one lane.
    Bits(Int),
    /// A float, rounded to the type.
    Float(f64),
    /// A boolean, spelt as the data model says.
    Bool(bool),
}

macro_rules! operand_from {
    ($($value:ident: $($source:ty),+ => $operand:expr;)*) => {$($(
        impl From<$source> for Operand {
            #[inline]
            fn from($value: $source) -> Self {
                $operand
            }
        }
    )+)*};
}

operand_from! {
    reg: Reg => Self::Reg(reg);
    reg: &Reg => Self::Reg(*reg);
    number: i8, i16, i32, i64, u8, u16, u32, u64 => Self::Number(number.into());
    number: i128 => Self::Number(number);
    bits: Int => Self::Bits(bits);
    bits: &Int => Self::Bits(bits.clone());
    float: f32 => Self::Float(float.into());
    float: f64 => Self::Float(float);
    value: bool => Self::Bool(value);
}
