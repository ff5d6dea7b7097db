//! Turning the functions that a module has gained into one segment of executable memory.

use crate::module::{Definition, Names, Parts, Pointer};
use crate::pages::WritablePages;
use crate::segment::{Contents, Segment};
use crate::stubs::{self, CALL_RANGE, Stubs};
use crate::tools::Registration;
use crate::{Code, CompiledFunction, Error, Module, Symbols, Tools};
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::isa::unwind::systemv::UnwindInfo;
use gmir_ir::SymbolKind;
use hashbrown::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A function that has been compiled, as if for address zero.
pub(crate) struct Object {
    /// Its place among the module's declarations.
    pub(crate) number: u32,
    pub(crate) function: CompiledFunction,
    pub(crate) code: Box<[u8]>,
    pub(crate) align: usize,
    pub(crate) references: Box<[Reference]>,
    pub(crate) unwind_info: Option<UnwindInfo>,
}

/// A field of an object's code that linking fills in.
#[derive(Clone, Copy)]
pub(crate) struct Reference {
    pub(crate) offset: u32,
    pub(crate) addend: i32,
    pub(crate) target: Target,
    /// Whether it is part of a call, and not a whole address.
    pub(crate) is_call: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Function(u32),
    Host(usize),
}

/// Where each part of a segment lies, from its start. The stubs come first.
#[derive(Default)]
struct Layout {
    stubs: Stubs,
    /// Those of the objects, in their order.
    bodies: Vec<Range<usize>>,
    /// The last body of each function that has one here.
    body_of: HashMap<u32, usize>,
    /// The functions that get a stub through a slot: the slot, the stub, and its trap.
    slots: HashMap<u32, (Box<AtomicUsize>, usize, usize)>,
    /// The stubs that lead to the host, or to another segment should that be far away.
    veneers: HashMap<Target, usize>,
    size: usize,
}

impl Layout {
    fn new(names: &Names, objects: &[Object]) -> Self {
        let mut layout = Self::default();
        layout.body_of.extend(objects.iter().enumerate().map(|(index, object)| (object.number, index)));
        for (number, function) in (0..).zip(&names.functions).skip(names.linked_count) {
            if function.is_replaceable || !layout.body_of.contains_key(&number) {
                let (slot, stub) = (Box::<AtomicUsize>::default(), layout.stubs.start());
                let trap = layout.stubs.jump_through(slot.as_ptr().expose_provenance());
                layout.slots.insert(number, (slot, stub, trap));
            }
        }
        for reference in
            objects.iter().flat_map(|object| &object.references).filter(|reference| reference.is_call)
        {
            let address = match reference.target {
                Target::Function(number) => names.functions[number as usize].callee,
                Target::Host(address) => Some(address),
            };
            if let Some(address) = address {
                layout.veneers.entry(reference.target).or_insert_with(|| {
                    let start = layout.stubs.start();
                    if matches!(reference.target, Target::Host(_)) {
                        layout.stubs.probe_stack();
                    }
                    layout.stubs.jump_to(address);
                    start
                });
            }
        }
        layout.size = layout.stubs.start();
        for object in objects {
            let start = layout.size.next_multiple_of(object.align);
            layout.size = layout.bodies.push_mut(start..start + object.code.len()).end;
        }
        layout
    }
}

/// A layout that has been given its addresses.
struct Placement<'a> {
    names: &'a Names,
    layout: &'a Layout,
    start: usize,
}

impl Placement<'_> {
    fn body(&self, number: u32) -> Option<usize> {
        self.layout.body_of.get(&number).map(|&index| self.start + self.layout.bodies[index].start)
    }

    fn address(&self, number: u32) -> usize {
        let stub = || self.layout.slots.get(&number).map(|&(_, stub, _)| self.start + stub);
        let known = self.names.functions[number as usize].address;
        known.or_else(stub).or_else(|| self.body(number)).expect("a function has a body or a stub")
    }

    fn callee(&self, number: u32) -> usize {
        let function = &self.names.functions[number as usize];
        self.body(number)
            .filter(|_| !function.is_replaceable)
            .or(function.callee)
            .unwrap_or_else(|| self.address(number))
    }

    /// Fills in a reference of the object that starts `offset` into `code`.
    fn patch(&self, code: &mut [u8], offset: usize, reference: Reference) {
        let Reference { target, addend, .. } = reference;
        let (offset, veneer) =
            (offset + reference.offset as usize, || self.start + self.layout.veneers[&target]);
        let address = match target {
            Target::Function(number) if !reference.is_call => {
                let address = self.address(number).wrapping_add_signed(addend as isize);
                return code[offset..][..size_of::<usize>()].copy_from_slice(&address.to_le_bytes());
            }
            Target::Function(number) => {
                let is_near = |callee: &usize| callee.abs_diff(self.start + offset) + 8 < CALL_RANGE;
                Some(self.callee(number)).filter(is_near).unwrap_or_else(veneer)
            }
            Target::Host(_) => veneer(),
        };
        let distance = address.wrapping_sub(self.start + offset).cast_signed() + addend as isize;
        code[offset..].first_chunk_mut().into_iter().for_each(|field| stubs::patch_call(field, distance));
    }

    fn value_of(&self, pointer: &Pointer, symbols: &Symbols) -> Result<usize, Error> {
        let address = match self.names.find(&pointer.symbol) {
            Some(Definition::Function(number)) => self.address(number),
            Some(Definition::Data(address)) => address,
            None => symbols.resolve(&pointer.owner, &pointer.symbol, SymbolKind::Global)?.0,
        };
        Ok(address.wrapping_add(pointer.addend as usize))
    }
}

/// What linking keeps from one time to the next.
#[derive(Default)]
pub(crate) struct Linker {
    pub(crate) tools: Tools,
    spare: WritablePages,
}

impl Linker {
    /// If it fails, the module is as it was.
    pub(crate) fn link(
        &mut self,
        module: &Module,
        symbols: &Symbols,
        isa: &dyn TargetIsa,
    ) -> Result<Code, Error> {
        let names = &mut *module.names_mut();
        let Parts { objects, pointers, segments, .. } = &mut *module.parts();
        let layout = Layout::new(names, objects);
        if layout.size + 8 >= CALL_RANGE {
            return Err(Error::Resources(format!(
                "{} bytes of code are too many to link at once",
                layout.size
            )));
        }
        let mut pages = self.spare.take(layout.size)?;
        let code = pages.bytes_mut();
        let placement = Placement { names, layout: &layout, start: code.as_ptr().addr() };
        let start = placement.start;
        code[..layout.stubs.0.len()].copy_from_slice(&layout.stubs.0);
        for (object, body) in objects.iter_mut().zip(&layout.bodies) {
            code[body.clone()].copy_from_slice(&object.code);
            object.references.iter().for_each(|&reference| placement.patch(code, body.start, reference));
            object.function.addresses = start + body.start..start + body.end;
        }
        let values = pointers
            .iter()
            .map(|pointer| placement.value_of(pointer, symbols))
            .collect::<Result<Vec<_>, _>>()?;
        let pages = pages.into_executable()?;
        let registration = Registration::new(self.tools, isa, pages.addresses(), objects)?;

        // Nothing can fail from here on. The code must be known before another thread can come to it.
        let changed = objects.iter().map(|object| object.number).chain(layout.slots.keys().copied());
        let mut changes: Vec<_> = changed
            .map(|number| {
                (number, placement.address(number), placement.callee(number), placement.body(number))
            })
            .collect();
        let missing = layout
            .slots
            .iter()
            .map(|(&number, slot)| (start + slot.2, names.functions[number as usize].name.clone()));
        let contents =
            Contents::new(objects.drain(..).map(|object| object.function).collect(), missing.collect());
        let segment = segments.push_mut(Arc::new(Segment::new(pages, contents, registration))).clone();
        for (pointer, value) in pointers.drain(..).zip(values) {
            // SAFETY: the field lies within data that the module owns, and that was defined to be given this value now.
            #[expect(unsafe_code)]
            unsafe {
                std::ptr::with_exposed_provenance_mut::<usize>(pointer.field).write_unaligned(value)
            };
        }
        for (number, (slot, _, trap)) in layout.slots {
            slot.store(start + trap, Ordering::Relaxed);
            names.functions[number as usize].slot = Some(slot);
        }
        // A replacement may be entered at once, and call a function that has had no code so far.
        changes.sort_by_key(|change| names.functions[change.0 as usize].has_body);
        for (number, address, callee, body) in changes {
            let function = &mut names.functions[number as usize];
            (function.address, function.callee) = (Some(address), Some(callee));
            function.has_body |= body.is_some();
            function.slot.iter().zip(body).for_each(|(slot, body)| slot.store(body, Ordering::Release));
        }
        names.linked_count = names.functions.len();
        Ok(Code::new(segment, module.clone()))
    }
}
