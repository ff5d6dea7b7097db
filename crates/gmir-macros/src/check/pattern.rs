//! The left side of a rule, as a list of nodes and the names that they bind.

use super::opcode::{self, NamedOpcode};
use super::{as_name, refuse};
use crate::parse::{self, Head, Term, TermKind, Type};
use gmir_ops::{AttrKind, Flags, Llt, Properties, TypeClass};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprLit, Ident, Lit, Path, Result, UnOp};

/// The names that Rust expressions in a rule may use without binding them.
const RESERVED: [&str; 4] = ["h", "root", "ty", "width"];

/// A graph of nodes, with the root first. A repeated variable is one node with several users.
pub(crate) struct Pattern {
    pub(crate) nodes: Vec<Node>,
    pub(crate) bindings: Vec<(Ident, Binding)>,
}

/// What a name stands for, with the node that first has it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Binding {
    Value(usize),
    Constant(usize, ConstantKind),
    Opcode(usize),
    Attribute(usize, AttrKind),
    Type(usize),
}

pub(crate) struct Node {
    pub(crate) kind: NodeKind,
    pub(crate) ty: TypePattern,
    pub(crate) has_no_other_use: bool,
}

pub(crate) enum NodeKind {
    Value,
    /// A constant, which equals that of an earlier node if one is given.
    Constant(ConstantKind, Option<usize>),
    Literal(Literal),
    Computed(ConstantKind, Expr),
    Op(PatternOp),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ConstantKind {
    Int,
    Float,
    Amount,
}

#[derive(Clone, Copy)]
pub(crate) enum Literal {
    Number(i128),
    Float(f64),
    Bool(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TypePattern {
    Any,
    Bits(u32),
    Class(TypeClass),
    SameAs(u8),
}

#[derive(Default)]
pub(crate) struct PatternOp {
    pub(crate) opcodes: Vec<NamedOpcode>,
    pub(crate) same_opcode_as: Option<usize>,
    pub(crate) result: u8,
    pub(crate) required: Flags,
    pub(crate) optional: Flags,
    pub(crate) attribute: Attribute,
    pub(crate) inputs: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Attribute {
    /// The `Attr`s that it may be. With none, it may be any.
    pub(crate) one_of: Vec<TokenStream>,
    pub(crate) same_as: Option<usize>,
}

impl Node {
    pub(crate) fn op(&self) -> Option<&PatternOp> {
        if let NodeKind::Op(op) = &self.kind { Some(op) } else { None }
    }

    pub(crate) fn is_constant(&self) -> bool {
        !matches!(self.kind, NodeKind::Value | NodeKind::Op(_))
    }
}

impl Pattern {
    pub(super) fn new(root: &Term, custom_opcodes: &mut Vec<Path>) -> Result<Self> {
        let TermKind::Op(op) = &root.kind else {
            return refuse(root.span, "a pattern starts with an operation, such as `add(x, y)`");
        };
        let extra = root.one_use.or(root.binding.as_ref().map(Ident::span));
        if let Some(extra) = extra.or(op.result.as_ref().map(|index| index.span())) {
            return refuse(
                extra,
                "the root is replaced whole, so it takes no name, `one_use` or result number",
            );
        }
        let mut pattern = Self { nodes: Vec::new(), bindings: Vec::new() };
        pattern.term(root, ConstantKind::Int, custom_opcodes)?;
        Ok(pattern)
    }

    pub(crate) fn binding(&self, name: &Ident) -> Option<Binding> {
        self.bindings.iter().find(|(bound, _)| bound == name).map(|&(_, binding)| binding)
    }

    /// How many inputs of the pattern are `node`.
    pub(crate) fn uses(&self, node: usize) -> usize {
        self.nodes
            .iter()
            .filter_map(Node::op)
            .flat_map(|op| &op.inputs)
            .filter(|&&input| input == node)
            .count()
    }

    fn bind(&mut self, name: &Ident, binding: Binding) -> Result<()> {
        if RESERVED.iter().any(|reserved| name == reserved) {
            return refuse(name.span(), format!("every rule already has `{name}`; choose another name"));
        }
        if self.binding(name).is_some() {
            return refuse(name.span(), format!("`{name}` already stands for something else"));
        }
        self.bindings.push((name.clone(), binding));
        Ok(())
    }

    fn push(&mut self, kind: NodeKind) -> usize {
        self.nodes.push(Node { kind, ty: TypePattern::Any, has_no_other_use: false });
        self.nodes.len() - 1
    }

    /// Adds `term`, at a place where a constant would be of this `kind`.
    fn term(&mut self, term: &Term, kind: ConstantKind, custom_opcodes: &mut Vec<Path>) -> Result<usize> {
        let is_float = matches!(&term.ty, Some(Type::Name(name)) if name == "float");
        let node = match &term.kind {
            TermKind::Wildcard => self.push(NodeKind::Value),
            TermKind::Name(name) => match self.binding(name) {
                Some(Binding::Value(node)) => node,
                _ => {
                    self.bind(name, Binding::Value(self.nodes.len()))?;
                    self.push(NodeKind::Value)
                }
            },
            TermKind::Constant(value) => {
                let constant = self.constant(value, if is_float { ConstantKind::Float } else { kind })?;
                self.push(constant)
            }
            TermKind::Op(op) => {
                let node = self.push(NodeKind::Value);
                self.nodes[node].kind = NodeKind::Op(self.op(node, op, term.span, custom_opcodes)?);
                node
            }
        };
        if let Some(name) = &term.binding {
            self.bind(name, Binding::Value(node))?;
        }
        self.nodes[node].has_no_other_use |= term.one_use.is_some();
        if let Some(ty) = &term.ty {
            self.constrain(node, ty)?;
        }
        Ok(node)
    }

    fn constrain(&mut self, node: usize, ty: &Type) -> Result<()> {
        let name = match ty {
            Type::Name(name) => name,
            Type::Computed(ty) => return refuse(ty.span(), "name the type, and test it in the guard"),
        };
        let constraint = match (name.to_string().as_str(), self.binding(name)) {
            (_, Some(Binding::Type(first))) => TypePattern::SameAs(first as u8),
            ("int", _) => TypePattern::Class(TypeClass::Int),
            ("float", _) => TypePattern::Class(TypeClass::Float),
            ("pointer", _) => TypePattern::Class(TypeClass::Pointers),
            ("scalar", _) => TypePattern::Class(TypeClass::Scalar),
            ("vector", _) => TypePattern::Class(TypeClass::Vector),
            (text, _) if text.starts_with(char::is_uppercase) => return self.bind(name, Binding::Type(node)),
            _ => match scalar_bits(name) {
                Some(bits) => TypePattern::Bits(bits),
                None => {
                    let expected = "`s32`, `int`, `float`, `pointer`, `scalar`, `vector` or `T`";
                    return refuse(name.span(), format!("expected a type such as {expected}"));
                }
            },
        };
        if ![TypePattern::Any, constraint].contains(&self.nodes[node].ty) {
            return refuse(name.span(), "this value already has another type");
        }
        self.nodes[node].ty = constraint;
        Ok(())
    }

    fn constant(&mut self, value: &Expr, kind: ConstantKind) -> Result<NodeKind> {
        if let Some(literal) = Literal::of(value, kind)? {
            return Ok(NodeKind::Literal(literal));
        }
        let Some(name) = as_name(value)
            .filter(|name| *name != "width" && !name.to_string().starts_with(char::is_uppercase))
        else {
            let is_any = matches!(value, Expr::Infer(_));
            return Ok(if is_any {
                NodeKind::Constant(kind, None)
            } else {
                NodeKind::Computed(kind, value.clone())
            });
        };
        match self.binding(name) {
            Some(Binding::Constant(first, found)) if found == kind => {
                Ok(NodeKind::Constant(kind, Some(first)))
            }
            Some(Binding::Constant(..) | Binding::Attribute(_, AttrKind::Imm)) => {
                Ok(NodeKind::Computed(kind, value.clone()))
            }
            _ => {
                self.bind(name, Binding::Constant(self.nodes.len(), kind))?;
                Ok(NodeKind::Constant(kind, None))
            }
        }
    }

    fn op(
        &mut self,
        node: usize,
        source: &parse::Op,
        span: Span,
        custom_opcodes: &mut Vec<Path>,
    ) -> Result<PatternOp> {
        let mut op = PatternOp { result: opcode::result_index(source)?, ..Default::default() };
        for flag in &source.flags {
            if let Some(condition) = &flag.condition {
                return refuse(condition.span(), "only a flag of the result takes a condition");
            }
            *(if flag.is_optional { &mut op.optional } else { &mut op.required }) |=
                opcode::flags_named(flag)?;
        }
        if let Some((operation, position, constant)) = opcode::shorthand(source, span)? {
            op.opcodes.push(operation);
            op.inputs.push(self.term(&source.inputs[0], ConstantKind::Int, custom_opcodes)?);
            op.inputs.insert(position, self.push(NodeKind::Literal(Literal::Number(constant))));
            return Ok(op);
        }

        self.head(node, &source.head, &mut op, custom_opcodes)?;
        op.opcodes.iter().try_for_each(|operation| operation.check_operands(source, span))?;
        if let Some(predicate) = &source.predicate {
            let kind = op.opcodes[0].info().map_or(AttrKind::None, |info| info.attr);
            op.attribute = self.predicate(node, predicate, kind)?;
        }
        for (position, input) in source.inputs.iter().enumerate() {
            let kind = if op.opcodes.iter().all(|operation| operation.is_amount(position)) {
                ConstantKind::Amount
            } else if op
                .opcodes
                .iter()
                .all(|operation| operation.input_class(position) == Some(TypeClass::Float))
            {
                ConstantKind::Float
            } else {
                ConstantKind::Int
            };
            op.inputs.push(self.term(input, kind, custom_opcodes)?);
        }
        if let Some(immediate) = &source.immediate {
            op.attribute = self.immediate(node, immediate)?;
        }

        let commutes =
            |operation: &NamedOpcode| operation.info().is_some_and(|info| info.has(Properties::COMMUTES));
        if (source.predicate.is_some() || op.opcodes.iter().all(commutes))
            && self.nodes[op.inputs[0]].is_constant()
            && !self.nodes[op.inputs[1]].is_constant()
        {
            return refuse(
                source.inputs[0].span,
                "the combiner moves this constant to the right, so write it there",
            );
        }
        Ok(op)
    }

    fn head(
        &mut self,
        node: usize,
        head: &Head,
        op: &mut PatternOp,
        custom_opcodes: &mut Vec<Path>,
    ) -> Result<()> {
        match head {
            Head::Path(path) => match head.name().and_then(|name| self.binding(name)) {
                Some(Binding::Opcode(first)) => {
                    op.same_opcode_as = Some(first);
                    op.opcodes =
                        self.nodes[first].op().map(|first| first.opcodes.clone()).unwrap_or_default();
                }
                _ => op.opcodes.push(NamedOpcode::named(path, custom_opcodes)?),
            },
            Head::Alternatives(name, paths) => {
                for path in paths {
                    op.opcodes.push(NamedOpcode::named(path, custom_opcodes)?);
                }
                // The inputs may repeat the opcode before this node is complete.
                self.nodes[node].kind =
                    NodeKind::Op(PatternOp { opcodes: op.opcodes.clone(), ..Default::default() });
                name.iter().try_for_each(|name| self.bind(name, Binding::Opcode(node)))?;
            }
            Head::Computed(opcode) => {
                return refuse(
                    opcode.span(),
                    "list the opcodes, as in `(op: and | or)`, and test them in the guard",
                );
            }
        }
        Ok(())
    }

    fn predicate(&mut self, node: usize, predicate: &parse::Predicate, kind: AttrKind) -> Result<Attribute> {
        let named = |keyword| opcode::predicate_named(keyword, kind == AttrKind::FloatPredicate);
        if predicate.name.is_none()
            && named(&predicate.value).is_none()
            && let Some(attribute) = self.attribute_variable(node, &predicate.value, kind)?
        {
            // A longer name is more likely a misspelt predicate, or the other comparison's, than a variable.
            return match as_name(&predicate.value) {
                Some(name) if name.to_string().trim_end_matches(char::is_numeric).len() > 1 => refuse(
                    name.span(),
                    format!("this comparison has no predicate `{name}`; a variable is one letter"),
                ),
                _ => Ok(attribute),
            };
        }
        let (mut keywords, mut one_of) = (Vec::new(), Vec::new());
        parse::split(predicate.value.clone(), |operator| matches!(operator, BinOp::BitOr(_)), &mut keywords);
        for keyword in &keywords {
            let Some(attr) = opcode::predicate_named(keyword, kind == AttrKind::FloatPredicate) else {
                let text = keyword.to_token_stream();
                return refuse(keyword.span(), format!("this comparison has no predicate `{text}`"));
            };
            one_of.push(attr);
        }
        predicate.name.iter().try_for_each(|name| self.bind(name, Binding::Attribute(node, kind)))?;
        Ok(Attribute { one_of, same_as: None })
    }

    fn immediate(&mut self, node: usize, immediate: &Expr) -> Result<Attribute> {
        if let Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) = immediate {
            return Ok(Attribute { one_of: vec![quote!(__gmir::Attr::Imm(#number))], same_as: None });
        }
        match self.attribute_variable(node, immediate, AttrKind::Imm)? {
            Some(attribute) => Ok(attribute),
            None => refuse(immediate.span(), "name the immediate, and test it in the guard"),
        }
    }

    /// Reads `_`, a new name or a repeated one.
    fn attribute_variable(&mut self, node: usize, value: &Expr, kind: AttrKind) -> Result<Option<Attribute>> {
        let Some(name) = as_name(value) else {
            return Ok(matches!(value, Expr::Infer(_)).then(Attribute::default));
        };
        let same_as = match self.binding(name) {
            Some(Binding::Attribute(first, found)) if found == kind => Some(first),
            _ => self.bind(name, Binding::Attribute(node, kind)).map(|()| None)?,
        };
        Ok(Some(Attribute { one_of: Vec::new(), same_as }))
    }
}

impl Literal {
    /// The literal that `value` is, at a place where a constant would be of this `kind`.
    pub(super) fn of(value: &Expr, kind: ConstantKind) -> Result<Option<Self>> {
        let (sign, magnitude) = match value {
            Expr::Unary(negated) if matches!(negated.op, UnOp::Neg(_)) => (-1, &*negated.expr),
            _ => (1, value),
        };
        let Expr::Lit(ExprLit { lit, .. }) = magnitude else { return Ok(None) };
        Ok(Some(match lit {
            Lit::Int(number) if kind == ConstantKind::Float => {
                return refuse(number.span(), format!("a float stands here, so write `{number}.0`"));
            }
            Lit::Int(number) => Self::Number(number.base10_parse::<i128>()? * i128::from(sign)),
            Lit::Float(number) => Self::Float(number.base10_parse::<f64>()? * f64::from(sign)),
            Lit::Bool(truth) if sign == 1 => Self::Bool(truth.value),
            _ => return refuse(value.span(), "expected a number, `true` or `false`"),
        }))
    }
}

/// The width that a name such as `s32` gives.
pub(super) fn scalar_bits(name: &Ident) -> Option<u32> {
    name.to_string().strip_prefix('s')?.parse().ok().filter(|&bits| Llt::scalar(bits).is_valid())
}
