//! Finding every way that a rule can go on one case.

use super::confirm::Witness;
use super::{Prover, Stop};
use crate::rules::case::{Built, Case};
use crate::rules::subject::{Drawn, try_rewrite};
use crate::rules::tracer::Findings;
use crate::symbolic::Graph;
use gmir_ir::domain::{Domain, Term};
use gmir_ir::{Function, Int};

/// Enough for each bit of the widest constant to be a way of its own, in two senses.
const MAX_PATHS: usize = 300;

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
        let (graph, mut firing, mut unexplored) = (Graph::new(), Vec::new(), Term::TRUE);
        let mut constants =
            self.tracer.start(case.constants().map(|node| Int::zero(case.ty(node).element_bits())).collect());
        for _ in 0..MAX_PATHS {
            let (path, has_fired) = self.run(case, &constants)?;
            unexplored = (graph.bits(unexplored) & !graph.bits(path.condition(&graph))).term();
            let next =
                self.solving.solve_for_unknowns(self.checker.solver()?, &graph, unexplored, &path.values)?;
            firing.extend(has_fired.then_some(path));
            let Some(values) = next else { return Ok(firing) };
            constants = self.tracer.restart(&values);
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
                Err("it looks outside the pattern, other than in a plain condition".into())
            }
            Ok(miss) => Ok((path, miss.is_none())),
            Err(reason) => {
                self.confirm(case, &path, &Witness::of_run(case, &path))?;
                Err(format!("under the assumptions of a proof, {reason}").into())
            }
        }
    }
}
