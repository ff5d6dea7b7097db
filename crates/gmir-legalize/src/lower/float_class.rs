//! Class tests, as range checks on a float's bits.

use crate::{Expander, Expansion, Operation};
use gmir_ir::Int;
use gmir_ir::IntPredicate::{Eq, Ult};
use gmir_ir::llt::S1;

/// The bits in a class mask of the positive and of the negative class, in order of magnitude: zero, subnormal,
/// normal, infinity, signalling NaN and quiet NaN.
const CLASSES: [[u32; 2]; 6] = [[6, 5], [7, 4], [8, 3], [9, 2], [0, 0], [1, 1]];

/// Each run of neighbouring classes that the mask wants with the same signs is one range check.
pub(super) fn class_test(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let ([value], width) = (op.inputs(), op.types[1].element_bits());
    let fraction_bits = match width {
        16 => 10,
        32 => 23,
        64 => 52,
        128 => 112,
        _ => return x.inapplicable(),
    };
    let (sign, least_normal) = (1u128 << (width - 1), 1 << fraction_bits);
    let infinity = sign - least_normal;
    let starts = [0, 1, least_normal, infinity, infinity + 1, infinity + least_normal / 2, sign];

    let wanted = CLASSES.map(|bits| bits.map(|bit| op.attr.imm() >> bit & 1 == 1));
    let magnitude = x.and(value, Int::signed_max(width));
    let mut holds = x.constant(op.ty().with_element(S1), 0);
    let mut next = 0;
    for run in wanted.chunk_by(PartialEq::eq) {
        let (start, length) = (starts[next], starts[next + run.len()] - starts[next]);
        next += run.len();
        let (bits, start) = match run[0] {
            [true, true] => (magnitude, start),
            [true, false] => (value, start),
            [false, true] => (value, start | sign),
            [false, false] => continue,
        };
        let is_within = if length == 1 {
            x.icmp(Eq, bits, Int::from_u128(width, start))
        } else {
            let distance = x.sub(bits, Int::from_u128(width, start));
            x.icmp(Ult, distance, Int::from_u128(width, length))
        };
        holds = x.or(holds, is_within);
    }
    Ok(x.resize_boolean(op.ty(), holds).into())
}
