//! Testing a rule with no solver: on every constant at small widths, and on drawn instances at all.

use super::case::{self, Case};
use super::drawing::Setting;
use super::search::{Rewrite, Search};
use super::subject::{Drawn, Instance, Subject};
use super::{Coverage, Fault, Finding, edges, has_floats, judge};
use crate::machine::RELAXING;
use crate::{Checker, Effort, Verdict};
use gmir_ir::{Function, Int};

type Result<T> = std::result::Result<T, Box<Finding>>;

/// Every narrow width, where few constants and inputs exist, then odd and wide ones, then vectors.
#[rustfmt::skip]
const TESTED: &[Setting] = &Setting::all([
    (1, 1), (1, 2), (1, 3), (1, 4), (1, 5), (1, 6), (1, 7), (1, 8),
    (1, 13), (1, 16), (1, 24), (1, 32), (1, 33), (1, 64), (1, 65), (1, 128), (1, 144),
    (2, 1), (2, 3), (3, 8), (4, 32), (2, 64),
]);

/// The widths at which the edges of a guard are sought, and the widest at which every constant may be tried.
const EDGE_WIDTHS: [u32; 4] = [8, 16, 32, 64];
const MAX_SMALL_WIDTH: u32 = 8;

/// How many runs of the interpreter each setting gets in a round.
const RUNS_PER_SETTING: u32 = 400;
/// How many the small widths get in all.
const RUNS_ON_SMALL_WIDTHS: u64 = 12_000;
/// A run of a longer function counts as several.
const INSTS_PER_RUN: usize = 16;
/// What preparing a check costs, counted in runs, and what trying a rule does.
const RUNS_PER_INSTANCE: u32 = 12;
const RUNS_PER_REWRITE: u64 = 2;
/// How many instances at the edges of a guard are tested for each that they start from.
const MAX_EDGES: usize = 40;
/// How many instances are stripped of flags at each of those widths.
const LEAN_INSTANCES: u32 = 8;

const ON_LEAN_INSTANCES: Effort = Effort { samples: 300, exhaustive_up_to: 300 };
const BRIEF: Effort = Effort { samples: 24, exhaustive_up_to: 40 };
const ON_SMALL_WIDTHS: Effort = Effort { samples: 40, exhaustive_up_to: 90 };

/// Each round of a greater depth has a seed of its own, so the first is always the same.
pub(super) fn test(subject: &mut dyn Subject, depth: u32, coverage: &mut Coverage) -> Result<()> {
    try_every_constant(subject, depth, coverage)?;
    let (breadth, mut obstacle) = (subject.breadth(), String::new());
    for seed in 0..depth {
        let mut search = Search::new(subject).with_seed(seed.into());
        test_round(&mut search, breadth, coverage)?;
        obstacle = search.obstacle();
    }
    match coverage {
        Coverage { instances: 0, .. } => Err(Fault::NeverFired(obstacle).into()),
        Coverage { runs: 0, .. } => Err(Fault::NeverFired("its instances are all undefined".into()).into()),
        _ => Ok(()),
    }
}

/// Looks harder for a fault at one width.
pub(super) fn test_width(subject: &mut dyn Subject, width: u32) -> Result<()> {
    let (mut search, setting) = (Search::new(subject), Setting { lanes: 1, width });
    test_at(&mut search, setting, 4 * RUNS_PER_SETTING, 2, &mut Coverage::default())?;
    test_edges(&mut search, setting, &mut Coverage::default())
}

/// Goes up through the widths for as long as the next is likely to fit the budget.
fn try_every_constant(subject: &mut dyn Subject, depth: u32, coverage: &mut Coverage) -> Result<()> {
    let Some(rule) = subject.pattern() else { return Ok(()) };
    let (mut left, mut runs_each) = (RUNS_ON_SMALL_WIDTHS * u64::from(depth), RUNS_PER_REWRITE);
    for width in 1..=MAX_SMALL_WIDTH {
        let Ok(mut cases) = case::all(&rule, &Vec::from_iter(1..=width), false) else { break };
        cases.retain(|case| case.width() == width);
        let bits = |case: &Case| case.constants().map(|node| case.ty(node).element_bits()).sum::<u32>();
        let count = cases.iter().map(|case| 1 << bits(case).min(u32::BITS)).sum::<u64>();
        if count * runs_each > left {
            break;
        }
        let mut spent = count * RUNS_PER_REWRITE;
        for (case, all) in cases.iter().flat_map(|case| (0..1 << bits(case)).map(move |all| (case, all))) {
            let widths = case.constants().map(|node| case.ty(node).element_bits());
            let constants = widths.scan(all, |rest: &mut i128, width| {
                Some(Int::new(width, std::mem::replace(rest, *rest >> width)))
            });
            let built = case.build(&constants.collect::<Vec<_>>());
            let instance = Instance { function: built.function, drawn: Drawn::at(built.root, 0) };
            if let Some(after) = instance.rewritten(subject)? {
                spent +=
                    u64::from(run(Checker::new().with_effort(ON_SMALL_WIDTHS), &instance, &after, coverage)?);
            }
        }
        (left, runs_each) = (left.saturating_sub(spent), spent.checked_div(count).unwrap_or(runs_each));
        coverage.every_constant_up_to = if count > 0 { width } else { coverage.every_constant_up_to };
    }
    Ok(())
}

/// Tests at every setting. A rule that fires at few is sought harder at the others, and then tested more at those.
fn test_round(search: &mut Search, breadth: u32, coverage: &mut Coverage) -> Result<()> {
    let (budget, runs_before) = (RUNS_PER_SETTING * breadth, coverage.runs);
    let (mut owed, mut fruitful) = (budget * TESTED.len() as u32 / 3, Vec::new());
    for patience in [1, 4, 50] {
        if owed == 0 || patience > 4 && coverage.runs > runs_before {
            break;
        }
        for &setting in TESTED {
            let spent = test_at(search, setting, budget, patience * breadth.isqrt(), coverage)?;
            owed = owed.saturating_sub(spent);
            fruitful.extend((spent >= budget).then_some(setting));
            if patience == 1 && setting.lanes == 1 && EDGE_WIDTHS.contains(&setting.width) {
                test_edges(search, setting, coverage)?;
                test_with_fewest_flags(search, setting, coverage)?;
            }
        }
    }
    for &setting in fruitful.iter().cycle().take(owed.div_ceil(budget) as usize) {
        test_at(search, setting, budget, breadth.isqrt(), coverage)?;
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
) -> Result<u32> {
    let mut spent = 0;
    while spent < budget
        && let Some(Rewrite { before, after }) = search.next(setting, patience)?
    {
        // The first instance may take most of the budget. The rest are there to vary constants and flags.
        let is_first = spent == 0 && weight(after) <= 2;
        let effort = if is_first { Effort { samples: 100, exhaustive_up_to: budget * 3 / 4 } } else { BRIEF };
        spent += run(Checker::new().with_effort(effort), before, after, coverage)?;
    }
    Ok(spent)
}

/// Moves the constants of an instance to the edges of the guard. If none fires, it steers the nearest miss through it.
fn test_edges(search: &mut Search, setting: Setting, coverage: &mut Coverage) -> Result<()> {
    let found = search.next(setting, 1)?.map(|rewrite| rewrite.before.clone());
    let found = match found {
        None => search
            .near_miss(setting)?
            .map(|miss| edges::steer_through(search.subject, miss))
            .transpose()?
            .flatten(),
        found => found,
    };
    let Some(start) = found else { return Ok(()) };
    let mut moves = edges::by_bisection(search.subject, &start)?;
    for change in edges::by_comparisons(search.subject, &start) {
        moves.extend((!moves.contains(&change)).then_some(change));
    }
    let moved = moves.iter().take(MAX_EDGES).map(|(constant, value)| start.with_constant(*constant, value));
    for instance in [start.clone()].into_iter().chain(moved) {
        if let Some(after) = instance.rewritten(search.subject)? {
            run(Checker::new().with_effort(BRIEF).with_landmarks(), &instance, &after, coverage)?;
        }
    }
    Ok(())
}

/// Tests some instances with no more permission to round differently than the rule demands. Drawn flags are seldom so few.
fn test_with_fewest_flags(search: &mut Search, setting: Setting, coverage: &mut Coverage) -> Result<()> {
    for _ in 0..if coverage.is_about_floats { LEAN_INSTANCES } else { 0 } {
        let Some(mut lean) = search.next(setting, 1)?.map(|rewrite| rewrite.before.clone()) else { break };
        if !lean.function.all_insts().any(|inst| lean.function[inst].flags().intersects(RELAXING)) {
            continue;
        }
        for inst in Vec::from_iter(lean.function.all_insts()) {
            for flag in lean.function[inst].flags().iter() {
                let mut leaner = lean.clone();
                leaner.function.set_flags(inst, lean.function[inst].flags() - flag);
                if leaner.rewritten(search.subject)?.is_some() {
                    lean = leaner;
                }
            }
        }
        if let Some(after) = lean.rewritten(search.subject)? {
            run(Checker::new().with_effort(ON_LEAN_INSTANCES), &lean, &after, coverage)?;
        }
    }
    Ok(())
}

fn weight(function: &Function) -> u32 {
    function.all_insts().count().div_ceil(INSTS_PER_RUN) as u32
}

/// Tests one rewrite, and says how many runs that has cost.
fn run(mut checker: Checker, before: &Instance, after: &Function, coverage: &mut Coverage) -> Result<u32> {
    coverage.is_about_floats =
        (coverage.instances == 0 || coverage.is_about_floats) && has_floats(&before.function);
    coverage.instances += 1;
    let (Verdict::Tested(testing) | Verdict::NotChecked(testing)) = judge(&mut checker, before, after)?
    else {
        return Ok(RUNS_PER_INSTANCE);
    };
    coverage.exhaustive += u32::from(testing.is_exhaustive);
    coverage.runs += u64::from(testing.agreed + testing.left_open);
    Ok(weight(after) * (RUNS_PER_INSTANCE + testing.agreed + testing.left_open + testing.skipped))
}
