//! Branches and blocks.

use super::{by, stays, stays_on};
use gmir::targets::RiscV;
use insta::assert_snapshot;

/// A branch on `%c` between returning 1 and 2.
const FORK: &str = "G_BRCOND %c(s1), %bb.8; G_BR %bb.9; bb.8:; G_RETURN 1(s8); bb.9:; G_RETURN 2(s8)";

#[test]
fn a_constant_condition_takes_a_loop_and_its_phi_inputs_with_it() {
    let text = |condition| {
        format!("bb.0:; G_BRCOND {condition}(s1), %bb.2
        bb.1:; %i:_(s8) = G_PHI %x(s8), %bb.0, %j, %bb.1; %j:_(s8) = G_ADD %i, 1; %more:_(s1) = G_ICMP intpred(ne), %j, 0; G_BRCOND %more, %bb.1
        bb.2:; %r:_(s8) = G_PHI 7(s8), %bb.0, %j, %bb.1")
    };
    assert_snapshot!(by("branch_on_constant join_blocks", &text("1")), @"G_RETURN 7(s8)");
    stays("branch_on_constant join_blocks", &text("%c"));
}

#[test]
fn a_loop_with_two_entries_goes_with_the_last_of_them() {
    assert_snapshot!(by("branch_on_constant trivial_phi", "
        bb.0:; G_BRCOND 0(s1), %bb.2
        bb.1:; G_BRCOND 0(s1), %bb.3; G_BR %bb.4
        bb.2:; %a:_(s8) = G_PHI %x(s8), %bb.0, %d, %bb.3; %b:_(s8) = G_ADD %a, 1
        bb.3:; %c:_(s8) = G_PHI %x, %bb.1, %b, %bb.2; %d:_(s8) = G_ADD %c, 1; G_BRCOND %k(s1), %bb.2
        bb.4:; %r:_(s8) = G_PHI %x, %bb.1, %d, %bb.3"), @"
    bb.0:
      G_BR %bb.1
    bb.1:
      G_BR %bb.4
    bb.4:
      G_RETURN %x(s8)
    ");
}

#[test]
fn a_switch_on_a_constant_is_a_jump() {
    let text = |index| {
        format!(
            "name: f
jumpTable: {{ kind: block-address, entries: [ {{ id: 0, blocks: ['%bb.1', '%bb.2'] }} ] }}
body: |
  bb.0:
    %x:_(s64) = G_PARAMS
    %one:_(s64) = G_CONSTANT i64 1
    %t:_(p0) = G_JUMP_TABLE %jump-table.0
    G_BRJT %t, %jump-table.0, {index}
  bb.1:
    G_RETURN %one
  bb.2:
    G_RETURN %x
"
        )
    };
    assert_snapshot!(by("switch_on_constant", &text("%one")), @"
    bb.0:
      G_BR %bb.2
    bb.2:
      G_RETURN %x(s64)
    ");
    stays("switch_on_constant", &text("%x"));
}

#[test]
fn a_branch_with_one_defined_way_is_a_jump() {
    let text = |other| format!("bb.0:; G_BRCOND %c(s1), %bb.2; bb.1:; G_RETURN 1(s8); bb.2:; {other}");
    assert_snapshot!(by("branch_with_one_way", &text("G_UNREACHABLE")), @"
    bb.0:
      G_BR %bb.1
    bb.1:
      G_RETURN 1(s8)
    ");
    stays("branch_with_one_way", &text("G_TRAP; G_UNREACHABLE"));
    assert_snapshot!(by("branch_with_one_way", "bb.0:; G_BRCOND %c(s1), %bb.1; bb.1:; G_RETURN 1(s8)"), @"
    bb.0:
      G_BR %bb.1
    bb.1:
      G_RETURN 1(s8)
    ");
}

#[test]
fn an_inverted_condition_swaps_the_targets() {
    assert_snapshot!(by("branch_on_not", &format!("bb.0:; %c:_(s1) = G_XOR %a(s1), 1; {FORK}")), @"
    bb.0:
      G_BRCOND %a(s1), %bb.9
      G_BR %bb.8
    bb.8:
      G_RETURN 1(s8)
    bb.9:
      G_RETURN 2(s8)
    ");
    stays("branch_on_not", &format!("bb.0:; %c:_(s1) = G_XOR %a(s1), %b; {FORK}"));
}

#[test]
fn xor_of_flags_is_a_comparison() {
    let text = |shift| {
        format!(
            "bb.0:; %a:_(s8) = G_LSHR %x(s8), 7; %b:_(s8) = G_LSHR %y(s8), {shift}; \
        %p:_(s1) = G_TRUNC %a; %q:_(s1) = G_TRUNC %b; %c:_(s1) = G_XOR %p, %q; {FORK}"
        )
    };
    assert_snapshot!(by("branch_on_xor", &text(7)), @"
    bb.0:
      %a:_(s8) = G_LSHR %x, 7(s8)
      %b:_(s8) = G_LSHR %y, 7(s8)
      %0:_(s1) = G_ICMP intpred(ne), %a(s8), %b
      G_BRCOND %0(s1), %bb.8
      G_BR %bb.9
    bb.8:
      G_RETURN 1(s8)
    bb.9:
      G_RETURN 2(s8)
    ");
    stays("branch_on_xor", &text(6));
}

#[test]
fn a_shifted_bit_is_tested_in_place() {
    let text = |amount| format!("bb.0:; %s:_(s32) = G_LSHR %x(s32), {amount}; %c:_(s1) = G_TRUNC %s; {FORK}");
    assert_snapshot!(by("branch_on_shifted_bit", &text("3")), @"
    bb.0:
      %0:_(s32) = G_AND %x, 8
      %1:_(s1) = G_ICMP intpred(ne), %0(s32), 0
      G_BRCOND %1(s1), %bb.8
      G_BR %bb.9
    bb.8:
      G_RETURN 1(s8)
    bb.9:
      G_RETURN 2(s8)
    ");
    stays("branch_on_shifted_bit", &text("%n"));
}

#[test]
fn a_dominating_branch_decides_what_it_implies() {
    let text = |first, second| {
        format!(
            "bb.0:; %a:_(s1) = G_ICMP {first}; G_BRCOND %a, %bb.2; bb.1:; G_RETURN 0(s8); \
        bb.2:; %c:_(s1) = G_ICMP {second}; {FORK}"
        )
    };
    let small = "intpred(ult), %x(s8), 10";
    assert_snapshot!(by("branch_already_decided", &text(small, "intpred(slt), %x, 0")), @"
    bb.0:
      %a:_(s1) = G_ICMP intpred(ult), %x(s8), 10
      G_BRCOND %a(s1), %bb.2
      G_BR %bb.1
    bb.1:
      G_RETURN 0(s8)
    bb.2:
      G_BR %bb.9
    bb.9:
      G_RETURN 2(s8)
    ");
    assert_snapshot!(by("branch_already_decided", &text("intpred(sgt), %x(s8), %y", "intpred(sle), %y, %x")), @"
    bb.0:
      %a:_(s1) = G_ICMP intpred(sgt), %x(s8), %y
      G_BRCOND %a(s1), %bb.2
      G_BR %bb.1
    bb.1:
      G_RETURN 0(s8)
    bb.2:
      G_BR %bb.8
    bb.8:
      G_RETURN 1(s8)
    ");
    stays("branch_already_decided", &text(small, "intpred(ult), %x, 9"));
    stays("branch_already_decided", &text("intpred(sgt), %x(s8), %y", "intpred(ugt), %x, %y"));
    // Both ways of the first branch come to the second.
    stays("branch_already_decided", &text(small, small).replace("G_RETURN 0(s8)", "G_BR %bb.2"));
}

#[test]
fn an_empty_block_is_skipped_unless_a_phi_needs_it() {
    let text = |values| {
        format!("bb.0:; G_BRCOND %c(s1), %bb.2; bb.1:; G_BR %bb.2; bb.2:; %r:_(s8) = G_PHI {values}")
    };
    assert_snapshot!(by("skip_empty_block", &text("%x(s8), %bb.0, %x, %bb.1")), @"
    bb.0:
      G_BRCOND %c(s1), %bb.2
      G_BR %bb.2
    bb.2:
      %r:_(s8) = G_PHI %x(s8), %bb.0
      G_RETURN %r(s8)
    ");
    stays("skip_empty_block", &text("%x(s8), %bb.0, %y(s8), %bb.1"));
}

#[test]
fn a_block_that_something_else_names_stays() {
    let rules = "skip_empty_block join_blocks";
    stays(rules, "bb.0:; G_BR %bb.1; bb.1 (machine-block-address-taken):; RET_ReallyLR");
    stays(rules, "bb.0:; CBZW $w0, %bb.2; bb.1:; G_BR %bb.2; bb.2:; RET_ReallyLR");
    stays(rules, "bb.0:; G_BR %bb.1; bb.1:; liveins: $x0; RET_ReallyLR implicit $x0");
}

#[test]
fn a_predecessor_that_knows_the_way_goes_there() {
    let text = |extra| {
        format!("bb.0:; G_BRCOND %k(s1), %bb.2; bb.1:; %y:_(s8) = G_ADD %x(s8), 1
        bb.2:; %v:_(s8) = G_PHI 5(s8), %bb.0, %y, %bb.1; {extra}; %c:_(s1) = G_ICMP intpred(ne), %v, 0; G_BRCOND %c, %bb.4
        bb.3:; G_RETURN %x; bb.4:; G_RETURN %v")
    };
    assert_snapshot!(by("thread_jump", &text("")), @"
    bb.0:
      G_BRCOND %k(s1), %bb.4
      G_BR %bb.1
    bb.1:
      %y:_(s8) = G_ADD %x, 1
      G_BR %bb.2
    bb.2:
      %v:_(s8) = G_PHI %y(s8), %bb.1
      %c:_(s1) = G_ICMP intpred(ne), %v(s8), 0
      G_BRCOND %c(s1), %bb.4
      G_BR %bb.3
    bb.3:
      G_RETURN %x(s8)
    bb.4:
      %0:_(s8) = G_PHI %v(s8), %bb.2, 5(s8), %bb.0
      G_RETURN %0(s8)
    ");
    stays("thread_jump", &text("G_CALL @g () -> ()"));
}

#[test]
fn a_block_that_has_been_bypassed_no_longer_serves_its_successor() {
    assert_snapshot!(by("thread_jump", "bb.0:; %c:_(s1) = G_ICMP intpred(eq), %x(s8), 0; G_BRCOND %c, %bb.2; bb.1:; G_BRCOND %k(s1), %bb.3
        bb.2:; %d:_(s1) = G_ICMP intpred(ult), %x, 9; G_BRCOND %d, %bb.4
        bb.3:; G_RETURN %k; bb.4:; %e:_(s1) = G_ICMP intpred(ult), %x, 9; G_RETURN %e"), @"
    bb.0:
      %c:_(s1) = G_ICMP intpred(eq), %x(s8), 0
      G_BRCOND %c(s1), %bb.4
      G_BR %bb.1
    bb.1:
      G_BRCOND %k(s1), %bb.3
      G_BR %bb.2
    bb.2:
      %d:_(s1) = G_ICMP intpred(ult), %x(s8), 9
      G_BRCOND %d(s1), %bb.4
      G_BR %bb.3
    bb.3:
      G_RETURN %k(s1)
    bb.4:
      %e:_(s1) = G_ICMP intpred(ult), %x(s8), 9
      G_RETURN %e(s1)
    ");
}

#[test]
fn a_cheap_diamond_becomes_a_select() {
    let text = |side| {
        format!(
            "bb.0:; G_BRCOND %c(s1), %bb.2; bb.1:; G_BR %bb.3; bb.2:; {side}; bb.3:; %r:_(s32) = G_PHI %x(s32), %bb.1, %y, %bb.2"
        )
    };
    let cheap = text("%y:_(s32) = nsw G_ADD %x, 1");
    assert_snapshot!(by("diamond_to_selects join_blocks", &cheap), @"
    %y:_(s32) = nsw G_ADD %x, 1
    %0:_(s32) = G_SELECT %c(s1), %y, %x
    ");
    stays("diamond_to_selects", &text("%y:_(s32) = G_UDIV 1, %x"));
    stays("diamond_to_selects", &text("%y:_(s32) = G_LOAD %p(p0) :: (load (s32))"));
    stays_on(RiscV::rv64(gmir::targets::riscv::Features::M), "diamond_to_selects", &cheap);
}

#[test]
fn equal_values_merge_once_one_comes_to_dominate() {
    assert_snapshot!(by("branch_on_constant", "bb.0:; G_BRCOND 0(s1), %bb.2; bb.1:; %a:_(s8) = G_ADD %x(s8), 1; G_STORE %a, %p(p0) :: (store (s8))
        bb.2:; %b:_(s8) = G_ADD %x, 1"), @"
    bb.0:
      G_BR %bb.1
    bb.1:
      %a:_(s8) = G_ADD %x, 1
      G_STORE %a(s8), %p(p0) :: (store (s8))
      G_BR %bb.2
    bb.2:
      G_RETURN %a(s8)
    ");
}

#[test]
fn two_phis_of_an_undef_from_one_side_each_get_their_own() {
    let text = "bb.0:; %c:_(s1), %x:_(p0), %y:_(p0) = G_PARAMS; G_BRCOND %c, %bb.1; G_BR %bb.2
        bb.1:; %u:_(p0) = G_IMPLICIT_DEF; G_BR %bb.2
        bb.2:; %p:_(p0) = G_PHI %u, %bb.1, %x, %bb.0; %q:_(p0) = G_PHI %u, %bb.1, %y, %bb.0; G_RETURN %p, %q";
    let combined = by("diamond_to_selects", text);
    assert!(combined.matches("G_SELECT").count() == 2 && !combined.contains("G_FREEZE"), "{combined}");
}

#[test]
fn a_branch_avoids_a_block_that_has_become_a_dead_end() {
    let text = "bb.0:; %c:_(s1) = G_PARAMS; G_BRCOND %c, %bb.1; G_BR %bb.2
        bb.1:; G_BR %bb.3; bb.2:; G_RETURN %c; bb.3:; G_UNREACHABLE";
    assert!(!by("join_blocks branch_with_one_way", text).contains("G_BR"));
}
