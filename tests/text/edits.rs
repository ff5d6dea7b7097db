//! The keys around a body stay true to it when a pass adds or removes things.

use super::{LLVM_FORM, edited, replaced, rewritten};
use gmir_ir::llt::S32;
use gmir_ir::opcodes::{G_BR, G_IMPLICIT_DEF, G_PHI};
use gmir_ir::{Attr, Block, Flags, Function, InsertPoint, StackSlotKind};

/// The lines that `edit` removes from the first function of `text`, and those that it adds.
fn changes(text: &str, edit: impl Fn(&mut Function)) -> String {
    let before = rewritten(text).unwrap();
    let mut edit = Some(edit);
    let after = edited(text, |function| edit.take().map_or((), |edit| edit(function))).unwrap();
    assert_eq!(rewritten(&after).unwrap(), after);
    let only_in = |sign, text: &str, other: &str| -> String {
        let lines = text.lines().filter(|line| !other.lines().any(|found| found == *line));
        lines.map(|line| format!("{sign}{line}\n")).collect()
    };
    only_in('-', &before, &after) + &only_in('+', &after, &before)
}

fn block(function: &Function, number: u32) -> Block {
    function.blocks().find(|&block| function.label(block).number == number).unwrap()
}

fn define_a_register(function: &mut Function) {
    let (reg, at) = (function.new_reg(S32), function.after_phis(function.entry().unwrap()));
    function.insert(at, G_IMPLICIT_DEF, Flags::empty(), Attr::None, &[reg], &[]);
}

#[test]
fn new_stack_objects_join_the_lists() {
    let changes = changes(LLVM_FORM, |function| {
        function.new_stack_slot(32, 16, StackSlotKind::Local);
        function.new_stack_slot(8, 8, StackSlotKind::Fixed(16));
    });
    insta::assert_snapshot!(changes, @r"
    -  - { id: 0, name: buffer, type: default, offset: 0, size: 16, alignment: 4,
    -      stack-id: default }
    +  - { id: 0, name: buffer, type: default, offset: 0, size: 16, alignment: 4, stack-id: default }
    +  - { id: 1, offset: 0, size: 32, alignment: 16 }
    +fixedStack:
    +  - { id: 0, offset: 16, size: 8, alignment: 8 }
    ");
}

#[test]
fn a_jump_table_that_has_lost_a_block_is_emptied() {
    let changes = changes(LLVM_FORM, |function| {
        let [switch, kept, removed] = [2, 3, 5].map(|number| block(function, number));
        function.erase(function.last_inst(switch).unwrap());
        function.insert(InsertPoint::End(switch), G_BR, Flags::empty(), Attr::Block(kept), &[], &[]);
        function.remove_edge(switch, removed);
        function.remove_block(removed);
    });
    insta::assert_snapshot!(changes, @r#"
    -      blocks:          [ '%bb.3', '%bb.5', '%bb.3' ]
    -    successors: %bb.3, %bb.5
    -    G_BRJT %5(p0), %jump-table.0, %4(s64)
    -    successors:
    -    %8:_(s32) = G_PHI %2(s32), %bb.1, %7(s32), %bb.3, %11(s32), %bb.5
    -  bb.5:
    -    %9:_(p0) = G_GLOBAL_VALUE @"odd name"
    -    %10:_(s32) = G_LOAD %9(p0) :: (dereferenceable load (s32) from @"odd name", align 8)
    -    %11:_(s32), %12:_(s32) = G_UDIVREM %10, %0
    -    G_BR %bb.4
    +      blocks:          [ ]
    +    successors: %bb.3
    +    G_BR %bb.3
    +    %8:_(s32) = G_PHI %2(s32), %bb.1, %7(s32), %bb.3
    "#);
}

#[test]
fn falling_through_becomes_a_branch_when_the_next_block_moves_away() {
    let changes =
        changes(LLVM_FORM, |function| function.place_block(block(function, 2), function.last_block()));
    assert_eq!(changes, "+    G_BR %bb.2\n");
}

#[test]
fn properties_follow_the_body() {
    let text = "name: f\nnoPhis: true\nnoVRegs: true\nbody: |\n  bb.0:\n  bb.1:\n    RET\n";
    let changes = changes(text, |function| {
        define_a_register(function);
        let [entry, exit] = [0, 1].map(|number| block(function, number));
        let (value, merged) =
            (function.results(function.first_inst(entry).unwrap())[0], function.new_reg(S32));
        let phi =
            function.insert(function.after_phis(exit), G_PHI, Flags::empty(), Attr::Incoming, &[merged], &[]);
        function.add_incoming(phi, value, entry);
        function.set_legalized(true);
    });
    insta::assert_snapshot!(changes, @r"
    -noPhis: true
    -noVRegs: true
    +noPhis:          false
    +noVRegs:         false
    +legalized:       true
    +    %0:_(s32) = G_IMPLICIT_DEF
    +    %1:_(s32) = G_PHI %0(s32), %bb.0
    ");
}

#[test]
fn call_sites_follow_their_calls() {
    let sites = "callSites:\n  - { bb: 0, offset: 0 }\n  - bb: 2\n    offset: 4\n    fwdArgRegs: [{ arg: 0, reg: '$x0' }]\n";
    let text = replaced(LLVM_FORM, "jumpTable:", &format!("{sites}jumpTable:"));
    let text = replaced(&text, "    %0:_(s32) = COPY $w0", "    BL @pick\n    %0:_(s32) = COPY $w0");
    let changes = changes(&text, |function| {
        function.erase(function.first_inst(block(function, 1)).unwrap());
        let store = function.insts(block(function, 3)).nth(1).unwrap();
        function.erase(store);
    });
    insta::assert_snapshot!(changes, @r"
    -  - { bb: 0, offset: 0 }
    -  - { bb: 2, offset: 4, fwdArgRegs: [ { arg: 0, reg: '$x0' } ] }
    -    BL @pick
    -    G_STORE %0(s32), %6(p0) :: (volatile store (s32) into %ir.buffer)
    +  - { bb: 2, offset: 3, fwdArgRegs: [ { arg: 0, reg: '$x0' } ] }
    ");
}

#[test]
fn a_new_register_never_takes_a_sparse_ones_number() {
    let text = "name: f\nbody: |\n  %5000:_(s32) = COPY $w0\n  $w0 = COPY %5000\n";
    let changes = changes(text, |function| {
        (1..5000).for_each(|_| _ = function.new_reg(S32));
        define_a_register(function);
    });
    assert_eq!(changes, "+    %5001:_(s32) = G_IMPLICIT_DEF\n");
}
