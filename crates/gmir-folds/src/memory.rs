//! Loads, stores and copies. No rule here touches a volatile or atomic access.
//!
//! One that may trap stays where it is, unless an earlier access has shown that it will not.

mod copies;
mod dead_stores;
mod forwarding;
mod instances;
mod merged_loads;
mod merged_stores;
mod nearby;
mod selected_loads;
mod widths;

use crate::routine::require;
use gmir_builder::MachineIRBuilder;
use gmir_combine::{CombinerHelper, RuleSet};
use gmir_ir::opcodes::*;
use gmir_ir::{ByteOrder, Function, InsertPoint, Inst, Llt, MemOperand, Opcode, Reg};

pub(crate) fn rules() -> RuleSet {
    RuleSet::new()
        .with(forwarding::rules())
        .with(dead_stores::rules())
        .with(widths::rules())
        .with(merged_loads::rules())
        .with(merged_stores::rules())
        .with(selected_loads::rules())
        .with(copies::rules())
}

const LOADS: &[Opcode] = &[G_LOAD, G_ZEXTLOAD, G_SEXTLOAD];

/// A load or store that is neither volatile nor atomic.
#[derive(Clone, Copy)]
struct Transfer {
    inst: Inst,
    /// What is loaded or stored.
    value: Reg,
    pointer: Reg,
    operand: MemOperand,
    /// How `value` relates to the bits in memory, if it is wider.
    extension: Opcode,
}

impl Transfer {
    /// It cannot trap.
    #[inline]
    fn of(function: &Function, inst: Inst) -> Option<Self> {
        Self::even_if_trapping(function, inst).filter(|transfer| transfer.operand.trap.is_none())
    }

    #[inline]
    fn even_if_trapping(function: &Function, inst: Inst) -> Option<Self> {
        let (value, pointer, extension) = match (function.opcode(inst), function.inputs(inst)) {
            (G_STORE, &[value, pointer]) => (value, pointer, G_ANYEXT),
            (G_LOAD, &[pointer]) => (function.results(inst)[0], pointer, G_ANYEXT),
            (G_ZEXTLOAD, &[pointer]) => (function.results(inst)[0], pointer, G_ZEXT),
            (G_SEXTLOAD, &[pointer]) => (function.results(inst)[0], pointer, G_SEXT),
            _ => return None,
        };
        let operand = *function.memory_operands(inst).first().filter(|operand| operand.is_unshared())?;
        Some(Self { inst, value, pointer, operand, extension })
    }

    /// The load of whole bytes that defines the scalar `value`.
    #[inline]
    fn scalar_load(function: &Function, value: Reg) -> Option<Self> {
        Self::of(function, function.def(value)?).filter(|load| load.is_scalar(function))
    }

    /// Whether it moves whole bytes to or from a scalar.
    fn is_scalar(&self, function: &Function) -> bool {
        function.ty(self.value).is_scalar() && self.operand.ty.is_scalar() && self.bits().is_multiple_of(8)
    }

    /// The width in memory.
    fn bits(&self) -> u32 {
        self.operand.ty.bits()
    }

    /// The offset and operand for the `bits` that start `shift` bits up the value, if such an access is fast.
    fn part(&self, helper: &CombinerHelper<'_>, shift: u32, bits: u32) -> Option<(i64, MemOperand)> {
        require(
            shift.is_multiple_of(8) && bits >= 8 && bits.is_power_of_two() && shift + bits <= self.bits(),
        )?;
        let offset = in_byte_order(helper.function(), shift / 8, bits / 8, self.bits() / 8).into();
        let operand = self.operand.part(offset, Llt::scalar(bits));
        (is_fast(helper, &operand) && self.stays_addressable(helper, offset, operand.ty))
            .then_some((offset, operand))
    }

    /// Whether the address of a `ty`, `offset` bytes further on, costs no more than this one's.
    fn stays_addressable(&self, helper: &CombinerHelper<'_>, offset: i64, ty: Llt) -> bool {
        let (function, target) = (helper.function(), helper.profitability());
        let added = function.def_if(self.pointer, G_PTR_ADD).map(|sum| function.inputs(sum)[1]);
        match added.map_or(Some(0), |added| function.constant(added)?.to_i64()) {
            Some(old) => {
                target.is_cheap_offset(ty, old.wrapping_add(offset))
                    || !target.is_cheap_offset(self.operand.ty, old)
            }
            // An access can add an index, which it scales only by its own size.
            None => {
                let is_scaled =
                    added.is_some_and(|index| matches!(function.def_opcode(index), G_SHL | G_MUL));
                offset == 0 && (ty == self.operand.ty || !is_scaled)
            }
        }
    }
}

/// Where `size` bytes of a `whole` lie in memory, given where they lie in its value. It is its own inverse.
fn in_byte_order(function: &Function, position: u32, size: u32, whole: u32) -> u32 {
    match function.data_model().byte_order {
        ByteOrder::Little => position,
        ByteOrder::Big => whole - size - position,
    }
}

fn is_fast(helper: &CombinerHelper<'_>, operand: &MemOperand) -> bool {
    helper.profitability().is_fast_access(operand.ty, operand.align())
}

/// The operand for an access of a `ty` that starts at `first` and stands for all of `parts`.
fn spanning(first: &MemOperand, ty: Llt, parts: impl IntoIterator<Item = MemOperand>) -> MemOperand {
    let mut whole = first.part(0, ty);
    whole.alias_metadata = None;
    for part in parts {
        whole.flags &= part.flags;
        whole.region = whole.region.filter(|_| whole.region == part.region);
    }
    whole
}

fn add_offset(builder: &mut MachineIRBuilder<'_>, pointer: Reg, offset: i64) -> Reg {
    if offset == 0 {
        return pointer;
    }
    let ty = builder.ty(pointer).as_integer();
    let offset = builder.constant(ty, offset);
    builder.ptr_add(pointer, offset)
}

/// Loads a `ty`, by `extension` if that is wider than the access.
fn build_load(
    helper: &mut CombinerHelper<'_>,
    extension: Opcode,
    ty: Llt,
    pointer: Reg,
    operand: MemOperand,
) -> Reg {
    match extension {
        _ if ty.bits() == operand.ty.bits() => helper.load(ty, pointer, operand),
        G_SEXT => helper.sextload(ty, pointer, operand),
        _ => helper.zextload(ty, pointer, operand),
    }
}

/// Makes what follows be built where `inst` stands, so that it sees the same memory.
fn build_at(helper: &mut CombinerHelper<'_>, inst: Inst) {
    let location = helper.function().location(inst);
    helper.set_insert_point(InsertPoint::Before(inst));
    helper.set_location(location);
}

/// The `bits` of the scalar `value` that start `shift` bits up.
fn extract_bits(helper: &mut CombinerHelper<'_>, value: Reg, shift: u32, bits: u32) -> Reg {
    let shifted = if shift == 0 { value } else { helper.lshr(value, shift) };
    helper.anyext_or_trunc(Llt::scalar(bits), shifted)
}
