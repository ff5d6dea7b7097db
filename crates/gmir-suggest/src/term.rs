//! Expressions whose constants and widths are given apart, and their values.

use crate::op::{Class, Op, is_cast, mask};
use gmir_ir::opcodes::*;
use gmir_ir::{Flags, Opcode};
use std::cmp::Ordering;
use std::sync::Arc;

/// What leaves bits open.
pub(crate) const OPEN: [Opcode; 2] = [G_ANYEXT, G_IMPLICIT_DEF];
/// Open bits are tried as zeros, as ones or the sign, and as those of a value that is at hand.
pub(crate) const CHOICES: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub(crate) class: Class,
    pub(crate) kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Input(usize),
    /// A constant of the pattern.
    Constant(usize),
    Literal(i64),
    Width(Class),
    Op(Op, Arc<[Term]>),
    /// A constant that is computed from those, and the Rust that computes it.
    Computed(Arc<(Term, String)>),
}

/// The width of each class, and the value of each constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub(crate) widths: Vec<u32>,
    pub(crate) constants: Vec<u64>,
}

impl Term {
    pub(crate) fn op(class: Class, op: Op, inputs: impl IntoIterator<Item = Self>) -> Self {
        Self { class, kind: Kind::Op(op, inputs.into_iter().collect()) }
    }

    pub(crate) fn literal(class: Class, number: i64) -> Self {
        Self { class, kind: Kind::Literal(number) }
    }

    pub(crate) fn opcode(&self) -> Option<Opcode> {
        if let Kind::Op(op, _) = self.kind { Some(op.opcode) } else { None }
    }

    pub(crate) fn has_any(&self, opcodes: &[Opcode]) -> bool {
        self.parts().into_iter().filter_map(Self::opcode).any(|opcode| opcodes.contains(&opcode))
    }

    pub(crate) fn is_constant(&self) -> bool {
        !matches!(self.kind, Kind::Input(_) | Kind::Op(..))
    }

    /// Whether it depends on one of the pattern's constants whose index `is_meant`.
    pub(crate) fn has_constant(&self, is_meant: &impl Fn(usize) -> bool) -> bool {
        match &self.kind {
            Kind::Computed(computed) => computed.0.has_constant(is_meant),
            Kind::Op(_, inputs) => inputs.iter().any(|input| input.has_constant(is_meant)),
            kind => matches!(kind, &Kind::Constant(index) if is_meant(index)),
        }
    }

    /// Itself and all below it, short of what a computed constant is made of.
    pub(crate) fn parts(&self) -> Vec<&Self> {
        let inputs = if let Kind::Op(_, inputs) = &self.kind { &inputs[..] } else { &[] };
        [self].into_iter().chain(inputs.iter().flat_map(Self::parts)).collect()
    }

    /// The same with each operation, from the last up, and each leaf changed.
    pub(crate) fn map(&self, change: &mut impl FnMut(Self) -> Self) -> Self {
        let Kind::Op(op, inputs) = &self.kind else { return change(self.clone()) };
        let inputs = Vec::from_iter(inputs.iter().map(|input| input.map(change)));
        change(Self::op(self.class, *op, inputs))
    }

    pub(crate) fn without_flags(&self) -> Self {
        self.map(&mut |mut part| {
            if let Kind::Op(op, _) = &mut part.kind {
                op.flags = Flags::empty();
            }
            part
        })
    }

    pub(crate) fn with_frozen(&self, input: usize) -> Self {
        self.map(&mut |part| {
            if part.kind == Kind::Input(input) {
                Self::op(part.class, Op::new(G_FREEZE), [part])
            } else {
                part
            }
        })
    }

    /// The same with one choice made for all the bits that it leaves open. There are [`CHOICES`] of them.
    pub(crate) fn with_choice(&self, choice: usize) -> Self {
        self.map(&mut |part| {
            let Kind::Op(op, inputs) = &part.kind else { return part };
            let extended = |opcode| Self::op(part.class, Op { opcode, ..*op }, [inputs[0].clone()]);
            let is_alike = |other: &&Self| other.class == part.class && !other.has_any(&OPEN);
            let alike = |whole: &Self| whole.parts().into_iter().find(is_alike).cloned();
            match (op.opcode, choice) {
                (G_ANYEXT, 0) => extended(G_ZEXT),
                (G_ANYEXT, 1) => extended(G_SEXT),
                (G_ANYEXT, _) => match &inputs[0].kind {
                    Kind::Op(inner, whole) if inner.opcode == G_TRUNC && whole[0].class == part.class => {
                        whole[0].clone()
                    }
                    _ => extended(G_ZEXT),
                },
                (G_IMPLICIT_DEF, 2) if let Some(other) = alike(self) => other,
                (G_IMPLICIT_DEF, _) => Self::literal(part.class, -i64::from(choice == 1)),
                _ => part,
            }
        })
    }

    pub(crate) fn cost(&self, instance: &Instance) -> u32 {
        let Kind::Op(op, inputs) = &self.kind else { return 0 };
        let has_immediate =
            inputs.last().is_some_and(|last| last.is_constant() && last.value(instance, &[]) != Some(0));
        op.cost(self.class, has_immediate) + inputs.iter().map(|input| input.cost(instance)).sum::<u32>()
    }

    /// Whether each cast goes the way that it says, and each swap has whole pairs of bytes.
    pub(crate) fn is_well_typed(&self, widths: &[u32]) -> bool {
        self.parts().into_iter().all(|part| match &part.kind {
            Kind::Op(op, inputs) if is_cast(op.opcode) => {
                widths[part.class].cmp(&widths[inputs[0].class])
                    == if op.opcode == G_TRUNC { Ordering::Less } else { Ordering::Greater }
            }
            Kind::Op(op, _) if op.opcode == G_BSWAP => widths[part.class].is_multiple_of(16),
            _ => true,
        })
    }

    /// Its value, unless that is poison or undefined. It must leave no bits open.
    pub(crate) fn value(&self, instance: &Instance, inputs: &[u64]) -> Option<u64> {
        let (width, value) = (instance.widths[self.class], |term: &Self| term.value(instance, inputs));
        match &self.kind {
            &Kind::Input(index) => Some(inputs[index]),
            &Kind::Constant(index) => Some(instance.constants[index]),
            &Kind::Literal(number) => Some(number as u64 & mask(width)),
            &Kind::Width(class) => Some(instance.widths[class].into()),
            Kind::Computed(computed) => value(&computed.0),
            Kind::Op(op, arms) if op.opcode == G_SELECT => {
                value(&arms[if value(&arms[0])? == 1 { 1 } else { 2 }])
            }
            Kind::Op(op, operands) if operands.len() == 3 => {
                let [high, low, amount] = [value(&operands[0])?, value(&operands[1])?, value(&operands[2])?];
                let (both, amount) = (u128::from(high) << width | u128::from(low), amount % u64::from(width));
                let shifted = if op.opcode == G_FSHL { both << amount >> width } else { both >> amount };
                Some(shifted as u64 & mask(width))
            }
            Kind::Op(op, operands) => {
                let second = operands.get(1).map_or(Some(0), value)?;
                op.apply(width, instance.widths[operands[0].class], value(&operands[0])?, second)
            }
        }
    }
}
