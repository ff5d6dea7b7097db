//! Finding every way that a rule can go on one case.

use super::confirm::Witness;
use super::{Prover, Stop};
use crate::rules::case::{Built, Case};
use crate::rules::subject::{Drawn, try_rewrite};
use crate::rules::tracer::Findings;
use crate::symbolic::Graph;
use gmir_ir::domain::DomainBits;
use gmir_ir::domain::{Domain, Term};
use gmir_ir::trace::Traced;
use gmir_ir::{Function, Int};
use hashbrown::HashSet;

/// Enough for each bit of the widest constant to be a way of its own, in two senses.
const MAX_PATHS: usize = 300;
/// A rule with more ways than this is likely to have one for each bit or each count, so those are tried with no solver.
const FEW_PATHS: usize = 6;

/// One run of a rule, which stands for all that meet its conditions.
pub(super) struct Path {
    pub(super) before: Built,
    pub(super) after: Function,
    pub(super) findings: Findings,
    /// The value of each unknown in this run.
    pub(super) values: Vec<Int>,
    pub(super) waived: Option<usize>,
}

impl Path {
    /// The condition that the rule goes this way.
    pub(super) fn condition(&self, graph: &Graph) -> Term {
        let each = self.findings.conditions.iter().map(|condition| {
            let bit = graph.bits(graph.constant(condition.clone()));
            if condition.untraced().is_one() { bit } else { !bit }
        });
        each.fold(graph.bits(Term::TRUE), |all, condition| all & condition).term()
    }
}

impl Prover<'_> {
    /// The ways on which the rule fires.
    pub(super) fn explore(&mut self, case: &Case) -> Result<Vec<Path>, Stop> {
        let (graph, mut firing, mut seen, mut found) = (Graph::new(), Vec::new(), HashSet::new(), Vec::new());
        let widths = Vec::from_iter(case.constants().map(|node| case.ty(node).element_bits()));
        // A run costs far less than a query, and most ways are those of the narrower types.
        let precedents = self.precedents.remove(&case.variant()).unwrap_or_default().into_iter().rev();
        let stretch = |values: Vec<Int>| {
            values.iter().zip(&widths).map(|(value, &width)| stretched(value, width)).collect()
        };
        let mut hunches: Vec<Vec<Int>> = precedents.map(stretch).collect();
        let mut unexplored = graph.bits(Term::TRUE);
        let mut constants = self.tracer.start(widths.iter().copied().map(Int::zero).collect());
        while seen.len() < MAX_PATHS {
            let (path, has_fired) = self.run(case, &constants)?;
            let (condition, values) = (path.condition(&graph), path.values.clone());
            if seen.insert(condition) {
                unexplored = unexplored & !graph.bits(condition);
                firing.extend(has_fired.then_some(path));
                hunches.extend(neighbours(&values).filter(|_| seen.len() > FEW_PATHS));
                found.push(values.clone());
            }
            if graph.is_too_large() {
                break;
            }
            let next = match hunches.pop() {
                None => self.solving.solve_for_unknowns(
                    self.checker.solver()?,
                    &graph,
                    unexplored.term(),
                    &values,
                )?,
                hunch => hunch,
            };
            let Some(next) = next else {
                self.precedents.insert(case.variant(), found);
                return Ok(firing);
            };
            constants = self.tracer.restart(&next);
        }
        Err("it hands a constant to code that a proof cannot follow".into())
    }

    fn run(&mut self, case: &Case, constants: &[Int]) -> Result<(Path, bool), Stop> {
        let before = case.build(constants);
        let (mut after, drawn) =
            (before.function.clone(), Drawn { is_traced: true, ..Drawn::at(before.root, 0) });
        let outcome = try_rewrite(&mut self.traced, &mut after, drawn);
        let (findings, blind_spots) = (self.tracer.take_findings(), self.traced.blind_spots());
        let path = Path { before, after, findings, values: self.tracer.values(), waived: blind_spots.waived };
        match outcome {
            Ok(_) if blind_spots.is_inspected => {
                Err("a `let`, a constant or a routine of it reaches outside the pattern".into())
            }
            Ok(miss) => Ok((path, miss.is_none())),
            Err(reason) => {
                self.confirm(case, &path, &Witness::of_run(case, &path))?;
                Err(format!("under the assumptions of a proof, {reason}").into())
            }
        }
    }
}

/// `value` with its middle bit repeated. That keeps the order of two values, and their distance from an end of the range.
fn stretched(value: &Int, width: u32) -> Int {
    let (low, added) = (value.width().div_ceil(2), width.saturating_sub(value.width()));
    let high = value.lshr(low).zext_or_trunc(width).shl(low + added);
    high | value.zext_or_trunc(low).sext_or_trunc(low + added).zext_or_trunc(width)
}

fn neighbours(values: &[Int]) -> impl Iterator<Item = Vec<Int>> {
    values.iter().enumerate().flat_map(move |(number, value)| {
        [value.shl(1), value.shl(1) | 1, value.lshr(1), value.ashr(1), value + 1, value - 1].map(|near| {
            let mut changed = values.to_vec();
            changed[number] = near;
            changed
        })
    })
}
