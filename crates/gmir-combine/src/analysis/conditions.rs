//! What the branches and guards on the way to a place say of the values that they have tested.
//!
//! The table holds the facts of one path down the dominator tree. A question about another block undoes the facts
//! below the fork and adds those beyond it, so a sweep in dominator order adds each fact once.

mod guards;
mod implied;
mod orderings;
mod questions;

pub(crate) use questions::Asker;

use super::range::Bounds;
use super::stack_map::{Key, StackMap};
use alloc::vec::Vec;
use core::cmp::Ordering::{Equal, Greater, Less};
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, Block, Constant, Dominators, EntityRef, Function, Inst, IntPredicate, Properties, Reg};
use guards::Guards;
use orderings::Orderings;

/// The right side of a comparison. Equal constants need not be one register.
#[derive(Clone, Copy)]
enum Side {
    Reg(Reg),
    Constant(Constant),
}

/// A comparison with any constant on the right, or else the older register on the left.
#[derive(Clone, Copy)]
pub(crate) struct Comparison {
    predicate: IntPredicate,
    lhs: Reg,
    rhs: Side,
}

impl Comparison {
    /// Gives `None` for an undef, whose next use may pick another value.
    #[inline(always)]
    pub(crate) fn new(function: &Function, predicate: IntPredicate, lhs: Reg, rhs: Reg) -> Option<Self> {
        let is_swapped = match (function.def_opcode(lhs), function.def_opcode(rhs)) {
            (G_IMPLICIT_DEF, _) | (_, G_IMPLICIT_DEF) => return None,
            (_, G_CONSTANT) => false,
            (left, _) => left == G_CONSTANT || rhs < lhs,
        };
        let (predicate, lhs, rhs) =
            if is_swapped { (predicate.swapped(), rhs, lhs) } else { (predicate, lhs, rhs) };
        Some(match function.def_if(rhs, G_CONSTANT).map(|def| function[def].attr()) {
            Some(Attr::Int(value)) => Self { predicate, lhs, rhs: Side::Constant(value) },
            _ => Self { predicate, lhs, rhs: Side::Reg(rhs) },
        })
    }

    #[inline]
    fn key(self) -> Key {
        let rhs = match self.rhs {
            Side::Reg(reg) => reg.as_u32().into(),
            Side::Constant(value) => !u64::from(value.as_u32()),
        };
        [self.lhs.as_u32().into(), rhs]
    }

    /// What `condition` being true says. One that compares nothing is filed under itself on both sides.
    #[inline(always)]
    pub(crate) fn of_condition(function: &Function, condition: Reg) -> Option<Self> {
        if let Some(def) = function.def_if(condition, G_ICMP)
            && let (Attr::IntPredicate(predicate), &[lhs, rhs]) = (function[def].attr(), function.inputs(def))
            && lhs != rhs
        {
            return Self::new(function, predicate, lhs, rhs);
        }
        let is_fixed = function.def_opcode(condition) != G_IMPLICIT_DEF;
        is_fixed.then_some(Self { predicate: IntPredicate::Ne, lhs: condition, rhs: Side::Reg(condition) })
    }
}

/// The ways in which two integers may stand to each other, as a set.
#[derive(Clone, Copy, PartialEq)]
struct Relations(u8);

impl Relations {
    const EQUAL: u8 = 1;
    /// Where the first is less, and where it is greater: as unsigned, and as signed.
    const LESS: [u8; 2] = [0b00110, 0b01010];
    const GREATER: [u8; 2] = [0b11000, 0b10100];
    const ANY: Self = Self(0b11111);

    #[inline]
    fn where_holds(predicate: IntPredicate) -> Self {
        let (order, cases) =
            (
                usize::from(predicate.is_signed()),
                |ordering, cases| if predicate.holds_for(ordering) { cases } else { 0 },
            );
        Self(
            cases(Less, Self::LESS[order]) | cases(Equal, Self::EQUAL) | cases(Greater, Self::GREATER[order]),
        )
    }

    #[inline]
    fn outcome_of(self, predicate: IntPredicate) -> Option<bool> {
        let common = self.0 & Self::where_holds(predicate).0;
        (common == 0 || common == self.0).then_some(common != 0)
    }
}

/// A comparison that holds.
struct Premise {
    comparison: Comparison,
    /// What it and the earlier facts about the same two sides leave possible.
    relations: Relations,
    /// If the right side is a constant, the fact that last compared the left side with one.
    previous_bound: u32,
}

const NO_FACT: u32 = u32::MAX;
/// How many blocks the path may gain, for each block and for the function besides. Only questions that keep going
/// back and forth between two long paths need so many.
const STEPS_PER_BLOCK: usize = 32;
const STEPS_PER_FUNCTION: usize = 1 << 16;

/// A block of the path.
#[derive(Clone, Copy)]
struct Stage {
    block: Block,
    /// How many facts come before its own.
    first_fact: u32,
    /// How many of its guards the path has passed.
    passed_guards: u32,
}

/// Where a question is asked: before an instruction of a block or at its end, and perhaps on an edge from there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Position {
    pub(crate) block: Block,
    pub(crate) before: Option<Inst>,
    pub(crate) leaving_for: Option<Block>,
}

#[derive(Default)]
pub(crate) struct Conditions {
    /// The left sides of what the branches and guards that have been visited test. Of other values nothing can be known.
    tested: Vec<bool>,
    path: Vec<Stage>,
    is_on_path: Vec<bool>,
    facts: StackMap<Premise>,
    /// For each register, the latest fact that compares it with a constant.
    bounds: Vec<u32>,
    /// For each fact that has a previous bound, in order, the range that they leave.
    ranges: Vec<(u32, Bounds)>,
    /// Room for the blocks that the path is about to gain.
    descent: Vec<Block>,
    steps_left: usize,
    guards: Guards,
    orderings: Orderings,
}

impl Conditions {
    pub(super) fn reset(&mut self, function: &Function) {
        self.forget_path();
        self.steps_left = STEPS_PER_FUNCTION + STEPS_PER_BLOCK * function.block_capacity();
        self.orderings.reset();
        self.tested.clear();
        self.tested.resize(function.reg_capacity(), false);
    }

    #[inline]
    fn is_on_path(&self, block: Block) -> bool {
        self.is_on_path.get(block.index()) == Some(&true)
    }

    pub(super) fn forget_path(&mut self) {
        while self.pop_block().is_some() {}
    }

    /// Whether facts about other values may settle `comparison`. What comes in LLVM's form has been through its optimiser.
    #[inline]
    fn may_imply(function: &Function, comparison: Comparison) -> bool {
        function.signature().is_some() && implied::Prover::can_decide(function, comparison)
    }

    /// Notes that a branch tests `condition`, and says whether earlier tests may have settled that.
    #[inline]
    pub(super) fn note_test(&mut self, function: &Function, condition: Reg) -> bool {
        let Some(comparison @ Comparison { lhs, .. }) = Comparison::of_condition(function, condition) else {
            return false;
        };
        if self.tested.len() <= lhs.index() {
            self.tested.resize(function.reg_capacity(), false);
        }
        core::mem::replace(&mut self.tested[lhs.index()], true) || Self::may_imply(function, comparison)
    }

    /// Takes account of a change to the addition `sum`.
    #[inline]
    pub(super) fn notice_sum(&mut self, function: &Function, sum: Inst) {
        self.steps_left =
            self.steps_left.saturating_sub(self.orderings.notice_change(function, sum) as usize);
    }

    /// Drops what rests on the way into `block`, or on its code.
    #[inline]
    pub(super) fn forget(&mut self, block: Block) {
        while self.is_on_path(block) {
            self.pop_block();
        }
    }

    /// Drops what rests on the branches of `block`.
    #[inline]
    fn forget_beyond(&mut self, block: Block) {
        while self.is_on_path(block) && self.path.last().is_some_and(|last| last.block != block) {
            self.pop_block();
        }
    }

    fn pop_block(&mut self) -> Option<()> {
        let Stage { block, first_fact, .. } = self.path.pop()?;
        self.is_on_path[block.index()] = false;
        self.undo_to(first_fact);
        Some(())
    }

    #[inline]
    fn undo_to(&mut self, count: u32) {
        while self.facts.len() > count
            && let Some(Premise { comparison, previous_bound, .. }) = self.facts.pop()
        {
            if let Side::Constant(_) = comparison.rhs {
                self.bounds[comparison.lhs.index()] = previous_bound;
                self.ranges.pop_if(|_| previous_bound != NO_FACT);
            }
            self.guards.undo(self.facts.len());
            self.orderings.undo(self.facts.len());
        }
    }

    /// Makes the table hold the facts at `place`, and says how many of them are not about its edge.
    fn go_to(&mut self, function: &Function, dominators: &Dominators, place: Position) -> u32 {
        if self.path.last().is_none_or(|last| last.block != place.block) {
            self.descend_to(function, dominators, place.block);
        }
        self.pass_guards(function, place.before);
        let count = self.facts.len();
        place.leaving_for.and_then(|to| self.add_edge(function, place.block, to));
        count
    }

    /// Makes the path end in `block`.
    fn descend_to(&mut self, function: &Function, dominators: &Dominators, block: Block) {
        if self.is_on_path.len() < function.block_capacity() {
            self.is_on_path.resize(function.block_capacity(), false);
        }
        let mut above = Some(block);
        while let Some(missing) = above.filter(|&above| !self.is_on_path(above)) {
            self.descent.push(missing);
            above = dominators.immediate_dominator(missing);
        }
        match above {
            Some(above) => self.forget_beyond(above),
            None => self.forget_path(),
        }
        // Control may have been given a way round a block since the dominators were computed.
        if let Some(last) = self.path.last_mut().filter(|last| !dominators.dominates(last.block, block)) {
            let first_fact = last.first_fact;
            last.passed_guards = 0;
            self.undo_to(first_fact);
        }
        self.steps_left = self.steps_left.saturating_sub(self.descent.len());
        while let Some(next) = self.descent.pop() {
            if self.path.last().is_some_and(|last| dominators.dominates(last.block, block)) {
                self.pass_guards(function, None);
            }
            self.path.push(Stage { block: next, first_fact: self.facts.len(), passed_guards: 0 });
            self.is_on_path[next.index()] = true;
            if let Some(from) = self.only_way_into(function, dominators, next)
                && function.entry() != Some(next)
                && dominators.dominates(next, block)
            {
                self.add_edge(function, from, next);
            }
        }
    }

    /// The one predecessor of `block`, apart from those that come back to it round a loop.
    #[inline]
    fn only_way_into(&mut self, function: &Function, dominators: &Dominators, block: Block) -> Option<Block> {
        let predecessors = function.predecessors(block);
        if let &[only] = predecessors {
            return Some(only);
        }
        self.steps_left = self.steps_left.saturating_sub(predecessors.len());
        let mut ways = predecessors.iter().filter(|&&from| !dominators.dominates(block, from));
        ways.next().copied().filter(|_| ways.next().is_none())
    }

    /// Adds what is known from control having gone from `from` to `to`.
    fn add_edge(&mut self, function: &Function, from: Block, to: Block) -> Option<()> {
        let jump = function.last_code(from)?;
        let test = function.previous_code(jump)?;
        let is_alone =
            function.previous_code(test).is_none_or(|earlier| !function.has(earlier, Properties::TERMINATOR));
        let is_fork = (function.opcode(test), function.opcode(jump)) == (G_BRCOND, G_BR) && is_alone;
        let leads_there =
            |branch: Inst| matches!(function[branch].attr(), Attr::Block(target) if target == to);
        let (if_true, if_false) = (leads_there(test), leads_there(jump));
        // Something other than the branch may lead to a pinned block.
        (is_fork && if_true != if_false && !function.label(to).is_pinned).then_some(())?;
        self.add_outcome(function, function.inputs(test)[0], if_true)
    }

    /// Adds the fact that `condition` has had this `outcome`.
    fn add_outcome(&mut self, function: &Function, condition: Reg, outcome: bool) -> Option<()> {
        let mut comparison = Comparison::of_condition(function, condition)?;
        if !outcome {
            comparison.predicate = comparison.predicate.inverse();
        }
        let Comparison { predicate, lhs, rhs } = comparison;
        let relations = Relations(self.relations(comparison).0 & Relations::where_holds(predicate).0);
        let (number, mut previous_bound) = (self.facts.len(), NO_FACT);
        if let Side::Constant(bound) = rhs {
            if let Some(range) = self.range(function, lhs) {
                self.ranges.push((number, range.given(predicate, &function[bound])));
            }
            if self.bounds.len() <= lhs.index() {
                self.bounds.resize(2 * function.reg_capacity(), NO_FACT);
            }
            previous_bound = core::mem::replace(&mut self.bounds[lhs.index()], number);
        }
        self.facts.push(comparison.key(), Premise { comparison, relations, previous_bound });
        Some(())
    }

    #[inline]
    fn relations(&self, comparison: Comparison) -> Relations {
        self.facts.find(comparison.key()).map_or(Relations::ANY, |fact| self.facts[fact].relations)
    }

    /// What the comparisons of `reg` with constants leave of its values, if there have been any.
    #[inline]
    fn range(&self, function: &Function, reg: Reg) -> Option<Bounds> {
        let number = *self.bounds.get(reg.index()).filter(|&&number| number != NO_FACT)?;
        let Premise { comparison: Comparison { predicate, rhs, .. }, previous_bound, .. } =
            self.facts[number];
        match (previous_bound, rhs) {
            (NO_FACT, Side::Constant(bound)) => {
                Some(Bounds::full(function[bound].width()).given(predicate, &function[bound]))
            }
            _ => Some(self.ranges[self.ranges.binary_search_by_key(&number, |found| found.0).ok()?].1),
        }
    }

    fn outcome_of(&self, function: &Function, comparison: Comparison) -> Option<bool> {
        let by_range = || {
            let Side::Constant(bound) = comparison.rhs else { return None };
            self.range(function, comparison.lhs)?.compare(comparison.predicate, &function[bound])
        };
        self.relations(comparison).outcome_of(comparison.predicate).or_else(by_range)
    }
}
