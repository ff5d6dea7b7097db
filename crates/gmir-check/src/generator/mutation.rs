//! Small changes to a fragment. A near miss tries a rule's guard, and often is another rule's match.

use super::composer::Composer;
use super::splice::Draft;
use crate::rules::meaningful_flags;
use gmir_ir::opcodes::G_STEP_VECTOR;
use gmir_ir::{Attr, FloatPredicate, Int, IntPredicate, Opcode, OpcodeInfo};

impl Composer<'_> {
    /// Changes a pure instruction, but not its types.
    pub(super) fn mutate(&mut self, draft: &mut Draft) {
        let info = self.b.function().opcode_info(draft.opcode);
        match (self.rng.u8(..5), draft.attr, &mut draft.inputs[..]) {
            (_, Attr::Int(value), _) if draft.opcode != G_STEP_VECTOR => {
                let value = self.near(self.b.function()[value].clone());
                draft.attr = Attr::Int(self.b.function_mut().intern_constant(&value));
            }
            (0 | 1, Attr::IntPredicate(_), _) => {
                draft.attr = Attr::IntPredicate(IntPredicate::ALL[self.rng.usize(..IntPredicate::ALL.len())]);
            }
            (0 | 1, Attr::FloatPredicate(_), _) => {
                draft.attr =
                    Attr::FloatPredicate(FloatPredicate::ALL[self.rng.usize(..FloatPredicate::ALL.len())]);
            }
            (0, ..) => draft.flags = meaningful_flags(info).iter().filter(|_| self.rng.bool()).collect(),
            (1, Attr::None, _) => {
                let relatives: Vec<_> = Opcode::built_in().filter(|other| are_alike(info, other)).collect();
                let relative = self.rng.choice(relatives).unwrap_or(info);
                (draft.opcode, draft.flags) = (relative.opcode, draft.flags & meaningful_flags(relative));
            }
            (2, _, [.., first, second]) if self.b.ty(*first) == self.b.ty(*second) => {
                std::mem::swap(first, second)
            }
            (3, _, [.., last]) => *last = self.value(self.b.ty(*last)),
            // A second use keeps an inner value alive.
            (_, _, [first, ..]) if !self.b.ty(*first).is_pointer() => self.output(*first),
            _ => {}
        }
    }

    fn near(&mut self, value: Int) -> Int {
        match self.rng.u8(..6) {
            0 => value + 1,
            1 => value - 1,
            2 => !value,
            3 => -value,
            4 => value.shl(1),
            _ => &value ^ Int::one_bit(value.width(), self.rng.u32(..value.width())),
        }
    }
}

/// Whether one opcode might take the other's operands. Neighbours in the table are of one family.
fn are_alike(info: &OpcodeInfo, other: &OpcodeInfo) -> bool {
    let row = |info: &OpcodeInfo| (info.results, info.inputs, info.classes, info.attr, info.arity);
    let is_near = info.opcode.index().abs_diff(other.opcode.index()) <= 4;
    is_near && other.is_pure() && other.meaning.is_some() && row(info) == row(other)
}
