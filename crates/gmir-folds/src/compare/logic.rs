//! Logic on the results of comparisons.

use super::predicate_with;
use crate::interval::{Interval, Overlap};
use crate::operands::{has, sign_test};
use core::cmp::Ordering::{Equal, Greater, Less};
use gmir_combine::{CombinerHelper, rules};
use gmir_ir::IntPredicate::{self, Eq, Ne, Sge, Slt, Uge, Ugt, Ule, Ult};
use gmir_ir::opcodes::*;
use gmir_ir::{FloatPredicate, Int, Opcode, Reg};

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
    logic_of_bounds: (op: and | or)(one_use icmp(p, x: int, #a), one_use icmp(q, y: int, #b)): s1
        => call merge_bounds(op, (p, x, a), (q, y, b));
    /// What is not negative and below such a limit is below it as unsigned.
    logic_of_sign_and_limit: (op: and | or)(one_use icmp(p, x, #c), one_use icmp(q: slt | sle | sgt | sge, x, n))
        if sign_test(p, c) == Some(op == G_OR) && q.holds_for(Less) == (op == G_AND) && h.is_non_negative(n)
        => icmp(q.unsigned(), x, n);
    xor_of_sign_tests: xor(one_use icmp(p, x: T, #a), one_use icmp(q, y: T, #b)): s1
        if let Some(first) = sign_test(p, a) && let Some(second) = sign_test(q, b)
        => icmp(if first == second { Slt } else { Sge }, xor(x, y), #0);

    equal_signs: icmp(r: eq | ne, one_use icmp(p, x: T, #a): s1, one_use icmp(q, y: T, #b)): s1
        if let Some(first) = sign_test(p, a) && let Some(second) = sign_test(q, b)
        => icmp(if (first == second) == (r == Ne) { Slt } else { Sge }, xor(x, y), #0);
    /// Two bounds merge across another condition.
    gather_bounds: (op: and | or)(one_use op(one_use icmp(p, x: int, #a), other), one_use icmp(q, x, #b)): s1
        => call merge_bounds_beside(op, (p, x, a), (q, x, b), other);

    /// Tests of some bits of one value become one test of them all.
    logic_of_masks: (op: and | or)(one_use icmp(p: eq | ne, one_use and(x, #m), #a), one_use icmp(q: eq | ne, one_use and(x, #n), #b))
        if let Some(first) = demanded_bits(op, p, m, a) && let Some(second) = demanded_bits(op, q, n, b)
        && ((&first ^ &second) & m & n).is_zero()
        => icmp(if op == G_AND { Eq } else { Ne }, and(x, #(m | n)), #(first | second));
    logic_of_mask_and_bound: (op: and | or)(one_use icmp(p: eq | ne, one_use and(x, #m), #a), one_use icmp(q, x, #b))
        if let Some(first) = demanded_bits(op, p, m, a) && let Some((n, second)) = high_bits(if op == G_AND { q } else { q.inverse() }, b)
        && (m & &n).is_zero() => icmp(if op == G_AND { Eq } else { Ne }, and(x, #(m | &n)), #(first | second));
    logic_of_subsets: (op: and | or)(one_use icmp(p: eq | ne, one_use and(x, y), y), one_use icmp(p, one_use and(x, z), z))
        if (p == Eq) == (op == G_AND) => icmp(p, and(x, both @ or(y, z)), both);
    logic_of_fields:
        (op: and | or)(one_use icmp(p: eq | ne, one_use trunc(x): N, one_use trunc(y)), one_use icmp(p, one_use and(d @ xor(x, y), #m), #0))
        if (p == Eq) == (op == G_AND) => icmp(p, and(d, #(m | Int::low_bits(m.width(), N.element_bits()))), #0);

    /// Nothing is below zero, and zero less one is above all.
    logic_of_zero_and_limit: (op: and | or)(one_use icmp(p: eq | ne, y, #0), one_use icmp(q: ult | uge, x: int, y)): s1
        if (p == Eq) == (op == G_OR) && (q == Ult) == (op == G_OR) => icmp(if op == G_OR { Uge } else { Ult }, add(y, #-1), x);
    limit_implies_non_zero: (op: and | or)(icmp(p: eq | ne, y, #0), limit @ icmp(q: ult | uge, _, y))
        if (p == Ne) == (op == G_AND) && (q == Ult) == (op == G_AND) => limit;
    limit_excludes_zero: (op: and | or)(icmp(p: eq | ne, y, #0), icmp(q: ult | uge, _, y))
        if (p == Eq) == (op == G_AND) && (q == Ult) == (op == G_AND) => #(op == G_OR);
    /// Only for a power of two do the bits that a decrement changes exceed what is left.
    logic_of_one_bit: (op: and | or)(one_use icmp(p: eq | ne, x, #0), one_use icmp(q: eq | ne, one_use and(x, less @ add(x, #-1)), #0)): s1
        if p != q && (p == Ne) == (op == G_AND) => icmp(if op == G_AND { Ugt } else { Ule }, xor(x, less), less);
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
    predicate_with(outcomes(opcode, p, q)?, p.is_signed() || q.is_signed())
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
        Ult if c.is_power_of_two() => false,
        Ule if (c + 1).is_power_of_two() => false,
        _ => sign_test(p, c)?,
    };
    Some(if wants_set { G_AND } else { G_OR })
}

/// What the bits under `mask` must be for an and to hold, or for an or to fail.
fn demanded_bits(logic: Opcode, p: IntPredicate, mask: &Int, c: &Int) -> Option<Int> {
    let is_equal = (p == Eq) == (logic == G_AND);
    (c.is_subset_of(mask) && (is_equal || mask.is_power_of_two()))
        .then(|| if is_equal { c.clone() } else { c ^ mask })
}

/// The mask and its value, if a comparison with `c` only tests the high bits.
fn high_bits(p: IntPredicate, c: &Int) -> Option<(Int, Int)> {
    let (zero, sign) = (Int::zero(c.width()), Int::signed_min(c.width()));
    match sign_test(p, c) {
        Some(is_set) => Some((sign.clone(), if is_set { sign } else { zero })),
        None if p == Ult && c.is_power_of_two() => Some((-c, zero)),
        None => (p == Ule && (c + 1).is_power_of_two()).then(|| (!c, zero)),
    }
}

/// A comparison of a value with a constant.
type Bound<'a> = (IntPredicate, Reg, &'a Int);

/// The value that a bound is about, under an offset or a mask of high bits, and those of its values that pass.
fn accepted(h: &CombinerHelper<'_>, (p, reg, c): Bound<'_>, looks_through: bool) -> Option<(Reg, Interval)> {
    let function = h.function();
    let parts = function.def(reg).filter(|_| looks_through).and_then(|def| match *function.inputs(def) {
        [base, constant] => Some((function.opcode(def), base, function.constant(constant)?)),
        _ => None,
    });
    match parts {
        Some((G_ADD, base, offset)) => Some((base, Interval::satisfying(p, c)?.minus(offset))),
        Some((G_AND, base, mask)) if p.is_equality() && (-mask).is_power_of_two() && c.is_subset_of(mask) => {
            let run = Interval::between(c.clone(), c | !mask)?;
            Some((base, if p == Eq { run } else { run.complement() }))
        }
        _ => Some((reg, Interval::satisfying(p, c)?)),
    }
}

fn merge_bounds(
    h: &mut CombinerHelper<'_>,
    logic: Opcode,
    first: Bound<'_>,
    second: Bound<'_>,
) -> Option<Reg> {
    // An or fails just where both its comparisons do.
    let is_and = logic == G_AND;
    let read = |(p, reg, c): Bound<'_>, looks_through| {
        accepted(h, (if is_and { p } else { p.inverse() }, reg, c), looks_through)
    };
    let mut readings = [(true, true), (true, false), (false, true), (false, false)].into_iter();
    let ((x, first), (_, second)) = readings.find_map(|ways| {
        read(first, ways.0).zip(read(second, ways.1)).filter(|(one, other)| one.0 == other.0)
    })?;
    match first.overlap(&second) {
        Overlap::Empty => {
            let ty = h.ty(x).with_element_bits(1);
            Some(h.constant(ty, !is_and))
        }
        Overlap::One(both) => Some(both.test(h, x, is_and)),
        // As with the two cases of a letter.
        Overlap::Two => {
            let (lower, bit) = first.complement().twin(&second.complement())?;
            let either = h.and(x, !bit);
            Some(lower.test(h, either, !is_and))
        }
    }
}

fn merge_bounds_beside(
    h: &mut CombinerHelper<'_>,
    logic: Opcode,
    first: Bound<'_>,
    second: Bound<'_>,
    other: Reg,
) -> Option<Reg> {
    let merged = merge_bounds(h, logic, first, second)?;
    Some(if logic == G_AND { h.and(merged, other) } else { h.or(merged, other) })
}
