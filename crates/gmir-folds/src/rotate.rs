//! Rotations and funnel shifts, and the pairs of shifts that spell them.

use crate::operands::has;
use gmir_combine::{CombinerHelper, rules};
use gmir_ir::opcodes::*;
use gmir_ir::{Int, Reg};

rules! {
    pub(crate) Rotate;

    /// What one shift pushes out, the other brings in.
    shifts_to_rotate: (or | xor)(one_use shl(x, #a), one_use lshr(x, #b))
        if a + b == width && has(h, G_ROTL, ty) => rotl(x, #a);
    shifts_to_funnel: (or | xor)(one_use shl(x, #a), one_use lshr(y, #b))
        if a + b == width && has(h, G_FSHL, ty) => fshl(x, y, #a);
    /// An amount of zero makes the other shift poison, so it needs no care.
    shifts_to_rotl: (or | xor | add)(shl(x, n), one_use lshr(x, sub(#width, n))) if has(h, G_ROTL, ty)
        => rotl(x, n);
    shifts_to_rotr: (or | xor | add)(lshr(x, n), one_use shl(x, sub(#width, n))) if has(h, G_ROTR, ty)
        => rotr(x, n);
    /// With masked amounts, zero gives x | x.
    shift_and_masked_to_rotl: or(shl(x, n), one_use lshr(x, and(sub(#k, n), #(width - 1))))
        if is_whole_turns(k, width) && has(h, G_ROTL, ty) => rotl(x, n);
    shift_and_masked_to_rotr: or(lshr(x, n), one_use shl(x, and(sub(#k, n), #(width - 1))))
        if is_whole_turns(k, width) && has(h, G_ROTR, ty) => rotr(x, n);
    masked_shifts_to_rotl: or(shl(x, and(n, #(width - 1))), one_use lshr(x, and(sub(#k, n), #(width - 1))))
        if is_whole_turns(k, width) && has(h, G_ROTL, ty) => rotl(x, n);
    masked_shifts_to_rotr: or(lshr(x, and(n, #(width - 1))), one_use shl(x, and(sub(#k, n), #(width - 1))))
        if is_whole_turns(k, width) && has(h, G_ROTR, ty) => rotr(x, n);

    fshl_zero:      fshl(x, _, #0) => x;
    fshr_zero:      fshr(_, y, #0) => y;
    fshl_to_rotate: fshl(x, x, n) if has(h, G_ROTL, ty) => rotl(x, n);
    fshr_to_rotate: fshr(x, x, n) if has(h, G_ROTR, ty) => rotr(x, n);
    fshl_of_zero:   fshl(x, #0, #n) => shl(x, #n);
    fshr_of_zero:   fshr(#0, y, #n) => lshr(y, #n);

    /// Amounts count modulo the width.
    rotate_far: (op: rotl | rotr)(x, n) if let Some(reduced) = reduce(h, n, width) => op(x, #reduced);
    funnel_far: (op: fshl | fshr)(x, y, n) if let Some(reduced) = reduce(h, n, width) => op(x, y, #reduced);
    rotate_masked: (op: rotl | rotr)(x, and(n, #m))
        if width.is_power_of_two() && m.trailing_ones() >= width.ilog2() => op(x, n);
    rotate_twice: (op: rotl | rotr)((inner: rotl | rotr)(x, #a), #b)
        => op(x, #((b + if inner == op { a } else { width - a }) % width));
    rotate_back:  (op: rotl | rotr)((inner: rotl | rotr)(x, n), n) if inner != op => x;
}

/// Whether masking with `width - 1` reduces modulo `width`, and makes `k` zero.
fn is_whole_turns(k: &Int, width: u32) -> bool {
    width.is_power_of_two() && (k & i128::from(width - 1)).is_zero()
}

/// A constant amount of at least `width`, modulo `width`.
fn reduce(h: &CombinerHelper<'_>, amount: Reg, width: u32) -> Option<Int> {
    let amount = h.function().constant(amount).filter(|amount| amount.saturating_u32() >= width)?;
    amount.urem(&Int::new(amount.width(), width.into()))
}
