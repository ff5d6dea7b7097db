//! What stands between accesses that a rule would bring together.

use core::iter::successors;
use gmir_combine::{Access, CombinerHelper};
use gmir_ir::opcodes::DEBUG;
use gmir_ir::{Function, Inst};

/// An access is not moved past more instructions than this.
pub(super) const MAX_INSTRUCTIONS: usize = 256;

/// What comes before `inst` in its block, nearest first. Debug instructions must not count toward a distance.
#[inline]
pub(super) fn earlier(function: &Function, inst: Inst) -> impl Iterator<Item = Inst> {
    successors(function.previous_inst(inst), |&inst| function.previous_inst(inst))
        .filter(|&inst| function.opcode(inst) != DEBUG)
        .take(MAX_INSTRUCTIONS)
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
        || earlier(helper.function(), last).find(|&inst| inst == first || helper.may_write(inst, access))
            == Some(first)
}
