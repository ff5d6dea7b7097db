//! The query engine's report.

#[path = "../../../examples/query/src/translate.rs"]
#[expect(unreachable_pub, reason = "it is public in its own crate")]
mod translate;

use super::Workload;
use super::builder::CraneliftBuilder as MachineIRBuilder;
use super::compilers::FrontEnd;
use gmir::Function;
use gmir_example_query::*;
use std::time::{Duration, Instant};

/// Few enough for the columns to stay in the cache, so that the code is what is timed.
const ROWS: usize = 1 << 16;

pub(super) struct Scan {
    query: Query,
    table: Table,
    schema: Vec<Field>,
    results: Vec<Option<i128>>,
}

pub(super) fn workloads() -> Vec<(String, Scan)> {
    let table = orders::table(ROWS, 1);
    let scan = |(name, query): (&str, _)| {
        let results = interpret(&query, &table).unwrap();
        (name.into(), Scan { query, table: table.clone(), schema: table.schema(), results })
    };
    orders::queries().into_iter().map(scan).collect()
}

impl FrontEnd for Scan {
    const PARAMS: usize = 3;

    fn count(&self) -> usize {
        1
    }

    fn build_for_gmir(&self, _: usize, function: &mut Function) {
        build_query(function, &self.query, &self.schema);
    }

    fn build_for_cranelift(&self, _: usize, b: &mut MachineIRBuilder<'_>) {
        translate::translate_query(b, &self.query, &self.schema);
    }
}

impl Workload for Scan {
    fn run(&self, addresses: &[usize]) -> Duration {
        // SAFETY: the front end builds functions of this type.
        let code = unsafe { std::mem::transmute::<usize, QueryFn>(addresses[0]) };
        let columns = self.table.addresses();
        let mut states: Vec<State> =
            self.query.aggregates.iter().map(|(aggregate, _)| aggregate.start()).collect();
        let start = Instant::now();
        // SAFETY: as in the engine.
        let status = unsafe { code(columns.as_ptr(), ROWS, states.as_mut_ptr()) };
        let time = start.elapsed();
        let results =
            self.query.aggregates.iter().zip(states).map(|((aggregate, _), state)| aggregate.result(state));
        assert!(
            status == 0 && results.eq(self.results.iter().copied()),
            "the code disagrees with the interpreter"
        );
        time
    }
}
