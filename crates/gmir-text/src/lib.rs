//! Reads and writes LLVM's `.mir` files, and gmir's own form of them.
//!
//! For one function, as in a test, there are [`parse_function`] and [`function_to_string`]:
//!
//! ```
//! let function = gmir_text::parse_function(
//!     "%x:_(s32) = G_PARAMS
//!      %double:_(s32) = G_ADD %x, %x
//!      G_RETURN %double",
//! )?;
//! assert!(gmir_text::function_to_string(&function).contains("(s32) -> (s32)"));
//! # Ok::<(), gmir_text::Error>(())
//! ```
//!
//! A whole file is cut into documents, and each is read, changed and written on its own. So memory stays
//! small, and documents can go to different threads:
//!
//! ```
//! use gmir_text::{MirFile, Reader};
//! # let text = "name: f\nalignment: 4\nbody: |\n  bb.0:\n    RET_ReallyLR\n";
//!
//! let file = MirFile::new(text)?;
//! let (mut reader, mut function, mut out) = (Reader::new(), gmir_ir::Function::default(), String::new());
//! file.write_module(&mut out);
//! for document in file.documents() {
//!     match reader.read(document, &mut function)? {
//!         Some(origin) => {
//!             function.verify().map_err(|error| origin.locate(&error))?;
//!             // Passes go here.
//!             origin.write(&mut out, &function);
//!         }
//!         None => document.write_unchanged(&mut out),
//!     }
//! }
//! # assert!(out.contains("alignment: 4"));
//! # Ok::<(), gmir_text::Error>(())
//! ```
//!
//! This crate knows nothing of targets or passes. The syntax of an instruction is printed by `gmir-ir`.

mod error;
mod file;
mod keys;
mod layout;
mod origin;
mod read;
mod span;
mod type_classes;
mod write;
mod yaml;

pub use error::Error;
pub use file::{Document, HOW_TO_CONVERT, MirFile};
pub use origin::Origin;
pub use read::{Reader, parse_function, parse_type};
pub use write::function_to_string;
