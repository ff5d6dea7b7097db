//! The control-flow graph. Two blocks have at most one edge between them, in each direction.

use super::positions::List;
use crate::{Attr, Block, Change, Function};
use core::mem::take;
use cranelift_entity::entity_impl;

/// A share of 2³¹. It is an entity only so that it can live in a pooled list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Probability(u32);
entity_impl!(Probability);

const CERTAIN: u32 = 1 << 31;

impl Function {
    /// A number that changes whenever a block or an edge does.
    #[doc(hidden)]
    #[inline]
    pub fn cfg_version(&self) -> u64 {
        self.blocks.version
    }

    /// The blocks that `block` can branch to.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.blocks.data[block].successors.as_slice(&self.blocks.lists)
    }

    /// The blocks that can branch to `block`.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.blocks.data[block].predecessors.as_slice(&self.blocks.lists)
    }

    /// The chance of taking each successor of `block`, as a share of 2³¹. It is empty if they are unknown.
    pub fn probabilities(&self, block: Block) -> impl ExactSizeIterator<Item = u32> {
        let list = self.blocks.data[block].probabilities.as_slice(&self.blocks.probabilities);
        list.iter().map(|probability| probability.0)
    }

    /// Sets the chance of taking each successor. A list of the wrong length makes them unknown.
    pub fn set_probabilities(&mut self, block: Block, shares: &[u32]) {
        let fits = shares.len() == self.successors(block).len();
        let (list, pool) = (&mut self.blocks.data[block].probabilities, &mut self.blocks.probabilities);
        list.clear(pool);
        if fits {
            list.extend(shares.iter().map(|&share| Probability(share.min(CERTAIN))), pool);
        }
    }

    /// Whether `from` can branch to `to`.
    pub fn has_edge(&self, from: Block, to: Block) -> bool {
        let (successors, predecessors) = (self.successors(from), self.predecessors(to));
        if successors.len() < predecessors.len() {
            successors.contains(&to)
        } else {
            predecessors.contains(&from)
        }
    }

    /// Records that `from` can branch to `to`. A new edge makes the probabilities unknown.
    pub fn add_edge(&mut self, from: Block, to: Block) {
        if !self.has_edge(from, to) {
            let blocks = &mut self.blocks;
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

        let blocks = &mut self.blocks;
        let shares = blocks.data[from].probabilities.as_mut_slice(&mut blocks.probabilities);
        let total: u64 = shares.iter().map(|share| u64::from(share.0)).sum();
        let even = u64::from(CERTAIN) / shares.len().max(1) as u64;
        for share in shares {
            share.0 = (u64::from(share.0) * u64::from(CERTAIN)).checked_div(total).unwrap_or(even) as u32;
        }
    }

    /// Removes a successor, and returns its probability.
    fn take_successor(&mut self, from: Block, position: usize) -> Option<Probability> {
        let blocks = &mut self.blocks;
        let data = &mut blocks.data[from];
        data.successors.edit(&mut blocks.lists, |list, pool| list.remove(position, pool));
        let share = data.probabilities.get(position, &blocks.probabilities)?;
        data.probabilities.remove(position, &mut blocks.probabilities);
        Some(share)
    }

    fn forget_predecessor(&mut self, block: Block, predecessor: Block) {
        self.blocks.version += 1;
        self.journal.record(Change::LostPredecessor(block));
        self.edit_phis(block, |function, phi| function.remove_incoming(phi, predecessor));
        if let Some(position) = self.find_predecessor(block, predecessor) {
            self.blocks.data[block]
                .predecessors
                .edit(&mut self.blocks.lists, |list, pool| list.swap_remove(position, pool));
            self.note_predecessor(block, position);
        }
    }

    fn add_predecessor(&mut self, block: Block, predecessor: Block) {
        let position = self.blocks.data[block].predecessors.push(predecessor, &mut self.blocks.lists);
        self.note_predecessor(block, position);
    }

    fn find_predecessor(&mut self, block: Block, predecessor: Block) -> Option<usize> {
        let predecessors = self.blocks.data[block].predecessors.as_slice(&self.blocks.lists);
        self.blocks.positions.find(List::Predecessors(block), predecessors, predecessor)
    }

    fn note_predecessor(&mut self, block: Block, position: usize) {
        let predecessors = self.blocks.data[block].predecessors.as_slice(&self.blocks.lists);
        self.blocks.positions.note(List::Predecessors(block), predecessors, position);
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
            self.blocks.data[from]
                .successors
                .edit(&mut self.blocks.lists, |list, pool| list.as_mut_slice(pool)[position] = new);
            self.add_predecessor(new, from);
        } else if let Some(moved) = self.take_successor(from, position)
            && let Some(kept) = self.successors(from).iter().position(|&block| block == new)
        {
            let shares = self.blocks.data[from].probabilities.as_mut_slice(&mut self.blocks.probabilities);
            shares[kept].0 = shares[kept].0.saturating_add(moved.0).min(CERTAIN);
        }
        self.journal.record(Change::Bypassed(old));
        self.forget_predecessor(old, from);
    }

    /// Gives the successors of `from` to `to`, which has none.
    pub(super) fn transfer_successors(&mut self, from: Block, to: Block) {
        self.blocks.data[to].successors = take(&mut self.blocks.data[from].successors);
        self.blocks.data[to].probabilities = take(&mut self.blocks.data[from].probabilities);
        for position in 0..self.successors(to).len() {
            let successor = self.successors(to)[position];
            if let Some(place) = self.find_predecessor(successor, from) {
                self.blocks.data[successor]
                    .predecessors
                    .edit(&mut self.blocks.lists, |list, pool| list.as_mut_slice(pool)[place] = to);
                self.note_predecessor(successor, place);
            }
            self.rename_incoming(successor, from, to);
        }
        self.blocks.version += 1;
    }
}
