//! The names and the memory of one module.

use crate::{Error, Symbols, abi};
use cranelift_codegen::ir::{self, ExternalName, UserExternalName};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{DataDescription, DataId, FuncId, Linkage, Module};
use gmir_ir::{Signature, SymbolKind};
use hashbrown::HashMap;
use std::mem::ManuallyDrop;

/// Cranelift's modules number functions in one namespace and data in another.
const FUNCTIONS: u32 = 0;
const DATA: u32 = 1;

/// The memory of a module is aligned to pages, and no further.
const MAX_ALIGN: u64 = 4096;

/// A writable global that a module defines. It lives as long as the module's code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Data {
    name: String,
    contents: Vec<u8>,
    align: u64,
    pointers: Vec<(u32, String, i64)>,
}

impl Data {
    /// A global that holds `contents` at first. `align` is rounded up to a power of two.
    pub fn new(name: &str, contents: Vec<u8>, align: u64) -> Self {
        Self { name: name.into(), contents, align, pointers: Vec::new() }
    }

    /// Puts the address of `symbol`, plus `addend`, in the eight bytes at `offset`.
    pub fn with_pointer(mut self, offset: u32, symbol: &str, addend: i64) -> Self {
        self.pointers.push((offset, symbol.into(), addend));
        self
    }
}

/// A Cranelift module that frees its memory, which one on its own would leak.
pub(crate) struct Memory(pub(crate) ManuallyDrop<JITModule>);

impl Drop for Memory {
    #[expect(unsafe_code)]
    fn drop(&mut self) {
        // SAFETY: the module is not used again, and whoever calls into it promises that its `Code` is alive.
        unsafe { ManuallyDrop::take(&mut self.0).free_memory() }
    }
}

/// Where a symbol is.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    Host(usize),
    Function(FuncId),
    Data(DataId),
}

impl Place {
    /// The name under which `function` can refer to a part of the module, or else the host's address.
    pub(crate) fn name_in(self, function: &mut ir::Function) -> Result<ExternalName, usize> {
        Ok(ExternalName::User(function.declare_imported_user_function(self.name()?)))
    }

    fn name(self) -> Result<UserExternalName, usize> {
        match self {
            Self::Host(address) => Err(address),
            Self::Function(id) => Ok(UserExternalName::new(FUNCTIONS, id.as_u32())),
            Self::Data(id) => Ok(UserExternalName::new(DATA, id.as_u32())),
        }
    }
}

/// Makes Cranelift's modules, one after another.
#[derive(Default)]
pub(crate) struct MemorySource {
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    reserve: crate::pages::Reserve,
}

impl MemorySource {
    pub(crate) fn new_module(&self, isa: OwnedTargetIsa) -> Memory {
        let mut builder = JITBuilder::with_isa(isa, cranelift_module::default_libcall_names());
        #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
        builder.memory_provider(self.reserve.provider());
        Memory(ManuallyDrop::new(JITModule::new(builder)))
    }
}

/// A module that is being compiled.
pub(crate) struct Linker<'a> {
    pub(crate) memory: Memory,
    symbols: &'a Symbols,
    /// The module's own names. A function has its signature, in the types that are really passed.
    own: HashMap<String, (Place, Option<Signature>)>,
}

impl<'a> Linker<'a> {
    pub(crate) fn new(memory: Memory, symbols: &'a Symbols) -> Self {
        Self { memory, symbols, own: HashMap::new() }
    }

    fn check_new(&self, name: &str) -> Result<(), Error> {
        if self.own.contains_key(name) { Err(Error::Duplicate(name.into())) } else { Ok(()) }
    }

    pub(crate) fn declare_function(&mut self, name: &str, signature: &Signature) -> Result<FuncId, Error> {
        self.check_new(name)?;
        // Each call brings its own signature, so the module need not know this one.
        let unused = self.memory.0.make_signature();
        let id = self.memory.0.declare_function(name, Linkage::Local, &unused).map_err(Error::resources)?;
        self.own.insert(name.into(), (Place::Function(id), Some(abi::flat_signature(signature))));
        Ok(id)
    }

    /// Lays out all of the module's data, once its functions are declared.
    pub(crate) fn add_data(&mut self, all: &[Data]) -> Result<(), Error> {
        let mut ids = Vec::new();
        for data in all {
            self.check_new(&data.name)?;
            let id = self.memory.0.declare_anonymous_data(true, false).map_err(Error::resources)?;
            self.own.insert(data.name.clone(), (Place::Data(id), None));
            ids.push(id);
        }
        all.iter().zip(ids).try_for_each(|(data, id)| self.define_data(data, id))
    }

    /// Adds a constant that has no name.
    pub(crate) fn add_constant(&mut self, contents: Vec<u8>) -> Result<Place, Error> {
        let id = self.memory.0.declare_anonymous_data(false, false).map_err(Error::resources)?;
        let align = MAX_ALIGN.min(contents.len() as u64);
        self.define_data(&Data::new("a constant", contents, align), id).map(|()| Place::Data(id))
    }

    fn define_data(&mut self, data: &Data, id: DataId) -> Result<(), Error> {
        let refusal = |why| Error::Resources(format!("`{}` {why}", data.name));
        if data.align > MAX_ALIGN {
            return Err(refusal("is aligned to more than a page"));
        }
        let (mut description, mut contents) = (DataDescription::new(), data.contents.clone());
        for (offset, symbol, addend) in &data.pointers {
            let field = contents.get_mut(*offset as usize..).and_then(<[u8]>::first_chunk_mut::<8>);
            let field = field.ok_or_else(|| refusal("is too short for one of its pointers"))?;
            match self.resolve(&data.name, symbol, SymbolKind::Global)?.0.name() {
                Err(address) => *field = (address as i64).wrapping_add(*addend).to_le_bytes(),
                // Cranelift panics if the sum wraps.
                Ok(_) if i32::try_from(*addend).is_err() => return Err(refusal("points far from a symbol")),
                Ok(UserExternalName { namespace, index }) => {
                    let target = cranelift_module::ModuleRelocTarget::user(namespace, index);
                    let target = description.import_global_value(target);
                    description.write_data_addr(*offset, target, *addend);
                }
            }
        }
        description.define(contents.into());
        description.set_align(data.align.next_power_of_two());
        self.memory.0.define_data(id, &description).map_err(Error::resources)
    }

    /// Where `symbol` is, and its signature if that is known.
    pub(crate) fn resolve(
        &self,
        user: &str,
        symbol: &str,
        kind: SymbolKind,
    ) -> Result<(Place, Option<&Signature>), Error> {
        // A libcall means the library's routine, even if the module has given the name to something else.
        let own = self.own.get(symbol).filter(|_| kind != SymbolKind::External);
        own.map(|(place, signature)| (*place, signature.as_ref()))
            .or_else(|| {
                self.symbols
                    .binding(symbol)
                    .map(|bound| (Place::Host(bound.address), bound.signature.as_ref()))
            })
            .or_else(|| Some((Place::Host(self.symbols.library_address(symbol, kind)?), None)))
            .ok_or_else(|| Error::UnknownSymbol { user: user.into(), symbol: symbol.into() })
    }
}
