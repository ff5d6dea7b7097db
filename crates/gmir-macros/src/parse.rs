//! The grammar. Patterns and results share one syntax of terms; [`check`](crate::check) tells them apart.

mod either_arm;

use proc_macro2::{LineColumn, Span, TokenStream, TokenTree};
use syn::buffer::Cursor;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::token::{Brace, Bracket, Paren};
use syn::{
    Attribute, BinOp, Expr, ExprCall, Ident, LitInt, Path, Result, Token, Visibility, braced, bracketed,
    parenthesized,
};

syn::custom_keyword!(call);
syn::custom_keyword!(one_use);

/// `pub Name; rule; rule; …`
pub(crate) struct RuleSet {
    pub(crate) library: TokenTree,
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) visibility: Visibility,
    pub(crate) name: Ident,
    pub(crate) rules: Vec<Rule>,
}

/// `name: pattern if guard => action;`
pub(crate) struct Rule {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) name: Ident,
    pub(crate) pattern: Term,
    /// The conditions that the guard joins with `&&`.
    pub(crate) guard: Vec<Expr>,
    pub(crate) action: Action,
    /// Everything after the name, on one line.
    pub(crate) text: String,
}

pub(crate) enum Action {
    /// A term for each result of the root, or one term for them all.
    Build(Vec<Term>),
    Call(ExprCall),
}

/// `one_use name @ kind: type`
pub(crate) struct Term {
    pub(crate) span: Span,
    pub(crate) one_use: Option<Span>,
    pub(crate) binding: Option<Ident>,
    pub(crate) kind: TermKind,
    pub(crate) ty: Option<Type>,
}

pub(crate) enum TermKind {
    Wildcard,
    Name(Ident),
    Constant(Expr),
    Op(Box<Op>),
}

pub(crate) enum Type {
    Name(Ident),
    Computed(Expr),
}

/// `head.result[flags](predicate, inputs; immediate)`
pub(crate) struct Op {
    pub(crate) head: Head,
    pub(crate) result: Option<LitInt>,
    pub(crate) flags: Vec<Flag>,
    pub(crate) predicate: Option<Predicate>,
    pub(crate) inputs: Vec<Term>,
    pub(crate) immediate: Option<Expr>,
}

pub(crate) enum Head {
    /// One opcode, or a variable that holds one.
    Path(Path),
    /// `(name: and | or)`
    Alternatives(Option<Ident>, Vec<Path>),
    /// `{expression}`
    Computed(Expr),
}

/// `name: ult | ule`, or any expression.
pub(crate) struct Predicate {
    pub(crate) name: Option<Ident>,
    pub(crate) value: Expr,
}

/// `nsw`, `nsw?` or `nsw if condition`.
pub(crate) struct Flag {
    pub(crate) name: Ident,
    pub(crate) is_optional: bool,
    pub(crate) condition: Option<Expr>,
}

impl Parse for RuleSet {
    fn parse(input: ParseStream) -> Result<Self> {
        let library = input.parse()?;
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        let name = input.parse()?;
        if !input.peek(Token![;]) {
            return Err(input.error("expected `;`: the name of the set comes first, as in `pub MyRules;`"));
        }
        input.parse::<Token![;]>()?;
        let mut rules = Vec::new();
        while !input.is_empty() {
            let again = input.fork();
            let rule: Rule = input.parse()?;
            let is_twofold = rule.attributes.iter().any(|attribute| attribute.path().is_ident("either_arm"));
            rules.push(rule);
            if is_twofold {
                rules.push(either_arm::inverted(again.parse()?)?);
            }
        }
        Ok(Self { library, attributes, visibility, name, rules })
    }
}

impl Parse for Rule {
    fn parse(input: ParseStream) -> Result<Self> {
        let (attributes, name) = (input.call(Attribute::parse_outer)?, input.parse()?);
        input.parse::<Token![:]>()?;
        let start = input.cursor();
        let pattern = input.parse()?;
        let mut guard = Vec::new();
        if let Some(condition) = after::<Token![if], _>(input)? {
            split(condition, |operator| matches!(operator, BinOp::And(_)), &mut guard);
        }
        input.parse::<Token![=>]>()?;
        let action = input.parse()?;
        let text = text_between(start, input.cursor());
        input.parse::<Token![;]>()?;
        Ok(Self { attributes, name, pattern, guard, action, text })
    }
}

impl Parse for Action {
    fn parse(input: ParseStream) -> Result<Self> {
        match after::<call, _>(input)? {
            Some(Expr::Call(routine)) => Ok(Self::Call(routine)),
            Some(other) => Err(syn::Error::new_spanned(other, "expected a routine and its arguments")),
            None if input.peek(Paren) && !input.peek2(Paren) => {
                let results;
                parenthesized!(results in input);
                Ok(Self::Build(Vec::from_iter(Punctuated::<_, Token![,]>::parse_separated_nonempty(
                    &results,
                )?)))
            }
            None => Ok(Self::Build(vec![input.parse()?])),
        }
    }
}

impl Parse for Term {
    fn parse(input: ParseStream) -> Result<Self> {
        let one_use = input.parse::<Option<one_use>>()?.map(|keyword| keyword.span);
        let binding = name_before::<Token![@]>(input)?;
        let (span, kind) = (input.span(), input.parse()?);
        Ok(Self { span, one_use, binding, kind, ty: after::<Token![:], _>(input)? })
    }
}

impl Parse for TermKind {
    fn parse(input: ParseStream) -> Result<Self> {
        if input.parse::<Option<Token![_]>>()?.is_some() {
            return Ok(Self::Wildcard);
        }
        if let Some(value) = after::<Token![#], _>(input)? {
            return Ok(Self::Constant(value));
        }
        if input.peek(syn::Lit) || input.peek(Token![-]) {
            return Err(input.error("a constant is written with `#`, as in `#0`"));
        }
        let head = input.parse()?;
        let has_more = input.peek(Paren) || input.peek(Bracket) || input.peek(Token![.]);
        let (result, flags, predicate, inputs, immediate) = Default::default();
        let mut op = Op { head, result, flags, predicate, inputs, immediate };
        match op.head.name() {
            Some(name) if !has_more && name == "undef" => {}
            Some(name) if !has_more => return Ok(Self::Name(name.clone())),
            _ => op.parse_operands(input)?,
        }
        Ok(Self::Op(op.into()))
    }
}

impl Op {
    fn parse_operands(&mut self, input: ParseStream) -> Result<()> {
        self.result = after::<Token![.], _>(input)?;
        if input.peek(Bracket) {
            let flags;
            bracketed!(flags in input);
            self.flags.extend(Punctuated::<Flag, Token![,]>::parse_terminated(&flags)?);
        }
        let operands;
        parenthesized!(operands in input);
        if self.head.name().is_some_and(|name| name == "icmp" || name == "fcmp") {
            let name = name_before::<Token![:]>(&operands)?;
            self.predicate = Some(Predicate { name, value: operands.parse()? });
            operands.parse::<Token![,]>()?;
        }
        let has_ended = || operands.is_empty() || operands.peek(Token![;]);
        while !has_ended() {
            self.inputs.push(operands.parse()?);
            if !has_ended() {
                operands.parse::<Token![,]>()?;
            }
        }
        self.immediate = after::<Token![;], _>(&operands)?;
        Ok(())
    }
}

impl Head {
    /// The head, if it is one word.
    pub(crate) fn name(&self) -> Option<&Ident> {
        if let Self::Path(path) = self { path.get_ident() } else { None }
    }
}

impl Parse for Head {
    fn parse(input: ParseStream) -> Result<Self> {
        if input.peek(Brace) {
            return braced_expression(input).map(Self::Computed);
        }
        if !input.peek(Paren) {
            return Path::parse_mod_style(input).map(Self::Path);
        }
        let alternatives;
        parenthesized!(alternatives in input);
        let name = name_before::<Token![:]>(&alternatives)?;
        let paths =
            Punctuated::<_, Token![|]>::parse_separated_nonempty_with(&alternatives, Path::parse_mod_style)?;
        Ok(Self::Alternatives(name, Vec::from_iter(paths)))
    }
}

impl Parse for Type {
    fn parse(input: ParseStream) -> Result<Self> {
        if input.peek(Brace) {
            braced_expression(input).map(Self::Computed)
        } else {
            input.parse().map(Self::Name)
        }
    }
}

impl Parse for Flag {
    fn parse(input: ParseStream) -> Result<Self> {
        let (name, is_optional) = (input.parse()?, input.parse::<Option<Token![?]>>()?.is_some());
        Ok(Self { name, is_optional, condition: after::<Token![if], _>(input)? })
    }
}

/// Parses a `T` if `Marker` comes first.
fn after<Marker: Parse + syn::token::Token, T: Parse>(input: ParseStream) -> Result<Option<T>> {
    input.parse::<Option<Marker>>()?.map(|_| input.parse()).transpose()
}

/// Parses a name if `Marker` follows it.
fn name_before<Marker: Parse>(input: ParseStream) -> Result<Option<Ident>> {
    let ahead = input.fork();
    if ahead.parse::<Ident>().is_err() || ahead.peek(Token![::]) || ahead.parse::<Marker>().is_err() {
        return Ok(None);
    }
    let name = input.parse()?;
    input.parse::<Marker>()?;
    Ok(Some(name))
}

fn braced_expression(input: ParseStream) -> Result<Expr> {
    let expression;
    braced!(expression in input);
    expression.parse()
}

/// Appends the operands of a chain of one binary operator to `parts`.
pub(crate) fn split(chain: Expr, is_link: fn(&BinOp) -> bool, parts: &mut Vec<Expr>) {
    match chain {
        Expr::Binary(link) if is_link(&link.op) => {
            split(*link.left, is_link, parts);
            split(*link.right, is_link, parts);
        }
        part => parts.push(part),
    }
}

/// The tokens from `start` to `end`, with one space wherever the source has any.
fn text_between(mut start: Cursor, end: Cursor) -> String {
    fn write(tokens: TokenStream, text: &mut String, last: &mut Option<LineColumn>) {
        let push = |text: &mut String, last: &mut Option<LineColumn>, span: Span, token: &str| {
            if last.replace(span.end()).is_some_and(|last| last != span.start()) {
                text.push(' ');
            }
            text.push_str(token);
        };
        for token in tokens {
            let TokenTree::Group(group) = token else {
                push(text, last, token.span(), &token.to_string());
                continue;
            };
            let empty = proc_macro2::Group::new(group.delimiter(), TokenStream::new()).to_string();
            push(text, last, group.span_open(), empty.get(..1).unwrap_or_default());
            write(group.stream(), text, last);
            push(text, last, group.span_close(), empty.get(1..).unwrap_or_default().trim());
        }
    }
    let (mut tokens, mut text) = (TokenStream::new(), String::new());
    while let Some((token, rest)) = start.token_tree().filter(|_| start != end) {
        tokens.extend([token]);
        start = rest;
    }
    write(tokens, &mut text, &mut None);
    text
}
