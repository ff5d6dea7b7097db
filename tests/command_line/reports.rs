//! JSON, colour and completions.

use super::Sandbox;
use serde_json::{Value, json};

const SCALE: &str = include_str!("../../crates/examples/scale.mir");

fn objects(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn opt_gives_its_statistics() {
    let outcome = Sandbox::with_input(SCALE).run("opt input.mir --count-rules --time-passes --json");
    let [counts, times] = &objects(&outcome.stderr)[..] else { panic!("{outcome:?}") };
    assert_eq!(counts["rule_counts"]["fold_constants"], 1);
    assert!(times["seconds"]["combine"].is_f64() && outcome.stdout.contains("G_RETURN"));
}

#[test]
fn verify_gives_the_place_of_a_fault() {
    assert_eq!(
        objects(&Sandbox::with_input(SCALE).run("verify input.mir --json").stdout),
        [json!({ "valid": true })]
    );
    let outcome = Sandbox::with_input(SCALE.replace("G_MUL", "G_MULL")).run("verify input.mir --json");
    let expected =
        json!({ "valid": false, "line": 13, "column": 22, "message": "there is no opcode `G_MULL`" });
    assert_eq!((outcome.status, objects(&outcome.stdout)), (1, vec![expected]));
}

#[test]
fn check_gives_a_verdict_for_each_function() {
    let sandbox = Sandbox::with_input(SCALE);
    std::fs::write(sandbox.path("wrong.mir"), SCALE.replace("G_MUL", "G_SUB")).unwrap();
    for (after, verdict, status) in [("input", "tested", 0), ("wrong", "refuted", 1)] {
        let outcome = sandbox.run(&format!("check input.mir {after}.mir --no-solver --json"));
        let [report] = &objects(&outcome.stdout)[..] else { panic!("{outcome:?}") };
        assert_eq!((&report["function"], &report["verdict"]), (&json!("scale"), &json!(verdict)));
        assert_eq!((outcome.status, report["replay"].is_string()), (status, status == 1));
    }
}

#[test]
fn rules_and_tables_give_their_checks() {
    let sandbox = Sandbox::with_input("");
    let rules = objects(&sandbox.run("rules sub_of_add --check --json").stdout);
    assert!(!rules.is_empty() && rules.iter().all(|rule| rule["verdict"] == "tested"), "{rules:?}");
    let table = &objects(&sandbox.run("legality --target riscv32 --validate G_AND --json").stdout)[0];
    assert!(table["faults"] == json!([]) && table["tried"].as_u64() > Some(0), "{table}");
}

#[test]
fn errors_have_colour_only_where_it_is_wanted() {
    let sandbox = Sandbox::with_input(SCALE.replace("G_MUL", "G_MULL"));
    for command in ["verify input.mir", "verify missing.mir", "verify --wrong"] {
        assert!(!sandbox.run(command).stderr.contains('\x1b'), "{command}");
        assert!(sandbox.run_with(command, ("CLICOLOR_FORCE", "1")).stderr.contains('\x1b'), "{command}");
    }
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Sandbox::with_input("").run(&format!("completions {shell}")).stdout.contains("time-passes"));
    }
}
