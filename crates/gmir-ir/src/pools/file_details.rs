//! What only a file says of a function, and only the crates that know LLVM's form need.

use crate::{Inst, Pools, SecondaryMap, StackSlot, Text};

/// The facts about a function that come from its file, or go to it.
#[derive(Clone, Debug, Default)]
pub struct FileDetails {
    /// The stack object at which a `G_VASTART` makes its list point.
    pub first_variadic_argument: Option<StackSlot>,
    /// Whether any `s80` may be a float that must stay in one piece.
    pub has_x87_floats: bool,
    /// Why the function is [left to LLVM](crate::Function::left_to_llvm).
    pub left_to_llvm: Option<&'static str>,
    /// How the entries of the jump tables are laid out in memory, if not as addresses.
    pub jump_table_kind: Option<Text>,
    /// The class of the types that accesses with some [`alias_metadata`](crate::MemOperand::alias_metadata) are to.
    pub type_classes: SecondaryMap<Text, Option<u16>>,
    /// Text that follows an instruction's operands and means nothing to gmir, such as `pcsections !3`.
    pub annotations: SecondaryMap<Inst, Option<Text>>,
}

impl FileDetails {
    /// Those of `function`.
    #[inline]
    pub fn of(function: &Pools) -> &Self {
        &function.details
    }

    /// The kind of the jump tables, as `.mir` names it.
    pub fn jump_table_kind(function: &Pools) -> &str {
        function.details.jump_table_kind.map_or("block-address", |kind| &function[kind])
    }

    pub(crate) fn clear(&mut self) {
        (self.first_variadic_argument, self.has_x87_floats) = (None, false);
        (self.left_to_llvm, self.jump_table_kind) = (None, None);
        self.type_classes.clear();
        self.annotations.clear();
    }
}
