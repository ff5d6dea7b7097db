//! Every way to settle what a pattern leaves open, but for its constants and variables.

use super::types::{TypeRange, Typing, Unknowns};
use gmir_builder::{MachineIRBuilder, Regs, Request};
use gmir_combine::pattern::Described;
use gmir_combine::pattern::{Node, NodeKind, Op, PatternRule};
use gmir_ir::{
    Attr, AttrKind, BooleanContent, DataModel, Flags, FloatPredicate, Function, Inst, Int, IntPredicate, Llt,
    Opcode, OpcodeInfo, Reg, Signature,
};

const MAX_CASES: usize = 1 << 16;
/// An immediate that may be larger than this is taken to have no bound.
const MAX_IMMEDIATE: u32 = 1 << 10;
const WIDE_BOOLEAN: u32 = 32;

/// The opcodes, types, predicates, immediates and flags of an instance. Each list has an entry for each node.
#[derive(Clone)]
pub(super) struct Case {
    pub(super) nodes: &'static [Node],
    pub(super) infos: Vec<Option<&'static OpcodeInfo>>,
    typing: Typing,
    attrs: Vec<Attr>,
    pub(super) flags: Vec<Flags>,
    /// The node whose register each is. A guard may compare the registers that it names.
    aliases: Vec<usize>,
    /// Which results of the root are in use, as bits.
    used_results: u32,
    model: DataModel,
}

/// What the cases that differ only in their types have in common.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Variant(Vec<(Option<Opcode>, Attr, Flags, usize)>);

/// The function of a case.
pub(super) struct Built {
    pub(super) function: Function,
    pub(super) root: Inst,
    /// The register of each node.
    pub(super) regs: Vec<Reg>,
}

/// Makes the value of a variable, given its node and its parameter.
pub(super) type Shaper<'a> = dyn Fn(&mut MachineIRBuilder<'_>, usize, Reg) -> Reg + 'a;

/// Why the cases of a rule cannot be gone through.
pub(super) type Unbounded = &'static str;

const TOO_MANY: Unbounded = "its pattern has too many cases";

/// The cases whose types have these widths. They are vectors only if `has_vectors`.
pub(super) fn all(rule: &PatternRule, widths: &[u32], has_vectors: bool) -> Result<Vec<Case>, Unbounded> {
    let nodes = rule.nodes();
    let boolean_widths = if rule.allows_wide_booleans() { &[1, WIDE_BOOLEAN][..] } else { &[1] };
    let range = TypeRange { widths, boolean_widths, lanes: if has_vectors { &[1, 2, 4] } else { &[1] } };
    let mut cases = Vec::new();
    for infos in opcodes(rule)? {
        for typing in Unknowns::new(nodes, &infos).tie_amounts().all(&range).ok_or(TOO_MANY)? {
            cases.push(Case {
                nodes,
                infos: infos.clone(),
                typing,
                attrs: vec![Attr::None; nodes.len()],
                flags: nodes.iter().map(|node| node.op().map_or(Flags::empty(), |op| op.required)).collect(),
                aliases: (0..nodes.len()).collect(),
                used_results: 1,
                model: DataModel::default(),
            });
        }
    }
    for (index, node) in nodes.iter().enumerate() {
        vary(&mut cases, |case| Ok(case.alias_choices(index)), |case, other| case.aliases[index] = other)?;
        let Some(op) = node.op() else { continue };
        vary(&mut cases, |case| case.attribute_choices(index, op), |case, attr| case.attrs[index] = attr)?;
        // The other flags that a rule carries over make no difference to what an instruction gives.
        for flag in op.optional & (Flags::POISONING | Flags::NSZ) {
            vary(&mut cases, |_| Ok(vec![false, true]), |case, is_set| case.flags[index].set(flag, is_set))?;
        }
    }
    vary(&mut cases, |case| Ok(case.use_choices()), |case, used| case.used_results = used)?;
    if rule.allows_wide_booleans() {
        // How a boolean is spelt has nothing to do with the other widths, so one of those is enough.
        cases.retain(|case| {
            case.has_width(1)
                || !case.has_width(WIDE_BOOLEAN)
                || case.typing.nodes.iter().all(|ty| ty.element_bits() == WIDE_BOOLEAN)
        });
        let contents = [BooleanContent::ZeroOrOne, BooleanContent::ZeroOrAllOnes];
        let choices = |case: &Case| Ok(contents[..1 + usize::from(case.has_width(WIDE_BOOLEAN))].into());
        vary(&mut cases, choices, |case, content| case.model.scalar_booleans = content)?;
    }
    cases.retain(Case::is_well_typed);
    cases.sort_by_key(Case::width);
    Ok(cases)
}

/// Replaces each item with a copy for each of its choices.
fn vary<T: Clone, C>(
    items: &mut Vec<T>,
    choices: impl Fn(&T) -> Result<Vec<C>, Unbounded>,
    choose: impl Fn(&mut T, C),
) -> Result<(), Unbounded> {
    for item in std::mem::take(items) {
        choices(&item)?.into_iter().for_each(|choice| choose(items.push_mut(item.clone()), choice));
        if items.len() > MAX_CASES {
            return Err(TOO_MANY);
        }
    }
    Ok(())
}

fn opcodes(rule: &PatternRule) -> Result<Vec<Vec<Option<&'static OpcodeInfo>>>, Unbounded> {
    let mut lists = vec![Vec::new()];
    for node in rule.nodes() {
        let choices = |earlier: &Vec<_>| {
            Ok(match node.op() {
                Some(&Op { same_opcode_as: Some(first), .. }) => vec![earlier[usize::from(first)]],
                Some(op) => op.opcodes.iter().map(|&opcode| rule.opcode_info(opcode)).collect(),
                None => vec![None],
            })
        };
        vary(&mut lists, choices, Vec::push)?;
    }
    Ok(lists)
}

/// The choices.
impl Case {
    fn attribute_choices(&self, index: usize, op: &Op) -> Result<Vec<Attr>, Unbounded> {
        Ok(match (self.infos[index].map(|info| info.attr), op.attributes) {
            // A later node repeats an earlier one, or an earlier node one of its own inputs.
            _ if let Some(first) = op.same_attribute_as => match usize::from(first) {
                first if first < index => vec![self.attrs[first]],
                first => self.attribute_choices(first, self.nodes[first].op().ok_or(TOO_MANY)?)?,
            },
            (_, listed @ [_, ..]) => listed.into(),
            (Some(AttrKind::IntPredicate), _) => {
                IntPredicate::ALL.iter().copied().map(Attr::IntPredicate).collect()
            }
            (Some(AttrKind::FloatPredicate), _) => {
                FloatPredicate::ALL.iter().copied().map(Attr::FloatPredicate).collect()
            }
            (Some(AttrKind::Imm), _) => {
                if (MAX_IMMEDIATE.ilog2()..u32::BITS).any(|bit| self.admits(index, op, 1 << bit)) {
                    return Err("its immediate has too many values");
                }
                (0..MAX_IMMEDIATE)
                    .filter(|&immediate| self.admits(index, op, immediate))
                    .map(Attr::Imm)
                    .collect()
            }
            _ => vec![Attr::None],
        })
    }

    fn admits(&self, index: usize, op: &Op, immediate: u32) -> bool {
        let (results, inputs) =
            (&self.typing.ops[index].0, op.inputs.iter().map(|&input| self.ty(input.into())));
        self.infos[index]
            .is_some_and(|info| info.check_types(results.iter().copied(), inputs, immediate).is_ok())
    }

    fn is_well_typed(&self) -> bool {
        self.nodes.iter().enumerate().all(|(index, node)| {
            node.op().is_none_or(|op| {
                let agrees = op
                    .same_attribute_as
                    .is_none_or(|first| self.attrs[usize::from(first)] == self.attrs[index]);
                agrees && self.admits(index, op, self.attrs[index].imm())
            })
        })
    }

    fn alias_choices(&self, index: usize) -> Vec<usize> {
        let (own, opcode) = (&self.nodes[index], |node: usize| self.infos[node].map(|info| info.opcode));
        let may_be = |&other: &usize| {
            let node = &self.nodes[other];
            let is_alike = match (own.kind, node.kind) {
                (NodeKind::Value, NodeKind::Value) => other < index,
                (NodeKind::Value, _) => true,
                (_, NodeKind::Value) => false,
                _ => opcode(index) == opcode(other) && !self.aliases[..index].contains(&index),
            };
            let is_free = other != index && self.aliases[other] == other && !self.depends_on(other, index);
            own.is_named && node.is_named && is_alike && is_free && self.ty(other) == self.ty(index)
        };
        [index].into_iter().chain((0..self.nodes.len()).filter(may_be)).collect()
    }

    fn depends_on(&self, user: usize, value: usize) -> bool {
        let inputs = self.nodes[self.aliases[user]].op().map_or(&[][..], |op| op.inputs);
        self.aliases[user] == value || inputs.iter().any(|&input| self.depends_on(input.into(), value))
    }

    fn use_choices(&self) -> Vec<u32> {
        match self.typing.ops[0].0.len() {
            count @ ..=4 => (1..1 << count).collect(),
            _ => vec![u32::MAX],
        }
    }
}

impl Case {
    pub(super) fn variant(&self) -> Variant {
        let of = |node: usize| {
            (self.infos[node].map(|info| info.opcode), self.attrs[node], self.flags[node], self.aliases[node])
        };
        Variant((0..self.nodes.len()).map(of).collect())
    }

    pub(super) fn ty(&self, node: usize) -> Llt {
        self.typing.nodes[node]
    }

    /// The width of its widest lane.
    pub(super) fn width(&self) -> u32 {
        self.typing.nodes.iter().map(|ty| ty.element_bits()).max().unwrap_or(0)
    }

    fn has_width(&self, width: u32) -> bool {
        self.typing.nodes.iter().any(|ty| ty.element_bits() == width)
    }

    /// The nodes that are constants of their own.
    pub(super) fn constants(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&index| {
            matches!(self.nodes[index].kind, NodeKind::Constant { same_as: None, .. } | NodeKind::Computed(_))
        })
    }

    /// The nodes that are parameters, in order.
    pub(super) fn variables(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&index| {
            matches!(self.nodes[index].kind, NodeKind::Value) && self.aliases[index] == index
        })
    }

    /// Builds its function, with a value for each of its [`constants`](Self::constants).
    pub(super) fn build(&self, constants: &[Int]) -> Built {
        self.build_shaped(constants, &[], &|_, _, param| param)
    }

    /// The same, where the nodes that are `shared` have other uses, and `shape` makes each variable of its parameter.
    pub(super) fn build_shaped(&self, constants: &[Int], shared: &[usize], shape: &Shaper) -> Built {
        let is_used = |&position: &usize| self.used_results.unbounded_shr(position as u32) & 1 == 1;
        let used: Vec<_> = (0..self.typing.ops[0].0.len()).filter(is_used).collect();
        let results = used
            .iter()
            .map(|&position| self.typing.ops[0].0[position])
            .chain(shared.iter().map(|&node| self.ty(node)));
        let params: Vec<_> = self.variables().map(|node| self.ty(node)).collect();
        let mut function = Function::new("instance", Signature::new(params, results.collect::<Vec<_>>()));
        function.set_data_model(self.model);
        self.infos.iter().flatten().for_each(|info| function.declare_opcode(info));

        let (mut b, mut regs) = (MachineIRBuilder::at_entry(&mut function), vec![None; self.nodes.len()]);
        for (position, node) in self.variables().enumerate() {
            let param = b.param(position);
            super::drawing::name_parameter(b.function_mut(), param, position);
            regs[node] = Some(shape(&mut b, node, param));
        }
        let regs: Vec<_> =
            (0..self.nodes.len()).map(|node| self.build_node(&mut b, node, constants, &mut regs)).collect();
        let root = b.function().def(regs[0]).expect("the root is an operation");
        let results = used.iter().map(|&position| b.function().results(root)[position]);
        let results: Vec<_> = results.chain(shared.iter().map(|&node| regs[node])).collect();
        b.ret(results);
        Built { function, root, regs }
    }

    fn build_node(
        &self,
        b: &mut MachineIRBuilder<'_>,
        index: usize,
        constants: &[Int],
        regs: &mut [Option<Reg>],
    ) -> Reg {
        let (index, ty) = (self.aliases[index], self.ty(index));
        if let Some(reg) = regs[index] {
            return reg;
        }
        let kind = self.nodes[index].kind;
        let reg = if let (NodeKind::Op(op), Some(info)) = (kind, self.infos[index]) {
            let inputs: Regs =
                op.inputs.iter().map(|&input| self.build_node(b, input.into(), constants, regs)).collect();
            let request = Request::new(info.opcode, &self.typing.ops[index].0, &inputs);
            b.build(request.flags(self.flags[index]).attr(self.attrs[index]))[usize::from(op.result)]
        } else {
            let own = |node| {
                self.constants().position(|constant| constant == node).map(|position| &constants[position])
            };
            let bits = match kind {
                NodeKind::Literal(literal) => literal.bits(ty, &self.model),
                NodeKind::Constant { same_as: Some(first), .. } => {
                    own(first.into()).map(|first| first.zext_or_trunc(ty.element_bits()))
                }
                _ => own(index).cloned(),
            };
            let bits = bits.expect("the typing can spell each constant");
            if kind.is_float_constant() { b.fconstant_bits(ty, &bits) } else { b.constant(ty, bits) }
        };
        *regs[index].insert(reg)
    }
}
