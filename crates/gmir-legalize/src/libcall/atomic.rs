//! libatomic's routines.
//!
//! Those for one size take values. Those for any size and alignment take the size, and values through memory.

use super::{INT, Temporary};
use crate::artifacts::{from_integer, to_integer};
use crate::{Expander, Expansion, Operation, Refusal, Replacement, lower};
use gmir_ir::AbiClass::{self, Plain, ZeroExtended};
use gmir_ir::opcodes::*;
use gmir_ir::{AbiParam, AtomicOrdering, Attr, Llt, MemOperand, Reg};
use smallvec::SmallVec;

pub(super) fn libcall(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    if op.opcode == G_FENCE {
        return fence(x, op);
    }
    let access = x.access(op);
    let (address, values) = match op.opcode {
        G_STORE => (op.inputs[1], &op.inputs[..1]),
        _ => (op.inputs[0], &op.inputs[1..]),
    };
    let cell = Cell::new(x, address, access);
    let verb = match op.opcode {
        G_LOAD | G_ZEXTLOAD | G_SEXTLOAD => "load",
        G_STORE => "store",
        G_ATOMICRMW_XCHG => "exchange",
        // The routines would compute with the bits that pad the last byte.
        _ if !access.ty.bits().is_multiple_of(8) => return lower::lower(x, op),
        G_ATOMIC_CMPXCHG => "compare_exchange",
        _ if !cell.is_sized => return lower::lower(x, op),
        G_ATOMICRMW_ADD => "fetch_add",
        G_ATOMICRMW_SUB => "fetch_sub",
        G_ATOMICRMW_AND => "fetch_and",
        G_ATOMICRMW_NAND => "fetch_nand",
        G_ATOMICRMW_OR => "fetch_or",
        G_ATOMICRMW_XOR => "fetch_xor",
        _ => return lower::lower(x, op),
    };
    let values: SmallVec<[Reg; 2]> = values.iter().map(|&value| cell.encode(x, value)).collect();
    let old = cell.call(x, verb, &values, op.opcode != G_STORE)?;
    Ok(old.map_or_else(Replacement::nothing, |old| cell.decode(x, op, old).into()))
}

/// The memory that a routine works on.
struct Cell {
    address: Reg,
    access: MemOperand,
    /// A scalar of its bytes.
    ty: Llt,
    /// Whether libatomic has routines for this size alone, which need natural alignment.
    is_sized: bool,
}

impl Cell {
    fn new(x: &Expander<'_>, address: Reg, access: MemOperand) -> Self {
        let bytes = access.ty.bytes();
        let is_natural = bytes.is_power_of_two() && access.align() >= bytes.into();
        let is_sized = is_natural && bytes * 8 <= x.table().runtime.integer_bits;
        Self { address, access, ty: Llt::scalar(bytes * 8), is_sized }
    }

    /// The bytes that storing `value` would leave.
    fn encode(&self, x: &mut Expander<'_>, value: Reg) -> Reg {
        let (ty, in_memory) = (x.ty(value), Llt::scalar(self.access.ty.bits()));
        let mut bits = to_integer(x, value);
        if ty.is_vector() {
            let is_truncating = self.access.ty.bits() < ty.bits();
            let lanes = if is_truncating { x.trunc(self.access.ty.as_integer(), bits) } else { bits };
            let frozen = x.freeze(lanes);
            bits = x.bitcast(in_memory, frozen);
        }
        let stored = x.anyext_or_trunc(in_memory, bits);
        x.zext_or_trunc(self.ty, stored)
    }

    /// The result of `op`, if it read `bytes`.
    fn decode(&self, x: &mut Expander<'_>, op: &Operation, bytes: Reg) -> Reg {
        let (ty, bits) = (op.ty().as_integer(), self.access.ty.bits());
        let extension = match op.opcode {
            G_ZEXTLOAD => G_ZEXT,
            G_SEXTLOAD => G_SEXT,
            _ => G_ANYEXT,
        };
        let mut loaded = x.anyext_or_trunc(Llt::scalar(bits), bytes);
        if ty.is_vector() {
            loaded = x.bitcast(if bits < ty.bits() { self.access.ty.as_integer() } else { ty }, loaded);
        }
        let extended = x.resize(extension, ty, loaded);
        from_integer(x, op.ty(), extended)
    }

    /// Calls the routine `verb`, and gives what memory held. With two `values` it is a compare-and-swap.
    fn call(
        &self,
        x: &mut Expander<'_>,
        verb: &str,
        values: &[Reg],
        reads: bool,
    ) -> Result<Option<Reg>, Refusal> {
        let mut arguments = SmallVec::<[(Reg, AbiClass); 6]>::new();
        if !self.is_sized {
            let word = x.function().data_model().pointer().as_integer();
            arguments.push((x.constant(word, self.ty.bytes()), ZeroExtended));
        }
        arguments.push((self.address, Plain));

        // The expected value is overwritten with the one that was found.
        let (mut found, compares) = (None, values.len() == 2);
        for (position, &value) in values.iter().enumerate() {
            let is_expected = compares && position == 0;
            let temporary = (is_expected || !self.is_sized).then(|| Temporary::holding(x, value));
            arguments.push(temporary.map_or((value, ZeroExtended), Temporary::argument));
            found = if is_expected { temporary } else { found };
        }
        if reads && !compares && !self.is_sized {
            arguments.push(found.insert(Temporary::new(x, self.ty)).argument());
        }
        let orderings = [self.access.ordering, self.access.failure_ordering];
        for ordering in &orderings[..1 + usize::from(compares)] {
            arguments.push((x.constant(INT.ty, memory_order(*ordering)), INT.class));
        }

        let result = (reads && found.is_none()).then_some(AbiParam::new(self.ty, ZeroExtended));
        let results = match self.is_sized {
            true => x.call_routine(
                format_args!("__atomic_{verb}_{}", self.ty.bytes()),
                &arguments,
                result.as_slice(),
            ),
            false => x.call_routine(format_args!("__atomic_{verb}"), &arguments, &[]),
        }?;
        Ok(found.map(|found| found.load(x)).or(results.first().copied()))
    }
}

/// C's `memory_order`.
fn memory_order(ordering: Option<AtomicOrdering>) -> u32 {
    match ordering {
        None | Some(AtomicOrdering::Unordered | AtomicOrdering::Monotonic) => 0,
        Some(AtomicOrdering::Acquire) => 2,
        Some(AtomicOrdering::Release) => 3,
        Some(AtomicOrdering::AcquireRelease) => 4,
        Some(AtomicOrdering::SequentiallyConsistent) => 5,
    }
}

fn fence(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    use AtomicOrdering::{Acquire, AcquireRelease, Release, SequentiallyConsistent};
    let Attr::Imms(numbers) = op.attr else { return x.inapplicable() };
    let ordering = match x.function()[numbers].first() {
        Some(4) => Acquire,
        Some(5) => Release,
        Some(6) => AcquireRelease,
        _ => SequentiallyConsistent,
    };
    let order = x.constant(INT.ty, memory_order(Some(ordering)));
    x.call_routine(format_args!("atomic_thread_fence"), &[(order, INT.class)], &[])?;
    Ok(Replacement::nothing())
}
