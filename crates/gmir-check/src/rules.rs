//! Checking rules, with no test from their authors.
//!
//! The checker draws small functions on which a rule fires, runs the compiled rule on each in the real driver,
//! and checks that the result refines what was there.

mod drawing;
mod instance;
mod numbers;
mod search;
mod subject;
mod types;

pub(crate) use drawing::meaningful_flags;

use crate::{Checker, Counterexample, Effort, Solver, Verdict, snapshot};
use drawing::Setting;
use gmir_combine::{RuleSet, Rules, Sampler};
use gmir_ir::opcodes::G_CALL;
use gmir_ir::{Dominators, Function, Llt, TypeClass};
use search::{Rewrite, Search};
use std::fmt::{self, Write};
use subject::{RuleSubject, Subject, Transformation};

/// Every narrow width, where few constants and inputs exist, then odd and wide ones, then vectors.
#[rustfmt::skip]
const TESTED: &[Setting] = &Setting::all([
    (1, 1), (1, 2), (1, 3), (1, 4), (1, 5), (1, 6), (1, 7), (1, 8),
    (1, 13), (1, 16), (1, 24), (1, 32), (1, 33), (1, 64), (1, 65), (1, 128), (1, 144),
    (2, 1), (2, 3), (3, 8), (4, 32), (2, 64),
]);

/// One bit is here for the rules that fire at no other width.
const PROVED: &[Setting] = &Setting::all([(1, 1), (1, 8), (1, 16), (1, 32), (1, 64)]);

/// How many runs of the interpreter each setting gets, at depth one.
const RUNS_PER_SETTING: u32 = 400;
/// A run of a longer function counts as several.
const INSTS_PER_RUN: usize = 16;
/// What preparing a check costs, counted in runs.
const RUNS_PER_INSTANCE: u32 = 12;
/// How many instances are proved at each width.
const PROOFS_PER_SETTING: u32 = 3;
/// How many instances may be drawn to find one that can be put to the solver.
const DRAWS_PER_PROOF: u32 = 10;

/// Checks rules, and other rewrites such as the legalizer's. The outcome is the same on every run.
#[derive(Debug)]
pub struct RuleChecker {
    depth: u32,
    prover: Option<Checker>,
}

/// What a check that found no fault has covered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// The distinct instances on which the rule fired.
    pub instances: u32,
    /// Those of them that were run on every input.
    pub exhaustive: u32,
    /// The inputs, over all instances, on which the original is defined.
    pub runs: u64,
    /// The instances that were proved for every input.
    pub proved: u32,
    /// Why an instance that was put to the solver was not proved.
    pub not_proved: Option<String>,
    /// Whether every instance computes with floats.
    pub is_about_floats: bool,
}

/// Why a rule fails its check.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// It made a wrong rewrite.
    #[error(
        "it is wrong: it turns\n{}\ninto\n{}\nand then, {counterexample}",
        indented(before),
        indented(after)
    )]
    Refuted {
        /// The instance, as a [snippet](snapshot).
        before: String,
        /// What the rule made of it.
        after: String,
        /// An input that tells the two apart.
        counterexample: Box<Counterexample>,
    },
    /// It fired on no instance, for this reason.
    #[error("it never fired: {0}")]
    NeverFired(String),
    /// It panicked, built something invalid, or has an instance that cannot be run.
    #[error("it cannot be checked on\n{}\n{reason}", indented(instance))]
    Broken {
        /// The instance, as a [snippet](snapshot).
        instance: String,
        /// What went wrong.
        reason: String,
    },
}

impl Coverage {
    /// Whether the solver was asked, and proved every instance that it was given.
    pub fn is_proved(&self) -> bool {
        self.proved > 0 && self.not_proved.is_none()
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_proved() {
            write!(f, "proved on {} instances, and ", self.proved)?;
        }
        write!(f, "tested on {} instances, {} of them exhaustively", self.instances, self.exhaustive)?;
        self.not_proved.iter().try_for_each(|why| write!(f, "; not proved, as {why}"))
    }
}

impl RuleChecker {
    /// A checker that only tests, quickly enough for hundreds of rules in a test.
    pub fn new() -> Self {
        Self { depth: 1, prover: None }
    }

    /// Spends `depth` times as long on testing.
    pub fn with_depth(self, depth: u32) -> Self {
        Self { depth: depth.clamp(1, 10_000), ..self }
    }

    /// Also proves instances of 8, 16, 32 and 64 bits, each for all its inputs.
    pub fn with_solver(self, solver: Solver) -> Self {
        Self { prover: Some(Checker::new().with_solver(solver)), ..self }
    }

    /// Checks the rule of `rules` that is called `name`.
    pub fn check(&mut self, rules: &RuleSet, name: &str) -> Result<Coverage, Fault> {
        self.check_subject(&mut RuleSubject::new(rules, name).map_err(Fault::NeverFired)?)
    }

    /// Checks any transformation, such as a step of the legalizer, on the functions that `draw` builds.
    ///
    /// `transform` says whether it has changed the function. Its error is a fault.
    pub fn check_transformation(
        &mut self,
        draw: impl Fn(&mut dyn Sampler<'_>),
        mut transform: impl FnMut(&mut Function) -> Result<bool, String>,
    ) -> Result<Coverage, Fault> {
        self.check_subject(&mut Transformation { draw: &draw, transform: &mut transform })
    }

    fn check_subject(&mut self, subject: &mut dyn Subject) -> Result<Coverage, Fault> {
        let depth = self.depth * subject.breadth();
        let mut search = Search::new(subject);
        let mut coverage = Coverage { is_about_floats: true, ..Coverage::default() };
        test(&mut search, depth, &mut coverage)?;
        match coverage {
            Coverage { instances: 0, .. } => return Err(Fault::NeverFired(search.obstacle())),
            Coverage { runs: 0, .. } => {
                return Err(Fault::NeverFired("its instances are all undefined".into()));
            }
            _ => {}
        }
        if let Some(prover) = &mut self.prover {
            prove(prover, &mut search, &mut coverage)?;
        }
        Ok(coverage)
    }
}

impl Default for RuleChecker {
    fn default() -> Self {
        Self::new()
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
    Some(Search::new(subject).with_seed(seed).next(setting, patience).ok()??.before.clone())
}

/// Tests at every setting. A rule that fires at few is sought harder at the others, and then tested more at those.
fn test(search: &mut Search, depth: u32, coverage: &mut Coverage) -> Result<(), Fault> {
    let budget = RUNS_PER_SETTING * depth;
    let (mut owed, mut fruitful) = (budget * TESTED.len() as u32 / 3, Vec::new());
    for patience in [1, 4, 50] {
        if owed == 0 || patience > 4 && coverage.runs > 0 {
            break;
        }
        for &setting in TESTED {
            let spent = test_at(search, setting, budget, patience * depth.isqrt(), coverage)?;
            owed = owed.saturating_sub(spent);
            fruitful.extend((spent >= budget).then_some(setting));
        }
    }
    for &setting in fruitful.iter().cycle().take(owed.div_ceil(budget) as usize) {
        test_at(search, setting, budget, depth.isqrt(), coverage)?;
    }
    Ok(())
}

/// Tests new instances until `budget` runs are spent or no more are found, and says how many were spent.
fn test_at(
    search: &mut Search,
    setting: Setting,
    budget: u32,
    patience: u32,
    coverage: &mut Coverage,
) -> Result<u32, Fault> {
    let mut spent = 0;
    while spent < budget
        && let Some(rewrite) = search.next(setting, patience)?
    {
        // The first instance may take most of the budget. The rest are there to vary constants and flags.
        let weight = rewrite.after.all_insts().count().div_ceil(INSTS_PER_RUN) as u32;
        let effort = match spent {
            0 if weight <= 2 => Effort { samples: 100, exhaustive_up_to: budget * 3 / 4 },
            _ => Effort { samples: 24, exhaustive_up_to: 40 },
        };
        coverage.instances += 1;
        coverage.is_about_floats &= has_floats(rewrite.before);
        spent += weight * RUNS_PER_INSTANCE;
        if let Verdict::Tested(testing) = judge(&mut Checker::new().with_effort(effort), &rewrite)? {
            coverage.exhaustive += u32::from(testing.is_exhaustive);
            coverage.runs += u64::from(testing.agreed + testing.left_open);
            spent += weight * (testing.agreed + testing.left_open + testing.skipped);
        }
    }
    Ok(spent)
}

/// Stops at the first instance that defeats the solver, since the wider ones would too, and slowly.
fn prove(prover: &mut Checker, search: &mut Search, coverage: &mut Coverage) -> Result<(), Fault> {
    search.forget_instances();
    // Below 16 bits a float takes any format, and the widest would defeat the solver before the others were tried.
    let least_width = if coverage.is_about_floats { 16 } else { 1 };
    for &setting in PROVED.iter().filter(|setting| setting.width >= least_width) {
        let wanted = coverage.proved + PROOFS_PER_SETTING;
        for _ in 0..PROOFS_PER_SETTING * DRAWS_PER_PROOF {
            let Some(rewrite) = search.next(setting, 10)?.filter(|_| coverage.proved < wanted) else { break };
            if has_loop_or_call(rewrite.before) {
                continue;
            }
            if let Verdict::Tested(testing) = judge(prover, &rewrite)? {
                coverage.not_proved =
                    testing.not_proved.map(|why| format!("{why} at width {}", setting.width));
                return Ok(());
            }
            coverage.proved += 1;
        }
    }
    if coverage.proved == 0 {
        coverage.not_proved = Some("it has no instance of those widths without a loop or a call".into());
    }
    Ok(())
}

/// Whether an instance is of a kind that no solver is asked about.
fn has_loop_or_call(function: &Function) -> bool {
    let mut earlier = Vec::new();
    let has_loop = Dominators::new(function).reverse_post_order().iter().any(|&block| {
        earlier.push(block);
        function.successors(block).iter().any(|successor| earlier.contains(successor))
    });
    has_loop || function.all_insts().any(|inst| function.opcode(inst) == G_CALL)
}

/// The verdict on a rewrite, unless it is a fault.
fn judge(checker: &mut Checker, &Rewrite { before, after }: &Rewrite) -> Result<Verdict, Fault> {
    match checker.check(before, after) {
        Ok(Verdict::Refuted(counterexample)) => {
            Err(Fault::Refuted { before: describe(before), after: snapshot::write(after), counterexample })
        }
        Ok(verdict) => Ok(verdict),
        Err(stop) => Err(Fault::Broken { instance: describe(before), reason: stop.to_string() }),
    }
}

fn has_floats(function: &Function) -> bool {
    function.all_insts().any(|inst| function.info(inst).classes.contains(&TypeClass::Float))
}

/// The text of an instance, with what its text does not show.
fn describe(instance: &Function) -> String {
    let params: Vec<_> = instance.params().iter().map(|&param| snapshot::name(instance, param)).collect();
    let mut text = format!("; arguments: ({})\n", params.join(", "));
    let (model, usual) = (instance.data_model(), gmir_ir::DataModel::default());
    let differences = [
        (model.byte_order != usual.byte_order, "big-endian"),
        (model.scalar_booleans != usual.scalar_booleans, "a wide true is all ones"),
        (model.vector_booleans != usual.vector_booleans, "a wide true in a vector is one"),
    ];
    differences.iter().filter(|(differs, _)| *differs).for_each(|(_, note)| _ = writeln!(text, "; {note}"));
    text + &snapshot::write(instance)
}

pub(crate) fn indented(text: &str) -> String {
    format!("    {}", text.replace('\n', "\n    "))
}

/// Checks each of `rules` by testing. This is the one test that a set of rules needs.
///
/// If the environment variable `GMIR_RULES` is set, only the rules whose names contain it are checked.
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
    let (rules, wanted) = (RuleSet::new().with(rules), std::env::var("GMIR_RULES").unwrap_or_default());
    let names = rules.iter().map(|rule| rule.name()).filter(|name| name.contains(&wanted));
    let fault = |name| RuleChecker::new().check(&rules, name).err().map(|fault| format!("`{name}`: {fault}"));
    let faults: Vec<_> = names.filter_map(fault).collect();
    assert!(
        faults.is_empty(),
        "{} of {} rules failed\n\n{}",
        faults.len(),
        rules.iter().len(),
        faults.join("\n\n")
    );
}
