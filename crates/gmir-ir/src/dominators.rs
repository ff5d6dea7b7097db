//! The dominator tree, by Lengauer and Tarjan's algorithm, with no recursion.

use crate::{Block, EntityRef, Function, InsertPoint, Inst};
use alloc::vec::Vec;
use core::ops::Range;

/// The number of a block that the search did not reach, and the end of a list.
const NONE: u32 = u32::MAX;

/// A reachable block. Its index, and every field but `block`, is a depth-first number.
#[derive(Clone, Copy)]
struct Vertex {
    block: Block,
    /// The parent in the search tree, until path compression moves it up.
    ancestor: u32,
    semidominator: u32,
    /// The vertex of least semidominator on the compressed path to `ancestor`.
    least: u32,
    dominator: u32,
    /// The list of vertices whose semidominator this is.
    bucket: u32,
    next_in_bucket: u32,
    subtree_size: u32,
    /// Its descendants in the search tree are numbered up to this, which is [`NONE`] while it is being searched.
    end: u32,
    /// Whether an edge comes back to it from one of those.
    is_reentered: bool,
}

/// What is kept of a block.
#[derive(Clone, Copy)]
struct Numbering {
    number: u32,
    /// The blocks that it dominates are `preorder[start..start + size]`.
    start: u32,
    size: u32,
}

/// Which blocks and instructions dominate which. It keeps its memory from one function to the next.
#[derive(Clone, Default)]
pub struct Dominators {
    places: Vec<Numbering>,
    vertices: Vec<Vertex>,
    reverse_post_order: Vec<Block>,
    preorder: Vec<Block>,
    stack: Vec<(u32, u32)>,
}

crate::opaque_debug!(Dominators);

impl Dominators {
    /// The dominators of `function`.
    pub fn new(function: &Function) -> Self {
        let mut dominators = Self::default();
        dominators.compute(function);
        dominators
    }

    /// Replaces what is known with the dominators of `function`.
    pub fn compute(&mut self, function: &Function) {
        self.places.clear();
        self.places.resize(function.block_capacity(), Numbering { number: NONE, start: NONE, size: 0 });
        self.vertices.clear();
        self.reverse_post_order.clear();
        self.preorder.clear();
        if let Some(entry) = function.entry() {
            self.search(function, entry);
            self.find_dominators(function);
            self.number_tree();
        }
    }

    fn search(&mut self, function: &Function, entry: Block) {
        let (mut number, mut remaining) = (self.discover(entry, 0), function.successors(entry));
        loop {
            // Last successor first, so that reverse post-order takes the first one first.
            if let Some((&successor, rest)) = remaining.split_last() {
                remaining = rest;
                match self.vertices.get_mut(self.places[successor.index()].number as usize) {
                    Some(seen) => seen.is_reentered |= seen.end == NONE,
                    None => {
                        self.stack.push((number, remaining.len() as u32));
                        (number, remaining) =
                            (self.discover(successor, number), function.successors(successor));
                    }
                }
            } else {
                let end = self.vertices.len() as u32;
                let vertex = &mut self.vertices[number as usize];
                vertex.end = end;
                self.reverse_post_order.push(vertex.block);
                let Some((parent, count)) = self.stack.pop() else { break };
                (number, remaining) =
                    (parent, &function.successors(self.vertex(parent).block)[..count as usize]);
            }
        }
        self.reverse_post_order.reverse();
    }

    #[inline(always)]
    fn discover(&mut self, block: Block, parent: u32) -> u32 {
        let number = self.vertices.len() as u32;
        self.places[block.index()].number = number;
        self.vertices.push(Vertex {
            block,
            ancestor: parent,
            semidominator: number,
            least: number,
            dominator: parent,
            bucket: NONE,
            next_in_bucket: NONE,
            subtree_size: 1,
            end: NONE,
            is_reentered: false,
        });
        number
    }

    fn vertex(&mut self, number: u32) -> &mut Vertex {
        &mut self.vertices[number as usize]
    }

    fn find_dominators(&mut self, function: &Function) {
        for number in (0..self.vertices.len() as u32).rev() {
            let mut waiting = self.vertex(number).bucket;
            while waiting != NONE {
                let least = self.least_on_path(waiting, number);
                let is_decided = self.vertex(least).semidominator == number;
                self.vertex(waiting).dominator = if is_decided { number } else { least };
                waiting = self.vertex(waiting).next_in_bucket;
            }

            let Vertex { block, dominator: parent, .. } = *self.vertex(number);
            let mut semidominator = parent;
            for predecessor in function.predecessors(block) {
                let from = self.places[predecessor.index()].number;
                if from <= number {
                    semidominator = semidominator.min(from);
                } else if from != NONE {
                    let least = self.least_on_path(from, number);
                    semidominator = semidominator.min(self.vertex(least).semidominator);
                }
            }
            self.vertex(number).semidominator = semidominator;
            if semidominator != parent {
                let next = core::mem::replace(&mut self.vertex(semidominator).bucket, number);
                self.vertex(number).next_in_bucket = next;
            }
        }
        for number in 1..self.vertices.len() as u32 {
            let Vertex { dominator, semidominator, .. } = *self.vertex(number);
            if dominator != semidominator {
                self.vertex(number).dominator = self.vertex(dominator).dominator;
            }
        }
    }

    /// The vertex of least semidominator among `start` and its ancestors numbered above `limit`.
    #[inline]
    fn least_on_path(&mut self, start: u32, limit: u32) -> u32 {
        if self.vertex(start).ancestor > limit {
            self.compress_path(start, limit);
        }
        self.vertex(start).least
    }

    fn compress_path(&mut self, start: u32, limit: u32) {
        let mut top = start;
        while self.vertex(top).ancestor > limit {
            let ancestor = self.vertex(top).ancestor;
            self.stack.push((top, ancestor));
            top = ancestor;
        }
        while let Some((number, ancestor)) = self.stack.pop() {
            let (own, above) = (self.vertex(number).least, *self.vertex(ancestor));
            if self.vertex(above.least).semidominator < self.vertex(own).semidominator {
                self.vertex(number).least = above.least;
            }
            self.vertex(number).ancestor = above.ancestor;
        }
    }

    fn number_tree(&mut self) {
        for number in (1..self.vertices.len()).rev() {
            let Vertex { dominator, subtree_size, .. } = self.vertices[number];
            self.vertex(dominator).subtree_size += subtree_size;
        }
        // A place's size grows as its children are laid out, so it also says where the next one goes.
        self.preorder.extend_from_slice(&self.reverse_post_order);
        for &block in &self.reverse_post_order {
            let number = self.places[block.index()].number;
            let vertex = self.vertices[number as usize];
            let mut start = 0;
            if number != 0 {
                let parent = &mut self.places[self.vertices[vertex.dominator as usize].block.index()];
                start = parent.start + parent.size;
                parent.size += vertex.subtree_size;
            }
            self.places[block.index()] = Numbering { number, start, size: 1 };
            self.preorder[start as usize] = block;
        }
    }

    /// The depth-first number of `block`, which is beyond all others if it is unreachable.
    #[inline]
    pub(crate) fn search_number(&self, block: Block) -> u32 {
        self.places[block.index()].number
    }

    /// The blocks that an edge comes back to, last first, each with the numbers of itself and its descendants.
    pub(crate) fn reentered(&self) -> impl Iterator<Item = (Block, Range<u32>)> {
        let numbered = self.vertices.iter().enumerate().rev();
        numbered
            .filter(|(_, vertex)| vertex.is_reentered)
            .map(|(number, vertex)| (vertex.block, number as u32..vertex.end))
    }

    /// Stops claiming that `block` dominates any other, for when control has been given a way round it.
    ///
    /// Only [`dominates`](Self::dominates) and [`is_available`](Self::is_available) take notice.
    pub fn demote(&mut self, block: Block) {
        if let Some(place) = self.places.get_mut(block.index()) {
            place.size = place.size.min(1);
        }
    }

    /// The reachable blocks, each before its successors except along the back edges of loops.
    pub fn reverse_post_order(&self) -> &[Block] {
        &self.reverse_post_order
    }

    /// The reachable blocks, each followed at once by all that it dominates. It is a reverse post-order too,
    /// if the function's loops are reducible.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// The place of `block` in [`preorder`](Self::preorder), if it is reachable.
    #[inline]
    pub fn preorder_index(&self, block: Block) -> Option<usize> {
        self.places.get(block.index()).filter(|place| place.size != 0).map(|place| place.start as usize)
    }

    /// Whether a path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.preorder_index(block).is_some()
    }

    /// The nearest other block that dominates `block`.
    #[inline]
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        let number = self.places.get(block.index())?.number;
        let vertex = self.vertices.get(number as usize).filter(|_| number != 0)?;
        Some(self.vertices[vertex.dominator as usize].block)
    }

    /// Whether both blocks are reachable, and every path to `block` passes through `dominator`.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        match (self.places.get(dominator.index()), self.places.get(block.index())) {
            (Some(outer), Some(inner)) => inner.start.wrapping_sub(outer.start) < outer.size,
            _ => false,
        }
    }

    /// Whether `first` has always run by the time that control reaches `second`.
    #[inline]
    pub fn precedes(&self, function: &Function, first: Inst, second: Inst) -> bool {
        let (above, below) = (function.block_of(first), function.block_of(second));
        if above == below { function.precedes(first, second) } else { self.dominates(above, below) }
    }

    /// Whether `inst` has always run by the time that control reaches `at`.
    #[inline]
    pub fn is_available(&self, function: &Function, inst: Inst, at: InsertPoint) -> bool {
        match function.resolve(at) {
            (block, next) if block == function.block_of(inst) => {
                next.is_none_or(|next| function.precedes(inst, next))
            }
            (block, _) => self.dominates(function.block_of(inst), block),
        }
    }
}
