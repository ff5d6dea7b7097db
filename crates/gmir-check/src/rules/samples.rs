//! Proving single instances, of what cannot be proved whole.

use super::drawing::Setting;
use super::search::{Rewrite, Search};
use super::subject::Subject;
use super::{Coverage, Finding, judge};
use crate::{Checker, Solver, Verdict};
use gmir_ir::opcodes::G_CALL;
use gmir_ir::{Dominators, Function};

const WIDTHS: [u32; 5] = [1, 8, 16, 32, 64];
/// How many instances are proved at each width.
const PROOFS_PER_WIDTH: u32 = 3;
/// How many instances may be drawn to find one that can be put to the solver.
const DRAWS_PER_PROOF: u32 = 10;
const EASY_SHARE: u32 = 5;

/// Stops at the first instance that defeats the solver, since the wider ones would too, and slowly.
pub(super) fn prove(
    subject: &mut dyn Subject,
    prover: &mut Checker,
    coverage: &mut Coverage,
) -> Result<(), Box<Finding>> {
    let mut search = Search::new(subject);
    // Below 16 bits a float takes any format, and the widest would defeat the solver before the others were tried.
    let least_width = coverage
        .proved_widths
        .last()
        .map_or(if coverage.is_about_floats { 16 } else { 1 }, |width| width + 1);
    for width in WIDTHS.into_iter().filter(|&width| width >= least_width) {
        let wanted = coverage.proved + PROOFS_PER_WIDTH;
        for _ in 0..PROOFS_PER_WIDTH * DRAWS_PER_PROOF {
            let found = search.next(Setting { lanes: 1, width }, 10)?.filter(|_| coverage.proved < wanted);
            let Some(Rewrite { before, after }) = found else { break };
            if has_loop_or_call(&before.function) {
                continue;
            }
            if judge(prover, before, after)? != Verdict::Proved {
                return Ok(());
            }
            coverage.proved += 1;
        }
    }
    Ok(())
}

/// The same with a share of the solver's limit, for a pattern whose hard instances have had their turn.
pub(super) fn prove_easy(
    subject: &mut dyn Subject,
    prover: &mut Checker,
    coverage: &mut Coverage,
) -> Result<(), Box<Finding>> {
    let Ok(limit) = prover.solver().map(Solver::resource_limit) else { return Ok(()) };
    let whole = *limit;
    *limit = whole.div_ceil(EASY_SHARE);
    let outcome = prove(subject, prover, coverage);
    prover.solver().into_iter().for_each(|solver| *solver.resource_limit() = whole);
    outcome
}

/// Whether an instance is of a kind that no solver is asked about.
fn has_loop_or_call(function: &Function) -> bool {
    let mut earlier = Vec::new();
    let has_loop = Dominators::new(function).reverse_post_order().iter().any(|&block| {
        earlier.push(block);
        function.successors(block).iter().any(|successor| earlier.contains(successor))
    });
    has_loop || function.all_insts().any(|inst| function.opcode(inst) == G_CALL)
}
