//! Members of the families of idiom that take several rules, or the right order of them.

use super::folded;
use gmir::check::snapshot;
use gmir::{Pass, Pipeline, targets::AArch64};

/// The opcodes of `text`, without their `G_`.
fn operations(text: &str) -> String {
    let words =
        text.split_whitespace().filter_map(|word| word.strip_prefix("G_")).filter(|&word| word != "RETURN");
    words.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_leave(cases: &[(&str, &str)]) {
    cases.iter().for_each(|(text, left)| assert_eq!(operations(&folded(text)), *left, "{text}"));
}

#[test]
fn a_division_folds_before_it_is_expanded() {
    assert_leave(&[
        ("%q:_(s32) = G_UDIV %x, 10; %r:_(s1) = G_ICMP intpred(ult), %q, 7", "ICMP"),
        ("%q:_(s16) = G_SDIV %x, 7; %r:_(s1) = G_ICMP intpred(eq), %q, -3", "ADD ICMP"),
        ("%m:_(s32) = G_SREM %x, 8; %r:_(s1) = G_ICMP intpred(eq), %m, 0", "AND ICMP"),
        ("%m:_(s64) = G_UREM %x, 9; %r:_(s1) = G_ICMP intpred(ne), %m, 0", "MUL ICMP"),
        ("%m:_(s8) = G_SREM %x, 6; %r:_(s1) = G_ICMP intpred(eq), %m, 0", "MUL ADD ROTR ICMP"),
        ("%q:_(s32) = G_UDIV %x, 3; %r:_(s32) = G_UDIV %q, 5", "UMULH LSHR"),
    ]);
}

#[test]
fn two_selects_are_a_clamp() {
    let clamp = "%a:_(s1) = G_ICMP intpred(slt), %x(s32), 0; %l:_(s32) = G_SELECT %a, 0, %x
        %b:_(s1) = G_ICMP intpred(slt), %x, 256; %r:_(s32) = G_SELECT %b, %l, 255";
    assert_leave(&[(clamp, "SMAX SMIN")]);
}

#[test]
fn both_cases_of_a_letter_are_one_range() {
    let letter = "%u:_(s8) = G_ADD %x, -65; %a:_(s1) = G_ICMP intpred(ult), %u, 26
        %l:_(s8) = G_ADD %x, -97; %b:_(s1) = G_ICMP intpred(ult), %l, 26; %r:_(s1) = G_OR %a, %b";
    assert_leave(&[(letter, "AND ADD ICMP")]);
}

#[test]
fn sums_of_logic_take_their_cheapest_form() {
    assert_leave(&[
        (
            "%a:_(s8) = G_XOR %x, %y; %b:_(s8) = G_AND %x, %y; %c:_(s8) = G_SHL %b, 1(s8); %r:_(s8) = G_ADD %a, %c",
            "ADD",
        ),
        (
            "%n:_(s8) = G_XOR %x, -1; %a:_(s8) = G_AND %x, %y; %b:_(s8) = G_AND %n, %z; %r:_(s8) = G_OR %a, %b",
            "XOR AND XOR",
        ),
        ("%a:_(s32) = G_MUL %x, 12; %r:_(s32) = G_ADD %a, %x", "MUL"),
    ]);
}

#[test]
fn saturation_and_overflow_are_formed_only_where_the_machine_has_them() {
    let excess = |ty: &str, mask| {
        format!(
            "%d:_({ty}) = G_SUB %x, %y\n%c:_({mask}) = G_ICMP intpred(ugt), %x, %y\n%r:_({ty}) = G_SELECT %c, %d, 0"
        )
    };
    let carry = "%s:_(s64) = G_ADD %x, %y\n%c:_(s1) = G_ICMP intpred(ult), %s, %x\nG_RETURN %s, %c".into();
    for (text, anywhere, on_aarch64) in [
        (excess("<16 x s8>", "<16 x s1>"), "UMAX SUB", "USUBSAT"),
        (excess("s32", "s1"), "UMAX SUB", "UMAX SUB"),
        (carry, "ADD ICMP", "UADDO"),
    ] {
        let mut pipeline = Pipeline::for_target(AArch64::default()).with_passes([Pass::Combine]);
        let results = [folded(&text), snapshot::rewritten(&text, |function| pipeline.run(function))];
        assert_eq!(results.map(|result| operations(&result)), [anywhere, on_aarch64]);
    }
}
