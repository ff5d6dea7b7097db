//! Constant folding, and the canonical place of constants.

use crate::routine::{Routine, require, wait_for};
use alloc::vec::Vec;
use gmir_builder::{ConstantFolder, Request};
use gmir_combine::{CombinerHelper, Filter, Rule, RuleSet, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Function, Inst, Opcode, OpcodeInfo, Properties, Reg};

pub(crate) fn rules() -> RuleSet {
    RuleSet::new().with(FoldConstants).with(ConstantToRight).with(ShiftOfFill).with(CONSTANT_TO_BARRIER)
}

const ANY_CONSTANT: Filter = Filter::OneOf(&[G_CONSTANT, G_FCONSTANT, G_BUILD_VECTOR, G_SPLAT_VECTOR]);

/// An instruction whose inputs are all constants is computed now, by its opcode's meaning.
struct FoldConstants;

impl Rule for FoldConstants {
    fn name(&self) -> &str {
        "fold_constants"
    }

    fn shapes(&self) -> Vec<Shape> {
        let shape = |info: &OpcodeInfo| {
            (0..info.inputs.len())
                .fold(Shape::new(info.opcode), |shape, input| shape.input(input, ANY_CONSTANT))
        };
        let built_in = Opcode::built_in().filter(|info| ConstantFolder::applies_to(info));
        built_in.map(shape).collect()
    }

    fn combine(&self, helper: &mut CombinerHelper<'_>, root: Inst) -> bool {
        helper.try_fold_constants(root)
    }
}

/// `c + x` is `x + c`, and `c < x` is `x > c`, so that other rules need look only on the right.
struct ConstantToRight;

impl Rule for ConstantToRight {
    fn name(&self) -> &str {
        "constant_to_right"
    }

    fn shapes(&self) -> Vec<Shape> {
        let commuting =
            Opcode::built_in().filter(|info| info.has(Properties::COMMUTES)).map(|info| info.opcode);
        commuting.chain([G_ICMP, G_FCMP]).map(|opcode| Shape::new(opcode).input(0, ANY_CONSTANT)).collect()
    }

    fn combine(&self, helper: &mut CombinerHelper<'_>, root: Inst) -> bool {
        let function = helper.function();
        let &[lhs, rhs, ..] = function.inputs(root) else { return false };
        if !is_constant(function, lhs) || is_constant(function, rhs) {
            return false;
        }
        match function[root].attr() {
            Attr::IntPredicate(predicate) => helper.set_attr(root, Attr::IntPredicate(predicate.swapped())),
            Attr::FloatPredicate(predicate) => {
                helper.set_attr(root, Attr::FloatPredicate(predicate.swapped()))
            }
            _ => true,
        };
        helper.set_input(root, 0, rhs) && helper.set_input(root, 1, lhs)
    }
}

fn is_constant(function: &Function, reg: Reg) -> bool {
    let is_scalar_constant = |&reg: &Reg| matches!(function.def_opcode(reg), G_CONSTANT | G_FCONSTANT);
    match function.def_if(reg, G_BUILD_VECTOR).or_else(|| function.def_if(reg, G_SPLAT_VECTOR)) {
        Some(vector) => function.inputs(vector).iter().all(is_scalar_constant),
        None => is_scalar_constant(&reg),
    }
}

/// A shift changes nothing in a value that is made of the bits that it shifts in.
struct ShiftOfFill;

impl Rule for ShiftOfFill {
    fn name(&self) -> &str {
        "shift_of_fill"
    }

    fn shapes(&self) -> Vec<Shape> {
        let fills = [(G_SHL, 0), (G_LSHR, 0), (G_ASHR, 0), (G_ASHR, -1)];
        fills.map(|(shift, fill)| Shape::new(shift).input(0, Filter::Literal(fill))).into()
    }

    fn combine(&self, helper: &mut CombinerHelper<'_>, root: Inst) -> bool {
        let function = helper.function();
        let (value, is_signed) = (function.inputs(root)[0], function.opcode(root) == G_ASHR);
        function.constant(value).is_some_and(|bits| bits.is_zero() || is_signed && bits.is_all_ones())
            && helper.replace_result(root, value)
    }
}

const CONSTANT_TO_BARRIER: Routine = Routine {
    name: "constant_to_barrier",
    shapes: &[Shape::new(G_CONSTANT_FOLD_BARRIER).input(0, Filter::Def(G_CONSTANT))],
    combine: constant_to_barrier,
    instance: |s| {
        let constant = s.any_constant(gmir_ir::llt::S64);
        let hidden = s.constant_fold_barrier(constant);
        s.add(hidden, constant);
    },
};

/// A barrier marks where a dear constant is to be made, so it gets a copy right before it, which the driver
/// leaves unshared.
///
/// llc depends on that: it selects a barrier by overwriting the register class of its input.
fn constant_to_barrier(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let shared = function.inputs(root)[0];
    // An equal constant may yet merge with it.
    wait_for(helper, !function.has_one_use(shared))?;
    let (ty, value) = ([function.ty(shared)], function[function.def_if(shared, G_CONSTANT)?].attr());
    let own = helper.build_inst(Request::new(G_CONSTANT, &ty, &[]).attr(value));
    let own = helper.function().results(own)[0];
    require(helper.set_input(root, 0, own))
}
