//! Running a process, calling HTTP and asking a model.
//!
//! Every call blocks, ends by its deadline, keeps a bounded amount of output and is safe to make from inside a
//! tokio runtime. Nothing here checks a grant: the sandbox does that before it calls.

#[doc(hidden)] // Shared with hookcli; not part of the API.
pub mod http;
pub mod model;
#[doc(hidden)] // The same.
pub mod process;
#[doc(hidden)] // The same.
pub mod shutdown;

/// Why a service gave no answer. No message holds a URL's path or query, a header's value or a key.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ServiceError {
    /// The deadline passed first.
    #[error("timed out")]
    TimedOut,
    /// The named program does not exist.
    #[error("`{0}` was not found; install it, or give its full path")]
    NotFound(String),
    /// The reply was longer than this many bytes.
    #[error("the reply is longer than the limit of {0} bytes")]
    TooLarge(usize),
    /// The request could not be made as it was written.
    #[error("{0}")]
    Invalid(String),
    /// Anything else, such as a refused connection.
    #[error("{0}")]
    Failed(String),
}

/// The time until `deadline`, which must not have passed.
pub(crate) fn time_left(deadline: std::time::Instant) -> Result<std::time::Duration, ServiceError> {
    deadline.checked_duration_since(std::time::Instant::now()).ok_or(ServiceError::TimedOut)
}
