//! A rule, and its text in the language of `rules!`.

use crate::collect::Expression;
use crate::constants::{class_name, constant_name, text, width_text};
use crate::term::{BOOLEAN, Class, Kind, Op, Term, is_cast};
use gmir_ir::opcodes::{G_CTLZ, G_CTPOP, G_CTTZ, G_ICMP, G_SELECT};
use std::fmt;

pub(crate) struct Rule {
    pub(crate) expression: Expression,
    pub(crate) guard: Vec<Term>,
    pub(crate) result: Term,
}

fn method(op: Op) -> String {
    op.opcode.to_string().trim_start_matches("G_").to_lowercase()
}

impl Rule {
    /// Whether it would cost more than the root if the rest of the pattern stayed.
    fn needs_one_use(&self) -> bool {
        matches!(self.expression.term.kind, Kind::Op(root, _) if self.result.cost(&self.expression.instance) > root.cost(self.result.class, true))
    }

    pub(crate) fn applies_to(&self, other: &Expression) -> bool {
        self.expression.constant_classes == other.constant_classes
            && self.matches(&self.expression.term, &other.term)
            && self.result.is_well_typed(&other.instance.widths)
            && self.guard.iter().all(|condition| condition.value(&other.instance, &[]) == Some(1))
    }

    fn matches(&self, pattern: &Term, found: &Term) -> bool {
        let (Kind::Op(op, inputs), Kind::Op(other, other_inputs)) = (&pattern.kind, &found.kind) else {
            return pattern == found;
        };
        (pattern.class, op.opcode, op.predicate) == (found.class, other.opcode, other.predicate)
            && other.flags.contains(op.flags)
            && (op.is_shared || !other.is_shared || !self.needs_one_use())
            && inputs.iter().zip(other_inputs.iter()).all(|(input, other)| self.matches(input, other))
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
                format!("{}: {}", ['x', 'y', 'z'][index], self.ty(term.class))
            }
            &Kind::Input(index) => ['x', 'y', 'z'][index].into(),
            &Kind::Constant(index) if self.is_literal[index] => {
                format!("#{}", self.rule.expression.number(index))
            }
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
                format!("{one_use}{}{flags}({}){ty}", method(*op), inputs.join(", "))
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
        let computed =
            Vec::from_iter(computed.filter(|part| matches!(part.kind, Kind::Computed(_))).map(text));
        let is_named = |index| {
            let name = constant_name(index).to_string();
            computed.iter().any(|text| {
                text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == name)
            })
        };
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
        let counts = |part: &&Term| matches!(part.kind, Kind::Op(op, _) if matches!(op.opcode, G_CTLZ | G_CTTZ | G_CTPOP));
        let mut joiner = if has_guard { "&&" } else { "if" };
        if self.expression.term.parts().iter().any(counts) {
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
