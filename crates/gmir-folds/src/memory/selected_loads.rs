//! A choice between two loads is one load from a chosen address.

use super::nearby::is_unchanged_between;
use super::{LOADS, Transfer, build_load, instances, spanning};
use crate::routine::{Routine, require, wait_for};
use gmir_combine::{Access, CombinerHelper, Filter, RuleSet, Shape};
use gmir_ir::Inst;
use gmir_ir::opcodes::*;

pub(super) fn rules() -> RuleSet {
    RuleSet::new().with(SELECT_OF_LOADS)
}

const SELECT_OF_LOADS: Routine = Routine {
    name: "select_of_loads",
    shapes: &[Shape::new(G_SELECT).input(1, Filter::OneOf(LOADS)).input(2, Filter::OneOf(LOADS))],
    combine: select_of_loads,
    instance: instances::selected_loads,
};

fn select_of_loads(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let &[condition, if_true, if_false] = function.inputs(root) else { return None };
    require(!function.ty(condition).is_vector())?;
    let movable_load = |value| {
        let load = Transfer::of(function, function.def(value)?).filter(|_| function.has_one_use(value))?;
        // An address that the load computes for nothing would now take an instruction.
        let is_free = matches!(function.def_opcode(load.pointer), G_PTR_ADD | G_FRAME_INDEX | G_GLOBAL_VALUE);
        require(!is_free && function.block_of(load.inst) == function.block_of(root))?;
        wait_for(
            helper,
            is_unchanged_between(helper, load.inst, root, &Access::read_by(function, load.inst)?),
        )?;
        Some(load)
    };
    let (first, second) = (movable_load(if_true)?, movable_load(if_false)?);
    let (ty, pointer_ty) = (function.ty(if_true), function.ty(first.pointer));
    require((first.extension, first.operand.ty) == (second.extension, second.operand.ty))?;
    require(pointer_ty == function.ty(second.pointer))?;

    let mut operand = spanning(&first.operand, first.operand.ty, [second.operand]);
    (operand.base, operand.offset, operand.base_align) =
        (None, 0, first.operand.align().min(second.operand.align()));
    // A select on poison is only poison, but a load from it is undefined.
    let condition = if helper.is_frozen(condition) { condition } else { helper.freeze(condition) };
    require(helper.ty(condition).bits() == 1 || helper.function().def_opcode(condition) == G_ICMP)?;
    let pointer = helper.select(pointer_ty, condition, first.pointer, second.pointer);
    let loaded = build_load(helper, first.extension, ty, pointer, operand);
    require(helper.replace_result(root, loaded))
}
