//! The driver: one sweep in dominator order, and revisits of what each change touches.

mod branches;
mod commit;
mod loop_edge;
mod nans;
mod sharing;
mod undef;
mod unreachable;
mod visit;
mod worklist;

use crate::analysis::Analyses;
use crate::edit::Edit;
use crate::helper::When;
use crate::index::RuleIndex;
use crate::oracle::Oracle;
use crate::{CombineTarget, Observation, Observer, RuleSet, Rules};
use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::mem::take;
use gmir_builder::{ConstantFolder, Expressions};
use gmir_ir::{Block, Dominators, Function, Goal, Inst, Journal, Loops};
use worklist::{Cursor, Occasion, Resumed, Worklist};

/// Rewrites allowed for each instruction, and for the function besides. Real code uses less than one each.
const FUEL_PER_INST: usize = 32;
const FUEL_PER_FUNCTION: usize = 1024;
/// How much the sweeps and the second looks may pass over, for each instruction and for the function besides. Only a
/// long chain in which each rewrite needs a pass of its own uses this up.
const PATIENCE_PER_INST: usize = 16;
const PATIENCE_PER_FUNCTION: usize = 1 << 16;
/// How many of the last rewrites are blamed when the fuel runs out.
const BLAMED_REWRITES: usize = 64;

/// Why combining stopped early. The function is still valid, and means what it did.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CombineError {
    /// The rules never stopped firing.
    #[error("in function `{function}`: these rules keep firing: {}", rules.join(", "))]
    OutOfFuel {
        /// The function's name.
        function: String,
        /// The rules that fired last.
        rules: Vec<String>,
    },
    /// A rule built something invalid, which has been undone.
    #[error("in function `{function}`, at `{inst}`: the rule `{rule}` is at fault: {reason}")]
    BadRewrite {
        /// The function's name.
        function: String,
        /// The text of the rule's root.
        inst: String,
        /// The rule's name.
        rule: String,
        /// What was invalid.
        reason: String,
    },
}

gmir_ir::debug_as_display!(CombineError);

/// Why a run ends before its worklist is empty.
enum Halt {
    Asked,
    /// A rule has added an edge or a block, so nothing that was known of the graph need hold.
    GraphGrew,
    Failed(Box<CombineError>),
}

impl From<CombineError> for Halt {
    fn from(error: CombineError) -> Self {
        Self::Failed(Box::new(error))
    }
}

/// Applies rules to functions. It keeps its memory from one to the next, and a clone shares its rules.
pub struct Combiner {
    index: Arc<RuleIndex>,
    driver: Driver,
}

/// What a run is given.
struct Run<'r, 'o> {
    index: &'r RuleIndex,
    target: &'r dyn CombineTarget,
    observer: Option<&'r mut Observer<'o>>,
}

/// What a run keeps track of.
#[derive(Default)]
struct Driver {
    dominators: Dominators,
    loops: Loops,
    /// The blocks in the order of the sweep, which must not change if the dominators do.
    order: Vec<Block>,
    worklist: Worklist,
    resumed: Vec<Resumed>,
    expressions: Expressions,
    duplicates: sharing::Duplicates,
    analyses: Analyses,
    /// One for what rules build, and one for what they ask to fold.
    folders: [ConstantFolder; 2],
    edits: Vec<Edit>,
    counts: Vec<u64>,
    is_sweep_over: bool,
    /// How many changes have been followed.
    changes: usize,
    changes_at_last_look: usize,
    /// The rule that made the change that is to be followed.
    fired: Option<u32>,
    /// The error that ends the run, in place of that.
    halt: Option<Halt>,
    /// The version of the graph when the last change had been followed.
    cfg_version: u64,
    /// Whether that change has only taken an empty block out of an edge, which leaves dominators and loops true.
    is_shortcut: bool,
    /// What has become of the edges since the last second look.
    lost_edges: When,
    /// Whether the sweep has passed an undef.
    has_undef: bool,
    fuel: usize,
    blamed: Vec<u32>,
}

gmir_ir::opaque_debug!(Combiner);

impl Clone for Combiner {
    fn clone(&self) -> Self {
        Self::with_index(self.index.clone())
    }
}

impl Combiner {
    /// A combiner that tries `rules` in their order.
    pub fn new(rules: impl Rules) -> Self {
        Self::with_index(Arc::new(RuleIndex::new(RuleSet::new().with(rules))))
    }

    fn with_index(index: Arc<RuleIndex>) -> Self {
        let counts = alloc::vec![0; index.rules.iter().len()];
        Self { index, driver: Driver { counts, ..Driver::default() } }
    }

    /// The rules.
    pub fn rules(&self) -> &RuleSet {
        &self.index.rules
    }

    /// Each rule's name, and how often this combiner has applied it.
    pub fn counts(&self) -> impl Iterator<Item = (&str, u64)> {
        self.rules().iter().map(|rule| rule.name()).zip(self.driver.counts.iter().copied())
    }

    /// Combines `function`, which must be valid, and returns how many times a rule fired.
    ///
    /// A function that is meant for [debugging](Goal::Debugging) is left as it is.
    pub fn run(
        &mut self,
        function: &mut Function,
        target: &dyn CombineTarget,
    ) -> Result<usize, CombineError> {
        self.run_observed(function, target, None)
    }

    /// As [`run`](Self::run), and shows each change to `observer`. Watching does not change the result.
    pub fn run_observed(
        &mut self,
        function: &mut Function,
        target: &dyn CombineTarget,
        observer: Option<&mut Observer<'_>>,
    ) -> Result<usize, CombineError> {
        if function.settings().goal == Goal::Debugging {
            return Ok(0);
        }
        let (fuel, first_version) =
            (FUEL_PER_FUNCTION + FUEL_PER_INST * function.inst_capacity(), function.cfg_version());
        (self.driver.fuel, self.driver.fired) = (fuel, None);
        self.driver.blamed.clear();
        let mut run = Run { index: &self.index, target, observer };
        let error = loop {
            self.driver.prepare(function);
            Journal::of_mut(function).restart(true);
            let outcome = self.driver.converge(function, &mut run);
            Journal::of_mut(function).restart(false);
            match outcome {
                Ok(()) | Err(Halt::Asked) => break None,
                Err(Halt::Failed(error)) => break Some(*error),
                Err(Halt::GraphGrew) => {}
            }
        };
        if function.cfg_version() != first_version {
            unreachable::clear_jump_tables(function);
        }
        let rewrites = fuel - self.driver.fuel;
        log::info!("{}: {rewrites} rewrites", function.name());
        error.map_or(Ok(rewrites), Err)
    }
}

/// Has `oracle` answer the rules' questions about values. What comes of that is right only under its assumptions.
pub fn with_oracle(mut combiner: Combiner, oracle: Arc<dyn Oracle>) -> Combiner {
    combiner.driver.analyses.oracle = Some(oracle);
    combiner
}

impl Driver {
    fn prepare(&mut self, function: &mut Function) {
        (self.changes, self.changes_at_last_look) = (0, 0);
        (self.is_sweep_over, self.is_shortcut, self.lost_edges, self.has_undef) = Default::default();
        self.edits.clear();
        self.expressions.reset(function);
        self.analyses.reset(function);
        self.duplicates.clear();
        unreachable::remove_all(function, &mut self.dominators);
        self.loops.compute(function, &self.dominators);
        self.worklist.reset(function);
        self.cfg_version = function.cfg_version();
    }

    /// Sweeps once, and then gives a second look to just those instructions that a distant change can affect.
    fn converge(&mut self, function: &mut Function, run: &mut Run<'_, '_>) -> Result<(), Halt> {
        self.show_step(function, run)?;
        let mut patience = PATIENCE_PER_FUNCTION + PATIENCE_PER_INST * function.inst_capacity();
        loop {
            let before = self.changes;
            patience = patience.saturating_sub(function.inst_capacity());
            self.sweep(function, run)?;
            self.is_sweep_over = true;
            loop {
                let blocks = if self.lost_edges.is_empty() { 0 } else { function.block_capacity() };
                patience = patience.saturating_sub(blocks + self.worklist.postponed_count());
                if !self.look_again(function, run)? || patience == 0 {
                    break;
                }
            }
            if self.changes == before || patience == 0 || !self.analyses.is_memory_stale(function) {
                return Ok(());
            }
            self.worklist.restart_sweep();
        }
    }

    /// Passes every instruction in dominator order, and visits those that are due and the accesses.
    fn sweep(&mut self, function: &mut Function, run: &mut Run<'_, '_>) -> Result<(), Halt> {
        self.worklist.start_sweep(function);
        self.analyses.start_sweep(function);
        self.order.clear();
        self.order.extend_from_slice(self.dominators.preorder());
        for position in 0..self.order.len() {
            let block = self.order[position];
            if function.has_block(block) {
                self.worklist.enter(block);
                self.analyses.enter(function, &self.dominators, &self.loops, block);
                self.sweep_block(function, run, block)?;
            }
        }
        self.analyses.end_sweep();
        self.revisit_all(function, run)
    }

    /// Tries the rules that have been waiting, and says whether anything changed.
    fn look_again(&mut self, function: &mut Function, run: &mut Run<'_, '_>) -> Result<bool, Halt> {
        let (before, lost_edges) = (self.changes, take(&mut self.lost_edges));
        if !lost_edges.is_empty() {
            self.analyses.forget_dominators();
            self.dominators.compute(function);
            self.loops.compute(function, &self.dominators);
        }
        if lost_edges.contains(When::WAYS_IN) || self.duplicates.needs_merging {
            self.duplicates.merge(function, &mut self.expressions, &self.dominators);
            if !Journal::changes(function).is_empty() {
                self.follow(function, run, None, Cursor::default())?;
            }
        }
        if core::mem::replace(&mut self.changes_at_last_look, self.changes) != self.changes {
            self.analyses.forget_escapes();
        }
        self.worklist.resume(function, &self.dominators, lost_edges, &mut self.resumed);
        for position in 0..self.resumed.len() {
            let Resumed { root, rule, .. } = self.resumed[position];
            if !self.worklist.is_due(root) && self.revisit(function, run, root, Occasion::Retry(rule)) {
                self.follow(function, run, Some(root), Cursor::default())?;
            }
        }
        self.revisit_all(function, run)?;
        Ok(self.changes != before)
    }

    fn revisit_all(&mut self, function: &mut Function, run: &mut Run<'_, '_>) -> Result<(), Halt> {
        while let Some((inst, occasion)) = self.worklist.pop_revisit() {
            if self.revisit(function, run, inst, occasion) {
                self.follow(function, run, Some(inst), Cursor::default())?;
            }
        }
        Ok(())
    }

    /// Follows the change that was made at `root`, and those that it leads to behind the cursor. Says where the sweep
    /// goes on.
    #[inline(never)]
    fn follow(
        &mut self,
        function: &mut Function,
        run: &mut Run<'_, '_>,
        mut root: Option<Inst>,
        mut cursor: Cursor,
    ) -> Result<Option<Inst>, Halt> {
        loop {
            if let Some(halt) = self.halt.take() {
                return Err(halt);
            }
            if function.cfg_version() != self.cfg_version {
                if Journal::has_grown(function) {
                    return Err(Halt::GraphGrew);
                }
                root.inspect(|&root| self.analyses.forget_ways_through(function.block_of(root)));
                let lost_edges =
                    unreachable::follow_lost_edges(function, &mut self.dominators, &mut self.analyses);
                if !take(&mut self.is_shortcut) {
                    self.lost_edges |= lost_edges;
                }
                self.cfg_version = function.cfg_version();
            }
            self.worklist.follow_changes(function, &mut self.analyses, root, &mut cursor);
            self.changes += 1;
            self.show_step(function, run)?;
            root = loop {
                let Some(inst) = self.worklist.pop_urgent() else { return Ok(cursor.next) };
                if self.revisit(function, run, inst, Occasion::Change) {
                    break Some(inst);
                }
            };
        }
    }

    #[inline]
    fn show_step(&mut self, function: &mut Function, run: &mut Run<'_, '_>) -> Result<(), Halt> {
        let fired = self.fired.take();
        let Some(observer) = &mut run.observer else { return Ok(()) };
        unreachable::clear_jump_tables(function);
        let rule = fired.map(|number| run.index.rules.get(number as usize).name());
        observer(Observation { function, rule }).continue_value().ok_or(Halt::Asked)
    }

    fn count_rewrite(&mut self, function: &Function, rules: &RuleSet, number: u32) -> Result<(), Halt> {
        let name = |number: u32| rules.get(number as usize).name();
        log::debug!("{}: {} fired", function.name(), name(number));
        self.counts[number as usize] += 1;
        self.fired = (!Journal::is_empty(function)).then_some(number);
        self.fuel -= 1;
        if self.fuel < BLAMED_REWRITES && !self.blamed.contains(&number) {
            self.blamed.push(number);
        }
        if self.fuel > 0 {
            return Ok(());
        }
        self.blamed.sort_unstable();
        let rules = self.blamed.iter().map(|&number| name(number).into()).collect();
        Err(CombineError::OutOfFuel { function: function.name().into(), rules }.into())
    }
}
