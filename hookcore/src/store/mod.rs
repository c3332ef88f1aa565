//! What outlives a call: the audit log, approvals and policy state. All of it is private to the user.

pub mod approvals;
pub mod audit;
mod error;
#[doc(hidden)] // Shared with hookcli; not part of the API.
pub mod files;
mod pause;
#[cfg(feature = "host")]
pub(crate) mod repeats;
#[cfg(feature = "host")]
#[doc(hidden)] // Shared with hookcli; not part of the API.
pub mod snapshots;
pub(crate) mod sqlite;
#[cfg(feature = "host")]
pub(crate) mod state;
mod time;

pub use error::StoreError;
pub use pause::Pause;
pub use time::Time;
