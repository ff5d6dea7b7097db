//! Long chains, in which each rewrite opens the way to the next, and facts that are used far from where they arise.

use gmir::ir::MemFlags;
use gmir::llt::{P0, S8, S16, S32};
use gmir::opcodes::{G_BRCOND, G_LOAD, G_OR, G_PHI, G_STORE, G_TRUNC, G_ZEXTLOAD};
use gmir::{Function, IntPredicate, MachineIRBuilder, MemOperand, Pass, Pipeline, Signature};

const LENGTH: i32 = 5_000;

fn combine(function: &mut Function) {
    Pipeline::new().with_passes([Pass::Combine]).run(function).unwrap();
    function.verify().unwrap();
}

fn count(function: &Function, opcode: gmir::Opcode) -> usize {
    function.all_insts().filter(|&inst| function.opcode(inst) == opcode).count()
}

#[test]
fn a_chain_of_branches_that_each_skip_a_loop_and_decide_the_next_folds_away() {
    let mut function = Function::new("chain", Signature::new([P0], [S32]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let mut value = b.constant(S32, 0);
    for step in 0..LENGTH {
        let (head, body, join) = (b.block(), b.append_block(), b.append_block());
        let skips = b.icmp(IntPredicate::Eq, value, step);
        b.branch(skips, join, body);
        b.switch_to(body);
        let loaded = b.load(S32, b.param(0), MemOperand::load(S32));
        let waits = b.icmp(IntPredicate::Eq, loaded, 0);
        b.branch(waits, body, join);
        b.switch_to(join);
        value = b.phi(S32);
        b.add_incoming(value, step + 1, head);
        b.add_incoming(value, loaded, body);
    }
    b.ret([value]);
    combine(&mut function);
    assert_eq!(gmir::check::snapshot::write(&function), format!("G_RETURN {LENGTH}(s32)"));
}

#[test]
fn many_updates_of_many_fields_leave_one_load_and_store_for_each() {
    const FIELDS: i32 = 32;
    let mut function = Function::new("fields", Signature::new([P0], [] as [gmir::Llt; 0]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    for step in 0..LENGTH {
        let offset = b.constant(gmir::llt::S64, 4 * (step % FIELDS));
        let field = b.ptr_add(b.param(0), offset);
        let old = b.load(S32, field, MemOperand::load(S32));
        let new = b.mul(old, old);
        b.store(new, field, MemOperand::store(S32));
    }
    b.ret_void();
    combine(&mut function);
    let accesses = function.all_insts().filter(|&inst| !function.memory_operands(inst).is_empty());
    assert_eq!(accesses.count(), 2 * FIELDS as usize);
}

#[test]
fn a_test_is_remembered_however_far_back_and_however_often_its_value_is_used() {
    let mut function = Function::new("twice", Signature::new([P0, S32, S32], [S32]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let (end, exit) = (b.param(1), b.append_block());
    let is_outside = b.icmp(IntPredicate::Ugt, end, b.param(2));
    let leave_if = |b: &mut MachineIRBuilder<'_>, condition| {
        let next = b.append_block();
        b.branch(condition, exit, next);
        b.switch_to(next);
        b.store(end, b.param(0), MemOperand::store(S32).with(MemFlags::VOLATILE));
    };
    leave_if(&mut b, is_outside);
    for _ in 0..LENGTH {
        let polled = b.load(S32, b.param(0), MemOperand::load(S32).with(MemFlags::VOLATILE));
        let is_done = b.icmp(IntPredicate::Eq, polled, end);
        leave_if(&mut b, is_done);
    }
    leave_if(&mut b, is_outside);
    b.ret([end]);
    b.switch_to(exit);
    b.ret([b.param(2)]);
    combine(&mut function);
    assert_eq!(count(&function, G_BRCOND), 1 + LENGTH as usize);
}

#[test]
fn a_store_is_remembered_however_far_back() {
    let mut function = Function::new("far", Signature::new([P0, S32], [S32]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    for step in 0..LENGTH {
        let field = b.ptr_add(b.param(0), 4 * step);
        b.store(b.param(1), field, MemOperand::store(S32));
    }
    let first = b.load(S32, b.param(0), MemOperand::load(S32));
    b.ret([first]);
    combine(&mut function);
    assert_eq!(count(&function, G_LOAD), 0);
}

#[test]
fn stores_merge_however_many_others_lie_between() {
    let mut function = Function::new("apart", Signature::new([P0, S32], [S32]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let [low, high] = [1, 2].map(|value: i32| b.constant(S16, value));
    b.store(low, b.param(0), MemOperand::store(S16).aligned(4));
    for step in 1..LENGTH {
        let field = b.ptr_add(b.param(0), 4 * step);
        b.store(b.param(1), field, MemOperand::store(S32));
    }
    let next = b.ptr_add(b.param(0), 2);
    b.store(high, next, MemOperand::store(S16));
    b.ret([b.param(1)]);
    combine(&mut function);
    assert_eq!(count(&function, G_STORE), LENGTH as usize);
}

#[test]
fn a_demand_reaches_to_any_depth() {
    let mut function = Function::new("deep", Signature::new([S32, S32], [S32]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let last = (0..LENGTH).fold(b.param(0), |value, _| {
        let marked = b.or(value, 0x100);
        b.mul(marked, b.param(1))
    });
    let low = b.and(last, 0xff);
    b.ret([low]);
    combine(&mut function);
    assert_eq!(count(&function, G_OR), 0);
}

#[test]
fn many_users_pass_over_one_long_chain() {
    let mut function = Function::new("shared", Signature::new([P0, S32], [S32]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let last = (0..LENGTH).fold(b.param(1), |value, _| {
        let next = b.load(S32, b.param(0), MemOperand::load(S32).with(MemFlags::VOLATILE));
        let high = b.shl(next, 8);
        let mixed = b.xor(value, high);
        let low = b.trunc(S8, mixed);
        b.store(low, b.param(0), MemOperand::store(S8));
        mixed
    });
    b.ret([last]);
    combine(&mut function);
    assert_eq!(count(&function, G_TRUNC), 1);
}

#[test]
fn loads_merge_however_far_apart() {
    let mut function = Function::new("apart", Signature::new([P0, S32], [S32, S32]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let low = b.zextload(S32, b.param(0), MemOperand::load(S16).aligned(4));
    let busy = (0..LENGTH).fold(b.param(1), |value, _| b.mul(value, value));
    let next = b.ptr_add(b.param(0), 2);
    let high = b.zextload(S32, next, MemOperand::load(S16));
    let high = b.shl(high, 16);
    let whole = b.or(low, high);
    b.ret([whole, busy]);
    combine(&mut function);
    assert_eq!((count(&function, G_LOAD), count(&function, G_ZEXTLOAD)), (1, 0));
}

#[test]
fn a_store_goes_however_many_blocks_later_it_is_overwritten() {
    let mut function = Function::new("later", Signature::new([P0, S32], [S32]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let mut value = b.param(1);
    b.store(value, b.param(0), MemOperand::store(S32));
    for _ in 0..100 {
        let (from, body, exit) = (b.block(), b.append_block(), b.append_block());
        b.br(body);
        b.switch_to(body);
        let carried = b.phi(S32);
        b.add_incoming(carried, value, from);
        value = b.mul(carried, b.param(1));
        b.add_incoming(carried, value, body);
        let goes_on = b.icmp(IntPredicate::Ugt, value, 9);
        b.branch(goes_on, body, exit);
        b.switch_to(exit);
    }
    b.store(value, b.param(0), MemOperand::store(S32));
    b.ret([value]);
    combine(&mut function);
    assert_eq!(count(&function, G_STORE), 1);
}

#[test]
fn nested_loops_that_carry_one_unchanged_value_lose_every_phi() {
    let mut function = Function::new("nest", Signature::new([P0, S32], [S32]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let (mut inner, mut open) = (b.param(1), Vec::new());
    for _ in 0..LENGTH {
        let (outer, from, header) = (inner, b.block(), b.append_block());
        b.br(header);
        b.switch_to(header);
        inner = b.phi(S32);
        b.add_incoming(inner, outer, from);
        open.push((header, inner));
    }
    for (header, phi) in open.into_iter().rev() {
        let polled = b.load(S32, b.param(0), MemOperand::load(S32).with(MemFlags::VOLATILE));
        let (goes_on, next) = (b.icmp(IntPredicate::Ult, polled, inner), b.append_block());
        b.add_incoming(phi, inner, b.block());
        b.branch(goes_on, header, next);
        b.switch_to(next);
    }
    b.ret([inner]);
    combine(&mut function);
    assert_eq!(count(&function, G_PHI), 0);
}
