//! Loads of what is already in a register, and stores of what is already in memory.

use super::{Transfer, build_at, extract_bits, in_byte_order, instances};
use crate::routine::{Routine, require};
use gmir_builder::Regs;
use gmir_combine::{CombinerHelper, Hints, RuleSet, Shape, Source};
use gmir_ir::opcodes::*;
use gmir_ir::{Function, Inst, Int, Llt, Reg};
use smallvec::SmallVec;

pub(super) fn rules() -> RuleSet {
    RuleSet::new().with(KNOWN_LOAD).with(REDUNDANT_STORE)
}

const KNOWN_LOAD: Routine = Routine {
    name: "known_load",
    shapes: &[
        Shape::new(G_LOAD).when(Hints::KNOWN_BYTES),
        Shape::new(G_ZEXTLOAD).when(Hints::KNOWN_BYTES),
        Shape::new(G_SEXTLOAD).when(Hints::KNOWN_BYTES),
    ],
    combine: known_load,
    instance: instances::accesses,
};

/// A load takes its value from the earlier loads, stores or fills that cover it.
fn known_load(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let load = Transfer::even_if_trapping(helper.function(), root)?;
    let value = match helper.source_of(root) {
        Some(source) => value_from(helper, source, &load),
        None => phi_of(helper, &helper.sources_by_edge(root)?.collect::<SmallVec<[Source; 4]>>(), &load),
    }?;
    helper.replace(load.value, value);
    require(load.operand.trap.is_none() || helper.erase(root))
}

/// What `load` gives, computed from what `source` has read or written.
fn value_from(
    helper: &mut CombinerHelper<'_>,
    Source { inst, position, .. }: Source,
    load: &Transfer,
) -> Option<Reg> {
    let function = helper.function();
    let ty = function.ty(load.value);
    let Some(source) = Transfer::even_if_trapping(function, inst) else {
        require(is_reinterpretable(function, load) && !ty.is_vector())?;
        let filled = fill_pattern(function, inst, load.bits())?;
        let bits = helper.constant(Llt::scalar(load.bits()), filled);
        return Some(from_bits(helper, bits, load));
    };
    if is_same_form(function, &source, load) {
        return Some(frozen_value(helper, &source));
    }
    require(source.operand.range.is_none())?;
    require(is_reinterpretable(function, &source) && is_reinterpretable(function, load))?;
    // Taking a vector apart costs more than loading from it.
    let is_whole = source.bits() == load.bits();
    require(
        is_whole
            || !ty.is_vector() && !source.operand.ty.is_vector()
            || function.constant(source.value).is_some(),
    )?;
    let shift = 8 * in_byte_order(function, position, load.bits() / 8, source.bits() / 8);

    let whole = frozen_value(helper, &source);
    let whole = to_scalar(helper, whole);
    let bits = extract_bits(helper, whole, shift, load.bits());
    Some(from_bits(helper, bits, load))
}

/// A phi of what each predecessor's source holds, if they all hold just what `load` gives.
fn phi_of(helper: &mut CombinerHelper<'_>, sources: &[Source], load: &Transfer) -> Option<Reg> {
    let mut values = Regs::new();
    for (edge, source) in sources.iter().enumerate() {
        let function = helper.function();
        let transfer = Transfer::even_if_trapping(function, source.inst)
            .filter(|source| is_same_form(function, source, load))?;
        require(function.def_opcode(transfer.value) != G_IMPLICIT_DEF)?;
        let earlier = sources[..edge].iter().position(|earlier| earlier == source);
        values.push(earlier.map_or_else(|| frozen_value(helper, &transfer), |earlier| values[earlier]));
    }
    let (block, ty) = (helper.block(), helper.ty(load.value));
    let phi = helper.phi(ty);
    for (edge, value) in values.into_iter().enumerate() {
        let predecessor = helper.function().predecessors(block)[edge];
        helper.add_incoming(phi, value, predecessor);
    }
    Some(phi)
}

/// Whether the register of `source` can stand for that of `load`. A promised range could make it poison.
fn is_same_form(function: &Function, source: &Transfer, load: &Transfer) -> bool {
    (function.ty(source.value), source.operand.ty) == (function.ty(load.value), load.operand.ty)
        && (load.extension == source.extension || load.extension == G_ANYEXT)
        && (source.operand.range.is_none() || source.operand.range == load.operand.range)
}

/// The value that memory holds after `source`. A store freezes poison, and the register must agree with it.
fn frozen_value(helper: &mut CombinerHelper<'_>, source: &Transfer) -> Reg {
    if helper.function().opcode(source.inst) != G_STORE || helper.is_frozen(source.value) {
        return source.value;
    }
    let (at, location) = (helper.insert_point(), helper.location());
    build_at(helper, source.inst);
    let frozen = helper.freeze(source.value);
    helper.set_input(source.inst, 0, frozen);
    helper.set_insert_point(at);
    helper.set_location(location);
    frozen
}

/// Whether the value is a plain run of the bytes in memory, which can be read as another type.
fn is_reinterpretable(function: &Function, transfer: &Transfer) -> bool {
    let ty = function.ty(transfer.value);
    let is_whole = ty.bits() == transfer.bits() && ty.element_bits().is_multiple_of(8);
    // A pointer outside address space 0 may not survive a trip through an integer.
    let is_integral = ty.element().is_scalar() || ty.is_pointer() && ty.address_space() == Some(0);
    transfer.is_scalar(function) || is_whole && is_integral && ty.bits() <= Llt::MAX_SCALAR_BITS
}

fn to_scalar(helper: &mut CombinerHelper<'_>, value: Reg) -> Reg {
    match helper.ty(value) {
        ty if ty.is_pointer() => helper.ptrtoint(ty.as_integer(), value),
        ty if ty.is_vector() => helper.bitcast(Llt::scalar(ty.bits()), value),
        _ => value,
    }
}

/// What `load` gives when memory holds `bits`.
fn from_bits(helper: &mut CombinerHelper<'_>, bits: Reg, load: &Transfer) -> Reg {
    match helper.ty(load.value) {
        ty if ty.is_pointer() => helper.inttoptr(ty, bits),
        ty if ty.is_vector() => helper.bitcast(ty, bits),
        ty => helper.resize(load.extension, ty, bits),
    }
}

/// Any `bits` of what `fill` writes, if that is a constant.
pub(super) fn fill_pattern(function: &Function, fill: Inst, bits: u32) -> Option<Int> {
    let byte = match function.opcode(fill) {
        G_BZERO => 0,
        _ => function.constant(function.inputs(fill)[1])?.byte(0),
    };
    Some(Int::from_le_bytes(bits, [byte; 64].get(..bits as usize / 8)?))
}

const REDUNDANT_STORE: Routine = Routine {
    name: "redundant_store",
    shapes: &[Shape::new(G_STORE).when(Hints::KNOWN_BYTES)],
    combine: redundant_store,
    instance: instances::repeated_stores,
};

/// A store goes if the same value was last loaded from the same bytes, or stored to them.
fn redundant_store(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let (value, source) = (function.inputs(root)[0], helper.source_of(root)?.inst);
    require(match (function.opcode(source), function.inputs(source)) {
        (G_STORE, &[stored, _]) => {
            stored == value
                || function.def_if(stored, G_FREEZE).is_some_and(|freeze| function.inputs(freeze)[0] == value)
        }
        _ => function.def(value) == Some(source),
    })?;
    let (source, store) =
        (Transfer::even_if_trapping(function, source)?, Transfer::even_if_trapping(function, root)?);
    require(source.operand.ty == store.operand.ty && store.bits().is_multiple_of(8))?;
    // Memory that can be read need not be writable.
    require(store.operand.trap.is_none() || function.opcode(source.inst) == G_STORE)?;
    // In C, a store of another type gives the bytes that type, even if it does not change them.
    require(!function.partitions(&store.operand).excludes(function.partitions(&source.operand)))?;
    require(helper.erase(root))
}
