//! The changes that a rule can ask for in existing code.

use alloc::format;
use alloc::string::String;
use gmir_ir::opcodes::{COPY, G_BR, G_LOAD, G_SEXTLOAD, G_ZEXTLOAD};
use gmir_ir::{Attr, Block, Flags, Function, InsertPoint, Inst, Llt, Opcode, Reg};
use smallvec::SmallVec;

/// A change to existing code, held back until the whole rewrite is accepted.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Edit {
    Replace { old: Reg, new: Reg, was_poison: bool },
    SetInput { inst: Inst, position: usize, new: Reg },
    SetFlags(Inst, Flags),
    SetAttr(Inst, Attr),
    Erase(Inst),
    ExtendLoad { load: Inst, opcode: Opcode, result: Reg },
    Move { inst: Inst, next: Inst },
    RemoveUntakenEdges(Block),
    Bypass { from: Block, skipped: Block, target: Block },
    Join(Block),
}

impl Edit {
    /// The register that it brings into use.
    pub(crate) fn source(&self) -> Option<Reg> {
        if let Self::Replace { new, .. } | Self::SetInput { new, .. } = *self { Some(new) } else { None }
    }

    /// Whether, with nothing built, it can neither move work nor make a choice of open bits anew.
    #[inline]
    pub(crate) fn leaves_values_alone(&self) -> bool {
        matches!(
            self,
            Self::ExtendLoad { .. } | Self::RemoveUntakenEdges(_) | Self::Bypass { .. } | Self::Join(_)
        )
    }

    /// Whether it only takes a block out of an edge, so that every way through the function stays as it was.
    #[inline]
    pub(crate) fn is_shortcut(self, function: &Function) -> bool {
        matches!(self, Self::Bypass { from, skipped, target }
            if function.predecessors(skipped).len() == 1 && function.successors(skipped).len() == 1 && !function.has_edge(from, target))
    }

    /// Says what is wrong with it, if making it would leave the function invalid in a way that is plain to see.
    #[inline(always)]
    pub(crate) fn check(self, function: &Function) -> Result<(), String> {
        let require = |holds: bool, need: &str| if holds { Ok(()) } else { Err(need.into()) };
        match self {
            Self::Replace { old, new, .. } => check_same_type(function, old, new),
            Self::SetInput { inst, position, new } => {
                let old = function
                    .inputs(inst)
                    .get(position)
                    .ok_or_else(|| format!("there is no input {position}"))?;
                check_same_type(function, *old, new)
            }
            Self::SetAttr(inst, attr) if attr.kind() != function[inst].attr().kind() => {
                Err(format!("{} takes no attribute of kind {:?}", function.opcode(inst), attr.kind()))
            }
            Self::ExtendLoad { load, opcode, result } => {
                let is_load = matches!(
                    (function.opcode(load), opcode),
                    (G_LOAD | G_ZEXTLOAD | G_SEXTLOAD, G_ZEXTLOAD | G_SEXTLOAD)
                );
                let is_wider = |&old: &Reg| {
                    function.ty(result).is_scalar()
                        && function.ty(old).is_scalar()
                        && function.ty(result) > function.ty(old)
                };
                require(
                    is_load && function.results(load).iter().all(is_wider),
                    "only the load of a narrower scalar can be extended",
                )
            }
            Self::Bypass { from, skipped, target } => {
                let is_way = function.has_edge(from, skipped) && function.has_edge(skipped, target);
                require(is_way, "there is no such way to shorten")?;
                let agrees = |phi| {
                    let by_way = function.incoming_value(phi, skipped);
                    function.incoming_value(phi, from)
                        == by_way.map(|value| function.value_on_edge(value, from, skipped))
                };
                require(
                    !function.has_edge(from, target) || function.phis(target).all(agrees),
                    "a phi would have two values for one edge",
                )
            }
            Self::Join(head) => {
                let is_entered_otherwise =
                    |tail| function.label(tail).is_pinned || function.entry() == Some(tail);
                let is_line = matches!(*function.successors(head), [tail]
                    if tail != head && function.predecessors(tail) == [head] && !is_entered_otherwise(tail));
                let ends_in_jump =
                    function.terminators_reversed(head).map(|branch| function.opcode(branch)).eq([G_BR]);
                require(is_line && ends_in_jump, "the block is not all that leads to its successor")
            }
            _ => Ok(()),
        }
    }
}

#[inline]
fn check_same_type(function: &Function, old: Reg, new: Reg) -> Result<(), String> {
    let (old, new) = (function.ty(old), function.ty(new));
    if old == new { Ok(()) } else { Err(mismatch(old, new)) }
}

#[cold]
fn mismatch(old: Llt, new: Llt) -> String {
    format!("a {new} cannot replace a {old}")
}

pub(crate) fn extend_load(function: &mut Function, inst: Inst, opcode: Opcode, result: Reg) {
    if let Some(def) = function.def(result) {
        function.erase(def);
    }
    function.set_result(inst, 0, result);
    function.set_opcode(inst, opcode);
}

/// An edge to a pinned block stays, since something other than a branch may take it.
pub(crate) fn remove_untaken_edges(function: &mut Function, from: Block) {
    let mut taken = SmallVec::<[Block; 2]>::new();
    for branch in function.terminators_reversed(from) {
        match function[branch].attr() {
            Attr::Block(target) => taken.push(target),
            Attr::JumpTable(table) => taken.extend_from_slice(function.jump_targets(table)),
            _ => return,
        }
    }
    taken.sort_unstable();
    if function.successors(from).len() > 2 {
        // They would be shared out again as each edge goes.
        function.set_probabilities(from, &[]);
    }
    for position in (0..function.successors(from).len()).rev() {
        let successor = function.successors(from)[position];
        if taken.binary_search(&successor).is_err() && !function.label(successor).is_pinned {
            function.remove_edge(from, successor);
        }
    }
}

pub(crate) fn bypass(function: &mut Function, from: Block, skipped: Block, target: Block) {
    if !function.has_edge(from, target) {
        function.edit_phis(target, |function, phi| {
            if let Some(value) = function.incoming_value(phi, skipped) {
                function.add_incoming(phi, function.value_on_edge(value, from, skipped), from);
            }
        });
    }
    function.redirect_edge(from, skipped, target);
}

pub(crate) fn join(function: &mut Function, head: Block) {
    let (&[tail], InsertPoint::Before(jump)) = (function.successors(head), function.before_terminators(head))
    else {
        return;
    };
    function.edit_phis(tail, |function, phi| {
        let value = function.inputs(phi)[0];
        function.set_inputs(phi, &[value]);
        function.set_opcode(phi, COPY);
        function.set_attr(phi, Attr::None);
    });
    function.erase(jump);
    function.join_blocks(head, tail);
}
