//! The implementation of `rules!`, which `gmir-combine` exports and documents.
//!
//! `parse` reads the text, `check` resolves its names against the opcode table, and `emit` writes a
//! native matcher and a description for each rule. Types are left to run time, when they are known.

mod check;
mod emit;
mod parse;

use proc_macro::TokenStream;

/// Expands a set of rules. The first token is the path of `gmir-combine`.
#[proc_macro]
pub fn expand_rules(input: TokenStream) -> TokenStream {
    let set = syn::parse_macro_input!(input as parse::RuleSet);
    // The set is defined even when a rule is refused, so that its users add no errors of their own.
    let (rules, errors) = check::rules(&set.rules);
    let mut output = emit::rule_set(&set, &rules);
    output.extend(errors.iter().map(syn::Error::to_compile_error));
    output.into()
}
