//! Keeps rules right once the legalizer has widened booleans.
//!
//! How a wide boolean spells true is the target's choice. A rule that only passes booleans from one boolean
//! operand to another cannot tell. One that treats a value both as a boolean and as a number, as in
//! `not(icmp(…))`, is written for one bit, and fires for no other width.

use super::attempt::Attempt;
use super::constant::Computed;
use super::step::StepKind;
use super::typing::{Inference, class_at};
use super::{Literal, Node, NodeKind};
use gmir_builder::Operand;
use gmir_ir::{Reg, TypeClass};

/// For each way of reading a value, the set of those that a rule reads so.
#[derive(Default)]
struct Readings {
    as_boolean: u64,
    as_number: u64,
}

impl Readings {
    fn note(&mut self, value: usize, class: TypeClass) {
        *(if class == TypeClass::Bool { &mut self.as_boolean } else { &mut self.as_number }) |= 1 << value;
    }

    /// Zero is false everywhere, and `true` is spelt as the target needs.
    fn note_constant(&mut self, value: usize, constant: &Operand) {
        if !matches!(constant, Operand::Bool(_) | Operand::Number(0)) {
            self.note(value, TypeClass::Int);
        }
    }

    fn note_pattern(&mut self, attempt: &Attempt<'_, '_>, matched: &[Reg]) {
        for (value, (node, &reg)) in attempt.rule.nodes.iter().zip(matched).enumerate() {
            match node.kind {
                NodeKind::Value => {}
                NodeKind::Literal(Literal::Bool(_) | Literal::Number(0)) => {}
                NodeKind::Op(op) => {
                    let info = attempt.function().opcode_info(attempt.function().def_opcode(reg));
                    self.note(value, class_at(info, info.result_type_index(op.result.into())));
                    for (position, &input) in op.inputs.iter().enumerate() {
                        self.note(input.into(), class_at(info, info.input_type_index(position)));
                    }
                }
                _ => self.note(value, TypeClass::Int),
            }
        }
    }

    fn note_result(&mut self, typing: &Inference<'_>) {
        typing.uses().for_each(|(value, class)| self.note(value, class));
        for (value, (step, op)) in (typing.first_step()..).zip(typing.steps.iter().zip(&*typing.ops)) {
            match (&step.kind, op) {
                (_, Some((info, _))) => {
                    self.note(value, class_at(info, info.result_type_index(step.result.into())))
                }
                (StepKind::Constant { value: Some(Computed::Plain(constant)), .. }, _) => {
                    self.note_constant(value, constant)
                }
                _ => self.note(value, TypeClass::Int),
            }
        }
    }
}

impl Attempt<'_, '_> {
    /// Whether each value that the pattern and any result read in both ways has one bit.
    pub(super) fn has_sound_booleans(&self, matched: &[Reg], result: Option<&Inference<'_>>) -> bool {
        let function = self.function();
        let has_booleans = |(node, &reg): (&Node, &Reg)| {
            node.op().is_some()
                && function.opcode_info(function.def_opcode(reg)).classes.contains(&TypeClass::Bool)
        };
        let is_boolean_free = || {
            !self.rule.nodes.iter().zip(matched).any(has_booleans)
                && !result.is_some_and(|typing| typing.reads(TypeClass::Bool))
        };
        if self.rule.allows_wide_booleans || is_boolean_free() {
            return true;
        }
        let mut readings = Readings::default();
        readings.note_pattern(self, matched);
        result.inspect(|typing| readings.note_result(typing));

        let ty = |value: usize| {
            result.map_or_else(|| self.function().ty(matched[value]), |typing| typing.types[value])
        };
        let both = readings.as_boolean & readings.as_number;
        let end = (u64::BITS - both.leading_zeros()) as usize;
        (0..end).all(|value| both >> value & 1 == 0 || ty(value).element_bits() == 1)
            || self.decline("a boolean that the rule also reads as a number is wider than one bit")
    }
}
