//! The incoming values of phis.

use crate::opcodes::G_PHI;
use crate::{Block, Body, Inst, Reg};

impl Body {
    /// The phis at the top of `block`.
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.insts(block).take_while(|&inst| self.opcode(inst) == G_PHI)
    }

    /// The block that each input of `phi` comes from.
    #[inline]
    pub fn incoming_blocks(&self, phi: Inst) -> &[Block] {
        self.insts.incoming[phi].as_slice(&self.blocks.lists)
    }

    /// Each input of `phi`, with the block that it comes from.
    pub fn incoming(&self, phi: Inst) -> impl Iterator<Item = (Reg, Block)> {
        self.inputs(phi).iter().copied().zip(self.incoming_blocks(phi).iter().copied())
    }

    /// The value that `phi` takes when control comes from `block`.
    pub fn incoming_value(&self, phi: Inst, block: Block) -> Option<Reg> {
        self.incoming(phi).find(|&(_, from)| from == block).map(|(value, _)| value)
    }

    /// What `value` is in `block` when control has come from `from`: its input, if it is one of the block's phis.
    pub fn value_on_edge(&self, value: Reg, from: Block, block: Block) -> Reg {
        let phi = self.def_if(value, G_PHI).filter(|&phi| self.block_of(phi) == block);
        phi.and_then(|phi| self.incoming_value(phi, from)).unwrap_or(value)
    }
}
