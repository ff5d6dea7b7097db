//! Copies and fills of a small constant size become loads and stores.

use super::add_offset;
use super::forwarding::fill_pattern;
use super::instances;
use crate::routine::{Routine, require};
use gmir_combine::{Access, CombinerHelper, Filter, RuleSet, Shape};
use gmir_ir::opcodes::*;
use gmir_ir::{Goal, Inst, Int, Llt, MemOperand, Reg};
use smallvec::SmallVec;

pub(super) fn rules() -> RuleSet {
    RuleSet::new().with(INLINE_COPY).with(INLINE_FILL)
}

const INLINE_COPY: Routine = Routine {
    name: "inline_copy",
    shapes: &[
        Shape::new(G_MEMCPY).input(2, Filter::Constant),
        Shape::new(G_MEMCPY_INLINE).input(2, Filter::Constant),
        Shape::new(G_MEMMOVE).input(2, Filter::Constant),
    ],
    combine: inline_copy,
    instance: instances::copy,
};

/// All the loads come first, so the two ranges may overlap.
fn inline_copy(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let size = Access::written_by(function, root)?.size;
    let (&[to, from, _], &[store, load]) = (function.inputs(root), function.memory_operands(root)) else {
        return None;
    };
    let chunks = cover(helper, size, store.align().min(load.align()), widest_access(helper))?;
    let mut values = SmallVec::<[Reg; 8]>::new();
    for &(offset, ty) in &chunks {
        let pointer = add_offset(helper, from, offset);
        values.push(helper.load(ty, pointer, chunk_operand(load, offset, ty)));
    }
    for (&(offset, ty), value) in chunks.iter().zip(values) {
        let pointer = add_offset(helper, to, offset);
        helper.store(value, pointer, chunk_operand(store, offset, ty));
    }
    require(helper.erase(root))
}

const INLINE_FILL: Routine = Routine {
    name: "inline_fill",
    shapes: &[
        Shape::new(G_MEMSET).input(2, Filter::Constant),
        Shape::new(G_BZERO).input(1, Filter::Constant),
    ],
    combine: inline_fill,
    instance: instances::fill,
};

/// A constant fill of more words than this uses the widest access.
const MAX_WORDS: u32 = 4;

fn inline_fill(helper: &mut CombinerHelper<'_>, root: Inst) -> Option<()> {
    let function = helper.function();
    let size = Access::written_by(function, root)?.size;
    let (to, store) = (function.inputs(root)[0], function.memory_operands(root)[0]);
    let (word, pattern) = (Llt::scalar(64), fill_pattern(function, root, 64));
    // A vector has to be filled first, which pays only for a constant and many bytes.
    let is_long = pattern.is_some() && size > MAX_WORDS * word.bytes();
    let chunks = cover(helper, size, store.align(), if is_long { widest_access(helper) } else { word })?;
    let Some(&(_, widest)) = chunks.first() else { return require(helper.erase(root)) };

    let repeated = pattern.is_none().then(|| repeat_byte(helper, helper.function().inputs(root)[1], widest));
    for (offset, ty) in chunks {
        let value = match &pattern {
            Some(pattern) => helper.constant(ty, pattern.concat(pattern).zext_or_trunc(ty.element_bits())),
            None => helper.anyext_or_trunc(ty, repeated?),
        };
        let pointer = add_offset(helper, to, offset);
        helper.store(value, pointer, chunk_operand(store, offset, ty));
    }
    require(helper.erase(root))
}

fn widest_access(helper: &CombinerHelper<'_>) -> Llt {
    let (function, widest) = (helper.function(), helper.profitability().widest_access());
    let word = function.data_model().pointer().as_integer();
    if function.settings().avoids_float_registers && widest.bits() > word.bits() { word } else { widest }
}

/// A `ty` that has the low byte of `value` in each of its own.
fn repeat_byte(helper: &mut CombinerHelper<'_>, value: Reg, ty: Llt) -> Reg {
    let value = if helper.is_frozen(value) { value } else { helper.freeze(value) };
    let byte = helper.zext_or_trunc(Llt::scalar(8), value);
    let extended = helper.zext_or_trunc(ty, byte);
    helper.mul(extended, Int::from_u128(64, 0x0101_0101_0101_0101).zext_or_trunc(ty.bits()))
}

/// What LLVM says of the types in a whole copy does not describe its parts.
fn chunk_operand(whole: MemOperand, offset: i64, ty: Llt) -> MemOperand {
    let mut operand = whole.part(offset, ty);
    operand.alias_metadata = None;
    operand
}

/// More stores than this take more room than a call.
const MAX_SMALL_ACCESSES: usize = 2;

/// The offsets and types of a few fast accesses that cover `size` bytes, widest first. The last may overlap.
fn cover(
    helper: &CombinerHelper<'_>,
    size: u32,
    align: u64,
    widest: Llt,
) -> Option<SmallVec<[(i64, Llt); 8]>> {
    let target = helper.profitability();
    let fast_type = |offset: u32, bytes: u32| {
        let ty = if bytes == widest.bytes() { widest } else { Llt::scalar(8 * bytes) };
        let align = MemOperand::load(ty).aligned(align).part(offset.into(), ty).align();
        target.is_fast_access(ty, align).then_some((offset.into(), ty))
    };
    let settings = helper.function().settings();
    let most = if settings.goal == Goal::Size && !settings.avoids_builtins {
        MAX_SMALL_ACCESSES
    } else {
        usize::MAX
    };
    let mut chunks = SmallVec::new();
    let (mut covered, mut bytes) = (0, widest.bytes());
    while covered < size {
        require(chunks.len() < target.max_inline_accesses().min(most))?;
        let left = size - covered;
        if covered > 0
            && left < bytes
            && let Some(last) = fast_type(size - left.next_power_of_two(), left.next_power_of_two())
        {
            chunks.push(last);
            break;
        }
        bytes = bytes.min(1 << left.ilog2());
        match fast_type(covered, bytes) {
            Some(chunk) => {
                chunks.push(chunk);
                covered += bytes;
            }
            None if bytes == 1 => return None,
            None => bytes /= 2,
        }
    }
    Some(chunks)
}
