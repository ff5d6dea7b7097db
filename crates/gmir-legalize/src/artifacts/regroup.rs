//! Cutting a row of values into pieces of another size. The first value always holds the lowest bits or lanes.

use gmir_builder::{MachineIRBuilder, Regs};
use gmir_ir::{Llt, Reg};
use smallvec::smallvec;

type Builder<'f> = MachineIRBuilder<'f>;

/// The bits of `value`, with any pointers as scalars.
pub(crate) fn to_integer(b: &mut Builder<'_>, value: Reg) -> Reg {
    let ty = b.ty(value);
    if ty.element().is_pointer() { b.ptrtoint(ty.as_integer(), value) } else { value }
}

/// The inverse of [`to_integer`].
pub(crate) fn from_integer(b: &mut Builder<'_>, ty: Llt, value: Reg) -> Reg {
    if ty.element().is_pointer() { b.inttoptr(ty, value) } else { value }
}

/// The bits from `offset` on of a row of equal scalars, as a `ty`. Beyond the row they are zero.
pub(super) fn bit_field(b: &mut Builder<'_>, parts: &[Reg], offset: u32, ty: Llt) -> Reg {
    let part = b.ty(parts[0]);
    let count = (ty.bits() / part.bits()) as usize;
    if count < 2 || !offset.is_multiple_of(part.bits()) || !ty.bits().is_multiple_of(part.bits()) {
        return shift_together(b, parts, offset, ty);
    }
    let mut field: Regs = parts.iter().copied().skip((offset / part.bits()) as usize).take(count).collect();
    if field.len() < count {
        field.resize(count, b.constant(part, 0));
    }
    b.merge_values(ty, field)
}

/// [`bit_field`], by shifts and ors alone.
pub(crate) fn shift_together(b: &mut Builder<'_>, parts: &[Reg], offset: u32, ty: Llt) -> Reg {
    let width = b.ty(parts[0]).bits();
    let (first, skipped) = ((offset / width) as usize, offset % width);
    let lowest = if skipped == 0 { parts[first] } else { b.lshr(parts[first], skipped) };
    let mut field = b.zext_or_trunc(ty, lowest);
    for (&part, position) in
        parts[first + 1..].iter().zip((width - skipped..ty.bits()).step_by(width as usize))
    {
        let resized = b.zext_or_trunc(ty, part);
        let shifted = b.shl(resized, position);
        field = b.or(field, shifted);
    }
    field
}

/// Cuts a row of equal scalars or pointers into as many whole `piece`s as it holds.
pub(crate) fn regroup_bits(b: &mut Builder<'_>, parts: &[Reg], piece: Llt) -> Regs {
    let part = b.ty(parts[0]);
    if part == piece {
        return parts.into();
    }
    let (parts, scalar) =
        (parts.iter().map(|&part| to_integer(b, part)).collect::<Regs>(), piece.as_integer());
    let pieces: Regs = if part.bits() > piece.bits() && part.bits().is_multiple_of(piece.bits()) {
        parts.into_iter().flat_map(|part| b.unmerge_values(scalar, part)).collect()
    } else {
        let count = part.bits() * parts.len() as u32 / piece.bits();
        (0..count).map(|index| bit_field(b, &parts, index * piece.bits(), scalar)).collect()
    };
    pieces.into_iter().map(|bits| from_integer(b, piece, bits)).collect()
}

/// Cuts a row of equal vectors or lanes into `piece`s of the same element, which must fill it exactly.
pub(super) fn regroup_lanes(b: &mut Builder<'_>, parts: &[Reg], piece: Llt) -> Regs {
    let (lanes, wanted) = (b.ty(parts[0]).lanes(), piece.lanes());
    if lanes.is_multiple_of(wanted) {
        return parts.iter().flat_map(|&part| split_lanes(b, part, wanted)).collect();
    }
    let unit = if wanted.is_multiple_of(lanes) { lanes } else { 1 };
    let units: Regs = parts.iter().flat_map(|&part| split_lanes(b, part, unit)).collect();
    units.chunks((wanted / unit) as usize).map(|group| join_lanes(b, piece, group)).collect()
}

/// Cuts `vector` into pieces of `lanes` lanes. The last has what is left.
pub(crate) fn split_lanes(b: &mut Builder<'_>, vector: Reg, lanes: u32) -> Regs {
    let ty = b.ty(vector);
    if ty.lanes() <= lanes {
        smallvec![vector]
    } else if ty.lanes().is_multiple_of(lanes) {
        b.unmerge_values(ty.with_lanes(lanes), vector)
    } else {
        let all = b.unmerge_values(ty.element(), vector);
        all.chunks(lanes as usize)
            .map(|group| join_lanes(b, ty.with_lanes(group.len() as u32), group))
            .collect()
    }
}

/// Joins vectors and single lanes into a `ty`.
pub(crate) fn join_lanes(b: &mut Builder<'_>, ty: Llt, pieces: &[Reg]) -> Reg {
    let first = b.ty(pieces[0]);
    if first == ty {
        pieces[0]
    } else if first.is_vector() && pieces.iter().all(|&piece| b.ty(piece) == first) {
        b.concat_vectors(ty, pieces)
    } else {
        let lanes: Regs = pieces.iter().flat_map(|&piece| split_lanes(b, piece, 1)).collect();
        b.build_vector(ty, lanes)
    }
}
