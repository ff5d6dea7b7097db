//! The small expressions of functions, counted.

use crate::op::{AMOUNT, Class, FIXED_WIDTHS, Op, amount_position, is_known};
use crate::term::{CHOICES, Instance, Kind, OPEN, Term};
use gmir_ir::opcodes::{G_FREEZE, G_ICMP, G_IMPLICIT_DEF, G_SELECT};
use gmir_ir::{Attr, Dominators, EntityRef, Flags, Function, Inst, Loops, Properties, Reg};
use hashbrown::{HashMap, HashSet};
use std::cmp::Reverse;

/// One that has this many must have the only use of each.
const MAX_OPERATIONS: usize = 5;
const MAX_CONSTANTS: usize = 6;
const MAX_INPUTS: usize = 3;
const LOOP_WEIGHT: u64 = 8;
const MAX_LOOPS: u32 = 3;

/// An expression as it was found.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Expression {
    pub(crate) term: Term,
    /// What its [open bits](Term::with_choice) are taken to be.
    pub(crate) choice: usize,
    pub(crate) instance: Instance,
    pub(crate) input_classes: Vec<Class>,
    /// The class of each constant, and that of the value which it shifts, or else its own again.
    pub(crate) constant_classes: Vec<[Class; 2]>,
}

impl Expression {
    pub(crate) fn choices(&self) -> impl Iterator<Item = Self> {
        (0..if self.term.has_any(&OPEN) { CHOICES } else { 1 }).map(|choice| Self { choice, ..self.clone() })
    }

    /// What has the values that a result must have.
    pub(crate) fn meaning(&self) -> Term {
        self.term.with_choice(self.choice)
    }
}

pub(crate) struct Occurrence {
    /// The numbers of its instructions among all that were collected, the root first.
    pub(crate) insts: Vec<usize>,
    pub(crate) weight: u64,
}

impl Occurrence {
    pub(crate) fn is_apart_from(&self, insts: &HashSet<usize>) -> bool {
        !self.insts.iter().any(|inst| insts.contains(inst))
    }
}

#[derive(Default)]
pub(crate) struct Collection {
    expressions: HashMap<Expression, Vec<Occurrence>>,
    inst_count: usize,
}

fn is_word(function: &Function, reg: Reg) -> bool {
    function.ty(reg).is_scalar() && function.ty(reg).bits() <= u64::BITS
}

fn is_wanted(function: &Function, inst: Inst) -> bool {
    let (opcode, inputs) = (function.opcode(inst), function.inputs(inst));
    let is_wide = |reg: Reg| function.ty(reg).bits() > 1;
    let has_wide_boolean = || match opcode {
        G_SELECT => is_wide(inputs[0]),
        _ => opcode == G_ICMP && is_wide(function.results(inst)[0]),
    };
    let shifts_too_far = || {
        let amount = amount_position(opcode).and_then(|position| function.constant(*inputs.get(position)?));
        amount.is_some_and(|by| by.saturating_u32() >= function.ty(inputs[0]).bits())
    };
    let is_for_the_folder = || {
        !matches!(opcode, G_IMPLICIT_DEF | G_FREEZE)
            && inputs.iter().all(|&input| function.constant(input).is_some())
    };
    is_known(opcode)
        && function.operands(inst).iter().all(|&reg| is_word(function, reg))
        && !is_for_the_folder()
        && !has_wide_boolean()
        && !shifts_too_far()
}

impl Collection {
    pub(crate) fn add(&mut self, function: &Function) {
        let mut loops = Loops::default();
        loops.compute(function, &Dominators::new(function));
        for root in function
            .all_insts()
            .filter(|&inst| is_wanted(function, inst) && !function.inputs(inst).is_empty())
        {
            let weight = LOOP_WEIGHT.pow(loops.depth(function.block_of(root)).min(MAX_LOOPS));
            let mut cuts = vec![vec![root]];
            let mut next = 0;
            while let Some(cut) = cuts.get(next).cloned() {
                let inputs = cut
                    .iter()
                    .flat_map(|&inst| function.inputs(inst))
                    .filter_map(|&input| function.def(input));
                let has_one_use = |inst: &Inst| function.has_one_use(function.results(*inst)[0]);
                let has_room = |def: &Inst| match MAX_OPERATIONS - cut.len() {
                    0 => false,
                    1 => cut[1..].iter().chain([def]).all(has_one_use),
                    _ => true,
                };
                for def in
                    inputs.filter(|&def| !cut.contains(&def) && is_wanted(function, def) && has_room(&def))
                {
                    let mut larger = [&cut[..], &[def]].concat();
                    larger[1..].sort_unstable();
                    cuts.extend((!cuts.contains(&larger)).then_some(larger));
                }
                if let Some(expression) = Reader::read(function, &cut) {
                    let insts = cut.iter().map(|inst| self.inst_count + inst.index()).collect();
                    self.expressions.entry(expression).or_default().push(Occurrence { insts, weight });
                }
                next += 1;
            }
        }
        self.inst_count += function.inst_capacity();
    }

    /// The smallest come first, since a rule for a part explains the whole. Among those, the weightiest do.
    pub(crate) fn in_order(self) -> Vec<(Expression, Vec<Occurrence>)> {
        let mut all = Vec::from_iter(self.expressions);
        all.sort_by_cached_key(|(_, found)| {
            let weight: u64 = found.iter().map(|occurrence| occurrence.weight).sum();
            (found[0].insts.len(), Reverse(weight), found[0].insts.clone())
        });
        all
    }
}

struct Reader<'a> {
    function: &'a Function,
    cut: &'a [Inst],
    inputs: Vec<Reg>,
    constants: Vec<(u64, [Class; 2])>,
    widths: Vec<u32>,
}

/// The place of `item`, which is added if it is not there.
fn number<T: PartialEq>(items: &mut Vec<T>, item: T, first: usize) -> usize {
    items[first..].iter().position(|known| *known == item).map_or_else(
        || {
            items.push(item);
            items.len() - 1
        },
        |position| first + position,
    )
}

impl<'a> Reader<'a> {
    fn read(function: &'a Function, cut: &'a [Inst]) -> Option<Expression> {
        let mut reader =
            Self { function, cut, inputs: vec![], constants: vec![], widths: FIXED_WIDTHS.into() };
        let term = reader.term(function.results(cut[0])[0], None, false);
        let input_classes =
            reader.inputs.clone().into_iter().map(|input| reader.class(input)).collect::<Vec<_>>();
        let (constants, constant_classes) = reader.constants.into_iter().unzip();
        let instance = Instance { widths: reader.widths, constants };
        (input_classes.len() <= MAX_INPUTS && instance.constants.len() <= MAX_CONSTANTS)
            .then_some(Expression { term, choice: 0, instance, input_classes, constant_classes })
    }

    fn class(&mut self, reg: Reg) -> Class {
        number(&mut self.widths, self.function.ty(reg).bits(), AMOUNT + 1)
    }

    fn constant(&mut self, value: u64, classes: [Class; 2]) -> Term {
        Term { class: classes[0], kind: Kind::Constant(number(&mut self.constants, (value, classes), 0)) }
    }

    /// `shifted` is the class of what `reg` shifts, if it does.
    fn term(&mut self, reg: Reg, shifted: Option<Class>, is_shared: bool) -> Term {
        let function = self.function;
        if let Some(value) = function.constant(reg).and_then(|constant| constant.to_u64()) {
            let classes = shifted.map_or_else(|| [self.class(reg); 2], |shifted| [AMOUNT, shifted]);
            return self.constant(value, classes);
        }
        let class = self.class(reg);
        let Some(def) = function.def(reg).filter(|def| self.cut.contains(def)) else {
            return Term { class, kind: Kind::Input(number(&mut self.inputs, reg, 0)) };
        };
        let (opcode, mut inputs) = (function.opcode(def), function.inputs(def).to_vec());
        let mut predicate =
            if let Attr::IntPredicate(predicate) = function[def].attr() { Some(predicate) } else { None };
        if (predicate.is_some() || function.has(def, Properties::COMMUTES))
            && function.constant(inputs[0]).is_some()
        {
            inputs.swap(0, 1);
            predicate = predicate.map(|predicate| predicate.swapped());
        }
        let is_shared = is_shared || def != self.cut[0] && !function.has_one_use(reg);
        let op = Op {
            opcode,
            predicate,
            flags: function[def].flags() & (Flags::NUW | Flags::NSW | Flags::EXACT),
            is_shared,
        };
        let mut inputs = Vec::from_iter(inputs.into_iter().enumerate().map(|(position, input)| {
            self.term(input, (amount_position(opcode) == Some(position)).then_some(class), is_shared)
        }));
        if let Attr::Imm(bits) = function[def].attr() {
            inputs.push(self.constant(bits as u64, [AMOUNT, class]));
        }
        Term::op(class, op, inputs)
    }
}
