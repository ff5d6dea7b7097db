//! Keeps rewrites sound in a function whose arithmetic always makes a NaN quiet, so that no rule has to think of it.
//!
//! A rewrite that is right where a NaN may stay as it is can only go wrong here by letting one past the arithmetic.

use super::commit::Transaction;
use crate::edit::Edit;
use crate::helper::built_since;
use crate::shape::MATCH_DEPTH;
use gmir_ir::domain::FloatFormat;
use gmir_ir::{Function, Inst, Properties, Reg};
use smallvec::SmallVec;

type Regs = SmallVec<[Reg; 16]>;

/// Whether the rewrite shows the bits of a value that the original passed through arithmetic.
pub(super) fn may_stay_signalling(function: &Function, transaction: &Transaction, edits: &[Edit]) -> bool {
    // A load gives nothing of what is below it, and a phi gives it unchanged.
    if function.has(transaction.root, Properties::LOADS.union(Properties::PINNED)) {
        return false;
    }
    let mut quieted = Regs::new();
    gather(function, transaction.root, MATCH_DEPTH, false, &mut quieted);
    if quieted.is_empty() {
        return false;
    }
    let is_loud = |reg: Reg| match function.float_constant(reg) {
        Some(bits) => FloatFormat::of_width(bits.width()).is_none_or(|format| format.is_nan(bits)),
        None => {
            quieted.contains(&reg)
                && !function.def(reg).is_some_and(|def| function.info(def).is_float_arithmetic())
        }
    };
    let shows = |user: Inst, reg: Reg| !function.info(user).uses_float_environment() && is_loud(reg);
    let is_shown_by_edit = |edit: &Edit| match *edit {
        // The constant folder makes a NaN quiet.
        Edit::Replace { new, was_poison, .. } => !was_poison && is_loud(new),
        Edit::SetInput { inst, new, .. } => shows(inst, new),
        _ => false,
    };
    let mut built = built_since(function, transaction.first_built);
    edits.iter().any(is_shown_by_edit)
        || built.any(|inst| function.inputs(inst).iter().any(|&input| shows(inst, input)))
}

/// Lists the values that reach `inst` by way of arithmetic.
fn gather(function: &Function, inst: Inst, depth: u32, is_below_arithmetic: bool, quieted: &mut Regs) {
    let is_below_arithmetic = is_below_arithmetic || function.info(inst).is_float_arithmetic();
    for &input in function.inputs(inst) {
        if is_below_arithmetic {
            quieted.push(input);
        }
        if let Some(def) =
            function.def(input).filter(|&def| depth > 0 && !function.has(def, Properties::IMPURE))
        {
            gather(function, def, depth - 1, is_below_arithmetic, quieted);
        }
    }
}
