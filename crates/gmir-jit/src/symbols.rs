//! The names that a module uses and does not define.

use crate::{Error, FunctionPointer, abi};
use gmir_ir::{Signature, SymbolKind};
use hashbrown::HashMap;
use libloading::Library;
use std::sync::LazyLock;

/// The libraries that hold the legalizer's routines.
const LIBRARY_NAMES: [&str; 4] = ["libm.so.6", "libgcc_s.so.1", "libc.so.6", "libatomic.so.1"];

/// Those that the machine has. They are never closed, so their addresses stay valid.
#[expect(unsafe_code)]
static LIBRARIES: LazyLock<Vec<Library>> = LazyLock::new(|| {
    // SAFETY: opening a library runs its initialisers, and those of the system's own may run at any time.
    LIBRARY_NAMES.iter().filter_map(|&name| unsafe { Library::new(name) }.ok()).collect()
});

#[expect(unsafe_code)]
fn library_address(name: &str) -> Option<usize> {
    // SAFETY: the symbol is read as an address, which any symbol is.
    LIBRARIES.iter().find_map(|library| Some(*unsafe { library.get::<usize>(name) }.ok()?))
}

/// What a name stands for.
#[derive(Clone, Debug)]
struct Binding {
    address: usize,
    /// In the types that are really passed.
    signature: Option<Signature>,
}

/// Host functions and data, by name.
///
/// Libcalls (`&name` in `.mir`) need no binding: they are looked up in the C library, libgcc and libatomic.
/// A binding comes before those. For any other name, a module's own definition comes first.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    bindings: HashMap<String, Binding>,
    is_open: bool,
}

impl Symbols {
    /// Lets code call `function` as `name`. A call with another signature is then an error.
    ///
    /// Name the type as an `unsafe extern "C" fn`, to which a safe one converts.
    pub fn bind_function<F: FunctionPointer>(&mut self, name: &str, function: F) -> &mut Self {
        self.bind(name, function.address(), Some(abi::flat_signature(&F::signature())))
    }

    /// Gives `name` this address. It may be that of data, or of a function whose calls are not to be checked.
    pub fn bind_address<T>(&mut self, name: &str, address: *const T) -> &mut Self {
        self.bind(name, address.expose_provenance(), None)
    }

    /// Looks every unbound name up in the system's libraries, and not only those of libcalls.
    ///
    /// This is off at first, so that a `read` or a `log` that was never bound is an error.
    pub fn bind_system_libraries(&mut self) -> &mut Self {
        self.is_open = true;
        self
    }

    fn bind(&mut self, name: &str, address: usize, signature: Option<Signature>) -> &mut Self {
        self.bindings.insert(name.into(), Binding { address, signature });
        self
    }

    /// The address of what `user` calls `symbol`, and its signature if that is known.
    pub(crate) fn resolve(
        &self,
        user: &str,
        symbol: &str,
        kind: SymbolKind,
    ) -> Result<(usize, Option<&Signature>), Error> {
        let in_library =
            || (self.is_open || kind == SymbolKind::External).then(|| library_address(symbol))?;
        let bound = self.bindings.get(symbol).map(|bound| (bound.address, bound.signature.as_ref()));
        bound
            .or_else(|| Some((in_library()?, None)))
            .ok_or_else(|| Error::UnknownSymbol { user: user.into(), symbol: symbol.into() })
    }
}
