//! The legalizer's expansions of floats, atomics, variadic arguments and jump tables, and its libcalls.
//!
//! Each expansion is tried by itself, on machines that make it take each of its paths.

mod atomics;
mod boundaries;
mod control;
mod libcalls;
mod lowerings;

use gmir::legalize::table::TableBuilder;
use gmir::legalize::{LegalityTable, Legalizer};
use gmir_check::{Checker, Effort, Verdict};
use gmir_ir::{Function, Opcode};

const EFFORT: Effort = Effort::new(300, 600);

fn parse(text: &str) -> Function {
    gmir_text::parse_function(text).unwrap_or_else(|error| panic!("{error}"))
}

fn body(function: &Function) -> String {
    let mut text = String::new();
    gmir_ir::print::write_body(&mut text, function, "");
    text
}

/// A function that returns what `operation` makes of its parameters. `operation` has a `{}` for them.
fn single(results: &[&str], operation: &str, params: &[&str]) -> Function {
    let list = |prefix: &str, types: &[&str], is_typed: bool| {
        let reg = |(number, ty)| {
            if is_typed { format!("%{prefix}{number}:_({ty})") } else { format!("%{prefix}{number}") }
        };
        types.iter().enumerate().map(reg).collect::<Vec<_>>().join(", ")
    };
    let operation = operation.replace("{}", &list("p", params, false));
    let (params, defined, returned) =
        (list("p", params, true), list("r", results, true), list("r", results, false));
    parse(&format!("{params} = G_PARAMS\n{defined} = {operation}\nG_RETURN {returned}"))
}

/// A machine on which everything is legal, unless the rules that `add` writes say otherwise.
fn machine(add: impl FnOnce(&mut TableBuilder)) -> LegalityTable {
    let mut table = TableBuilder::new();
    add(&mut table);
    table.rules(Opcode::built_in().map(|info| info.opcode)).legal();
    table.finish()
}

fn legalize(table: &LegalityTable, before: &Function) -> Function {
    let mut after = before.clone();
    Legalizer::new().run(&mut after, table, None).unwrap_or_else(|error| panic!("{error}"));
    after.verify().unwrap_or_else(|error| panic!("{error}\n{}", body(&after)));
    assert!(after.all_insts().all(|inst| table.is_legal(&after, inst)), "{}", body(&after));
    after
}

/// Legalizes `before`, and checks that the result refines it.
fn checked(table: &LegalityTable, before: &Function) -> Function {
    let after = legalize(table, before);
    match Checker::new().with_effort(EFFORT).check(before, &after) {
        Ok(Verdict::Tested(testing)) if testing.agreed > 0 => after,
        Ok(verdict) => panic!("{verdict}\n{}\nbecame\n{}", body(before), body(&after)),
        Err(stop) => panic!("{stop}\n{}\nbecame\n{}", body(before), body(&after)),
    }
}

fn count(function: &Function, opcode: Opcode) -> usize {
    function.all_insts().filter(|&inst| function.opcode(inst) == opcode).count()
}
