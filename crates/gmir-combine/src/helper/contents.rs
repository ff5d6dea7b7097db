//! Questions to the table of memory.

use super::{CombinerHelper, When};
use crate::analysis::Memory;
use crate::{Access, Source};
use core::cell::RefMut;
use gmir_ir::Inst;
use smallvec::SmallVec;

/// Questions about what memory holds. With no answer, the root is tried again once there may be one.
impl CombinerHelper<'_> {
    /// What shows the bytes of `access`, just before the root.
    pub fn last_access(&self, access: &Access) -> Option<Source> {
        self.table_at_root()?.last_access(self.function(), &mut self.analyses.escapes(), access)
    }

    fn table_at_root(&self) -> Option<RefMut<'_, Memory>> {
        let mut memory = self.analyses.memory.borrow_mut();
        self.retry_when(When::NEXT_SWEEP);
        if !self.is_at_sweep {
            memory.call_for_sweep();
        }
        self.is_at_sweep.then_some(memory)
    }

    /// The earlier writes of the block that would fit in eight bytes with the store `root`, and that can move down to it.
    /// They come in order of address, each with how far it lies beyond the root.
    pub fn stores_beside(&self, root: Inst) -> impl Iterator<Item = (Inst, i64)> + use<> {
        self.table_at_root().map(|mut table| table.stores_beside(self.function(), root)).into_iter().flatten()
    }

    /// What shows the bytes of `inst` just before it, if that is a load, or a store that leaves them as they are. It must
    /// be the root, or come before that.
    #[inline]
    pub fn source_of(&self, inst: Inst) -> Option<Source> {
        self.analyses.memory.borrow().source_of(self.function(), inst)
    }

    /// If `load` has no one source: for each predecessor of its block, what shows its bytes when control comes from there.
    pub fn sources_by_edge(&self, load: Inst) -> Option<impl Iterator<Item = Source> + use<>> {
        let mut memory = self.analyses.memory.borrow_mut();
        Some(
            memory
                .sources_by_edge(self.function(), self.dominators, load, || self.retry_later())?
                .into_iter(),
        )
    }

    /// The earlier writes of the block that lie within the write `root`, and that nothing can have read.
    pub fn overwritten_by(&self, root: Inst) -> impl Iterator<Item = Inst> + use<> {
        let memory = self.analyses.memory.borrow();
        SmallVec::<[Inst; 4]>::from_slice(if self.is_at_sweep { memory.overwritten_by(root) } else { &[] })
            .into_iter()
    }

    /// The store or fill that last had the first byte of the write `inst`, of those that every way to it passes.
    pub fn previous_write(&self, inst: Inst) -> Option<Inst> {
        self.analyses.memory.borrow().previous_write(self.function(), inst)
    }
}
