//! Low-level types, and names for the common ones.

use core::fmt;

/// A low-level type: a scalar, a pointer, or a fixed vector of either.
///
/// A scalar is only a bag of bits. The opcode decides whether it is read as an integer or a float.
/// A constructor given a size past the limits returns [`Llt::INVALID`], which the verifier rejects.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Llt(u32);

// From the low end: 18 bits of element, 11 bits of lane count (zero when not a vector), 3 bits of kind.
// A pointer's element is 8 bits of width and 10 of address space. Five kinds are free for typed scalars.
const LANES_SHIFT: u32 = 18;
const KIND_SHIFT: u32 = 29;
const ADDRESS_SPACE_SHIFT: u32 = 8;
const ELEMENT_MASK: u32 = (1 << LANES_SHIFT) - 1;
const POINTER_BITS_MASK: u32 = (1 << ADDRESS_SPACE_SHIFT) - 1;
const KIND_MASK: u32 = u32::MAX << KIND_SHIFT;
const LANES_MASK: u32 = !(KIND_MASK | ELEMENT_MASK);
const SCALAR: u32 = 1 << KIND_SHIFT;
const POINTER: u32 = 2 << KIND_SHIFT;

impl Llt {
    /// No type: that of a register which only has a class, or of an access of unknown size.
    pub const INVALID: Self = Self(0);
    /// The widest scalar.
    pub const MAX_SCALAR_BITS: u32 = 1 << 16;
    /// The longest vector.
    pub const MAX_LANES: u32 = 1 << 10;
    /// The highest address space.
    pub const MAX_ADDRESS_SPACE: u32 = ELEMENT_MASK >> ADDRESS_SPACE_SHIFT;

    /// A scalar of `bits` bits.
    #[inline]
    pub const fn scalar(bits: u32) -> Self {
        if bits == 0 || bits > Self::MAX_SCALAR_BITS { Self::INVALID } else { Self(SCALAR | bits) }
    }

    /// A pointer of `bits` bits into `address_space`.
    pub const fn pointer(address_space: u32, bits: u32) -> Self {
        if bits == 0 || bits > POINTER_BITS_MASK || address_space > Self::MAX_ADDRESS_SPACE {
            return Self::INVALID;
        }
        Self(POINTER | address_space << ADDRESS_SPACE_SHIFT | bits)
    }

    /// A vector of `lanes` elements. As in LLVM, a vector of one lane is its element.
    #[inline]
    pub const fn vector(lanes: u32, element: Self) -> Self {
        if lanes == 0 || lanes > Self::MAX_LANES || !element.is_valid() || element.is_vector() {
            Self::INVALID
        } else if lanes == 1 {
            element
        } else {
            Self(element.0 | lanes << LANES_SHIFT)
        }
    }

    /// Whether this is a type at all.
    #[inline]
    pub const fn is_valid(self) -> bool {
        self.0 != 0
    }

    /// Whether this is a scalar: neither a pointer nor a vector.
    #[inline]
    pub const fn is_scalar(self) -> bool {
        self.0 & !ELEMENT_MASK == SCALAR
    }

    /// Whether this is a single pointer.
    #[inline]
    pub const fn is_pointer(self) -> bool {
        self.0 & !ELEMENT_MASK == POINTER
    }

    /// Whether this is a vector.
    #[inline]
    pub const fn is_vector(self) -> bool {
        self.0 & LANES_MASK != 0
    }

    /// The number of lanes: one unless this is a vector.
    #[inline]
    pub const fn lanes(self) -> u32 {
        if self.is_vector() { (self.0 & LANES_MASK) >> LANES_SHIFT } else { 1 }
    }

    /// The type of one lane: the type itself unless this is a vector.
    #[inline]
    pub const fn element(self) -> Self {
        Self(self.0 & !LANES_MASK)
    }

    /// The width of one lane.
    #[inline]
    pub const fn element_bits(self) -> u32 {
        self.0 & if self.0 & KIND_MASK == POINTER { POINTER_BITS_MASK } else { ELEMENT_MASK }
    }

    /// The width of the whole value.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.element_bits() * self.lanes()
    }

    /// The number of bytes that hold the value in memory.
    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// The address space of a pointer, or of a vector of pointers.
    pub const fn address_space(self) -> Option<u32> {
        if self.element().is_pointer() { Some((self.0 & ELEMENT_MASK) >> ADDRESS_SPACE_SHIFT) } else { None }
    }

    /// Whether its lanes are pointers that a cast extends by their sign. LLVM gives those address space 270.
    pub const fn is_signed_pointer(self) -> bool {
        matches!(self.address_space(), Some(270))
    }

    /// As many lanes, each an `element`.
    #[inline]
    pub const fn with_element(self, element: Self) -> Self {
        Self::vector(self.lanes(), element)
    }

    /// As many lanes, each a scalar of `bits` bits.
    #[inline]
    pub const fn with_element_bits(self, bits: u32) -> Self {
        self.with_element(Self::scalar(bits))
    }

    /// The same element in `lanes` lanes.
    pub const fn with_lanes(self, lanes: u32) -> Self {
        Self::vector(lanes, self.element())
    }

    /// The same shape, with pointers turned into scalars.
    pub const fn as_integer(self) -> Self {
        self.with_element_bits(self.element_bits())
    }

    /// The packed form, for hashing and dense tables. It is not stable between releases.
    #[inline]
    pub const fn packed(self) -> u32 {
        self.0
    }
}

impl fmt::Display for Llt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.address_space() {
            _ if !self.is_valid() => f.write_str("no type"),
            _ if self.is_vector() => write!(f, "<{} x {}>", self.lanes(), self.element()),
            Some(space) => write!(f, "p{space}"),
            None => write!(f, "s{}", self.bits()),
        }
    }
}

impl fmt::Debug for Llt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

macro_rules! common_types {
    ($($scalar:ident = $bits:literal $(, $vector:ident = $lanes:literal)*;)*) => {$(
        #[doc = concat!("`s", $bits, "`")]
        pub const $scalar: Llt = Llt::scalar($bits);
        $(
            #[doc = concat!("`<", $lanes, " x s", $bits, ">`")]
            pub const $vector: Llt = Llt::vector($lanes, $scalar);
        )*
    )*};
}

common_types! {
    S1 = 1;
    S8 = 8, V8S8 = 8, V16S8 = 16;
    S16 = 16, V4S16 = 4, V8S16 = 8;
    S32 = 32, V2S32 = 2, V4S32 = 4;
    S64 = 64, V2S64 = 2;
    S128 = 128;
}

/// A 64-bit pointer in address space 0.
pub const P0: Llt = Llt::pointer(0, 64);
/// Two 64-bit pointers in address space 0.
pub const V2P0: Llt = Llt::vector(2, P0);

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::string::ToString;

    #[test]
    fn the_largest_types_keep_their_fields_apart() {
        let wide = Llt::vector(Llt::MAX_LANES, Llt::scalar(Llt::MAX_SCALAR_BITS));
        assert_eq!(wide.to_string(), "<1024 x s65536>");
        assert_eq!(wide.bits(), 1 << 26);
        let pointers = Llt::vector(3, Llt::pointer(Llt::MAX_ADDRESS_SPACE, 128));
        assert_eq!(pointers.to_string(), "<3 x p1023>");
        assert_eq!(pointers.as_integer(), Llt::vector(3, S128));
    }

    #[test]
    fn sizes_past_the_limits_are_invalid() {
        let refused = [
            Llt::scalar(0),
            Llt::scalar(Llt::MAX_SCALAR_BITS + 1),
            Llt::pointer(Llt::MAX_ADDRESS_SPACE + 1, 64),
            Llt::vector(0, S8),
            Llt::vector(Llt::MAX_LANES + 1, S8),
            Llt::vector(2, V2S32),
        ];
        assert_eq!(refused, [Llt::INVALID; 6]);
    }

    #[test]
    fn a_vector_of_one_lane_is_its_element() {
        assert_eq!(V4S32.with_lanes(1), S32);
    }
}
