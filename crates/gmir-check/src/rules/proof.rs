//! Proving a rule for every constant.
//!
//! For each [case](super::case) of its pattern, the compiled rule runs on traced constants. That gives what it builds,
//! as a function of them, and the conditions under which it goes that way. The solver finds constants that go another
//! way until there are none left, and shows of each way that fires that no input tells the two functions apart.

mod confirm;
mod formula;
mod paths;
mod solving;

use super::case::{self, Case, Variant};
use super::subject::RuleSubject;
use super::tracer::Tracer;
use super::{Fault, Finding, PROVED_UP_TO};
use crate::machine::RELAXING;
use crate::symbolic::Graph;
use crate::{Checker, Solver};
use formula::Formula;
use gmir_combine::Rule;
use gmir_combine::pattern::Described;
use gmir_combine::pattern::{Node, PatternRule};
use gmir_ir::Int;
use hashbrown::HashMap;
use solving::Solving;
use std::sync::Arc;
use std::time::Instant;

const WIDTHS: [u32; 6] = [1, 8, 16, 32, 64, 128];

/// A proof may take as much work as this many queries may: to count as one, and then to go on to wider types.
const BUDGETS: [f64; 2] = [20.0, 6.0];

const TOO_MUCH_WORK: &str = "it takes too much work";

fn budget(width: u32) -> f64 {
    BUDGETS[usize::from(width > PROVED_UP_TO)]
}

/// What ends a proof early.
pub(super) enum Stop {
    Wrong(Box<Finding>),
    /// The rule may yet be right, but this kept it from being proved.
    Obstacle(String),
}

impl<T: Into<String>> From<T> for Stop {
    fn from(reason: T) -> Self {
        Self::Obstacle(reason.into())
    }
}

impl Stop {
    fn broken(fault: Fault) -> Self {
        Self::Wrong(fault.into())
    }
}

/// How far a proof has come.
#[derive(Default)]
pub(super) struct Proof {
    /// The widths at which the rule fires, and is proved.
    pub(super) widths: Vec<u32>,
    /// What has stopped it, and at which width if it came to one.
    pub(super) obstacle: Option<(String, Option<u32>)>,
}

struct Prover<'a> {
    /// The rule as it really runs, and as it runs with the tracer for its analyses.
    real: &'a mut RuleSubject,
    traced: RuleSubject,
    tracer: Arc<Tracer>,
    checker: &'a mut Checker,
    solving: Solving,
    /// For each variant, constants that went each way in its last case.
    precedents: HashMap<Variant, Vec<Vec<Int>>>,
    /// What the cases of the last width have taken, on average.
    work_per_case: f64,
}

/// Proves the rule at each of the usual widths. A fault is given at the least width of all at which the solver finds one.
pub(super) fn prove(
    subject: &mut RuleSubject,
    rule: &PatternRule,
    checker: &mut Checker,
    tries_all: bool,
) -> Result<Proof, Box<Finding>> {
    let widths = Vec::from_iter(WIDTHS.into_iter().filter(|&width| tries_all || width <= PROVED_UP_TO));
    prove_at(subject, rule, checker, &widths).map_err(|finding| {
        let narrower = (2..finding.width()).map(|width| prove_at(subject, rule, checker, &[1, width]));
        let is_stuck =
            |outcome: &Result<Proof, _>| matches!(outcome, Ok(Proof { obstacle: Some((_, Some(_))), .. }));
        let found = narrower.take_while(|outcome| !is_stuck(outcome)).find_map(Result::err);
        found.filter(|found| found.is_narrower_than(&finding)).unwrap_or(finding)
    })
}

/// Goes through `widths` from the narrowest, and stops at the first that defeats the solver: the wider would too.
fn prove_at(
    subject: &mut RuleSubject,
    rule: &PatternRule,
    checker: &mut Checker,
    widths: &[u32],
) -> Result<Proof, Box<Finding>> {
    if rule.nodes().iter().filter_map(Node::op).any(|op| op.required.intersects(RELAXING)) {
        return Ok(Proof {
            widths: Vec::new(),
            obstacle: Some(("its flags let it round differently".into(), None)),
        });
    }
    checker.solver().into_iter().for_each(Solver::forget);
    let tracer = Tracer::new();
    let traced = subject.with_oracle(tracer.clone());
    let mut prover = Prover {
        real: subject,
        traced,
        tracer,
        checker,
        solving: Solving::default(),
        precedents: HashMap::new(),
        work_per_case: 0.0,
    };
    let mut proof = Proof::default();
    // Vectors have their turn only if the rule has no use for scalars.
    for has_vectors in [false, true] {
        let cases = match case::all(rule, widths, has_vectors) {
            Ok(cases) => cases,
            Err(reason) => return Ok(Proof { obstacle: Some((reason.into(), None)), ..proof }),
        };
        let all = &cases;
        for cases in all.chunk_by(|first, second| first.width() == second.width()) {
            let (width, start) = (cases[0].width(), Instant::now());
            let outcome = prover.prove_width(cases, all);
            log::info!("{}: {} cases of {width} bits took {:.2?}", rule.name(), cases.len(), start.elapsed());
            match outcome {
                Ok(has_fired) => proof.widths.extend(has_fired.then_some(width)),
                Err(Stop::Wrong(finding)) => return Err(finding),
                Err(Stop::Obstacle(reason)) => {
                    return Ok(Proof { obstacle: Some((reason, Some(width))), ..proof });
                }
            }
        }
        if !proof.widths.is_empty() {
            return Ok(proof);
        }
    }
    Ok(Proof {
        obstacle: Some(("it fires on no plain instance of the widths that are proved".into(), None)),
        ..proof
    })
}

impl Prover<'_> {
    /// Proves those of `all` the cases that have one width, and says whether the rule fires on any.
    fn prove_width(&mut self, cases: &[Case], all: &[Case]) -> Result<bool, Stop> {
        let (width, before) = (cases[0].width(), self.checker.solver()?.spent());
        // Wider cases are no easier, so a proof that cannot be finished is known early.
        let ahead = all.iter().filter(|case| (width..=PROVED_UP_TO).contains(&case.width())).count();
        if before + self.work_per_case * ahead as f64 > budget(width) {
            return Err(TOO_MUCH_WORK.into());
        }
        let has_fired = cases
            .iter()
            .try_fold(false, |any, case| self.prove_case(case).map(|has_fired| any | has_fired))?;
        self.work_per_case = (self.checker.solver()?.spent() - before) / cases.len() as f64;
        Ok(has_fired)
    }

    /// Says whether the rule fires.
    fn prove_case(&mut self, case: &Case) -> Result<bool, Stop> {
        let paths = self.explore(case)?;
        for path in &paths {
            if self.checker.solver()?.spent() > budget(case.width()) {
                return Err(TOO_MUCH_WORK.into());
            }
            let graph = Graph::new();
            let formula = Formula::new(&graph, case, path)?;
            let Some(model) =
                self.solving.counterexample(self.checker.solver()?, &graph, &formula, case, path)?
            else {
                continue;
            };
            self.confirm(case, path, &formula.witness(&graph, path, &model))?;
            return Err(match path.waived {
                Some(index) => format!(
                    "it rests on condition {} of its guard, which looks outside the pattern",
                    index + 1
                ),
                None => "no run confirms the solver's counterexample".into(),
            }
            .into());
        }
        Ok(!paths.is_empty())
    }
}
