//! Editing the control-flow graph.

use crate::body::edges::Probability;
use crate::body::positions::List;
use crate::{Attr, Block, Change, Function, Journal};
use core::mem::take;

const CERTAIN: u32 = 1 << 31;

impl Function {
    /// Sets the chance of taking each successor. A list of the wrong length makes them unknown.
    pub fn set_probabilities(&mut self, block: Block, shares: &[u32]) {
        let fits = shares.len() == self.successors(block).len();
        let (list, pool) =
            (&mut self.body.blocks.data[block].probabilities, &mut self.body.blocks.probabilities);
        list.clear(pool);
        if fits {
            list.extend(shares.iter().map(|&share| Probability(share.min(CERTAIN))), pool);
        }
    }

    /// Records that `from` can branch to `to`. A new edge makes the probabilities unknown.
    pub fn add_edge(&mut self, from: Block, to: Block) {
        if !self.has_edge(from, to) {
            Journal::record_edge(self, from, to);
            let blocks = &mut self.body.blocks;
            blocks.data[from].successors.push(to, &mut blocks.lists);
            blocks.data[from].probabilities.clear(&mut blocks.probabilities);
            blocks.version += 1;
            self.add_predecessor(to, from);
        }
    }

    /// Removes an edge and the phi inputs that came along it, but no branch.
    pub fn remove_edge(&mut self, from: Block, to: Block) {
        let Some(position) = self.successors(from).iter().rposition(|&block| block == to) else { return };
        self.take_successor(from, position);
        self.forget_predecessor(to, from);

        let blocks = &mut self.body.blocks;
        let shares = blocks.data[from].probabilities.as_mut_slice(&mut blocks.probabilities);
        let total: u64 = shares.iter().map(|share| u64::from(share.0)).sum();
        let even = u64::from(CERTAIN) / shares.len().max(1) as u64;
        for share in shares {
            share.0 = (u64::from(share.0) * u64::from(CERTAIN)).checked_div(total).unwrap_or(even) as u32;
        }
    }

    /// Removes a successor, and returns its probability.
    fn take_successor(&mut self, from: Block, position: usize) -> Option<Probability> {
        let blocks = &mut self.body.blocks;
        let data = &mut blocks.data[from];
        data.successors.edit(&mut blocks.lists, |list, pool| list.remove(position, pool));
        let share = data.probabilities.get(position, &blocks.probabilities)?;
        data.probabilities.remove(position, &mut blocks.probabilities);
        Some(share)
    }

    fn forget_predecessor(&mut self, block: Block, predecessor: Block) {
        self.body.blocks.version += 1;
        self.journal.record(Change::LostPredecessor(block));
        self.edit_phis(block, |function, phi| function.remove_incoming(phi, predecessor));
        if let Some(position) = self.find_predecessor(block, predecessor) {
            self.body.blocks.data[block]
                .predecessors
                .edit(&mut self.body.blocks.lists, |list, pool| list.swap_remove(position, pool));
            self.note_predecessor(block, position);
        }
    }

    fn add_predecessor(&mut self, block: Block, predecessor: Block) {
        let position =
            self.body.blocks.data[block].predecessors.push(predecessor, &mut self.body.blocks.lists);
        self.note_predecessor(block, position);
    }

    fn find_predecessor(&mut self, block: Block, predecessor: Block) -> Option<usize> {
        let predecessors = self.body.blocks.data[block].predecessors.as_slice(&self.body.blocks.lists);
        self.body.blocks.positions.find(List::Predecessors(block), predecessors, predecessor)
    }

    fn note_predecessor(&mut self, block: Block, position: usize) {
        let predecessors = self.body.blocks.data[block].predecessors.as_slice(&self.body.blocks.lists);
        self.body.blocks.positions.note(List::Predecessors(block), predecessors, position);
    }

    /// Makes the generic branches of `from`, and their jump tables, go to `new` in place of `old`.
    ///
    /// The phis of `old` lose their input from `from`. Giving the phis of `new` one is left to the caller.
    pub fn redirect_edge(&mut self, from: Block, old: Block, new: Block) {
        let position = self.successors(from).iter().position(|&block| block == old);
        let Some(position) = position.filter(|_| old != new) else { return };
        let mut next = self.resolve(self.before_terminators(from)).1;
        while let Some(branch) = next {
            match self[branch].attr {
                Attr::Block(target) if target == old => self.set_attr(branch, Attr::Block(new)),
                Attr::JumpTable(table) => self.redirect_jump_table(table, old, new),
                _ => {}
            }
            next = self.next_inst(branch);
        }

        if !self.has_edge(from, new) {
            self.body.blocks.data[from]
                .successors
                .edit(&mut self.body.blocks.lists, |list, pool| list.as_mut_slice(pool)[position] = new);
            self.add_predecessor(new, from);
        } else if let Some(moved) = self.take_successor(from, position)
            && let Some(kept) = self.successors(from).iter().position(|&block| block == new)
        {
            let shares =
                self.body.blocks.data[from].probabilities.as_mut_slice(&mut self.body.blocks.probabilities);
            shares[kept].0 = shares[kept].0.saturating_add(moved.0).min(CERTAIN);
        }
        self.journal.record(Change::Bypassed(old));
        self.forget_predecessor(old, from);
    }

    /// Gives the successors of `from` to `to`, which has none.
    pub(super) fn transfer_successors(&mut self, from: Block, to: Block) {
        self.body.blocks.data[to].successors = take(&mut self.body.blocks.data[from].successors);
        self.body.blocks.data[to].probabilities = take(&mut self.body.blocks.data[from].probabilities);
        for position in 0..self.successors(to).len() {
            let successor = self.successors(to)[position];
            if let Some(place) = self.find_predecessor(successor, from) {
                self.body.blocks.data[successor]
                    .predecessors
                    .edit(&mut self.body.blocks.lists, |list, pool| list.as_mut_slice(pool)[place] = to);
                self.note_predecessor(successor, place);
            }
            self.rename_incoming(successor, from, to);
        }
        self.body.blocks.version += 1;
    }
}
