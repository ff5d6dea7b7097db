//! Writes a rule's Rust code again so that a proof can follow its machine integers, as `Lifted` ones.
//!
//! Only what is certainly such an integer is lifted: an amount, or what a method of an `Int` gives. Any other code stays
//! as it is, and each lifted variable that it names is fixed first. That is always right, but slower to prove.

use super::bare;
use crate::check::{Binding, ConstantKind, Rule, as_name, names_in};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{BinOp, Block, Expr, ExprBinary, ExprCall, ExprMethodCall, Ident, Pat, RangeLimits, Stmt, UnOp};

const NATIVES: [&str; 12] =
    ["u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize"];

/// What an expression is known to give.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Helper,
    Point,
    Known,
    Range,
    Int,
    OptionalInt,
    Lifted,
    OptionalLifted,
    Other,
}

struct Typed {
    kind: Kind,
    code: TokenStream,
}

/// The names in scope, and what is owed before the code that has been written may run.
#[derive(Default)]
pub(super) struct Lifter {
    is_on: bool,
    may_have_i128: bool,
    /// The latest of a name counts.
    names: Vec<(Ident, Kind)>,
    to_fix: Vec<Ident>,
    /// Whether any code has come out different.
    pub(super) has_lifted: bool,
}

/// The variable that holds the lifted twin of `name`.
fn twin(name: &Ident) -> Ident {
    format_ident!("lifted_{name}", span = Span::mixed_site())
}

fn typed(kind: Kind, code: TokenStream) -> Option<Typed> {
    Some(Typed { kind, code })
}

impl Lifter {
    /// One that leaves all code as it is, unless it `is_on`.
    pub(super) fn new(rule: &Rule, is_on: bool) -> Self {
        let kind = |binding| match binding {
            Binding::Constant(_, ConstantKind::Amount) => Kind::Lifted,
            Binding::Constant(..) => Kind::Int,
            _ => Kind::Other,
        };
        let bound = rule.pattern.bindings.iter().map(|(name, binding)| (name.clone(), kind(*binding)));
        let names = bound.chain([(Ident::new("h", Span::call_site()), Kind::Helper)]).collect();
        Self { is_on, may_have_i128: rule.source.text.contains("i128"), names, ..Self::default() }
    }

    pub(super) fn is_on(&self) -> bool {
        self.is_on
    }

    /// The statements that must come before all that has been written since the last call.
    pub(super) fn fixes(&mut self) -> TokenStream {
        let twins = self.to_fix.drain(..).map(|name| twin(&name));
        quote!(#(#twins.fix();)*)
    }

    /// Code that stays as it is.
    pub(super) fn verbatim(&mut self, code: &impl ToTokens) -> TokenStream {
        let names =
            names_in(code).into_iter().filter(|name| self.is_on && self.kind_of(name) == Kind::Lifted);
        self.to_fix.extend(names.collect::<Vec<_>>());
        code.to_token_stream()
    }

    /// A condition or a constant.
    pub(super) fn value(&mut self, expression: &Expr) -> TokenStream {
        self.lift(bare(expression)).code
    }

    /// The value of the condition `let pattern = subject`, the pattern to match it with, and what must follow.
    pub(super) fn binding(&mut self, pattern: &Pat, subject: &Expr) -> [TokenStream; 3] {
        let inner = match pattern {
            Pat::TupleStruct(some) if some.path.is_ident("Some") && some.elems.len() == 1 => {
                plain_name(&some.elems[0])
            }
            _ => None,
        };
        let (kind, code, name) =
            match (self.attempt(|this| this.understand(subject)), plain_name(pattern), inner) {
                (Some(Typed { kind, code }), Some(name), _) if kind != Kind::OptionalLifted => {
                    (kind, code, Some(name))
                }
                (Some(Typed { kind: Kind::OptionalLifted, code }), _, name @ Some(_)) => {
                    (Kind::Lifted, code, name)
                }
                (Some(Typed { kind: Kind::OptionalInt, code }), _, name @ Some(_)) => (Kind::Int, code, name),
                _ => (Kind::Other, self.verbatim(subject), None),
            };
        // Not every name in a pattern is bound by it.
        self.verbatim(pattern);
        self.names.extend(names_in(pattern).into_iter().map(|bound| (bound, Kind::Other)));
        self.names.extend(name.map(|name| (name.clone(), kind)));
        let after = name.filter(|_| kind == Kind::Lifted).map(split);
        [code, pattern.to_token_stream(), after.unwrap_or_default()]
    }

    fn kind_of(&self, name: &Ident) -> Kind {
        self.names.iter().rfind(|(bound, _)| bound == name).map_or(Kind::Other, |&(_, kind)| kind)
    }

    /// Runs `understand`, and forgets what that has done if it gives up.
    fn attempt(&mut self, understand: impl FnOnce(&mut Self) -> Option<Typed>) -> Option<Typed> {
        let (owed, has_lifted) = (self.to_fix.len(), self.has_lifted);
        let understood = self.is_on.then(|| understand(self)).flatten();
        match &understood {
            Some(typed) => self.has_lifted |= matches!(typed.kind, Kind::Lifted | Kind::OptionalLifted),
            None => {
                self.to_fix.truncate(owed);
                self.has_lifted = has_lifted;
            }
        }
        understood
    }

    fn lift(&mut self, expression: &Expr) -> Typed {
        let understood = self.attempt(|this| this.understand(expression));
        understood.unwrap_or_else(|| Typed { kind: Kind::Other, code: self.verbatim(expression) })
    }

    /// An expression with its own type.
    fn plain(&mut self, expression: &Expr) -> TokenStream {
        let is_plain = |typed: &Typed| !matches!(typed.kind, Kind::Lifted | Kind::OptionalLifted);
        let understood = self.attempt(|this| this.understand(expression).filter(is_plain));
        understood.map_or_else(|| self.verbatim(expression), |typed| typed.code)
    }

    /// An expression whose type is certainly a machine integer.
    fn number(&mut self, expression: &Expr) -> TokenStream {
        self.lift(expression).into_number()
    }

    fn lifted(&mut self, expression: &Expr) -> Option<TokenStream> {
        self.attempt(|this| this.understand(expression).filter(|typed| typed.kind == Kind::Lifted))
            .map(|typed| typed.code)
    }

    /// An argument of type `ty`, if it is lifted. The type must reach its literals.
    fn argument(&mut self, expression: &Expr, ty: TokenStream) -> Option<TokenStream> {
        match expression {
            Expr::MethodCall(call) if call.method == "into" => {
                self.lifted(&call.receiver).map(|code| quote!(#code.cast::<#ty>()))
            }
            _ => self
                .lifted(expression)
                .map(|code| quote!(::core::convert::identity::<__gmir::Lifted<#ty>>(#code))),
        }
    }

    fn understand(&mut self, expression: &Expr) -> Option<Typed> {
        match expression {
            Expr::Path(_) => {
                let name = as_name(expression)?;
                match (self.kind_of(name), twin(name)) {
                    (Kind::Lifted, twin) => typed(Kind::Lifted, quote!(#twin.clone())),
                    (kind, _) => typed(kind, quote!(#name)),
                }
            }
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                let Typed { kind, code } = self.understand(expr)?;
                typed(kind, quote!((#code)))
            }
            Expr::Reference(reference) if reference.mutability.is_none() => {
                let Typed { kind, code } = self.understand(&reference.expr)?;
                typed(kind, if kind == Kind::Lifted { code } else { quote!(&#code) })
                    .filter(|_| kind != Kind::OptionalLifted)
            }
            Expr::Unary(unary) => match (self.understand(&unary.expr)?, unary.op) {
                (Typed { kind: Kind::Lifted, code }, UnOp::Not(_)) => {
                    typed(Kind::Lifted, quote!(#code.not()))
                }
                (Typed { kind: Kind::Lifted, code }, UnOp::Neg(_)) => {
                    typed(Kind::Lifted, quote!(#code.neg()))
                }
                (Typed { kind: kind @ (Kind::Int | Kind::Other), code }, operator) => {
                    typed(kind, quote!(#operator #code))
                }
                _ => None,
            },
            Expr::Cast(cast) => {
                let (ty, value) =
                    (&cast.ty, self.understand(&cast.expr).filter(|typed| typed.kind == Kind::Lifted)?.code);
                typed(Kind::Lifted, quote!(#value.cast::<#ty>()))
                    .filter(|_| NATIVES.contains(&&*quote!(#ty).to_string()))
            }
            Expr::Binary(binary) => self.binary(binary),
            Expr::If(choice) if !names_in(&choice.cond).iter().any(|name| name == "let") => {
                let Expr::Block(otherwise) = &*choice.else_branch.as_ref()?.1 else { return None };
                let (first, second) =
                    (self.lift(tail(&choice.then_branch)?), self.lift(tail(&otherwise.block)?));
                let condition = self.plain(&choice.cond);
                let (kind, first, second) = match (first.kind, second.kind) {
                    (Kind::Lifted, _) | (_, Kind::Lifted) => {
                        (Kind::Lifted, first.into_number(), second.into_number())
                    }
                    (Kind::OptionalLifted, _) | (_, Kind::OptionalLifted) => return None,
                    _ => (Kind::Other, first.code, second.code),
                };
                typed(kind, quote!((if #condition { #first } else { #second })))
            }
            Expr::Call(call) => self.function(call),
            Expr::MethodCall(call) if call.turbofish.is_none() => self.method(call),
            _ => None,
        }
    }

    fn binary(&mut self, ExprBinary { left, op, right, .. }: &ExprBinary) -> Option<Typed> {
        let (lhs, rhs) = (self.lift(left), self.lift(right));
        match (lhs.kind, rhs.kind) {
            (Kind::OptionalLifted, _) => return self.optional_equality(lhs.code, op, right),
            (_, Kind::OptionalLifted) => return None,
            (Kind::Int, Kind::Lifted) => {
                let (lhs, rhs) = (lhs.code, rhs.code);
                return typed(
                    Kind::Int,
                    quote!((::core::borrow::Borrow::<__gmir::Int>::borrow(&(#lhs)) #op #rhs)),
                );
            }
            // An `Int` that is not known to be one may stand on the left of these, if the right is an `i128`.
            (Kind::Other, Kind::Lifted) if is_int_operator(op) && self.may_have_i128 => return None,
            (Kind::Lifted, _) | (_, Kind::Lifted) => {}
            (kind, _) => {
                let (kind, lhs, rhs) = (
                    if kind == Kind::Int && is_int_operator(op) { kind } else { Kind::Other },
                    lhs.code,
                    rhs.code,
                );
                return typed(kind, quote!(#lhs #op #rhs));
            }
        }
        // Arithmetic takes references too, but only a comparison tells each side its type.
        let is_comparison = matches!(
            op,
            BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_)
        );
        let [lhs, rhs] =
            [lhs, rhs].map(|side| side.lifted_by(if is_comparison { quote!(of) } else { quote!(operand) }));
        let method = match op {
            BinOp::Eq(_) => return typed(Kind::Other, quote!(#lhs.equals(&#rhs))),
            BinOp::Ne(_) => return typed(Kind::Other, quote!(!#lhs.equals(&#rhs))),
            BinOp::Lt(_) => return typed(Kind::Other, quote!(#lhs.lt(&#rhs))),
            BinOp::Gt(_) => return typed(Kind::Other, quote!(#rhs.lt(&#lhs))),
            BinOp::Le(_) => return typed(Kind::Other, quote!(!#rhs.lt(&#lhs))),
            BinOp::Ge(_) => return typed(Kind::Other, quote!(!#lhs.lt(&#rhs))),
            BinOp::Add(_) => quote!(add),
            BinOp::Sub(_) => quote!(sub),
            BinOp::Mul(_) => quote!(mul),
            BinOp::Div(_) => quote!(div),
            BinOp::Rem(_) => quote!(rem),
            BinOp::BitAnd(_) => quote!(bitand),
            BinOp::BitOr(_) => quote!(bitor),
            BinOp::BitXor(_) => quote!(bitxor),
            BinOp::Shl(_) => quote!(shl),
            BinOp::Shr(_) => quote!(shr),
            _ => return None,
        };
        typed(Kind::Lifted, quote!(#lhs.#method(&#rhs)))
    }

    /// `optional == Some(number)`
    fn optional_equality(&mut self, optional: TokenStream, op: &BinOp, other: &Expr) -> Option<Typed> {
        let Expr::Call(some) = other else { return None };
        as_name(&some.func).filter(|&name| name == "Some" && matches!(op, BinOp::Eq(_) | BinOp::Ne(_)))?;
        let (number, found) = (self.number(some.args.first()?), Ident::new("found", Span::mixed_site()));
        typed(Kind::Other, quote!((#optional.is_some_and(|#found| #found.equals(&#number)) #op true)))
    }

    fn function(&mut self, call: &ExprCall) -> Option<Typed> {
        let Expr::Path(syn::ExprPath { path, qself: None, .. }) = &*call.func else { return None };
        let (mut segments, arguments) = (path.segments.iter().rev(), Vec::from_iter(&call.args));
        let (name, owner) = (&segments.next()?.ident, &segments.next()?.ident);
        let name_text = name.to_string();
        let ty = match &*name_text {
            "new" => quote!(i128),
            "from_u128" => quote!(u128),
            _ => quote!(u32),
        };
        match (&*owner.to_string(), &*name_text, &arguments[..]) {
            (owned, "from", [number]) if NATIVES.contains(&owned) => {
                let number = self.lifted(number)?;
                typed(Kind::Lifted, quote!(#number.cast::<#owner>()))
            }
            ("Int", "new" | "from_u128" | "one_bit" | "low_bits" | "high_bits", [width, number])
                if let Some(number) = self.argument(number, ty.clone()) =>
            {
                let method = if name_text.contains("bit") { quote!(#name) } else { quote!(to_int) };
                let width = self.verbatim(width);
                typed(Kind::Int, quote!(#number.#method(#width)))
            }
            ("Int", "new" | "from_u128" | "one_bit" | "low_bits" | "high_bits", ..)
            | ("Int", "zero" | "one" | "all_ones" | "signed_min" | "signed_max", ..) => {
                typed(Kind::Int, self.verbatim(call))
            }
            _ => None,
        }
    }

    fn method(&mut self, call: &ExprMethodCall) -> Option<Typed> {
        let (method, arguments) = (&call.method, Vec::from_iter(&call.args));
        if let (Expr::Range(range), true, [number]) =
            (bare(&call.receiver), method == "contains", &arguments[..])
        {
            let number = self.lifted(number)?;
            let (start, end) = (self.number(range.start.as_ref()?), self.number(range.end.as_ref()?));
            let is_below = match range.limits {
                RangeLimits::HalfOpen(_) => quote!(#number.lt(&#end)),
                RangeLimits::Closed(_) => quote!(!#end.lt(&#number)),
            };
            return typed(Kind::Other, quote!((!#number.lt(&#start) && #is_below)));
        }
        let Typed { kind, code: receiver } = self.lift(&call.receiver);
        let (name, lifted) = (method.to_string(), quote!(__gmir::Lifted));
        match (kind, &*name, &arguments[..]) {
            (Kind::Lifted, ..) => self.number_method(receiver, method, &arguments),
            (Kind::OptionalLifted, ..) => self.option_method(receiver, method, &arguments),
            (Kind::Int, "to_u64" | "to_i64" | "to_u128" | "to_i128", []) => {
                typed(Kind::OptionalLifted, quote!(#lifted::#method(&#receiver)))
            }
            (Kind::Int, "saturating_u32" | "count_ones" | "active_bits" | "sign_bits", [])
            | (Kind::Int, "leading_zeros" | "leading_ones" | "trailing_zeros" | "trailing_ones", []) => {
                typed(Kind::Lifted, quote!(#lifted::#method(&#receiver)))
            }
            (Kind::Int, "shl" | "lshr" | "ashr" | "bit", [amount])
                if let Some(amount) = self.argument(amount, quote!(u32)) =>
            {
                let (kind, method) =
                    (if name == "bit" { Kind::Other } else { Kind::Int }, format_ident!("int_{method}"));
                typed(kind, quote!(#amount.#method(&#receiver)))
            }
            (Kind::Known, "leading_zeros" | "trailing_zeros", []) => {
                let method = format_ident!("known_{method}");
                typed(Kind::Lifted, quote!(#lifted::#method(&#receiver)))
            }
            (Kind::Helper, "sign_bits", [reg]) => {
                let reg = self.verbatim(reg);
                typed(Kind::Lifted, quote!(#lifted::known_sign_bits(#receiver, #reg)))
            }
            _ => {
                let arguments: Vec<_> = arguments.iter().map(|argument| self.plain(argument)).collect();
                typed(result_of(kind, &name), quote!(#receiver.#method(#(#arguments),*)))
            }
        }
    }

    fn number_method(&mut self, receiver: TokenStream, method: &Ident, arguments: &[&Expr]) -> Option<Typed> {
        let kind = match (&*method.to_string(), arguments) {
            ("count_ones" | "leading_zeros" | "leading_ones" | "trailing_zeros" | "trailing_ones", []) => {
                return typed(Kind::Lifted, quote!(__gmir::Lifted::#method(#receiver.bits())));
            }
            ("is_power_of_two", []) => return typed(Kind::Other, quote!(#receiver.bits().#method())),
            ("abs", []) | ("min" | "max" | "saturating_add" | "saturating_sub", [_]) => Kind::Lifted,
            ("wrapping_add" | "wrapping_sub" | "wrapping_mul", [_]) => Kind::Lifted,
            ("checked_add" | "checked_sub" | "checked_mul", [_]) => Kind::OptionalLifted,
            ("is_multiple_of", [_]) => Kind::Other,
            _ => return None,
        };
        let arguments: Vec<_> = arguments.iter().map(|argument| self.number(argument)).collect();
        typed(kind, quote!(#receiver.#method(#(&#arguments),*)))
    }

    fn option_method(&mut self, receiver: TokenStream, method: &Ident, arguments: &[&Expr]) -> Option<Typed> {
        match (&*method.to_string(), arguments) {
            ("is_some" | "is_none", []) => typed(Kind::Other, quote!(#receiver.#method())),
            ("unwrap", []) => typed(Kind::Lifted, quote!(#receiver.#method())),
            ("unwrap_or", [default]) => {
                let default = self.number(default);
                typed(Kind::Lifted, quote!(#receiver.#method(#default)))
            }
            ("is_some_and" | "is_none_or", [Expr::Closure(test)]) => {
                let name = plain_name(test.inputs.first()?)?;
                let owed = core::mem::take(&mut self.to_fix);
                self.names.push((name.clone(), Kind::Lifted));
                let (body, fixes, split) = (self.plain(&test.body), self.fixes(), split(name));
                self.names.pop();
                self.to_fix = owed;
                typed(Kind::Other, quote!(#receiver.#method(|#name| { #split #fixes #body })))
            }
            _ => None,
        }
    }
}

impl Typed {
    fn into_number(self) -> TokenStream {
        self.lifted_by(quote!(of))
    }

    fn lifted_by(self, constructor: TokenStream) -> TokenStream {
        let code = self.code;
        if self.kind == Kind::Lifted { code } else { quote!(__gmir::Lifted::#constructor(#code)) }
    }
}

/// The statements that give the lifted value of `name` to its twin, and leave it the plain one.
pub(super) fn split(name: &Ident) -> TokenStream {
    let twin = twin(name);
    quote!(let #twin = #name; let #name = #twin.peek();)
}

/// What a method that needs no lifting gives.
fn result_of(receiver: Kind, method: &str) -> Kind {
    match (receiver, method) {
        (Kind::Helper, "here") => Kind::Point,
        (Kind::Helper, "known_bits") => Kind::Known,
        (Kind::Point, "range") => Kind::Range,
        (Kind::Known, "zeros" | "ones" | "settled") => Kind::Int,
        (Kind::Known | Kind::Range, "unsigned_min" | "unsigned_max" | "signed_min" | "signed_max") => {
            Kind::Int
        }
        (Kind::Int, "clone" | "abs" | "shl" | "lshr" | "ashr" | "umul_high" | "smul_high") => Kind::Int,
        (Kind::Int, "zext_or_trunc" | "sext_or_trunc" | "extract" | "reverse" | "concat") => Kind::Int,
        (Kind::Int, "udiv" | "urem" | "sdiv" | "srem") | (Kind::Known, "as_constant") => Kind::OptionalInt,
        (Kind::OptionalInt, "unwrap" | "expect") => Kind::Int,
        _ => Kind::Other,
    }
}

fn is_int_operator(op: &BinOp) -> bool {
    matches!(
        op,
        BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::BitAnd(_) | BinOp::BitOr(_) | BinOp::BitXor(_)
    )
}

fn plain_name(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Ident(name) if name.by_ref.is_none() && name.mutability.is_none() && name.subpat.is_none() => {
            Some(&name.ident).filter(|name| !name.to_string().starts_with(char::is_uppercase))
        }
        _ => None,
    }
}

/// The expression that is all of `block`.
fn tail(block: &Block) -> Option<&Expr> {
    if let [Stmt::Expr(expression, None)] = &block.stmts[..] { Some(expression) } else { None }
}
