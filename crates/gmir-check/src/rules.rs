//! Checking rules, with no test from their authors.
//!
//! The checker finds small functions on which a rule fires, runs the compiled rule on each in the real driver,
//! and checks that the result refines what was there. With a solver, it does that for all constants at once.

mod case;
mod drawing;
mod edges;
mod instance;
mod numbers;
mod proof;
mod report;
mod samples;
mod search;
mod shrink;
mod subject;
mod testing;
mod tracer;
mod types;

pub(crate) use drawing::meaningful_flags;
pub use report::{Coverage, Fault};

use crate::machine::RELAXING;
use crate::{Checker, Solver, Verdict, snapshot};
use drawing::Setting;
use gmir_combine::{RuleSet, Rules, Sampler};
use gmir_ir::opcodes::{G_VECREDUCE_FADD, G_VECREDUCE_FMUL};
use gmir_ir::{EntityRef, Flags, Function, Inst, Llt, TypeClass};
use report::describe;
use search::Search;
use subject::{Instance, RuleSubject, Subject, Transformation};

/// A rule counts as proved once it is up to this width.
const PROVED_UP_TO: u32 = 64;

/// Checks rules, and other rewrites such as the legalizer's. The outcome is the same on every run.
#[derive(Debug)]
pub struct RuleChecker {
    depth: u32,
    prover: Option<Checker>,
    tries_128_bits: bool,
}

/// A fault, with the instance if that refutes the rule.
struct Finding {
    fault: Fault,
    instance: Option<Instance>,
}

impl From<Fault> for Box<Finding> {
    fn from(fault: Fault) -> Self {
        Box::new(Finding { fault, instance: None })
    }
}

impl RuleChecker {
    /// A checker that only tests, quickly enough for hundreds of rules in a test.
    pub fn new() -> Self {
        Self { depth: 1, prover: None, tries_128_bits: true }
    }

    /// Spends `depth` times as long on testing. It tries all that a lesser depth does.
    pub fn with_depth(self, depth: u32) -> Self {
        Self { depth: depth.clamp(1, 10_000), ..self }
    }

    /// Also proves each `rules!` rule for every constant, and some instances of whatever that leaves.
    pub fn with_solver(self, solver: Solver) -> Self {
        Self { prover: Some(Checker::new().with_solver(solver)), ..self }
    }

    /// Ends each proof at 64 bits, which about halves its time.
    pub fn without_128_bits(self) -> Self {
        Self { tries_128_bits: false, ..self }
    }

    /// Checks the rule of `rules` that is called `name`.
    pub fn check(&mut self, rules: &RuleSet, name: &str) -> Result<Coverage, Fault> {
        let (mut subject, mut coverage) =
            (RuleSubject::new(rules, name).map_err(Fault::NeverFired)?, Coverage::default());
        let outcome = testing::test(&mut subject, self.depth, &mut coverage)
            .and_then(|()| self.prove(&mut subject, &mut coverage));
        outcome.map(|()| coverage).map_err(|finding| self.shrunk(&mut subject, *finding))
    }

    /// Checks any transformation, such as a step of the legalizer, on the functions that `draw` builds.
    ///
    /// `transform` says whether it has changed the function. Its error is a fault.
    pub fn check_transformation(
        &mut self,
        draw: impl Fn(&mut dyn Sampler<'_>),
        mut transform: impl FnMut(&mut Function) -> Result<bool, String>,
    ) -> Result<Coverage, Fault> {
        let (mut subject, mut coverage) =
            (Transformation { draw: &draw, transform: &mut transform }, Coverage::default());
        let outcome = testing::test(&mut subject, self.depth, &mut coverage).and_then(|()| {
            let Some(prover) = &mut self.prover else { return Ok(()) };
            coverage.not_proved = Some("it has no pattern".into());
            samples::prove(&mut subject, prover, &mut coverage)
        });
        outcome.map(|()| coverage).map_err(|finding| self.shrunk(&mut subject, *finding))
    }

    fn prove(&mut self, subject: &mut RuleSubject, coverage: &mut Coverage) -> Result<(), Box<Finding>> {
        let Some(prover) = &mut self.prover else { return Ok(()) };
        let Some(rule) = subject.pattern() else {
            coverage.not_proved = Some("it is written by hand".into());
            return samples::prove(subject, prover, coverage);
        };
        let proof::Proof { widths, obstacle } = proof::prove(subject, &rule, prover, self.tries_128_bits)?;
        let has_come_far = obstacle.as_ref().is_none_or(|(_, width)| *width > Some(PROVED_UP_TO));
        coverage.is_proved = has_come_far && !widths.is_empty();
        coverage.not_proved =
            obstacle.map(|(why, width)| width.map_or(why.clone(), |width| format!("{why} at width {width}")));
        coverage.proved_widths = widths;
        if coverage.is_proved { Ok(()) } else { samples::prove_easy(subject, prover, coverage) }
    }

    /// The fault at the least width at which tests find one, and with the simplest constants.
    fn shrunk(&mut self, subject: &mut dyn Subject, finding: Finding) -> Fault {
        let narrower = (1..finding.width()).filter_map(|width| testing::test_width(subject, width).err());
        let finding =
            { narrower }.find(|found| found.is_narrower_than(&finding)).map_or(finding, |found| *found);
        let mut tester = Checker::new().with_landmarks();
        let is_found_by_tests = |instance: &Instance| matches!(instance.rewritten(subject), Ok(Some(after)) if judge(&mut tester, instance, &after).is_err());
        let needs_solver = !finding.instance.as_ref().is_some_and(is_found_by_tests);
        shrink::shrink(subject, self.prover.as_mut().filter(|_| needs_solver).unwrap_or(&mut tester), finding)
    }
}

impl Default for RuleChecker {
    fn default() -> Self {
        Self::new()
    }
}

impl Finding {
    /// The widest lane of integers or floats in its instance, or zero if it has none.
    fn width(&self) -> u32 {
        let Some(Instance { function, .. }) = &self.instance else { return 0 };
        let types = function
            .all_insts()
            .flat_map(|inst| function.results(inst))
            .map(|&reg| function.ty(reg).element());
        types.filter(|ty| ty.is_scalar()).map(Llt::bits).max().unwrap_or(0)
    }

    fn is_narrower_than(&self, other: &Self) -> bool {
        self.instance.is_some() && self.width() < other.width()
    }
}

/// A function on which the rule `name` fires, mostly of type `ty`, if a search with this patience finds one.
pub(crate) fn rule_instance(
    rules: &RuleSet,
    name: &str,
    ty: Llt,
    seed: u64,
    patience: u32,
) -> Option<Function> {
    first_instance(&mut RuleSubject::new(rules, name).ok()?, ty, seed, patience)
}

/// A function that `draw` builds, mostly of type `ty`.
pub(crate) fn drawn_instance(draw: &dyn Fn(&mut dyn Sampler<'_>), ty: Llt, seed: u64) -> Option<Function> {
    first_instance(&mut Transformation { draw, transform: &mut |_| Ok(true) }, ty, seed, 1)
}

fn first_instance(subject: &mut dyn Subject, ty: Llt, seed: u64, patience: u32) -> Option<Function> {
    let setting = Setting { lanes: ty.lanes(), width: ty.element_bits() };
    Some(Search::new(subject).with_seed(seed).next(setting, patience).ok()??.before.function.clone())
}

/// The verdict on a rewrite, unless it is a fault.
fn judge(checker: &mut Checker, before: &Instance, after: &Function) -> Result<Verdict, Box<Finding>> {
    if let invented = invented_flags(&before.function, after)
        && !invented.is_empty()
    {
        let reason = format!("it adds the flags `{invented}`, which no run can tell from their absence");
        return Err(Fault::Rounds { instance: describe(&before.function), reason }.into());
    }
    match checker.check(&before.function, after) {
        Ok(Verdict::Refuted(counterexample)) => {
            let fault = Fault::Refuted {
                before: describe(&before.function),
                after: snapshot::write(after),
                counterexample,
            };
            Err(Box::new(Finding { fault, instance: Some(before.clone()) }))
        }
        Ok(Verdict::Tested(testing))
            if testing.rounded > 0
                && let Some(strict) = lost_rounding(&before.function, after) =>
        {
            let strict = before.function.inst_to_string(strict);
            let reason =
                format!("it rounds differently, and removes `{strict}`, which has no flag to allow that");
            Err(Fault::Rounds { instance: describe(&before.function), reason }.into())
        }
        Ok(verdict) => Ok(verdict),
        Err(stop) => {
            Err(Fault::Broken { instance: describe(&before.function), reason: stop.to_string() }.into())
        }
    }
}

/// Arithmetic that a rewrite has removed although it must round as it does. Legalizing replaces any.
fn lost_rounding(before: &Function, after: &Function) -> Option<Inst> {
    let is_strict = |inst: Inst| {
        before.info(inst).is_float_arithmetic()
            && !before[inst].flags().intersects(RELAXING)
            && !matches!(before.opcode(inst), G_VECREDUCE_FADD | G_VECREDUCE_FMUL)
    };
    let is_lost =
        |inst: Inst| !before.is_dead(inst) && inst.index() < after.inst_capacity() && !after.is_live(inst);
    before.all_insts().find(|&inst| !after.is_legalized() && is_strict(inst) && is_lost(inst))
}

/// The permissions to round differently that `after` has, and `before` has nowhere.
fn invented_flags(before: &Function, after: &Function) -> Flags {
    let [old, new] = [before, after]
        .map(|function| function.all_insts().map(|inst| function[inst].flags()).collect::<Flags>());
    (new - old) & RELAXING
}

fn has_floats(function: &Function) -> bool {
    function.all_insts().any(|inst| function.info(inst).classes.contains(&TypeClass::Float))
}

/// Checks each of `rules`. This is the one test that a set of rules needs.
///
/// It always tests, and it also proves what it can if z3 is installed. If the environment variable `GMIR_RULES` is set,
/// only the rules whose names contain it are checked.
///
/// ```
/// # mod gmir { pub use {gmir_check as check, gmir_combine::rules}; }
/// gmir::rules! { MyRules; sub_of_add: sub(add(x, y), y) => x; }
///
/// gmir::check::assert_rules_hold(MyRules);
/// ```
///
/// # Panics
///
/// If any rule fails, with the [`Fault`] of each.
#[track_caller]
pub fn assert_rules_hold(rules: impl Rules) {
    let checker = Solver::start().into_iter().fold(RuleChecker::new(), RuleChecker::with_solver);
    assert_each(rules, checker, |_| true);
}

/// As [`assert_rules_hold`], and demands that each rule be [proved](Coverage::is_proved).
///
/// # Panics
///
/// If z3 is missing, or if any rule fails or is not proved, with the reason for each.
#[track_caller]
pub fn assert_rules_proved(rules: impl Rules) {
    match Solver::start() {
        Ok(solver) => assert_each(rules, RuleChecker::new().with_solver(solver), Coverage::is_proved),
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn assert_each(rules: impl Rules, mut checker: RuleChecker, is_enough: fn(&Coverage) -> bool) {
    let (rules, wanted) = (RuleSet::new().with(rules), std::env::var("GMIR_RULES").unwrap_or_default());
    let names = rules.iter().map(|rule| rule.name()).filter(|name| name.contains(&wanted));
    let complaint = |name| match checker.check(&rules, name) {
        Ok(coverage) => (!is_enough(&coverage)).then(|| format!("`{name}`: {coverage}")),
        Err(fault) => Some(format!("`{name}`: {fault}")),
    };
    let complaints: Vec<_> = names.filter_map(complaint).collect();
    assert!(
        complaints.is_empty(),
        "{} of {} rules failed\n\n{}",
        complaints.len(),
        rules.iter().len(),
        complaints.join("\n\n")
    );
}
