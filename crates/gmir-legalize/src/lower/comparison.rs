//! Integer comparisons by predicates that a machine lacks.

use crate::table::{Query, Step};
use crate::{Expander, Expansion, Operation};
use gmir_ir::{Attr, Int, IntPredicate};

/// Finds a legal predicate that gives the answer once the inputs are exchanged or have their signs flipped, or
/// the result is inverted.
pub(super) fn by_another_predicate(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let Attr::IntPredicate(wanted) = op.attr else { return x.inapplicable() };
    let is_legal = |&predicate: &IntPredicate| {
        let mut query = Query::new(op.opcode, op.types);
        query.int_predicate = Some(predicate);
        x.table().step(&query) == Step::Legal
    };
    let candidates = IntPredicate::ALL.iter().copied().filter(is_legal).flat_map(|legal| {
        [(false, false), (false, true), (true, false), (true, true)].into_iter().filter_map(
            move |(inverts, swaps)| {
                let meant = if inverts { legal.inverse() } else { legal };
                let meant = if swaps { meant.swapped() } else { meant };
                (meant.unsigned() == wanted.unsigned()).then_some((meant != wanted, inverts, swaps, legal))
            },
        )
    });
    let Some((flips_signs, inverts, swaps, predicate)) =
        candidates.min_by_key(|found| (found.0, found.1, found.2))
    else {
        return x.inapplicable();
    };

    let sign = Int::signed_min(op.types[1].element_bits());
    let [lhs, rhs] = op.inputs().map(|input| if flips_signs { x.xor(input, &sign) } else { input });
    let (lhs, rhs) = if swaps { (rhs, lhs) } else { (lhs, rhs) };
    let holds = x.boolean(op.ty()).icmp(predicate, lhs, rhs);
    Ok(if inverts { x.xor(holds, true) } else { holds }.into())
}
