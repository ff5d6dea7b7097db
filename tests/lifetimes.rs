//! The checker catches a rule that forgets lifetime markers.

use gmir::check::{Checker, Fault, Generator, RuleChecker};
use gmir::combine::{Combiner, Instances, NoTarget, Shape};
use gmir::folds::standard_rules;
use gmir::opcodes::*;
use gmir::{CombinerHelper, Inst, Rule, RuleSet};

/// Drops a store of what the same bytes were last given. It is tried on the instances of `redundant_store`.
#[derive(Clone)]
struct RepeatedStore {
    standard: RuleSet,
    sees_markers: bool,
}

fn repeated_store(sees_markers: bool) -> RuleSet {
    RuleSet::new()
        .with(RepeatedStore { standard: standard_rules().only("redundant_store").unwrap(), sees_markers })
}

impl Rule for RepeatedStore {
    fn name(&self) -> &str {
        "repeated_store"
    }

    fn shapes(&self) -> Vec<Shape> {
        vec![Shape::new(G_STORE)]
    }

    fn combine(&self, h: &mut CombinerHelper<'_>, root: Inst) -> bool {
        let function = h.function();
        let is_obstacle = |&inst: &Inst| match function.opcode(inst) {
            LIFETIME_START | LIFETIME_END => self.sees_markers,
            _ => function.has_effects(inst),
        };
        let mut earlier =
            std::iter::successors(function.previous_inst(root), |&inst| function.previous_inst(inst));
        let is_same = |store| {
            function.opcode(store) == G_STORE
                && function.inputs(store) == function.inputs(root)
                && function.memory_operands(store) == function.memory_operands(root)
        };
        let is_plain = function.memory_operands(root)[0].flags == gmir::ir::MemFlags::STORE;
        is_plain && earlier.find(is_obstacle).is_some_and(is_same) && h.erase(root)
    }

    fn instances(&self) -> Instances<'_> {
        self.standard.iter().next().unwrap().instances()
    }
}

#[test]
fn the_rule_checker_refutes_dropping_a_store_across_a_marker() {
    match RuleChecker::new().check(&repeated_store(false), "repeated_store") {
        Err(Fault::Refuted { before, .. }) => assert!(before.contains("LIFETIME_END"), "{before}"),
        other => panic!("{other:?}"),
    }
    RuleChecker::new().check(&repeated_store(true), "repeated_store").unwrap();
}

/// The first of so many generated functions that `rules` get wrong.
pub(crate) fn first_miscompiled(rules: RuleSet, count: u64) -> Option<String> {
    let (mut generator, mut combiner) = (Generator::new(rules.clone()), Combiner::new(rules));
    // Seeds that are far apart have different fragments.
    (0..count).map(|index| (index / 50) << 16 | index).find_map(|seed| {
        let before = generator.generate(seed, Default::default());
        let mut after = before.clone();
        combiner.run(&mut after, &NoTarget).unwrap();
        let verdict = Checker::for_generated(seed).check(&before, &after).unwrap();
        verdict.counterexample().map(|_| before.to_string())
    })
}

#[test]
fn generated_functions_show_a_store_dropped_across_a_marker() {
    let found = first_miscompiled(repeated_store(false), 1000).unwrap();
    assert!(found.contains("LIFETIME_END"), "{found}");
    assert_eq!(first_miscompiled(repeated_store(true), 200), None);
}
