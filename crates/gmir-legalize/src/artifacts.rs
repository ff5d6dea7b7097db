//! Artifacts: the conversions that steps leave between a value's own type and the types that hold it.
//!
//! A step *packs* its results into the old type, with a truncation, a merge, a concatenation or a vector of
//! lanes. The step for a user *unpacks* them again, with an extension or an unmerge, which folds with the
//! packing as it is built. Once all users have done so, the packing is dead.
//!
//! Where a value of a type that the machine lacks is a parameter, an argument or a result, nothing is there to
//! fold with. Those artifacts are *at the boundary*, and stay for whoever applies the calling convention.

mod fold;
mod identities;
mod regroup;

pub(crate) use fold::{Artifact, extend_in_register};
pub(crate) use regroup::{from_integer, join_lanes, regroup_bits, shift_together, split_lanes, to_integer};

use crate::LegalityTable;
use gmir_builder::{MachineIRBuilder, Regs, Request, Simplifier};
use gmir_ir::opcodes::*;
use gmir_ir::{Function, InsertPoint, Inst, Opcode, Properties, Reg};

/// Folds what an expansion builds.
pub(crate) struct Folder<'a>(pub(crate) &'a LegalityTable);

impl Simplifier for Folder<'_> {
    fn simplify(&mut self, b: &mut MachineIRBuilder<'_>, request: &Request<'_>) -> Option<Regs> {
        let Request { opcode, flags, results, inputs, .. } = *request;
        match (results, inputs) {
            (&[ty, ..], &[source]) if unpacks(opcode) || copies(opcode) => {
                Artifact { opcode, flags, ty, count: results.len(), source }.fold(b, self.0)
            }
            _ => identities::simplify(b, request),
        }
    }
}

/// Constants and undef count as packing, since unpacking one gives another constant.
#[inline]
pub(crate) fn packs(opcode: Opcode) -> bool {
    matches!(
        opcode,
        G_TRUNC | G_MERGE_VALUES | G_BUILD_VECTOR | G_CONCAT_VECTORS | G_CONSTANT | G_IMPLICIT_DEF
    )
}

#[inline]
pub(crate) fn unpacks(opcode: Opcode) -> bool {
    matches!(opcode, G_ANYEXT | G_ZEXT | G_SEXT | G_TRUNC | G_UNMERGE_VALUES)
}

#[inline]
pub(crate) fn copies(opcode: Opcode) -> bool {
    matches!(opcode, COPY | G_ASSERT_ZEXT | G_ASSERT_SEXT)
}

/// Whether [`fold_in_place`] is worth trying.
#[inline(always)]
pub(crate) fn may_fold(table: &LegalityTable, function: &Function, inst: Inst) -> bool {
    let source = || function.inputs(inst)[0];
    match function.opcode(inst) {
        opcode if unpacks(opcode) => packs(function.def_opcode(source())),
        // A copy would hide the packing from the users that must fold with it.
        opcode if copies(opcode) => {
            let ty = function.ty(source());
            ty.is_valid()
                && !table.has_register_for(ty)
                && function.can_replace(function.results(inst)[0], source())
        }
        _ => false,
    }
}

/// Replaces `inst` if it folds with the definition of its one input.
pub(crate) fn fold_in_place(table: &LegalityTable, function: &mut Function, inst: Inst) -> bool {
    let (data, results) = (function[inst], function.results(inst));
    let (ty, count, source) = (function.ty(results[0]), results.len(), function.inputs(inst)[0]);
    let first_new_reg = function.reg_capacity();
    let artifact = Artifact { opcode: data.opcode(), flags: data.flags(), ty, count, source };
    let folded = artifact.fold(&mut MachineIRBuilder::before(function, inst), table);
    folded.map(|values| crate::expander::replace(function, inst, &values, first_new_reg)).is_some()
}

/// Whether an illegal instruction may yet fold or die: it packs, or unpacks what is not packed yet.
#[inline]
pub(crate) fn should_wait(table: &LegalityTable, function: &Function, inst: Inst) -> bool {
    let opcode = function.opcode(inst);
    packs(opcode) || unpacks(opcode) && is_opaque(table, function, function.inputs(inst)[0])
}

/// Whether no register holds `value`, and no packing says what does.
fn is_opaque(table: &LegalityTable, function: &Function, value: Reg) -> bool {
    !packs(function.def_opcode(value)) && !table.has_register_for(function.ty(value))
}

/// Whether the types of `inst` are no concern of the table's.
fn is_outside(function: &Function, inst: Inst) -> bool {
    function.opcode(inst).info().is_none_or(|info| info.has(Properties::STRUCTURAL))
}

/// Whether `value` is opaque because it is, or is cut from, the result of a structural instruction.
fn comes_in(table: &LegalityTable, function: &Function, value: Reg) -> bool {
    let is_source =
        |def| is_outside(function, def) || matches!(function.opcode(def), G_ANYEXT | G_UNMERGE_VALUES);
    is_opaque(table, function, value) && function.def(value).is_some_and(is_source)
}

/// Whether `inst` converts a value that no register holds, on its way from or to a structural instruction.
pub(crate) fn is_at_boundary(table: &LegalityTable, function: &Function, inst: Inst) -> bool {
    let opcode = function.opcode(inst);
    let goes_out = || {
        let result = function.results(inst)[0];
        let is_sink = |user| {
            is_outside(function, user) || packs(function.opcode(user)) || unpacks(function.opcode(user))
        };
        !table.has_register_for(function.ty(result))
            && function.use_count(result) != 0
            && function.users(result).all(is_sink)
    };
    matches!(opcode, G_ANYEXT | G_TRUNC | G_UNMERGE_VALUES)
        && comes_in(table, function, function.inputs(inst)[0])
        || packs(opcode) && goes_out()
}

/// Whether `inst` must leave the crossing of the boundary to another artifact.
///
/// It has nothing to wait for, and its users can fold only once it has gone.
pub(crate) fn extends_boundary_value(table: &LegalityTable, function: &Function, inst: Inst) -> bool {
    matches!(function.opcode(inst), G_ZEXT | G_SEXT) && comes_in(table, function, function.inputs(inst)[0])
}

/// Whether `inst` unpacks the result of an extension that is itself still waiting.
pub(crate) fn is_blocked(table: &LegalityTable, function: &Function, inst: Inst) -> bool {
    let is_waiting = |def| matches!(function.opcode(def), G_ZEXT | G_SEXT) && !table.is_legal(function, def);
    unpacks(function.opcode(inst)) && function.def(function.inputs(inst)[0]).is_some_and(is_waiting)
}

/// Replaces each undef input of `inst` with zero, so that whatever now reads it sees the same value.
#[inline]
pub(crate) fn pin_undefs(b: &mut MachineIRBuilder<'_>, inst: Inst) {
    if b.function().inputs(inst).iter().any(|&input| b.function().def_opcode(input) == G_IMPLICIT_DEF) {
        replace_undefs(b, inst);
    }
}

#[cold]
fn replace_undefs(b: &mut MachineIRBuilder<'_>, inst: Inst) {
    for position in 0..b.function().inputs(inst).len() {
        let input = b.function().inputs(inst)[position];
        if b.function().def_opcode(input) == G_IMPLICIT_DEF {
            let ty = b.ty(input);
            let zero = b.elsewhere(InsertPoint::Before(inst), |b| b.constant(ty, 0));
            let function = b.function_mut();
            function.set_input(inst, position, zero);
            if let Some(undef) = function.def(input).filter(|&undef| function.is_dead(undef)) {
                function.erase(undef);
            }
        }
    }
}
