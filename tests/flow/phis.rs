//! Phis.

use super::{by, stays};
use insta::assert_snapshot;

fn joined(phis: &str) -> String {
    format!("bb.0:; G_BRCOND %c(s1), %bb.2; bb.1:; G_BR %bb.2; bb.2:; {phis}")
}

/// A loop of one block, which runs up to 255 times.
fn looped(phis: &str, body: &str, result: &str) -> String {
    format!(
        "bb.0:; G_BR %bb.1; bb.1:; %i:_(s8) = G_PHI %n(s8), %bb.0, %j, %bb.1; {phis}; {body}; %j:_(s8) = G_ADD %i, 1; \
             %c:_(s1) = G_ICMP intpred(ne), %j, 0; G_BRCOND %c, %bb.1; bb.2:; G_RETURN {result}"
    )
}

#[test]
fn a_phi_of_one_value_is_that_value() {
    assert_snapshot!(by("trivial_phi", &joined("%r:_(s8) = G_PHI %x(s8), %bb.0, %x, %bb.1")), @"
    bb.0:
      G_BRCOND %c(s1), %bb.2
      G_BR %bb.1
    bb.1:
      G_BR %bb.2
    bb.2:
      G_RETURN %x(s8)
    ");
    stays("trivial_phi", &joined("%r:_(s8) = G_PHI %x(s8), %bb.0, %y(s8), %bb.1"));
    let swapping = |second| {
        looped(
            &format!(
                "%a:_(s8) = G_PHI %x(s8), %bb.0, %b, %bb.1; %b:_(s8) = G_PHI {second}(s8), %bb.0, %a, %bb.1"
            ),
            "",
            "%a",
        )
    };
    assert_snapshot!(by("trivial_phi", &swapping("%x")), @"
    bb.0:
      G_BR %bb.1
    bb.1:
      %i:_(s8) = G_PHI %n(s8), %bb.0, %j(s8), %bb.1
      %j:_(s8) = G_ADD %i, 1
      %c:_(s1) = G_ICMP intpred(ne), %j(s8), 0
      G_BRCOND %c(s1), %bb.1
      G_BR %bb.2
    bb.2:
      G_RETURN %x(s8)
    ");
    stays("trivial_phi", &swapping("%y"));
}

#[test]
fn an_undef_picks_the_other_value_unless_that_may_be_poison() {
    let text = |value| {
        joined(&format!("%r:_(s8) = G_PHI {value}(s8), %bb.0, %u, %bb.1"))
            .replace("bb.1:;", "bb.1:; %u:_(s8) = G_IMPLICIT_DEF;")
    };
    assert_snapshot!(by("trivial_phi", &text("7")), @"
    bb.0:
      G_BRCOND %c(s1), %bb.2
      G_BR %bb.1
    bb.1:
      G_BR %bb.2
    bb.2:
      G_RETURN 7(s8)
    ");
    stays("trivial_phi", &text("%x"));
}

#[test]
fn equal_phis_merge_whatever_the_order_of_their_inputs() {
    let text =
        |second| joined(&format!("%a:_(s8) = G_PHI %x(s8), %bb.0, %y(s8), %bb.1; %b:_(s8) = G_PHI {second}"));
    assert_snapshot!(by("duplicate_phi", &text("%y, %bb.1, %x, %bb.0")), @"
    bb.0:
      G_BRCOND %c(s1), %bb.2
      G_BR %bb.1
    bb.1:
      G_BR %bb.2
    bb.2:
      %a:_(s8) = G_PHI %x(s8), %bb.0, %y(s8), %bb.1
      G_RETURN %a(s8), %a(s8)
    ");
    stays("duplicate_phi", &text("%x, %bb.1, %y, %bb.0"));
}

#[test]
fn a_cycle_that_nothing_reads_goes() {
    let text = |result| {
        looped("%sum:_(s8) = G_PHI 0(s8), %bb.0, %next, %bb.1", "%next:_(s8) = G_ADD %sum, %i", result)
    };
    assert_snapshot!(by("dead_phi_cycle", &text("%i")), @"
    bb.0:
      G_BR %bb.1
    bb.1:
      %i:_(s8) = G_PHI %n(s8), %bb.0, %j(s8), %bb.1
      %j:_(s8) = G_ADD %i, 1
      %c:_(s1) = G_ICMP intpred(ne), %j(s8), 0
      G_BRCOND %c(s1), %bb.1
      G_BR %bb.2
    bb.2:
      G_RETURN %i(s8)
    ");
    stays("dead_phi_cycle", &text("%next"));
}
