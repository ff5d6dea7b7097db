//! What an instance is made of. Compiled code holds the addresses of these, so each is in an `Rc`.

#![expect(unsafe_code)]

use crate::{Bounds, Error, Reason, Value};
use gmir::jit::{Code, DynamicCallable, Reservation};
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use wasmparser::{FuncType, GlobalType, MemoryType, RefType, TableType};

pub(crate) const PAGE_BYTES: u64 = 1 << 16;
const MAX_PAGES: u64 = 1 << 16;
const MAX_TABLE_ELEMENTS: u64 = 10_000_000;
/// An index, an offset and the widest access reach no further.
const GUARDED_BYTES: u64 = (2 * MAX_PAGES + 1) * PAGE_BYTES;
pub(crate) const REFERENCE_BYTES: u64 = size_of::<usize>() as u64;

/// What can be imported and exported.
#[derive(Clone)]
pub(crate) enum Extern {
    Func(Rc<Func>),
    Global(Rc<Global>),
    Memory(Rc<Array>),
    Table(Rc<Array>),
}

/// A function. A `funcref` is the address of one.
pub(crate) struct Func {
    pub(crate) address: Cell<usize>,
    /// Equal types have equal numbers throughout a store.
    pub(crate) type_number: u32,
    pub(crate) ty: FuncType,
    pub(crate) name: String,
    pub(crate) code: OnceCell<Code>,
    pub(crate) callable: OnceCell<DynamicCallable>,
}

pub(crate) struct Global {
    pub(crate) bits: Cell<u128>,
    pub(crate) ty: GlobalType,
}

impl Global {
    pub(crate) fn get(&self) -> Value {
        Value::new(self.ty.content_type, self.bits.get())
    }
}

/// A memory or a table.
pub(crate) struct Array {
    /// In bytes or references.
    pub(crate) length: Cell<u64>,
    /// In pages or references, as are sizes below.
    pub(crate) maximum: Option<u64>,
    limit: u64,
    /// What a table holds.
    pub(crate) element: Option<RefType>,
    reservation: RefCell<Reservation>,
}

impl Array {
    pub(crate) fn memory(ty: MemoryType, bounds: Bounds) -> Result<Self, Error> {
        let limit = ty.maximum.unwrap_or(MAX_PAGES);
        let bytes = if bounds == Bounds::Guard { GUARDED_BYTES } else { limit * PAGE_BYTES };
        Self::new(ty.initial, ty.maximum, limit, None, bytes)
    }

    pub(crate) fn table(ty: TableType) -> Result<Self, Error> {
        let limit = ty.maximum.unwrap_or(u64::MAX).min(MAX_TABLE_ELEMENTS);
        Self::new(ty.initial, ty.maximum, limit, Some(ty.element_type), limit * REFERENCE_BYTES)
    }

    fn new(
        size: u64,
        maximum: Option<u64>,
        limit: u64,
        element: Option<RefType>,
        bytes: u64,
    ) -> Result<Self, Error> {
        let reserve = if element.is_some() { Reservation::new } else { Reservation::low };
        let reservation = reserve(bytes as usize)?.into();
        let array = Self { length: 0.into(), maximum, limit, element, reservation };
        array.resize(size)?;
        Ok(array)
    }

    pub(crate) fn base(&self) -> *mut u8 {
        self.reservation.borrow().as_ptr()
    }

    pub(crate) fn element_bytes(&self) -> u64 {
        if self.element.is_some() { REFERENCE_BYTES } else { 1 }
    }

    fn elements_per_unit(&self) -> u64 {
        if self.element.is_some() { 1 } else { PAGE_BYTES }
    }

    pub(crate) fn size(&self) -> u64 {
        self.length.get() / self.elements_per_unit()
    }

    pub(crate) fn can_grow(&self) -> bool {
        self.size() < self.limit
    }

    /// Whether it may be imported with these limits.
    pub(crate) fn is_within(&self, initial: u64, maximum: Option<u64>) -> bool {
        self.size() >= initial && maximum.is_none_or(|most| self.maximum.is_some_and(|own| own <= most))
    }

    fn resize(&self, size: u64) -> Result<(), gmir::jit::Error> {
        if size > self.limit {
            return Err(gmir::jit::Error::Resources(format!("a table of {size} elements is too large")));
        }
        let length = size * self.elements_per_unit();
        self.reservation.borrow_mut().open((length * self.element_bytes()) as usize)?;
        self.length.set(length);
        Ok(())
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        // SAFETY: so many bytes are open.
        unsafe {
            std::slice::from_raw_parts(self.base(), (self.length.get() * self.element_bytes()) as usize)
        }
        .to_vec()
    }

    /// Copies an active segment in.
    pub(crate) fn initialize(&self, start: u64, bytes: &[u8]) -> Result<(), Error> {
        if start + bytes.len() as u64 / self.element_bytes() > self.length.get() {
            let reason = if self.element.is_some() { Reason::TableBounds } else { Reason::MemoryBounds };
            return Err(Error::Trap { reason, place: " by an active segment".into() });
        }
        // SAFETY: the bytes are open, and no code is running.
        unsafe {
            self.base().add((start * self.element_bytes()) as usize).copy_from(bytes.as_ptr(), bytes.len())
        };
        Ok(())
    }
}

/// The data or the references that `memory.init` or `table.init` copies from.
#[derive(Default)]
pub(crate) struct Segment {
    /// Zero once it has been dropped.
    pub(crate) length: Cell<u64>,
    pub(crate) bytes: Vec<u8>,
}

/// Adds `count` pages or references to an [`Array`], and gives its old size, or else all ones.
pub(crate) unsafe extern "C" fn grow(array: *const Array, count: u32, reference: usize) -> u32 {
    // SAFETY: compiled code passes an array of its own store.
    let array = unsafe { &*array };
    let size = array.size();
    if array.resize(size + u64::from(count)).is_err() {
        return u32::MAX;
    }
    if reference != 0 {
        // SAFETY: only a table is given a reference, and these elements have just been opened.
        unsafe { fill(array.base().cast::<usize>().add(size as usize), reference, count) };
    }
    size as u32
}

/// Fills part of a table.
pub(crate) unsafe extern "C" fn fill(start: *mut usize, reference: usize, count: u32) {
    // SAFETY: the caller has checked the bounds.
    unsafe { std::slice::from_raw_parts_mut(start, count as usize) }.fill(reference);
}
