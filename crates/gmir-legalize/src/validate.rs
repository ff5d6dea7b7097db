//! Finding the faults of a table, and explaining what it does.
//!
//! The [`Validator`] does not reason about rules. It builds each opcode at each of many types, and runs the real
//! legalizer on it, so what it finds is what a user of the table would meet.
//!
//! ```
//! # mod gmir { pub use {gmir_ir as ir, gmir_legalize as legalize}; }
//! use gmir::ir::{DataModel, llt::*, opcodes::*};
//! use gmir::legalize::table::TableBuilder;
//! use gmir::legalize::validate::Validator;
//!
//! let mut table = TableBuilder::new();
//! table.rules([G_ADD]).legal_for([S32]).min_scalar(0, S32);
//! let table = table.finish();
//!
//! let validator = Validator::new(&table, DataModel::default()).with_opcodes([G_ADD]);
//! let report = validator.with_types([S8, S32, S64]).run();
//! assert_eq!(report.faults.len(), 1);
//! assert_eq!(report.faults[0].to_string(), "hole at G_ADD s64: the target does not support it");
//! ```

mod explanation;
mod queries;
mod report;
mod sample;

pub use explanation::Explanation;
pub use report::{Report, TableFault};

use crate::table::Query;
use crate::{CallingConvention, LegalityTable, Legalizer};
use alloc::string::ToString;
use alloc::vec::Vec;
use gmir_ir::opcodes::G_VSCALE;
use gmir_ir::{DataModel, Function, Llt, Opcode, Properties, Verifier};

/// Walks every opcode over a set of types, and reports holes, cycles and rules that never match.
#[derive(Clone, Debug)]
pub struct Validator<'a> {
    table: &'a LegalityTable,
    data_model: DataModel,
    convention: Option<&'a dyn CallingConvention>,
    opcodes: Vec<Opcode>,
    types: Vec<Llt>,
    has_usual_types: bool,
}

impl<'a> Validator<'a> {
    /// A validator for functions in gmir's own form.
    ///
    /// It tries every opcode that is not structural, but for `G_VSCALE`: scalable vectors are out of scope.
    pub fn new(table: &'a LegalityTable, data_model: DataModel) -> Self {
        let needs_rules = Opcode::built_in().filter(|info| !info.has(Properties::STRUCTURAL));
        let opcodes = needs_rules.map(|info| info.opcode).filter(|&opcode| opcode != G_VSCALE).collect();
        let types = queries::usual_types(table, data_model);
        Self { table, data_model, convention: None, opcodes, types, has_usual_types: true }
    }

    /// Tries functions in LLVM's form too, if there is a `convention`.
    pub fn with_convention(self, convention: Option<&'a dyn CallingConvention>) -> Self {
        Self { convention, ..self }
    }

    /// Tries only `opcodes`.
    pub fn with_opcodes(self, opcodes: impl IntoIterator<Item = Opcode>) -> Self {
        Self { opcodes: opcodes.into_iter().collect(), ..self }
    }

    /// Legalizes only at `types`, in place of the usual ones.
    ///
    /// Those are scalars of 1 to 256 bits, a pointer, vectors of 2 to 16 lanes, and all that the table lists.
    /// Other types cannot show that a rule never matches, so none is then reported.
    pub fn with_types(self, types: impl IntoIterator<Item = Llt>) -> Self {
        Self { types: types.into_iter().collect(), has_usual_types: false, ..self }
    }

    /// The opcodes that it tries.
    pub fn opcodes(&self) -> &[Opcode] {
        &self.opcodes
    }

    /// The instructions of `opcode` that it tries.
    ///
    /// They cover each valid combination of types, with every predicate and several accesses, immediates and
    /// constant inputs. At each combination the plainest comes first.
    pub fn queries(&self, opcode: Opcode) -> Vec<Query> {
        let mut all = opcode.info().map_or(Vec::new(), |info| queries::of_opcode(info, &self.types));
        if self.convention.is_some() {
            all.extend_from_within(..);
            let count = all.len() / 2;
            all[count..].iter_mut().for_each(|query| query.is_llvm_form = true);
            all.extend(queries::on_x87_floats(self.table, opcode, self.data_model));
        }
        all
    }

    /// A function around one instruction that fits `query`, unless no valid instruction does.
    ///
    /// In gmir's own form it takes the inputs and returns the results. In LLVM's it keeps them in the memory that
    /// its first argument points to, and its blocks end without returning.
    pub fn sample(&self, query: &Query) -> Option<Function> {
        sample::build(query, self.data_model, self.convention)
    }

    /// The steps that make an instruction legal, unless no valid instruction fits `query`.
    pub fn explain(&self, query: &Query) -> Option<Explanation> {
        Some(Explanation::new(self.table, self.convention, *query, self.sample(query)?))
    }

    /// Tries everything.
    pub fn run(&self) -> Report {
        let (mut report, mut legalizer, mut verifier) =
            (Report::default(), Legalizer::new(), Verifier::default());
        let mut matches = report::Matches::default();
        for &opcode in &self.opcodes {
            let queries = self.queries(opcode);
            if self.has_usual_types {
                matches.note(self.table, opcode, &queries);
            }
            for query in queries {
                let Some(mut function) = self.sample(&query) else { continue };
                report.tried += 1;
                let fault = match legalizer.run_to_the_end(&mut function, self.table, self.convention) {
                    Err(error) => TableFault::of_error(query, error),
                    Ok(()) => verifier
                        .verify(&function)
                        .err()
                        .map(|why| TableFault::Invalid(query, why.to_string())),
                };
                report.faults.extend(fault);
            }
        }
        report.faults.extend(matches.unmatched());
        report
    }
}
