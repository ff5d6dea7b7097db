//! The prover. These tests need z3, and run with `--features prove`.

use super::refinement::{Case, RIGHT, WRONG, check};
use super::{parse, run};
use gmir_check::{Checker, Effort, Solver, Verdict};

/// A checker that leaves all the work to the solver.
fn prover() -> Checker {
    Checker::new()
        .with_effort(Effort::new(0, 0))
        .with_solver(Solver::start().unwrap().with_resource_limit(1_000_000))
}

fn names(cases: &[Case], mut is_listed: impl FnMut(Verdict) -> bool) -> Vec<&'static str> {
    let mut prover = prover();
    cases.iter().filter(|case| is_listed(check(&mut prover, case))).map(|case| case.0).collect()
}

#[test]
fn right_rewrites_are_proved_unless_they_call() {
    assert_eq!(names(RIGHT, |verdict| verdict != Verdict::Proved), ["a flag of an access is dropped"]);
}

#[test]
fn wrong_rewrites_are_never_proved_and_most_are_refuted() {
    let undecided = names(WRONG, |verdict| {
        assert_ne!(verdict, Verdict::Proved);
        verdict.counterexample().is_none()
    });
    let excused = [
        "contraction unasked",
        "two roundings",
        "wrong contraction",
        "wrong reciprocal",
        "load over call",
        "wrong argument",
        "lost store that a callee sees",
    ];
    assert!(undecided.iter().all(|name| excused.contains(name)), "{undecided:?}");
}

#[test]
fn a_fault_at_one_value_in_memory_is_found() {
    let case = (
        "",
        "%p:_(p0)",
        "%x:_(s64) = G_LOAD %p :: (load (s64)); %k:_(s64) = G_CONSTANT i64 3; %m:_(s64) = G_MUL %x, %k;\
         %n:_(s64) = G_CONSTANT i64 0x0123456789abcdef; %r:_(s1) = G_ICMP intpred(eq), %m, %n",
        "%r:_(s1) = G_CONSTANT i1 0",
    );
    assert_eq!(check(&mut Checker::new(), &case).counterexample(), None);
    let verdict = check(&mut prover(), &case);
    let memory = &verdict.counterexample().unwrap().world.as_ref().unwrap().memory;
    let loaded = u64::from_le_bytes(memory.values().copied().collect::<Vec<_>>().try_into().unwrap());
    assert_eq!(loaded.wrapping_mul(3), 0x0123_4567_89ab_cdef);
}

#[test]
fn loops_and_hard_queries_are_only_tested() {
    let reason = |checker: &mut Checker, before: &str, after: &str| match checker
        .check(&parse(before), &parse(after))
    {
        Ok(Verdict::Tested(testing)) => testing.not_proved.unwrap(),
        other => panic!("{other:?}"),
    };
    let mut checker = Checker::new().with_solver(Solver::start().unwrap().with_resource_limit(10_000));
    let looping = "bb.0:; %c:_(s1) = G_PARAMS; bb.1:; %d:_(s1) = G_PHI %c, %bb.0, %e, %bb.1; %e:_(s1) = G_XOR %d, %d;\
                   G_BRCOND %d, %bb.1; bb.2:; G_RETURN";
    assert_eq!(reason(&mut checker, looping, looping), "it has a loop");
    let remainder = |body| format!("%x:_(s64), %y:_(s64) = G_PARAMS; {body}; G_RETURN %r");
    let expanded = remainder("%q:_(s64) = G_UDIV %x, %y; %m:_(s64) = G_MUL %q, %y; %r:_(s64) = G_SUB %x, %m");
    assert_eq!(
        reason(&mut checker, &remainder("%r:_(s64) = G_UREM %x, %y"), &expanded),
        "the solver gave up"
    );
}

/// The solver's reading of each primitive is checked against the interpreter's, at inputs that it is held to.
#[test]
fn the_solver_and_the_interpreter_agree() {
    let mut prover = prover();
    let binary =
        "MUL UMULH SMULH UDIV SDIV UREM SREM ROTL ROTR SADDSAT SSHLSAT ASHR SCMP FADD FMUL FDIV FMINIMUM";
    let unary = "CTLZ CTTZ CTPOP BSWAP BITREVERSE FSQRT FCEIL FFLOOR INTRINSIC_ROUND FRINT INTRINSIC_TRUNC SITOFP FPTOSI_SAT";
    let operations = [(binary, "%x, %y"), (unary, "%x"), ("FMA", "%x, %y, %x")];
    for (opcode, inputs) in
        operations.iter().flat_map(|(names, inputs)| names.split(' ').map(move |name| (name, inputs)))
    {
        // The root of a negative number would be a NaN, whose sign is open.
        for (x, y) in [(if opcode == "FSQRT" { 0x4100 } else { 0xc100 }, 3), (0x4180, 0x0b)] {
            let function = |compute: &str| {
                parse(&format!(
                    "bb.0:; %x:_(s16), %y:_(s16) = G_PARAMS; %both:_(s32) = G_MERGE_VALUES %x, %y;\
                     %k:_(s32) = G_CONSTANT i32 {}; %c:_(s1) = G_ICMP intpred(eq), %both, %k; G_BRCOND %c, %bb.2;\
                     bb.1:; G_UNREACHABLE; bb.2:; %r:_(s16) = {compute}; G_RETURN %r",
                    y << 16 | x,
                ))
            };
            let computed = function(&format!("G_{opcode} {inputs}"));
            let constant = function(&format!("G_CONSTANT i16 {}", run(&computed, &format!("{x},{y}"))));
            assert_eq!(
                prover.check(&constant, &computed).unwrap(),
                Verdict::Proved,
                "{opcode} {x:#x} {y:#x}"
            );
        }
    }
}
