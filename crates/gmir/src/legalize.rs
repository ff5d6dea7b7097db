//! The legalizer, which rewrites a function into what a machine can do, and the localizer.
//!
//! A [`LegalityTable`] says which instructions are legal, and names one [`Step`](table::Step) for each other. The
//! [`Legalizer`] takes such steps until nothing illegal is left. Each is general over widths and lane counts, and
//! may leave illegal instructions of its own for later steps, so tables stay short.

pub use gmir_legalize::{
    CallingConvention, Expander, Expansion, FROM_CONSTANT_POOL, LegalityTable, LegalizeError, Legalizer,
    Localizer, Operation, PhysicalRegister, Place, Refusal, RegistersTaken, Replacement,
    rematerialization_cost, table, validate,
};
