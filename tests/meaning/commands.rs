//! `gmir run` and `gmir check`.

use crate::command_line::{Outcome, Sandbox};
use std::fs;

fn file(body: &str) -> String {
    format!("name: f\nbody: |\n  bb.0:\n    %x:_(s32), %y:_(s32) = G_PARAMS\n    {body}\n    G_RETURN %r\n")
}

fn pair(before: &str, after: &str) -> Sandbox {
    let sandbox = Sandbox::with_input(file(before));
    fs::write(sandbox.path("after.mir"), file(after)).unwrap();
    sandbox
}

#[test]
fn run_prints_a_line_a_call_and_stops_at_undefined_behaviour() {
    let sandbox = Sandbox::with_input(file("%r:_(s32) = exact G_SDIV %x, %y"));
    assert_eq!(
        sandbox.run("run input.mir --fn f --args -6,0x2 --args 7,2"),
        Outcome::printing("0xfffffffd\npoison\n")
    );
    let stopped = sandbox.run("run input.mir --fn f --args 4,2 --args 1,0");
    assert_eq!((stopped.status, &*stopped.stdout), (1, "0x2\n"));
    insta::assert_snapshot!(stopped.stderr, @r"
    error: in function `f`: undefined behaviour: divides by zero or by poison, or the quotient overflows
        %r:_(s32) = exact G_SDIV %x, %y
    ");
    assert_eq!(sandbox.run("run input.mir --fn g").status, 1);
    assert_eq!(sandbox.run("run input.mir --fn f --choices x").status, 2);
}

#[test]
fn check_prints_a_command_that_replays_its_counterexample() {
    let sandbox = pair("%r:_(s64) = G_ZEXT %x", "%r:_(s64) = G_ANYEXT %x");
    let checked = sandbox.run("check input.mir after.mir --no-solver");
    assert_eq!((checked.status, &*checked.stderr), (1, "error: 1 of 1 function(s) did not pass\n"));
    let (verdict, command) = checked.stdout.split_once("\n    gmir ").unwrap();
    assert!(
        verdict.contains(&format!("the result is {},", sandbox.run(command).stdout.trim())),
        "{checked:?}"
    );
}

#[test]
fn check_says_whether_it_proved_or_only_tested() {
    let sandbox = pair("%r:_(s32) = nsw G_ADD %x, %y", "%r:_(s32) = G_ADD %y, %x");
    let without_z3 =
        |options| sandbox.run_with(&format!("check input.mir after.mir {options}"), ("GMIR_Z3", "./absent"));
    let tested = without_z3("");
    assert!(
        tested.status == 0 && tested.stdout.starts_with("f: tested: 2000 runs agreed\nonly tested:"),
        "{tested:?}"
    );
    let refused = without_z3("--prove");
    assert!(refused.status == 1 && refused.stderr.contains("apt install z3"), "{refused:?}");
    #[cfg(feature = "prove")]
    assert_eq!(sandbox.run("check input.mir after.mir --prove"), Outcome::printing("f: proved\n"));
}

#[test]
fn a_function_of_which_no_run_finishes_is_not_checked() {
    let counting = |result| {
        format!(
            "%zero:_(s32) = G_CONSTANT i32 0\n    %one:_(s32) = G_CONSTANT i32 1\n    %end:_(s32) = G_CONSTANT i32 100000
    G_BR %bb.1\n  bb.1:\n    %i:_(s32) = G_PHI %zero, %bb.0, %next, %bb.1\n    %next:_(s32) = G_ADD %i, %one
    %more:_(s1) = G_ICMP intpred(ult), %next, %end\n    G_BRCOND %more, %bb.1\n    G_BR %bb.2
  bb.2:\n    %r:_(s32) = G_SUB {result}, %zero"
        )
    };
    let sandbox = pair(&counting("%x"), &counting("%y"));
    let checked = sandbox.run("check input.mir after.mir --no-solver --samples 8");
    assert_eq!(
        (checked.status, &*checked.stdout),
        (1, "f: not checked: of 8 runs of the original, 0 were undefined and 8 did not finish\n")
    );
    assert!(sandbox.run("opt --validate input.mir").stderr.contains("in function `f`: not checked"));
}
