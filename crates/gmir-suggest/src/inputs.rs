//! Numbers that are likely to tell two expressions apart.

use crate::collect::Expression;
use crate::op::{BOOLEAN, mask};
use crate::term::{Instance, Term};
use fastrand::Rng;
use hashbrown::{HashMap, HashSet};

/// An edge, a small number, a neighbour of one of `landmarks`, or any number at all.
pub(crate) fn any_number(rng: &mut Rng, width: u32, landmarks: &[u64]) -> u64 {
    let near = match rng.u8(..9) {
        0 => rng.u64(..4),
        1 => 1 << (width - 1),
        2 => 1 << rng.u32(..width),
        3 => u64::MAX << rng.u32(..width),
        // The first are the expression's own constants.
        4..=6 if !landmarks.is_empty() => landmarks[rng.usize(..landmarks.len()) >> (2 * rng.u32(..3))],
        7 => rng.u64(..) >> rng.u32(..u64::BITS),
        _ => rng.u64(..),
    };
    near.wrapping_add_signed([0, 0, 1, -1][rng.usize(..4)]) & mask(width)
}

/// Draws inputs for `expression` at `instance`.
pub(crate) fn draw(
    expression: &Expression,
    instance: &Instance,
    derived: &[Term],
    count: usize,
) -> Vec<Vec<u64>> {
    let (mut rng, landmarks) =
        (Rng::with_seed(0), Vec::from_iter(derived.iter().filter_map(|term| term.value(instance, &[]))));
    let input = |_| {
        let mut values: Vec<u64> = Vec::new();
        for &class in &expression.input_classes {
            let (width, earlier) =
                (instance.widths[class], values.last().filter(|_| rng.u8(..4) == 0).copied());
            values.push(
                earlier
                    .map_or_else(|| any_number(&mut rng, width, &landmarks), |earlier| earlier & mask(width)),
            );
        }
        values
    };
    (0..count).map(input).collect()
}

/// Those of `inputs` on which `term` has a value, each after that. The first few take its comparisons every way, and give
/// different results.
pub(crate) fn most_varied_first(
    term: &Term,
    instance: &Instance,
    inputs: Vec<Vec<u64>>,
) -> Vec<(u64, Vec<u64>)> {
    let tests = Vec::from_iter(term.parts().into_iter().filter(|part| part.class == BOOLEAN));
    let mut inputs =
        Vec::from_iter(inputs.into_iter().filter_map(|input| Some((term.value(instance, &input)?, input))));
    let (mut results, mut counts) = (HashSet::new(), HashMap::new());
    inputs.sort_by_cached_key(|(result, input)| {
        let outcomes = tests.iter().fold(0, |all, test| all << 1 | test.value(instance, input).unwrap_or(0));
        *counts.entry((outcomes, results.insert(*result))).and_modify(|count| *count += 1).or_insert(0u32)
    });
    inputs
}

/// Whether `new` has the value of `old` on each of `inputs` on which that has one.
pub(crate) fn agree(old: &Term, new: &Term, instance: &Instance, inputs: &[Vec<u64>]) -> bool {
    inputs
        .iter()
        .all(|input| old.value(instance, input).is_none_or(|value| new.value(instance, input) == Some(value)))
}
