//! Keeping calls and branches away from live physical registers.
//!
//! In LLVM's form those are live in two kinds of place: from the first copy of an argument to its call or
//! return, and from the start of a function or the end of a call to the last copy out of them.

use crate::{CallingConvention, Expander, Operation, Refusal};
use core::iter::successors;
use gmir_ir::opcodes::{COPY_FROM_PHYSICAL, COPY_TO_PHYSICAL, TARGET};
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
    let is_like = |model: &str| model.split(' ').next() == text.split(' ').next();
    match (function.opcode(inst), convention) {
        (_, Some(convention)) if text == convention.stack_pointer() => Role::None,
        (COPY_FROM_PHYSICAL, _) => Role::Reads,
        (COPY_TO_PHYSICAL, _) => Role::Writes,
        (TARGET, Some(convention)) if is_like(convention.frame_setup()) => Role::OpensFrame,
        (TARGET, Some(convention)) if is_like(convention.frame_destroy()) => Role::ClosesFrame,
        (TARGET, _) => Role::OtherTarget,
        _ => Role::None,
    }
}

impl Expander<'_> {
    /// Rearranges the block so that no physical register is live where `op` stands.
    ///
    /// An expansion that calls a routine or splits the block does this before it builds anything.
    pub fn leave_call_sequence(&mut self, op: &Operation) -> Result<(), Refusal> {
        let (convention, first_own_inst) = (self.convention, self.scratch.first_own_inst);
        let is_in_own_block = self.function().block_of(op.inst).index() >= self.scratch.first_own_block;
        let function = self.function_mut();
        if function.signature().is_some() {
            return Ok(());
        }

        let (mut start, mut has_passed_target, mut follows_own_work) = (None, false, is_in_own_block);
        for inst in successors(function.previous_inst(op.inst), |&inst| function.previous_inst(inst)) {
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
            let is_stuck = has_passed_target && op.info.has(Properties::PARTIAL);
            return if is_stuck { Err(STUCK) } else { hoist(function, op.inst, start) };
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
    let mut moving: SmallVec<[Inst; 8]> = smallvec![inst];
    let between = successors(function.previous_inst(inst), |&inst| function.previous_inst(inst));
    for earlier in between.take_while(|&earlier| earlier != start) {
        let is_needed =
            |user: &Inst| function.inputs(*user).iter().any(|&input| function.def(input) == Some(earlier));
        if moving.iter().any(is_needed) {
            moving.push(earlier);
        }
    }
    if !moving.iter().all(|&inst| function.info(inst).is_pure()) {
        return Err(STUCK);
    }
    moving.into_iter().rev().for_each(|inst| function.move_inst(inst, InsertPoint::Before(start)));
    Ok(())
}
