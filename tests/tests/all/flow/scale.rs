//! Long chains, in which each rewrite opens the way to the next.

use gmir::llt::{P0, S32};
use gmir::{Function, IntPredicate, MachineIRBuilder, MemOperand, Pass, Pipeline, Signature};

const LENGTH: i32 = 5_000;

fn combine(function: &mut Function) {
    Pipeline::new().with_passes([Pass::Combine]).run(function).unwrap();
    function.verify().unwrap();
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
