//! Terms that only move bits about. Two of those are compared far more quickly here than by a solver.

use super::{Graph, Node};
use gmir_ir::domain::{Primitive, Term};
use hashbrown::HashMap;

/// Where one bit of a term comes from.
#[derive(Clone, Copy, PartialEq)]
enum Wire {
    Fixed(bool),
    Of(Term, u32),
}

/// An equal formula, in which each equation between terms that are wired alike is settled.
pub(crate) fn simplified(graph: &Graph, formula: Term) -> Term {
    let mut wired = HashMap::new();
    graph.rewrite(&[formula], |_, node| match node {
        Node::Apply(Primitive::Equal, sides) => {
            (wires(graph, sides[0], &mut wired) == wires(graph, sides[1], &mut wired)).then_some(Term::TRUE)
        }
        _ => None,
    })[0]
}

fn wires(graph: &Graph, term: Term, wired: &mut HashMap<Term, Vec<Wire>>) -> Vec<Wire> {
    if let Some(known) = wired.get(&term) {
        return known.clone();
    }
    let found = follow(graph, term, wired)
        .unwrap_or_else(|| (0..term.width()).map(|bit| Wire::Of(term, bit)).collect());
    wired.insert(term, found.clone());
    found
}

fn follow(graph: &Graph, term: Term, wired: &mut HashMap<Term, Vec<Wire>>) -> Option<Vec<Wire>> {
    use Primitive::*;
    let (primitive, operands) = match graph.node(term) {
        Node::Constant(value) => {
            return Some((0..term.width()).map(|bit| Wire::Fixed(value.bit(bit))).collect());
        }
        Node::Apply(primitive, operands) => (primitive, operands),
        _ => return None,
    };
    let (width, zero) = (term.width() as usize, Wire::Fixed(false));
    let amount = || Some((graph.value(operands[1])?.saturating_u32() as usize).min(width));
    let mut of = |position: usize| wires(graph, operands[position], wired);
    let padded = |mut low: Vec<Wire>, fill| {
        low.resize(width, fill);
        low
    };
    Some(match primitive {
        Shl => padded([vec![zero; amount()?], of(0)].concat(), zero),
        LShr | ZeroExtend => padded(of(0).split_off(if primitive == LShr { amount()? } else { 0 }), zero),
        AShr | SignExtend => {
            let (count, mut all) = (if primitive == AShr { amount()? } else { 0 }, of(0));
            let sign = *all.last()?;
            padded(all.split_off(count), sign)
        }
        Extract(offset) => padded(of(0).split_off(offset as usize), zero),
        Concat => [of(0), of(1)].concat(),
        And | Or => {
            let neutral = Wire::Fixed(primitive == And);
            let join = |pair| match pair {
                (only, other) | (other, only) if other == neutral || other == only => Some(only),
                (fixed @ Wire::Fixed(_), _) | (_, fixed @ Wire::Fixed(_)) => Some(fixed),
                _ => None,
            };
            of(0).into_iter().zip(of(1)).map(join).collect::<Option<_>>()?
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use gmir_ir::Int;
    use gmir_ir::domain::Domain;
    use gmir_ir::domain::DomainBits;

    #[test]
    fn two_moves_are_found_equal_just_if_they_are() {
        let graph = Graph::new();
        let x = graph.bits(graph.variable(4));
        let mut moves = vec![x];
        for _ in 0..2 {
            for (y, n) in moves.clone().into_iter().flat_map(|y| [1, 3, 4].map(|n| (y, x.number(n)))) {
                let rotated = y.shift_left(n) | y.lshr(x.number(4) - n);
                moves.extend([
                    y.shift_left(n),
                    y.lshr(n),
                    y.ashr(n),
                    y & n,
                    rotated,
                    y.extract(1, 2).sext_or_trunc(4),
                ]);
            }
            moves.sort_by_key(|bits| bits.term());
            moves.dedup_by_key(|bits| bits.term());
        }
        let values = |term| {
            Vec::from_iter(
                (0..16)
                    .map(|value| graph.substitute(term, &[x.term()], &[graph.constant(Int::new(4, value))])),
            )
        };
        let tables: Vec<_> = moves.iter().map(|&bits| (bits, values(bits.term()))).collect();
        for ((first, first_values), (second, second_values)) in
            tables.iter().flat_map(|first| tables.iter().step_by(5).map(move |second| (first, second)))
        {
            let is_settled = graph.scoped(|| simplified(&graph, first.equals(*second).term()) == Term::TRUE);
            assert_eq!(is_settled, first_values == second_values);
        }
    }
}
