//! Float folds that a flag permits, and the same without it.

use super::{assert_stays, folded};
use insta::assert_snapshot;

#[test]
fn adding_zero() {
    let after = folded("%r:_(s64) = nsz G_FADD %x, 0.0");
    assert_snapshot!(after, @"G_RETURN %x(s64)");
    assert_stays("%r:_(s64) = nnan G_FADD %x, 0.0");
}

#[test]
fn dividing_by_a_constant() {
    let after = folded("%r:_(s32) = G_FDIV %x, 8.0");
    assert_snapshot!(after, @"%r:_(s32) = G_FMUL %x, 0.125");
    let after = folded("%r:_(s32) = arcp G_FDIV %x, 5.0");
    assert_snapshot!(after, @"%r:_(s32) = arcp G_FMUL %x, 0.20000000298023224");
    assert_stays("%r:_(s32) = G_FDIV %x, 5.0");
}

#[test]
fn fusing() {
    let after = folded("%p:_(s64) = contract G_FMUL %x, %y; %r:_(s64) = contract nnan G_FADD %z, %p");
    assert_snapshot!(after, @"%r:_(s64) = contract G_FMA %x, %y, %z");
    assert_stays("%p:_(s64) = G_FMUL %x, %y; %r:_(s64) = contract G_FADD %z, %p");
}

#[test]
fn gathering_multiples() {
    let after = folded(
        "%d:_(s64) = reassoc nsz G_FMUL %x, 2.0; %p:_(s64) = reassoc nsz G_FMUL %x, 5.0; \
         %r:_(s64) = reassoc nsz G_FSUB %p, %d",
    );
    assert_snapshot!(after, @"%r:_(s64) = nsz reassoc G_FMUL %x, 3.0");
    assert_stays("%p:_(s64) = G_FMUL %x, 5.0; %r:_(s64) = reassoc nsz G_FADD %p, %x");
}

#[test]
fn a_shared_negation_keeps_the_sign_that_was_assumed() {
    let after = folded("%n:_(s32) = nsz G_FNEG %x; %r:_(s32) = G_FNEG %n; G_RETURN %r, %n");
    assert_snapshot!(after, @"
    %n:_(s32) = G_FNEG %x
    G_RETURN %x(s32), %n(s32)
    ");
}

#[test]
fn rounding_twice() {
    let after = folded("%w:_(s64) = G_FPEXT %x(s32); %r:_(s16) = G_FPTRUNC %w");
    assert_snapshot!(after, @"%r:_(s16) = G_FPTRUNC %x(s32)");
    assert_stays("%w:_(s32) = G_FPTRUNC %x(s64); %r:_(s16) = G_FPTRUNC %w");
}
