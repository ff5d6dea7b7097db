//! The module's byte order and pointer widths.

use alloc::vec::Vec;
use gmir_ir::{ByteOrder, DataModel};
use target_lexicon::{Endianness, Triple};

/// What `target datalayout` says, or failing that the triple, as far as types depend on it.
#[derive(Clone, Debug, Default)]
pub(super) struct DataLayout {
    byte_order: Option<ByteOrder>,
    /// Each address space that has a stated width, with that width.
    pointer_bits: Vec<(u32, u32)>,
}

impl DataLayout {
    pub(super) fn parse(text: &str) -> Self {
        let is_big = text.split('-').any(|part| part == "E");
        let stated = text.split('-').filter_map(|part| {
            let mut fields = part.strip_prefix('p')?.split(':');
            let space = fields.next()?.trim_start_matches(char::is_alphabetic);
            Some((
                if space.is_empty() { 0 } else { space.parse().ok()? },
                fields.next()?.parse::<u32>().ok()?,
            ))
        });
        // LLVM's default, for a layout that does not name address space 0.
        let mut pointer_bits: Vec<_> = stated.chain([(0, 64)]).collect();
        pointer_bits.sort_by_key(|&(space, _)| space);
        pointer_bits.dedup_by_key(|&mut (space, _)| space);
        Self { byte_order: Some(if is_big { ByteOrder::Big } else { ByteOrder::Little }), pointer_bits }
    }

    pub(super) fn of_triple(triple: &str) -> Option<Self> {
        let triple: Triple = triple.parse().ok()?;
        let byte_order = triple.endianness().ok().map(|order| match order {
            Endianness::Little => ByteOrder::Little,
            Endianness::Big => ByteOrder::Big,
        });
        let pointer_bits = triple.pointer_width().map(|width| (0, width.bits().into())).into_iter().collect();
        Some(Self { byte_order, pointer_bits })
    }

    pub(super) fn pointer_bits(&self, address_space: u32) -> Option<u32> {
        let index = self.pointer_bits.binary_search_by_key(&address_space, |&(space, _)| space).ok()?;
        Some(self.pointer_bits[index].1)
    }

    pub(super) fn data_model(&self, fallback: DataModel) -> DataModel {
        fallback
            .with_byte_order(self.byte_order.unwrap_or(fallback.byte_order))
            .with_pointer_bits(self.pointer_bits(0).unwrap_or(fallback.pointer_bits))
    }
}
