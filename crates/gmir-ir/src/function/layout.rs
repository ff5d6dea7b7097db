//! Linking instructions into blocks, with ranks that keep their order.

use crate::body::layout::Placement;
use crate::{Block, Function, Inst};

/// The gap in rank after an appended instruction.
const APPEND_GAP: u64 = 1 << 30;
/// The gap before an inserted one. It is small because the next insertion usually follows it.
const INSERT_GAP: u64 = 1 << 12;

impl Function {
    /// Puts `inst`, which is unlinked, before `next` in `block`.
    #[inline(always)]
    pub(super) fn link_inst(&mut self, inst: Inst, block: Block, next: Option<Inst>) {
        let ends = &mut self.body.blocks.data[block];
        let previous = match next {
            Some(next) => core::mem::replace(&mut self.body.insts.records[next].node.previous, inst.into()),
            None => core::mem::replace(&mut ends.last, inst.into()),
        };
        let floor = match previous.expand() {
            Some(previous) => {
                self.body.insts.records[previous].node.next = inst.into();
                self.body.insts.records[previous].node.rank
            }
            None => {
                ends.first = inst.into();
                0
            }
        };
        let gap = next
            .map_or(APPEND_GAP, |next| INSERT_GAP.min((self.body.insts.records[next].node.rank - floor) / 2));
        let node = &mut self.body.insts.records[inst].node;
        (node.previous, node.next, node.block, node.rank) = (previous, next.into(), block, floor + gap);
        if gap == 0 {
            self.spread_ranks(inst, floor);
        }
    }

    /// Dietz and Sleator's relabelling: spreads the shortest run from `first` whose span exceeds the square of
    /// its length. That costs amortized logarithmic time, wherever the insertions fall.
    #[cold]
    fn spread_ranks(&mut self, first: Inst, floor: u64) {
        let mut count = 1;
        let mut end = self.body.insts.records[first].node.next;
        let gap = loop {
            let Some(inst) = end.expand() else { break APPEND_GAP };
            let span = self.body.insts.records[inst].node.rank - floor;
            if span > (count + 1) * (count + 1) {
                break span / (count + 1);
            }
            (count, end) = (count + 1, self.body.insts.records[inst].node.next);
        };
        let mut node = &mut self.body.insts.records[first].node;
        for step in 1..=count {
            node.rank = floor + step * gap;
            let Some(next) = node.next.expand() else { break };
            node = &mut self.body.insts.records[next].node;
        }
    }

    #[inline(always)]
    pub(super) fn unlink_inst(&mut self, inst: Inst) {
        let Placement { previous, next, block, .. } = self.body.insts.records[inst].node;
        match previous.expand() {
            Some(previous) => self.body.insts.records[previous].node.next = next,
            None => self.body.blocks.data[block].first = next,
        }
        match next.expand() {
            Some(next) => self.body.insts.records[next].node.previous = previous,
            None => self.body.blocks.data[block].last = previous,
        }
    }
}
