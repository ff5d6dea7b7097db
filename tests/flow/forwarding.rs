//! Known loads, needless stores, and what the alias analysis lets them past.

use super::{big_endian_by, by, stays, with_frame};
use insta::assert_snapshot;

const STORE: &str = "G_STORE %x(s32), %p(p0) :: (store (s32))";
const LOAD: &str = "%r:_(s32) = G_LOAD %p(p0) :: (load (s32))";
const CALL: &str = "G_CALL @g () -> ()";

#[test]
fn a_stored_value_is_frozen_once_for_the_store_and_its_loads() {
    assert_snapshot!(by("known_load", &format!("{STORE}; {LOAD}; %s:_(s32) = G_LOAD %p :: (load (s32))")), @"
    %r:_(s32) = G_FREEZE %x
    G_STORE %r(s32), %p(p0) :: (store (s32))
    G_RETURN %r(s32), %r(s32)
    ");
}

#[test]
fn a_load_is_repeated_past_other_fields_and_regions() {
    assert_snapshot!(by("known_load", "
        %a:_(s32) = G_LOAD %p(p0) :: (load (s32), region 1)
        %next:_(p0) = G_PTR_ADD %p, 4(s64)
        G_STORE %a, %next :: (store (s32))
        G_STORE %a, %q(p0) :: (store (s32), region 2)
        %b:_(s32) = G_LOAD %p :: (load (s32), region 1)
        G_RETURN %b"), @"
    %a:_(s32) = G_LOAD %p(p0) :: (load (s32), region 1)
    %next:_(p0) = G_PTR_ADD %p, 4(s64)
    G_STORE %a(s32), %next(p0) :: (store (s32))
    G_STORE %a(s32), %q(p0) :: (store (s32), region 2)
    G_RETURN %a(s32)
    ");
}

#[test]
fn nothing_is_carried_past_what_may_write() {
    for between in [
        CALL,
        "G_STORE %y(s32), %q(p0) :: (store (s32))",
        "%q:_(p0) = G_PTR_ADD %p, 3(s64); G_STORE %y(s8), %q :: (store (s8))",
        "%q:_(p0) = G_PTR_ADD %p, -3(s64); G_STORE %y(s32), %q :: (store (s32), align 1)",
        "%q:_(p0) = G_PTR_ADD %p, 8(s64); G_STORE %y(s32), %q :: (volatile store (s32))",
        "%y:_(s32) = G_LOAD %q(p0) :: (load acquire (s32))",
        "G_FENCE 7, 1",
        "%q:_(p0) = G_PTR_ADD %p, -64(s64); G_MEMSET %q, %y(s8), %n(s64), 0 :: (store (s8))",
    ] {
        stays("known_load", &format!("{STORE}; {between}; {LOAD}"));
    }
    stays("known_load", &format!("{STORE}; %r:_(s32) = G_LOAD %p :: (volatile load (s32))"));
    stays("known_load", &format!("G_STORE %x(s32), %p(p0) :: (store monotonic (s32)); {LOAD}"));
    stays("known_load", &format!("G_STORE %x(s16), %p(p0) :: (store (s16)); {LOAD}"));
    stays("known_load", &format!("%a:_(s32) = G_LOAD %p(p0) :: (load (s32), !range !0); {LOAD}"));
}

#[test]
fn two_globals_may_be_one() {
    stays(
        "known_load",
        &format!(
            "%p:_(p0) = G_GLOBAL_VALUE @a; %q:_(p0) = G_GLOBAL_VALUE @b; {STORE}; G_STORE 1(s32), %q :: (store (s32)); {LOAD}"
        ),
    );
}

#[test]
fn part_of_a_store_is_found_in_either_byte_order() {
    let text = format!("{STORE}; %q:_(p0) = G_PTR_ADD %p, 1(s64); %r:_(s64) = G_SEXTLOAD %q :: (load (s8))");
    assert_snapshot!(by("known_load", &text), @"
    %0:_(s32) = G_FREEZE %x
    G_STORE %0(s32), %p(p0) :: (store (s32))
    %1:_(s32) = G_LSHR %0, 8(s32)
    %2:_(s8) = G_TRUNC %1(s32)
    %r:_(s64) = G_SEXT %2(s8)
    ");
    assert_snapshot!(big_endian_by("known_load", &text), @"
    %0:_(s32) = G_FREEZE %x
    G_STORE %0(s32), %p(p0) :: (store (s32))
    %1:_(s32) = G_LSHR %0, 16(s32)
    %2:_(s8) = G_TRUNC %1(s32)
    %r:_(s64) = G_SEXT %2(s8)
    ");
}

#[test]
fn a_value_changes_type_and_a_fill_is_read() {
    assert_snapshot!(by("known_load", "G_STORE %x(p0), %p(p0) :: (store (p0)); %r:_(<2 x s32>) = G_LOAD %p :: (load (<2 x s32>))"), @"
    %0:_(p0) = G_FREEZE %x
    G_STORE %0(p0), %p(p0) :: (store (p0))
    %1:_(s64) = G_PTRTOINT %0(p0)
    %r:_(<2 x s32>) = G_BITCAST %1(s64)
    ");
    assert_snapshot!(by("known_load", &format!("G_MEMSET %p(p0), 1(s8), 40(s64), 0 :: (store (s8)); {LOAD}")), @"
    G_MEMSET %p(p0), 1(s8), 40(s64), 0 :: (store (s8))
    G_RETURN 16843009(s32)
    ");
}

#[test]
fn a_value_is_carried_round_a_diamond_unless_a_side_may_write() {
    let diamond = |side| format!("bb.0:; {STORE}; G_BRCOND %c(s1), %bb.2; bb.1:; {side}; bb.2:; {LOAD}");
    assert_snapshot!(by("known_load", &diamond("%q:_(p0) = G_PTR_ADD %p, 4(s64); G_STORE 0(s32), %q :: (store (s32))")), @"
    bb.0:
      %r:_(s32) = G_FREEZE %x
      G_STORE %r(s32), %p(p0) :: (store (s32))
      G_BRCOND %c(s1), %bb.2
      G_BR %bb.1
    bb.1:
      %q:_(p0) = G_PTR_ADD %p, 4(s64)
      G_STORE 0(s32), %q(p0) :: (store (s32))
      G_BR %bb.2
    bb.2:
      G_RETURN %r(s32)
    ");
    stays("known_load", &diamond(CALL));
    stays("known_load", &diamond("G_STORE 0(s8), %p :: (store (s8))"));
    assert_snapshot!(by("known_load", &diamond("G_STORE 0(s32), %p :: (store (s32))")), @"
    bb.0:
      %0:_(s32) = G_FREEZE %x
      G_STORE %0(s32), %p(p0) :: (store (s32))
      G_BRCOND %c(s1), %bb.2
      G_BR %bb.1
    bb.1:
      G_STORE 0(s32), %p(p0) :: (store (s32))
      G_BR %bb.2
    bb.2:
      %r:_(s32) = G_PHI %0(s32), %bb.0, 0(s32), %bb.1
      G_RETURN %r(s32)
    ");
}

#[test]
fn a_loop_that_stores_later_carries_the_value_in_a_phi() {
    let body =
        "%n:_(s32) = G_SUB %r, 1; G_STORE %n, %p :: (store (s32)); %c:_(s1) = G_ICMP intpred(ne), %n, 0";
    let text = |before| format!("bb.0:; {before}; bb.1:; {LOAD}; {body}; G_BRCOND %c, %bb.1; bb.2:");
    assert_snapshot!(by("known_load", &text("G_STORE 9(s32), %p(p0) :: (store (s32))")), @"
    bb.0:
      G_STORE 9(s32), %p(p0) :: (store (s32))
      G_BR %bb.1
    bb.1:
      %r:_(s32) = G_PHI 9(s32), %bb.0, %n(s32), %bb.1
      %n:_(s32) = G_SUB %r, 1
      G_STORE %n(s32), %p(p0) :: (store (s32))
      %c:_(s1) = G_ICMP intpred(ne), %n(s32), 0
      G_BRCOND %c(s1), %bb.1
      G_BR %bb.2
    bb.2:
      G_RETURN
    ");
    stays("known_load", &text("G_STORE 9(s32), %q(p0) :: (store (s32))"));
}

#[test]
fn a_private_stack_object_lives_in_registers_even_across_calls() {
    let text = |call| {
        with_frame(&format!(
            "%x:_(s32) = G_PARAMS; %p:_(p0) = G_FRAME_INDEX %stack.0; {STORE}; {call}; {LOAD}; G_RETURN %r"
        ))
    };
    assert_snapshot!(by("known_load unread_store", &text(CALL)), @"
    %r:_(s32) = G_FREEZE %x
    G_CALL @g () -> ()
    ");
    stays("known_load unread_store", &text("G_CALL @g (p0) -> (), %p"));
}

#[test]
fn two_stack_objects_are_apart_though_both_escape() {
    assert_snapshot!(by("known_load", &with_frame(&format!(
        "%x:_(s32), %y:_(s32) = G_PARAMS; %p:_(p0) = G_FRAME_INDEX %stack.0; %q:_(p0) = G_FRAME_INDEX %stack.1; \
         G_CALL @g (p0, p0) -> (), %p, %q; {STORE}; G_STORE %y, %q :: (store (s32)); {LOAD}; G_RETURN %r"
    ))), @"
    %p:_(p0) = G_FRAME_INDEX %stack.0
    %q:_(p0) = G_FRAME_INDEX %stack.1
    G_CALL @g (p0, p0) -> (), %p(p0), %q(p0)
    %r:_(s32) = G_FREEZE %x
    G_STORE %r(s32), %p(p0) :: (store (s32))
    G_STORE %y(s32), %q(p0) :: (store (s32))
    G_RETURN %r(s32)
    ");
}

#[test]
fn an_overwritten_store_goes_unless_it_may_be_read() {
    let wide = "G_STORE %y(s64), %p :: (store (s64))";
    assert_snapshot!(by("overwritten_store", &format!("{STORE}; G_STORE %x, %q(p0) :: (store (s32)); {wide}")), @"
    G_STORE %x(s32), %q(p0) :: (store (s32))
    G_STORE %y(s64), %p(p0) :: (store (s64))
    ");
    stays("overwritten_store", &format!("{STORE}; %r:_(s8) = G_LOAD %q(p0) :: (load (s8)); {wide}"));
    stays("overwritten_store", &format!("{STORE}; {CALL}; {wide}"));
    stays("overwritten_store", &format!("G_STORE %x(s32), %p(p0) :: (volatile store (s32)); {wide}"));
    stays("overwritten_store", &format!("{wide}; {STORE}"));
    stays(
        "overwritten_store",
        &format!("{STORE}; G_MEMMOVE %p, %q(p0), 8(s64), 0 :: (store (s8)), (load (s8))"),
    );
}

#[test]
fn a_value_is_not_put_back_once_the_store_between_has_gone() {
    let text = by(
        "overwritten_store redundant_store",
        &format!(
            "%old:_(s32) = G_LOAD %p(p0) :: (load (s32)); {STORE}; G_STORE %old, %p :: (store (s32)); G_RETURN %old"
        ),
    );
    assert!(!text.contains("G_STORE"), "{text}");
}

#[test]
fn a_store_goes_if_every_path_overwrites_it() {
    let text = |side| {
        format!(
            "bb.0:; {STORE}; G_BRCOND %c(s1), %bb.2; bb.1:; {side}; bb.2:; G_STORE 0(s32), %p :: (store (s32)); G_RETURN"
        )
    };
    assert_snapshot!(by("store_overwritten_later", &text("G_STORE %x, %q(p0) :: (store (s32))")), @"
    bb.0:
      G_BRCOND %c(s1), %bb.2
      G_BR %bb.1
    bb.1:
      G_STORE %x(s32), %q(p0) :: (store (s32))
      G_BR %bb.2
    bb.2:
      G_STORE 0(s32), %p(p0) :: (store (s32))
      G_RETURN
    ");
    stays("store_overwritten_later", &text("G_RETURN"));
    stays("store_overwritten_later", &text(CALL));
}

#[test]
fn storing_what_is_there_does_nothing() {
    let back = "G_STORE %r, %p :: (store (s32))";
    assert_snapshot!(by("redundant_store", &format!("{LOAD}; {back}; G_RETURN %r")), @"%r:_(s32) = G_LOAD %p(p0) :: (load (s32))");
    stays("redundant_store", &format!("{LOAD}; G_STORE 0(s8), %q(p0) :: (store (s8)); {back}"));
    assert_snapshot!(by("store_of_undef", &format!("%x:_(s32) = G_IMPLICIT_DEF; {STORE}; {LOAD}")), @"%r:_(s32) = G_LOAD %p(p0) :: (load (s32))");
    stays("store_of_undef", "%x:_(s32) = G_IMPLICIT_DEF; G_STORE %x, %p(p0) :: (volatile store (s32))");
}

#[test]
fn an_emulated_register_is_loaded_once_and_stored_once() {
    let step = |n| {
        format!(
            "%a{n}:_(s64) = G_LOAD %cpu(p0) :: (load (s64), region 0); %b{n}:_(s64) = G_ADD %a{n}, 8; \
        G_STORE %b{n}, %cpu :: (store (s64), region 0); %g{n}:_(p0) = G_INTTOPTR %b{n}; G_STORE %x(s8), %g{n} :: (store (s8), region 1)"
        )
    };
    assert_snapshot!(by("known_load overwritten_store", &[0, 1, 2].map(step).join("; ")), @"
    %a0:_(s64) = G_LOAD %cpu(p0) :: (load (s64), region 0)
    %b0:_(s64) = G_ADD %a0, 8
    %g0:_(p0) = G_INTTOPTR %b0(s64)
    G_STORE %x(s8), %g0(p0) :: (store (s8), region 1)
    %b1:_(s64) = G_ADD %b0, 8
    %g1:_(p0) = G_INTTOPTR %b1(s64)
    G_STORE %x(s8), %g1(p0) :: (store (s8), region 1)
    %b2:_(s64) = G_ADD %b1, 8
    G_STORE %b2(s64), %cpu(p0) :: (store (s64), region 0)
    %g2:_(p0) = G_INTTOPTR %b2(s64)
    G_STORE %x(s8), %g2(p0) :: (store (s8), region 1)
    ");
}

#[test]
fn a_select_of_loads_loads_from_a_frozen_choice() {
    let text = |between| {
        format!(
            "{LOAD}; %s:_(s32) = G_LOAD %q(p0) :: (load (s32), align 2); {between}; %t:_(s32) = G_SELECT %c(s1), %r, %s"
        )
    };
    assert_snapshot!(by("select_of_loads", &text("")), @"
    %0:_(s1) = G_FREEZE %c
    %1:_(p0) = G_SELECT %0(s1), %p, %q
    %t:_(s32) = G_LOAD %1(p0) :: (load (s32), align 2)
    ");
    stays("select_of_loads", &text("G_STORE 0(s8), %z(p0) :: (store (s8))"));
}

#[test]
fn accesses_to_unrelated_c_types_are_apart() {
    let forwards = |between: &str| {
        let text = format!(
            r#"--- |
  !0 = !{{!"root"}}
  !1 = !{{!"byte", !0, i64 0}}
  !2 = !{{!"int", !1, i64 0}}
  !3 = !{{!"float", !1, i64 0}}
  !11 = !{{!1, !1, i64 0}}
  !12 = !{{!2, !2, i64 0}}
  !13 = !{{!3, !3, i64 0}}
...
---
name: f
body: |
  bb.0:
    %p:_(p0), %q:_(p0), %x:_(s32) = G_PARAMS
    %first:_(s32) = G_LOAD %p :: (load (s32), !tbaa !12)
    G_STORE %x, %q :: (store (s32){between})
    %second:_(s32) = G_LOAD %p :: (load (s32), !tbaa !12)
    G_RETURN %first, %second
"#
        );
        let output = gmir::check::snapshot::combined(super::named("known_load"), &text);
        output.matches("G_LOAD").count() == 1
    };
    assert!(forwards(", !tbaa !13"));
    assert!(!forwards(", !tbaa !12") && !forwards(", !tbaa !11") && !forwards(""));
}

#[test]
fn a_long_fill_says_nothing_of_what_a_later_loop_writes() {
    let fill =
        "bb.0:; %p:_(p0), %x:_(s32) = G_PARAMS; G_MEMSET %p, 0(s8), 400(s64), 0 :: (store (s8)); G_BR %bb.1";
    let test = "%c:_(s1) = G_ICMP intpred(eq), %r, %x; G_BRCOND %c, %bb.3; G_BR %bb.2";
    stays(
        "known_load",
        &format!("{fill}; bb.1:; {LOAD}; {test}; bb.2:; {STORE}; G_BR %bb.1; bb.3:; G_RETURN"),
    );
}

#[test]
fn forty_regions_are_all_told_apart() {
    let stores: String = (2..=40)
        .map(|region| format!("G_STORE %x(s32), %q(p0) :: (store (s32), region {region}); "))
        .collect();
    let text = format!(
        "{stores}%a:_(s32) = G_LOAD %p(p0) :: (load (s32), region 1); {stores}%b:_(s32) = G_LOAD %p :: (load (s32), region 1)"
    );
    assert_eq!(by("known_load", &text).matches("G_LOAD").count(), 1);
}
