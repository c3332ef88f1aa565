//! Why a guest gave no answer.

use std::path::PathBuf;

use wasmtime::Trap;

#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum Fault {
    #[error("ran out of fuel")]
    Fuel,
    #[error("ran out of time")]
    Deadline,
    #[error("ran out of memory")]
    Memory,
    #[error("overflowed its stack")]
    Stack,
    #[error("crashed: {0}")]
    Trap(String),
    /// The guest answered with an error.
    #[error("failed: {0}")]
    Error(String),
    #[error("gave an answer that can't be used: {0}")]
    Malformed(String),
    #[error("can't be read from {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("is not the pinned file: {} has SHA-256 {actual}, not {pinned}", path.display())]
    DigestMismatch { path: PathBuf, actual: String, pinned: String },
    #[error("is not signed by a key under [signing], which the config requires")]
    Unsigned,
    #[error("is not a policy component: {0}")]
    Invalid(String),
    #[error("is still being compiled, which happens once after an upgrade or a cleared cache")]
    Compiling,
    #[error("can't be run, since the sandbox did not start: {0}")]
    Unavailable(String),
    /// Not a failure: a dry run ends a policy at its first side effect, which this names.
    #[error("would {0}")]
    SideEffect(String),
}

impl Fault {
    /// Reads what ended a guest. Host functions end one by returning a `Fault`.
    pub(super) fn of(error: &wasmtime::Error) -> Self {
        if let Some(fault) = error.downcast_ref::<Self>() {
            return fault.clone();
        }
        match error.downcast_ref::<Trap>() {
            Some(Trap::OutOfFuel) => Self::Fuel,
            Some(Trap::Interrupt) => Self::Deadline,
            Some(Trap::StackOverflow) => Self::Stack,
            Some(trap) => Self::Trap(trap.to_string()),
            None => Self::Trap(error.root_cause().to_string()),
        }
    }
}
