//! From one rewrite to a rule for as many constants and widths as a short guard can describe.

use crate::collect::Expression;
use crate::inputs;
use crate::op::{AMOUNT, BOOLEAN, mask, signed};
use crate::proof;
use crate::rule::Rule;
use crate::term::{Instance, Kind, Term};
use fastrand::Rng;
use gmir_check::Checker;
use gmir_ir::Flags;
use hashbrown::HashSet;
use std::cmp::Reverse;

/// Each is a bit of a set.
const SAMPLES: usize = 8 * u64::BITS as usize;
const SPARE_SAMPLES: usize = 8;
const INPUTS: usize = 120;
/// At small widths, the constants for which a rule holds are soon met. At large ones, a number is not cut short.
const WIDTHS: [u32; 13] = [1, 2, 3, 3, 4, 4, 5, 6, 7, 8, 16, 32, 64];
/// How many ways to compute each constant of the result are tried.
const SPELLINGS: usize = 8;
/// How many spellings of the whole result a guard is sought for.
const RESULTS: usize = 12;
const MAX_CONDITIONS: usize = 3;
/// How many guards of one length are given a further condition.
const GUARDS: usize = 300;

type Samples = [u64; SAMPLES / u64::BITS as usize];

fn set_of(members: impl Iterator<Item = bool>) -> Samples {
    let mut set = Samples::default();
    members.enumerate().for_each(|(index, is_in)| set[index / 64] |= u64::from(is_in) << (index % 64));
    set
}

fn both(first: Samples, second: Samples) -> Samples {
    std::array::from_fn(|word| first[word] & second[word])
}

fn size(set: Samples) -> u32 {
    set.iter().map(|word| word.count_ones()).sum()
}

/// Keeps the `count` items with the best scores, in their order.
fn keep_best<T>(items: &mut Vec<T>, count: usize, score: impl Fn(&T) -> u32) {
    let mut ranked = Vec::from_iter(items.drain(..).enumerate());
    ranked.sort_by_cached_key(|(_, item)| Reverse(score(item)));
    ranked.truncate(count);
    ranked.sort_by_key(|&(position, _)| position);
    items.extend(ranked.into_iter().map(|(_, item)| item));
}

/// The rule, and the widths at which it is proved.
pub(crate) fn generalise(
    found: &Expression,
    cheaper: &Term,
    checker: &mut Checker,
) -> Option<(Rule, Vec<u32>)> {
    let (derived, pins) = (found.derived_constants(), found.pins());
    let expression = without_needless_flags(found, cheaper, checker);
    let (meaning, spellable) =
        (expression.meaning(), [derived.clone(), found.further_constants(&derived)].concat());
    let conditions = [pins.clone(), found.conditions()].concat();
    let samples = draw_samples(&expression, &derived);
    let inputs =
        Vec::from_iter(samples.iter().map(|sample| inputs::draw(&expression, sample, &derived, INPUTS)));
    let mut results = Vec::from_iter(spellings(&expression, cheaper, &spellable).into_iter().map(|result| {
        let fires = set_of(samples.iter().map(|sample| result.is_well_typed(&sample.widths)));
        let right = samples
            .iter()
            .zip(&inputs)
            .map(|(sample, inputs)| inputs::agree(&meaning, &result, sample, inputs));
        let right = set_of(right);
        (result, both(fires, right), both(fires, right.map(|word| !word)))
    }));
    keep_best(&mut results, RESULTS, |&(_, right, _)| size(right));
    let mut holds = Vec::from_iter(
        conditions
            .iter()
            .map(|condition| set_of(samples.iter().map(|sample| condition.value(sample, &[]) == Some(1)))),
    );

    for spare in samples.len()..samples.len() + SPARE_SAMPLES {
        let guards = results
            .iter()
            .enumerate()
            .filter_map(|(index, &(_, right, wrong))| Some((index, best_guard(&holds, right, wrong)?)));
        // Of those that do as well, the first is the plainest.
        let Some((index, (_, guard))) = guards.rev().max_by_key(|(_, (score, _))| *score) else { break };
        let guard = guard.into_iter().map(|condition| conditions[condition].clone()).collect();
        let rule = Rule { expression: expression.clone(), guard, result: results[index].0.clone() };
        match widest_form(checker, rule) {
            Ok(found) => return Some(found),
            Err(refuting) => {
                let bit = set_of((0..=spare).map(|sample| sample == spare));
                let add = |set: &mut Samples| *set = std::array::from_fn(|word| set[word] | bit[word]);
                add(&mut results[index].2);
                let true_ones = conditions
                    .iter()
                    .zip(&mut holds)
                    .filter(|(condition, _)| condition.value(&refuting, &[]) == Some(1));
                true_ones.for_each(|(_, set)| add(set));
            }
        }
    }
    let rule = Rule { expression, guard: pins, result: cheaper.clone() };
    widest_form(checker, rule).ok()
}

/// `rule`, for any values in place of its constants if it holds for those, or else an instance that is wrong.
fn widest_form(checker: &mut Checker, rule: Rule) -> Result<(Rule, Vec<u32>), Instance> {
    let mut check = |rule: Rule| proof::check_rule(checker, &rule).map(|widths| (rule, widths));
    rule.with_inputs_for_constants().and_then(|wider| check(wider).ok()).map_or_else(|| check(rule), Ok)
}

fn without_needless_flags(found: &Expression, cheaper: &Term, checker: &mut Checker) -> Expression {
    let mut expression = found.clone();
    for flag in [Flags::NUW, Flags::NSW, Flags::EXACT] {
        let term = expression.term.map(&mut |mut part| {
            if let Kind::Op(op, _) = &mut part.kind {
                op.flags -= flag;
            }
            part
        });
        let plainer = Expression { term, ..found.clone() };
        if plainer != expression && proof::check(checker, &proof::example(&plainer, cheaper)).is_ok() {
            expression = plainer;
        }
    }
    expression
}

/// `cheaper`, with its constants computed in each of the ways that give their values.
fn spellings(expression: &Expression, cheaper: &Term, derived: &[Term]) -> Vec<Term> {
    let Kind::Op(op, inputs) = &cheaper.kind else {
        let instance = &expression.instance;
        let Some(value) = cheaper.is_constant().then(|| cheaper.value(instance, &[])).flatten() else {
            return vec![cheaper.clone()];
        };
        let same = derived
            .iter()
            .filter(|other| other.class == cheaper.class && other.value(instance, &[]) == Some(value));
        let number = if cheaper.class <= BOOLEAN {
            value as i64
        } else {
            signed(value, instance.widths[cheaper.class])
        };
        let mut all = Vec::from_iter(same.take(SPELLINGS).cloned());
        all.retain(|other| !matches!(other.kind, Kind::Literal(_)));
        all.insert(0, Term::literal(cheaper.class, number));
        return all;
    };
    let lists = inputs.iter().fold(vec![vec![]], |lists: Vec<Vec<Term>>, input| {
        let ways = spellings(expression, input, derived);
        lists
            .iter()
            .flat_map(|list| ways.iter().map(move |way| [&list[..], std::slice::from_ref(way)].concat()))
            .collect()
    });
    lists.into_iter().map(|inputs| Term::op(cheaper.class, *op, inputs)).collect()
}

fn draw_samples(expression: &Expression, derived: &[Term]) -> Vec<Instance> {
    let (mut rng, own) = (Rng::with_seed(0), &expression.instance);
    let mut draw = || {
        let mut sample = own.clone();
        if rng.u8(..4) > 0 {
            sample.widths[BOOLEAN + 1..].fill_with(|| WIDTHS[rng.usize(..WIDTHS.len())]);
        }
        let is_fixed = sample.widths == own.widths;
        for (index, &[class, shifted]) in expression.constant_classes.iter().enumerate() {
            let (width, relative) =
                (sample.widths[shifted], rng.choice(derived).filter(|other| other.class == class));
            let value = match rng.u8(..4) {
                0 => expression.number(index) as u64,
                1 if is_fixed && let Some(value) = relative.and_then(|other| other.value(&sample, &[])) => {
                    value
                }
                _ if class == AMOUNT => rng.u64(..),
                _ => inputs::any_number(&mut rng, width, &[]),
            };
            sample.constants[index] =
                if class == AMOUNT { value % u64::from(width) } else { value & mask(width) };
        }
        sample
    };
    let samples =
        std::iter::repeat_with(&mut draw).filter(|sample| expression.term.is_well_typed(&sample.widths));
    samples.take(SAMPLES - SPARE_SAMPLES).collect()
}

/// The conditions that leave out all that is `wrong` and the least that is `right`, and a score for them.
fn best_guard(holds: &[Samples], right: Samples, wrong: Samples) -> Option<(u32, Vec<usize>)> {
    let (mut best, mut guards) = (None::<(u32, Vec<usize>)>, vec![(Vec::new(), right, wrong)]);
    let mut seen = HashSet::new();
    let is_first = Vec::from_iter(holds.iter().map(|&set| seen.insert(set)));
    for length in 0..=MAX_CONDITIONS {
        // A further condition must win a tenth more to be worth reading.
        let score = |right| size(right) * (10 - length as u32) + 1;
        for (guard, right, _) in guards.extract_if(.., |(_, _, wrong)| size(*wrong) == 0) {
            if best.as_ref().is_none_or(|best| score(right) > best.0) {
                best = Some((score(right), guard));
            }
        }
        guards.retain(|&(_, right, _)| {
            length < MAX_CONDITIONS && best.as_ref().is_none_or(|best| score(right) > best.0)
        });
        keep_best(&mut guards, GUARDS, |&(_, right, wrong)| {
            size(right) * SAMPLES as u32 / (size(right) + size(wrong))
        });
        let longer = guards.iter().flat_map(|(guard, right, wrong)| {
            let helpful = (guard.last().map_or(0, |last| last + 1)..holds.len())
                .filter(|&next| is_first[next] && both(*wrong, holds[next]) != *wrong);
            helpful.map(|next| {
                ([&guard[..], &[next]].concat(), both(*right, holds[next]), both(*wrong, holds[next]))
            })
        });
        guards = longer.collect();
    }
    best
}
