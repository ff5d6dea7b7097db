//! Instruction flags.

use core::fmt;

macro_rules! flags {
    ($($(#[doc = $doc:literal])* $flag:ident = $bit:literal $keyword:literal;)*) => {
        bitflags::bitflags! {
            /// Promises and permissions on an instruction. Dropping one is always sound.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct Flags: u32 {
                $($(#[doc = $doc])* const $flag = 1 << $bit;)*
                /// On a `G_BR`: the text form leaves the branch out while its target is the next block.
                const FALL_THROUGH = 1 << 31;
            }
        }

        impl Flags {
            const KEYWORDS: &[(Self, &str)] = &[$((Self::$flag, $keyword)),*];

            /// The flag that `.mir` spells `keyword`.
            pub fn from_keyword(keyword: &str) -> Option<Self> {
                match keyword {
                    $($keyword => Some(Self::$flag),)*
                    _ => None,
                }
            }
        }
    };
}

// In the order that LLVM prints them.
flags! {
    /// Part of the prologue.
    FRAME_SETUP = 0 "frame-setup";
    /// Part of the epilogue.
    FRAME_DESTROY = 1 "frame-destroy";
    /// A NaN input or result gives poison.
    NNAN = 2 "nnan";
    /// An infinite input or result gives poison.
    NINF = 3 "ninf";
    /// The sign of a zero is free.
    NSZ = 4 "nsz";
    /// A division may become a multiplication by the reciprocal.
    ARCP = 5 "arcp";
    /// The operation may fuse with a neighbour and round once.
    CONTRACT = 6 "contract";
    /// A maths function may be approximated.
    AFN = 7 "afn";
    /// The operation may be reassociated.
    REASSOC = 8 "reassoc";
    /// Unsigned wrap-around gives poison.
    NUW = 9 "nuw";
    /// Signed wrap-around gives poison.
    NSW = 10 "nsw";
    /// A remainder, or a set bit shifted out, gives poison.
    EXACT = 11 "exact";
    /// The operation raises no floating-point exception.
    NO_FP_EXCEPT = 12 "nofpexcept";
    /// The instruction must not merge with an equal one.
    NO_MERGE = 13 "nomerge";
    /// The condition is hard to predict.
    UNPREDICTABLE = 14 "unpredictable";
    /// The call is not convergent.
    NO_CONVERGENT = 15 "noconvergent";
    /// A negative input gives poison.
    NNEG = 16 "nneg";
    /// A bit set in both inputs gives poison.
    DISJOINT = 17 "disjoint";
    /// Adding the signed offset to the unsigned address must not wrap.
    NUSW = 18 "nusw";
    /// Inputs of different signs give poison.
    SAME_SIGN = 19 "samesign";
    /// The address stays within its object.
    IN_BOUNDS = 20 "inbounds";
}

impl Flags {
    /// The flags that give poison when their promise is broken.
    pub const POISONING: Self = Self::NNAN
        .union(Self::NINF)
        .union(Self::NUW)
        .union(Self::NSW)
        .union(Self::EXACT)
        .union(Self::NNEG)
        .union(Self::DISJOINT)
        .union(Self::NUSW)
        .union(Self::SAME_SIGN)
        .union(Self::IN_BOUNDS);

    /// The `.mir` keyword of each flag that is set.
    pub fn keywords(self) -> impl Iterator<Item = &'static str> {
        Self::KEYWORDS.iter().filter(move |(flag, _)| self.contains(*flag)).map(|&(_, keyword)| keyword)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, keyword) in self.keywords().enumerate() {
            write!(f, "{}{keyword}", if index == 0 { "" } else { " " })?;
        }
        Ok(())
    }
}
