//! Finds the rules that may match an instruction, at a cost that hardly depends on how many there are.
//!
//! Each input is given a *kind*, from what defines it. For a root opcode, an input position and a kind, a bit
//! set holds the shapes that accept it. Two more sets hold those that accept the root's [`Hints`]. The candidates
//! are the intersection of them all.

use crate::{Filter, Hints, RuleSet, Shape};
use alloc::vec::Vec;
use core::ops::Range;
use gmir_ir::opcodes::{ERASED, G_BUILD_VECTOR, G_CONSTANT, G_FCONSTANT, G_ICMP, G_SPLAT_VECTOR};
use gmir_ir::{Attr, Function, Inst, Opcode, Properties, Reg};

/// A built-in opcode's kind is its index. These follow.
const CUSTOM: usize = Opcode::BUILT_IN_COUNT;
/// A constant's kind is its low bits. One that has fewer has the kind of `G_CONSTANT` itself.
const CONSTANTS: Range<usize> = CUSTOM + 1..CUSTOM + 1 + (1 << CONSTANT_BITS);
const CONSTANT_BITS: u32 = 6;
/// An integer comparison's kind is its predicate, which has four bits.
const COMPARISONS: Range<usize> = CONSTANTS.end..CONSTANTS.end + 16;
const KINDS: usize = COMPARISONS.end;
/// The kind of an input that is absent, or that no shape tests.
const NO_KIND: usize = ERASED.index();

/// Up to 64 shapes with one root.
struct Group {
    /// The shapes that accept each value of the low and of the high half of the hints.
    by_hints: [[u64; 16]; 2],
    /// The rule of each shape, in ascending order.
    rules: [u32; 64],
    count: usize,
    by_kind: [[u64; KINDS]; Shape::INPUTS],
}

/// The shapes with one root.
#[derive(Default)]
struct Root {
    groups: Vec<Group>,
    /// Whether any of them tests the third input, which few instructions have.
    tests_third: bool,
}

pub(crate) struct RuleIndex {
    pub(crate) rules: RuleSet,
    roots: Vec<Root>,
}

impl RuleIndex {
    pub(crate) fn new(rules: RuleSet) -> Self {
        let mut roots: Vec<Root> = Vec::new();
        for (number, rule) in rules.iter().enumerate() {
            for shape in rule.shapes() {
                if roots.len() <= shape.root.index() {
                    roots.resize_with(shape.root.index() + 1, Root::default);
                }
                roots[shape.root.index()].add(&shape, number as u32);
            }
        }
        Self { rules, roots }
    }

    /// Whether any rule has this root.
    pub(crate) fn has_rules(&self, opcode: Opcode) -> bool {
        self.roots.get(opcode.index()).is_some_and(|root| !root.groups.is_empty())
    }

    /// The rules that may match `inst`, unless there are none.
    #[inline(always)]
    pub(crate) fn candidates(&self, function: &Function, inst: Inst) -> Option<Candidates<'_>> {
        let root = self.roots.get(function.opcode(inst).index())?;
        let (first, rest) = root.groups.split_first()?;
        let key = Key::of(function, inst, root.tests_third);
        let mut candidates =
            Candidates { key, group: first, rest, shapes: first.accepting(key), last: u32::MAX };
        candidates.find_group().map(|()| candidates)
    }
}

impl Root {
    fn add(&mut self, shape: &Shape, rule: u32) {
        self.tests_third |= shape.inputs[2] != Filter::Any;
        let group = match self.groups.last_mut() {
            Some(group) if group.count < group.rules.len() => group,
            _ => self.groups.push_mut(Group {
                by_hints: [[0; _]; _],
                rules: [0; _],
                count: 0,
                by_kind: [[0; _]; _],
            }),
        };
        let bit = 1 << group.count;
        for (sets, filter) in group.by_kind.iter_mut().zip(shape.inputs) {
            for_each_kind(filter, &mut |kind| sets[kind] |= bit);
        }
        for (sets, shift) in group.by_hints.iter_mut().zip([0, 4]) {
            let (required, forbidden) =
                (shape.required.bits() >> shift & 15, shape.forbidden.bits() >> shift);
            for (hints, set) in (0..).zip(sets) {
                *set |= if hints & required == required && hints & forbidden == 0 { bit } else { 0 };
            }
        }
        group.rules[group.count] = rule;
        group.count += 1;
    }
}

impl Group {
    #[inline(always)]
    fn accepting(&self, Key { kinds, hints }: Key) -> u64 {
        const { assert!(Hints::all().bits() <= 0xff, "more hints need more sets") };
        let hints = usize::from(hints.bits() as u8);
        let by_hints = self.by_hints[0][hints & 15] & self.by_hints[1][hints >> 4];
        self.by_kind.iter().zip(kinds).fold(by_hints, |all, (sets, kind)| all & sets[usize::from(kind)])
    }
}

/// All that shapes can ask of an instruction.
#[derive(Clone, Copy)]
struct Key {
    kinds: [u16; Shape::INPUTS],
    hints: Hints,
}

impl Key {
    #[inline(always)]
    fn of(function: &Function, inst: Inst, needs_third: bool) -> Self {
        let (mut kinds, mut hints) = ([NO_KIND as u16; Shape::INPUTS], Hints::empty());
        let mut note = |hint, holds: bool| hints |= if holds { hint } else { Hints::empty() };
        if let [first, ref rest @ ..] = *function.inputs(inst) {
            let bits = function.ty(first).element_bits();
            kinds[0] = kind_of(function, first);
            note(Hints::SHARED_FIRST, function.use_count(first) > 1);
            note(Hints::ONE_BIT_INPUT, bits == 1);
            note(Hints::NARROW_INPUT, bits < 32);
            if let [second, ref rest @ ..] = *rest {
                kinds[1] = kind_of(function, second);
                note(Hints::SHARED_SECOND, function.use_count(second) > 1);
                note(Hints::SAME_INPUTS, first == second);
                if let (&[third, ..], true) = (rest, needs_third) {
                    kinds[2] = kind_of(function, third);
                }
            }
        }
        if let Attr::IntPredicate(predicate) = function[inst].attr() {
            hints |= Hints::of_predicate(predicate);
        } else if function.has(inst, Properties::TERMINATOR) {
            hints.set(Hints::ONE_SUCCESSOR, function.successors(function.block_of(inst)).len() == 1);
        }
        Self { kinds, hints }
    }
}

/// The numbers of some rules, in order.
pub(crate) struct Candidates<'a> {
    key: Key,
    group: &'a Group,
    rest: &'a [Group],
    /// Those of the group's shapes that accept the key, and have not had their turn.
    shapes: u64,
    last: u32,
}

impl Candidates<'_> {
    #[inline(always)]
    fn find_group(&mut self) -> Option<()> {
        while self.shapes == 0 {
            (self.group, self.rest) = self.rest.split_first()?;
            self.shapes = self.group.accepting(self.key);
        }
        Some(())
    }
}

impl Iterator for Candidates<'_> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        loop {
            self.find_group()?;
            let rule = self.group.rules[self.shapes.trailing_zeros() as usize];
            self.shapes &= self.shapes - 1;
            if core::mem::replace(&mut self.last, rule) != rule {
                return Some(rule);
            }
        }
    }
}

#[inline(always)]
fn kind_of(function: &Function, reg: Reg) -> u16 {
    let kind = match function.def_opcode(reg) {
        G_CONSTANT
            if let Some(value) = function.constant(reg).filter(|value| value.width() >= CONSTANT_BITS) =>
        {
            constant_kind(value.byte(0))
        }
        G_ICMP
            if let Some(Attr::IntPredicate(predicate)) =
                function.def(reg).map(|def| function[def].attr()) =>
        {
            COMPARISONS.start + predicate as usize
        }
        opcode => opcode.index().min(CUSTOM),
    };
    kind as u16
}

#[inline]
fn constant_kind(low_byte: u8) -> usize {
    CONSTANTS.start + usize::from(low_byte) % CONSTANTS.len()
}

fn for_each_kind(filter: Filter, accept: &mut impl FnMut(usize)) {
    match filter {
        Filter::Any => (0..KINDS).for_each(accept),
        Filter::Def(G_CONSTANT) => CONSTANTS.chain([G_CONSTANT.index()]).for_each(accept),
        Filter::Def(G_ICMP) => COMPARISONS.for_each(accept),
        Filter::Compare(attributes) => {
            for attribute in attributes {
                let &Attr::IntPredicate(predicate) = attribute else { continue };
                accept(COMPARISONS.start + predicate as usize);
                accept(COMPARISONS.start + predicate.swapped() as usize);
            }
        }
        Filter::Def(opcode) => accept(opcode.index().min(CUSTOM)),
        Filter::OneOf(opcodes) => {
            opcodes.iter().for_each(|&opcode| for_each_kind(Filter::Def(opcode), accept))
        }
        Filter::Constant => {
            for_each_kind(Filter::OneOf(&[G_CONSTANT, G_BUILD_VECTOR, G_SPLAT_VECTOR]), accept)
        }
        Filter::FloatConstant => {
            for_each_kind(Filter::OneOf(&[G_FCONSTANT, G_BUILD_VECTOR, G_SPLAT_VECTOR]), accept);
        }
        Filter::Literal(value) => {
            accept(constant_kind(value as u8));
            [G_CONSTANT, G_BUILD_VECTOR, G_SPLAT_VECTOR].map(Opcode::index).into_iter().for_each(accept);
        }
    }
}
