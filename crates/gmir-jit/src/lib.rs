//! Native code for gmir's machine IR, by way of Cranelift.
//!
//! [`Cranelift`] is a target like any other. A [`Backend`] legalizes functions for it, translates them one
//! instruction for one, and has Cranelift select instructions and allocate registers with its own optimiser off.
//! The results are linked into a [`Module`], whose [`Code`] is freed when nothing holds it any more.
//!
//! This crate knows no combine rules. `gmir::jit::Jit` puts the combiner in front of it.

mod abi;
mod backend;
mod code;
mod data;
mod dynamic;
mod error;
#[cfg_attr(
    all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")),
    path = "host/linux.rs"
)]
mod host;
mod link;
mod llvm_form;
mod module;
mod native;
mod pages;
mod segment;
mod stack;
mod stubs;
mod symbols;
mod target;
mod tools;
mod translate;
mod traps;
mod vectors;

pub use backend::Backend;
pub use code::{Callable, Code, CompiledFunction};
pub use data::Data;
pub use dynamic::DynamicCallable;
pub use error::{Error, other_data_model};
pub use host::exit_on_fault;
pub use llvm_form::adopt_llvm_form;
pub use module::Module;
pub use native::{FunctionPointer, NativeResult, NativeValue};
pub use pages::Reservation;
pub use symbols::Symbols;
pub use target::{Cranelift, Features, RegisterAllocator};
pub use tools::Tools;
pub use traps::{Trap, TrapCause, catch_traps};
