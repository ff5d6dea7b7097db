//! Operations that trap where their plain forms would be undefined or poison.

use super::Operation;
use super::float::truncate;
use super::integer::Signedness;
use crate::Int;
use crate::domain::Bits;

fn check_divisor<'a>(op: &Operation<'a>, divisor: Bits<'a>) {
    op.undefined_if(op.is_poison(1));
    op.trap_if(0, divisor.is(0));
}

pub(crate) fn div<const S: Signedness>(op: &Operation) {
    op.map(|[x, y]| {
        check_divisor(op, y);
        if !S {
            return x.udiv(y);
        }
        op.undefined_if(op.is_poison(0) & y.is(-1));
        op.trap_if(1, x.equals(op.constant(Int::signed_min(x.width()))) & y.is(-1));
        x.sdiv(y)
    });
}

pub(crate) fn rem<const S: Signedness>(op: &Operation) {
    op.map(|[x, y]| {
        check_divisor(op, y);
        if S { y.is(-1).select(x.number(0), x.srem(y)) } else { x.urem(y) }
    });
}

pub(crate) fn to_int<const S: Signedness>(op: &Operation) {
    op.map(|[x]| {
        let (value, in_range) = truncate(S, x, op.width());
        op.undefined_if(op.is_poison(0));
        op.trap_if(0, x.is_nan());
        op.trap_if(1, !in_range);
        value
    });
}
