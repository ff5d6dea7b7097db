//! The places where nothing may be put.
//!
//! Physical registers are live from the first copy of an argument to its call or return, and from the start of a
//! function or the end of a call to the last copy out of them. An instruction that stands there must not become a
//! call, a loop, or anything that needs a particular register. And what follows a `G_INVOKE_REGION_START` has not
//! run when its call unwinds.

use alloc::collections::BTreeSet;
use core::iter::successors;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Block, EntityRef, Function, InsertPoint, Inst, Properties};
use smallvec::{SmallVec, smallvec};

/// The `G_INVOKE_REGION_START` of `block`, if it ends in a call that may unwind to a landing pad.
pub fn invoke_region_start(function: &Function, block: Block) -> Option<Inst> {
    function.successors(block).iter().find(|&&successor| function.label(successor).is_pinned)?;
    function.insts_reversed(block).find(|&inst| function.opcode(inst) == G_INVOKE_REGION_START)
}

/// Moves the computing of arguments out of the call sequences of a block, so that rules may rewrite it into anything.
#[derive(Clone, Copy, Debug, Default)]
pub struct ArgumentHoister {
    is_inside: bool,
}

impl ArgumentHoister {
    /// Takes the block's next instruction that has effects, and says whether anything has been moved before it.
    #[inline]
    pub fn meet(&mut self, function: &mut Function, inst: Inst) -> bool {
        match function.opcode(inst) {
            G_INVOKE_REGION_START | CALL_FRAME_SETUP | COPY_TO_PHYSICAL if !self.is_inside => {
                self.is_inside = true;
                return function.signature().is_none() && hoist_arguments(function, inst);
            }
            TARGET | CALL_FRAME_DESTROY => self.is_inside = false,
            _ => {}
        }
        false
    }
}

fn hoist_arguments(function: &mut Function, start: Inst) -> bool {
    let (mut next, mut has_moved) = (function.next_inst(start), false);
    while let Some(inst) = next.filter(|&inst| !matches!(function.opcode(inst), TARGET | CALL_FRAME_DESTROY))
    {
        next = function.next_inst(inst);
        // A constant needs no register but its own, and the localizer wants it here.
        if can_move(function, inst) && !function.inputs(inst).is_empty() {
            has_moved |= hoist(function, inst, start).is_ok();
        }
    }
    has_moved
}

#[inline]
fn can_move(function: &Function, inst: Inst) -> bool {
    !function.has(inst, Properties::IMPURE)
}

/// What an instruction does to physical registers other than the stack pointer.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Reads,
    Writes,
    OpensFrame,
    ClosesFrame,
    OtherTarget,
    None,
}

fn role(function: &Function, stack_pointer: Option<&str>, inst: Inst) -> Role {
    match (function.opcode(inst), function[inst].attr()) {
        (_, Attr::Operand(register)) if Some(&function[register]) == stack_pointer => Role::None,
        (COPY_FROM_PHYSICAL, _) => Role::Reads,
        (COPY_TO_PHYSICAL, _) => Role::Writes,
        (CALL_FRAME_SETUP, _) => Role::OpensFrame,
        (CALL_FRAME_DESTROY, _) => Role::ClosesFrame,
        (TARGET | EH_LABEL, _) => Role::OtherTarget,
        _ => Role::None,
    }
}

/// The instruction stands inside a call sequence, and cannot be moved out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stuck;

/// Frees instructions of one function from live physical registers, in the order of their blocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct CallSequences {
    /// Instructions and blocks from these indices on have been built in places that were freed.
    first_new_inst: usize,
    first_new_block: usize,
    last_search: Option<Search>,
}

/// What a search backward found, so that the next need not pass over the same instructions.
#[derive(Clone, Copy, Debug)]
struct Search {
    from: Inst,
    start: Inst,
    has_passed_target: bool,
}

impl CallSequences {
    /// The sequences of `function`, as it stands before a pass builds anything.
    pub fn of(function: &Function) -> Self {
        Self {
            first_new_inst: function.inst_capacity(),
            first_new_block: function.block_capacity(),
            last_search: None,
        }
    }

    /// Rearranges the block so that no physical register is live where `inst` stands, the stack pointer aside.
    pub fn leave(
        &mut self,
        function: &mut Function,
        inst: Inst,
        stack_pointer: Option<&str>,
    ) -> Result<(), Stuck> {
        let (mut start, mut has_passed_target) = (None, false);
        let mut follows_new_work = function.block_of(inst).index() >= self.first_new_block;
        for earlier in successors(function.previous_inst(inst), |&inst| function.previous_inst(inst)) {
            if let Some(known) = self.last_search.filter(|known| known.from == earlier && !has_passed_target)
                && function.block_of(known.start) == function.block_of(earlier)
                && !function.precedes(earlier, known.start)
            {
                (start, has_passed_target) = (Some(known.start), known.has_passed_target);
                break;
            }
            match role(function, stack_pointer, earlier) {
                Role::Writes if !has_passed_target => start = Some(earlier),
                Role::OtherTarget => has_passed_target = true,
                Role::OpensFrame => {
                    start = Some(earlier);
                    break;
                }
                Role::ClosesFrame => {
                    follows_new_work = earlier.index() >= self.first_new_inst;
                    break;
                }
                _ => {}
            }
        }
        if let Some(start) = start {
            // What was passed may be the call itself, which need not return.
            if has_passed_target && function.has(inst, Properties::PARTIAL) {
                return Err(Stuck);
            }
            let next = function.next_inst(inst);
            hoist(function, inst, start)?;
            let from = next.and_then(|next| function.previous_inst(next));
            self.last_search = from.map(|from| Search { from, start, has_passed_target });
            return Ok(());
        }
        // The last call or loop that was built here has had the copies ahead of it fetched already.
        let mut next = function.next_inst(inst).filter(|_| has_passed_target || !follows_new_work);
        while let Some(later) = next {
            next = function.next_inst(later);
            match role(function, stack_pointer, later) {
                Role::Reads => function.move_inst(later, InsertPoint::Before(inst)),
                Role::None => {}
                _ => break,
            }
        }
        Ok(())
    }
}

/// Moves `inst` before `start`, with all that it needs from between them, if all of that is pure.
fn hoist(function: &mut Function, inst: Inst, start: Inst) -> Result<(), Stuck> {
    let is_between =
        |&def: &Inst| function.block_of(def) == function.block_of(start) && !function.precedes(def, start);
    let (mut moving, mut seen): (SmallVec<[Inst; 8]>, _) = (smallvec![inst], BTreeSet::new());
    let mut visited = 0;
    while let Some(&user) = moving.get(visited) {
        if !can_move(function, user) {
            return Err(Stuck);
        }
        let defs = function.inputs(user).iter().filter_map(|&input| function.def(input));
        moving.extend(defs.filter(is_between).filter(|&def| seen.insert(def)));
        visited += 1;
    }
    moving.sort_unstable_by(|&first, &second| {
        function.precedes(second, first).cmp(&function.precedes(first, second))
    });
    moving.into_iter().for_each(|inst| function.move_inst(inst, InsertPoint::Before(start)));
    Ok(())
}
