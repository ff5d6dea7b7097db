//! Whether the search for rules finds standard ones that have been switched off.

use anyhow::{Context, Result, ensure};
use gmir::Pipeline;
use gmir::check::Solver;
use gmir::combine::{Instances, Shape};
use gmir::folds::standard_rules;
use gmir::ir::Function;
use gmir::suggest::{Suggester, Suggestion};
use gmir::text::{MirFile, Reader};
use regex::Regex;
use std::path::PathBuf;

const SWITCHED_OFF: usize = 20;
const LEAST_FOUND: usize = 15;

/// Switch off 20 of the integer patterns that fire on some files, and count how many `gmir suggest` finds again
///
/// A rule is found if it fires on the example of a suggestion that has its root, and the standard rules leave the same operations of that
/// example as of what the suggestion makes of it.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The .mir files, such as those that `cargo xtask bench` makes
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What chooses the rules
    #[arg(long, value_delimiter = ',', default_value = "1")]
    seed: Vec<u64>,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let mut pipeline = Pipeline::new();
        self.combine(&mut pipeline, |_| {})?;
        let rules = standard_rules();
        let is_about_integers = |name: &str| {
            let text = rules.iter().find_map(|rule| match rule.instances() {
                Instances::Pattern(pattern) if rule.name() == name => Some(pattern.text().to_owned()),
                _ => None,
            });
            text.is_some_and(|text| {
                !Regex::new(r"ptr|\bf(add|sub|mul|div|neg|abs|cmp|ma|m..num|pext|ptrunc)\b")
                    .is_ok_and(|other| other.is_match(&text))
            })
        };
        let fired = pipeline.rule_counts().filter(|&(name, count)| count > 0 && is_about_integers(name));
        let fired = Vec::from_iter(fired.map(|(name, _)| name));
        let found = self.seed.iter().map(|&seed| {
            self.try_without(
                &fastrand::Rng::with_seed(seed).choose_multiple(fired.iter().copied(), SWITCHED_OFF),
            )
        });
        let found = found.collect::<Result<Vec<_>>>()?;
        ensure!(found.iter().all(|&count| count >= LEAST_FOUND), "fewer than {LEAST_FOUND} were found");
        Ok(())
    }

    fn combine(&self, pipeline: &mut Pipeline, mut visit: impl FnMut(&Function)) -> Result<()> {
        let (mut reader, mut function) = (Reader::new(), Function::default());
        for path in &self.files {
            let text =
                std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
            for document in MirFile::new(&text)?.documents() {
                if reader.read(document, &mut function)?.is_some() {
                    pipeline.run(&mut function)?;
                    visit(&function);
                }
            }
        }
        Ok(())
    }

    fn try_without(&self, names: &[&str]) -> Result<usize> {
        let mut suggester =
            Suggester::new().with_solver(Solver::start()?.with_resource_limit(Suggester::RESOURCE_LIMIT));
        let mut pipeline =
            names.iter().try_fold(Pipeline::new(), |pipeline, name| pipeline.without_rule(name))?;
        self.combine(&mut pipeline, |function| suggester.collect(function))?;
        let (report, mut count) = (suggester.suggest(|_, _| {}), 0);
        for name in names {
            let found = report.suggestions.iter().find(|suggestion| is_found_by(name, suggestion));
            println!("{name}: {}", found.map_or("not found", |suggestion| &suggestion.rule));
            count += usize::from(found.is_some());
        }
        println!("{count} of {} found again", names.len());
        Ok(count)
    }
}

fn is_found_by(name: &str, Suggestion { example, .. }: &Suggestion) -> bool {
    let [(has_fired, before), (_, after)] = example.clone().map(|mut function| {
        let mut pipeline = Pipeline::new();
        let has_fired = pipeline.run(&mut function).is_ok()
            && pipeline.rule_counts().any(|(fired, count)| fired == name && count > 0);
        // Flags and the order of the instructions do not count.
        let mut operations = Vec::from_iter(function.all_insts().map(|inst| function.opcode(inst)));
        operations.sort_unstable();
        (has_fired, operations)
    });
    let returned = example[0].all_insts().last().and_then(|ret| example[0].inputs(ret).first());
    let is_root = |shape: &Shape| returned.is_some_and(|&value| example[0].def_opcode(value) == shape.root());
    has_fired
        && before == after
        && standard_rules().iter().any(|rule| rule.name() == name && rule.shapes().iter().any(is_root))
}
