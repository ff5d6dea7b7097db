//! Keeping calls and branches away from live physical registers.
//!
//! In LLVM's form those are live in two kinds of place: from the first copy of an argument to its call or
//! return, and from the start of a function or the end of a call to the last copy out of them.

use crate::{CallingConvention, Expander, Operation, Refusal};
use alloc::collections::BTreeSet;
use core::iter::successors;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, EntityRef, Function, InsertPoint, Inst, Properties};
use smallvec::{SmallVec, smallvec};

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

fn role(function: &Function, convention: Option<&dyn CallingConvention>, inst: Inst) -> Role {
    let (Attr::Operand(text) | Attr::Verbatim(text)) = function[inst].attr() else { return Role::None };
    let text = &function[text];
    match (function.opcode(inst), convention) {
        (_, Some(convention)) if text == convention.stack_pointer() => Role::None,
        (COPY_FROM_PHYSICAL, _) => Role::Reads,
        (COPY_TO_PHYSICAL, _) => Role::Writes,
        (CALL_FRAME_SETUP, _) => Role::OpensFrame,
        (CALL_FRAME_DESTROY, _) => Role::ClosesFrame,
        (TARGET | EH_LABEL, _) => Role::OtherTarget,
        _ => Role::None,
    }
}

/// What a search backward found, so that the next need not pass over the same instructions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sequence {
    /// Where the search began.
    from: Inst,
    start: Inst,
    has_passed_target: bool,
}

impl Expander<'_> {
    /// Rearranges the block so that no physical register is live where `op` stands.
    ///
    /// An expansion that calls a routine or splits the block does this before it builds anything.
    pub fn leave_call_sequence(&mut self, op: &Operation) -> Result<(), Refusal> {
        let (convention, first_own_inst) = (self.convention, self.scratch.first_own_inst);
        let is_in_own_block = self.function().block_of(op.inst).index() >= self.scratch.first_own_block;
        let known = self.scratch.sequence;
        let function = self.function_mut();
        if function.signature().is_some() {
            return Ok(());
        }

        let (mut start, mut has_passed_target, mut follows_own_work) = (None, false, is_in_own_block);
        for inst in successors(function.previous_inst(op.inst), |&inst| function.previous_inst(inst)) {
            if let Some(known) = known.filter(|known| known.from == inst && !has_passed_target)
                && function.block_of(known.start) == function.block_of(inst)
                && !function.precedes(inst, known.start)
            {
                (start, has_passed_target) = (Some(known.start), known.has_passed_target);
                break;
            }
            match role(function, convention, inst) {
                Role::Writes if !has_passed_target => start = Some(inst),
                Role::OtherTarget => has_passed_target = true,
                Role::OpensFrame => {
                    start = Some(inst);
                    break;
                }
                Role::ClosesFrame => {
                    follows_own_work = inst.index() >= first_own_inst;
                    break;
                }
                _ => {}
            }
        }
        if let Some(start) = start {
            // What was passed may be the call itself, which need not return.
            if has_passed_target && op.info.has(Properties::PARTIAL) {
                return Err(STUCK);
            }
            let next = function.next_inst(op.inst);
            hoist(function, op.inst, start)?;
            let from = next.and_then(|next| function.previous_inst(next));
            self.scratch.sequence = from.map(|from| Sequence { from, start, has_passed_target });
            return Ok(());
        }

        // The last call or loop that was built here has had the copies ahead of it fetched already.
        let mut next = function.next_inst(op.inst).filter(|_| has_passed_target || !follows_own_work);
        while let Some(inst) = next {
            next = function.next_inst(inst);
            match role(function, convention, inst) {
                Role::Reads => function.move_inst(inst, InsertPoint::Before(op.inst)),
                Role::None => {}
                _ => break,
            }
        }
        Ok(())
    }
}

const STUCK: Refusal = Refusal::Because("it stands inside a call sequence, and cannot be moved out");

/// Moves `inst` before `start`, with all that it needs from between them, if all of that is pure.
fn hoist(function: &mut Function, inst: Inst, start: Inst) -> Result<(), Refusal> {
    let is_between =
        |&def: &Inst| function.block_of(def) == function.block_of(start) && !function.precedes(def, start);
    let (mut moving, mut seen): (SmallVec<[Inst; 8]>, _) = (smallvec![inst], BTreeSet::new());
    let mut visited = 0;
    while let Some(&user) = moving.get(visited) {
        if !function.info(user).is_pure() {
            return Err(STUCK);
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
