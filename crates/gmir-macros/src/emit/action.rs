//! Writes what a rule does once it has matched. A result is only listed here: the library types and builds it.

use super::lift::Lifter;
use super::{attempt, flags, hidden, variant};
use crate::check::{
    Action, Binding, Built, ConstantKind, NodeKind, ResultNode, Rule, StepKind, StepOpcode, StepPredicate,
    names_in,
};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ExprCall, Ident};

/// The statements that return `true` if the rewrite is made.
pub(super) fn action(rule: &Rule, lifter: &mut Lifter) -> TokenStream {
    let (attempt, regs) = (attempt(), (0..rule.pattern.nodes.len()).map(|node| hidden("reg", node)));
    let regs = quote!(&[#(#regs),*]);
    let replacement = match &rule.action {
        Action::Call(routine) => return call(rule, routine, regs, lifter),
        Action::Build(replacement) => replacement,
    };
    let results = replacement.results.iter().map(|result| match result.map(|index| index as u8) {
        Some(index) => quote!(Some(#index)),
        None => quote!(None),
    });
    let steps: Vec<_> = replacement.steps.iter().map(|source| step(source, lifter)).collect();
    let (name, fixes) = (hidden("steps", 0), lifter.fixes());
    quote! {
        #fixes
        let #name = [#(#steps),*];
        if #attempt.build(#regs, &#name, &[#(#results),*]) { return true }
    }
}

/// Every name in the Rust code of a rule.
pub(super) fn names_used(rule: &Rule) -> Vec<Ident> {
    let computed = rule.pattern.nodes.iter().filter_map(|node| match &node.kind {
        NodeKind::Computed(_, value) => Some(value),
        _ => None,
    });
    let mut names: Vec<_> = computed.chain(&rule.source.guard).flat_map(names_in).collect();
    match &rule.action {
        Action::Call(routine) => names.extend(names_in(routine)),
        Action::Build(replacement) => names.extend(
            replacement.steps.iter().flat_map(|source| names_in(&step(source, &mut Lifter::default()))),
        ),
    }
    names
}

fn call(rule: &Rule, routine: &ExprCall, regs: TokenStream, lifter: &mut Lifter) -> TokenStream {
    // The routine changes the function, so the constants that it is given cannot be borrowed from there.
    let passed = names_in(&routine.args);
    let borrowed = rule.pattern.bindings.iter().filter(|(name, binding)| {
        matches!(binding, Binding::Constant(_, ConstantKind::Int | ConstantKind::Float))
            && passed.contains(name)
    });
    let borrowed = borrowed.map(|(name, _)| name);
    let names: Vec<_> = (0..routine.args.len()).map(|position| hidden("argument", position)).collect();
    let (attempt, function, arguments) = (attempt(), &routine.func, routine.args.iter());
    // An error in the routine's type is then shown at the call.
    let outcome = Ident::new("__outcome", routine.func.span());
    let called = quote_spanned!(routine.span()=> #function(#attempt.helper_mut(), #(#names),*));
    let finished = quote_spanned!(routine.span()=> #attempt.finish(#outcome));
    lifter.verbatim(routine);
    let fixes = lifter.fixes();
    quote! {
        #fixes
        #(let #borrowed = &__gmir::Int::clone(#borrowed);)*
        #(let #names = #arguments;)*
        if #attempt.may_call(#regs) {
            let #outcome = #called;
            if #finished { return true }
        }
    }
}

fn step(step: &ResultNode, lifter: &mut Lifter) -> TokenStream {
    let kind = match &step.kind {
        StepKind::Register(name) => quote!(__gmir::ResultTerm::register(#name)),
        StepKind::Literal(literal) => quote!(__gmir::ResultTerm::literal(#literal)),
        StepKind::FloatBits(name) => quote!(__gmir::ResultTerm::float_bits(#name)),
        StepKind::Constant(value) => {
            let value = lifter.value(value);
            quote_spanned!(value.span()=> __gmir::ResultTerm::constant(__gmir::Constant::computed(#value)))
        }
        StepKind::Op(built) => op(built, lifter),
    };
    let ty = step.ty.iter().map(|ty| lifter.verbatim(ty));
    quote!(#kind #(.ty(#ty))*)
}

fn op(built: &Built, lifter: &mut Lifter) -> TokenStream {
    let inputs = built.inputs.iter().map(|&input| input as u8);
    let mut step = match &built.opcode {
        StepOpcode::Fixed(opcode) => quote!(__gmir::ResultTerm::op(#opcode, &[#(#inputs),*])),
        StepOpcode::Computed(opcode) => {
            let opcode = lifter.verbatim(opcode);
            quote!(__gmir::ResultTerm::op(#opcode, &[#(#inputs),*]))
        }
        StepOpcode::Resize(extension) => quote!(__gmir::ResultTerm::resize(#extension, &[#(#inputs),*])),
    };
    if let result @ 1.. = built.result {
        step.extend(quote!(.result(#result)));
    }
    step.extend(built.predicate.as_ref().map(|predicate| match predicate {
        StepPredicate::Fixed(attr) => quote!(.attr(#attr)),
        StepPredicate::Computed(kind, value) => {
            let (kind, value) = (variant(kind), lifter.verbatim(value));
            quote!(.attr(__gmir::Attr::#kind(#value)))
        }
    }));
    let immediate = built.immediate.as_ref().map(|immediate| lifter.verbatim(immediate));
    step.extend(immediate.map(|immediate| quote!(.attr(__gmir::Attr::Imm(#immediate)))));
    for group in &built.flags {
        let (attempt, named) = (attempt(), flags(group.flags));
        let sources = group.carried_from.iter().map(|&node| hidden("inst", node));
        let set = quote!(#named #(& #attempt.function()[#sources].flags())*);
        step.extend(match group.condition.as_ref().map(|condition| lifter.value(condition)) {
            Some(condition) => quote!(.flags(if #condition { #set } else { __gmir::Flags::empty() })),
            None => quote!(.flags(#set)),
        });
    }
    step
}
