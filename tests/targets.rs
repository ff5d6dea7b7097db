//! The built-in targets' tables, and the tools that check and explain tables.

mod command;
mod every_operation;
mod validator;

use gmir::Target;
use gmir::check::{Checker, Effort, Testing, Verdict};
use gmir_ir::Function;

fn target(name: &str, features: &str) -> Box<dyn Target> {
    gmir::targets::lookup(name, features).unwrap()
}

/// Legalizes a copy of `before`, and confirms that all of it is legal.
fn legalize(target: &dyn Target, before: &Function) -> Result<Function, String> {
    let (mut after, table) = (before.clone(), target.legality());
    let mut legalizer = gmir::legalize::Legalizer::new();
    legalizer.run(&mut after, table, target.calling_convention()).map_err(|error| error.to_string())?;
    let illegal = after.all_insts().find(|&inst| !table.is_legal(&after, inst));
    illegal.map(|inst| format!("`{}` is not legal", after.inst_to_string(inst))).map_or(Ok(after), Err)
}

/// Runs both functions in the interpreter, which also verifies them.
fn compare(before: &Function, after: &Function, effort: Effort) -> Result<Testing, String> {
    match Checker::new().with_effort(effort).check(before, after).map_err(|stop| stop.to_string())? {
        Verdict::Tested(testing) | Verdict::NotChecked(testing) => Ok(testing),
        verdict => Err(verdict.to_string()),
    }
}
