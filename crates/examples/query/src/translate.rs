//! The front end. Every number has 128 bits and a null flag, and the combiner works out where less will do.

use super::{Aggregate, Field, MachineIRBuilder, Number, Predicate, Query, State};
use gmir::IntPredicate::{Eq, Slt, Ult};
use gmir::builder::Operand;
use gmir::ir::MemFlags;
use gmir::llt::{P0, S1, S8, S64, S128};
use gmir::{Llt, MemOperand, Reg};
use std::mem::offset_of;

/// A number or a truth value. If it is null or unknown, its bits mean nothing.
#[derive(Clone, Copy)]
struct Nullable {
    bits: Reg,
    is_null: Reg,
}

/// Builds a loop over the rows for a `query` that has been checked against `schema`.
///
/// The function takes the [addresses](super::Table::addresses) of the columns, the number of rows, and the
/// [`State`] of each aggregate, which it updates. It returns one if a sum overflowed.
pub fn translate_query(b: &mut MachineIRBuilder<'_>, query: &Query, schema: &[Field]) {
    let (entry, [head, test, update, overflow, done]) = (b.block(), [(); 5].map(|()| b.append_block()));
    let zero = b.constant(S64, 0);
    b.br(head);

    b.switch_to(head);
    let index = b.phi(S64);
    let has_rows = b.icmp(Ult, index, b.param(1));
    b.branch(has_rows, test, done);

    b.switch_to(test);
    let next = b.add(index, 1);
    let mut row = Row { b, schema, index };
    let passes = row.is_true(&query.filter);
    row.b.branch(passes, update, head);

    row.b.switch_to(update);
    let mut overflows = row.b.constant(S1, false);
    for (offset, (aggregate, number)) in (0..).step_by(size_of::<State>()).zip(&query.aggregates) {
        let (number, _) = row.number(number);
        let wraps = accumulate(row.b, *aggregate, number, offset);
        overflows = row.b.or(overflows, wraps);
    }
    b.branch(overflows, overflow, head);
    for (value, from) in [(zero, entry), (next, test), (next, update)] {
        b.add_incoming(index, value, from);
    }

    for (status, block) in [(0, done), (1, overflow)] {
        b.switch_to(block);
        let status = b.constant(S64, status);
        b.ret([status]);
    }
}

fn load_read_only(b: &mut MachineIRBuilder<'_>, ty: Llt, base: Reg, offset: impl Into<Operand>) -> Reg {
    let address = b.ptr_add(base, offset);
    b.load(ty, address, MemOperand::load(ty).aligned(ty.bytes().min(8).into()).with(MemFlags::INVARIANT))
}

/// Adds `number` to the state at `offset`, and gives whether that overflowed.
fn accumulate(b: &mut MachineIRBuilder<'_>, aggregate: Aggregate, number: Nullable, offset: u64) -> Reg {
    let is_present = b.xor(number.is_null, true);
    let address = b.ptr_add(b.param(2), offset + offset_of!(State, count) as u64);
    let (count, step) = (b.load(S64, address, MemOperand::load(S64)), b.zext_or_trunc(S64, is_present));
    let count = b.add(count, step);
    b.store(count, address, MemOperand::store(S64));
    if aggregate == Aggregate::Count {
        return b.constant(S1, false);
    }

    let address = b.ptr_add(b.param(2), offset + offset_of!(State, value) as u64);
    let value = b.load(S128, address, MemOperand::load(S128));
    let (value, wraps) = if aggregate == Aggregate::Sum {
        let addend = b.select(S128, is_present, number.bits, 0);
        b.saddo(value, addend)
    } else {
        let (low, high) =
            if aggregate == Aggregate::Min { (number.bits, value) } else { (value, number.bits) };
        let is_better = b.icmp(Slt, low, high);
        let replaces = b.and(is_present, is_better);
        (b.select(S128, replaces, number.bits, value), b.constant(S1, false))
    };
    b.store(value, address, MemOperand::store(S128));
    wraps
}

/// Builds expressions over one row.
struct Row<'a, 'f> {
    b: &'a mut MachineIRBuilder<'f>,
    schema: &'a [Field],
    index: Reg,
}

impl Row<'_, '_> {
    fn never_null(&mut self, bits: Reg) -> Nullable {
        Nullable { bits, is_null: self.b.constant(S1, false) }
    }

    fn null_if_either(&mut self, bits: Reg, [first, second]: [Nullable; 2]) -> Nullable {
        Nullable { bits, is_null: self.b.or(first.is_null, second.is_null) }
    }

    fn choose(&mut self, condition: Reg, [first, second]: [Nullable; 2]) -> Nullable {
        let bits = self.b.select(S128, condition, first.bits, second.bits);
        Nullable { bits, is_null: self.b.select(S1, condition, first.is_null, second.is_null) }
    }

    fn column(&mut self, column: usize) -> Nullable {
        let (b, Field { ty, is_nullable }) = (&mut *self.b, self.schema[column]);
        let stored = if ty.is_short() { S64 } else { S128 };
        let (values, offset) =
            (load_read_only(b, P0, b.param(0), 16 * column as u64), b.mul(self.index, stored.bytes()));
        let value = load_read_only(b, stored, values, offset);
        let bits = b.sext_or_trunc(S128, value);
        if !is_nullable {
            return self.never_null(bits);
        }
        let (offset, position) = (b.lshr(self.index, 3), b.and(self.index, 7));
        let bitmap = load_read_only(b, P0, b.param(0), 16 * column as u64 + 8);
        let byte = load_read_only(b, S8, bitmap, offset);
        let byte = b.zext_or_trunc(S64, byte);
        let shifted = b.lshr(byte, position);
        let bit = b.and(shifted, 1);
        Nullable { bits, is_null: b.icmp(Eq, bit, 0) }
    }

    /// Both of `pair` at the larger of their scales, and that scale.
    fn aligned(&mut self, pair: &[Number; 2]) -> ([Nullable; 2], u32) {
        let numbers = pair.each_ref().map(|number| self.number(number));
        let common = numbers[0].1.max(numbers[1].1);
        let rescale = |(number, scale): (Nullable, u32)| match common - scale {
            0 => number,
            digits => Nullable { bits: self.b.mul(number.bits, 10i128.pow(digits)), ..number },
        };
        (numbers.map(rescale), common)
    }

    /// The value of `number`, and its scale.
    fn number(&mut self, number: &Number) -> (Nullable, u32) {
        match number {
            &Number::Column(column) => (self.column(column), self.schema[column].ty.scale),
            &Number::Literal(value, scale) => {
                let bits = self.b.constant(S128, value);
                (self.never_null(bits), scale)
            }
            Number::Add(pair) | Number::Sub(pair) => {
                let (pair @ [x, y], scale) = self.aligned(pair);
                let bits = if let Number::Add(_) = number {
                    self.b.add(x.bits, y.bits)
                } else {
                    self.b.sub(x.bits, y.bits)
                };
                (self.null_if_either(bits, pair), scale)
            }
            Number::Mul(pair) => {
                let [(x, x_scale), (y, y_scale)] = pair.each_ref().map(|number| self.number(number));
                let bits = self.b.mul(x.bits, y.bits);
                (self.null_if_either(bits, [x, y]), x_scale + y_scale)
            }
            Number::Coalesce(pair) => {
                let ([first, second], scale) = self.aligned(pair);
                (self.choose(first.is_null, [second, first]), scale)
            }
            Number::Case(predicate, pair) => {
                let (condition, (pair, scale)) = (self.is_true(predicate), self.aligned(pair));
                (self.choose(condition, pair), scale)
            }
        }
    }

    fn predicate(&mut self, predicate: &Predicate) -> Nullable {
        match predicate {
            Predicate::Less(pair) | Predicate::Equal(pair) => {
                let (pair @ [x, y], _) = self.aligned(pair);
                let holds =
                    self.b.icmp(if let Predicate::Less(_) = predicate { Slt } else { Eq }, x.bits, y.bits);
                self.null_if_either(holds, pair)
            }
            Predicate::IsNull(number) => {
                let (number, _) = self.number(number);
                self.never_null(number.is_null)
            }
            Predicate::Not(predicate) => {
                let truth = self.predicate(predicate);
                Nullable { bits: self.b.xor(truth.bits, true), ..truth }
            }
            Predicate::And(pair) | Predicate::Or(pair) => {
                let (is_and, pair) =
                    (matches!(predicate, Predicate::And(_)), pair.each_ref().map(|p| self.predicate(p)));
                let b = &mut *self.b;
                // One side decides an `AND` by being false, and an `OR` by being true.
                let [first_is_open, second_is_open] = pair.map(|side| {
                    let is_neutral = if is_and { side.bits } else { b.xor(side.bits, true) };
                    b.or(side.is_null, is_neutral)
                });
                let (has_unknown, is_open) =
                    (b.or(pair[0].is_null, pair[1].is_null), b.and(first_is_open, second_is_open));
                let bits =
                    if is_and { b.and(pair[0].bits, pair[1].bits) } else { b.or(pair[0].bits, pair[1].bits) };
                Nullable { bits, is_null: b.and(has_unknown, is_open) }
            }
        }
    }

    fn is_true(&mut self, predicate: &Predicate) -> Reg {
        let truth = self.predicate(predicate);
        let is_known = self.b.xor(truth.is_null, true);
        self.b.and(truth.bits, is_known)
    }
}
