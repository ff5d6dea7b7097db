//! The legalizer and the localizer. Every result is verified, confirmed legal and checked against its input.

mod actions;
mod artifacts;
mod calls;
mod errors;
mod localize;
mod random;

use gmir::Target;
use gmir::legalize::table::TableBuilder;
use gmir::legalize::{CallingConvention, LegalityTable, Legalizer};
use gmir::targets::AArch64;
use gmir_check::{Checker, Effort, Verdict};
use gmir_ir::Function;
use gmir_ir::print::write_body;
use std::sync::LazyLock;

static AARCH64: LazyLock<AArch64> = LazyLock::new(AArch64::default);

fn parse(text: &str) -> Function {
    gmir_text::parse_function(text).unwrap_or_else(|error| panic!("{error}"))
}

fn body(function: &Function) -> String {
    let mut text = String::new();
    write_body(&mut text, function, "");
    text
}

/// Returns the number of inputs on which `after` was seen to do what `before` allows.
fn assert_refines(before: &Function, after: &Function, effort: Effort) -> u32 {
    let both = || format!("{}\nbecame\n{}", body(before), body(after));
    after.verify().unwrap_or_else(|error| panic!("{error}\n{}", both()));
    match Checker::new().with_effort(effort).check(before, after) {
        Ok(Verdict::Tested(testing) | Verdict::NotChecked(testing)) => testing.agreed,
        Ok(verdict) => panic!("{verdict}\n{}", both()),
        Err(stop) => panic!("{stop}\n{}", both()),
    }
}

/// Legalizes a copy of `before`, and confirms that all of it is legal and none of it is dead.
fn legalize(
    before: &Function,
    table: &LegalityTable,
    convention: Option<&dyn CallingConvention>,
) -> Function {
    let mut after = before.clone();
    if let Err(error) = Legalizer::new().run(&mut after, table, convention) {
        panic!("{error}\n{}", body(before));
    }
    for inst in after.all_insts() {
        let is_leftover = after.is_dead(inst) && before.all_insts().all(|original| !before.is_dead(original));
        let (text, body) =
            (|| after.inst_to_string(inst), || format!("{}\nbecame\n{}", body(before), body(&after)));
        assert!(table.needs_no_step(&after, inst), "`{}` is not legal in\n{}", text(), body());
        assert!(!is_leftover, "`{}` is dead in\n{}", text(), body());
    }
    after
}

fn legalized_with(table: &LegalityTable, before: &Function) -> String {
    let after = legalize(before, table, AARCH64.calling_convention());
    assert_ne!(assert_refines(before, &after, Effort::QUICK), 0, "nothing was compared");
    body(&after)
}

/// The body of a function, legalized for AArch64.
fn legalized(text: &str) -> String {
    legalized_with(AARCH64.legality(), &parse(text))
}

/// AArch64's table, with the rules that `add` writes tried first.
fn table_with(add: impl FnOnce(&mut TableBuilder)) -> LegalityTable {
    let mut table = TableBuilder::new();
    add(&mut table);
    for opcode in gmir_ir::Opcode::built_in().map(|info| info.opcode) {
        for rule in AARCH64.legality().rules(opcode) {
            table.rules([opcode]).rule(rule.condition.clone(), rule.action.clone());
        }
    }
    table.finish()
}
