//! What a loop computes alike each time round is computed once before it. In LLVM's form, llc does that later.

use super::{code, instances};
use crate::routine::{Routine, require, wait_for};
use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::cell::OnceCell;
use core::iter::successors;
use gmir_combine::{Access, CombinerHelper, Effects, Hints, Reach, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Block, InsertPoint, Inst, MemFlags, MemOperand, Properties, Reg};
use smallvec::SmallVec;

/// With more values than this live round a loop, one more is likely to be kept in memory.
const REGISTERS: usize = 9;
/// How many instructions leave in one rewrite.
const MAX_HOISTED: usize = 32;

pub(super) const HOIST_INVARIANTS: Routine = Routine {
    name: "hoist_invariants",
    shapes: &[Shape::new(G_BR).when(Hints::ENTERS_LOOP)],
    combine: hoist_invariants,
    instance: instances::invariants,
};

/// What is saved by not doing an instruction each time round.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Gain {
    /// Nothing, since it merges with its user.
    None,
    /// Enough to be worth a register, if one is free.
    Some,
    /// More than reloading its result costs.
    Much,
}

/// A loop that is entered only from `entry`.
struct Loop<'a, 'h> {
    helper: &'a CombinerHelper<'h>,
    entry: Block,
    header: Block,
    /// What may write memory in it, unless it is too large to say.
    writers: OnceCell<Option<Vec<Inst>>>,
}

/// What is to leave a loop.
#[derive(Default)]
struct Plan {
    /// The invariant instructions in order, and whether each is to move.
    invariants: SmallVec<[(Inst, bool); MAX_HOISTED]>,
    /// The loads that cannot fault, and that the loop might not have come to.
    speculated: SmallVec<[Inst; 4]>,
}

fn hoist_invariants(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    require(!function.is_localized() && !function.is_legalized())?;
    // Rules find more within the loop, and inner loops may yet bring something out.
    helper.retry_later();
    wait_for(helper, helper.is_sweep_over())?;
    let entry = function.block_of(root);
    let first_branch = function.terminators_reversed(entry).last()?;
    let mut headers = function.successors(entry).iter();
    let Plan { invariants, speculated } =
        headers.find_map(|&header| Loop::new(helper, entry, header)?.plan())?;

    helper.set_insert_point(InsertPoint::Before(first_branch));
    for load in speculated {
        let function = helper.function();
        let (opcode, result, address) =
            (function.opcode(load), function.results(load)[0], function.inputs(load)[0]);
        // Its other promises may hold only where it stood.
        let access = [MemOperand::load(function.memory_operands(load)[0].ty)
            .aligned(1)
            .with(MemFlags::DEREFERENCEABLE)];
        let address = if helper.is_frozen(address) { address } else { helper.freeze(address) };
        let ty = helper.ty(result);
        let value = helper.build(gmir_builder::Request::new(opcode, &[ty], &[address]).accesses(&access))[0];
        helper.replace(result, value);
    }
    invariants
        .iter()
        .filter(|(_, moves)| *moves)
        .for_each(|&(inst, _)| _ = helper.move_before(inst, first_branch));
    Some(())
}

impl<'a, 'h> Loop<'a, 'h> {
    fn new(helper: &'a CombinerHelper<'h>, entry: Block, header: Block) -> Option<Self> {
        let (function, loops) = (helper.function(), helper.loops());
        require(loops.header(header) == Some(header) && !loops.is_irreducible(header))?;
        require(loops.header(entry) == loops.parent(header) && !function.label(header).is_pinned)?;
        let is_latch = |from| helper.take_step() && helper.dominators().dominates(header, from);
        require(function.predecessors(header).iter().all(|&from| from == entry || is_latch(from)))?;
        Some(Self { helper, entry, header, writers: OnceCell::new() })
    }

    /// The blocks that run exactly once each time round, in order.
    fn spine(&self) -> Option<SmallVec<[Block; 8]>> {
        let (function, dominators) = (self.helper.function(), self.helper.dominators());
        let latches =
            || function.predecessors(self.header).iter().copied().filter(|&from| from != self.entry);
        let is_always_run = |&block: &Block| {
            latches().all(|latch| self.helper.take_step() && dominators.dominates(block, latch))
        };
        let mut spine: SmallVec<[Block; 8]> =
            successors(latches().next(), |&block| dominators.immediate_dominator(block))
                .take_while(|&block| {
                    self.helper.take_step() && self.helper.loops().contains(self.header, block)
                })
                .filter(|&block| self.helper.loops().header(block) == Some(self.header))
                .filter(is_always_run)
                .collect();
        spine.reverse();
        (spine.first() == Some(&self.header)).then_some(spine)
    }

    fn is_outside(&self, reg: Reg) -> bool {
        self.helper.is_available(reg, InsertPoint::End(self.entry))
    }

    fn plan(&self) -> Option<Plan> {
        let (function, spine, mut plan) = (self.helper.function(), self.spine()?, Plan::default());
        let insts =
            || spine.iter().flat_map(|&block| code(function, block)).take_while(|_| self.helper.take_step());
        let (free, mut taken) = (OnceCell::new(), 0);
        // Whether whatever enters the loop comes this far.
        let mut is_certain = function.successors(self.entry).len() == 1;
        for inst in insts() {
            let is_invariant = |&input: &Reg| {
                self.is_outside(input)
                    || plan.invariants.iter().any(|&(earlier, _)| function.def(input) == Some(earlier))
            };
            if plan.invariants.len() < MAX_HOISTED
                && let Some(gain) = self.gain(inst)
                && function.inputs(inst).iter().all(is_invariant)
            {
                let pays = gain == Gain::Much
                    || gain == Gain::Some && taken < *free.get_or_init(|| self.free_registers(insts()));
                taken += usize::from(self.consider(&mut plan, inst, is_certain, pays));
            }
            is_certain &= !function.has(inst, Properties::EFFECTS | Properties::TERMINATOR)
                && function.memory_operands(inst).iter().all(MemOperand::is_simple);
        }
        for position in (0..plan.invariants.len()).rev() {
            if let (inst, true) = plan.invariants[position] {
                plan.move_inputs_of(self.helper, inst);
            }
        }
        (!plan.speculated.is_empty() || plan.invariants.iter().any(|(_, moves)| *moves)).then_some(plan)
    }

    /// Adds `inst`, whose inputs are invariant, to `plan` as far as is safe, and says whether it is to leave.
    fn consider(&self, plan: &mut Plan, inst: Inst, is_certain: bool, pays: bool) -> bool {
        let function = self.helper.function();
        let inputs = function.inputs(inst);
        let is_safe = match function.memory_operands(inst) {
            [_] if !pays || !self.is_unchanged(inst) => false,
            [access] if !is_certain && access.flags.contains(MemFlags::DEREFERENCEABLE) => {
                // A new load is built at once, so its address must have left before.
                if self.is_outside(inputs[0]) {
                    plan.speculated.push(inst)
                } else {
                    plan.move_inputs_of(self.helper, inst)
                }
                return true;
            }
            [_] => is_certain,
            _ if function.has(inst, Properties::PARTIAL) => {
                is_certain
                    || function
                        .constant(inputs[1])
                        .is_some_and(|divisor| !divisor.is_zero() && !divisor.is_all_ones())
            }
            _ => true,
        };
        plan.invariants.extend(is_safe.then_some((inst, pays)));
        is_safe && pays
    }

    /// It is `None` for what cannot move at all.
    fn gain(&self, inst: Inst) -> Option<Gain> {
        let function = self.helper.function();
        let is_offset = || function.constant(function.inputs(inst)[1]).is_some();
        Some(match function.opcode(inst) {
            G_LOAD | G_ZEXTLOAD | G_SEXTLOAD => Gain::Some,
            _ if function.has(inst, Properties::IMPURE) => return None,
            // Another round may have another rounding mode.
            _ if !function.settings().has_default_floats()
                && function.info(inst).uses_float_environment() =>
            {
                return None;
            }
            G_ICMP | G_FCMP | G_TRUNC | G_ANYEXT | G_FREEZE | G_BITCAST | G_INTTOPTR | G_PTRTOINT | COPY => {
                Gain::None
            }
            G_CONSTANT | G_FCONSTANT | G_IMPLICIT_DEF | G_FRAME_INDEX | G_GLOBAL_VALUE | G_JUMP_TABLE => {
                Gain::None
            }
            G_PTR_ADD if is_offset() => Gain::None,
            G_SDIV | G_UDIV | G_SREM | G_UREM | G_FDIV | G_FREM | G_FSQRT => Gain::Much,
            _ if function.has(inst, Properties::STRUCTURAL) => return None,
            _ => Gain::Some,
        })
    }

    /// A call leaves none.
    fn free_registers(&self, insts: impl Iterator<Item = Inst>) -> usize {
        let (function, mut held) = (self.helper.function(), SmallVec::<[Reg; REGISTERS]>::new());
        for inst in insts {
            let is_phi = function.opcode(inst) == G_PHI;
            let is_held = |&reg: &Reg| {
                is_phi
                    || function.def(reg).is_some_and(|def| {
                        function.opcode(def) == G_PARAMS || !function.inputs(def).is_empty()
                    }) && self.is_outside(reg)
            };
            let carried = if function.block_of(inst) == self.header { function.results(inst) } else { &[] };
            for reg in if is_phi { carried } else { function.inputs(inst) }.iter().copied().filter(is_held) {
                held.extend((!held.contains(&reg)).then_some(reg));
            }
            if held.len() >= REGISTERS || function.opcode(inst) == G_CALL {
                return 0;
            }
        }
        REGISTERS - held.len()
    }

    fn is_unchanged(&self, load: Inst) -> bool {
        let function = self.helper.function();
        let Some(access) = Access::read_by(function, load) else { return false };
        let leaves_alone = |&inst: &Inst| self.helper.take_step() && !self.helper.may_change(inst, &access);
        let is_invariant = function.memory_operands(load)[0].flags.contains(MemFlags::INVARIANT);
        is_invariant && !access.address.is_on_stack(function)
            || self
                .writers
                .get_or_init(|| self.find_writers())
                .as_ref()
                .is_some_and(|all| all.iter().all(leaves_alone))
    }

    fn find_writers(&self) -> Option<Vec<Inst>> {
        let (function, mut writers) = (self.helper.function(), Vec::new());
        let (mut pending, mut seen) = (Vec::from([self.header]), BTreeSet::from([self.header, self.entry]));
        while let Some(block) = pending.pop() {
            for inst in code(function, block) {
                require(self.helper.take_step())?;
                writers
                    .extend((!matches!(Effects::of(function, inst).writes, Reach::Nothing)).then_some(inst));
            }
            pending.extend(function.predecessors(block).iter().filter(|&&from| seen.insert(from)));
        }
        Some(writers)
    }
}

impl Plan {
    fn move_inputs_of(&mut self, helper: &CombinerHelper<'_>, user: Inst) {
        let function = helper.function();
        for (inst, moves) in &mut self.invariants {
            *moves |= function.inputs(user).iter().any(|&input| function.def(input) == Some(*inst));
        }
    }
}
