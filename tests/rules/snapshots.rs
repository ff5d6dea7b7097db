//! The snapshot helpers.

use gmir::check::snapshot::{Snapshots, assert_unchanged, combined, write};
use gmir::{RuleSet, rules};
use insta::assert_snapshot;

rules! { Right; mul_by_three: mul(x, #3) => add(shl(x, #1), x); }
rules! { Unrelated; detour: mul(x, #3) => call build_and_decline(x); }
rules! { Wrong; mul_by_three: mul(x, #3) => shl(x, #1); }

fn build_and_decline(h: &mut gmir::CombinerHelper, x: gmir::Reg) -> bool {
    h.sub(x, 7);
    false
}

#[test]
fn an_unrelated_rule_does_not_renumber_a_snapshot() {
    let alone = combined(Right, "%r:_(s32) = G_MUL %x, 3");
    assert_snapshot!(alone, @"
    %0:_(s32) = G_SHL %x, 1(s32)
    %r:_(s32) = G_ADD %0, %x
    ");
    assert_eq!(combined(RuleSet::new().with(Unrelated).with(Right), "%r:_(s32) = G_MUL %x, 3"), alone);
}

#[test]
#[should_panic(expected = "the result is wrong")]
fn a_wrong_rewrite_cannot_be_recorded() {
    combined(Wrong, "%r:_(s32) = G_MUL %x, 3");
}

#[test]
#[should_panic(expected = "mul_by_three fired")]
fn a_near_miss_that_fires_names_the_rule() {
    assert_unchanged(Right, "%r:_(s32) = G_MUL %x, 3");
}

#[test]
fn what_is_written_reads_back_the_same() {
    let snippets = [
        "%v:_(<2 x s8>) = G_BUILD_VECTOR 1(s8), -2(s8)\n%r:_(s8) = G_EXTRACT_VECTOR_ELT %v(<2 x s8>), 1(s64)",
        "%r:_(s16) = nnan G_FMUL %x, -0.5",
        "%q:_(p0) = G_PTR_ADD %p, 8(s64)\nG_STORE 0(s32), %q(p0) :: (store (s32))",
        "%r:_(s8) = G_SEXT_INREG %x, 3\nG_RETURN %r(s8), 7(s8), %x(s8)",
        "bb.0:\n  G_BRCOND %c(s1), %bb.2\n  G_BR %bb.1\nbb.1:\n  G_BR %bb.2\nbb.2:\n  \
         %r:_(s8) = G_PHI 1(s8), %bb.0, %x(s8), %bb.1\n  G_RETURN %r(s8)",
    ];
    for snippet in snippets {
        assert_eq!(write(&Snapshots::new().read(snippet)), snippet);
    }
}

#[test]
fn results_take_the_types_that_the_inputs_imply() {
    let text = "%a = G_ADD %x(<2 x s8>), 1\n%c = G_ICMP intpred(eq), %a, %y\n%s, %o = G_UADDO %p(s16), 3";
    insta::assert_snapshot!(gmir::check::snapshot::combined(gmir::RuleSet::new(), text), @"
    %a:_(<2 x s8>) = G_ADD %x, 1
    %c:_(<2 x s1>) = G_ICMP intpred(eq), %a(<2 x s8>), %y
    %s:_(s16), %o:_(s1) = G_UADDO %p, 3
    ");
}
