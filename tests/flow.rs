//! The folds for branches, phis, pointers and memory. Every snapshot is also checked for meaning.

mod branches;
mod forwarding;
mod guards;
mod hoisting;
mod phis;
mod pointers;
mod scale;
mod widths;

use gmir::check::snapshot::Snapshots;
use gmir::ir::{ByteOrder, DataModel};
use gmir::targets::AArch64;
use gmir::{Pass, Pipeline, RuleSet};

/// The standard rules with these names, which are parted by spaces.
fn named(names: &str) -> RuleSet {
    let standard = gmir::folds::standard_rules();
    names.split(' ').fold(RuleSet::new(), |set, name| set.with(standard.only(name).unwrap()))
}

/// What the named rules make of `text`, whose lines may also be parted by `; `. A second run must change nothing.
#[track_caller]
fn run(snapshots: Snapshots, pipeline: Pipeline, names: &str, text: &str) -> String {
    let mut pipeline = pipeline.with_only_rules(named(names)).with_passes([Pass::Combine]);
    snapshots.rewritten(&text.replace("; ", "\n"), |function| {
        pipeline.run(function)?;
        let once = function.to_string();
        pipeline.run(function).inspect(|()| assert_eq!(function.to_string(), once))
    })
}

#[track_caller]
fn by(names: &str, text: &str) -> String {
    run(Snapshots::new(), Pipeline::new(), names, text)
}

#[track_caller]
fn big_endian_by(names: &str, text: &str) -> String {
    let model = DataModel::default().with_byte_order(ByteOrder::Big);
    run(Snapshots::new().with_data_model(model), Pipeline::new(), names, text)
}

#[track_caller]
fn on_aarch64_by(names: &str, text: &str) -> String {
    run(Snapshots::new(), Pipeline::for_target(AArch64::default()), names, text)
}

/// Asserts that none of the named rules fires on a near miss.
#[track_caller]
fn stays(names: &str, text: &str) {
    Snapshots::new().assert_unchanged(named(names), &text.replace("; ", "\n"));
}

#[track_caller]
fn stays_on(target: impl gmir::Target + 'static, names: &str, text: &str) {
    let mut pipeline =
        Pipeline::for_target(target).with_only_rules(named(names)).with_passes([Pass::Combine]);
    pipeline.run(&mut Snapshots::new().read(&text.replace("; ", "\n"))).unwrap();
    assert_eq!(pipeline.rule_counts().find(|&(_, count)| count > 0), None);
}

/// A whole document with this body, and two stack objects of 16 bytes.
fn with_frame(body: &str) -> String {
    let frame = "stack:\n  - { id: 0, size: 16, alignment: 8 }\n  - { id: 1, size: 16, alignment: 8 }";
    format!("name: f\n{frame}\nbody: |\n  bb.0:\n    {}\n", body.replace("; ", "\n    "))
}
