//! The combiner's driver, and the folds that need no target.

mod constants;
mod driver;
mod facts;
mod observing;
mod selects;
mod undef;

use gmir::combine::Rules;
use gmir::text::{function_to_string, parse_function};
use gmir::{Function, Pass, Pipeline};

/// The instructions of `function`, one a line.
fn listing(function: &Function) -> String {
    let lines = function.to_string();
    lines.lines().skip(1).map(|line| line.trim().to_owned() + "\n").collect()
}

/// What `pipeline` makes of `text`, whose lines may also be parted by `; `. The result must refine the original.
fn run(mut pipeline: Pipeline, text: &str) -> String {
    let mut function = parse_function(&text.replace("; ", "\n")).unwrap();
    let original = function.clone();
    let outcome = pipeline.run(&mut function);
    function.verify().unwrap();
    // The tests in LLVM's form use target instructions that have no meaning.
    if original.signature().is_some() {
        gmir::check::snapshot::rewritten(&function_to_string(&original), |again| {
            pipeline.run(again).or(Ok::<_, String>(()))
        });
    }
    outcome.map_or_else(|error| error.to_string(), |()| listing(&function))
}

fn combined_by(rules: impl Rules, text: &str) -> String {
    run(Pipeline::new().with_only_rules(rules).with_passes([Pass::Combine]), text)
}

/// What the standard rule `name` makes of `text`, with no other rule to help.
fn combined_by_standard(name: &str, text: &str) -> String {
    combined_by(gmir::folds::standard_rules().only(name).unwrap(), text)
}

#[track_caller]
fn assert_does_not_fire(name: &str, text: &str) {
    assert_eq!(combined_by_standard(name, text), combined_by(gmir::RuleSet::new(), text));
}
