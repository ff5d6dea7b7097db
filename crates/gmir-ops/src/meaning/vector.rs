//! Vectors, reductions, and the opcodes that split and join values.

use super::float::{End, arithmetic, extreme_as_c, extreme_or_nan};
use super::integer::{Signedness, less};
use super::{Attribute, Operation};
use crate::domain::DomainBits;
use crate::domain::{Bits, Domain, FloatOp, Lane, Term};
use crate::{ByteOrder, Int};

/// The `width` bits at `offset` of `lanes` laid end to end, where `order` says which end the first lane takes.
/// They are poison if any lane that they touch is.
fn slice(domain: &dyn Domain, lanes: &[Lane], order: ByteOrder, offset: u32, width: u32) -> Lane {
    let lane_width = lanes[0].bits.width();
    let (first, last) = (offset / lane_width, (offset + width - 1) / lane_width);
    if first == last {
        let index =
            if order == ByteOrder::Little { first as usize } else { lanes.len() - 1 - first as usize };
        let bits = Bits::new(domain, lanes[index].bits).extract(offset % lane_width, width);
        return Lane { bits: bits.term(), ..lanes[index] };
    }
    // Halving keeps the cost of joining many lanes near linear.
    let low_width = (first + last).div_ceil(2) * lane_width - offset;
    let low = slice(domain, lanes, order, offset, low_width);
    join(domain, low, slice(domain, lanes, order, offset + low_width, width - low_width))
}

fn join(domain: &dyn Domain, low: Lane, high: Lane) -> Lane {
    let bits = |term| Bits::new(domain, term);
    Lane {
        bits: bits(low.bits).concat(bits(high.bits)).term(),
        poison: (bits(low.poison) | bits(high.poison)).term(),
    }
}

/// The same bits in lanes of `width` bits, as if stored and loaded again, but with poison kept.
pub fn regroup(
    domain: &dyn Domain,
    lanes: &[Lane],
    order: ByteOrder,
    width: u32,
) -> impl Iterator<Item = Lane> {
    let count = lanes.len() as u32 * lanes[0].bits.width() / width;
    (0..count).map(move |index| {
        let position = if order == ByteOrder::Little { index } else { count - 1 - index };
        slice(domain, lanes, order, position * width, width)
    })
}

pub(crate) fn bitcast(op: &Operation) {
    op.give_all(regroup(op.domain(), op.input(0), op.model().byte_order, op.width()));
}

/// Joins or splits, with the first lane lowest on every machine.
pub(crate) fn rearrange(op: &Operation) {
    op.give_all(regroup(op.domain(), op.all_inputs(), ByteOrder::Little, op.width()));
}

pub(crate) fn extract(op: &Operation) {
    let offsets = (0..op.result_type(0).lanes()).map(|index| op.imm() + index * op.width());
    op.give_all(offsets.map(|offset| slice(op.domain(), op.input(0), ByteOrder::Little, offset, op.width())));
}

pub(crate) fn insert(op: &Operation) {
    let (start, end) = (op.imm(), op.imm() + op.input_type(1).bits());
    op.give_all((0..op.result_type(0).lanes()).filter_map(|index| {
        let (low, high) = (index * op.width(), (index + 1) * op.width());
        let (from, to) = (start.clamp(low, high), end.clamp(low, high));
        [(0, 0, low, from), (1, start, from, to), (0, 0, to, high)]
            .into_iter()
            .filter(|(_, _, from, to)| from < to)
            .map(|(input, base, from, to)| {
                slice(op.domain(), op.input(input), ByteOrder::Little, from - base, to - from)
            })
            .reduce(|low, high| join(op.domain(), low, high))
    }));
}

pub(crate) fn build(op: &Operation) {
    op.all_inputs().iter().for_each(|&lane| op.give(op.read(lane).extract(0, op.width())));
}

pub(crate) fn splat(op: &Operation) {
    op.map(|[x]| x.extract(0, op.width()));
}

pub(crate) fn steps(op: &Operation) {
    let Attribute::Int(step) = op.attribute() else { return };
    for index in 0..op.result_type(0).lanes() {
        op.give(op.constant(step.sext_or_trunc(op.width()) * i128::from(index)));
    }
}

/// Whether an unsigned `index` of any width is `position`.
fn is_at(index: Bits<'_>, position: usize) -> Bits<'_> {
    let can_be = (position as u32).unbounded_shr(index.width()) == 0;
    if can_be { index.is(position as u32) } else { index.truth(false) }
}

/// The lane index in input `position`. One out of range gives poison.
fn lane_index<'a>(op: &Operation<'a>, position: usize) -> Bits<'a> {
    let index = op.read(op.input(position)[0]);
    op.poison_if(!index.is_below(op.input_type(0).lanes()));
    index
}

pub(crate) fn extract_lane(op: &Operation) {
    let (index, lanes) = (lane_index(op, 1), op.input(0).iter().enumerate().skip(1));
    op.give_all([lanes.fold(op.input(0)[0], |found, (at, &lane)| op.pick(is_at(index, at), lane, found))]);
}

pub(crate) fn insert_lane(op: &Operation) {
    let lanes = op.input(0).iter().enumerate();
    op.give_all(lanes.map(|(at, &lane)| op.pick(is_at(lane_index(op, 2), at), op.input(1)[0], lane)));
}

pub(crate) fn extract_lanes(op: &Operation) {
    op.give_all(op.input(0)[op.imm() as usize..][..op.result_type(0).lanes() as usize].iter().copied());
}

pub(crate) fn insert_lanes(op: &Operation) {
    let (before, rest) = op.input(0).split_at(op.imm() as usize);
    op.give_all(before.iter().chain(op.input(1)).chain(&rest[op.input(1).len()..]).copied());
}

pub(crate) fn shuffle(op: &Operation) {
    let Attribute::Mask(mask) = op.attribute() else { return };
    op.give_all(mask.iter().map(|&index| {
        let lane = usize::try_from(index).ok().and_then(|index| op.all_inputs().get(index));
        lane.copied().unwrap_or_else(|| Lane::defined(op.domain().choose(Term::TRUE, op.width())))
    }));
}

pub(crate) fn swizzle(op: &Operation) {
    let zero = Lane::defined(op.constant(Int::zero(op.width())).term());
    op.give_all(op.input(1).iter().map(|&index| {
        let (index, lanes) = (op.read(index), op.input(0).iter().enumerate());
        lanes.fold(zero, |found, (at, &lane)| op.pick(is_at(index, at), lane, found))
    }));
}

/// Poison in any lane of the selection makes every lane poison.
pub(crate) fn compress(op: &Operation) {
    for (at, &rest) in op.input(2).iter().enumerate() {
        let (mut found, mut packed) = (rest, op.constant(Int::zero(u16::BITS)));
        for (&lane, &selected) in op.input(0).iter().zip(op.input(1)) {
            let selected = op.condition(1, op.read(selected));
            found = op.pick(selected & is_at(packed, at), lane, found);
            packed = packed + selected.zext_or_trunc(u16::BITS);
        }
        op.give_all([found]);
    }
}

/// Combines the lanes of all inputs, from first to last.
fn reduce<'a>(op: &Operation<'a>, combine: impl Fn(Bits<'a>, Bits<'a>) -> Bits<'a>) {
    if let Some(result) = op.all_inputs().iter().map(|&lane| op.read(lane)).reduce(combine) {
        op.give(result.anyext_or_trunc(op.width()));
    }
}

pub(crate) fn reduce_add(op: &Operation) {
    reduce(op, |x, y| x + y);
}

pub(crate) fn reduce_mul(op: &Operation) {
    reduce(op, |x, y| x * y);
}

pub(crate) fn reduce_and(op: &Operation) {
    reduce(op, |x, y| x & y);
}

pub(crate) fn reduce_or(op: &Operation) {
    reduce(op, |x, y| x | y);
}

pub(crate) fn reduce_xor(op: &Operation) {
    reduce(op, |x, y| x ^ y);
}

pub(crate) fn reduce_min<const S: Signedness>(op: &Operation) {
    reduce(op, |x, y| less(S, x, y).select(x, y));
}

pub(crate) fn reduce_max<const S: Signedness>(op: &Operation) {
    reduce(op, |x, y| less(S, x, y).select(y, x));
}

pub(crate) fn reduce_fadd(op: &Operation) {
    reduce(op, |x, y| arithmetic(op, FloatOp::Add, [x, y]));
}

pub(crate) fn reduce_fmul(op: &Operation) {
    reduce(op, |x, y| arithmetic(op, FloatOp::Mul, [x, y]));
}

pub(crate) fn reduce_num<const E: End>(op: &Operation) {
    reduce(op, |x, y| extreme_as_c(op, E, x, y));
}

pub(crate) fn reduce_extremum<const E: End>(op: &Operation) {
    reduce(op, |x, y| extreme_or_nan(op, E, x, y));
}
