//! Saturating sums, distances and means, and the selects and clamps that spell them.

use crate::interval::Interval;
use crate::operands::{has, has_instruction};
use gmir_combine::rules;
use gmir_ir::Int;
use gmir_ir::opcodes::*;

rules! {
    pub(crate) Saturate;

    #[either_arm]
    select_of_excess: select(one_use icmp(ugt | uge, x, y), one_use sub(x, y), #0)
        if h.profitability().has_operation(G_USUBSAT, ty) && has(h, G_UMAX, ty)
        => sub(umax(x, y), y);
    #[either_arm]
    select_of_constant_excess: select(one_use icmp(p, x, #c), one_use add(x, #k), #0)
        if Interval::satisfying(p, c).is_some_and(|kept| kept.is_above(&-k)) && has(h, G_UMAX, ty)
        => add(umax(x, #(-k)), #k);
    max_to_usubsat: sub(one_use umax(x, y), y) if has_instruction(h, G_USUBSAT, ty) => usubsat(x, y);
    min_to_usubsat: sub(x, one_use umin(x, y)) if has_instruction(h, G_USUBSAT, ty) => usubsat(x, y);
    clamp_to_usubsat: add(one_use umax(x, #c), #k) if *k == -c && has_instruction(h, G_USUBSAT, ty) => usubsat(x, #c);

    #[either_arm]
    select_of_carry: select(one_use icmp(ult, s @ add(x, y), x), #-1, s) if has_instruction(h, G_UADDSAT, ty)
        => uaddsat(x, y);
    #[either_arm]
    select_of_constant_carry: select(one_use icmp(p, x, #c), #-1, one_use add(x, #k))
        if Interval::satisfying(p, c).is_some_and(|full| full.is_above(&!k)) && has(h, G_UMIN, ty)
        => add(umin(x, #(!k)), #k);
    min_to_uaddsat: add(one_use umin(x, not(y)), y) if has_instruction(h, G_UADDSAT, ty) => uaddsat(x, y);
    clamp_to_uaddsat: add(one_use umin(x, #c), #k) if *k == !c && has_instruction(h, G_UADDSAT, ty) => uaddsat(x, #k);
    mask_to_uaddsat: or(s @ add(x, y), one_use sext(icmp(ult, s, x))) if has_instruction(h, G_UADDSAT, ty) => uaddsat(x, y);

    /// The exact result, in a wider type, is clamped to the narrow one.
    wide_to_uaddsat: trunc(one_use umin(one_use add(zext(x: T), zext(y: T)), #most)): T
        if *most == Int::low_bits(most.width(), width) && has_instruction(h, G_UADDSAT, ty) => uaddsat(x, y);
    wide_to_usubsat: trunc(one_use smax(one_use sub(zext(x: T), zext(y: T)), #0)): T
        if has_instruction(h, G_USUBSAT, ty) => usubsat(x, y);
    wide_to_signed_saturation:
        trunc(one_use (outer: smin | smax)(one_use (inner: smin | smax)(one_use (op: add | sub)(sext(x: T), sext(y: T)), #a), #b)): T
        if inner != outer && *a == !b && *(if outer == G_SMIN { b } else { a }) == Int::low_bits(a.width(), width - 1)
        && let saturating = if op == G_ADD { G_SADDSAT } else { G_SSUBSAT } && has_instruction(h, saturating, ty)
        => {saturating}(x, y);

    #[either_arm]
    select_to_distance: select(one_use icmp(p: ugt | uge | sgt | sge, x, y), one_use sub(x, y), one_use sub(y, x))
        if let distance = if p.is_signed() { G_ABDS } else { G_ABDU } && has_instruction(h, distance, ty)
        => {distance}(x, y);
    signed_extremes_to_distance: sub(one_use smax(x, y), one_use smin(x, y)) if has_instruction(h, G_ABDS, ty) => abds(x, y);
    unsigned_extremes_to_distance: sub(one_use umax(x, y), one_use umin(x, y)) if has_instruction(h, G_ABDU, ty)
        => abdu(x, y);
    /// The bits that both have, and half of the others.
    floor_of_mean: add(one_use and(x, y), one_use lshr(one_use xor(x, y), #1)) if has_instruction(h, G_UAVGFLOOR, ty)
        => uavgfloor(x, y);
    ceiling_of_mean: sub(one_use or(x, y), one_use lshr(one_use xor(x, y), #1)) if has_instruction(h, G_UAVGCEIL, ty)
        => uavgceil(x, y);
}
