//! Questions about which accesses and instructions may meet in memory.

use super::CombinerHelper;
use crate::{Access, Address, Effects, Reach};
use gmir_ir::{Inst, StackSlot, StackSlotKind};

/// Questions about accesses.
impl CombinerHelper<'_> {
    /// Whether the two may have a byte in common.
    #[inline]
    pub fn may_alias(&self, first: &Access, second: &Access) -> bool {
        if let Some(distance) = second.address.distance_from(&first.address) {
            return first.reaches(distance) || second.reaches(distance.wrapping_neg());
        }
        if first.partitions.excludes(second.partitions) {
            return false;
        }
        let function = self.function();
        match (first.address.stack_object(function), second.address.stack_object(function)) {
            (None, None) => true,
            (Some(first), Some(second)) => first == second,
            (Some(object), None) => self.may_point_into(&second.address, object),
            (None, Some(object)) => self.may_point_into(&first.address, object),
        }
    }

    /// Whether `access` may be to the stack object `slot`.
    fn may_lie_in(&self, access: &Access, slot: StackSlot) -> bool {
        match access.address.stack_object(self.function()) {
            Some(object) => object == slot,
            None => {
                self.function()[slot].kind != StackSlotKind::Local
                    || self.may_point_into(&access.address, slot)
            }
        }
    }

    fn may_point_into(&self, address: &Address, object: StackSlot) -> bool {
        !address.is_outside_frame(self.function())
            && self.analyses.escapes().has_escaped(self.function(), object)
    }

    /// Whether `access` is to a stack object that no instruction ever reads.
    pub fn is_never_read(&self, access: &Access) -> bool {
        let object = access.address.stack_object(self.function());
        object.is_some_and(|object| !self.analyses.escapes().is_read(self.function(), object))
    }

    /// Whether something other than a plain access of this function may reach the bytes.
    fn is_exposed(&self, access: &Access) -> bool {
        let object = access.address.stack_object(self.function());
        object.is_none_or(|object| self.analyses.escapes().has_escaped(self.function(), object))
    }
}

/// Questions about what instructions do to memory.
impl CombinerHelper<'_> {
    /// Whether `access` may have a byte in `reach`.
    #[inline]
    pub fn may_reach(&self, reach: &Reach, access: &Access) -> bool {
        match reach {
            Reach::Nothing => false,
            Reach::Bytes(other) => self.may_alias(other, access),
            &Reach::Object(slot) => self.may_lie_in(access, slot),
            Reach::Exposed => self.is_exposed(access),
            Reach::Everything => true,
        }
    }

    /// Whether writing `written` may change what `read` reads.
    #[inline]
    pub fn may_overwrite(&self, written: &Access, read: &Access) -> bool {
        !read.is_invariant && self.may_alias(written, read)
    }

    /// Whether `access` may find other contents after `inst` than before it, if it may be made there at all.
    #[inline]
    pub fn may_change(&self, inst: Inst, access: &Access) -> bool {
        self.may_be_changed(&Effects::of(self.function(), inst).writes, access)
    }

    #[inline]
    fn may_be_changed(&self, writes: &Reach, access: &Access) -> bool {
        match writes {
            Reach::Bytes(written) => self.may_overwrite(written, access),
            reach => self.may_reach(reach, access),
        }
    }

    /// Whether `inst` may change what `access` would read, or end it, so that the access cannot move past it.
    #[inline]
    pub fn may_write(&self, inst: Inst, access: &Access) -> bool {
        let effects = Effects::of(self.function(), inst);
        self.may_be_changed(&effects.writes, access) || self.may_reach(&effects.ends, access)
    }

    /// Whether `inst` may notice what `access` writes.
    #[inline]
    pub fn may_read(&self, inst: Inst, access: &Access) -> bool {
        self.may_reach(&Effects::of(self.function(), inst).reads, access)
    }
}
