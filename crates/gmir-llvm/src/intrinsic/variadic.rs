//! Where `va_start` points.

use alloc::vec::Vec;
use gmir_ir::{Function, StackSlot, StackSlotKind};

/// The fixed stack object that RISC-V's `varArgsFrameIndex` names.
///
/// Such indices count down from -1. llc lists the objects from the lowest index, but on reading a file gives the
/// first one -1 and leaves `varArgsFrameIndex` as it was. So the index counts from either end of the list. The
/// variadic arguments lie above every other fixed object, which decides between the two.
pub fn first_variadic_argument(function: &Function, frame_index: i64) -> Option<StackSlot> {
    let placed = |slot: StackSlot| match function[slot].kind {
        StackSlotKind::Fixed(offset) => Some((offset, slot)),
        _ => None,
    };
    let fixed: Vec<_> = function.stack_slots().filter_map(placed).collect();
    let position = usize::try_from(!frame_index).ok()?;
    let (from_start, from_end) = (fixed.get(position)?, fixed.iter().nth_back(position)?);
    Some(from_start.max(from_end).1)
}
