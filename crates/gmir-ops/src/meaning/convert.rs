//! Constants, hints, selection, and conversions of integers and pointers.

use super::integer::{Signedness, UNSIGNED, fits, promise_no_wrap, sum_wraps};
use super::{Attribute, Operation};
use crate::Flags;
use crate::domain::frozen;
use crate::domain::{FloatFormat, Term};

pub(crate) fn constant(op: &Operation) {
    let Attribute::Int(value) = op.attribute() else { return };
    op.map(|[]| op.constant(value.sext_or_trunc(op.width())));
}

/// One use of undef. Whoever runs a function asks again for each use.
pub(crate) fn undef(op: &Operation) {
    op.map(|[]| op.bits(Term::TRUE).choose(op.width()));
}

pub(crate) fn copy(op: &Operation) {
    op.map(|[x]| x);
}

pub(crate) fn freeze(op: &Operation) {
    op.input(0).iter().for_each(|lane| op.give(frozen(*lane, op.domain())));
}

pub(crate) fn assert_extended<const S: Signedness>(op: &Operation) {
    op.map(|[x]| {
        op.poison_if(!fits(S, x, op.imm()));
        x
    });
}

pub(crate) fn assert_aligned(op: &Operation) {
    op.map(|[x]| {
        op.poison_if(!(x & x.number(op.imm() - 1)).is(0));
        x
    });
}

pub(crate) fn select(op: &Operation) {
    let is_float =
        op.has(Flags::NNAN | Flags::NINF | Flags::NSZ) && FloatFormat::of_width(op.width()).is_some();
    for index in 0..op.input(1).len() {
        let condition = op.condition(0, op.read(op.lane(0, index)));
        let picked = op.read(op.pick(condition, op.lane(1, index), op.lane(2, index)));
        op.give(if is_float { picked.with_float_flags(op, &[]) } else { picked });
    }
}

pub(crate) fn anyext(op: &Operation) {
    op.map(|[x]| x.anyext_or_trunc(op.width()));
}

pub(crate) fn sext(op: &Operation) {
    op.map(|[x]| x.sext_or_trunc(op.width()));
}

pub(crate) fn zext(op: &Operation) {
    op.map(|[x]| {
        op.promise(Flags::NNEG, || x.is_negative());
        x.zext_or_trunc(op.width())
    });
}

pub(crate) fn trunc(op: &Operation) {
    op.map(|[x]| {
        promise_no_wrap(op, |signed| !fits(signed, x, op.width()));
        x.extract(0, op.width())
    });
}

pub(crate) fn sext_inreg(op: &Operation) {
    op.map(|[x]| x.extract(0, op.imm()).sext_or_trunc(x.width()));
}

pub(crate) fn resize(op: &Operation) {
    op.map(|[x]| x.zext_or_trunc(op.width()));
}

pub(crate) fn cast_pointer(op: &Operation) {
    let is_signed = op.input_type(0).is_signed_pointer();
    op.map(|[x]| if is_signed { x.sext_or_trunc(op.width()) } else { x.zext_or_trunc(op.width()) });
}

pub(crate) fn ptr_add(op: &Operation) {
    op.map(|[pointer, offset]| {
        let offset = offset.sext_or_trunc(pointer.width());
        let carries = || sum_wraps(UNSIGNED, pointer, offset, pointer + offset);
        op.promise(Flags::NUW, carries);
        // Adding a negative offset stays in range just when the unsigned sum carries.
        op.promise(Flags::NUSW | Flags::IN_BOUNDS, || carries() ^ offset.is_negative());
        pointer + offset
    });
}

/// A narrow mask keeps the bits above it.
pub(crate) fn ptr_mask(op: &Operation) {
    op.map(|[pointer, mask]| pointer & !(!mask).zext_or_trunc(pointer.width()));
}
