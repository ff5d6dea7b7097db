//! The cheapest expression of up to two operations that agrees with another on many inputs.

use crate::collect::Expression;
use crate::inputs;
use crate::term::{AMOUNT, BOOLEAN, Class, Op, Term, is_shift};
use gmir_ir::opcodes::*;
use gmir_ir::{IntPredicate, Opcode};
use hashbrown::{HashMap, HashSet};

/// Every candidate is tried on this many inputs, and one that passes on all.
const FEW: usize = 24;
const ALL: usize = 1000;

const BINARY: [Opcode; 16] = [
    G_ADD, G_SUB, G_AND, G_OR, G_XOR, G_SHL, G_LSHR, G_ASHR, G_ROTL, G_MUL, G_SMIN, G_SMAX, G_UMIN, G_UMAX,
    G_UDIV, G_UREM,
];

/// An expression that a larger may be made of.
struct Part {
    term: Term,
    cost: u32,
    values: [u64; FEW],
}

struct Search<'a> {
    expression: &'a Expression,
    inputs: Vec<Vec<u64>>,
    wanted: [u64; FEW],
    seen: HashSet<(Class, [u64; FEW])>,
    /// What is kept for the next round, if there is one.
    made: Option<Vec<Part>>,
    best: Option<Term>,
    /// The cost to beat.
    limit: u32,
}

/// `refuting` are inputs on which earlier finds were wrong.
pub(crate) fn cheaper(expression: &Expression, refuting: &[Vec<u64>]) -> Option<Term> {
    let (Expression { term, instance, .. }, derived) = (expression, expression.derived_constants());
    let mut inputs = [refuting.into(), inputs::draw(expression, instance, &derived, ALL)].concat();
    inputs.retain(|input| term.value(instance, input).is_some());
    // The first few should show as many different results as they can.
    let mut counts = HashMap::new();
    inputs.sort_by_cached_key(|input| {
        *counts.entry(term.value(instance, input)).and_modify(|count| *count += 1).or_insert(0u32)
    });
    let values = |term: &Term| {
        let values: Option<Vec<u64>> =
            inputs.get(..FEW)?.iter().map(|input| term.value(instance, input)).collect();
        values?.try_into().ok()
    };

    let old_parts =
        term.parts().into_iter().skip(1).filter(|part| !part.is_constant()).map(Term::without_flags);
    let mut leaves = Vec::from_iter(
        derived
            .into_iter()
            .chain(old_parts)
            .filter_map(|term| Some(Part { cost: term.cost(instance), values: values(&term)?, term })),
    );
    leaves.sort_by_key(|leaf| leaf.cost);
    let (wanted, limit, mut seen) = (values(term)?, term.cost(instance), HashSet::new());
    leaves.retain(|leaf| seen.insert((leaf.term.class, leaf.values)));
    let mut search = Search { expression, inputs, wanted, seen, made: Some(Vec::new()), best: None, limit };
    for leaf in leaves.iter().filter(|leaf| leaf.term.class == term.class && leaf.values == wanted) {
        search.consider(leaf.term.clone(), leaf.cost);
    }
    search.extend(&leaves, &leaves);
    let made = search.made.take().unwrap_or_default();
    search.extend(&made, &leaves);
    search.best
}

impl Search<'_> {
    fn consider(&mut self, term: Term, cost: u32) {
        if cost < self.limit
            && inputs::agree(&self.expression.term, &term, &self.expression.instance, &self.inputs)
        {
            (self.best, self.limit) = (Some(term), cost);
        }
    }

    /// Tries each operation on one of `firsts` that is no constant, and on any of `others`.
    fn extend(&mut self, firsts: &[Part], others: &[Part]) {
        let widths = &self.expression.instance.widths;
        for x in firsts.iter().filter(|x| !x.term.is_constant()) {
            let class = x.term.class;
            for to in (BOOLEAN..widths.len()).filter(|&to| to != class) {
                let casts = if widths[to] < widths[class] { &[G_TRUNC][..] } else { &[G_ZEXT, G_SEXT] };
                casts.iter().for_each(|&cast| self.apply(Op::new(cast), to, &[x]));
            }
            self.apply(Op::new(G_ABS), class, &[x]);
            if x.cost + Op::new(G_ADD).cost(class, false) >= self.limit {
                continue;
            }
            for y in others {
                self.combine(x, y);
                if class == BOOLEAN && y.term.class > BOOLEAN && self.is_wanted(y.term.class) {
                    let arms = others.iter().filter(|z| z.term.class == y.term.class);
                    arms.for_each(|z| self.apply(Op::new(G_SELECT), z.term.class, &[x, y, z]));
                }
            }
        }
    }

    fn is_wanted(&self, class: Class) -> bool {
        self.made.is_some() || class == self.expression.term.class
    }

    fn combine(&mut self, x: &Part, y: &Part) {
        let (class, is_amount) = (x.term.class, y.term.class == AMOUNT);
        if y.term.class != class && !is_amount {
            return;
        }
        let opcodes = &BINARY[..if class == BOOLEAN { 5 } else { BINARY.len() }];
        for &opcode in opcodes.iter().skip(if class == BOOLEAN { 2 } else { 0 }) {
            if if is_shift(opcode) { is_amount || !y.term.is_constant() } else { !is_amount } {
                self.apply(Op::new(opcode), class, &[x, y]);
            }
            if (opcode == G_SUB || is_shift(opcode)) && !is_amount {
                self.apply(Op::new(opcode), class, &[y, x]);
            }
        }
        if !is_amount && class != BOOLEAN {
            IntPredicate::ALL
                .iter()
                .for_each(|&predicate| self.apply(Op::compare(predicate), BOOLEAN, &[x, y]));
        }
    }

    #[inline]
    fn apply(&mut self, op: Op, class: Class, operands: &[&Part]) {
        let (last, widths) = (operands[operands.len() - 1], &self.expression.instance.widths);
        let cost = op.cost(class, last.term.is_constant() && last.values[0] != 0)
            + operands.iter().map(|operand| operand.cost).sum::<u32>();
        if cost >= self.limit || !self.is_wanted(class) {
            return;
        }
        let (width, from) = (widths[class], widths[operands[0].term.class]);
        let value = |lane: usize| match operands {
            [condition, if_true, _] => {
                Some(if condition.values[lane] == 1 { if_true } else { last }.values[lane])
            }
            _ => op.apply(width, from, operands[0].values[lane], last.values[lane]),
        };
        let term = || Term::op(class, op, operands.iter().map(|operand| operand.term.clone()));
        if class == self.expression.term.class && (0..FEW).all(|lane| value(lane) == Some(self.wanted[lane]))
        {
            self.consider(term(), cost);
        }
        if let Some(made) = &mut self.made
            && cost + Op::new(G_TRUNC).cost(class, false) < self.limit
            && op.opcode != G_SELECT
            && (0..FEW).all(|lane| value(lane).is_some())
            && let values = std::array::from_fn(|lane| value(lane).unwrap_or(0))
            && self.seen.insert((class, values))
        {
            made.push(Part { term: term(), cost, values });
        }
    }
}
