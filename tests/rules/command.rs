//! `gmir rules`

use crate::command_line::Sandbox;

#[test]
fn every_rule_is_listed_in_order() {
    let listed = Sandbox::with_input("").run("rules").stdout;
    let standard = gmir::folds::standard_rules();
    let names = listed.lines().filter_map(|line| line.split(' ').next());
    assert!(names.take(standard.iter().len()).eq(standard.iter().map(|rule| rule.name())), "{listed}");
}

#[test]
fn rules_are_checked_by_name_with_the_same_report_for_any_number_of_jobs() {
    let sandbox = Sandbox::with_input("");
    let [one, two] = [1, 2]
        .map(|jobs| sandbox.run(&format!("rules --check --jobs {jobs} bool_select select_of_constants")));
    assert_eq!((one.status, &one), (0, &two));
    assert!(one.stdout.contains("  tested on ") && one.stdout.ends_with(" checked, 0 failed\n"), "{one:?}");
}

#[test]
fn a_name_that_matches_nothing_is_an_error() {
    let outcome = Sandbox::with_input("").run("rules --check no_such_rule");
    assert_eq!((outcome.status, &*outcome.stderr), (1, "error: no rule's name contains `no_such_rule`\n"));
}

#[test]
fn proving_without_a_solver_says_what_to_install() {
    let outcome = Sandbox::with_input("").run_with("rules --prove", ("GMIR_Z3", "./absent"));
    assert!(
        outcome.status == 1 && outcome.stdout.is_empty() && outcome.stderr.contains("apt install z3"),
        "{outcome:?}"
    );
}
