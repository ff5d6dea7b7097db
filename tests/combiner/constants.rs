//! Constant folding, and the place of constants.

use super::{assert_does_not_fire, combined_by_standard};
use insta::assert_snapshot;

/// `inst` defines `%r`, and may use the constants `%a` and `%b` and the parameter `%x`, all `bits` wide.
fn with_constants(bits: u32, a: &str, b: &str, inst: &str) -> String {
    let ty = format!("_(s{bits})");
    format!(
        "%x:{ty} = G_PARAMS; %a:{ty} = G_CONSTANT i{bits} {a}; %b:{ty} = G_CONSTANT i{bits} {b}; {inst}; G_RETURN %r"
    )
}

fn middle(listing: &str) -> String {
    listing.lines().skip(1).filter(|line| !line.starts_with("G_RETURN")).collect::<Vec<_>>().join("; ")
}

#[test]
fn operations_fold_at_any_width() {
    let cases = [
        (1, "true", "true", "%r:_(s1) = G_ADD %a, %b"),
        (7, "63", "1", "%r:_(s7) = G_ADD %a, %b"),
        (7, "63", "1", "%r:_(s7) = nsw G_ADD %a, %b"),
        (32, "-7", "2", "%r:_(s32) = G_SDIV %a, %b"),
        (32, "1", "32", "%r:_(s32) = G_SHL %a, %b"),
        (200, "1", "130", "%r:_(s200) = G_SHL %a, %b"),
        (200, "-1", "-1", "%r:_(s200) = G_UMULH %a, %b"),
        (8, "200", "100", "%sum:_(s8), %r:_(s1) = G_UADDO %a, %b"),
        (8, "-3", "0", "%r:_(s130) = G_SEXT %a"),
        (8, "-3", "0", "%r:_(s32) = G_UITOFP %a"),
        (8, "-1", "0", "%r:_(s32) = G_ICMP intpred(slt), %a, %b"),
        (8, "3", "4", "%v:_(<2 x s8>) = G_BUILD_VECTOR %a, %b; %r:_(<2 x s8>) = G_MUL %v, %v"),
    ];
    let folded = cases.map(|(bits, a, b, inst)| {
        let listing = combined_by_standard("fold_constants", &with_constants(bits, a, b, inst));
        format!("{a}, {b}: {inst}\n  {}", middle(&listing))
    });
    assert_snapshot!(folded.join("\n"), @"
    true, true: %r:_(s1) = G_ADD %a, %b
      %r:_(s1) = G_CONSTANT i1 false
    63, 1: %r:_(s7) = G_ADD %a, %b
      %r:_(s7) = G_CONSTANT i7 -64
    63, 1: %r:_(s7) = nsw G_ADD %a, %b
      %r:_(s7) = G_IMPLICIT_DEF
    -7, 2: %r:_(s32) = G_SDIV %a, %b
      %r:_(s32) = G_CONSTANT i32 -3
    1, 32: %r:_(s32) = G_SHL %a, %b
      %r:_(s32) = G_IMPLICIT_DEF
    1, 130: %r:_(s200) = G_SHL %a, %b
      %r:_(s200) = G_CONSTANT i200 1361129467683753853853498429727072845824
    -1, -1: %r:_(s200) = G_UMULH %a, %b
      %r:_(s200) = G_CONSTANT i200 -2
    200, 100: %sum:_(s8), %r:_(s1) = G_UADDO %a, %b
      %r:_(s1) = G_CONSTANT i1 true
    -3, 0: %r:_(s130) = G_SEXT %a
      %r:_(s130) = G_CONSTANT i130 -3
    -3, 0: %r:_(s32) = G_UITOFP %a
      %r:_(s32) = G_FCONSTANT float 2.530000e+02
    -1, 0: %r:_(s32) = G_ICMP intpred(slt), %a, %b
      %r:_(s32) = G_CONSTANT i32 1
    3, 4: %v:_(<2 x s8>) = G_BUILD_VECTOR %a, %b; %r:_(<2 x s8>) = G_MUL %v, %v
      %5:_(s8) = G_CONSTANT i8 9; %6:_(s8) = G_CONSTANT i8 16; %r:_(<2 x s8>) = G_BUILD_VECTOR %5(s8), %6(s8)
    ");
}

#[test]
fn undefined_operations_and_barriers_are_left_alone() {
    for (a, b, inst) in [
        ("1", "0", "%r:_(s8) = G_UDIV %a, %b"),
        ("-128", "-1", "%r:_(s8) = G_SDIV %a, %b"),
        ("1", "2", "%hidden:_(s8) = G_CONSTANT_FOLD_BARRIER %a; %r:_(s8) = G_ADD %hidden, %b"),
    ] {
        assert_does_not_fire("fold_constants", &with_constants(8, a, b, inst));
    }
}

#[test]
fn constants_move_to_the_right() {
    let insts = [
        "%r:_(s8) = nsw G_MUL %a, %x",
        "%r:_(s1) = G_ICMP intpred(ult), %a, %x",
        "%r:_(s8), %o:_(s1) = G_SADDO %a, %x",
    ];
    let moved = insts
        .map(|inst| middle(&combined_by_standard("constant_to_right", &with_constants(8, "5", "0", inst))));
    assert_snapshot!(moved.join("\n"), @"
    %a:_(s8) = G_CONSTANT i8 5; %r:_(s8) = nsw G_MUL %x, %a
    %a:_(s8) = G_CONSTANT i8 5; %r:_(s1) = G_ICMP intpred(ugt), %x(s8), %a
    %a:_(s8) = G_CONSTANT i8 5; %r:_(s8), %o:_(s1) = G_SADDO %x, %a
    ");
    for inst in ["%r:_(s8) = G_SUB %a, %x", "%r:_(s8) = G_ADD %a, %b"] {
        assert_does_not_fire("constant_to_right", &with_constants(8, "5", "6", inst));
    }
}

#[test]
fn shifting_in_more_of_the_same_bits_changes_nothing() {
    let text = |opcode: &str, value| with_constants(8, value, "0", &format!("%r:_(s8) = {opcode} %a, %x"));
    let folded = [("G_SHL", "0"), ("G_LSHR", "0"), ("G_ASHR", "-1")]
        .map(|(opcode, value)| middle(&combined_by_standard("shift_of_fill", &text(opcode, value))));
    assert_snapshot!(folded.join("\n"), @"
    %a:_(s8) = G_CONSTANT i8 0
    %a:_(s8) = G_CONSTANT i8 0
    %a:_(s8) = G_CONSTANT i8 -1
    ");
    for (opcode, value) in [("G_LSHR", "-1"), ("G_SHL", "-1"), ("G_SHL", "64")] {
        assert_does_not_fire("shift_of_fill", &text(opcode, value));
    }
}

#[test]
fn no_two_barriers_share_a_constant() {
    let one = "%r:_(s8) = G_CONSTANT_FOLD_BARRIER %a";
    let two = "%p:_(s8) = G_CONSTANT_FOLD_BARRIER %a; %q:_(s8) = G_CONSTANT_FOLD_BARRIER %b; %r:_(s8) = G_ADD %p, %q";
    let listing = combined_by_standard("constant_to_barrier", &with_constants(8, "5", "5", two));
    assert_eq!(listing.matches("= G_CONSTANT i8 5").count(), 2, "{listing}");
    assert_does_not_fire("constant_to_barrier", &with_constants(8, "5", "6", one));
}

#[test]
fn a_barrier_keeps_its_constant_when_its_text_is_combined_again() {
    let shared = "%r:_(s8) = G_CONSTANT_FOLD_BARRIER %b; G_RETURN %r, %a";
    let late = "%r:_(s8) = G_CONSTANT_FOLD_BARRIER %a; %c:_(s8) = G_CONSTANT i8 5; G_RETURN %r, %b, %c";
    for (second, rest) in [(5, shared), (6, late)] {
        let text = format!("%a:_(s8) = G_CONSTANT i8 5; %b:_(s8) = G_CONSTANT i8 {second}; {rest}");
        let once = combined_by_standard("constant_to_barrier", &text);
        assert_eq!(once.matches("= G_CONSTANT i8 5").count(), 2, "{once}");
        assert_eq!(combined_by_standard("constant_to_barrier", &once), once);
    }
}
