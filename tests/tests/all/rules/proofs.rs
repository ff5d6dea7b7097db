//! Proving rules. These tests need z3, and run with `--features prove`.

use crate::command_line::Sandbox;
use gmir::check::{Fault, RuleChecker, Solver};
use gmir::{RuleSet, rules};

rules! {
    Proofs;

    sub_of_add:    sub(add(x, y), y)                                    => x;
    distribute:    add(mul(x, y), mul(x, z))                            => mul(x, add(y, z));
    one_in_2_64:   icmp(ne, xor(x: s64, lshr(x, #7)), #0x1234_5678_9abc) => #true;
}

fn prover(resource_limit: u32) -> RuleChecker {
    RuleChecker::new().with_solver(Solver::start().unwrap().with_resource_limit(resource_limit))
}

#[test]
fn a_rule_is_proved_only_if_every_instance_is() {
    let rules = RuleSet::new().with(Proofs);
    assert!(prover(100_000).check(&rules, "sub_of_add").unwrap().is_proved());
    assert!(!RuleChecker::new().check(&rules, "sub_of_add").unwrap().is_proved());

    let beyond_the_solver = prover(100).check(&rules, "distribute").unwrap();
    assert!(
        !beyond_the_solver.is_proved() && beyond_the_solver.to_string().contains("not proved"),
        "{beyond_the_solver}"
    );
}

#[test]
fn a_proof_finds_the_one_input_that_tests_miss() {
    let rules = RuleSet::new().with(Proofs);
    assert!(RuleChecker::new().check(&rules, "one_in_2_64").is_ok());
    assert!(matches!(prover(1_000_000).check(&rules, "one_in_2_64"), Err(Fault::Refuted { .. })));
}

#[test]
fn the_command_counts_what_it_has_proved() {
    let outcome = Sandbox::with_input("").run("rules --prove bool_select_to_logic");
    let summary = "1 checked, 0 failed; proved 1 of 1 integer rules and 0 of 0 float rules\n";
    assert!(outcome.status == 0 && outcome.stdout.ends_with(summary), "{outcome:?}");
}
