//! What the checker accepts and refutes by testing. Each case is run again with the solver in `proofs`.

use super::{parse, run, with_stack};
use gmir_check::{Checker, Interpreter, Program, Reason, Verdict};
use gmir_ir::Function;

/// A name, the parameters, and two bodies that each return `%r`.
pub(super) type Case = (&'static str, &'static str, &'static str, &'static str);

const BITS: &str = "%c:_(s1), %d:_(s1)";
const NIBBLES: &str = "%x:_(s4), %y:_(s4)";
const WORDS: &str = "%x:_(s32), %y:_(s32)";
const HALVES: &str = "%x:_(s16), %y:_(s16), %z:_(s16)";
const POINTERS: &str = "%p:_(p0), %q:_(p0), %x:_(s32)";

const SELECT_TRUE: &str = "%t:_(s1) = G_CONSTANT i1 1; %r:_(s1) = G_SELECT %c, %t, %d";
const PLUS_ZERO: &str = "%k:_(s32) = G_FCONSTANT float 0.0; %r:_(s32) = G_FADD %x, %k";
const STORE_THEN_LOAD: &str = "G_STORE %x, %p :: (store (s32)); %r:_(s32) = G_LOAD %q :: (load (s32))";
const LOAD: &str = "%r:_(s32) = G_LOAD %p :: (load (s32))";
const DIAMOND: &str = "%c:_(s1) = G_ICMP intpred(ult), %x, %y; G_BRCOND %c, %bb.2; bb.1:; %d:_(s32) = G_SUB %x, %y;\
                       bb.2:; %r:_(s32) = G_PHI %x, %bb.0, %d, %bb.1";

/// Rewrites that refine.
pub(super) const RIGHT: &[Case] = &[
    ("select to or", BITS, SELECT_TRUE, "%f:_(s1) = G_FREEZE %d; %r:_(s1) = G_OR %c, %f"),
    ("anyext to sext", WORDS, "%r:_(s64) = G_ANYEXT %x", "%r:_(s64) = G_SEXT %x"),
    ("anyext of trunc", WORDS, "%t:_(s8) = G_TRUNC %x; %r:_(s32) = G_ANYEXT %t", "%r:_(s32) = COPY %x"),
    (
        "sum with undef",
        WORDS,
        "%u:_(s32) = G_IMPLICIT_DEF; %r:_(s32) = G_ADD %x, %u",
        "%r:_(s32) = G_IMPLICIT_DEF",
    ),
    (
        "two freezes merge",
        WORDS,
        "%a:_(s32) = G_FREEZE %x; %b:_(s32) = G_FREEZE %x; %r:_(s32) = G_SUB %a, %b",
        "%r:_(s32) = G_CONSTANT i32 0",
    ),
    ("dead division", WORDS, "%d:_(s32) = G_UDIV %x, %y; %r:_(s32) = COPY %x", "%r:_(s32) = COPY %x"),
    (
        "zero with nsz",
        WORDS,
        "%k:_(s32) = G_FCONSTANT float 0.0; %r:_(s32) = nsz G_FADD %x, %k",
        "%r:_(s32) = COPY %x",
    ),
    (
        "sign of a NaN",
        HALVES,
        "%n:_(s16) = G_FNEG %y; %r:_(s16) = G_FADD %x, %n",
        "%r:_(s16) = G_FSUB %x, %y",
    ),
    ("libcall", WORDS, "%r:_(s32) = G_FPOW %x, %y", "%r:_(s32) = G_CALL &powf (s32, s32) -> (s32), %x, %y"),
    (
        "branch to select",
        WORDS,
        DIAMOND,
        "%c:_(s1) = G_ICMP intpred(ult), %x, %y; %d:_(s32) = G_SUB %x, %y; %r:_(s32) = G_SELECT %c, %x, %d",
    ),
    (
        "forwarding with a freeze",
        POINTERS,
        "G_STORE %x, %p :: (store (s32)); %r:_(s32) = G_LOAD %p :: (load (s32))",
        "%r:_(s32) = G_FREEZE %x; G_STORE %r, %p :: (store (s32))",
    ),
    (
        "no pointer reaches a private object",
        POINTERS,
        "G_STORE %x, %slot :: (store (s32)); %r:_(s32) = G_LOAD %p :: (load (s32))",
        LOAD,
    ),
    (
        "regions do not overlap",
        POINTERS,
        "G_STORE %x, %p :: (store (s32), region 1); %r:_(s32) = G_LOAD %q :: (load (s32), region 2)",
        "%r:_(s32) = G_LOAD %q :: (load (s32), region 2); G_STORE %x, %p :: (store (s32), region 1)",
    ),
    (
        "a load widens within its alignment",
        POINTERS,
        "%r:_(s24) = G_LOAD %p :: (load (s24), align 4)",
        "%w:_(s32) = G_LOAD %p :: (load (s32)); %r:_(s24) = G_TRUNC %w",
    ),
    (
        "a flag of an access is dropped",
        POINTERS,
        "G_CALL @g () -> (); %r:_(s32) = G_LOAD %p :: (invariant load (s32))",
        "G_CALL @g () -> (); %r:_(s32) = G_LOAD %p :: (load (s32))",
    ),
    ("unwritten stack", WORDS, "%r:_(s32) = G_LOAD %slot :: (load (s32))", "%r:_(s32) = G_CONSTANT i32 9"),
];

/// Rewrites that flags allow to round differently.
const RELAXED: &[Case] = &[
    (
        "contraction",
        HALVES,
        "%m:_(s16) = contract G_FMUL %x, %y; %r:_(s16) = contract G_FADD %m, %z",
        "%r:_(s16) = G_FMA %x, %y, %z",
    ),
    (
        "reassociation",
        HALVES,
        "%a:_(s16) = reassoc nsz G_FADD %x, %y; %r:_(s16) = reassoc nsz G_FADD %a, %z",
        "%a:_(s16) = G_FADD %y, %z; %r:_(s16) = G_FADD %x, %a",
    ),
    (
        "reciprocal",
        WORDS,
        "%k:_(s32) = G_FCONSTANT float 5.0; %r:_(s32) = arcp G_FDIV %x, %k",
        "%k:_(s32) = G_FCONSTANT float 0x3FC99999A0000000; %r:_(s32) = G_FMUL %x, %k",
    ),
];

pub(super) const WRONG: &[Case] = &[
    ("missing freeze", BITS, SELECT_TRUE, "%r:_(s1) = G_OR %c, %d"),
    (
        "copied freeze",
        NIBBLES,
        "%a:_(s4) = G_FREEZE %x; %r:_(s4) = G_XOR %a, %a",
        "%a:_(s4) = G_FREEZE %x; %b:_(s4) = G_FREEZE %x; %r:_(s4) = G_XOR %a, %b",
    ),
    ("added flag", WORDS, "%r:_(s32) = G_MUL %x, %y", "%r:_(s32) = nuw G_MUL %x, %y"),
    ("zext to anyext", WORDS, "%r:_(s64) = G_ZEXT %x", "%r:_(s64) = G_ANYEXT %x"),
    (
        "mask of undef",
        WORDS,
        "%u:_(s32) = G_IMPLICIT_DEF; %r:_(s32) = G_AND %x, %u",
        "%r:_(s32) = G_IMPLICIT_DEF",
    ),
    ("new division", WORDS, "%r:_(s32) = COPY %x", "%d:_(s32) = G_UDIV %x, %y; %r:_(s32) = COPY %x"),
    ("sign of zero", WORDS, PLUS_ZERO, "%r:_(s32) = COPY %x"),
    (
        "sign of a negated NaN",
        WORDS,
        "%r:_(s32) = G_FNEG %x",
        "%k:_(s32) = G_FCONSTANT float -0.0; %r:_(s32) = G_FSUB %k, %x",
    ),
    (
        "two roundings",
        "%x:_(s64)",
        "%r:_(s32) = G_UITOFP %x",
        "%d:_(s64) = G_UITOFP %x; %r:_(s32) = G_FPTRUNC %d",
    ),
    (
        "contraction unasked",
        HALVES,
        "%m:_(s16) = G_FMUL %x, %y; %r:_(s16) = G_FADD %m, %z",
        "%r:_(s16) = G_FMA %x, %y, %z",
    ),
    ("wrong contraction", HALVES, RELAXED[0].2, "%r:_(s16) = G_FMA %x, %z, %y"),
    (
        "wrong reciprocal",
        WORDS,
        RELAXED[2].2,
        "%k:_(s32) = G_FCONSTANT float 0x3FD3333340000000; %r:_(s32) = G_FMUL %x, %k",
    ),
    ("wrong arm", WORDS, DIAMOND, "%r:_(s32) = G_USUBSAT %x, %y"),
    (
        "load over store",
        POINTERS,
        STORE_THEN_LOAD,
        "%r:_(s32) = G_LOAD %q :: (load (s32)); G_STORE %x, %p :: (store (s32))",
    ),
    ("lost store", POINTERS, STORE_THEN_LOAD, "%r:_(s32) = G_LOAD %q :: (load (s32))"),
    (
        "forwarding without a freeze",
        POINTERS,
        "G_STORE %x, %slot :: (store (s32)); %r:_(s32) = G_LOAD %slot :: (load (s32))",
        "%r:_(s32) = COPY %x",
    ),
    ("new load", POINTERS, "%r:_(s32) = COPY %x", "%l:_(s8) = G_LOAD %p :: (load (s8)); %r:_(s32) = COPY %x"),
    ("raised alignment", POINTERS, LOAD, "%r:_(s32) = G_LOAD %p :: (load (s32), align 8)"),
    (
        "lost volatile load",
        POINTERS,
        "%l:_(s32) = G_LOAD %p :: (volatile load (s32)); %r:_(s32) = COPY %x",
        "%r:_(s32) = COPY %x",
    ),
    (
        "load over call",
        POINTERS,
        "G_CALL @g () -> (); %r:_(s32) = G_LOAD %p :: (load (s32))",
        "%r:_(s32) = G_LOAD %p :: (load (s32)); G_CALL @g () -> ()",
    ),
    (
        "wrong argument",
        WORDS,
        "%r:_(s32) = G_CALL @g (s32) -> (s32), %x",
        "%r:_(s32) = G_CALL @g (s32) -> (s32), %y",
    ),
    (
        "lost store that a callee sees",
        WORDS,
        "G_STORE %x, %slot :: (store (s32)); %r:_(s32) = G_CALL @g (p0) -> (s32), %slot",
        "%r:_(s32) = G_CALL @g (p0) -> (s32), %slot",
    ),
    ("lost trap", WORDS, "G_TRAP; %r:_(s32) = COPY %x", "%r:_(s32) = COPY %x"),
];

pub(super) fn functions(&(_, params, before, after): &Case) -> [Function; 2] {
    [before, after].map(|body| parse(&with_stack(params, &format!("{body}; G_RETURN %r"))))
}

pub(super) fn check(checker: &mut Checker, case: &Case) -> Verdict {
    let [before, after] = functions(case);
    checker.check(&before, &after).unwrap_or_else(|stop| panic!("{}: {stop}", case.0))
}

#[test]
fn right_rewrites_pass() {
    for case in RIGHT.iter().chain(RELAXED) {
        let verdict = check(&mut Checker::new(), case);
        assert!(
            matches!(&verdict, Verdict::Tested(testing) if testing.agreed + testing.left_open > 0),
            "{}: {verdict}",
            case.0
        );
    }
}

#[test]
fn wrong_rewrites_are_refuted() {
    let missed = WRONG.iter().filter(|case| check(&mut Checker::new(), case).counterexample().is_none());
    assert_eq!(missed.map(|case| case.0).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_counterexample_replays() {
    let mut replayed = 0;
    for case in WRONG {
        let verdict = check(&mut Checker::new(), case);
        let Some(found) = verdict.counterexample().filter(|found| found.difference.starts_with("the result"))
        else {
            continue;
        };
        let [_, after] = functions(case);
        let program = Program::new([&after]);
        let mut interpreter = Interpreter::new(&program).with_choices(&found.choices);
        if let Some(world) = &found.world {
            interpreter = interpreter.in_world(world);
        }
        let result = &interpreter.run("f", &found.arguments).unwrap()[0];
        assert!(
            found.difference.starts_with(&format!("the result is {result},")),
            "{}: {result}, {found}",
            case.0
        );
        replayed += 1;
    }
    assert!(replayed > WRONG.len() / 2);
}

#[test]
fn small_inputs_are_all_tried() {
    let case = ("", NIBBLES, "%r:_(s4) = G_UDIV %x, %y", "%r:_(s4) = G_UDIV %x, %y");
    // Each of 17 dividends is skipped with a divisor of zero or poison.
    assert_eq!(
        check(&mut Checker::new(), &case).to_string(),
        "tested exhaustively: 255 runs agreed, 34 skipped"
    );
}

#[test]
fn a_new_endless_loop_is_refuted() {
    let after = parse("bb.0:; G_BR %bb.1; bb.1:; G_BR %bb.1; bb.2:; G_RETURN");
    let verdict = Checker::new().check(&parse("G_RETURN"), &after).unwrap();
    assert!(verdict.counterexample().unwrap().difference.contains("did not finish"));
}

#[test]
fn what_cannot_be_compared_is_an_error() {
    let reason = |before, after| Checker::new().check(&parse(before), &parse(after)).unwrap_err().reason;
    let counter = "%r:_(s64) = G_VSCALE i64 1; G_RETURN %r";
    assert!(matches!(reason(counter, counter), Reason::Unsupported(_)));
    assert!(matches!(reason(counter, "G_RETURN"), Reason::BadCall(_)));
    assert!(run(&parse(counter), "").starts_with("cannot be interpreted"));
}
