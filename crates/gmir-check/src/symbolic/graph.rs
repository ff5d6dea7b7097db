//! Formulas over strings of bits, with equal ones shared and simple ones reduced as they are built.

use gmir_ir::Int;
use gmir_ir::domain::DomainBits;
use gmir_ir::domain::TermIndex;
use gmir_ir::domain::{Bits, Domain, FloatOp, Primitive, Term};
use gmir_ir::trace::Traced;
use gmir_ir::trace::{Origin, Trace};
use hashbrown::HashMap;
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};

/// A solver gets nowhere with more terms than this, or with wider ones.
const MAX_TERMS: usize = 200_000;
const MAX_WIDTH: u32 = 2048;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Constant(Int),
    Variable(usize),
    /// The unknown of a [trace](gmir_ir::trace) that has this number.
    Unknown(usize),
    /// What the byte at an address holds on entry.
    Initial(Term),
    Apply(Primitive, SmallVec<[Term; 3]>),
}

impl Node {
    fn operands(&self) -> &[Term] {
        match self {
            Self::Initial(address) => std::slice::from_ref(address),
            Self::Apply(_, operands) => operands,
            Self::Constant(_) | Self::Variable(_) | Self::Unknown(_) => &[],
        }
    }

    pub(crate) fn is_variable(&self) -> bool {
        matches!(self, Self::Variable(_) | Self::Unknown(_))
    }
}

/// A formula apart from its graph and the names of its variables. Those with one outline are satisfiable alike.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Outline(Vec<(u32, Option<Node>, SmallVec<[usize; 3]>)>);

/// Terms in an order in which each follows its operands.
pub(crate) struct Graph {
    nodes: RefCell<Vec<(Term, Node)>>,
    terms: RefCell<HashMap<(Node, u32), Term>>,
    is_too_large: Cell<bool>,
}

impl Graph {
    pub(crate) fn new() -> Self {
        let graph =
            Self { nodes: RefCell::default(), terms: RefCell::default(), is_too_large: Cell::new(false) };
        graph.constant(Int::zero(1));
        graph.constant(Int::one(1));
        graph
    }

    /// Whether a limit was passed. Terms made since then mean nothing.
    pub(crate) fn is_too_large(&self) -> bool {
        self.is_too_large.get()
    }

    fn intern(&self, node: Node, width: u32) -> Term {
        let mut nodes = self.nodes.borrow_mut();
        self.is_too_large.set(self.is_too_large() || nodes.len() > MAX_TERMS || width > MAX_WIDTH);
        let node = if self.is_too_large() { Node::Constant(Int::zero(width)) } else { node };
        *self.terms.borrow_mut().entry((node, width)).or_insert_with_key(|(node, _)| {
            let term = Term::new(nodes.len(), width);
            nodes.push((term, node.clone()));
            term
        })
    }

    pub(crate) fn variable(&self, width: u32) -> Term {
        let number = self.nodes.borrow().len();
        self.intern(Node::Variable(number), width)
    }

    pub(crate) fn unknown(&self, number: usize, width: u32) -> Term {
        self.intern(Node::Unknown(number), width)
    }

    /// The term for how `value` was computed. A trace may use another many times, so they are remembered.
    fn import(&self, value: &Int, imported: &mut HashMap<*const Trace, Term>) -> Term {
        let Some(trace) = value.trace() else {
            return self.intern(Node::Constant(value.clone()), value.width());
        };
        if let Some(&term) = imported.get(&std::ptr::from_ref(trace)) {
            return term;
        }
        let term = match &trace.origin {
            &Origin::Unknown(number) => self.unknown(number, value.width()),
            Origin::Apply(primitive, operands) => {
                let operands: Vec<_> =
                    operands.iter().map(|operand| self.import(operand, imported)).collect();
                self.apply(*primitive, value.width(), &operands)
            }
        };
        imported.insert(trace, term);
        term
    }

    /// Runs `work`, and then drops the terms that it has made.
    pub(crate) fn scoped<R>(&self, work: impl FnOnce() -> R) -> R {
        let count = self.nodes.borrow().len();
        let result = work();
        for (term, node) in self.nodes.borrow_mut().drain(count..) {
            self.terms.borrow_mut().remove(&(node, term.width()));
        }
        result
    }

    pub(crate) fn bits(&self, term: Term) -> Bits<'_> {
        Bits::new(self, term)
    }

    pub(crate) fn initial(&self, address: Term) -> Term {
        self.intern(Node::Initial(address), 8)
    }

    pub(crate) fn node(&self, term: Term) -> Node {
        self.nodes.borrow()[term.index()].1.clone()
    }

    pub(crate) fn value(&self, term: Term) -> Option<Int> {
        if let Node::Constant(value) = self.node(term) { Some(value) } else { None }
    }

    /// Every variable.
    pub(crate) fn variables(&self) -> Vec<Term> {
        let nodes = self.nodes.borrow();
        nodes.iter().filter(|(_, node)| node.is_variable()).map(|&(term, _)| term).collect()
    }

    /// The width of the addresses at which initial memory is read, if it is.
    pub(crate) fn address_width(&self) -> Option<u32> {
        self.nodes
            .borrow()
            .iter()
            .find_map(|(_, node)| if let Node::Initial(at) = node { Some(at.width()) } else { None })
    }

    /// The terms that `roots` are built from, operands first.
    pub(crate) fn cone(&self, roots: &[Term]) -> Vec<(Term, Node)> {
        let nodes = self.nodes.borrow();
        let mut is_used = vec![false; roots.iter().map(|root| root.index() + 1).max().unwrap_or(0)];
        roots.iter().for_each(|root| is_used[root.index()] = true);
        for index in (0..is_used.len()).rev() {
            if is_used[index] {
                nodes[index].1.operands().iter().for_each(|operand| is_used[operand.index()] = true);
            }
        }
        nodes.iter().zip(is_used).filter(|(_, is_used)| *is_used).map(|(entry, _)| entry.clone()).collect()
    }

    pub(crate) fn outline(&self, formula: Term) -> Outline {
        let cone = self.cone(&[formula]);
        let position = |operand: &Term| cone.partition_point(|(term, _)| term.index() < operand.index());
        let bare = |node: &Node| match node {
            Node::Constant(_) => Some(node.clone()),
            &Node::Apply(primitive, _) => Some(Node::Apply(primitive, SmallVec::new())),
            // Only a byte of memory has an operand.
            Node::Variable(_) | Node::Unknown(_) | Node::Initial(_) => None,
        };
        let each = cone
            .iter()
            .map(|(term, node)| (term.width(), bare(node), node.operands().iter().map(position).collect()));
        Outline(each.collect())
    }

    /// Those of `variables` that `root` depends on.
    pub(crate) fn used_by(&self, root: Term, variables: &[Term]) -> Vec<Term> {
        let cone = self.cone(&[root]);
        let is_used = |variable: &Term| cone.binary_search_by_key(variable, |&(term, _)| term).is_ok();
        variables.iter().copied().filter(is_used).collect()
    }

    /// Builds `roots` again, with whatever `replace` gives for a term, whose operands are already rebuilt.
    pub(crate) fn rewrite(
        &self,
        roots: &[Term],
        mut replace: impl FnMut(Term, &Node) -> Option<Term>,
    ) -> Vec<Term> {
        let mut rebuilt = HashMap::<Term, Term>::new();
        for (term, node) in self.cone(roots) {
            let node = match node {
                Node::Initial(address) => Node::Initial(rebuilt[&address]),
                Node::Apply(primitive, operands) => {
                    Node::Apply(primitive, operands.iter().map(|old| rebuilt[old]).collect())
                }
                leaf => leaf,
            };
            let new = replace(term, &node).unwrap_or_else(|| match node {
                Node::Apply(primitive, operands) => self.apply(primitive, term.width(), &operands),
                other => self.intern(other, term.width()),
            });
            rebuilt.insert(term, new);
        }
        roots.iter().map(|root| rebuilt[root]).collect()
    }

    /// `root` with each of `variables`, which are in order, replaced by its value.
    pub(crate) fn substitute(&self, root: Term, variables: &[Term], values: &[Term]) -> Term {
        self.rewrite(&[root], |term, _| variables.binary_search(&term).ok().map(|index| values[index]))[0]
    }

    /// A term as something plus a constant.
    fn base_and_offset(&self, term: Term) -> (Term, Int) {
        let sum = match self.node(term) {
            Node::Apply(Primitive::Add, operands) => {
                self.value(operands[1]).map(|offset| (operands[0], offset))
            }
            _ => None,
        };
        sum.unwrap_or_else(|| (term, Int::zero(term.width())))
    }

    /// A term as the bits of something from an offset up.
    fn whole_and_offset(&self, term: Term) -> (Term, u32) {
        match self.node(term) {
            Node::Apply(Primitive::Extract(offset), whole) => (whole[0], offset),
            _ => (term, 0),
        }
    }

    /// The reductions that let a load see through to a store, and that settle most conditions. A constant
    /// operand of a commutative primitive is on the right.
    fn reduce(&self, primitive: Primitive, width: u32, operands: &[Term]) -> Option<Term> {
        use Primitive::*;
        let bits = |term| Bits::new(self, term);
        let (x, y) = (operands[0], *operands.get(1).unwrap_or(&operands[0]));
        let reduced = match (primitive, self.value(y)) {
            (Select, _) if x.index() < 2 || y == operands[2] => bits(x).select(bits(y), bits(operands[2])),
            (And | Or, _) if x == y => bits(x),
            (Xor | ULess | SLess, _) if x == y => bits(x).constant(Int::zero(width)),
            (Add | Or | Xor | Shl | LShr | AShr, Some(zero)) if zero.is_zero() => bits(x),
            (And | Mul, Some(zero)) if zero.is_zero() => bits(y),
            (And, Some(ones)) if ones.is_all_ones() => bits(x),
            (Or, Some(ones)) if ones.is_all_ones() => bits(y),
            (Sub, Some(amount)) => bits(x) + bits(x).constant(-amount),
            (Add, Some(amount)) => {
                let (base, offset) = Some(self.base_and_offset(x)).filter(|&(base, _)| base != x)?;
                bits(base) + bits(x).constant(offset + amount)
            }
            (Equal | Sub, _) => {
                let ((base, offset), (other_base, other_offset)) =
                    (self.base_and_offset(x), self.base_and_offset(y));
                let difference = (base == other_base).then(|| offset - other_offset)?;
                if primitive == Equal {
                    bits(x).truth(difference.is_zero())
                } else {
                    bits(x).constant(difference)
                }
            }
            (Concat, _) => {
                let (whole, offset) = self.whole_and_offset(x);
                (self.whole_and_offset(y) == (whole, offset + x.width()))
                    .then(|| bits(whole).extract(offset, width))?
            }
            (Not, _) => match self.node(x) {
                Node::Apply(Not, inner) => bits(inner[0]),
                _ => return None,
            },
            (Extract(offset), _) => return self.reduce_extract(x, offset, width),
            _ => return None,
        };
        Some(reduced.term())
    }

    fn reduce_extract(&self, mut whole: Term, mut offset: u32, width: u32) -> Option<Term> {
        use Primitive::*;
        let start = whole;
        while let Node::Apply(primitive, parts) = self.node(whole) {
            let low_width = parts[0].width();
            (whole, offset) = match primitive {
                Extract(inner) => (parts[0], inner + offset),
                Concat | ZeroExtend | SignExtend if offset + width <= low_width => (parts[0], offset),
                Concat if offset >= low_width => (parts[1], offset - low_width),
                _ => break,
            };
        }
        (whole != start).then(|| Bits::new(self, whole).extract(offset, width).term())
    }
}

impl Domain for Graph {
    fn constant(&self, value: Int) -> Term {
        self.import(&value, &mut HashMap::new())
    }

    fn apply(&self, primitive: Primitive, width: u32, operands: &[Term]) -> Term {
        use Primitive::*;
        let values: Option<SmallVec<[Int; 3]>> =
            operands.iter().map(|&operand| self.value(operand)).collect();
        if let Some(value) = values.and_then(|values| primitive.evaluate(width, |position| &values[position]))
        {
            return self.constant(value);
        }
        let mut operands = SmallVec::<[Term; 3]>::from_slice(operands);
        if matches!(primitive, And | Or | Xor | Add | Mul | UMulHigh | SMulHigh | Equal)
            || matches!(primitive, Float(FloatOp::Add | FloatOp::Mul | FloatOp::MulAdd))
        {
            operands[..2].sort_unstable_by_key(|&operand| (self.value(operand).is_some(), operand));
        }
        self.reduce(primitive, width, &operands)
            .unwrap_or_else(|| self.intern(Node::Apply(primitive, operands), width))
    }

    fn choose(&self, _needed: Term, width: u32) -> Term {
        self.variable(width)
    }
}
