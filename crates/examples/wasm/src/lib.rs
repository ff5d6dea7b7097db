//! A WebAssembly 2.0 engine on gmir's public API.
//!
//! A module is compiled when it is instantiated, so its code holds the addresses of its memory, tables and globals,
//! which never move. Read [`Store::instantiate`] first, then `compile.rs` and `translate.rs`.

mod compile;
mod entities;
mod error;
mod instance;
mod script;
mod sections;
mod store;
mod translate;
mod value;

pub use error::{Error, Reason};
pub use instance::Instance;
pub use script::{Tally, run_script};
pub use store::{Bounds, Options, Store};
pub use value::Value;
