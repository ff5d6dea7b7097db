//! Predicates of integer and float comparisons.

use crate::Int;
use core::cmp::Ordering;
use core::fmt;

// A predicate is the set of outcomes for which it holds, so inverting and swapping are bit operations.
const EQUAL: u8 = 1;
const GREATER: u8 = 2;
const LESS: u8 = 4;
const ORDERED: u8 = EQUAL | GREATER | LESS;
const UNORDERED: u8 = 8;
const SIGNED: u8 = 8;

const fn outcome(ordering: Ordering) -> u8 {
    match ordering {
        Ordering::Less => LESS,
        Ordering::Equal => EQUAL,
        Ordering::Greater => GREATER,
    }
}

macro_rules! predicates {
    ($(#[$type_doc:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident $keyword:literal = $bits:expr,)* }) => {
        $(#[$type_doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u32)]
        pub enum $name {
            $($(#[$doc])* $variant = ($bits) as u32,)*
        }

        impl $name {
            /// Every predicate.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The `.mir` spelling.
            pub const fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword,)*
                }
            }

            /// The predicate that `.mir` spells `keyword`.
            pub fn from_keyword(keyword: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|predicate| predicate.keyword() == keyword)
            }

            /// The predicate that gives the same answer with the operands exchanged.
            #[inline]
            pub fn swapped(self) -> Self {
                let one_sided = matches!(self as u8 & (LESS | GREATER), LESS | GREATER);
                if one_sided { self.toggled(LESS | GREATER) } else { self }
            }

            /// Whether the predicate holds for operands that compare as `ordering`.
            #[inline]
            pub const fn holds_for(self, ordering: Ordering) -> bool {
                self as u8 & outcome(ordering) != 0
            }

            #[inline]
            fn toggled(self, bits: u8) -> Self {
                match self as u8 ^ bits {
                    $(toggled if toggled == $bits => Self::$variant,)*
                    _ => self,
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.keyword())
            }
        }
    };
}

predicates! {
    /// The predicate of a `G_ICMP`.
    IntPredicate {
        /// Equal.
        Eq "eq" = EQUAL,
        /// Not equal.
        Ne "ne" = LESS | GREATER,
        /// Greater, unsigned.
        Ugt "ugt" = GREATER,
        /// Greater or equal, unsigned.
        Uge "uge" = GREATER | EQUAL,
        /// Less, unsigned.
        Ult "ult" = LESS,
        /// Less or equal, unsigned.
        Ule "ule" = LESS | EQUAL,
        /// Greater, signed.
        Sgt "sgt" = SIGNED | GREATER,
        /// Greater or equal, signed.
        Sge "sge" = SIGNED | GREATER | EQUAL,
        /// Less, signed.
        Slt "slt" = SIGNED | LESS,
        /// Less or equal, signed.
        Sle "sle" = SIGNED | LESS | EQUAL,
    }
}

impl IntPredicate {
    /// The predicate that gives the opposite answer.
    pub fn inverse(self) -> Self {
        self.toggled(ORDERED)
    }

    /// Whether the operands are read as signed.
    pub const fn is_signed(self) -> bool {
        self as u8 & SIGNED != 0
    }

    /// Whether this is `eq` or `ne`.
    pub const fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// The same comparison of unsigned operands.
    pub fn unsigned(self) -> Self {
        if self.is_signed() { self.toggled(SIGNED) } else { self }
    }

    /// Whether the predicate holds between two values of one width.
    pub fn holds(self, lhs: &Int, rhs: &Int) -> bool {
        self.holds_for(if self.is_signed() { lhs.signed_cmp(rhs) } else { lhs.unsigned_cmp(rhs) })
    }
}

predicates! {
    /// The predicate of a `G_FCMP`. Operands are unordered when either is a NaN.
    FloatPredicate {
        /// Never.
        False "false" = 0,
        /// Ordered and equal.
        Oeq "oeq" = EQUAL,
        /// Ordered and greater.
        Ogt "ogt" = GREATER,
        /// Ordered, and greater or equal.
        Oge "oge" = GREATER | EQUAL,
        /// Ordered and less.
        Olt "olt" = LESS,
        /// Ordered, and less or equal.
        Ole "ole" = LESS | EQUAL,
        /// Ordered and not equal.
        One "one" = LESS | GREATER,
        /// Ordered.
        Ord "ord" = ORDERED,
        /// Unordered.
        Uno "uno" = UNORDERED,
        /// Unordered or equal.
        Ueq "ueq" = UNORDERED | EQUAL,
        /// Unordered or greater.
        Ugt "ugt" = UNORDERED | GREATER,
        /// Unordered, greater or equal.
        Uge "uge" = UNORDERED | GREATER | EQUAL,
        /// Unordered or less.
        Ult "ult" = UNORDERED | LESS,
        /// Unordered, less or equal.
        Ule "ule" = UNORDERED | LESS | EQUAL,
        /// Unordered or not equal.
        Une "une" = UNORDERED | LESS | GREATER,
        /// Always.
        True "true" = UNORDERED | ORDERED,
    }
}

impl FloatPredicate {
    /// The predicate that gives the opposite answer.
    pub fn inverse(self) -> Self {
        self.toggled(UNORDERED | ORDERED)
    }

    /// Whether the predicate holds when an operand is a NaN.
    pub const fn holds_when_unordered(self) -> bool {
        self as u8 & UNORDERED != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inverse_and_swapped_agree_with_evaluation() {
        let values = [-2, 0, 1].map(|value| Int::new(4, value));
        for &predicate in IntPredicate::ALL {
            for (x, y) in values.iter().flat_map(|x| values.iter().map(move |y| (x, y))) {
                assert_eq!(predicate.inverse().holds(x, y), !predicate.holds(x, y));
                assert_eq!(predicate.swapped().holds(y, x), predicate.holds(x, y));
            }
        }
        assert_eq!(FloatPredicate::Olt.inverse(), FloatPredicate::Uge);
        assert_eq!(FloatPredicate::Ule.swapped(), FloatPredicate::Uge);
        assert_eq!(FloatPredicate::One.swapped(), FloatPredicate::One);
    }
}
