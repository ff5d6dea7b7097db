//! The right side of a rule, and how it is built.
//!
//! A matcher only lists the steps, which keeps it small. The values are numbered through the nodes of the
//! pattern and on through the steps.

use super::Literal;
use super::attempt::Attempt;
use super::constant::{Computed, lane_bits};
use super::typing::{Inference, Storage};
use super::{Node, Op};
use crate::shape::MATCH_DEPTH;
use gmir_builder::Driven;
use gmir_builder::{Operand, Regs, Request, to_regs};
use gmir_ir::opcodes::G_IMPLICIT_DEF;
use gmir_ir::{Attr, Flags, Int, Llt, Opcode, Reg};
use smallvec::SmallVec;

/// A term of a rule's result.
pub struct ResultTerm {
    pub(super) kind: StepKind,
    /// The type that the rule gives it, if any.
    pub(super) ty: Option<Llt>,
    pub(super) inputs: &'static [u8],
    pub(super) result: u8,
    pub(super) attr: Attr,
    flags: Flags,
}

gmir_ir::opaque_debug!(ResultTerm);

pub(super) enum StepKind {
    Register(Reg),
    Constant {
        value: Option<Computed>,
        is_float: bool,
    },
    Op(Opcode),
    /// This extension, a truncation or nothing, as the types need.
    Resize(Opcode),
}

/// Which value replaces each result of the root. With `None`, the result must be unused.
pub(super) type Replacements<'a> = &'a [Option<u8>];

impl ResultTerm {
    fn new(kind: StepKind, inputs: &'static [u8]) -> Self {
        Self { kind, ty: None, inputs, result: 0, attr: Attr::None, flags: Flags::empty() }
    }

    /// A register that a guard has found.
    pub fn register(reg: Reg) -> Self {
        Self::new(StepKind::Register(reg), &[])
    }

    /// A constant that the rule spells out.
    pub fn literal(literal: Literal) -> Self {
        Self::constant(Some(Computed::Plain(literal.into())))
    }

    /// A computed constant.
    pub fn constant(value: Option<Computed>) -> Self {
        let is_float = matches!(value, Some(Computed::Plain(Operand::Float(_))));
        Self::new(StepKind::Constant { value, is_float }, &[])
    }

    /// A float constant, by its bits.
    pub fn float_bits(bits: &Int) -> Self {
        Self::new(StepKind::Constant { value: Some(Computed::Plain(bits.into())), is_float: true }, &[])
    }

    /// An instruction.
    pub fn op(opcode: Opcode, inputs: &'static [u8]) -> Self {
        Self::new(StepKind::Op(opcode), inputs)
    }

    /// A change of width.
    pub fn resize(extension: Opcode, inputs: &'static [u8]) -> Self {
        Self::new(StepKind::Resize(extension), inputs)
    }

    /// The same, with this type.
    pub fn ty(self, ty: Llt) -> Self {
        Self { ty: Some(ty), ..self }
    }

    /// The same, standing for another of its results.
    pub fn result(self, result: u8) -> Self {
        Self { result, ..self }
    }

    /// The same, with this predicate or immediate.
    pub fn attr(self, attr: Attr) -> Self {
        Self { attr, ..self }
    }

    /// The same, with these flags too.
    pub fn flags(self, flags: Flags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }
}

impl Attempt<'_, '_> {
    /// Replaces the root with the result that `steps` make of the `matched` registers, if that is well typed.
    pub fn build(&mut self, matched: &[Reg], steps: &[ResultTerm], replacements: &[Option<u8>]) -> bool {
        let mut storage = Storage::default();
        let typing = match Inference::new(self, matched, steps, replacements, &mut storage) {
            Ok(typing) => typing,
            Err(reason) => return self.decline(reason),
        };
        if !self.has_sound_booleans(matched, Some(&typing)) || !self.has_guarded_undefs(matched) {
            return false;
        }

        let mut values = SmallVec::<[Reg; 16]>::new();
        matched.iter().for_each(|&reg| values.push(reg));
        let mut results = Regs::new();
        for step in steps {
            let Some(built) = self.build_step(step, &typing, &values) else {
                return self.decline("a constant of the result is missing, or does not fit its type");
            };
            values.push(built[usize::from(step.result)]);
            results = built;
        }
        let old = to_regs(self.function().results(self.root));
        if !typing.is_whole {
            let value = |(new, &old): (&Option<u8>, _)| new.map_or(old, |new| values[usize::from(new)]);
            results.clear();
            replacements.iter().zip(&old).for_each(|pair| results.push(value(pair)));
        }
        if results.iter().eq(&old) {
            return self.decline("the result is the root itself");
        }
        self.resolve_zero_signs(matched);
        old.iter().zip(&results).all(|(&old, &new)| self.helper.replace(old, new))
    }

    /// The driver looks only so far for an undef that a rewrite would pick anew, so a deeper pattern avoids them.
    #[inline]
    pub(super) fn has_guarded_undefs(&self, matched: &[Reg]) -> bool {
        fn levels(nodes: &[Node], index: u8) -> u32 {
            let below = |op: &Op| op.inputs.iter().map(|&input| 1 + levels(nodes, input)).max();
            nodes[usize::from(index)].op().and_then(below).unwrap_or(0)
        }
        matched.len() <= MATCH_DEPTH as usize + 2
            || matched.iter().all(|&reg| self.function().def_opcode(reg) != G_IMPLICIT_DEF)
            || levels(self.rule.nodes, 0) <= MATCH_DEPTH + 1
            || self.decline("the pattern is too deep to match an undef")
    }

    /// A rule looks through an inner operation as if it gave a zero its usual sign. Its other users must see the
    /// same sign, so it loses `nsz`, unless the rule asked for that.
    #[inline(always)]
    pub(super) fn resolve_zero_signs(&mut self, matched: &[Reg]) {
        for (node, &reg) in self.rule.nodes.iter().zip(matched).skip(1) {
            if node.op().is_some_and(|op| !op.required.contains(Flags::NSZ))
                && let Some(def) = self.function().def(reg)
                && let flags = self.function()[def].flags()
                && flags.contains(Flags::NSZ)
            {
                self.helper.set_flags(def, flags - Flags::NSZ);
            }
        }
    }

    fn build_step(&mut self, step: &ResultTerm, typing: &Inference<'_>, values: &[Reg]) -> Option<Regs> {
        let (ty, mut inputs) = (typing.types[values.len()], Regs::new());
        step.inputs.iter().for_each(|&input| inputs.push(values[usize::from(input)]));
        let reg = match step.kind {
            StepKind::Register(reg) => reg,
            StepKind::Constant { ref value, is_float } => {
                let is_float = is_float || typing.is_float(values.len());
                let bits = lane_bits(value.as_ref()?, ty, is_float, self.function().data_model())?;
                if is_float { self.helper.fconstant_bits(ty, &bits) } else { self.helper.constant(ty, bits) }
            }
            StepKind::Resize(extension) => self.helper.flags(step.flags).resize(extension, ty, inputs[0]),
            StepKind::Op(opcode) => {
                let (_, results) = typing.signature(values.len())?;
                return Some(self.helper.build_well_typed(
                    Request::new(opcode, &results, &inputs).flags(step.flags).attr(step.attr),
                ));
            }
        };
        Some(to_regs(&[reg]))
    }
}
