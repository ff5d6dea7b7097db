//! The rules that [`rules!`](crate::rules) makes, and the description of their patterns.
//!
//! A rule matches by native code. Its description gives its [`Shape`]s, and lets the checker build instances.

pub(crate) mod attempt;
mod booleans;
pub(crate) mod constant;
pub(crate) mod lifted;
pub(crate) mod step;
mod typing;

use crate::{CombinerHelper, Filter, Hints, Shape};
use alloc::vec::Vec;
use attempt::Attempt;
use gmir_builder::Driven;
use gmir_ir::opcodes::G_ICMP;
use gmir_ir::{Attr, AttrKind, Flags, Inst, Int, Llt, Opcode, OpcodeInfo, Properties, TypeClass};

/// Defines a set of rules, as a unit struct that implements [`Rules`](crate::Rules).
///
/// `docs/writing-rules.md` describes the language.
///
/// ```
/// # use gmir_combine as gmir;
/// gmir::rules! {
///     /// Some arithmetic.
///     pub MyRules;
///
///     sub_of_add:    sub(add(x, y), y)                          => x;
///     mul_by_pow2:   mul[nuw?](x, #c) if c.is_power_of_two()    => shl[nuw?](x, #c.trailing_zeros());
///     select_to_or:  select(c, #1, f: s1)                       => or(c, freeze(f));
///     select_to_min: select(one_use icmp(ult | ule, x, y), x, y) => umin(x, y);
/// }
///
/// assert_eq!(gmir::RuleSet::new().with(MyRules).iter().len(), 4);
/// ```
#[macro_export]
macro_rules! rules {
    ($($rules:tt)*) => { $crate::macro_support::expand_rules! { $crate $($rules)* } };
}

/// One rule of a [`rules!`](crate::rules) set.
#[derive(Clone, Copy, Debug)]
pub struct PatternRule {
    pub(crate) name: &'static str,
    text: &'static str,
    nodes: &'static [Node],
    custom_opcodes: &'static [&'static OpcodeInfo],
    allows_wide_booleans: bool,
    matcher: Matcher,
    /// The matcher again with its machine integers [lifted](lifted::Lifted), if it computes with any.
    lifted_matcher: Option<Matcher>,
}

type Matcher = fn(&mut Attempt<'_, '_>) -> bool;

/// A term of a pattern. Terms refer to each other by position, and a repeated variable is a single node.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// What it matches.
    pub kind: NodeKind,
    /// The types that it matches.
    pub ty: TypePattern,
    /// How often the pattern uses it, if nothing else may.
    pub only_uses: Option<u8>,
    /// Whether the rule's Rust code is given its register.
    pub is_named: bool,
}

/// What a term matches.
#[derive(Clone, Copy, Debug)]
pub enum NodeKind {
    /// `x`: any value.
    Value,
    /// `#c`: any constant or splat.
    Constant {
        /// How it is read.
        kind: ConstantKind,
        /// The earlier node that it must equal.
        same_as: Option<u8>,
    },
    /// `#0`
    Literal(Literal),
    /// `#(width - 1)`: the constant that an expression gives.
    Computed(ConstantKind),
    /// `add(x, y)`
    Op(Op),
}

/// How a constant is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstantKind {
    /// As an integer.
    Int,
    /// As the bits of a float.
    Float,
    /// As the distance of a shift, which is less than the width of what is shifted.
    Amount,
}

/// A constant that a rule spells out.
#[derive(Clone, Copy, Debug)]
pub enum Literal {
    /// An integer, in any type that holds it as signed or as unsigned.
    Number(i128),
    /// A float, in any format that holds it exactly.
    Float(f64),
    /// A boolean, as the data model spells it.
    Bool(bool),
}

/// An operation in a pattern.
#[derive(Clone, Copy, Debug)]
pub struct Op {
    /// The opcodes that it may have.
    pub opcodes: &'static [Opcode],
    /// The earlier node whose opcode it must have.
    pub same_opcode_as: Option<u8>,
    /// Which of its results the term stands for.
    pub result: u8,
    /// The flags that it must have.
    pub required: Flags,
    /// The flags that the rule may carry over from it.
    pub optional: Flags,
    /// The predicates or immediates that it may have. With none, it may have any.
    pub attributes: &'static [Attr],
    /// The earlier node whose predicate or immediate it must have.
    pub same_attribute_as: Option<u8>,
    /// The node of each input.
    pub inputs: &'static [u8],
    /// Whether the first two inputs are also tried exchanged, for an opcode that [`can_swap`].
    pub tries_both_orders: bool,
}

/// The types that a term matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypePattern {
    /// Any type.
    Any,
    /// A scalar of this width, or a vector of them.
    Bits(u32),
    /// Any type of a class.
    Class(TypeClass),
    /// The type of another node.
    SameAs(u8),
}

/// How far a match has come, which guides the checker's search for instances.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// The computed constant of a node should have had this value.
    Wanted(usize, Int),
    /// The pattern has matched, and this many of the guard's conditions hold.
    Conditions(usize),
    /// The guard holds, but there is no rewrite, for this reason.
    Declined(&'static str),
    /// In a proof: this condition of the guard has looked at the function or the target, and is taken to hold.
    Waived(usize),
    /// In a proof: some other code of the rule has looked there.
    Inspected,
}

/// Whether an instruction means the same with its first two inputs exchanged, and any predicate swapped.
#[inline]
pub fn can_swap(info: &OpcodeInfo) -> bool {
    info.has(Properties::COMMUTES) || matches!(info.attr, AttrKind::IntPredicate | AttrKind::FloatPredicate)
}

/// Whether the last input of an instruction is an amount to shift or rotate by.
pub fn is_shift(info: &OpcodeInfo) -> bool {
    info.classes == [TypeClass::Int; 2] && matches!(info.inputs, [0, .., 1])
}

/// The attribute that goes with exchanged inputs.
#[inline]
pub fn swapped(attr: Attr) -> Attr {
    match attr {
        Attr::IntPredicate(predicate) => Attr::IntPredicate(predicate.swapped()),
        Attr::FloatPredicate(predicate) => Attr::FloatPredicate(predicate.swapped()),
        _ => attr,
    }
}

impl TypePattern {
    /// Whether `ty` matches, leaving other nodes aside.
    #[inline]
    pub fn admits(self, ty: Llt) -> bool {
        match self {
            Self::Any | Self::SameAs(_) => true,
            Self::Bits(bits) => ty.element() == Llt::scalar(bits),
            Self::Class(class) => class.admits(ty),
        }
    }
}

impl NodeKind {
    /// Whether it matches a `G_FCONSTANT` or a splat of one.
    pub fn is_float_constant(self) -> bool {
        use ConstantKind::Float;
        matches!(
            self,
            Self::Literal(Literal::Float(_)) | Self::Constant { kind: Float, .. } | Self::Computed(Float)
        )
    }
}

impl Node {
    /// A variable.
    pub const ANY: Self =
        Self { kind: NodeKind::Value, ty: TypePattern::Any, only_uses: None, is_named: false };

    /// The operation, if it is one.
    pub fn op(&self) -> Option<&Op> {
        if let NodeKind::Op(op) = &self.kind { Some(op) } else { None }
    }

    fn filter(&self) -> Filter {
        match self.kind {
            NodeKind::Value => Filter::Any,
            NodeKind::Op(Op { opcodes: [G_ICMP], attributes: listed @ [_, ..], .. }) => {
                Filter::Compare(listed)
            }
            NodeKind::Op(op) => Filter::OneOf(op.opcodes),
            NodeKind::Literal(Literal::Number(number)) => Filter::Literal(number),
            kind if kind.is_float_constant() => Filter::FloatConstant,
            _ => Filter::Constant,
        }
    }
}

impl PatternRule {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        text: &'static str,
        nodes: &'static [Node],
        custom_opcodes: &'static [&'static OpcodeInfo],
        allows_wide_booleans: bool,
        matcher: Matcher,
        lifted_matcher: Option<Matcher>,
    ) -> Self {
        Self { name, text, nodes, custom_opcodes, allows_wide_booleans, matcher, lifted_matcher }
    }

    /// The rule as its author wrote it.
    pub fn text(&self) -> &'static str {
        self.text
    }

    /// Whether it is marked `#[wide_booleans]`.
    pub fn allows_wide_booleans(&self) -> bool {
        self.allows_wide_booleans
    }

    pub(crate) fn root_shapes(&self) -> Vec<Shape> {
        let mut shapes = Vec::new();
        let Some(root) = self.nodes.first().and_then(Node::op) else { return shapes };
        for &opcode in root.opcodes {
            let hinted = self.with_hints(root, Shape::new(opcode));
            let orders =
                1 + usize::from(root.tries_both_orders && self.opcode_info(opcode).is_some_and(can_swap));
            for order in 0..orders {
                let add = |shape, (position, &input): (usize, &u8)| {
                    self.with_input(shape, if position < 2 { position ^ order } else { position }, input)
                };
                shapes.push(root.inputs.iter().enumerate().fold(hinted, add));
            }
        }
        shapes.dedup();
        shapes
    }

    /// Adds what the node `input` asks of the root's input at `position`.
    fn with_input(&self, shape: Shape, position: usize, input: u8) -> Shape {
        let node = &self.nodes[usize::from(input)];
        let shape = shape.input(position, node.filter());
        match [Hints::SHARED_FIRST, Hints::SHARED_SECOND].get(position) {
            Some(&shared) if node.only_uses == Some(1) => shape.unless(shared),
            _ => shape,
        }
    }

    #[inline]
    pub(crate) fn try_at(&self, helper: &mut CombinerHelper<'_>, root: Inst) -> bool {
        (self.matcher)(&mut self.attempt(helper, root, None))
    }

    /// Adds the hints that the pattern implies in either operand order.
    fn with_hints(&self, root: &Op, mut shape: Shape) -> Shape {
        if matches!(root.inputs, [first, second, ..] if first == second) {
            shape = shape.when(Hints::SAME_INPUTS);
        }
        if let Some(TypePattern::Bits(bits)) =
            root.inputs.first().map(|&first| self.nodes[usize::from(first)].ty)
        {
            for (hint, holds) in [(Hints::ONE_BIT_INPUT, bits == 1), (Hints::NARROW_INPUT, bits < 32)] {
                shape = if holds { shape.when(hint) } else { shape.unless(hint) };
            }
        }
        let predicates = root.attributes.iter().filter_map(|attr| match *attr {
            Attr::IntPredicate(predicate) => Some(Hints::of_predicate(predicate)),
            _ => None,
        });
        match predicates.clone().reduce(Hints::intersection).zip(predicates.reduce(Hints::union)) {
            Some((always, ever)) => shape.when(always).unless((Hints::EQUALITY | Hints::SIGNED) - ever),
            None => shape,
        }
    }

    #[inline]
    fn attempt<'a, 'h>(
        &'a self,
        helper: &'a mut CombinerHelper<'h>,
        root: Inst,
        observer: Option<&'a dyn Fn(Progress)>,
    ) -> Attempt<'a, 'h> {
        let mut attempt = Attempt { rule: self, helper, root, observer };
        if !self.custom_opcodes.is_empty() {
            attempt.declare_opcodes();
        }
        attempt
    }
}

/// What the checker needs of a [`PatternRule`].
pub trait Described: Sized {
    /// The pattern, with the root first.
    fn nodes(&self) -> &'static [Node];

    /// The row of an opcode that the rule names, be it built in or a user's.
    fn opcode_info(&self, opcode: Opcode) -> Option<&'static OpcodeInfo>;

    /// As [`Rule::combine`](crate::Rule::combine), telling `observer` how far each match comes. If the constants `are_traced`, so is what the
    /// rule computes from them in machine integers.
    fn combine_observed(
        &self,
        helper: &mut CombinerHelper<'_>,
        root: Inst,
        are_traced: bool,
        observer: &dyn Fn(Progress),
    ) -> bool;
}

impl Described for PatternRule {
    fn nodes(&self) -> &'static [Node] {
        self.nodes
    }

    fn opcode_info(&self, opcode: Opcode) -> Option<&'static OpcodeInfo> {
        opcode.info().or_else(|| self.custom_opcodes.iter().copied().find(|info| info.opcode == opcode))
    }

    fn combine_observed(
        &self,
        helper: &mut CombinerHelper<'_>,
        root: Inst,
        are_traced: bool,
        observer: &dyn Fn(Progress),
    ) -> bool {
        let matcher = self.lifted_matcher.filter(|_| are_traced).unwrap_or(self.matcher);
        let mut attempt = self.attempt(helper, root, Some(observer));
        attempt.helper.builder.is_inspected().set(false);
        let has_fired = matcher(&mut attempt);
        attempt.report_inspection();
        has_fired
    }
}
