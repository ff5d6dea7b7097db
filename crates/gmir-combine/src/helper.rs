//! What a rule works with.

mod aliasing;
mod contents;
mod point;
mod values;
mod walks;

pub use point::Point;

use crate::analysis::Analyses;
use crate::edit::Edit;
use crate::shape::PATTERN_DEPTH;
use crate::{CombineTarget, Profitability};
use alloc::vec::Vec;
use core::cell::Cell;
use core::ops::{Deref, DerefMut};
use gmir_builder::Driven;
use gmir_builder::{ConstantFolder, MachineIRBuilder};
use gmir_ir::{Attr, Block, Dominators, EntityRef, Flags, Function, InsertPoint, Inst, Loops, Opcode, Reg};

bitflags::bitflags! {
    /// Which changes call for a second try of a rule that did not fire.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct When: u8 {
        const ANY = 1 << 0;
        const EDGES = 1 << 1;
        const NEXT_SWEEP = 1 << 2;
        const OBSTACLE = 1 << 3;
        /// A block that stays loses an edge into it. An exit that goes changes nothing that is known elsewhere.
        const WAYS_IN = 1 << 4;
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Retry {
    pub(crate) when: When,
    pub(crate) on_inst: Option<Inst>,
}

/// Lets a rule ask about values, build instructions before its root, and ask for edits.
///
/// It dereferences to a [`MachineIRBuilder`] that folds constants and reuses equal instructions.
///
/// A rewrite is a transaction. It takes effect when the rule returns `true`, and then only if all that it built
/// is legal, should the function be legalized. The driver freezes an undef that the rewrite would use twice,
/// and erases what is left dead. It refuses a rewrite that would move work, or a choice of open bits, into a loop.
///
/// Control flow is edited in the same way, and the driver removes the blocks that are left unreachable. After
/// a rewrite that adds an edge or a block, it starts again from the top. An edit
/// made through `function_mut` passes the transaction by, so that the driver can no longer refuse the rewrite. Make
/// one last, and only if [`can_commit`](Self::can_commit).
pub struct CombinerHelper<'a> {
    pub(crate) builder: MachineIRBuilder<'a>,
    pub(crate) target: &'a dyn CombineTarget,
    pub(crate) dominators: &'a Dominators,
    pub(crate) loops: &'a Loops,
    pub(crate) analyses: &'a Analyses,
    pub(crate) folder: &'a mut ConstantFolder,
    pub(crate) edits: &'a mut Vec<Edit>,
    /// The index of the first instruction that the current rule has built, or will.
    pub(crate) first_built: usize,
    pub(crate) is_sweep_over: bool,
    /// Whether the sweep stands at the root, so that the table of memory is for that place.
    pub(crate) is_at_sweep: bool,
    pub(crate) retry: Cell<Retry>,
}

gmir_ir::opaque_debug!(CombinerHelper<'_>);

impl<'a> Deref for CombinerHelper<'a> {
    type Target = MachineIRBuilder<'a>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        self.builder.is_inspected().set(true);
        &self.builder
    }
}

impl DerefMut for CombinerHelper<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

/// Questions.
impl<'a> CombinerHelper<'a> {
    /// What pays on the target.
    #[inline]
    pub fn profitability(&self) -> &'a dyn Profitability {
        self.builder.is_inspected().set(true);
        self.target.profitability()
    }

    /// The dominators. What they claim is true, but they may miss what changed edges have made true.
    #[inline]
    pub fn dominators(&self) -> &'a Dominators {
        self.dominators
    }

    /// The loops. They may still hold one whose way back has gone.
    #[inline]
    pub fn loops(&self) -> &'a Loops {
        self.loops
    }

    /// Whether `reg` is computed at least once for each time that what the helper builds will run.
    pub(crate) fn is_in_same_loop(&self, reg: Reg) -> bool {
        let function = self.builder.peek();
        let is_outside = |def| self.loops.may_repeat(self.builder.block(), function.block_of(def));
        let is_outside = function.def(reg).is_some_and(is_outside);
        if is_outside {
            self.retry_if_edges_change();
        }
        !is_outside
    }

    /// Whether `reg` may be used at `at`.
    pub fn is_available(&self, reg: Reg, at: InsertPoint) -> bool {
        self.function().def(reg).is_some_and(|def| self.dominators.is_available(self.function(), def, at))
    }

    /// Has the root tried again, should anything else change. A rule that looks further than what defines the
    /// root's inputs calls this when it is stopped by something that may yet go away.
    #[inline]
    pub fn retry_later(&self) {
        self.retry_when(When::ANY);
    }

    /// As [`retry_later`](Self::retry_later), but only should an edge go or be redirected.
    #[inline]
    pub fn retry_if_edges_change(&self) {
        self.retry_when(When::EDGES);
    }

    /// An instruction counts as changed when one does that is so many uses before it, itself included.
    pub const NOTICED_DISTANCE: u8 = PATTERN_DEPTH + 1;

    /// As [`retry_later`](Self::retry_later), but only should `obstacle` go or [change](Self::NOTICED_DISTANCE).
    #[inline]
    pub fn retry_if_changed(&self, obstacle: Inst) {
        let earlier = self.retry.get().on_inst;
        self.retry.update(|retry| Retry { on_inst: Some(obstacle), ..retry });
        self.retry_when(if earlier.is_some_and(|other| other != obstacle) {
            When::ANY
        } else {
            When::OBSTACLE
        });
    }

    #[inline]
    pub(crate) fn retry_when(&self, when: When) {
        self.retry.update(|retry| Retry { when: retry.when | when, ..retry });
    }

    /// Whether every instruction has been visited. A rule that would rob later code of a better rewrite waits for
    /// this, with [`retry_later`](Self::retry_later).
    #[inline]
    pub fn is_sweep_over(&self) -> bool {
        self.builder.is_inspected().set(true);
        self.is_sweep_over
    }

    /// Whether what has been built so far would be accepted.
    pub fn can_commit(&self) -> bool {
        let function = self.function();
        // Folding leaves the constants that it has consumed lying about.
        let is_leftover = |inst| function.inputs(inst).is_empty() && function.is_dead(inst);
        let is_legal = |inst| is_leftover(inst) || self.target.is_legal(function, inst);
        function.misuse().is_none()
            && (!function.is_legalized() || built_since(function, self.first_built).all(is_legal))
    }
}

/// Edits. Each returns `true`, so that a rule can end with one.
impl CombinerHelper<'_> {
    /// Makes every use of `old` a use of `new`, which must be available at all of them.
    #[inline]
    pub fn replace(&mut self, old: Reg, new: Reg) -> bool {
        self.edit(Edit::Replace { old, new, was_poison: false })
    }

    /// Replaces the first result of `inst`.
    #[inline]
    pub fn replace_result(&mut self, inst: Inst, new: Reg) -> bool {
        self.builder.peek().results(inst).first().copied().is_some_and(|old| self.replace(old, new))
    }

    /// Replaces the first result of `inst`, which is always poison.
    pub fn replace_result_with_poison(&mut self, inst: Inst) -> bool {
        self.builder.peek().results(inst).first().copied().is_some_and(|old| self.replace_poison(old))
    }

    /// Replaces `old`, which is always poison. Unlike an undef, that needs no freeze however often it is used.
    pub fn replace_poison(&mut self, old: Reg) -> bool {
        let new = self.builder.undef(self.builder.ty(old));
        self.edit(Edit::Replace { old, new, was_poison: true })
    }

    /// Replaces the results of `inst` with constants, if all its inputs are constants.
    pub fn try_fold_constants(&mut self, inst: Inst) -> bool {
        let Some(constants) = self.folder.fold_inst(&mut self.builder, inst) else { return false };
        for (position, new) in constants.into_iter().enumerate() {
            self.edit(Edit::Replace { old: self.function().results(inst)[position], new, was_poison: true });
        }
        true
    }

    /// Changes an input of `inst` to another of the same type. The flags stay, so they must still hold.
    pub fn set_input(&mut self, inst: Inst, position: usize, new: Reg) -> bool {
        self.edit(Edit::SetInput { inst, position, new })
    }

    /// Changes the flags of `inst`.
    pub fn set_flags(&mut self, inst: Inst, flags: Flags) -> bool {
        self.edit(Edit::SetFlags(inst, flags))
    }

    /// Changes the attribute of `inst`.
    pub fn set_attr(&mut self, inst: Inst, attr: Attr) -> bool {
        self.edit(Edit::SetAttr(inst, attr))
    }

    /// Removes `inst` although it has effects. Its results must be unused, or replaced first.
    pub fn erase(&mut self, inst: Inst) -> bool {
        self.edit(Edit::Erase(inst))
    }

    /// Makes `load` a `G_ZEXTLOAD` or `G_SEXTLOAD` that defines `result`. Its old result must be left unused.
    ///
    /// What defined `result` goes. This is quicker than building anew, but is refused in a legalized function.
    pub fn extend_load(&mut self, load: Inst, opcode: Opcode, result: Reg) -> bool {
        self.edit(Edit::ExtendLoad { load, opcode, result })
    }

    /// Moves `inst` before `next`, where its inputs must be available and it must be safe to run.
    pub fn move_before(&mut self, inst: Inst, next: Inst) -> bool {
        self.edit(Edit::Move { inst, next })
    }

    /// Removes each edge from `from` that none of its branches takes any more, once the earlier edits are made.
    pub fn remove_untaken_edges(&mut self, from: Block) -> bool {
        self.edit(Edit::RemoveUntakenEdges(from))
    }

    /// Makes the edge from `from` to `skipped` lead to its successor `target`.
    ///
    /// Each phi of `target` takes from `from` what it would have had by way of `skipped`.
    pub fn bypass(&mut self, from: Block, skipped: Block, target: Block) -> bool {
        self.edit(Edit::Bypass { from, skipped, target })
    }

    /// Appends to `head`, in place of its jump, the block that only this jump leads to.
    pub fn join_with_successor(&mut self, head: Block) -> bool {
        self.edit(Edit::Join(head))
    }

    #[inline]
    fn edit(&mut self, edit: Edit) -> bool {
        self.edits.push(edit);
        true
    }
}

/// The surviving instructions from index `first` on, oldest first.
pub(crate) fn built_since(function: &Function, first: usize) -> impl DoubleEndedIterator<Item = Inst> {
    (first..function.inst_capacity()).map(Inst::new).filter(|&inst| function.is_live(inst))
}
