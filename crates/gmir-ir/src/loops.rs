//! The forest of loops, by Havlak's algorithm, with no recursion.
//!
//! A loop is a largest set of blocks that all reach one another. Its header is the block that a depth-first search
//! meets first, and the loops within it are those that remain without the header.

use crate::{Block, Dominators, EntityRef, Function};
use alloc::collections::binary_heap::{BinaryHeap, PeekMut};
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::mem::replace;
use core::ops::Range;

/// No loop, the number of a block that the search did not reach, and the end of a list.
const NONE: u32 = u32::MAX;

/// A loop. Those within it have lower numbers.
#[derive(Clone, Copy)]
struct Loop {
    header: Block,
    parent: u32,
    /// A step toward the outermost loop that has taken it in so far.
    leader: u32,
    /// The list of the side entries whose sources the next loop round it must take in.
    side_entries: u32,
    /// The least and the greatest depth-first number that its side entries come from, or else that of its header.
    entered_from: [u32; 2],
    is_irreducible: bool,
    /// It and the loops within it have the places `start..start + size`.
    start: u32,
    size: u32,
    depth: u32,
}

/// An edge into the body of a loop from outside: the depth-first number of its source, that source, and the loop.
type SideEntry = (u32, Block, u32);

/// Which loops hold each block. A loop is named by its header. It keeps its memory from one function to the next.
#[derive(Clone, Default)]
pub struct Loops {
    /// For each block, its innermost loop. It is empty if there is no loop.
    innermost: Vec<u32>,
    loops: Vec<Loop>,
    pending: Vec<Block>,
    /// Side entries wait here until a header is above their sources too, so that each is looked at only twice.
    from_above: BinaryHeap<SideEntry>,
    from_beside: BinaryHeap<Reverse<SideEntry>>,
    /// The source of a side entry, and the next in its list.
    links: Vec<(Block, u32)>,
}

crate::opaque_debug!(Loops);

impl Loops {
    /// The loops of `function`.
    pub fn new(function: &Function, dominators: &Dominators) -> Self {
        let mut loops = Self::default();
        loops.compute(function, dominators);
        loops
    }

    /// Replaces what is known with the loops of `function`, whose dominators must be up to date.
    pub fn compute(&mut self, function: &Function, dominators: &Dominators) {
        self.innermost.clear();
        self.loops.clear();
        self.from_above.clear();
        self.from_beside.clear();
        self.links.clear();
        for (header, below) in dominators.reentered() {
            self.innermost.resize(function.block_capacity(), NONE);
            self.release_side_entries(&below);
            self.find_body(function, dominators, header, &below);
        }
        self.number_forest();
    }

    fn release_side_entries(&mut self, below: &Range<u32>) {
        loop {
            let above = self.from_above.peek_mut().filter(|entry| entry.0 >= below.start).map(PeekMut::pop);
            let beside = || {
                self.from_beside
                    .peek_mut()
                    .filter(|entry| entry.0.0 < below.end)
                    .map(|entry| PeekMut::pop(entry).0)
            };
            let Some((_, from, entered)) = above.or_else(beside) else { return };
            let outermost = self.leader(entered) as usize;
            let next = replace(&mut self.loops[outermost].side_entries, self.links.len() as u32);
            self.links.push((from, next));
        }
    }

    /// Walks backward from the edges that return to `header`, among the blocks whose numbers are `below` it.
    fn find_body(&mut self, function: &Function, dominators: &Dominators, header: Block, below: &Range<u32>) {
        let number = self.loops.len() as u32;
        let (mut entered_from, mut size) = ([below.start; 2], 1);
        self.innermost[header.index()] = number;
        self.loops.push(Loop {
            header,
            parent: NONE,
            leader: number,
            side_entries: NONE,
            entered_from,
            is_irreducible: false,
            start: 0,
            size,
            depth: 0,
        });
        let is_below = |from: &&Block| below.contains(&dominators.search_number(**from));
        function.predecessors(header).iter().filter(is_below).for_each(|&latch| self.pending.push(latch));
        while let Some(mut member) = self.pending.pop() {
            if self.innermost[member.index()] == NONE {
                self.innermost[member.index()] = number;
            } else {
                let inner = self.leader(self.innermost[member.index()]);
                if inner == number {
                    continue;
                }
                let inner = &mut self.loops[inner as usize];
                (inner.parent, inner.leader, member) = (number, number, inner.header);
                entered_from =
                    [entered_from[0].min(inner.entered_from[0]), entered_from[1].max(inner.entered_from[1])];
                size += inner.size;
                let mut link = inner.side_entries;
                while let Some(&(from, next)) = self.links.get(link as usize) {
                    self.pending.push(from);
                    link = next;
                }
            }
            for &from in function.predecessors(member) {
                match dominators.search_number(from) {
                    source if below.contains(&source) => self.pending.push(from),
                    NONE => {}
                    source => {
                        entered_from = [entered_from[0].min(source), entered_from[1].max(source)];
                        if source < below.start {
                            self.from_above.push((source, from, number))
                        } else {
                            self.from_beside.push(Reverse((source, from, number)))
                        }
                    }
                }
            }
        }
        let is_irreducible = !entered_from.iter().all(|source| below.contains(source));
        let own = &mut self.loops[number as usize];
        (own.entered_from, own.is_irreducible, own.size) = (entered_from, is_irreducible, size);
    }

    #[inline]
    fn leader(&mut self, mut number: u32) -> u32 {
        loop {
            let above = self.loops[number as usize].leader;
            if above == number {
                return number;
            }
            self.loops[number as usize].leader = self.loops[above as usize].leader;
            number = above;
        }
    }

    /// A loop's size grows again as those within it are laid out, so it also says where the next one goes.
    fn number_forest(&mut self) {
        let mut end = 0;
        for number in (0..self.loops.len()).rev() {
            let Loop { parent, size, .. } = self.loops[number];
            let (base, taken, depth) = match self.loops.get_mut(parent as usize) {
                Some(parent) => (parent.start, &mut parent.size, parent.depth),
                None => (0, &mut end, 0),
            };
            let start = base + replace(taken, *taken + size);
            let own = &mut self.loops[number];
            (own.start, own.size, own.depth) = (start, 1, depth + 1);
        }
    }

    #[inline]
    fn innermost(&self, block: Block) -> Option<&Loop> {
        self.loops.get(*self.innermost.get(block.index())? as usize)
    }

    #[inline]
    fn headed_by(&self, header: Block) -> Option<&Loop> {
        self.innermost(header).filter(|found| found.header == header)
    }

    #[inline]
    fn holds(&self, outer: &Loop, block: Block) -> bool {
        self.innermost(block).is_some_and(|inner| inner.start.wrapping_sub(outer.start) < outer.size)
    }

    /// The innermost loop that holds `block`.
    #[inline]
    pub fn header(&self, block: Block) -> Option<Block> {
        self.innermost(block).map(|found| found.header)
    }

    /// How many loops hold `block`.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |found| found.depth)
    }

    /// The loop just outside that of `header`.
    pub fn parent(&self, header: Block) -> Option<Block> {
        self.loops.get(self.headed_by(header)?.parent as usize).map(|parent| parent.header)
    }

    /// Whether `header` heads a loop that holds `block`, at any depth.
    #[inline]
    pub fn contains(&self, header: Block, block: Block) -> bool {
        self.headed_by(header).is_some_and(|outer| self.holds(outer, block))
    }

    /// Whether the loop of `header` can be entered at another block too.
    #[inline]
    pub fn is_irreducible(&self, header: Block) -> bool {
        self.headed_by(header).is_some_and(|found| found.is_irreducible)
    }

    /// Whether `block` may run twice with no run of its `dominator` in between.
    ///
    /// A no stays true as edges go, blocks are joined and edges are redirected past their targets. That is why the
    /// answer within an irreducible loop is yes: losing an entry would give it another header.
    #[inline]
    pub fn may_repeat(&self, block: Block, dominator: Block) -> bool {
        block != dominator
            && self.innermost(block).is_some_and(|own| own.is_irreducible || !self.holds(own, dominator))
    }
}
