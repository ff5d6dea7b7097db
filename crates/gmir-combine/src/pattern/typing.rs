//! Infers the types of a rule's result, from the root above it and the matched values below.
//!
//! A result that has no typing is not built. So a rule need not rule out pointers, or unequal widths, by hand.

use super::attempt::Attempt;
use super::constant::Computed;
use super::is_shift;
use super::step::{Replacements, ResultTerm, StepKind};
use crate::pattern::Described;
use gmir_builder::{Operand, default_type};
use gmir_ir::{Function, Inst, Llt, OpcodeInfo, Reg, TypeClass};
use smallvec::SmallVec;

const ILL_TYPED: &str = "the result is ill typed, or needs a type given as in `zext(x): T`";

type Indexed = [Llt; OpcodeInfo::MAX_TYPE_INDICES];

/// The row of an instruction, and the type at each of its type indices.
type TypedOp = (&'static OpcodeInfo, Indexed);

/// Room for an [`Inference`], which would be copied whole on its way out of `new` if it held this itself.
#[derive(Default)]
pub(super) struct Storage {
    types: SmallVec<[Llt; 16]>,
    ops: SmallVec<[Option<TypedOp>; 8]>,
}

pub(super) struct Inference<'a> {
    pub(super) steps: &'a [ResultTerm],
    pub(super) replacements: Replacements<'a>,
    /// Whether the results of the last step replace those of the root, one for one.
    pub(super) is_whole: bool,
    /// The type of each value.
    pub(super) types: &'a mut [Llt],
    /// Each step, if it is an instruction.
    pub(super) ops: &'a mut [Option<TypedOp>],
    /// The row of the root.
    root: &'static OpcodeInfo,
}

impl<'a> Inference<'a> {
    #[inline]
    pub(super) fn new(
        attempt: &Attempt<'_, '_>,
        matched: &[Reg],
        steps: &'a [ResultTerm],
        replacements: Replacements<'a>,
        Storage { types, ops }: &'a mut Storage,
    ) -> Result<Self, &'static str> {
        let function = attempt.function();
        matched.iter().for_each(|&reg| types.push(function.ty(reg)));
        for step in steps {
            let (given, row) = match step.kind {
                StepKind::Register(reg) => (Some(function.ty(reg)), None),
                StepKind::Op(opcode) => (
                    step.ty,
                    Some(attempt.rule.opcode_info(opcode).unwrap_or_else(|| function.opcode_info(opcode))),
                ),
                _ => (step.ty, None),
            };
            if given.is_some_and(|ty| !ty.is_valid()) {
                return Err(ILL_TYPED);
            }
            types.push(given.unwrap_or_default());
            ops.push(row.map(|info| (info, Indexed::default())));
        }
        let is_whole = replacements.len() != function.results(attempt.root).len();
        let mut typing =
            Self { steps, replacements, is_whole, types, ops, root: function.info(attempt.root) };
        typing.bind_root(function, attempt.root)?;
        while (typing.propagate() || typing.choose_default(attempt, matched)) && !typing.is_complete() {}
        typing.check(function, attempt.root).map(|()| typing)
    }

    #[inline]
    fn is_complete(&self) -> bool {
        let is_typed =
            |(info, types): &TypedOp| types.iter().take(info.classes.len()).all(|ty| ty.is_valid());
        self.ops.iter().flatten().all(is_typed)
            && self.types[self.first_step()..].iter().all(|ty| ty.is_valid())
    }

    pub(super) fn first_step(&self) -> usize {
        self.types.len() - self.steps.len()
    }

    fn bind_root(&mut self, function: &Function, root: Inst) -> Result<(), &'static str> {
        let results = function.results(root);
        if self.is_whole {
            let is_last = self.replacements == [Some(self.types.len() as u8 - 1)];
            let last = self.ops.last_mut().and_then(Option::as_mut);
            let (info, types) =
                last.filter(|(info, _)| is_last && info.results.len() == results.len()).ok_or(ILL_TYPED)?;
            for (&index, &result) in info.results.iter().zip(results) {
                *types.get_mut(usize::from(index)).ok_or(ILL_TYPED)? = function.ty(result);
            }
            return Ok(());
        }
        for (&new, &old) in self.replacements.iter().zip(results) {
            match new {
                Some(new) => _ = unify(&mut self.types[usize::from(new)], &mut function.ty(old)),
                None if function.use_count(old) > 0 => return Err("a result that the rule drops is in use"),
                None => {}
            }
        }
        Ok(())
    }

    /// Copies types between the operands that share a type index, and says whether any was new.
    fn propagate(&mut self) -> bool {
        let (first, mut has_changed) = (self.first_step(), false);
        let values = &mut self.types[..];
        for (number, (step, op)) in self.steps.iter().zip(&mut *self.ops).enumerate() {
            let Some((info, types)) = op else { continue };
            let mut link = |value: usize, index: Option<usize>| {
                if let Some(slot) = index.and_then(|index| types.get_mut(index)) {
                    has_changed |= unify(&mut values[value], slot);
                }
            };
            link(first + number, info.result_type_index(step.result.into()));
            for (position, &input) in step.inputs.iter().enumerate() {
                link(input.into(), info.input_type_index(position));
            }
        }
        has_changed
    }

    /// Settles one type that nothing implies, and says whether there was one.
    fn choose_default(&mut self, attempt: &Attempt<'_, '_>, matched: &[Reg]) -> bool {
        let first = self.first_step();
        for (step, op) in self.steps.iter().zip(&mut *self.ops) {
            let Some((info, types)) = op else { continue };
            let known = types.iter().copied().find(|ty| ty.is_valid());
            for (index, &class) in info.classes.iter().enumerate().take(types.len()) {
                let inputs = step
                    .inputs
                    .iter()
                    .enumerate()
                    .filter(|&(position, _)| info.input_type_index(position) == Some(index));
                let mut constants =
                    inputs.filter_map(|(_, &input)| self.steps.get(usize::from(input).checked_sub(first)?));
                let constant_width = constants.find_map(|step| match &step.kind {
                    StepKind::Constant { value: Some(Computed::Plain(Operand::Bits(bits))), .. } => {
                        Some(bits.width())
                    }
                    _ => None,
                });
                let default = match (class, constant_width, known) {
                    _ if types[index].is_valid() => continue,
                    (TypeClass::Int, None, Some(known)) if is_shift(info) && index == 1 => {
                        amount_type(attempt, matched, known)
                    }
                    (TypeClass::Int, None, Some(known)) => known.as_integer(),
                    (TypeClass::Scalar, ..) | (.., Some(_)) => {
                        default_type(info, index, types, constant_width, attempt.function().data_model())
                    }
                    // An operation on constants alone has as many lanes as the root.
                    (_, Some(width), None) => self.types[0].with_element_bits(width),
                    _ => continue,
                };
                if unify(&mut types[index], &mut { default }) {
                    return true;
                }
            }
        }
        false
    }

    fn check(&self, function: &Function, root: Inst) -> Result<(), &'static str> {
        if !self.types.iter().all(|ty| ty.is_valid()) {
            return Err(ILL_TYPED);
        }
        let ty = |value: u8| self.types[usize::from(value)];
        for (value, step) in (self.first_step()..).zip(self.steps) {
            let own = self.types[value];
            let is_well_typed = match (&step.kind, self.signature(value)) {
                (_, Some((info, results))) => {
                    let inputs = step.inputs.iter().map(|&input| ty(input));
                    info.is_pure()
                        && info.attr == step.attr.kind()
                        && results.get(usize::from(step.result)) == Some(&own)
                        && info.check_types(results.iter().copied(), inputs, step.attr.imm()).is_ok()
                }
                (StepKind::Resize(_), _) => {
                    let from = ty(step.inputs[0]);
                    from.lanes() == own.lanes() && [from, own].iter().all(|&ty| TypeClass::Int.admits(ty))
                }
                (StepKind::Constant { is_float, .. }, _) => !is_float || TypeClass::Float.admits(own),
                _ => true,
            };
            if !is_well_typed {
                return Err(ILL_TYPED);
            }
        }
        let mut old = function.results(root).iter().map(|&old| function.ty(old));
        let fits = match self.is_whole.then(|| self.signature(self.types.len() - 1)).flatten() {
            Some((_, results)) => old.eq(results),
            None => self
                .replacements
                .iter()
                .all(|new| old.next().is_some_and(|old| new.is_none_or(|new| ty(new) == old))),
        };
        if fits { Ok(()) } else { Err(ILL_TYPED) }
    }

    /// The row and the result types of `value`, if it is an instruction to build.
    #[inline(always)]
    pub(super) fn signature(&self, value: usize) -> Option<(&'static OpcodeInfo, SmallVec<[Llt; 2]>)> {
        let (info, types) = self.ops[value.checked_sub(self.first_step())?]?;
        let ty = |&index: &u8| types.get(usize::from(index)).copied().unwrap_or_default();
        let mut results = SmallVec::new();
        info.results.iter().for_each(|index| results.push(ty(index)));
        Some((info, results))
    }

    /// Each use that the result makes of a value, with the class that the user reads it as.
    pub(super) fn uses(&self) -> impl Iterator<Item = (usize, TypeClass)> {
        let inputs = self.steps.iter().zip(&*self.ops).flat_map(|(step, op)| {
            step.inputs.iter().enumerate().map(move |(position, &input)| {
                (
                    input.into(),
                    op.map_or(TypeClass::Int, |(info, _)| class_at(info, info.input_type_index(position))),
                )
            })
        });
        let results = self.replacements.iter().enumerate().filter_map(|(position, new)| {
            Some(((*new)?.into(), class_at(self.root, self.root.result_type_index(position))))
        });
        inputs.chain(results)
    }

    /// Whether the root or any step has an operand of this class.
    #[inline]
    pub(super) fn reads(&self, class: TypeClass) -> bool {
        self.root.classes.contains(&class)
            || self.ops.iter().flatten().any(|(info, _)| info.classes.contains(&class))
    }

    /// Whether `value` is used as a float.
    pub(super) fn is_float(&self, value: usize) -> bool {
        self.reads(TypeClass::Float) && self.uses().any(|found| found == (value, TypeClass::Float))
    }
}

pub(super) fn class_at(info: &OpcodeInfo, index: Option<usize>) -> TypeClass {
    index.and_then(|index| info.classes.get(index)).copied().unwrap_or(TypeClass::Any)
}

/// Gives whichever lacks a type the other's, and says whether it did.
fn unify(first: &mut Llt, second: &mut Llt) -> bool {
    match (first.is_valid(), second.is_valid()) {
        (true, false) => *second = *first,
        (false, true) => *first = *second,
        _ => return false,
    }
    true
}

/// The type for a constant distance to shift a `ty` by. One that the match has is the likeliest to be legal.
fn amount_type(attempt: &Attempt<'_, '_>, matched: &[Reg], ty: Llt) -> Llt {
    let function = attempt.function();
    let ops = matched.iter().zip(attempt.rule.nodes).filter(|(_, node)| node.op().is_some());
    let shifts = ops.filter_map(|(&reg, _)| function.def(reg)).filter(|&def| is_shift(function.info(def)));
    let holds_width = |amount: Llt| amount.element_bits() > ty.element_bits().ilog2();
    let found =
        shifts.map(|shift| function.types(shift)).find(|types| types[0] == ty && holds_width(types[1]));
    found.map_or(ty, |types| types[1])
}
