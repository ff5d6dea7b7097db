//! The forest of loops, by Havlak's algorithm with Ramalingam's bound on its time, and with no recursion.
//!
//! A loop is a largest set of blocks that all reach one another. Its header is the block that a depth-first search
//! meets first, and the loops within it are those that remain without the header.

use crate::{Block, Dominators, EntityRef, Function};
use alloc::vec::Vec;
use core::mem::replace;

/// The number of a block that the search did not reach, no loop, and the end of a list.
const NONE: u32 = u32::MAX;

/// A reachable block. It is known by its depth-first number.
#[derive(Clone, Copy)]
struct Vertex {
    block: Block,
    /// The header of the innermost loop that holds it, not counting its own.
    parent: u32,
    /// A step toward the header of the outermost loop that has taken it in so far.
    leader: u32,
    /// The list of edges whose ends have it as their nearest common ancestor in the search tree.
    waiting: u32,
    /// The list of edges that enter it, or the loop that it heads.
    entering: u32,
    /// The least common ancestor of the ends of any edge into it, and of any into the rest of its loop.
    entered_from: u32,
    body_entered_from: u32,
    is_header: bool,
    /// The blocks of its loop have the places `start..start + size`.
    start: u32,
    size: u32,
    depth: u32,
}

#[derive(Clone, Copy)]
struct Edge {
    from: u32,
    to: u32,
    next: u32,
}

/// Which loops hold each block. A loop is named by its header. It keeps its memory from one function to the next.
#[derive(Clone, Default)]
pub struct Loops {
    numbers: Vec<u32>,
    /// It is empty if there is no loop.
    vertices: Vec<Vertex>,
    edges: Vec<Edge>,
    /// The path of the search, and how many successors each block on it has left.
    path: Vec<(u32, u32)>,
    pending: Vec<u32>,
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
        self.numbers.clear();
        self.vertices.clear();
        self.edges.clear();
        let goes_back = |(place, &block): (usize, &Block)| {
            function.successors(block).iter().any(|&to| dominators.preorder_index(to) <= Some(place))
        };
        if dominators.preorder().iter().enumerate().any(goes_back) {
            self.numbers.resize(function.block_capacity(), NONE);
            self.search(function, dominators.preorder()[0]);
            self.number_forest();
        }
    }

    fn vertex(&mut self, number: u32) -> &mut Vertex {
        &mut self.vertices[number as usize]
    }

    fn search(&mut self, function: &Function, entry: Block) {
        self.discover(function, entry);
        while let Some((from, remaining)) = self.path.last_mut() {
            let from = *from;
            let Some(position) = remaining.checked_sub(1) else {
                self.path.pop();
                self.close_loop(from);
                continue;
            };
            *remaining = position;
            let successor = function.successors(self.vertex(from).block)[position as usize];
            let (to, ancestor) = match self.numbers[successor.index()] {
                NONE => (self.discover(function, successor), from),
                to => (to, self.path[self.path.partition_point(|&(number, _)| number <= to) - 1].0),
            };
            let edge = self.edges.len() as u32;
            let next = replace(&mut self.vertex(ancestor).waiting, edge);
            self.edges.push(Edge { from, to, next });
            self.vertex(to).entered_from = self.vertex(to).entered_from.min(ancestor);
        }
    }

    fn discover(&mut self, function: &Function, block: Block) -> u32 {
        let number = self.vertices.len() as u32;
        self.numbers[block.index()] = number;
        self.path.push((number, function.successors(block).len() as u32));
        self.vertices.push(Vertex {
            block,
            parent: NONE,
            leader: number,
            waiting: NONE,
            entering: NONE,
            entered_from: NONE,
            body_entered_from: NONE,
            is_header: false,
            start: 0,
            size: 1,
            depth: 0,
        });
        number
    }

    /// Walks backward from the edges that return to `header`, whose descendants have all been searched.
    ///
    /// An edge is first seen at the common ancestor of its ends, so the walk stays among those descendants and
    /// follows each edge once, however many loops it enters.
    fn close_loop(&mut self, header: u32) {
        let mut edge = self.vertex(header).waiting;
        while let Some(&Edge { from, to, next }) = self.edges.get(edge as usize) {
            if to == header {
                self.vertex(header).is_header = true;
                self.pending.push(from);
            } else {
                let entered = self.leader(to);
                self.edges[edge as usize].next = replace(&mut self.vertex(entered).entering, edge);
            }
            edge = next;
        }
        while let Some(member) = self.pending.pop() {
            let member = self.leader(member);
            if member != header {
                let vertex = self.vertex(member);
                (vertex.parent, vertex.leader) = (header, header);
                let mut edge = vertex.entering;
                while let Some(&Edge { from, next, .. }) = self.edges.get(edge as usize) {
                    self.pending.push(from);
                    edge = next;
                }
            }
        }
    }

    fn leader(&mut self, mut number: u32) -> u32 {
        while self.vertex(number).leader != number {
            let above = self.vertex(number).leader;
            self.vertex(number).leader = self.vertex(above).leader;
            number = self.vertex(number).leader;
        }
        number
    }

    fn number_forest(&mut self) {
        for number in (0..self.vertices.len()).rev() {
            let Vertex { parent, size, entered_from, body_entered_from, .. } = self.vertices[number];
            if let Some(parent) = self.vertices.get_mut(parent as usize) {
                parent.size += size;
                parent.body_entered_from = parent.body_entered_from.min(entered_from).min(body_entered_from);
            }
        }
        // A header's size grows again as its members are laid out, so it also says where the next one goes.
        let mut end = 0;
        for number in 0..self.vertices.len() {
            let Vertex { parent, size, is_header, .. } = self.vertices[number];
            let (base, taken, depth) = match self.vertices.get_mut(parent as usize) {
                Some(parent) => (parent.start, &mut parent.size, parent.depth),
                None => (0, &mut end, 0),
            };
            let start = base + replace(taken, *taken + size);
            let vertex = &mut self.vertices[number];
            (vertex.start, vertex.size, vertex.depth) = (start, 1, depth + u32::from(is_header));
        }
    }

    #[inline]
    fn find(&self, block: Block) -> Option<&Vertex> {
        self.vertices.get(*self.numbers.get(block.index())? as usize)
    }

    #[inline]
    fn innermost(&self, block: Block) -> Option<&Vertex> {
        let vertex = self.find(block)?;
        if vertex.is_header { Some(vertex) } else { self.vertices.get(vertex.parent as usize) }
    }

    /// The innermost loop that holds `block`.
    #[inline]
    pub fn header(&self, block: Block) -> Option<Block> {
        self.innermost(block).map(|header| header.block)
    }

    /// How many loops hold `block`.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.find(block).map_or(0, |vertex| vertex.depth)
    }

    /// The loop just outside that of `header`.
    pub fn parent(&self, header: Block) -> Option<Block> {
        self.vertices.get(self.find(header)?.parent as usize).map(|parent| parent.block)
    }

    /// Whether `header` heads a loop that holds `block`, at any depth.
    #[inline]
    pub fn contains(&self, header: Block, block: Block) -> bool {
        let holds = |(outer, inner): (&Vertex, &Vertex)| inner.start.wrapping_sub(outer.start) < outer.size;
        self.find(header).filter(|vertex| vertex.is_header).zip(self.find(block)).is_some_and(holds)
    }

    /// Whether the loop of `header` can be entered at another block too.
    #[inline]
    pub fn is_irreducible(&self, header: Block) -> bool {
        self.find(header).is_some_and(|vertex| vertex.body_entered_from < self.numbers[header.index()])
    }

    /// Whether `block` may run twice with no run of its `dominator` in between.
    ///
    /// A no stays true as edges go, blocks are joined and edges are redirected past their targets. That is why the
    /// answer within an irreducible loop is yes: losing an entry would give it another header.
    #[inline]
    pub fn may_repeat(&self, block: Block, dominator: Block) -> bool {
        block != dominator
            && self
                .header(block)
                .is_some_and(|header| !self.contains(header, dominator) || self.is_irreducible(header))
    }
}
