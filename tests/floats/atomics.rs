//! Atomics of kinds, widths and alignments that a machine lacks.

use super::{body, checked, count, machine, parse, single};
use gmir::legalize::LegalityTable;
use gmir::legalize::table::condition::{is_atomic, memory_bits};
use gmir::legalize::table::groups::ATOMIC_UPDATES;
use gmir::legalize::table::needs_atomic_library;
use gmir_ir::opcodes::*;
use gmir_ir::{ByteOrder, DataModel, Function, Opcode, TypeClass};

/// A machine that has only a compare-and-swap and `updates`, and those only on 32 bits.
fn with_words(updates: &[Opcode]) -> LegalityTable {
    machine(|table| {
        let native = updates.iter().copied().chain([G_ATOMIC_CMPXCHG]);
        table.rules(native).legal_if(memory_bits().is(32) & !needs_atomic_library(32));
        table
            .rules([G_LOAD, G_ZEXTLOAD, G_SEXTLOAD, G_STORE])
            .libcall_if(is_atomic() & needs_atomic_library(32));
        table.expand_atomics(32);
    })
}

fn update(opcode: Opcode, ty: &str, access: &str) -> Function {
    single(&[ty], &format!("{opcode} {{}} :: (load store acq_rel {access})"), &["p0", ty])
}

fn swap(ty: &str, access: &str) -> Function {
    let operation = format!("G_ATOMIC_CMPXCHG_WITH_SUCCESS {{}} :: (load store seq_cst acquire {access})");
    single(&[ty, "s1"], &operation, &["p0", ty, ty])
}

fn in_both_byte_orders(table: &LegalityTable, mut before: Function) {
    for byte_order in [ByteOrder::Little, ByteOrder::Big] {
        before.set_data_model(DataModel::LITTLE_ENDIAN_64.with_byte_order(byte_order));
        checked(table, &before);
    }
}

#[test]
fn every_update_at_every_width() {
    let table = with_words(&[]);
    for opcode in ATOMIC_UPDATES {
        let is_float = opcode.info().unwrap().classes[0] == TypeClass::Float;
        let types = if is_float { ["s16", "s32", "s64", "<2 x s16>"] } else { ["s8", "s16", "s32", "s128"] };
        for ty in types {
            in_both_byte_orders(&table, update(opcode, ty, &format!("({ty})")));
        }
    }
}

#[test]
fn odd_sizes_alignments_and_registers() {
    let table = with_words(&[G_ATOMICRMW_OR]);
    let shapes = [
        ("s8", "(s8)"),
        ("s16", "(s16), align 4"),
        ("s16", "(s16), align 1"),
        ("s64", "(s8)"),
        ("s7", "(s7)"),
        ("s24", "(s24), align 4"),
        ("s64", "(s64)"),
        ("s256", "(s256)"),
    ];
    for (ty, access) in shapes {
        in_both_byte_orders(&table, swap(ty, access));
        for opcode in [G_ATOMICRMW_XCHG, G_ATOMICRMW_OR, G_ATOMICRMW_MIN] {
            in_both_byte_orders(&table, update(opcode, ty, access));
        }
    }
    checked(&table, &swap("p0", "(p0)"));
    checked(&table, &update(G_ATOMICRMW_XCHG, "p0", "(p0)"));
}

#[test]
fn some_updates_need_no_loop() {
    let table = with_words(&[G_ATOMICRMW_ADD, G_ATOMICRMW_AND, G_ATOMICRMW_OR, G_ATOMICRMW_XOR]);
    for (opcode, ty) in
        [(G_ATOMICRMW_SUB, "s32"), (G_ATOMICRMW_AND, "s8"), (G_ATOMICRMW_OR, "s16"), (G_ATOMICRMW_XOR, "s8")]
    {
        assert_eq!(count(&checked(&table, &update(opcode, ty, &format!("({ty})"))), G_PHI), 0);
    }
}

#[test]
fn a_loop_keeps_the_ordering_and_fails_with_a_weaker_one() {
    insta::assert_snapshot!(body(&checked(&with_words(&[]), &update(G_ATOMICRMW_NAND, "s32", "(s32)"))), @"
    bb.0:
      successors: %bb.2
      %p0:_(p0), %p1:_(s32) = G_PARAMS
      %3:_(s32) = G_FREEZE %p1
      %6:_(s32) = G_LOAD %p0(p0) :: (load monotonic (s32))
      G_BR %bb.2

    bb.2:
      successors: %bb.2, %bb.1
      %7:_(s32) = G_PHI %6(s32), %bb.0, %11(s32), %bb.2
      %8:_(s32) = G_AND %7, %3
      %9:_(s32) = G_CONSTANT i32 -1
      %10:_(s32) = G_XOR %8, %9
      %11:_(s32) = G_ATOMIC_CMPXCHG %p0(p0), %7, %10 :: (load store acq_rel acquire (s32))
      %12:_(s1) = G_ICMP intpred(ne), %11(s32), %7
      G_BRCOND %12(s1), %bb.2
      G_BR %bb.1

    bb.1:
      G_RETURN %11(s32)
    ");
}

#[test]
fn wide_and_unaligned_accesses_call_the_library() {
    let table = with_words(&[]);
    for (ty, access) in [
        ("s64", "(s64)"),
        ("p0", "(p0)"),
        ("<2 x s32>", "(<2 x s32>)"),
        ("s32", "(s16), align 1"),
        ("s128", "(s128)"),
    ] {
        let before = parse(&format!(
            "%from:_(p0), %to:_(p0) = G_PARAMS
             %value:_({ty}) = G_LOAD %from :: (load acquire {access})
             G_STORE %value, %to :: (store release {access})
             G_RETURN %value"
        ));
        assert_eq!(count(&checked(&table, &before), G_CALL), 2);
    }
    for opcode in [G_ZEXTLOAD, G_SEXTLOAD] {
        let before = single(&["s128"], &format!("{opcode} {{}} :: (load seq_cst (s64))"), &["p0"]);
        assert_eq!(count(&checked(&table, &before), G_CALL), 1);
    }
}

#[test]
fn the_library_is_told_both_orderings() {
    insta::assert_snapshot!(body(&checked(&with_words(&[]), &swap("s64", "(s64)"))), @"
    bb.0:
      %p0:_(p0), %p1:_(s64), %p2:_(s64) = G_PARAMS
      %5:_(s64) = G_FREEZE %p1
      %8:_(p0) = G_FRAME_INDEX %stack.0
      G_STORE %5(s64), %8(p0) :: (store (s64))
      %9:_(s32) = G_CONSTANT i32 5
      %10:_(s32) = G_CONSTANT i32 2
      G_CALL &__atomic_compare_exchange_8 (p0, p0, zeroext s64, signext s32, signext s32) -> (), %p0(p0), %8(p0), %p2(s64), %9(s32), %10(s32)
      %6:_(s64) = G_LOAD %8(p0) :: (load (s64))
      %r1:_(s1) = G_ICMP intpred(eq), %6(s64), %5
      G_RETURN %6(s64), %r1(s1)
    ");
}
