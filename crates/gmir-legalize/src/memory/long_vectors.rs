//! Loads and stores of a vector that is wider than any scalar, and so cannot be accessed as one.
//!
//! Its bits are moved in chunks of about a lane's size, since a lane need not start at a byte.

use super::Site;
use crate::artifacts::{join_lanes, shift_together, split_lanes};
use crate::{Expander, Refusal};
use alloc::vec::Vec;
use gmir_builder::Regs;
use gmir_ir::opcodes::G_ZEXTLOAD;
use gmir_ir::{ByteOrder, Llt, Reg};

pub(super) fn is_long(site: &Site, ty: Llt) -> bool {
    ty.bits() > Llt::MAX_SCALAR_BITS && site.bits() == ty.bits()
}

/// The type of a chunk, and the first bit and the site of each. The last may be short.
fn chunks(x: &mut Expander<'_>, site: &Site, ty: Llt) -> Result<(Llt, Vec<(u32, Site)>), Refusal> {
    site.require_divisible()?;
    let (size, total) = (ty.element_bits().next_multiple_of(8), ty.bits().next_multiple_of(8));
    let chunk = |offset: u32| {
        let count = size.min(total - offset);
        let start = if is_big_endian(x) { total - offset - count } else { offset };
        (offset, site.at_byte(x, start / 8, Llt::scalar(count)))
    };
    Ok((Llt::scalar(size), (0..total).step_by(size as usize).map(chunk).collect()))
}

fn is_big_endian(x: &Expander<'_>) -> bool {
    x.function().data_model().byte_order == ByteOrder::Big
}

pub(super) fn load(x: &mut Expander<'_>, site: &Site, ty: Llt) -> Result<Reg, Refusal> {
    let (chunk, sites) = chunks(x, site, ty)?;
    let loaded: Regs = sites.iter().map(|(_, site)| site.load(x, G_ZEXTLOAD, chunk)).collect();
    let offsets = (0..ty.bits()).step_by(ty.element_bits() as usize);
    let mut lanes: Regs = offsets.map(|offset| shift_together(x, &loaded, offset, ty.element())).collect();
    if is_big_endian(x) {
        lanes.reverse();
    }
    Ok(join_lanes(x, ty, &lanes))
}

pub(super) fn store(x: &mut Expander<'_>, site: &Site, value: Reg) -> Result<(), Refusal> {
    let ty = x.ty(value);
    let (chunk, sites) = chunks(x, site, ty)?;
    let mut lanes = split_lanes(x, value, 1);
    if chunk != ty.element() {
        // Poison in one lane would spread to the neighbour that shares its chunk.
        lanes.iter_mut().for_each(|lane| *lane = x.freeze(*lane));
    }
    if is_big_endian(x) {
        lanes.reverse();
    }
    for (offset, site) in sites {
        let bits = shift_together(x, &lanes, offset, chunk);
        site.store(x, bits);
    }
    Ok(())
}
