//! Machine code that is ready to call.

use crate::segment::Segment;
use crate::traps::Site;
use crate::{Error, FunctionPointer, Module, Trap, abi, catch_traps};
use core::fmt;
use core::ops::{Deref, Range};
use gmir_ir::{Location, Signature};
use std::sync::Arc;

/// One function of some [`Code`].
#[derive(Debug)]
pub struct CompiledFunction {
    pub(crate) name: String,
    pub(crate) signature: Signature,
    pub(crate) addresses: Range<usize>,
    /// The offsets that each source location covers, in order.
    pub(crate) locations: Vec<(Range<u32>, u32)>,
    /// The offsets of the instructions that may trap, in order.
    pub(crate) sites: Box<[(u32, Site)]>,
    pub(crate) frame_bytes: u32,
    pub(crate) disassembly: Option<String>,
}

impl CompiledFunction {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The signature that it was built with.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// Where its machine code lies. It is entered at the start.
    pub fn addresses(&self) -> Range<usize> {
        self.addresses.clone()
    }

    /// The [`Location::Number`] that the builder had for the instruction `offset` bytes into the machine code.
    ///
    /// Prologues, spills and the number `u32::MAX` give [`Location::Unknown`].
    pub fn location(&self, offset: usize) -> Location {
        let index = self.locations.partition_point(|(offsets, _)| offsets.end as usize <= offset);
        let found = self.locations.get(index).filter(|(offsets, _)| offsets.start as usize <= offset);
        found.map_or(Location::Unknown, |&(_, number)| Location::Number(number))
    }

    pub(crate) fn site_at(&self, address: usize) -> Option<Site> {
        let index =
            self.sites.binary_search_by_key(&(address - self.addresses.start), |site| site.0 as usize);
        index.ok().map(|index| self.sites[index].1)
    }

    /// Its machine code as text, if that was asked for.
    pub fn disassembly(&self) -> Option<&str> {
        self.disassembly.as_deref()
    }
}

/// The machine code that one link has made. It keeps its whole [`Module`] alive, and so does each clone and [`Callable`].
#[derive(Clone)]
pub struct Code {
    segment: Arc<Segment>,
    module: Module,
}

impl Code {
    pub(crate) fn new(segment: Arc<Segment>, module: Module) -> Self {
        Self { segment, module }
    }

    /// The module that it is part of.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The functions that it has given code, in order of name.
    pub fn functions(&self) -> &[CompiledFunction] {
        &self.segment.contents.functions
    }

    /// The function called `name`.
    pub fn function(&self, name: &str) -> Result<&CompiledFunction, Error> {
        let index = self.functions().binary_search_by(|function| function.name().cmp(name));
        index.map(|index| &self.functions()[index]).map_err(|_| Error::NoSuchFunction(name.into()))
    }

    /// A pointer to the module's function called `name`, if `F` fits its signature. It follows any replacement.
    ///
    /// A type that Rust lacks is given as it is passed, such as an `s24` as a `u32`. The spare bits of such a result
    /// are arbitrary, unless the signature extends it.
    #[expect(unsafe_code)]
    pub fn callable<F: FunctionPointer>(&self, name: &str) -> Result<Callable<F>, Error> {
        let (address, signature) = self.module.function(name)?;
        let fits = |signature| abi::agree(signature, &F::signature());
        if !fits(&signature) && !fits(&abi::flat_signature(&signature)) {
            return Err(Error::signature(name, &signature, &F::signature()));
        }
        // SAFETY: `F` is sealed to be a function pointer that is unsafe to call, and the address is not null.
        let pointer = unsafe { core::mem::transmute_copy(&address) };
        Ok(Callable { pointer, _code: self.clone() })
    }

    /// The function and the source location of the machine code at `address`, such as that of a trap.
    ///
    /// It neither allocates nor locks, so a signal handler may call it.
    pub fn location_at(&self, address: usize) -> Option<(&CompiledFunction, Location)> {
        let function = self.segment.contents.function_at(address)?;
        Some((function, function.location(address - function.addresses.start)))
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Code").field(&self.functions()).finish()
    }
}

/// A function pointer that keeps its [`Code`] alive. Call it as the pointer itself, or with
/// [`try_call`](Self::try_call) if it may trap.
///
/// A call is sound if the function's behaviour on those arguments is defined, and what it does to memory is
/// allowed in Rust. A copy of the bare pointer must not be called once the code has been freed.
#[derive(Clone, Debug)]
pub struct Callable<F> {
    pointer: F,
    _code: Code,
}

impl<F: FunctionPointer> Callable<F> {
    /// Calls the function with a tuple of arguments, and gives its result or its trap.
    ///
    /// # Safety
    ///
    /// As for a plain call, and for [`catch_traps`].
    #[expect(unsafe_code)]
    pub unsafe fn try_call(&self, arguments: F::Arguments) -> Result<F::Result, Trap> {
        // SAFETY: the caller has promised it.
        unsafe { catch_traps(|| self.pointer.call(arguments)) }
    }
}

impl<F> Deref for Callable<F> {
    type Target = F;

    fn deref(&self) -> &F {
        &self.pointer
    }
}
