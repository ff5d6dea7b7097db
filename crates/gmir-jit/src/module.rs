//! The names of a module, and all that it owns.

use crate::data::Allocation;
use crate::link::Object;
use crate::segment::Segment;
use crate::{Data, Error, abi};
use gmir_ir::Signature;
use hashbrown::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// Functions and data that can name one another. Any thread can add to it at any time, and a clone is the same module.
///
/// Its memory is freed once it and all its [`Code`](crate::Code) have been dropped.
#[derive(Clone, Default)]
pub struct Module(Arc<Shared>);

gmir_ir::opaque_debug!(Module);

/// The names are locked first, if both are.
#[derive(Default)]
struct Shared {
    names: RwLock<Names>,
    parts: Mutex<Parts>,
}

#[derive(Default)]
pub(crate) struct Names {
    by_name: HashMap<String, Definition>,
    pub(crate) functions: Vec<Declaration>,
    /// How many of them have been through a link.
    pub(crate) linked_count: usize,
}

/// What a name stands for in a module.
#[derive(Clone, Copy)]
pub(crate) enum Definition {
    Function(u32),
    Data(usize),
}

pub(crate) struct Declaration {
    pub(crate) name: String,
    pub(crate) signature: Signature,
    /// The signature in the types that are really passed, if those are others.
    flat_signature: Option<Box<Signature>>,
    pub(crate) is_replaceable: bool,
    /// Whether code for it has been linked.
    pub(crate) has_body: bool,
    /// Its address, once it is linked. It never changes, so it is a stub if the code may.
    pub(crate) address: Option<usize>,
    /// Where calls go, once it is linked.
    pub(crate) callee: Option<usize>,
    /// Where its stub jumps to, if it has one.
    pub(crate) slot: Option<Box<AtomicUsize>>,
}

#[derive(Default)]
pub(crate) struct Parts {
    /// What waits to be linked.
    pub(crate) objects: Vec<Object>,
    pub(crate) pointers: Vec<Pointer>,
    is_defined: Vec<bool>,
    pub(crate) segments: Vec<Arc<Segment>>,
    allocations: Vec<Allocation>,
}

/// A field of some data that is to hold an address.
pub(crate) struct Pointer {
    pub(crate) owner: String,
    pub(crate) field: usize,
    pub(crate) symbol: String,
    pub(crate) addend: i64,
}

impl Declaration {
    pub(crate) fn passed_signature(&self) -> &Signature {
        self.flat_signature.as_deref().unwrap_or(&self.signature)
    }
}

impl Names {
    pub(crate) fn find(&self, name: &str) -> Option<Definition> {
        self.by_name.get(name).copied()
    }

    fn declare(&mut self, name: &str, signature: &Signature, is_replaceable: bool) -> Result<u32, Error> {
        let number = self.functions.len() as u32;
        self.by_name
            .try_insert(name.into(), Definition::Function(number))
            .map_err(|_| Error::Duplicate(name.into()))?;
        self.functions.push(Declaration {
            name: name.into(),
            signature: signature.clone(),
            flat_signature: (!abi::is_flat_signature(signature))
                .then(|| abi::flat_signature(signature).into()),
            is_replaceable,
            has_body: false,
            address: None,
            callee: None,
            slot: None,
        });
        Ok(number)
    }
}

impl Module {
    /// A module with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets code name a function that has yet to be defined. A call traps until it has been, and linked.
    pub fn declare(&self, name: &str, signature: &Signature) -> Result<(), Error> {
        self.names_mut().declare(name, signature, false).map(drop)
    }

    /// As [`declare`](Self::declare), for a function that may be defined many times. Each call takes one more jump.
    ///
    /// Linking a definition makes all later calls go to it. Those that are under way finish in the old code, which is
    /// kept for as long as the module.
    pub fn declare_replaceable(&self, name: &str, signature: &Signature) -> Result<(), Error> {
        self.names_mut().declare(name, signature, true).map(drop)
    }

    /// Adds a global, and gives its address.
    pub fn define_data(&self, data: &Data) -> Result<*mut u8, Error> {
        let Data { name, contents, align, pointers } = data;
        if pointers.iter().any(|&(offset, ..)| offset as usize + size_of::<usize>() > contents.len()) {
            return Err(Error::Resources(format!("`{name}` is too short for one of its pointers")));
        }
        let (allocation, mut names) = (Allocation::new(name, contents, *align)?, self.names_mut());
        let address = allocation.address;
        names
            .by_name
            .try_insert(name.clone(), Definition::Data(address))
            .map_err(|_| Error::Duplicate(name.clone()))?;
        let mut parts = self.parts();
        parts.allocations.push(allocation);
        parts.pointers.extend(pointers.iter().map(|(offset, symbol, addend)| Pointer {
            owner: name.clone(),
            field: address + *offset as usize,
            symbol: symbol.clone(),
            addend: *addend,
        }));
        Ok(std::ptr::with_exposed_provenance_mut(address))
    }

    /// The address of a global, or of a function that has been linked. It never changes.
    pub fn address(&self, name: &str) -> Option<*mut u8> {
        let names = self.names();
        let address = match names.find(name)? {
            Definition::Function(number) => names.functions[number as usize].address?,
            Definition::Data(address) => address,
        };
        Some(std::ptr::with_exposed_provenance_mut(address))
    }

    /// The address and the signature of a function that has been linked.
    pub(crate) fn function(&self, name: &str) -> Result<(usize, Signature), Error> {
        let names = self.names();
        if let Some(Definition::Function(number)) = names.find(name)
            && let Declaration { address: Some(address), signature, .. } = &names.functions[number as usize]
        {
            return Ok((*address, signature.clone()));
        }
        Err(Error::NoSuchFunction(name.into()))
    }

    /// The number of the function that is about to be defined, which is declared if it has not been.
    pub(crate) fn expect(&self, name: &str, signature: &Signature) -> Result<u32, Error> {
        let names = self.names();
        let Some(Definition::Function(number)) = names.find(name) else {
            drop(names);
            return self.names_mut().declare(name, signature, false);
        };
        let declared = &names.functions[number as usize].signature;
        if declared == signature { Ok(number) } else { Err(Error::signature(name, declared, signature)) }
    }

    pub(crate) fn add(&self, object: Object, constants: Vec<Allocation>) -> Result<(), Error> {
        let (names, number) = (self.names(), object.number as usize);
        let mut parts = self.parts();
        parts.is_defined.resize(names.functions.len(), false);
        if std::mem::replace(&mut parts.is_defined[number], true) {
            if !names.functions[number].is_replaceable {
                return Err(Error::Duplicate(object.function.name));
            }
            parts.objects.retain(|waiting| waiting.number != object.number);
        }
        parts.objects.push(object);
        parts.allocations.extend(constants);
        Ok(())
    }

    pub(crate) fn names(&self) -> RwLockReadGuard<'_, Names> {
        self.0.names.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn names_mut(&self) -> RwLockWriteGuard<'_, Names> {
        self.0.names.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn parts(&self) -> MutexGuard<'_, Parts> {
        self.0.parts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
