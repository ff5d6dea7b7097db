//! The localizer.

use super::{assert_refines, body, parse};
use gmir::legalize::{Localizer, rematerialization_cost};
use gmir_check::Effort;
use insta::assert_snapshot;

fn localized(text: &str) -> String {
    let (before, mut after) = (parse(text), parse(text));
    Localizer::new().run(&mut after, rematerialization_cost);
    assert_ne!(assert_refines(&before, &after, Effort::QUICK), 0, "nothing was compared");
    body(&after)
}

#[test]
fn each_block_gets_a_cheap_constant_before_its_first_use() {
    let input = "bb.0:
                   %c:_(s1), %x:_(s32) = G_PARAMS
                   %k:_(s32) = G_CONSTANT i32 -7
                   G_BRCOND %c, %bb.1
                   G_BR %bb.2
                 bb.1:
                   %a:_(s32) = G_MUL %x, %x
                   %b:_(s32) = G_ADD %a, %k
                   %d:_(s32) = G_XOR %b, %k
                   G_BR %bb.2
                 bb.2:
                   %r:_(s32) = G_PHI %k, %bb.0, %d, %bb.1
                   G_RETURN %r";
    assert_snapshot!(localized(input), @"
    bb.0:
      successors: %bb.1, %bb.2
      %c:_(s1), %x:_(s32) = G_PARAMS
      %k:_(s32) = G_CONSTANT i32 -7
      G_BRCOND %c(s1), %bb.1
      G_BR %bb.2

    bb.1:
      successors: %bb.2
      %a:_(s32) = G_MUL %x, %x
      %7:_(s32) = G_CONSTANT i32 -7
      %b:_(s32) = G_ADD %a, %7
      %d:_(s32) = G_XOR %b, %7
      G_BR %bb.2

    bb.2:
      %r:_(s32) = G_PHI %k(s32), %bb.0, %d(s32), %bb.1
      G_RETURN %r(s32)
    ");
}

#[test]
fn a_dear_constant_moves_only_if_it_has_one_use() {
    let input = "bb.0:
                   %x:_(s64) = G_PARAMS
                   %shared:_(s64) = G_CONSTANT i64 1311768467463790320
                   %single:_(s64) = G_CONSTANT i64 1311768467463790321
                   %a:_(s64) = G_ADD %x, %shared
                   G_BR %bb.1
                 bb.1:
                   %b:_(s64) = G_MUL %a, %shared
                   %r:_(s64) = G_XOR %b, %single
                   G_RETURN %r";
    assert_snapshot!(localized(input), @"
    bb.0:
      successors: %bb.1
      %x:_(s64) = G_PARAMS
      %shared:_(s64) = G_CONSTANT i64 1311768467463790320
      %a:_(s64) = G_ADD %x, %shared
      G_BR %bb.1

    bb.1:
      %b:_(s64) = G_MUL %a, %shared
      %single:_(s64) = G_CONSTANT i64 1311768467463790321
      %r:_(s64) = G_XOR %b, %single
      G_RETURN %r(s64)
    ");
}
