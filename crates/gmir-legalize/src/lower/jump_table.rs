//! Branching through a jump table, as a binary search over its runs of equal entries.

use crate::{Expander, Expansion, Operation, Replacement};
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use gmir_ir::{Attr, Block, InsertPoint, Int, IntPredicate, Reg};

/// The first index of some neighbouring entries, and the block that they all name.
type Run = (u32, Block);

pub(super) fn search(x: &mut Expander<'_>, op: &Operation) -> Expansion {
    let Attr::JumpTable(table) = op.attr else { return x.inapplicable() };
    let (head, index) = (x.block(), op.inputs[1]);
    let reachable = 1usize.checked_shl(x.ty(index).bits()).unwrap_or(usize::MAX);
    let mut runs: Vec<Run> =
        (0..).zip(x.function().jump_targets(table).iter().copied()).take(reachable).collect();
    runs.dedup_by_key(|run| run.1);

    let root = x.function_mut().insert_block_after(head);
    let mut sources = BTreeMap::<Block, Vec<Block>>::new();
    x.switch_to(root);
    branch_among(x, index, &runs, &mut sources);

    // A conditional branch before `op` keeps its edge.
    let function = x.function_mut();
    let earlier =
        core::iter::successors(function.previous_inst(op.inst), |&inst| function.previous_inst(inst));
    let kept: Vec<Attr> =
        earlier.map(|inst| function[inst].attr()).filter(|attr| matches!(attr, Attr::Block(_))).collect();
    function.add_edge(head, root);
    for position in (0..function.successors(head).len()).rev() {
        let target = function.successors(head)[position];
        let Some(sources) = sources.get(&target) else { continue };
        function.edit_phis(target, |function, phi| {
            if let Some(value) = function.incoming_value(phi, head) {
                sources.iter().for_each(|&source| function.add_incoming(phi, value, source));
            }
        });
        if !kept.contains(&Attr::Block(target)) {
            function.remove_edge(head, target);
        }
    }
    x.set_insert_point(InsertPoint::Before(op.inst));
    x.br(root);
    Ok(Replacement::nothing())
}

/// Ends the current block with the search among `runs`, and notes which blocks branch to each target.
fn branch_among(x: &mut Expander<'_>, index: Reg, runs: &[Run], sources: &mut BTreeMap<Block, Vec<Block>>) {
    let from = x.block();
    let mut reach = |x: &mut Expander<'_>, runs: &[Run]| match *runs {
        [(_, target)] => {
            sources.entry(target).or_default().push(from);
            target
        }
        _ => x.function_mut().insert_block_after(from),
    };
    match runs {
        [] => _ = x.unreachable(),
        [_] => {
            let target = reach(x, runs);
            x.br(target);
        }
        _ => {
            let (low, high) = runs.split_at(runs.len() / 2);
            let (if_high, if_low) = (reach(x, high), reach(x, low));
            let first_high = Int::new(x.ty(index).bits(), high[0].0.into());
            let is_low = x.icmp(IntPredicate::Ult, index, first_high);
            x.branch(is_low, if_low, if_high);
            for (half, block) in [(low, if_low), (high, if_high)].into_iter().filter(|half| half.0.len() > 1)
            {
                x.switch_to(block);
                branch_among(x, index, half, sources);
            }
        }
    }
}
