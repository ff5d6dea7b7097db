//! The objects of the interpreter's memory.

use crate::engine::GRANULE;
use gmir_ir::domain::Term;

/// A range of valid addresses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Object {
    pub(crate) start: u64,
    pub(crate) size: u64,
    pub(crate) is_read_only: bool,
    /// Whether a pointer of unknown origin may reach it.
    pub(crate) has_escaped: bool,
    /// The condition under which it is outside its lifetime.
    pub(crate) is_dead: Term,
}

impl Object {
    pub(crate) fn new(start: u64, size: u64) -> Self {
        Self { start, size, is_read_only: false, has_escaped: true, is_dead: Term::FALSE }
    }

    /// An object well clear of the address `free`, and no more aligned than asked, so that faults show.
    pub(crate) fn after(free: u64, size: u64, align: u64, limit: u64) -> Option<Self> {
        let align = align.max(1);
        let start =
            free.checked_add(GRANULE)?.checked_next_multiple_of(align.checked_mul(2)?)?.checked_add(align)?;
        (start.checked_add(size)? <= limit).then(|| Self::new(start, size))
    }

    pub(crate) fn end(&self) -> u64 {
        self.start + self.size
    }

    /// The one of `objects` that an access ending at `last` can only be meant for.
    pub(crate) fn nearest(objects: &[Self], last: u64) -> &[Self] {
        let count = objects.partition_point(|object| object.start <= last);
        &objects[count.saturating_sub(1)..count]
    }
}
