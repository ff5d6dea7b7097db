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
///
/// A rule may leave nothing to find, since others do its work in its absence. It counts as missed.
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
        let functions = self.read()?;
        let (_, all_fired) = combine(&functions, &[])?;
        let about_others = Regex::new(r"ptr|\bf(add|sub|mul|div|neg|abs|cmp|ma|m..num|pext|ptrunc)\b")?;
        let rules = standard_rules();
        let fired = rules.iter().filter(|rule| {
            all_fired.contains(&rule.name().into())
                && matches!(rule.instances(), Instances::Pattern(pattern) if !about_others.is_match(pattern.text()))
        });
        let fired = Vec::from_iter(fired.map(|rule| rule.name().to_owned()));
        let found = self.seed.iter().map(|&seed| {
            let names = fastrand::Rng::with_seed(seed).choose_multiple(fired.iter().cloned(), SWITCHED_OFF);
            try_without(&functions, &names)
        });
        let found = found.collect::<Result<Vec<_>>>()?;
        ensure!(found.iter().all(|&count| count >= LEAST_FOUND), "fewer than {LEAST_FOUND} were found");
        Ok(())
    }

    fn read(&self) -> Result<Vec<Function>> {
        let (mut reader, mut functions) = (Reader::new(), Vec::new());
        for path in &self.files {
            let text =
                std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
            for document in MirFile::new(&text)?.documents() {
                let mut function = Function::default();
                functions.extend(reader.read(document, &mut function)?.map(|_| function));
            }
        }
        Ok(functions)
    }
}

fn try_without(functions: &[Function], names: &[String]) -> Result<usize> {
    let mut suggester =
        Suggester::new().with_solver(Solver::start()?.with_resource_limit(Suggester::RESOURCE_LIMIT));
    let (left, _) = combine(functions, names)?;
    left.iter().for_each(|function| suggester.collect(function));
    let (report, mut count) = (suggester.suggest(|_, _| {}), 0);
    for name in names {
        let found = report.suggestions.iter().find(|suggestion| is_found_by(name, suggestion));
        match found {
            Some(suggestion) => println!("{name}: {}", suggestion.rule),
            None if has_work(name, &left, names)? => println!("{name}: not found"),
            None => println!("{name}: nothing is left to find"),
        }
        count += usize::from(found.is_some());
    }
    println!(
        "{count} of {} found again, in {} of {} expressions",
        names.len(),
        report.searched,
        report.expressions
    );
    Ok(count)
}

/// What is left of `functions`, and the rules that have fired.
fn combine(functions: &[Function], off: &[String]) -> Result<(Vec<Function>, Vec<String>)> {
    let mut pipeline = off.iter().try_fold(Pipeline::new(), |pipeline, name| pipeline.without_rule(name))?;
    let mut functions = functions.to_vec();
    functions.iter_mut().try_for_each(|function| pipeline.run(function).map(drop))?;
    let fired = pipeline.rule_counts().filter(|&(_, count)| count > 0);
    Ok((functions, fired.map(|(name, _)| name.to_owned()).collect()))
}

/// Whether `name` fires on `functions` when it alone is switched on again.
fn has_work(name: &str, functions: &[Function], off: &[String]) -> Result<bool> {
    let still_off = Vec::from_iter(off.iter().filter(|&other| other != name).cloned());
    Ok(combine(functions, &still_off)?.1.contains(&name.into()))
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
