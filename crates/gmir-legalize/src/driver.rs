//! The walk that takes the table's steps for what the [survey](crate::survey) has marked.
//!
//! Blocks are visited after their dominators, so the inputs of an instruction are already in their final form.
//! What a step builds is legalized at once, depth first. Only [artifacts](crate::artifacts) wait, since most
//! are dead by the end of the walk.

use crate::artifacts::{self, Folder};
use crate::block_ends::is_terminator;
use crate::expander::MAX_GROWTH;
use crate::expander::{Outcome, Scratch};
use crate::shortcut::Shortcut;
use crate::survey::{BlockOrder, Marks, Survey};
use crate::table::groups::REDUCTIONS;
use crate::table::{Query, Step};
use crate::{CallingConvention, Expander, Expansion, LegalityTable, LegalizeError, Operation, Refusal};
use crate::{bitcast, elements, libcall, lower, narrow, widen};
use alloc::boxed::Box;
use alloc::vec::Vec;
use gmir_ir::opcodes::{G_FCANONICALIZE, G_PHI, G_STORE, G_VSCALE, TARGET};
use gmir_ir::{
    Block, EntityRef, FileDetails, Function, InsertPoint, Inst, Journal, Llt, Opcode, OpcodeInfo, Reg,
};
use gmir_llvm::x87::is_x87;

/// The longest chain of steps. Sound tables stay far below it, and a cycle reaches it at once.
const MAX_DEPTH: u32 = 100;
/// Beyond that, the most that a function's instructions may expand to on average.
const MAX_MEAN_GROWTH: usize = 64;

/// Makes functions legal. It keeps its memory from one function to the next.
#[derive(Clone, Debug, Default)]
pub struct Legalizer {
    survey: Survey,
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
    /// If such a function holds something that is [out of scope](Refusal::OutOfScope), it is not legalized but
    /// [left to LLVM](Function::left_to_llvm), which is no error.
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
        self.run_to_the_end(function, table, convention).or_else(|error| match error.refusal {
            Refusal::OutOfScope(reason) if function.signature().is_none() => {
                log::info!("left to llc: {error}");
                FileDetails::of_mut(function).left_to_llvm = Some(reason);
                Ok(())
            }
            _ => Err(error),
        })
    }

    /// As [`run`](Self::run), but whatever is not legalized is an error.
    pub(crate) fn run_to_the_end(
        &mut self,
        function: &mut Function,
        table: &LegalityTable,
        convention: Option<&dyn CallingConvention>,
    ) -> Result<(), Box<LegalizeError>> {
        self.lists.clear();
        self.scratch.reset(function);
        let is_watched = self.lists.trace.is_some() || log::log_enabled!(log::Level::Trace);
        let marks = self.survey.run(function, table, !is_watched);
        let blocks = if marks.is_empty() { &[] } else { self.order.of(function) };
        let limit = MAX_GROWTH + MAX_MEAN_GROWTH * function.inst_capacity();
        let mut run = Run {
            function,
            table,
            convention,
            marks,
            limit,
            origin: None,
            lists: &mut self.lists,
            scratch: &mut self.scratch,
        };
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
    marks: &'a mut Marks,
    /// The most instructions that the function may ever have had.
    limit: usize,
    /// The opcode and types of the instruction that the pending steps began with.
    origin: Option<(Opcode, [Llt; OpcodeInfo::MAX_TYPE_INDICES])>,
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
            let mut next = self.marks.has_block(block).then(|| self.function.first_inst(block)).flatten();
            while let Some(inst) = next {
                next = self.function.next_inst(inst);
                if self.marks.has(inst) {
                    self.legalize(Item { inst, depth: 0, origin: inst }, Urgency::CanWait)?;
                }
            }
        }
        Ok(())
    }

    /// Takes any shortcuts, and gives the next step unless there is nothing left to do.
    #[inline(always)]
    fn next_step(&mut self, item: &mut Item) -> Option<Step> {
        loop {
            let step = self.table.step_for(self.function, item.inst);
            if matches!(step, Step::Legal) {
                return artifacts::may_fold(self.table, self.function, item.inst).then_some(step);
            }
            let Some(shortcut) = Shortcut::find(self.table, self.function, item.inst, step) else {
                return Some(step);
            };
            self.note(*item, step);
            shortcut.take(self.function, item.inst);
            item.depth += 1;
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
                return self.refuse_unheld_operands();
            }
            self.lists.waiting.extend(self.lists.kept.drain(..).rev());
        }
    }

    /// Nothing later takes apart a wide operand of a target instruction, such as LLVM's `FAKE_USE`.
    fn refuse_unheld_operands(&mut self) -> Result<(), Box<LegalizeError>> {
        let function = &*self.function;
        let is_unheld = |&value: &Reg| {
            (function.ty(value).is_vector() || function.ty(value).bits() > 64)
                && !self.table.has_register_for(function.ty(value))
                && function.users(value).any(|user| function.opcode(user) == TARGET)
        };
        let is_stuck =
            |item: &&Item| function.is_live(item.inst) && function.results(item.inst).iter().any(is_unheld);
        let Some(&item) = self.lists.kept.iter().find(is_stuck).filter(|_| function.signature().is_none())
        else {
            return Ok(());
        };
        self.origin = None;
        Err(self.error(item, Refusal::OutOfScope("operands of target instructions that no register holds")))
    }

    /// Legalizes `root` and all that its steps build.
    #[inline(never)]
    fn legalize(&mut self, mut root: Item, urgency: Urgency) -> Result<(), Box<LegalizeError>> {
        let Some(step) = self.next_step(&mut root) else { return Ok(()) };
        let limit = self.limit.min(self.function.inst_capacity() + MAX_GROWTH);
        self.origin = None;
        self.visit(root, step, urgency).map_err(|refusal| self.error(root, refusal))?;
        while let Some(mut item) = self.lists.pending.pop() {
            if let Some(step) = self.next_step(&mut item) {
                let is_too_large = self.function.inst_capacity() > limit;
                let outcome = if is_too_large {
                    Err(Refusal::TooLarge)
                } else {
                    self.visit(item, step, Urgency::CanWait)
                };
                outcome.map_err(|refusal| self.error(item, refusal))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn visit(&mut self, item: Item, mut step: Step, urgency: Urgency) -> Result<(), Refusal> {
        let (table, inst) = (self.table, item.inst);
        if artifacts::may_fold(table, self.function, inst) {
            let (first_new, source) = (self.function.inst_capacity(), self.function.inputs(inst)[0]);
            if artifacts::fold_in_place(table, self.function, inst) {
                // A fold only moves toward the definitions, so it is no step of a cycle.
                self.enqueue(item, &[source], first_new, Outcome::Replaced);
                return Ok(());
            }
        }
        if matches!(step, Step::Legal) {
            return Ok(());
        }
        if FileDetails::of(self.function).has_x87_floats
            && self.function.types(inst).iter().any(|&ty| is_x87(ty))
        {
            // An integer of that width could not be told from a float, so neither is taken apart.
            match step {
                Step::Custom(_) | Step::Libcall => {}
                Step::WidenScalar(index, _) | Step::NarrowScalar(index, _)
                    if !self.function.types(inst).get(index).is_some_and(|&ty| is_x87(ty)) => {}
                _ => return Err(Refusal::X87),
            }
        } else if artifacts::extends_boundary_value(table, self.function, inst) {
            // A vector crosses by being taken apart, as the table says.
            if self.function.types(inst)[0].is_scalar() {
                step = Step::Lower;
            }
        } else if artifacts::should_wait(table, self.function, inst) {
            if urgency == Urgency::CanWait {
                self.lists.waiting.push(item);
                return Ok(());
            }
            // In LLVM's form a table may know which of its conversions the selector takes at the boundary.
            let crosses_by_step = matches!(step, Step::Custom(_)) && self.function.signature().is_none();
            if artifacts::is_at_boundary(table, self.function, inst) && !crosses_by_step
                || artifacts::is_blocked(table, self.function, inst)
            {
                self.lists.kept.push(item);
                return Ok(());
            }
        }
        if item.depth >= MAX_DEPTH { Err(Refusal::Cycle) } else { self.take_step(item, step) }
    }

    #[inline]
    fn note(&mut self, Item { inst, depth, .. }: Item, step: Step) {
        log::trace!("{step}: {}", self.function.inst_to_string(inst));
        if let Some(trace) = &mut self.lists.trace {
            trace.push(TakenStep { depth, query: Query::of(self.function, inst), step });
        }
    }

    #[inline(never)]
    fn take_step(&mut self, item: Item, step: Step) -> Result<(), Refusal> {
        self.note(item, step);
        let Item { inst, depth, .. } = item;
        if self.function.opcode(inst) == G_PHI {
            // What converts an input may fold once the walk has reached its definition.
            self.function.incoming_blocks(inst).iter().for_each(|&block| self.marks.add_block(block));
        }
        let first_new = self.function.inst_capacity();
        let first_branch = is_terminator(self.function, inst)
            .then(|| self.scratch.ends.of(self.function, self.function.block_of(inst)))
            .filter(|&first| first != InsertPoint::Before(inst));
        let mut folder = Folder(self.table);
        let mut x = Expander::new(self.function, inst, &mut folder, self.convention, self.scratch, step);
        let op = x.operation(inst);
        self.origin.get_or_insert((op.opcode, op.types));
        let outcome = expand(&mut x, &op, step).and_then(|mut replacement| {
            // Expansions and libraries are free to hand a signalling NaN on. Reducing one lane is no arithmetic.
            if x.function().settings().quiets_nans
                && matches!(step, Step::Lower | Step::Libcall | Step::Custom(_))
                && op.info.is_float_arithmetic()
                && op.opcode != G_FCANONICALIZE
                && (op.types[1].is_vector() || !REDUCTIONS.into_iter().any(|opcode| opcode == op.opcode))
            {
                x.quiet_results(&op, &mut replacement);
            }
            x.commit(&op, replacement)
        });
        match outcome {
            Ok(outcome) => self.enqueue(Item { depth: depth + 1, ..item }, &op.inputs, first_new, outcome),
            Err(_) => self.discard_step(inst, first_new),
        }
        if let Some(at) = first_branch {
            self.move_above_branches(first_new, at);
        }
        self.scratch.loops.clear();
        self.scratch.inputs = op.inputs;
        outcome.map(|_| ())
    }

    /// Only a branch may follow a branch, so what was built for a later one goes before the first.
    #[cold]
    fn move_above_branches(&mut self, first_new: usize, at: InsertPoint) {
        let function = &mut *self.function;
        for inst in (first_new..function.inst_capacity()).map(Inst::new) {
            let is_here = function.is_live(inst) && function.block_of(inst) == function.block_at(at);
            if is_here && !is_terminator(function, inst) {
                function.move_inst(inst, at);
            }
        }
    }

    /// Puts what was built for `old` on the pending list, with `old` itself if it was changed in place.
    #[inline]
    fn enqueue(&mut self, old: Item, old_inputs: &[Reg], first_new: usize, outcome: Outcome) {
        let Worklists { pending, maybe_dead, .. } = self.lists;
        let end = self.function.inst_capacity();
        let position_of_old = match outcome {
            Outcome::Replaced => None,
            Outcome::Updated { first_after } => Some(first_after),
        };
        if position_of_old == Some(end) {
            pending.push(old);
        }
        for index in (first_new..end).rev() {
            pending.push(Item { inst: Inst::new(index), ..old });
            if position_of_old == Some(index) {
                pending.push(old);
            }
        }
        maybe_dead.extend(old_inputs.iter().filter_map(|&input| self.function.def(input)));
        (first_new..end).for_each(|index| maybe_dead.push(Inst::new(index)));
    }

    /// Erases what a step on `inst` built before it was refused.
    fn discard_step(&mut self, inst: Inst, first_new: usize) {
        Journal::of_mut(self.function).take_misuse();
        self.erase_unused_since(first_new);
        while let Some(built) = self.scratch.loops.pop() {
            built.undo(self.function, inst);
            self.erase_unused_since(first_new);
        }
    }

    fn erase_unused_since(&mut self, first_new: usize) {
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
    fn error(&self, item: Item, refusal: Refusal) -> Box<LegalizeError> {
        let query = Query::of(self.function, item.inst);
        let (opcode, types) = self.origin.unwrap_or((query.opcode, query.types.0));
        // No expansion more than quadruples a width.
        let is_near_limit = types.iter().any(|ty| ty.element_bits() > Llt::MAX_SCALAR_BITS / 4);
        Box::new(LegalizeError {
            function: self.function.name().into(),
            instruction: self.function.inst_to_string(item.inst),
            query,
            origin: Query::new(opcode, types),
            origin_inst: item.origin,
            refusal: match refusal {
                Refusal::IllTyped(_) if is_near_limit => {
                    Refusal::Because("it needs a scalar beyond the widest")
                }
                refusal => refusal,
            },
        })
    }
}

fn expand(x: &mut Expander<'_>, op: &Operation, step: Step) -> Expansion {
    match step {
        // No scalar is as wide as the longest vectors.
        Step::Bitcast(0, ty) if !ty.is_valid() && op.ty().is_vector() => lower::lower(x, op),
        _ if !step.fits(&Query::new(op.opcode, op.types)) => x.inapplicable(),
        Step::Custom(_) | Step::NarrowScalar(..) | Step::FewerElements(..) | Step::Lower
            if op.opcode == G_STORE && x.access(op).trap.is_some() && x.access(op).ty.bytes() > 1 =>
        {
            lower::probe_store(x, op)
        }
        Step::Custom(custom) => (custom.expand)(x, op),
        _ if op.types.iter().any(|&ty| x.table().is_special_pointer(ty)) && x.convention().is_ok() => {
            Err(Refusal::OutOfScope("pointers into special address spaces"))
        }
        Step::Unsupported if op.has_x87_floats() => Err(Refusal::X87),
        Step::Unsupported if op.opcode == G_VSCALE => Err(Refusal::OutOfScope("scalable vectors")),
        Step::WidenScalar(index, ty) => widen::widen(x, op, index, ty),
        Step::NarrowScalar(index, ty) => narrow::narrow(x, op, index, ty),
        Step::FewerElements(_, ty) => elements::fewer(x, op, ty.lanes()),
        Step::MoreElements(_, ty) => elements::more(x, op, ty.lanes()),
        Step::Bitcast(index, ty) => bitcast::bitcast(x, op, index, ty),
        Step::Lower => lower::lower(x, op),
        Step::Libcall => libcall::libcall(x, op),
        Step::Legal | Step::Unsupported => Err(Refusal::Unsupported),
    }
}
