//! Finds the rules that may match an instruction, at a cost that hardly depends on how many there are.
//!
//! Each input is given a *kind*, from what defines it. For a root opcode, an input position and a kind, a bit
//! set holds the shapes that accept it. The candidates are the intersection of three such sets.

use crate::{Filter, RuleSet, Shape};
use alloc::vec::Vec;
use core::ops::Range;
use gmir_ir::opcodes::{ERASED, G_BUILD_VECTOR, G_CONSTANT, G_FCONSTANT, G_SPLAT_VECTOR};
use gmir_ir::{Attr, Function, Inst, Opcode, Reg};

/// A built-in opcode's kind is its index. These follow.
const CUSTOM: usize = Opcode::BUILT_IN_COUNT;
/// A constant's kind is its low bits. One that has fewer has the kind of `G_CONSTANT` itself.
const CONSTANTS: Range<usize> = CUSTOM + 1..CUSTOM + 1 + (1 << CONSTANT_BITS);
const CONSTANT_BITS: u32 = 6;
const KINDS: usize = CONSTANTS.end;

/// Up to 64 shapes with one root.
struct Group {
    accepting: [[u64; KINDS]; Shape::INPUTS],
    /// The rule of each shape, in ascending order.
    rules: Vec<u32>,
}

/// The shapes with one root.
#[derive(Default)]
struct Root {
    groups: Vec<Group>,
    /// How many inputs any of them tests.
    tested: usize,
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
                let Root { groups, tested } = &mut roots[shape.root.index()];
                *tested = shape
                    .inputs
                    .iter()
                    .rposition(|&filter| filter != Filter::Any)
                    .map_or(0, |last| last + 1)
                    .max(*tested);
                let group = match groups.last_mut() {
                    Some(group) if group.rules.len() < 64 => group,
                    _ => groups.push_mut(Group { accepting: [[0; KINDS]; Shape::INPUTS], rules: Vec::new() }),
                };
                for (sets, filter) in group.accepting.iter_mut().zip(shape.inputs) {
                    for_each_kind(filter, &mut |kind| sets[kind] |= 1 << group.rules.len());
                }
                group.rules.push(number as u32);
            }
        }
        Self { rules, roots }
    }

    /// Whether any rule has this root.
    pub(crate) fn has_rules(&self, opcode: Opcode) -> bool {
        self.roots.get(opcode.index()).is_some_and(|root| !root.groups.is_empty())
    }

    /// Appends the number of each rule that may match `inst`, in order.
    #[inline]
    pub(crate) fn candidates(&self, function: &Function, inst: Inst, found: &mut Vec<u32>) {
        let Some(Root { groups, tested }) = self.roots.get(function.opcode(inst).index()) else { return };
        let mut kinds = [ERASED.index(); Shape::INPUTS];
        for (kind, &input) in kinds.iter_mut().zip(function.inputs(inst)).take(*tested) {
            *kind = kind_of(function, input);
        }
        for group in groups {
            let mut shapes = group.accepting.iter().zip(kinds).fold(!0, |all, (sets, kind)| all & sets[kind]);
            while shapes != 0 {
                let rule = group.rules[shapes.trailing_zeros() as usize];
                if found.last() != Some(&rule) {
                    found.push(rule);
                }
                shapes &= shapes - 1;
            }
        }
    }
}

#[inline(always)]
fn kind_of(function: &Function, reg: Reg) -> usize {
    let Some(def) = function.def(reg) else { return ERASED.index() };
    match function[def].attr() {
        Attr::Int(value)
            if function.opcode(def) == G_CONSTANT && function[value].width() >= CONSTANT_BITS =>
        {
            constant_kind(function[value].byte(0))
        }
        _ => function.opcode(def).index().min(CUSTOM),
    }
}

#[inline]
fn constant_kind(low_byte: u8) -> usize {
    CONSTANTS.start + usize::from(low_byte) % CONSTANTS.len()
}

fn for_each_kind(filter: Filter, accept: &mut impl FnMut(usize)) {
    match filter {
        Filter::Any => (0..KINDS).for_each(accept),
        Filter::Def(G_CONSTANT) => CONSTANTS.chain([G_CONSTANT.index()]).for_each(accept),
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
