//! Comparisons that the machine lacks: through those that it has, or else through integers.

use super::fields::Float;
use crate::table::{Query, Step};
use crate::{Expander, Expansion, Operation, Refusal};
use core::cmp::Ordering;
use gmir_ir::opcodes::{G_AND, G_FCMP, G_OR};
use gmir_ir::{Attr, FloatPredicate, IntPredicate, Llt, Reg};
use smallvec::SmallVec;

/// One of the machine's comparisons, used to test some predicate.
#[derive(Clone, Copy)]
struct Test {
    native: FloatPredicate,
    is_swapped: bool,
    is_inverted: bool,
}

impl Test {
    /// The outcomes for which it holds, a bit each.
    fn outcomes(self) -> u8 {
        let predicate = if self.is_swapped { self.native.swapped() } else { self.native };
        (if self.is_inverted { predicate.inverse() } else { predicate }) as u8
    }

    fn build(self, x: &mut Expander<'_>, ty: Llt, [lhs, rhs]: [Reg; 2]) -> Reg {
        let (lhs, rhs) = if self.is_swapped { (rhs, lhs) } else { (lhs, rhs) };
        let holds = x.boolean(ty).fcmp(self.native, lhs, rhs);
        if self.is_inverted { x.xor(holds, true) } else { holds }
    }
}

/// Every test that takes one comparison, the cheaper first.
fn tests(x: &Expander<'_>, op: &Operation) -> SmallVec<[Test; 64]> {
    let mut query = Query::new(G_FCMP, op.types);
    let mut tests = SmallVec::new();
    for &native in FloatPredicate::ALL {
        query.float_predicate = Some(native);
        if !matches!(x.table().step(&query), Step::Lower | Step::Unsupported) {
            let ways = [(false, false), (true, false), (false, true), (true, true)];
            tests.extend(ways.map(|(is_swapped, is_inverted)| Test { native, is_swapped, is_inverted }));
        }
    }
    tests.sort_unstable_by_key(|test: &Test| (test.is_inverted, test.is_swapped, test.native as u8));
    tests
}

pub(super) fn compare(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    use FloatPredicate::{False, Oeq, Ord, True, Une, Uno};
    let Attr::FloatPredicate(predicate) = op.attr else { return x.inapplicable() };
    if matches!(predicate, False | True) {
        return Ok(x.constant(op.ty(), predicate == True).into());
    }
    let (ty, inputs, tests) = (op.ty(), op.inputs(), tests(x, op));
    let test_for = |wanted: FloatPredicate| tests.iter().find(|test| test.outcomes() == wanted as u8);
    if let Some(test) = test_for(predicate) {
        return Ok(test.build(x, ty, inputs).into());
    }

    // Only a NaN differs from itself.
    let (reflexive, join) = if predicate == Ord { (Oeq, G_AND) } else { (Une, G_OR) };
    if let (Ord | Uno, Some(test)) = (predicate, test_for(reflexive)) {
        let answers = inputs.map(|input| test.build(x, ty, [input; 2]));
        return Ok(x.apply(join, ty, &answers).into());
    }

    for pair in tests.iter().flat_map(|&first| tests.iter().map(move |&second| [first, second])) {
        let [first, second] = pair.map(Test::outcomes);
        let joins = [(G_OR, first | second), (G_AND, first & second)];
        if let Some((join, _)) = joins.into_iter().find(|join| join.1 == predicate as u8) {
            let answers = pair.map(|test| test.build(x, ty, inputs));
            return Ok(x.apply(join, ty, &answers).into());
        }
    }
    let holds = compare_bits(x, predicate, inputs)?;
    Ok(x.resize_boolean(ty, holds).into())
}

/// Compares in integers. `predicate` is neither always nor never true.
pub(super) fn compare_bits(
    x: &mut Expander<'_>,
    predicate: FloatPredicate,
    [lhs, rhs]: [Reg; 2],
) -> Result<Reg, Refusal> {
    let floats = [Float::read(x, lhs)?, Float::read(x, rhs)?];
    let [lhs_is_nan, rhs_is_nan] = floats.map(|float| float.is_nan(x));
    let is_unordered = x.or(lhs_is_nan, rhs_is_nan);
    let ordered = if predicate.holds_when_unordered() { predicate.inverse() } else { predicate };
    let mut holds = x.not(is_unordered);

    let orderings = [Ordering::Less, Ordering::Equal, Ordering::Greater];
    let agrees = |test: &&IntPredicate| {
        (test.is_signed() || test.is_equality())
            && orderings.iter().all(|&ordering| test.holds_for(ordering) == ordered.holds_for(ordering))
    };
    if let Some(&test) = IntPredicate::ALL.iter().find(agrees) {
        // In two's complement the two zeros become one.
        let [lhs, rhs] = floats.map(|float| {
            let sign = x.sign_mask(float.bits);
            let flipped = x.xor(float.magnitude, sign);
            x.sub(flipped, sign)
        });
        let passes = x.icmp(test, lhs, rhs);
        holds = x.and(holds, passes);
    }
    Ok(if ordered == predicate { holds } else { x.not(holds) })
}
