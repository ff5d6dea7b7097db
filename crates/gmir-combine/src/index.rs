//! Finds the rules that may match an instruction, at a cost that hardly depends on how many there are.
//!
//! For a root opcode, an input position and the kind of what defines that input, a bit set holds the shapes that
//! accept it. More sets hold those that accept the root's [`Hints`]. The candidates are the intersection of them all.

use crate::{Access, Filter, Hints, RuleSet, Shape};
use alloc::vec::Vec;
use gmir_ir::opcodes::*;
use gmir_ir::{Attr, DefKind, Function, Inst, IntPredicate, Opcode, OpcodeInfo, Properties};

/// Where each field of the hints starts, and where the last ends. The first two are about the operands.
const FIELDS: [u32; 6] = [0, 4, 7, 12, 16, 21];
const FIELD_VALUES: usize = 32;
const OPERAND_FIELDS: usize = 2;

/// What the driver does with an instruction, besides trying rules.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Nothing, and there are no rules either.
    Idle,
    /// It shares a constant.
    Constant,
    /// It propagates a copy.
    Copy,
    /// It shares an instruction that is pure.
    Pure,
    /// It looks an access up in the table of memory.
    Access,
    /// It tells the table of memory.
    Effect,
    /// It tells both tables.
    Guard,
    /// It looks at the blocks round a branch.
    Branch,
    /// Nothing.
    Other,
    /// It asks the function what a user's opcode is.
    Unknown,
}

impl Role {
    pub(crate) fn of(info: &OpcodeInfo) -> Self {
        match info.opcode {
            G_CONSTANT | G_FCONSTANT => Self::Constant,
            COPY => Self::Copy,
            G_TRAP_IF => Self::Guard,
            _ if info.is_pure() => Self::Pure,
            opcode if Access::is_opcode(opcode) => Self::Access,
            _ if info.has(Properties::LOADS | Properties::STORES | Properties::EFFECTS) => Self::Effect,
            _ if info.has(Properties::TERMINATOR) => Self::Branch,
            _ => Self::Other,
        }
    }
}

/// Up to 64 shapes with one root.
struct Group {
    by_kind: [[u64; DefKind::COUNT]; Shape::INPUTS],
    /// The shapes that accept each value of each field of the hints.
    by_hints: [[u64; FIELD_VALUES]; FIELDS.len() - 1],
    /// Those that accept a root of which only the operands are known.
    without_facts: u64,
    /// The rule of each shape, in ascending order.
    rules: [u32; 64],
    count: usize,
    /// The shapes that ask for any hint about the operands.
    with_operand_hints: u64,
}

/// The shapes with one root.
pub(crate) struct Root {
    groups: Vec<Group>,
    role: Role,
}

pub(crate) struct RuleIndex {
    pub(crate) rules: RuleSet,
    roots: Vec<Root>,
}

impl RuleIndex {
    pub(crate) fn new(rules: RuleSet) -> Self {
        let roles = Opcode::built_in().map(Role::of).chain((0..=u8::MAX).map(|_| Role::Unknown));
        let mut roots: Vec<Root> = roles.map(|role| Root { groups: Vec::new(), role }).collect();
        for (number, rule) in rules.iter().enumerate() {
            rule.shapes().iter().for_each(|shape| roots[shape.root.index()].add(shape, number as u32));
        }
        for root in roots.iter_mut().filter(|root| matches!(root.role, Role::Other | Role::Branch)) {
            root.role = if root.groups.is_empty() { Role::Idle } else { root.role };
        }
        // Rules at any root may ask what branches have tested.
        roots[G_BRCOND.index()].role = Role::Branch;
        Self { rules, roots }
    }

    #[inline]
    pub(crate) fn root(&self, opcode: Opcode) -> &Root {
        &self.roots[opcode.index()]
    }
}

impl Root {
    fn add(&mut self, shape: &Shape, rule: u32) {
        let group = match self.groups.last_mut() {
            Some(group) if group.count < group.rules.len() => group,
            _ => self.groups.push_mut(Group {
                by_kind: [[0; _]; _],
                by_hints: [[0; _]; _],
                without_facts: 0,
                rules: [0; _],
                count: 0,
                with_operand_hints: 0,
            }),
        };
        let bit = 1 << group.count;
        for (sets, filter) in group.by_kind.iter_mut().zip(shape.inputs) {
            match filter {
                Filter::Any => sets.iter_mut().for_each(|set| *set |= bit),
                _ => for_each_kind(filter, &mut |kind| sets[kind.index()] |= bit),
            }
        }
        for (number, sets) in group.by_hints.iter_mut().enumerate() {
            let (required, forbidden) = (field(shape.required, number), field(shape.forbidden, number));
            if number < OPERAND_FIELDS && required | forbidden != 0 {
                group.with_operand_hints |= bit;
            }
            for (hints, set) in sets.iter_mut().enumerate() {
                *set |= if hints & required == required && hints & forbidden == 0 { bit } else { 0 };
            }
        }
        group.without_facts = group.accepting_facts(Hints::empty());
        group.rules[group.count] = rule;
        group.count += 1;
    }

    #[inline(always)]
    pub(crate) fn role_of(&self, function: &Function, inst: Inst) -> Role {
        if self.role == Role::Unknown { Role::of(function.info(inst)) } else { self.role }
    }

    #[inline]
    pub(crate) fn has_rules(&self) -> bool {
        !self.groups.is_empty()
    }

    /// The rules that may match `inst`, unless there are none. `facts` are the hints that are not about its operands.
    #[inline(always)]
    pub(crate) fn candidates(&self, function: &Function, inst: Inst, facts: Hints) -> Option<Candidates<'_>> {
        let (group, rest) = self.groups.split_first()?;
        let mut shapes = if facts.is_empty() { group.without_facts } else { group.accepting_facts(facts) };
        if shapes == 0 && rest.is_empty() {
            return None;
        }
        let inputs = function.inputs(inst);
        let kind = |position: usize| match inputs.get(position) {
            Some(&input) => DefKind::of(function, input),
            None => DefKind::NONE,
        };
        let kinds = [kind(0), kind(1), kind(2)];
        shapes &= group.accepting_kinds(kinds);
        let mut hints = facts;
        if shapes & group.with_operand_hints != 0 || !rest.is_empty() {
            hints |= operand_hints(function, inst);
            shapes &= group.accepting_operands(hints);
        }
        let mut candidates = Candidates { group, rest, shapes, kinds, hints, last: u32::MAX };
        candidates.skip_empty_groups().map(|()| candidates)
    }
}

#[inline(always)]
fn field(hints: Hints, number: usize) -> usize {
    const { assert!(Hints::all().bits() < 1 << FIELDS[FIELDS.len() - 1], "more hints need more sets") };
    ((hints.bits() & !(u32::MAX << FIELDS[number + 1])) >> FIELDS[number]) as usize
}

impl Group {
    #[inline(always)]
    fn accepting_kinds(&self, [first, second, third]: [DefKind; Shape::INPUTS]) -> u64 {
        self.by_kind[0][first.index()] & self.by_kind[1][second.index()] & self.by_kind[2][third.index()]
    }

    #[inline(always)]
    fn accepting_facts(&self, facts: Hints) -> u64 {
        (OPERAND_FIELDS..self.by_hints.len())
            .fold(u64::MAX, |all, number| all & self.by_hints[number][field(facts, number)])
    }

    #[inline(always)]
    fn accepting_operands(&self, hints: Hints) -> u64 {
        (0..OPERAND_FIELDS).fold(u64::MAX, |all, number| all & self.by_hints[number][field(hints, number)])
    }
}

#[inline(always)]
fn operand_hints(function: &Function, inst: Inst) -> Hints {
    let mut hints = Hints::empty();
    let mut note = |hint, holds: bool| hints |= if holds { hint } else { Hints::empty() };
    if let [first, ref rest @ ..] = *function.inputs(inst) {
        let bits = function.ty(first).element_bits();
        note(Hints::SHARED_FIRST, function.use_count(first) > 1);
        note(Hints::ONE_BIT_INPUT, bits == 1);
        note(Hints::NARROW_INPUT, bits < 32);
        if let [second, ..] = *rest {
            note(Hints::SHARED_SECOND, function.use_count(second) > 1);
            note(Hints::SAME_INPUTS, first == second);
        }
    }
    if let Attr::IntPredicate(predicate) = function[inst].attr() {
        hints |= Hints::of_predicate(predicate);
    }
    hints
}

/// The rules that may match an instruction.
#[derive(Clone, Copy)]
pub(crate) struct Candidates<'a> {
    group: &'a Group,
    rest: &'a [Group],
    /// Those of the group's shapes that accept the instruction, and have not had their turn.
    shapes: u64,
    kinds: [DefKind; Shape::INPUTS],
    hints: Hints,
    last: u32,
}

impl Candidates<'_> {
    #[inline(always)]
    fn skip_empty_groups(&mut self) -> Option<()> {
        while self.shapes == 0 {
            (self.group, self.rest) = self.rest.split_first()?;
            self.shapes = self.group.accepting_kinds(self.kinds);
            if self.shapes != 0 {
                self.shapes &=
                    self.group.accepting_facts(self.hints) & self.group.accepting_operands(self.hints);
            }
        }
        Some(())
    }

    /// Few roots have a second group, and the others must not prepare for it.
    #[inline(never)]
    fn next_group(&mut self) -> Option<()> {
        self.skip_empty_groups()
    }

    /// The number of the next rule.
    #[inline(always)]
    pub(crate) fn next(&mut self) -> Option<u32> {
        loop {
            if self.shapes == 0 {
                (!self.rest.is_empty()).then(|| self.next_group())??;
            }
            let rule = self.group.rules[self.shapes.trailing_zeros() as usize % 64];
            self.shapes &= self.shapes - 1;
            if core::mem::replace(&mut self.last, rule) != rule {
                return Some(rule);
            }
        }
    }
}

fn for_each_kind(filter: Filter, accept: &mut impl FnMut(DefKind)) {
    match filter {
        Filter::Any => {}
        Filter::Def(G_CONSTANT) => {
            DefKind::of_constants().chain([DefKind::of_opcode(G_CONSTANT)]).for_each(accept)
        }
        Filter::Def(G_ICMP) => IntPredicate::ALL.iter().copied().map(DefKind::of_comparison).for_each(accept),
        Filter::Compare(attributes) => {
            for attribute in attributes {
                let &Attr::IntPredicate(predicate) = attribute else { continue };
                [predicate, predicate.swapped()]
                    .map(DefKind::of_comparison)
                    .into_iter()
                    .for_each(&mut *accept);
            }
        }
        Filter::Def(opcode) => accept(DefKind::of_opcode(opcode)),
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
            accept(DefKind::of_low_byte(value as u8));
            [G_CONSTANT, G_BUILD_VECTOR, G_SPLAT_VECTOR].map(DefKind::of_opcode).into_iter().for_each(accept);
        }
    }
}
