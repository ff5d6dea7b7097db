//! What stands between accesses that a rule would bring together.

use core::iter::successors;
use gmir_combine::{Access, CombinerHelper};
use gmir_ir::Inst;
use gmir_ir::opcodes::DEBUG;

/// What comes before `inst` in its block, nearest first. Debug instructions must not use up steps.
#[inline]
fn earlier(helper: &CombinerHelper<'_>, inst: Inst) -> impl Iterator<Item = Inst> {
    let function = helper.function();
    successors(function.previous_inst(inst), |&inst| function.previous_inst(inst))
        .filter(|&inst| function.opcode(inst) != DEBUG)
        .take_while(|_| helper.take_step())
}

/// Whether nothing between `first` and the later `last` of the same block may change what `access` reads, or end
/// the life of its object.
pub(super) fn is_unchanged_between(
    helper: &CombinerHelper<'_>,
    first: Inst,
    last: Inst,
    access: &Access,
) -> bool {
    first == last
        || earlier(helper, last).find(|&inst| inst == first || helper.may_write(inst, access)) == Some(first)
}
