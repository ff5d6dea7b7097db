//! Opcodes, flags and predicates, as patterns and results both name them.

use super::refuse;
use crate::parse::{Flag, Op};
use gmir_ops::opcodes::*;
use gmir_ops::{Arity, AttrKind, Flags, FloatPredicate, IntPredicate, Opcode, OpcodeInfo, TypeClass};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Path, Result};

/// What `fast` stands for.
const FAST_MATH: Flags = Flags::NNAN
    .union(Flags::NINF)
    .union(Flags::NSZ)
    .union(Flags::ARCP)
    .union(Flags::CONTRACT)
    .union(Flags::AFN)
    .union(Flags::REASSOC);

/// An opcode that a rule names.
#[derive(Clone)]
pub(crate) enum NamedOpcode {
    BuiltIn(&'static OpcodeInfo),
    /// The path of a user's `OpcodeInfo`, whose contents only the compiled rule can read.
    Custom(Path),
}

impl NamedOpcode {
    pub(super) fn named(path: &Path, custom_opcodes: &mut Vec<Path>) -> Result<Self> {
        let name = path.get_ident().map(ToString::to_string);
        let Some(name) = name.filter(|name| !name.starts_with(char::is_uppercase)) else {
            custom_opcodes.push(path.clone());
            return Ok(Self::Custom(path.clone()));
        };
        let Some(info) = Opcode::built_in().find(|info| info.short_name == name) else {
            return refuse(path.span(), format!("no opcode is called `{name}`"));
        };
        let problem = match info.attr {
            _ if !info.is_pure() => "has effects or cannot move, so its rules are written by hand",
            AttrKind::Int | AttrKind::Float if info.inputs.is_empty() => "is written as `#c`",
            AttrKind::None | AttrKind::Imm | AttrKind::IntPredicate | AttrKind::FloatPredicate => {
                return Ok(Self::BuiltIn(info));
            }
            _ => "has an operand that a term cannot spell, so its rules are written by hand",
        };
        refuse(path.span(), format!("`{name}` {problem}"))
    }

    pub(super) fn built_in(opcode: Opcode) -> Self {
        Self::BuiltIn(opcode.info().expect("the opcode is in the table"))
    }

    pub(crate) fn info(&self) -> Option<&'static OpcodeInfo> {
        if let Self::BuiltIn(info) = self { Some(info) } else { None }
    }

    /// Checks that `op` spells the operands that the opcode has.
    pub(super) fn check_operands(&self, op: &Op, span: Span) -> Result<()> {
        let Some(info) = self.info() else { return Ok(()) };
        let name = info.short_name;
        if op.predicate.is_none() && matches!(info.attr, AttrKind::IntPredicate | AttrKind::FloatPredicate) {
            return refuse(span, format!("`{name}` cannot be one of several opcodes"));
        }
        match &op.immediate {
            None if info.attr == AttrKind::Imm => {
                return refuse(span, format!("`{name}` takes an immediate after `;`, as in `{name}(x; 8)`"));
            }
            Some(extra) if info.attr != AttrKind::Imm => {
                return refuse(extra.span(), format!("`{name}` takes no immediate"));
            }
            _ => {}
        }
        if info.arity != Arity::ManyInputs || op.inputs.is_empty() {
            check_input_count(name, info.inputs.len(), op, span)?;
        }
        let count = info.results.len();
        match &op.result {
            Some(index) if info.arity != Arity::ManyResults && result_index(op)? >= count as u8 => {
                refuse(index.span(), format!("the last result of `{name}` is `.{}`", count - 1))
            }
            _ => Ok(()),
        }
    }

    /// The class of input `position`, where the table tells it.
    pub(super) fn input_class(&self, position: usize) -> Option<TypeClass> {
        let info = self.info()?;
        Some(info.classes[info.input_type_index(position)?])
    }

    /// Whether input `position` is the distance of a shift or a rotation.
    pub(super) fn is_amount(&self, position: usize) -> bool {
        let shifts = [G_SHL, G_LSHR, G_ASHR, G_ROTL, G_ROTR, G_FSHL, G_FSHR, G_USHLSAT, G_SSHLSAT];
        self.info().is_some_and(|info| shifts.contains(&info.opcode) && position + 1 == info.inputs.len())
    }
}

impl ToTokens for NamedOpcode {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::BuiltIn(info) => {
                let name = format_ident!("{}", info.name);
                quote!(__gmir::opcodes::#name)
            }
            Self::Custom(path) => quote_spanned!(path.span()=> __gmir::opcode_of(&#path)),
        });
    }
}

/// What `not(x)` and `neg(x)` stand for: an opcode, the position of its constant, and the constant.
pub(super) fn shorthand(op: &Op, span: Span) -> Result<Option<(NamedOpcode, usize, i128)>> {
    let (name, opcode, position, constant) = match op.head.name() {
        Some(name) if name == "not" => ("not", G_XOR, 1, -1),
        Some(name) if name == "neg" => ("neg", G_SUB, 0, 0),
        _ => return Ok(None),
    };
    check_unary(name, op, span)?;
    Ok(Some((NamedOpcode::built_in(opcode), position, constant)))
}

/// Checks an operation that is not in the table, and has one input and one result.
pub(super) fn check_unary(name: &str, op: &Op, span: Span) -> Result<()> {
    match op.immediate.as_ref().map(Spanned::span).or(op.result.as_ref().map(|index| index.span())) {
        Some(extra) => refuse(extra, format!("`{name}` has one input, one result and no immediate")),
        None => check_input_count(name, 1, op, span),
    }
}

fn check_input_count(name: &str, count: usize, op: &Op, span: Span) -> Result<()> {
    if op.inputs.len() == count {
        return Ok(());
    }
    let span = op.inputs.get(count).map_or(span, |extra| extra.span);
    refuse(span, format!("`{name}` takes {count} input{}", if count == 1 { "" } else { "s" }))
}

pub(super) fn result_index(op: &Op) -> Result<u8> {
    op.result.as_ref().map_or(Ok(0), syn::LitInt::base10_parse)
}

pub(super) fn flags_named(flag: &Flag) -> Result<Flags> {
    let name = flag.name.to_string();
    match Flags::from_keyword(&name).or((name == "fast").then_some(FAST_MATH)) {
        Some(flags) => Ok(flags),
        None => refuse(flag.name.span(), format!("no flag is called `{name}`")),
    }
}

/// The `Attr` for the predicate that `keyword` spells, of `fcmp` or else of `icmp`.
pub(super) fn predicate_named(keyword: &Expr, is_float: bool) -> Option<TokenStream> {
    let keyword = keyword.to_token_stream().to_string();
    let (kind, variant) = match is_float {
        true => (quote!(FloatPredicate), format!("{:?}", FloatPredicate::from_keyword(&keyword)?)),
        false => (quote!(IntPredicate), format!("{:?}", IntPredicate::from_keyword(&keyword)?)),
    };
    let variant = format_ident!("{variant}");
    Some(quote!(__gmir::Attr::#kind(__gmir::#kind::#variant)))
}
