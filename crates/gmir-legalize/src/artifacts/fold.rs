//! Folding an unpacking artifact with the packing that defines its input.
//!
//! A fold looks at one definition. What it builds may fold again, when the driver visits it.

use super::pin_undefs;
use super::regroup::{bit_field, regroup_bits, regroup_lanes, to_integer};
use crate::LegalityTable;
use crate::expander::define_unchecked;
use gmir_builder::{MachineIRBuilder, Regs, to_regs};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Flags, Function, Inst, Int, Llt, Opcode, Reg};
use smallvec::smallvec;

type Builder<'f> = MachineIRBuilder<'f>;

/// An instruction that unpacks or copies `source`, into `count` results of type `ty`.
#[derive(Clone, Copy)]
pub(crate) struct Artifact {
    pub(crate) opcode: Opcode,
    pub(crate) flags: Flags,
    pub(crate) ty: Llt,
    pub(crate) count: usize,
    pub(crate) source: Reg,
}

impl Artifact {
    /// Its results, if they can be had without its source.
    #[inline]
    pub(crate) fn fold(self, b: &mut Builder<'_>, table: &LegalityTable) -> Option<Regs> {
        let Self { opcode, flags, ty, count, source } = self;
        let def = b.function().def(source)?;
        if b.function().opcode(def) == G_IMPLICIT_DEF {
            return Some(smallvec![b.constant(ty, 0); count]);
        }
        let value = match opcode {
            _ if super::copies(opcode) => source,
            G_UNMERGE_VALUES => return unmerge(b, table, ty, source, def),
            G_TRUNC => truncate(b, table, ty, flags, source, def)?,
            _ => extend(b, table, opcode, ty, source, def)?,
        };
        Some(to_regs(&[value]))
    }
}

/// The input of a truncation, made safe to use again.
#[inline]
fn untruncated(b: &mut Builder<'_>, truncation: Inst) -> Reg {
    pin_undefs(b, truncation);
    b.function().inputs(truncation)[0]
}

/// The inputs of a packing artifact, made safe to use again.
fn contents(b: &mut Builder<'_>, packing: Inst) -> Regs {
    pin_undefs(b, packing);
    Regs::from_slice(b.function().inputs(packing))
}

/// The parts of a merge, as scalars.
fn scalar_contents(b: &mut Builder<'_>, merge: Inst) -> Regs {
    contents(b, merge).into_iter().map(|part| to_integer(b, part)).collect()
}

/// The value of a constant, even one that has been widened.
#[inline]
fn constant(function: &Function, value: Reg) -> Option<Int> {
    let wide = function.def_if(value, G_TRUNC).map_or(value, |trunc| function.inputs(trunc)[0]);
    Some(function.constant(wide)?.zext_or_trunc(function.ty(value).element_bits()))
}

fn build_constant(b: &mut Builder<'_>, ty: Llt, value: &Int) -> Reg {
    let attr = Attr::Int(b.function_mut().intern_constant(value));
    let lane = define_unchecked(b, G_CONSTANT, Flags::empty(), attr, ty.element(), &[]);
    if ty.is_vector() { b.splat(ty, lane) } else { lane }
}

/// Gives the bits of `value` above the lowest `bits` the contents that `extension` would.
pub(crate) fn extend_in_register(b: &mut Builder<'_>, extension: Opcode, value: Reg, bits: u32) -> Reg {
    let ty = b.ty(value);
    match extension {
        G_ZEXT => {
            let mask = build_constant(b, ty, &Int::low_bits(ty.element_bits(), bits));
            define_unchecked(b, G_AND, Flags::empty(), Attr::None, ty, &[value, mask])
        }
        G_SEXT => b.sext_inreg(value, bits),
        _ => value,
    }
}

fn lane_by_lane(b: &mut Builder<'_>, opcode: Opcode, ty: Llt, vector: Inst) -> Reg {
    let lanes: Regs =
        contents(b, vector).into_iter().map(|lane| b.resize(opcode, ty.element(), lane)).collect();
    b.build_vector(ty, lanes)
}

fn extend(
    b: &mut Builder<'_>,
    table: &LegalityTable,
    opcode: Opcode,
    ty: Llt,
    source: Reg,
    def: Inst,
) -> Option<Reg> {
    let bits = b.ty(source).element_bits();
    if let Some(value) = constant(b.function(), source) {
        // Small negative numbers are cheaper than their unsigned twins, but true is cheapest as one.
        let is_signed = opcode == G_SEXT || opcode == G_ANYEXT && bits > 1;
        let width = ty.element_bits();
        let value = if is_signed { value.sext_or_trunc(width) } else { value.zext_or_trunc(width) };
        return Some(build_constant(b, ty, &value));
    }
    match b.function().opcode(def) {
        G_TRUNC => {
            let (wide, flags) = (untruncated(b, def), b.function()[def].flags());
            let is_extended = match opcode {
                G_ZEXT => flags.contains(Flags::NUW),
                G_SEXT => flags.contains(Flags::NSW),
                _ => true,
            };
            if is_extended {
                return Some(b.resize(opcode, ty, wide));
            }
            let resized = b.anyext_or_trunc(ty, wide);
            Some(extend_in_register(b, opcode, resized, bits))
        }
        G_MERGE_VALUES => {
            let parts = scalar_contents(b, def);
            let value = bit_field(b, &parts, 0, ty);
            Some(if opcode == G_SEXT { b.sext_inreg(value, bits) } else { value })
        }
        G_BUILD_VECTOR if !table.has_register_for(b.ty(source)) => Some(lane_by_lane(b, opcode, ty, def)),
        _ => None,
    }
}

fn truncate(
    b: &mut Builder<'_>,
    table: &LegalityTable,
    ty: Llt,
    flags: Flags,
    source: Reg,
    def: Inst,
) -> Option<Reg> {
    match b.function().opcode(def) {
        // An illegal constant is itself widened to a truncation.
        G_CONSTANT if table.is_legal_at(G_CONSTANT, ty) => {
            let value = b.function().constant(source)?.zext_or_trunc(ty.bits());
            Some(build_constant(b, ty, &value))
        }
        // A machine may need several steps to truncate a vector.
        G_TRUNC if ty.is_scalar() || !table.has_register_for(b.ty(source)) => {
            let (wide, flags) = (untruncated(b, def), flags & b.function()[def].flags());
            Some(b.flags(flags).trunc(ty, wide))
        }
        G_MERGE_VALUES => {
            let part = b.ty(b.function().inputs(def)[0]).bits();
            (ty.bits() < part || ty.bits().is_multiple_of(part)).then(|| {
                let parts = scalar_contents(b, def);
                bit_field(b, &parts, 0, ty)
            })
        }
        G_BUILD_VECTOR if !table.has_register_for(b.ty(source)) => Some(lane_by_lane(b, G_TRUNC, ty, def)),
        _ => None,
    }
}

fn unmerge(b: &mut Builder<'_>, table: &LegalityTable, piece: Llt, source: Reg, def: Inst) -> Option<Regs> {
    let whole = b.ty(source);
    let offsets = (0..whole.bits()).step_by(piece.bits() as usize);
    if !whole.is_vector()
        && let Some(value) = constant(b.function(), source)
    {
        return Some(offsets.map(|offset| b.constant(piece, value.extract(offset, piece.bits()))).collect());
    }
    let keeps_lanes = whole.is_vector() && whole.element() == piece.element();
    match b.function().opcode(def) {
        G_MERGE_VALUES => {
            let parts = contents(b, def);
            Some(regroup_bits(b, &parts, piece))
        }
        G_BUILD_VECTOR | G_CONCAT_VECTORS if keeps_lanes => {
            let parts = contents(b, def);
            Some(regroup_lanes(b, &parts, piece))
        }
        G_TRUNC if table.has_register_for(whole) => None,
        G_TRUNC if keeps_lanes => {
            let (wide, flags) = (untruncated(b, def), b.function()[def].flags());
            let pieces = b.unmerge_values(b.ty(wide).with_lanes(piece.lanes()), wide);
            Some(pieces.into_iter().map(|wide| b.flags(flags).trunc(piece, wide)).collect())
        }
        G_TRUNC if whole.is_scalar() => {
            let wide = untruncated(b, def);
            let mut pieces = regroup_bits(b, &[wide], piece);
            pieces.truncate(offsets.len());
            Some(pieces)
        }
        _ => None,
    }
}
