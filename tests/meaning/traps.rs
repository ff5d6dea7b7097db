//! Guards, checked operations, accesses that may trap, tail calls, and the mode that makes NaNs quiet.

use super::{parse, run, run_file};
use gmir::check::snapshot;
use gmir_check::{Checker, Interpreter, Program};

pub(super) const TAIL_CALL: &str = "name: f\nbody: |
  bb.0:
    %n:_(s32) = G_PARAMS
    %zero:_(s32) = G_CONSTANT i32 0
    %is_negative:_(s1) = G_ICMP intpred(slt), %n, %zero
    G_TRAP_IF %is_negative, 1
    %goes_on:_(s1) = G_ICMP intpred(ne), %n, %zero
    G_BRCOND %goes_on, %bb.1
    G_BR %bb.2
  bb.1:
    %one:_(s32) = G_CONSTANT i32 1
    %less:_(s32) = G_SUB %n, %one
    G_TAIL_CALL @f (s32) -> (s32), %less
  bb.2:
    G_RETURN %n\n";

#[test]
fn a_tail_call_nests_no_deeper() {
    assert_eq!(run_file(TAIL_CALL, "20000"), "0x0");
}

#[test]
fn checked_operations_trap_with_their_codes() {
    for (operation, arguments, expected) in [
        ("G_CHECKED_SDIV %x, %y", "7,0", Err(8)),
        ("G_CHECKED_SDIV %x, %y", "0x80000000,-1", Err(9)),
        ("G_CHECKED_SREM %x, %y", "0x80000000,-1", Ok("0x0")),
        ("G_CHECKED_UDIV %x, %y", "0x80000000,-1", Ok("0x0")),
        ("G_CHECKED_UREM %x, %y", "7,0", Err(8)),
        ("G_CHECKED_FPTOSI %x", "0x7fc00000,0", Err(8)),
        ("G_CHECKED_FPTOSI %x", "0x4f000000,0", Err(9)),
        ("G_CHECKED_FPTOSI %x", "0xcf000000,0", Ok("0x80000000")),
        ("G_CHECKED_FPTOUI %x", "0xbf7fffff,0", Ok("0x0")),
        ("G_CHECKED_FPTOUI %x", "0xbf800000,0", Err(9)),
    ] {
        let function =
            parse(&format!("%x:_(s32), %y:_(s32) = G_PARAMS; %r:_(s32) = {operation}, 8; G_RETURN %r"));
        let program = Program::new([&function]);
        let mut interpreter = Interpreter::new(&program);
        let arguments = interpreter.parse_arguments(function.name(), arguments).unwrap();
        let found = interpreter.run(function.name(), &arguments).map(|results| results[0].to_string());
        assert_eq!(found.as_deref().map_err(|stop| stop.trap_code.unwrap()), expected, "{operation}");
    }
}

#[test]
fn an_access_that_may_trap_does_so_where_a_plain_one_is_undefined() {
    let load = |mark| {
        run(
            &parse(&format!("%p:_(p0) = G_PARAMS; %r:_(s8) = G_LOAD %p :: (load (s8){mark}); G_RETURN %r")),
            "8",
        )
    };
    assert_eq!(load(", trap 3"), "the program trapped");
    assert!(load("").starts_with("undefined behaviour"));
}

#[test]
fn a_trap_shows_its_code_and_the_memory() {
    const STORE: &str = "G_STORE %x, %p :: (store (s8))";
    const GUARD: &str = "G_TRAP_IF %c, 1";
    const PROBE: &str = "%v:_(s8) = G_LOAD %q :: (load (s8), trap 2)";
    let function = |steps: &[&str]| {
        parse(&format!("%p:_(p0), %q:_(p0), %x:_(s8), %c:_(s1) = G_PARAMS; {}; G_RETURN", steps.join(";")))
    };
    let wrong: [[&[&str]; 2]; 6] = [
        [&[GUARD], &[STORE]],
        [&[GUARD], &["G_TRAP_IF %c, 2"]],
        [&[STORE, GUARD], &[GUARD, STORE]],
        [&[STORE, PROBE], &[STORE]],
        [&[STORE, PROBE], &[PROBE, STORE]],
        [&[GUARD, PROBE], &[PROBE, GUARD]],
    ];
    let is_refuted = |before, after| {
        Checker::new().check(&function(before), &function(after)).unwrap().counterexample().is_some()
    };
    for [before, after] in wrong {
        assert!(is_refuted(before, after) && !is_refuted(before, before), "{before:?} {after:?}");
    }
}

#[test]
fn multiplying_by_one_is_only_dropped_if_a_nan_may_stay_signalling() {
    for quiets_nans in [false, true] {
        let text = snapshot::rewritten("%r:_(s32) = G_FMUL %x, 1.0", |function| {
            function.settings_mut().quiets_nans = quiets_nans;
            gmir::Pipeline::new().with_passes([gmir::Pass::Combine]).run(function)
        });
        assert_eq!(text.contains("G_FMUL"), quiets_nans, "{text}");
    }
}
