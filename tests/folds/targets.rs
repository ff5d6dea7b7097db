//! Rewrites that depend on what pays on the target. Every snapshot is also checked for meaning.

use gmir::check::snapshot::rewritten;
use gmir::{Pass, Pipeline, targets};
use insta::assert_snapshot;

/// What the combiner makes of `text`, whose lines are parted by `; `. A second run must change nothing.
#[track_caller]
fn on(target: &str, text: &str) -> String {
    let target = targets::lookup(target, "").unwrap();
    let mut pipeline = Pipeline::for_shared_target(target.into()).with_passes([Pass::Combine]);
    rewritten(&text.replace("; ", "\n"), |function| {
        pipeline.run(function)?;
        let once = function.to_string();
        pipeline.run(function).inspect(|()| assert_eq!(function.to_string(), once))
    })
}

#[test]
fn x86_computes_16_bits_in_32() {
    let chain = |ty| {
        format!("%a:_({ty}) = G_ADD %x, %y; %b:_({ty}) = G_XOR %a, 21; %r:_({ty}) = G_LSHR %b, %y({ty})")
    };
    assert_snapshot!(on("x86_64", &chain("s16")), @"
    %0:_(s32) = G_ANYEXT %x(s16)
    %1:_(s32) = G_ANYEXT %y(s16)
    %2:_(s32) = G_ADD %0, %1
    %3:_(s32) = G_XOR %2, 21
    %4:_(s32) = G_AND %3, 65535
    %5:_(s32) = G_LSHR %4, %y(s16)
    %r:_(s16) = G_TRUNC %5(s32)
    ");
    for (target, ty) in [("x86_64", "s8"), ("x86_64", "<8 x s16>"), ("aarch64", "s16")] {
        assert!(!on(target, &chain(ty)).contains("s32"), "{ty} on {target}");
    }
}

#[test]
fn nothing_narrows_to_a_slow_width() {
    let sum = "%a:_(s32) = G_ZEXT %x(s16); %b:_(s32) = G_ZEXT %y(s16); %s:_(s32) = G_OR %a, %b; %r:_(s16) = G_TRUNC %s";
    assert_snapshot!(on("aarch64", sum), @"%0:_(s16) = G_OR %x, %y");
    assert_snapshot!(on("x86_64", sum), @"
    %a:_(s32) = G_ZEXT %x(s16)
    %b:_(s32) = G_ZEXT %y(s16)
    %s:_(s32) = G_OR %a, %b
    %r:_(s16) = G_TRUNC %s(s32)
    ");
}

#[test]
fn a_target_brings_rules_of_its_own() {
    let sign_test = |ty| format!("%r:_(s1) = G_ICMP intpred(slt), %x({ty}), 0");
    assert_snapshot!(on("aarch64", &sign_test("s8")), @"
    %0:_(s32) = G_ANYEXT %x(s8)
    %1:_(s32) = G_AND %0, 128
    %r:_(s1) = G_ICMP intpred(ne), %1(s32), 0
    ");
    assert_eq!(on("aarch64", &sign_test("s32")), on("riscv64", &sign_test("s32")));
    assert_snapshot!(on("riscv64", &sign_test("s8")), @"%r:_(s1) = G_ICMP intpred(slt), %x(s8), 0");
}

#[test]
fn the_target_chooses_between_a_select_and_arithmetic() {
    let select =
        |arms| format!("%c:_(s1) = G_ICMP intpred(eq), %x(s32), %y; %r:_(s32) = G_SELECT %c, {arms}");
    assert_snapshot!(on("riscv64", &select("-1, 0")), @"
    %c:_(s1) = G_ICMP intpred(eq), %x(s32), %y
    %r:_(s32) = G_SEXT %c(s1)
    ");
    assert_snapshot!(on("aarch64", &select("-1, 0")), @"
    %c:_(s1) = G_ICMP intpred(eq), %x(s32), %y
    %r:_(s32) = G_SELECT %c(s1), -1, 0
    ");
    assert_snapshot!(on("aarch64", &select("12, 13")), @"
    %0:_(s1) = G_ICMP intpred(ne), %x(s32), %y
    %1:_(s32) = G_ZEXT %0(s1)
    %r:_(s32) = G_ADD %1, 12
    ");
}
