//! A comparison of a value that depends only on how two others are ordered, as a three-way comparison's does.

use super::compare_by_outcomes;
use crate::routine::{Routine, require};
use core::cmp::Ordering::{self, Equal, Greater, Less};
use gmir_combine::{Filter, Sampler, Shape};
use gmir_ir::llt::{S1, S8};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Function, Int, IntPredicate, Llt, Reg, TypeClass};

const DEPTH: u32 = 3;
const CHOICES: Filter = Filter::OneOf(&[G_SELECT, G_SUB, G_ADD, G_OR, G_SCMP, G_UCMP]);

pub(crate) const COMPARE_THREE_WAY: Routine = Routine {
    name: "compare_three_way",
    shapes: &[Shape::new(G_ICMP).input(0, CHOICES).input(1, Filter::Constant)],
    combine: |h, root| {
        let function = h.function();
        let (&[value, limit], Attr::IntPredicate(p)) = (function.inputs(root), function[root].attr()) else {
            return None;
        };
        let mut walk = Walk { function, compared: None, is_signed: None };
        let mut outcome = |order| Some(p.holds(&walk.value(value, order, DEPTH)?, function.constant(limit)?));
        let (outcomes, (x, y)) = ([outcome(Less)?, outcome(Equal)?, outcome(Greater)?], walk.compared?);
        require(h.ty(function.results(root)[0]) == h.ty(x).with_element_bits(1))?;
        let result = compare_by_outcomes(h, outcomes, walk.is_signed == Some(true), x, y);
        require(h.replace_result(root, result))
    },
    instance: |s| {
        let compared = s.any_type(TypeClass::Int);
        let (pair, width) = ([(); 2].map(|()| s.any_value(compared)), s.pick(&[2, 8, 32]));
        let value = any_choice(s, pair, compared.with_element_bits(width), 2);
        let (p, limit) = (s.pick(IntPredicate::ALL), s.pick(&[-1, 0, 1]));
        let boolean = s.pick(&[S1, S1, S1, S8]).with_lanes(compared.lanes());
        s.boolean(boolean).icmp(p, value, limit);
    },
};

struct Walk<'a> {
    function: &'a Function,
    compared: Option<(Reg, Reg)>,
    is_signed: Option<bool>,
}

impl Walk<'_> {
    /// How the two `inputs` stand to each other, if they are the values that stand in `order`.
    fn order_of(&mut self, inputs: &[Reg], is_signed: Option<bool>, order: Ordering) -> Option<Ordering> {
        let (pair, is_fixed) =
            ((inputs[0], inputs[1]), |&input: &Reg| self.function.def_opcode(input) != G_IMPLICIT_DEF);
        require(inputs.iter().all(is_fixed) && self.function.ty(pair.0).element().is_scalar())?;
        require(is_signed.is_none_or(|is_signed| *self.is_signed.get_or_insert(is_signed) == is_signed))?;
        let first = *self.compared.get_or_insert(pair);
        if first == pair { Some(order) } else { (first == (pair.1, pair.0)).then(|| order.reverse()) }
    }

    fn value(&mut self, reg: Reg, order: Ordering, depth: u32) -> Option<Int> {
        let function = self.function;
        if let Some(constant) = function.constant(reg) {
            return Some(constant.clone());
        }
        let (def, width, depth) =
            (function.def(reg)?, function.ty(reg).element_bits(), depth.checked_sub(1)?);
        let (opcode, inputs) = (function.opcode(def), function.inputs(def));
        Some(match (opcode, function[def].attr()) {
            (G_ICMP, Attr::IntPredicate(p)) if width == 1 => {
                let order = self.order_of(inputs, (!p.is_equality()).then(|| p.is_signed()), order)?;
                Int::new(1, p.holds_for(order).into())
            }
            (G_SCMP | G_UCMP, _) => {
                Int::new(width, self.order_of(inputs, Some(opcode == G_SCMP), order)? as i128)
            }
            (G_SELECT, _) if function.ty(inputs[0]) == function.ty(reg).with_element_bits(1) => {
                let arm = if self.value(inputs[0], order, depth)?.is_zero() { inputs[2] } else { inputs[1] };
                self.value(arm, order, depth)?
            }
            (G_ZEXT, _) => self.value(inputs[0], order, depth)?.zext_or_trunc(width),
            (G_SEXT, _) => self.value(inputs[0], order, depth)?.sext_or_trunc(width),
            (G_ADD, _) => self.value(inputs[0], order, depth)? + self.value(inputs[1], order, depth)?,
            (G_SUB, _) => self.value(inputs[0], order, depth)? - self.value(inputs[1], order, depth)?,
            (G_OR, _) => self.value(inputs[0], order, depth)? | self.value(inputs[1], order, depth)?,
            _ => return None,
        })
    }
}

fn any_test(s: &mut dyn Sampler<'_>, [x, y]: [Reg; 2]) -> Reg {
    let (p, ty) = (s.pick(IntPredicate::ALL), s.ty(x));
    let other = if s.below(12) == 0 { s.any_value(ty) } else { y };
    s.boolean(S1.with_lanes(ty.lanes()));
    if s.below(2) == 0 { s.icmp(p, x, other) } else { s.icmp(p, other, x) }
}

fn any_choice(s: &mut dyn Sampler<'_>, pair: [Reg; 2], ty: Llt, depth: u32) -> Reg {
    let part = |s: &mut dyn Sampler<'_>| any_choice(s, pair, ty, depth - 1);
    match if depth == 2 { 3 + s.below(6) } else { s.below(3 + 2 * depth) } {
        0 => {
            let value = s.pick(&[-1, 0, 1]);
            s.constant(ty, value)
        }
        choice @ (1 | 2) => {
            let test = any_test(s, pair);
            if choice == 1 { s.zext(ty, test) } else { s.sext(ty, test) }
        }
        3 | 4 => {
            let (test, if_true, if_false) = (any_test(s, pair), part(s), part(s));
            s.select(ty, test, if_true, if_false)
        }
        5 if s.below(2) == 0 => s.scmp(ty, pair[0], pair[1]),
        5 => s.ucmp(ty, pair[0], pair[1]),
        choice => {
            let (lhs, rhs) = (part(s), part(s));
            match choice {
                6 => s.add(lhs, rhs),
                7 => s.sub(lhs, rhs),
                _ => s.or(lhs, rhs),
            }
        }
    }
}
