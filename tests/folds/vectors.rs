//! Each fold of vectors and merges, with a near miss.

use super::{assert_stays, folded};
use insta::assert_snapshot;

#[test]
fn constants_fold_lane_by_lane() {
    let after = folded(
        "%a:_(<2 x s32>) = G_BUILD_VECTOR 1, 2; %b:_(<2 x s32>) = G_BUILD_VECTOR 10, 20; \
         %r:_(<2 x s32>) = G_MUL %a, %b",
    );
    assert_snapshot!(after, @"%r:_(<2 x s32>) = G_BUILD_VECTOR 10(s32), 40(s32)");
    assert_stays(
        "%a:_(<2 x s32>) = G_BUILD_VECTOR 1, %x; %b:_(<2 x s32>) = G_BUILD_VECTOR 10, 20; \
         %r:_(<2 x s32>) = G_MUL %a, %b",
    );
}

#[test]
fn scalar_rules_apply_to_splats() {
    let after = folded("%r:_(<4 x s32>) = G_UREM %x, 8");
    assert_snapshot!(after, @"%r:_(<4 x s32>) = G_AND %x, 7");
    assert_stays("%d:_(<2 x s32>) = G_BUILD_VECTOR 8, 4; %r:_(<2 x s32>) = G_UREM %x, %d");
}

#[test]
fn extract_of_build() {
    let after =
        folded("%v:_(<2 x s32>) = G_BUILD_VECTOR %a, %b; %r:_(s32) = G_EXTRACT_VECTOR_ELT %v, 1(s64)");
    assert_snapshot!(after, @"G_RETURN %b(s32)");
    assert_stays("%v:_(<2 x s32>) = G_BUILD_VECTOR %a, %b; %r:_(s32) = G_EXTRACT_VECTOR_ELT %v, %i(s64)");
}

#[test]
fn extract_of_insert() {
    let after = folded(
        "%v:_(<4 x s32>) = G_INSERT_VECTOR_ELT %w, %x(s32), %i(s64); \
         %r:_(s32) = G_EXTRACT_VECTOR_ELT %v, %i",
    );
    assert_snapshot!(after, @"G_RETURN %x(s32)");
    let after = folded(
        "%v:_(<4 x s32>) = G_INSERT_VECTOR_ELT %w, %x(s32), 1(s64); \
         %r:_(s32) = G_EXTRACT_VECTOR_ELT %v, 2(s64)",
    );
    assert_snapshot!(after, @"%r:_(s32) = G_EXTRACT_VECTOR_ELT %w(<4 x s32>), 2(s64)");
    assert_stays(
        "%v:_(<4 x s32>) = G_INSERT_VECTOR_ELT %w, %x(s32), %i(s64); \
         %r:_(s32) = G_EXTRACT_VECTOR_ELT %v, 2(s64)",
    );
}

#[test]
fn extract_of_shuffle() {
    let after = folded(
        "%v:_(<2 x s32>) = G_SHUFFLE_VECTOR %a(<2 x s32>), %b, shufflemask(3, 0); \
         %r:_(s32) = G_EXTRACT_VECTOR_ELT %v, 0(s64)",
    );
    assert_snapshot!(after, @"%r:_(s32) = G_EXTRACT_VECTOR_ELT %b(<2 x s32>), 1(s64)");
    // The other reader of the shuffle must see the same undefined lane.
    assert_stays(
        "%u:_(<4 x s32>) = G_IMPLICIT_DEF; \
         %v:_(<2 x s32>) = G_SHUFFLE_VECTOR %a(<4 x s32>), %u, shufflemask(undef, 1); \
         %r:_(s32) = G_EXTRACT_VECTOR_ELT %v, 0(s64); G_RETURN %r, %v",
    );
}

#[test]
fn a_chain_of_inserts_builds_a_vector() {
    let after = folded(
        "%u:_(<2 x s32>) = G_INSERT_VECTOR_ELT %w, %a(s32), 1(s64); \
         %r:_(<2 x s32>) = G_INSERT_VECTOR_ELT %u, %b(s32), 0(s64)",
    );
    assert_snapshot!(after, @"%r:_(<2 x s32>) = G_BUILD_VECTOR %b(s32), %a(s32)");
    assert_stays(
        "%u:_(<4 x s32>) = G_INSERT_VECTOR_ELT %w, %a(s32), 1(s64); \
         %r:_(<4 x s32>) = G_INSERT_VECTOR_ELT %u, %b(s32), 0(s64)",
    );
}

#[test]
fn an_insert_overwrites_an_earlier_one() {
    let after = folded(
        "%u:_(<4 x s32>) = G_INSERT_VECTOR_ELT %w, %a(s32), %i(s64); \
         %r:_(<4 x s32>) = G_INSERT_VECTOR_ELT %u, %b(s32), %i",
    );
    assert_snapshot!(after, @"%r:_(<4 x s32>) = G_INSERT_VECTOR_ELT %w, %b(s32), %i(s64)");
    assert_stays(
        "%u:_(<4 x s32>) = G_INSERT_VECTOR_ELT %w, %a(s32), %i(s64); \
         %r:_(<4 x s32>) = G_INSERT_VECTOR_ELT %u, %b(s32), %j(s64)",
    );
}

#[test]
fn a_vector_of_its_own_lanes() {
    let after = folded(
        "%a:_(s32) = G_EXTRACT_VECTOR_ELT %v(<2 x s32>), 0(s64); \
         %b:_(s32) = G_EXTRACT_VECTOR_ELT %v, 1(s64); %r:_(<2 x s32>) = G_BUILD_VECTOR %a, %b",
    );
    assert_snapshot!(after, @"G_RETURN %v(<2 x s32>)");
    assert_stays(
        "%a:_(s32) = G_EXTRACT_VECTOR_ELT %v(<2 x s32>), 0(s64); \
         %b:_(s32) = G_EXTRACT_VECTOR_ELT %v, 1(s64); %r:_(<2 x s32>) = G_BUILD_VECTOR %b, %a",
    );
}

#[test]
fn shuffle_of_shuffle() {
    let after = folded(
        "%s:_(<4 x s32>) = G_SHUFFLE_VECTOR %a(<4 x s32>), %b, shufflemask(0, 4, 1, 5); \
         %r:_(<4 x s32>) = G_SHUFFLE_VECTOR %s, %b, shufflemask(3, 2, 7, 0)",
    );
    assert_snapshot!(after, @"%r:_(<4 x s32>) = G_SHUFFLE_VECTOR %b(<4 x s32>), %a, shufflemask(1, 5, 3, 4)");
    // Three vectors supply the lanes.
    assert_stays(
        "%s:_(<4 x s32>) = G_SHUFFLE_VECTOR %a(<4 x s32>), %b, shufflemask(0, 4, 1, 5); \
         %r:_(<4 x s32>) = G_SHUFFLE_VECTOR %s, %c, shufflemask(3, 2, 7, 0)",
    );
    // Two lanes hold the same undefined value.
    assert_stays(
        "%s:_(<4 x s32>) = G_SHUFFLE_VECTOR %a(<4 x s32>), %b, shufflemask(0, 4, undef, 5); \
         %r:_(<4 x s32>) = G_SHUFFLE_VECTOR %s, %b, shufflemask(2, 2, 7, 0)",
    );
}

#[test]
fn a_shuffle_that_repeats_an_inserted_lane_is_a_splat() {
    let after = folded(
        "%u:_(<4 x s32>) = G_INSERT_VECTOR_ELT %w, %x(s32), 0(s64); \
         %r:_(<4 x s32>) = G_SHUFFLE_VECTOR %u, %w, shufflemask(0, 0, 0, 0)",
    );
    assert_snapshot!(after, @"%r:_(<4 x s32>) = G_BUILD_VECTOR %x(s32), %x(s32), %x(s32), %x(s32)");
    assert_stays(
        "%u:_(<4 x s32>) = G_INSERT_VECTOR_ELT %w, %x(s32), 0(s64); \
         %r:_(<4 x s32>) = G_SHUFFLE_VECTOR %u, %z, shufflemask(0, 0, 1, 4)",
    );
}

#[test]
fn identity_shuffle() {
    let after = folded("%r:_(<2 x s32>) = G_SHUFFLE_VECTOR %a(<2 x s32>), %b, shufflemask(2, 3)");
    assert_snapshot!(after, @"G_RETURN %b(<2 x s32>)");
    // The lane that is left undefined may be poison in the input.
    assert_stays(
        "%u:_(<2 x s32>) = G_IMPLICIT_DEF; \
         %r:_(<2 x s32>) = G_SHUFFLE_VECTOR %a(<2 x s32>), %u, shufflemask(0, undef)",
    );
}

#[test]
fn a_shuffle_of_one_vector_has_it_first() {
    let after = folded("%r:_(<2 x s32>) = G_SHUFFLE_VECTOR %a(<2 x s32>), %b, shufflemask(3, 2)");
    assert_snapshot!(after, @"
    %0:_(<2 x s32>) = G_IMPLICIT_DEF
    %r:_(<2 x s32>) = G_SHUFFLE_VECTOR %b(<2 x s32>), %0, shufflemask(1, 0)
    ");
    assert_stays("%r:_(<2 x s32>) = G_SHUFFLE_VECTOR %a(<2 x s32>), %b, shufflemask(3, 0)");
}

#[test]
fn logic_on_equal_shuffles() {
    let after = folded(
        "%u:_(<2 x s32>) = G_IMPLICIT_DEF; \
         %x:_(<2 x s32>) = G_SHUFFLE_VECTOR %a(<2 x s32>), %u, shufflemask(1, 0); \
         %y:_(<2 x s32>) = G_SHUFFLE_VECTOR %b(<2 x s32>), %u, shufflemask(1, 0); \
         %r:_(<2 x s32>) = G_XOR %x, %y",
    );
    assert_snapshot!(after, @"
    %0:_(<2 x s32>) = G_XOR %a, %b
    %1:_(<2 x s32>) = G_IMPLICIT_DEF
    %r:_(<2 x s32>) = G_SHUFFLE_VECTOR %0(<2 x s32>), %1, shufflemask(1, 0)
    ");
    assert_stays(
        "%u:_(<2 x s32>) = G_IMPLICIT_DEF; \
         %x:_(<2 x s32>) = G_SHUFFLE_VECTOR %a(<2 x s32>), %u, shufflemask(1, 0); \
         %y:_(<2 x s32>) = G_SHUFFLE_VECTOR %b(<2 x s32>), %u, shufflemask(1, 1); \
         %r:_(<2 x s32>) = G_XOR %x, %y",
    );
}

#[test]
fn a_shuffle_of_whole_inputs_concatenates() {
    let after = folded("%r:_(<4 x s32>) = G_SHUFFLE_VECTOR %a(<2 x s32>), %b, shufflemask(2, 3, 0, 1)");
    assert_snapshot!(after, @"%r:_(<4 x s32>) = G_CONCAT_VECTORS %b(<2 x s32>), %a(<2 x s32>)");
    assert_stays("%r:_(<4 x s32>) = G_SHUFFLE_VECTOR %a(<2 x s32>), %b, shufflemask(2, 3, 1, 0)");
}

#[test]
fn concatenation_of_built_vectors() {
    let after = folded(
        "%x:_(<2 x s32>) = G_BUILD_VECTOR %a, %b; %y:_(<2 x s32>) = G_BUILD_VECTOR %c, %d; \
         %r:_(<4 x s32>) = G_CONCAT_VECTORS %x, %y",
    );
    assert_snapshot!(after, @"%r:_(<4 x s32>) = G_BUILD_VECTOR %a(s32), %b(s32), %c(s32), %d(s32)");
    assert_stays(
        "%x:_(<2 x s32>) = G_BUILD_VECTOR %a, %b; %y:_(<2 x s32>) = G_BUILD_VECTOR %c, %d; \
         %r:_(<4 x s32>) = G_CONCAT_VECTORS %x, %y; G_RETURN %r, %x",
    );
}

#[test]
fn subvector_of_concatenation() {
    let after = folded(
        "%v:_(<4 x s32>) = G_CONCAT_VECTORS %a(<2 x s32>), %b; \
         %r:_(<2 x s32>) = G_EXTRACT_SUBVECTOR %v, 2",
    );
    assert_snapshot!(after, @"G_RETURN %b(<2 x s32>)");
    assert_stays(
        "%v:_(<6 x s32>) = G_CONCAT_VECTORS %a(<3 x s32>), %b; \
         %r:_(<2 x s32>) = G_EXTRACT_SUBVECTOR %v, 2",
    );
}

#[test]
fn unmerge_of_merge() {
    let after = folded("%m:_(s64) = G_MERGE_VALUES %a(s32), %b; %x:_(s32), %y:_(s32) = G_UNMERGE_VALUES %m");
    assert_snapshot!(after, @"G_RETURN %a(s32), %b(s32)");
    let after =
        folded("%m:_(s64) = G_MERGE_VALUES %a(s16), %b, %c, %d; %x:_(s32), %y:_(s32) = G_UNMERGE_VALUES %m");
    assert_snapshot!(after, @"
    %x:_(s32) = G_MERGE_VALUES %a(s16), %b(s16)
    %y:_(s32) = G_MERGE_VALUES %c(s16), %d(s16)
    ");
    assert_stays("%m:_(s48) = G_MERGE_VALUES %a(s16), %b, %c; %x:_(s24), %y:_(s24) = G_UNMERGE_VALUES %m");
}

#[test]
fn merge_of_unmerge() {
    let after = folded("%x:_(s32), %y:_(s32) = G_UNMERGE_VALUES %w(s64); %r:_(s64) = G_MERGE_VALUES %x, %y");
    assert_snapshot!(after, @"G_RETURN %w(s64)");
    assert_stays("%x:_(s32), %y:_(s32) = G_UNMERGE_VALUES %w(s64); %r:_(s64) = G_MERGE_VALUES %y, %x");
}

#[test]
fn unmerge_of_zero_extension() {
    let after = folded("%w:_(s64) = G_ZEXT %a(s8); %x:_(s32), %y:_(s32) = G_UNMERGE_VALUES %w");
    assert_snapshot!(after, @"
    %x:_(s32) = G_ZEXT %a(s8)
    G_RETURN %x(s32), 0(s32)
    ");
    assert_stays("%w:_(s64) = G_ZEXT %a(s33); %x:_(s32), %y:_(s32) = G_UNMERGE_VALUES %w");
}
