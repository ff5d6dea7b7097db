//! What a campaign has covered and found.

use super::subject::{Failure, Kind, Subject};
use gmir::check::Testing;
use gmir::legalize::table::{Action, Step};
use gmir::{Function, Opcode};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Write;

#[derive(Default)]
pub(super) struct Tally {
    functions: u64,
    instructions: u64,
    /// Of the generated functions themselves, and not of what the passes made of them.
    runs: u64,
    skipped_runs: u64,
    pub(super) undefined_runs: u64,
    results: u64,
    pub(super) native_calls: u64,
    defined_results: u64,
    failures: Vec<Kind>,
    steps: HashSet<(Opcode, &'static str)>,
}

impl Tally {
    pub(super) fn count_function(&mut self, function: &Function) {
        self.functions += 1;
        self.instructions += function.all_insts().count() as u64;
    }

    pub(super) fn count_runs(&mut self, testing: &Testing) {
        self.runs += u64::from(testing.agreed + testing.left_open + testing.skipped);
        self.skipped_runs += u64::from(testing.skipped);
        self.undefined_runs += u64::from(testing.undefined);
        self.results += u64::from(testing.results);
        self.defined_results += u64::from(testing.defined_results);
    }

    pub(super) fn count_step(&mut self, opcode: Opcode, step: Step) {
        self.steps.extend(kind_of(&step).map(|kind| (opcode, kind)));
    }

    pub(super) fn count_failure(&mut self, failure: &Failure) {
        self.failures.push(failure.kind);
    }

    pub(super) fn failures(&self) -> usize {
        self.failures.len()
    }

    pub(super) fn defined_share(&self) -> f64 {
        share(self.defined_results, self.results)
    }

    pub(super) fn report(&self, subjects: &[Subject], lists_steps: bool) -> String {
        let mut counts = BTreeMap::<&str, u64>::new();
        for (name, count) in subjects.iter().flat_map(|subject| subject.pipeline.rule_counts()) {
            *counts.entry(name).or_default() += count;
        }
        let idle: Vec<_> = counts.iter().filter(|&(_, &count)| count == 0).map(|(&name, _)| name).collect();
        let (rules, fired) = (counts.len() as u64, (counts.len() - idle.len()) as u64);
        let failures = |kind| self.failures.iter().filter(|&&failure| failure == kind).count();

        let mut report = self.report_steps(subjects, lists_steps);
        _ = writeln!(report, "rules that never fired: {}", idle.join(", "));
        if self.native_calls > 0 {
            _ = writeln!(report, "{} calls of native code agreed with the interpreter", self.native_calls);
        }
        _ = writeln!(report, "{fired} of {rules} rules fired ({:.1}%)", 100.0 * share(fired, rules));
        _ = writeln!(
            report,
            "{:.1}% of {} results were fully defined; {} of {} runs were skipped, {} of them as undefined",
            100.0 * self.defined_share(),
            self.results,
            self.skipped_runs,
            self.runs,
            self.undefined_runs,
        );
        _ = writeln!(
            report,
            "{} functions of {} instructions: {} mismatches, {} panics, {} out of fuel, {} other errors",
            self.functions,
            self.instructions,
            failures(Kind::Mismatch),
            failures(Kind::Panic),
            failures(Kind::OutOfFuel),
            failures(Kind::Error),
        );
        if let unfinished @ 1.. = failures(Kind::Unfinished) {
            _ = writeln!(report, "a second run of the combiner changes {unfinished}");
        }
        report
    }

    /// A step is counted by its opcode and kind, among those that any table names.
    fn report_steps(&self, subjects: &[Subject], lists_steps: bool) -> String {
        let mut named = BTreeSet::new();
        for table in subjects.iter().filter_map(|subject| Some(subject.pipeline.target()?.legality())) {
            for opcode in Opcode::built_in().map(|info| info.opcode) {
                named.extend(
                    table.rules(opcode).iter().filter_map(|rule| Some((opcode, kind_of(&rule.action)?))),
                );
            }
        }
        let idle = named.iter().filter(|step| !self.steps.contains(step));
        let idle: Vec<_> = idle.map(|(opcode, kind)| format!("{opcode} {kind}")).collect();
        let list = if lists_steps {
            format!("legalizer steps that were never taken: {}\n", idle.join(", "))
        } else {
            String::new()
        };
        format!("{list}{} of {} legalizer steps were taken\n", named.len() - idle.len(), named.len())
    }
}

fn kind_of<T>(action: &Action<T>) -> Option<&'static str> {
    Some(match action {
        Action::WidenScalar(..) => "widen",
        Action::NarrowScalar(..) => "narrow",
        Action::FewerElements(..) => "split",
        Action::MoreElements(..) => "pad",
        Action::Bitcast(..) => "bitcast",
        Action::Lower => "lower",
        Action::Libcall => "libcall",
        Action::Custom(custom) => custom.name,
        _ => return None,
    })
}

fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}
