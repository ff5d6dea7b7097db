//! Expressions as functions, for the checker.
//!
//! A rule's constants become parameters, and both sides trap unless its guard holds. So one proof covers them all.

use crate::collect::Expression;
use crate::op::{AMOUNT, BOOLEAN, FIXED_WIDTHS, amount_position};
use crate::rule::Rule;
use crate::term::{Instance, Kind, Term};
use gmir_builder::{MachineIRBuilder, Request};
use gmir_check::{Checker, Verdict};
use gmir_ir::opcodes::{G_SEXT, G_SEXT_INREG, G_ZEXT};
use gmir_ir::{Attr, Function, Int, IntPredicate, Llt, Reg, Signature};

const WIDTHS: [u32; 5] = [1, 8, 16, 32, 64];

struct Writer<'a> {
    b: MachineIRBuilder<'a>,
    widths: &'a [u32],
    constants: Vec<Reg>,
}

impl Writer<'_> {
    fn number(&mut self, width: u32, value: i128) -> Reg {
        self.b.constant(Llt::scalar(width), Int::new(width, value))
    }

    /// An immediate cannot be left unknown, so two shifts stand for it. They give poison where it would be invalid.
    fn sext_inreg(&mut self, value: Reg, bits: Reg, width: u32) -> Reg {
        let known = self.b.function().constant(bits).map(Int::saturating_u32);
        if let Some(bits) = known.filter(|bits| (1..width).contains(bits)) {
            return self.b.sext_inreg(value, bits);
        }
        let all = self.number(u32::BITS, width.into());
        let (fits, rest) = (self.b.icmp(IntPredicate::Ult, bits, all), self.b.sub(all, bits));
        let amount = self.b.select(Llt::scalar(u32::BITS), fits, rest, all);
        let raised = self.b.shl(value, amount);
        self.b.ashr(raised, amount)
    }

    fn term(&mut self, term: &Term) -> Reg {
        let (width, ty) = (self.widths[term.class], Llt::scalar(self.widths[term.class]));
        match &term.kind {
            &Kind::Input(index) => self.b.param(index),
            &Kind::Constant(index) => self.constants[index],
            &Kind::Literal(number) => self.number(width, number.into()),
            &Kind::Width(class) => self.number(width, self.widths[class].into()),
            Kind::Computed(computed) => self.term(&computed.0),
            Kind::Op(op, inputs) => {
                let mut inputs = Vec::from_iter(inputs.iter().map(|input| self.term(input)));
                // Only a computed constant's cast may go either way.
                if matches!(op.opcode, G_ZEXT | G_SEXT) {
                    return self.b.resize(op.opcode, ty, inputs[0]);
                }
                if op.opcode == G_SEXT_INREG {
                    return self.sext_inreg(inputs[0], inputs[1], width);
                }
                // A rule finds and makes amounts of the type that it shifts, as long as they fit.
                if let Some(position) = amount_position(op.opcode)
                    && let Some(amount) = self
                        .b
                        .function()
                        .constant(inputs[position])
                        .and_then(Int::to_u64)
                        .filter(|&amount| amount < width.into())
                {
                    inputs[position] = self.number(width, amount.into());
                }
                let attr = op.predicate.map_or(Attr::None, Attr::IntPredicate);
                self.b.build(Request::new(op.opcode, &[ty], &inputs).flags(op.flags).attr(attr))[0]
            }
        }
    }
}

/// The function that computes `term`. With a `guard`, the constants are its last parameters.
fn function(expression: &Expression, term: &Term, widths: &[u32], guard: Option<&[Term]>) -> Function {
    let (ty, Expression { input_classes, constant_classes, instance, .. }) =
        (|class: usize| Llt::scalar(widths[class]), expression);
    let unknowns = constant_classes.iter().filter(|_| guard.is_some()).map(|classes| &classes[0]);
    let params = Vec::from_iter(input_classes.iter().chain(unknowns).map(|&class| ty(class)));
    let mut function = Function::new("example", Signature::new(params, [ty(term.class)]));
    let mut writer = Writer { b: MachineIRBuilder::at_entry(&mut function), widths, constants: Vec::new() };
    for (index, &[class, shifted]) in constant_classes.iter().enumerate() {
        let constant = match guard {
            None => writer.number(widths[class], instance.constants[index].into()),
            Some(_) => {
                // A guard on poison is undefined, which leaves out what no constant is.
                let constant = writer.b.param(input_classes.len() + index);
                let is_unfit = match class {
                    AMOUNT => writer.b.icmp(IntPredicate::Uge, constant, widths[shifted]),
                    _ => writer.b.icmp(IntPredicate::Ne, constant, constant),
                };
                writer.b.trap_if(is_unfit, 0);
                constant
            }
        };
        writer.constants.push(constant);
    }
    for condition in guard.unwrap_or_default() {
        let holds = writer.term(condition);
        let fails = writer.b.not(holds);
        writer.b.trap_if(fails, 0);
    }
    let result = writer.term(term);
    writer.b.ret([result]);
    function
}

pub(crate) fn example(expression: &Expression, cheaper: &Term) -> [Function; 2] {
    [&expression.term, cheaper].map(|term| function(expression, term, &expression.instance.widths, None))
}

/// Whether the second function is proved to refine the first, or else the arguments that show that it does not.
pub(crate) fn check(checker: &mut Checker, [before, after]: &[Function; 2]) -> Result<bool, Vec<u64>> {
    match checker.check(before, after).expect("the two are valid, and only compute") {
        Verdict::Refuted(found) => Err(found
            .arguments
            .iter()
            .map(|value| value.scalar().and_then(Int::to_u64).unwrap_or(0))
            .collect()),
        verdict => Ok(verdict == Verdict::Proved),
    }
}

/// The widths at which `rule` is proved, in every combination with lesser ones, or else an instance that is wrong.
pub(crate) fn check_rule(
    checker: &mut Checker,
    Rule { expression, guard, result }: &Rule,
) -> Result<Vec<u32>, Instance> {
    let own = &expression.instance.widths[BOOLEAN + 1..];
    let mut combinations = own.iter().fold(vec![FIXED_WIDTHS.to_vec()], |lists, own| {
        let widths = || WIDTHS.iter().chain(Some(own).filter(|own| !WIDTHS.contains(own)));
        lists.iter().flat_map(|list| widths().map(move |&width| [&list[..], &[width]].concat())).collect()
    });
    let widest = |widths: &Vec<u32>| widths[BOOLEAN..].iter().copied().max().unwrap_or(1);
    let may_hold = |condition: &Term, widths: &Vec<u32>| {
        let instance = Instance { widths: widths.clone(), ..expression.instance.clone() };
        condition.has_constant(&|_| true) || condition.value(&instance, &[]) == Some(1)
    };
    combinations.retain(|widths| {
        expression.term.is_well_typed(widths)
            && result.is_well_typed(widths)
            && guard.iter().all(|condition| may_hold(condition, widths))
    });
    combinations.sort_by_key(widest);

    let (mut proved, mut is_stuck) = (Vec::new(), false);
    for widths in combinations {
        let pair = [&expression.term, result].map(|term| function(expression, term, &widths, Some(guard)));
        // The solver would do no better at a greater width.
        let verdict = if is_stuck { check(&mut Checker::new(), &pair) } else { check(checker, &pair) };
        let refuting = |mut arguments: Vec<u64>| Instance {
            widths: widths.clone(),
            constants: arguments.split_off(expression.input_classes.len()),
        };
        let is_proved = verdict.map_err(refuting)?;
        proved.retain(|&width| width != widest(&widths));
        proved.extend(is_proved.then(|| widest(&widths)));
        is_stuck |= !is_proved;
    }
    Ok(proved)
}
