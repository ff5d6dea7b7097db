//! Remembers the typings that have passed their check. Code uses the same few again and again.

use crate::{Llt, Opcode, OpcodeInfo};
use alloc::vec::Vec;

const SLOTS: usize = 128;

/// The type at each type index.
pub type Typing = [Llt; OpcodeInfo::MAX_TYPE_INDICES];

/// All that a typing depends on: a built-in opcode, a count of operands, an immediate and up to four more words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TypingKey([u64; 3]);

impl TypingKey {
    /// The key, unless the opcode is a user's, whose number may mean something else in the next function.
    #[inline(always)]
    pub fn new(opcode: Opcode, count: u16, imm: u32, [a, b, c, d]: [u32; 4]) -> Option<Self> {
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        // The top bit keeps it from being an empty slot.
        let head = 1 << 31 | (opcode.index() as u32) << 16 | u32::from(count);
        (opcode.index() < Opcode::BUILT_IN_COUNT).then_some(Self([pair(imm, head), pair(a, b), pair(c, d)]))
    }

    #[inline(always)]
    fn slot(&self) -> usize {
        let [head, first, second] = self.0;
        let mixed =
            (head ^ first.rotate_left(23) ^ second.rotate_left(11)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> (u64::BITS - SLOTS.ilog2())) as usize
    }
}

/// A cache of typings. A clone starts empty.
#[derive(Debug, Default)]
pub struct Typings {
    slots: Vec<(TypingKey, Typing)>,
}

impl Clone for Typings {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Typings {
    /// What was last put in for `key`, if it is still there.
    #[inline(always)]
    pub fn get(&self, key: &TypingKey) -> Option<&Typing> {
        let (TypingKey([a, b, c]), typing) = self.slots.get(key.slot())?;
        (*a == key.0[0] && *b == key.0[1] && *c == key.0[2]).then_some(typing)
    }

    /// Remembers `typing`, perhaps in place of another.
    #[cold]
    pub fn insert(&mut self, key: TypingKey, typing: Typing) {
        self.slots.resize(SLOTS, Default::default());
        self.slots[key.slot()] = (key, typing);
    }
}
