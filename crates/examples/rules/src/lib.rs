//! Extends gmir from outside, for a machine that has an and-not instruction and a slow wide divider.
//!
//! `docs/writing-rules.md` walks through this crate.

use gmir::combine::{Shape, UnknownRule};
use gmir::folds::try_fold_select_of_constants;
use gmir::ir::meaning::Operation;
use gmir::ir::{OpcodeInfo, TypeClass};
use gmir::opcodes::{G_UDIV, G_UREM};
use gmir::{CombinerHelper, Inst, Opcode, Pipeline, Rule, RuleSet};

/// `x & !y`
pub static AND_NOT: OpcodeInfo = OpcodeInfo::new(Opcode::custom(0), "AND_NOT", "and_not")
    .typed(&[0], &[0, 0], &[TypeClass::Int])
    .meaning(and_not);

/// This one definition folds the opcode's constants, interprets it, and proves rules about it.
fn and_not(op: &Operation) {
    op.map(|[x, y]| x & !y);
}

gmir::rules! {
    /// The rules that fit on a line.
    pub MachineRules;

    form_and_not:    and(x, one_use not(y))                   => AND_NOT(x, y);
    subtract_common: sub(x, and(x, y))                        => AND_NOT(x, y);
    and_not_of_self: AND_NOT(x, x)                            => #0;
    and_not_of_mask: AND_NOT(x, #c)                           => and(x, #!c);
    /// Selects of vectors are cheap on this machine, so only the others become arithmetic.
    scalar_select:   select(_, #_, #_) if !ty.is_vector()     => call try_fold_select_of_constants(root);
}

/// Divides at a narrower width where the operands are known to fit. It has a setting, so it is written by hand.
#[derive(Clone, Copy, Debug)]
pub struct NarrowDivision {
    /// The width of the fast divider.
    pub bits: u32,
}

impl Rule for NarrowDivision {
    fn name(&self) -> &str {
        "narrow_division"
    }

    fn shapes(&self) -> Vec<Shape> {
        vec![Shape::new(G_UDIV), Shape::new(G_UREM)]
    }

    fn combine(&self, h: &mut CombinerHelper<'_>, root: Inst) -> bool {
        let &[x, y] = h.function().inputs(root) else { return false };
        let (wide, narrow) = (h.ty(x), h.ty(x).with_element_bits(self.bits));
        let fits = |value| h.known_bits(value).unsigned_max().active_bits() <= self.bits;
        if wide.element_bits() <= self.bits || !fits(x) || !fits(y) {
            return false;
        }
        let (x, y) = (h.trunc(narrow, x), h.trunc(narrow, y));
        let result = if h.function().opcode(root) == G_UDIV { h.udiv(x, y) } else { h.urem(x, y) };
        let result = h.zext(wide, result);
        h.replace_result(root, result)
    }
}

/// Every rule of this crate.
pub fn rules() -> RuleSet {
    RuleSet::new().with(MachineRules).with(NarrowDivision { bits: 16 })
}

/// A pipeline that tries these rules ahead of the standard ones, with `scalar_select` in place of one of those.
pub fn pipeline() -> Result<Pipeline, UnknownRule> {
    Pipeline::new().with_rules(rules()).without_rule("select_of_constants")
}
