//! Selects that are really arithmetic or logic on their condition.

use alloc::vec::Vec;
use gmir_combine::{CombinerHelper, Filter, Rule, RuleSet, Shape};
use gmir_ir::opcodes::G_SELECT;
use gmir_ir::{BooleanContent, Function, Inst, Int, Llt, Reg};

pub(crate) fn rules() -> RuleSet {
    RuleSet::new().with(SelectOfConstants).with(BoolSelectToLogic)
}

struct SelectOfConstants;

impl Rule for SelectOfConstants {
    fn name(&self) -> &str {
        "select_of_constants"
    }

    fn shapes(&self) -> Vec<Shape> {
        [Shape::new(G_SELECT).input(1, Filter::Constant).input(2, Filter::Constant)].into()
    }

    fn combine(&self, helper: &mut CombinerHelper<'_>, root: Inst) -> bool {
        try_fold_select_of_constants(helper, root)
    }
}

struct BoolSelectToLogic;

impl Rule for BoolSelectToLogic {
    fn name(&self) -> &str {
        "bool_select_to_logic"
    }

    fn shapes(&self) -> Vec<Shape> {
        [Shape::new(G_SELECT)].into()
    }

    fn combine(&self, helper: &mut CombinerHelper<'_>, root: Inst) -> bool {
        try_fold_bool_select_to_logic(helper, root)
    }
}

/// Turns a select between two integer constants or splats into arithmetic on its condition `c`.
///
/// | If true | If false | Becomes |
/// |---|---|---|
/// | `k + 1` | `k` | `zext(c) + k` |
/// | `k - 1` | `k` | `sext(c) + k` |
/// | `1 << n` | `0` | `zext(c) << n` |
/// | `-1` | `k` | `sext(c) \| k` |
///
/// With the arms the other way round, the last two use `not(c)`. So do the first two, where that saves the
/// addition. The target may decline the forms with `sext`. Returns whether `select` was replaced.
pub fn try_fold_select_of_constants(helper: &mut CombinerHelper<'_>, select: Inst) -> bool {
    let function = helper.function();
    let Some((ty, [condition, if_true, if_false])) = lane_wise_select(function, select) else { return false };
    let (Some(if_true), Some(if_false)) = (function.constant(if_true), function.constant(if_false)) else {
        return false;
    };
    let pays = |form: &Arithmetic| {
        form.extension == BooleanContent::ZeroOrOne || !helper.profitability().prefers_select_to_sext(ty)
    };
    let direct = Arithmetic::between(if_true, if_false).filter(pays).map(|form| (form, false));
    let inverted = Arithmetic::between(if_false, if_true).filter(pays).map(|form| (form, true));
    let best = match (if_true.is_zero(), if_false.is_zero()) {
        (true, _) => inverted,
        (_, true) => direct,
        _ => direct.or(inverted),
    };
    let Some((Arithmetic { extension, then }, inverts)) = best else { return false };

    let condition = if inverts { helper.xor(condition, true) } else { condition };
    let extended = extend_boolean(helper, condition, ty, extension);
    let result = match then {
        Then::Nothing => extended,
        Then::Add(addend) => helper.add(extended, addend),
        Then::Shift(amount) => helper.shl(extended, amount),
        Then::Or(bits) => helper.or(extended, bits),
    };
    helper.replace_result(select, result)
}

/// Turns a select among one-bit values, one of which is the condition `c` or a constant, into logic.
///
/// | If true | If false | Becomes |
/// |---|---|---|
/// | `c` or `1` | `x` | `c \| freeze(x)` |
/// | `x` | `c` or `0` | `c & freeze(x)` |
/// | `x` | `1` | `not(c) \| freeze(x)` |
/// | `0` | `x` | `not(c) & freeze(x)` |
///
/// A select hides poison in the arm that it does not pick and logic does not, hence the freeze. It is left out
/// where `x` cannot be poison. Returns whether `select` was such an instruction.
pub fn try_fold_bool_select_to_logic(helper: &mut CombinerHelper<'_>, select: Inst) -> bool {
    let function = helper.function();
    let Some((ty, [condition, if_true, if_false])) = lane_wise_select(function, select) else { return false };
    if ty.element_bits() != 1 || function.ty(condition) != ty {
        return false;
    }
    let value = |arm: Reg, when: bool| {
        if arm == condition { Some(when) } else { function.constant(arm).map(Int::is_one) }
    };
    let (survivor, forced, forced_when) = match (value(if_true, true), value(if_false, false)) {
        (Some(forced), _) => (if_false, forced, true),
        (_, Some(forced)) => (if_true, forced, false),
        _ => return false,
    };
    if survivor == condition && forced != forced_when {
        let constant = helper.constant(ty, forced);
        return helper.replace_result(select, constant);
    }
    let condition = if forced == forced_when { condition } else { helper.not(condition) };
    let survivor = if helper.is_frozen(survivor) { survivor } else { helper.freeze(survivor) };
    let result = if forced { helper.or(condition, survivor) } else { helper.and(condition, survivor) };
    helper.replace_result(select, result)
}

/// The type and inputs of `inst`, if it selects integers and has a condition for each lane.
fn lane_wise_select(function: &Function, inst: Inst) -> Option<(Llt, [Reg; 3])> {
    let inputs: [Reg; 3] =
        function.inputs(inst).try_into().ok().filter(|_| function.opcode(inst) == G_SELECT)?;
    let ty = function.ty(inputs[1]);
    (ty.element().is_scalar() && ty.lanes() == function.ty(inputs[0]).lanes()).then_some((ty, inputs))
}

/// A way to compute one of two constants from a boolean.
struct Arithmetic {
    extension: BooleanContent,
    then: Then,
}

enum Then {
    Nothing,
    Add(Int),
    Shift(u32),
    Or(Int),
}

impl Arithmetic {
    fn between(if_true: &Int, if_false: &Int) -> Option<Self> {
        let step = if_true - if_false;
        let add = || if if_false.is_zero() { Then::Nothing } else { Then::Add(if_false.clone()) };
        let (extension, then) = if step.is_one() {
            (BooleanContent::ZeroOrOne, add())
        } else if step.is_all_ones() {
            (BooleanContent::ZeroOrAllOnes, add())
        } else if if_false.is_zero() && if_true.is_power_of_two() {
            (BooleanContent::ZeroOrOne, Then::Shift(if_true.trailing_zeros()))
        } else if if_true.is_all_ones() && !step.is_zero() {
            (BooleanContent::ZeroOrAllOnes, Then::Or(if_false.clone()))
        } else {
            return None;
        };
        Some(Self { extension, then })
    }
}

/// A boolean of any width as a `ty` that spells true as `wanted` says.
fn extend_boolean(helper: &mut CombinerHelper<'_>, boolean: Reg, ty: Llt, wanted: BooleanContent) -> Reg {
    let from = helper.ty(boolean);
    let held = if from.element_bits() == 1 { wanted } else { helper.function().data_model().booleans(from) };
    let resized = match held {
        BooleanContent::ZeroOrOne => helper.zext_or_trunc(ty, boolean),
        BooleanContent::ZeroOrAllOnes => helper.sext_or_trunc(ty, boolean),
    };
    if held == wanted { resized } else { helper.neg(resized) }
}
