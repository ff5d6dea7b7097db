//! `cargo xtask fuzz`: differential testing on generated functions.

mod native;
mod subject;
mod tally;

use anyhow::{Context, Result, ensure};
use gmir::check::{Generator, reduce};
use gmir::text::function_to_string;
use gmir::{Function, Pass, RuleSet};
use indicatif::ProgressIterator;
use std::collections::HashSet;
use std::ops::Range;
use subject::{Failure, Subject};
use tally::Tally;

/// A function is seldom combined before it is legalized without losing some of its opcodes.
const PASS_LISTS: [&[Pass]; 3] = [
    &[Pass::Combine, Pass::Localize, Pass::Legalize, Pass::Combine],
    &[Pass::Combine, Pass::Legalize, Pass::Combine],
    &[Pass::Legalize, Pass::Combine],
];

/// Check on generated functions that every pass refines its input, for every target
#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many functions to try
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    count: u64,
    /// The seed of the first. Each seed decides a function, a target and a list of passes
    #[arg(long, value_name = "SEED", default_value_t = 0)]
    first: u64,
    /// Test the JIT in place of the targets, and call its code too
    #[arg(long)]
    jit: bool,
    /// Also count it as a failure if a second run of the combiner finds more
    #[arg(long)]
    twice: bool,
    /// Print each function
    #[arg(long)]
    print: bool,
    /// Also list the legalizer's steps that were never taken
    #[arg(long)]
    list_steps: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        // A panic is reported with its function.
        std::panic::set_hook(Box::new(|_| {}));
        let mut campaign = Campaign::new(self.subjects()?)?;
        campaign.subjects.iter_mut().for_each(|subject| subject.combines_twice = self.twice);
        campaign.run(self.first..self.first.saturating_add(self.count), self.print)?;
        print!("{}", campaign.tally.report(&campaign.subjects, self.list_steps));
        ensure!(campaign.tally.failures() == 0, "some functions failed");
        Ok(())
    }

    fn subjects(&self) -> Result<Vec<Subject>> {
        if self.jit {
            return native::subjects();
        }
        Subject::all()
    }
}

struct Campaign {
    subjects: Vec<Subject>,
    generator: Generator,
    tally: Tally,
    /// The causes that have been shown. Each is shown once.
    causes: HashSet<String>,
}

impl Campaign {
    fn new(subjects: Vec<Subject>) -> Result<Self> {
        let (mut names, mut rules) = (HashSet::new(), RuleSet::new());
        for own in subjects.iter().map(Subject::rules) {
            for rule in own.iter().filter(|rule| names.insert(rule.name())) {
                rules = rules.with(own.only(rule.name())?);
            }
        }
        let generator = Generator::new(rules);
        Ok(Self { subjects, generator, tally: Tally::default(), causes: HashSet::new() })
    }

    fn run(&mut self, seeds: Range<u64>, prints: bool) -> Result<()> {
        let count = seeds.end - seeds.start;
        for seed in seeds.progress_count(count) {
            let choices = self.subjects.len() as u64;
            let subject = &mut self.subjects[(seed % choices) as usize];
            let passes = PASS_LISTS[(seed / choices) as usize % PASS_LISTS.len()];
            let function = self.generator.generate(seed, subject.data_model());
            function.verify().context("the generator is at fault")?;
            if prints {
                print!("{}", function_to_string(&function));
            }
            if let Err(failure) = subject.test(&function, passes, seed, &mut self.tally) {
                self.tally.count_failure(&failure);
                let cause = subject.cause(&failure, seed);
                if self.causes.insert(cause.clone()) {
                    let (input, failure) = shrunk(subject, failure, seed);
                    println!("seed {seed}: {cause}\n{}", subject.describe(&failure));
                    println!("{}", function_to_string(&input));
                }
            }
        }
        Ok(())
    }
}

/// The smallest input on which the same pass fails in the same way.
fn shrunk(subject: &mut Subject, mut failure: Failure, seed: u64) -> (Function, Failure) {
    let (input, pass, kind) = (failure.input.clone(), failure.pass, failure.kind);
    let input = reduce(&input, |candidate| {
        if subject.illegal_inst(candidate).is_some() {
            return false;
        }
        let again = subject.test(candidate, pass.as_slice(), seed, &mut Tally::default()).err();
        again.filter(|again| (again.kind, again.pass) == (kind, pass)).map(|again| failure = again).is_some()
    });
    (input, failure)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pass_refines_generated_functions() {
        let mut campaign = Campaign::new(Subject::all().unwrap()).unwrap();
        campaign.run(0..600, false).unwrap();
        let report = campaign.tally.report(&campaign.subjects, false);
        assert_eq!(campaign.tally.failures(), 0, "{report}");
        assert_eq!(campaign.tally.undefined_runs, 0, "{report}");
        assert!(campaign.tally.defined_share() > 0.6, "{report}");
    }

    #[test]
    fn native_code_refines_generated_functions() {
        let mut campaign = Campaign::new(native::subjects().unwrap()).unwrap();
        campaign.run(0..150, false).unwrap();
        let report = campaign.tally.report(&campaign.subjects, false);
        assert!(campaign.tally.failures() == 0 && campaign.tally.native_calls > 300, "{report}");
    }
}
