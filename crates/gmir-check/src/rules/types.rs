//! The types of an instance. They are drawn until the opcode table accepts them, so a user's opcode needs no
//! more than its row.

use super::drawing::Setting;
use super::numbers::Numbers;
use fastrand::Rng;
use gmir_combine::pattern::{Node, NodeKind, TypePattern, is_shift};
use gmir_ir::llt::P0;
use gmir_ir::{Arity, Attr, AttrKind, DataModel, Llt, OpcodeInfo, TypeClass};

const FLOAT_WIDTHS: [u32; 4] = [16, 32, 64, 128];
const INDICES: usize = OpcodeInfo::MAX_TYPE_INDICES;
/// After the first tries, the types no longer keep to the setting's lanes.
const TRIES: u32 = 200;
const TRIES_WITH_SAME_LANES: u32 = 30;
const MAX_RESULTS: u32 = 16;
/// No more combinations of types than this are gone through.
const MAX_TYPINGS: usize = 1 << 20;

/// What a type must be.
#[derive(Clone, Default)]
pub(super) struct Constraint {
    classes: Vec<TypeClass>,
    bits: Option<u32>,
}

impl Constraint {
    pub(super) fn of(class: TypeClass) -> Self {
        Self { classes: vec![class], bits: None }
    }

    fn has(&self, classes: &[TypeClass]) -> bool {
        self.classes.iter().any(|class| classes.contains(class))
    }

    /// Whether the type may have the setting's width.
    fn is_free(&self) -> bool {
        self.bits.is_none() && !self.has(&[TypeClass::Bool, TypeClass::Pointer, TypeClass::Pointers])
    }
}

/// Draws a type of the setting's width, and then its relatives.
pub(super) struct TypeSource {
    setting: Setting,
    widths: Vec<u32>,
}

impl TypeSource {
    pub(super) fn new(setting: Setting) -> Self {
        Self { setting, widths: Vec::new() }
    }

    pub(super) fn draw(&mut self, constraint: &Constraint, varies_lanes: bool, rng: &mut Rng) -> Llt {
        use TypeClass::*;
        let lanes = match self.setting.lanes {
            _ if constraint.has(&[Scalar, Single, Pointer]) => 1,
            1 if constraint.has(&[Vector]) => rng.u32(2..5),
            _ if varies_lanes => {
                [1, 1, 2, 2, 3, 4, 8][rng.usize(..7)].max(1 + u32::from(constraint.has(&[Vector])))
            }
            // One condition may select between vectors.
            _ if constraint.has(&[Bool]) && rng.u8(..5) == 0 => 1,
            lanes => lanes,
        };
        let may_point = constraint.bits.is_none() && !constraint.has(&[Int, Bool, Float, Scalar]);
        if constraint.has(&[Pointer, Pointers]) || may_point && self.setting.width == 64 && rng.u8(..3) == 0 {
            return P0.with_lanes(lanes);
        }
        let width = match constraint.bits {
            Some(bits) => bits,
            None if constraint.has(&[Bool]) => {
                *rng.choice(&[1, 1, 1, 1, 1, 2, 32, self.setting.width]).unwrap_or(&1)
            }
            None => match self.width(rng) {
                width if constraint.has(&[Float]) && !FLOAT_WIDTHS.contains(&width) => {
                    FLOAT_WIDTHS[rng.usize(..4)]
                }
                width => width,
            },
        };
        if constraint.is_free() {
            self.widths.push(width);
        }
        Llt::scalar(width).with_lanes(lanes)
    }

    fn width(&self, rng: &mut Rng) -> u32 {
        let Some(&earlier) = rng.choice(&self.widths) else { return self.setting.width };
        let width = match rng.u8(..16) {
            0..=6 => earlier,
            7 | 8 => earlier * [2, 2, 3, 4][rng.usize(..4)],
            9 | 10 => earlier / [2, 2, 3, 4][rng.usize(..4)],
            11 => earlier + rng.u32(1..4),
            12 => rng.u32(1..=earlier),
            13 => [1, earlier - 1][rng.usize(..2)],
            _ => [8, 16, 32, 64][rng.usize(..4)],
        };
        // Far wider types would show nothing new, and slow the solver.
        width.clamp(1, self.setting.width.max(8) * 4)
    }
}

/// The types that are gone through one by one, besides those that a pattern names.
pub(super) struct TypeRange<'a> {
    pub(super) widths: &'a [u32],
    pub(super) boolean_widths: &'a [u32],
    pub(super) lanes: &'a [u32],
}

impl TypeRange<'_> {
    fn types_for(&self, constraint: &Constraint) -> Vec<Llt> {
        let widths = match &constraint.bits {
            Some(bits) => std::slice::from_ref(bits),
            None if constraint.has(&[TypeClass::Bool]) => self.boolean_widths,
            None => self.widths,
        };
        let elements = widths.iter().map(|&width| Llt::scalar(width)).chain([P0]);
        let types =
            elements.flat_map(|element| self.lanes.iter().map(move |&lanes| element.with_lanes(lanes)));
        types.filter(|&ty| constraint.classes.iter().all(|class| class.admits(ty))).collect()
    }
}

/// Types that fit a pattern.
#[derive(Clone)]
pub(super) struct Typing {
    /// The type of each node.
    pub(super) nodes: Vec<Llt>,
    /// For each node that is an operation, the types of all its results, and its immediate.
    pub(super) ops: Vec<(Vec<Llt>, Option<u32>)>,
}

/// The unknowns of a pattern: one for each node, and then one for each type index of each node.
pub(super) struct Unknowns<'a> {
    nodes: &'a [Node],
    infos: &'a [Option<&'static OpcodeInfo>],
    /// The first unknown that each must equal.
    leaders: Vec<usize>,
    constraints: Vec<Constraint>,
}

impl<'a> Unknowns<'a> {
    /// `infos` has the row of each node that is an operation.
    pub(super) fn new(nodes: &'a [Node], infos: &'a [Option<&'static OpcodeInfo>]) -> Self {
        let count = nodes.len() * (1 + INDICES);
        let mut unknowns = Self {
            nodes,
            infos,
            leaders: (0..count).collect(),
            constraints: vec![Constraint::default(); count],
        };
        for (index, (node, info)) in nodes.iter().zip(infos).enumerate() {
            unknowns.constrain_node(index, node);
            let Some((op, info)) = node.op().zip(*info) else { continue };
            for (type_index, &class) in info.classes.iter().enumerate().take(INDICES) {
                unknowns.constraint(unknowns.slot(index, type_index)).classes.push(class);
            }
            let inputs = op
                .inputs
                .iter()
                .enumerate()
                .map(|(position, &input)| (input.into(), info.input_type_index(position)));
            for (value, type_index) in inputs.chain([(index, info.result_type_index(op.result.into()))]) {
                type_index.inspect(|&type_index| unknowns.join(value, unknowns.slot(index, type_index)));
            }
        }
        unknowns
    }

    fn slot(&self, node: usize, type_index: usize) -> usize {
        self.nodes.len() + node * INDICES + type_index.min(INDICES - 1)
    }

    fn constraint(&mut self, unknown: usize) -> &mut Constraint {
        &mut self.constraints[self.leaders[unknown]]
    }

    fn constrain_node(&mut self, index: usize, node: &Node) {
        match node.ty {
            TypePattern::Any => {}
            TypePattern::Bits(bits) => self.constraint(index).bits = Some(bits),
            TypePattern::Class(class) => self.constraint(index).classes.push(class),
            TypePattern::SameAs(other) => self.join(index, other.into()),
        }
        if node.kind.is_float_constant() {
            self.constraint(index).classes.push(TypeClass::Float);
        }
    }

    fn join(&mut self, first: usize, second: usize) {
        let (first, second) = (self.leaders[first], self.leaders[second]);
        let (kept, merged) = (first.min(second), first.max(second));
        let Constraint { classes, bits } = std::mem::take(&mut self.constraints[merged]);
        self.constraints[kept].classes.extend(classes);
        self.constraints[kept].bits = self.constraints[kept].bits.or(bits);
        self.leaders.iter_mut().filter(|leader| **leader == merged).for_each(|leader| *leader = kept);
    }

    /// The unknowns that need a type of their own.
    fn needed(&self) -> Vec<usize> {
        let is_needed = |&unknown: &usize| {
            self.leaders[unknown] == unknown
                && (unknown < self.nodes.len() || !self.constraints[unknown].classes.is_empty())
        };
        (0..self.leaders.len()).filter(is_needed).collect()
    }

    /// Gives each constant amount the type of what it shifts, unless the pattern gives it another.
    pub(super) fn tie_amounts(mut self) -> Self {
        for (index, (node, info)) in self.nodes.iter().zip(self.infos).enumerate() {
            if let (Some(&amount), Some(info)) = (node.op().and_then(|op| op.inputs.last()), info)
                && is_shift(info)
                && let Node { kind, ty: TypePattern::Any, .. } = self.nodes[usize::from(amount)]
                && !matches!(kind, NodeKind::Value | NodeKind::Op(_))
            {
                self.join(amount.into(), index);
            }
        }
        self
    }

    /// Every typing from `range`, unless there are too many to go through. Its immediates are still to be found.
    pub(super) fn all(&self, range: &TypeRange) -> Option<Vec<Typing>> {
        let needed = self.needed();
        let choices: Vec<_> =
            needed.iter().map(|&unknown| range.types_for(&self.constraints[unknown])).collect();
        let count = choices.iter().try_fold(1usize, |count, types| count.checked_mul(types.len()));
        let mut types = vec![Llt::INVALID; self.leaders.len()];
        let typing = |mut number: usize| {
            for (&unknown, choice) in needed.iter().zip(&choices) {
                (types[unknown], number) = (choice[number % choice.len()], number / choice.len());
            }
            self.accept(|unknown| types[self.leaders[unknown]], |_| None)
        };
        Some((0..count.filter(|&count| count <= MAX_TYPINGS)?).filter_map(typing).collect())
    }

    pub(super) fn solve(&self, setting: Setting, numbers: &mut Numbers, rng: &mut Rng) -> Option<Typing> {
        let mut order = self.needed();
        let mut types = vec![Llt::INVALID; self.leaders.len()];
        for tries in 0..TRIES {
            // The first to be drawn gets the setting's width. That is usually the nearest to the root.
            if tries > 0 || rng.u8(..4) == 0 {
                if rng.bool() { rng.shuffle(&mut order) } else { order.sort_unstable() }
            }
            let mut source = TypeSource::new(setting);
            for &unknown in &order {
                types[unknown] = source.draw(&self.constraints[unknown], tries >= TRIES_WITH_SAME_LANES, rng);
            }
            let immediate =
                |bits| Some(if rng.u8(..8) == 0 { rng.u32(..1 << 10) } else { numbers.count(bits, rng) });
            if let Some(typing) = self.accept(|unknown| types[self.leaders[unknown]], immediate) {
                for &unknown in &order {
                    let is_float = self.constraints[unknown].has(&[TypeClass::Float]);
                    numbers
                        .note_type(types[unknown], if is_float { TypeClass::Float } else { TypeClass::Any });
                }
                return Some(typing);
            }
        }
        None
    }

    /// `draw` gives an immediate for an input of so many bits, or leaves that operation unchecked.
    fn accept(&self, ty: impl Fn(usize) -> Llt, mut draw: impl FnMut(u32) -> Option<u32>) -> Option<Typing> {
        let mut ops: Vec<(Vec<Llt>, Option<u32>)> = Vec::new();
        for (index, (node, info)) in self.nodes.iter().zip(self.infos).enumerate() {
            let is_spelt = !matches!(node.kind, NodeKind::Literal(literal) if literal.bits(ty(index), &DataModel::default()).is_none());
            let is_float_as_needed = !node.kind.is_float_constant() || TypeClass::Float.admits(ty(index));
            if !(node.ty.admits(ty(index)) && is_spelt && is_float_as_needed) {
                return None;
            }
            let Some((op, info)) = node.op().zip(*info) else {
                ops.push(Default::default());
                continue;
            };
            let inputs = op.inputs.iter().map(|&input| ty(input.into()));
            let mut results: Vec<_> =
                info.results.iter().map(|&type_index| ty(self.slot(index, type_index.into()))).collect();
            if let (Arity::ManyResults, Some(whole), Some(&part)) =
                (info.arity, inputs.clone().next(), results.last())
            {
                results.resize((whole.bits() / part.bits()).min(MAX_RESULTS) as usize, part);
            }
            let immediate = match op.attributes {
                _ if info.attr != AttrKind::Imm => Some(0),
                &[Attr::Imm(immediate)] => Some(immediate),
                _ => match op.same_attribute_as.and_then(|first| ops.get(usize::from(first))) {
                    Some(&(_, first)) => first,
                    None => draw(inputs.clone().next().map_or(64, Llt::bits)),
                },
            };
            if let Some(immediate) = immediate {
                info.check_types(results.iter().copied(), inputs, immediate).ok()?;
            }
            results.get(usize::from(op.result))?;
            ops.push((results, immediate));
        }
        Some(Typing { nodes: (0..self.nodes.len()).map(ty).collect(), ops })
    }
}
