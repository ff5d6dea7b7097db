//! Functions that can call each other, and the globals that they share.

mod module;

use crate::Stop;
use crate::code::Code;
use crate::engine::AddressMap;
use crate::interface::Interface;
use crate::object::Object;
use gmir_ir::{DataModel, Function, Signature};
use hashbrown::HashMap;

/// A set of functions and globals, which an [`Interpreter`](crate::Interpreter) runs.
#[derive(Default)]
pub struct Program<'f> {
    model: DataModel,
    functions: HashMap<&'f str, Entry<'f>>,
    signatures: HashMap<String, Signature>,
    addresses: HashMap<String, u64>,
    names: HashMap<u64, String>,
    /// The objects of the symbols, in order of address.
    objects: Vec<Object>,
    /// The bytes of globals that are not zero.
    pub(crate) contents: Vec<(u64, u8)>,
    /// The address of each pointer within a global, the symbol that it points to, and how far from its start.
    pointers: Vec<(u64, String, i64)>,
}

gmir_ir::opaque_debug!(Program<'_>);

/// A global of a [`Program`], as it is before anything runs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Global {
    /// Its bytes.
    pub contents: Vec<u8>,
    /// A number of bytes that its alignment divides.
    pub align: u64,
    /// The offset of each pointer in it, the symbol that it points to, and how far from its start.
    pub pointers: Vec<(u64, String, i64)>,
}

struct Entry<'f> {
    function: &'f Function,
    code: Result<Code<'f>, Stop>,
}

impl<'f> Program<'f> {
    /// A program of `functions`, which must share a data model.
    pub fn new(functions: impl IntoIterator<Item = &'f Function>) -> Self {
        let mut program = Self::default();
        for function in functions {
            program.model = *function.data_model();
            program.functions.insert(function.name(), Entry { function, code: Code::new(function) });
            program.define(function.name(), 0, 4, true);
        }
        program
    }

    /// Adds a writable global that holds `contents`, and gives its address, unless there is no room for it.
    pub fn add_global(&mut self, name: &str, contents: &[u8], align: u64) -> Option<u64> {
        let address = self.define(name, contents.len() as u64, align, false)?;
        self.contents.extend((address..).zip(contents.iter().copied()));
        Some(address)
    }

    /// Adds the globals of an LLVM IR module, and learns the types of its functions' parameters and results.
    ///
    /// A global whose type or value cannot be read is left out, so that any access to it is out of bounds.
    pub fn add_module(&mut self, text: &str) {
        module::read(self, text);
    }

    /// The address of a function or a global.
    pub fn address_of(&self, name: &str) -> Option<u64> {
        self.addresses.get(name).copied()
    }

    /// The signature that the module gives the function `name`.
    pub fn declared_signature(&self, name: &str) -> Option<&Signature> {
        self.signatures.get(name)
    }

    /// The global `name`, unless it has no size or its value could not be read.
    pub fn global(&self, name: &str) -> Option<Global> {
        let start = self.address_of(name)?;
        let object = &self.objects[self.objects.binary_search_by_key(&start, |object| object.start).ok()?];
        if !object.has_escaped || object.end() == start || self.name_at(start) != Some(name) {
            return None;
        }
        // Both lists are in order of address.
        let is_within = |address: u64| address < object.end();
        let bytes = &self.contents[self.contents.partition_point(|byte| byte.0 < start)..];
        let pointers = &self.pointers[self.pointers.partition_point(|pointer| pointer.0 < start)..];

        let mut contents = vec![0; usize::try_from(object.end() - start).ok()?];
        for &(address, byte) in bytes.iter().take_while(|byte| is_within(byte.0)) {
            contents[(address - start) as usize] = byte;
        }
        let pointers = pointers.iter().take_while(|pointer| is_within(pointer.0));
        let pointers = pointers.map(|(address, symbol, addend)| (address - start, symbol.clone(), *addend));
        Some(Global { contents, align: 1 << start.trailing_zeros().min(12), pointers: pointers.collect() })
    }

    fn define(&mut self, name: &str, size: u64, align: u64, is_read_only: bool) -> Option<u64> {
        // The upper half is left for symbols that the program does not define.
        let symbols = self.map().symbols();
        let free = self.objects.last().map_or(symbols.start, Object::end);
        let object = Object::after(free, size, align, symbols.start.midpoint(symbols.end))?;
        self.objects.push(Object { is_read_only, ..object });
        self.addresses.insert(name.into(), object.start);
        self.names.insert(object.start, name.into());
        Some(object.start)
    }

    pub(crate) fn map(&self) -> AddressMap {
        AddressMap { pointer_bits: self.model.pointer_bits }
    }

    pub(crate) fn objects(&self) -> &[Object] {
        &self.objects
    }

    pub(crate) fn name_at(&self, address: u64) -> Option<&str> {
        self.names.get(&address).map(String::as_str)
    }

    pub(crate) fn code(&self, name: &str) -> Option<Result<&Code<'f>, Stop>> {
        Some(self.functions.get(name)?.code.as_ref().map_err(Stop::clone))
    }

    /// How `name` is called: as the module declares it if `as_declared`, and else as its body implies.
    pub(crate) fn interface(&self, name: &str, as_declared: bool) -> Option<Interface> {
        let function = self.functions.get(name)?.function;
        let signature = self.signatures.get(name).filter(|_| as_declared);
        let declared = signature.and_then(|signature| Interface::declared(function, signature));
        Some(declared.unwrap_or_else(|| Interface::of(&[function])))
    }
}

/// A well aligned address that depends on nothing but `name`, for a symbol of which nothing is known.
pub(crate) fn arbitrary_address(map: AddressMap, name: &str) -> u64 {
    let hash =
        name.bytes().fold(0, |hash: u64, byte| fastrand::Rng::with_seed(hash ^ u64::from(byte)).u64(..));
    let symbols = map.symbols();
    let middle = symbols.start.midpoint(symbols.end);
    (middle + hash % (symbols.end - middle)) & u64::MAX << (map.pointer_bits.min(64) / 4 + 2)
}
