//! The driver: one sweep in dominator order, and revisits of what each change touches.

mod commit;
mod loop_edge;
mod sharing;
mod undef;
mod unreachable;
mod worklist;

pub(crate) use undef::MATCH_DEPTH;

use crate::analysis::Analyses;
use crate::helper::Edit;
use crate::index::RuleIndex;
use crate::{CombineTarget, CombinerHelper, Observer, RuleSet, Rules, Step};
use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use commit::{Refusal, Transaction};
use core::cell::Cell;
use gmir_builder::{ConstantFolder, Expressions, MachineIRBuilder};
use gmir_ir::opcodes::{COPY, G_IMPLICIT_DEF};
use gmir_ir::{Dominators, Function, Goal, InsertPoint, Inst, Loops, Opcode};
use gmir_llvm::call_sequence::hoist_arguments;
use worklist::Worklist;

/// Rewrites allowed for each instruction, and for the function besides. Real code uses less than one each.
const FUEL_PER_INST: usize = 32;
const FUEL_PER_FUNCTION: usize = 1024;
/// How many of the last rewrites are blamed when the fuel runs out.
const BLAMED_REWRITES: usize = 64;

/// Why combining stopped early. The function is still valid, and means what it did.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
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

/// Why a run ends before its worklist is empty.
enum Halt {
    Asked,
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
    dominators: Dominators,
    loops: Loops,
    worklist: Worklist,
    expressions: Expressions,
    rivals: sharing::Rivals,
    analyses: Analyses,
    /// One for what rules build, and one for what they ask to fold.
    folders: [ConstantFolder; 2],
    edits: Vec<Edit>,
    counts: Vec<u64>,
    is_sweep_over: bool,
    has_lost_edges: bool,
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
        let is_idle =
            Opcode::built_in().map(|info| !info.is_pure() && !index.has_rules(info.opcode)).collect();
        Self {
            index,
            dominators: Dominators::default(),
            loops: Loops::default(),
            worklist: Worklist::new(is_idle),
            expressions: Expressions::default(),
            rivals: sharing::Rivals::default(),
            analyses: Analyses::default(),
            folders: Default::default(),
            edits: Vec::new(),
            counts,
            is_sweep_over: false,
            has_lost_edges: false,
            has_undef: false,
            fuel: 0,
            blamed: Vec::new(),
        }
    }

    /// The rules.
    pub fn rules(&self) -> &RuleSet {
        &self.index.rules
    }

    /// Each rule's name, and how often this combiner has applied it.
    pub fn counts(&self) -> impl Iterator<Item = (&str, u64)> {
        self.rules().iter().map(|rule| rule.name()).zip(self.counts.iter().copied())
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
        mut observer: Option<&mut Observer<'_>>,
    ) -> Result<usize, CombineError> {
        if function.settings().goal == Goal::Debugging {
            return Ok(0);
        }
        let fuel = FUEL_PER_FUNCTION + FUEL_PER_INST * function.inst_capacity();
        self.fuel = fuel;
        self.has_undef = false;
        self.blamed.clear();
        self.expressions.reset(function);
        self.analyses.clear();
        self.rivals.clear();
        let first_version = function.cfg_version();
        unreachable::remove_all(function, &mut self.dominators);
        self.loops.compute(function, &self.dominators);
        if function.signature().is_none() {
            self.dominators.preorder().iter().for_each(|&block| hoist_arguments(function, block));
        }
        function.record_changes(true);
        self.worklist.fill(function, &self.dominators);
        let outcome = self.converge(function, target, &mut observer);
        function.record_changes(false);
        if function.cfg_version() != first_version {
            unreachable::clear_jump_tables(function);
        }
        log::info!("{}: {} rewrites", function.name(), fuel - self.fuel);
        match outcome {
            Ok(()) | Err(Halt::Asked) => Ok(fuel - self.fuel),
            Err(Halt::Failed(error)) => Err(*error),
        }
    }

    /// Sweeps once, and then gives a second look to just those instructions that a distant change can affect.
    fn converge(
        &mut self,
        function: &mut Function,
        target: &dyn CombineTarget,
        observer: &mut Option<&mut Observer<'_>>,
    ) -> Result<(), Halt> {
        self.is_sweep_over = false;
        loop {
            self.has_lost_edges = false;
            self.show_step(function, None, observer)?;
            if !self.sweep(function, target, observer)? && self.is_sweep_over {
                return Ok(());
            }
            self.is_sweep_over = true;
            if self.has_lost_edges {
                self.dominators.compute(function);
                self.loops.compute(function, &self.dominators);
            }
            if self.has_lost_edges || self.rivals.is_unsettled {
                self.rivals.merge(function, &mut self.expressions, &self.dominators);
                self.worklist.follow_changes(function, &mut self.analyses, None, function.inst_capacity());
            }
            self.analyses.forget_escapes();
            self.worklist.resume_postponed(function, self.has_lost_edges);
        }
    }

    /// Empties the worklist, and says whether anything changed.
    fn sweep(
        &mut self,
        function: &mut Function,
        target: &dyn CombineTarget,
        observer: &mut Option<&mut Observer<'_>>,
    ) -> Result<bool, Halt> {
        let mut has_changed = false;
        let mut version = function.cfg_version();
        while let Some(inst) = self.worklist.pop() {
            if !function.is_live(inst) {
                continue;
            }
            let first_built = function.inst_capacity();
            let fired =
                if self.tidy(function, inst) { None } else { self.try_rules(function, target, inst)? };
            if !function.changes().is_empty() {
                if function.cfg_version() != version {
                    self.has_lost_edges |= unreachable::follow_lost_edges(function, &mut self.dominators);
                    version = function.cfg_version();
                }
                self.worklist.follow_changes(function, &mut self.analyses, Some(inst), first_built);
                has_changed = true;
                self.show_step(function, fired, observer)?;
            }
        }
        Ok(has_changed)
    }

    #[inline]
    fn show_step(
        &self,
        function: &mut Function,
        fired: Option<u32>,
        observer: &mut Option<&mut Observer<'_>>,
    ) -> Result<(), Halt> {
        let Some(observer) = observer else { return Ok(()) };
        unreachable::clear_jump_tables(function);
        let rule = fired.map(|number| self.index.rules.get(number as usize).name());
        observer(Step { function, rule }).continue_value().ok_or(Halt::Asked)
    }

    /// Removes `inst` if it is a copy or a duplicate, and says whether it did.
    #[inline]
    fn tidy(&mut self, function: &mut Function, inst: Inst) -> bool {
        self.has_undef |= function.opcode(inst) == G_IMPLICIT_DEF;
        if function.opcode(inst) == COPY {
            sharing::propagate_copy(function, inst)
        } else {
            Expressions::can_share(function, inst)
                && sharing::merge_duplicate(
                    function,
                    &mut self.expressions,
                    &mut self.rivals,
                    &self.dominators,
                    inst,
                )
        }
    }

    /// Gives the number of the rule that fired, if one did.
    #[inline]
    fn try_rules(
        &mut self,
        function: &mut Function,
        target: &dyn CombineTarget,
        root: Inst,
    ) -> Result<Option<u32>, Halt> {
        let Some(candidates) = self.index.candidates(function, root) else { return Ok(None) };
        let [building_folder, folder] = &mut self.folders;
        let mut reuse = sharing::Reuse::new(&self.expressions, &self.dominators, building_folder);
        let mut transaction = Transaction::begin(function, root, self.has_undef);
        let location = function.location(root);
        let mut helper = CombinerHelper {
            builder: MachineIRBuilder::before(function, root).with_simplifier(&mut reuse),
            target,
            dominators: &self.dominators,
            loops: &self.loops,
            analyses: &self.analyses,
            folder,
            edits: &mut self.edits,
            first_built: transaction.first_built,
            is_sweep_over: self.is_sweep_over,
            retry: Cell::default(),
        };
        for number in candidates {
            let rule = self.index.rules.get(number as usize);
            helper.restart(InsertPoint::Before(root), location);
            let has_matched = rule.combine(&mut helper, root);
            if !has_matched && helper.edits.is_empty() && transaction.is_empty(helper.function()) {
                continue;
            }
            match transaction.finish(
                helper.builder.function_mut(),
                target,
                &self.loops,
                helper.edits,
                has_matched,
            ) {
                Ok(()) => return self.count_rewrite(function, number).map(|()| Some(number)),
                Err(Refusal::Declined) => {}
                Err(Refusal::EntersLoop) => helper.retry_if_edges_change(),
                Err(Refusal::Invalid(reason)) => {
                    return Err(bad_rewrite(function, root, rule.name(), reason));
                }
            }
            transaction = Transaction::begin(helper.function(), root, self.has_undef);
            helper.first_built = transaction.first_built;
        }
        self.worklist.postpone(root, helper.retry.get());
        Ok(None)
    }

    fn count_rewrite(&mut self, function: &Function, number: u32) -> Result<(), Halt> {
        let name = |number: u32| self.index.rules.get(number as usize).name();
        log::debug!("{}: {} fired", function.name(), name(number));
        self.counts[number as usize] += 1;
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

#[cold]
fn bad_rewrite(function: &Function, root: Inst, rule: &str, reason: String) -> Halt {
    let (function, inst) = (function.name().into(), function.inst_to_string(root));
    CombineError::BadRewrite { function, inst, rule: rule.into(), reason }.into()
}
