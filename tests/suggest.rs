//! The search for new rules. What it prints here is compiled here too, and checked.

use gmir::check::snapshot::Snapshots;
use gmir::combine::Instances;
use gmir::suggest::{Report, Suggester};
use gmir::{RuleSet, rules};
use std::time::Duration;

rules! { Found;
    fold_mul: mul(x: T, #a) if a.is_power_of_two() => shl(x, #a.trailing_zeros());
    fold_select: select(x: s1, #1, y: s1): s1 => or(x, freeze(y));
    fold_add_of_add: add(add(x: T, #a), #b) => add(x, #(a + b));
    fold_lshr_of_lshr: lshr(lshr(x: T, #a), #b) if (a + b) < T.element_bits() => lshr(x, #(a + b));
    fold_eq_of_zext: icmp(eq, zext(x: U): T, #a): s1 if a.zext_or_trunc(U.element_bits()).zext_or_trunc(a.width()) == *a => icmp(eq, x, #a.zext_or_trunc(U.element_bits()));
    fold_slt_of_add: icmp(slt, add[nsw](x: T, y: T), x): s1 => icmp(slt, y, #0);
    fold_select_of_ult: select(one_use icmp(ult, x: T, y: T): s1, x, y): T => umin(x, y);
    fold_lshr_of_shl: lshr(shl(x: T, #a), #a) => and(x, #(gmir::Int::all_ones(T.element_bits()).lshr(a)));
    fold_sext_of_trunc: sext(one_use trunc(x: T): U): T => sext_inreg(x; (U.element_bits()));
    fold_anyext_of_trunc: anyext(trunc(x: T): U): T => x;
    fold_and_of_undef: and(x: T, undef: T) => #0;
    fold_eq_of_bswap: icmp(eq, bswap(x: T), #a): s1 => icmp(eq, x, #a.reverse(8));
    fold_eq_of_xor: icmp(eq, xor(x: T, y: T), y): s1 => icmp(eq, x, #0);
    fold_add_of_shl_of_add: add(one_use shl(one_use add(x: T, #a), #b), #c) => add(shl(x, #b), #(a.shl(b) + c));
    fold_xor_of_or_of_ult_of_slt: xor(one_use or(one_use icmp(ult, x: T, y: T): s1, one_use icmp(slt, x, z: T): s1), #1) => and(icmp(uge, x, y): s1, icmp(sge, x, z): s1);
}

const LEFT: [&str; 16] = [
    "%r:_(s32) = G_MUL %x, 16",
    "%a:_(s64) = G_ADD %x, 5; %r:_(s64) = G_ADD %a, 9",
    "%a:_(s32) = G_LSHR %x, 3(s64); %r:_(s32) = G_LSHR %a, 4(s64)",
    "%a:_(s32) = G_ZEXT %x(s8); %r:_(s1) = G_ICMP intpred(eq), %a, 77",
    "%a:_(s32) = nsw G_ADD %x, %y; %r:_(s1) = G_ICMP intpred(slt), %a, %x",
    "%c:_(s1) = G_ICMP intpred(ult), %x(s16), %y; %r:_(s16) = G_SELECT %c, %x, %y",
    "%a:_(s32) = G_SHL %x, 7(s32); %r:_(s32) = G_LSHR %a, 7(s32)",
    "%r:_(s1) = G_SELECT %c(s1), 1, %y",
    "%a:_(s8) = G_TRUNC %x(s32); %r:_(s32) = G_SEXT %a",
    "%a:_(s16) = G_TRUNC %x(s64); %r:_(s64) = G_ANYEXT %a",
    "%u:_(s32) = G_IMPLICIT_DEF; %r:_(s32) = G_AND %x, %u",
    "%a:_(s32) = G_BSWAP %x; %r:_(s1) = G_ICMP intpred(eq), %a, 305419896",
    "%a:_(s32) = G_XOR %x, 1234; %r:_(s1) = G_ICMP intpred(eq), %a, 1234",
    "%a:_(s32) = G_ADD %x, 37; %b:_(s32) = G_SHL %a, 5(s32); %r:_(s32) = G_ADD %b, 1000",
    "%a:_(s1) = G_ICMP intpred(ult), %x(s32), %y; %b:_(s1) = G_ICMP intpred(slt), %x, %z; %c:_(s1) = G_OR %a, %b; %r:_(s1) = G_XOR %c, 1",
    // Nothing is cheaper.
    "%a:_(s32) = G_XOR %x, %y; %r:_(s32) = G_ADD %a, %z",
];

fn suggest(mut suggester: Suggester, texts: &[&str]) -> Report {
    texts.iter().for_each(|text| suggester.collect(&Snapshots::new().read(&text.replace("; ", "\n"))));
    suggester.suggest(|done, all| assert!(done < all))
}

#[test]
fn what_is_suggested_compiles_and_holds() {
    let (report, compiled) = (suggest(Suggester::new(), &LEFT), RuleSet::new().with(Found));
    let compiled = compiled.iter().filter_map(|rule| match rule.instances() {
        Instances::Pattern(pattern) => Some(format!("{}: {};", rule.name(), pattern.text())),
        _ => None,
    });
    let printed = report.suggestions.iter().map(|found| format!("{}: {};", found.name, found.rule));
    assert_eq!(Vec::from_iter(printed).join("\n"), Vec::from_iter(compiled).join("\n"));
    assert!(report.suggestions.iter().all(|found| found.to_string().contains("Only tested.")));
    gmir::check::assert_rules_hold(Found);
}

#[test]
#[cfg(feature = "prove")]
fn with_a_solver_it_is_proved() {
    let report =
        suggest(Suggester::new().with_solver(gmir::check::Solver::start().unwrap()), &[LEFT[1], LEFT[3]]);
    // Nothing extends to one bit.
    assert_eq!(
        Vec::from_iter(report.suggestions.iter().map(|found| &found.proved_widths[..])),
        [&[1, 8, 16, 32, 64][..], &[8, 16, 32, 64]]
    );
}

#[test]
fn one_rule_counts_all_its_places_and_a_loop_weighs_more() {
    let looped = "bb.0:; G_BR %bb.1; bb.1:; %r:_(s8) = G_XOR %x, %x; G_BRCOND %c(s1), %bb.1; G_BR %bb.2; bb.2:; G_RETURN %r";
    let report = suggest(Suggester::new(), &[LEFT[0], "%r:_(s64) = G_MUL %x, 2", looped]);
    assert_eq!(
        Vec::from_iter(report.suggestions.iter().map(|found| (found.count, found.weight))),
        [(1, 8), (2, 2)]
    );
}

#[test]
fn without_time_it_says_that_it_has_searched_nothing() {
    let report = suggest(Suggester::new().with_time_limit(Duration::ZERO), &LEFT);
    assert!(report.suggestions.is_empty() && report.searched == 0 && report.expressions > LEFT.len());
}
