//! `try_fold_select_of_constants` and `try_fold_bool_select_to_logic`.

use super::{assert_does_not_fire, combined_by, combined_by_standard};
use gmir::folds::try_fold_select_of_constants;
use gmir::rules;
use insta::assert_snapshot;

fn select_of_constants(bits: u32, condition: &str, if_true: &str, if_false: &str) -> String {
    format!(
        "%c:_({condition}) = G_PARAMS; %t:_(s{bits}) = G_CONSTANT i{bits} {if_true}; \
         %f:_(s{bits}) = G_CONSTANT i{bits} {if_false}; %r:_(s{bits}) = G_SELECT %c, %t, %f; G_RETURN %r"
    )
}

fn select_of_splats(condition: &str) -> String {
    format!(
        "%c:_({condition}) = G_PARAMS; %nine:_(s16) = G_CONSTANT i16 9; %eight:_(s16) = G_CONSTANT i16 8; \
         %t:_(<2 x s16>) = G_BUILD_VECTOR %nine, %nine; %f:_(<2 x s16>) = G_BUILD_VECTOR %eight, %eight; \
         %r:_(<2 x s16>) = G_SELECT %c, %t, %f; G_RETURN %r"
    )
}

fn bool_select(ty: &str, arms: &str) -> String {
    let constant = |name, value| match ty {
        "s1" => format!("%{name}:_(s1) = G_CONSTANT i1 {value}"),
        _ => format!(
            "%{name}_lane:_(s1) = G_CONSTANT i1 {value}; %{name}:_({ty}) = G_SPLAT_VECTOR %{name}_lane"
        ),
    };
    let (yes, no) = (constant("yes", true), constant("no", false));
    format!("%c:_({ty}), %x:_({ty}) = G_PARAMS; {yes}; {no}; %r:_({ty}) = G_SELECT %c, {arms}; G_RETURN %r")
}

/// Each case's name and what it becomes, without the parameters and the return.
fn table<T: std::fmt::Debug>(rule: &str, cases: &[T], text: impl Fn(&T) -> String) -> String {
    let row = |case| {
        let listing = combined_by_standard(rule, &text(case));
        let lines: Vec<_> = listing.lines().skip(1).filter(|line| !line.starts_with("G_RETURN")).collect();
        format!("{case:?}\n  {}\n", lines.join("\n  "))
    };
    cases.iter().map(row).collect()
}

#[test]
fn a_select_of_constants_becomes_arithmetic() {
    let arms = [
        (1, 0),
        (-1, 0),
        (0, 1),
        (0, -1),
        (42, 41),
        (41, 42),
        (64, 0),
        (0, 64),
        (-1, 77),
        (77, -1),
        (-128, 127),
    ];
    let text = |(t, f): &(i32, i32)| select_of_constants(8, "s1", &t.to_string(), &f.to_string());
    assert_snapshot!(table("select_of_constants", &arms, text), @"
    (1, 0)
      %r:_(s8) = G_ZEXT %c(s1)
    (-1, 0)
      %r:_(s8) = G_SEXT %c(s1)
    (0, 1)
      %4:_(s1) = G_CONSTANT i1 true
      %5:_(s1) = G_XOR %c, %4
      %r:_(s8) = G_ZEXT %5(s1)
    (0, -1)
      %4:_(s1) = G_CONSTANT i1 true
      %5:_(s1) = G_XOR %c, %4
      %r:_(s8) = G_SEXT %5(s1)
    (42, 41)
      %f:_(s8) = G_CONSTANT i8 41
      %4:_(s8) = G_ZEXT %c(s1)
      %r:_(s8) = G_ADD %4, %f
    (41, 42)
      %f:_(s8) = G_CONSTANT i8 42
      %4:_(s8) = G_SEXT %c(s1)
      %r:_(s8) = G_ADD %4, %f
    (64, 0)
      %4:_(s8) = G_ZEXT %c(s1)
      %5:_(s8) = G_CONSTANT i8 6
      %r:_(s8) = G_SHL %4, %5(s8)
    (0, 64)
      %4:_(s1) = G_CONSTANT i1 true
      %5:_(s1) = G_XOR %c, %4
      %6:_(s8) = G_ZEXT %5(s1)
      %7:_(s8) = G_CONSTANT i8 6
      %r:_(s8) = G_SHL %6, %7(s8)
    (-1, 77)
      %f:_(s8) = G_CONSTANT i8 77
      %4:_(s8) = G_SEXT %c(s1)
      %r:_(s8) = G_OR %4, %f
    (77, -1)
      %t:_(s8) = G_CONSTANT i8 77
      %4:_(s1) = G_CONSTANT i1 true
      %5:_(s1) = G_XOR %c, %4
      %6:_(s8) = G_SEXT %5(s1)
      %r:_(s8) = G_OR %6, %t
    (-128, 127)
      %f:_(s8) = G_CONSTANT i8 127
      %4:_(s8) = G_ZEXT %c(s1)
      %r:_(s8) = G_ADD %4, %f
    ");
}

#[test]
fn it_holds_at_any_width_for_splats_and_for_wide_conditions() {
    let texts = [
        select_of_constants(200, "s1", "1361129467683753853853498429727072845824", "0"),
        select_of_splats("<2 x s1>"),
        select_of_splats("<2 x s16>"),
        select_of_constants(64, "s32", "-1", "0"),
    ];
    assert_snapshot!(texts.map(|text| combined_by_standard("select_of_constants", &text)).join("\n"), @"
    %c:_(s1) = G_PARAMS
    %4:_(s200) = G_ZEXT %c(s1)
    %5:_(s200) = G_CONSTANT i200 130
    %r:_(s200) = G_SHL %4, %5(s200)
    G_RETURN %r(s200)

    %c:_(<2 x s1>) = G_PARAMS
    %eight:_(s16) = G_CONSTANT i16 8
    %f:_(<2 x s16>) = G_BUILD_VECTOR %eight(s16), %eight(s16)
    %6:_(<2 x s16>) = G_ZEXT %c(<2 x s1>)
    %r:_(<2 x s16>) = G_ADD %6, %f
    G_RETURN %r(<2 x s16>)

    %c:_(<2 x s16>) = G_PARAMS
    %eight:_(s16) = G_CONSTANT i16 8
    %f:_(<2 x s16>) = G_BUILD_VECTOR %eight(s16), %eight(s16)
    %6:_(s16) = G_CONSTANT i16 0
    %7:_(<2 x s16>) = G_BUILD_VECTOR %6(s16), %6(s16)
    %8:_(<2 x s16>) = G_SUB %7, %c
    %r:_(<2 x s16>) = G_ADD %8, %f
    G_RETURN %r(<2 x s16>)

    %c:_(s32) = G_PARAMS
    %f:_(s64) = G_CONSTANT i64 0
    %4:_(s64) = G_ZEXT %c(s32)
    %r:_(s64) = G_SUB %f, %4
    G_RETURN %r(s64)
    ");
}

#[test]
fn other_selects_of_constants_stay() {
    for (if_true, if_false) in [("43", "41"), ("3", "0"), ("64", "1"), ("-2", "77")] {
        assert_does_not_fire("select_of_constants", &select_of_constants(32, "s1", if_true, if_false));
    }
    assert_does_not_fire("select_of_constants", &select_of_splats("s1"));
    assert_does_not_fire(
        "select_of_constants",
        &select_of_splats("<2 x s1>").replace("%nine, %nine", "%nine, %eight"),
    );
    assert_does_not_fire(
        "select_of_constants",
        &select_of_constants(64, "s1", "1", "0").replace("(s64)", "(p0)"),
    );
}

#[test]
fn a_users_rule_can_call_the_routine() {
    rules! { Mine;
        only_bytes: select(_, #_: s8, #_) => call try_fold_select_of_constants(root);
    }
    assert!(!combined_by(Mine, &select_of_constants(8, "s1", "1", "0")).contains("G_SELECT"));
    assert!(combined_by(Mine, &select_of_constants(16, "s1", "1", "0")).contains("G_SELECT"));
}

#[test]
fn a_boolean_select_becomes_logic_on_its_frozen_arm() {
    let arms = ["%c, %x", "%yes, %x", "%x, %c", "%x, %no", "%x, %yes", "%no, %x"];
    assert_snapshot!(table("bool_select_to_logic", &arms, |arms| bool_select("s1", arms)), @r#"
    "%c, %x"
      %5:_(s1) = G_FREEZE %x
      %r:_(s1) = G_OR %c, %5
    "%yes, %x"
      %5:_(s1) = G_FREEZE %x
      %r:_(s1) = G_OR %c, %5
    "%x, %c"
      %5:_(s1) = G_FREEZE %x
      %r:_(s1) = G_AND %c, %5
    "%x, %no"
      %5:_(s1) = G_FREEZE %x
      %r:_(s1) = G_AND %c, %5
    "%x, %yes"
      %yes:_(s1) = G_CONSTANT i1 true
      %5:_(s1) = G_XOR %c, %yes
      %6:_(s1) = G_FREEZE %x
      %r:_(s1) = G_OR %5, %6
    "%no, %x"
      %5:_(s1) = G_CONSTANT i1 true
      %6:_(s1) = G_XOR %c, %5
      %7:_(s1) = G_FREEZE %x
      %r:_(s1) = G_AND %6, %7
    "#);
    assert_snapshot!(table("bool_select_to_logic", &["%yes, %x"], |arms| bool_select("<4 x s1>", arms)), @r#"
    "%yes, %x"
      %7:_(<4 x s1>) = G_FREEZE %x
      %r:_(<4 x s1>) = G_OR %c, %7
    "#);
}

#[test]
fn an_arm_that_cannot_be_poison_is_not_frozen_again() {
    let text = bool_select("s1", "%yes, %fixed").replace("; %r", "; %fixed:_(s1) = G_FREEZE %x; %r");
    assert_eq!(combined_by_standard("bool_select_to_logic", &text).matches("G_FREEZE").count(), 1);
}

#[test]
fn other_boolean_selects_stay() {
    let unrelated = "%c:_(s1), %x:_(s1), %y:_(s1) = G_PARAMS; %r:_(s1) = G_SELECT %c, %x, %y; G_RETURN %r";
    let wide = "%c:_(s1), %x:_(s8) = G_PARAMS; %one:_(s8) = G_CONSTANT i8 1; %r:_(s8) = G_SELECT %c, %one, %x; G_RETURN %r";
    let whole_vector = bool_select("<4 x s1>", "%yes, %x").replacen("%c:_(<4 x s1>)", "%c:_(s1)", 1);
    for text in [unrelated, wide, &whole_vector] {
        assert_does_not_fire("bool_select_to_logic", text);
    }
}

#[test]
fn a_condition_is_known_in_the_arm_that_repeats_it() {
    let combined = |text| gmir::check::snapshot::combined(gmir::folds::standard_rules(), text);
    insta::assert_snapshot!(combined("%r:_(s1) = G_SELECT %c(s1), 0, %c"), @"G_RETURN 0(s1)");
}
