//! The smallest inputs of faults that generated functions have shown.

use super::folded;
use insta::assert_snapshot;

#[test]
fn a_load_of_part_of_a_byte_may_be_poison() {
    assert_snapshot!(folded("%v:_(s1) = G_LOAD %p(p0) :: (load (s1)); %r = G_FREEZE %v"), @"
    %v:_(s1) = G_LOAD %p(p0) :: (load (s1))
    %r:_(s1) = G_FREEZE %v
    ");
}
