//! Constants at the edges of a guard. A rule that is wrong by one is wrong only there.

use super::Fault;
use super::subject::{Drawn, Instance, Subject, try_rewrite};
use super::tracer::Tracer;
use gmir_ir::domain::Primitive;
use gmir_ir::trace::Origin;
use gmir_ir::trace::Traced;
use gmir_ir::{Inst, Int};

/// Only this many constants of an instance are moved, and only this many of a rule's comparisons are followed.
const MAX_CONSTANTS: usize = 4;
const MAX_COMPARISONS: usize = 12;

/// A new value for a constant.
pub(super) type Move = (Inst, Int);

/// For each constant, the furthest that it can go toward each end of its range before the rule stops firing.
pub(super) fn by_bisection(subject: &mut dyn Subject, instance: &Instance) -> Result<Vec<Move>, Fault> {
    let mut moves = Vec::new();
    for (constant, start) in instance.constants().into_iter().rev().take(MAX_CONSTANTS) {
        let mut fires =
            |value: &Int| Ok(instance.with_constant(constant, value).rewritten(subject)?.is_some());
        let width = start.width();
        let ends = match start.is_negative() {
            true => [Int::signed_min(width), Int::all_ones(width), Int::zero(width), Int::signed_max(width)],
            false => [Int::zero(width), Int::signed_max(width), Int::all_ones(width), Int::signed_min(width)],
        };
        for (number, end) in ends.into_iter().enumerate() {
            let (mut inside, mut outside) = (start.clone(), end);
            if fires(&outside)? {
                inside = outside;
            } else if number < 2 {
                let step = |from: &Int, to: &Int| from + if from.signed_cmp(to).is_lt() { 1 } else { -1 };
                // Most constants cannot move at all, so the first try is next door.
                let mut middle = step(&inside, &outside);
                while middle != inside && middle != outside {
                    (inside, outside) = if fires(&middle)? { (middle, outside) } else { (inside, middle) };
                    middle = (&inside & &outside) + (&inside ^ &outside).ashr(1);
                }
            }
            moves.extend((inside != start).then_some((constant, inside)));
        }
    }
    Ok(moves)
}

/// The values at which a comparison that the rule makes of its constants changes its outcome, and those beside them.
pub(super) fn by_comparisons(subject: &mut dyn Subject, instance: &Instance) -> Vec<Move> {
    let (tracer, constants, mut traced) = (Tracer::new(), instance.constants(), instance.clone());
    let unknowns = tracer.start(constants.iter().map(|(_, value)| value.clone()).collect());
    constants
        .iter()
        .zip(&unknowns)
        .for_each(|(&(constant, _), unknown)| traced.set_constant(constant, unknown));
    // A fault will show when the instance is run as it is.
    _ = try_rewrite(subject, &mut traced.function, Drawn { is_traced: true, ..instance.drawn });

    let mut found = Vec::new();
    for condition in tracer.take_findings().conditions.iter().rev().take(MAX_COMPARISONS) {
        let Some(Origin::Apply(_, sides)) = condition.trace().map(|trace| &trace.origin) else { continue };
        for (side, other) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
            [0, -1, 1].into_iter().for_each(|offset| steer(side, other.untraced() + offset, 0, &mut found));
        }
    }
    found
        .into_iter()
        .filter(|(number, value)| constants[*number].1 != *value)
        .map(|(number, value)| (constants[number].0, value))
        .collect()
}

/// An instance that fires, if changing one constant at a time leads `miss` through the guard.
pub(super) fn steer_through(
    subject: &mut dyn Subject,
    mut miss: Instance,
) -> Result<Option<Instance>, Fault> {
    let mut reached = 0;
    for _ in 0..2 * MAX_CONSTANTS {
        let mut best = None;
        for (constant, value) in by_comparisons(subject, &miss) {
            let moved = miss.with_constant(constant, &value);
            match try_rewrite(subject, &mut moved.function.clone(), moved.drawn) {
                Ok(Some(miss)) if miss.score() > reached => (reached, best) = (miss.score(), Some(moved)),
                Ok(Some(_)) => {}
                _ => return Ok(moved.rewritten(subject)?.map(|_| moved)),
            }
        }
        let Some(nearer) = best else { break };
        miss = nearer;
    }
    Ok(None)
}

/// Adds values for single unknowns that are likely to make `traced` come to `goal`.
fn steer(traced: &Int, goal: Int, depth: u32, found: &mut Vec<(usize, Int)>) {
    const MAX_DEPTH: u32 = 8;
    match traced.trace().filter(|trace| depth < MAX_DEPTH && trace.value != goal).map(|trace| &trace.origin) {
        Some(&Origin::Unknown(number)) if !found.iter().any(|old| old.0 == number && old.1 == goal) => {
            found.push((number, goal))
        }
        Some(Origin::Apply(primitive, operands)) => {
            for (position, operand) in
                operands.iter().enumerate().filter(|(_, operand)| operand.trace().is_some())
            {
                let other = operands[operands.len() - 1 - position].untraced();
                if let Some(wanted) = invert(*primitive, position, operand.untraced(), other, &goal) {
                    steer(operand, wanted, depth + 1, found);
                }
            }
        }
        _ => {}
    }
}

/// What the operand at `position`, which is `now`, should be for `primitive` to give `goal`.
fn invert(primitive: Primitive, position: usize, now: &Int, other: &Int, goal: &Int) -> Option<Int> {
    use Primitive::*;
    let (width, count) = (now.width(), goal.saturating_u32());
    Some(match (primitive, position) {
        (Not, _) => !goal,
        (Add, _) => goal - other,
        (Sub, 0) => goal + other,
        (Sub, _) => other - goal,
        (Xor, _) => goal ^ other,
        (And, _) => now & !other | goal & other,
        (Or, _) => now & other | goal & !other,
        (Mul, _) => goal.udiv(other)?,
        (UDiv | SDiv, 0) => goal * other,
        (URem | SRem, 0) => now - now.urem(other)? + goal,
        (Shl, 0) => goal.lshr(other.saturating_u32()),
        (LShr | AShr, 0) => goal.shl(other.saturating_u32()),
        (ZeroExtend | SignExtend, _) | (Select, 1..) => goal.zext_or_trunc(width),
        (Extract(0), _) => now & !Int::low_bits(width, goal.width()) | goal.zext_or_trunc(width),
        (CountOnes, _) => Int::low_bits(width, count),
        (LeadingZeros, _) => (now | Int::signed_min(width)).lshr(count),
        (TrailingZeros, _) => (now | 1).shl(count),
        _ => return None,
    })
}
