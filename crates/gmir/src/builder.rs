//! [`MachineIRBuilder`], which has a typed method for each opcode, and what its methods take.

pub use gmir_builder::{
    BuildOptimizer, ConstantFolder, IntoSymbol, MachineIRBuilder, Operand, Regs, Request, Variable,
};
