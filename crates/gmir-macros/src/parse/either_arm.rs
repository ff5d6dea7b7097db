//! `#[either_arm]`, which derives the rule for a select with the opposite comparison and the arms exchanged.

use super::{Head, Op, Predicate, Rule, Term, TermKind};
use gmir_ops::IntPredicate;
use quote::format_ident;
use syn::{Error, Expr, Result, parse_quote};

pub(super) fn inverted(mut rule: Rule) -> Result<Rule> {
    let misuse =
        Error::new(rule.name.span(), "`#[either_arm]` needs a `select` on an `icmp` that has no name");
    let Some([condition, if_true, if_false]) =
        op(&mut rule.pattern, "select").map(|select| &mut select.inputs[..])
    else {
        return Err(misuse);
    };
    core::mem::swap(if_true, if_false);
    let is_unnamed = condition.binding.is_none();
    let Some(Op { predicate: Some(Predicate { name, value }), .. }) =
        op(condition, "icmp").filter(|_| is_unnamed)
    else {
        return Err(misuse);
    };
    // The rule's own name for the predicate goes on meaning the one that it was written for.
    let (found, mut written) = (format_ident!("i", span = rule.name.span()), None);
    if let Some(name) = name {
        written = Some(core::mem::replace(name, found.clone()));
    }
    invert(value, &mut |word| written = Some(core::mem::replace(word, found.clone())));
    rule.guard.splice(..0, written.map(|written| parse_quote!(let #written = #found.inverse())));
    rule.text = format!("as `{}`, with the opposite comparison and the arms exchanged", rule.name);
    rule.name = format_ident!("{}_inverted", rule.name);
    Ok(rule)
}

fn op<'a>(term: &'a mut Term, name: &str) -> Option<&'a mut Op> {
    let TermKind::Op(op) = &mut term.kind else { return None };
    matches!(&op.head, Head::Path(path) if path.is_ident(name)).then_some(op)
}

/// Inverts each predicate among alternatives, and hands any other word to `rename`.
fn invert(predicates: &mut Expr, rename: &mut dyn FnMut(&mut syn::Ident)) {
    match predicates {
        Expr::Binary(both) => {
            [&mut both.left, &mut both.right].into_iter().for_each(|side| invert(side, rename))
        }
        Expr::Path(path) => {
            let Some(word) = path.path.segments.last_mut().map(|last| &mut last.ident) else { return };
            match IntPredicate::from_keyword(&word.to_string()) {
                Some(predicate) => {
                    *word = format_ident!("{}", predicate.inverse().keyword(), span = word.span())
                }
                None => rename(word),
            }
        }
        _ => {}
    }
}
