//! Jump tables, variadic arguments and the constant pool.

use super::{body, checked, count, legalize, machine, parse, single};
use gmir::legalize::FROM_CONSTANT_POOL;
use gmir_builder::MachineIRBuilder;
use gmir_ir::llt::{S1, S8, S32};
use gmir_ir::opcodes::*;
use gmir_ir::{Function, Llt, Signature};

/// Branches to the block that each of `entries` numbers, unless a condition first sends it to block 0.
fn switch(index: Llt, entries: &[usize], has_early_exit: bool) -> Function {
    let mut function = Function::new("switch", Signature::new([index, S1], [S32]));
    let mut b = MachineIRBuilder::at_entry(&mut function);
    let head = b.block();
    let blocks: Vec<_> = (0..=*entries.iter().max().unwrap()).map(|_| b.append_block()).collect();
    let table =
        b.function_mut().new_jump_table(&entries.iter().map(|&entry| blocks[entry]).collect::<Vec<_>>());
    let address = b.jump_table(gmir_ir::llt::P0, table);
    if has_early_exit {
        b.brcond(b.param(1), blocks[0]);
    }
    b.brjt(address, b.param(0), table);
    for (number, &block) in (0..).zip(&blocks) {
        b.switch_to(block);
        let phi = b.phi(S32);
        b.add_incoming(phi, 10 * number, head);
        b.ret([phi]);
    }
    function
}

#[test]
fn a_jump_table_becomes_a_search_over_its_runs() {
    let table = machine(|table| _ = table.rules([G_BRJT]).lower());
    for (index, entries, comparisons) in [
        (S8, &[0][..], 0),
        (S8, &[0, 0, 0, 1, 1], 1),
        (S8, &[1, 0, 2, 2, 0, 3, 1, 1, 0], 6),
        (S1, &[1, 0, 1, 0], 1),
    ] {
        for has_early_exit in [false, true] {
            assert_eq!(count(&checked(&table, &switch(index, entries, has_early_exit)), G_ICMP), comparisons);
        }
    }
}

#[test]
fn arguments_are_taken_through_a_pointer() {
    let table = machine(|table| _ = table.rules([G_VAARG]).lower());
    for (ty, align) in [("s8", 1), ("s32", 4), ("p0", 8), ("s128", 16), ("<3 x s64>", 32)] {
        assert_eq!(
            count(&checked(&table, &single(&[ty], &format!("G_VAARG {{}}, {align}"), &["p0"])), G_VAARG),
            0
        );
    }
}

#[test]
fn a_list_of_arguments_is_copied_whole_and_other_intrinsics_stay() {
    for (name, bytes) in [("aarch64", 32), ("riscv64", 8), ("x86_64", 24)] {
        let around = |copy: &str| parse(&format!("%to:_(p0), %from:_(p0) = G_PARAMS\n{copy}\nG_RETURN"));
        let target = gmir::targets::lookup(name, "").unwrap();
        let intrinsic = |name: &str| {
            around(&format!("G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.{name}), %to(p0), %from(p0)"))
        };
        let as_memcpy = around(&format!(
            "%size:_(s64) = G_CONSTANT i64 {bytes}
             G_MEMCPY %to, %from, %size, 0 :: (store (s8), align 8), (load (s8), align 8)"
        ));
        let verdict = gmir_check::Checker::new()
            .check(&as_memcpy, &legalize(target.legality(), &intrinsic("va_copy.p0")));
        assert!(
            matches!(&verdict, Ok(gmir_check::Verdict::Tested(testing)) if testing.agreed > 0),
            "{verdict:?}"
        );
        assert_eq!(body(&legalize(target.legality(), &intrinsic("other"))), body(&intrinsic("other")));
    }
}

#[test]
fn pooled_constants_are_shared_and_follow_those_of_the_file() {
    let before = parse(
        "---
name: f
signature: () -> (s64, s64, s32, s32)
constants:
  - { id: 4, value: 'float 1.5', alignment: 4 }
body: |
  bb.0:
    G_PARAMS
    %a:_(s64) = G_FCONSTANT double 0.1
    %b:_(s64) = G_FCONSTANT double 0.1
    %c:_(s32) = G_FCONSTANT float -2.0
    %p:_(p0) = G_CONSTANT_POOL %const.4
    %d:_(s32) = G_LOAD %p :: (load (s32) from constant-pool)
    G_RETURN %a, %b, %c, %d
",
    );
    let after =
        checked(&machine(|table| _ = table.rules([G_FCONSTANT]).custom(&FROM_CONSTANT_POOL)), &before);
    let text = gmir_text::function_to_string(&after);
    insta::assert_snapshot!(text, @"
    ---
    name:            f
    signature:       () -> (s64, s64, s32, s32)
    legalized:       true
    constants:
      - { id: 4, value: i32 1069547520, alignment: 4 }
      - { id: 5, value: i64 4591870180066957722, alignment: 8 }
      - { id: 6, value: i32 -1073741824, alignment: 4 }
    body:             |
      bb.0:
        G_PARAMS
        %5:_(p0) = G_CONSTANT_POOL %const.5
        %a:_(s64) = G_LOAD %5(p0) :: (dereferenceable invariant load (s64) from constant-pool)
        %7:_(p0) = G_CONSTANT_POOL %const.5
        %b:_(s64) = G_LOAD %7(p0) :: (dereferenceable invariant load (s64) from constant-pool)
        %9:_(p0) = G_CONSTANT_POOL %const.6
        %c:_(s32) = G_LOAD %9(p0) :: (dereferenceable invariant load (s32) from constant-pool)
        %p:_(p0) = G_CONSTANT_POOL %const.4
        %d:_(s32) = G_LOAD %p(p0) :: (load (s32) from constant-pool)
        G_RETURN %a(s64), %b(s64), %c(s32), %d(s32)
    ...
    ");
    assert_eq!(gmir_text::function_to_string(&parse(&text)), text);
}
