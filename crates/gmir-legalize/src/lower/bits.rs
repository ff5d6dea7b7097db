//! Bit fields, rotates, reversals and selects, from shifts and logic.

use crate::artifacts::{from_integer, to_integer};
use crate::expander::Sign;
use crate::{Expander, Expansion, Operation};
use gmir_ir::opcodes::*;
use gmir_ir::{Int, Reg};
use smallvec::SmallVec;

/// `run` ones, then as many zeros, and so on from the lowest bit.
pub(super) fn stripes(width: u32, run: u32) -> Int {
    let byte =
        |index: u32| (0..8).map(|bit| u8::from(((index * 8 + bit) / run).is_multiple_of(2)) << bit).sum();
    Int::from_le_bytes(width, &(0..width.div_ceil(8)).map(byte).collect::<SmallVec<[u8; 16]>>())
}

pub(super) fn sext_inreg(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let spare = op.width() - op.attr.imm();
    let at_top = x.shl(op.inputs[0], spare);
    Ok(x.ashr(at_top, spare).into())
}

pub(super) fn field(x: &mut Expander<'_>, op: &Operation, sign: Sign) -> Expansion {
    let [value, offset, size] = op.inputs();
    let size = x.zext_or_trunc(op.ty(), size);
    let (at_bottom, spare) = (x.lshr(value, offset), x.sub(op.width(), size));
    let at_top = x.shl(at_bottom, spare);
    Ok(x.shift_right(sign, at_top, spare).into())
}

pub(super) fn funnel_shift(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (high, low, amount) = (op.inputs[0], op.inputs[op.inputs.len() - 2], op.inputs[op.inputs.len() - 1]);
    let (ty, width, is_left) = (op.ty(), op.width(), matches!(op.opcode, G_ROTL | G_FSHL));
    let (rotate, opposite) = if is_left { (G_ROTL, G_ROTR) } else { (G_ROTR, G_ROTL) };
    if high == low && op.opcode != rotate {
        return Ok(x.apply(rotate, ty, &[high, amount]).into());
    }
    let unshifted = if is_left { high } else { low };
    let can_reverse = high == low && x.is_legal(opposite, [ty, op.types[1]]);
    let amount_bits = op.types[1].element_bits();
    let modulus = Int::from_u128(amount_bits.max(u32::BITS), width.into());
    let known =
        x.function().constant(amount).and_then(|amount| amount.zext_or_trunc(modulus.width()).urem(&modulus));
    let result = match known.as_ref().map(Int::saturating_u32) {
        _ if width == 1 => unshifted,
        Some(0) => unshifted,
        Some(bits) if can_reverse && amount_bits > width.ilog2() => {
            let reversed = x.constant(op.types[1], width - bits);
            x.apply(opposite, ty, &[high, reversed])
        }
        Some(bits) => {
            let left = if is_left { bits } else { width - bits };
            let (upper, lower) = (x.shl(high, left), x.lshr(low, width - left));
            x.or(upper, lower)
        }
        None if can_reverse && width.is_power_of_two() && amount_bits >= width.ilog2() => {
            let reversed = x.neg(amount);
            x.apply(opposite, ty, &[high, reversed])
        }
        None => {
            // The other input moves in two shifts, so that each amount is in range when this one is zero.
            let bits = amount_modulo_width(x, op, amount);
            let rest = x.sub(width - 1, bits);
            let (upper, lower) = if is_left {
                let halved = x.lshr(low, 1);
                (x.shl(high, bits), x.lshr(halved, rest))
            } else {
                let doubled = x.shl(high, 1);
                (x.shl(doubled, rest), x.lshr(low, bits))
            };
            x.or(upper, lower)
        }
    };
    Ok(result.into())
}

/// `amount` modulo the width of `op`, in its type.
fn amount_modulo_width(x: &mut Expander<'_>, op: &Operation, amount: Reg) -> Reg {
    if op.width().is_power_of_two() {
        let amount = x.zext_or_trunc(op.ty(), amount);
        return x.and(amount, op.width() - 1);
    }
    let amount = x.extend_to(G_ZEXT, op.types[1].element_bits().max(op.width().ilog2() + 1), amount);
    let remainder = x.urem(amount, op.width());
    x.zext_or_trunc(op.ty(), remainder)
}

/// Reverses the order of the `unit`-bit groups within each `span` bits, by swapping ever shorter runs.
fn swap_runs(x: &mut Expander<'_>, mut value: Reg, span: u32, unit: u32) -> Reg {
    let (ty, width) = (x.ty(value), x.ty(value).element_bits());
    for run in (unit.ilog2()..span.ilog2()).rev().map(|power| 1 << power) {
        let (mut up, mut down) = (value, x.lshr(value, run));
        if 2 * run < width {
            let mask = x.constant(ty, stripes(width, run));
            (up, down) = (x.and(up, mask), x.and(down, mask));
        }
        let up = x.shl(up, run);
        value = x.or(up, down);
    }
    value
}

/// Reverses the `unit`-bit groups of the input, within the next power of two.
fn reverse(x: &mut Expander<'_>, op: &Operation, unit: u32) -> Expansion {
    let span = op.width().next_power_of_two();
    let value = x.extend_to(G_ANYEXT, span, op.inputs[0]);
    let reversed = if unit == 1 && span > 8 {
        let swapped = x.bswap(value);
        swap_runs(x, swapped, 8, 1)
    } else {
        swap_runs(x, value, span, unit)
    };
    let at_bottom = x.lshr(reversed, span - op.width());
    Ok(x.anyext_or_trunc(op.ty(), at_bottom).into())
}

pub(super) fn byte_swap(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    reverse(x, op, 8)
}

pub(super) fn bit_reverse(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    reverse(x, op, 1)
}

/// Logic passes on poison from the value that is not picked, so both are frozen.
pub(super) fn select(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let ([condition, if_true, if_false], ty) = (op.inputs(), op.ty().as_integer());
    let [if_true, if_false] = [if_true, if_false].map(|value| {
        let is_defined = x.function().constant(value).is_some();
        let value = if is_defined { value } else { x.freeze(value) };
        to_integer(x, value)
    });
    let bit = x.to_bit(condition);
    let mask = x.extend_to(G_SEXT, ty.element_bits(), bit);
    let mask = if x.ty(mask) == ty { mask } else { x.splat(ty, mask) };
    let (picked, inverse) = (x.and(if_true, mask), x.not(mask));
    let other = x.and(if_false, inverse);
    let bits = x.or(picked, other);
    Ok(from_integer(x, op.ty(), bits).into())
}
