//! The walk that finds illegal instructions and takes the table's steps.
//!
//! Blocks are visited after their dominators, so the inputs of an instruction are already in their final form.
//! What a step builds is legalized at once, depth first. Only [artifacts](crate::artifacts) wait, since most
//! are dead by the end of the walk.

use crate::artifacts::{self, Folder};
use crate::expander::{Outcome, Scratch};
use crate::table::{Query, Step};
use crate::{CallingConvention, Expander, Expansion, LegalityTable, LegalizeError, Operation, Refusal};
use crate::{bitcast, elements, libcall, lower, narrow, widen};
use alloc::boxed::Box;
use alloc::vec::Vec;
use gmir_ir::{Block, EntityRef, Function, Inst};

/// The longest chain of steps. Sound tables stay far below it, and a cycle reaches it at once.
const MAX_DEPTH: u32 = 100;
/// The most instructions that one may expand to.
const MAX_GROWTH: usize = 1 << 22;

/// Makes functions legal. It keeps its memory from one function to the next.
#[derive(Clone, Debug, Default)]
pub struct Legalizer {
    order: BlockOrder,
    lists: Worklists,
    scratch: Scratch,
}

impl Legalizer {
    /// A legalizer with no memory yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Rewrites `function`, which must be valid, until `table` accepts all of it.
    ///
    /// Only a function in LLVM's form needs a `convention`, for libcalls and the stack pointer.
    ///
    /// # Errors
    ///
    /// Names the first instruction that cannot be legalized. The function is then partly legalized.
    pub fn run(
        &mut self,
        function: &mut Function,
        table: &LegalityTable,
        convention: Option<&dyn CallingConvention>,
    ) -> Result<(), Box<LegalizeError>> {
        self.lists.clear();
        self.scratch.reset(function);
        let blocks = self.order.of(function);
        let mut run = Run { function, table, convention, lists: &mut self.lists, scratch: &mut self.scratch };
        let outcome = run.walk(blocks).and_then(|()| run.finish_artifacts());
        run.sweep();
        function.set_legalized(outcome.is_ok());
        outcome
    }

    /// Starts or stops keeping the [`steps`](Self::steps) of each run.
    pub fn record_steps(&mut self, is_on: bool) {
        self.lists.trace = is_on.then(Vec::new);
    }

    /// The steps that the last run took, each with what it was taken for, if they were recorded.
    pub fn steps(&self) -> impl Iterator<Item = (&Query, Step)> {
        self.taken_steps().iter().map(|taken| (&taken.query, taken.step))
    }

    pub(crate) fn taken_steps(&self) -> &[TakenStep] {
        self.lists.trace.as_deref().unwrap_or_default()
    }
}

/// A step, what it was taken for, and the number of steps that led to that.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TakenStep {
    pub(crate) depth: u32,
    pub(crate) query: Query,
    pub(crate) step: Step,
}

/// An instruction to visit, and the number of steps that led to it.
#[derive(Clone, Copy, Debug)]
struct Item {
    inst: Inst,
    depth: u32,
    /// The function's own instruction that those steps started from.
    origin: Inst,
}

#[derive(Clone, Debug, Default)]
struct Worklists {
    /// What the steps for the current instruction have built, first last.
    pending: Vec<Item>,
    /// Illegal artifacts that may yet fold or die.
    waiting: Vec<Item>,
    /// Artifacts that seem to be at the function's boundary.
    kept: Vec<Item>,
    maybe_dead: Vec<Inst>,
    /// The steps so far, if someone wants them.
    trace: Option<Vec<TakenStep>>,
}

impl Worklists {
    fn clear(&mut self) {
        self.pending.clear();
        self.waiting.clear();
        self.kept.clear();
        self.maybe_dead.clear();
        self.trace.iter_mut().for_each(Vec::clear);
    }
}

struct Run<'a> {
    function: &'a mut Function,
    table: &'a LegalityTable,
    convention: Option<&'a dyn CallingConvention>,
    lists: &'a mut Worklists,
    scratch: &'a mut Scratch,
}

/// Whether an illegal artifact may be put off.
#[derive(Clone, Copy, PartialEq)]
enum Urgency {
    CanWait,
    Now,
}

impl Run<'_> {
    fn walk(&mut self, blocks: &[Block]) -> Result<(), Box<LegalizeError>> {
        for &block in blocks {
            let mut next = self.function.first_inst(block);
            while let Some(inst) = next {
                next = self.function.next_inst(inst);
                if !self.settle_quickly(inst) {
                    self.legalize(Item { inst, depth: 0, origin: inst }, Urgency::CanWait)?;
                }
            }
        }
        Ok(())
    }

    /// Whether `inst` is legal, or can be made so without building anything. Nearly all are.
    #[inline(always)]
    fn settle_quickly(&mut self, inst: Inst) -> bool {
        loop {
            match self.table.step_for(self.function, inst) {
                Step::Legal => return !artifacts::may_fold(self.table, self.function, inst),
                Step::WidenScalar(0, wide) if widen::condition(self.table, self.function, inst, wide) => {}
                _ => return false,
            }
        }
    }

    /// Legalizes the artifacts that outlived the walk, users before definitions.
    fn finish_artifacts(&mut self) -> Result<(), Box<LegalizeError>> {
        loop {
            let mut has_changed = false;
            self.sweep();
            while let Some(item) = self.lists.waiting.pop() {
                self.lists.maybe_dead.push(item.inst);
                self.sweep();
                if self.function.is_live(item.inst) {
                    let kept = self.lists.kept.len();
                    self.legalize(item, Urgency::Now)?;
                    self.sweep();
                    has_changed |= self.lists.kept.len() == kept;
                }
            }
            // What was kept next to an artifact that has since changed may be able to fold.
            if !has_changed || self.lists.kept.is_empty() {
                return Ok(());
            }
            self.lists.waiting.extend(self.lists.kept.drain(..).rev());
        }
    }

    /// Legalizes `root` and all that its steps build.
    #[inline(never)]
    fn legalize(&mut self, root: Item, urgency: Urgency) -> Result<(), Box<LegalizeError>> {
        let origin = Query::new(self.function.opcode(root.inst), self.function.types(root.inst));
        let limit = self.function.inst_capacity() + MAX_GROWTH;
        let mut next = Some((root, urgency));
        while let Some((item, urgency)) = next {
            if self.function.is_live(item.inst) && (item.depth == 0 || !self.settle_quickly(item.inst)) {
                let is_too_large = self.function.inst_capacity() > limit;
                let outcome = if is_too_large { Err(Refusal::TooLarge) } else { self.visit(item, urgency) };
                outcome.map_err(|refusal| self.error(item, origin, refusal))?;
            }
            next = self.lists.pending.pop().map(|item| (item, Urgency::CanWait));
        }
        Ok(())
    }

    fn visit(&mut self, item: Item, urgency: Urgency) -> Result<(), Refusal> {
        let (table, inst) = (self.table, item.inst);
        if artifacts::may_fold(table, self.function, inst) {
            let (first_new, op) = (self.function.inst_capacity(), Operation::of(self.function, inst));
            if artifacts::fold_in_place(table, self.function, &op) {
                // A fold only moves toward the definitions, so it is no step of a cycle.
                self.enqueue(&op, first_new, Outcome::Replaced, item);
                return Ok(());
            }
        }
        let mut step = table.step_for(self.function, inst);
        if matches!(step, Step::Legal) {
            return Ok(());
        }
        if artifacts::extends_boundary_value(table, self.function, inst) {
            // A vector crosses by being taken apart, as the table says.
            if self.function.types(inst)[0].is_scalar() {
                step = Step::Lower;
            }
        } else if artifacts::should_wait(table, self.function, inst) {
            if urgency == Urgency::CanWait {
                self.lists.waiting.push(item);
                return Ok(());
            }
            if artifacts::is_at_boundary(table, self.function, inst)
                || artifacts::is_blocked(table, self.function, inst)
            {
                self.lists.kept.push(item);
                return Ok(());
            }
        }
        if item.depth >= MAX_DEPTH { Err(Refusal::Cycle) } else { self.take_step(item, step) }
    }

    fn take_step(&mut self, item: Item, step: Step) -> Result<(), Refusal> {
        let Item { inst, depth, .. } = item;
        log::trace!("{step}: {}", self.function.inst_to_string(inst));
        if let Some(trace) = &mut self.lists.trace {
            trace.push(TakenStep { depth, query: Query::of(self.function, inst), step });
        }
        let first_new = self.function.inst_capacity();
        let mut folder = Folder(self.table);
        let mut x = Expander::new(self.function, inst, &mut folder, self.convention, self.scratch, step);
        let op = x.operation(inst);
        let outcome = expand(&mut x, &op, step).and_then(|replacement| x.commit(&op, replacement));
        match outcome {
            Ok(outcome) => self.enqueue(&op, first_new, outcome, Item { depth: depth + 1, ..item }),
            Err(_) => self.discard_since(first_new),
        }
        outcome.map(|_| ())
    }

    /// Puts what was built for `op` on the pending list, with `op` itself if it was changed in place.
    fn enqueue(&mut self, op: &Operation, first_new: usize, outcome: Outcome, like: Item) {
        let Worklists { pending, maybe_dead, .. } = self.lists;
        let new = |range: core::ops::Range<usize>| range.map(Inst::new);
        let item = |inst| Item { inst, ..like };
        let end = self.function.inst_capacity();
        match outcome {
            Outcome::Replaced => pending.extend(new(first_new..end).rev().map(item)),
            Outcome::Updated { first_after } => {
                pending.extend(new(first_after..end).rev().map(item));
                pending.push(item(op.inst));
                pending.extend(new(first_new..first_after).rev().map(item));
            }
        }
        maybe_dead.extend(op.inputs.iter().filter_map(|&input| self.function.def(input)));
        maybe_dead.extend(new(first_new..end));
    }

    /// Erases what a step built before it was refused.
    fn discard_since(&mut self, first_new: usize) {
        self.function.take_misuse();
        for inst in (first_new..self.function.inst_capacity()).rev().map(Inst::new) {
            if self.function.results(inst).iter().all(|&result| self.function.use_count(result) == 0) {
                self.function.erase(inst);
            }
        }
    }

    /// Erases the instructions that steps and folds have left without a use.
    fn sweep(&mut self) {
        while let Some(inst) = self.lists.maybe_dead.pop() {
            if self.function.is_dead(inst) {
                let defs = self.function.inputs(inst).iter().filter_map(|&input| self.function.def(input));
                self.lists.maybe_dead.extend(defs);
                self.function.erase(inst);
            }
        }
    }

    #[cold]
    fn error(
        &self,
        Item { inst, origin: origin_inst, .. }: Item,
        origin: Query,
        refusal: Refusal,
    ) -> Box<LegalizeError> {
        let (function, instruction) = (self.function.name().into(), self.function.inst_to_string(inst));
        Box::new(LegalizeError {
            function,
            instruction,
            query: Query::of(self.function, inst),
            origin,
            origin_inst,
            refusal,
        })
    }
}

fn expand(x: &mut Expander<'_>, op: &Operation, step: Step) -> Expansion {
    match step {
        _ if !step.fits(&Query::new(op.opcode, op.types)) => x.inapplicable(),
        Step::Unsupported if op.has_x87_floats() => Err(Refusal::X87),
        Step::Unsupported if op.opcode == gmir_ir::opcodes::G_VSCALE => {
            Err(Refusal::OutOfScope("scalable vectors"))
        }
        Step::WidenScalar(index, ty) => widen::widen(x, op, index, ty),
        Step::NarrowScalar(index, ty) => narrow::narrow(x, op, index, ty),
        Step::FewerElements(_, ty) => elements::fewer(x, op, ty.lanes()),
        Step::MoreElements(_, ty) => elements::more(x, op, ty.lanes()),
        Step::Bitcast(index, ty) => bitcast::bitcast(x, op, index, ty),
        Step::Lower => lower::lower(x, op),
        Step::Libcall => libcall::libcall(x, op),
        Step::Custom(custom) => (custom.expand)(x, op),
        Step::Legal | Step::Unsupported => Err(Refusal::Unsupported),
    }
}

/// Orders blocks so that definitions come before their uses, without the cost of a dominator tree.
#[derive(Clone, Debug, Default)]
struct BlockOrder {
    blocks: Vec<Block>,
    is_listed: Vec<bool>,
    stack: Vec<Block>,
}

impl BlockOrder {
    /// Every block. A reachable one follows one of its predecessors, and so all its dominators.
    fn of(&mut self, function: &Function) -> &[Block] {
        self.blocks.clear();
        self.is_listed.clear();
        self.is_listed.resize(function.block_capacity(), false);
        for root in function.blocks() {
            self.stack.push(root);
            while let Some(block) = self.stack.pop() {
                if !core::mem::replace(&mut self.is_listed[block.index()], true) {
                    self.blocks.push(block);
                    self.stack.extend(function.successors(block).iter().rev());
                }
            }
        }
        &self.blocks
    }
}
