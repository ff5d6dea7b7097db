//! The cheapest expression of up to three operations that agrees with another on many inputs.

use crate::collect::Expression;
use crate::inputs;
use crate::op::{AMOUNT, BOOLEAN, Class, Op, is_shift, mask};
use crate::term::Term;
use gmir_ir::opcodes::*;
use gmir_ir::{IntPredicate, Opcode};
use hashbrown::{HashMap, HashSet};

/// Every candidate is tried on this many inputs, and one that passes on all.
const FEW: usize = 24;
const ALL: usize = 1000;
/// The cheapest parts that are tried in pairs.
const MAX_JOINED: usize = 48;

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
    meaning: &'a Term,
    /// Each after the result that it must give.
    inputs: Vec<(u64, Vec<u64>)>,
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
    let (term, instance, derived) =
        (&expression.meaning(), &expression.instance, expression.derived_constants());
    let further = expression.further_constants(&derived);
    let drawn = [(&derived, ALL), (&further, further.len())]
        .map(|(near, count)| inputs::draw(expression, instance, near, count));
    let inputs = inputs::most_varied_first(term, instance, [refuting.into(), drawn.concat()].concat());
    let values = |term: &Term| {
        let values: Option<Vec<u64>> =
            inputs.get(..FEW)?.iter().map(|(_, input)| term.value(instance, input)).collect();
        values?.try_into().ok()
    };

    let part = |term: Term| Some(Part { cost: term.cost(instance), values: values(&term)?, term });
    let old_parts = term.parts().into_iter().filter(|part| !part.is_constant()).map(Term::without_flags);
    let mut leaves = Vec::from_iter(derived.into_iter().chain(old_parts).filter_map(part));
    leaves.sort_by_key(|leaf| leaf.cost);
    let (wanted, limit, mut seen) = (values(term)?, expression.term.cost(instance), HashSet::new());
    leaves.retain(|leaf| seen.insert((leaf.term.class, leaf.values)));
    let further = further
        .into_iter()
        .filter_map(|term| Some(Part { cost: 0, values: [term.value(instance, &[])?; FEW], term }));
    let further = Vec::from_iter(further.filter(|leaf| seen.insert((leaf.term.class, leaf.values))));
    let mut search =
        Search { expression, meaning: term, inputs, wanted, seen, made: Some(Vec::new()), best: None, limit };
    for leaf in leaves.iter().filter(|leaf| leaf.term.class == term.class && leaf.values == wanted) {
        search.consider(leaf.term.clone(), leaf.cost);
    }
    search.extend(&leaves, &leaves);
    let made = search.made.take().unwrap_or_default();
    search.extend(&made, &leaves);
    search.end_with_constant(leaves.iter().chain(&made), &further);
    search.join(&made);
    search.best
}

impl Search<'_> {
    fn consider(&mut self, term: Term, cost: u32) {
        let is_wrong =
            |(wanted, input): &(u64, Vec<u64>)| term.value(&self.expression.instance, input) != Some(*wanted);
        match self.inputs.iter().skip(FEW).position(is_wrong) {
            // What has refuted one near miss is likely to refute the next.
            Some(position) => self.inputs[FEW..=FEW + position].rotate_right(1),
            None if cost < self.limit => (self.best, self.limit) = (Some(term), cost),
            None => {}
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
            if widths[class].is_multiple_of(16) {
                self.apply(Op::new(G_BSWAP), class, &[x]);
            }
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

    /// There are too many of `constants` to try everywhere, so they come last, after what is like the expression.
    fn end_with_constant<'p>(&mut self, parts: impl Iterator<Item = &'p Part>, constants: &[Part]) {
        let (meaning, class) = (self.meaning, self.meaning.class);
        let last = match class {
            BOOLEAN => Vec::from_iter(IntPredicate::ALL.iter().copied().map(Op::compare)),
            _ => [G_ADD, G_AND, G_OR, G_XOR].map(Op::new).into(),
        };
        let is_alike =
            |x: &&Part| x.term.opcode().map_or(!x.term.is_constant(), |opcode| meaning.has_any(&[opcode]));
        for x in parts.filter(is_alike).filter(|x| class == BOOLEAN || x.term.class == class) {
            for constant in constants.iter().filter(|constant| constant.term.class == x.term.class) {
                last.iter().for_each(|&op| self.apply(op, class, &[x, constant]));
            }
        }
    }

    /// Tries an operation on two of `parts`. What the result must be leaves few that can be one of them.
    fn join(&mut self, parts: &[Part]) {
        let (class, wanted) = (self.meaning.class, self.wanted);
        let mut parts = Vec::from_iter(
            parts.iter().filter(|part| part.term.class == class && 2 * part.cost < self.limit),
        );
        parts.sort_by_key(|part| part.cost);
        for (opcode, absorbs) in [(G_AND, (|x, y| x & y) as fn(u64, u64) -> u64), (G_OR, |x, y| x | y)] {
            let fits =
                |part: &&&Part| (0..FEW).all(|lane| absorbs(part.values[lane], wanted[lane]) == wanted[lane]);
            let fitting = Vec::from_iter(parts.iter().filter(fits).take(MAX_JOINED));
            for (position, x) in fitting.iter().enumerate() {
                fitting[..position].iter().for_each(|y| self.apply(Op::new(opcode), class, &[y, x]));
            }
        }
        let by_values = HashMap::<_, _>::from_iter(parts.iter().map(|&part| (part.values, part)));
        let all = mask(self.expression.instance.widths[class]);
        let inverses = [
            (G_XOR, (|x, y| x ^ y) as fn(u64, u64) -> u64),
            (G_ADD, u64::wrapping_sub),
            (G_SUB, u64::wrapping_add),
        ];
        for (y, (opcode, undo)) in parts.iter().flat_map(|y| inverses.map(|inverse| (y, inverse))) {
            let needed: [u64; FEW] = std::array::from_fn(|lane| undo(wanted[lane], y.values[lane]) & all);
            by_values.get(&needed).into_iter().for_each(|x| self.apply(Op::new(opcode), class, &[x, y]));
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
        if is_amount && class != BOOLEAN {
            self.apply(Op::new(G_SEXT_INREG), class, &[x, y]);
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
