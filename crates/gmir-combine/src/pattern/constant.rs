//! The Rust values that a rule may write after `#`, and the bits that they stand for.

use super::Literal;
use gmir_builder::Operand;
use gmir_ir::domain::Rounded;
use gmir_ir::{DataModel, Int, Llt};

/// A constant that has no type yet.
#[derive(Debug)]
pub enum Computed {
    /// One as the builder takes it.
    Plain(Operand),
    /// A [lifted](super::lifted::Lifted) number, read as signed.
    Lifted(Int),
}

/// What the expression in `#(…)` may give.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a constant",
    note = "after `#`, write an `Int`, a number, a `bool`, or an `Option` of one"
)]
pub trait Constant {
    /// The constant. Without one, the rule does not fire.
    fn computed(self) -> Option<Computed>;
}

macro_rules! constants {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Constant for $ty {
            fn computed(self) -> Option<Computed> {
                Some(Computed::Plain(self.into()))
            }
        }
    )*};
}

constants!(Int, &Int, bool, f64, i32, u32, i64, u64, i128);

#[diagnostic::do_not_recommend]
impl<T: Constant> Constant for Option<T> {
    fn computed(self) -> Option<Computed> {
        self?.computed()
    }
}

impl From<Literal> for Operand {
    fn from(literal: Literal) -> Self {
        match literal {
            Literal::Number(number) => Self::Number(number),
            Literal::Float(float) => Self::Float(float),
            Literal::Bool(truth) => Self::Bool(truth),
        }
    }
}

impl Literal {
    /// Its bits in a lane of `ty`, if they can spell it.
    pub fn bits(self, ty: Llt, model: &DataModel) -> Option<Int> {
        lane_bits(&Computed::Plain(self.into()), ty, matches!(self, Self::Float(_)), model)
    }
}

/// The bits of `value` in a lane of `ty`, unless that would change it.
pub(super) fn lane_bits(value: &Computed, ty: Llt, is_float: bool, model: &DataModel) -> Option<Int> {
    let width = ty.element_bits();
    let value = match value {
        Computed::Plain(value) => value,
        Computed::Lifted(number) if is_float => &Operand::Number(number.to_i128()?),
        Computed::Lifted(number) => return super::lifted::fitting(width, number),
    };
    match *value {
        Operand::Bits(ref bits) => (bits.width() == width).then(|| bits.clone()),
        Operand::Float(float) if is_float => exact_float(float, width),
        Operand::Number(number) if is_float => exact_float(i32::try_from(number).ok()?.into(), width),
        Operand::Number(number) => Int::fitting(width, number),
        Operand::Bool(truth) if !is_float => {
            Some(if truth { model.true_value(ty) } else { Int::zero(width) })
        }
        _ => None,
    }
}

fn exact_float(value: f64, width: u32) -> Option<Int> {
    let rounded = Rounded::from_f64(width, value)?;
    (rounded.is_exact || !value.is_finite()).then_some(rounded.bits)
}
