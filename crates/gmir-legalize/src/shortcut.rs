//! The two commonest steps, taken without an [`Expander`](crate::Expander).

use crate::LegalityTable;
use crate::table::Step;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Constant, Flags, Function, InsertPoint, Inst, Llt, Reg, Use};

/// A widening that builds nothing illegal, and leaves no artifact.
#[derive(Clone, Copy)]
pub(crate) enum Shortcut {
    /// The result of a comparison is only used as a condition, which may have any width.
    Condition(Reg, Llt),
    /// The amount of a shift is a constant, with this definition and value.
    Amount(Inst, Constant, Llt),
}

impl Shortcut {
    /// The shortcut that takes `step` for `inst`, if there is one.
    #[inline(always)]
    pub(crate) fn find(table: &LegalityTable, function: &Function, inst: Inst, step: Step) -> Option<Self> {
        let Step::WidenScalar(index, wide) = step else { return None };
        let grows =
            |reg| function.ty(reg).is_scalar() && wide.is_scalar() && wide.bits() > function.ty(reg).bits();
        match (function.opcode(inst), index) {
            (G_ICMP | G_FCMP, 0) => {
                let result = function.results(inst)[0];
                let is_condition = |found: Use| {
                    found.position == 0 && matches!(function.opcode(found.user), G_BRCOND | G_SELECT)
                };
                // With no register of the old type, no user can have been passed as legal already.
                let can_change = grows(result)
                    && function.uses(result).all(is_condition)
                    && !table.has_register_for(function.ty(result));
                can_change.then_some(Self::Condition(result, wide))
            }
            (G_SHL | G_LSHR | G_ASHR, 1) => {
                let amount = function.inputs(inst)[1];
                let def = function.def_if(amount, G_CONSTANT)?;
                let Attr::Int(value) = function[def].attr() else { return None };
                (grows(amount) && table.is_legal_at(G_CONSTANT, wide))
                    .then_some(Self::Amount(def, value, wide))
            }
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) fn take(self, function: &mut Function, inst: Inst) {
        match self {
            Self::Condition(result, wide) => function.set_ty(result, wide),
            Self::Amount(def, value, wide) => widen_amount(function, inst, def, value, wide),
        }
    }
}

fn widen_amount(function: &mut Function, shift: Inst, old: Inst, value: Constant, wide: Llt) {
    let value = function[value].zext_or_trunc(wide.bits());
    let (attr, amount) = (Attr::Int(function.intern_constant(&value)), function.new_reg(wide));
    let new = function.insert(InsertPoint::Before(shift), G_CONSTANT, Flags::empty(), attr, &[amount], &[]);
    function.set_location(new, function.location(shift));
    function.set_input(shift, 1, amount);
    if function.is_dead(old) {
        function.erase(old);
    }
}
