//! The code of a function, and all that can be asked of it. Each submodule has one part.

pub(crate) mod block_list;
pub(crate) mod blocks;
pub(crate) mod edges;
pub(crate) mod insts;
pub(crate) mod layout;
mod phis;
pub(crate) mod positions;
pub(crate) mod regs;

use crate::opcodes::TARGET;
use crate::{Attr, Opcode, OpcodeInfo, Pools};
use alloc::vec::Vec;
use core::ops::{Deref, Index};

/// The instructions, registers and blocks of a [`Function`](crate::Function), for reading. Only that can edit them.
///
/// Index it with a handle to reach an instruction or an interned value: `function[inst].opcode()`.
#[derive(Clone, Default)]
pub struct Body {
    pub(crate) insts: insts::Insts,
    pub(crate) regs: regs::RegTable,
    pub(crate) blocks: blocks::Blocks,
    pub(crate) custom_opcodes: Vec<Option<&'static OpcodeInfo>>,
    pub(crate) pools: Pools,
}

crate::opaque_debug!(Body);

impl Deref for Body {
    type Target = Pools;

    #[inline(always)]
    fn deref(&self) -> &Pools {
        &self.pools
    }
}

impl<Handle> Index<Handle> for Body
where
    Pools: Index<Handle>,
{
    type Output = <Pools as Index<Handle>>::Output;

    #[inline]
    fn index(&self, handle: Handle) -> &Self::Output {
        &self.pools[handle]
    }
}

impl Body {
    pub(crate) fn clear(&mut self) {
        self.insts.clear();
        self.regs.clear();
        self.blocks.clear();
        self.pools.clear();
    }

    /// The user's opcodes that have been declared.
    pub fn custom_opcodes(&self) -> impl Iterator<Item = &'static OpcodeInfo> {
        self.custom_opcodes.iter().flatten().copied()
    }

    /// What `opcode` is. An undeclared one is taken for a target instruction, with every effect.
    #[inline]
    pub fn opcode_info(&self, opcode: Opcode) -> &'static OpcodeInfo {
        opcode.info().unwrap_or_else(|| self.custom_opcode_info(opcode))
    }

    #[cold]
    fn custom_opcode_info(&self, opcode: Opcode) -> &'static OpcodeInfo {
        let declared = self.custom_opcodes.get(opcode.index() - Opcode::BUILT_IN_COUNT).copied().flatten();
        declared.unwrap_or_else(|| self.opcode_info(TARGET))
    }

    /// Whether the handle in `attr`, if any, can be one of this function's.
    #[inline]
    pub fn owns(&self, attr: Attr) -> bool {
        let count =
            if let Attr::Block(_) = attr { Some(self.block_capacity()) } else { self.count_like(attr) };
        count.is_none_or(|count| (attr.payload() as usize) < count)
    }
}
