//! Config files, policy manifests, and trust in a project's config.
//!
//! ```
//! use hookcore::Host;
//! use hookcore::config::Scope;
//!
//! let text = "[policy.shell-guard]\nfule = 1";
//! let error = Host::builder().config_text(Scope::User, "/srv/config.toml", text).build().err().ok_or("it loaded")?;
//! assert!(error.to_string().contains("config.toml:2") && error.to_string().contains("`fuel`"));
//! # Ok::<(), &str>(())
//! ```

mod allow;
mod error;
mod file;
#[doc(hidden)] // Shared with hookcli; not part of the API.
pub mod folders;
mod grants;
mod handler;
mod layer;
mod manifest;
mod mask;
mod merge;
mod oversight;
mod project;
mod signing;
mod tables;
pub(crate) mod tools;
mod trust;
mod undo;
mod units;

pub use allow::Allowance;
pub use error::ConfigError;
pub(crate) use error::nearest;
pub(crate) use file::{ConfigFile, PolicyTable, check_event_name};
pub use file::{Mode, OnFailure};
pub(crate) use grants::host_grant_covers;
pub use grants::{FileGrants, Grants};
pub(crate) use layer::Layer;
pub use layer::Scope;
pub use manifest::{Example, Involving, Manifest, RuleInfo, Subscription};
pub(crate) use mask::masking;
pub(crate) use oversight::{ApprovalsTable, AuditTable};
pub(crate) use project::{FOLDER as PROJECT_FOLDER, ProjectFiles, ProjectLayers, project_files};
pub use signing::{Signature, Signing};
pub(crate) use tables::{RETENTION, merged_tables};
pub(crate) use trust::sha256_hex;
pub use trust::{Change, MAX_COMPONENT_BYTES, Trust, TrustReview};
pub(crate) use units::size_text;
pub use units::{Limits, RequestedLimits};

/// The JSON Schema of a config file.
pub fn schema() -> schemars::Schema {
    schemars::schema_for!(ConfigFile)
}
