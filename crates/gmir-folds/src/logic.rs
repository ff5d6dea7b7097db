//! And, or and exclusive or. What follows from the values of single bits is in `demanded_bits`.

use crate::extend::pays_to_narrow;
use crate::operands::{has, is_constant, pays_to_skip};
use gmir_combine::{CombinerHelper, rules};
use gmir_ir::opcodes::*;
use gmir_ir::{Int, Opcode, Reg};

rules! {
    pub(crate) Logic;

    and_zero:     and(_, #0) => #0;
    and_all_ones: and(x, #-1) => x;
    or_zero:      (or | xor)(x, #0) => x;
    or_all_ones:  or(_, #-1) => #-1;
    logic_self:   (and | or)(x, x) => x;
    xor_self:     xor(x, x) => #0;
    and_not_self: and(x, not(x)) => #0;
    or_not_self:  (or | xor)(x, not(x)) => #-1;

    /// (x & a) & b = x & (a & b)
    and_constants: and(inner @ and(x, #a), #b) if pays_to_skip(h, inner, G_AND, &(a & b)) => and(x, #(a & b));
    or_constants:  or(inner @ or(x, #a), #b) if pays_to_skip(h, inner, G_OR, &(a | b)) => or(x, #(a | b));
    xor_constants: xor(inner @ xor(x, #a), #b) if a == b || pays_to_skip(h, inner, G_XOR, &(a ^ b))
        => xor(x, #(a ^ b));

    logic_repeats: (op: and | or)(inner @ op(x, _), x) => inner;
    xor_cancels:   xor(xor(x, y), y) => x;
    and_absorbs:   and(or(x, _), x) => x;
    or_absorbs:    or(and(x, _), x) => x;
    /// Where x decides the result, it does not matter what its complement is combined with.
    and_absorbs_not: and(or(not(x), y), x) => and(x, y);
    or_absorbs_not:  or(and(not(x), y), x) => or(x, y);
    /// The bits set in either value are those set in one and those set in both.
    or_without_and: (xor | sub)(or(x, y), and(x, y)) => xor(x, y);
    xor_with_and:   (or | xor | add)(xor(x, y), and(x, y)) => or(x, y);

    /// !(x & y) = !x | !y
    de_morgan: not(one_use (op: and | or)(x, y)) if is_free_to_invert(h, x) && is_free_to_invert(h, y)
        => {dual(op)}(not(x), not(y));
    logic_of_nots: (op: and | or)(one_use not(x), one_use not(y))
        if !(is_free_to_invert(h, x) && is_free_to_invert(h, y)) => not({dual(op)}(x, y));
    xor_of_nots:   xor(not(x), not(y)) => xor(x, y);
    /// !x = -1 - x
    not_of_add: not(one_use add(x, #c)) => sub(#(!c), x);
    not_of_sub: not(one_use sub(#c, x)) => add(x, #(!c));

    /// What treats all bits alike can be done once, after the logic.
    logic_of_extensions: (op: and | or | xor)(one_use (extend: zext | sext | anyext)(x: T), one_use extend(y: T))
        if has(h, op, T) => extend(op(x, y));
    logic_of_truncs: (op: and | or | xor)(one_use trunc(x: T), one_use trunc(y: T))
        if T.element_bits() <= h.function().data_model().pointer_bits && has(h, op, T) && !pays_to_narrow(h, x, y, ty)
        => trunc(op(x, y));
    logic_of_shifts:
        (op: and | or | xor)(one_use (shift: shl | lshr | ashr | rotl | rotr)(x, n), one_use shift(y, n))
        => shift(op(x, y), n);
    logic_of_reversals: (op: and | or | xor)(one_use (reverse: bswap | bitreverse)(x), one_use reverse(y))
        => reverse(op(x, y));
    logic_of_ands: (op: and | or | xor)(one_use and(x, z), one_use and(y, z)) => and(op(x, y), z);
    logic_of_ors:  (op: and | or)(one_use or(x, z), one_use or(y, z)) => or(op(x, y), z);
    /// Two masks become one, if neither value has bits that only the other's mask lets through.
    merge_masks: (op: or | xor)(one_use and(x, #a), one_use and(y, #b))
        if is_clear(h, x, &(b & !a)) && is_clear(h, y, &(a & !b)) => and(op(x, y), #(a | b));
}

fn dual(opcode: Opcode) -> Opcode {
    if opcode == G_AND { G_OR } else { G_AND }
}

fn is_clear(h: &CombinerHelper<'_>, reg: Reg, bits: &Int) -> bool {
    bits.is_subset_of(h.known_bits(reg).zeros())
}

/// Whether another rule makes `not(reg)` at no cost.
fn is_free_to_invert(h: &CombinerHelper<'_>, reg: Reg) -> bool {
    let function = h.function();
    match function.def(reg).map(|def| (function.opcode(def), function.inputs(def))) {
        Some((G_ICMP | G_FCMP, _)) => h.has_one_use(reg) && h.ty(reg).element_bits() == 1,
        Some((G_XOR, &[_, mask])) => function.constant(mask).is_some_and(Int::is_all_ones),
        _ => is_constant(h, reg),
    }
}
