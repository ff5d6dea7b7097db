//! The driver keeps one pick of an undef from becoming several.

use super::combined_by;
use gmir::RuleSet;
use gmir::rules;
use insta::assert_snapshot;

rules! { Naive;
    double:       mul(x, #2)        => add(x, x);
    add_of_undef: sub(x, undef)     => undef;
    cancel:       sub(add(x, y), y) => x;
    either_order: or(icmp(ult, x, y), icmp(ule, x, y)) => icmp(ule, x, y);
}

fn combined(body: &str) -> String {
    combined_by(Naive, &format!("%x:_(s32) = G_PARAMS; %u:_(s32) = G_IMPLICIT_DEF; {body}"))
}

#[test]
fn an_undef_that_a_rule_uses_twice_is_frozen() {
    assert_snapshot!(combined("%two:_(s32) = G_CONSTANT i32 2; %r:_(s32) = G_MUL %u, %two; G_RETURN %r"), @"
    %x:_(s32) = G_PARAMS
    %u:_(s32) = G_IMPLICIT_DEF
    %5:_(s32) = G_FREEZE %u
    %r:_(s32) = G_ADD %5, %5
    G_RETURN %r(s32)
    ");
}

#[test]
fn an_undef_replaces_a_register_only_if_that_is_read_once() {
    assert_snapshot!(combined("%r:_(s32) = G_SUB %x, %u; G_RETURN %r"), @"
    %x:_(s32) = G_PARAMS
    %r:_(s32) = G_IMPLICIT_DEF
    G_RETURN %r(s32)
    ");
    assert_snapshot!(combined("%r:_(s32) = G_SUB %x, %u; G_RETURN %r, %r"), @"
    %x:_(s32) = G_PARAMS
    %3:_(s32) = G_IMPLICIT_DEF
    %r:_(s32) = G_FREEZE %3
    G_RETURN %r(s32), %r(s32)
    ");
    assert_snapshot!(combined("%r:_(s32) = G_SUB %x, %u; G_BR %bb.1; bb.1:; G_RETURN %r"), @"
    successors: %bb.1
    %x:_(s32) = G_PARAMS
    %3:_(s32) = G_IMPLICIT_DEF
    %r:_(s32) = G_FREEZE %3
    G_BR %bb.1

    bb.1:
    G_RETURN %r(s32)
    ");
}

#[test]
fn an_undef_is_not_taken_from_under_a_value_that_others_read() {
    let body = "%sum:_(s32) = G_ADD %u, %x; %r:_(s32) = G_SUB %sum, %x";
    assert!(!combined(&format!("{body}; G_RETURN %r")).contains("G_SUB"));
    assert!(combined(&format!("{body}; G_RETURN %r, %sum")).contains("G_SUB"));
}

#[test]
fn a_copy_of_an_undef_holds_one_value() {
    let text = "G_PARAMS; %u:_(s32) = G_IMPLICIT_DEF; %c:_(s32) = COPY %u; G_RETURN %c, %c";
    assert_snapshot!(combined_by(RuleSet::new(), text), @"
    G_PARAMS
    %u:_(s32) = G_IMPLICIT_DEF
    %c:_(s32) = G_FREEZE %u
    G_RETURN %c(s32), %c(s32)
    ");
}

#[test]
fn two_picks_of_an_undef_are_not_taken_for_one() {
    let body = |value: &str| {
        format!(
            "%below:_(s1) = G_ICMP intpred(ult), {value}, %x; %at_most:_(s1) = G_ICMP intpred(ule), {value}, %x; \
             %r:_(s1) = G_OR %below, %at_most; G_RETURN %r, %below"
        )
    };
    assert!(combined(&body("%u")).contains("G_OR"));
    assert!(!combined(&format!("%fixed:_(s32) = G_FREEZE %u; {}", body("%fixed"))).contains("G_OR"));
}
