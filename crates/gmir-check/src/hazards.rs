//! What a drawn function is given besides its pattern, because rules tend to forget it: the edge of a loop through
//! the middle, and lifetime markers between accesses.

use fastrand::Rng;
use gmir_builder::MachineIRBuilder;
use gmir_ir::llt::S1;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Function, InsertPoint, Inst, Properties, Reg, Signature, StackSlot};

/// Makes a loop of two rounds of the end of a function, if that is one block. It starts at `favourite` or anywhere.
///
/// The function also returns how each result differed between the rounds, which shows bits that were chosen anew.
pub(crate) fn straddle_loop(function: &mut Function, favourite: Option<Inst>, rng: &mut Rng) {
    let insts: Vec<_> = function.all_insts().collect();
    let [_params, _outside, inside @ .., exit] = &insts[..] else { return };
    let is_straight = function.blocks().count() == 1
        && function.opcode(*exit) == G_RETURN
        && inside.iter().all(|&inst| !function.has(inst, Properties::TERMINATOR));
    let Some(&first) = rng.choice(inside).filter(|_| is_straight) else { return };
    let first = favourite.filter(|_| rng.bool()).unwrap_or(first);

    let (entry, body) = (function.block_of(first), function.split_block(first));
    let (after, mut results) = (function.split_block(*exit), function.inputs(*exit).to_vec());
    let is_repeated = |&result: &Reg| {
        function.ty(result).element().is_scalar()
            && function.def(result).is_some_and(|def| function.block_of(def) == body)
    };
    let repeated: Vec<_> = results.iter().copied().filter(is_repeated).collect();

    let mut b = MachineIRBuilder::new(function, InsertPoint::End(entry));
    let [no, yes] = [0, 1].map(|bit| b.constant(S1, bit));
    let zeros: Vec<_> = repeated.iter().map(|&result| b.constant(b.ty(result), 0)).collect();
    b.br(body);
    b.set_insert_point(InsertPoint::End(body));
    let again = b.phi(S1);
    b.add_incoming(again, yes, entry);
    b.add_incoming(again, no, body);
    for (result, zero) in repeated.into_iter().zip(zeros) {
        let earlier = b.phi(b.ty(result));
        let change = b.xor(earlier, result);
        b.add_incoming(earlier, zero, entry);
        b.add_incoming(earlier, change, body);
        results.push(change);
    }
    b.branch(again, body, after);

    let types = |regs: &[Reg]| regs.iter().map(|&reg| function.ty(reg)).collect::<Vec<_>>();
    let signature = Signature::new(types(function.params()), types(&results));
    function.set_signature(Some(signature));
    function.set_inputs(*exit, &results);
}

/// Gives some stack objects lifetimes, and starts some of those afresh before an access. No access becomes undefined.
///
/// An object that has markers already is started on entry, and otherwise left alone.
pub(crate) fn mark_lifetimes(function: &mut Function, rng: &mut Rng) {
    let those = |holds: &dyn Fn(Inst) -> bool| function.all_insts().filter(|&inst| holds(inst)).collect();
    let accesses: Vec<_> = those(&|inst| !function.memory_operands(inst).is_empty());
    let exits: Vec<_> = those(&|inst| function.opcode(inst) == G_RETURN);
    let markers: Vec<_> = those(&|inst| is_marker(function, inst));
    let Some(params) = function.all_insts().next() else { return };
    for slot in function.stack_slots() {
        let is_marked = markers.iter().any(|&marker| function[marker].attr() == Attr::StackSlot(slot));
        if !is_marked && rng.u8(..4) == 0 {
            continue;
        }
        let start = function.after(params);
        MachineIRBuilder::new(function, start).lifetime_start(slot);
        for &access in accesses.iter().filter(|_| !is_marked && rng.usize(..accesses.len().max(3)) == 0) {
            renew(&mut MachineIRBuilder::before(function, access), slot);
        }
        for &exit in exits.iter().filter(|_| !is_marked && rng.bool()) {
            MachineIRBuilder::before(function, exit).lifetime_end(slot);
        }
    }
}

fn is_marker(function: &Function, inst: Inst) -> bool {
    matches!(function.opcode(inst), LIFETIME_START | LIFETIME_END)
}

/// Ends one life of a stack object, and starts the next.
pub(crate) fn renew(b: &mut MachineIRBuilder<'_>, slot: StackSlot) {
    b.lifetime_end(slot);
    b.lifetime_start(slot);
}
