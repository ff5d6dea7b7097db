//! Writes a set of rules as Rust: for each, a description as constant data, and a matcher.
//!
//! The output names the library as `__gmir`, which is its `macro_support` module.

mod action;
mod lift;
mod matcher;

use crate::check::{Binding, Literal, NodeKind, Rule, TypePattern};
use crate::parse::RuleSet;
use gmir_ops::Flags;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, Ident};

pub(crate) fn rule_set(set: &RuleSet, rules: &[Rule]) -> TokenStream {
    let RuleSet { library, attributes, visibility, name, .. } = set;
    let listing = rules.iter().map(|rule| format!(" {}: {};", rule.source.name, rule.source.text));
    let rules = rules.iter().map(rule);
    quote! {
        #(#attributes)*
        ///
        /// ```text
        #(#[doc = #listing])*
        /// ```
        #[derive(Clone, Copy, Debug, Default)]
        #visibility struct #name;

        #[allow(non_snake_case, unused_variables, irrefutable_let_patterns)]
        const _: () = {
            use #library::macro_support as __gmir;
            impl __gmir::Rules for #name {
                fn add_to(self, set: &mut __gmir::RuleSet) {
                    static RULES: &[__gmir::PatternRule] = &[#(#rules),*];
                    __gmir::add_rules(RULES, set);
                }
            }
        };
    }
}

fn rule(rule: &Rule) -> TokenStream {
    let Rule { source, custom_opcodes, allows_wide_booleans, .. } = rule;
    let (name, text) = (source.name.to_string(), &source.text);
    let used = action::names_used(rule);
    let nodes = (0..rule.pattern.nodes.len()).map(|node| description(rule, node, &used));
    let (matcher, lifted_matcher) = (matcher::matcher(rule), matcher::lifted_matcher(rule));
    quote! {
        __gmir::PatternRule::new(
            #name, #text, &[#(#nodes),*], &[#(&#custom_opcodes),*], #allows_wide_booleans, #matcher, #lifted_matcher
        )
    }
}

fn description(rule: &Rule, index: usize, used: &[Ident]) -> TokenStream {
    let (node, tries_both_orders) = (&rule.pattern.nodes[index], matcher::tries_both_orders(rule, index));
    let small = |number: Option<usize>| {
        number.map(|number| number as u8).map_or(quote!(None), |number| quote!(Some(#number)))
    };
    let kind = match &node.kind {
        NodeKind::Value => quote!(Value),
        NodeKind::Constant(kind, same_as) => {
            let (kind, same_as) = (variant(kind), small(*same_as));
            quote!(Constant { kind: __gmir::ConstantKind::#kind, same_as: #same_as })
        }
        NodeKind::Computed(kind, _) => {
            let kind = variant(kind);
            quote!(Computed(__gmir::ConstantKind::#kind))
        }
        NodeKind::Literal(literal) => quote!(Literal(#literal)),
        NodeKind::Op(op) => {
            let (opcodes, result, attributes) = (&op.opcodes, op.result, &op.attribute.one_of);
            let (same_opcode_as, same_attribute_as) = (small(op.same_opcode_as), small(op.attribute.same_as));
            let (required, optional) = (flags(op.required), flags(op.optional));
            let inputs = op.inputs.iter().map(|&input| input as u8);
            quote!(Op(__gmir::Op {
                opcodes: &[#(#opcodes),*],
                same_opcode_as: #same_opcode_as,
                result: #result,
                required: #required,
                optional: #optional,
                attributes: &[#(#attributes),*],
                same_attribute_as: #same_attribute_as,
                inputs: &[#(#inputs),*],
                tries_both_orders: #tries_both_orders,
            }))
        }
    };
    let (ty, only_uses) = (node.ty, small(node.has_no_other_use.then(|| rule.pattern.uses(index))));
    let is_named = rule
        .pattern
        .bindings
        .iter()
        .any(|(name, bound)| *bound == Binding::Value(index) && used.contains(name));
    quote!(__gmir::Node { kind: __gmir::NodeKind::#kind, ty: #ty, only_uses: #only_uses, is_named: #is_named })
}

impl ToTokens for TypePattern {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(quote!(__gmir::TypePattern::));
        tokens.extend(match self {
            Self::Any => quote!(Any),
            Self::Bits(bits) => quote!(Bits(#bits)),
            Self::SameAs(node) => quote!(SameAs(#node)),
            Self::Class(class) => {
                let class = variant(class);
                quote!(Class(__gmir::TypeClass::#class))
            }
        });
    }
}

impl ToTokens for Literal {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Number(number) => quote!(__gmir::Literal::Number(#number)),
            Self::Float(float) => quote!(__gmir::Literal::Float(#float)),
            Self::Bool(truth) => quote!(__gmir::Literal::Bool(#truth)),
        });
    }
}

/// The name of an enum's variant, which the library's twin of the enum shares.
fn variant(value: &impl core::fmt::Debug) -> Ident {
    format_ident!("{}", format!("{value:?}"))
}

fn flags(flags: Flags) -> TokenStream {
    let bits = flags.bits();
    quote!(__gmir::Flags::from_bits_retain(#bits))
}

/// A variable that the author's expressions cannot see.
fn hidden(name: &str, node: usize) -> Ident {
    Ident::new(&format!("{name}{node}"), Span::mixed_site())
}

/// The matcher's parameter.
fn attempt() -> Ident {
    hidden("attempt", 0)
}

/// The expression without the parentheses of `#(…)`, which the compiler would call unused.
fn bare(expression: &Expr) -> &Expr {
    if let Expr::Paren(inner) = expression { &inner.expr } else { expression }
}
