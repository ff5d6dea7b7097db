//! What a rule may compute from its constants and widths, and what its guard may ask of them.

use crate::collect::Expression;
use crate::op::{AMOUNT, BOOLEAN, Class, Op, signed};
use crate::term::{Kind, Term};
use gmir_ir::IntPredicate::{self, Eq, Ne, Sge, Sle, Slt, Ugt, Ule, Ult};
use gmir_ir::Opcode;
use gmir_ir::opcodes::*;

const OPERATORS: [(Opcode, char); 6] =
    [(G_ADD, '+'), (G_SUB, '-'), (G_MUL, '*'), (G_AND, '&'), (G_OR, '|'), (G_XOR, '^')];

pub(crate) fn constant_name(index: usize) -> char {
    char::from(b'a' + index as u8)
}

pub(crate) fn class_name(class: Class) -> char {
    char::from(b'S' + (class - BOOLEAN) as u8)
}

pub(crate) fn width_text(class: Class) -> String {
    if class == BOOLEAN { "1".into() } else { format!("{}.element_bits()", class_name(class)) }
}

pub(crate) fn text(computed: &Term) -> String {
    match &computed.kind {
        Kind::Computed(computed) => computed.1.clone(),
        &Kind::Constant(index) => constant_name(index).into(),
        &Kind::Width(class) => width_text(class),
        Kind::Literal(number) => number.to_string(),
        Kind::Input(_) | Kind::Op(..) => unreachable!("it is no constant"),
    }
}

fn computed(term: Term, text: String) -> Term {
    Term { class: term.class, kind: Kind::Computed((term, text).into()) }
}

fn binary(opcode: Opcode, lhs: &Term, rhs: &Term) -> Term {
    Term::op(lhs.class, Op::new(opcode), [lhs.clone(), rhs.clone()])
}

fn unary(opcode: Opcode, class: Class, input: &Term) -> Term {
    Term::op(class, Op::new(opcode), [input.clone()])
}

fn infix(opcode: Opcode, lhs: &Term, symbol: char, rhs: &Term) -> Term {
    computed(binary(opcode, lhs, rhs), format!("({} {symbol} {})", text(lhs), text(rhs)))
}

fn shifts(c: &Term, amount: &Term) -> [Term; 3] {
    [(G_SHL, "shl"), (G_LSHR, "lshr"), (G_ASHR, "ashr")].map(|(opcode, how)| {
        computed(binary(opcode, c, amount), format!("{}.{how}({})", text(c), text(amount)))
    })
}

fn width(class: Class) -> Term {
    Term { class: AMOUNT, kind: Kind::Width(class) }
}

fn count(opcode: Opcode, of: &Term) -> Term {
    let method = if opcode == G_CTTZ { "trailing_zeros" } else { "leading_zeros" };
    computed(unary(opcode, AMOUNT, of), format!("{}.{method}()", text(of)))
}

fn test(predicate: IntPredicate, lhs: &Term, rhs: &Term, text: String) -> Term {
    computed(Term::op(BOOLEAN, Op::compare(predicate), [lhs.clone(), rhs.clone()]), text)
}

impl Expression {
    fn constants_of(&self, is_wanted: impl Fn(Class) -> bool) -> Vec<Term> {
        let all = self
            .constant_classes
            .iter()
            .enumerate()
            .map(|(index, &[class, _])| Term { class, kind: Kind::Constant(index) });
        all.filter(|constant| is_wanted(constant.class)).collect()
    }

    fn classes(&self) -> std::ops::Range<Class> {
        BOOLEAN..self.instance.widths.len()
    }

    /// The constants of any class that a result may have, the plainest first.
    pub(crate) fn derived_constants(&self) -> Vec<Term> {
        let (amounts, numbers) =
            (self.constants_of(|class| class == AMOUNT), self.constants_of(|class| class != AMOUNT));
        let mut all = [&amounts[..], &numbers].concat();
        all.extend(self.classes().flat_map(|class| [0, 1, -1].map(|number| Term::literal(class, number))));
        for c in &numbers {
            let (name, [zero, one, ones]) =
                (text(c), [0, 1, -1].map(|number| Term::literal(c.class, number)));
            all.extend([
                computed(binary(G_SUB, &zero, c), format!("(-{name})")),
                computed(binary(G_XOR, c, &ones), format!("(!{name})")),
            ]);
            all.extend([infix(G_ADD, c, '+', &one), infix(G_SUB, c, '-', &one), count(G_CTTZ, c)]);
            for (opcode, group) in [(G_BSWAP, 8), (G_BITREVERSE, 1)] {
                let reversed = computed(unary(opcode, c.class, c), format!("{name}.reverse({group})"));
                all.extend(
                    self.term
                        .parts()
                        .iter()
                        .any(|part| (part.opcode(), part.class) == (Some(opcode), c.class))
                        .then_some(reversed),
                );
            }
            for other in numbers.iter().filter(|&other| other.class == c.class) {
                let count = if other == c { 1 } else { OPERATORS.len() };
                all.extend(
                    OPERATORS[..count].iter().map(|&(opcode, symbol)| infix(opcode, c, symbol, other)),
                );
            }
            for class in self.classes().filter(|&class| class != c.class) {
                let resized = |(opcode, how)| {
                    computed(unary(opcode, class, c), format!("{name}.{how}_or_trunc({})", width_text(class)))
                };
                all.extend([(G_ZEXT, "zext"), (G_SEXT, "sext")].map(resized));
            }
        }
        for (amount, &[_, shifted]) in
            amounts.iter().zip(self.constant_classes.iter().filter(|classes| classes[0] == AMOUNT))
        {
            let filled = |number, how| {
                computed(Term::literal(shifted, number), format!("gmir::Int::{how}({})", width_text(shifted)))
            };
            for c in numbers
                .iter()
                .filter(|c| c.class == shifted)
                .chain(&[filled(-1, "all_ones"), filled(1, "one")])
            {
                all.extend(shifts(c, amount));
            }
            all.push(infix(G_SUB, &width(shifted), '-', amount));
            for other in &amounts {
                let (a, b) = (text(amount), text(other));
                let apart = binary(G_SUB, &binary(G_UMAX, amount, other), &binary(G_UMIN, amount, other));
                all.extend([
                    infix(G_ADD, amount, '+', other),
                    computed(apart, format!("({a}.max({b}) - {a}.min({b}))")),
                ]);
            }
        }
        for class in self.classes().skip(1) {
            all.extend([width(class), infix(G_SUB, &width(class), '-', &Term::literal(AMOUNT, 1))]);
            for narrow in self
                .classes()
                .skip(1)
                .filter(|&narrow| self.instance.widths[narrow] < self.instance.widths[class])
            {
                let name = format!(
                    "gmir::Int::all_ones({}).zext_or_trunc({})",
                    width_text(narrow),
                    width_text(class)
                );
                all.push(computed(unary(G_ZEXT, class, &Term::literal(narrow, -1)), name));
            }
        }
        all.retain(|term| term.value(&self.instance, &[]).is_some());
        all
    }

    /// Those that take one more step from `derived`, with another of the pattern's constants. There are hundreds.
    pub(crate) fn further_constants(&self, derived: &[Term]) -> Vec<Term> {
        let (constants, mut all) = (self.constants_of(|_| true), Vec::new());
        let is_step = |first: &&Term| {
            first.class > BOOLEAN && matches!(first.kind, Kind::Computed(_)) && first.has_constant(&|_| true)
        };
        for first in derived.iter().filter(is_step) {
            for (index, c) in
                constants.iter().enumerate().filter(|&(index, _)| !first.has_constant(&|used| used == index))
            {
                match self.constant_classes[index] {
                    [_, class] if class != first.class => {}
                    [AMOUNT, _] => all.extend(shifts(first, c)),
                    _ => all.extend(OPERATORS.map(|(opcode, symbol)| infix(opcode, first, symbol, c))),
                }
            }
        }
        all.retain(|term| term.value(&self.instance, &[]).is_some());
        all
    }

    /// The number that constant `index` is, as people write it.
    pub(crate) fn number(&self, index: usize) -> i64 {
        let (value, [class, _]) = (self.instance.constants[index], self.constant_classes[index]);
        if class <= BOOLEAN { value as i64 } else { signed(value, self.instance.widths[class]) }
    }

    /// The conditions that keep each constant, and then each width, as it is.
    pub(crate) fn pins(&self) -> Vec<Term> {
        let constants = self.constants_of(|_| true).into_iter().enumerate().map(|(index, c)| {
            let (name, number) = (text(&c), self.number(index));
            let text = if c.class == AMOUNT {
                format!("{name} == {number}")
            } else {
                format!("{name}.is({number})")
            };
            test(Eq, &c, &Term::literal(c.class, number), text)
        });
        let widths = self.classes().skip(1).map(|class| {
            let bits = self.instance.widths[class];
            test(
                Eq,
                &width(class),
                &Term::literal(AMOUNT, bits.into()),
                format!("{} == {bits}", width_text(class)),
            )
        });
        constants.chain(widths).collect()
    }

    /// Other conditions that hold of it.
    pub(crate) fn conditions(&self) -> Vec<Term> {
        let (amounts, numbers) =
            (self.constants_of(|class| class == AMOUNT), self.constants_of(|class| class != AMOUNT));
        let (derived, one) = (self.derived_constants(), Term::literal(AMOUNT, 1));
        let relate = |lhs: &Term, rhs: &Term| {
            [(Eq, "=="), (Ult, "<"), (Ule, "<=")]
                .map(|(p, symbol)| test(p, lhs, rhs, format!("{} {symbol} {}", text(lhs), text(rhs))))
        };
        let mut all = Vec::new();
        for c in &numbers {
            let (name, zero) = (text(c), Term::literal(c.class, 0));
            let negated = computed(binary(G_SUB, &zero, c), format!("(-{name})"));
            for power in [c.clone(), infix(G_ADD, c, '+', &Term::literal(c.class, 1)), negated] {
                all.push(test(
                    Eq,
                    &unary(G_CTPOP, AMOUNT, &power),
                    &one,
                    format!("{}.is_power_of_two()", text(&power)),
                ));
            }
            let signs = [(Slt, "", "negative"), (Sge, "!", "negative"), (Ne, "!", "zero")];
            all.extend(signs.map(|(p, not, what)| test(p, c, &zero, format!("{not}{name}.is_{what}()"))));
            for other in numbers.iter().filter(|&other| other.class == c.class && other != c) {
                let (both, second) = (infix(G_AND, c, '&', other), text(other));
                all.push(test(Eq, &both, c, format!("{name}.is_subset_of({second})")));
                all.push(test(Eq, &both, &zero, format!("{}.is_zero()", text(&both))));
                let orders = [
                    (Ult, "unsigned", "lt"),
                    (Ule, "unsigned", "le"),
                    (Slt, "signed", "lt"),
                    (Sle, "signed", "le"),
                ];
                all.extend(orders.map(|(p, sign, how)| {
                    test(p, c, other, format!("{name}.{sign}_cmp({second}).is_{how}()"))
                }));
            }
            for class in self.classes().skip(1).filter(|&class| class != c.class) {
                for (opcode, how) in [(G_ZEXT, "zext"), (G_SEXT, "sext")] {
                    let back = unary(opcode, c.class, &unary(opcode, class, c));
                    let text = format!(
                        "{name}.{how}_or_trunc({}).{how}_or_trunc({name}.width()) == *{name}",
                        width_text(class)
                    );
                    all.push(test(Eq, &back, c, text));
                }
            }
            let others = derived
                .iter()
                .filter(|other| other.class == c.class && matches!(other.kind, Kind::Computed(_)));
            all.extend(others.map(|other| test(Eq, c, other, format!("*{name} == {}", text(other)))));
        }
        let counts = numbers.iter().flat_map(|c| [count(G_CTTZ, c), count(G_CTLZ, c)]);
        let sizes = Vec::from_iter(derived.iter().filter(|size| size.class == AMOUNT).cloned().chain(counts));
        for amount in &amounts {
            all.push(test(Ugt, amount, &Term::literal(AMOUNT, 0), format!("{} > 0", text(amount))));
            let sums = amounts.iter().map(|other| infix(G_ADD, amount, '+', other));
            all.extend(
                sums.flat_map(|sum| {
                    self.classes().skip(1).flat_map(move |class| relate(&sum, &width(class)))
                }),
            );
            all.extend(sizes.iter().flat_map(|size| [relate(amount, size), relate(size, amount)]).flatten());
        }
        all.extend(
            self.classes()
                .skip(1)
                .map(|class| test(Ugt, &width(class), &one, format!("{} > 1", width_text(class)))),
        );
        all.retain(|condition| condition.value(&self.instance, &[]) == Some(1));
        all
    }
}
