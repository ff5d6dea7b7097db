//! Which integers are easier to read than others.

use gmir_ir::Int;

/// A value is simpler if it has fewer significant bits, then if fewer differ from its sign, then if it is positive.
pub(crate) fn weight(value: &Int) -> (u32, u32, bool) {
    let magnitude = if value.is_negative() { !value } else { value.clone() };
    (magnitude.active_bits() + u32::from(value.is_negative()), magnitude.count_ones(), value.is_negative())
}

/// Some values that are simpler than `value`, the simplest first.
pub(crate) fn simpler_than(value: &Int) -> Vec<Int> {
    let width = value.width();
    let small = [0, 1, -1, 2].map(|number| Int::new(width, number));
    let lowest = Int::one_bit(width, value.trailing_zeros());
    let highest = Int::one_bit(width, value.active_bits().saturating_sub(1));
    let near = [
        value.ashr(width / 2),
        value.ashr(1),
        value ^ &highest,
        value ^ &lowest,
        highest,
        lowest,
        value - 1,
        value + 1,
    ];
    let mut simpler: Vec<_> =
        small.into_iter().chain(near).filter(|other| weight(other) < weight(value)).collect();
    simpler.sort_by_key(weight);
    simpler.dedup();
    simpler
}
