//! The facts about a machine that change what an instruction means.

use crate::{Int, Llt};

/// The order of a value's bytes in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    /// The least significant byte has the lowest address.
    Little,
    /// The most significant byte has the lowest address.
    Big,
}

/// How a boolean wider than one bit spells true. False is always zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BooleanContent {
    /// True is one.
    ZeroOrOne,
    /// True has every bit set.
    ZeroOrAllOnes,
}

/// Byte order, pointer width and the true value of a widened boolean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DataModel {
    /// The order of bytes in memory.
    pub byte_order: ByteOrder,
    /// The width of a pointer in address space 0.
    pub pointer_bits: u32,
    /// How a scalar boolean is widened.
    pub scalar_booleans: BooleanContent,
    /// How the lanes of a vector of booleans are widened.
    pub vector_booleans: BooleanContent,
}

impl DataModel {
    /// The model of AArch64, RV64 and x86-64.
    pub const LITTLE_ENDIAN_64: Self = Self {
        byte_order: ByteOrder::Little,
        pointer_bits: 64,
        scalar_booleans: BooleanContent::ZeroOrOne,
        vector_booleans: BooleanContent::ZeroOrAllOnes,
    };

    /// The same, with this byte order.
    pub const fn with_byte_order(self, byte_order: ByteOrder) -> Self {
        Self { byte_order, ..self }
    }

    /// The same, with pointers of this width.
    pub const fn with_pointer_bits(self, pointer_bits: u32) -> Self {
        Self { pointer_bits, ..self }
    }

    /// The same, with these spellings of a scalar's and of a vector's true.
    pub const fn with_booleans(
        self,
        scalar_booleans: BooleanContent,
        vector_booleans: BooleanContent,
    ) -> Self {
        Self { scalar_booleans, vector_booleans, ..self }
    }

    /// The type of a pointer in address space 0.
    pub const fn pointer(&self) -> Llt {
        Llt::pointer(0, self.pointer_bits)
    }

    /// How a boolean of type `ty` spells true.
    pub const fn booleans(&self, ty: Llt) -> BooleanContent {
        if ty.is_vector() { self.vector_booleans } else { self.scalar_booleans }
    }

    /// One true lane of a boolean of type `ty`.
    pub fn true_value(&self, ty: Llt) -> Int {
        match self.booleans(ty) {
            BooleanContent::ZeroOrOne => Int::one(ty.element_bits()),
            BooleanContent::ZeroOrAllOnes => Int::all_ones(ty.element_bits()),
        }
    }
}

impl Default for DataModel {
    fn default() -> Self {
        Self::LITTLE_ENDIAN_64
    }
}
