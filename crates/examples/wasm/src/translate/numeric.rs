//! Arithmetic on scalars.

use super::Translator;
use crate::Reason;
use gmir::FloatPredicate::{self, Oeq, Oge, Ogt, Ole, Olt, Une};
use gmir::IntPredicate::{self, Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
use gmir::llt::{S32, S64};
use gmir::{Int, MachineIRBuilder as Builder, Reg};
use wasmparser::Operator::{self, *};

const DIVISION: u32 = Reason::DivisionByZero as u32;
const CONVERSION: u32 = Reason::ConversionOfNan as u32;

impl<'a> Translator<'a> {
    /// The value of `operator`, if it computes a scalar from scalars.
    pub(super) fn compute(&mut self, operator: &Operator<'_>) -> Option<Reg> {
        Some(match *operator {
            I32Const { value } => self.b.constant(S32, value),
            I64Const { value } => self.b.constant(S64, value),
            F32Const { value } => self.b.fconstant_bits(S32, &Int::from_u128(32, value.bits().into())),
            F64Const { value } => self.b.fconstant_bits(S64, &Int::from_u128(64, value.bits().into())),
            I32Eqz | I64Eqz | RefIsNull => self.unary(|b, x| b.icmp(Eq, x, 0)),
            I32Add | I64Add => self.binary(Builder::add),
            I32Sub | I64Sub => self.binary(Builder::sub),
            I32Mul | I64Mul => self.binary(Builder::mul),
            I32And | I64And => self.binary(Builder::and),
            I32Or | I64Or => self.binary(Builder::or),
            I32Xor | I64Xor => self.binary(Builder::xor),
            I32Rotl | I64Rotl => self.binary(Builder::rotl),
            I32Rotr | I64Rotr => self.binary(Builder::rotr),
            I32Shl | I64Shl => self.shift(Builder::shl),
            I32ShrU | I64ShrU => self.shift(Builder::lshr),
            I32ShrS | I64ShrS => self.shift(Builder::ashr),
            I32DivS | I64DivS => self.located().binary(|b, x, y| b.checked_sdiv(x, y, DIVISION)),
            I32DivU | I64DivU => self.located().binary(|b, x, y| b.checked_udiv(x, y, DIVISION)),
            I32RemS | I64RemS => self.located().binary(|b, x, y| b.checked_srem(x, y, DIVISION)),
            I32RemU | I64RemU => self.located().binary(|b, x, y| b.checked_urem(x, y, DIVISION)),
            I32Clz | I64Clz => self.unary(|b, x| b.ctlz(b.ty(x), x)),
            I32Ctz | I64Ctz => self.unary(|b, x| b.cttz(b.ty(x), x)),
            I32Popcnt | I64Popcnt => self.unary(|b, x| b.ctpop(b.ty(x), x)),
            I32Eq | I64Eq => self.compare(Eq),
            I32Ne | I64Ne => self.compare(Ne),
            I32LtS | I64LtS => self.compare(Slt),
            I32LtU | I64LtU => self.compare(Ult),
            I32GtS | I64GtS => self.compare(Sgt),
            I32GtU | I64GtU => self.compare(Ugt),
            I32LeS | I64LeS => self.compare(Sle),
            I32LeU | I64LeU => self.compare(Ule),
            I32GeS | I64GeS => self.compare(Sge),
            I32GeU | I64GeU => self.compare(Uge),
            F32Eq | F64Eq => self.compare_floats(Oeq),
            F32Ne | F64Ne => self.compare_floats(Une),
            F32Lt | F64Lt => self.compare_floats(Olt),
            F32Gt | F64Gt => self.compare_floats(Ogt),
            F32Le | F64Le => self.compare_floats(Ole),
            F32Ge | F64Ge => self.compare_floats(Oge),
            F32Add | F64Add => self.binary(Builder::fadd),
            F32Sub | F64Sub => self.binary(Builder::fsub),
            F32Mul | F64Mul => self.binary(Builder::fmul),
            F32Div | F64Div => self.binary(Builder::fdiv),
            F32Min | F64Min => self.binary(Builder::fminimum),
            F32Max | F64Max => self.binary(Builder::fmaximum),
            F32Copysign | F64Copysign => self.binary(Builder::fcopysign),
            F32Abs | F64Abs => self.unary(Builder::fabs),
            F32Neg | F64Neg => self.unary(Builder::fneg),
            F32Sqrt | F64Sqrt => self.unary(Builder::fsqrt),
            F32Ceil | F64Ceil => self.unary(Builder::fceil),
            F32Floor | F64Floor => self.unary(Builder::ffloor),
            F32Trunc | F64Trunc => self.unary(Builder::ftrunc),
            F32Nearest | F64Nearest => self.unary(Builder::froundeven),
            I32TruncF32S | I32TruncF64S => self.located().unary(|b, x| b.checked_fptosi(S32, x, CONVERSION)),
            I32TruncSatF32S | I32TruncSatF64S => self.unary(|b, x| b.fptosi_sat(S32, x)),
            F32ConvertI32S | F32ConvertI64S => self.unary(|b, x| b.sitofp(S32, x)),
            I32TruncF32U | I32TruncF64U => self.located().unary(|b, x| b.checked_fptoui(S32, x, CONVERSION)),
            I32TruncSatF32U | I32TruncSatF64U => self.unary(|b, x| b.fptoui_sat(S32, x)),
            F32ConvertI32U | F32ConvertI64U => self.unary(|b, x| b.uitofp(S32, x)),
            I64TruncF32S | I64TruncF64S => self.located().unary(|b, x| b.checked_fptosi(S64, x, CONVERSION)),
            I64TruncSatF32S | I64TruncSatF64S => self.unary(|b, x| b.fptosi_sat(S64, x)),
            F64ConvertI32S | F64ConvertI64S => self.unary(|b, x| b.sitofp(S64, x)),
            I64TruncF32U | I64TruncF64U => self.located().unary(|b, x| b.checked_fptoui(S64, x, CONVERSION)),
            I64TruncSatF32U | I64TruncSatF64U => self.unary(|b, x| b.fptoui_sat(S64, x)),
            F64ConvertI32U | F64ConvertI64U => self.unary(|b, x| b.uitofp(S64, x)),
            I32WrapI64 => self.unary(|b, x| b.trunc(S32, x)),
            I64ExtendI32S => self.unary(|b, x| b.sext(S64, x)),
            I64ExtendI32U => self.unary(|b, x| b.zext(S64, x)),
            I32Extend8S | I64Extend8S => self.unary(|b, x| b.sext_inreg(x, 8)),
            I32Extend16S | I64Extend16S => self.unary(|b, x| b.sext_inreg(x, 16)),
            I64Extend32S => self.unary(|b, x| b.sext_inreg(x, 32)),
            F32DemoteF64 => self.unary(|b, x| b.fptrunc(S32, x)),
            F64PromoteF32 => self.unary(|b, x| b.fpext(S64, x)),
            // gmir's types do not tell floats from integers.
            I32ReinterpretF32 | I64ReinterpretF64 | F32ReinterpretI32 | F64ReinterpretI64 => self.pop(),
            _ => return None,
        })
    }

    fn unary(&mut self, build: impl FnOnce(&mut Builder<'a>, Reg) -> Reg) -> Reg {
        let value = self.pop();
        build(&mut self.b, value)
    }

    fn binary(&mut self, build: impl FnOnce(&mut Builder<'a>, Reg, Reg) -> Reg) -> Reg {
        let [lhs, rhs] = self.pop_many();
        build(&mut self.b, lhs, rhs)
    }

    /// An amount that is too large would give poison, where WebAssembly wraps it.
    fn shift(&mut self, build: impl FnOnce(&mut Builder<'a>, Reg, Reg) -> Reg) -> Reg {
        let [value, amount] = self.pop_many();
        let amount = self.b.and(amount, self.b.ty(value).bits() - 1);
        build(&mut self.b, value, amount)
    }

    fn compare(&mut self, predicate: IntPredicate) -> Reg {
        self.binary(|b, lhs, rhs| b.icmp(predicate, lhs, rhs))
    }

    fn compare_floats(&mut self, predicate: FloatPredicate) -> Reg {
        self.binary(|b, lhs, rhs| b.fcmp(predicate, lhs, rhs))
    }
}
