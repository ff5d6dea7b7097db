//! Runs functions on an [`Engine`]. The interpreter, the tester and the prover all go through here.
//!
//! Every instruction runs under a *guard*: the condition under which control reaches it. On concrete values
//! the guard is always true and each branch goes one way. On formulas a branch goes both ways; blocks then run
//! once each, in reverse post-order, under the union of their edges' guards.

mod calls;
mod environment;
mod libcall;
mod library;
mod lock_free;
mod masked_atomic;
mod memory;
mod objects;
mod registers;
mod traps;

use crate::object::Object;
use gmir_ir::domain::DomainBits;
pub(crate) use traps::{ALWAYS_MISSING, Traps};

use crate::code::{Action, Code, Statement};
use crate::convention::Register;
use crate::engine::{AddressMap, Engine, Lanes};
use crate::interface::Interface;
use crate::{Program, Reason, Stop};
use gmir_ir::domain::{Bits, Lane, Term};
use gmir_ir::meaning::{Attribute, Evaluator, Instruction};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Block, BooleanContent, DataModel, Flags, Int, Llt, Opcode, OpcodeInfo, Properties, Reg};
use smallvec::SmallVec;
use std::ops::Range;

/// The opcodes that have no meaning, because it lies in something that gmir does not model.
pub const WITHOUT_MEANING: &[Opcode] = &[
    ERASED,
    TARGET_BRANCH,
    G_PTRAUTH_GLOBAL_VALUE,
    G_VSCALE,
    G_VASTART,
    G_READ_REGISTER,
    G_WRITE_REGISTER,
    G_INTRINSIC,
    G_INTRINSIC_W_SIDE_EFFECTS,
    G_INTRINSIC_CONVERGENT,
    G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS,
];

/// The flags that let an instruction round differently.
pub(crate) const RELAXING: Flags = Flags::REASSOC.union(Flags::CONTRACT).union(Flags::ARCP).union(Flags::AFN);

/// Frames may hold this many lanes in all, and be this many deep.
const MAX_LANES: usize = 1 << 24;
const MAX_DEPTH: usize = 1 << 16;

type Result<T = ()> = std::result::Result<T, Reason>;

/// Values on their way out of a function, each with its register in LLVM's form.
pub(crate) type Returned = SmallVec<[(Option<Register>, Lanes); 2]>;

/// What lies outside the running function.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub(crate) program: &'a Program<'a>,
    /// Memory that the embedder provides, in order of address.
    pub(crate) mapped: &'a [Object],
    /// Whether every address outside the stack is valid, and every unknown function can be called.
    pub(crate) is_open: bool,
    /// Whether, if so, an access that may trap does so only near null.
    pub(crate) has_all_memory: bool,
}

/// How a run ended.
pub(crate) struct Exit {
    pub(crate) results: Returned,
    /// When it trapped instead.
    pub(crate) traps: Traps,
}

struct Frame<'a> {
    code: &'a Code<'a>,
    /// The index of the running step.
    position: usize,
    /// Where the frame starts in the machine's lanes and objects.
    lanes: usize,
    objects: usize,
    /// The guard and the stack pointer on entry.
    guard: Term,
    stack_pointer: Term,
    /// The blocks that control has reached but which have not run: each one's first step, and its guard.
    pending: SmallVec<[(usize, Term); 2]>,
    returned: Option<Returned>,
}

pub(crate) struct Machine<'a> {
    engine: &'a dyn Engine,
    surroundings: Surroundings<'a>,
    model: DataModel,
    map: AddressMap,
    evaluator: Evaluator,
    guard: Term,
    traps: Traps,
    /// The code of the trap that has ended the run on every path.
    trap_code: Option<u32>,
    /// The function that a run starts in.
    root: &'a Code<'a>,
    frame: Frame<'a>,
    callers: Vec<Frame<'a>>,
    lanes: Vec<Lane>,
    /// Every frame's stack objects and jump tables, in order of address.
    objects: Vec<Object>,
    /// The arguments of the `G_CALL` being made.
    arguments: Vec<Lanes>,
    /// The physical registers that hold something, each with the guard under which it was written.
    physical: Vec<(Register, Term, Lanes)>,
    stack_pointer: Term,
    /// The end of the arguments that came from outside on the stack.
    stack_top: u64,
    /// The size of the stack arguments of the call being made.
    outgoing: u32,
    rounds_to_nearest: bool,
    step_limit: u64,
    steps: u64,
    /// Whether an instruction ran that is free to round differently.
    pub(crate) was_relaxed: bool,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(engine: &'a dyn Engine, surroundings: Surroundings<'a>, code: &'a Code<'a>) -> Self {
        let model = *code.function.data_model();
        Self {
            engine,
            surroundings,
            model,
            map: AddressMap { pointer_bits: model.pointer_bits },
            evaluator: Evaluator::default(),
            guard: Term::TRUE,
            traps: Traps::NONE,
            trap_code: None,
            root: code,
            frame: Frame::new(code),
            callers: Vec::new(),
            lanes: Vec::new(),
            objects: Vec::new(),
            arguments: Vec::new(),
            physical: Vec::new(),
            stack_pointer: Term::FALSE,
            stack_top: 0,
            outgoing: 0,
            rounds_to_nearest: true,
            step_limit: 0,
            steps: 0,
            was_relaxed: false,
        }
    }

    /// Runs the function from the start. It may be run again, and keeps its storage for that.
    pub(crate) fn run(
        &mut self,
        interface: &Interface,
        arguments: impl Iterator<Item = Lanes>,
        step_limit: u64,
    ) -> std::result::Result<Exit, Stop> {
        self.frame = Frame::new(self.root);
        self.callers.clear();
        self.lanes.clear();
        self.objects.clear();
        self.physical.clear();
        self.arguments.clear();
        self.arguments.extend(arguments);
        (self.step_limit, self.steps, self.traps, self.trap_code) = (step_limit, 0, Traps::NONE, None);
        (self.was_relaxed, self.rounds_to_nearest) = (false, true);
        self.set_guard(Term::TRUE);
        (self.stack_top, self.outgoing) = (self.map.stack().end, 0);
        self.stack_pointer = self.address(self.stack_top).term();
        let results = self.call_from_outside(interface).map_err(|reason| {
            let Frame { code, position, .. } = self.frame;
            let inst = code.steps.get(position).and_then(|step| step.inst);
            let instruction = inst.map(|inst| code.function.inst_to_string(inst));
            Stop { function: code.function.name().into(), instruction, reason, trap_code: self.trap_code }
        })?;
        Ok(Exit { results, traps: self.traps })
    }

    /// Runs until the outermost frame has no block left.
    fn finish(&mut self) -> Result<Returned> {
        loop {
            while self.guard != Term::FALSE {
                self.frame.position = self.frame.position.wrapping_add(1);
                let step = &self.frame.code.steps[self.frame.position];
                self.charge(step.cost.into())?;
                self.execute(step)?;
            }
            let earliest = (0..self.frame.pending.len()).min_by_key(|&index| self.frame.pending[index].0);
            if let Some((start, guard)) = earliest.map(|index| self.frame.pending.swap_remove(index)) {
                self.frame.position = start.wrapping_sub(1);
                self.set_guard(guard);
            } else if let Some(returned) = self.leave_frame()? {
                return Ok(returned);
            }
        }
    }

    fn charge(&mut self, steps: u64) -> Result {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.step_limit {
            return Err(Reason::Limit(format!("did not finish within {} steps", self.step_limit)));
        }
        Ok(())
    }

    fn execute(&mut self, step: &'a Statement<'a>) -> Result {
        if self.engine.is_crowded() {
            self.collect_terms();
        }
        match &step.action {
            Action::Compute => self.compute(step),
            Action::Generic => self.generic(step),
            Action::Nothing => Ok(()),
            Action::End => self.dead_end("control runs off the end of a block"),
            &Action::Read(register) => {
                let value = self.read_physical(register, step.result_types[0])?;
                self.set(step.results[0], &value);
                Ok(())
            }
            &Action::Write(register) => self.write_physical(register, self.get(step.inputs[0])),
            &Action::OpenCall(size) => self.open_call(size),
            &Action::CloseCall(size) => self.close_call(size),
            Action::Call(call) => self.call_in_registers(step, call),
            Action::LockFree(operation) => self.access_lock_free(operation),
            &Action::MaskedAtomic(opcode) => self.update_masked(step, opcode),
            Action::Pick => {
                let ty = step.result_types[0];
                let lanes =
                    (0..ty.lanes()).map(|_| Lane::defined(self.engine.choose(Term::TRUE, ty.element_bits())));
                self.set(step.results[0], &lanes.collect::<Lanes>());
                Ok(())
            }
            &Action::Scramble(register, width) => self.write_physical(
                register,
                [Lane::defined(self.engine.choose(Term::TRUE, width))].into_iter().collect(),
            ),
            Action::Return(registers) => self.return_registers(registers),
            Action::Unknown => Err(Reason::unsupported("gmir does not know this instruction or register")),
        }
    }

    fn compute(&mut self, step: &Statement) -> Result {
        let opcode = step.info.opcode;
        self.was_relaxed |=
            step.flags.intersects(RELAXING) || matches!(opcode, G_VECREDUCE_FADD | G_VECREDUCE_FMUL);
        if !self.rounds_to_nearest && step.info.has(Properties::EFFECTS) {
            return Err(Reason::unsupported("only rounding to nearest has a meaning"));
        }
        self.evaluator.clear();
        for &input in step.inputs {
            let reg = self.frame.code.regs[input];
            if reg.is_undef {
                self.evaluator.push_input(reg.ty, self.get(input));
            } else {
                let lanes = self.place_of(input);
                self.evaluator.push_input(reg.ty, self.lanes[lanes].iter().copied());
            }
        }
        let (flags, attribute) = (step.flags, step.attribute);
        let instruction = Instruction { flags, attribute, ..self.instruction(&step.result_types) };
        // An instruction's results lie side by side.
        let start = step.results.first().map_or(0, |&first| self.place_of(first).start);
        let lanes = evaluate(self.engine, &mut self.evaluator, step.info, &instruction)?;
        self.lanes[start..][..lanes.len()].copy_from_slice(lanes);
        for (cause, condition) in (0..).zip(self.evaluator.traps()) {
            if let Some(condition) = condition {
                self.trap_if(self.bits(condition), Some(step.attr.imm().wrapping_add(cause)))?;
            }
        }
        Ok(())
    }

    fn instruction<'r>(&self, results: &'r [Llt]) -> Instruction<'r> {
        let quiets_nans = self.frame.code.function.settings().quiets_nans;
        Instruction { model: self.model, quiets_nans, ..Instruction::new(results) }
    }

    /// Applies an opcode's meaning to scalars or vectors that are in no register.
    fn apply(
        &mut self,
        info: &OpcodeInfo,
        attribute: Attribute,
        results: &[Llt],
        inputs: &[&[Lane]],
    ) -> Result<Lanes> {
        self.evaluator.clear();
        for lanes in inputs {
            let ty = Llt::vector(lanes.len() as u32, Llt::scalar(lanes[0].bits.width()));
            self.evaluator.push_input(ty, lanes.iter().copied());
        }
        let instruction = Instruction { attribute, ..self.instruction(results) };
        evaluate(self.engine, &mut self.evaluator, info, &instruction).map(Lanes::from_slice)
    }

    fn generic(&mut self, step: &'a Statement<'a>) -> Result {
        let function = self.frame.code.function;
        match (step.info.opcode, step.attr) {
            (G_PARAMS, _) => {
                for (index, &param) in step.results.iter().enumerate() {
                    let place = self.place_of(param);
                    self.lanes[place].copy_from_slice(&self.arguments[index]);
                }
                self.arguments.clear();
                Ok(())
            }
            (G_PHI, _) => {
                let place = self.place_of(step.results[0]);
                self.lanes.copy_within(place.end..place.end + place.len(), place.start);
                Ok(())
            }
            (G_BR, Attr::Block(target)) => self.branch(step, self.bits(Term::TRUE), target),
            (G_BRCOND, Attr::Block(target)) => self.branch(step, self.condition(step)?, target),
            (G_BRJT, Attr::JumpTable(table)) => {
                let index = self.defined(self.get(step.inputs[1])[0], "branches on poison")?;
                let index = index.zext_or_trunc(index.width().max(u64::BITS));
                self.branch_among(step, index, (0..).zip(function.jump_targets(table).iter().copied()))
            }
            (G_BRINDIRECT, _) => {
                let address = self.defined(self.get(step.inputs[0])[0], "branches on poison")?;
                let successors =
                    step.inst.map_or(&[][..], |inst| function.successors(function.block_of(inst)));
                // Blocks lie further from the tables than a short entry reaches, so only its bits tell them apart.
                let width = address.width().min(8 * self.jump_entry_size() as u32);
                let key = |block| self.block_address(block) & u64::MAX >> u64::BITS.saturating_sub(width);
                let targets: Vec<_> = successors.iter().map(|&block| (key(block), block)).collect();
                self.branch_among(step, address.extract(0, width), targets.into_iter())
            }
            (G_UNREACHABLE, _) => self.dead_end("control reaches an unreachable instruction"),
            (G_RETURN, _) => {
                self.return_values(step.inputs.iter().map(|&reg| (None, self.get(reg))).collect())
            }
            (G_CALL | G_TAIL_CALL, Attr::Call(call)) => self.call_with_values(step, &function[call]),
            (G_TRAP, _) => self.trap_if(self.bits(Term::TRUE), None),
            (G_UBSANTRAP, Attr::Imm(code)) => self.trap_if(self.bits(Term::TRUE), Some(code)),
            (G_TRAP_IF, Attr::Imm(code)) => self.trap_if(self.condition(step)?, Some(code)),
            (G_READCYCLECOUNTER | G_READSTEADYCOUNTER, _) => {
                self.define(step.results[0], self.bits(Term::TRUE).choose(step.result_types[0].bits()))
            }
            (G_FRAME_INDEX | G_GLOBAL_VALUE | G_BLOCK_ADDR | G_JUMP_TABLE, _) => self.take_address(step),
            (G_CONSTANT_POOL, Attr::Operand(entry)) => self.take_pool_address(step, &function[entry]),
            (opcode @ (LIFETIME_START | LIFETIME_END), Attr::StackSlot(slot)) => {
                self.mark_lifetime(slot, opcode == LIFETIME_START);
                Ok(())
            }
            (G_DYN_STACKALLOC | G_STACKSAVE | G_STACKRESTORE, _) => self.use_stack(step),
            (G_GET_FPENV | G_SET_FPENV | G_RESET_FPENV | G_GET_FPMODE | G_SET_FPMODE | G_RESET_FPMODE, _)
            | (G_GET_ROUNDING | G_SET_ROUNDING, _) => self.use_environment(step),
            _ => self.use_memory(step),
        }
    }

    /// Whether the boolean that a branch or a guard tests is true.
    fn condition(&self, step: &Statement) -> Result<Bits<'a>> {
        let value = self.defined(self.get(step.inputs[0])[0], "branches on poison")?;
        let is_true = value.is(if self.model.scalar_booleans == BooleanContent::ZeroOrOne { 1 } else { -1 });
        self.forbid(!is_true & !value.is(0), "branches on a boolean that is neither false nor true")?;
        Ok(is_true)
    }

    /// Sends control to `target` where `condition` holds, and lets it go on elsewhere.
    fn branch(&mut self, step: &Statement, condition: Bits<'a>, target: Block) -> Result {
        let condition =
            self.engine.concrete_value(condition.term()).map_or(condition, |value| condition.constant(value));
        let guard = self.bits(self.guard);
        let (taken, not_taken) = (guard & condition, guard & !condition);
        if let (true, Some(inst)) = (taken.is_possible(), step.inst) {
            let (code, start) = (self.frame.code, self.frame.code.starts[target]);
            if start <= self.frame.position
                && (taken.term() != self.frame.guard || !self.frame.pending.is_empty())
            {
                return Err(Reason::unsupported("it has a loop"));
            }
            self.set_guard(taken.term());
            let earlier = self.frame.pending.iter().position(|&(pending, _)| pending == start);
            for phi in code.function.phis(target) {
                let Some(value) = code.function.incoming_value(phi, code.function.block_of(inst)) else {
                    continue;
                };
                let waiting = self.place_of(code.function.results(phi)[0]).end;
                for (index, lane) in (waiting..).zip(self.get(value)) {
                    self.lanes[index] =
                        if earlier.is_some() { self.merge(lane, self.lanes[index]) } else { lane };
                }
            }
            let others = earlier.map_or(Term::FALSE, |index| self.frame.pending.swap_remove(index).1);
            self.frame.pending.push((start, (self.bits(others) | taken).term()));
        }
        self.set_guard(not_taken.term());
        Ok(())
    }

    fn branch_among(
        &mut self,
        step: &Statement,
        key: Bits<'a>,
        targets: impl Iterator<Item = (u64, Block)>,
    ) -> Result {
        let known = self.engine.concrete_value(key.term()).map(|key| key.to_u64());
        for (value, target) in targets.filter(|&(value, _)| known.is_none_or(|key| key == Some(value))) {
            self.branch(step, key.is(value), target)?;
            if self.guard == Term::FALSE {
                return Ok(());
            }
        }
        self.dead_end("branches to none of its targets")
    }

    fn dead_end(&mut self, why: &str) -> Result {
        self.forbid(self.bits(Term::TRUE), why)?;
        self.set_guard(Term::FALSE);
        Ok(())
    }

    fn collect_terms(&mut self) {
        let frames = self.callers.iter_mut().chain([&mut self.frame]).map(|frame| &mut frame.stack_pointer);
        let physical =
            self.physical.iter_mut().map(|(_, _, lanes)| lanes).chain(&mut self.arguments).flatten();
        let lanes = self.lanes.iter_mut().chain(physical).flat_map(|lane| [&mut lane.bits, &mut lane.poison]);
        self.engine.keep_only(&mut lanes.chain(frames).chain([&mut self.stack_pointer]));
    }
}

/// Small helpers for all parts of the machine.
impl<'a> Machine<'a> {
    fn bits(&self, term: Term) -> Bits<'a> {
        Bits::new(self.engine, term)
    }

    fn constant(&self, value: Int) -> Bits<'a> {
        self.bits(self.engine.constant(value))
    }

    fn address(&self, address: u64) -> Bits<'a> {
        self.constant(self.map.pointer(address))
    }

    fn set_guard(&mut self, guard: Term) {
        self.guard = guard;
        self.engine.set_guard(guard);
    }

    /// `here` under the guard, and else `elsewhere`.
    fn merge(&self, here: Lane, elsewhere: Lane) -> Lane {
        let merge =
            |here, elsewhere| self.bits(self.guard).select(self.bits(here), self.bits(elsewhere)).term();
        Lane { bits: merge(here.bits, elsewhere.bits), poison: merge(here.poison, elsewhere.poison) }
    }

    fn forbid(&self, condition: Bits, why: &str) -> Result {
        let must_stop = condition.is_possible() && self.engine.forbid(condition.term());
        if must_stop { Err(Reason::Undefined(why.into())) } else { Ok(()) }
    }

    /// The bits of a lane that must not be poison.
    fn defined(&self, lane: Lane, why: &str) -> Result<Bits<'a>> {
        self.forbid(self.bits(lane.poison), why).map(|()| self.bits(lane.bits))
    }

    /// The value of something that must be the same on every path.
    fn fixed(&self, value: Bits, what: &str) -> Result<u64> {
        let value = self
            .engine
            .concrete_value(value.term())
            .ok_or_else(|| Reason::Unsupported(format!("{what} varies")))?;
        Ok(value.to_u64().unwrap_or(u64::MAX))
    }

    fn place_of(&self, reg: Reg) -> Range<usize> {
        let reg = self.frame.code.regs[reg];
        let start = self.frame.lanes + reg.offset;
        start..start + reg.ty.lanes() as usize
    }

    /// One use of `reg`.
    fn get(&self, reg: Reg) -> Lanes {
        let info = self.frame.code.regs[reg];
        let open = |_| Lane::defined(self.engine.choose(Term::TRUE, info.ty.element_bits()));
        if info.is_undef {
            self.place_of(reg).map(open).collect()
        } else {
            self.lanes[self.place_of(reg)].into()
        }
    }

    fn set(&mut self, reg: Reg, value: &[Lane]) {
        let place = self.place_of(reg);
        self.lanes[place].copy_from_slice(value);
    }

    /// Sets a scalar or a pointer to `bits`, fitted to its width.
    fn define(&mut self, reg: Reg, bits: Bits) -> Result {
        self.set(reg, &[Lane::defined(bits.zext_or_trunc(self.frame.code.regs[reg].ty.bits()).term())]);
        Ok(())
    }
}

impl<'a> Frame<'a> {
    fn new(code: &'a Code<'a>) -> Self {
        Self {
            code,
            position: usize::MAX,
            lanes: 0,
            objects: 0,
            guard: Term::TRUE,
            stack_pointer: Term::FALSE,
            pending: SmallVec::new(),
            returned: None,
        }
    }
}

fn evaluate<'e>(
    engine: &dyn Engine,
    evaluator: &'e mut Evaluator,
    info: &OpcodeInfo,
    instruction: &Instruction,
) -> Result<&'e [Lane]> {
    let evaluated = evaluator.run(engine, info, instruction);
    let (lanes, undefined) =
        evaluated.ok_or_else(|| Reason::unsupported("it has no meaning at these types"))?;
    if undefined == Term::FALSE || !engine.forbid(undefined) {
        return Ok(lanes);
    }
    let why = match info.opcode {
        _ if info.has(Properties::OWN) => "checks poison",
        G_SDIV | G_SREM | G_SDIVREM => "divides by zero or by poison, or the quotient overflows",
        opcode if opcode.info().is_some() => "divides by zero or by poison",
        _ => "the operation is undefined for these inputs",
    };
    Err(Reason::Undefined(why.into()))
}
