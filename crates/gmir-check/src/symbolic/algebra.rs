//! What a solver that works bit by bit cannot see about wide products and quotients.

use super::{Graph, Node};
use gmir_ir::Int;
use gmir_ir::domain::DomainBits;
use gmir_ir::domain::{Bits, Domain, Primitive, Term};
use hashbrown::HashMap;
use std::collections::BTreeMap;

const MAX_MONOMIALS: usize = 64;
const MAX_DEGREE: usize = 8;

/// The coefficient of each sorted product of terms. None is zero.
type Polynomial = BTreeMap<Vec<Term>, Int>;

fn is_hard(node: &Node) -> bool {
    use Primitive::*;
    matches!(node, Node::Apply(Mul | UMulHigh | SMulHigh | UDiv | URem | SDiv | SRem, _))
}

/// Whether `formula` multiplies or divides.
pub(crate) fn is_nonlinear(graph: &Graph, formula: Term) -> bool {
    graph.cone(&[formula]).iter().any(|(_, node)| is_hard(node))
}

/// An equal formula, in which equations of like polynomials are settled, and products and quotients show their
/// easy cases.
pub(crate) fn simplified(graph: &Graph, formula: Term) -> Term {
    let pair = |node: &Node| match *node {
        Node::Apply(primitive, ref operands) if operands.len() == 2 => {
            Some((primitive, operands[0], operands[1]))
        }
        _ => None,
    };
    let mut expanded = HashMap::new();
    let settled = graph.rewrite(&[formula], |_, node| {
        let (_, x, y) = pair(node).filter(|found| found.0 == Primitive::Equal)?;
        (expand(graph, x, &mut expanded) == expand(graph, y, &mut expanded)).then_some(Term::TRUE)
    });
    graph.rewrite(&settled, |_, node| {
        let (primitive, x, y) = pair(node).filter(|_| is_hard(node))?;
        by_cases(graph, primitive, graph.bits(x), graph.bits(y)).map(Bits::term)
    })[0]
}

/// A formula that has a solution if `formula` has, in which each product and quotient is any value at all.
pub(crate) fn abstracted(graph: &Graph, formula: Term) -> Term {
    graph.rewrite(&[formula], |term, node| is_hard(node).then(|| graph.variable(term.width())))[0]
}

fn by_cases<'g>(graph: &'g Graph, primitive: Primitive, x: Bits<'g>, y: Bits<'g>) -> Option<Bits<'g>> {
    use Primitive::*;
    let (zero, one) = (x.number(0), x.number(1));
    let unsigned = |primitive| by_cases(graph, primitive, x, y);
    let narrow = |wide: Bits<'g>| match graph.node(wide.term()) {
        Node::Apply(ZeroExtend, inner) => Some(graph.bits(inner[0])),
        _ => None,
    };
    // A divisor of half the range or more goes into the dividend once at most.
    let is_once = || y.is_negative() | x.equals(y);
    let is_power = || !y.is(0) & (y & (y - 1)).is(0);
    let are_natural = || !x.is_negative() & !y.is_negative();
    Some(match (primitive, narrow(x).zip(narrow(y)).filter(|(x, y)| x.width() == y.width())) {
        (UDiv, Some((a, b))) => b.is(0).select(!zero, by_cases(graph, UDiv, a, b)?.zext_or_trunc(x.width())),
        (URem, Some((a, b))) => by_cases(graph, URem, a, b)?.zext_or_trunc(x.width()),
        (UDiv, _) => x.ult(y).select(
            zero,
            (is_once() & !y.is(0)).select(one, is_power().select(x.lshr(y.trailing_zeros()), x.udiv(y))),
        ),
        (URem, _) => x.ult(y).select(x, is_once().select(x - y, is_power().select(x & (y - 1), x.urem(y)))),
        (SDiv, _) => {
            let by_itself = x.equals(y).select(one, (x.is(0)).select(zero, y.is(-1).select(-x, x.sdiv(y))));
            let by_minimum = y.equals(y.constant(Int::signed_min(y.width()))) & x.differs(y);
            are_natural().select(unsigned(UDiv)?, by_minimum.select(zero, by_itself))
        }
        (SRem, _) => {
            are_natural().select(unsigned(URem)?, (x.equals(y) | x.is(0) | y.is(-1)).select(zero, x.srem(y)))
        }
        (Mul | UMulHigh | SMulHigh, _) => {
            let power = graph.value(y.term()).filter(|power| power.is_power_of_two())?;
            let (count, rest) =
                (x.number(power.trailing_zeros()), x.number(x.width() - power.trailing_zeros()));
            match primitive {
                Mul => x.shift_left(count),
                UMulHigh => x.lshr(rest),
                _ => (!power.is_negative()).then(|| x.ashr(rest))?,
            }
        }
        _ => return None,
    })
}

/// `term` as a polynomial in terms that are no sums or products.
fn expand(graph: &Graph, term: Term, expanded: &mut HashMap<Term, Polynomial>) -> Polynomial {
    if let Some(known) = expanded.get(&term) {
        return known.clone();
    }
    let (width, one) = (term.width(), Int::one(term.width()));
    let constant = |value: Int| sum([(Vec::new(), value)]);
    let mut of = |operand| expand(graph, operand, expanded);
    let negated = |polynomial: Polynomial| polynomial.into_iter().map(|(factors, scale)| (factors, -scale));
    let polynomial = match graph.node(term) {
        Node::Constant(value) => Some(constant(value)),
        Node::Apply(primitive, operands) => match (primitive, &operands[..]) {
            (Primitive::Add, &[x, y]) => Some(sum(of(x).into_iter().chain(of(y)))),
            (Primitive::Sub, &[x, y]) => Some(sum(of(x).into_iter().chain(negated(of(y))))),
            (Primitive::Not, &[x]) => Some(sum(negated(of(x)).chain(constant(Int::all_ones(width))))),
            (Primitive::Mul, &[x, y]) => Some(product(&of(x), &of(y))),
            (Primitive::URem, &[x, y]) => {
                Some(of((graph.bits(x) - graph.bits(x).udiv(graph.bits(y)) * graph.bits(y)).term()))
            }
            (Primitive::Shl, &[x, amount]) if x != graph.constant(one.clone()) => {
                Some(product(&of(x), &of(graph.bits(x).number(1).shift_left(graph.bits(amount)).term())))
            }
            _ => None,
        },
        _ => None,
    };
    let is_small = |found: &Polynomial| {
        found.len() <= MAX_MONOMIALS && found.keys().all(|factors| factors.len() <= MAX_DEGREE)
    };
    let polynomial = polynomial.filter(is_small).unwrap_or_else(|| sum([(vec![term], one)]));
    expanded.insert(term, polynomial.clone());
    polynomial
}

fn sum(monomials: impl IntoIterator<Item = (Vec<Term>, Int)>) -> Polynomial {
    let mut total = Polynomial::new();
    for (factors, scale) in monomials {
        total.entry(factors).and_modify(|so_far| *so_far = &*so_far + &scale).or_insert(scale);
    }
    total.retain(|_, scale| !scale.is_zero());
    total
}

fn product(first: &Polynomial, second: &Polynomial) -> Polynomial {
    let pairs = first.iter().flat_map(|left| second.iter().map(move |right| (left, right)));
    sum(pairs.map(|((left, left_scale), (right, right_scale))| {
        let mut factors = [&left[..], right].concat();
        factors.sort_unstable();
        (factors, left_scale * right_scale)
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_and_quotients_keep_their_values() {
        use Primitive::*;
        for primitive in [UDiv, URem, SDiv, SRem, Mul, UMulHigh, SMulHigh] {
            for (width, wider) in [(1, 1), (2, 2), (4, 4), (3, 5)] {
                let graph = Graph::new();
                let variables = [graph.variable(width), graph.variable(width)];
                let term = graph.apply(
                    primitive,
                    wider,
                    &variables.map(|x| graph.bits(x).zext_or_trunc(wider).term()),
                );
                for values in (0..1 << (2 * width))
                    .map(|all| [all, all >> width].map(|x| graph.constant(Int::new(width, x))))
                {
                    let by_constant = graph.substitute(term, &variables[1..], &values[1..]);
                    let forms = [term, simplified(&graph, term), simplified(&graph, by_constant)];
                    let [exact, simple, simpler] =
                        forms.map(|form| graph.value(graph.substitute(form, &variables, &values)));
                    assert!(
                        exact.is_some() && exact == simple && exact == simpler,
                        "{primitive:?} at {width} bits"
                    );
                }
            }
        }
    }

    #[test]
    fn only_like_polynomials_are_equal() {
        let graph = Graph::new();
        let [x, y, n] = [(); 3].map(|()| graph.bits(graph.variable(64)));
        let holds = |lhs: Bits, rhs: Bits| simplified(&graph, lhs.equals(rhs).term()) == Term::TRUE;
        assert!(
            holds((x + y) * (x - y), x * x - y * y)
                && holds(x.shift_left(n) * !y, (-x - x * y).shift_left(n))
        );
        assert!(!holds((x + y) * (x + y), x * x + y * y) && !holds(x.shift_left(n), x * n));
    }
}
