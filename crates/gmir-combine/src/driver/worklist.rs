//! Which instruction to visit next.

use crate::analysis::Analyses;
use crate::helper::Retry;
use alloc::vec::Vec;
use gmir_ir::opcodes::G_BR;
use gmir_ir::{Block, Change, Dominators, EntityRef, EntitySet, Function, Inst, Properties, Reg};

/// How far above a change a rule's root may be, and still be tried again.
const PATTERN_DEPTH: u8 = 3;
/// The levels of an instruction that is queued with every root that could match it.
const ALL_LEVELS: u8 = PATTERN_DEPTH + 1;

#[derive(Default)]
pub(super) struct Worklist {
    /// The rest of the sweep, with the next instruction on top.
    stack: Vec<Inst>,
    /// Revisits wait until the sweep ends, so that a wide phi is not visited once for each of its inputs.
    revisits: Vec<Inst>,
    /// Roots whose rules asked to be tried again once all else is done.
    postponed: Vec<(Inst, Retry)>,
    /// What has been revisited since those were last looked at.
    revisited: EntitySet<Inst>,
    /// For each instruction: 0 if it is not queued, 1 if it alone is, and one more for each level of its users.
    queued_levels: Vec<u8>,
    /// For each built-in opcode, whether a visit can do nothing: it is not shared, and is no rule's root.
    is_idle: Vec<bool>,
}

impl Worklist {
    pub(super) fn new(is_idle: Vec<bool>) -> Self {
        Self { is_idle, ..Self::default() }
    }

    #[inline]
    fn is_idle(&self, function: &Function, inst: Inst) -> bool {
        self.is_idle.get(function.opcode(inst).index()) == Some(&true)
    }

    /// Queues every instruction whose opcode is not idle. The walk runs backward, so it can drop dead code on the way.
    pub(super) fn fill(&mut self, function: &mut Function, dominators: &Dominators) {
        self.stack.clear();
        self.revisits.clear();
        self.postponed.clear();
        self.revisited.clear();
        self.queued_levels.clear();
        self.queued_levels.resize(function.inst_capacity(), ALL_LEVELS);
        for &block in dominators.preorder().iter().rev() {
            let mut next = function.last_inst(block);
            while let Some(inst) = next {
                next = function.previous_inst(inst);
                if is_unused(function, inst) {
                    function.erase(inst);
                } else if self.is_idle(function, inst) {
                    self.queued_levels[inst.index()] = 0;
                } else {
                    self.stack.push(inst);
                }
            }
        }
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<Inst> {
        if self.stack.is_empty() {
            self.stack.extend(self.revisits.drain(..).rev());
        }
        let inst = self.stack.pop()?;
        self.queued_levels[inst.index()] = 0;
        Some(inst)
    }

    #[inline]
    pub(super) fn postpone(&mut self, root: Inst, retry: Retry) {
        if retry != Retry::default() {
            self.postponed.push((root, retry));
        }
    }

    /// Queues the postponed roots whose wait is over.
    pub(super) fn resume_postponed(&mut self, function: &Function, has_lost_edges: bool) {
        self.postponed.retain(|&(root, retry)| {
            let has_changed = |obstacle| !function.is_live(obstacle) || self.revisited.contains(obstacle);
            let is_due =
                retry.on_any || retry.on_edges && has_lost_edges || retry.on_inst.is_some_and(has_changed);
            if is_due && self.queued_levels[root.index()] == 0 {
                self.queued_levels[root.index()] = 1;
                self.revisits.push(root);
            }
            !is_due
        });
        self.revisited.clear();
    }

    /// Empties the journal: erases what has died, forgets stale facts, and queues what may now match.
    ///
    /// The root, and what was built from `first_built` on, come next. Their users then find them simplified.
    pub(super) fn follow_changes(
        &mut self,
        function: &mut Function,
        analyses: &mut Analyses,
        root: Option<Inst>,
        first_built: usize,
    ) {
        while self.queued_levels.len() < function.inst_capacity() {
            self.queued_levels.push(0);
        }
        if let Some(root) = root {
            // A rule may have changed only the code around its root, and the other rules have not had their turn.
            if function.is_live(root) {
                self.visit_next(function, root);
            }
            self.revisit_branches(function, function.block_of(root));
        }
        let mut last_followed = None;
        while let Some(change) = function.pop_change() {
            match change {
                Change::Created(inst) if is_unused(function, inst) => function.erase(inst),
                // Editing a wide phi journals it once for each input.
                Change::Created(inst) | Change::Modified(inst) if last_followed == Some(inst) => {}
                Change::Created(inst) | Change::Modified(inst) if function.is_live(inst) => {
                    last_followed = Some(inst);
                    if Some(inst) != root && inst.index() < first_built {
                        self.revisit(function, inst, PATTERN_DEPTH);
                        if function.opcode(inst) == G_BR {
                            self.revisit_all_branches(function, function.block_of(inst));
                        }
                    } else {
                        self.visit_next(function, inst);
                    }
                    analyses.forget(function, inst, |stale| self.revisit_users(function, stale, 1));
                }
                Change::LostUse(reg) => self.follow_lost_use(function, reg),
                Change::LostPredecessor(block) => self.follow_lost_predecessor(function, block),
                _ => {}
            }
        }
    }

    fn follow_lost_predecessor(&mut self, function: &Function, block: Block) {
        self.revisit_all_branches(function, block);
        // What is left may be a straight line, or the sides of a diamond.
        if let predecessors @ ([_] | [_, _]) = function.predecessors(block) {
            predecessors.iter().for_each(|&predecessor| self.revisit_branches(function, predecessor));
        }
    }

    /// Rules about a whole block, such as one that has become empty, have its branches as their roots.
    #[inline]
    fn revisit_branches(&mut self, function: &Function, block: Block) {
        if function.last_inst(block).is_some_and(|last| self.queued_levels[last.index()] == 0) {
            self.revisit_all_branches(function, block);
        }
    }

    fn revisit_all_branches(&mut self, function: &Function, block: Block) {
        function.terminators_reversed(block).for_each(|branch| self.revisit(function, branch, 0));
    }

    #[inline]
    fn follow_lost_use(&mut self, function: &mut Function, reg: Reg) {
        let Some(def) = function.def(reg) else { return };
        match function.use_count(reg) {
            0 if function.is_dead(def) => {
                function.erase(def);
                self.revisit_branches(function, function.block_of(def));
            }
            0 => self.revisit(function, def, 0),
            // A rule that wanted the value to have one use may match now.
            1 if !function.inputs(def).is_empty() => self.revisit_users(function, def, PATTERN_DEPTH),
            _ => {}
        }
    }

    #[inline]
    fn visit_next(&mut self, function: &Function, inst: Inst) {
        let levels = core::mem::replace(&mut self.queued_levels[inst.index()], ALL_LEVELS);
        if levels == 0 {
            self.stack.push(inst);
        }
        if levels < ALL_LEVELS {
            self.revisit_users(function, inst, PATTERN_DEPTH);
        }
    }

    /// Queues `inst`, and `depth` levels of its users. It may be queued already, but with fewer of those.
    #[inline]
    fn revisit(&mut self, function: &Function, inst: Inst, depth: u8) {
        // An idle instruction may still lie between the change and a rule's root.
        let is_dead_end = || self.is_idle(function, inst) && function.results(inst).is_empty();
        if self.queued_levels[inst.index()] > depth || is_dead_end() {
            return;
        }
        if core::mem::replace(&mut self.queued_levels[inst.index()], depth + 1) == 0 {
            self.revisits.push(inst);
            self.revisited.insert(inst);
        }
        self.revisit_users(function, inst, depth);
    }

    fn revisit_users(&mut self, function: &Function, inst: Inst, depth: u8) {
        let Some(depth) = depth.checked_sub(1) else { return };
        for &result in function.results(inst) {
            function.users(result).for_each(|user| self.revisit(function, user, depth));
        }
    }
}

/// Whether `inst` has results, and is dead. The usual answer takes one look at a use count.
#[inline(always)]
fn is_unused(function: &Function, inst: Inst) -> bool {
    !function.has(inst, Properties::ANY_EFFECT)
        && function.results(inst).first().is_some_and(|&first| function.use_count(first) == 0)
        && function.is_dead(inst)
}
