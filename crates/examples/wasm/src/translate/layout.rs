//! Where an instance's entities are, as plain numbers that threads can share.

use crate::entities::{Array, REFERENCE_BYTES, Segment};
use crate::instance::Parts;
use crate::value::signature;
use crate::{Bounds, Reason, Value};
use gmir::Signature;
use std::collections::HashMap;
use std::rc::Rc;
use wasmparser::FuncType;

pub(crate) struct Layout<'a> {
    pub(super) bounds: Bounds,
    pub(super) types: &'a [(FuncType, u32)],
    /// By the number of the type.
    pub(crate) signatures: HashMap<u32, Signature>,
    pub(crate) callees: Vec<Callee<'a>>,
    pub(super) globals: Vec<GlobalPlace>,
    pub(super) memory: Option<Extent>,
    pub(super) tables: Vec<Extent>,
    pub(super) elements: Vec<Extent>,
    pub(super) data: Vec<Extent>,
}

pub(crate) struct Callee<'a> {
    pub(crate) name: &'a str,
    pub(crate) type_number: u32,
    /// Its address, if it is another instance's.
    pub(crate) imported_at: Option<usize>,
    pub(super) reference: usize,
}

pub(super) struct GlobalPlace {
    pub(super) value: Value,
    /// Its address, if it may change.
    pub(super) address: Option<usize>,
}

/// A memory, a table or a segment.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// The address of the [`Array`], if it is one.
    pub(super) array: usize,
    pub(super) base: usize,
    pub(super) element_bytes: u64,
    /// The address of its length, if that may change.
    pub(super) length_address: Option<usize>,
    /// It is never shorter than this.
    pub(super) least_length: u64,
}

impl Extent {
    fn of_array(array: &Rc<Array>) -> Self {
        Self {
            array: Rc::as_ptr(array).expose_provenance(),
            base: array.base().expose_provenance(),
            element_bytes: array.element_bytes(),
            length_address: array.can_grow().then(|| array.length.as_ptr().expose_provenance()),
            least_length: array.length.get(),
        }
    }

    fn of_segment(segment: &Segment, element_bytes: u64) -> Self {
        let length_address = Some(segment.length.as_ptr().expose_provenance());
        Self {
            array: 0,
            base: segment.bytes.as_ptr().expose_provenance(),
            element_bytes,
            length_address,
            least_length: 0,
        }
    }

    pub(super) fn reason(&self) -> Reason {
        if self.element_bytes == 1 { Reason::MemoryBounds } else { Reason::TableBounds }
    }
}

impl<'a> Layout<'a> {
    pub(crate) fn new(parts: &'a Parts, bounds: Bounds) -> Self {
        let callees = (0..).zip(&parts.funcs).map(|(index, func)| Callee {
            name: &func.name,
            type_number: func.type_number,
            imported_at: func.code.get().map(|_| func.address.get()),
            reference: parts.reference(index),
        });
        let globals = parts.globals.iter().map(|global| GlobalPlace {
            value: global.get(),
            address: global.ty.mutable.then(|| global.bits.as_ptr().expose_provenance()),
        });
        Self {
            bounds,
            types: &parts.types,
            signatures: parts.types.iter().map(|(ty, number)| (*number, signature(ty))).collect(),
            callees: callees.collect(),
            globals: globals.collect(),
            memory: parts.memory.as_ref().map(Extent::of_array),
            tables: parts.tables.iter().map(Extent::of_array).collect(),
            elements: parts
                .elements
                .iter()
                .map(|segment| Extent::of_segment(segment, REFERENCE_BYTES))
                .collect(),
            data: parts.data.iter().map(|segment| Extent::of_segment(segment, 1)).collect(),
        }
    }
}
