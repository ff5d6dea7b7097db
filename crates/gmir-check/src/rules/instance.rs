//! Builds an instance of a pattern, with its opcodes, types, constants, flags, operand orders and extra uses
//! all drawn.

use super::drawing::Drawing;
use super::types::{Typing, Unknowns};
use gmir_builder::{Regs, Request};
use gmir_combine::pattern::Described;
use gmir_combine::pattern::{ConstantKind, Literal, Node, NodeKind, Op, PatternRule, can_swap, swapped};
use gmir_combine::{Filter, Sampler, Shape};
use gmir_ir::opcodes::{G_CONSTANT, G_FCONSTANT};
use gmir_ir::{
    Arity, Attr, AttrKind, Flags, FloatPredicate, Inst, Int, IntPredicate, Opcode, OpcodeInfo, Reg, TypeClass,
};

/// The root of an instance of `rule`, in which the `wanted` nodes have the given constants.
pub(super) fn of_pattern(drawing: &mut Drawing, rule: &PatternRule, wanted: &[(usize, Int)]) -> Option<Inst> {
    let instance = Instance::new(drawing, rule.nodes(), &|opcode| rule.opcode_info(opcode), wanted)?;
    Some(instance.observed(drawing))
}

/// The root of an instance of one of `shapes`.
pub(super) fn of_shapes(drawing: &mut Drawing, shapes: &[Shape]) -> Option<Inst> {
    let shape = drawing.rng().choice(shapes)?;
    let nodes = nodes_of(drawing, shape)?;
    Some(Instance::new(drawing, &nodes, &Opcode::info, &[])?.observed(drawing))
}

/// Any instruction with this opcode.
pub(super) fn of_opcode(drawing: &mut Drawing, opcode: Opcode) -> Option<Inst> {
    let info = drawing.function().opcode_info(opcode);
    let mut nodes = Vec::new();
    append_op(drawing, opcode, 0, &mut nodes)?;
    let instance = Instance::new(drawing, &nodes, &|_| Some(info), &[])?;
    instance.insts[0]
}

/// The pattern that a shape amounts to.
fn nodes_of(drawing: &mut Drawing, shape: &Shape) -> Option<Vec<Node>> {
    let mut nodes = Vec::new();
    append_op(drawing, shape.root(), 0, &mut nodes)?;
    let (mut rng, info) = (drawing.rng(), drawing.function().opcode_info(shape.root()));
    let prefers_constants = rng.u8(..3) == 0;
    for (index, filter) in (1..nodes.len()).zip(shape.filters().iter().copied()) {
        let is_float = info.input_type_index(index - 1).and_then(|index| info.classes.get(index))
            == Some(&TypeClass::Float);
        let constant = |kind| NodeKind::Constant { kind, same_as: None };
        let def = match filter {
            Filter::Def(opcode) => Some(opcode),
            Filter::Compare(_) => Some(gmir_ir::opcodes::G_ICMP),
            Filter::OneOf(opcodes) => rng.choice(opcodes).copied(),
            _ => None,
        };
        nodes[index].kind = match (filter, def) {
            (Filter::Constant, _) | (_, Some(G_CONSTANT)) => constant(ConstantKind::Int),
            (Filter::FloatConstant, _) | (_, Some(G_FCONSTANT)) => constant(ConstantKind::Float),
            (Filter::Literal(number), _) => NodeKind::Literal(Literal::Number(number)),
            (_, Some(opcode)) => {
                append_op(drawing, opcode, index, &mut nodes)?;
                continue;
            }
            _ if prefers_constants => {
                constant(if is_float { ConstantKind::Float } else { ConstantKind::Int })
            }
            _ => continue,
        };
    }
    Some(nodes)
}

/// Makes node `index` an `opcode`, and appends a variable for each of its inputs.
fn append_op(drawing: &mut Drawing, opcode: Opcode, index: usize, nodes: &mut Vec<Node>) -> Option<()> {
    /// A description borrows its lists for ever, so a run of inputs is a slice of this.
    static POSITIONS: [u8; 32] = {
        let (mut positions, mut index) = ([0; 32], 0);
        while index < positions.len() {
            positions[index] = index as u8;
            index += 1;
        }
        positions
    };
    let info = drawing.function().opcode_info(opcode);
    let is_spelt = matches!(
        info.attr,
        AttrKind::None | AttrKind::Imm | AttrKind::IntPredicate | AttrKind::FloatPredicate
    );
    if !info.is_pure() || !is_spelt || info.results.is_empty() {
        return None;
    }
    let (first, more) = (nodes.len().max(1), drawing.below(3) as usize + 1);
    let end = first + info.inputs.len() + if info.arity == Arity::ManyInputs { more } else { 0 };
    nodes.resize(end, Node::ANY);
    nodes[index].kind = NodeKind::Op(Op {
        opcodes: std::slice::from_ref(&info.opcode),
        same_opcode_as: None,
        result: if index == 0 { 0 } else { drawing.below(info.results.len() as u32) as u8 },
        required: Flags::empty(),
        optional: Flags::empty(),
        attributes: &[],
        same_attribute_as: None,
        inputs: POSITIONS.get(first..end)?,
        tries_both_orders: false,
    });
    Some(())
}

/// What has been drawn and built for each node.
struct Instance<'a> {
    nodes: &'a [Node],
    infos: Vec<Option<&'static OpcodeInfo>>,
    typing: Typing,
    attrs: Vec<Attr>,
    constants: Vec<Option<Int>>,
    regs: Vec<Option<Reg>>,
    insts: Vec<Option<Inst>>,
}

impl<'a> Instance<'a> {
    fn new(
        drawing: &mut Drawing,
        nodes: &'a [Node],
        row: &dyn Fn(Opcode) -> Option<&'static OpcodeInfo>,
        wanted: &[(usize, Int)],
    ) -> Option<Self> {
        let mut infos: Vec<Option<&OpcodeInfo>> = Vec::new();
        for node in nodes {
            infos.push(match node.op() {
                Some(Op { same_opcode_as: Some(first), .. }) => infos[usize::from(*first)],
                Some(Op { opcodes: [opcode], .. }) => Some(row(*opcode)?),
                Some(op) => Some(row(*drawing.rng().choice(op.opcodes)?)?),
                None => None,
            });
        }
        infos.iter().flatten().for_each(|info| drawing.function_mut().declare_opcode(info));
        let mut rng = drawing.rng();
        let typing = Unknowns::new(nodes, &infos).solve(drawing.setting, &mut drawing.numbers, &mut rng)?;

        let (attrs, constants) = (vec![Attr::None; nodes.len()], vec![None; nodes.len()]);
        let (regs, insts) = (vec![None; nodes.len()], vec![None; nodes.len()]);
        let mut instance = Self { nodes, infos, typing, attrs, constants, regs, insts };
        instance.draw_attributes(drawing);
        instance.draw_constants(drawing);
        for (node, value) in
            wanted.iter().filter(|(node, value)| instance.typing.nodes[*node].element_bits() == value.width())
        {
            instance.constants[*node] = Some(value.clone());
        }
        instance.build(drawing, 0);
        Some(instance)
    }

    fn draw_attributes(&mut self, drawing: &mut Drawing) {
        let ops = self
            .nodes
            .iter()
            .enumerate()
            .filter_map(|(index, node)| Some((index, node.op()?, self.infos[index]?)));
        let (repeats, firsts): (Vec<_>, Vec<_>) = ops.partition(|(_, op, _)| op.same_attribute_as.is_some());
        for (index, op, info) in firsts {
            let attr = match (info.attr, op.attributes) {
                (AttrKind::None, _) => continue,
                (AttrKind::IntPredicate, []) => {
                    drawing.rng().choice(IntPredicate::ALL).copied().map(Attr::IntPredicate)
                }
                (AttrKind::FloatPredicate, []) => {
                    drawing.rng().choice(FloatPredicate::ALL).copied().map(Attr::FloatPredicate)
                }
                (AttrKind::Imm, _) => self.typing.ops[index]
                    .1
                    .inspect(|&count| drawing.numbers.note_count(count))
                    .map(Attr::Imm),
                (_, allowed) => drawing.rng().choice(allowed).copied(),
            };
            self.attrs[index] = attr.unwrap_or_default();
        }
        for (index, op, info) in repeats {
            let first = op.same_attribute_as.map_or(index, usize::from);
            let immediate = self.typing.ops[index].1.filter(|_| info.attr == AttrKind::Imm);
            self.attrs[index] = immediate.map_or(self.attrs[first], Attr::Imm);
        }
    }

    /// Literals and amounts come first, for the other constants to be related to.
    fn draw_constants(&mut self, drawing: &mut Drawing) {
        let mut order: Vec<_> = (0..self.nodes.len()).collect();
        order.sort_by_key(|&index| match self.nodes[index].kind {
            NodeKind::Literal(_) => 0,
            NodeKind::Constant { kind: ConstantKind::Amount, .. } => 1,
            _ => 2,
        });
        for index in order {
            let (ty, model) = (self.typing.nodes[index], *drawing.function().data_model());
            let width = ty.element_bits();
            self.constants[index] = match self.nodes[index].kind {
                NodeKind::Value | NodeKind::Op(_) => None,
                NodeKind::Literal(literal) => {
                    literal.bits(ty, &model).inspect(|value| drawing.numbers.note_int(value))
                }
                NodeKind::Constant { same_as: Some(first), .. } => {
                    self.constants[usize::from(first)].as_ref().map(|first| first.zext_or_trunc(width))
                }
                NodeKind::Constant { kind, .. } | NodeKind::Computed(kind) => Some(match kind {
                    ConstantKind::Int => drawing.any_int(width),
                    ConstantKind::Float => drawing.any_float(width),
                    ConstantKind::Amount => {
                        let is_user =
                            |node: &Node| node.op().is_some_and(|op| op.inputs.contains(&(index as u8)));
                        let shifted = self.typing.nodes[self.nodes.iter().position(is_user).unwrap_or(0)];
                        let mut rng = drawing.rng();
                        Int::new(width, drawing.numbers.amount(shifted.element_bits(), &mut rng).into())
                    }
                }),
            };
        }
    }

    fn build(&mut self, drawing: &mut Drawing, index: usize) -> Reg {
        if let Some(reg) = self.regs[index] {
            return reg;
        }
        let (kind, ty) = (self.nodes[index].kind, self.typing.nodes[index]);
        let reg = match (kind, &self.constants[index], self.infos[index]) {
            (NodeKind::Op(op), _, Some(info)) => self.build_op(drawing, index, &op, info),
            (_, Some(bits), _) if kind.is_float_constant() => drawing.fconstant_bits(ty, bits),
            (_, Some(value), _) => drawing.constant(ty, value),
            _ => drawing.any_value(ty),
        };
        *self.regs[index].insert(reg)
    }

    fn build_op(&mut self, drawing: &mut Drawing, index: usize, op: &Op, info: &OpcodeInfo) -> Reg {
        let mut inputs: Regs = op.inputs.iter().map(|&input| self.build(drawing, input.into())).collect();
        let mut attr = self.attrs[index];
        if op.tries_both_orders && drawing.rng().bool() && can_swap(info) {
            inputs.swap(0, 1);
            attr = swapped(attr);
        }
        let flags = op.required | drawing.draw_flags(info.opcode, op.optional);
        let inst = drawing.build_inst(
            Request::new(info.opcode, &self.typing.ops[index].0, &inputs).flags(flags).attr(attr),
        );
        self.insts[index] = Some(inst);
        drawing.function().results(inst)[usize::from(op.result)]
    }

    /// Returns most of the root's results and now and then another value, and gives the root.
    fn observed(self, drawing: &mut Drawing) -> Inst {
        let root = self.insts[0].expect("the root is an operation");
        let (mut rng, results) = (drawing.rng(), Regs::from_slice(drawing.function().results(root)));
        let kept = rng.usize(..results.len());
        let results =
            results.into_iter().enumerate().filter(|&(position, _)| position == kept || rng.u8(..3) != 0);
        results.for_each(|(_, result)| drawing.observe(result));
        if rng.u8(..3) == 0 {
            let inner: Vec<_> = self
                .insts
                .iter()
                .flatten()
                .flat_map(|&inst| drawing.function().results(inst))
                .copied()
                .collect();
            inner.into_iter().filter(|_| rng.bool()).for_each(|reg| drawing.observe(reg));
        }
        root
    }
}
