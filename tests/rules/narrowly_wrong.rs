//! Rules that are wrong for few constants, beside their right twins.

use gmir::check::{Fault, RuleChecker};
use gmir::{Int, RuleSet, rules};
use insta::assert_snapshot;

const PAGE: u64 = 1 << 12;

/// A proof can follow this only by the conditions that it puts to the constant.
fn is_low_mask(c: &Int) -> bool {
    (c & (c + 1)).is_zero()
}

/// Nothing can follow this but a search.
fn is_within_page(c: &Int, slack: u64) -> bool {
    c.to_u64().is_some_and(|value| value < PAGE + slack)
}

rules! {
    pub(super) Wrong;

    in_bounds:   icmp(ugt, add(zext(_: s32): s64, #c), #d)
        if let Some(k) = c.to_u64() && let Some(n) = d.to_u64() && k < 1 << 32 && k + 0xffff_fffe <= n => #false;
    page_of:     lshr(and(_: s64, #c), #12) if c.to_u64().is_some_and(|k| k <= PAGE) => #0;
    opaque_page: lshr(and(_: s64, #c), #12) if is_within_page(c, 1) => #0;
    needle:      and(x: s32, #c) if c.is_all_ones() || c.is(0x7fed_cba9) => x;
    only_needle: xor(x: s64, #c) if (c ^ 0x1234).is(0x5eed_0000_1234) => x;
    low_mask:    and(zext(x: s16): s64, #c) if is_low_mask(c) && c.count_ones() >= 15 => zext(x);
    sum_fits:    trunc(add(zext(x: s8): s32, #c)): s16 if let Some(k) = c.to_i64() && (0..=0x8000 - 0xff).contains(&k)
        => add[nsw](zext(x), #k);
    far_shift:   lshr(shl(_: s64, #a), #b) if a == 37 && a + b == 100 => #0;
}

rules! {
    pub(super) Right;

    in_bounds: icmp(ugt, add(zext(_: s32): s64, #c), #d)
        if let Some(k) = c.to_u64() && let Some(n) = d.to_u64() && k < 1 << 32 && k + 0xffff_ffff <= n => #false;
    page_of:   lshr(and(_: s64, #c), #12) if c.to_u64().is_some_and(|k| k < PAGE) => #0;
    low_mask:  and(zext(x: s16): s64, #c) if is_low_mask(c) && c.count_ones() >= 16 => zext(x);
    sum_fits:  trunc(add(zext(x: s8): s32, #c)): s16 if let Some(k) = c.to_i64() && (0..0x8000 - 0xff).contains(&k)
        => add[nsw](zext(x), #k);
}

rules! {
    pub(super) Opaque;

    opaque_page: lshr(and(_: s64, #c), #12) if is_within_page(c, 0) => #0;
}

#[test]
fn each_is_refuted_with_no_solver_at_any_depth() {
    let rules = RuleSet::new().with(Wrong);
    for (rule, depth) in rules.iter().flat_map(|rule| [(rule, 1), (rule, 3)]) {
        let outcome = RuleChecker::new().with_depth(depth).check(&rules, rule.name());
        assert!(matches!(outcome, Err(Fault::Refuted { .. })), "{}: {outcome:?}", rule.name());
    }
}

#[test]
fn their_twins_pass() {
    for rules in [RuleSet::new().with(Right), RuleSet::new().with(Opaque)] {
        rules
            .iter()
            .for_each(|rule| assert!(!RuleChecker::new().check(&rules, rule.name()).unwrap().is_proved()));
    }
}

rules! {
    Shrinking;

    kept_nsw:  add[nsw?](add[nsw?](x, #c), #d) => add[nsw?](x, #(c + d));
    only_wide: and(_, #c) if c.zext_or_trunc(20).is_zero() => #0;
}

#[test]
fn a_counterexample_has_the_least_width_and_simple_constants() {
    let fault = |rules: RuleSet, name| RuleChecker::new().check(&rules, name).unwrap_err().to_string();
    assert_snapshot!(fault(RuleSet::new().with(Wrong), "in_bounds"), @"
    it is wrong: it turns
        ; arguments: (%x)
        %0:_(s64) = G_ZEXT %x(s32)
        %1:_(s64) = G_ADD %0, 0
        %2:_(s1) = G_ICMP intpred(ugt), %1(s64), 4294967294
    into
        G_RETURN 0(s1)
    and then, with arguments (0xffffffff), the result is 0x0, and was 0x1
    ");
    assert_snapshot!(fault(RuleSet::new().with(Shrinking), "kept_nsw"), @r"
    it is wrong: it turns
        ; arguments: (%x)
        %0:_(s2) = nsw G_ADD %x, 1
        %1:_(s2) = nsw G_ADD %0, 1
    into
        %0:_(s2) = nsw G_ADD %x, -2
    and then, with arguments (0x2), the result is poison, and was 0x0
    ");
    assert_snapshot!(fault(RuleSet::new().with(Shrinking), "only_wide"), @r"
    it is wrong: it turns
        ; arguments: (%x)
        %0:_(s21) = G_AND %x, -1048576
    into
        G_RETURN 0(s21)
    and then, with arguments (0x1fffff), the result is 0x0, and was 0x100000
    ");
}

#[test]
fn every_constant_is_tried_at_small_widths_and_more_at_a_greater_depth() {
    rules! { Masks; masks: and(and(x, #a), #b) => and(x, #(a & b)); }
    let [shallow, deep] = [1, 4].map(|depth| {
        RuleChecker::new().with_depth(depth).check(&RuleSet::new().with(Masks), "masks").unwrap()
    });
    assert!(
        shallow.every_constant_up_to >= 3 && deep.every_constant_up_to > shallow.every_constant_up_to,
        "{shallow:?} {deep:?}"
    );
}
