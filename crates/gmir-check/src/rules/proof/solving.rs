//! Puts a proof's questions to the solver, in the pieces that it finds easiest.

use super::formula::Formula;
use super::paths::Path;
use crate::Solver;
use crate::rules::case::Case;
use crate::solver::Answer;
use crate::symbolic::{Graph, algebra, smt};
use gmir_combine::pattern::{ConstantKind, NodeKind};
use gmir_ir::Int;
use gmir_ir::domain::{Domain, Term};
use hashbrown::HashMap;

type Result<T> = std::result::Result<T, String>;

const GAVE_UP: &str = "the solver gave up";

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

/// A term, and all the values that it can have.
struct Split {
    term: Term,
    values: Vec<Int>,
}

/// The cases of a rule mostly share their guards, so the answers about those are kept.
#[derive(Default)]
pub(super) struct Solving {
    answers: HashMap<String, Option<Model>>,
}

impl Solving {
    fn solve_once(&mut self, solver: &mut Solver, graph: &Graph, formula: Term) -> Result<Option<Model>> {
        let query = smt::query(graph, formula, &[]);
        if let Some(known) = self.answers.get(&query) {
            return Ok(known.clone());
        }
        let model = solve(solver, graph, formula)?;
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

    /// The values that the unknown `number` has on `path`, if they are about as few as its bits.
    fn few_values(&mut self, solver: &mut Solver, path: &Path, number: usize) -> Result<Option<Vec<Int>>> {
        let (graph, first) = (Graph::new(), &path.values[number]);
        let (mut left, unknown) =
            (graph.bits(path.condition(&graph)), graph.bits(graph.unknown(number, first.width())));
        let mut values = vec![first.clone()];
        if graph.used_by(left.term(), &[unknown.term()]).is_empty() {
            return Ok(None);
        }
        while values.len() <= first.width() as usize + 1 {
            left = left & unknown.differs(unknown.constant(values[values.len() - 1].clone()));
            let Some(model) = self.solve_once(solver, &graph, left.term())? else { return Ok(Some(values)) };
            values.push(model.evaluate(&graph, unknown.term()));
        }
        Ok(None)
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
            splits.extend(values.map(|values| Split { term: graph.unknown(number, width), values }));
        }
        match solve_by_cases(solver, graph, guessed.fault, &splits)? {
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
}

impl Split {
    /// `formula`, where the term has `value`.
    fn apply(&self, graph: &Graph, formula: Term, value: &Int) -> Term {
        let value = graph.bits(graph.constant(value.clone()));
        (graph.bits(graph.substitute(formula, &[self.term], &[value.term()]))
            & graph.bits(self.term).equals(value))
        .term()
    }
}

fn solve_by_cases(
    solver: &mut Solver,
    graph: &Graph,
    formula: Term,
    splits: &[Split],
) -> Result<Option<Model>> {
    let is_nonlinear = algebra::is_nonlinear(graph, formula);
    let formula = if is_nonlinear { algebra::simplified(graph, formula) } else { formula };
    let is_nonlinear = is_nonlinear && algebra::is_nonlinear(graph, formula);
    match splits {
        _ if formula == Term::FALSE => Ok(None),
        [] if is_nonlinear
            && matches!(
                graph.scoped(|| solve(solver, graph, algebra::abstracted(graph, formula))),
                Ok(None)
            ) =>
        {
            Ok(None)
        }
        [] => solve(solver, graph, formula),
        [last] if !is_nonlinear => graph.scoped(|| {
            let cases = last.values.iter().map(|value| graph.bits(last.apply(graph, formula, value)));
            solve(solver, graph, cases.fold(graph.bits(Term::FALSE), |any, case| any | case).term())
        }),
        [first, rest @ ..] => {
            let mut outcomes = first.values.iter().map(|value| {
                graph.scoped(|| solve_by_cases(solver, graph, first.apply(graph, formula, value), rest))
            });
            outcomes.find(|outcome| !matches!(outcome, Ok(None))).unwrap_or(Ok(None))
        }
    }
}

fn solve(solver: &mut Solver, graph: &Graph, formula: Term) -> Result<Option<Model>> {
    if graph.is_too_large() {
        return Err("it is too large to prove".into());
    }
    if formula == Term::FALSE {
        return Ok(None);
    }
    let query = smt::query(graph, formula, &[]);
    let answer =
        if smt::is_of_bits(graph, formula) { solver.ask_of_bits(&query) } else { solver.ask(&query) };
    conclude(solver, answer.map_err(|error| error.to_string())?, graph.variables())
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
        Answer::Unknown => Err(GAVE_UP.into()),
    }
}
