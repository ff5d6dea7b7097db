//! Finds the rules that your pipeline lacks, in what it leaves of your functions.
//!
//! ```
//! use gmir::suggest::Suggester;
//! use gmir::{Function, MachineIRBuilder, Pipeline, Signature, llt::S32};
//!
//! let mut function = Function::new("scale", Signature::new([S32], [S32]));
//! let mut b = MachineIRBuilder::at_entry(&mut function);
//! let scaled = b.mul(b.param(0), 16);
//! b.ret([scaled]);
//! Pipeline::new().without_rule("mul_by_pow2")?.run(&mut function)?;
//!
//! let mut suggester = Suggester::new();
//! suggester.collect(&function);
//! let report = suggester.suggest(|_, _| {});
//! assert_eq!(report.suggestions[0].rule, "mul(x: T, #a) if a.is_power_of_two() => shl(x, #a.trailing_zeros())");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use gmir_suggest::{Report, Suggester, Suggestion};
