//! What can go wrong between a function and a call to it.

use gmir_combine::{CombineError, Culprit};
use gmir_ir::{Function, Inst, Signature, VerifyError};
use gmir_legalize::LegalizeError;

/// Why there is no code to call.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no JIT for this machine.
    #[error("there is no JIT for this machine: {0}")]
    Host(String),
    /// A function is not valid.
    #[error(transparent)]
    Invalid(#[from] VerifyError),
    /// The rules that ran before the back end are at fault.
    #[error(transparent)]
    Combine(#[from] CombineError),
    /// Validation has found a wrong change.
    #[error(transparent)]
    Wrong(#[from] Box<Culprit>),
    /// The table has no way to do something in a function.
    #[error(transparent)]
    Legalize(#[from] Box<LegalizeError>),
    /// A function holds something that has no native form.
    #[error("in function `{function}`, the JIT cannot compile {what}")]
    Unsupported {
        /// The function's name.
        function: String,
        /// What it holds.
        what: String,
    },
    /// A name is neither in the module nor bound.
    #[error("`{user}` refers to the unknown symbol `{symbol}`")]
    UnknownSymbol {
        /// The function or data that uses the name.
        user: String,
        /// The name.
        symbol: String,
    },
    /// Two parts of a module have one name.
    #[error("the module defines `{0}` twice")]
    Duplicate(String),
    /// The code has no function of this name.
    #[error("there is no function `{0}`")]
    NoSuchFunction(String),
    /// A function is called, or asked for, with a signature that is not its own.
    #[error("`{function}` has the signature {actual}, not {expected}")]
    Signature {
        /// The function's name.
        function: String,
        /// Its signature.
        actual: Box<Signature>,
        /// The signature that it was taken to have.
        expected: Box<Signature>,
    },
    /// Cranelift or the system has run out of something, such as memory.
    #[error("cannot make machine code: {0}")]
    Resources(String),
    /// The code was called, and has trapped.
    #[error(transparent)]
    Trap(#[from] crate::Trap),
}

gmir_ir::debug_as_display!(Error);

impl Error {
    pub(crate) fn unsupported(function: &Function, what: impl Into<String>) -> Self {
        Self::Unsupported { function: function.name().into(), what: what.into() }
    }

    pub(crate) fn unsupported_inst(function: &Function, inst: Inst) -> Self {
        // An opcode that nothing has expanded is the cause, even if its operands' odd types are met first.
        let text = |inst| function.inst_to_string(inst);
        let what = match function.all_insts().find(|&inst| {
            function.opcode(inst).info().is_none() && !crate::vectors::is_native(function, inst)
        }) {
            Some(custom) => format!("`{}`; expand it with `Cranelift::with_legality_rules`", text(custom)),
            None => format!("`{}`", text(inst)),
        };
        Self::unsupported(function, what)
    }

    pub(crate) fn signature(function: &str, actual: &Signature, expected: &Signature) -> Self {
        let [actual, expected] = [actual, expected].map(|signature| Box::new(signature.clone()));
        Self::Signature { function: function.into(), actual, expected }
    }

    pub(crate) fn resources(error: impl std::fmt::Display) -> Self {
        Self::Resources(error.to_string())
    }
}

/// The error for a `function` whose data model is not the host's.
pub fn other_data_model(function: String) -> Error {
    Error::Unsupported { function, what: "for another byte order, pointer width or kind of boolean".into() }
}
