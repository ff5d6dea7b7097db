//! Descriptions of memory accesses and stack objects.

use crate::{Llt, Text};

bitflags::bitflags! {
    /// What an access does, and what is promised about it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct MemFlags: u8 {
        /// It reads.
        const LOAD = 1 << 0;
        /// It writes.
        const STORE = 1 << 1;
        /// It must happen exactly as written.
        const VOLATILE = 1 << 2;
        /// The data is not worth caching.
        const NON_TEMPORAL = 1 << 3;
        /// It cannot fault.
        const DEREFERENCEABLE = 1 << 4;
        /// The memory never changes.
        const INVARIANT = 1 << 5;
    }
}

/// The flags that `.mir` writes before `load` or `store`, in its order.
pub const ACCESS_KEYWORDS: [(MemFlags, &str); 4] = [
    (MemFlags::VOLATILE, "volatile"),
    (MemFlags::NON_TEMPORAL, "non-temporal"),
    (MemFlags::DEREFERENCEABLE, "dereferenceable"),
    (MemFlags::INVARIANT, "invariant"),
];

/// Every ordering with its `.mir` keyword, weakest first.
pub const ORDERING_KEYWORDS: [(AtomicOrdering, &str); 6] = [
    (AtomicOrdering::Unordered, "unordered"),
    (AtomicOrdering::Monotonic, "monotonic"),
    (AtomicOrdering::Acquire, "acquire"),
    (AtomicOrdering::Release, "release"),
    (AtomicOrdering::AcquireRelease, "acq_rel"),
    (AtomicOrdering::SequentiallyConsistent, "seq_cst"),
];

/// How an atomic access is ordered with others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOrdering {
    /// It is indivisible, and no more.
    Unordered,
    /// C++'s `relaxed`.
    Monotonic,
    /// Later accesses stay after it.
    Acquire,
    /// Earlier accesses stay before it.
    Release,
    /// Both of those.
    AcquireRelease,
    /// All threads agree on one order.
    SequentiallyConsistent,
}

impl AtomicOrdering {
    /// Its `.mir` keyword.
    pub const fn keyword(self) -> &'static str {
        ORDERING_KEYWORDS[self as usize].1
    }
}

/// One memory access of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MemOperand {
    /// The type in memory, or [`Llt::INVALID`] if the size is unknown.
    pub ty: Llt,
    /// What the access does.
    pub flags: MemFlags,
    /// The alignment in bytes of the address minus [`offset`](Self::offset).
    pub base_align: u64,
    /// The distance in bytes from [`base`](Self::base).
    pub offset: i64,
    /// The ordering, if the access is atomic.
    pub ordering: Option<AtomicOrdering>,
    /// The ordering of a compare-and-swap that fails.
    pub failure_ordering: Option<AtomicOrdering>,
    /// A region of the embedder's choosing. Accesses in different regions never overlap.
    pub region: Option<u16>,
    /// The code with which a load or a store traps if its memory is not there. Without one, that is undefined.
    pub trap: Option<u32>,
    /// The address space.
    pub address_space: u32,
    /// What is accessed, as `.mir` spells it: `%ir.p`, `%stack.0`, `constant-pool`.
    pub base: Option<Text>,
    /// The target's flags, with their quotes.
    pub target_flags: Option<Text>,
    /// The whole of `syncscope("…")`.
    pub sync_scope: Option<Text>,
    /// Metadata that holds for any part of the access, such as `!tbaa !4, !noalias !7`.
    pub alias_metadata: Option<Text>,
    /// The node after `!range`, which holds only for the whole value.
    pub range: Option<Text>,
}

impl MemOperand {
    /// A naturally aligned access to a `ty`.
    pub const fn new(flags: MemFlags, ty: Llt) -> Self {
        Self {
            ty,
            flags,
            base_align: (ty.bytes() as u64).next_power_of_two(),
            offset: 0,
            ordering: None,
            failure_ordering: None,
            region: None,
            trap: None,
            address_space: 0,
            base: None,
            target_flags: None,
            sync_scope: None,
            alias_metadata: None,
            range: None,
        }
    }

    /// A naturally aligned load of a `ty`.
    pub const fn load(ty: Llt) -> Self {
        Self::new(MemFlags::LOAD, ty)
    }

    /// A naturally aligned store of a `ty`.
    pub const fn store(ty: Llt) -> Self {
        Self::new(MemFlags::STORE, ty)
    }

    /// The same access, known only to be aligned to `bytes`.
    pub const fn aligned(self, bytes: u64) -> Self {
        Self { base_align: bytes, ..self }
    }

    /// The same access, made atomic.
    pub const fn atomic(self, ordering: AtomicOrdering) -> Self {
        Self { ordering: Some(ordering), ..self }
    }

    /// The same access, with more flags.
    pub const fn with(self, flags: MemFlags) -> Self {
        Self { flags: self.flags.union(flags), ..self }
    }

    /// The same access, within a [`region`](Self::region).
    pub const fn in_region(self, region: u16) -> Self {
        Self { region: Some(region), ..self }
    }

    /// The same load or store, made to [`trap`](Self::trap) with `code`.
    pub const fn trapping(self, code: u32) -> Self {
        Self { trap: Some(code), ..self }
    }

    /// The access to a `ty` that lies `offset` bytes into this one.
    pub const fn part(self, offset: i64, ty: Llt) -> Self {
        Self { ty, offset: self.offset.wrapping_add(offset), range: None, ..self }
    }

    /// The alignment of the address, in bytes.
    pub const fn align(&self) -> u64 {
        let bits = self.base_align | self.offset as u64;
        bits & bits.wrapping_neg()
    }

    /// Whether the access is not volatile or atomic and cannot trap, and so may be split, merged or removed.
    pub const fn is_simple(&self) -> bool {
        self.is_unshared() && self.trap.is_none()
    }

    /// Whether the access is neither volatile nor atomic, so that nothing but the program changes its bytes.
    pub const fn is_unshared(&self) -> bool {
        !self.flags.contains(MemFlags::VOLATILE) && self.ordering.is_none()
    }
}

/// The region and the class of types that an access keeps to, where it names them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Partitions([u32; 2]);

impl Partitions {
    /// Each is kept as one more than its number, so that zero is none and equality is one comparison.
    #[inline]
    pub(crate) fn new(region: Option<u16>, class: Option<u16>) -> Self {
        Self([region, class].map(|number| number.map_or(0, |number| u32::from(number) + 1)))
    }

    /// The region.
    #[inline]
    pub fn region(self) -> Option<u16> {
        self.0[0].checked_sub(1).map(|region| region as u16)
    }

    /// Whether no byte may be accessed under both.
    #[inline]
    pub fn excludes(self, other: Self) -> bool {
        self.0.into_iter().zip(other.0).any(|(first, second)| first != 0 && second != 0 && first != second)
    }

    /// These, with what they leave open taken from `other`.
    pub fn or(self, other: Self) -> Self {
        Self([0, 1].map(|index| if self.0[index] == 0 { other.0[index] } else { self.0[index] }))
    }
}

/// Who lays a stack object out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StackSlotKind {
    /// The function owns it.
    Local,
    /// The calling convention puts it this many bytes from the stack pointer on entry.
    Fixed(i64),
}

/// An object in the function's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StackSlotData {
    /// Its size in bytes.
    pub size: u64,
    /// Its alignment in bytes.
    pub align: u64,
    /// Who lays it out.
    pub kind: StackSlotKind,
    /// The `N` of `%stack.N` or `%fixed-stack.N`.
    pub number: u32,
    /// The name that follows the number.
    pub name: Option<Text>,
}
