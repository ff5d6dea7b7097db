//! Resolves the names in a rule, and refuses what cannot be one, at the token that is at fault.

mod opcode;
mod pattern;
mod result;

pub(crate) use pattern::{Binding, ConstantKind, Literal, NodeKind, Pattern, PatternOp, TypePattern};
pub(crate) use result::{Built, Replacement, ResultNode, StepKind, StepOpcode, StepPredicate};

use crate::parse;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use std::fmt::Display;
use syn::{Error, Expr, ExprCall, Ident, Path, Result};

/// The most terms in a rule, which refer to each other by a byte.
const MAX_TERMS: usize = 64;

/// A rule whose names are resolved.
pub(crate) struct Rule<'a> {
    pub(crate) source: &'a parse::Rule,
    pub(crate) pattern: Pattern,
    pub(crate) action: Action<'a>,
    /// The user's opcodes that it names.
    pub(crate) custom_opcodes: Vec<Path>,
    pub(crate) allows_wide_booleans: bool,
}

pub(crate) enum Action<'a> {
    Build(Replacement),
    Call(&'a ExprCall),
}

/// The rules that are well formed, and an error for each of the others.
pub(crate) fn rules(sources: &[parse::Rule]) -> (Vec<Rule<'_>>, Vec<Error>) {
    let (mut rules, mut errors) = (Vec::new(), Vec::new());
    for (index, source) in sources.iter().enumerate() {
        let name = &source.name;
        let is_repeated = sources[..index].iter().any(|earlier| earlier.name == *name);
        match if is_repeated {
            refuse(name.span(), format!("`{name}` names two rules"))
        } else {
            rule(source)
        } {
            Ok(rule) => rules.push(rule),
            Err(error) => errors.push(error),
        }
    }
    (rules, errors)
}

fn rule(source: &parse::Rule) -> Result<Rule<'_>> {
    let mut allows_wide_booleans = false;
    for attribute in source
        .attributes
        .iter()
        .filter(|attribute| !["doc", "either_arm"].iter().any(|name| attribute.path().is_ident(name)))
    {
        if !attribute.meta.require_path_only().is_ok_and(|path| path.is_ident("wide_booleans")) {
            return Err(Error::new_spanned(
                attribute,
                "expected a doc comment, `#[wide_booleans]` or `#[either_arm]`",
            ));
        }
        allows_wide_booleans = true;
    }

    let mut custom_opcodes = Vec::new();
    let pattern = Pattern::new(&source.pattern, &mut custom_opcodes)?;
    for condition in &source.guard {
        let Expr::Let(binder) = condition else { continue };
        let bound = names_in(&binder.pat);
        if let Some(name) = bound.iter().find(|name| pattern.binding(name).is_some()) {
            return refuse(name.span(), format!("the pattern already binds `{name}`"));
        }
    }
    let action = match &source.action {
        parse::Action::Call(routine) => Action::Call(routine),
        parse::Action::Build(terms) => {
            Action::Build(Replacement::new(&source.name, terms, &pattern, &mut custom_opcodes)?)
        }
    };
    let steps = if let Action::Build(replacement) = &action { replacement.steps.len() } else { 0 };
    if pattern.nodes.len() + steps > MAX_TERMS {
        return refuse(source.name.span(), format!("a rule may have at most {MAX_TERMS} terms"));
    }
    Ok(Rule { source, pattern, action, custom_opcodes, allows_wide_booleans })
}

fn refuse<T>(span: Span, message: impl Display) -> Result<T> {
    Err(Error::new(span, message))
}

/// The expression, if it is one word.
pub(crate) fn as_name(expression: &Expr) -> Option<&Ident> {
    if let Expr::Path(path) = expression { path.path.get_ident() } else { None }
}

/// Every identifier in some Rust code.
pub(crate) fn names_in(code: &impl ToTokens) -> Vec<Ident> {
    fn collect(tokens: TokenStream, names: &mut Vec<Ident>) {
        for token in tokens {
            match token {
                TokenTree::Ident(name) => names.push(name),
                TokenTree::Group(group) => collect(group.stream(), names),
                _ => {}
            }
        }
    }
    let mut names = Vec::new();
    collect(code.to_token_stream(), &mut names);
    names
}
