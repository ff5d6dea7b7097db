//! Libcalls, in gmir's own form and through the calling convention.

use super::{AARCH64, body, legalize, legalized, parse};
use gmir::Target;
use insta::assert_snapshot;

#[test]
fn a_wide_division_is_a_generic_call() {
    let input = "%x:_(s128), %y:_(s128) = G_PARAMS
                 %r:_(s128) = G_SDIV %x, %y
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s128), %y:_(s128) = G_PARAMS
      %r:_(s128) = G_CALL &__divti3 (signext s128, signext s128) -> (signext s128), %x(s128), %y(s128)
      G_RETURN %r(s128)
    ");
}

#[test]
fn an_unordered_comparison_inverts_the_ordered_routine() {
    let input = "%x:_(s128), %y:_(s128) = G_PARAMS
                 %c:_(s1) = G_FCMP floatpred(ult), %x, %y
                 %r:_(s32) = G_ZEXT %c
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s128), %y:_(s128) = G_PARAMS
      %7:_(s32) = G_CALL &__getf2 (float s128, float s128) -> (signext s32), %x(s128), %y(s128)
      %8:_(s32) = G_CONSTANT i32 0
      %13:_(s32) = G_ICMP intpred(sge), %7(s32), %8
      %15:_(s32) = G_CONSTANT i32 1
      %16:_(s32) = G_XOR %13, %15
      G_RETURN %16(s32)
    ");
}

#[test]
fn a_routine_can_be_renamed() {
    let mut table = AARCH64.legality().clone();
    table.rename_libcall("fmodf", "runtime_remainder");
    let input = "%x:_(s32), %y:_(s32) = G_PARAMS
                 %r:_(s32) = G_FREM %x, %y
                 G_RETURN %r";
    assert_snapshot!(body(&legalize(&parse(input), &table, None)), @"
    bb.0:
      %x:_(s32), %y:_(s32) = G_PARAMS
      %r:_(s32) = G_CALL &runtime_remainder (float s32, float s32) -> (float s32), %x(s32), %y(s32)
      G_RETURN %r(s32)
    ");
}

#[test]
fn a_wide_value_takes_a_pair_of_registers() {
    let input = "%a:_(s64) = COPY $x0
                 %b:_(s64) = COPY $x1
                 %x:_(s128) = G_MERGE_VALUES %a, %b
                 %r:_(s64) = G_UITOFP %x
                 $d0 = COPY %r
                 RET_ReallyLR implicit $d0";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %a:_(s64) = COPY $x0
      %b:_(s64) = COPY $x1
      ADJCALLSTACKDOWN 0, 0, implicit-def $sp, implicit $sp
      $x0 = COPY %a(s64)
      $x1 = COPY %b(s64)
      BL &__floatuntidf, csr_aarch64_aapcs, implicit-def $lr, implicit $sp, implicit $x0, implicit $x1, implicit-def $d0
      ADJCALLSTACKUP 0, 0, implicit-def $sp, implicit $sp
      %r:_(s64) = COPY $d0
      $d0 = COPY %r(s64)
      RET_ReallyLR implicit $d0
    ");
}

#[test]
fn incoming_registers_are_read_before_a_routine_clobbers_them() {
    let input = "%x:_(s64) = COPY $d0
                 %r:_(s64) = G_FSIN %x
                 %y:_(s64) = COPY $d1
                 %s:_(s64) = G_FADD %r, %y
                 $d0 = COPY %s
                 RET_ReallyLR implicit $d0";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s64) = COPY $d0
      %y:_(s64) = COPY $d1
      ADJCALLSTACKDOWN 0, 0, implicit-def $sp, implicit $sp
      $d0 = COPY %x(s64)
      BL &sin, csr_aarch64_aapcs, implicit-def $lr, implicit $sp, implicit $d0, implicit-def $d0
      ADJCALLSTACKUP 0, 0, implicit-def $sp, implicit $sp
      %r:_(s64) = COPY $d0
      %s:_(s64) = G_FADD %r, %y
      $d0 = COPY %s(s64)
      RET_ReallyLR implicit $d0
    ");
}

#[test]
fn a_routine_is_called_outside_another_call() {
    let input = "%x:_(s64) = COPY $d0
                 ADJCALLSTACKDOWN 0, 0, implicit-def $sp, implicit $sp
                 $d0 = COPY %x
                 %n:_(s64) = G_FNEG %x
                 %r:_(s64) = G_FSIN %n
                 $d1 = COPY %r
                 BL @g, csr_aarch64_aapcs, implicit-def $lr, implicit $sp, implicit $d0, implicit $d1
                 ADJCALLSTACKUP 0, 0, implicit-def $sp, implicit $sp
                 RET_ReallyLR";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s64) = COPY $d0
      %n:_(s64) = G_FNEG %x
      ADJCALLSTACKDOWN 0, 0, implicit-def $sp, implicit $sp
      $d0 = COPY %n(s64)
      BL &sin, csr_aarch64_aapcs, implicit-def $lr, implicit $sp, implicit $d0, implicit-def $d0
      ADJCALLSTACKUP 0, 0, implicit-def $sp, implicit $sp
      %r:_(s64) = COPY $d0
      ADJCALLSTACKDOWN 0, 0, implicit-def $sp, implicit $sp
      $d0 = COPY %x(s64)
      $d1 = COPY %r(s64)
      BL @g, csr_aarch64_aapcs, implicit-def $lr, implicit $sp, implicit $d0, implicit $d1
      ADJCALLSTACKUP 0, 0, implicit-def $sp, implicit $sp
      RET_ReallyLR
    ");
}

#[test]
fn a_copy_inside_a_call_is_done_in_line() {
    let input = "%p:_(p0) = COPY $x0
                 ADJCALLSTACKDOWN 48, 0, implicit-def $sp, implicit $sp
                 %top:_(p0) = COPY $sp
                 %n:_(s64) = G_CONSTANT i64 33
                 G_MEMCPY %top, %p, %n, 0 :: (store (s8)), (load (s8))
                 BL @g, csr_aarch64_aapcs, implicit-def $lr, implicit $sp
                 ADJCALLSTACKUP 48, 0, implicit-def $sp, implicit $sp
                 RET_ReallyLR";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %p:_(p0) = COPY $x0
      ADJCALLSTACKDOWN 48, 0, implicit-def $sp, implicit $sp
      %top:_(p0) = COPY $sp
      %3:_(s128) = G_LOAD %p(p0) :: (load (s128), align 1)
      G_STORE %3(s128), %top(p0) :: (store (s128), align 1)
      %4:_(s64) = G_CONSTANT i64 16
      %5:_(p0) = G_PTR_ADD %p, %4(s64)
      %6:_(s128) = G_LOAD %5(p0) :: (load (s128) from unknown-address + 16, align 1)
      %7:_(s64) = G_CONSTANT i64 16
      %8:_(p0) = G_PTR_ADD %top, %7(s64)
      G_STORE %6(s128), %8(p0) :: (store (s128) into unknown-address + 16, align 1)
      %9:_(s64) = G_CONSTANT i64 32
      %10:_(p0) = G_PTR_ADD %p, %9(s64)
      %11:_(s8) = G_LOAD %10(p0) :: (load (s8) from unknown-address + 32)
      %12:_(s64) = G_CONSTANT i64 32
      %13:_(p0) = G_PTR_ADD %top, %12(s64)
      G_STORE %11(s8), %13(p0) :: (store (s8) into unknown-address + 32)
      BL @g, csr_aarch64_aapcs, implicit-def $lr, implicit $sp
      ADJCALLSTACKUP 48, 0, implicit-def $sp, implicit $sp
      RET_ReallyLR
    ");
}

#[test]
fn an_allocation_moves_the_stack_pointer() {
    let input = "%n:_(s64) = COPY $x0
                 %p:_(p0) = G_DYN_STACKALLOC %n, 32
                 $x0 = COPY %p
                 RET_ReallyLR implicit $x0";
    assert_snapshot!(body(&legalize(&parse(input), AARCH64.legality(), AARCH64.calling_convention())), @"
    bb.0:
      %n:_(s64) = COPY $x0
      %2:_(p0) = COPY $sp
      %3:_(s64) = G_PTRTOINT %2(p0)
      %4:_(s64) = G_SUB %3, %n
      %5:_(s64) = G_CONSTANT i64 -32
      %6:_(s64) = G_AND %4, %5
      %7:_(p0) = G_INTTOPTR %6(s64)
      $sp = COPY %7(p0)
      $x0 = COPY %7(p0)
      RET_ReallyLR implicit $x0
    ");
}

#[test]
fn several_loops_in_one_block_keep_their_order() {
    let division = |step: usize| {
        format!("%d{step}:_(s130) = G_UDIV %a{step}, %b\n%a{}:_(s130) = G_XOR %d{step}, %a0\n", step + 1)
    };
    let divisions: String = (0..4).map(division).collect();
    let after = legalized(&format!("%a0:_(s130), %b:_(s130) = G_PARAMS\n{divisions}G_RETURN %a4"));
    assert_eq!(after.lines().filter(|line| line.starts_with("bb.")).count(), 9);
}

#[test]
fn llvms_conditional_move_is_never_given_a_loose_extension_of_16_bits() {
    let before = super::parse(
        "%p:_(p0) = COPY $rdi
         %x:_(s16) = G_LOAD %p :: (load (s16))
         %wide:_(s32) = G_ANYEXT %x
         $eax = COPY %wide
         RET 0, implicit $eax",
    );
    let target = gmir::targets::X86_64::default();
    let after = super::legalize(&before, gmir::Target::legality(&target), None);
    assert!(super::body(&after).contains("%wide:_(s32) = G_ZEXT %x(s16)"), "{after}");
}

#[test]
fn routines_leave_a_call_sequence_with_what_they_need() {
    let before = parse(
        "%p:_(p0) = COPY $x0
         %x:_(s64) = COPY $d0
         $x0 = COPY %p
         %a:_(s64) = G_FNEG %x
         %b:_(s64) = G_FREM %a, %x
         G_STORE %b, %p :: (store (s64))
         %c:_(s64) = G_FADD %a, %b
         %d:_(s64) = G_FMUL %c, %c
         %e:_(s64) = G_FREM %d, %c
         $d0 = COPY %e
         RET_ReallyLR implicit $x0, implicit $d0",
    );
    let after = super::legalized_with(AARCH64.legality(), &before);
    assert_eq!(after.split_once("$x0 = COPY").unwrap().0.matches("BL &fmod").count(), 2);
}

#[test]
fn a_constant_makes_nothing_illegal() {
    let function = parse(
        "%x:_(s32) = G_PARAMS
         %amount:_(s32) = G_CONSTANT i32 3
         %r:_(s32) = G_SHL %x, %amount
         G_RETURN %r",
    );
    let (table, shift) = (AARCH64.legality(), function.all_insts().nth(2).unwrap());
    assert!(table.is_legal(&function, shift) && !table.needs_no_step(&function, shift));
}

#[test]
fn llvms_selectors_are_given_pointers_into_address_space_zero() {
    let before = parse(
        "%p:_(p1) = COPY $x0
         %q:_(p1) = G_LOAD %p :: (load (p1), addrspace 1)
         %r:_(p0) = G_ADDRSPACE_CAST %q
         $x0 = COPY %r
         RET_ReallyLR implicit $x0",
    );
    assert_snapshot!(body(&legalize(&before, AARCH64.legality(), None)), @"
    bb.0:
      %p:_(p0) = COPY $x0
      %q:_(p0) = G_LOAD %p(p0) :: (load (p1), addrspace 1)
      %r:_(p0) = COPY %q(p0)
      $x0 = COPY %r(p0)
      RET_ReallyLR implicit $x0
    ");
}
