//! Logic on the results of comparisons.

mod interval;

use crate::operands::{has, sign_test};
use core::cmp::Ordering::{Equal, Greater, Less};
use gmir_combine::{CombinerHelper, rules};
use gmir_ir::IntPredicate::{self, Eq};
use gmir_ir::opcodes::*;
use gmir_ir::{FloatPredicate, Int, Opcode, Reg};
use interval::{Interval, Overlap};

rules! {
    pub(crate) CompareLogic;

    #[wide_booleans]
    not_of_icmp: xor(one_use icmp(p, x, y), #true) => icmp(p.inverse(), x, y);
    #[wide_booleans]
    not_of_fcmp: xor(one_use fcmp[fast?](p, x, y), #true) => fcmp[fast?](p.inverse(), x, y);
    not_of_zext: xor(one_use zext(b: s1), #1) => zext(not(b));
    not_of_sext: not(one_use sext(b: s1)) => sext(not(b));

    /// A predicate is the set of orderings for which it holds, and logic on sets gives a set.
    #[wide_booleans]
    logic_of_icmps: (op: and | or | xor)(one_use icmp(p, x, y), one_use icmp(q, x, y))
        if let Some(merged) = merge_int_predicates(op, p, q) => icmp(merged, x, y);
    #[wide_booleans]
    logic_of_opposite_icmps: (op: and | or | xor)(icmp(p, x, y), icmp(q, x, y))
        if let Some(holds) = constant_outcome(op, p, q) => #holds;
    #[wide_booleans]
    logic_of_fcmps: (op: and | or | xor)(one_use fcmp(p, x, y), one_use fcmp(q, x, y))
        if let Some(merged) = merge_float_predicates(op, p, q) => fcmp(merged, x, y);

    /// Two tests of the same bits, as in x = 0 and y = 0, become one test of x | y or of x & y.
    #[wide_booleans]
    logic_of_bit_tests: (op: and | or)(one_use icmp(p, x: T, #c), one_use icmp(p, y: T, #c))
        if let Some(join) = joins_tests(op, p, c) && has(h, join, T)
        => icmp(p, {join}(x, y), #c);

    /// Two bounds on one value become one, as in x >= 48 and x <= 57, which is x - 48 < 10.
    logic_of_bounds: (op: and | or)(one_use icmp(p, x: T, #a), one_use icmp(q, y: T, #b)): s1
        if T.element().is_scalar() => call merge_bounds(op, (p, x, a), (q, y, b));
}

fn apply(opcode: Opcode, lhs: bool, rhs: bool) -> bool {
    match opcode {
        G_AND => lhs & rhs,
        G_OR => lhs | rhs,
        _ => lhs ^ rhs,
    }
}

/// Whether the logic holds for each ordering, unless the predicates order values differently.
fn outcomes(opcode: Opcode, p: IntPredicate, q: IntPredicate) -> Option<[bool; 3]> {
    let are_alike = p.is_equality() || q.is_equality() || p.is_signed() == q.is_signed();
    are_alike
        .then(|| [Less, Equal, Greater].map(|order| apply(opcode, p.holds_for(order), q.holds_for(order))))
}

fn constant_outcome(opcode: Opcode, p: IntPredicate, q: IntPredicate) -> Option<bool> {
    outcomes(opcode, p, q)
        .and_then(|[less, equal, greater]| (less == equal && less == greater).then_some(less))
}

fn merge_int_predicates(opcode: Opcode, p: IntPredicate, q: IntPredicate) -> Option<IntPredicate> {
    let (wanted, is_signed) = (outcomes(opcode, p, q)?, p.is_signed() || q.is_signed());
    IntPredicate::ALL.iter().copied().find(|merged| {
        (merged.is_equality() || merged.is_signed() == is_signed)
            && [Less, Equal, Greater].map(|order| merged.holds_for(order)) == wanted
    })
}

fn merge_float_predicates(opcode: Opcode, p: FloatPredicate, q: FloatPredicate) -> Option<FloatPredicate> {
    let outcomes = |p: FloatPredicate| {
        [p.holds_for(Less), p.holds_for(Equal), p.holds_for(Greater), p.holds_when_unordered()]
    };
    let wanted = core::array::from_fn(|case| apply(opcode, outcomes(p)[case], outcomes(q)[case]));
    FloatPredicate::ALL.iter().copied().find(|&merged| outcomes(merged) == wanted)
}

/// The opcode that joins two values so that one comparison with `c` gives the `logic` of comparing each.
fn joins_tests(logic: Opcode, p: IntPredicate, c: &Int) -> Option<Opcode> {
    // An or is the complement of an and of the opposite tests.
    let p = if logic == G_AND { p } else { p.inverse() };
    let wants_set = match p {
        Eq if c.is_zero() || c.is_all_ones() => !c.is_zero(),
        IntPredicate::Ult if c.is_power_of_two() => false,
        IntPredicate::Ule if (c + 1).is_power_of_two() => false,
        _ => sign_test(p, c)?,
    };
    Some(if wants_set { G_AND } else { G_OR })
}

/// A comparison of a value with a constant.
type Bound<'a> = (IntPredicate, Reg, &'a Int);

fn merge_bounds(
    h: &mut CombinerHelper<'_>,
    logic: Opcode,
    first: Bound<'_>,
    second: Bound<'_>,
) -> Option<Reg> {
    let (function, is_and) = (h.function(), logic == G_AND);
    let without_offset = |reg| match function.inputs(function.def_if(reg, G_ADD)?) {
        &[base, offset] => Some((base, function.constant(offset)?)),
        _ => None,
    };
    let base = |(_, reg, _): Bound<'_>| without_offset(reg).map_or(reg, |(base, _)| base);
    let x = Some(base(first)).filter(|&x| x == base(second))?;
    // An or fails just where both its comparisons do.
    let for_and = |p: IntPredicate| if is_and { p } else { p.inverse() };
    let interval = |(p, reg, c): Bound<'_>| {
        let interval = Interval::satisfying(for_and(p), c)?;
        Some(without_offset(reg).map_or_else(|| interval.clone(), |(_, offset)| interval.minus(offset)))
    };
    match interval(first)?.overlap(&interval(second)?) {
        Overlap::Empty => {
            let ty = h.ty(x).with_element_bits(1);
            Some(h.constant(ty, !is_and))
        }
        Overlap::One(both) => {
            let (offset, p, limit) = both.as_comparison();
            let moved = if offset.is_zero() { x } else { h.add(x, offset) };
            Some(h.icmp(for_and(p), moved, limit))
        }
        Overlap::Two => None,
    }
}
