//! Handles to the parts of a function. A handle means nothing in another function.

use cranelift_entity::entity_impl;

macro_rules! handles {
    ($($(#[$doc:meta])* $handle:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $handle(pub(crate) u32);
        entity_impl!($handle, $prefix);
    )*};
}

handles! {
    /// An instruction.
    Inst "inst";
    /// A virtual register.
    Reg "%";
    /// A basic block.
    Block "block";
    /// A stack object.
    StackSlot "slot";
    /// A list of blocks that a `G_BRJT` picks from.
    JumpTable "table";
    /// An interned [`Int`](crate::Int). Equal values of one width have equal handles.
    Constant "constant";
    /// An interned string.
    Text "text";
    /// An interned list of small numbers.
    Numbers "numbers";
    /// An interned [`SymbolData`](crate::SymbolData).
    Symbol "symbol";
    /// An interned [`CallData`](crate::CallData).
    Call "call";
}
