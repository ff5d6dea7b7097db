//! The hints that come from the blocks round a branch.

use crate::Hints;
use crate::analysis::Analyses;
use gmir_ir::opcodes::{DEBUG, G_BRCOND, G_ICMP, G_PHI, G_UNREACHABLE};
use gmir_ir::{Function, Inst, Loops, Properties};

#[inline]
pub(super) fn hints(function: &Function, analyses: &mut Analyses, loops: &Loops, branch: Inst) -> Hints {
    let block = function.block_of(branch);
    let (successors, mut hints) = (function.successors(block), Hints::empty());
    if let &[successor] = successors {
        hints = Hints::ONE_SUCCESSOR;
        hints.set(Hints::ONLY_WAY_IN, function.predecessors(successor).len() == 1);
        let earlier = function.previous_code(branch);
        let ends_purely = earlier.is_none_or(|inst| !function.has(inst, Properties::IMPURE));
        hints.set(Hints::PASSAGE, ends_purely && function.predecessors(block).len() == 1);
        hints.set(Hints::EMPTY_BLOCK, earlier.is_none());
    }
    if function.opcode(branch) == G_BRCOND {
        let earlier = function.previous_code(branch);
        let earlier = earlier
            .filter(|&inst| function.opcode(inst) == G_ICMP)
            .map_or(earlier, |test| function.previous_code(test));
        let is_bare = earlier.is_none_or(|inst| function.opcode(inst) == G_PHI);
        hints.set(Hints::BARE_JOIN, is_bare && function.predecessors(block).len() > 1);
        for &successor in successors {
            let first =
                function.insts(successor).map(|inst| function.opcode(inst)).find(|&opcode| opcode != DEBUG);
            if first.is_none_or(|opcode| opcode == G_UNREACHABLE) {
                hints |= Hints::DEAD_END;
            }
        }
        hints.set(Hints::TESTED_BEFORE, analyses.note_test(function, function.inputs(branch)[0]));
    } else if function.signature().is_some() && successors.len() <= 2 {
        let is_entered = |&to: &_| loops.header(to) == Some(to) && !loops.contains(to, block);
        hints.set(Hints::ENTERS_LOOP, successors.iter().any(is_entered));
    }
    hints
}
