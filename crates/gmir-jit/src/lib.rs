//! Native code for gmir's machine IR, by way of Cranelift.
//!
//! [`Cranelift`] is a target like any other. A [`Backend`] legalizes functions for it, translates them one
//! instruction for one, and has Cranelift select instructions and allocate registers with its own optimiser off.
//! The result is [`Code`], which is freed when it is dropped.
//!
//! This crate knows no combine rules. `gmir::jit::Jit` puts the combiner in front of it.

mod abi;
mod backend;
mod code;
mod dynamic;
mod error;
mod fault;
mod link;
mod llvm_form;
mod native;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod pages;
mod stack;
mod symbols;
mod target;
mod translate;

pub use backend::Backend;
pub use code::{Callable, Code, CompiledFunction};
pub use dynamic::DynamicCallable;
pub use error::Error;
pub use fault::exit_on_fault;
pub use link::Data;
pub use llvm_form::adopt_llvm_form;
pub use native::{FunctionPointer, NativeResult, NativeValue};
pub use symbols::Symbols;
pub use target::{Cranelift, Features, RegisterAllocator};
