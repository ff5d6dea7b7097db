//! A factor that a dividend shares with its divisor, whether it is spelt as a product or as a shift.

use super::cancel::ratio;
use crate::routine::{Routine, require};
use gmir_builder::Request;
use gmir_combine::{CombinerHelper, Filter, Sampler, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Flags, Function, Inst, Int, Opcode, Reg, TypeClass};

const DIVISIONS: [Opcode; 4] = [G_UDIV, G_SDIV, G_UREM, G_SREM];

const fn of_product(division: Opcode) -> Shape {
    Shape::new(division).input(0, Filter::OneOf(&[G_MUL, G_SHL]))
}

pub(crate) const CANCEL_FACTOR: Routine = Routine {
    name: "cancel_factor",
    shapes: &[of_product(G_UDIV), of_product(G_SDIV), of_product(G_UREM), of_product(G_SREM)],
    combine: |h, root| {
        let value = without_shared_factor(h, root)?;
        require(h.replace_result(root, value))
    },
    instance: any_division,
};

/// The opcode and the inputs of a product or a shift that keeps `promise`, and so does not wrap.
fn product(function: &Function, reg: Reg, promise: Flags) -> Option<(Opcode, Reg, Reg)> {
    let def = function.def(reg).filter(|&def| function[def].flags().contains(promise))?;
    let (opcode @ (G_MUL | G_SHL), &[lhs, rhs]) = (function.opcode(def), function.inputs(def)) else {
        return None;
    };
    [lhs, rhs].iter().all(|&input| function.def_opcode(input) != G_IMPLICIT_DEF).then_some((opcode, lhs, rhs))
}

fn without_shared_factor(h: &mut CombinerHelper<'_>, root: Inst) -> Option<Reg> {
    let (function, division) = (h.function(), h.function().opcode(root));
    let (&[dividend, divisor], is_signed) = (function.inputs(root), matches!(division, G_SDIV | G_SREM))
    else {
        return None;
    };
    let (ty, is_remainder) = (h.ty(dividend), matches!(division, G_UREM | G_SREM));
    let promise = if is_signed { Flags::NSW } else { Flags::NUW };
    let (opcode, x, factor) = product(function, dividend, promise)?;
    if is_remainder && (x == divisor || opcode == G_MUL && factor == divisor) {
        return Some(h.constant(ty, 0));
    }
    let Some((factor, by)) = function.constant(factor).zip(function.constant(divisor)) else {
        // A signed quotient of what is left might overflow.
        let (other, y, second) = product(function, divisor, promise).filter(|_| division == G_UDIV)?;
        require((other, second) == (opcode, factor) && h.has_one_use(dividend) && h.has_one_use(divisor))?;
        return Some(h.udiv(x, y));
    };
    let factor =
        if opcode == G_SHL { Int::one(by.width()).shl(factor.saturating_u32()) } else { factor.clone() };
    require([&factor, by].iter().all(|value| !(value.is_zero() || is_signed && value.is_negative())))?;
    if let Some(rest) = ratio(G_UDIV, &factor, by) {
        return Some(if is_remainder { h.constant(ty, 0) } else { h.flags(promise).mul(x, rest) });
    }
    require(!is_remainder && !factor.is_one() && h.has_one_use(dividend))?;
    let rest = ratio(G_UDIV, by, &factor)?;
    let rest = h.constant(ty, rest);
    Some(h.build(Request::new(division, &[ty], &[x, rest]))[0])
}

fn any_division(s: &mut dyn Sampler<'_>) {
    let ty = s.any_type(TypeClass::Int);
    let small = |s: &mut dyn Sampler<'_>| {
        let value = Int::new(ty.element_bits(), s.pick(&[1, 2, 2, 3, 4, 6, 12, -1, -2, -4]));
        s.constant(ty, value)
    };
    let product = |s: &mut dyn Sampler<'_>, value: Reg, factor: Reg| {
        let (opcode, flags) = (
            s.pick(&[G_MUL, G_MUL, G_SHL]),
            s.pick(&[Flags::NUW, Flags::NSW, Flags::NUW | Flags::NSW, Flags::empty()]),
        );
        s.build(Request::new(opcode, &[ty], &[value, factor]).flags(flags))[0]
    };
    let ([x, y], factor) =
        ([(); 2].map(|()| s.any_value(ty)), if s.below(3) == 0 { s.any_value(ty) } else { small(s) });
    let dividend = product(s, x, factor);
    let divisor = match s.below(6) {
        0 => s.pick(&[x, factor]),
        1 | 2 => {
            let second = s.pick(&[factor, factor, factor, x]);
            product(s, y, second)
        }
        _ => small(s),
    };
    let division = s.pick(&DIVISIONS);
    s.build(Request::new(division, &[ty], &[dividend, divisor]));
}
