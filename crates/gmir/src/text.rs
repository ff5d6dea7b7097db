//! Reads and writes LLVM's `.mir` files, and gmir's own form of them.
//!
//! For one function, as in a test, there are [`parse_function`] and [`function_to_string`]:
//!
//! ```
//! let function = gmir::text::parse_function(
//!     "%x:_(s32) = G_PARAMS
//!      %double:_(s32) = G_ADD %x, %x
//!      G_RETURN %double",
//! )?;
//! assert!(gmir::text::function_to_string(&function).contains("(s32) -> (s32)"));
//! # Ok::<(), gmir::text::Error>(())
//! ```
//!
//! A whole file is cut into documents, and each is read, changed and written on its own. So memory stays
//! small, and documents can go to different threads:
//!
//! ```
//! use gmir::text::{MirFile, Reader};
//! # let text = "name: f\nalignment: 4\nbody: |\n  bb.0:\n    RET_ReallyLR\n";
//!
//! let file = MirFile::new(text)?;
//! let (mut reader, mut function, mut out) = (Reader::new(), gmir::Function::default(), String::new());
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
//! # Ok::<(), gmir::text::Error>(())
//! ```

pub use gmir_text::{
    Document, Error, FORMAT_VERSION, MirFile, Origin, Reader, function_to_string, parse_function, parse_type,
};
