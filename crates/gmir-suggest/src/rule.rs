//! A rule, and its text in the language of `rules!`.

use crate::collect::Expression;
use crate::constants::{class_name, text, width_text};
use crate::op::{AMOUNT, BOOLEAN, Class, Op, is_cast};
use crate::term::{Instance, Kind, Term};
use gmir_ir::opcodes::{G_CTLZ, G_CTPOP, G_CTTZ, G_ICMP, G_IMPLICIT_DEF, G_SELECT, G_SEXT_INREG};
use hashbrown::HashMap;
use std::fmt;

/// Enough for an expression whose constants have all become inputs.
const INPUT_NAMES: [char; 9] = ['x', 'y', 'z', 'w', 'v', 'u', 't', 's', 'r'];

pub(crate) struct Rule {
    pub(crate) expression: Expression,
    pub(crate) guard: Vec<Term>,
    pub(crate) result: Term,
}

fn method(op: Op) -> String {
    if op.opcode == G_IMPLICIT_DEF {
        return "undef".into();
    }
    op.opcode.to_string().trim_start_matches("G_").to_lowercase()
}

impl Rule {
    /// Whether it would cost more than the root if the rest of the pattern stayed.
    fn needs_one_use(&self) -> bool {
        matches!(self.expression.term.kind, Kind::Op(root, _) if self.result.cost(&self.expression.instance) > root.cost(self.result.class, true))
    }

    pub(crate) fn applies_to(&self, other: &Expression) -> bool {
        let mut bound = HashMap::new();
        if self.expression.instance.widths.len() != other.instance.widths.len()
            || !self.matches(&self.expression.term, &other.term, &mut bound)
        {
            return false;
        }
        let value = |index| bound.get(&Kind::Constant(index))?.value(&other.instance, &[]);
        let constants = (0..self.expression.constant_classes.len()).map(|index| value(index).unwrap_or(0));
        let instance = Instance { widths: other.instance.widths.clone(), constants: constants.collect() };
        self.result.is_well_typed(&instance.widths)
            && self.guard.iter().all(|condition| condition.value(&instance, &[]) == Some(1))
    }

    /// `bound` has what each input and constant of the pattern has matched.
    fn matches<'a>(
        &self,
        pattern: &'a Term,
        found: &'a Term,
        bound: &mut HashMap<&'a Kind, &'a Term>,
    ) -> bool {
        pattern.class == found.class
            && match (&pattern.kind, &found.kind) {
                (Kind::Op(op, inputs), Kind::Op(other, others)) => {
                    (op.opcode, op.predicate) == (other.opcode, other.predicate)
                        && other.flags.contains(op.flags)
                        && (op.is_shared || !other.is_shared || !self.needs_one_use())
                        && inputs
                            .iter()
                            .zip(others.iter())
                            .all(|(input, other)| self.matches(input, other, bound))
                }
                (Kind::Input(_), _) | (Kind::Constant(_), Kind::Constant(_)) => {
                    *bound.entry(&pattern.kind).or_insert(found) == found
                }
                _ => false,
            }
    }

    /// The same with any value in place of each constant that is only passed on, if there is one.
    pub(crate) fn with_inputs_for_constants(&self) -> Option<Self> {
        let (mut expression, mut result) = (self.expression.clone(), self.result.clone());
        let computed = self.result.parts().into_iter().filter(|part| matches!(part.kind, Kind::Computed(_)));
        let computed = Vec::from_iter(computed.chain(&self.guard));
        for (index, &[class, _]) in self.expression.constant_classes.iter().enumerate() {
            if class != AMOUNT && !computed.iter().any(|part| part.has_constant(&|used| used == index)) {
                let input = Term { class, kind: Kind::Input(expression.input_classes.len()) };
                let mut free =
                    |part: Term| if part.kind == Kind::Constant(index) { input.clone() } else { part };
                (expression.term, result) = (expression.term.map(&mut free), result.map(&mut free));
                expression.input_classes.push(class);
            }
        }
        (expression != self.expression).then(|| Self { expression, guard: self.guard.clone(), result })
    }

    pub(crate) fn name(&self) -> String {
        let operations = self.expression.term.parts().into_iter().filter_map(|part| match part.kind {
            Kind::Op(op, _) => {
                Some(op.predicate.map_or_else(|| method(op), |predicate| predicate.keyword().into()))
            }
            _ => None,
        });
        format!("fold_{}", Vec::from_iter(operations).join("_of_"))
    }
}

/// What the pattern says itself, and the guard therefore need not.
struct Printer<'a> {
    rule: &'a Rule,
    is_literal: Vec<bool>,
    is_fixed: Vec<bool>,
    named_inputs: Vec<usize>,
}

impl Printer<'_> {
    fn ty(&self, class: Class) -> String {
        if self.is_fixed[class] {
            format!("s{}", self.rule.expression.instance.widths[class])
        } else {
            class_name(class).into()
        }
    }

    fn rust(&self, computed: &Term) -> String {
        let fixed = (BOOLEAN + 1..self.is_fixed.len()).filter(|&class| self.is_fixed[class]);
        fixed.fold(text(computed), |text, class| {
            text.replace(&width_text(class), &self.rule.expression.instance.widths[class].to_string())
        })
    }

    fn term(&mut self, term: &Term, is_pattern: bool, is_root: bool) -> String {
        match &term.kind {
            &Kind::Input(index) if is_pattern && !self.named_inputs.contains(&index) => {
                self.named_inputs.push(index);
                format!("{}: {}", INPUT_NAMES[index], self.ty(term.class))
            }
            &Kind::Input(index) => INPUT_NAMES[index].into(),
            &Kind::Constant(index) if self.is_literal[index] => {
                format!("#{}", self.rule.expression.number(index))
            }
            Kind::Op(op, _) if op.opcode == G_IMPLICIT_DEF => format!("undef: {}", self.ty(term.class)),
            Kind::Op(op, inputs) => {
                let one_use = if is_pattern && !is_root && !op.is_shared && self.rule.needs_one_use() {
                    "one_use "
                } else {
                    ""
                };
                let flags = if op.flags.is_empty() {
                    String::new()
                } else {
                    format!("[{}]", op.flags.to_string().replace(' ', ", "))
                };
                let predicate = op.predicate.map(|predicate| predicate.keyword().into());
                let inputs = Vec::from_iter(
                    predicate
                        .into_iter()
                        .chain(inputs.iter().map(|input| self.term(input, is_pattern, false))),
                );
                let is_implied = !is_cast(op.opcode)
                    && !matches!(op.opcode, G_ICMP | G_SELECT | G_CTLZ | G_CTTZ | G_CTPOP)
                    && !term.parts()[1].is_constant();
                let ty = if is_implied || is_root && !is_pattern {
                    String::new()
                } else {
                    format!(": {}", self.ty(term.class))
                };
                let inputs = match &inputs[..] {
                    [value, bits] if op.opcode == G_SEXT_INREG => format!("{value}; {}", &bits[1..]),
                    _ => inputs.join(", "),
                };
                format!("{one_use}{}{flags}({inputs}){ty}", method(*op))
            }
            _ => match self.rust(term) {
                text if text.starts_with("gmir") || matches!(term.kind, Kind::Width(_)) => {
                    format!("#({text})")
                }
                text => format!("#{text}"),
            },
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (pins, constant_count) = (self.expression.pins(), self.expression.constant_classes.len());
        let (constant_pins, width_pins) = pins.split_at(constant_count);
        let computed =
            self.guard.iter().filter(|condition| !pins.contains(condition)).chain(self.result.parts());
        let computed = Vec::from_iter(computed.filter(|part| matches!(part.kind, Kind::Computed(_))));
        let is_named = |index| computed.iter().any(|part| part.has_constant(&|used| used == index));
        let is_literal = Vec::from_iter(
            constant_pins.iter().enumerate().map(|(index, pin)| self.guard.contains(pin) && !is_named(index)),
        );
        let is_fixed = Vec::from_iter(
            [true; 2].into_iter().chain(width_pins.iter().map(|pin| self.guard.contains(pin))),
        );
        let is_said = |condition: &Term| {
            width_pins.contains(condition)
                || constant_pins
                    .iter()
                    .zip(&is_literal)
                    .any(|(pin, &is_literal)| is_literal && pin == condition)
        };
        let guard = Vec::from_iter(self.guard.iter().filter(|condition| !is_said(condition)));

        let has_guard = !guard.is_empty();
        let mut printer = Printer { rule: self, is_literal, is_fixed, named_inputs: Vec::new() };
        f.write_str(&printer.term(&self.expression.term, true, true))?;
        for (position, condition) in guard.into_iter().enumerate() {
            write!(f, " {} {}", if position == 0 { "if" } else { "&&" }, printer.rust(condition))?;
        }
        // A count can tell widths apart in any way, and no greater ones have been tried.
        let mut joiner = if has_guard { "&&" } else { "if" };
        if self.expression.term.has_any(&[G_CTLZ, G_CTTZ, G_CTPOP]) {
            for class in (0..printer.is_fixed.len()).filter(|&class| !printer.is_fixed[class]) {
                write!(
                    f,
                    " {} {} <= {}",
                    std::mem::replace(&mut joiner, "&&"),
                    width_text(class),
                    u64::BITS
                )?;
            }
        }
        write!(f, " => {}", printer.term(&self.result, false, true))
    }
}
