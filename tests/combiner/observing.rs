//! Watching the driver, stopping it, and naming its rules.

use gmir::combine::{Combiner, NoTarget, Observation};
use gmir::text::parse_function;
use gmir::{Function, RuleSet, rules};
use std::ops::ControlFlow;

rules! { Cancelling;
    sub_of_add: sub(add(x, y), y) => x;
    xor_twice: xor(xor(x, y), y) => x;
}

fn two_rewrites() -> Function {
    let text = "%x:_(s32), %y:_(s32) = G_PARAMS
        %a:_(s32) = G_ADD %x, %y
        %b:_(s32) = G_SUB %a, %y
        %c:_(s32) = COPY %b
        %d:_(s32) = G_XOR %c, %y
        %e:_(s32) = G_XOR %d, %y
        G_RETURN %e";
    parse_function(text).unwrap()
}

#[test]
fn an_observer_sees_each_change_with_its_rule() {
    let mut seen = Vec::new();
    let mut observer = |step: Observation<'_>| {
        step.function.verify().unwrap();
        seen.push((step.rule.unwrap_or("driver").to_owned(), step.function.all_insts().count()));
        ControlFlow::Continue(())
    };
    let rewrites =
        Combiner::new(Cancelling).run_observed(&mut two_rewrites(), &NoTarget, Some(&mut observer));
    assert_eq!(rewrites, Ok(2));
    seen.dedup_by_key(|(_, size)| *size);
    let seen: Vec<_> = seen.iter().map(|(rule, size)| (rule.as_str(), *size)).collect();
    assert_eq!(seen, [("driver", 7), ("sub_of_add", 5), ("driver", 4), ("xor_twice", 2)]);
}

#[test]
fn an_observer_ends_the_run_and_the_combiner_can_be_used_again() {
    let (mut combiner, mut function) = (Combiner::new(Cancelling), two_rewrites());
    let mut observer =
        |step: Observation<'_>| step.rule.map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()));
    assert_eq!(combiner.run_observed(&mut function, &NoTarget, Some(&mut observer)), Ok(1));
    function.verify().unwrap();
    assert_eq!(combiner.counts().collect::<Vec<_>>(), [("sub_of_add", 1), ("xor_twice", 0)]);
    assert_eq!(combiner.run(&mut function, &NoTarget), Ok(1));
}

#[test]
fn a_misspelt_rule_gets_a_suggestion() {
    let message = |name| RuleSet::new().with(Cancelling).without(name).unwrap_err().to_string();
    assert_eq!(message("sub_of_ad"), "there is no rule named `sub_of_ad`; did you mean `sub_of_add`?");
    assert_eq!(message("XOR-twice"), "there is no rule named `XOR-twice`; did you mean `xor_twice`?");
    assert_eq!(message("mul"), "there is no rule named `mul`");
}
