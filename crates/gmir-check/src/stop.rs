//! Why a run ended without results.

use std::fmt;

/// What ended a run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// The program did something that has no defined outcome.
    #[error("undefined behaviour: {0}")]
    Undefined(String),
    /// The program stopped itself.
    #[error("the program trapped")]
    Trap,
    /// It used up its steps, its stack or its memory.
    #[error("{0}")]
    Limit(String),
    /// gmir gives no meaning to what the program did.
    #[error("cannot be interpreted: {0}")]
    Unsupported(String),
    /// The function is missing or invalid, or the arguments do not fit it.
    #[error("{0}")]
    BadCall(String),
}

impl Reason {
    pub(crate) fn unsupported(what: impl Into<String>) -> Self {
        Self::Unsupported(what.into())
    }
}

/// Where and why a run ended without results.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stop {
    /// The function that was running.
    pub function: String,
    /// The text of the instruction that was running.
    pub instruction: Option<String>,
    /// What happened.
    pub reason: Reason,
    /// The code of the trap, if it was one that has a code.
    pub trap_code: Option<u32>,
}

gmir_ir::debug_as_display!(Stop);

impl Stop {
    pub(crate) fn bad_call(function: &str, message: impl Into<String>) -> Self {
        Self {
            function: function.into(),
            instruction: None,
            reason: Reason::BadCall(message.into()),
            trap_code: None,
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in function `{}`: {}", self.function, self.reason)?;
        self.trap_code.iter().try_for_each(|code| write!(f, " with code {code}"))?;
        self.instruction.iter().try_for_each(|instruction| write!(f, "\n    {instruction}"))
    }
}

impl std::error::Error for Stop {}
