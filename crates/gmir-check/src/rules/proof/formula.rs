//! The condition that a rule is wrong on one of its paths.

use super::confirm::Witness;
use super::paths::Path;
use super::solving::Model;
use crate::engine::{AddressMap, Lanes};
use crate::rules::case::Case;
use crate::rules::{invented_flags, meaningful_flags};
use crate::symbolic::choices::Guessed;
use crate::symbolic::{Graph, Symbolic};
use gmir_combine::oracle::Question;
use gmir_combine::pattern::is_shift;
use gmir_ir::domain::DomainBits;
use gmir_ir::domain::{Bits, Domain, Lane, Term};
use gmir_ir::meaning::{Evaluator, Instruction};
use gmir_ir::opcodes::{G_IMPLICIT_DEF, G_PARAMS, G_RETURN};
use gmir_ir::trace::Traced;
use gmir_ir::{Flags, Function, Inst, Int, IntPredicate, Reg};
use hashbrown::HashMap;
use std::cmp::Ordering;

type Result<T> = std::result::Result<T, &'static str>;

pub(super) struct Formula {
    /// The condition, for the choices that the original makes.
    pub(super) fault: Term,
    pub(super) guessed: Guessed,
    /// An argument on which the amount of a shift depends.
    pub(super) amount: Option<Term>,
    arguments: Vec<Lanes>,
    /// The flags that the rule cannot see, each with its node and the condition that it is set.
    hidden_flags: Vec<(usize, Flags, Term)>,
    /// The inner nodes that something outside the pattern may use.
    shared: Vec<usize>,
}

/// One function's values.
struct Side<'a> {
    function: &'a Function,
    graph: &'a Graph,
    engine: Symbolic<'a>,
    values: HashMap<Reg, Lanes>,
    undefined: Term,
}

impl<'a> Side<'a> {
    fn new(graph: &'a Graph, function: &'a Function, arguments: &[Lanes]) -> Self {
        let engine = Symbolic::new(graph, AddressMap { pointer_bits: function.data_model().pointer_bits });
        let values = function.params().iter().copied().zip(arguments.iter().cloned()).collect();
        Self { function, graph, engine, values, undefined: Term::FALSE }
    }

    fn computations(&self) -> impl Iterator<Item = Inst> + use<'a> {
        let function = self.function;
        function
            .all_insts()
            .filter(|&inst| !matches!(function.opcode(inst), G_PARAMS | G_RETURN | G_IMPLICIT_DEF))
    }

    /// One use of `reg`.
    fn get(&self, reg: Reg) -> Lanes {
        let ty = self.function.ty(reg);
        let open = |_| Lane::defined(self.engine.choose(Term::TRUE, ty.element_bits()));
        self.values.get(&reg).cloned().unwrap_or_else(|| (0..ty.lanes()).map(open).collect())
    }

    /// The lanes of all the results of `inst`, if it had these flags.
    fn evaluate(&mut self, inst: Inst, flags: Flags) -> Result<Vec<Lane>> {
        let (function, mut evaluator) = (self.function, Evaluator::default());
        function
            .inputs(inst)
            .iter()
            .for_each(|&input| evaluator.push_input(function.ty(input), self.get(input)));
        let results: Vec<_> = function.results(inst).iter().map(|&result| function.ty(result)).collect();
        let (attribute, model) = (function.attribute(function[inst].attr()), *function.data_model());
        let (info, instruction) =
            (function.info(inst), Instruction { flags, attribute, model, ..Instruction::new(&results) });
        let evaluated = info.is_pure().then(|| evaluator.run(&self.engine, info, &instruction)).flatten();
        let (lanes, undefined) = evaluated.ok_or("it has an instruction that is not a plain computation")?;
        self.undefined = (self.graph.bits(self.undefined) | self.graph.bits(undefined)).term();
        Ok(lanes.into())
    }

    fn define(&mut self, inst: Inst, lanes: Vec<Lane>) {
        let mut lanes = lanes.into_iter();
        for &result in self.function.results(inst) {
            self.values
                .insert(result, lanes.by_ref().take(self.function.ty(result).lanes() as usize).collect());
        }
    }

    fn returned(&self) -> Vec<Lane> {
        let exit = self.function.all_insts().last().map_or(&[][..], |exit| self.function.inputs(exit));
        exit.iter().flat_map(|&result| self.get(result)).collect()
    }

    fn choices_since(&self, first: usize) -> Vec<Term> {
        self.engine.choices()[first..].iter().map(|choice| choice.value).collect()
    }

    /// The condition that `answer` is true of the values. Facts hold only of lanes that are not poison.
    fn assumption(&self, question: Question, answer: &Int) -> Result<Bits<'a>> {
        let (graph, answer) = (self.graph, self.graph.bits(self.graph.constant(answer.clone())));
        let lanes =
            |reg| self.values.get(&reg).ok_or("it asks about an undef, or about a value that it has built");
        let all = |reg, holds: &dyn Fn(Bits<'a>, usize) -> Bits<'a>| {
            let each = lanes(reg)?
                .iter()
                .enumerate()
                .map(|(index, lane)| graph.bits(lane.poison) | holds(graph.bits(lane.bits), index));
            Ok(each.fold(answer.truth(true), |all, lane| all & lane))
        };
        match question {
            Question::Zeros(reg) => all(reg, &|x, _| (x & answer).is(0)),
            Question::Ones(reg) => all(reg, &|x, _| (x & answer).equals(answer)),
            Question::SignBits(reg) => all(reg, &|x, _| {
                let rest = (answer.number(x.width()) - answer).zext_or_trunc(x.width());
                (x ^ x.is_negative().sext_or_trunc(x.width())).lshr(rest).is(0)
            }),
            Question::Bound(reg, relation) => all(reg, &|x, _| holds(relation, x, answer)),
            Question::Holds(predicate, lhs, rhs) => {
                let others = lanes(rhs)?;
                all(lhs, &|x, lane| {
                    !answer
                        | graph.bits(others[lane].poison)
                        | holds(predicate, x, graph.bits(others[lane].bits))
                })
            }
            Question::Is(reg, value) => all(reg, &|x, _| !answer | if value { !x.is(0) } else { x.is(0) }),
            Question::IsFrozen(reg) => Ok(lanes(reg)?
                .iter()
                .fold(answer.truth(true), |all, lane| all & !(answer & graph.bits(lane.poison)))),
            Question::HasOneUse(_) | Question::MayKnowBits(_) => Ok(answer.truth(true)),
        }
    }
}

fn holds<'a>(predicate: IntPredicate, x: Bits<'a>, y: Bits<'a>) -> Bits<'a> {
    let less = if predicate.is_signed() { Bits::slt } else { Bits::ult };
    let cases =
        [(Ordering::Less, less(x, y)), (Ordering::Equal, x.equals(y)), (Ordering::Greater, less(y, x))];
    let (holding, failing): (Vec<_>, Vec<_>) =
        cases.into_iter().partition(|case| predicate.holds_for(case.0));
    if let [(_, only)] = holding[..] { only } else { !failing[0].1 }
}

/// The inner operations that something outside the pattern may use, or that one of those uses.
fn shared_nodes(case: &Case, path: &Path) -> Vec<usize> {
    let (function, regs) = (&path.before.function, &path.before.regs);
    let is_said_to_have_one_use = |reg| {
        path.findings
            .answers
            .iter()
            .any(|(question, answer)| *question == Question::HasOneUse(reg) && answer.untraced().is_one())
    };
    let mut shared: Vec<usize> = Vec::new();
    for (index, node) in case.nodes.iter().enumerate().skip(1).filter(|(_, node)| node.op().is_some()) {
        let has_one_result = function.def(regs[index]).is_some_and(|def| function.results(def).len() == 1);
        let is_alone = has_one_result && (node.only_uses.is_some() || is_said_to_have_one_use(regs[index]));
        let uses_it =
            |&user: &usize| case.nodes[user].op().is_some_and(|op| op.inputs.contains(&(index as u8)));
        if !is_alone || shared.iter().any(uses_it) {
            shared.push(index);
        }
    }
    shared
}

impl Formula {
    pub(super) fn new(graph: &Graph, case: &Case, path: &Path) -> Result<Self> {
        let (function, bits) = (&path.before.function, |term| graph.bits(term));
        if path.after.blocks().count() > 1 {
            return Err("it builds a branch");
        }
        if !invented_flags(function, &path.after).is_empty() {
            return Err("it lets its result round differently");
        }
        let lane = |width| Lane { bits: graph.variable(width), poison: graph.variable(1) };
        let types = function.params().iter().map(|&param| function.ty(param));
        let arguments: Vec<Lanes> =
            types.map(|ty| (0..ty.lanes()).map(|_| lane(ty.element_bits())).collect()).collect();
        let (mut before, mut after) =
            (Side::new(graph, function, &arguments), Side::new(graph, &path.after, &arguments));
        let (shared, mut open, mut hidden_flags) = (shared_nodes(case, path), Vec::new(), Vec::new());

        let mut kept = HashMap::new();
        for inst in before.computations() {
            let node = path.before.regs.iter().position(|&reg| function.def(reg) == Some(inst));
            let op = node.and_then(|node| case.nodes[node].op()).filter(|_| inst != path.before.root);
            let is_kept = inst != path.before.root && path.after.is_live(inst);
            // An inner operation loses an `nsz` that the pattern does not ask for, and so for its other users too.
            let flags = function[inst].flags() - op.map_or(Flags::empty(), |op| Flags::NSZ - op.required);
            let first_choice = before.engine.choices().len();
            let mut lanes = before.evaluate(inst, flags)?;
            // Bits that others see, or that the result still uses, are not the rewrite's to choose.
            if !is_kept && !node.is_some_and(|node| shared.contains(&node)) {
                open.extend(before.choices_since(first_choice));
            }
            // A flag only adds poison, so it can make a rewrite wrong only on an instruction that stays.
            if let (true, Some(node), Some(op)) = (is_kept, node, op) {
                for flag in
                    (meaningful_flags(function.info(inst)) & Flags::POISONING) - op.required - op.optional
                {
                    let is_set = graph.variable(1);
                    for (lane, flagged) in lanes.iter_mut().zip(before.evaluate(inst, flags | flag)?) {
                        lane.poison = (bits(lane.poison) | bits(is_set) & bits(flagged.poison)).term();
                    }
                    hidden_flags.push((node, flag, is_set));
                }
            }
            kept.extend(is_kept.then(|| (inst, lanes.clone())));
            before.define(inst, lanes);
        }
        for inst in after.computations() {
            let is_same = |_: &Vec<Lane>| path.after.inputs(inst) == function.inputs(inst);
            let lanes = kept
                .remove(&inst)
                .filter(is_same)
                .map_or_else(|| after.evaluate(inst, path.after[inst].flags()), Ok)?;
            after.define(inst, lanes);
        }

        let (old, new) = (before.returned(), after.returned());
        let differences = old
            .iter()
            .zip(&new)
            .map(|(was, is)| !bits(was.poison) & (bits(is.poison) | bits(is.bits).differs(bits(was.bits))));
        let is_wrong = differences.fold(bits(after.undefined), |any, difference| any | difference);
        let mut fault = bits(path.condition(graph)) & !bits(before.undefined) & is_wrong;
        for (question, answer) in &path.findings.answers {
            fault = fault & before.assumption(*question, answer)?;
        }
        let guessed = Guessed::new(fault.term(), &open, &arguments, &after.engine, &new);
        let amounts = before
            .computations()
            .filter(|&inst| is_shift(function.info(inst)))
            .filter_map(|shift| function.inputs(shift).last());
        let variables: Vec<_> = arguments.iter().map(|lanes| lanes[0].bits).collect();
        let amount = amounts.flat_map(|&amount| graph.used_by(before.get(amount)[0].bits, &variables)).next();
        Ok(Self { fault: fault.term(), amount, guessed, arguments, hidden_flags, shared })
    }

    /// What a solution says of the instance.
    pub(super) fn witness(&self, graph: &Graph, path: &Path, model: &Model) -> Witness {
        let value = |term| model.evaluate(graph, term);
        let unknowns =
            path.values.iter().enumerate().map(|(number, old)| value(graph.unknown(number, old.width())));
        let argument = |lanes: &Lanes| value(lanes[0].poison).is_zero().then(|| value(lanes[0].bits));
        let answer =
            |(question, answer): &(Question, Int)| (*question, value(graph.constant(answer.clone())));
        Witness {
            unknowns: unknowns.collect(),
            answers: path.findings.answers.iter().map(answer).collect(),
            arguments: self.arguments.iter().map(argument).collect(),
            flags: self
                .hidden_flags
                .iter()
                .filter(|flag| value(flag.2).is_one())
                .map(|&(node, flag, _)| (node, flag))
                .collect(),
            shared: self.shared.clone(),
        }
    }
}
