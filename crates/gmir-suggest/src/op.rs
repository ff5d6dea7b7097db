//! The operations that the search knows, with their values and costs.
//!
//! The search computes millions of values, so it has its own arithmetic on machine words. The checker has the last word.

use gmir_ir::opcodes::*;
use gmir_ir::{Flags, IntPredicate, Opcode};
use std::cmp::Ordering;

/// The values of one class have one width.
pub(crate) type Class = usize;

/// The constant amounts of shifts, which a rule has as `u32`s.
pub(crate) const AMOUNT: Class = 0;
pub(crate) const BOOLEAN: Class = 1;
pub(crate) const FIXED_WIDTHS: [u32; 2] = [u32::BITS, 1];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Op {
    pub(crate) opcode: Opcode,
    pub(crate) predicate: Option<IntPredicate>,
    pub(crate) flags: Flags,
    /// Whether something else uses it, so that it would stay.
    pub(crate) is_shared: bool,
}

pub(crate) fn mask(width: u32) -> u64 {
    u64::MAX >> (u64::BITS - width)
}

pub(crate) fn signed(value: u64, width: u32) -> i64 {
    (value << (u64::BITS - width)) as i64 >> (u64::BITS - width)
}

pub(crate) fn is_shift(opcode: Opcode) -> bool {
    matches!(opcode, G_SHL | G_LSHR | G_ASHR | G_ROTL | G_ROTR)
}

/// Which input counts bits, if any does. The immediate of a `G_SEXT_INREG` is taken for its second.
pub(crate) fn amount_position(opcode: Opcode) -> Option<usize> {
    match opcode {
        G_FSHL | G_FSHR => Some(2),
        _ => (is_shift(opcode) || opcode == G_SEXT_INREG).then_some(1),
    }
}

pub(crate) fn is_cast(opcode: Opcode) -> bool {
    matches!(opcode, G_ZEXT | G_SEXT | G_ANYEXT | G_TRUNC)
}

/// Whether an expression may have `opcode`.
pub(crate) fn is_known(opcode: Opcode) -> bool {
    amount_position(opcode).is_some()
        || is_cast(opcode)
        || matches!(opcode, G_BSWAP | G_BITREVERSE | G_FREEZE | G_IMPLICIT_DEF)
        || matches!(opcode, G_ADD | G_SUB | G_MUL | G_UDIV | G_SDIV | G_UREM | G_SREM | G_AND | G_OR | G_XOR)
        || matches!(
            opcode,
            G_SMIN | G_SMAX | G_UMIN | G_UMAX | G_ABS | G_CTLZ | G_CTTZ | G_CTPOP | G_ICMP | G_SELECT
        )
}

impl Op {
    pub(crate) fn new(opcode: Opcode) -> Self {
        Self { opcode, predicate: None, flags: Flags::empty(), is_shared: false }
    }

    pub(crate) fn compare(predicate: IntPredicate) -> Self {
        Self { predicate: Some(predicate), ..Self::new(G_ICMP) }
    }

    /// Its result of `width` bits, unless that is poison or undefined. The first input has `from` bits.
    #[inline]
    pub(crate) fn apply(self, width: u32, from: u32, x: u64, y: u64) -> Option<u64> {
        let (left, right, unused) = (signed(x, from), signed(y, from), u64::BITS - from);
        let rotated = |by: u64| (x << by) | x.unbounded_shr(from - by as u32);
        let result = match self.opcode {
            G_ADD => x.wrapping_add(y),
            G_SUB => x.wrapping_sub(y),
            G_MUL => x.wrapping_mul(y),
            G_AND => x & y,
            G_OR => x | y,
            G_XOR => x ^ y,
            G_SHL | G_LSHR | G_ASHR if y >= width.into() => return None,
            G_SHL => x << y,
            G_LSHR => x >> y,
            G_ASHR => (left >> y) as u64,
            G_ROTL => rotated(y % u64::from(from)),
            G_ROTR => rotated((u64::from(from) - y % u64::from(from)) % u64::from(from)),
            G_UDIV => x.checked_div(y)?,
            G_UREM => x.checked_rem(y)?,
            G_SDIV | G_SREM if y == 0 || right == -1 && x == 1 << (from - 1) => return None,
            G_SDIV => (left / right) as u64,
            G_SREM => (left % right) as u64,
            G_SMIN => left.min(right) as u64,
            G_SMAX => left.max(right) as u64,
            G_UMIN => x.min(y),
            G_UMAX => x.max(y),
            G_ABS => left.unsigned_abs(),
            G_CTLZ => (x.leading_zeros() - unused).into(),
            G_CTTZ => x.trailing_zeros().min(from).into(),
            G_CTPOP => x.count_ones().into(),
            G_BSWAP => x.swap_bytes() >> unused,
            G_BITREVERSE => x.reverse_bits() >> unused,
            G_SEXT => left as u64,
            G_SEXT_INREG if y == 0 || y >= width.into() => return None,
            G_SEXT_INREG => signed(x, y as u32) as u64,
            G_ICMP => {
                let predicate = self.predicate?;
                let order: Ordering = if predicate.is_signed() { left.cmp(&right) } else { x.cmp(&y) };
                predicate.holds_for(order).into()
            }
            _ => x,
        } & mask(width);
        (self.flags.is_empty() || self.keeps_promises(width, from, [x, y], result)).then_some(result)
    }

    fn keeps_promises(self, width: u32, from: u32, [x, y]: [u64; 2], result: u64) -> bool {
        let is_exact = |lhs: i128, rhs: i128, result: i128| match self.opcode {
            G_ADD => lhs + rhs == result,
            G_SUB => lhs - rhs == result,
            G_MUL => lhs.checked_mul(rhs) == Some(result),
            G_SHL => lhs << y == result,
            _ => lhs == result,
        };
        let (left, right) = (signed(x, from), signed(y, from));
        self.flags.iter().all(|flag| match flag {
            Flags::NUW => is_exact(x.into(), y.into(), result.into()),
            Flags::NSW => is_exact(left.into(), right.into(), signed(result, width).into()),
            _ if is_shift(self.opcode) => u64::from(x.trailing_zeros()) >= y,
            _ => result.wrapping_mul(y) & mask(width) == x,
        })
    }

    /// Ten for a plain instruction. The ones decide between forms that are otherwise as good.
    pub(crate) fn cost(self, class: Class, has_immediate: bool) -> u32 {
        match self.opcode {
            G_IMPLICIT_DEF | G_FREEZE => 1,
            _ if self.is_shared => 3,
            G_ANYEXT => 4,
            G_TRUNC if class != BOOLEAN => 4,
            G_ZEXT => 8,
            G_SEXT => 9,
            G_ASHR | G_ADD | G_SEXT_INREG => 11,
            G_SUB | G_FSHL | G_FSHR => 12,
            G_SELECT => 18,
            G_ICMP => {
                10 + u32::from(has_immediate) + u32::from(self.predicate.is_some_and(|p| !p.is_equality()))
            }
            G_SMIN | G_SMAX | G_UMIN | G_UMAX | G_ABS | G_CTLZ | G_CTTZ | G_CTPOP => 20,
            G_MUL => 30,
            G_UDIV | G_UREM => 200,
            G_SDIV | G_SREM => 210,
            _ => 10,
        }
    }
}
