//! The opcode table: LLVM 22's generic opcodes, and the few that gmir adds.
//!
//! Each module appends the rows of one topic, and hands them all to the next.

mod float;
mod integer;
mod memory;
mod structure;
mod vector;

/// Passes every row of the opcode table to the macro `$consumer`.
///
/// A row gives an opcode its constant, its [`OpcodeInfo`](crate::OpcodeInfo), its meaning, its builder method
/// and its name in rule patterns. Its parts, of which all but the first three are optional:
///
/// | Part | Example | Says |
/// |---|---|---|
/// | Names | `G_SEXT sext` | The names in `.mir` and in Rust. `<ty>` after them makes the builder ask for the result type |
/// | Signature | `(value: 1; bits: Imm) @(access) -> (0)` | Each input's type index, the attribute, the memory operands, each result's type index, and an [`Arity`](crate::Arity) |
/// | Classes | `[Int, Int]` | The [`TypeClass`](crate::TypeClass) of each type index |
/// | Type rule | `if widens` | A function of [`type_rules`](crate::type_rules). The default is `same_lanes` |
/// | Properties | `{COMMUTES}` | Its [`Properties`](crate::Properties) |
/// | Meaning | `=> integer::add` | Its [`meaning`](crate::meaning). An atomic update's is what it stores |
/// | Builder | `, by_hand` | That the builder's method is irregular, and is not generated |
#[doc(hidden)]
#[macro_export]
macro_rules! with_opcode_table {
    ($consumer:ident) => {
        $crate::__structure_rows! { $consumer }
    };
}
