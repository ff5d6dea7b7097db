//! Numbers that are likely to tell two expressions apart.

use crate::collect::Expression;
use crate::term::{Instance, Term, mask};
use fastrand::Rng;

/// An edge, a small number, a neighbour of one of `landmarks`, or any number at all.
pub(crate) fn any_number(rng: &mut Rng, width: u32, landmarks: &[u64]) -> u64 {
    let near = match rng.u8(..8) {
        0 => rng.u64(..4),
        1 => 1 << (width - 1),
        2 => 1 << rng.u32(..width),
        3 => u64::MAX << rng.u32(..width),
        4 | 5 if let Some(&landmark) = rng.choice(landmarks) => landmark,
        6 => rng.u64(..) >> rng.u32(..u64::BITS),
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

/// Whether `new` has the value of `old` on each of `inputs` on which that has one.
pub(crate) fn agree(old: &Term, new: &Term, instance: &Instance, inputs: &[Vec<u64>]) -> bool {
    inputs
        .iter()
        .all(|input| old.value(instance, input).is_none_or(|value| new.value(instance, input) == Some(value)))
}
