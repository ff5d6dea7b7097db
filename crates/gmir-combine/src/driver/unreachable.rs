//! Removes the blocks that control cannot reach.

use gmir_ir::opcodes::G_UNREACHABLE;
use gmir_ir::{Attr, Block, Dominators, Flags, Function, InsertPoint};

pub(super) fn remove_blocks(function: &mut Function, dominators: &Dominators) {
    let mut has_removed = false;
    let mut next = function.entry();
    while let Some(block) = next {
        next = function.next_block(block);
        if !dominators.is_reachable(block) {
            has_removed = true;
            let previous = function.previous_block(block);
            function.remove_block(block);
            if function.label(block).is_pinned {
                restore_empty(function, block, previous);
            }
        }
    }
    if has_removed {
        // Only a branch that has itself gone could have used such a table.
        for table in function.jump_tables() {
            if !function.jump_targets(table).iter().all(|&target| function.has_block(target)) {
                function.set_jump_targets(table, &[]);
            }
        }
    }
}

/// Something outside the body still names the block.
fn restore_empty(function: &mut Function, block: Block, previous: Option<Block>) {
    function.place_block(block, previous);
    if function.signature().is_some() {
        function.insert(InsertPoint::End(block), G_UNREACHABLE, Flags::empty(), Attr::None, &[], &[]);
    }
}
