//! The debugging options of `gmir opt`, and `gmir bisect`, `reduce` and `graph`.

use super::average;
use crate::command_line::Sandbox;
use crate::text::LLVM_FORM;
use gmir::text::function_to_string;
use insta::assert_snapshot;

const GMIR: &str = env!("CARGO_BIN_EXE_gmir-under-test");

fn sandbox() -> Sandbox {
    Sandbox::with_input(function_to_string(&average()))
}

#[test]
fn a_trace_shows_each_rewrite_up_to_the_limit() {
    let outcome = sandbox().run("opt input.mir --trace --stop-after 2 --count-rules");
    assert_snapshot!(outcome.stderr, @"
    rewrite 1: `add_zero` in `average`
      bb.0:
    -   %zero:_(s32) = G_CONSTANT i32 0
    -   %a:_(s32) = G_ADD %x, %zero
    -   %sum:_(s32) = G_ADD %a, %b
    +   %sum:_(s32) = G_ADD %x, %b
    rewrite 2: `logic_self` in `average`
      bb.0:
    -   %b:_(s32) = G_OR %y, %y
    -   %sum:_(s32) = G_ADD %x, %b
    +   %sum:_(s32) = G_ADD %x, %y
           1 add_zero
           1 logic_self
    ");
    assert!(outcome.stdout.contains("G_SDIV"));
}

#[test]
fn rules_are_switched_off_by_name() {
    assert!(!sandbox().run("opt input.mir --validate").stdout.contains("G_SUB %more"));
    let counts = sandbox().run("opt input.mir --count-rules").stderr;
    let fired: Vec<_> = counts.split_whitespace().skip(1).step_by(2).collect();
    let rest = sandbox().run(&format!("opt input.mir --count-rules --without {}", fired.join(",")));
    assert!(
        rest.status == 0 && rest.stderr.split_whitespace().all(|word| !fired.contains(&word)),
        "{rest:?}"
    );

    let misspelt = sandbox().run("opt input.mir --without select_to_asb");
    assert_eq!(misspelt.status, 1);
    assert_snapshot!(misspelt.stderr, @"error: there is no rule named `select_to_asb`; did you mean `select_to_abs`?");
}

#[test]
fn validating_says_what_it_cannot_check() {
    let text = "name: f\nbody: |\n  bb.0:\n    %x:_(s64) = UNKNOWN\n    %y:_(s64) = G_OR %x, %x\n    $x0 = COPY %y\n";
    let outcome = Sandbox::with_input(text).run("opt input.mir --validate");
    assert!(outcome.status == 0 && outcome.stderr.contains("not checked"), "{outcome:?}");
}

#[test]
fn the_log_names_rules() {
    let log = sandbox().run_with("opt input.mir", ("RUST_LOG", "gmir_combine=debug")).stderr;
    let counts = sandbox().run("opt input.mir --count-rules").stderr;
    assert!(!counts.is_empty());
    assert!(counts.split_whitespace().skip(1).step_by(2).all(|name| log.contains(name)), "{log}");
}

#[test]
fn bisecting_finds_the_rewrite_that_a_command_objects_to() {
    assert_snapshot!(sandbox().run("bisect input.mir -- grep G_OR").stdout, @"
    rewrite 2: `logic_self` in `average` is wrong: the test passes before it, and fails after it
      bb.0:
    -   %b:_(s32) = G_OR %y, %y
    -   %sum:_(s32) = G_ADD %x, %b
    +   %sum:_(s32) = G_ADD %x, %y
    ");
    let outcome = sandbox().run(&format!("bisect input.mir -- {GMIR} check --no-solver input.mir {{}}"));
    assert_eq!((outcome.status, &*outcome.stderr), (1, "error: the test passes with every rewrite\n"));
}

#[test]
fn reducing_keeps_only_what_makes_the_command_fail() {
    let other = "---\nname: other\nsignature: () -> ()\nbody: |\n  bb.0:\n    G_PARAMS\n    G_RETURN\n";
    let divides = function_to_string(&average()).replace("G_SDIV %sum, %two", "G_SDIV %sum, %zero");
    let sandbox = Sandbox::with_input(format!("{other}{}", divides.replace("average", "f")));
    let outcome =
        sandbox.run(&format!("reduce input.mir --matching G_SDIV -- {GMIR} run {{}} --fn f --args 1,2"));
    assert_snapshot!(outcome.stdout, @"
    ---
    name:            f
    signature:       (s32, s32) -> (s32)
    body:             |
      bb.0:
        %x:_(s32), %y:_(s32) = G_PARAMS
        %zero:_(s32) = G_CONSTANT i32 0
        %12:_(s32) = G_CONSTANT i32 0
        %half:_(s32) = G_SDIV %12, %zero
        G_RETURN %half(s32)
    ...
    ");
}

#[test]
fn reducing_works_on_llvms_form() {
    // With a pattern that no line matches, `grep` fails on every file.
    let sandbox = Sandbox::with_input(LLVM_FORM);
    let outcome = sandbox.run("reduce input.mir -o input.mir -- grep -q absent");
    assert_eq!((outcome.status, sandbox.run("verify input.mir").status), (0, 0), "{outcome:?}");
    let reduced = sandbox.run("opt input.mir --passes none").stdout;
    assert!(reduced.matches("\nbody:").count() == 1 && !reduced.contains("G_ADD"), "{reduced}");
}

#[test]
fn reducing_needs_a_command_that_runs_and_fails() {
    assert_snapshot!(sandbox().run("reduce input.mir -- true").stderr, @"error: the command does not fail on this file, so there is nothing to reduce");
    let missing = sandbox().run("reduce input.mir -- ./absent");
    assert!(missing.status == 1 && missing.stderr.starts_with("error: cannot run `./absent`"), "{missing:?}");
}

#[test]
fn a_graph_has_every_block_and_edge() {
    let text = r#"
name: 'a "loop"'
signature: (s1) -> ()
body: |
  bb.0:
    %c:_(s1) = G_PARAMS
  bb.1:
    G_BRCOND %c, %bb.1
  bb.2:
    G_RETURN
"#;
    let sandbox = Sandbox::with_input(text);
    assert_snapshot!(sandbox.run("graph input.mir").stdout, @r#"
    digraph "a \"loop\"" {
      node [shape=box, fontname=monospace];
      bb0 [label="bb.0:\l  %c:_(s1) = G_PARAMS\l  G_BR %bb.1\l"];
      bb0 -> bb1;
      bb1 [label="bb.1:\l  G_BRCOND %c(s1), %bb.1\l  G_BR %bb.2\l"];
      bb1 -> bb1;
      bb1 -> bb2;
      bb2 [label="bb.2:\l  G_RETURN\l"];
    }
    "#);
    assert_eq!(sandbox.run("graph input.mir --fn absent").status, 1);
}
