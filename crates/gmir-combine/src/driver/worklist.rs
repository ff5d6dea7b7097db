//! Which instruction to visit next, besides those that the sweep comes to.

use crate::analysis::Analyses;
use crate::helper::{Retry, When};
use crate::shape::PATTERN_DEPTH;
use alloc::vec::Vec;
use gmir_ir::opcodes::{G_BR, G_BRCOND, G_PHI, G_UNREACHABLE};
use gmir_ir::{Block, Change, Dominators, EntityRef, EntitySet, Function, Inst, Journal, Properties, Reg};

/// Why an instruction is visited.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    Sweep,
    Change,
    /// It is a branch, and nothing has changed but that its condition now has no other use.
    LostUse,
    /// This rule has asked for it.
    Retry(u32),
}

/// What an instruction waits for.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct State(u8);

impl State {
    /// Zero if it is not due for a visit, one if it alone is, and one more for each level of its users.
    const LEVELS: u8 = 7;
    /// The sweep has yet to pass it.
    const AHEAD: u8 = 8;
    const DONE: Self = Self(0);
    /// It is queued, but only for [`Occasion::LostUse`].
    const LOST_USE: Self = Self(16);
    const ALL_LEVELS: Self = Self(PATTERN_DEPTH + 1);
    /// It has never been visited, and neither have its users since it was made.
    pub(super) const NEW: Self = Self(Self::AHEAD | Self::ALL_LEVELS.0);

    #[inline]
    fn levels(self) -> u8 {
        self.0 & Self::LEVELS
    }

    #[inline]
    pub(super) fn is_due(self) -> bool {
        self.levels() > 0
    }

    #[inline]
    pub(super) fn is_ahead(self) -> bool {
        self.0 & Self::AHEAD != 0
    }
}

/// Where the sweep stands: in a block, and before an instruction or at its end. It is nowhere once it is over.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    pub(super) block: Option<Block>,
    pub(super) next: Option<Inst>,
}

/// A rule that is to be tried again.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Resumed {
    place: u32,
    pub(super) root: Inst,
    pub(super) rule: u32,
}

#[derive(Default)]
pub(super) struct Worklist {
    states: Vec<State>,
    /// For each block, whether the sweep has yet to enter it.
    is_block_ahead: Vec<bool>,
    /// What the last rewrite has built or moved, and its root.
    fresh: Vec<Inst>,
    /// What is fresh but not in the sweep's way. It is visited at once, from the top.
    urgent: Vec<Inst>,
    /// Revisits wait until the sweep ends, so that a wide phi is not visited once for each of its inputs.
    revisits: Vec<Inst>,
    first_revisit: usize,
    /// The rules that asked to be tried again at a root, once all else is done.
    postponed: Vec<(Inst, u32, Retry)>,
    /// What has been revisited since those were last looked at.
    revisited: EntitySet<Inst>,
}

impl Worklist {
    /// Makes every instruction due, and erases those that are dead.
    pub(super) fn reset(&mut self, function: &mut Function) {
        self.urgent.clear();
        self.revisits.clear();
        self.first_revisit = 0;
        self.postponed.clear();
        self.revisited.clear();
        self.states.clear();
        self.states.resize(function.inst_capacity(), State::NEW);
        self.fresh.clear();
        self.fresh.extend(function.unused_definitions());
        while let Some(inst) = self.fresh.pop() {
            if function.is_live(inst) && function.is_dead(inst) {
                let defs = function.inputs(inst).iter().filter_map(|&input| function.def(input));
                self.fresh.extend(defs);
                function.erase(inst);
            }
        }
    }

    /// Puts every block ahead of the sweep.
    pub(super) fn start_sweep(&mut self, function: &Function) {
        self.is_block_ahead.clear();
        self.is_block_ahead.resize(function.block_capacity(), true);
    }

    /// Puts every instruction ahead of the sweep again, and makes those due whose rules wait for that.
    pub(super) fn restart_sweep(&mut self) {
        self.states.iter_mut().for_each(|state| state.0 |= State::AHEAD);
        for &(root, ..) in self.postponed.iter().filter(|(.., retry)| retry.when.contains(When::NEXT_SWEEP)) {
            self.states[root.index()] = State(State::AHEAD | 1);
        }
        self.postponed.retain(|(.., retry)| !retry.when.contains(When::NEXT_SWEEP));
    }

    #[inline]
    pub(super) fn enter(&mut self, block: Block) {
        self.is_block_ahead[block.index()] = false;
    }

    /// Notes that the sweep has come to `inst`, and says what that was waiting for.
    #[inline]
    pub(super) fn pass(&mut self, inst: Inst) -> State {
        core::mem::replace(&mut self.states[inst.index()], State::DONE)
    }

    /// Has the sweep go back to `inst`, and to what has been moved before that.
    pub(super) fn go_back(&mut self, function: &Function, block: Block, inst: Inst) -> Option<Inst> {
        self.states[inst.index()] = State::NEW;
        self.rewind(function, block, Some(inst))
    }

    /// The first of the run of instructions before `next` that the sweep has yet to pass.
    #[inline(always)]
    fn rewind(&self, function: &Function, block: Block, mut next: Option<Inst>) -> Option<Inst> {
        if let Some(erased) = next.filter(|&next| !function.is_live(next)) {
            next = function.next_inst(erased);
        }
        next = next.filter(|&next| function.block_of(next) == block);
        let mut earlier = next.map_or_else(|| function.last_inst(block), |next| function.previous_inst(next));
        while let Some(inst) = earlier.filter(|inst| self.states[inst.index()].is_ahead()) {
            (next, earlier) = (earlier, function.previous_inst(inst));
        }
        next
    }

    #[inline]
    pub(super) fn pop_urgent(&mut self) -> Option<Inst> {
        let inst = self.urgent.pop()?;
        self.states[inst.index()] = State::DONE;
        Some(inst)
    }

    #[inline]
    pub(super) fn pop_revisit(&mut self) -> Option<(Inst, Occasion)> {
        while let Some(&inst) = self.revisits.get(self.first_revisit) {
            self.first_revisit += 1;
            match self.pass(inst) {
                state if state.is_due() => return Some((inst, Occasion::Change)),
                State::LOST_USE => return Some((inst, Occasion::LostUse)),
                _ => {}
            }
        }
        self.revisits.clear();
        self.first_revisit = 0;
        None
    }

    #[inline]
    pub(super) fn postpone(&mut self, root: Inst, rule: u32, retry: Retry) {
        self.postponed.push((root, rule, retry));
    }

    pub(super) fn postponed_count(&self) -> usize {
        self.postponed.len()
    }

    /// Lists the postponed rules whose wait is over, each with its root, in the order of the dominators.
    pub(super) fn resume(
        &mut self,
        function: &Function,
        dominators: &Dominators,
        lost_edges: When,
        due: &mut Vec<Resumed>,
    ) {
        due.clear();
        self.postponed.retain(|&(root, rule, retry)| {
            let has_changed = |obstacle| !function.is_live(obstacle) || self.revisited.contains(obstacle);
            let is_due =
                retry.when.intersects(When::ANY | lost_edges) || retry.on_inst.is_some_and(has_changed);
            if is_due && function.is_live(root) {
                let place =
                    dominators.preorder_index(function.block_of(root)).map_or(0, |index| index as u32);
                due.push(Resumed { place, root, rule });
            }
            !is_due
        });
        self.revisited.clear();
        // One number is compared without branching.
        due.sort_unstable_by_key(|&Resumed { place, root, rule }| {
            u128::from(place) << 64 | u128::from(root.as_u32()) << 32 | u128::from(rule)
        });
        due.dedup();
    }

    /// Whether `inst` is queued for a visit by all the rules.
    #[inline]
    pub(super) fn is_due(&self, inst: Inst) -> bool {
        self.states[inst.index()].is_due()
    }

    /// Empties the journal and says so, if all that it holds is that a value has taken the place of an equal one in code
    /// that has never been visited. Most copies and duplicates leave no more than that.
    #[inline]
    pub(super) fn dismiss_changes(&self, function: &mut Function, analyses: &mut Analyses) -> bool {
        for &change in Journal::changes(function) {
            let is_trivial = match change {
                Change::Modified(user) => self.states[user.index()] == State::NEW,
                Change::LostUse(reg) if function.use_count(reg) > 1 => true,
                Change::LostUse(reg) => match function.def(reg) {
                    Some(def) => function.has_one_use(reg) && function.inputs(def).is_empty(),
                    None => !analyses.knows(reg),
                },
                _ => false,
            };
            if !is_trivial {
                return false;
            }
        }
        Journal::of_mut(function).clear();
        true
    }

    /// Empties the journal: erases what has died, forgets stale facts, and queues what may now match.
    ///
    /// The root and what was built come next, so that their users find them simplified. The cursor moves back to them.
    pub(super) fn follow_changes(
        &mut self,
        function: &mut Function,
        analyses: &mut Analyses,
        root: Option<Inst>,
        cursor: &mut Cursor,
    ) {
        while self.states.len() < function.inst_capacity() {
            self.states.push(State::NEW);
        }
        if let Some(root) = root {
            // A rule may have changed only the code around its root, and the other rules have not had their turn.
            if function.is_live(root) {
                self.revisit_users(function, root, PATTERN_DEPTH);
                self.make_fresh(root);
            }
            self.revisit_branches(function, function.block_of(root));
        }
        let (mut last_modified, mut has_moved_root) = (None, false);
        while let Some(change) = Journal::of_mut(function).pop() {
            match change {
                Change::LostUse(reg) => self.follow_lost_use(function, analyses, reg),
                // Editing a wide phi journals it once for each input.
                Change::Modified(inst)
                    if last_modified.replace(inst) != Some(inst) && function.is_live(inst) =>
                {
                    self.revisit(function, inst, PATTERN_DEPTH);
                    if function.opcode(inst) == G_BR {
                        self.revisit_all_branches(function, function.block_of(inst));
                    }
                    if analyses.notice_change(function, inst) {
                        analyses.forget(function, inst, |stale| self.revisit_users(function, stale, 1));
                    }
                }
                Change::Created(inst) if is_unused(function, inst) => function.erase(inst),
                Change::Created(inst) => {
                    analyses.notice(function, inst);
                    self.fresh.push(inst);
                }
                Change::Moved(inst) => {
                    has_moved_root |= Some(inst) == root;
                    self.make_fresh(inst);
                    self.follow_dead_end(function, inst);
                    self.follow_move_past_phis(function, analyses, inst);
                }
                Change::LostInst(block) if function.has_block(block) => {
                    self.revisit_branches(function, block)
                }
                Change::LostPredecessor(block) => {
                    analyses.forget_ways_through(block);
                    self.follow_lost_predecessor(function, block);
                }
                _ => {}
            }
        }
        if let Some(block) = cursor.block {
            cursor.next = self.rewind(function, block, cursor.next);
        }
        if !self.fresh.is_empty() {
            self.place_fresh(function, analyses, root.filter(|_| !has_moved_root), *cursor);
        }
    }

    #[inline]
    fn make_fresh(&mut self, inst: Inst) {
        self.states[inst.index()] = State::NEW;
        self.fresh.push(inst);
    }

    /// Leaves to the sweep what it will come to, and makes the rest urgent.
    fn place_fresh(
        &mut self,
        function: &Function,
        analyses: &mut Analyses,
        unmoved_root: Option<Inst>,
        cursor: Cursor,
    ) {
        for inst in self.fresh.drain(..).filter(|&inst| function.is_live(inst)) {
            let block = function.block_of(inst);
            let is_here = cursor.block == Some(block);
            if is_here && cursor.next.is_some_and(|next| !function.precedes(inst, next)) {
                continue;
            }
            if Some(inst) != unmoved_root {
                analyses.notice_out_of_turn(function, inst);
            }
            if self.is_block_ahead.get(block.index()) != Some(&true) || cursor.block.is_none() {
                self.states[inst.index()] = State::ALL_LEVELS;
                self.urgent.push(inst);
            }
        }
    }

    /// Facts flow through a phi once none of its inputs comes round a loop.
    #[cold]
    fn follow_move_past_phis(&mut self, function: &Function, analyses: &mut Analyses, moved: Inst) {
        let users = function.results(moved).iter().flat_map(|&result| function.users(result));
        for phi in users.filter(|&user| function.opcode(user) == G_PHI) {
            analyses.forget(function, phi, |stale| self.revisit_users(function, stale, 1));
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
        let Some(last) = function.last_inst(block) else { return };
        if !self.is_due(last) {
            self.revisit_all_branches(function, block);
        }
        self.follow_dead_end(function, last);
    }

    /// A branch to a block that has been left with only a `G_UNREACHABLE` may go the other way.
    #[inline(always)]
    fn follow_dead_end(&mut self, function: &Function, last: Inst) {
        if function.opcode(last) == G_UNREACHABLE && function.previous_code(last).is_none() {
            self.revisit_ways_into(function, function.block_of(last));
        }
    }

    #[cold]
    fn revisit_ways_into(&mut self, function: &Function, block: Block) {
        function.predecessors(block).iter().for_each(|&from| self.revisit_all_branches(function, from));
    }

    fn revisit_all_branches(&mut self, function: &Function, block: Block) {
        function.terminators_reversed(block).for_each(|branch| self.revisit(function, branch, 0));
    }

    #[inline]
    fn follow_lost_use(&mut self, function: &mut Function, analyses: &mut Analyses, reg: Reg) {
        let Some(def) = function.def(reg).filter(|_| function.use_count(reg) <= 1) else { return };
        if !function.has_one_use(reg) {
            if function.is_dead(def) {
                function.erase(def);
                self.revisit_branches(function, function.block_of(def));
            } else {
                self.revisit(function, def, 0);
            }
        } else if !function.inputs(def).is_empty()
            && let Some(user) = function.users(reg).next()
        {
            if function.opcode(user) == G_BRCOND && self.states[user.index()] == State::DONE {
                self.states[user.index()] = State::LOST_USE;
                return self.revisits.push(user);
            }
            // A rule that wanted the value to have one use may match now. No pattern looks through a load or a phi.
            self.revisit(
                function,
                user,
                if function.has(user, Properties::IMPURE) { 0 } else { PATTERN_DEPTH - 1 },
            );
            self.revisit(function, analyses.forget_demands(function, user), 0);
        }
    }

    /// Queues `inst`, and `depth` levels of its users. It may be queued already, but with fewer of those.
    #[inline(always)]
    fn revisit(&mut self, function: &Function, inst: Inst, depth: u8) {
        if self.states[inst.index()].levels() <= depth {
            self.queue(function, inst, depth);
        }
    }

    fn queue(&mut self, function: &Function, inst: Inst, depth: u8) {
        let state = &mut self.states[inst.index()];
        if !core::mem::replace(state, State(state.0 & State::AHEAD | (depth + 1))).is_due() {
            self.revisits.push(inst);
            self.revisited.insert(inst);
        }
        self.revisit_users(function, inst, depth);
    }

    #[inline]
    fn revisit_users(&mut self, function: &Function, inst: Inst, depth: u8) {
        let Some(depth) = depth.checked_sub(1) else { return };
        for &result in function.results(inst) {
            for user in function.users(result) {
                self.revisit(function, user, depth);
            }
        }
    }
}

/// Whether `inst` has results, and is dead. The usual answer takes one look at a use count.
#[inline(always)]
fn is_unused(function: &Function, inst: Inst) -> bool {
    function.results(inst).first().is_some_and(|&first| function.use_count(first) == 0)
        && function.is_dead(inst)
}
