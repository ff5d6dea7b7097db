//! What a generated matcher calls.

use super::constant::{Computed, lane_bits};
use super::lifted::Lifted;
use super::{ConstantKind, Literal, PatternRule, Progress, can_swap, swapped};
use crate::CombinerHelper;
use crate::edit::Edit;
use gmir_builder::Driven;
use gmir_builder::Regs;
use gmir_ir::{Attr, Function, Inst, Int, Opcode, Reg};

/// One try of one rule at one root.
pub struct Attempt<'a, 'h> {
    pub(super) rule: &'a PatternRule,
    pub(super) helper: &'a mut CombinerHelper<'h>,
    pub(super) root: Inst,
    pub(super) observer: Option<&'a dyn Fn(Progress)>,
}

gmir_ir::opaque_debug!(Attempt<'_, '_>);

impl<'h> Attempt<'_, 'h> {
    /// The rule may bring a user's opcodes into the function, and must not take another of the same number for one.
    #[cold]
    #[inline(never)]
    pub(super) fn declare_opcodes(&mut self) {
        self.rule
            .custom_opcodes
            .iter()
            .for_each(|info| self.helper.builder.function_mut().declare_opcode(info));
    }

    /// The helper, for a guard.
    #[inline]
    pub fn helper(&self) -> &CombinerHelper<'h> {
        self.helper
    }

    /// The helper, for a routine.
    #[inline]
    pub fn helper_mut(&mut self) -> &mut CombinerHelper<'h> {
        self.helper
    }

    /// The function being combined.
    #[inline]
    pub fn function(&self) -> &Function {
        self.helper.builder.peek()
    }

    /// The root and its first result, if it has one of these opcodes.
    #[inline]
    pub fn root<const N: usize>(&self, opcodes: [Opcode; N]) -> Option<(Inst, Reg)> {
        let result = *self.function().results(self.root).first()?;
        opcodes.contains(&self.function().opcode(self.root)).then_some((self.root, result))
    }

    /// What defines `reg`, if it has one of these opcodes.
    #[inline]
    pub fn def<const N: usize>(&self, reg: Reg, opcodes: [Opcode; N]) -> Option<Inst> {
        self.function().def(reg).filter(|_| opcodes.contains(&self.function().def_opcode(reg)))
    }

    /// Whether `reg` has no uses but the pattern's `uses`, and is computed in the root's loop.
    #[inline]
    pub fn has_no_other_use(&self, reg: Reg, uses: u32) -> bool {
        self.function().use_count(reg) <= uses && self.helper.is_in_same_loop(reg)
    }

    /// In how many orders the inputs of `inst` may be read.
    pub fn orders(&self, inst: Inst) -> u8 {
        1 + u8::from(can_swap(self.function().info(inst)))
    }

    /// The inputs of `inst`, if it has just so many.
    #[inline]
    pub fn inputs<const N: usize>(&self, inst: Inst, is_swapped: bool) -> Option<[Reg; N]> {
        let mut inputs: [Reg; N] = self.function().inputs(inst).try_into().ok()?;
        if is_swapped {
            inputs.swap(0, 1);
        }
        Some(inputs)
    }

    /// The predicate or immediate of `inst`.
    #[inline]
    pub fn attribute(&self, inst: Inst, is_swapped: bool) -> Attr {
        let attr = self.function()[inst].attr();
        if is_swapped { swapped(attr) } else { attr }
    }

    // The tests of constants stay out of line, or they would make up most of each matcher.

    /// The value of an integer constant or splat.
    pub fn constant(&self, reg: Reg) -> Option<&Int> {
        self.function().constant(reg)
    }

    /// The bits of a float constant or splat.
    pub fn float_constant(&self, reg: Reg) -> Option<&Int> {
        self.function().float_constant(reg)
    }

    /// The value of `reg`, if it is a constant below the width of `shifted`.
    pub fn amount(&self, reg: Reg, shifted: Reg) -> Option<u32> {
        let amount = self.constant(reg)?.saturating_u32();
        (amount < self.function().ty(shifted).element_bits()).then_some(amount)
    }

    /// As [`amount`](Self::amount), for a traced constant.
    pub fn lifted_amount(&self, reg: Reg, shifted: Reg) -> Option<Lifted<u32>> {
        let amount = Lifted::saturating_u32(self.constant(reg)?);
        amount.lt(&Lifted::of(self.function().ty(shifted).element_bits())).then_some(amount)
    }

    /// Whether `reg` is this integer.
    pub fn is_number(&self, reg: Reg, number: i128) -> bool {
        self.constant(reg).is_some_and(|value| value.is(number) && Int::fits(value.width(), number))
    }

    /// Whether `reg` is this literal.
    pub fn is_literal(&self, reg: Reg, literal: Literal) -> bool {
        let is_float = matches!(literal, Literal::Float(_));
        let found = if is_float { self.float_constant(reg) } else { self.constant(reg) };
        found.is_some() && found == self.bits(&Computed::Plain(literal.into()), reg, is_float).as_ref()
    }

    /// Whether `reg`, which is that of `node`, is the constant `value`.
    pub fn is_computed(&self, node: usize, reg: Reg, kind: ConstantKind, value: Option<Computed>) -> bool {
        let is_float = kind == ConstantKind::Float;
        let Some(found) = (if is_float { self.float_constant(reg) } else { self.constant(reg) }) else {
            return false;
        };
        let Some(wanted) = value.and_then(|value| self.bits(&value, reg, is_float)) else { return false };
        *found == wanted || self.report(|| Progress::Wanted(node, wanted))
    }

    fn bits(&self, value: &Computed, reg: Reg, is_float: bool) -> Option<Int> {
        lane_bits(value, self.function().ty(reg), is_float, self.function().data_model())
    }

    /// Notes that `count` conditions of the guard hold.
    #[inline]
    pub fn report_condition(&self, count: usize) {
        if let Some(observer) = self.observer {
            self.report_inspection();
            observer(Progress::Conditions(count));
        }
    }

    /// Whether the guard goes on past its condition `index`, which was given the helper and came to `holds`.
    ///
    /// A proof knows nothing of the function outside the pattern, so it must do without a condition that looks there.
    #[inline]
    pub fn passes(&self, index: usize, holds: bool) -> bool {
        let is_waived = self.observer.is_some()
            && self.helper.builder.is_inspected().take()
            && self.helper.oracle().is_some();
        if is_waived {
            self.report(|| Progress::Waived(index));
        }
        is_waived || holds
    }

    #[inline]
    pub(super) fn report_inspection(&self) {
        if self.observer.is_some() && self.helper.builder.is_inspected().take() {
            self.report(|| Progress::Inspected);
        }
    }

    /// Notes why there is no rewrite, and returns `false`.
    pub(super) fn decline(&self, reason: &'static str) -> bool {
        self.report(|| Progress::Declined(reason))
    }

    #[inline]
    fn report(&self, progress: impl FnOnce() -> Progress) -> bool {
        if let Some(observer) = self.observer {
            observer(progress());
        }
        false
    }

    /// Whether a routine may be given the match whose nodes have these registers. It prepares for that.
    pub fn may_call(&mut self, matched: &[Reg]) -> bool {
        self.resolve_zero_signs(matched);
        self.has_sound_booleans(matched, None) && self.has_guarded_undefs(matched)
    }

    /// A proof allows only for the root being replaced, and for the flags that [`may_call`](Self::may_call) has dropped.
    #[cold]
    fn report_other_edits(&self) {
        let is_usual = |edit: &Edit| match *edit {
            Edit::Replace { old, .. } => self.function().def(old) == Some(self.root),
            Edit::SetFlags(inst, _) => inst != self.root,
            _ => false,
        };
        if !self.helper.edits.iter().all(is_usual) {
            self.report(|| Progress::Inspected);
        }
    }

    /// Makes the rewrite that a routine has returned, if any.
    pub fn finish(&mut self, outcome: impl Outcome) -> bool {
        if self.observer.is_some() {
            self.report_other_edits();
        }
        outcome.apply(self.helper, self.root) || self.decline("the routine declines")
    }
}

/// What the routine of `=> call` may return.
#[diagnostic::on_unimplemented(
    message = "a rule's routine cannot return `{Self}`",
    note = "return `Reg`, `(Reg, Reg)` or an `Option` of either to replace the root, or `bool` after making edits"
)]
pub trait Outcome {
    /// Asks for the edits that it stands for, and says whether the rule has fired.
    fn apply(self, helper: &mut CombinerHelper<'_>, root: Inst) -> bool;
}

#[diagnostic::do_not_recommend]
impl Outcome for bool {
    fn apply(self, _: &mut CombinerHelper<'_>, _: Inst) -> bool {
        self
    }
}

#[diagnostic::do_not_recommend]
impl Outcome for Reg {
    fn apply(self, helper: &mut CombinerHelper<'_>, root: Inst) -> bool {
        helper.replace_result(root, self)
    }
}

#[diagnostic::do_not_recommend]
impl Outcome for (Reg, Reg) {
    fn apply(self, helper: &mut CombinerHelper<'_>, root: Inst) -> bool {
        let results = Regs::from_slice(helper.builder.peek().results(root));
        matches!(results[..], [first, second] if helper.replace(first, self.0) && helper.replace(second, self.1))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Outcome> Outcome for Option<T> {
    fn apply(self, helper: &mut CombinerHelper<'_>, root: Inst) -> bool {
        self.is_some_and(|outcome| outcome.apply(helper, root))
    }
}
