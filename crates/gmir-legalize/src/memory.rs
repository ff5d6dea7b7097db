//! Loads and stores in smaller or plainer pieces.

mod long_vectors;

use crate::artifacts::{extend_in_register, from_integer, join_lanes, split_lanes, to_integer};
use crate::pieces::merge_extended;
use crate::table::{MemoryQuery, Query, Step};
use crate::{Expander, Expansion, Operation, Refusal, Replacement};
use gmir_builder::{Regs, Request};
use gmir_ir::opcodes::*;
use gmir_ir::{ByteOrder, Llt, MemOperand, Opcode, Reg};

/// An address, and what is accessed there.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub(crate) address: Reg,
    pub(crate) access: MemOperand,
}

impl Site {
    fn of(x: &Expander<'_>, op: &Operation) -> Self {
        Self { address: op.inputs[op.inputs.len() - 1], access: x.access(op) }
    }

    fn bits(&self) -> u32 {
        self.access.ty.bits()
    }

    /// The `ty` that lies `offset` bytes in.
    pub(crate) fn at_byte(&self, x: &mut Expander<'_>, offset: u32, ty: Llt) -> Self {
        Self { address: x.offset_address(self.address, offset), access: self.access.part(offset.into(), ty) }
    }

    /// Where `count` bits of the value are kept, from bit `offset` on. Both are multiples of eight.
    fn of_bits(&self, x: &mut Expander<'_>, offset: u32, count: u32) -> Self {
        let start = match x.function().data_model().byte_order {
            ByteOrder::Little => offset,
            ByteOrder::Big => self.bits() - offset - count,
        };
        self.at_byte(x, start / 8, Llt::scalar(count))
    }

    fn require_divisible(&self) -> Result<(), Refusal> {
        self.access.ordering.map_or(Ok(()), |_| Err(Refusal::Because("an atomic access cannot be split")))
    }

    /// The width of the lower of two pieces, if the access is of an odd size or is not naturally aligned.
    fn lower_piece(&self) -> Option<u32> {
        let is_natural =
            self.bits().is_power_of_two() && self.access.align() >= self.access.ty.bytes().into();
        (!is_natural).then(|| self.bits().next_power_of_two() / 2)
    }

    /// The width of half of the access, if that is whole bytes.
    fn half(&self) -> Option<u32> {
        self.bits().is_multiple_of(16).then(|| self.bits() / 2)
    }

    /// Whether the machine can do `opcode` here, with a register of type `ty`.
    pub(crate) fn allows(&self, x: &Expander<'_>, opcode: Opcode, ty: Llt) -> bool {
        self.step(x, opcode, ty) == Step::Legal
    }

    fn step(&self, x: &Expander<'_>, opcode: Opcode, ty: Llt) -> Step {
        x.table()
            .step(&Query::new(opcode, [ty, x.ty(self.address)]).with_access(MemoryQuery::from(&self.access)))
    }

    /// Loads a `ty`, by `opcode` if there is room to extend into.
    pub(crate) fn load(&self, x: &mut Expander<'_>, opcode: Opcode, ty: Llt) -> Reg {
        let opcode = if self.bits() < ty.bits() { opcode } else { G_LOAD };
        x.build(Request::new(opcode, &[ty], &[self.address]).accesses(&[self.access]))[0]
    }

    pub(crate) fn store(&self, x: &mut Expander<'_>, value: Reg) {
        x.store(value, self.address, self.access);
    }
}

fn extension_of(load: Opcode) -> Opcode {
    match load {
        G_ZEXTLOAD => G_ZEXT,
        G_SEXTLOAD => G_SEXT,
        _ => G_ANYEXT,
    }
}

pub(crate) fn narrow_load(x: &mut Expander<'_>, op: &Operation, part: Llt) -> Expansion {
    let site = Site::of(x, op);
    let Some(pieces) = pieces(x, &site, part)? else { return lower_load(x, op) };
    let parts = pieces.iter().map(|piece| piece.load(x, op.opcode, part)).collect();
    Ok(merge_extended(x, extension_of(op.opcode), op.ty(), parts).into())
}

pub(crate) fn narrow_store(x: &mut Expander<'_>, op: &Operation, part: Llt) -> Expansion {
    let site = Site::of(x, op);
    let Some(pieces) = pieces(x, &site, part)? else { return lower_store(x, op) };
    for (piece, value) in pieces.iter().zip(x.unmerge_values(part, op.inputs[0])) {
        piece.store(x, value);
    }
    Ok(Replacement::nothing())
}

type Sites = smallvec::SmallVec<[Site; 4]>;

/// The site of each `part` that memory holds some of, unless the access must first be rounded to bytes.
fn pieces(x: &mut Expander<'_>, site: &Site, part: Llt) -> Result<Option<Sites>, Refusal> {
    if !part.bits().is_multiple_of(8) {
        return x.inapplicable();
    }
    if !site.bits().is_multiple_of(8) {
        return Ok(None);
    }
    if site.bits() > part.bits() {
        site.require_divisible()?;
    }
    let offsets = (0..site.bits()).step_by(part.bits() as usize);
    Ok(Some(offsets.map(|offset| site.of_bits(x, offset, part.bits().min(site.bits() - offset))).collect()))
}

/// Takes one step toward a plain load: of whole bytes, naturally sized and aligned, and not extending.
///
/// One that is plain already has a size that the machine lacks, and is halved. So is such a store.
pub(crate) fn lower_load(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (site, extension, ty) = (Site::of(x, op), extension_of(op.opcode), op.ty().as_integer());
    let in_memory = site.access.ty.as_integer();
    let is_extending = site.bits() < ty.bits();
    let value = if long_vectors::is_long(&site, ty) {
        long_vectors::load(x, &site, ty)?
    } else if ty.is_vector() {
        if !is_extending || in_memory.lanes() != ty.lanes() {
            return x.inapplicable();
        }
        let value = site.load(x, G_LOAD, in_memory);
        x.resize(extension, ty, value)
    } else if !site.bits().is_multiple_of(8) {
        let bytes = Llt::scalar(site.bits().next_multiple_of(8));
        let holder = if ty.bits() > bytes.bits() { ty } else { bytes };
        let loaded = site.at_byte(x, 0, bytes).load(x, G_LOAD, holder);
        let value = x.anyext_or_trunc(ty, loaded);
        if is_extending { extend_in_register(x, extension, value, site.bits()) } else { value }
    } else if is_extending && site.allows(x, G_LOAD, in_memory) && in_memory.is_scalar() {
        let value = site.load(x, G_LOAD, in_memory);
        x.resize(extension, ty, value)
    } else if let Some(bits) = site.lower_piece().or_else(|| site.half().filter(|_| op.opcode == G_LOAD)) {
        site.require_divisible()?;
        let low = site.of_bits(x, 0, bits).load(x, G_ZEXTLOAD, ty);
        let high = site.of_bits(x, bits, site.bits() - bits).load(x, op.opcode, ty);
        let high = x.shl(high, bits);
        x.or(low, high)
    } else if op.opcode != G_LOAD {
        let value = site.load(x, G_LOAD, ty);
        extend_in_register(x, extension, value, site.bits())
    } else {
        return x.inapplicable();
    };
    Ok(from_integer(x, op.ty(), value).into())
}

/// Takes one step toward a plain store: of whole bytes, naturally sized and aligned, and not truncating.
pub(crate) fn lower_store(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (site, value) = (Site::of(x, op), to_integer(x, op.inputs[0]));
    let (ty, in_memory) = (x.ty(value), site.access.ty.as_integer());
    let is_truncating = site.bits() < ty.bits();
    let can_truncate = || is_truncating && site.step(x, G_STORE, in_memory) != Step::WidenScalar(0, ty);
    let lower_piece = site.lower_piece().or_else(|| site.half().filter(|_| !can_truncate()));
    if long_vectors::is_long(&site, ty) {
        long_vectors::store(x, &site, value)?;
    } else if !ty.is_vector() && !site.bits().is_multiple_of(8) {
        let bytes = Llt::scalar(site.bits().next_multiple_of(8));
        // The padding is zero even if the value is poison.
        let frozen = x.freeze(value);
        let resized = x.extend_to(G_ANYEXT, ty.bits().max(bytes.bits()), frozen);
        let padded = extend_in_register(x, G_ZEXT, resized, site.bits());
        site.at_byte(x, 0, bytes).store(x, padded);
    } else if let Some(bits) = lower_piece.filter(|_| !ty.is_vector()) {
        site.require_divisible()?;
        site.of_bits(x, 0, bits).store(x, value);
        let high = x.lshr(value, bits);
        site.of_bits(x, bits, site.bits() - bits).store(x, high);
    } else if is_truncating && in_memory.lanes() == ty.lanes() {
        let truncated = x.trunc(in_memory, value);
        site.store(x, truncated);
    } else {
        return x.inapplicable();
    }
    Ok(Replacement::nothing())
}

/// Loads or stores a vector in pieces of `lanes` lanes, and one of what is left.
pub(crate) fn split_vector(x: &mut Expander<'_>, op: &Operation, lanes: u32) -> Expansion {
    let (site, ty) = (Site::of(x, op), op.ty());
    if !ty.element_bits().is_multiple_of(8) || site.bits() != ty.bits() {
        return x.inapplicable();
    }
    site.require_divisible()?;
    let piece_at = |first: u32| {
        site.at_byte(x, first * ty.element().bytes(), ty.with_lanes(lanes.min(ty.lanes() - first)))
    };
    let pieces: Sites = (0..ty.lanes()).step_by(lanes as usize).map(piece_at).collect();
    if op.opcode == G_LOAD {
        let loaded: Regs = pieces.iter().map(|piece| piece.load(x, G_LOAD, piece.access.ty)).collect();
        return Ok(join_lanes(x, ty, &loaded).into());
    }
    for (piece, value) in pieces.iter().zip(split_lanes(x, op.inputs[0], lanes)) {
        piece.store(x, value);
    }
    Ok(Replacement::nothing())
}
