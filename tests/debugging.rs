//! Finding the guilty rule, from the API and from the command line.

mod commands;

use gmir::check::{Checker, find_fault};
use gmir::targets::AArch64;
use gmir::text::parse_function;
use gmir::{Blameless, Error, Function, Pass, Pipeline, rules};
use insta::assert_snapshot;
use std::sync::{Arc, Mutex};

rules! { Planted;
    /// A shift rounds down, and a division toward zero.
    halve_by_shifting: sdiv(x, #2) => ashr(x, #1);
}

rules! { Undoing;
    min_to_select: umin(x, y) => select(icmp(ult, x, y), x, y);
    select_to_min: select(icmp(ult, x, y), x, y) => umin(x, y);
}

/// Standard rules fire before the division is reached, and after.
const AVERAGE: &str = "%x:_(s32), %y:_(s32) = G_PARAMS
    %zero:_(s32) = G_CONSTANT i32 0
    %two:_(s32) = G_CONSTANT i32 2
    %a:_(s32) = G_ADD %x, %zero
    %b:_(s32) = G_OR %y, %y
    %sum:_(s32) = G_ADD %a, %b
    %half:_(s32) = G_SDIV %sum, %two
    %more:_(s32) = G_ADD %half, %y
    %r:_(s32) = G_SUB %more, %y
    G_RETURN %r";

fn average() -> Function {
    let mut function = parse_function(AVERAGE).unwrap();
    function.set_name("average");
    function
}

fn validating(pipeline: Pipeline) -> Pipeline {
    pipeline.with_validation(|change| find_fault(change.before, change.after))
}

fn compiles_correctly(pipeline: &mut Pipeline) -> bool {
    let mut compiled = average();
    pipeline.run(&mut compiled).unwrap();
    Checker::new().check(&average(), &compiled).unwrap().counterexample().is_none()
}

#[test]
fn validating_and_bisecting_both_name_a_wrong_rule_among_the_standard_ones() {
    let pipeline = Pipeline::for_target(AArch64::default()).with_rules(Planted);
    let mut function = average();
    let Err(Error::Wrong(validated)) = validating(pipeline.clone()).run(&mut function) else {
        panic!("the wrong rewrite was accepted");
    };
    assert_eq!(validated.rule.as_deref(), Some("halve_by_shifting"));
    assert_snapshot!(validated, @"
    rewrite 3: `halve_by_shifting` in `average` is wrong: with arguments (0xffffffff, 0x0), the result is 0xffffffff, and was 0x0
      bb.0:
    -   %two:_(s32) = G_CONSTANT i32 2
    -   %half:_(s32) = G_SDIV %sum, %two
    +   %10:_(s32) = G_CONSTANT i32 1
    +   %half:_(s32) = G_ASHR %sum, %10(s32)
    ");
    assert_eq!(find_fault(&average(), &function), None, "the wrong rewrite is undone");

    let bisected = pipeline.bisect(compiles_correctly).unwrap();
    assert_eq!((bisected.rule, bisected.rewrites, bisected.diff), (validated.rule, 3, validated.diff));
    assert!(compiles_correctly(&mut pipeline.without_rule("halve_by_shifting").unwrap()));
}

#[test]
fn right_rules_are_not_blamed() {
    let pipeline = Pipeline::for_target(AArch64::default());
    assert_eq!(pipeline.bisect(compiles_correctly), Err(Blameless::AlwaysPasses));
    assert_eq!(pipeline.bisect(|pipeline| !compiles_correctly(pipeline)), Err(Blameless::AlwaysFails));
    assert!(compiles_correctly(&mut validating(pipeline)));
}

#[test]
fn tracing_shows_every_pass_and_changes_nothing() {
    let (changes, mut plain) = (Arc::new(Mutex::new(Vec::new())), Pipeline::for_target(AArch64::default()));
    let seen = changes.clone();
    let mut traced = plain
        .clone()
        .with_trace(move |change| seen.lock().unwrap().push((change.pass, change.rule.is_some())));
    let [expected, watched] = [&mut plain, &mut traced].map(|pipeline| {
        let mut function = average();
        pipeline.run(&mut function).map(|()| function.to_string())
    });
    assert_eq!(watched, expected);
    let changes = changes.lock().unwrap();
    let rewrites = changes.iter().filter(|(_, is_by_rule)| *is_by_rule).count() as u64;
    assert_eq!(rewrites, plain.rule_counts().map(|(_, count)| count).sum::<u64>());
    assert!(changes.contains(&(Pass::Legalize, false)));
}

#[test]
fn a_limit_counts_over_functions_and_the_other_passes_still_run() {
    let mut pipeline = Pipeline::for_target(AArch64::default());
    pipeline.run(&mut average()).unwrap();
    let limit = pipeline.rule_counts().map(|(_, count)| count).sum::<u64>() + 1;
    let mut pipeline = pipeline.clone().with_rewrite_limit(limit);
    for _ in 0..3 {
        let mut function = average();
        pipeline.run(&mut function).unwrap();
        assert!(function.is_legalized() && function.verify().is_ok());
    }
    assert_eq!(pipeline.rule_counts().map(|(_, count)| count).sum::<u64>(), limit);
}

#[test]
fn rules_that_undo_each_other_are_both_named_and_leave_a_right_function() {
    let original =
        parse_function("%x:_(s8), %y:_(s8) = G_PARAMS\n%r:_(s8) = G_UMIN %x, %y\nG_RETURN %r").unwrap();
    let mut function = original.clone();
    let error = Pipeline::new().with_rules(Undoing).run(&mut function).unwrap_err();
    assert!(error.to_string().ends_with("these rules keep firing: min_to_select, select_to_min"), "{error}");
    assert_eq!(Checker::new().check(&original, &function).unwrap().counterexample(), None);
}

#[test]
fn bisecting_works_on_a_jit_and_notices_a_test_that_uses_a_clone() {
    let jit = gmir::jit::Jit::new().unwrap().with_rules(Planted);
    let culprit = jit.bisect(|jit| {
        let mut compiled = average();
        jit.compile(&mut compiled).is_ok() && find_fault(&average(), &compiled).is_none()
    });
    assert_eq!(culprit.unwrap().rule.as_deref(), Some("halve_by_shifting"));
    let pipeline = Pipeline::new().with_rules(Planted);
    assert_eq!(pipeline.bisect(|given| compiles_correctly(&mut given.clone())), Err(Blameless::NotRun));
}
