//! Keeps divisions and branches defined, and most shifts from being poison.
//!
//! Where it can, a guard goes on a fragment's parameter and not inside it, so the fragment keeps its shape.

use super::composer::Composer;
use gmir_ir::opcodes::*;
use gmir_ir::{Function, Int, IntPredicate, Llt, Opcode, Reg};

/// How far definitions are followed to show that a value is not poison.
const DEPTH: u32 = 6;

pub(super) fn is_shift(opcode: Opcode) -> bool {
    matches!(opcode, G_SHL | G_LSHR | G_ASHR | G_USHLSAT | G_SSHLSAT)
}

/// Whether `opcode` traps on some inputs, and is undefined on poison.
pub(super) fn is_check(opcode: Opcode) -> bool {
    matches!(
        opcode,
        G_TRAP_IF
            | G_CHECKED_SDIV
            | G_CHECKED_UDIV
            | G_CHECKED_SREM
            | G_CHECKED_UREM
            | G_CHECKED_FPTOSI
            | G_CHECKED_FPTOUI
    )
}

/// The generator must not trust the combiner's own analysis, which is under test.
fn is_never_poison(function: &Function, reg: Reg, depth: u32) -> bool {
    let Some(def) = function.def(reg).filter(|_| depth > 0) else { return false };
    let (opcode, inputs) = (function.opcode(def), function.inputs(def));
    let is_total = match opcode {
        G_CONSTANT | G_FREEZE => return true,
        G_AND | G_OR | G_XOR | G_ADD | G_SUB | G_ICMP | G_ZEXT | G_SEXT | G_TRUNC | G_BUILD_VECTOR
        | G_PHI => true,
        G_SELECT => function.ty(inputs[0]).element_bits() == 1,
        G_UREM => true,
        _ if is_shift(opcode) => is_below(function, inputs[1], function.ty(reg).element_bits()),
        _ => false,
    };
    // A phi of a loop that is still being built lacks its last input.
    let is_whole = opcode != G_PHI || inputs.len() > 1;
    is_total
        && is_whole
        && function[def].flags().is_empty()
        && inputs.iter().all(|&input| is_never_poison(function, input, depth - 1))
}

fn is_below(function: &Function, reg: Reg, limit: u32) -> bool {
    let bound = function.def_if(reg, G_AND).map_or(reg, |masked| function.inputs(masked)[1]);
    function.constant(bound).is_some_and(|bound| bound.saturating_u32() < limit)
}

/// Whether `reg` is never poison or zero, nor minus one unless that is allowed.
fn can_divide(function: &Function, reg: Reg, allows_minus_one: bool, depth: u32) -> bool {
    if let Some(value) = function.constant(reg) {
        return !value.is_zero() && (allows_minus_one || !value.is_all_ones());
    }
    let Some(def) = function.def(reg).filter(|_| is_never_poison(function, reg, depth)) else { return false };
    let all_divide =
        |regs: &[Reg]| regs.iter().all(|&reg| can_divide(function, reg, allows_minus_one, depth - 1));
    match (function.opcode(def), function.inputs(def)) {
        (G_BUILD_VECTOR, lanes) => all_divide(lanes),
        (G_SELECT, [_, arms @ ..]) => all_divide(arms),
        (G_SHL, &[shifted, _]) => {
            allows_minus_one && function.constant(shifted).is_some_and(|value| value.byte(0) & 1 == 1)
        }
        _ => false,
    }
}

impl Composer<'_> {
    /// `value`, frozen unless that is plainly not needed.
    pub(super) fn frozen(&mut self, value: Reg) -> Reg {
        if is_never_poison(self.b.function(), value, DEPTH) { value } else { self.b.freeze(value) }
    }

    pub(super) fn frozen_value(&mut self, ty: Llt) -> Reg {
        let value = self.value(ty);
        self.frozen(value)
    }

    /// A value that is below `limit`, which is not zero.
    pub(super) fn value_below(&mut self, ty: Llt, limit: u32) -> Reg {
        let value = self.frozen_value(ty);
        self.b.and(value, Int::low_bits(ty.element_bits(), limit.ilog2().min(ty.element_bits())))
    }

    /// `value`, changed where it is poison, zero or minus one. One bit has no other value, and gives minus one.
    pub(super) fn divisor(&mut self, value: Reg) -> Reg {
        let (ty, value) = (self.b.ty(value), self.frozen(value));
        let next = self.b.add(value, 1);
        let is_safe = self.b.icmp(IntPredicate::Ugt, next, 1);
        let divisor = self.b.select(ty, is_safe, value, 1);
        *self.divisors.push_mut(divisor)
    }

    /// Whether `value` is a [`divisor`](Self::divisor), or one made wider.
    fn is_divisor(&self, value: Reg) -> bool {
        let function = self.b.function();
        let widened = function.def_if(value, G_ZEXT).filter(|&def| function[def].flags().is_empty());
        self.divisors.contains(&widened.map_or(value, |def| function.inputs(def)[0]))
    }

    /// Changes the inputs of a division so that it is defined.
    pub(super) fn guard_division(&mut self, opcode: Opcode, inputs: &mut [Reg]) {
        let is_signed = matches!(opcode, G_SDIV | G_SREM | G_SDIVREM | G_SDIVFIX | G_SDIVFIXSAT);
        let (function, ty) = (self.b.function(), self.b.ty(inputs[1]));
        if is_signed && ty.element_bits() == 1 {
            (inputs[0], inputs[1]) = (self.b.constant(ty, 0), self.b.constant(ty, 1));
        } else if is_signed && function.constant(inputs[1]).is_some_and(Int::is_all_ones) {
            let dividend = self.frozen(inputs[0]);
            inputs[0] = self.b.or(dividend, 1);
        } else if !self.is_divisor(inputs[1]) && !can_divide(function, inputs[1], !is_signed, DEPTH) {
            inputs[1] = self.divisor(inputs[1]);
        }
    }
}
