//! What the rule checker finds by itself, and how it reports a fault.

use gmir::check::{RuleChecker, assert_rules_hold};
use gmir::combine::Rules;
use gmir::{CombinerHelper, Int, Reg, RuleSet, rules};
use insta::assert_snapshot;

#[test]
fn the_standard_rules_hold() {
    // `gmir rules --prove` proves them.
    let rules = gmir::folds::standard_rules();
    let fault = |name| Some(format!("`{name}`: {}", RuleChecker::new().check(&rules, name).err()?));
    let faults: Vec<_> = rules.iter().map(|rule| rule.name()).filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

rules! {
    Rare;

    rotate:        or(shl(x, #a), lshr(x, #b)) if a + b == width => rotl(x, #a);
    masked_rotate: or(shl(x, and(y, #(width - 1))), lshr(x, and(neg(y), #(width - 1)))) if width.is_power_of_two()
        => rotl(x, y);
    swap_halves:   or(and(shl(x: s32, #8), #0xff00), and(lshr(x, #8), #0xff)) => lshr(bswap(x), #16);
    many_masks:    or(or(and(x, #a), and(x, #b)), or(and(x, #c), and(x, #d)))
        if width == 64 && *a == Int::low_bits(64, 32) && *b == !a && c.is_power_of_two() && *d == c - 1 => x;
    known_signs:   sdiv(x, y) if h.known_bits(x).is_non_negative() && h.known_bits(y).is_non_negative() => udiv(x, y);
    sign_copies:   sext_inreg(x; n) if h.sign_bits(x) > width - n && n < width / 2 => x;
    field:         sext_inreg(lshr(x, #a); n) if a + n == width => ashr(x, #a);
    halves:        unmerge_values(merge_values(low, high)) => (low, high);
    lane:          extract_vector_elt(build_vector(_, y), #1) => y;
    round_trip:    bitcast(bitcast(x)) => x;
    address:       ptr_add(p, #0) => p;
}

#[test]
fn instances_are_found_for_narrow_guards_and_unusual_types() {
    assert_rules_hold(Rare);
}

fn ill_typed(h: &mut CombinerHelper, x: Reg) -> Reg {
    h.zext(gmir::llt::S1, x)
}

rules! {
    Faulty;

    forgets_freeze: select(c, #1, f: s1)                      => or(c, f);
    impossible:     add(x, #c) if c.is_one() && c.is_zero()   => x;
    untyped:        trunc(x)                                  => trunc(zext(x));
    panics:         zext(x) if [0][width as usize] > 0        => anyext(x);
    permits:        fsub(x, fneg(y))                          => fadd[reassoc](x, y);
    misbuilds:      freeze(x: s8)                             => call ill_typed(x);
}

fn fault(rules: impl Rules, name: &str) -> String {
    RuleChecker::new().check(&RuleSet::new().with(rules), name).unwrap_err().to_string()
}

#[test]
fn a_refutation_shows_the_instance_the_rewrite_and_an_input() {
    assert_snapshot!(fault(Faulty, "forgets_freeze"), @"
    it is wrong: it turns
        ; arguments: (%x, %y)
        %0:_(s1) = G_SELECT %x(s1), 1, %y
    into
        %0:_(s1) = G_OR %x, %y
    and then, with arguments (0x1, poison), the result is poison, and was 0x1
    ");
}

#[test]
fn a_rule_that_never_fires_fails_with_the_reason() {
    assert_snapshot!(fault(Faulty, "impossible"), @"it never fired: condition 2 of its guard never held");
    assert_snapshot!(fault(Faulty, "untyped"), @"it never fired: the result is ill typed, or needs a type given as in `zext(x): T`");
    assert_snapshot!(fault(Faulty, "absent"), @"it never fired: there is no rule named `absent`");
}

#[test]
fn a_rule_that_panics_or_misbuilds_fails_with_the_instance() {
    let (panicked, misbuilt) = (fault(Faulty, "panics"), fault(Faulty, "misbuilds"));
    assert!(
        panicked.contains("G_ZEXT") && panicked.contains("it panicked: index out of bounds"),
        "{panicked}"
    );
    assert!(
        misbuilt.contains("G_FREEZE") && misbuilt.contains("cannot build G_ZEXT (s8) -> (s1)"),
        "{misbuilt}"
    );
}

#[test]
fn a_rule_may_not_invent_leave_to_round_differently() {
    assert!(fault(Faulty, "permits").contains("it adds the flags `reassoc`"));
}

#[test]
fn the_outcome_is_the_same_on_every_run() {
    let rules = RuleSet::new().with(Rare);
    let check = || RuleChecker::new().check(&rules, "rotate").unwrap();
    assert_eq!(check(), check());
}
