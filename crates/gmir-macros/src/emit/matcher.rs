//! Writes the code that matches a pattern and tests a guard.
//!
//! It runs in a straight line, but for a loop around each choice of operand order, so that its size is that of
//! the pattern however many orders there are.

use super::lift::{self, Lifter};
use super::{action, attempt, flags, hidden};
use crate::check::{
    Action, Binding, ConstantKind, Literal, NodeKind, PatternOp, Rule, TypePattern, names_in,
};
use gmir_ops::{Arity, AttrKind, Properties};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident};

struct Matcher<'a> {
    rule: &'a Rule<'a>,
    lifter: Lifter,
    is_bound: Vec<bool>,
    /// The head of each loop that is open, with the statements before it.
    outer: Vec<TokenStream>,
    body: TokenStream,
}

/// The function that tries `rule`. A closure would be optimised twice, the second time inside the shim that makes it a pointer.
pub(super) fn matcher(rule: &Rule) -> TokenStream {
    let (attempt, (body, _)) = (attempt(), write(rule, Lifter::new(rule, false)));
    let name = format_ident!("__match_{}", rule.source.name);
    quote!({
        fn #name(#attempt: &mut __gmir::Attempt<'_, '_>) -> bool { #body }
        #name
    })
}

/// The function that does the same on lifted integers, if that makes a difference.
pub(super) fn lifted_matcher(rule: &Rule) -> TokenStream {
    let (attempt, (body, has_lifted)) = (attempt(), write(rule, Lifter::new(rule, true)));
    let name = hidden("lifted", 0);
    match has_lifted {
        false => quote!(None),
        // The first matcher has had any warning that is due.
        true => quote!(Some({
            #[cold]
            #[allow(unused, clippy::all, clippy::pedantic)]
            fn #name(#attempt: &mut __gmir::Attempt<'_, '_>) -> bool { #body }
            #name
        })),
    }
}

/// The body of a matcher, and whether anything in it is lifted.
fn write(rule: &Rule, lifter: Lifter) -> (TokenStream, bool) {
    let is_bound = vec![false; rule.pattern.nodes.len()];
    let mut matcher = Matcher { rule, lifter, is_bound, outer: Vec::new(), body: TokenStream::new() };
    matcher.node(0);
    matcher.relations();
    matcher.bindings();
    matcher.conditions();
    matcher.body.extend(action::action(rule, &mut matcher.lifter));
    let body = matcher.outer.into_iter().rev().fold(matcher.body, |body, head| quote!(#head { #body }));
    (quote!(#body false), matcher.lifter.has_lifted)
}

/// Whether exchanging the first two inputs of `node` could find a match that their order does not.
pub(super) fn tries_both_orders(rule: &Rule, node: usize) -> bool {
    let pattern = &rule.pattern;
    let Some(op @ PatternOp { inputs, .. }) = pattern.nodes[node].op() else { return false };
    let [left, right, ..] = inputs[..] else { return false };
    let is_compare = op.opcodes.iter().filter_map(|opcode| opcode.info()).any(|info| is_predicate(info.attr));
    let may_commute =
        op.opcodes.iter().any(|opcode| opcode.info().is_none_or(|info| info.has(Properties::COMMUTES)));
    if !(is_compare || may_commute)
        || pattern.nodes[right].is_constant() && !pattern.nodes[left].is_constant()
    {
        return false;
    }

    let mut tested: Vec<_> = rule.source.guard.iter().flat_map(names_in).collect();
    if let Action::Call(routine) = rule.action {
        tested.extend(names_in(&routine.args));
    }
    let is_tested =
        |binding| pattern.bindings.iter().any(|(name, bound)| *bound == binding && tested.contains(name));
    let is_free = |input: usize| {
        let node = &pattern.nodes[input];
        let is_plain = matches!(node.kind, NodeKind::Value) && !node.has_no_other_use;
        is_plain && pattern.uses(input) == 1 && !is_tested(Binding::Value(input))
    };
    let is_repeated = |other: &PatternOp| other.attribute.same_as == Some(node);
    let is_predicate_free = op.attribute.one_of.is_empty()
        && op.attribute.same_as.is_none()
        && !pattern.nodes.iter().filter_map(|node| node.op()).any(is_repeated)
        && ![AttrKind::IntPredicate, AttrKind::FloatPredicate]
            .iter()
            .any(|&kind| is_tested(Binding::Attribute(node, kind)));
    let is_symmetric = left == right || is_free(left) && is_free(right);
    !is_symmetric || is_compare && !is_predicate_free
}

fn is_predicate(kind: AttrKind) -> bool {
    matches!(kind, AttrKind::IntPredicate | AttrKind::FloatPredicate)
}

impl Matcher<'_> {
    /// Gives up the current operand order.
    fn fail(&self) -> TokenStream {
        if self.outer.is_empty() { quote!(return false) } else { quote!(continue) }
    }

    fn require(&mut self, condition: TokenStream) {
        self.require_let(quote!(true), condition);
    }

    fn require_let(&mut self, pattern: TokenStream, value: TokenStream) {
        let fail = self.fail();
        self.body.extend(quote!(let #pattern = (#value) else { #fail };));
    }

    /// Tests what concerns `node` alone, and goes on to its inputs.
    fn node(&mut self, index: usize) {
        let (attempt, reg, node) = (attempt(), hidden("reg", index), &self.rule.pattern.nodes[index]);
        match &node.kind {
            NodeKind::Op(op) => self.op(index, op),
            NodeKind::Literal(Literal::Number(number)) => {
                self.require(quote!(#attempt.is_number(#reg, #number)))
            }
            NodeKind::Literal(literal) => self.require(quote!(#attempt.is_literal(#reg, #literal))),
            _ => {}
        }
        if node.has_no_other_use {
            let uses = self.rule.pattern.uses(index) as u32;
            self.require(quote!(#attempt.has_no_other_use(#reg, #uses)));
        }
        match node.ty {
            TypePattern::Any | TypePattern::SameAs(_) => {}
            ty => self.require(quote!(#ty.admits(#attempt.function().ty(#reg)))),
        }
    }

    fn op(&mut self, index: usize, op: &PatternOp) {
        let (attempt, reg, inst, opcodes) =
            (attempt(), hidden("reg", index), hidden("inst", index), &op.opcodes);
        let all = |holds: &dyn Fn(&gmir_ops::OpcodeInfo) -> bool| {
            opcodes.iter().all(|opcode| opcode.info().is_some_and(holds))
        };
        if index == 0 {
            self.require_let(quote!(Some((#inst, #reg))), quote!(#attempt.root([#(#opcodes),*])));
        } else {
            self.require_let(quote!(Some(#inst)), quote!(#attempt.def(#reg, [#(#opcodes),*])));
            if !all(&|info| info.results.len() == 1 && info.arity != Arity::ManyResults) {
                let result = usize::from(op.result);
                self.require(quote!(#attempt.function().results(#inst).get(#result) == Some(&#reg)));
            }
        }
        if !op.required.is_empty() {
            let required = flags(op.required);
            self.require(quote!(#attempt.function()[#inst].flags().contains(#required)));
        }

        let mut is_swapped = quote!(false);
        if tries_both_orders(self.rule, index) {
            let order = hidden("order", index);
            let always_swaps = all(&|info| info.has(Properties::COMMUTES) || is_predicate(info.attr));
            let count = if always_swaps { quote!(2u8) } else { quote!(#attempt.orders(#inst)) };
            let before = core::mem::take(&mut self.body);
            self.outer.push(quote!(#before for #order in 0..#count));
            is_swapped = quote!(#order != 0);
        }
        if !all(&|info| info.attr == AttrKind::None) {
            let (attr, allowed) = (hidden("attr", index), &op.attribute.one_of);
            self.body.extend(quote!(let #attr = #attempt.attribute(#inst, #is_swapped);));
            if !allowed.is_empty() {
                self.require_let(quote!((#(#allowed)|*)), quote!(#attr));
            }
        }
        self.inputs(index, op, is_swapped);
    }

    fn inputs(&mut self, index: usize, op: &PatternOp, is_swapped: TokenStream) {
        let (mut names, mut repeats, mut fresh) = (Vec::new(), Vec::new(), Vec::new());
        for (position, &input) in op.inputs.iter().enumerate() {
            let reg = hidden("reg", input);
            if core::mem::replace(&mut self.is_bound[input], true) {
                let again = hidden("again", position);
                repeats.push(quote!(#again == #reg));
                names.push(again);
            } else {
                names.push(reg);
                fresh.push(input);
            }
        }
        let (attempt, inst) = (attempt(), hidden("inst", index));
        if !names.is_empty() {
            self.require_let(quote!(Some([#(#names),*])), quote!(#attempt.inputs(#inst, #is_swapped)));
        }
        repeats.into_iter().for_each(|repeat| self.require(repeat));
        // The leaves come first, since they are the cheapest to refuse.
        fresh.sort_by_key(|&input| self.rule.pattern.nodes[input].op().is_some());
        fresh.into_iter().for_each(|input| self.node(input));
    }

    /// Reads the constants, and tests what repeats. These borrow the helper, so they come inside every loop.
    fn relations(&mut self) {
        let (attempt, nodes) = (attempt(), &self.rule.pattern.nodes);
        for (index, node) in nodes.iter().enumerate() {
            let reg = hidden("reg", index);
            if let TypePattern::SameAs(first) = node.ty {
                let first = hidden("reg", first.into());
                self.require(quote!(#attempt.function().ty(#reg) == #attempt.function().ty(#first)));
            }
            if let Some(first) = node.op().and_then(|op| op.same_opcode_as) {
                let (inst, first) = (hidden("inst", index), hidden("inst", first));
                self.require(quote!(#attempt.function().opcode(#inst) == #attempt.function().opcode(#first)));
            }
            if let Some(first) = node.op().and_then(|op| op.attribute.same_as) {
                let (attr, first) = (hidden("attr", index), hidden("attr", first));
                self.require(quote!(#attr == #first));
            }
            let NodeKind::Constant(kind, same_as) = node.kind else { continue };
            let is_lifted = kind == ConstantKind::Amount && self.lifter.is_on();
            self.lifter.has_lifted |= is_lifted;
            let read = match kind {
                ConstantKind::Int => quote!(#attempt.constant(#reg)),
                ConstantKind::Float => quote!(#attempt.float_constant(#reg)),
                ConstantKind::Amount => {
                    let is_user =
                        |user: &usize| nodes[*user].op().is_some_and(|op| op.inputs.contains(&index));
                    let shift = hidden("reg", (0..index).rfind(is_user).unwrap_or(0));
                    let method = if is_lifted { quote!(lifted_amount) } else { quote!(amount) };
                    quote!(#attempt.#method(#reg, #shift))
                }
            };
            let value = hidden("value", same_as.unwrap_or(index));
            match same_as {
                Some(_) if is_lifted => {
                    self.require(quote!(#read.is_some_and(|again| again.equals(&#value))))
                }
                Some(_) => self.require(quote!(#read == Some(#value))),
                None => self.require_let(quote!(Some(#value)), read),
            }
        }
    }

    /// Defines the names that the author's expressions use.
    fn bindings(&mut self) {
        let (attempt, root, root_inst) = (attempt(), hidden("reg", 0), hidden("inst", 0));
        let used = action::names_used(self.rule);
        let [h, root_name, ty, width] =
            ["h", "root", "ty", "width"].map(|name| Ident::new(name, self.rule.source.name.span()));
        let given = [
            (&h, quote!(#attempt.helper())),
            (&root_name, quote!(#root_inst)),
            (&ty, quote!(#attempt.function().ty(#root))),
            (&width, quote!(#attempt.function().ty(#root).element_bits())),
        ];
        let bound = self.rule.pattern.bindings.iter().map(|(name, binding)| (name, value_of(*binding)));
        for (name, value) in given.into_iter().chain(bound).filter(|(name, _)| used.contains(name)) {
            self.body.extend(quote!(let #name = #value;));
            if self.lifter.is_on()
                && matches!(self.rule.pattern.binding(name), Some(Binding::Constant(_, ConstantKind::Amount)))
            {
                self.body.extend(lift::split(name));
            }
        }
    }

    /// Tests the computed constants and the guard, and tells the checker how far they hold.
    fn conditions(&mut self) {
        let attempt = attempt();
        for (index, node) in self.rule.pattern.nodes.iter().enumerate() {
            if let NodeKind::Computed(kind, value) = &node.kind {
                let (reg, kind, value) =
                    (hidden("reg", index), super::variant(kind), self.lifter.value(value));
                let value = quote_spanned!(value.span()=> __gmir::Constant::computed(#value));
                self.body.extend(self.lifter.fixes());
                self.require(quote!(#attempt.is_computed(#index, #reg, __gmir::ConstantKind::#kind, #value)));
            }
        }
        for (index, condition) in self.rule.source.guard.iter().enumerate() {
            self.body.extend(quote!(#attempt.report_condition(#index);));
            let fail = self.fail();
            let test = match condition {
                Expr::Let(syn::ExprLet { pat, expr, .. }) => {
                    let (subject, [value, pattern, after]) =
                        (hidden("subject", index), self.lifter.binding(pat, expr));
                    quote!(let #subject = #value; let #pattern = #subject else { #fail }; #after)
                }
                _ if names_in(condition).iter().any(|name| name == "h") => {
                    let condition = self.lifter.value(condition);
                    quote!(if !#attempt.passes(#index, #condition) { #fail })
                }
                _ => {
                    let condition = self.lifter.value(condition);
                    quote!(if #condition {} else { #fail })
                }
            };
            self.body.extend([self.lifter.fixes(), test]);
        }
    }
}

fn value_of(binding: Binding) -> TokenStream {
    let attempt = attempt();
    let (Binding::Value(node)
    | Binding::Constant(node, _)
    | Binding::Opcode(node)
    | Binding::Attribute(node, _)
    | Binding::Type(node)) = binding;
    let [reg, inst, value, attr] = ["reg", "inst", "value", "attr"].map(|name| hidden(name, node));
    match binding {
        Binding::Value(_) => quote!(#reg),
        Binding::Constant(..) => quote!(#value),
        Binding::Opcode(_) => quote!(#attempt.function().opcode(#inst)),
        Binding::Type(_) => quote!(#attempt.function().ty(#reg)),
        Binding::Attribute(_, kind) => {
            let kind = super::variant(&kind);
            quote!(match #attr { __gmir::Attr::#kind(value) => value, _ => return false })
        }
    }
}
