//! Integer folds that take several rules, or rest on an analysis.

use super::{assert_stays, folded};
use gmir::check::snapshot::{combined, rewritten};
use gmir::combine::{CombineTarget, Combiner, NoTarget, Profitability};
use gmir::folds::standard_rules;
use gmir_ir::opcodes::{G_SMULH, G_UMULH};
use gmir_ir::{Function, Inst, Llt, Opcode};
use insta::assert_snapshot;

#[test]
fn a_boolean_that_is_widened_and_tested_again() {
    let after = folded(
        "%c:_(s1) = G_ICMP intpred(slt), %x(s32), %y; %w:_(s32) = G_ZEXT %c; %l:_(s64) = G_SEXT %w; \
         %r:_(s1) = G_ICMP intpred(eq), %l, 0",
    );
    assert_snapshot!(after, @"%r:_(s1) = G_ICMP intpred(sge), %x(s32), %y");
}

#[test]
fn a_bit_that_is_widened_and_tested_again() {
    let after = folded(
        "%m:_(s32) = G_AND %x, 8; %c:_(s1) = G_ICMP intpred(ne), %m, 0; %w:_(s64) = G_ZEXT %c; \
         %r:_(s1) = G_ICMP intpred(ne), %w, 0",
    );
    assert_snapshot!(after, @"
    %m:_(s32) = G_AND %x, 8
    %r:_(s1) = G_ICMP intpred(ne), %m(s32), 0
    ");
}

#[test]
fn promoted_arithmetic_is_narrowed() {
    let after = folded(
        "%w:_(s32) = G_ZEXT %x(s8); %m:_(s32) = G_AND %w, -25; %o:_(s32) = G_OR %m, 4; \
         %r:_(s8) = G_TRUNC %o",
    );
    assert_snapshot!(after, @"
    %0:_(s8) = G_AND %x, -25
    %r:_(s8) = G_OR %0, 4
    ");
    assert_stays(
        "%w:_(s32) = G_ZEXT %x(s8); %s:_(s32) = nuw G_ADD %w, 200; %h:_(s32) = G_LSHR %s, 1; \
         %r:_(s8) = G_TRUNC %h",
    );
}

#[test]
fn a_short_circuit_range_test_needs_no_freeze() {
    let after = folded(
        "%l:_(s1) = G_ICMP intpred(sge), %x(s32), 48; %h:_(s1) = G_ICMP intpred(sle), %x, 57; \
         %r:_(s1) = G_SELECT %l, %h, 0",
    );
    assert_snapshot!(after, @"
    %0:_(s32) = G_ADD %x, -48
    %r:_(s1) = G_ICMP intpred(ult), %0(s32), 10
    ");
}

#[test]
fn a_short_circuit_test_of_another_value_freezes_it() {
    let after = folded(
        "%l:_(s1) = G_ICMP intpred(eq), %x(s32), 0; %h:_(s1) = G_ICMP intpred(eq), %y(s32), 0; \
         %r:_(s1) = G_SELECT %l, %h, 0",
    );
    assert_snapshot!(after, @"
    %0:_(s32) = G_FREEZE %y
    %1:_(s32) = G_OR %x, %0
    %r:_(s1) = G_ICMP intpred(eq), %1(s32), 0
    ");
}

#[test]
fn a_changed_operand_drops_the_flags_above_it() {
    let after =
        folded("%m:_(s32) = G_AND %x, 255; %s:_(s32) = nuw nsw G_ADD %m, %y; %r:_(s8) = nuw G_TRUNC %s");
    assert_snapshot!(after, @"
    %0:_(s32) = G_ADD %x, %y
    %r:_(s8) = G_TRUNC %0(s32)
    ");
    // Another user demands all of the sum.
    assert_stays(
        "%m:_(s32) = G_AND %x, 255; %s:_(s32) = nuw nsw G_ADD %m, %y; %r:_(s8) = G_TRUNC %s; \
         G_RETURN %r, %s",
    );
}

#[test]
fn known_bits_pass_through_a_phi() {
    let text = "bb.0:; G_BRCOND %c(s1), %bb.2; G_BR %bb.1; bb.1:; %n:_(s32) = G_ZEXT %x(s8); G_BR %bb.2; \
                bb.2:; %p:_(s32) = G_PHI 7, %bb.0, %n, %bb.1; %r:_(s32) = G_AND %p, 255; G_RETURN %r";
    let after = combined(standard_rules().only("demanded_bits").unwrap(), &text.replace("; ", "\n"));
    assert_snapshot!(after, @"
    bb.0:
      G_BRCOND %c(s1), %bb.2
      G_BR %bb.1
    bb.1:
      %n:_(s32) = G_ZEXT %x(s8)
      G_BR %bb.2
    bb.2:
      %p:_(s32) = G_PHI 7(s32), %bb.0, %n(s32), %bb.1
      G_RETURN %p(s32)
    ");
}

#[test]
fn a_narrow_dividend_needs_no_long_reciprocal() {
    let after = folded("%w:_(s32) = G_ZEXT %x(s16); %r:_(s32) = G_UDIV %w, 7");
    assert_snapshot!(after, @"
    %w:_(s32) = G_ZEXT %x(s16)
    %0:_(s32) = G_UMULH %w, 613566757
    ");
}

#[test]
fn an_even_divisor_is_halved_first() {
    let after = folded("%r:_(s32) = G_UDIV %x, 14");
    assert_snapshot!(after, @"
    %0:_(s32) = G_LSHR %x, 1(s32)
    %1:_(s32) = G_UMULH %0, -1840700269
    %r:_(s32) = G_LSHR %1, 2(s32)
    ");
}

#[test]
fn a_negative_divisor_costs_no_negation() {
    let after = folded("%r:_(s16) = G_SDIV %x, -7");
    assert_snapshot!(after, @"
    %0:_(s16) = G_SMULH %x, 18725
    %1:_(s16) = G_ASHR %0, 1(s16)
    %2:_(s16) = G_ASHR %x, 15(s16)
    %r:_(s16) = G_SUB %2, %1
    ");
}

#[test]
fn quotient_and_remainder_share_their_product() {
    let after = folded("%q:_(s64) = G_UDIV %x, 10; %r:_(s64) = G_UREM %x, 10");
    assert_snapshot!(after, @"
    %0:_(s64) = G_UMULH %x, -3689348814741910323
    %q:_(s64) = G_LSHR %0, 3(s64)
    %1:_(s64) = G_MUL %q, 10
    %r:_(s64) = G_SUB %x, %1
    G_RETURN %q(s64), %r(s64)
    ");
}

#[test]
fn a_promoted_byte_swap() {
    let after = folded(
        "%w:_(s32) = G_ZEXT %x(s16); %h:_(s32) = G_SHL %w, 8; %l:_(s32) = G_LSHR %w, 8; \
         %o:_(s32) = G_OR %h, %l; %r:_(s16) = G_TRUNC %o",
    );
    assert_snapshot!(after, @"
    %w:_(s32) = G_ZEXT %x(s16)
    %0:_(s32) = G_BSWAP %w
    %1:_(s32) = G_LSHR %0, 16(s32)
    %r:_(s16) = G_TRUNC %1(s32)
    ");
}

#[test]
fn a_masked_rotation_needs_a_power_of_two() {
    let after = folded(
        "%n:_(s32) = G_SUB 0, %y; %a:_(s32) = G_AND %y, 31; %b:_(s32) = G_AND %n, 31; \
         %h:_(s32) = G_LSHR %x, %a; %l:_(s32) = G_SHL %x, %b; %r:_(s32) = G_OR %h, %l",
    );
    assert_snapshot!(after, @"%r:_(s32) = G_ROTR %x, %y(s32)");
    assert_stays(
        "%n:_(s24) = G_SUB 0, %y; %a:_(s24) = G_AND %y, 23; %b:_(s24) = G_AND %n, 23; \
         %h:_(s24) = G_LSHR %x, %a; %l:_(s24) = G_SHL %x, %b; %r:_(s24) = G_OR %h, %l",
    );
}

/// A machine with whole products of up to 64 bits, and no high halves.
struct WholeProducts;

impl CombineTarget for WholeProducts {
    fn is_legal(&self, _: &Function, _: Inst) -> bool {
        true
    }

    fn profitability(&self) -> &dyn Profitability {
        self
    }
}

impl Profitability for WholeProducts {
    fn has_operation(&self, opcode: Opcode, _: Llt) -> bool {
        !matches!(opcode, G_UMULH | G_SMULH)
    }
}

#[test]
fn every_division_of_bytes_is_right_and_has_no_division() {
    let mut combiner = Combiner::new(standard_rules());
    for target in [&NoTarget as &dyn CombineTarget, &WholeProducts] {
        for (opcode, divisor) in
            ["G_UDIV", "G_SDIV"].into_iter().flat_map(|op| (1..256).map(move |d| (op, d)))
        {
            let text = format!("%r:_(s8) = {opcode} %x, {divisor}");
            let after = rewritten(&text, |function| combiner.run(function, target));
            assert!(!after.contains("DIV"), "{text} has become {after}");
        }
    }
}

#[test]
fn a_whole_product_has_room_for_a_long_reciprocal() {
    let mut combiner = Combiner::new(standard_rules());
    let after = rewritten("%r:_(s8) = G_UDIV %x, 7", |function| combiner.run(function, &WholeProducts));
    assert_snapshot!(after, @"
    %0:_(s32) = G_ZEXT %x(s8)
    %1:_(s32) = G_MUL %0, 293
    %2:_(s32) = G_LSHR %1, 11(s32)
    %r:_(s8) = G_TRUNC %2(s32)
    ");
}

#[test]
fn a_demand_stops_at_a_shared_value_that_was_picked_from_an_undef() {
    let sums = String::from_iter((0..8).map(|step| format!("%v{}:_(s8) = G_ADD %v{step}, %y\n", step + 1)));
    let text = format!(
        "%u:_(s8) = G_IMPLICIT_DEF\n%v0:_(s8) = G_OR %u, 16\n{sums}%r:_(s8) = G_AND %v8, 15\nG_RETURN %r, %v0"
    );
    gmir::check::snapshot::assert_unchanged(standard_rules().only("demanded_bits").unwrap(), &text);
}
