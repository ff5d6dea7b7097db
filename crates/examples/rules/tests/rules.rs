//! One line checks every rule. The snapshots show what the rules are for.

use gmir::check::snapshot::Snapshots;
use insta::assert_snapshot;

#[test]
fn the_rules_hold() {
    gmir::check::assert_rules_hold(gmir_example::rules());
}

fn combined(text: &str) -> String {
    let mut pipeline = gmir_example::pipeline().unwrap();
    Snapshots::new().with_opcodes([&gmir_example::AND_NOT]).rewritten(text, |function| pipeline.run(function))
}

#[test]
fn a_complement_joins_the_and() {
    assert_snapshot!(combined("%n:_(s32) = G_XOR %y, -1\n%r:_(s32) = G_AND %n, %x"), @"%r:_(s32) = AND_NOT %x, %y");
}

#[test]
fn the_opcode_is_folded_by_its_meaning() {
    assert_snapshot!(combined("%r:_(s8) = AND_NOT 12, 10"), @"G_RETURN 4(s8)");
}

#[test]
fn a_division_of_small_values_is_narrowed() {
    let division = "%a:_(s64) = G_LSHR %x, 48\n%b:_(s64) = G_LSHR %y, 50\n%r:_(s64) = G_UDIV %a, %b";
    assert_snapshot!(combined(division), @"
    %a:_(s64) = G_LSHR %x, 48(s64)
    %b:_(s64) = G_LSHR %y, 50(s64)
    %0:_(s16) = G_TRUNC %a(s64)
    %1:_(s16) = G_TRUNC %b(s64)
    %2:_(s16) = G_UDIV %0, %1
    %r:_(s64) = G_ZEXT %2(s16)
    ");
}

#[test]
fn a_standard_rule_is_replaced() {
    assert_snapshot!(combined("%r:_(s8) = G_SELECT %c(s1), 1, 0"), @"%r:_(s8) = G_ZEXT %c(s1)");
    assert_snapshot!(
        combined("%r:_(<2 x s8>) = G_SELECT %c(<2 x s1>), 42, 41"),
        @"%r:_(<2 x s8>) = G_SELECT %c(<2 x s1>), 42, 41"
    );
}
