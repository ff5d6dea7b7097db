//! Comparisons of two values that have something in common.

use super::{compare_by_outcomes, predicate_with};
use crate::min_max::selects_first;
use crate::operands::{has_instruction, is_constant};
use core::cmp::Ordering::{Equal, Greater, Less};
use gmir_combine::{CombinerHelper, rules};
use gmir_ir::IntPredicate::{self, Eq, Uge, Ugt, Ule, Ult};
use gmir_ir::opcodes::*;
use gmir_ir::{InsertPoint, Inst, Int, Opcode, Reg};

rules! {
    pub(crate) CompareRelated;

    /// What is done to both sides without wrapping keeps their order.
    compare_signed_sums: icmp(p: slt | sle | sgt | sge, one_use (op: add | sub)[nsw](x, z), one_use op[nsw](y, z))
        => icmp(p, x, y);
    compare_unsigned_sums: icmp(p: ult | ule | ugt | uge, one_use (op: add | sub)[nuw](x, z), one_use op[nuw](y, z))
        => icmp(p, x, y);
    compare_signed_subtrahends: icmp(p: slt | sle | sgt | sge, one_use sub[nsw](z, x), one_use sub[nsw](z, y))
        => icmp(p, y, x);
    compare_signed_shls: icmp(p, one_use shl[nsw](x, n), one_use shl[nsw](y, n)) => icmp(p, x, y);
    compare_unsigned_shls: icmp(p: eq | ne | ult | ule | ugt | uge, one_use shl[nuw](x, n), one_use shl[nuw](y, n))
        => icmp(p, x, y);
    compare_exact_shrs: icmp(p, one_use (op: lshr | ashr)[exact](x, n), one_use op[exact](y, n))
        if op == G_ASHR || !p.is_signed() => icmp(p, x, y);
    compare_signed_products: icmp(p: eq | ne | slt | sle | sgt | sge, one_use mul[nsw](x, #k), one_use mul[nsw](y, #k))
        if !k.is_zero() => icmp(if k.is_negative() { p.swapped() } else { p }, x, y);
    compare_unsigned_products: icmp(p: eq | ne | ult | ule | ugt | uge, one_use mul[nuw](x, #k), one_use mul[nuw](y, #k))
        if !k.is_zero() => icmp(p, x, y);
    compare_flipped_signs: icmp(p, one_use xor(x, #k), one_use xor(y, #k)) if k.is_signed_min()
        && let Some(q) = predicate_with([Less, Equal, Greater].map(|order| p.holds_for(order)), !p.is_signed())
        => icmp(q, x, y);

    /// Two offsets become one.
    equal_offsets: icmp(p: eq | ne, one_use add(x, #a), one_use add(y, #b)) => icmp(p, add(x, #(a - b)), y);
    compare_signed_offsets: icmp(p: slt | sle | sgt | sge, one_use add[nsw](x, #a), one_use add[nsw](y, #b))
        if !b.is_negative() && b.signed_cmp(a).is_lt() => icmp(p, add[nsw](x, #(a - b)), y);

    /// What can be undone keeps values apart.
    equal_odd_products: icmp(p: eq | ne, one_use mul(x, #k), one_use mul(y, #k)) if k.bit(0) => icmp(p, x, y);
    equal_reversals: icmp(p: eq | ne, one_use (op: bswap | bitreverse)(x), one_use op(y)) => icmp(p, x, y);
    equal_rotations: icmp(p: eq | ne, one_use (op: rotl | rotr)(x, n), one_use op(y, n)) => icmp(p, x, y);
    /// Two values agree in some bits if their difference has none of them.
    equal_high_parts: icmp(p: eq | ne, one_use (op: lshr | ashr)(x: T, #n), one_use op(y, #n))
        if let limit = Int::one(T.element_bits()).shl(n) && h.profitability().is_cheap_immediate(G_ICMP, &limit)
        => icmp(if p == Eq { Ult } else { Uge }, xor(x, y), #limit);
    equal_fields: icmp(p: eq | ne, one_use trunc(one_use lshr(x: T, #n)): N, one_use trunc(one_use lshr(y: T, #n)))
        => icmp(p, and(xor(x, y), #Int::low_bits(T.element_bits(), N.element_bits()).shl(n)), #0);
    equal_to_low_bits: icmp(p: eq | ne, one_use and(x, #m), x) if (m + 1).is_power_of_two()
        => icmp(if p == Eq { Ule } else { Ugt }, x, #m);

    /// A sum stands to one of its terms as the other does to zero.
    signed_sum_to_term: icmp(p: slt | sle | sgt | sge, (op: add | sub)[nsw](x, y), x)
        => icmp(if op == G_SUB { p.swapped() } else { p }, y, #0);
    unsigned_sum_to_term: icmp(p: ult | ule | ugt | uge, (op: add | sub)[nuw](x, y), x)
        => icmp(if op == G_SUB { p.swapped() } else { p }, y, #0);
    /// A step of one only decides whether equal values pass.
    signed_step: icmp(p: slt | sle | sgt | sge, one_use add[nsw](x, #c), y) if c.width() > 1 && (c.is_one() || c.is_all_ones())
        && p.holds_for(Equal) == (p.holds_for(Less) == c.is_one()) && !is_constant(h, y)
        && let Some(q) = predicate_with([p.holds_for(Less), !p.holds_for(Equal), p.holds_for(Greater)], true) => icmp(q, x, y);
    unsigned_step: icmp(p: ule | ugt, one_use add[nuw](x, #1), y) if !is_constant(h, y) => icmp(if p == Ule { Ult } else { Uge }, x, y);
    /// Otherwise it is less just where it wraps.
    wrapped_difference: icmp(p: ugt | ule, one_use sub(x, y), x) => icmp(p, y, x);
    wrapped_offset: icmp(p: ult | ule | ugt | uge, one_use add(x, #c), x) if !c.is_zero()
        => icmp(if p.holds_for(Less) { Ugt } else { Ule }, x, #(!c));

    never_above_operand: icmp(p: ule | ugt, (and | lshr | udiv | urem | usubsat)(x, _), x) => #(p == Ule);
    never_below_operand: icmp(p: uge | ult, (or | uaddsat)(x, _), x) => #(p == Uge);
    part_to_whole: icmp(p: ule | ugt, (and | umin)(x, _), (or | umax)(x, _)) => #(p == Ule);
    signed_min_to_max: icmp(p: sle | sgt, smin(x, _), smax(x, _)) => #p.holds_for(Less);
    equal_extremes: icmp(p: eq | ne, (low: smin | umin)(x, y), (high: smax | umax)(x, y))
        if selects_first(low).swapped() == selects_first(high) => icmp(p, x, y);
    equal_to_shifted: icmp(p: eq | ne, lshr(x, #n), x) if n > 0 => icmp(p, x, #0);
    remainder_to_divisor: icmp(p: eq | ne | ult | ule | ugt | uge, urem(_, y), y) => #p.holds_for(Less);
    min_max_to_operand: icmp(p, one_use (op: smin | smax | umin | umax)(x, y), x): s1
        if p.is_equality() || p.is_signed() == selects_first(op).is_signed() => call compare_extreme(op, p, x, y);

    /// The machine's own test for overflow comes with the operation.
    carry_of_sum: icmp(ult, s @ add(x: T, y), x): s1 if has_instruction(h, G_UADDO, T) && !is_constant(h, y)
        && !is_only_tested(h, root) => call with_overflow(G_UADDO, s, x, y);
    overflow_of_sum: icmp(slt, one_use and(one_use xor(s @ add(x: T, y), x), one_use xor(s, y)), #0): s1
        if has_instruction(h, G_SADDO, T) => call with_overflow(G_SADDO, s, x, y);
    overflow_of_product: icmp(ne, one_use udiv(s @ mul(x: T, y), x), y): s1
        if has_instruction(h, G_UMULO, T) => call with_overflow(G_UMULO, s, x, y);
}

fn compare_extreme(h: &mut CombinerHelper<'_>, opcode: Opcode, p: IntPredicate, x: Reg, y: Reg) -> Reg {
    let keeps_x = selects_first(opcode);
    let outcomes = [Less, Equal, Greater]
        .map(|order| p.holds_for(if keeps_x.holds_for(order) { Equal } else { order.reverse() }));
    compare_by_outcomes(h, outcomes, keeps_x.is_signed(), x, y)
}

/// A branch takes a comparison's outcome from the flags, and an overflow from a register.
fn is_only_tested(h: &CombinerHelper<'_>, comparison: Inst) -> bool {
    let function = h.function();
    let mut users = function.users(function.results(comparison)[0]);
    users.next().is_some_and(|user| matches!(function.opcode(user), G_BRCOND | G_TRAP_IF | G_SELECT))
}

/// Has `opcode` compute `result` too, and gives the overflow.
fn with_overflow(h: &mut CombinerHelper<'_>, opcode: Opcode, result: Reg, x: Reg, y: Reg) -> Option<Reg> {
    let def = h.function().def(result)?;
    h.set_insert_point(InsertPoint::Before(def));
    let (value, overflow) = match opcode {
        G_UADDO => h.uaddo(x, y),
        G_SADDO => h.saddo(x, y),
        _ => h.umulo(x, y),
    };
    h.replace(result, value).then_some(overflow)
}
