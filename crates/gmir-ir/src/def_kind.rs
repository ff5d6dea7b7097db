//! What defines a register, as one small number.

use crate::opcodes::{ERASED, G_CONSTANT};
use crate::trace::Traced;
use crate::{Int, IntPredicate, Opcode};

/// An opcode, with the low bits of a constant or the predicate of a comparison. Users' opcodes are all one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DefKind(u16);

const CUSTOM: u16 = Opcode::BUILT_IN_COUNT as u16;
const FIRST_CONSTANT: u16 = CUSTOM + 1;
const CONSTANT_BITS: u32 = 6;
const FIRST_COMPARISON: u16 = FIRST_CONSTANT + (1 << CONSTANT_BITS);
const PREDICATES: u16 = 16;

impl DefKind {
    /// Every [`index`](Self::index) is below this.
    pub const COUNT: usize = ((FIRST_COMPARISON + PREDICATES) as usize).next_power_of_two();
    /// That of a register with no definition.
    pub const NONE: Self = Self(ERASED.index() as u16);

    /// That of an instruction of which nothing more is told.
    #[inline]
    pub fn of_opcode(opcode: Opcode) -> Self {
        Self((opcode.index() as u16).min(CUSTOM))
    }

    /// That of a `G_CONSTANT`. One that is very narrow, or traced, has the kind of its opcode.
    #[inline]
    pub fn of_constant(value: &Int) -> Self {
        if value.width() < CONSTANT_BITS || value.trace().is_some() {
            Self::of_opcode(G_CONSTANT)
        } else {
            Self::of_low_byte(value.byte(0))
        }
    }

    /// That of a `G_CONSTANT` that ends in `byte`, and is not very narrow.
    #[inline]
    pub fn of_low_byte(byte: u8) -> Self {
        Self(FIRST_CONSTANT + u16::from(byte) % (1 << CONSTANT_BITS))
    }

    /// Those of all the constants that are not very narrow.
    pub fn of_constants() -> impl Iterator<Item = Self> {
        (FIRST_CONSTANT..FIRST_COMPARISON).map(Self)
    }

    /// That of a `G_ICMP`.
    #[inline]
    pub fn of_comparison(predicate: IntPredicate) -> Self {
        Self(FIRST_COMPARISON + predicate as u16)
    }

    /// A number for indexing tables.
    #[inline]
    pub const fn index(self) -> usize {
        // The remainder spares a table of `COUNT` entries its bounds check.
        self.0 as usize % Self::COUNT
    }
}
