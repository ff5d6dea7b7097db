//! Compound memory operations, as plain loads and stores.

use crate::memory::Site;
use crate::{Expander, Expansion, Operation, Refusal, Replacement};
use gmir_builder::Regs;
use gmir_ir::llt::S8;
use gmir_ir::opcodes::*;
use gmir_ir::{Int, Llt, MemFlags, Reg};
use smallvec::SmallVec;

/// The most bytes that are copied or filled without a call.
const MAX_INLINE_BYTES: u32 = 1 << 16;

pub(super) fn indexed(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (base, offset) = (op.inputs[op.inputs.len() - 2], op.inputs[op.inputs.len() - 1]);
    let moved = x.ptr_add(base, offset);
    let site = Site { address: if op.attr.imm() == 0 { base } else { moved }, access: x.access(op) };
    let load = match op.opcode {
        G_INDEXED_STORE => {
            site.store(x, op.inputs[0]);
            return Ok(moved.into());
        }
        G_INDEXED_ZEXTLOAD => G_ZEXTLOAD,
        G_INDEXED_SEXTLOAD => G_SEXTLOAD,
        _ => G_LOAD,
    };
    Ok((site.load(x, load, op.ty()), moved).into())
}

/// The range that input `position` of `op` points to. The store comes first, as does its address.
fn range(x: &Expander<'_>, op: &Operation, position: usize) -> Site {
    let mut access = x.function().memory_operands(op.inst)[position];
    access.flags -= MemFlags::LOAD | MemFlags::STORE;
    access.flags |= if position == 0 { MemFlags::STORE } else { MemFlags::LOAD };
    Site { address: op.inputs[position], access }
}

/// The offset and type of each access that covers the size of `op`: the widest that every range allows.
fn chunks(
    x: &Expander<'_>,
    op: &Operation,
    ranges: &[Site],
    max_bytes: u32,
) -> Result<SmallVec<[(u32, Llt); 8]>, Refusal> {
    let size =
        x.function().constant(op.inputs[2]).map(Int::saturating_u32).filter(|&size| size <= MAX_INLINE_BYTES);
    let size =
        size.ok_or(Refusal::Because("only a constant size of up to 64 KiB can be done without a call"))?;
    let mut chunks = SmallVec::new();
    let mut offset = 0;
    while offset < size {
        let is_allowed = |ty: &Llt| {
            let allows = |range: &Site| {
                Site { access: range.access.part(offset.into(), *ty), ..*range }.allows(x, G_STORE, *ty)
            };
            ranges.iter().all(allows)
        };
        let widest = (size - offset).min(max_bytes).ilog2();
        let ty = (1..=widest).rev().map(|power| Llt::scalar(8 << power)).find(is_allowed).unwrap_or(S8);
        chunks.push((offset, ty));
        offset += ty.bytes();
    }
    Ok(chunks)
}

/// Ranges that may overlap are read in full before any byte is written.
pub(super) fn copy(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let [to, from] = [0, 1].map(|position| range(x, op, position));
    let widest = if x.function().settings().avoids_float_registers { x.ty(to.address).bytes() } else { 16 };
    let chunks = chunks(x, op, &[to, from], widest)?;
    let batch = if op.opcode == G_MEMMOVE { chunks.len().max(1) } else { 1 };
    for batch in chunks.chunks(batch) {
        let values: Regs =
            batch.iter().map(|&(offset, ty)| from.at_byte(x, offset, ty).load(x, G_LOAD, ty)).collect();
        for (&(offset, ty), value) in batch.iter().zip(values) {
            to.at_byte(x, offset, ty).store(x, value);
        }
    }
    Ok(Replacement::nothing())
}

pub(super) fn fill(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let to = range(x, op, 0);
    let chunks = chunks(x, op, &[to], x.ty(to.address).bytes().min(8))?;
    let Some(word) = chunks.iter().map(|chunk| chunk.1).max() else { return Ok(Replacement::nothing()) };
    let pattern = repeat_byte(x, word, op.inputs[1]);
    for (offset, ty) in chunks {
        let value = x.anyext_or_trunc(ty, pattern);
        to.at_byte(x, offset, ty).store(x, value);
    }
    Ok(Replacement::nothing())
}

fn repeat_byte(x: &mut Expander<'_>, word: Llt, byte: Reg) -> Reg {
    let repeated = |byte: u8| Int::from_le_bytes(word.bits(), &[byte; 8][..word.bytes() as usize]);
    if let Some(known) = x.function().constant(byte).map(|byte| byte.byte(0)) {
        return x.constant(word, repeated(known));
    }
    // Every byte gets the same value, even if that is poison.
    let byte = x.freeze(byte);
    let byte = x.zext_or_trunc(S8, byte);
    let extended = x.zext_or_trunc(word, byte);
    if word == S8 { extended } else { x.mul(extended, repeated(1)) }
}

pub(super) fn clear(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let ([to, size], access) = (op.inputs(), x.access(op));
    x.memset(to, 0, size, op.attr.imm(), access);
    Ok(Replacement::nothing())
}
