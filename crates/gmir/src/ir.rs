//! The IR: a [`Function`], the handles to its parts, and the values and types in it.
//!
//! A function owns everything, and hands out small handles such as [`Inst`], [`Reg`] and [`Block`]. Its editing
//! methods keep definitions and use lists up to date.
//!
//! ```
//! use gmir::{Function, MachineIRBuilder, Signature, llt::S32, opcodes::G_ADD};
//!
//! let mut function = Function::new("double", Signature::new([S32], [S32]));
//! let mut b = MachineIRBuilder::at_entry(&mut function);
//! let (x, sum) = (b.param(0), b.add(b.param(0), b.param(0)));
//! b.ret([sum]);
//!
//! let add = function.def_if(sum, G_ADD).unwrap();
//! assert_eq!(function.inputs(add), [x, x]);
//! assert_eq!(function.use_count(x), 2);
//! ```

pub use gmir_ir::print::write_body;
pub use gmir_ir::{
    AbiClass, AbiParam, Arity, AtomicOrdering, Attr, AttrKind, Block, BlockLabel, Body, BooleanContent,
    ByteOrder, Call, CallData, Constant, DataModel, Dominators, EntityRef, EntitySet, Flags, FloatPredicate,
    Function, InsertPoint, Inst, InstData, Int, IntPredicate, JumpTable, Llt, Location, Loops, MemFlags,
    MemOperand, Numbers, Opcode, OpcodeInfo, OperandTypes, Partitions, Pools, Properties, Reg, SecondaryMap,
    Signature, StackSlot, StackSlotData, StackSlotKind, Symbol, SymbolData, SymbolKind, Text, TypeClass,
    TypeError, Use, Verifier, VerifyError, llt, opcodes, type_rules,
};
pub use gmir_ir::{Goal, Settings, Subnormals, Subtarget};

/// Float formats, and IEEE 754 arithmetic on their bits that does not depend on the host.
pub mod float {
    pub use gmir_ir::domain::{FloatFormat, Rounded};
}

/// What an opcode computes, written once for the constant folder, the interpreter and the prover.
///
/// A [`Meaning`](meaning::Meaning) reads the inputs of an [`Operation`](meaning::Operation) and gives its results.
/// It never sees a number: its [`Bits`](meaning::Bits) are constants to the folder and formulas to the prover.
///
/// ```
/// use gmir::ir::{Opcode, OpcodeInfo, TypeClass, meaning::Operation};
///
/// static AND_NOT: OpcodeInfo = OpcodeInfo::new(Opcode::custom(0), "AND_NOT", "and_not")
///     .typed(&[0], &[0, 0], &[TypeClass::Int])
///     .meaning(and_not);
///
/// fn and_not(op: &Operation) {
///     op.map(|[x, y]| x & !y);
/// }
/// ```
pub mod meaning {
    pub use gmir_ir::domain::{Bits, Lane, Term};
    pub use gmir_ir::meaning::{Attribute, Meaning, Operation, Results};
}
