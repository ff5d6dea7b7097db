//! Variadic arguments.

use crate::{Expander, Expansion, Operation, Replacement};
use gmir_ir::{Int, MemOperand};

/// The `va_list` starts with a pointer that walks over the arguments. Each takes a power of two of bytes, and at
/// least a word.
pub(super) fn next_argument(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (list, pointer) = (op.inputs[0], x.function().data_model().pointer());
    let align = op.attr.imm().max(1);
    let mut next = x.load(pointer, list, MemOperand::load(pointer));
    if align > 1 {
        let number = x.ptrtoint(pointer.as_integer(), next);
        let negated = x.neg(number);
        let padding = x.and(negated, Int::new(pointer.bits(), (align - 1).into()));
        next = x.ptr_add(next, padding);
    }
    let following = x.offset_address(next, op.ty().bytes().next_power_of_two().max(pointer.bytes()));
    x.store(following, list, MemOperand::store(pointer));
    let known_align = 1 << align.trailing_zeros();
    Ok(x.load(op.ty(), next, MemOperand::load(op.ty()).aligned(known_align)).into())
}

/// A `va_list` is whole words, and copying them copies it.
pub(super) fn copy_list(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let (&[to, from], Some(words)) = (&op.inputs[..], x.table().va_list_words) else {
        return x.inapplicable();
    };
    let word = x.function().data_model().pointer();
    for offset in (0..words).map(|index| index * word.bytes()) {
        let (source, destination) = (x.offset_address(from, offset), x.offset_address(to, offset));
        let value = x.load(word, source, MemOperand::load(word));
        x.store(value, destination, MemOperand::store(word));
    }
    Ok(Replacement::nothing())
}
