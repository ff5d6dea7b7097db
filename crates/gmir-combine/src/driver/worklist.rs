//! Which instruction to visit next.

use crate::analysis::Analyses;
use alloc::vec::Vec;
use gmir_ir::{Change, Dominators, EntityRef, Function, Inst, Reg};

/// How far above a change a rule's root may be, and still be tried again.
const PATTERN_DEPTH: u32 = 3;

#[derive(Default)]
pub(super) struct Worklist {
    /// The rest of the sweep, with the next instruction on top.
    stack: Vec<Inst>,
    /// Revisits wait until the sweep ends, so that a wide phi is not visited once for each of its inputs.
    revisits: Vec<Inst>,
    is_queued: Vec<bool>,
}

impl Worklist {
    /// Queues every instruction. The walk runs backward, so it can drop dead code on the way.
    pub(super) fn fill(&mut self, function: &mut Function, dominators: &Dominators) {
        self.stack.clear();
        self.revisits.clear();
        self.is_queued.clear();
        self.is_queued.resize(function.inst_capacity(), true);
        for &block in dominators.preorder().iter().rev() {
            let mut next = function.last_inst(block);
            while let Some(inst) = next {
                next = function.previous_inst(inst);
                if !function.results(inst).is_empty() && function.is_dead(inst) {
                    function.erase(inst);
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
        self.is_queued[inst.index()] = false;
        Some(inst)
    }

    /// Empties the journal: erases what has died, forgets stale facts, and queues what may now match.
    ///
    /// The root, and what was built from `first_built` on, come next. Their users then find them simplified.
    pub(super) fn follow_changes(
        &mut self,
        function: &mut Function,
        analyses: &mut Analyses,
        root: Inst,
        first_built: usize,
    ) {
        self.is_queued.resize(function.inst_capacity(), false);
        while let Some(change) = function.pop_change() {
            match change {
                Change::Created(inst) | Change::Modified(inst) if function.is_live(inst) => {
                    if inst != root && inst.index() < first_built {
                        self.revisit(function, inst, PATTERN_DEPTH);
                    } else if self.mark(inst) {
                        self.stack.push(inst);
                        self.revisit_users(function, inst, PATTERN_DEPTH);
                    }
                    analyses.forget(function, inst, |stale| self.revisit_users(function, stale, 1));
                }
                Change::LostUse(reg) => self.follow_lost_use(function, reg),
                _ => {}
            }
        }
    }

    #[inline]
    fn follow_lost_use(&mut self, function: &mut Function, reg: Reg) {
        let Some(def) = function.def(reg) else { return };
        match function.use_count(reg) {
            0 if function.is_dead(def) => function.erase(def),
            0 => self.revisit(function, def, 0),
            // A rule that wanted the value to have one use may match now.
            1 if !function.inputs(def).is_empty() => self.revisit_users(function, def, PATTERN_DEPTH),
            _ => {}
        }
    }

    #[inline]
    fn mark(&mut self, inst: Inst) -> bool {
        !core::mem::replace(&mut self.is_queued[inst.index()], true)
    }

    #[inline]
    fn revisit(&mut self, function: &Function, inst: Inst, depth: u32) {
        if self.mark(inst) {
            self.revisits.push(inst);
            self.revisit_users(function, inst, depth);
        }
    }

    fn revisit_users(&mut self, function: &Function, inst: Inst, depth: u32) {
        let Some(depth) = depth.checked_sub(1) else { return };
        for &result in function.results(inst) {
            function.users(result).for_each(|user| self.revisit(function, user, depth));
        }
    }
}
