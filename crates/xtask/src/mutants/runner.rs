//! Checks the mutants whose numbers are the arguments, and prints a verdict on each. It is compiled only in the copy.

use gmir_check::{Fault, RuleChecker, Solver};
use gmir_combine::{Instances, RuleSet};
use rayon::prelude::*;
use std::cell::{Cell, RefCell};
use std::collections::HashSet;

/// A survivor is tested again at this depth, so that the checker is not the only judge of what it has missed.
const DEEPER: u32 = 3;
/// Less than `gmir rules --prove` has, since each harmless mutant costs a whole proof.
const RESOURCE_LIMIT: u32 = Solver::DEFAULT_RESOURCE_LIMIT / 5;
/// A condition may be all that ends a loop. So one that is dropped still fails once in this many times.
const MAX_OVERRULED: u32 = 1000;

thread_local! {
    static OVERRULED: Cell<u32> = const { Cell::new(0) };
    static DROPPED: Cell<Option<usize>> = const { Cell::new(None) };
    static REACHED: RefCell<HashSet<usize>> = RefCell::default();
}

/// Whether the condition that the mutant `number` drops is taken to hold.
pub(crate) fn holds(number: usize, condition: bool) -> bool {
    REACHED.with_borrow_mut(|reached| reached.insert(number));
    let is_overruled = !condition && DROPPED.get() == Some(number);
    OVERRULED.set(OVERRULED.get() + u32::from(is_overruled));
    condition || is_overruled && !OVERRULED.get().is_multiple_of(MAX_OVERRULED)
}

pub(crate) fn run(mutants: &RuleSet, standard: &RuleSet) {
    // A panic is a fault like any other.
    std::panic::set_hook(Box::new(|_| {}));
    let by_hand = standard.iter().filter(|rule| !matches!(rule.instances(), Instances::Pattern(_)));
    let reached_by = |name| {
        RuleChecker::new().check(standard, name).expect("the standard rules hold");
        (name, REACHED.take())
    };
    let reached: Vec<_> = Vec::from_iter(by_hand.map(|rule| rule.name())).into_par_iter().map(reached_by).collect();

    let numbers: Vec<usize> = std::env::args().skip(1).filter_map(|number| number.parse().ok()).collect();
    numbers.into_iter().par_bridge().for_each(|number| {
        let name = format!("m{number}");
        DROPPED.set(Some(number));
        OVERRULED.set(0);
        let verdict = if mutants.only(&name).is_ok() {
            judge(mutants, &[&name])
        } else {
            let affected = reached.iter().filter(|(_, conditions)| conditions.contains(&number));
            judge(standard, &Vec::from_iter(affected.map(|&(name, _)| name)))
        };
        println!("{number} {verdict}");
    });
}

fn judge(rules: &RuleSet, names: &[&str]) -> &'static str {
    let check = |mut checker: RuleChecker| names.iter().map(|name| checker.check(rules, name)).collect::<Result<Vec<_>, _>>();
    match check(RuleChecker::new()) {
        Err(Fault::NeverFired(_)) => return "never fires",
        Err(_) => return "tested",
        Ok(_) => {}
    }
    let solver = Solver::start().expect("z3 is installed").with_resource_limit(RESOURCE_LIMIT);
    match check(RuleChecker::new().with_solver(solver).without_128_bits()) {
        Err(_) => "solved",
        _ if check(RuleChecker::new().with_depth(DEEPER)).is_err() => "missed",
        Ok(coverages) if coverages.first().is_some_and(|coverage| coverage.is_proved()) => "proved",
        Ok(_) => "survived",
    }
}
