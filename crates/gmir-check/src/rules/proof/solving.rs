//! Puts a proof's questions to the solver, in the pieces that it finds easiest.

use super::formula::Formula;
use super::paths::Path;
use crate::Solver;
use crate::rules::case::Case;
use crate::solver::Answer;
use crate::symbolic::{Graph, Outline, algebra, smt, wiring};
use gmir_combine::pattern::{ConstantKind, NodeKind};
use gmir_ir::Int;
use gmir_ir::domain::DomainBits;
use gmir_ir::domain::{Bits, Domain, Term};
use hashbrown::{HashMap, HashSet};

type Result<T> = std::result::Result<T, String>;

/// A narrower shift by a variable is proved as quickly whole.
const LEAST_SPLIT_WIDTH: u32 = 32;

/// A value for each variable of a graph.
#[derive(Clone)]
pub(super) struct Model(Vec<(Term, Int)>);

impl Model {
    /// A variable that is newer than the model is zero.
    pub(super) fn evaluate(&self, graph: &Graph, term: Term) -> Int {
        let value = |variable: Term| {
            self.0
                .iter()
                .find(|entry| entry.0 == variable)
                .map_or_else(|| Int::zero(variable.width()), |entry| entry.1.clone())
        };
        let evaluated =
            graph.rewrite(&[term], |term, node| node.is_variable().then(|| graph.constant(value(term))));
        graph.value(evaluated[0]).unwrap_or_else(|| Int::zero(term.width()))
    }
}

/// A term, and others of which it always equals one.
struct Split {
    term: Term,
    values: Vec<Term>,
}

/// The cases of a rule mostly share their guards, and many ask the same of types that do not matter, so answers are kept.
#[derive(Default)]
pub(super) struct Solving {
    answers: HashMap<String, Option<Model>>,
    refuted: HashSet<Outline>,
}

impl Solving {
    fn solve_once(&mut self, solver: &mut Solver, graph: &Graph, formula: Term) -> Result<Option<Model>> {
        let query = smt::query(graph, formula, &[]);
        if let Some(known) = self.answers.get(&query) {
            return Ok(known.clone());
        }
        let model = self.solve(solver, graph, formula)?;
        self.answers.insert(query, model.clone());
        Ok(model)
    }

    /// Values that satisfy `formula`, for unknowns like these.
    pub(super) fn solve_for_unknowns(
        &mut self,
        solver: &mut Solver,
        graph: &Graph,
        formula: Term,
        like: &[Int],
    ) -> Result<Option<Vec<Int>>> {
        let model = self.solve_once(solver, graph, formula)?;
        Ok(model.map(|model| {
            like.iter()
                .enumerate()
                .map(|(number, old)| model.evaluate(graph, graph.unknown(number, old.width())))
                .collect()
        }))
    }

    /// All the values that the unknown `number` may have on `path`, if that is one, or at most one of its bits is set.
    fn few_values(&mut self, solver: &mut Solver, path: &Path, number: usize) -> Result<Option<Vec<Int>>> {
        let (graph, width) = (Graph::new(), path.values[number].width());
        let (condition, unknown) =
            (graph.bits(path.condition(&graph)), graph.bits(graph.unknown(number, width)));
        let mut implies = |claim: Bits| {
            self.solve_once(solver, &graph, (condition & !claim).term()).map(|model| model.is_none())
        };
        Ok(if implies(unknown.equals(unknown.constant(path.values[number].clone())))? {
            Some(vec![path.values[number].clone()])
        } else {
            implies((unknown & (unknown - 1)).is(0))?
                .then(|| (0..=width).map(|bit| Int::one_bit(width, bit)).collect())
        })
    }

    /// A solution of `formula`, if it has one.
    pub(super) fn counterexample(
        &mut self,
        solver: &mut Solver,
        graph: &Graph,
        formula: &Formula,
        case: &Case,
        path: &Path,
    ) -> Result<Option<Model>> {
        let (guessed, mut splits) = (&formula.guessed, Vec::new());
        let is_nonlinear = algebra::is_nonlinear(graph, guessed.fault);
        for (number, node) in case.constants().enumerate() {
            let width = case.ty(node).element_bits();
            let values = match case.nodes[node].kind {
                // A solver takes far longer over one shift by any amount than over each of the amounts.
                NodeKind::Constant { kind: ConstantKind::Amount, .. } => {
                    Some((0..case.width()).filter_map(|amount| Int::fitting(width, amount.into())).collect())
                }
                _ if is_nonlinear => self.few_values(solver, path, number)?,
                _ => None,
            };
            let values = values
                .map(|values: Vec<Int>| values.into_iter().map(|value| graph.constant(value)).collect());
            splits.extend(values.map(|values| Split { term: graph.unknown(number, width), values }));
        }
        if splits.iter().all(|split| split.values.len() == 1) && case.width() >= LEAST_SPLIT_WIDTH {
            splits.extend(
                formula.amount.and_then(|amount| Split::by_low_bits(graph, amount, case.width().ilog2())),
            );
        }
        match self.solve_by_cases(solver, graph, guessed.fault, &splits)? {
            Some(_) if !guessed.is_exact => {
                let both = (graph.bits(guessed.fault) & graph.bits(formula.fault)).term();
                let answer =
                    solver.ask(&smt::query(graph, both, &guessed.open)).map_err(|error| error.to_string())?;
                // The choices are bound, so the model has no value for them.
                let free = graph.variables().into_iter().filter(|term| !guessed.open.contains(term));
                conclude(solver, answer, free)
            }
            model => Ok(model),
        }
    }

    fn solve_by_cases(
        &mut self,
        solver: &mut Solver,
        graph: &Graph,
        formula: Term,
        splits: &[Split],
    ) -> Result<Option<Model>> {
        // A term with one value is put in first, since that may leave no product.
        if let [only, rest @ ..] = splits
            && let [value] = &only.values[..]
        {
            return self.solve_by_cases(solver, graph, only.apply(graph, formula, value), rest);
        }
        let is_nonlinear = algebra::is_nonlinear(graph, formula);
        let formula = if is_nonlinear {
            wiring::simplified(graph, algebra::simplified(graph, formula))
        } else {
            formula
        };
        let is_nonlinear = is_nonlinear && algebra::is_nonlinear(graph, formula);
        match splits {
            _ if formula == Term::FALSE => self.solve(solver, graph, formula),
            _ if is_nonlinear && self.is_false_of_any_product(solver, graph, formula) => Ok(None),
            [] => self.solve(solver, graph, formula),
            [last] if !is_nonlinear => graph.scoped(|| {
                let cases = last.values.iter().map(|value| graph.bits(last.apply(graph, formula, value)));
                self.solve(solver, graph, cases.fold(graph.bits(Term::FALSE), |any, case| any | case).term())
            }),
            [first, rest @ ..] => {
                let mut outcomes = first.values.iter().map(|value| {
                    graph.scoped(|| {
                        self.solve_by_cases(solver, graph, first.apply(graph, formula, value), rest)
                    })
                });
                outcomes.find(|outcome| !matches!(outcome, Ok(None))).unwrap_or(Ok(None))
            }
        }
    }

    fn is_false_of_any_product(&mut self, solver: &mut Solver, graph: &Graph, formula: Term) -> bool {
        matches!(graph.scoped(|| self.solve(solver, graph, algebra::abstracted(graph, formula))), Ok(None))
    }

    fn solve(&mut self, solver: &mut Solver, graph: &Graph, formula: Term) -> Result<Option<Model>> {
        if graph.is_too_large() {
            return Err("it is too large to prove".into());
        }
        let outline = graph.outline(formula);
        if formula == Term::FALSE || self.refuted.contains(&outline) {
            return Ok(None);
        }
        let query = smt::query(graph, formula, &[]);
        let answer =
            if smt::is_of_bits(graph, formula) { solver.ask_of_bits(&query) } else { solver.ask(&query) };
        let model = conclude(solver, answer.map_err(|error| error.to_string())?, graph.variables())?;
        self.refuted.extend(model.is_none().then_some(outline));
        Ok(model)
    }
}

impl Split {
    fn by_low_bits(graph: &Graph, term: Term, count: u32) -> Option<Self> {
        let high = graph.bits(term).extract(count, term.width().checked_sub(count).filter(|&rest| rest > 0)?);
        Some(Self {
            term,
            values: (0..1 << count)
                .map(|low| high.constant(Int::new(count, low)).concat(high).term())
                .collect(),
        })
    }

    /// `formula`, where the term has `value`.
    fn apply(&self, graph: &Graph, formula: Term, &value: &Term) -> Term {
        let there = wiring::simplified(graph, graph.substitute(formula, &[self.term], &[value]));
        (graph.bits(there) & graph.bits(self.term).equals(graph.bits(value))).term()
    }
}

fn conclude(
    solver: &mut Solver,
    answer: Answer,
    variables: impl IntoIterator<Item = Term>,
) -> Result<Option<Model>> {
    let value = |term: Term| {
        Ok((term, solver.value(&smt::name(term), term.width()).map_err(|error| error.to_string())?))
    };
    match answer {
        Answer::Unsatisfiable => Ok(None),
        Answer::Satisfiable => Ok(Some(Model(variables.into_iter().map(value).collect::<Result<_>>()?))),
        Answer::Unknown => Err("the solver gave up".into()),
    }
}
