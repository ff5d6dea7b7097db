//! Guards and checked operations that cannot trap.

mod instances;

pub(crate) use instances::bounds_checks;

use crate::routine::{Routine, require};
use gmir_builder::Request;
use gmir_combine::{CombinerHelper, RuleSet, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Inst, Int, IntPredicate};

pub(crate) fn rules() -> RuleSet {
    RuleSet::new().with(GUARD_NEVER_FIRES).with(DIVISION_NEVER_TRAPS)
}

const GUARD_NEVER_FIRES: Routine = Routine {
    name: "guard_never_fires",
    shapes: &[Shape::new(G_TRAP_IF)],
    combine: guard_never_fires,
    instance: instances::guards,
};

/// The condition is false, or the way here has passed checks that imply so.
fn guard_never_fires(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    require(helper.here().is_false(helper.function().inputs(root)[0]))?;
    require(helper.erase(root))
}

const DIVISION_NEVER_TRAPS: Routine = Routine {
    name: "division_never_traps",
    shapes: &[
        Shape::new(G_CHECKED_SDIV),
        Shape::new(G_CHECKED_UDIV),
        Shape::new(G_CHECKED_SREM),
        Shape::new(G_CHECKED_UREM),
    ],
    combine: division_never_traps,
    instance: instances::division,
};

/// It becomes the plain operation, which all the other rules know.
fn division_never_traps(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let (&[dividend, divisor], ty) = (function.inputs(root), function.ty(function.results(root)[0])) else {
        return None;
    };
    let plain = match function.opcode(root) {
        G_CHECKED_SDIV => G_SDIV,
        G_CHECKED_UDIV => G_UDIV,
        G_CHECKED_SREM => G_SREM,
        _ => G_UREM,
    };
    let (divisors, differs) = (helper.here().range(divisor), IntPredicate::Ne);
    require(divisors.compare(differs, &Int::zero(ty.bits()))?)?;
    require(matches!(plain, G_UDIV | G_UREM) || divisors.compare(differs, &Int::all_ones(ty.bits()))?)?;
    let result = helper.build(Request::new(plain, &[ty], &[dividend, divisor]))[0];
    require(helper.replace_result(root, result) && helper.erase(root))
}
