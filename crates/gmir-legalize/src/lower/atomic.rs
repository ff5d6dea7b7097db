//! Atomic operations of kinds and widths that the machine lacks, through those that it has.
//!
//! The last resort is a loop around a compare-and-swap. For a narrow access it works on the word around it.

use crate::artifacts::{from_integer, to_integer};
use crate::table::groups::ATOMIC_UPDATES;
use crate::table::{MemoryQuery, Query, Step};
use crate::{Expander, Expansion, Operation, Refusal};
use gmir_builder::Request;
use gmir_ir::AtomicOrdering::{Acquire, AcquireRelease, Monotonic, Release};
use gmir_ir::IntPredicate::{Eq, Ne, Ugt, Ult};
use gmir_ir::opcodes::*;
use gmir_ir::{ByteOrder, Int, Llt, MemFlags, MemOperand, Opcode, Reg};

pub(crate) fn is_atomic(opcode: Opcode) -> bool {
    ATOMIC_UPDATES.contains(&opcode) || matches!(opcode, G_ATOMIC_CMPXCHG | G_ATOMIC_CMPXCHG_WITH_SUCCESS)
}

pub(super) fn lower(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let access = x.access(op);
    // The register may be wider than memory, and then its high bits mean nothing.
    let ty = if access.ty.bits() < op.ty().bits() { access.ty.as_integer() } else { op.ty().as_integer() };
    let operand = |x: &mut Expander<'_>, position: usize| {
        let integer = to_integer(x, op.inputs[position]);
        let narrow = x.anyext_or_trunc(ty, integer);
        // Poison must neither steer the loop nor spread to the neighbours.
        x.freeze(narrow)
    };
    let old = match op.opcode {
        G_ATOMIC_CMPXCHG_WITH_SUCCESS => {
            let (expected, new) = (operand(x, 1), op.inputs[2]);
            let expected_in_full = in_register(x, op, expected);
            let old = x.atomic_cmpxchg(op.inputs[0], expected_in_full, new, access);
            let found = to_integer(x, old);
            let found = x.anyext_or_trunc(ty, found);
            let has_stored = x.icmp(Eq, found, expected);
            return Ok((old, x.resize_boolean(op.types[1], has_stored)).into());
        }
        G_ATOMICRMW_SUB if takes(x, op, G_ATOMICRMW_ADD, &access) => {
            let negated = x.neg(op.inputs[1]);
            return Ok(x.atomicrmw_add(op.inputs[0], negated, access).into());
        }
        G_ATOMIC_CMPXCHG => {
            let word = word_around(x, op, &access)?;
            compare_and_swap(x, op, word, |x| [operand(x, 1), operand(x, 2)])?
        }
        _ => {
            let word = word_around(x, op, &access)?;
            update(x, op, word, |x| operand(x, 1))?
        }
    };
    Ok(in_register(x, op, old).into())
}

/// `value`, which has the width of the access, at the type of `op`.
fn in_register(x: &mut Expander<'_>, op: &Operation, value: Reg) -> Reg {
    let extended = x.anyext_or_trunc(op.ty().as_integer(), value);
    from_integer(x, op.ty(), extended)
}

/// Whether the table has a better way to do `opcode` on `access` than lowering it.
fn takes(x: &Expander<'_>, op: &Operation, opcode: Opcode, access: &MemOperand) -> bool {
    let types = [Llt::scalar(access.ty.bits()), op.types[1]];
    let mut query = Query::new(opcode, types).with_access(MemoryQuery::from(access));
    query.is_llvm_form = x.function().signature().is_none();
    loop {
        match x.table().step(&query) {
            step @ Step::WidenScalar(0, wider) if step.fits(&query) => query.types.0[0] = wider,
            step => return !matches!(step, Step::Lower | Step::Unsupported),
        }
    }
}

/// The narrowest access that the machine can compare and swap, and that covers `access`.
fn word_around(x: &Expander<'_>, op: &Operation, access: &MemOperand) -> Result<MemOperand, Refusal> {
    let own = access.part(0, Llt::scalar(access.ty.bytes() * 8));
    let is_natural = access.align() >= access.ty.bytes().next_power_of_two().into();
    let wider =
        [16, 32, 64, 128].into_iter().filter(|&bits| is_natural && bits > own.ty.bits()).map(|bits| {
            // What was said of the access alone, such as which object it is in, need not hold of its neighbours.
            let mut word = MemOperand::new(access.flags, Llt::scalar(bits));
            (word.ordering, word.failure_ordering) = (access.ordering, access.failure_ordering);
            (word.sync_scope, word.address_space) = (access.sync_scope, access.address_space);
            word
        });
    let found = [own].into_iter().chain(wider).find(|word| takes(x, op, G_ATOMIC_CMPXCHG, word));
    found.ok_or(Refusal::Because("the target has no compare-and-swap that covers it"))
}

/// Where a value lies in the word that is accessed in its stead.
#[derive(Clone, Copy)]
struct Field {
    ty: Llt,
    word: MemOperand,
    address: Reg,
    /// The position of the value's lowest bit.
    shift: Reg,
}

impl Field {
    fn locate(x: &mut Expander<'_>, op: &Operation, ty: Llt, word: MemOperand) -> Self {
        let (address, spare_bytes) = (op.inputs[0], word.ty.bytes() - ty.bytes());
        let is_big_endian = x.function().data_model().byte_order == ByteOrder::Big;
        if spare_bytes == 0 || x.access(op).align() >= word.align() {
            let shift = x.constant(word.ty, if is_big_endian { spare_bytes * 8 } else { 0 });
            return Self { ty, word, address, shift };
        }
        let number = to_integer(x, address);
        let offset = x.and(number, word.ty.bytes() - 1);
        let back = x.neg(offset);
        let offset = x.zext_or_trunc(word.ty, offset);
        let offset = if is_big_endian { x.sub(spare_bytes, offset) } else { offset };
        Self { ty, word, address: x.ptr_add(address, back), shift: x.shl(offset, 3) }
    }

    fn load(self, x: &mut Expander<'_>) -> Reg {
        let mut access = self.word.atomic(Monotonic);
        (access.flags, access.failure_ordering) = (access.flags - MemFlags::STORE, None);
        x.load(access.ty, self.address, access)
    }

    fn swap(self, x: &mut Expander<'_>, expected: Reg, new: Reg) -> Reg {
        let mut access = self.word;
        // A swap that fails stores nothing, and so releases nothing.
        let on_failure = access.ordering.map(|ordering| match ordering {
            Release => Monotonic,
            AcquireRelease => Acquire,
            ordering => ordering,
        });
        access.failure_ordering = access.failure_ordering.or(on_failure);
        x.atomic_cmpxchg(self.address, expected, new, access)
    }

    fn extract(self, x: &mut Expander<'_>, word: Reg) -> Reg {
        let lowered = x.lshr(word, self.shift);
        let bits = x.anyext_or_trunc(Llt::scalar(self.ty.bits()), lowered);
        if self.ty.is_vector() { x.bitcast(self.ty, bits) } else { bits }
    }

    /// A word that holds `value` in the field, and zeros elsewhere.
    fn place(self, x: &mut Expander<'_>, value: Reg) -> Reg {
        let bits = if self.ty.is_vector() { x.bitcast(Llt::scalar(self.ty.bits()), value) } else { value };
        let extended = x.zext_or_trunc(self.word.ty, bits);
        x.shl(extended, self.shift)
    }

    /// The bits of the word that belong to the neighbours.
    fn neighbours(self, x: &mut Expander<'_>) -> Reg {
        if self.word.ty.bytes() == self.ty.bytes() {
            return x.constant(self.word.ty, 0);
        }
        let ones = x.constant(self.word.ty, Int::low_bits(self.word.ty.bits(), self.ty.bytes() * 8));
        let own = x.shl(ones, self.shift);
        x.not(own)
    }
}

/// Tries again only while the field holds what is expected, and the rest of the word has changed.
fn compare_and_swap(
    x: &mut Expander<'_>,
    op: &Operation,
    word: MemOperand,
    operands: impl FnOnce(&mut Expander<'_>) -> [Reg; 2],
) -> Result<Reg, Refusal> {
    x.leave_call_sequence(op)?;
    let [expected, new] = operands(x);
    let field = Field::locate(x, op, x.ty(expected), word);
    let (placed, new, neighbours) = (field.place(x, expected), field.place(x, new), field.neighbours(x));
    let ones = x.constant(field.ty, Int::all_ones(field.ty.bits()));
    let own = field.place(x, ones);
    let (others, first) = (x.not(own), field.load(x));
    let [seen] = x.build_loop(
        op,
        |_| [first],
        |x, [guess]| {
            let (unexamined, kept) = (x.and(guess, others), x.and(guess, neighbours));
            let (before, after) = (x.or(unexamined, placed), x.or(kept, new));
            let seen = field.swap(x, before, after);
            let found = x.and(seen, own);
            let (has_failed, matches) = (x.icmp(Ne, seen, before), x.icmp(Eq, found, placed));
            ([seen], x.and(has_failed, matches))
        },
    )?;
    Ok(field.extract(x, seen))
}

fn update(
    x: &mut Expander<'_>,
    op: &Operation,
    word: MemOperand,
    operand: impl FnOnce(&mut Expander<'_>) -> Reg,
) -> Result<Reg, Refusal> {
    x.leave_call_sequence(op)?;
    let value = operand(x);
    let field = Field::locate(x, op, x.ty(value), word);
    let neighbours = field.neighbours(x);

    let is_bitwise = matches!(op.opcode, G_ATOMICRMW_AND | G_ATOMICRMW_OR | G_ATOMICRMW_XOR);
    let has_neighbours = field.ty.bits().is_multiple_of(8) && field.ty.bits() < word.ty.bits();
    if is_bitwise && has_neighbours && takes(x, op, op.opcode, &word) {
        let placed = field.place(x, value);
        let harmless = if op.opcode == G_ATOMICRMW_AND { x.or(placed, neighbours) } else { placed };
        let old =
            x.build(Request::new(op.opcode, &[word.ty], &[field.address, harmless]).accesses(&[word]))[0];
        return Ok(field.extract(x, old));
    }

    let first = field.load(x);
    let [seen] = x.build_loop(
        op,
        |_| [first],
        |x, [guess]| {
            let old = field.extract(x, guess);
            let new = updated(x, op.opcode, old, value);
            let (kept, placed) = (x.and(guess, neighbours), field.place(x, new));
            let new = x.or(kept, placed);
            let seen = field.swap(x, guess, new);
            ([seen], x.icmp(Ne, seen, guess))
        },
    )?;
    Ok(field.extract(x, seen))
}

/// What the update `opcode` stores.
fn updated(x: &mut Expander<'_>, opcode: Opcode, old: Reg, value: Reg) -> Reg {
    let plain = match opcode {
        G_ATOMICRMW_ADD => G_ADD,
        G_ATOMICRMW_SUB => G_SUB,
        G_ATOMICRMW_AND => G_AND,
        G_ATOMICRMW_OR => G_OR,
        G_ATOMICRMW_XOR => G_XOR,
        G_ATOMICRMW_MAX => G_SMAX,
        G_ATOMICRMW_MIN => G_SMIN,
        G_ATOMICRMW_UMAX => G_UMAX,
        G_ATOMICRMW_UMIN => G_UMIN,
        G_ATOMICRMW_USUB_SAT => G_USUBSAT,
        G_ATOMICRMW_FADD => G_FADD,
        G_ATOMICRMW_FSUB => G_FSUB,
        G_ATOMICRMW_FMAX => G_FMAXNUM,
        G_ATOMICRMW_FMIN => G_FMINNUM,
        G_ATOMICRMW_FMAXIMUM => G_FMAXIMUM,
        G_ATOMICRMW_FMINIMUM => G_FMINIMUM,
        G_ATOMICRMW_NAND => {
            let both = x.and(old, value);
            return x.not(both);
        }
        G_ATOMICRMW_UINC_WRAP => {
            let (has_room, next) = (x.icmp(Ult, old, value), x.add(old, 1));
            let ty = x.ty(old);
            return x.select(ty, has_room, next, 0);
        }
        G_ATOMICRMW_UDEC_WRAP => {
            // Zero becomes the greatest number, so both ways of wrapping end at the limit.
            let previous = x.sub(old, 1);
            return x.umin(previous, value);
        }
        G_ATOMICRMW_USUB_COND => {
            let (wraps, difference) = (x.icmp(Ugt, value, old), x.sub(old, value));
            return x.choose(wraps, old, difference);
        }
        _ => return value,
    };
    let ty = x.ty(old);
    x.apply(plain, ty, &[old, value])
}
