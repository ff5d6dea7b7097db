//! Finds the rules that a combiner lacks, in what it has left.
//!
//! The small expressions of some functions are counted. For each, commonest first, a cheaper equal is searched for. Its
//! constants and widths are then made as general as a short guard allows, and the rule is proved.

mod collect;
mod constants;
mod generalise;
mod inputs;
mod op;
mod proof;
mod rule;
mod search;
mod term;

use collect::{Collection, Expression};
use gmir_check::{Checker, Solver};
use gmir_ir::Function;
use hashbrown::HashSet;
use rayon::prelude::*;
use rule::Rule;
use std::cmp::Reverse;
use std::fmt;
use std::time::{Duration, Instant};
use term::Term;

/// How often the search is tried again with an input that refutes its last find.
const ATTEMPTS: usize = 3;
/// How many expressions are searched at once, between two looks at the clock.
const BATCH: usize = 32;

/// Collects expressions, and suggests rules for them.
pub struct Suggester {
    collection: Collection,
    checker: Checker,
    time_limit: Duration,
}

gmir_ir::opaque_debug!(Suggester);

/// A rule, and why it is worth having. It is displayed as a comment and a line for `rules!`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suggestion {
    /// A name that no other suggestion of its report has.
    pub name: String,
    /// The pattern, any guard, and the result.
    pub rule: String,
    /// At how many places it would fire.
    pub count: usize,
    /// The same, with a place counting eight times for each loop that holds it, up to three.
    pub weight: u64,
    /// The widths at which it is proved for every constant and input. With none, it has only been tested.
    pub proved_widths: Vec<u32>,
    /// The expression that has led to it, and what it makes of that.
    pub example: [Function; 2],
}

/// What a search has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The weightiest comes first.
    pub suggestions: Vec<Suggestion>,
    /// How many different expressions there were.
    pub expressions: usize,
    /// How many of them there was time for.
    pub searched: usize,
}

impl Default for Suggester {
    fn default() -> Self {
        Self::new()
    }
}

impl Suggester {
    /// The time that a search has, unless it is given another.
    pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(240);

    /// A resource limit that suits its solver. There are thousands of queries, and nearly all that have an answer are easy.
    pub const RESOURCE_LIMIT: u32 = Solver::DEFAULT_RESOURCE_LIMIT / 16;

    /// One that only tests what it finds.
    pub fn new() -> Self {
        Self {
            collection: Collection::default(),
            checker: Checker::new(),
            time_limit: Self::DEFAULT_TIME_LIMIT,
        }
    }

    /// Also proves what it finds, as far as `solver` can.
    pub fn with_solver(self, solver: Solver) -> Self {
        Self { checker: Checker::new().with_solver(solver), ..self }
    }

    /// Starts on no further expressions after this time.
    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Counts the expressions of a valid function, which should have been combined with all the rules that there are.
    ///
    /// They have up to five operations, on scalar integers of up to 64 bits.
    pub fn collect(&mut self, function: &Function) {
        self.collection.add(function);
    }

    /// Searches on every processor, and tells `progress` how many expressions it has done, and of how many.
    pub fn suggest(mut self, mut progress: impl FnMut(usize, usize)) -> Report {
        let (start, expressions) = (Instant::now(), std::mem::take(&mut self.collection).in_order());
        let (mut found, mut explained, mut searched) = (Vec::<(Rule, Suggestion)>::new(), HashSet::new(), 0);
        for batch in expressions.chunks(BATCH) {
            progress(searched, expressions.len());
            // Without time, what has been found is still counted.
            let has_time = start.elapsed() < self.time_limit;
            searched += if has_time { batch.len() } else { 0 };
            let is_new = |found: &[(Rule, Suggestion)], expression| {
                !found.iter().any(|(rule, _)| rule.applies_to(expression))
            };
            // Nearly all have no cheaper equal, and ruling them out needs no solver.
            let unexplained = Vec::from_iter(batch.iter().map(|(expression, occurrences)| {
                let is_open = occurrences.iter().any(|occurrence| occurrence.is_apart_from(&explained));
                (has_time && is_open && is_new(&found, expression)).then_some(expression)
            }));
            let are_hopeful: Vec<bool> =
                unexplained.par_iter().map(|expression| expression.is_some_and(is_hopeful)).collect();
            for ((expression, occurrences), is_hopeful) in batch.iter().zip(are_hopeful) {
                let open = Vec::from_iter(
                    occurrences.iter().filter(|occurrence| occurrence.is_apart_from(&explained)),
                );
                if is_hopeful && !open.is_empty() && is_new(&found, expression) {
                    found.extend(self.find(expression));
                }
                let Some((_, suggestion)) = found.iter_mut().find(|(rule, _)| rule.applies_to(expression))
                else {
                    continue;
                };
                for occurrence in open.into_iter().filter(|occurrence| explained.insert(occurrence.insts[0]))
                {
                    suggestion.count += 1;
                    suggestion.weight += occurrence.weight;
                }
            }
        }

        let mut suggestions = Vec::from_iter(found.into_iter().map(|(_, suggestion)| suggestion));
        suggestions.sort_by_key(|suggestion| Reverse(suggestion.weight));
        let mut names = HashSet::new();
        for Suggestion { name, .. } in &mut suggestions {
            let numbered = (2..).map(|number| format!("{name}_{number}"));
            *name = [name.clone()]
                .into_iter()
                .chain(numbered)
                .find(|name| names.insert(name.clone()))
                .unwrap_or_default();
        }
        Report { suggestions, expressions: expressions.len(), searched }
    }

    fn find(&mut self, expression: &Expression) -> Option<(Rule, Suggestion)> {
        let finds = expression
            .choices()
            .filter_map(|chosen| self.checked_find(&chosen).map(|cheaper| (chosen, cheaper)));
        let (chosen, cheaper) = finds.min_by_key(|(_, cheaper)| cheaper.cost(&expression.instance))?;
        let (rule, proved_widths) = generalise::generalise(&chosen, &cheaper, &mut self.checker)?;
        let (name, text) = (rule.name(), rule.to_string());
        let example = proof::example(&rule.expression, &rule.result);
        Some((rule, Suggestion { name, rule: text, count: 0, weight: 0, proved_widths, example }))
    }

    /// A cheaper expression that the checker does not refute.
    fn checked_find(&mut self, expression: &Expression) -> Option<Term> {
        let (mut refuting, Expression { term, instance, .. }) = (Vec::new(), expression);
        let mut check =
            |cheaper: &Term| proof::check(&mut self.checker, &proof::example(expression, cheaper));
        for _ in 0..ATTEMPTS {
            let cheaper = search::cheaper(expression, &refuting)?;
            let Err(input) = check(&cheaper) else { return Some(cheaper) };
            refuting.push(input);
            if inputs::agree(&expression.meaning(), &cheaper, instance, &refuting) {
                // The values are right, so it lets poison through.
                let mut frozen = (0..expression.input_classes.len()).map(|index| cheaper.with_frozen(index));
                return frozen
                    .find(|frozen| frozen.cost(instance) < term.cost(instance) && check(frozen).is_ok());
            }
        }
        None
    }
}

fn is_hopeful(expression: &Expression) -> bool {
    expression.choices().any(|chosen| search::cheaper(&chosen, &[]).is_some())
}

impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, rule, count, weight, proved_widths, .. } = self;
        write!(f, "// Found {count} {}, with weight {weight}. ", if *count == 1 { "time" } else { "times" })?;
        match Vec::from_iter(proved_widths.iter().map(u32::to_string)).join(", ") {
            widths if widths.is_empty() => writeln!(f, "Only tested."),
            widths => writeln!(f, "Proved at {widths} bits."),
        }?;
        write!(f, "{name}: {rule};")
    }
}
