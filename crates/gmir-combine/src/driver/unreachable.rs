//! Removes the blocks that control cannot reach, so that no rule ever sees one.
//!
//! Dominators are not recomputed for each edge that goes. It is enough that every block keeps a predecessor that
//! comes before it in their old order, for then a path still leads back to the entry.

use crate::analysis::Analyses;
use crate::helper::When;
use gmir_ir::opcodes::G_UNREACHABLE;
use gmir_ir::{Attr, Block, Change, Dominators, Flags, Function, InsertPoint, Journal};

/// Computes the dominators afresh, and removes every block that they do not reach.
pub(super) fn remove_all(function: &mut Function, dominators: &mut Dominators) {
    dominators.compute(function);
    let mut next = function.entry();
    while let Some(block) = next {
        next = function.next_block(block);
        if !dominators.is_reachable(block) {
            remove(function, block);
        }
    }
}

/// Removes what the changes in the journal have cut off, and keeps what the dominators claim true.
///
/// Says how the ways through the function have changed, as they have not when two blocks were only joined.
pub(super) fn follow_lost_edges(
    function: &mut Function,
    dominators: &mut Dominators,
    analyses: &mut Analyses,
) -> When {
    if !has_lost_predecessor(function) {
        return When::empty();
    }
    let mut is_in_doubt = false;
    // Removing a block adds its successors to the journal, which thus serves as the worklist.
    let mut position = 0;
    while let Some(&change) = Journal::changes(function).get(position) {
        position += 1;
        match change {
            Change::Bypassed(block) => {
                dominators.demote(block);
                // One of them has gained a way in that does not pass this block's test.
                if let &[first, second] = function.successors(block) {
                    [first, second].into_iter().for_each(|beyond| analyses.forget_ways_through(beyond));
                }
            }
            Change::LostPredecessor(block) if has_lost_its_way_in(function, dominators, block) => {
                if function.predecessors(block).iter().all(|&latch| dominators.dominates(block, latch)) {
                    remove(function, block);
                } else {
                    // Only a loop with several entries comes to this.
                    is_in_doubt = true;
                }
            }
            _ => {}
        }
    }
    if is_in_doubt {
        analyses.forget_dominators();
        remove_all(function, dominators);
    }
    if has_lost_predecessor(function) { When::EDGES | When::WAYS_IN } else { When::EDGES }
}

/// Whether the journal says so of a block that is still there.
#[inline]
fn has_lost_predecessor(function: &Function) -> bool {
    let is_loss =
        |change: &Change| matches!(*change, Change::LostPredecessor(block) if function.has_block(block));
    Journal::changes(function).iter().any(is_loss)
}

fn has_lost_its_way_in(function: &Function, dominators: &Dominators, block: Block) -> bool {
    let place = dominators.preorder_index(block);
    function.has_block(block)
        && function.entry() != Some(block)
        && function.predecessors(block).iter().all(|&from| dominators.preorder_index(from) >= place)
}

fn remove(function: &mut Function, block: Block) {
    let previous = function.previous_block(block);
    function.remove_block(block);
    // Something outside the body still names a pinned block.
    if function.label(block).is_pinned {
        function.place_block(block, previous);
        if function.signature().is_some() {
            function.insert(InsertPoint::End(block), G_UNREACHABLE, Flags::empty(), Attr::None, &[], &[]);
        }
    }
}

/// Empties the tables that name a removed block. Only a branch that has itself gone could have used one.
pub(super) fn clear_jump_tables(function: &mut Function) {
    for table in function.jump_tables() {
        if !function.jump_targets(table).iter().all(|&target| function.has_block(target)) {
            function.set_jump_targets(table, &[]);
        }
    }
}
