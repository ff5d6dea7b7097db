//! The right side of a rule, as the steps that build it.

use super::opcode::{self, NamedOpcode};
use super::pattern::{Binding, ConstantKind, Literal, Pattern, scalar_bits};
use super::{as_name, refuse};
use crate::parse::{self, Head, Term, TermKind, Type};
use gmir_ops::opcodes::{G_ANYEXT, G_SEXT, G_ZEXT};
use gmir_ops::{Arity, AttrKind, Flags, TypeClass};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, Ident, Path, Result};

/// Steps, each after those that it uses. They are numbered on from the pattern's nodes.
pub(crate) struct Replacement {
    pub(crate) steps: Vec<ResultNode>,
    /// What replaces each result of the root. With `None`, the result must be unused.
    pub(crate) results: Vec<Option<usize>>,
}

pub(crate) struct ResultNode {
    pub(crate) kind: StepKind,
    /// The expression for its type, if the rule gives one.
    pub(crate) ty: Option<TokenStream>,
}

pub(crate) enum StepKind {
    /// A variable that the guard bound.
    Register(Ident),
    Literal(Literal),
    Constant(Expr),
    /// The bits of a float that the pattern bound.
    FloatBits(Ident),
    Op(Box<Built>),
}

pub(crate) struct Built {
    pub(crate) opcode: StepOpcode,
    pub(crate) result: u8,
    pub(crate) flags: Vec<ResultFlags>,
    pub(crate) predicate: Option<StepPredicate>,
    pub(crate) immediate: Option<Expr>,
    pub(crate) inputs: Vec<usize>,
}

pub(crate) enum StepOpcode {
    Fixed(NamedOpcode),
    /// This extension, a truncation or nothing, as the types need.
    Resize(NamedOpcode),
    Computed(TokenStream),
}

pub(crate) enum StepPredicate {
    Fixed(TokenStream),
    Computed(AttrKind, Box<Expr>),
}

/// Flags that are set if all of some nodes have them, and a condition holds.
pub(crate) struct ResultFlags {
    pub(crate) flags: Flags,
    pub(crate) carried_from: Vec<usize>,
    pub(crate) condition: Option<Expr>,
}

struct Lowering<'a> {
    pattern: &'a Pattern,
    custom_opcodes: &'a mut Vec<Path>,
    steps: Vec<ResultNode>,
    shared: Vec<(Ident, usize)>,
    /// The name `ty`, as the rule's author would spell it.
    root_type: Ident,
}

impl Replacement {
    pub(super) fn new(
        rule: &Ident,
        terms: &[Term],
        pattern: &Pattern,
        custom_opcodes: &mut Vec<Path>,
    ) -> Result<Self> {
        let root_type = Ident::new("ty", rule.span());
        let mut lowering =
            Lowering { pattern, custom_opcodes, steps: Vec::new(), shared: Vec::new(), root_type };
        let mut results = Vec::new();
        for term in terms {
            let is_unused = terms.len() > 1 && matches!(term.kind, TermKind::Wildcard);
            results.push(if is_unused { None } else { Some(lowering.term(term, ConstantKind::Int)?) });
        }

        let last = lowering.steps.last().map(|step| &step.kind);
        let may_cover_all = matches!((terms, last), ([Term { kind: TermKind::Op(op), .. }], Some(StepKind::Op(built)))
            if op.result.is_none() && built.may_have_several_results());
        let roots =
            pattern.nodes[0].op().into_iter().flat_map(|root| &root.opcodes).filter_map(NamedOpcode::info);
        for root in roots.filter(|root| root.arity != Arity::ManyResults && !may_cover_all) {
            let (name, count) = (root.short_name, root.results.len());
            if count != terms.len() {
                let need = if count == 1 { "one result" } else { "two results, as in `(x, #false)`" };
                return refuse(terms[terms.len() - 1].span, format!("replacing `{name}` takes {need}"));
            }
        }
        Ok(Self { steps: lowering.steps, results })
    }
}

impl Built {
    fn new(opcode: StepOpcode) -> Self {
        Self { opcode, result: 0, flags: Vec::new(), predicate: None, immediate: None, inputs: Vec::new() }
    }

    fn may_have_several_results(&self) -> bool {
        match &self.opcode {
            StepOpcode::Fixed(operation) => operation.info().is_none_or(|info| info.results.len() > 1),
            StepOpcode::Resize(_) => false,
            StepOpcode::Computed(_) => true,
        }
    }
}

impl Lowering<'_> {
    fn push(&mut self, kind: StepKind, ty: Option<TokenStream>) -> usize {
        self.steps.push(ResultNode { kind, ty });
        self.pattern.nodes.len() + self.steps.len() - 1
    }

    /// Adds `term`, at a place where a constant would be of this `kind`.
    fn term(&mut self, term: &Term, kind: ConstantKind) -> Result<usize> {
        if let Some(one_use) = term.one_use {
            return refuse(one_use, "`one_use` belongs in the pattern");
        }
        let ty = term.ty.as_ref().map(|ty| self.ty(ty));
        let index = match &term.kind {
            TermKind::Wildcard => {
                return refuse(term.span, "`_` stands only for an unused result of the root");
            }
            TermKind::Name(name) if ty.is_some() => {
                return refuse(
                    name.span(),
                    format!("`{name}` has its type already; constrain it in the pattern"),
                );
            }
            TermKind::Name(name) => self.variable(name)?,
            TermKind::Constant(value) => {
                let constant = self.constant(value, kind)?;
                self.push(constant, ty)
            }
            TermKind::Op(op) => {
                let built = self.op(op, term.span)?;
                self.push(StepKind::Op(built.into()), ty)
            }
        };
        if let Some(name) = &term.binding {
            if self.pattern.binding(name).is_some() || self.shared.iter().any(|(shared, _)| shared == name) {
                return refuse(name.span(), format!("`{name}` already stands for something else"));
            }
            self.shared.push((name.clone(), index));
        }
        Ok(index)
    }

    fn ty(&self, ty: &Type) -> TokenStream {
        let root_type = &self.root_type;
        match ty {
            Type::Name(name) => {
                scalar_bits(name).map_or(quote!(#name), |bits| quote!(#root_type.with_element_bits(#bits)))
            }
            Type::Computed(ty) => quote!(#ty),
        }
    }

    fn variable(&mut self, name: &Ident) -> Result<usize> {
        if let Some(&(_, index)) = self.shared.iter().find(|(shared, _)| shared == name) {
            return Ok(index);
        }
        match self.pattern.binding(name) {
            Some(Binding::Value(node)) => Ok(node),
            Some(Binding::Constant(..) | Binding::Attribute(_, AttrKind::Imm)) => {
                refuse(name.span(), format!("`{name}` is a number, so write `#{name}`"))
            }
            Some(_) => refuse(name.span(), format!("`{name}` is not a value")),
            // The compiler says so if the guard does not bind it either.
            None => Ok(self.push(StepKind::Register(name.clone()), None)),
        }
    }

    fn constant(&self, value: &Expr, kind: ConstantKind) -> Result<StepKind> {
        if let Some(literal) = Literal::of(value, kind)? {
            return Ok(StepKind::Literal(literal));
        }
        match as_name(value).and_then(|name| Some((name, self.pattern.binding(name)?))) {
            Some((name, Binding::Constant(_, ConstantKind::Float))) => Ok(StepKind::FloatBits(name.clone())),
            Some((name, Binding::Value(_))) => {
                refuse(name.span(), format!("`{name}` is not a constant; drop the `#`"))
            }
            _ => Ok(StepKind::Constant(value.clone())),
        }
    }

    fn op(&mut self, source: &parse::Op, span: Span) -> Result<Built> {
        let mut built = match opcode::shorthand(source, span)? {
            Some((operation, position, constant)) => {
                let mut inputs = vec![self.term(&source.inputs[0], ConstantKind::Int)?];
                inputs.insert(position, self.push(StepKind::Literal(Literal::Number(constant)), None));
                Built { inputs, ..Built::new(StepOpcode::Fixed(operation)) }
            }
            None => self.operands(source, span)?,
        };
        for flag in &source.flags {
            self.flag(flag, &mut built.flags)?;
        }
        Ok(built)
    }

    fn operands(&mut self, source: &parse::Op, span: Span) -> Result<Built> {
        let mut built = Built::new(self.head(source, span)?);
        let fixed = if let StepOpcode::Fixed(operation) = &built.opcode { Some(operation) } else { None };
        for (position, input) in source.inputs.iter().enumerate() {
            let is_float =
                fixed.and_then(|operation| operation.input_class(position)) == Some(TypeClass::Float);
            built
                .inputs
                .push(self.term(input, if is_float { ConstantKind::Float } else { ConstantKind::Int })?);
        }
        if let Some((predicate, info)) = source.predicate.as_ref().zip(fixed.and_then(NamedOpcode::info)) {
            if let Some(name) = &predicate.name {
                return refuse(name.span(), "only the pattern names a predicate");
            }
            built.predicate = Some(
                match opcode::predicate_named(&predicate.value, info.attr == AttrKind::FloatPredicate) {
                    Some(attr) => StepPredicate::Fixed(attr),
                    None => StepPredicate::Computed(info.attr, predicate.value.clone().into()),
                },
            );
        }
        Ok(Built { result: opcode::result_index(source)?, immediate: source.immediate.clone(), ..built })
    }

    fn head(&mut self, source: &parse::Op, span: Span) -> Result<StepOpcode> {
        let path = match &source.head {
            Head::Path(path) => path,
            Head::Computed(opcode) => return Ok(StepOpcode::Computed(opcode.to_token_stream())),
            Head::Alternatives(..) => {
                return refuse(span, "only the pattern has alternatives; name them there");
            }
        };
        if let Some(Binding::Opcode(node)) = path.get_ident().and_then(|name| self.pattern.binding(name)) {
            let mut operations = self.pattern.nodes[node].op().into_iter().flat_map(|op| &op.opcodes);
            operations.try_for_each(|operation| operation.check_operands(source, span))?;
            return Ok(StepOpcode::Computed(path.to_token_stream()));
        }
        let resizes = [("zext_or_trunc", G_ZEXT), ("sext_or_trunc", G_SEXT), ("anyext_or_trunc", G_ANYEXT)];
        if let Some(&(name, extension)) = resizes.iter().find(|(name, _)| path.is_ident(name)) {
            opcode::check_unary(name, source, span)?;
            return Ok(StepOpcode::Resize(NamedOpcode::built_in(extension)));
        }
        let operation = NamedOpcode::named(path, self.custom_opcodes)?;
        if operation.info().is_some_and(|info| info.arity == Arity::ManyResults) {
            return refuse(path.span(), "build this in a routine, with `=> call`");
        }
        operation.check_operands(source, span)?;
        Ok(StepOpcode::Fixed(operation))
    }

    fn flag(&self, source: &parse::Flag, groups: &mut Vec<ResultFlags>) -> Result<()> {
        let first = groups.len();
        for flags in opcode::flags_named(source)?.iter() {
            let offers =
                |&node: &usize| self.pattern.nodes[node].op().is_some_and(|op| op.optional.contains(flags));
            let carried_from: Vec<_> =
                (0..self.pattern.nodes.len()).filter(|_| source.is_optional).filter(offers).collect();
            if source.is_optional && carried_from.is_empty() {
                return refuse(
                    source.name.span(),
                    format!("nothing in the pattern is marked `{}?`", source.name),
                );
            }
            match groups[first..].iter_mut().find(|group| group.carried_from == carried_from) {
                Some(group) => group.flags |= flags,
                None => groups.push(ResultFlags { flags, carried_from, condition: source.condition.clone() }),
            }
        }
        Ok(())
    }
}
