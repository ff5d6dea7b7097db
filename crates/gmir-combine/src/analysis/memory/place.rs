//! The bytes of an access, in the terms that the table files them under.

use crate::Access;
use crate::analysis::alias::Base;
use crate::analysis::escape::Escapes;
use crate::analysis::stack_map::Key;
use core::ops::Range;
use gmir_ir::{Function, Partitions, StackSlot};

/// How many bytes make a cell of the table.
pub(super) const CELL_BYTES: usize = 8;
/// A larger access is diffuse.
const MAX_BYTES: u32 = 256;
pub(super) const CLASSES: usize = 64;
/// The base of what may lie at any offset from any base.
pub(super) const ANY_BASE: u64 = 0;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Place {
    pub(super) base: u64,
    pub(super) offset: i64,
    pub(super) size: u32,
    pub(super) object: Option<StackSlot>,
    pub(super) class: Class,
    /// Whether it has no cells, and counts as touching every byte at its base.
    pub(super) is_diffuse: bool,
    pub(super) is_invariant: bool,
}

/// A set of places of which all may meet the same others.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Class(u8);

impl Class {
    /// Stack objects that have not escaped. They meet nothing but themselves.
    pub(super) const PRIVATE: Self = Self(0);
    /// What is left when all the others are taken. It meets them all.
    const REST: Self = Self(1);

    #[inline]
    pub(super) fn index(self) -> usize {
        usize::from(self.0) % CLASSES
    }

    #[inline]
    pub(super) fn bit(self) -> u64 {
        1 << self.index()
    }

    /// The members of a set of classes.
    #[inline]
    pub(super) fn each(mut set: u64) -> impl Iterator<Item = Self> {
        core::iter::from_fn(move || {
            let first = (set != 0).then(|| Self(set.trailing_zeros() as u8))?;
            set &= set - 1;
            Some(first)
        })
    }
}

/// Where a base may point.
#[derive(Clone, Copy, Default, PartialEq)]
enum Area {
    #[default]
    Anywhere,
    OutsideFrame,
    /// Into a stack object that it names. Two such places are told apart by their objects, and not by their classes.
    Frame,
}

/// The classes that a function has, numbered as they are met.
pub(super) struct Classes {
    members: [(Partitions, Area); CLASSES],
    /// For each, the set of those that it may meet.
    meets: [u64; CLASSES],
    count: usize,
}

impl Default for Classes {
    fn default() -> Self {
        Self { members: [Default::default(); _], meets: [0; _], count: Self::FIRST_FREE }
    }
}

impl Classes {
    const FIRST_FREE: usize = 2;

    pub(super) fn clear(&mut self) {
        self.meets[Class::REST.index()] = !Class::PRIVATE.bit();
        self.count = Self::FIRST_FREE;
    }

    #[inline]
    pub(super) fn met_by(&self, class: Class) -> u64 {
        self.meets[class.index()]
    }

    #[inline]
    fn find(&mut self, partitions: Partitions, area: Area) -> Class {
        let mut index = Self::FIRST_FREE;
        while index < self.count {
            if self.members[index % CLASSES] == (partitions, area) {
                return Class(index as u8);
            }
            index += 1;
        }
        self.add(partitions, area)
    }

    #[cold]
    fn add(&mut self, partitions: Partitions, area: Area) -> Class {
        if self.count == CLASSES {
            return Class::REST;
        }
        let new = Class(self.count as u8);
        (self.members[new.index()], self.meets[new.index()]) = ((partitions, area), Class::REST.bit());
        self.count += 1;
        for other in (Self::FIRST_FREE..self.count).map(|index| Class(index as u8)) {
            let (other_partitions, other_area) = self.members[other.index()];
            let areas = [area, other_area];
            if !partitions.excludes(other_partitions)
                && (areas.contains(&Area::Anywhere) || !areas.contains(&Area::Frame))
            {
                self.meets[new.index()] |= other.bit();
                self.meets[other.index()] |= new.bit();
            }
        }
        new
    }

    #[inline(always)]
    pub(super) fn place(&mut self, function: &Function, escapes: &mut Escapes, access: &Access) -> Place {
        let Access { address, size, partitions, is_invariant } = *access;
        let object = address.stack_object(function);
        let class = match object {
            Some(object) => self.of_object(function, escapes, object, partitions),
            None if address.is_outside_frame(function) => self.find(partitions, Area::OutsideFrame),
            None => self.find(partitions, Area::Anywhere),
        };
        let wrapped = |offset: i64| offset.wrapping_shl(address.spare_bits).wrapping_shr(address.spare_bits);
        let offset = wrapped(address.offset());
        let wraps = offset.checked_add(size.into()).is_none_or(|end| wrapped(end) != end);
        let is_diffuse = size.wrapping_sub(1) >= MAX_BYTES || wraps;
        Place { base: number(address.base), offset, size, object, class, is_diffuse, is_invariant }
    }

    /// The whole of a local stack object.
    pub(super) fn object(&mut self, function: &Function, escapes: &mut Escapes, object: StackSlot) -> Place {
        let class = self.of_object(function, escapes, object, Partitions::default());
        Place { size: Access::UNKNOWN_SIZE, object: Some(object), ..Place::anywhere_in(class) }
    }

    fn of_object(
        &mut self,
        function: &Function,
        escapes: &mut Escapes,
        object: StackSlot,
        partitions: Partitions,
    ) -> Class {
        if escapes.has_escaped(function, object) {
            self.find(partitions, Area::Frame)
        } else {
            Class::PRIVATE
        }
    }
}

#[inline]
fn number(base: Base) -> u64 {
    let (tag, payload) = match base {
        Base::Reg(reg) => (1, reg.as_u32()),
        Base::Stack(slot) => (2, slot.as_u32()),
        Base::Null(space) => (3, space.unwrap_or(u32::MAX)),
        Base::Global(name, kind) => (4 + kind as u64, name.as_u32()),
    };
    tag << 32 | u64::from(payload)
}

impl Place {
    pub(super) fn anywhere_in(class: Class) -> Self {
        Self { size: Access::UNKNOWN_SIZE, class, is_diffuse: true, ..Self::default() }
    }

    /// The base at which its cells tell it from other places.
    #[inline]
    pub(super) fn exact_base(&self) -> u64 {
        if self.is_diffuse { ANY_BASE } else { self.base }
    }

    /// How far into `whole` this starts, if it certainly lies within it.
    #[inline]
    pub(super) fn position_in(&self, whole: &Self) -> Option<u32> {
        let position = u32::try_from(self.offset.checked_sub(whole.offset)?).ok()?;
        let fits = whole.size != Access::UNKNOWN_SIZE && position.checked_add(self.size)? <= whole.size;
        (fits && self.base == whole.base).then_some(position)
    }

    /// The one byte that lies `distance` from the start.
    #[inline]
    pub(super) fn byte(&self, distance: i64) -> (Key, usize) {
        let offset = self.offset.wrapping_add(distance);
        ([self.base, (offset >> CELL_BYTES.ilog2()) as u64], offset as usize % CELL_BYTES)
    }

    /// Its bytes in the first of its cells.
    #[inline]
    pub(super) fn first_span(&self) -> Option<Span> {
        let (key, start) = self.byte(0);
        (!self.is_diffuse).then_some(Span { key, start, end: start + self.size as usize })
    }

    /// Its bytes in each of its cells.
    #[inline]
    pub(super) fn spans(&self) -> impl Iterator<Item = Span> + use<> {
        core::iter::successors(self.first_span(), Span::next)
    }
}

/// Some bytes of a cell. They may go on into the next.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub(super) key: Key,
    pub(super) start: usize,
    end: usize,
}

impl Span {
    #[inline]
    pub(super) fn bytes(&self) -> Range<usize> {
        self.start % CELL_BYTES..self.end.min(CELL_BYTES)
    }

    #[inline]
    pub(super) fn next(&self) -> Option<Self> {
        let key = [self.key[0], self.key[1].wrapping_add(1)];
        (self.end > CELL_BYTES).then(|| Self { key, start: 0, end: self.end - CELL_BYTES })
    }
}
