//! What can go wrong.

use gmir::ir::Location;
use gmir::jit::{Trap, TrapCause};

/// Why a module could not be instantiated, or a call did not return.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The module is malformed, invalid, or beyond WebAssembly 2.0.
    #[error("invalid module: {0}")]
    Invalid(#[from] wasmparser::Error),
    /// An import is missing or has another type.
    #[error("{0}")]
    Import(String),
    /// There is no such export, or the arguments do not suit it.
    #[error("{0}")]
    Usage(String),
    /// The module has trapped.
    #[error("trap: {reason}{place}")]
    Trap {
        /// Why.
        reason: Reason,
        /// The function and the offset in the module, as the end of a sentence.
        place: String,
    },
    /// gmir or the system has refused.
    #[error(transparent)]
    Jit(gmir::jit::Error),
}

macro_rules! reasons {
    ($($name:ident $text:literal,)*) => {
        /// Why a module has trapped. Its number is the code that gmir is given.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
        pub enum Reason {
            $(#[doc = $text] #[error($text)] $name,)*
        }

        const REASONS: &[Reason] = &[$(Reason::$name),*];
    };
}

// A checked operation traps with the code after its own if it overflows.
reasons! {
    DivisionByZero "integer divide by zero",
    QuotientOverflow "integer overflow",
    ConversionOfNan "invalid conversion to integer",
    ConversionOverflow "integer overflow",
    Unreachable "unreachable",
    MemoryBounds "out of bounds memory access",
    TableBounds "out of bounds table access",
    UndefinedElement "undefined element",
    NullElement "uninitialized element",
    WrongSignature "indirect call type mismatch",
    UnknownImport "call of an unknown import",
    StackOverflow "call stack exhausted",
}

impl From<gmir::jit::Error> for Error {
    fn from(error: gmir::jit::Error) -> Self {
        let gmir::jit::Error::Trap(Trap { cause, function, location, .. }) = &error else {
            return Self::Jit(error);
        };
        let reason = match *cause {
            TrapCause::Code(code) => REASONS[code as usize],
            TrapCause::StackOverflow => Reason::StackOverflow,
            _ => return Self::Jit(error),
        };
        let place = match (function, location) {
            (Some(name), Location::Number(offset)) => format!(" in `{name}`, at offset {offset:#x}"),
            (Some(name), _) => format!(" in `{name}`"),
            (None, _) => String::new(),
        };
        Self::Trap { reason, place }
    }
}
