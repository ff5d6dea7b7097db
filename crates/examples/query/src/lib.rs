//! A query engine that compiles a filter and some aggregates into one loop over columns.
//!
//! It has SQL's three-valued logic, and decimals of up to 38 digits. [`translate_query`] is the front end.

mod interpreter;
pub mod orders;
mod query;
mod table;
mod translate;

pub use interpreter::interpret;
pub use query::{Aggregate, Number, Predicate, Query, State};
pub use table::{Column, Decimal, Field, Table};
pub use translate::translate_query;

use gmir::jit::{Callable, Jit};
use gmir::llt::{P0, S64};
use gmir::{Function, MachineIRBuilder, Signature};

gmir::rules! {
    /// What only three-valued logic is full of.
    pub SqlRules;

    /// `x AND y` is true when both are, so whether it is otherwise false or unknown need not be worked out.
    conjunction_is_true: and(both @ and(x, y), not(and(has_unknown, and(or(_, x), or(_, y))))) => and(both, not(has_unknown));
}

/// A compiled query, as [`translate_query`] describes it.
pub type QueryFn = unsafe extern "C" fn(*const *const u8, usize, *mut State) -> u64;

/// Why a query has no results.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// It names a column that the table lacks.
    #[error("there is no column {0}")]
    NoSuchColumn(usize),
    /// A number in it could have over 38 digits.
    #[error("a number could have over 38 digits")]
    TooManyDigits,
    /// It was compiled for a table with other fields.
    #[error("the query was compiled for another schema")]
    OtherSchema,
    /// A sum left the range of 128 bits.
    #[error("a sum overflowed")]
    Overflow,
    /// It could not be compiled.
    #[error(transparent)]
    Jit(#[from] gmir::jit::Error),
}

/// Builds a checked `query` into `function`, whose memory is reused.
pub fn build_query(function: &mut Function, query: &Query, schema: &[Field]) {
    function.reset("query", Signature::new([P0, S64, P0], [S64]));
    translate_query(&mut MachineIRBuilder::at_entry(function), query, schema);
}

/// Compiles queries.
#[derive(Debug)]
pub struct Engine {
    jit: Jit,
    function: Function,
}

impl Engine {
    /// An engine for this machine.
    pub fn new() -> Result<Self, Error> {
        let jit = Jit::new()?.with_rules(SqlRules).with_verification(cfg!(debug_assertions));
        Ok(Self { jit, function: Function::default() })
    }

    /// Compiles `query` for tables with the fields of `schema`.
    pub fn compile(&mut self, query: &Query, schema: &[Field]) -> Result<CompiledQuery, Error> {
        query.check(schema)?;
        build_query(&mut self.function, query, schema);
        let code = self.jit.compile(&mut self.function)?.callable("query")?;
        let aggregates = query.aggregates.iter().map(|&(aggregate, _)| aggregate).collect();
        Ok(CompiledQuery { code, schema: schema.into(), aggregates })
    }
}

/// A query as machine code, which is freed with it.
#[derive(Clone, Debug)]
pub struct CompiledQuery {
    code: Callable<QueryFn>,
    schema: Vec<Field>,
    aggregates: Vec<Aggregate>,
}

impl CompiledQuery {
    /// The result of each aggregate.
    #[expect(unsafe_code)]
    pub fn run(&self, table: &Table) -> Result<Vec<Option<i128>>, Error> {
        if table.schema() != self.schema {
            return Err(Error::OtherSchema);
        }
        let addresses = table.addresses();
        let mut states: Vec<State> = self.aggregates.iter().map(|aggregate| aggregate.start()).collect();
        // SAFETY: the columns are as the code assumes, each has so many rows, and each aggregate has its state.
        if unsafe { (self.code)(addresses.as_ptr(), table.rows(), states.as_mut_ptr()) } != 0 {
            return Err(Error::Overflow);
        }
        Ok(self.aggregates.iter().zip(states).map(|(aggregate, state)| aggregate.result(state)).collect())
    }
}
