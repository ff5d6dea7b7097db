//! Sorting instructions into groups that are looked up alike.

use super::Shape;
use crate::artifacts;
use alloc::vec::Vec;
use gmir_ir::opcodes::{G_FCMP, G_ICMP};
use gmir_ir::{EntityRef, Function, Inst, Opcode};

/// Instructions that are looked up alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    AlwaysLegal,
    Comparison,
    OneType,
    TwoTypes,
    MemoryQuery,
    /// It may fold with the definition of its input.
    Conversion,
    Other,
}

impl Group {
    pub(crate) const COUNT: usize = Self::Other as usize + 1;
}

/// The group of each built-in opcode in one table.
#[derive(Clone, Debug)]
pub(crate) struct Groups([Group; Opcode::BUILT_IN_COUNT]);

impl Groups {
    pub(crate) fn new(shape: impl Fn(Opcode) -> Shape) -> Self {
        let group = |opcode| match (shape(opcode), opcode) {
            (Shape::TwoTypes, G_ICMP | G_FCMP) => Group::Comparison,
            (Shape::TwoTypes, _) if artifacts::unpacks(opcode) => Group::Conversion,
            _ if is_artifact(opcode) => Group::Other,
            (Shape::AlwaysLegal, _) => Group::AlwaysLegal,
            (Shape::OneType, _) => Group::OneType,
            (Shape::TwoTypes, _) => Group::TwoTypes,
            (Shape::MemoryQuery, _) => Group::MemoryQuery,
            (Shape::Other, _) => Group::Other,
        };
        let mut groups = [Group::Other; _];
        Opcode::built_in().for_each(|info| groups[info.opcode.index()] = group(info.opcode));
        Self(groups)
    }

    #[inline(never)]
    pub(crate) fn sort(&self, function: &Function, members: &mut [Vec<Inst>; Group::COUNT]) {
        members.iter_mut().for_each(Vec::clear);
        for inst in (0..function.inst_capacity()).map(Inst::new) {
            let group = self.0.get(function.opcode(inst).index()).unwrap_or(&Group::Other);
            members[*group as usize].push(inst);
        }
    }
}

pub(crate) fn is_artifact(opcode: Opcode) -> bool {
    artifacts::unpacks(opcode) || artifacts::copies(opcode)
}
