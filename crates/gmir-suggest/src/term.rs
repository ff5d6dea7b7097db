//! Expressions whose constants and widths are given apart, and their values.
//!
//! The search computes millions of values, so it has its own arithmetic on machine words. The checker has the last word.

use gmir_ir::opcodes::*;
use gmir_ir::{Flags, IntPredicate, Opcode};
use std::cmp::Ordering;
use std::rc::Rc;

/// The values of one class have one width.
pub(crate) type Class = usize;

/// The constant amounts of shifts, which a rule has as `u32`s.
pub(crate) const AMOUNT: Class = 0;
pub(crate) const BOOLEAN: Class = 1;
pub(crate) const FIXED_WIDTHS: [u32; 2] = [u32::BITS, 1];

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
    Op(Op, Rc<[Term]>),
    /// A constant that is computed from those, and the Rust that computes it.
    Computed(Rc<(Term, String)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Op {
    pub(crate) opcode: Opcode,
    pub(crate) predicate: Option<IntPredicate>,
    pub(crate) flags: Flags,
    /// Whether something else uses it, so that it would stay.
    pub(crate) is_shared: bool,
}

/// The width of each class, and the value of each constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instance {
    pub(crate) widths: Vec<u32>,
    pub(crate) constants: Vec<u64>,
}

pub(crate) fn mask(width: u32) -> u64 {
    u64::MAX >> (u64::BITS - width)
}

pub(crate) fn signed(value: u64, width: u32) -> i64 {
    (value << (u64::BITS - width)) as i64 >> (u64::BITS - width)
}

pub(crate) fn is_shift(opcode: Opcode) -> bool {
    matches!(opcode, G_SHL | G_LSHR | G_ASHR | G_ROTL | G_ROTR)
}

pub(crate) fn is_cast(opcode: Opcode) -> bool {
    matches!(opcode, G_ZEXT | G_SEXT | G_TRUNC)
}

/// Whether [`Op::apply`] knows `opcode`.
pub(crate) fn is_known(opcode: Opcode) -> bool {
    is_shift(opcode)
        || is_cast(opcode)
        || matches!(opcode, G_ADD | G_SUB | G_MUL | G_UDIV | G_SDIV | G_UREM | G_SREM | G_AND | G_OR | G_XOR)
        || matches!(
            opcode,
            G_SMIN | G_SMAX | G_UMIN | G_UMAX | G_ABS | G_CTLZ | G_CTTZ | G_CTPOP | G_ICMP | G_SELECT
        )
}

impl Op {
    pub(crate) fn new(opcode: Opcode) -> Self {
        Self { opcode, predicate: None, flags: Flags::empty(), is_shared: false }
    }

    pub(crate) fn compare(predicate: IntPredicate) -> Self {
        Self { predicate: Some(predicate), ..Self::new(G_ICMP) }
    }

    /// Its result of `width` bits, unless that is poison or undefined. The first input has `from` bits.
    #[inline]
    pub(crate) fn apply(self, width: u32, from: u32, x: u64, y: u64) -> Option<u64> {
        let (left, right, unused) = (signed(x, from), signed(y, from), u64::BITS - from);
        let rotated = |by: u64| (x << by) | x.unbounded_shr(from - by as u32);
        let result = match self.opcode {
            G_ADD => x.wrapping_add(y),
            G_SUB => x.wrapping_sub(y),
            G_MUL => x.wrapping_mul(y),
            G_AND => x & y,
            G_OR => x | y,
            G_XOR => x ^ y,
            G_SHL | G_LSHR | G_ASHR if y >= width.into() => return None,
            G_SHL => x << y,
            G_LSHR => x >> y,
            G_ASHR => (left >> y) as u64,
            G_ROTL => rotated(y % u64::from(from)),
            G_ROTR => rotated((u64::from(from) - y % u64::from(from)) % u64::from(from)),
            G_UDIV => x.checked_div(y)?,
            G_UREM => x.checked_rem(y)?,
            G_SDIV | G_SREM if y == 0 || right == -1 && x == 1 << (from - 1) => return None,
            G_SDIV => (left / right) as u64,
            G_SREM => (left % right) as u64,
            G_SMIN => left.min(right) as u64,
            G_SMAX => left.max(right) as u64,
            G_UMIN => x.min(y),
            G_UMAX => x.max(y),
            G_ABS => left.unsigned_abs(),
            G_CTLZ => (x.leading_zeros() - unused).into(),
            G_CTTZ => x.trailing_zeros().min(from).into(),
            G_CTPOP => x.count_ones().into(),
            G_SEXT => left as u64,
            G_ICMP => {
                let predicate = self.predicate?;
                let order: Ordering = if predicate.is_signed() { left.cmp(&right) } else { x.cmp(&y) };
                predicate.holds_for(order).into()
            }
            _ => x,
        } & mask(width);
        (self.flags.is_empty() || self.keeps_promises(width, from, [x, y], result)).then_some(result)
    }

    fn keeps_promises(self, width: u32, from: u32, [x, y]: [u64; 2], result: u64) -> bool {
        let is_exact = |lhs: i128, rhs: i128, result: i128| match self.opcode {
            G_ADD => lhs + rhs == result,
            G_SUB => lhs - rhs == result,
            G_MUL => lhs.checked_mul(rhs) == Some(result),
            G_SHL => lhs << y == result,
            _ => lhs == result,
        };
        let (left, right) = (signed(x, from), signed(y, from));
        self.flags.iter().all(|flag| match flag {
            Flags::NUW => is_exact(x.into(), y.into(), result.into()),
            Flags::NSW => is_exact(left.into(), right.into(), signed(result, width).into()),
            _ if is_shift(self.opcode) => u64::from(x.trailing_zeros()) >= y,
            _ => result.wrapping_mul(y) & mask(width) == x,
        })
    }

    /// Ten for a plain instruction. The ones decide between forms that are otherwise as good.
    pub(crate) fn cost(self, class: Class, has_immediate: bool) -> u32 {
        match self.opcode {
            _ if self.is_shared => 3,
            G_TRUNC if class != BOOLEAN => 4,
            G_ZEXT => 8,
            G_SEXT => 9,
            G_ASHR => 11,
            G_SUB => 11,
            G_ICMP => {
                10 + u32::from(has_immediate) + u32::from(self.predicate.is_some_and(|p| !p.is_equality()))
            }
            G_SELECT | G_SMIN | G_SMAX | G_UMIN | G_UMAX | G_ABS | G_CTLZ | G_CTTZ | G_CTPOP => 20,
            G_MUL => 30,
            G_UDIV | G_UREM => 200,
            G_SDIV | G_SREM => 210,
            _ => 10,
        }
    }
}

impl Term {
    pub(crate) fn op(class: Class, op: Op, inputs: impl IntoIterator<Item = Self>) -> Self {
        Self { class, kind: Kind::Op(op, inputs.into_iter().collect()) }
    }

    pub(crate) fn is_constant(&self) -> bool {
        !matches!(self.kind, Kind::Input(_) | Kind::Op(..))
    }

    /// Whether it depends on a constant of the pattern.
    pub(crate) fn has_constants(&self) -> bool {
        match &self.kind {
            Kind::Computed(computed) => computed.0.has_constants(),
            Kind::Op(_, inputs) => inputs.iter().any(Self::has_constants),
            kind => matches!(kind, Kind::Constant(_)),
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

    pub(crate) fn cost(&self, instance: &Instance) -> u32 {
        let Kind::Op(op, inputs) = &self.kind else { return 0 };
        let has_immediate =
            inputs.last().is_some_and(|last| last.is_constant() && last.value(instance, &[]) != Some(0));
        op.cost(self.class, has_immediate) + inputs.iter().map(|input| input.cost(instance)).sum::<u32>()
    }

    /// Whether each cast goes the way that it says.
    pub(crate) fn is_well_typed(&self, widths: &[u32]) -> bool {
        self.parts().into_iter().all(|part| match &part.kind {
            Kind::Op(op, inputs) if is_cast(op.opcode) => {
                widths[part.class].cmp(&widths[inputs[0].class])
                    == if op.opcode == G_TRUNC { Ordering::Less } else { Ordering::Greater }
            }
            _ => true,
        })
    }

    /// Its value, unless that is poison or undefined.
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
            Kind::Op(op, operands) => {
                let second = operands.get(1).map_or(Some(0), value)?;
                op.apply(width, instance.widths[operands[0].class], value(&operands[0])?, second)
            }
        }
    }
}
