//! Each action of a table.

use super::{legalized, legalized_with, parse, table_with};
use gmir::legalize::table::Custom;
use gmir::legalize::table::condition::types_in;
use gmir_ir::llt::{S32, V4S32};
use gmir_ir::opcodes::{G_MUL, G_UDIV};
use gmir_ir::{ByteOrder, DataModel, Llt};
use insta::assert_snapshot;

#[test]
fn a_legal_instruction_keeps_its_flags() {
    let input = "%x:_(s32) = G_PARAMS
                 %r:_(s32) = nsw G_ADD %x, %x
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s32) = G_PARAMS
      %r:_(s32) = nsw G_ADD %x, %x
      G_RETURN %r(s32)
    ");
}

#[test]
fn widening_with_arbitrary_bits_drops_promises() {
    let input = "%x:_(s8), %y:_(s8) = G_PARAMS
                 %r:_(s8) = nuw nsw G_SUB %x, %y
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s8), %y:_(s8) = G_PARAMS
      %3:_(s32) = G_ANYEXT %x(s8)
      %4:_(s32) = G_ANYEXT %y(s8)
      %5:_(s32) = G_SUB %3, %4
      %r:_(s8) = G_TRUNC %5(s32)
      G_RETURN %r(s8)
    ");
}

#[test]
fn widening_with_the_sign_keeps_promises() {
    let input = "%x:_(s16), %y:_(s16) = G_PARAMS
                 %r:_(s16) = exact G_SDIV %x, %y
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s16), %y:_(s16) = G_PARAMS
      %3:_(s32) = G_SEXT %x(s16)
      %4:_(s32) = G_SEXT %y(s16)
      %5:_(s32) = exact G_SDIV %3, %4
      %r:_(s16) = nsw G_TRUNC %5(s32)
      G_RETURN %r(s16)
    ");
}

#[test]
fn a_widened_count_discounts_the_new_bits() {
    let input = "%x:_(s8) = G_PARAMS
                 %r:_(s32) = G_CTLZ %x
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s8) = G_PARAMS
      %2:_(s32) = G_ZEXT %x(s8)
      %3:_(s32) = G_CTLZ %2(s32)
      %4:_(s32) = G_CONSTANT i32 24
      %r:_(s32) = G_SUB %3, %4
      G_RETURN %r(s32)
    ");
}

#[test]
fn halves_are_computed_as_floats() {
    let input = "%x:_(s16), %y:_(s16) = G_PARAMS
                 %r:_(s16) = G_FADD %x, %y
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s16), %y:_(s16) = G_PARAMS
      %3:_(s32) = G_FPEXT %x(s16)
      %4:_(s32) = G_FPEXT %y(s16)
      %5:_(s32) = G_FADD %3, %4
      %r:_(s16) = G_FPTRUNC %5(s32)
      G_RETURN %r(s16)
    ");
}

#[test]
fn a_narrowed_sum_is_a_carry_chain() {
    let input = "%x:_(s128), %y:_(s128) = G_PARAMS
                 %r:_(s128) = G_ADD %x, %y
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s128), %y:_(s128) = G_PARAMS
      %3:_(s64), %4:_(s64) = G_UNMERGE_VALUES %x(s128)
      %5:_(s64), %6:_(s64) = G_UNMERGE_VALUES %y(s128)
      %7:_(s64), %12:_(s32) = G_UADDO %3, %5
      %9:_(s64), %14:_(s32) = G_UADDE %4, %6, %12
      %r:_(s128) = G_MERGE_VALUES %7(s64), %9(s64)
      G_RETURN %r(s128)
    ");
}

#[test]
fn a_product_of_extended_words_skips_the_zero_parts() {
    let input = "%x:_(s64), %y:_(s64) = G_PARAMS
                 %a:_(s128) = G_ZEXT %x
                 %b:_(s128) = G_ZEXT %y
                 %r:_(s128) = G_MUL %a, %b
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s64), %y:_(s64) = G_PARAMS
      %10:_(s64) = G_MUL %x, %y
      %11:_(s64) = G_UMULH %x, %y
      %r:_(s128) = G_MERGE_VALUES %10(s64), %11(s64)
      G_RETURN %r(s128)
    ");
}

#[test]
fn a_leftover_part_touches_only_its_own_bytes() {
    let input = "%from:_(p0), %to:_(p0) = G_PARAMS
                 %v:_(s88) = G_LOAD %from :: (load (s88), align 8)
                 %n:_(s88) = G_CONSTANT i88 8
                 %r:_(s88) = G_ASHR %v, %n
                 G_STORE %r, %to :: (store (s88), align 8)
                 G_RETURN";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %from:_(p0), %to:_(p0) = G_PARAMS
      %7:_(s64) = G_CONSTANT i64 8
      %8:_(p0) = G_PTR_ADD %from, %7(s64)
      %9:_(s64) = G_LOAD %from(p0) :: (load (s64))
      %12:_(s64) = G_ZEXTLOAD %8(p0) :: (load (s16) from unknown-address + 8, align 8)
      %13:_(s64) = G_CONSTANT i64 2
      %14:_(p0) = G_PTR_ADD %8, %13(s64)
      %19:_(s8) = G_LOAD %14(p0) :: (load (s8) from unknown-address + 10, align 2, basealign 8)
      %15:_(s64) = G_ANYEXT %19(s8)
      %16:_(s64) = G_CONSTANT i64 16
      %17:_(s64) = G_SHL %15, %16(s64)
      %10:_(s64) = G_OR %12, %17
      %24:_(s64) = G_SEXT_INREG %10, 24
      %28:_(s64) = G_CONSTANT i64 8
      %29:_(s64) = G_CONSTANT i64 56
      %30:_(s64) = G_LSHR %9, %28(s64)
      %31:_(s64) = G_SHL %24, %29(s64)
      %32:_(s64) = G_OR %30, %31
      %33:_(s64) = G_CONSTANT i64 8
      %34:_(s64) = G_ASHR %24, %33(s64)
      %36:_(s64) = G_CONSTANT i64 8
      %37:_(p0) = G_PTR_ADD %to, %36(s64)
      G_STORE %32(s64), %to(p0) :: (store (s64))
      G_STORE %34(s64), %37(p0) :: (store (s16) into unknown-address + 8, align 8)
      %38:_(s64) = G_CONSTANT i64 16
      %39:_(s64) = G_LSHR %34, %38(s64)
      %40:_(s64) = G_CONSTANT i64 2
      %41:_(p0) = G_PTR_ADD %37, %40(s64)
      G_STORE %39(s64), %41(p0) :: (store (s8) into unknown-address + 10, align 2, basealign 8)
      G_RETURN
    ");
}

#[test]
fn a_split_load_follows_the_byte_order() {
    let mut function = parse(
        "%p:_(p0) = G_PARAMS
         %r:_(s32) = G_SEXTLOAD %p :: (load (s24), align 4)
         G_RETURN %r",
    );
    function.set_data_model(DataModel::default().with_byte_order(ByteOrder::Big));
    assert_snapshot!(legalized_with(&table_with(|_| {}), &function), @"
    bb.0:
      %p:_(p0) = G_PARAMS
      %2:_(s64) = G_CONSTANT i64 1
      %3:_(p0) = G_PTR_ADD %p, %2(s64)
      %4:_(s32) = G_ZEXTLOAD %3(p0) :: (load (s16) from unknown-address + 1, align 1, basealign 4)
      %5:_(s32) = G_SEXTLOAD %p(p0) :: (load (s8), align 4)
      %9:_(s64) = G_CONSTANT i64 16
      %7:_(s32) = G_SHL %5, %9(s64)
      %r:_(s32) = G_OR %4, %7
      G_RETURN %r(s32)
    ");
}

#[test]
fn a_long_vector_is_split() {
    let input = "%p:_(p0) = G_PARAMS
                 %v:_(<6 x s32>) = G_LOAD %p :: (load (<6 x s32>))
                 G_STORE %v, %p :: (volatile store (<6 x s32>))
                 G_RETURN";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %p:_(p0) = G_PARAMS
      %2:_(s64) = G_CONSTANT i64 16
      %3:_(p0) = G_PTR_ADD %p, %2(s64)
      %4:_(<4 x s32>) = G_LOAD %p(p0) :: (load (<4 x s32>), align 32)
      %5:_(<2 x s32>) = G_LOAD %3(p0) :: (load (<2 x s32>) from unknown-address + 16, align 16, basealign 32)
      %6:_(s32), %7:_(s32), %8:_(s32), %9:_(s32) = G_UNMERGE_VALUES %4(<4 x s32>)
      %10:_(s32), %11:_(s32) = G_UNMERGE_VALUES %5(<2 x s32>)
      %13:_(s64) = G_CONSTANT i64 16
      %14:_(p0) = G_PTR_ADD %p, %13(s64)
      %15:_(<4 x s32>) = G_BUILD_VECTOR %6(s32), %7(s32), %8(s32), %9(s32)
      %16:_(<2 x s32>) = G_BUILD_VECTOR %10(s32), %11(s32)
      G_STORE %15(<4 x s32>), %p(p0) :: (volatile store (<4 x s32>), align 32)
      G_STORE %16(<2 x s32>), %14(p0) :: (volatile store (<2 x s32>) into unknown-address + 16, align 16, basealign 32)
      G_RETURN
    ");
}

#[test]
fn a_missing_vector_operation_goes_lane_by_lane() {
    let input = "%x:_(<2 x s64>), %y:_(<2 x s64>) = G_PARAMS
                 %r:_(<2 x s64>) = nsw G_MUL %x, %y
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(<2 x s64>), %y:_(<2 x s64>) = G_PARAMS
      %3:_(s64), %4:_(s64) = G_UNMERGE_VALUES %x(<2 x s64>)
      %5:_(s64), %6:_(s64) = G_UNMERGE_VALUES %y(<2 x s64>)
      %7:_(s64) = nsw G_MUL %3, %5
      %8:_(s64) = nsw G_MUL %4, %6
      %r:_(<2 x s64>) = G_BUILD_VECTOR %7(s64), %8(s64)
      G_RETURN %r(<2 x s64>)
    ");
}

#[test]
fn a_short_vector_is_padded_once_for_a_run_of_operations() {
    let input = "%x:_(<3 x s32>) = G_PARAMS
                 %s:_(<3 x s32>) = G_ADD %x, %x
                 %r:_(<3 x s32>) = G_MUL %s, %s
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(<3 x s32>) = G_PARAMS
      %3:_(s32) = G_IMPLICIT_DEF
      %4:_(s32), %5:_(s32), %6:_(s32) = G_UNMERGE_VALUES %x(<3 x s32>)
      %7:_(<4 x s32>) = G_BUILD_VECTOR %4(s32), %5(s32), %6(s32), %3(s32)
      %8:_(s32) = G_IMPLICIT_DEF
      %9:_(s32), %10:_(s32), %11:_(s32) = G_UNMERGE_VALUES %x(<3 x s32>)
      %12:_(<4 x s32>) = G_BUILD_VECTOR %9(s32), %10(s32), %11(s32), %8(s32)
      %13:_(<4 x s32>) = G_ADD %7, %12
      %19:_(<4 x s32>) = G_MUL %13, %13
      %20:_(s32), %21:_(s32), %22:_(s32), %23:_(s32) = G_UNMERGE_VALUES %19(<4 x s32>)
      %r:_(<3 x s32>) = G_BUILD_VECTOR %20(s32), %21(s32), %22(s32)
      G_RETURN %r(<3 x s32>)
    ");
}

#[test]
fn a_divisor_is_padded_with_ones() {
    let table = table_with(|table| {
        table.rules([G_UDIV]).legal_for([V4S32]).more_elements_to_next_pow2(0);
    });
    let input = "%x:_(<3 x s32>), %y:_(<3 x s32>) = G_PARAMS
                 %r:_(<3 x s32>) = G_UDIV %x, %y
                 G_RETURN %r";
    assert_snapshot!(legalized_with(&table, &parse(input)), @"
    bb.0:
      %x:_(<3 x s32>), %y:_(<3 x s32>) = G_PARAMS
      %3:_(s32) = G_IMPLICIT_DEF
      %4:_(s32), %5:_(s32), %6:_(s32) = G_UNMERGE_VALUES %x(<3 x s32>)
      %7:_(<4 x s32>) = G_BUILD_VECTOR %4(s32), %5(s32), %6(s32), %3(s32)
      %8:_(s32) = G_CONSTANT i32 1
      %9:_(s32), %10:_(s32), %11:_(s32) = G_UNMERGE_VALUES %y(<3 x s32>)
      %12:_(<4 x s32>) = G_BUILD_VECTOR %9(s32), %10(s32), %11(s32), %8(s32)
      %13:_(<4 x s32>) = G_UDIV %7, %12
      %14:_(s32), %15:_(s32), %16:_(s32), %17:_(s32) = G_UNMERGE_VALUES %13(<4 x s32>)
      %r:_(<3 x s32>) = G_BUILD_VECTOR %14(s32), %15(s32), %16(s32)
      G_RETURN %r(<3 x s32>)
    ");
}

#[test]
fn a_vector_of_pointers_is_loaded_as_scalars() {
    let input = "%p:_(p0) = G_PARAMS
                 %r:_(<2 x p0>) = G_LOAD %p :: (load (<2 x p0>))
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %p:_(p0) = G_PARAMS
      %2:_(<2 x s64>) = G_LOAD %p(p0) :: (load (<2 x s64>))
      %r:_(<2 x p0>) = G_BITCAST %2(<2 x s64>)
      G_RETURN %r(<2 x p0>)
    ");
}

#[test]
fn lanes_are_frozen_before_a_bitcast_joins_them() {
    let input = "%p:_(p0), %x:_(s16), %y:_(s16) = G_PARAMS
                 %v:_(<2 x s16>) = G_BUILD_VECTOR %x, %y
                 G_STORE %v, %p :: (store (<2 x s16>))
                 G_RETURN";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %p:_(p0), %x:_(s16), %y:_(s16) = G_PARAMS
      %6:_(s32) = G_ANYEXT %x(s16)
      %7:_(s32) = G_ANYEXT %y(s16)
      %8:_(<2 x s32>) = G_BUILD_VECTOR %6(s32), %7(s32)
      %9:_(<2 x s32>) = G_FREEZE %8
      %11:_(s32), %12:_(s32) = G_UNMERGE_VALUES %9(<2 x s32>)
      %16:_(s32) = G_CONSTANT i32 65535
      %17:_(s32) = G_AND %11, %16
      %18:_(s32) = G_CONSTANT i32 65535
      %19:_(s32) = G_AND %12, %18
      %23:_(s64) = G_CONSTANT i64 16
      %21:_(s32) = G_SHL %19, %23(s64)
      %5:_(s32) = G_OR %17, %21
      G_STORE %5(s32), %p(p0) :: (store (s32))
      G_RETURN
    ");
}

#[test]
fn a_remainder_is_lowered_to_a_quotient() {
    let input = "%x:_(s32), %y:_(s32) = G_PARAMS
                 %r:_(s32) = G_UREM %x, %y
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s32), %y:_(s32) = G_PARAMS
      %3:_(s32) = G_UDIV %x, %y
      %4:_(s32) = G_MUL %3, %y
      %r:_(s32) = G_SUB %x, %4
      G_RETURN %r(s32)
    ");
}

#[test]
fn a_lowering_gives_an_undef_one_value() {
    let input = "%x:_(s32) = G_PARAMS
                 %u:_(s32) = G_IMPLICIT_DEF
                 %r:_(s32) = G_UMIN %u, %x
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s32) = G_PARAMS
      %3:_(s32) = G_CONSTANT i32 0
      %4:_(s32) = G_ICMP intpred(ult), %3(s32), %x
      %r:_(s32) = G_SELECT %4(s32), %3, %x
      G_RETURN %r(s32)
    ");
}

#[test]
fn a_vector_select_freezes_both_values() {
    let input = "%x:_(<4 x s32>), %y:_(<4 x s32>), %z:_(<4 x s32>) = G_PARAMS
                 %c:_(<4 x s1>) = G_ICMP intpred(slt), %x, %y
                 %r:_(<4 x s32>) = G_SELECT %c, %x, %z
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(<4 x s32>), %y:_(<4 x s32>), %z:_(<4 x s32>) = G_PARAMS
      %5:_(<4 x s32>) = G_ICMP intpred(slt), %x(<4 x s32>), %y
      %7:_(<4 x s32>) = G_FREEZE %x
      %8:_(<4 x s32>) = G_FREEZE %z
      %9:_(<4 x s32>) = G_AND %7, %5
      %10:_(s32) = G_CONSTANT i32 -1
      %11:_(<4 x s32>) = G_BUILD_VECTOR %10(s32), %10(s32), %10(s32), %10(s32)
      %12:_(<4 x s32>) = G_XOR %5, %11
      %13:_(<4 x s32>) = G_AND %8, %12
      %r:_(<4 x s32>) = G_OR %9, %13
      G_RETURN %r(<4 x s32>)
    ");
}

#[test]
fn a_funnel_shift_of_one_value_is_the_rotate_that_the_machine_has() {
    let input = "%x:_(s64), %n:_(s64) = G_PARAMS
                 %r:_(s64) = G_FSHL %x, %x, %n
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s64), %n:_(s64) = G_PARAMS
      %4:_(s64) = G_CONSTANT i64 0
      %5:_(s64) = G_SUB %4, %n
      %r:_(s64) = G_ROTR %x, %5(s64)
      G_RETURN %r(s64)
    ");
}

#[test]
fn a_short_move_reads_before_it_writes() {
    let input = "%to:_(p0), %from:_(p0) = G_PARAMS
                 %n:_(s64) = G_CONSTANT i64 12
                 G_MEMMOVE %to, %from, %n, 0 :: (store (s8)), (load (s8))
                 G_RETURN";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %to:_(p0), %from:_(p0) = G_PARAMS
      %3:_(s64) = G_LOAD %from(p0) :: (load (s64), align 1)
      %4:_(s64) = G_CONSTANT i64 8
      %5:_(p0) = G_PTR_ADD %from, %4(s64)
      %6:_(s32) = G_LOAD %5(p0) :: (load (s32) from unknown-address + 8, align 1)
      G_STORE %3(s64), %to(p0) :: (store (s64), align 1)
      %7:_(s64) = G_CONSTANT i64 8
      %8:_(p0) = G_PTR_ADD %to, %7(s64)
      G_STORE %6(s32), %8(p0) :: (store (s32) into unknown-address + 8, align 1)
      G_RETURN
    ");
}

#[test]
fn a_class_test_checks_ranges() {
    let input = "%x:_(s32) = G_PARAMS
                 %c:_(s1) = G_IS_FPCLASS %x, 519
                 %r:_(s32) = G_ZEXT %c
                 G_RETURN %r";
    assert_snapshot!(legalized(input), @"
    bb.0:
      %x:_(s32) = G_PARAMS
      %3:_(s32) = G_CONSTANT i32 2147483647
      %4:_(s32) = G_AND %x, %3
      %5:_(s32) = G_CONSTANT i32 2139095040
      %6:_(s32) = G_SUB %4, %5
      %7:_(s32) = G_CONSTANT i32 8388608
      %9:_(s32) = G_ICMP intpred(ult), %6(s32), %7
      G_RETURN %9(s32)
    ");
}

#[test]
fn a_division_that_the_machine_lacks_is_a_loop() {
    let table = table_with(|table| _ = table.rules([G_UDIV]).lower());
    let input = "%x:_(s32), %y:_(s32) = G_PARAMS
                 %r:_(s32) = G_UDIV %x, %y
                 G_RETURN %r";
    assert_snapshot!(legalized_with(&table, &parse(input)), @"
    bb.0:
      successors: %bb.2
      %x:_(s32), %y:_(s32) = G_PARAMS
      %3:_(s32) = G_CONSTANT i32 0
      %4:_(s32) = G_CONSTANT i32 32
      G_BR %bb.2

    bb.2:
      successors: %bb.2, %bb.1
      %5:_(s32) = G_PHI %x(s32), %bb.0, %18(s32), %bb.2
      %6:_(s32) = G_PHI %3(s32), %bb.0, %19(s32), %bb.2
      %7:_(s32) = G_PHI %4(s32), %bb.0, %21(s32), %bb.2
      %24:_(s64) = G_CONSTANT i64 1
      %9:_(s32) = G_SHL %6, %24(s64)
      %25:_(s64) = G_CONSTANT i64 31
      %11:_(s32) = G_LSHR %5, %25(s64)
      %12:_(s32) = G_OR %9, %11
      %26:_(s32) = G_ICMP intpred(uge), %12(s32), %y
      %14:_(s32) = G_SUB %12, %y
      %28:_(s64) = G_CONSTANT i64 1
      %16:_(s32) = G_SHL %5, %28(s64)
      %18:_(s32) = G_OR %16, %26
      %19:_(s32) = G_SELECT %26(s32), %14, %12
      %20:_(s32) = G_CONSTANT i32 1
      %21:_(s32) = G_SUB %7, %20
      %22:_(s32) = G_CONSTANT i32 0
      %23:_(s32) = G_ICMP intpred(ne), %21(s32), %22
      G_BRCOND %23(s32), %bb.2
      G_BR %bb.1

    bb.1:
      G_RETURN %18(s32)
    ");
}

#[test]
fn a_custom_expansion_may_build_what_is_illegal() {
    static IN_TWO_WORDS: Custom = Custom::new("multiply in 64 bits", |x, op| {
        let [lhs, rhs] = op.inputs().map(|input| x.anyext(Llt::scalar(40), input));
        let product = x.mul(lhs, rhs);
        Ok(x.trunc(op.ty(), product).into())
    });
    let table = table_with(|table| _ = table.rules([G_MUL]).custom_if(types_in([S32]), &IN_TWO_WORDS));
    let input = "%x:_(s32), %y:_(s32) = G_PARAMS
                 %r:_(s32) = G_MUL %x, %y
                 G_RETURN %r";
    assert_snapshot!(legalized_with(&table, &parse(input)), @"
    bb.0:
      %x:_(s32), %y:_(s32) = G_PARAMS
      %7:_(s64) = G_ANYEXT %x(s32)
      %9:_(s64) = G_ANYEXT %y(s32)
      %11:_(s64) = G_MUL %7, %9
      %r:_(s32) = G_TRUNC %11(s64)
      G_RETURN %r(s32)
    ");
}
