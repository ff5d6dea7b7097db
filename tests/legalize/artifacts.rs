//! Folding the conversions that steps leave behind.

use super::legalized;
use insta::assert_snapshot;

#[test]
fn widened_booleans_need_no_mask() {
    let input = "%x:_(s32), %y:_(s32) = G_PARAMS
                 %a:_(s1) = G_ICMP intpred(slt), %x, %y
                 %b:_(s1) = G_ICMP intpred(ult), %x, %y
                 %c:_(s1) = G_AND %a, %b
                 %r:_(s32) = G_SELECT %c, %x, %y
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s32), %y:_(s32) = G_PARAMS
      %6:_(s32) = G_ICMP intpred(slt), %x(s32), %y
      %8:_(s32) = G_ICMP intpred(ult), %x(s32), %y
      %10:_(s32) = G_AND %6, %8
      %r:_(s32) = G_SELECT %10(s32), %x, %y
      G_RETURN %r(s32)
    ");
}

#[test]
fn a_truncated_condition_is_masked() {
    let input = "%x:_(s32), %y:_(s32) = G_PARAMS
                 %c:_(s1) = G_TRUNC %x
                 %r:_(s32) = G_SELECT %c, %x, %y
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s32), %y:_(s32) = G_PARAMS
      %4:_(s32) = G_CONSTANT i32 1
      %5:_(s32) = G_AND %x, %4
      %r:_(s32) = G_SELECT %5(s32), %x, %y
      G_RETURN %r(s32)
    ");
}

#[test]
fn an_unsigned_result_is_not_taken_for_sign_extended() {
    let input = "%x:_(s8), %y:_(s8) = G_PARAMS
                 %q:_(s8) = G_UDIV %x, %y
                 %zeros:_(s32) = G_ZEXT %q
                 %signs:_(s32) = G_SEXT %q
                 G_RETURN %zeros, %signs";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s8), %y:_(s8) = G_PARAMS
      %5:_(s32) = G_ZEXT %x(s8)
      %6:_(s32) = G_ZEXT %y(s8)
      %7:_(s32) = G_UDIV %5, %6
      %signs:_(s32) = G_SEXT_INREG %7, 8
      G_RETURN %7(s32), %signs(s32)
    ");
}

#[test]
fn parts_go_round_a_loop_unmerged() {
    let input = "bb.0:
                   %x:_(s64), %n:_(s32) = G_PARAMS
                   %start:_(s128) = G_SEXT %x
                   %first:_(s1) = G_TRUNC %n
                   G_BR %bb.1
                 bb.1:
                   %v:_(s128) = G_PHI %start, %bb.0, %next, %bb.1
                   %again:_(s1) = G_PHI %first, %bb.0, %never, %bb.1
                   %next:_(s128) = G_ADD %v, %v
                   %never:_(s1) = G_CONSTANT i1 false
                   G_BRCOND %again, %bb.1
                   G_BR %bb.2
                 bb.2:
                   G_RETURN %next";
    assert_snapshot!(legalized(input), @"
    bb.0:
      successors: %bb.1
      %x:_(s64), %n:_(s32) = G_PARAMS
      %8:_(s64) = G_CONSTANT i64 63
      %9:_(s64) = G_ASHR %x, %8(s64)
      %16:_(s32) = G_CONSTANT i32 1
      %17:_(s32) = G_AND %n, %16
      G_BR %bb.1

    bb.1:
      successors: %bb.1, %bb.2
      %13:_(s64) = G_PHI %x(s64), %bb.0, %21(s64), %bb.1
      %14:_(s64) = G_PHI %9(s64), %bb.0, %23(s64), %bb.1
      %19:_(s32) = G_PHI %17(s32), %bb.0, %18(s32), %bb.1
      %21:_(s64), %26:_(s32) = G_UADDO %13, %13
      %23:_(s64), %28:_(s32) = G_UADDE %14, %14, %26
      %next:_(s128) = G_MERGE_VALUES %21(s64), %23(s64)
      %18:_(s32) = G_CONSTANT i32 0
      G_BRCOND %19(s32), %bb.1
      G_BR %bb.2

    bb.2:
      G_RETURN %next(s128)
    ");
}

#[test]
fn parts_of_another_size_are_regrouped() {
    let input = "%a:_(s32), %b:_(s32), %c:_(s32) = G_PARAMS
                 %whole:_(s96) = G_MERGE_VALUES %a, %b, %c
                 %low:_(s48), %high:_(s48) = G_UNMERGE_VALUES %whole
                 %x:_(s64) = G_ANYEXT %low
                 %y:_(s64) = G_ZEXT %high
                 G_RETURN %x, %y";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %a:_(s32), %b:_(s32), %c:_(s32) = G_PARAMS
      %20:_(s64) = G_ZEXT %a(s32)
      %22:_(s64) = G_ZEXT %b(s32)
      %26:_(s64) = G_CONSTANT i64 32
      %24:_(s64) = G_SHL %22, %26(s64)
      %27:_(s64) = G_OR %20, %24
      %29:_(s64) = G_CONSTANT i64 16
      %14:_(s32) = G_LSHR %b, %29(s64)
      %30:_(s64) = G_ZEXT %14(s32)
      %32:_(s64) = G_ZEXT %c(s32)
      %36:_(s64) = G_CONSTANT i64 16
      %34:_(s64) = G_SHL %32, %36(s64)
      %37:_(s64) = G_OR %30, %34
      %39:_(s64) = G_CONSTANT i64 281474976710655
      %y:_(s64) = G_AND %37, %39
      G_RETURN %27(s64), %y(s64)
    ");
}

#[test]
fn an_undefined_lane_keeps_one_value_for_all_its_users() {
    let input = "%x:_(s64) = G_PARAMS
                 %u:_(s64) = G_IMPLICIT_DEF
                 %v:_(<2 x s64>) = G_BUILD_VECTOR %x, %u
                 %a:_(s64), %b:_(s64) = G_UNMERGE_VALUES %v
                 G_RETURN %v, %b";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s64) = G_PARAMS
      %5:_(s64) = G_CONSTANT i64 0
      %v:_(<2 x s64>) = G_BUILD_VECTOR %x(s64), %5(s64)
      G_RETURN %v(<2 x s64>), %5(s64)
    ");
}

#[test]
fn parameters_and_results_keep_their_types() {
    let input = "%x:_(s65) = G_PARAMS
                 %copy:_(s65) = COPY %x
                 %r:_(s65) = G_XOR %copy, %x
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s65) = G_PARAMS
      %3:_(s128) = G_ANYEXT %x(s65)
      %4:_(s128) = G_ANYEXT %x(s65)
      %7:_(s64), %8:_(s64) = G_UNMERGE_VALUES %3(s128)
      %9:_(s64), %10:_(s64) = G_UNMERGE_VALUES %4(s128)
      %11:_(s64) = G_XOR %7, %9
      %12:_(s64) = G_XOR %8, %10
      %5:_(s128) = G_MERGE_VALUES %11(s64), %12(s64)
      %r:_(s65) = G_TRUNC %5(s128)
      G_RETURN %r(s65)
    ");
}

#[test]
fn unreachable_code_may_use_a_value_before_defining_it() {
    let input = "bb.0:
                   %x:_(s64) = G_PARAMS
                   G_RETURN %x
                 bb.1:
                   %sum:_(s65) = G_ADD %wide, %wide
                   %r:_(s64) = G_TRUNC %sum
                   G_RETURN %r
                 bb.2:
                   %wide:_(s65) = G_ZEXT %x
                   G_UNREACHABLE";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s64) = G_PARAMS
      G_RETURN %x(s64)

    bb.1:
      %8:_(s64), %9:_(s64) = G_UNMERGE_VALUES %22(s128)
      %10:_(s64), %11:_(s64) = G_UNMERGE_VALUES %22(s128)
      %12:_(s64), %17:_(s32) = G_UADDO %8, %10
      G_RETURN %12(s64)

    bb.2:
      %24:_(s64) = G_CONSTANT i64 0
      %22:_(s128) = G_MERGE_VALUES %x(s64), %24(s64)
      G_UNREACHABLE
    ");
}

#[test]
fn what_a_later_branch_needs_is_built_before_the_first() {
    let input = "%c:_(s1), %d:_(s1) = G_PARAMS
                 G_BRCOND %c, %bb.1
                 G_BRCOND %d, %bb.2
                 G_BR %bb.1
                 bb.1:
                 G_RETURN %c
                 bb.2:
                 G_RETURN %d";
    assert!(legalized(input).contains("%bb.1\n  G_BRCOND"));
}
