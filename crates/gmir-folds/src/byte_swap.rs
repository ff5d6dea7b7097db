//! Byte swaps, and the trees of shifts, masks and ors that spell them.

use crate::operands::{has, is_undef};
use crate::routine::{Routine, require};
use gmir_combine::{CombinerHelper, Filter, Sampler, Shape, rules};
use gmir_ir::opcodes::*;
use gmir_ir::{Int, Opcode, Reg, TypeClass};

rules! {
    pub(crate) ByteSwap;

    reverse_twice: (op: bswap | bitreverse)(op(x)) => x;
    /// Between two reversals a shift goes the other way. A byte swap sees only whole bytes.
    shl_between_reversals: (op: bswap | bitreverse)(one_use shl(op(x), #n))
        if op == G_BITREVERSE || n % 8 == 0 => lshr(x, #n);
    lshr_between_reversals: (op: bswap | bitreverse)(one_use lshr(op(x), #n))
        if op == G_BITREVERSE || n % 8 == 0 => shl(x, #n);
}

const MOVED: Filter = Filter::OneOf(&[G_OR, G_AND, G_SHL, G_LSHR, G_ROTL, G_ROTR]);

/// An or that gathers the bytes of one value in the opposite order is a byte swap.
pub(crate) const OR_TO_BYTE_SWAP: Routine = Routine {
    name: "or_to_byte_swap",
    shapes: &[Shape::new(G_OR).input(0, MOVED).input(1, MOVED)],
    combine: |h, root| {
        let &[x, y] = h.function().inputs(root) else { return None };
        let swapped = or_to_byte_swap(h, x, y, &Int::all_ones(h.ty(x).element_bits()))?;
        require(h.replace_result(root, swapped))
    },
    instance: |s| _ = any_byte_gather(s),
};

/// Draws the or of some bytes of a value, most of them moved to their places in a rotated byte swap.
pub(crate) fn any_byte_gather(s: &mut dyn Sampler<'_>) -> Reg {
    let count = s.pick(&[2, 4, 4, 6, 8]);
    let ty = s.any_type(TypeClass::Int).with_element_bits(8 * count);
    let (x, turn) = (s.any_value(ty), s.below(2) * s.below(count));
    let x = if s.below(4) == 0 { s.and(x, 0xffff) } else { x };
    let places = s.pick(&[0..count, 0..turn.max(2), turn.min(count - 2)..count]);
    let mut gathered = None;
    for to in places {
        let from = if s.below(24) == 0 { s.below(count) } else { (count - 1 - to + turn) % count };
        let moved = if to > from { s.shl(x, 8 * (to - from)) } else { s.lshr(x, 8 * (from - to)) };
        let byte =
            if s.below(16) == 0 { moved } else { s.and(moved, Int::low_bits(8 * count, 8).shl(8 * to)) };
        gathered = Some(gathered.map_or(byte, |others| s.or(others, byte)));
    }
    gathered.unwrap_or(x)
}

const MAX_BYTES: usize = 16;

/// Builds a byte swap, perhaps shifted or rotated, that has the `demanded` bits of `x | y`.
pub(crate) fn or_to_byte_swap(h: &mut CombinerHelper<'_>, x: Reg, y: Reg, demanded: &Int) -> Option<Reg> {
    let ty = h.ty(x);
    let count = ty.element_bits() as usize / 8;
    let is_swappable = ty.element_bits().is_multiple_of(16) && count <= MAX_BYTES;
    if !is_swappable || !(h.has_one_use(x) || h.has_one_use(y)) {
        return None;
    }
    // The longest spelling is a chain of ors that adds one shifted and masked byte at a time.
    let [x, y] = [x, y].map(|reg| trace(h, reg, count, count as u32 + 1));
    let found = x.or(&y).filter(|found| !is_undef(h, found.source))?;

    let agrees = |candidate: Bytes| {
        let is_ignored = |place: usize| demanded.byte(place as u32) == 0;
        (0..count).all(|place| is_ignored(place) || candidate.bytes[place] == found.bytes[place])
    };
    let swapped = Bytes::whole(h, found.source, count).reversed(count);
    let (opcode, distance) = [G_LSHR, G_SHL, G_ROTL]
        .into_iter()
        .flat_map(|opcode| (0..count - 1).map(move |distance| (opcode, distance)))
        .find(|&(opcode, distance)| agrees(swapped.moved(opcode, distance, count)))?;
    if ![G_BSWAP, opcode].iter().all(|&opcode| has(h, opcode, ty)) {
        return None;
    }
    let (swapped, bits) = (h.bswap(found.source), 8 * distance as u32);
    Some(match opcode {
        _ if distance == 0 => swapped,
        G_LSHR => h.lshr(swapped, bits),
        G_SHL => h.shl(swapped, bits),
        _ => h.rotl(swapped, bits),
    })
}

/// A value in which each byte is one of `source`, or else zero.
#[derive(Clone, Copy)]
struct Bytes {
    source: Reg,
    bytes: [Option<u8>; MAX_BYTES],
}

impl Bytes {
    fn whole(h: &CombinerHelper<'_>, source: Reg, count: usize) -> Self {
        let known = h.may_know_bits(source).then(|| h.known_bits(source));
        let is_zero = |place| known.as_ref().is_some_and(|known| known.zeros().byte(place) == 0xff);
        let byte = |place: usize| (place < count && !is_zero(place as u32)).then_some(place as u8);
        Self { source, bytes: core::array::from_fn(byte) }
    }

    fn reversed(mut self, count: usize) -> Self {
        self.bytes[..count].reverse();
        self
    }

    fn moved(mut self, opcode: Opcode, distance: usize, count: usize) -> Self {
        let bytes = &mut self.bytes[..count];
        match opcode {
            G_SHL | G_ROTL => bytes.rotate_right(distance),
            _ => bytes.rotate_left(distance),
        }
        match opcode {
            G_SHL => bytes[..distance].fill(None),
            G_LSHR => bytes[count - distance..].fill(None),
            _ => {}
        }
        self
    }

    fn masked(mut self, mask: &Int, count: usize) -> Option<Self> {
        for (place, byte) in self.bytes[..count].iter_mut().enumerate() {
            match mask.byte(place as u32) {
                0 => *byte = None,
                0xff => {}
                _ => return None,
            }
        }
        Some(self)
    }

    fn or(mut self, other: &Self) -> Option<Self> {
        for (byte, other) in self.bytes.iter_mut().zip(other.bytes) {
            if byte.zip(other).is_some_and(|(byte, other)| byte != other) {
                return None;
            }
            *byte = byte.or(other);
        }
        (self.source == other.source).then_some(self)
    }
}

/// Where the bytes of `reg` come from. What cannot be looked through is its own source.
fn trace(h: &CombinerHelper<'_>, reg: Reg, count: usize, depth: u32) -> Bytes {
    let function = h.function();
    let through = || {
        let (def, depth) = (function.def(reg)?, depth.checked_sub(1)?);
        let input = |reg| trace(h, reg, count, depth);
        // Stopping at shared ors keeps the walk short, and most likely stops it at the swapped value.
        let is_private = function.has_one_use(reg);
        match (function.opcode(def), function.inputs(def)) {
            (G_BSWAP, &[x]) => Some(input(x).reversed(count)),
            (G_OR, &[x, y]) if is_private => input(x).or(&input(y)),
            (G_AND, &[x, mask]) if is_private => {
                function.constant(mask).and_then(|mask| input(x).masked(mask, count))
            }
            (opcode @ (G_SHL | G_LSHR | G_ROTL | G_ROTR), &[x, amount]) => {
                let bits = function.constant(amount)?.saturating_u32() as usize;
                (bits.is_multiple_of(8) && bits / 8 < count).then(|| input(x).moved(opcode, bits / 8, count))
            }
            _ => None,
        }
    };
    through().unwrap_or_else(|| Bytes::whole(h, reg, count))
}
