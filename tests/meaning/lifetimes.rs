//! What lifetime markers mean, to the interpreter and to the checker.

use super::{parse_file, run_file, with_stack};
use gmir_check::{Checker, Verdict};

const START: &str = "LIFETIME_START %stack.0";
const END: &str = "LIFETIME_END %stack.0";
const STORE: &str = "G_STORE %x, %slot :: (store (s8))";
const LOAD: &str = "%v:_(s8) = G_LOAD %slot :: (load (s8)); G_RETURN %v";

fn function(lines: &[&str]) -> String {
    with_stack("%x:_(s8), %c:_(s1)", &lines.join("; "))
}

fn check(checker: &mut Checker, before: &[&str], after: &[&str]) -> Verdict {
    let [before, after] = [before, after].map(|lines| parse_file(&function(lines)).remove(0));
    checker.check(&before, &after).unwrap()
}

#[test]
fn an_object_may_be_accessed_only_while_it_lives() {
    let run = |lines: &[&str]| run_file(&function(lines), "7,0");
    assert_eq!(run(&[START, STORE, LOAD]), "0x7");
    assert_eq!(run(&[START, STORE, END, START, LOAD]), "0x0");
    assert_eq!(run(&[START, STORE, START, LOAD]), "0x0");
    assert_eq!(run(&[STORE, "LIFETIME_START %stack.1; LIFETIME_END %stack.1", LOAD]), "0x7");
    let escaped = "%i:_(s64) = G_PTRTOINT %slot; %p:_(p0) = G_INTTOPTR %i; G_STORE %x, %p :: (store (s8))";
    assert_eq!(run(&[START, escaped, LOAD]), "0x7");
    for lines in [[STORE, START, START, LOAD], [START, STORE, END, LOAD], [START, END, escaped, "G_RETURN"]] {
        assert!(run(&lines).ends_with("outside its lifetime"), "{}", run(&lines));
    }
    assert_eq!(run(&[START, STORE, END, &LOAD.replace("(load", "(dereferenceable load")]), "0x0");
}

#[test]
fn a_store_is_dead_before_an_end_and_needed_after_a_start() {
    let mut checker = Checker::new();
    let whole = [START, STORE, END, START, STORE, LOAD];
    assert_eq!(check(&mut checker, &whole, &[START, END, START, STORE, LOAD]).counterexample(), None);
    assert!(check(&mut checker, &whole, &[START, STORE, END, START, LOAD]).counterexample().is_some());
}

/// The marker runs for one value in 2³², so only the solver finds it.
#[cfg(feature = "prove")]
#[test]
fn the_prover_follows_a_marker_on_one_path() {
    let mut checker = Checker::new().with_solver(gmir_check::Solver::start().unwrap());
    let mut check = |marker: &str, tails: [&str; 2]| {
        let [before, after] = tails.map(|tail| {
            let body = format!(
                "{START}; {STORE}; %k:_(s32) = G_CONSTANT i32 -1640531535; %m:_(s32) = G_MUL %y, %k
                %l:_(s32) = G_CONSTANT i32 305419896; %c:_(s1) = G_ICMP intpred(eq), %m, %l
                G_BRCOND %c, %bb.1; G_BR %bb.2; bb.1:; {marker}; G_BR %bb.2; bb.2:; {tail}"
            );
            parse_file(&with_stack("%x:_(s8), %y:_(s32)", &body.replace('\n', ";"))).remove(0)
        });
        checker.check(&before, &after).unwrap()
    };
    let stored_again = format!("{STORE}; {LOAD}");
    assert!(check(START, [&stored_again, LOAD]).counterexample().is_some());
    assert_eq!(check(START, [LOAD, &stored_again]), Verdict::Proved);
    let late_store = check(END, ["G_RETURN", &format!("{STORE}; G_RETURN")]);
    assert!(late_store.to_string().ends_with("outside its lifetime"), "{late_store}");
}
