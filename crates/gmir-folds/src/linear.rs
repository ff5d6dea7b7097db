//! Sums of multiples of bitwise functions, such as `(x | y) - (x ^ y)` or `9 * x - 4 * x`, in their cheapest form.
//!
//! Such an expression treats each bit alike. So over three values it is fixed by eight weights, one for each way in which
//! their bits may be set, and two expressions are equal just if their weights are.

mod formulas;

use crate::operands::{has, log2};
use crate::routine::{Routine, require};
use formulas::{FORMULAS, Formula, LEAVES, Table};
use gmir_builder::Request;
use gmir_combine::{CombinerHelper, Filter, Sampler, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Function, Inst, Int, Opcode, Reg, TypeClass};
use smallvec::SmallVec;

const DEPTH: u32 = 4;
/// The cost of a product, where that of any other instruction is one.
const PRODUCT: u32 = 3;

const BITWISE: Filter = Filter::OneOf(&[G_AND, G_OR, G_XOR]);
const LINEAR: Filter = Filter::OneOf(&[G_AND, G_OR, G_XOR, G_ADD, G_SUB, G_MUL, G_SHL]);

pub(crate) const SIMPLEST_LINEAR_FORM: Routine = Routine {
    name: "simplest_linear_form",
    shapes: &[
        Shape::new(G_AND).input(0, BITWISE),
        Shape::new(G_AND).input(1, BITWISE),
        Shape::new(G_OR).input(0, BITWISE),
        Shape::new(G_OR).input(1, BITWISE),
        Shape::new(G_XOR).input(0, LINEAR),
        Shape::new(G_XOR).input(1, BITWISE),
        Shape::new(G_ADD).input(0, LINEAR),
        Shape::new(G_ADD).input(1, LINEAR),
        Shape::new(G_SUB).input(0, LINEAR),
        Shape::new(G_SUB).input(1, LINEAR),
    ],
    combine: simplest_linear_form,
    instance: |s| {
        let ty = s.any_type(TypeClass::Int);
        let (count, is_bitwise) = (1 + s.below(4) as usize, s.below(3) == 0);
        let leaves = [(); 4].map(|()| s.any_value(ty));
        let result = any_expression(s, &leaves[..count], is_bitwise, 3);
        s.observe(result);
    },
};

/// What an instruction is within such an expression.
enum Node<'a> {
    Constant(&'a Int),
    Not(Reg),
    Logic(Opcode, Reg, Reg),
    Sum(Opcode, Reg, Reg),
    Scaled(Opcode, Reg, &'a Int),
    Leaf,
}

impl<'a> Node<'a> {
    /// Below logic there may be only more logic.
    #[inline]
    fn of(function: &'a Function, reg: Reg, is_bitwise: bool, depth: u32) -> Self {
        let opcode = function.def_opcode(reg);
        if !is_bitwise && let Some(constant) = function.constant(reg) {
            return Self::Constant(constant);
        }
        let is_wanted = matches!(opcode, G_AND | G_OR | G_XOR)
            || !is_bitwise && matches!(opcode, G_ADD | G_SUB | G_MUL | G_SHL);
        let Some(&[lhs, rhs]) =
            function.def(reg).filter(|_| is_wanted && depth > 0).map(|def| function.inputs(def))
        else {
            return Self::Leaf;
        };
        match (opcode, function.constant(rhs)) {
            (G_XOR, Some(mask)) if mask.is_all_ones() => Self::Not(lhs),
            (G_ADD | G_SUB, _) => Self::Sum(opcode, lhs, rhs),
            (G_SHL, Some(amount)) if amount.saturating_u32() >= function.ty(reg).element_bits() => Self::Leaf,
            (G_MUL | G_SHL, Some(factor)) => Self::Scaled(opcode, lhs, factor),
            (G_AND | G_OR | G_XOR, None) => Self::Logic(opcode, lhs, rhs),
            _ => Self::Leaf,
        }
    }
}

/// A first look at an expression, which is enough to turn nearly all away.
#[derive(Default)]
struct Survey {
    leaves: SmallVec<[Reg; LEAVES.len()]>,
    /// Whether a leaf comes twice or something is inverted. The other rules see to the rest.
    is_promising: bool,
    /// The cost of the instructions that would go with the root.
    cost: u32,
}

impl Survey {
    fn take(
        &mut self,
        h: &CombinerHelper<'_>,
        reg: Reg,
        is_bitwise: bool,
        depth: u32,
        dies: bool,
    ) -> Option<()> {
        let node = Node::of(h.function(), reg, is_bitwise, depth);
        let (cost, inputs, is_bitwise) = match node {
            Node::Constant(_) => return Some(()),
            Node::Leaf if self.leaves.contains(&reg) => {
                self.is_promising = true;
                return Some(());
            }
            Node::Leaf => {
                require(self.leaves.len() < LEAVES.len() && h.function().def_opcode(reg) != G_IMPLICIT_DEF)?;
                self.leaves.push(reg);
                return Some(());
            }
            Node::Not(x) => (1, [Some(x), None], is_bitwise),
            Node::Logic(_, x, y) => (1, [Some(x), Some(y)], true),
            Node::Sum(_, x, y) => (1, [Some(x), Some(y)], false),
            Node::Scaled(opcode, x, _) => (if opcode == G_MUL { PRODUCT } else { 1 }, [Some(x), None], false),
        };
        let dies = dies && (depth == DEPTH || h.has_one_use(reg));
        self.cost += cost * u32::from(dies);
        self.is_promising |= matches!(node, Node::Not(_));
        inputs.into_iter().flatten().try_for_each(|input| self.take(h, input, is_bitwise, depth - 1, dies))
    }

    /// The truth table of a bitwise expression.
    fn table(&self, function: &Function, reg: Reg, depth: u32) -> Table {
        let table = |input| self.table(function, input, depth - 1);
        match Node::of(function, reg, true, depth) {
            Node::Not(x) => !table(x),
            Node::Logic(opcode, x, y) => formulas::apply(opcode, table(x), table(y)),
            _ => self.leaf_table(reg),
        }
    }

    fn leaf_table(&self, reg: Reg) -> Table {
        self.leaves.iter().zip(LEAVES).find_map(|(&leaf, table)| (leaf == reg).then_some(table)).unwrap_or(0)
    }

    /// Adds `factor` times the weights of `reg` to `weights`. A constant is its negation times all ones.
    fn weigh(&self, function: &Function, reg: Reg, depth: u32, factor: &Int, weights: &mut Weights) {
        let mut add = |table: Table, weight: &Int| {
            (0..ROWS)
                .filter(|row| table >> row & 1 == 1)
                .for_each(|row| weights[row] = &weights[row] + weight);
        };
        match Node::of(function, reg, false, depth) {
            Node::Constant(constant) => add(Table::MAX, &-(constant * factor)),
            Node::Leaf => add(self.leaf_table(reg), factor),
            Node::Logic(..) => add(self.table(function, reg, depth), factor),
            Node::Not(x) => {
                add(Table::MAX, factor);
                self.weigh(function, x, depth - 1, &-factor, weights);
            }
            Node::Sum(opcode, x, y) => {
                self.weigh(function, x, depth - 1, factor, weights);
                self.weigh(
                    function,
                    y,
                    depth - 1,
                    &if opcode == G_SUB { -factor } else { factor.clone() },
                    weights,
                );
            }
            Node::Scaled(opcode, x, by) => {
                let factor = if opcode == G_SHL { factor.shl(by.saturating_u32()) } else { factor * by };
                self.weigh(function, x, depth - 1, &factor, weights);
            }
        }
    }
}

const ROWS: usize = Table::BITS as usize;
type Weights = [Int; ROWS];

/// A constant, and multiples of bitwise functions.
struct Form {
    constant: Int,
    terms: SmallVec<[(Int, Table); LEAVES.len()]>,
}

/// Whether a multiple is better subtracted, and the factor that is then left.
fn signed(factor: &Int) -> (bool, Int) {
    let is_subtracted = !factor.is_power_of_two() && (-factor).is_power_of_two();
    (is_subtracted, if is_subtracted { -factor } else { factor.clone() })
}

impl Form {
    /// A multiple of each leaf, if the weights allow that.
    fn of_leaves(weights: &Weights) -> Option<Self> {
        let factor = |leaf: usize| &weights[1 << leaf] - &weights[0];
        let terms =
            (0..LEAVES.len()).map(|leaf| (factor(leaf), LEAVES[leaf])).filter(|term| !term.0.is_zero());
        let form = Self { constant: -&weights[0], terms: terms.collect() };
        let weight = |row: usize| {
            form.terms
                .iter()
                .filter(|term| term.1 >> row & 1 == 1)
                .fold(weights[0].clone(), |sum, term| sum + &term.0)
        };
        (0..ROWS).all(|row| weight(row) == weights[row]).then_some(form)
    }

    /// A multiple of the one function that is clear where the weight is `base`, if there is only one other weight.
    fn of_one_function(weights: &Weights, base: &Int) -> Option<Self> {
        let other = weights.iter().find(|&weight| weight != base)?;
        let table = (0..ROWS).filter(|&row| weights[row] == *other).map(|row| 1 << row).sum();
        let terms = SmallVec::from_elem((other - base, table), 1);
        weights
            .iter()
            .all(|weight| weight == base || weight == other)
            .then(|| Self { constant: -base, terms })
    }

    fn cost(&self) -> u32 {
        let term = |(factor, table): &(Int, Table)| {
            let factor = signed(factor).1;
            let scaling = if factor.is_one() {
                0
            } else if factor.is_power_of_two() {
                1
            } else {
                PRODUCT
            };
            scaling + u32::from(FORMULAS[usize::from(*table)].1) + 1
        };
        // A first term that is added needs nothing to be added to.
        let is_first_free = self.constant.is_zero() && self.terms.iter().any(|term| !signed(&term.0).0);
        self.terms.iter().map(term).sum::<u32>() - u32::from(is_first_free)
    }

    fn build(mut self, h: &mut CombinerHelper<'_>, leaves: &[Reg], like: Reg) -> Option<Reg> {
        let ty = h.ty(like);
        self.terms.sort_by_key(|term| signed(&term.0).0);
        let starts_with_constant = self.terms.first().is_none_or(|term| signed(&term.0).0);
        let mut sum = starts_with_constant.then(|| h.constant(ty, &self.constant));
        for (factor, table) in &self.terms {
            let ((is_subtracted, factor), value) = (signed(factor), build_formula(h, leaves, *table)?);
            let term = match log2(&factor) {
                Some(0) => value,
                Some(amount) => h.shl(value, amount),
                None => has(h, G_MUL, ty).then(|| h.mul(value, factor))?,
            };
            sum =
                Some(sum.map_or(term, |sum| if is_subtracted { h.sub(sum, term) } else { h.add(sum, term) }));
        }
        sum.map(|sum| {
            if starts_with_constant || self.constant.is_zero() { sum } else { h.add(sum, &self.constant) }
        })
    }
}

fn build_formula(h: &mut CombinerHelper<'_>, leaves: &[Reg], table: Table) -> Option<Reg> {
    Some(match FORMULAS[usize::from(table)].0? {
        Formula::Leaf(leaf) => *leaves.get(leaf)?,
        Formula::Not(x) => build_formula(h, leaves, x).map(|x| h.not(x))?,
        Formula::Logic(opcode, x, y) => {
            let inputs = [build_formula(h, leaves, x)?, build_formula(h, leaves, y)?];
            let ty = h.ty(inputs[0]);
            h.build(Request::new(opcode, &[ty], &inputs))[0]
        }
    })
}

fn simplest_linear_form(h: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let (function, mut survey) = (h.function(), Survey::default());
    let (result, ty) = (function.results(root)[0], h.ty(function.results(root)[0]));
    // Adding a constant can only complete a negation.
    let &[lhs, rhs] = function.inputs(root) else { return None };
    require(
        function.def_opcode(rhs) != G_CONSTANT
            || matches!(function.def_opcode(lhs), G_ADD | G_SUB | G_XOR)
            || function.opcode(root) == G_XOR,
    )?;
    survey.take(h, result, false, DEPTH, true)?;
    require(survey.is_promising && ty.element_bits() <= 2 * function.data_model().pointer_bits)?;
    let mut weights = core::array::from_fn(|_| Int::zero(ty.element_bits()));
    survey.weigh(function, result, DEPTH, &Int::one(ty.element_bits()), &mut weights);

    let other = weights.iter().find(|&weight| *weight != weights[0]).unwrap_or(&weights[0]);
    let forms = [
        Form::of_leaves(&weights),
        Form::of_one_function(&weights, &weights[0]),
        Form::of_one_function(&weights, other),
    ];
    let best = forms.into_iter().flatten().min_by_key(Form::cost).filter(|best| best.cost() < survey.cost)?;
    let value = best.build(h, &survey.leaves, result)?;
    require(h.replace_result(root, value))
}

fn any_expression(s: &mut dyn Sampler<'_>, leaves: &[Reg], is_bitwise: bool, depth: u32) -> Reg {
    if depth == 0 || depth < 3 && s.below(4) == 0 {
        return s.pick(leaves);
    }
    let ty = s.ty(leaves[0]);
    let opcodes = [G_AND, G_OR, G_XOR, G_ADD, G_SUB, G_ADD, G_SUB, G_MUL, G_SHL];
    let opcode = s.pick(&opcodes[..if is_bitwise { 3 } else { opcodes.len() }]);
    let is_bitwise = matches!(opcode, G_AND | G_OR | G_XOR) && s.below(8) > 0;
    let lhs = any_expression(s, leaves, is_bitwise, depth - 1);
    let rhs = match opcode {
        G_XOR if s.below(2) == 0 => s.constant(ty, -1),
        _ if matches!(opcode, G_MUL | G_SHL) || s.below(8) == 0 => s.any_constant(ty),
        _ => any_expression(s, leaves, is_bitwise, depth - 1),
    };
    let flags = s.any_flags(opcode);
    s.build(Request::new(opcode, &[ty], &[lhs, rhs]).flags(flags))[0]
}
